// Sizes and axes as int64 expressions, for composites and gradient rules, and checks of the values
// that only a run can tell. Each function works whatever is unknown of a shape, the rank too, and
// most give a literal where the answer is known now.

#ifndef UNIGRAD_CORE_OPS_GEOMETRY_VECTORS_H_
#define UNIGRAD_CORE_OPS_GEOMETRY_VECTORS_H_

#include <string>
#include <vector>

#include "core/context/algebra.h"

namespace ug {

// Integers as another integer dtype.
Expr IntsAs(const Expr& values, DType dtype);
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

Expr Flat(const Expr& x);
// Element i of a vector; from the end if negative.
Expr Element(const Expr& vector, int64_t i);
// The vector before position `end`, and from position `first` on. Both are scalars.
Expr Before(const Expr& vector, const Expr& end);
Expr From(const Expr& vector, const Expr& first);
// One int64 vector of scalars and vectors; what is of unknown rank counts as a vector.
Expr Joined(const std::vector<Expr>& parts);
// A literal if the size is known.
Expr SizeAt(const Expr& x, int64_t axis);
// The same for an axis that a user has named, and that `x` may lack.
Expr SizeAt(Expansion& e, const Expr& x, int64_t axis);
// The size of input i's first axis, where that decides how many ops are emitted.
int64_t FixedLength(Expansion& e, int i);

// The permutation that puts some distinct axes of `x` first and some last, and keeps the order of
// the others.
Expr AxisOrder(Expansion& e, const Expr& x, DimSpan first, DimSpan last);
// Transpose, or `x` itself if the order is known to change nothing; and its inverse.
Expr Permuted(const Expr& x, const Expr& order);
Expr Unpermuted(const Expr& x, const Expr& order);

// Whether low <= x <= high.
Expr Within(const Expr& x, double low, const Expr& high);
// `value`, computed so that the run fails unless all the `conditions` hold. The message has the op,
// `complaint` and the elements of what is `shown`.
Expr Require(Expansion& e, const Expr& value, const Expr& conditions, const std::string& complaint,
             const std::vector<Expr>& shown);
// The same for integers `a` and `b` of one shape that must be equal. If they are known it emits
// nothing.
Expr RequireEqual(Expansion& e, const Expr& value, const Expr& a, const Expr& b,
                  const char* complaint);

}  // namespace ug

#endif  // UNIGRAD_CORE_OPS_GEOMETRY_VECTORS_H_
