#include "core/ops/geometry/broadcasting.h"

#include <cmath>

#include "core/context/algebra.h"
#include "core/context/bounds.h"

namespace ug {

Expr AbsorbingProduct(const Expr& x, const Expr& y) {
  if (!IsInexact(x.dtype())) return x * y;
  if (Summarize(*y.tensor()).bounds.Within(INFINITY)) return MulNoNan(x, y);
  // A plain select on a factor being zero would lose the derivative with respect to that factor.
  const Expr never = x.emitter().Scalar(0, DType::kBool);
  return Apply<"_Chain">({x, y, never, IsZero(x)});
}

bool MayHoldZero(const Expr& x) {
  return IsInexact(x.dtype()) && Summarize(*x.tensor()).may_hold_zero;
}

Expr Masked(const Expr& reach, const Expr& factor) {
  if (!MayHoldZero(factor)) return reach;
  return reach ? reach * Indicator(factor) : Indicator(factor);
}

Expr AnyNonzero(const Expr& x) {
  return Apply<"Any">({Reshape(IsNonzero(x), x.emitter().Ints({-1})), x.emitter().Int(0)});
}

Expr AlignAt(const Expr& x, const Expr& like, int axis) {
  Emitter& e = x.emitter();
  if (x.rank() == 0) return x;
  if (x.shape().ranked() && like.shape().ranked()) {
    if (x.rank() + axis >= like.rank()) return x;
    if (x.rank() == 1) {
      Dims sizes(like.rank() - axis, 1);
      sizes[0] = x.shape()[0];
      return Reshape(x, e.Ints(sizes));
    }
  }
  const Expr missing = Reshape(RankOf(like) - RankOf(x) - axis, e.Ints({1}));
  const Expr ones = Fill(missing, e.Int(1));
  return Reshape(x, Apply<"ConcatV2">({ShapeOf(x), ones, e.Int(0)}));
}

Expr IfSameSizes(const Expr& x, const Expr& a, const Expr& b) {
  if (a.Ints() && a.Ints() == b.Ints()) return x;
  // Joining two empty tensors compares their other sizes, and the product of no elements is 1. That
  // has to reach x's elements: a shape rule would fold away what only its shape depended on. A plan
  // that knows the sizes keeps none of this.
  Emitter& e = x.emitter();
  const Expr zero = e.Ints({0});
  const auto join = [&](const Expr& first, const Expr& second) {
    return Apply<"ConcatV2">({first, second, e.Int(0)});
  };
  const auto empty = [&](const Expr& sizes) { return Fill(join(zero, sizes), e.Int(0)); };
  const Expr nothing = Reshape(join(empty(a), empty(b)), zero);
  const Expr one = Cast(Apply<"Prod">({nothing, e.Int(0)}), x.dtype());
  return x.dtype() == DType::kBool ? LogicalAnd(x, one) : x * one;
}

Expr IfSpansAxis(const Expr& vector, const Expr& like, int axis) {
  Emitter& e = vector.emitter();
  const int64_t size = like.shape()[axis];
  if (size != kUnknown && vector.shape()[0] == size) return vector;
  if (size != kUnknown) return IfSameSizes(vector, ShapeOf(vector), e.Ints({size}));
  const Expr position = axis < 0 ? RankOf(like) + e.Ints({axis}) : e.Ints({axis});
  return IfSameSizes(vector, ShapeOf(vector), Slice(ShapeOf(like), position, e.Ints({1})));
}

Expr Iota(const Expr& count) {
  return Apply<"Range">({ScalarLike(count, 0), count, ScalarLike(count, 1)});
}

}  // namespace ug
