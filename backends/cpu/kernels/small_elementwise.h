// The short way for an eager op so small that finding its kernel would cost more than running it.

#ifndef UNIGRAD_BACKENDS_CPU_KERNELS_SMALL_ELEMENTWISE_H_
#define UNIGRAD_BACKENDS_CPU_KERNELS_SMALL_ELEMENTWISE_H_

#include "core/context/op.h"

namespace ug {

// The result of a unary or binary primitive on a few elements, where the concrete operands have one
// shape or one is a scalar. Null in any other case, every error included. The kernel table must
// have been built.
TensorRef TrySmallElementwise(const OpDef& def, Inputs inputs);

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_CPU_KERNELS_SMALL_ELEMENTWISE_H_
