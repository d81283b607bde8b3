// The elementwise loop that computes a node.

#ifndef UNIGRAD_BACKENDS_CPU_COMPILER_NODE_FACTS_H_
#define UNIGRAD_BACKENDS_CPU_COMPILER_NODE_FACTS_H_

#include "backends/cpu/routines/elementwise.h"
#include "core/passes/node_facts.h"

namespace ug {

// Empty unless the node is an elementwise op with a kernel.
cpu::Primitive PrimitiveOf(const Graph& graph, const Node& node);

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_CPU_COMPILER_NODE_FACTS_H_
