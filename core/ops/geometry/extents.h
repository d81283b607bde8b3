// Axes and sizes as int64 expressions for gradient rules. Each function gives a literal where the
// answer is known now and emits ops where it is not, so that one rule serves both cases.

#ifndef UNIGRAD_CORE_OPS_GEOMETRY_EXTENTS_H_
#define UNIGRAD_CORE_OPS_GEOMETRY_EXTENTS_H_

#include <vector>

#include "core/context/algebra.h"

namespace ug {

// Integers as another integer dtype.
Expr IntsAs(const Expr& values, DType dtype);
// x's shape, for an op that wants it in a given dtype.
Expr ShapeAs(const Expr& x, DType dtype);
// A scalar plus a number.
Expr Plus(const Expr& scalar, int64_t amount);
// A scalar axis of `x`, counted from the front.
Expr FrontAxis(const Expr& x, const Expr& axis);
// The product of x's sizes along the axes [begin, end).
Expr Extent(const Expr& x, const Expr& begin, const Expr& end);
// The vector of some scalars.
Expr Vector(const std::vector<Expr>& scalars);
// The scalars of a vector of `count` sizes.
std::vector<Expr> Entries(const Expr& sizes, int count);

}  // namespace ug

#endif  // UNIGRAD_CORE_OPS_GEOMETRY_EXTENTS_H_
