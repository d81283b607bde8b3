// The order of nodes that lets an update work in place: the reads of the old value come first. The
// same order lets the gradients of those reads add to the update's gradient in place.

#ifndef UNIGRAD_CORE_GRAPH_UPDATE_ORDER_H_
#define UNIGRAD_CORE_GRAPH_UPDATE_ORDER_H_

#include "absl/functional/function_ref.h"
#include "core/graph/graph.h"

namespace ug {

// Whether copying a value of this spec could cost more than a few ops do.
bool IsWorthUpdatingInPlace(const TensorSpec& spec);

// Whether an output of the node may be input `i`, a large array, with some of its parts changed.
bool MayUpdate(const Graph& graph, const Node& node, int i);

// The same graph, with the readers of each updated value in front of its last update, unless they
// depend on that. Stateful nodes keep their order. A reader of a view of a value reads the value.
Ref<const Graph> WithReadsFirst(const Graph& graph,
                                absl::FunctionRef<bool(const Node&, int input)> updates,
                                absl::FunctionRef<bool(const Node&)> is_view);

// The same computation in a form whose gradient keeps one sum for each array, and updates that.
Ref<const Graph> ArrangedForGradient(const Graph& graph);

}  // namespace ug

#endif  // UNIGRAD_CORE_GRAPH_UPDATE_ORDER_H_
