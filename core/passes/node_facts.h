// What a pass can tell of one node, from its record and its constant inputs.

#ifndef UNIGRAD_CORE_PASSES_NODE_FACTS_H_
#define UNIGRAD_CORE_PASSES_NODE_FACTS_H_

#include <optional>

#include "core/graph/graph.h"

namespace ug {

// Whether all of the node's inputs and outputs are dense and of known shape.
bool IsStatic(const Graph& graph, const Node& node);

// The node's output as elements of its input 0. Nothing unless it is a view or a reshape of known
// shapes whose other inputs are constants.
std::optional<Layout> StaticLayout(const Graph& graph, const Node& node);

// Whether the shape rule has seen the value of every index, axis and size.
bool HasConstantIndices(const Graph& graph, const Node& node);

// Whether running the node has no effect but its outputs, and no error but a lack of memory.
bool CannotFail(const Graph& graph, const Node& node);

// The one element of a float constant. NaN for any other, or for null.
double FloatOrNan(const Tensor* constant);

}  // namespace ug

#endif  // UNIGRAD_CORE_PASSES_NODE_FACTS_H_
