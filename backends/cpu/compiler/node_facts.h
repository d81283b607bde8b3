// What the compiler can tell of one node, from its record, its kernel and its constant inputs.

#ifndef UNIGRAD_BACKENDS_CPU_COMPILER_NODE_FACTS_H_
#define UNIGRAD_BACKENDS_CPU_COMPILER_NODE_FACTS_H_

#include <optional>

#include "backends/cpu/kernels/kernel.h"
#include "backends/cpu/routines/elementwise.h"
#include "core/graph/graph.h"

namespace ug {

// The node's output as elements of its input 0. Nothing unless it is a view or a reshape of known
// shapes whose other inputs are constants.
std::optional<Layout> StaticLayout(const Graph& graph, const Node& node);

// Empty unless the node is an elementwise op with a kernel.
cpu::Primitive PrimitiveOf(const Graph& graph, const Node& node);

// Whether the shape rule has seen the value of every index, axis and size.
bool HasConstantIndices(const Graph& graph, const Node& node);

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_CPU_COMPILER_NODE_FACTS_H_
