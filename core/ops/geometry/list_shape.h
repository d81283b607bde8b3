// The `element_shape` operand of the list ops: a scalar -1 for an unknown rank, or else a vector
// with -1 for each unknown size.

#ifndef UNIGRAD_CORE_OPS_GEOMETRY_LIST_SHAPE_H_
#define UNIGRAD_CORE_OPS_GEOMETRY_LIST_SHAPE_H_

#include "core/context/expr.h"

namespace ug {

// What the operand says, as far as its value is known.
StatusOr<Shape> ReadElementShape(const Op& op, const Tensor& operand);

// The operand for `shape`.
Expr ElementShape(Emitter& emitter, const Shape& shape);

// An empty list for elements that `element` covers.
Expr EmptyList(Emitter& emitter, const TensorSpec& element);

// The list without its last element, and that element.
std::vector<Expr> PopBack(const Expr& list, DType element_dtype);

// Fails if `op` would make lists go `nesting` deep, and that is past the limit.
Status CheckListNesting(const Op& op, int nesting);

}  // namespace ug

#endif  // UNIGRAD_CORE_OPS_GEOMETRY_LIST_SHAPE_H_
