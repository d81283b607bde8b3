#include "core/transforms/reverse/custom_call.h"

#include <algorithm>

#include "core/function/surroundings.h"
#include "core/graph/replay.h"
#include "core/transforms/reverse/tape.h"
#include "core/transforms/reverse/tape_stack.h"
#include "core/transforms/reverse/user_rule.h"

namespace ug {
namespace {

// Where a _CustomCall node has the tensors that its forward function saw.
struct ForwardTrace final : Object {
  Ref<const Trace> trace;  // Null if the backward function reads no residuals.
  std::vector<TensorRef> captures;
  std::vector<int> outputs;  // For each value of the graph, the node's output or kNoValue.
};

// The attributes of a _CustomCall node.
struct CustomCall {
  explicit CustomCall(const Op& op)
      : graph(op.attr("f").As<Graph>()),
        backward(op.attr("backward").As<Function>()),
        forward(op.attr("forward_trace").As<ForwardTrace>()),
        num_inputs(static_cast<int>(op.Int("num_inputs"))),
        num_results(static_cast<int>(op.Int("num_results"))) {}

  // Runs the backward function, or its tangent rule, for one run of the node, which had these
  // `inputs` and `outputs`. Traced inside the forward trace, it captures exactly the residuals that
  // it reads.
  Status CallRule(const Function& rule, Inputs inputs, Inputs outputs, Context& context,
                  Inputs arguments, Outputs& gradients) const {
    const auto call = [&](Context& inner, Inputs parameters, Outputs& results) {
      return rule.Call(inner, parameters, results);
    };
    // It has to agree with what it captures, even where a context replays graphs in other dtypes.
    std::vector<TensorSpec> specs = SpecsOf(arguments);
    for (int i = 0; i < specs.size(); ++i) {
      const int at = &rule == &backward ? i : i % (num_inputs + num_results);
      const int id =
          at < num_inputs ? graph.parameters[at] : graph.results[(at - num_inputs) % num_results];
      specs[i].dtype = graph.spec(id).dtype;
    }
    if (!forward.trace && (!rule.traces() || specs == SpecsOf(arguments))) {
      return call(context, arguments, gradients);
    }
    const Trace* around = forward.trace ? forward.trace.get() : context.trace();
    UG_ASSIGN_OR_RETURN(
        const Closure closure,
        TraceBody(*New<Surroundings>(around, context.evaluator()), rule.name(), specs, call));
    Outputs operands(arguments.begin(), arguments.end());
    for (const TensorRef& residual : closure.captures) {
      operands.push_back(ValueOf(residual, inputs, outputs));
    }
    return Replay(*closure.graph, context, std::move(operands), gradients);
  }

  TensorRef ValueOf(const TensorRef& residual, Inputs inputs, Inputs outputs) const {
    if (!forward.trace || residual->trace() != forward.trace.get()) {
      const auto found = std::ranges::find(forward.captures, residual);
      if (found == forward.captures.end()) return residual;
      return TensorRef(inputs[num_inputs + (found - forward.captures.begin())]);
    }
    const int id = residual->index();
    if (const Tensor* constant = graph.constant(id)) return Tensor::AsLiteral(*constant);
    if (forward.outputs[id] != kNoValue) return TensorRef(outputs[forward.outputs[id]]);
    return TensorRef(inputs[std::ranges::find(graph.parameters, id) - graph.parameters.begin()]);
  }

  const Graph& graph;
  const Function& backward;
  const ForwardTrace& forward;
  const int num_inputs;
  const int num_results;
};

// In a trace the expansion is for a compiler or for export, which the marks tell where a custom
// gradient was. No tape sees it, since a tape records the node itself.
Status ExpandIntoTrace(const CustomCall& call, Expansion& e) {
  Outputs arguments(e.inputs().begin(), e.inputs().end());
  for (int i = 0; i < call.num_inputs; ++i) arguments[i] = Apply<"_Detach">({e.input(i)}).ref();
  UG_RETURN_IF_ERROR(e.status());
  Outputs& values = e.outputs();
  UG_RETURN_IF_ERROR(Replay(call.graph, e.context(), std::move(arguments), values));
  Outputs results(values.begin(), values.begin() + call.num_results);
  UG_RETURN_IF_ERROR(AttachGradient(e.context(), Ref<const Function>(&call.backward),
                                    e.inputs().first(call.num_inputs), results));
  std::ranges::move(results, values.begin());
  return OkStatus();
}

// A context that inlines graphs may have tapes below it, which then see a call op by op.
Status ExpandEagerly(const CustomCall& call, Expansion& e) {
  if (TapeStack(e.context()).empty()) {
    return Replay(call.graph, e.context(), TakeArguments(e.inputs()), e.outputs());
  }
  const Inputs inputs = e.inputs().first(call.num_inputs);
  Outputs arguments(inputs.begin(), inputs.end());
  for (TensorRef& argument : arguments) UG_RETURN_IF_ERROR(Refresh(e.context(), argument));
  Outputs& values = e.outputs();
  const auto forward = [&](Context& context, Inputs given, Outputs& results,
                           Ref<const Function>& backward) -> Status {
    Outputs operands(given.begin(), given.end());
    for (Tensor* capture : e.inputs().subspan(call.num_inputs)) operands.emplace_back(capture);
    UG_RETURN_IF_ERROR(Replay(call.graph, context, operands, values));
    results.assign(values.begin(), values.begin() + call.num_results);
    for (TensorRef& result : results) UG_RETURN_IF_ERROR(Refresh(context, result));
    backward = BackwardOfRun(e.op(), Borrow(operands), Borrow(values));
    return OkStatus();
  };
  Outputs results;
  UG_RETURN_IF_ERROR(
      RecordCustomGradient(call.graph.name, forward, e.context(), inputs, arguments, results));
  std::ranges::move(results, values.begin());
  return OkStatus();
}

// The node's inputs or outputs from `first` up to `end`.
struct Positions {
  int first;
  int end;
};

class CustomCallRule {
 public:
  explicit CustomCallRule(Backward& b) : b_(b), call_(b.op()) {}

  Status Apply() {
    if (Connects({0, call_.num_results}, {0, call_.num_inputs})) {
      UG_RETURN_IF_ERROR(ApplyUserRule(b_, call_.backward.name(), call_.num_inputs,
                                       call_.num_results,
                                       std::bind_front(&CustomCallRule::CallBackward, this)));
    }
    UG_RETURN_IF_ERROR(
        AddOrdinaryGradient({0, call_.num_results}, {call_.num_inputs, b_.num_inputs()}));
    return AddOrdinaryGradient({call_.num_results, b_.num_outputs()}, {0, b_.num_inputs()});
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

  Status CallBackward(Context& context, Inputs arguments, Outputs& gradients) const {
    TensorPointers inputs;
    TensorPointers outputs;
    for (int i = 0; i < b_.num_inputs(); ++i) inputs.push_back(b_.input(i).tensor());
    for (int i = 0; i < b_.num_outputs(); ++i) outputs.push_back(b_.output(i).tensor());
    return call_.CallRule(call_.backward, inputs, outputs, context, arguments, gradients);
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
      fetches.push_back(call_.graph.results[i]);
      seeds.push_back(b_.upstream(i).tensor());
    }
    const std::vector<bool> needed = NeededNodes(call_.graph, {}, fetches, false);
    const auto run = [&](const Node& node, Inputs operands, Outputs& values) {
      if (!needed[&node - call_.graph.nodes.data()]) return OkStatus();
      if (IsStateful(node.op)) return RecordWithoutRunning(*tape, node, operands, values);
      return tape->Execute(node.op, operands, values);
    };
    Outputs results;
    UG_RETURN_IF_ERROR(Replay(call_.graph, run, std::move(arguments), results));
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
      values.push_back(b_.output(call_.forward.outputs[id]).ref());
      UG_RETURN_IF_ERROR(Refresh(b_.context(), values.back()));
    }
    if (!tape.Records(node.op, operands)) return OkStatus();
    if (const OpDef& def = node.op.def(); def.record || (def.expand && !def.gradient)) {
      return absl::UnimplementedError(Message(
          call_.graph.name, ": a derivative by a captured tensor, or of a residual, would run ",
          "a stateful ", node.op.type(), " again"));
    }
    tape.Record(node.op, operands, Borrow(values));
    return OkStatus();
  }

  Backward& b_;
  const CustomCall call_;
};

}  // namespace

Status EmitCustomCall(const std::string& name, CustomForward forward, Residuals residuals,
                      Context& context, Inputs inputs, Outputs& outputs, Outputs* wanted) {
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
    if (node.op.def().source()) continue;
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
  const TensorPointers operands = WithCaptures(inputs, closure);
  UG_RETURN_IF_ERROR(context.Execute(op, operands, outputs));
  if (wanted != nullptr) {
    const CustomCall call(op);
    const TensorPointers all = Borrow(outputs);
    for (TensorRef& residual : *wanted) residual = call.ValueOf(residual, operands, all);
  }
  outputs.resize(num_results);
  return OkStatus();
}

void ExpandCustomCall(Expansion& e) {
  const CustomCall call(e.op());
  e.Check(e.context().trace() != nullptr ? ExpandIntoTrace(call, e) : ExpandEagerly(call, e));
}

void CustomCallGradient(Backward& b) { b.Check(CustomCallRule(b).Apply()); }

Ref<const Function> BackwardOfRun(const Op& op, Inputs inputs, Inputs outputs) {
  const auto bound = [&](const Function& rule) {
    const auto model = [op, &rule, held_inputs = Outputs(inputs.begin(), inputs.end()),
                        held_outputs = Outputs(outputs.begin(), outputs.end())](
                           Context& context, Inputs arguments, Outputs& results) {
      return CustomCall(op).CallRule(rule, Borrow(held_inputs), Borrow(held_outputs), context,
                                     arguments, results);
    };
    return New<Function>(rule.name(), Function::kVariadic, model, /*traces=*/false);
  };
  const Function& backward = CustomCall(op).backward;
  const Ref<Function> function = bound(backward);
  if (const Function* rule = backward.tangent_rule()) function->set_tangent_rule(bound(*rule));
  return function;
}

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
