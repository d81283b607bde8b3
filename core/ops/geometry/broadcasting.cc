#include "core/ops/geometry/broadcasting.h"

#include "core/context/algebra.h"

namespace ug {

Expr AbsorbingProduct(const Expr& x, const Expr& y) {
  if (!IsFloat(x.dtype())) return x * y;
  // A select on a factor being zero would lose the derivative with respect to that factor.
  return Select(Apply<"IsFinite">({y}), Chain(y, x), Chain(x, y));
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
  const Expr ones = Apply<"Fill">({missing, e.Int(1)});
  return Reshape(x, Apply<"ConcatV2">({ShapeOf(x), ones, e.Int(0)}));
}

Expr Iota(const Expr& count) {
  return Apply<"Range">({ScalarLike(count, 0), count, ScalarLike(count, 1)});
}

}  // namespace ug
