// Packed and transposed copies of constant operands. All plans of the process share them, so a
// function that is compiled for many shapes does not keep its weights once for each.

#ifndef UNIGRAD_BACKENDS_CPU_COMPILER_PRODUCTS_PACKED_CONSTANTS_H_
#define UNIGRAD_BACKENDS_CPU_COMPILER_PRODUCTS_PACKED_CONSTANTS_H_

#include "backends/cpu/compiler/products/steps.h"

namespace ug {

// What the step's packer makes of `operand`, as a literal. It lasts while any plan holds it.
StatusOr<TensorRef> PackedConstant(Evaluator& evaluator, const ProductStep& step, Tensor& operand);
// The same for Transpose, whose result has the shape `shape`.
StatusOr<TensorRef> TransposedConstant(Evaluator& evaluator, Tensor& operand, Tensor& order,
                                       const Shape& shape);

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_CPU_COMPILER_PRODUCTS_PACKED_CONSTANTS_H_
