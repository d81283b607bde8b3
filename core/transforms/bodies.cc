#include "core/transforms/bodies.h"

#include "core/graph/control_flow.h"
#include "core/graph/replay.h"

namespace ug {

Status ReplayNeeded(const Graph& graph, Context& context, Outputs arguments, Outputs& results) {
  const std::vector<bool> needed = NeededNodes(graph, {}, graph.results, /*keep_stateful=*/true);
  const auto execute = [&](const Node& node, Inputs inputs, Outputs& outputs) {
    if (!needed[&node - graph.nodes.data()]) return OkStatus();
    return context.Execute(node.op, inputs, outputs);
  };
  return Replay(graph, execute, std::move(arguments), results);
}

Status Replaying::operator()(Context& context, Inputs inputs, Outputs& outputs) const {
  const TensorPointers arguments = WithCaptures(inputs, closure);
  return ReplayNeeded(*closure.graph, context, {arguments.begin(), arguments.end()}, outputs);
}

std::vector<int> CarriedVariables(const Graph& body) {
  std::vector<int> carried;
  for (int i = 0; i < body.results.size(); ++i) {
    if (!IsInvariant(body, i)) carried.push_back(i);
  }
  return carried;
}

Status EmitLoopOf(Context& context, const Closure& condition, const Closure& body, Inputs initial,
                  Outputs& outputs) {
  return EmitWhile(context, Replaying{condition}, Replaying{body}, initial, outputs);
}

}  // namespace ug
