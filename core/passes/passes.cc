#include "core/passes/passes.h"

namespace ug {

absl::Span<const Pass> SharedPasses() {
  static constexpr Pass kPasses[] = {
      // Twice: a variable may have been kept only for an inner loop's variable that is gone now.
      IfControlFlow<PruneControlFlow>,
      IfControlFlow<PruneControlFlow>,
      IfControlFlow<HoistInvariants>,
      Everywhere<ShareSubexpressions>,
  };
  return kPasses;
}

StatusOr<GraphRef> ApplyEverywhere(Pass pass, const Graph& graph, Evaluator& evaluator) {
  if (std::ranges::none_of(graph.nodes, IsControlFlow, &Node::op)) return pass(graph, evaluator);
  const auto descend = [&](GraphBuilder& builder, const Node& node, Inputs inputs,
                           Outputs& outputs) -> Status {
    const auto apply = [&](const Graph& inner) { return ApplyEverywhere(pass, inner, evaluator); };
    UG_ASSIGN_OR_RETURN(const Op op, MapSubgraphs(node.op, apply));
    return builder.Execute(op, inputs, outputs);
  };
  UG_ASSIGN_OR_RETURN(const GraphRef outer, Rewrite(graph, evaluator, descend));
  return pass(*outer, evaluator);
}

}  // namespace ug
