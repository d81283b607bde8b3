#include "core/context/algebra.h"

namespace ug {
namespace {

Expr FillLike(const Expr& x, double value) {
  if (x.rank() == 0) return ScalarLike(x, value);
  return Fill(ShapeOf(x), ScalarLike(x, value));
}

}  // namespace

Expr operator-(const Expr& x) { return Apply<"Neg">({x}); }
Expr operator+(const Expr& x, const Expr& y) { return Apply<"AddV2">({x, y}); }
Expr operator-(const Expr& x, const Expr& y) { return Apply<"Sub">({x, y}); }
Expr operator*(const Expr& x, const Expr& y) { return Apply<"Mul">({x, y}); }
Expr operator/(const Expr& x, const Expr& y) {
  return IsInexact(x.dtype()) ? Apply<"RealDiv">({x, y}) : Apply<"Div">({x, y});
}
Expr operator+(const Expr& x, double y) { return x + ScalarLike(x, y); }
Expr operator-(const Expr& x, double y) { return x - ScalarLike(x, y); }
Expr operator*(const Expr& x, double y) { return x * ScalarLike(x, y); }
Expr operator/(const Expr& x, double y) { return x / ScalarLike(x, y); }
Expr operator+(double x, const Expr& y) { return ScalarLike(y, x) + y; }
Expr operator-(double x, const Expr& y) { return ScalarLike(y, x) - y; }
Expr operator*(double x, const Expr& y) { return ScalarLike(y, x) * y; }
Expr operator/(double x, const Expr& y) { return ScalarLike(y, x) / y; }

Expr ScalarLike(const Expr& x, double value) { return x.emitter().Scalar(value, x.dtype()); }

Expr Cast(const Expr& x, DType dtype) {
  return x.dtype() == dtype ? x : Apply<"Cast">({x}, {{"DstT", dtype}});
}

Expr Sum(const Expr& x, const Expr& axes, bool keep_dims) {
  return Apply<"Sum">({x, axes}, {{"keep_dims", keep_dims}});
}

Expr IsZero(const Expr& x) { return Equal(x, ScalarLike(x, 0)); }
Expr Above(const Expr& x, double bound) { return Greater(x, ScalarLike(x, bound)); }
Expr Below(const Expr& x, double bound) { return Less(x, ScalarLike(x, bound)); }

Expr IsNonzero(const Expr& x) { return Apply<"NotEqual">({x, ScalarLike(x, 0)}); }
Expr Indicator(const Expr& x) { return Cast(IsNonzero(x), x.dtype()); }

Expr ShapeOf(const Expr& x) {
  if (x.shape().known()) return x.emitter().Ints(x.shape().dims());
  return Apply<"Shape">({x}, {{"out_type", DType::kInt64}});
}

Expr RankOf(const Expr& x) {
  if (x.shape().ranked()) return x.emitter().Int(x.rank());
  return Cast(Apply<"Rank">({x}), DType::kInt64);
}

Expr SizeOf(const Expr& x) {
  if (x.shape().known()) return x.emitter().Int(x.shape().size());
  return Apply<"Size">({x}, {{"out_type", DType::kInt64}});
}

Expr ZerosLike(const Expr& x) {
  return x.dtype() == DType::kVariant ? Apply<"ZerosLike">({x}) : FillLike(x, 0);
}

Expr OnesLike(const Expr& x) { return FillLike(x, 1); }

Expr ReshapeLike(const Expr& x, const Expr& like) {
  return like.shape().known() && x.shape() == like.shape() ? x : Reshape(x, ShapeOf(like));
}

Expr SumLike(Expr gradient, const Expr& like) {
  if (!gradient) return gradient;
  const Shape& from = gradient.shape();
  const Shape& to = like.shape();
  if (from == to && to.known()) return gradient;
  // An unknown size of `like` may turn out to be 1, so only a known shape gives the axes now.
  if (to.known() && from.rank() >= to.rank()) {
    Dims axes;
    const int added = from.rank() - to.rank();
    for (int i = 0; i < from.rank(); ++i) {
      if (i < added || (to[i - added] == 1 && from[i] != 1)) axes.push_back(i);
    }
    return ReshapeLike(axes.empty() ? gradient : Sum(gradient, like.emitter().Ints(axes)), like);
  }
  const Expr shape = ShapeOf(like);
  return Reshape(Sum(gradient, Apply<"BroadcastGradientArgs">({shape, ShapeOf(gradient)})), shape);
}

}  // namespace ug
