// The gradient of a call, for every runtime. The graph is split into a forward and a backward one,
// and both are calls of that runtime, so tapes further out differentiate them in the same way.

#include <algorithm>

#include "core/function/call.h"
#include "core/function/recent.h"
#include "core/graph/replay.h"
#include "core/passes/node_facts.h"
#include "core/transforms/reverse/control_gradients.h"
#include "core/transforms/reverse/linearize.h"
#include "core/transforms/reverse/residuals.h"

namespace ug {
namespace {

// How many splits of a graph are kept, and how many backward graphs of each.
constexpr int kMaxVariants = 32;

// What a backward graph has to know of a seed.
struct SeedForm {
  bool operator==(const SeedForm&) const = default;

  bool present;
  bool one;  // A constant of the graph, which spares it the guards against a seed of zero.
  bool with_reach;
  bool sure;
};

// The usual seed of a loss, where nothing can come to differentiate by it.
bool IsPlainOne(const Context& context, const TensorRef& seed) {
  return seed && context.trace() == nullptr && seed->identity() == 0 && seed->rank() == 0 &&
         IsFloat(seed->dtype()) && FloatOrNan(seed->value()) == 1;
}

// The backward graph for some gradients. It takes the seeds that are present and not one, each
// followed by its reach if it has one, then its captures. It returns a gradient and a reach for
// each wanted input.
struct Pullback final : Object {
  // One of the call's inputs or outputs, or a tensor that is the same in every call.
  struct Capture {
    int position = 0;  // Among the inputs followed by the outputs.
    TensorRef fixed;
  };

  std::vector<SeedForm> seeds;  // For each result of the call.
  std::vector<bool> wanted;     // For each input.
  std::vector<bool> sure;       // For each gradient.
  GraphRef backward;
  std::vector<Capture> captures;
};

// A graph split for a tape that tracks some of its inputs.
struct SplitCall final : Object {
  GraphRef forward;  // Returns the results, then the residuals.
  std::vector<TensorRef> captures;
  std::vector<bool> tracked;
  std::vector<bool> exposed;
  std::vector<bool> active;
  bool steep = false;
  mutable Recent<Pullback, kMaxVariants> pullbacks;
};

struct Splits final : Object {
  Recent<SplitCall, kMaxVariants> recent;
};

const Graph& CalleeOf(const Op& op) { return op.attr("f").As<Graph>(); }

// Each time, this gives the same values the same numbers.
StatusOr<ForwardPass> TraceUnderTape(Evaluator& evaluator, const Graph& graph,
                                     const std::vector<bool>& tracked,
                                     const std::vector<bool>& exposed) {
  Ref<Tape> tape;
  const auto replay = [&](Context& builder, Inputs /*none*/, Outputs& results) -> Status {
    tape = New<Tape>(builder);
    Outputs parameters = AddParametersOf(graph, static_cast<GraphBuilder&>(builder));
    UG_RETURN_IF_ERROR(WatchParameters(*tape, Borrow(parameters), tracked, exposed));
    return Replay(graph, *tape, std::move(parameters), results);
  };
  UG_ASSIGN_OR_RETURN(OpenTrace trace, BeginTrace(evaluator, graph.name, {}, replay));
  return ForwardPass{std::move(trace), std::move(tape)};
}

StatusOr<Ref<SplitCall>> Split(Evaluator& evaluator, const Graph& callee,
                               const std::vector<bool>& tracked, const std::vector<bool>& exposed) {
  UG_ASSIGN_OR_RETURN(ForwardPass pass, TraceUnderTape(evaluator, callee, tracked, exposed));
  Ref<SplitCall> split = New<SplitCall>();
  split->tracked = tracked;
  split->exposed = exposed;
  split->steep = pass.tape->HasSteepOp();
  for (const TensorRef& result : pass.trace.results) {
    split->active.push_back(result && pass.tape->Tracks(*result));
  }
  const Graph& graph = pass.trace.builder->graph();
  const std::vector<bool> residual = ChooseResiduals(graph, *pass.tape);
  for (int id = 0; id < residual.size(); ++id) {
    if (residual[id]) pass.trace.results.push_back(graph.values[id]);
  }
  UG_ASSIGN_OR_RETURN(Closure closure, pass.trace.Finish());
  split->forward = closure.graph;
  split->captures = std::move(closure.captures);
  return split;
}

// Where the gradient of the call finds what the backward graph has captured.
StatusOr<std::vector<Pullback::Capture>> Locate(const ForwardPass& pass,
                                                const std::vector<bool>& residual,
                                                const std::vector<TensorRef>& captured) {
  const Graph& graph = pass.trace.builder->graph();
  std::vector<int> positions(residual.size(), kNoValue);
  int next = 0;
  for (const int id : graph.parameters) positions[id] = next++;
  next += static_cast<int>(pass.trace.results.size());
  for (int id = 0; id < residual.size(); ++id) {
    if (residual[id]) positions[id] = next++;
  }
  std::vector<Pullback::Capture> captures;
  for (const TensorRef& tensor : captured) {
    if (tensor->trace() == nullptr) {
      captures.push_back({.fixed = tensor});
    } else if (const Tensor* constant = graph.constant(tensor->index())) {
      captures.push_back({.fixed = constant->Alias()});
    } else if (positions[tensor->index()] != kNoValue) {
      captures.push_back({.position = positions[tensor->index()]});
    } else {
      return absl::InternalError(
          Message(graph.name, ": a gradient reads a value that is not kept"));
    }
  }
  return captures;
}

// Appends the `wanted` values of the forward graph to `values`, working out those that are not kept
// in `inner`, a trace inside the forward one.
Status Recompute(Context& inner, const Graph& graph, const std::vector<bool>& residual,
                 const std::vector<TensorRef>& wanted, Outputs& values) {
  std::vector<int> kept, fetches;
  for (int id = 0; id < residual.size(); ++id) {
    if (residual[id]) kept.push_back(id);
  }
  for (const TensorRef& tensor : wanted) {
    if (tensor->trace() != nullptr) fetches.push_back(tensor->index());
  }
  const std::vector<bool> needed = NeededNodes(graph, kept, fetches, false);
  std::vector<TensorRef> current = graph.values;
  for (int n = 0; n < graph.nodes.size(); ++n) {
    const Node& node = graph.nodes[n];
    if (!needed[n] || node.op.Is(OpKind::kParameter)) continue;
    TensorPointers inputs;
    for (const int id : node.inputs) inputs.push_back(current[id].get());
    Outputs outputs;
    UG_RETURN_IF_ERROR(inner.Execute(node.op, inputs, outputs));
    for (int i = 0; i < outputs.size(); ++i) current[node.outputs[i]] = std::move(outputs[i]);
  }
  for (const TensorRef& tensor : wanted) {
    values.push_back(tensor->trace() != nullptr ? current[tensor->index()] : tensor);
  }
  return OkStatus();
}

StatusOr<Ref<Pullback>> TracePullback(Evaluator& evaluator, const Graph& callee,
                                      const SplitCall& split, const std::vector<SeedForm>& forms,
                                      const std::vector<bool>& wanted) {
  UG_ASSIGN_OR_RETURN(const ForwardPass pass,
                      TraceUnderTape(evaluator, callee, split.tracked, split.exposed));
  const Graph& graph = pass.trace.builder->graph();
  const std::vector<bool> residual = ChooseResiduals(graph, *pass.tape);
  std::vector<TensorSpec> specs;
  for (int i = 0; i < forms.size(); ++i) {
    if (!forms[i].present) continue;
    specs.insert(specs.end(), !forms[i].one + forms[i].with_reach, pass.trace.results[i]->spec());
  }
  TensorPointers sources;
  for (int i = 0; i < wanted.size(); ++i) {
    if (wanted[i]) sources.push_back(graph.values[graph.parameters[i]].get());
  }
  Ref<Pullback> pullback = New<Pullback>();
  const auto sweep = [&](Context& inner, Inputs given, Outputs& results) -> Status {
    std::vector<Cotangent> seeds;
    seeds.reserve(forms.size());
    int next = 0;
    const auto take = [&](bool there) { return TensorRef(there ? given[next++] : nullptr); };
    for (int i = 0; i < forms.size(); ++i) {
      const SeedForm& form = forms[i];
      seeds.push_back(
          {form.one ? Tensor::Literal(pass.trace.results[i]->dtype(), 1) : take(form.present),
           take(form.with_reach), form.sure});
    }
    std::vector<Cotangent> gradients;
    UG_RETURN_IF_ERROR(
        pass.tape->PullBack(inner, Borrow(pass.trace.results), seeds, sources, gradients));
    for (const Cotangent& gradient : gradients) {
      results.insert(results.end(), {gradient.sum, gradient.reach});
      pullback->sure.push_back(gradient.sure);
    }
    return OkStatus();
  };
  UG_ASSIGN_OR_RETURN(const Closure swept,
                      TraceBody(*pass.trace.builder, graph.name + "_grad", specs, sweep));
  const auto whole = [&](Context& inner, Inputs given, Outputs& results) -> Status {
    Outputs arguments(given.begin(), given.end());
    UG_RETURN_IF_ERROR(Recompute(inner, graph, residual, swept.captures, arguments));
    return Replay(*swept.graph, inner, std::move(arguments), results);
  };
  UG_ASSIGN_OR_RETURN(const Closure backward,
                      TraceBody(*pass.trace.builder, swept.graph->name, specs, whole));
  pullback->seeds = forms;
  pullback->wanted = wanted;
  pullback->backward = backward.graph;
  UG_ASSIGN_OR_RETURN(pullback->captures, Locate(pass, residual, backward.captures));
  return pullback;
}

Status PullBack(Backward& b) {
  const auto& split = *static_cast<const SplitCall*>(b.memo());
  const int n = b.num_inputs();
  TensorPointers arguments;
  std::vector<SeedForm> forms;
  for (int i = 0; i < split.active.size(); ++i) {
    const Cotangent& seed = b.upstream_cotangent(i);
    const SeedForm& form =
        forms.emplace_back(SeedForm{static_cast<bool>(seed.sum), IsPlainOne(b.context(), seed.sum),
                                    seed.sum && seed.reach, seed.sure});
    if (form.present && !form.one) arguments.push_back(seed.sum.get());
    if (form.with_reach) arguments.push_back(seed.reach.get());
  }
  std::vector<bool> wanted(n);
  for (int i = 0; i < n; ++i) wanted[i] = b.wants(i);
  const auto serves = [&](const Pullback& p) { return p.seeds == forms && p.wanted == wanted; };
  const auto trace = [&] {
    return TracePullback(b.context().evaluator(), CalleeOf(b.op()), split, forms, wanted);
  };
  UG_ASSIGN_OR_RETURN(const Ref<const Pullback> pullback,
                      split.pullbacks.FindOrMake(serves, trace));
  for (const Pullback::Capture& capture : pullback->captures) {
    const int i = capture.position;
    arguments.push_back(capture.fixed ? capture.fixed.get()
                                      : (i < n ? b.input(i) : b.output(i - n)).tensor());
  }
  Outputs gradients;
  UG_RETURN_IF_ERROR(
      b.context().Execute(CallOf(pullback->backward, NamedRuntime(b.op())), arguments, gradients));
  size_t next = 0;
  for (int i = 0; i < n; ++i) {
    if (!wanted[i]) continue;
    b.AddCotangent(i, {std::move(gradients[2 * next]), std::move(gradients[2 * next + 1]),
                       pullback->sure[next]});
    ++next;
  }
  return OkStatus();
}

// Kept with a graph: whether a user's op in it has a gradient rule.
struct UserRules final : Object {
  Recent<Box<bool>, 1> found;
};

bool HoldsUserRule(const Graph& graph) {
  return std::ranges::any_of(graph.nodes, [](const Node& node) {
    for (const Graph* inner : Subgraphs(node.op)) {
      if (HoldsUserRule(*inner)) return true;
    }
    return node.op.def().custom && node.op.def().gradient;
  });
}

}  // namespace

bool RecordsCallOpByOp(Context& context, const Op& call) {
  if (context.trace() != nullptr || !context.evaluator().compiles() || !call.attr("f").object()) {
    return true;
  }
  if (const Runtime* named = NamedRuntime(call); named != nullptr && !named->built_in())
    return false;
  // A custom op's rule may read elements, which a trace of it could not give.
  const Graph& graph = CalleeOf(call);
  const auto search = [&] { return StatusOr<Shared<bool>>(Share(HoldsUserRule(graph))); };
  const auto any = [](const Box<bool>&) { return true; };
  return (*graph.Attachment<UserRules>().found.FindOrMake(any, search))->value;
}

Status RecordCall(Recording& r) {
  const Graph& callee = CalleeOf(r.op);
  const auto serves = [&](const SplitCall& split) {
    return split.tracked == r.tracked && split.exposed == r.exposed;
  };
  const auto make = [&] { return Split(r.parent.evaluator(), callee, r.tracked, r.exposed); };
  UG_ASSIGN_OR_RETURN(r.memo, callee.Attachment<Splits>().recent.FindOrMake(serves, make));
  const auto& split = static_cast<const SplitCall&>(*r.memo);
  r.active = split.active;
  r.steep = split.steep;
  TensorPointers operands(r.inputs.begin(), r.inputs.end());
  for (const TensorRef& capture : split.captures) operands.push_back(capture.get());
  return r.parent.Execute(Op(r.op).Set("f", split.forward), operands, r.outputs);
}

void CallGradient(Backward& b) { b.Check(PullBack(b)); }

}  // namespace ug
