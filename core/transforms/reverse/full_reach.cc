#include "core/transforms/reverse/full_reach.h"

#include <algorithm>

#include "core/context/algebra.h"
#include "core/context/bounds.h"
#include "core/graph/replay.h"
#include "core/graph/trace.h"

namespace ug {
namespace {

// Only reaches are added to a reach, and none is negative.
bool StaysFull(const Node& node, const std::vector<bool>& full) {
  const Op& op = node.op;
  if (op.Is("AddV2")) return full[node.inputs[0]] || full[node.inputs[1]];
  const bool copies = op.def().routing == Routing::kMoves && op.def().bounds == BoundsOfInput;
  return (copies || (op.Is(OpKind::kReduction) && op.def().reduction == Reduction::kSum) ||
          op.Is("Sign") || op.Is("TensorScatterAdd")) &&
         full[node.inputs[0]];
}

std::vector<bool> FullValues(const Graph& graph, const std::vector<bool>& parameters) {
  std::vector<bool> full(graph.values.size());
  for (size_t i = 0; i < parameters.size(); ++i) full[graph.parameters[i]] = parameters[i];
  for (const Node& node : graph.nodes) {
    if (StaysFull(node, full)) full[node.outputs[0]] = true;
  }
  return full;
}

}  // namespace

StatusOr<Ref<const Graph>> WithoutFullReaches(Context& context, const Graph& backward,
                                              std::vector<bool> full) {
  std::vector<bool> values;
  for (bool settled = false; !settled;) {
    if (std::ranges::count(full, true) == 0) return Ref<const Graph>(&backward);
    values = FullValues(backward, full);
    settled = true;
    for (size_t i = 0; i < full.size(); ++i) {
      if (full[i] && !values[backward.results[i]]) full[i] = settled = false;
    }
  }
  const auto builder = New<GraphBuilder>(backward.name, context);
  const auto rewrite = [&](const Node& node, Inputs inputs, Outputs& outputs) -> Status {
    // Ones would cost more than the slices that an update touches, and what it starts from will do.
    if (node.op.def().updates() && StaysFull(node, values)) {
      outputs.emplace_back(inputs[0]);
      return OkStatus();
    }
    UG_RETURN_IF_ERROR(builder->Execute(node.op, inputs, outputs));
    Emitter e(*builder);
    if (StaysFull(node, values)) outputs[0] = OnesLike({e, outputs[0]}).ref();
    return e.status();
  };
  Outputs results;
  UG_RETURN_IF_ERROR(Replay(backward, rewrite, AddParametersOf(backward, *builder), results));
  UG_ASSIGN_OR_RETURN(const Closure closure, builder->Finish(Borrow(results)));
  return closure.graph;
}

}  // namespace ug
