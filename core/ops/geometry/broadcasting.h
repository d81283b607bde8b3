// Broadcasting products and reshapes that several families of records share.

#ifndef UNIGRAD_CORE_OPS_GEOMETRY_BROADCASTING_H_
#define UNIGRAD_CORE_OPS_GEOMETRY_BROADCASTING_H_

#include "core/context/expr.h"

namespace ug {

// x * y, but zero wherever either is zero, even if the other is infinite or NaN. Where both are
// finite it has the product's derivatives of every order.
Expr AbsorbingProduct(const Expr& x, const Expr& y);

// False for integers, and for floats that are known and none of which is zero.
bool MayHoldZero(const Expr& x);

// A reach, which is absent for everywhere, without the places where `factor` is zero.
Expr Masked(const Expr& reach, const Expr& factor);

// Whether some element of `x` is not zero, as a scalar.
Expr AnyNonzero(const Expr& x);

// `x` with as many trailing axes of size 1 as make its first axis broadcast along `axis` of `like`.
Expr AlignAt(const Expr& x, const Expr& like, int axis);

// `x`, computed so that the run fails unless the int64 vectors `a` and `b` hold the same sizes. For
// an expansion whose ops would broadcast sizes that its shape rule could not yet compare.
Expr IfSameSizes(const Expr& x, const Expr& a, const Expr& b);
// The same for a vector that must be as long as `axis` of `like`.
Expr IfSpansAxis(const Expr& vector, const Expr& like, int axis);

// The vector 0, 1, ..., count - 1 for an int64 scalar.
Expr Iota(const Expr& count);

}  // namespace ug

#endif  // UNIGRAD_CORE_OPS_GEOMETRY_BROADCASTING_H_
