#include "core/graph/replay.h"
#include "core/passes/passes.h"

namespace ug {
namespace {

Status Prune(GraphBuilder& builder, const Graph& graph, Inputs arguments, Outputs& results) {
  const std::vector<bool> needed = NeededNodes(graph, {}, graph.results, true);
  std::vector<bool> read(graph.values.size());
  for (int n = 0; n < graph.nodes.size(); ++n) {
    for (const int id : graph.nodes[n].inputs) read[id] = read[id] || needed[n];
  }
  for (const int id : graph.results) {
    if (id != kNoValue) read[id] = true;
  }
  const auto rewrite = [&](GraphBuilder& inner, const Node& node, Inputs inputs, Outputs& outputs) {
    if (!IsControlFlow(node.op)) return inner.Execute(node.op, inputs, outputs);
    std::vector<bool> used;
    for (const int id : node.outputs) used.push_back(read[id]);
    return RebuildControlFlow(inner, node.op, inputs, used, Prune, outputs);
  };
  return RewriteInto(builder, graph, arguments, rewrite, results);
}

}  // namespace

StatusOr<GraphRef> PruneControlFlow(const Graph& graph, Evaluator& evaluator) {
  return Refill(graph, evaluator, Prune);
}

}  // namespace ug
