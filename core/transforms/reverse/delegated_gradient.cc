#include "core/transforms/reverse/delegated_gradient.h"

#include <algorithm>

#include "core/function/callee.h"
#include "core/graph/replay.h"
#include "core/transforms/reverse/linearize.h"

namespace ug {
namespace {

// What a backward graph has to know of a seed.
struct SeedForm {
  bool operator==(const SeedForm&) const = default;

  bool present;
  bool with_reach;
  bool sure;
};

// The backward graph for some gradients. It takes the seeds that are present, each followed by its
// reach if it has one, then its captures. It returns a gradient and a reach for each wanted input.
struct Pullback final : Object {
  // One of the call's inputs or outputs, or a tensor that is the same in every call.
  struct Capture {
    int position = 0;  // Among the inputs followed by the outputs.
    TensorRef fixed;
  };

  std::vector<SeedForm> seeds;  // For each result of the call.
  std::vector<bool> wanted;     // For each input.
  std::vector<bool> sure;       // For each gradient.
  Ref<const GraphCallee> backward;
  std::vector<Capture> captures;
};

struct SplitCall final : GraphCallee::Split {
  Ref<const GraphCallee> forward;  // Returns the results, then the residuals.
  std::vector<TensorRef> captures;
  std::vector<bool> exposed;
  std::vector<bool> active;
  bool steep = false;
  mutable Recent<Pullback, GraphCallee::kMaxVariants> pullbacks;
};

const GraphCallee& CalleeOf(const Op& op) { return op.attr("callee").As<GraphCallee>(); }

// Each time, this gives the same values the same numbers.
StatusOr<ForwardPass> TraceUnderTape(Context& host, const Graph& graph,
                                     const std::vector<bool>& tracked,
                                     const std::vector<bool>& exposed) {
  Ref<Tape> tape;
  const auto replay = [&](Context& builder, Inputs /*none*/, Outputs& results) -> Status {
    tape = New<Tape>(builder);
    Outputs parameters = AddParametersOf(graph, static_cast<GraphBuilder&>(builder));
    UG_RETURN_IF_ERROR(WatchParameters(*tape, Borrow(parameters), tracked, exposed));
    return Replay(graph, *tape, std::move(parameters), results);
  };
  UG_ASSIGN_OR_RETURN(OpenTrace trace, BeginTrace(host, graph.name, {}, replay));
  return ForwardPass{std::move(trace), std::move(tape)};
}

// The values that a rule may read, or take the shape of, and that only the run can supply.
std::vector<bool> Residuals(const Graph& graph, const Tape& tape) {
  std::vector<bool> residual(graph.values.size());
  const auto mark = [&](const ValueIds& ids, uint32_t reads) {
    for (int i = 0; i < ids.size(); ++i) {
      if (graph.constant(ids[i]) != nullptr) continue;
      if (IsRead(reads, i) || !graph.spec(ids[i]).is_static()) residual[ids[i]] = true;
    }
  };
  for (const Node& node : graph.nodes) {
    if (std::ranges::any_of(node.outputs, [&](int id) { return tape.Tracks(*graph.values[id]); })) {
      mark(node.inputs, node.op.def().reads.inputs);
      mark(node.outputs, node.op.def().reads.outputs);
    }
  }
  for (const int id : graph.parameters) residual[id] = false;
  return residual;
}

StatusOr<Ref<SplitCall>> Split(Context& host, const GraphCallee& callee,
                               const std::vector<bool>& tracked, const std::vector<bool>& exposed) {
  UG_ASSIGN_OR_RETURN(ForwardPass pass, TraceUnderTape(host, *callee.graph(), tracked, exposed));
  Ref<SplitCall> split = New<SplitCall>();
  split->tracked = tracked;
  split->exposed = exposed;
  split->steep = pass.tape->HasSteepOp();
  for (const TensorRef& result : pass.trace.results) {
    split->active.push_back(result && pass.tape->Tracks(*result));
  }
  const Graph& graph = pass.trace.builder->graph();
  const std::vector<bool> residual = Residuals(graph, *pass.tape);
  for (int id = 0; id < residual.size(); ++id) {
    if (residual[id]) pass.trace.results.push_back(graph.values[id]);
  }
  UG_ASSIGN_OR_RETURN(Closure closure, pass.trace.Finish());
  split->forward = New<GraphCallee>(closure.graph, callee.runtime());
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

StatusOr<Ref<Pullback>> TracePullback(Context& host, const GraphCallee& callee,
                                      const SplitCall& split, const std::vector<SeedForm>& forms,
                                      const std::vector<bool>& wanted) {
  UG_ASSIGN_OR_RETURN(const ForwardPass pass,
                      TraceUnderTape(host, *callee.graph(), split.tracked, split.exposed));
  const Graph& graph = pass.trace.builder->graph();
  const std::vector<bool> residual = Residuals(graph, *pass.tape);
  std::vector<TensorSpec> specs;
  for (int i = 0; i < forms.size(); ++i) {
    if (forms[i].present)
      specs.insert(specs.end(), forms[i].with_reach ? 2 : 1, pass.trace.results[i]->spec());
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
    for (const SeedForm& form : forms) {
      seeds.push_back({take(form.present), take(form.with_reach), form.sure});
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
  pullback->seeds = forms;
  pullback->wanted = wanted;
  pullback->backward = New<GraphCallee>(swept.graph, callee.runtime());
  UG_ASSIGN_OR_RETURN(pullback->captures, Locate(pass, residual, swept.captures));
  return pullback;
}

Status PullBack(Backward& b) {
  const auto& split = *static_cast<const SplitCall*>(b.memo());
  const int n = b.num_inputs();
  TensorPointers arguments;
  std::vector<SeedForm> forms;
  for (int i = 0; i < split.active.size(); ++i) {
    const Cotangent& seed = b.upstream_cotangent(i);
    const SeedForm& form = forms.emplace_back(
        SeedForm{static_cast<bool>(seed.sum), seed.sum && seed.reach, seed.sure});
    if (form.present) arguments.push_back(seed.sum.get());
    if (form.with_reach) arguments.push_back(seed.reach.get());
  }
  std::vector<bool> wanted(n);
  for (int i = 0; i < n; ++i) wanted[i] = b.wants(i);
  const auto serves = [&](const Pullback& p) { return p.seeds == forms && p.wanted == wanted; };
  const auto trace = [&] {
    return TracePullback(b.context().host(), CalleeOf(b.op()), split, forms, wanted);
  };
  UG_ASSIGN_OR_RETURN(const Ref<const Pullback> pullback,
                      split.pullbacks.FindOrMake(serves, trace));
  for (const Pullback::Capture& capture : pullback->captures) {
    const int i = capture.position;
    arguments.push_back(capture.fixed ? capture.fixed.get()
                                      : (i < n ? b.input(i) : b.output(i - n)).tensor());
  }
  Outputs gradients;
  UG_RETURN_IF_ERROR(pullback->backward->Call(b.context(), arguments, gradients));
  size_t next = 0;
  for (int i = 0; i < n; ++i) {
    if (!wanted[i]) continue;
    b.AddCotangent(i, {std::move(gradients[2 * next]), std::move(gradients[2 * next + 1]),
                       pullback->sure[next]});
    ++next;
  }
  return OkStatus();
}

}  // namespace

Status RecordDelegatedCall(Recording& r) {
  const GraphCallee& callee = CalleeOf(r.op);
  const auto serves = [&](const GraphCallee::Split& split) {
    return split.tracked == r.tracked && static_cast<const SplitCall&>(split).exposed == r.exposed;
  };
  const auto make = [&] { return Split(r.parent.host(), callee, r.tracked, r.exposed); };
  UG_ASSIGN_OR_RETURN(r.memo, callee.splits().FindOrMake(serves, make));
  const auto& split = static_cast<const SplitCall&>(*r.memo);
  r.active = split.active;
  r.steep = split.steep;
  TensorPointers operands(r.inputs.begin(), r.inputs.end());
  for (const TensorRef& capture : split.captures) operands.push_back(capture.get());
  return split.forward->Call(*WithDevice(r.parent, r.op.device()), operands, r.outputs);
}

void DelegatedCallGradient(Backward& b) { b.Check(PullBack(b)); }

}  // namespace ug
