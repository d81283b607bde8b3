#include "core/autodiff/linearize.h"

#include <algorithm>

#include "core/graph/extract.h"
#include "core/graph/replay.h"
#include "core/graph/update_order.h"

namespace ug {
namespace {

// The values of the forward graph that the backward pass can have without storing them.
std::vector<bool> Available(const Graph& forward, const std::vector<bool>& at_hand,
                            bool recompute) {
  std::vector<bool> available(forward.values.size());
  for (int i = 0; i < at_hand.size(); ++i) available[forward.parameters[i]] = at_hand[i];
  for (const Node& node : forward.nodes) {
    const bool pure =
        recompute && !node.inputs.empty() && !node.op.def().stateful && !node.op.CallsOut();
    if (node.op.Is("Const") ||
        (pure && std::ranges::all_of(node.inputs, [&](int id) { return available[id]; }))) {
      for (const int id : node.outputs) available[id] = true;
    }
  }
  return available;
}

}  // namespace

StatusOr<ForwardPass> TraceForward(Context& outer, const Graph& graph,
                                   const std::vector<bool>& active) {
  Ref<Tape> tape;
  const auto replay = [&](Context& builder, Inputs parameters, Outputs& results) -> Status {
    tape = New<Tape>(builder, TapeOptions{.zero_gradients = true, .provisional = true});
    for (int i = 0; i < parameters.size(); ++i) {
      if (active[i]) UG_RETURN_IF_ERROR(tape->Watch(*parameters[i]));
    }
    return Replay(*ArrangedForGradient(graph), *tape, Outputs(parameters.begin(), parameters.end()),
                  results);
  };
  UG_ASSIGN_OR_RETURN(OpenTrace trace,
                      BeginTrace(outer, graph.name, ParameterSpecs(graph), replay));
  return ForwardPass{std::move(trace), std::move(tape)};
}

StatusOr<BackwardGraph> TraceBackward(const ForwardPass& forward, Inputs targets,
                                      absl::Span<const TensorSpec> seed_specs, Inputs sources,
                                      const std::vector<bool>& at_hand, bool recompute) {
  GraphBuilder& builder = *forward.trace.builder;
  const Graph& graph = builder.graph();
  const std::string name = graph.name + "_grad";
  // Traced inside the forward pass, the sweep captures exactly the residuals.
  const auto sweep = [&](Context& inner, Inputs seeds, Outputs& gradients) {
    return forward.tape->Gradient(inner, targets, seeds, sources, gradients);
  };
  UG_ASSIGN_OR_RETURN(const Closure swept, TraceBody(builder, name, seed_specs, sweep));

  BackwardGraph backward{.num_seeds = static_cast<int>(seed_specs.size())};
  std::vector<TensorSpec> specs(seed_specs.begin(), seed_specs.end());
  const std::vector<bool> available = Available(graph, at_hand, recompute);
  // A custom gradient may use tensors from further out, which the forward pass then has to capture.
  const auto is_available = [&](const Tensor& residual) {
    return residual.trace() == builder.trace() && available[residual.index()];
  };
  std::vector<int> derived;
  for (const TensorRef& residual : swept.captures) {
    if (is_available(*residual)) {
      derived.push_back(residual->index());
    } else {
      backward.stored.push_back(residual);
      specs.push_back(residual->spec());
    }
  }
  std::vector<int> feeds;
  for (int i = 0; i < at_hand.size(); ++i) {
    if (!at_hand[i]) continue;
    backward.at_hand.push_back(i);
    feeds.push_back(graph.parameters[i]);
    specs.push_back(graph.spec(feeds.back()));
  }
  UG_ASSIGN_OR_RETURN(const Closure derive, Extract(name, graph, {feeds, derived}, builder.host()));

  const auto whole = [&](Context& inner, Inputs parameters, Outputs& gradients) -> Status {
    Outputs recomputed;
    UG_RETURN_IF_ERROR(Replay(*derive.graph, inner,
                              Outputs(parameters.end() - feeds.size(), parameters.end()),
                              recomputed));
    Outputs arguments(parameters.begin(), parameters.begin() + backward.num_seeds);
    int next_stored = backward.num_seeds;
    int next_recomputed = 0;
    for (const TensorRef& residual : swept.captures) {
      arguments.emplace_back(is_available(*residual) ? recomputed[next_recomputed++].get()
                                                     : parameters[next_stored++]);
    }
    return Replay(*swept.graph, inner, std::move(arguments), gradients);
  };
  UG_ASSIGN_OR_RETURN(const Closure closure, TraceBody(builder, name, specs, whole));
  backward.graph = closure.graph;
  return backward;
}

}  // namespace ug
