// The passes that serve every runtime. Each takes time linear in the size of the graph, keeps the
// parameters, keeps stateful nodes and their order, and may leave dead nodes.

#ifndef UNIGRAD_CORE_PASSES_PASSES_H_
#define UNIGRAD_CORE_PASSES_PASSES_H_

#include <algorithm>

#include "core/passes/rewrite.h"

namespace ug {

// Whether a runtime takes a composite as it is.
using KeepsComposite = absl::FunctionRef<StatusOr<bool>(const Op&, Inputs)>;

// Replays the graph on exact specs, through every body. Calls are inlined, composites are expanded
// unless they are kept, each op is simplified, and names and placements go. An argument stands for
// a parameter: an outline gives its spec, and a tensor with elements becomes a constant.
StatusOr<GraphRef> Specialize(const Graph& graph, Inputs arguments, KeepsComposite keeps,
                              Evaluator& evaluator);

// Those that follow Specialize, in their order.
absl::Span<const Pass> SharedPasses();

// Emits `op`, or something cheaper with the same result. A small result that is known becomes a
// constant.
Status EmitSimplified(GraphBuilder& builder, const Op& op, Inputs inputs, Outputs& outputs);

// Drops, through every body, the loop variables and outputs of branches that nothing reads.
StatusOr<GraphRef> PruneControlFlow(const Graph& graph, Evaluator& evaluator);

// Moves out of every loop what is the same on each trip and cannot fail.
StatusOr<GraphRef> HoistInvariants(const Graph& graph, Evaluator& evaluator);

// For each value, the first that an equal op makes of equal inputs; mostly itself.
std::vector<int> FirstEqualValues(const Graph& graph);

// Computes equal ops on equal inputs once, in one graph.
StatusOr<GraphRef> ShareSubexpressions(const Graph& graph, Evaluator& evaluator);

// Takes eigenvalues or singular values from a node that also finds their vectors, in one graph. The
// gradient of the values has such a node. ShareSubexpressions ends with this.
StatusOr<GraphRef> ShareFactorisations(const Graph& graph, Evaluator& evaluator);

// Applies a pass that sees one graph to the bodies, innermost first, and then to the graph.
StatusOr<GraphRef> ApplyEverywhere(Pass pass, const Graph& graph, Evaluator& evaluator);

template <Pass kPass>
StatusOr<GraphRef> Everywhere(const Graph& graph, Evaluator& evaluator) {
  return ApplyEverywhere(kPass, graph, evaluator);
}

// Skips a pass that has nothing to do without a loop or branch.
template <Pass kPass>
StatusOr<GraphRef> IfControlFlow(const Graph& graph, Evaluator& evaluator) {
  if (std::ranges::none_of(graph.nodes, IsControlFlow, &Node::op)) return GraphRef(&graph);
  return kPass(graph, evaluator);
}

}  // namespace ug

#endif  // UNIGRAD_CORE_PASSES_PASSES_H_
