#include "core/graph/control_flow.h"

#include "core/context/algebra.h"

namespace ug {
namespace {

Status CheckCondition(const Outputs& results) {
  if (results.size() != 1) {
    return InvalidArgument("While: the condition returns ", results.size(),
                           " values, not one boolean scalar");
  }
  return CheckPredicate("While", results[0].get());
}

Status EagerWhile(Context& context, Body condition, Body body, Inputs initial, int64_t max_trips,
                  Outputs& outputs) {
  Outputs variables(initial.begin(), initial.end());
  for (TensorRef& variable : variables) UG_RETURN_IF_ERROR(Refresh(context, variable));
  for (int64_t trip = 0; trip != max_trips; ++trip) {
    UG_RETURN_IF_ERROR(context.evaluator().Poll());
    const TensorPointers current = Borrow(variables);
    Outputs results;
    UG_RETURN_IF_ERROR(condition(context, current, results));
    UG_RETURN_IF_ERROR(CheckCondition(results));
    UG_ASSIGN_OR_RETURN(const bool go_on, ReadPredicate("While", results[0].get()));
    if (!go_on) break;
    results.clear();
    UG_RETURN_IF_ERROR(body(context, current, results));
    UG_RETURN_IF_ERROR(CheckBody("While", current, results));
    variables = std::move(results);
  }
  outputs = std::move(variables);
  return OkStatus();
}

// Gives variable `i` the spec `relaxed` in a body that only pushes onto it, and so would be traced
// the same again. Otherwise each level of nested loops would double the work. Returns whether it
// did.
bool RelaxInPlace(const OpenTrace& body, int i, const TensorSpec& relaxed,
                  const std::vector<int>& uses) {
  Graph& graph = body.builder->graph();
  const Tensor& result = *body.results[i];
  const int parameter = graph.parameters[i];
  if (result.trace() != body.builder->trace() || result.spec() != relaxed || uses[parameter] != 1) {
    return false;
  }
  const Node& push = graph.producer(result.index());
  if (!push.op.Is("TensorListPushBack") || push.inputs[0] != parameter) return false;
  graph.values[parameter] =
      Tensor::Traced(relaxed, Ref<const Trace>(result.trace()), parameter, nullptr, false);
  return true;
}

using LoopEmitter = absl::FunctionRef<Status(Context&, Body, Body, Inputs, Outputs&)>;

// Whether the condition runs once more after the last trip allowed, which saves a branch a trip.
enum class AtLimit { kTest, kSkipTest };

// Emits the loop with one more variable, which counts the trips up to `max_trips`.
Status EmitBounded(Context& context, Body condition, Body body, Inputs initial, int64_t max_trips,
                   AtLimit at_limit, LoopEmitter emit, Outputs& outputs) {
  const size_t n = initial.size();
  const auto test = [&](Context& inner, Inputs variables, Outputs& results) -> Status {
    UG_RETURN_IF_ERROR(condition(inner, variables, results));
    return CheckCondition(results);
  };
  const auto stop = [](Context& /*inner*/, Inputs /*variables*/, Outputs& results) {
    results.push_back(Tensor::Literal(DType::kBool, 0));
    return OkStatus();
  };
  const auto bounded = [&](Context& inner, Inputs variables, Outputs& results) -> Status {
    Emitter e(inner);
    const Expr allowed = Less(Expr(e, variables[n]), e.Int(max_trips));
    UG_RETURN_IF_ERROR(e.status());
    if (at_limit == AtLimit::kSkipTest) {
      return EmitIf(inner, *allowed.tensor(), test, stop, variables.first(n), results);
    }
    UG_RETURN_IF_ERROR(test(inner, variables.first(n), results));
    results[0] = LogicalAnd(Expr(e, results[0]), allowed).ref();
    return e.status();
  };
  const auto counted = [&](Context& inner, Inputs variables, Outputs& results) -> Status {
    UG_RETURN_IF_ERROR(body(inner, variables.first(n), results));
    UG_RETURN_IF_ERROR(CheckBody("While", variables.first(n), results));
    Emitter e(inner);
    results.push_back((Expr(e, variables[n]) + 1).ref());
    return e.status();
  };
  const TensorRef zero = Tensor::Literal(DType::kInt64, 0);
  TensorPointers variables(initial.begin(), initial.end());
  variables.push_back(zero.get());
  UG_RETURN_IF_ERROR(emit(context, bounded, counted, variables, outputs));
  outputs.pop_back();
  return OkStatus();
}

// An outer loop over segments of `every` trips, each behind a _Checkpoint: the outer loop's
// gradient then keeps only the variables that enter a segment.
Status EmitCheckpointedWhile(Context& context, Body condition, Body body, Inputs initial,
                             int64_t every, Outputs& outputs) {
  const auto trips = [&](Context& inner, Inputs variables, Outputs& results) {
    return EmitBounded(inner, condition, body, variables, every, AtLimit::kTest, EmitWhile,
                       results);
  };
  const auto segment = [&](Context& inner, Inputs variables, Outputs& results) -> Status {
    UG_ASSIGN_OR_RETURN(const Closure closure,
                        TraceBody(inner, "segment", SpecsOf(variables), trips));
    if (closure.graph->stateful) {
      return InvalidArgument("While: checkpointing would recompute a stateful op in the loop");
    }
    return inner.Execute(Op(Def<"_Checkpoint">(), {{"f", closure.graph}}),
                         WithCaptures(variables, closure), results);
  };
  return EmitWhile(context, condition, segment, initial, outputs);
}

// A branch that has no tensor for an output, such as an absent gradient, gives zeros like the
// other's. Where neither has one the node has no output, and the position is returned.
StatusOr<std::vector<int>> AlignBranches(OpenTrace& a, OpenTrace& b) {
  if (a.results.size() != b.results.size()) {
    return InvalidArgument("If: the branches return ", a.results.size(), " and ", b.results.size(),
                           " values");
  }
  std::vector<int> absent;
  for (int i = static_cast<int>(a.results.size()) - 1; i >= 0; --i) {
    if (!a.results[i] && !b.results[i]) {
      absent.insert(absent.begin(), i);
      a.results.erase(a.results.begin() + i);
      b.results.erase(b.results.begin() + i);
    } else if (!a.results[i] || !b.results[i]) {
      OpenTrace& lacking = a.results[i] ? b : a;
      const TensorRef& other = (a.results[i] ? a : b).results[i];
      if (!other->spec().is_static()) {
        return InvalidArgument("If: output ", i, " is NULL in one branch and ", other->spec(),
                               " in the other");
      }
      Emitter e(*lacking.builder);
      lacking.results[i] = ZerosLike({e, other}).ref();
      UG_RETURN_IF_ERROR(e.status());
    }
  }
  return absent;
}

}  // namespace

Status CheckPredicate(const char* op, const Tensor* predicate) {
  if (predicate != nullptr && predicate->dtype() == DType::kBool &&
      predicate->shape().MayHaveRank(0)) {
    return OkStatus();
  }
  return InvalidArgument(op, ": the condition is ",
                         predicate != nullptr ? ToString(predicate->spec()) : "NULL",
                         ", not a boolean scalar");
}

StatusOr<bool> ReadPredicate(const char* op, const Tensor* predicate) {
  UG_RETURN_IF_ERROR(CheckPredicate(op, predicate));
  if (predicate->on_host()) return *predicate->data<bool>();
  if (predicate->trace() != nullptr) return EscapedTensor(op, *predicate);
  UG_ASSIGN_OR_RETURN(const TensorRef fetched, predicate->OnHost());
  return *fetched->data<bool>();
}

Status CheckBody(const char* op, Inputs variables, const Outputs& results) {
  if (results.size() != variables.size()) {
    return InvalidArgument(op, ": the body returns ", results.size(), " values for ",
                           variables.size(), " loop variables");
  }
  for (int i = 0; i < results.size(); ++i) {
    if (!results[i] || results[i]->dtype() != variables[i]->dtype()) {
      return InvalidArgument(op, ": the body returns ",
                             results[i] ? NameOf(results[i]->dtype()) : "NULL",
                             " for loop variable ", i, ", which is ", variables[i]->dtype());
    }
  }
  return OkStatus();
}

Status While(Context& context, Body condition, Body body, Inputs variables,
             const LoopOptions& options, Outputs& outputs) {
  if (context.trace() == nullptr && options.checkpoint_every <= 0) {
    return EagerWhile(context, condition, body, variables, options.max_trips, outputs);
  }
  const auto emit = [&](Context& outer, Body test, Body step, Inputs initial, Outputs& results) {
    return options.checkpoint_every <= 0 ? EmitWhile(outer, test, step, initial, results)
                                         : EmitCheckpointedWhile(outer, test, step, initial,
                                                                 options.checkpoint_every, results);
  };
  if (options.max_trips < 0) return emit(context, condition, body, variables, outputs);
  return EmitBounded(context, condition, body, variables, options.max_trips, AtLimit::kSkipTest,
                     emit, outputs);
}

Status EmitWhile(Context& context, Body condition, Body body, Inputs variables, Outputs& outputs) {
  std::vector<TensorSpec> specs = SpecsOf(variables);
  return EmitWhileFrom(context, condition, body, variables, specs, outputs);
}

Status EmitWhileFrom(Context& context, Body condition, Body body, Inputs variables,
                     std::vector<TensorSpec>& specs, Outputs& outputs) {
  std::optional<OpenTrace> step;
  for (bool settled = false; !settled;) {
    step.reset();
    UG_ASSIGN_OR_RETURN(OpenTrace trace, BeginTrace(context, "while_body", specs, body));
    UG_RETURN_IF_ERROR(CheckBody("While", variables, trace.results));
    settled = true;
    std::vector<int> uses = CountUses(trace.builder->graph());
    for (const TensorRef& result : trace.results) {
      if (result->trace() == trace.builder->trace()) ++uses[result->index()];
    }
    for (int i = 0; i < specs.size(); ++i) {
      if (specs[i].Covers(trace.results[i]->spec())) continue;
      specs[i] = Relax(specs[i], trace.results[i]->spec());
      settled = settled && RelaxInPlace(trace, i, specs[i], uses);
    }
    step.emplace(std::move(trace));
  }
  UG_ASSIGN_OR_RETURN(const OpenTrace test, BeginTrace(context, "while_cond", specs, condition));
  UG_RETURN_IF_ERROR(CheckCondition(test.results));
  UG_RETURN_IF_ERROR(step->builder->ShareCaptures(*test.builder));
  step->results.insert(step->results.end(), step->builder->captures().begin(),
                       step->builder->captures().end());
  UG_ASSIGN_OR_RETURN(const Closure body_closure, step->Finish());
  UG_ASSIGN_OR_RETURN(const Closure cond_closure, test.Finish());

  const Op op(Def<"While">(), {{"cond", cond_closure.graph}, {"body", body_closure.graph}});
  UG_RETURN_IF_ERROR(context.Execute(op, WithCaptures(variables, body_closure), outputs));
  outputs.resize(variables.size());
  return OkStatus();
}

Status EmitWhileCarrying(Context& context, Body condition, Body body, Inputs inputs,
                         const std::vector<int>& carried, Outputs& outputs) {
  const auto with_others = [&](Inputs variables) {
    TensorPointers all(inputs.begin(), inputs.end());
    for (int k = 0; k < carried.size(); ++k) all[carried[k]] = variables[k];
    return all;
  };
  const auto on_all = [&](const Body& part) {
    return [&](Context& inner, Inputs variables, Outputs& results) {
      return part(inner, with_others(variables), results);
    };
  };
  TensorPointers initial;
  for (const int i : carried) initial.push_back(inputs[i]);
  Outputs final;
  UG_RETURN_IF_ERROR(EmitWhile(context, on_all(condition), on_all(body), initial, final));
  for (Tensor* value : with_others(Borrow(final))) outputs.emplace_back(value);
  return OkStatus();
}

Status If(Context& context, Tensor& predicate, Body then_branch, Body else_branch, Inputs inputs,
          Outputs& outputs) {
  if (context.trace() != nullptr) {
    return EmitIf(context, predicate, then_branch, else_branch, inputs, outputs);
  }
  UG_ASSIGN_OR_RETURN(const bool taken, ReadPredicate("If", &predicate));
  return (taken ? then_branch : else_branch)(context, inputs, outputs);
}

Status EmitIf(Context& context, Tensor& predicate, Body then_branch, Body else_branch,
              Inputs inputs, Outputs& outputs) {
  UG_RETURN_IF_ERROR(CheckPredicate("If", &predicate));
  const std::vector<TensorSpec> specs = SpecsOf(inputs);
  UG_ASSIGN_OR_RETURN(OpenTrace yes, BeginTrace(context, "if_then", specs, then_branch));
  UG_ASSIGN_OR_RETURN(OpenTrace no, BeginTrace(context, "if_else", specs, else_branch));
  UG_ASSIGN_OR_RETURN(const std::vector<int> absent, AlignBranches(yes, no));
  UG_RETURN_IF_ERROR(yes.builder->ShareCaptures(*no.builder));
  UG_ASSIGN_OR_RETURN(const Closure then_closure, yes.Finish());
  UG_ASSIGN_OR_RETURN(const Closure else_closure, no.Finish());

  TensorPointers operands = WithCaptures(inputs, then_closure);
  operands.insert(operands.begin(), &predicate);
  const Op op(Def<"If">(),
              {{"then_branch", then_closure.graph}, {"else_branch", else_closure.graph}});
  UG_RETURN_IF_ERROR(context.Execute(op, operands, outputs));
  for (const int i : absent) outputs.insert(outputs.begin() + i, nullptr);
  return OkStatus();
}

}  // namespace ug
