#include "core/autodiff/custom_call.h"

#include <algorithm>

#include "core/autodiff/tape.h"
#include "core/autodiff/user_rule.h"
#include "core/graph/replay.h"
#include "core/graph/surroundings.h"

namespace ug {
namespace {

// Where a _CustomCall node has the tensors that its forward function saw.
struct ForwardTrace final : Object {
  Ref<const Trace> trace;  // Null if the backward function reads no residuals.
  std::vector<TensorRef> captures;
  std::vector<int> outputs;  // For each value of the graph, the node's output or kNoValue.
};

// The node's inputs or outputs from `first` up to `end`.
struct Positions {
  int first;
  int end;
};

class CustomCallRule {
 public:
  explicit CustomCallRule(Backward& b)
      : b_(b),
        graph_(b.op().attr("f").As<Graph>()),
        backward_(b.op().attr("backward").As<Function>()),
        forward_(b.op().attr("forward_trace").As<ForwardTrace>()),
        num_inputs_(static_cast<int>(b.op().Int("num_inputs"))),
        num_results_(static_cast<int>(b.op().Int("num_results"))) {}

  Status Apply() {
    if (Connects({0, num_results_}, {0, num_inputs_})) {
      UG_RETURN_IF_ERROR(ApplyUserRule(b_, backward_.name(), num_inputs_, num_results_,
                                       std::bind_front(&CustomCallRule::CallBackward, this)));
    }
    UG_RETURN_IF_ERROR(AddOrdinaryGradient({0, num_results_}, {num_inputs_, b_.num_inputs()}));
    return AddOrdinaryGradient({num_results_, b_.num_outputs()}, {0, b_.num_inputs()});
  }

 private:
  // Whether one of the outputs has a gradient, and one of the inputs wants it.
  bool Connects(Positions outputs, Positions inputs) const {
    bool present = false;
    bool wanted = false;
    for (int i = outputs.first; i < outputs.end; ++i) present = present || b_.upstream(i);
    for (int i = inputs.first; i < inputs.end; ++i) wanted = wanted || b_.wants(i);
    return present && wanted;
  }

  // Traced inside the forward trace, the backward function captures exactly the residuals that it
  // reads. Its graph then runs on what those are in this call.
  Status CallBackward(Context& context, Inputs arguments, Outputs& gradients) const {
    const auto call = [&](Context& inner, Inputs parameters, Outputs& results) {
      return backward_.Call(inner, parameters, results);
    };
    if (!forward_.trace) return call(context, arguments, gradients);
    UG_ASSIGN_OR_RETURN(const Closure closure,
                        TraceBody(*New<Surroundings>(forward_.trace.get(), context.host()),
                                  backward_.name(), SpecsOf(arguments), call));
    Outputs operands(arguments.begin(), arguments.end());
    for (const TensorRef& residual : closure.captures) operands.push_back(Current(residual));
    return Replay(*closure.graph, context, std::move(operands), gradients);
  }

  TensorRef Current(const TensorRef& residual) const {
    if (residual->trace() != forward_.trace.get()) {
      const auto found = std::ranges::find(forward_.captures, residual);
      if (found == forward_.captures.end()) return residual;
      return b_.input(num_inputs_ + static_cast<int>(found - forward_.captures.begin())).ref();
    }
    const int id = residual->index();
    if (const Tensor* constant = graph_.constant(id)) return Tensor::AsLiteral(*constant);
    if (forward_.outputs[id] != kNoValue) return b_.output(forward_.outputs[id]).ref();
    const auto parameter = std::ranges::find(graph_.parameters, id);
    return b_.input(static_cast<int>(parameter - graph_.parameters.begin())).ref();
  }

  // Replays under a tape the part of the graph that `outputs` need, and sweeps back to `inputs`.
  Status AddOrdinaryGradient(Positions outputs, Positions inputs) {
    if (!Connects(outputs, inputs)) return OkStatus();
    const auto tape = New<Tape>(b_.context(), TapeOptions{.provisional = b_.provisional()});
    const auto is_source = [&](int i) { return i >= inputs.first && b_.wants(i); };
    Outputs arguments;
    Outputs sources;
    for (int i = 0; i < b_.num_inputs(); ++i) {
      arguments.push_back(b_.input(i).ref());
      // One tensor may be several inputs.
      UG_RETURN_IF_ERROR(Refresh(b_.context(), arguments.back()));
      if (!is_source(i)) continue;
      UG_RETURN_IF_ERROR(tape->Watch(*arguments.back()));
      sources.push_back(arguments.back());
    }
    std::vector<int> fetches;
    TensorPointers seeds;
    for (int i = outputs.first; i < outputs.end; ++i) {
      if (!b_.upstream(i)) continue;
      fetches.push_back(graph_.results[i]);
      seeds.push_back(b_.upstream(i).tensor());
    }
    const std::vector<bool> needed = NeededNodes(graph_, {}, fetches, false);
    const auto run = [&](const Node& node, Inputs operands, Outputs& values) {
      if (!needed[&node - graph_.nodes.data()]) return OkStatus();
      if (IsStateful(node.op)) return RecordWithoutRunning(*tape, node, operands, values);
      return tape->Execute(node.op, operands, values);
    };
    Outputs results;
    UG_RETURN_IF_ERROR(Replay(graph_, run, std::move(arguments), results));
    TensorPointers targets;
    for (int i = outputs.first; i < outputs.end; ++i) {
      if (b_.upstream(i)) targets.push_back(results[i].get());
    }
    Outputs gradients;
    UG_RETURN_IF_ERROR(tape->Gradient(b_.context(), targets, seeds, Borrow(sources), gradients));
    for (int i = 0, next = 0; i < b_.num_inputs(); ++i) {
      if (is_source(i)) b_.Add(i, {b_, std::move(gradients[next++])});
    }
    return b_.status();
  }

  // A stateful op must not run again, so the node has kept its outputs.
  Status RecordWithoutRunning(Tape& tape, const Node& node, Inputs operands,
                              Outputs& values) const {
    for (const int id : node.outputs) {
      values.push_back(b_.output(forward_.outputs[id]).ref());
      UG_RETURN_IF_ERROR(Refresh(b_.context(), values.back()));
    }
    if (!tape.Records(node.op, operands)) return OkStatus();
    if (const OpDef& def = node.op.def(); def.record || (def.expand && !def.gradient)) {
      return absl::UnimplementedError(
          Message(graph_.name, ": a derivative by a captured tensor, or of a residual, would run ",
                  "a stateful ", node.op.type(), " again"));
    }
    tape.Record(node.op, operands, Borrow(values));
    return OkStatus();
  }

  Backward& b_;
  const Graph& graph_;
  const Function& backward_;
  const ForwardTrace& forward_;
  const int num_inputs_;
  const int num_results_;
};

}  // namespace

Status EmitCustomCall(const std::string& name, CustomForward forward, Residuals residuals,
                      Context& context, Inputs inputs, Outputs& outputs) {
  Ref<const Function> backward;
  const auto body = [&](Context& builder, Inputs /*none*/, Outputs& results) {
    Outputs parameters;
    for (const Tensor* input : inputs) {
      // Shapes may follow from what is known of the elements.
      parameters.push_back(
          static_cast<GraphBuilder&>(builder).AddParameter(input->spec(), "", input->value()));
    }
    return forward(builder, Borrow(parameters), results, backward);
  };
  UG_ASSIGN_OR_RETURN(OpenTrace trace, BeginTrace(context, name, {}, body));
  const size_t num_results = trace.results.size();

  const Graph& graph = trace.builder->graph();
  Ref<ForwardTrace> kept = New<ForwardTrace>();
  if (residuals == Residuals::kAny) kept->trace = Ref<const Trace>(trace.builder->trace());
  kept->outputs.resize(graph.values.size(), kNoValue);
  for (const Node& node : graph.nodes) {
    if (node.op.Is("Placeholder") || node.op.Is("Const")) continue;
    if (residuals == Residuals::kNone && !IsStateful(node.op)) continue;
    for (const int id : node.outputs) {
      kept->outputs[id] = static_cast<int>(trace.results.size());
      trace.results.push_back(graph.values[id]);
    }
  }
  UG_ASSIGN_OR_RETURN(const Closure closure, trace.Finish());
  kept->captures = closure.captures;

  const Op op(Def<"_CustomCall">(), {{"f", closure.graph},
                                     {"backward", backward},
                                     {"forward_trace", kept},
                                     {"num_inputs", inputs.size()},
                                     {"num_results", num_results}});
  UG_RETURN_IF_ERROR(context.Execute(op, WithCaptures(inputs, closure), outputs));
  outputs.resize(num_results);
  return OkStatus();
}

void CustomCallGradient(Backward& b) { b.Check(CustomCallRule(b).Apply()); }

Status AttachGradient(Context& context, const Ref<const Function>& backward, Inputs inputs,
                      Outputs& results) {
  if (results.empty()) return OkStatus();
  const Outputs plain = std::exchange(results, {});
  TensorPointers operands(inputs.begin(), inputs.end());
  for (const TensorRef& result : plain) operands.push_back(result.get());
  const Op op(Def<"_CustomGradient">(), {{"backward", backward}, {"num_inputs", inputs.size()}});
  return context.Execute(op, operands, results);
}

}  // namespace ug
