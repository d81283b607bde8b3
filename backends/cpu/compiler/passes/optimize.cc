#include "backends/cpu/compiler/passes/passes.h"

namespace ug {
namespace {

// Applies a pass that sees one graph to the bodies, innermost first, and then to the graph.
template <Pass kPass>
StatusOr<GraphRef> Everywhere(const Graph& graph, Context& host) {
  if (std::ranges::none_of(graph.nodes, IsControlFlow, &Node::op)) return kPass(graph, host);
  const auto descend = [&](GraphBuilder& builder, const Node& node, Inputs inputs,
                           Outputs& outputs) -> Status {
    UG_ASSIGN_OR_RETURN(const Op op, MapSubgraphs(node.op, host, Everywhere<kPass>));
    return builder.Execute(op, inputs, outputs);
  };
  UG_ASSIGN_OR_RETURN(const GraphRef outer, Rewrite(graph, host, descend));
  return kPass(*outer, host);
}

// Skips a pass that has nothing to do without a loop or branch.
template <Pass kPass>
StatusOr<GraphRef> IfControlFlow(const Graph& graph, Context& host) {
  if (std::ranges::none_of(graph.nodes, IsControlFlow, &Node::op)) return GraphRef(&graph);
  return kPass(graph, host);
}

constexpr Pass kPasses[] = {
    // Twice: a variable may have been kept only for an inner loop's variable that is gone now.
    IfControlFlow<PruneControlFlow>,
    IfControlFlow<PruneControlFlow>,
    IfControlFlow<HoistInvariants>,
    Everywhere<ShareSubexpressions>,
    IfControlFlow<CompileScalarLoops>,
    Everywhere<FuseWindows>,
    Everywhere<FuseProducts>,
    Everywhere<DeferSums>,
    PackOperands,
    Everywhere<PrepareSliceUpdates>,
    ReadBeforeUpdating,
    Everywhere<FuseElementwise>,
};

}  // namespace

absl::Span<const Pass> LaterPasses() { return kPasses; }

}  // namespace ug
