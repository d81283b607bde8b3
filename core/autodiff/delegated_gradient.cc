#include "core/autodiff/delegated_gradient.h"

#include <algorithm>

#include "core/autodiff/linearize.h"
#include "core/graph/callee.h"
#include "core/graph/replay.h"

namespace ug {
namespace {

// The backward graph for some gradients. It takes the seeds that are present, then its captures.
struct Pullback final : Object {
  // One of the call's inputs or outputs, or a tensor that is the same in every call.
  struct Capture {
    int position = 0;  // Among the inputs followed by the outputs.
    TensorRef fixed;
  };

  std::vector<bool> present;  // For each result of the call.
  std::vector<bool> wanted;   // For each input.
  Ref<const GraphCallee> backward;
  std::vector<Capture> captures;
};

struct SplitCall final : GraphCallee::Split {
  Ref<const GraphCallee> forward;  // Returns the results, then the residuals.
  std::vector<TensorRef> captures;
  std::vector<bool> active;
  mutable Recent<Pullback, GraphCallee::kMaxVariants> pullbacks;
};

const GraphCallee& CalleeOf(const Op& op) { return op.attr("callee").As<GraphCallee>(); }

// Each time, this gives the same values the same numbers.
StatusOr<ForwardPass> TraceUnderTape(Context& host, const Graph& graph,
                                     const std::vector<bool>& tracked) {
  Ref<Tape> tape;
  const auto replay = [&](Context& builder, Inputs /*none*/, Outputs& results) -> Status {
    tape = New<Tape>(builder);
    Outputs parameters = AddParametersOf(graph, static_cast<GraphBuilder&>(builder));
    for (int i = 0; i < parameters.size(); ++i) {
      if (tracked[i]) UG_RETURN_IF_ERROR(tape->Watch(*parameters[i]));
    }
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
                               const std::vector<bool>& tracked) {
  UG_ASSIGN_OR_RETURN(ForwardPass pass, TraceUnderTape(host, *callee.graph(), tracked));
  Ref<SplitCall> split = New<SplitCall>();
  split->tracked = tracked;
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
                                      const SplitCall& split, const std::vector<bool>& present,
                                      const std::vector<bool>& wanted) {
  UG_ASSIGN_OR_RETURN(const ForwardPass pass, TraceUnderTape(host, *callee.graph(), split.tracked));
  const Graph& graph = pass.trace.builder->graph();
  const std::vector<bool> residual = Residuals(graph, *pass.tape);
  TensorPointers targets;
  for (int i = 0; i < present.size(); ++i) {
    if (present[i]) targets.push_back(pass.trace.results[i].get());
  }
  TensorPointers sources;
  for (int i = 0; i < wanted.size(); ++i) {
    if (wanted[i]) sources.push_back(graph.values[graph.parameters[i]].get());
  }
  const auto sweep = [&](Context& inner, Inputs seeds, Outputs& gradients) {
    return pass.tape->Gradient(inner, targets, seeds, sources, gradients);
  };
  UG_ASSIGN_OR_RETURN(const Closure swept, TraceBody(*pass.trace.builder, graph.name + "_grad",
                                                     SpecsOf(targets), sweep));
  Ref<Pullback> pullback = New<Pullback>();
  pullback->present = present;
  pullback->wanted = wanted;
  pullback->backward = New<GraphCallee>(swept.graph, callee.runtime());
  UG_ASSIGN_OR_RETURN(pullback->captures, Locate(pass, residual, swept.captures));
  return pullback;
}

Status PullBack(Backward& b) {
  const auto& split = *static_cast<const SplitCall*>(b.memo());
  const int n = b.num_inputs();
  TensorPointers arguments;
  std::vector<bool> present(split.active.size());
  for (int i = 0; i < present.size(); ++i) {
    present[i] = static_cast<bool>(b.upstream(i));
    if (present[i]) arguments.push_back(b.upstream(i).tensor());
  }
  std::vector<bool> wanted(n);
  for (int i = 0; i < n; ++i) wanted[i] = b.wants(i);
  const auto serves = [&](const Pullback& p) { return p.present == present && p.wanted == wanted; };
  const auto trace = [&] {
    return TracePullback(b.context().host(), CalleeOf(b.op()), split, present, wanted);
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
  for (int i = 0, next = 0; i < n; ++i) {
    if (wanted[i]) b.Add(i, {b, std::move(gradients[next++])});
  }
  return OkStatus();
}

}  // namespace

Status RecordDelegatedCall(Recording& r) {
  const GraphCallee& callee = CalleeOf(r.op);
  const auto serves = [&](const GraphCallee::Split& split) { return split.tracked == r.tracked; };
  const auto make = [&] { return Split(r.parent.host(), callee, r.tracked); };
  UG_ASSIGN_OR_RETURN(r.memo, callee.splits().FindOrMake(serves, make));
  const auto& split = static_cast<const SplitCall&>(*r.memo);
  r.active = split.active;
  TensorPointers operands(r.inputs.begin(), r.inputs.end());
  for (const TensorRef& capture : split.captures) operands.push_back(capture.get());
  return split.forward->Call(*WithDevice(r.parent, r.op.device()), operands, r.outputs);
}

void DelegatedCallGradient(Backward& b) { b.Check(PullBack(b)); }

}  // namespace ug
