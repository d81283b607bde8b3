// The shorthand that rules share: operators, the commonest ops, and shape arithmetic that folds to
// a literal where the shape is known and is computed at run time where it is not.

#ifndef UNIGRAD_CORE_CONTEXT_ALGEBRA_H_
#define UNIGRAD_CORE_CONTEXT_ALGEBRA_H_

#include "core/context/expr.h"

namespace ug {

// A number takes the dtype of the other operand. `/` is RealDiv for floats and Div for integers.
Expr operator-(const Expr& x);
Expr operator+(const Expr& x, const Expr& y);
Expr operator-(const Expr& x, const Expr& y);
Expr operator*(const Expr& x, const Expr& y);
Expr operator/(const Expr& x, const Expr& y);
Expr operator+(const Expr& x, double y);
Expr operator-(const Expr& x, double y);
Expr operator*(const Expr& x, double y);
Expr operator/(const Expr& x, double y);
Expr operator+(double x, const Expr& y);
Expr operator-(double x, const Expr& y);
Expr operator*(double x, const Expr& y);
Expr operator/(double x, const Expr& y);

inline constexpr Callable<"Abs"> Abs;
inline constexpr Callable<"BroadcastTo"> BroadcastTo;
inline constexpr Callable<"Equal"> Equal;
inline constexpr Callable<"Exp"> Exp;
inline constexpr Callable<"ExpandDims"> ExpandDims;
inline constexpr Callable<"Fill"> Fill;
inline constexpr Callable<"FloorMod"> FloorMod;
inline constexpr Callable<"GatherNd"> GatherNd;
inline constexpr Callable<"GatherV2"> GatherV2;
inline constexpr Callable<"Greater"> Greater;
inline constexpr Callable<"GreaterEqual"> GreaterEqual;
inline constexpr Callable<"Identity"> Identity;
inline constexpr Callable<"IsFinite"> IsFinite;
inline constexpr Callable<"Less"> Less;
inline constexpr Callable<"LessEqual"> LessEqual;
inline constexpr Callable<"Log"> Log;
inline constexpr Callable<"LogicalAnd"> LogicalAnd;
inline constexpr Callable<"LogicalNot"> LogicalNot;
inline constexpr Callable<"LogicalOr"> LogicalOr;
inline constexpr Callable<"Maximum"> Maximum;
inline constexpr Callable<"Minimum"> Minimum;
inline constexpr Callable<"MulNoNan"> MulNoNan;
inline constexpr Callable<"Pad"> Pad;
inline constexpr Callable<"Pow"> Pow;
inline constexpr Callable<"Reciprocal"> Reciprocal;
inline constexpr Callable<"Reshape"> Reshape;
inline constexpr Callable<"Rsqrt"> Rsqrt;
inline constexpr Callable<"SelectV2"> Select;
inline constexpr Callable<"Sigmoid"> Sigmoid;
inline constexpr Callable<"Slice"> Slice;
inline constexpr Callable<"Sqrt"> Sqrt;
inline constexpr Callable<"Square"> Square;
inline constexpr Callable<"StopGradient"> StopGradient;
inline constexpr Callable<"Transpose"> Transpose;
inline constexpr Callable<"UnsortedSegmentSum"> UnsortedSegmentSum;

// A scalar literal of x's dtype.
Expr ScalarLike(const Expr& x, double value);
// `x` itself if it has the dtype already.
Expr Cast(const Expr& x, DType dtype);
Expr Sum(const Expr& x, const Expr& axes, bool keep_dims = false);

// The chain rule: upstream * slope, but zero wherever upstream is zero, whatever the slope. In the
// rule of a steep op only an exact zero does that.
inline Expr Chain(const Expr& upstream, const Expr& slope) {
  return upstream.emitter().Chain(upstream, slope);
}
// Comparisons with a number.
Expr IsZero(const Expr& x);
Expr Above(const Expr& x, double bound);
Expr Below(const Expr& x, double bound);
// x != 0, and the same as ones and zeros of x's dtype.
Expr IsNonzero(const Expr& x);
Expr Indicator(const Expr& x);

// These read no elements, so they work on the outlines that a tape keeps. Sizes are int64.
Expr ShapeOf(const Expr& x);
Expr RankOf(const Expr& x);
Expr SizeOf(const Expr& x);
Expr ZerosLike(const Expr& x);
Expr OnesLike(const Expr& x);
Expr ReshapeLike(const Expr& x, const Expr& like);
// Undoes broadcasting: sums `gradient` down to the shape of `like`.
Expr SumLike(Expr gradient, const Expr& like);

}  // namespace ug

#endif  // UNIGRAD_CORE_CONTEXT_ALGEBRA_H_
