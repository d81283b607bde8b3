#include "core/transforms/reverse/linearize.h"

#include <algorithm>

#include "core/context/algebra.h"
#include "core/graph/extract.h"
#include "core/graph/replay.h"
#include "core/graph/update_order.h"
#include "core/passes/passes.h"
#include "core/tensor/hash_map.h"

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
    if (node.op.Is(OpKind::kConstant) ||
        (pure && std::ranges::all_of(node.inputs, [&](int id) { return available[id]; }))) {
      for (const int id : node.outputs) available[id] = true;
    }
  }
  return available;
}

Status Sweep(Tape& tape, Context& context, const Ends& targets, Inputs given, const Ends& sources,
             Outputs& results) {
  std::vector<Cotangent> seeds;
  while (seeds.size() < targets.tensors.size()) {
    seeds.push_back({.sum = TensorRef(given[seeds.size()]), .sure = true});
  }
  size_t next = seeds.size();
  for (const int i : targets.with_reach) seeds[i].reach = TensorRef(given[next++]);
  std::vector<Cotangent> gradients;
  UG_RETURN_IF_ERROR(tape.PullBack(context, targets.tensors, seeds, sources.tensors, gradients));
  Emitter e(context);
  for (int i = 0; i < gradients.size(); ++i) {
    const TensorRef& sum = gradients[i].sum;
    results.push_back(sum ? sum : ZerosLike({e, sources.tensors[i]}).ref());
  }
  for (const int i : sources.with_reach) {
    results.push_back(ReachOf(gradients[i], {e, sources.tensors[i]}).ref());
  }
  return e.status();
}

// Where the backward pass reads a residual x only to compute an elementwise f(x), the forward pass
// computes that and keeps it instead. It is no larger, and a slope such as Tanh's costs little next
// to its function. The forward pass's parameters and results stay, as they are kept anyway.
StatusOr<Closure> WithSlopesFromForward(const OpenTrace& forward, Closure backward) {
  const Graph& graph = *backward.graph;
  if (graph.stateful) return backward;
  const size_t first = graph.parameters.size() - backward.captures.size();
  std::vector<bool> stays(forward.builder->graph().values.size());
  for (const Outputs* tensors : {&forward.parameters, &forward.results}) {
    for (const TensorRef& tensor : *tensors) {
      if (tensor && tensor->trace() == forward.builder->trace()) stays[tensor->index()] = true;
    }
  }
  const std::vector<int> uses = CountUses(graph);
  std::vector<const Node*> readers(graph.values.size());
  for (const Node& node : graph.nodes) {
    if (node.op.def().elementwise() && node.inputs.size() == 1) readers[node.inputs[0]] = &node;
  }
  std::vector<int> feeds(graph.parameters.begin(), graph.parameters.end());
  for (size_t i = first; i < feeds.size(); ++i) {
    TensorRef& residual = backward.captures[i - first];
    const Node* const reader = readers[feeds[i]];
    if (reader == nullptr || uses[feeds[i]] != 1 || residual->trace() != forward.builder->trace() ||
        stays[residual->index()] || graph.spec(reader->outputs[0]) != residual->spec()) {
      continue;
    }
    Outputs slope;
    UG_RETURN_IF_ERROR(forward.builder->Execute(reader->op, {residual.get()}, slope));
    residual = std::move(slope[0]);
    feeds[i] = reader->outputs[0];
  }
  if (std::ranges::equal(feeds, graph.parameters)) return backward;
  UG_ASSIGN_OR_RETURN(
      const Closure rest,
      Extract(graph.name, graph, {feeds, {graph.results.begin(), graph.results.end()}},
              forward.builder->evaluator()));
  backward.graph = rest.graph;
  return backward;
}

}  // namespace

Status WatchParameters(Tape& tape, Inputs parameters, const std::vector<bool>& active,
                       const std::vector<bool>& exposed) {
  for (int i = 0; i < parameters.size(); ++i) {
    if (active[i]) UG_RETURN_IF_ERROR(tape.Watch(*parameters[i]));
    if (exposed[i]) tape.Expose(*parameters[i]);
  }
  return OkStatus();
}

StatusOr<ForwardPass> TraceForward(Context& outer, const Graph& graph,
                                   const std::vector<bool>& active,
                                   const std::vector<bool>& exposed) {
  Ref<Tape> tape;
  const auto replay = [&](Context& builder, Inputs parameters, Outputs& results) -> Status {
    tape = New<Tape>(builder, TapeOptions{.provisional = true});
    UG_RETURN_IF_ERROR(WatchParameters(*tape, parameters, active, exposed));
    return Replay(*ArrangedForGradient(graph), *tape, Outputs(parameters.begin(), parameters.end()),
                  results);
  };
  UG_ASSIGN_OR_RETURN(OpenTrace trace,
                      BeginTrace(outer, graph.name, ParameterSpecs(graph), replay));
  return ForwardPass{std::move(trace), std::move(tape)};
}

StatusOr<BackwardGraph> TraceBackward(const ForwardPass& forward, const Ends& targets,
                                      absl::Span<const TensorSpec> seed_specs, const Ends& sources,
                                      const std::vector<bool>& at_hand, bool recompute) {
  GraphBuilder& builder = *forward.trace.builder;
  const Graph& graph = builder.graph();
  const std::string name = graph.name + "_grad";
  std::vector<TensorSpec> specs(seed_specs.begin(), seed_specs.end());
  for (const int i : targets.with_reach) specs.push_back(seed_specs[i]);
  const int num_given = static_cast<int>(specs.size());
  // Traced inside the forward pass, the sweep captures exactly the residuals.
  const auto sweep = [&](Context& inner, Inputs given, Outputs& results) {
    return Sweep(*forward.tape, inner, targets, given, sources, results);
  };
  UG_ASSIGN_OR_RETURN(Closure swept, TraceBody(builder, name, specs, sweep));
  UG_ASSIGN_OR_RETURN(swept, WithSlopesFromForward(forward.trace, std::move(swept)));

  BackwardGraph backward;
  const std::vector<bool> available = Available(graph, at_hand, recompute);
  // A custom gradient may use tensors from further out, which the forward pass then has to capture.
  const auto is_available = [&](const Tensor& residual) {
    return residual.trace() == builder.trace() && available[residual.index()];
  };
  // A value that the model has computed twice is kept once.
  const std::vector<int> first_equal = FirstEqualValues(graph);
  HashMap<const Tensor*, int> parameter_of;
  std::vector<int> derived, stored_at;
  for (const TensorRef& residual : swept.captures) {
    if (is_available(*residual)) {
      derived.push_back(residual->index());
      continue;
    }
    const bool own = residual->trace() == builder.trace();
    const TensorRef& equal = own ? graph.values[first_equal[residual->index()]] : residual;
    const auto [entry, fresh] =
        parameter_of.try_emplace(equal.get(), static_cast<int>(specs.size()));
    stored_at.push_back(entry->second);
    if (!fresh) continue;
    backward.stored.push_back(residual);
    specs.push_back(residual->spec());
  }
  std::vector<int> feeds;
  for (int i = 0; i < at_hand.size(); ++i) {
    if (!at_hand[i]) continue;
    backward.at_hand.push_back(i);
    feeds.push_back(graph.parameters[i]);
    specs.push_back(graph.spec(feeds.back()));
  }
  UG_ASSIGN_OR_RETURN(const Closure derive,
                      Extract(name, graph, {feeds, derived}, builder.evaluator()));

  const auto whole = [&](Context& inner, Inputs parameters, Outputs& gradients) -> Status {
    Outputs recomputed;
    UG_RETURN_IF_ERROR(Replay(*derive.graph, inner,
                              Outputs(parameters.end() - feeds.size(), parameters.end()),
                              recomputed));
    Outputs arguments(parameters.begin(), parameters.begin() + num_given);
    int next_stored = 0;
    int next_recomputed = 0;
    for (const TensorRef& residual : swept.captures) {
      arguments.emplace_back(is_available(*residual) ? recomputed[next_recomputed++].get()
                                                     : parameters[stored_at[next_stored++]]);
    }
    return Replay(*swept.graph, inner, std::move(arguments), gradients);
  };
  UG_ASSIGN_OR_RETURN(const Closure closure, TraceBody(builder, name, specs, whole));
  backward.graph = closure.graph;
  return backward;
}

}  // namespace ug
