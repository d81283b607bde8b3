#include "core/passes/passes.h"

namespace ug {
namespace {

// `outer` holds the loop that `graph` is the body or condition of; it is null for any other graph.
Status Hoist(GraphBuilder* outer, GraphBuilder& builder, const Graph& graph, Inputs arguments,
             Outputs& results) {
  const auto rewrite = [&](GraphBuilder& inner, const Node& node, Inputs inputs, Outputs& outputs) {
    if (IsControlFlow(node.op)) {
      const auto fill = [&](GraphBuilder& body, const Graph& subgraph, Inputs values,
                            Outputs& returned) {
        return Hoist(node.op.Is(OpKind::kLoop) ? &inner : nullptr, body, subgraph, values,
                     returned);
      };
      return RebuildControlFlow(inner, node.op, inputs, {}, fill, outputs);
    }
    // A loop may make no trip, so what is moved in front of it must not be able to fail.
    // A broadcast costs nothing where it is read, and an array where it is not.
    const bool hoist =
        outer != nullptr && !node.op.Is("BroadcastTo") && CannotFail(graph, node) &&
        std::ranges::none_of(inputs, [&](const Tensor* t) { return t->trace() == inner.trace(); });
    return (hoist ? *outer : inner).Execute(node.op, inputs, outputs);
  };
  return RewriteInto(builder, graph, arguments, rewrite, results);
}

}  // namespace

StatusOr<GraphRef> HoistInvariants(const Graph& graph, Evaluator& evaluator) {
  return Refill(graph, evaluator,
                [](GraphBuilder& builder, const Graph& whole, Inputs arguments, Outputs& results) {
                  return Hoist(nullptr, builder, whole, arguments, results);
                });
}

}  // namespace ug
