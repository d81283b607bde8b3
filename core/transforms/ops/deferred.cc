#include "core/transforms/deferred.h"

#include <algorithm>

#include "core/context/batching.h"
#include "core/context/op_builder.h"
#include "core/graph/replay.h"
#include "core/graph/trace.h"
#include "core/transforms/reverse/tape.h"

namespace ug {
namespace {

struct Deferred {
  DeferredBody body;
  std::vector<TensorSpec> specs;
  Ref<Evaluator> evaluator;  // A shape rule has none of its own.
};

const Deferred& DeferredOf(const Op& op) { return op.attr("body").As<Box<Deferred>>().value; }

// A trace of `body` that knows all that is known of `inputs`.
StatusOr<OpenTrace> TraceKnowing(Evaluator& evaluator, Inputs inputs, Body body) {
  const auto fill = [&](Context& builder, Inputs /*none*/, Outputs& results) -> Status {
    Outputs parameters;
    for (Tensor* input : inputs) {
      TensorRef known(input->trace() == nullptr ? input : const_cast<Tensor*>(input->value()));
      UG_RETURN_IF_ERROR(BringToHost(known));
      parameters.push_back(static_cast<GraphBuilder&>(builder).AddParameter(
          input->spec(), "", known ? known->value() : nullptr));
    }
    return body(builder, Borrow(parameters), results);
  };
  return BeginTrace(evaluator, "deferred", {}, fill);
}

Status InferDeferred(Inference& s) {
  const Deferred& deferred = DeferredOf(s.op());
  const StatusOr<OpenTrace> trace = TraceKnowing(*deferred.evaluator, s.inputs(), deferred.body);
  if (!trace.ok() && !absl::IsUnavailable(trace.status())) return trace.status();
  for (const TensorSpec& spec : trace.ok() ? SpecsOf(Borrow(trace->results)) : deferred.specs)
    UG_RETURN_IF_ERROR(s.Output(spec));
  return OkStatus();
}

void ExpandDeferred(Expansion& e) {
  for (Tensor* input : e.inputs()) {
    if (input->donated()) input->set_donated(false);
  }
  e.Check(DeferredOf(e.op()).body(e.context(), e.inputs(), e.outputs()));
}

// (inputs..., the gradients of the outputs `targets`...) -> the gradients of the inputs `sources`.
// It computes the outputs again, and a compiled function then merges the two.
struct DeferredPullback {
  Status operator()(Context& context, Inputs inputs, Outputs& gradients) const {
    const auto differentiate = [&](Context& builder, Inputs parameters, Outputs& results) {
      const auto tape = New<Tape>(builder, TapeOptions{.zero_gradients = true});
      TensorPointers xs, ys;
      for (const int i : sources) UG_RETURN_IF_ERROR(tape->Watch(*xs.emplace_back(parameters[i])));
      Outputs outputs;
      UG_RETURN_IF_ERROR(DeferredOf(forward).body(
          *tape, parameters.first(parameters.size() - targets.size()), outputs));
      for (const int k : targets) ys.push_back(outputs[k].get());
      return tape->Gradient(builder, ys, parameters.last(targets.size()), xs, results);
    };
    // A pass may give one tensor for several, which a tape over it could not tell apart.
    UG_ASSIGN_OR_RETURN(const OpenTrace trace,
                        TraceKnowing(context.evaluator(), inputs, differentiate));
    UG_ASSIGN_OR_RETURN(const Closure closure, trace.Finish());
    const TensorPointers arguments = WithCaptures(inputs, closure);
    return Replay(*closure.graph, context, {arguments.begin(), arguments.end()}, gradients);
  }

  Op forward;
  std::vector<int> sources;
  std::vector<int> targets;
};

void DeferredGradients(Backward& b) {
  DeferredPullback pullback{b.op()};
  TensorPointers operands;
  std::vector<TensorSpec> specs;
  for (int i = 0; i < b.num_inputs(); ++i) {
    operands.push_back(b.input(i).tensor());
    if (!b.wants(i) || kIntegers.contains(b.input(i).dtype())) continue;
    pullback.sources.push_back(i);
    specs.push_back(b.input(i).spec());
  }
  for (int k = 0; k < b.num_outputs(); ++k) {
    if (!b.upstream(k)) continue;
    pullback.targets.push_back(k);
    operands.push_back(b.upstream(k).tensor());
  }
  Outputs gradients;
  if (specs.empty() || !b.Check(Defer(b.context(), pullback, specs, operands, gradients))) return;
  for (int i = 0; i < gradients.size(); ++i) b.Add(pullback.sources[i], {b, gradients[i]});
}

void BatchDeferred(Batching& b) {
  const Deferred& deferred = DeferredOf(b.op());
  if (!TraceKnowing(*deferred.evaluator, b.examples(), deferred.body).ok()) return b.Decline();
  ExpandDeferred(b.Rewrite());
}

}  // namespace

Status Defer(Context& context, DeferredBody body, std::vector<TensorSpec> specs, Inputs inputs,
             Outputs& outputs) {
  Deferred deferred{std::move(body), std::move(specs), Ref<Evaluator>(&context.evaluator().root())};
  return context.Execute(Op(Def<"_Deferred">(), {{"body", Share(std::move(deferred))}}), inputs,
                         outputs);
}

void AddDeferredOps(OpList& ops) {
  OpBuilder deferred = ops.Add("_Deferred", "A composite that waits to know its operands.");
  deferred.InputList("input", kAnyDType, "T", "")
      .OutputList("output")
      .Attribute("body", AttrKind::kObject)
      .Infer(InferDeferred)
      .Composite(ExpandDeferred)
      .Gradients(kInputs, DeferredGradients)
      .BatchedBy(BatchDeferred);
  deferred.def().records_expansion = [](Context& context, const Op&) {
    return context.trace() == nullptr;
  };
}

}  // namespace ug
