// The ways to the elementwise primitives that go past the kernel table.

#ifndef UNIGRAD_BACKENDS_CPU_KERNELS_ELEMENTWISE_H_
#define UNIGRAD_BACKENDS_CPU_KERNELS_ELEMENTWISE_H_

#include "backends/cpu/routines/elementwise.h"
#include "core/context/op.h"

namespace ug {

class Graph;
struct Node;

// The short way for an eager op so small that finding its kernel would cost more than running it:
// a unary or binary primitive on a few elements, where the concrete operands have one shape or one
// is a scalar. Null in any other case, every error included. The kernel table must have been built.
TensorRef TrySmallElementwise(const OpDef& def, Inputs inputs);

// Empty unless the node is an elementwise op with a kernel.
cpu::Primitive PrimitiveOf(const Graph& graph, const Node& node);

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_CPU_KERNELS_ELEMENTWISE_H_
