#include "core/function/call.h"

#include "core/context/registry.h"
#include "core/function/recent.h"

namespace ug {
namespace {

struct LoopGraph final : Object {
  Recent<Graph, 1> graph;
};

}  // namespace

Op CallOf(GraphRef graph, const Runtime* runtime) {
  Op call(Def<"PartitionedCall">(), {{"f", std::move(graph)}});
  if (runtime != nullptr) call.Set("runtime", Share(runtime));
  return call;
}

const Runtime* NamedRuntime(const Op& op) {
  const Attr& named = op.attr("runtime");
  return named.object() != nullptr ? named.As<Box<const Runtime*>>().value : nullptr;
}

StatusOr<GraphRef> GraphOfLoop(Evaluator& evaluator, const Op& loop) {
  const auto& body = loop.attr("body").As<Graph>();
  const auto trace = [&]() -> StatusOr<GraphRef> {
    // The body itself would hold what holds it.
    Ref<Graph> copy = body.WithoutNodes();
    copy->nodes = body.nodes;
    Op twin = loop;
    twin.Set("body", std::move(copy)).set_device(kAnyDevice);
    const auto emit = [&](Context& builder, Inputs variables, Outputs& results) {
      return builder.Execute(twin, variables, results);
    };
    UG_ASSIGN_OR_RETURN(Closure whole, TraceBody(evaluator, "while", ParameterSpecs(body), emit));
    return std::move(whole.graph);
  };
  return body.Attachment<LoopGraph>().graph.FindOrMake([](const Graph&) { return true; }, trace);
}

}  // namespace ug
