// Ops that hold graphs. Their expansions are the reference semantics; a runtime compiles them.

#include "core/transforms/batching/control.h"

#include <algorithm>

#include "core/context/op_builder.h"
#include "core/function/runtime.h"
#include "core/graph/control_flow.h"
#include "core/graph/replay.h"
#include "core/tensor/list.h"
#include "core/transforms/forward/control.h"
#include "core/transforms/reverse/control_gradients.h"

namespace ug {
namespace {

void ExpandCall(Expansion& e) {
  e.Check(
      Replay(e.op().attr("f").As<Graph>(), e.context(), TakeArguments(e.inputs()), e.outputs()));
}

Status InferCall(Inference& s) {
  const Graph& graph = s.op().attr("f").As<Graph>();
  for (const int result : graph.results) UG_RETURN_IF_ERROR(s.Output(graph.spec(result)));
  return OkStatus();
}

Status InferWhile(Inference& s) {
  const Graph& body = s.op().attr("body").As<Graph>();
  UG_RETURN_IF_ERROR(CheckArguments("While", ParameterSpecs(body), s.inputs()));
  for (int i = 0; i < s.num_inputs(); ++i) {
    UG_RETURN_IF_ERROR(s.Output(
        IsInvariant(body, i) ? s.spec(i) : Relax(s.spec(i), body.spec(body.parameters[i]))));
  }
  return OkStatus();
}

// After no trips, a list that the body would have pushed onto is empty, and cannot tell the shape
// of its elements if the trace did not know it. A trace for the variables that there are can.
void DescribeEmptyLists(Context& context, const Graph& body, Outputs& variables) {
  const auto is_vague = [](const TensorRef& variable) {
    const TensorSpec& spec = variable->spec();
    return spec.element && spec.element->value.dtype == DType::kInvalid &&
           TensorList::Of(*variable).size() == 0;
  };
  if (std::ranges::none_of(variables, is_vague)) return;
  const auto trip = [&](Context& builder, Inputs parameters, Outputs& results) {
    return Replay(body, builder, Outputs(parameters.begin(), parameters.end()), results);
  };
  const StatusOr<OpenTrace> trace =
      BeginTrace(context, body.name, SpecsOf(Borrow(variables)), trip);
  for (int i = 0; trace.ok() && i < variables.size(); ++i) {
    if (!is_vague(variables[i])) continue;
    const TensorSpec spec = Relax(variables[i]->spec(), trace->results[i]->spec());
    variables[i] = TensorList::ToTensor(TensorList::Edit(*variables[i]), spec);
  }
}

void ExpandWhile(Expansion& e) {
  const Graph& cond = e.op().attr("cond").As<Graph>();
  const Graph& body = e.op().attr("body").As<Graph>();
  const auto trip = [&](Outputs& variables) -> StatusOr<bool> {
    UG_RETURN_IF_ERROR(e.context().evaluator().Poll());
    Outputs results;
    UG_RETURN_IF_ERROR(Replay(cond, e.context(), variables, results));
    UG_ASSIGN_OR_RETURN(const bool go_on, ReadPredicate("While", results[0].get()));
    if (!go_on) return false;
    results.clear();
    UG_RETURN_IF_ERROR(Replay(body, e.context(), std::move(variables), results));
    variables = std::move(results);
    return true;
  };
  e.outputs() = TakeArguments(e.inputs());
  StatusOr<bool> go_on = trip(e.outputs());
  if (!go_on.value_or(true)) DescribeEmptyLists(e.context(), body, e.outputs());
  while (go_on.value_or(false)) go_on = trip(e.outputs());
  e.Check(go_on.status());
}

Status InferIf(Inference& s) {
  const Graph& yes = s.op().attr("then_branch").As<Graph>();
  const Graph& no = s.op().attr("else_branch").As<Graph>();
  UG_RETURN_IF_ERROR(CheckPredicate("If", s.inputs()[0]));
  UG_RETURN_IF_ERROR(CheckArguments("If", ParameterSpecs(yes), s.inputs().subspan(1)));
  for (int i = 0; i < yes.results.size(); ++i) {
    const TensorSpec& a = yes.spec(yes.results[i]);
    const TensorSpec& b = no.spec(no.results[i]);
    if (a.dtype != b.dtype) {
      return s.Error("output ", i, " is ", a.dtype, " in one branch and ", b.dtype,
                     " in the other");
    }
    UG_RETURN_IF_ERROR(s.Output(Relax(a, b)));
  }
  return OkStatus();
}

void ExpandIf(Expansion& e) {
  const StatusOr<bool> taken = ReadPredicate("If", e.inputs()[0]);
  if (!e.Check(taken.status())) return;
  const Attr& branch = *taken ? e.op().attr("then_branch") : e.op().attr("else_branch");
  e.Check(
      Replay(branch.As<Graph>(), e.context(), TakeArguments(e.inputs().subspan(1)), e.outputs()));
}

OpBuilder Call(OpList& ops, const char* name, const char* summary) {
  return ops.Add(name, summary)
      .InputList("args", kAnyDType, "Tin", "")
      .OutputList("output")
      .Attribute("f", AttrKind::kObject)
      .Wrapper("-")
      .Kind(OpKind::kCall)
      .BatchedBy(BatchCall)
      .ForwardBy(CallForward)
      .Composite(ExpandCall);
}

}  // namespace

void AddControlOps(OpList& ops) {
  OpBuilder call =
      Call(ops, "PartitionedCall", "Calls a traced function: see `UG_Call`. A trace inlines it.");
  call.Attribute("runtime", Share<const Runtime*>(nullptr))
      .Gradients(kInputs | kOutputs, CallGradient)
      .Routes(Routing::kDelegates);
  call.def().record = RecordCall;
  call.def().records_expansion = RecordsCallOpByOp;

  Call(ops, "_Checkpoint", "A call whose gradient recomputes it, and so keeps only its inputs.")
      .Infer(InferCall)
      .Gradients(kInputs, CheckpointGradient)
      .Routes(Routing::kDelegates);

  ops.Add("_MissingGradient", "Zeros, in place of the gradient of an op that has none.")
      .Index("like", "", kAnyDType)
      .InputList("upstreams", kAnyDType, "T", "")
      .Output("output")
      .Attribute("error", AttrKind::kObject)
      .Infer(SameAsInput)
      .Composite([](Expansion& e) { return ZerosLike(e.input(0)); })
      .NotDifferentiable();

  OpBuilder loop = ops.Add("While", "A loop: see `UG_While`.");
  loop.InputList("input", kAnyDType, "T", "")
      .OutputList("output")
      .Attribute("cond", AttrKind::kObject)
      .Attribute("body", AttrKind::kObject)
      .Wrapper("-")
      .Kind(OpKind::kLoop)
      .Infer(InferWhile)
      .Composite(ExpandWhile)
      .Gradients(kInputs | kOutputs, WhileGradient)
      .Routes(Routing::kDelegates)
      .BatchedBy(BatchWhile)
      .ForwardBy(WhileForward);
  loop.def().record = RecordWhile;

  OpBuilder branch = ops.Add("If", "A branch: see `UG_If`.");
  branch.Index("cond", "Tcond", DType::kBool)
      .InputList("input", kAnyDType, "Tin", "")
      .OutputList("output")
      .Attribute("then_branch", AttrKind::kObject)
      .Attribute("else_branch", AttrKind::kObject)
      .Wrapper("-")
      .Kind(OpKind::kBranch)
      .Infer(InferIf)
      .Composite(ExpandIf)
      .Gradients(kInputs | kOutputs, IfGradient)
      .Routes(Routing::kDelegates)
      .BatchedBy(BatchIf)
      .ForwardBy(IfForward);
  branch.def().record = RecordIf;
  branch.def().records_expansion = [](Context& context, const Op&) {
    return context.trace() == nullptr;
  };
}

}  // namespace ug
