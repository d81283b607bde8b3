#include "core/context/algebra.h"
#include "core/graph/control_flow.h"
#include "core/graph/replay.h"
#include "core/ops/geometry/list_shape.h"
#include "core/tensor/donation.h"
#include "core/transforms/reverse/control_gradients.h"
#include "core/transforms/reverse/full_reach.h"
#include "core/transforms/reverse/linearize.h"
#include "core/transforms/reverse/seed_flow.h"

namespace ug {
namespace {

struct LoopMemo {
  Ref<const Graph> backward;
  std::vector<int> active;      // The variables that it takes and returns a gradient for.
  std::vector<int> with_reach;  // Positions among those, of the gradients that have a reach.
  std::vector<int> invariants;  // The variables that it reads.
  std::vector<TensorSpec> residuals;
};

// A variable may come to depend on a tracked one, or on a steep op, only after several trips.
StatusOr<ForwardPass> TraceToFixedPoint(Context& outer, const Graph& body,
                                        std::vector<bool>& active, std::vector<bool>& exposed) {
  while (true) {
    UG_ASSIGN_OR_RETURN(ForwardPass forward, TraceForward(outer, body, active, exposed));
    bool settled = true;
    for (int i = 0; i < active.size(); ++i) {
      const Tensor& result = *forward.trace.results[i];
      if (!active[i] && forward.tape->Tracks(result)) {
        active[i] = true;
        settled = false;
      }
      if (!exposed[i] && forward.tape->Exposed(result)) {
        exposed[i] = true;
        settled = false;
      }
    }
    if (settled) return forward;
  }
}

// Adds the counter and the lists to the body, and their initial values to `initial`.
Status AddStorage(OpenTrace& body, const Outputs& residuals, Emitter& outer, Outputs& initial) {
  GraphBuilder& builder = *body.builder;
  Emitter e(builder);
  initial.push_back(outer.Int(0).ref());
  body.results.push_back((Expr(e, builder.AddParameter({DType::kInt64})) + 1).ref());
  for (const TensorRef& residual : residuals) {
    initial.push_back(EmptyList(outer, residual->spec()).ref());
    const Expr list(e, builder.AddParameter(TensorSpec::ListOf(residual->spec())));
    body.results.push_back(Apply<"TensorListPushBack">({list, Expr(e, residual)}).ref());
  }
  body.results.insert(body.results.end(), builder.captures().begin(), builder.captures().end());
  UG_RETURN_IF_ERROR(outer.status());
  return e.status();
}

// A variable's gradient is present from the start, or comes to depend on one that is.
Flows VariableFlows(Backward& b, const LoopMemo& memo) {
  Flows variables;
  for (const int i : memo.active) variables.push_back(SeedFlow(b.upstream_cotangent(i)));
  const Flows flows = FollowSeeds(*memo.backward, variables, Trips::kMany);
  for (int k = 0; k < variables.size(); ++k) variables[k] = flows[memo.backward->parameters[k]];
  return variables;
}

// The dtype that carries the gradient of invariant `i`. Added up trip by trip, a float32 sum of a
// million terms is off by a percent, and a float16 sum stops growing after 2048. A wider dtype
// takes a pass over all elements on each trip: little if they are few, or if the body reads all.
DType SumsIn(Backward& b, int i) {
  const TensorSpec& spec = b.input(i).spec();
  if (!IsInexact(spec.dtype)) return spec.dtype;
  if (spec.is_static() && spec.shape.size() <= kFewElements) {
    return IsComplex(spec.dtype) ? DType::kComplex128 : DType::kFloat64;
  }
  return PassesSumThrough(b, i) ? spec.dtype : ComputesIn(spec.dtype);
}

}  // namespace

Status RecordWhile(Recording& r) {
  const Graph& body = r.op.attr("body").As<Graph>();
  const Graph& cond = r.op.attr("cond").As<Graph>();
  const int n = static_cast<int>(r.inputs.size());
  r.active = r.tracked;
  std::vector<bool> exposed = r.exposed;
  UG_ASSIGN_OR_RETURN(ForwardPass forward, TraceToFixedPoint(r.parent, body, r.active, exposed));
  r.steep = forward.tape->HasSteepOp();

  LoopMemo memo;
  Ends targets;
  Ends sources;
  std::vector<bool> invariant;
  for (int i = 0; i < n; ++i) {
    invariant.push_back(IsInvariant(body, i));
    if (!r.active[i]) continue;
    memo.active.push_back(i);
    targets.Add(forward.trace.results[i].get(), exposed[i]);
    sources.Add(forward.trace.parameters[i].get(), exposed[i]);
  }
  UG_ASSIGN_OR_RETURN(
      const BackwardGraph backward,
      TraceBackward(forward, targets, SpecsOf(sources.tensors), sources, invariant, true));
  memo.backward = backward.graph;
  memo.with_reach = sources.with_reach;
  memo.invariants = backward.at_hand;
  memo.residuals = SpecsOf(Borrow(backward.stored));
  r.memo = Share(std::move(memo));

  const Ref<Context> placed = WithDevice(r.parent, r.op.device());
  Emitter outer(*placed);
  Outputs initial;
  UG_RETURN_IF_ERROR(AddStorage(forward.trace, backward.stored, outer, initial));
  UG_ASSIGN_OR_RETURN(const Closure storing, forward.trace.Finish());
  const auto test = [&](Context& inner, Inputs variables, Outputs& results) {
    return Replay(cond, inner, Outputs(variables.begin(), variables.begin() + n), results);
  };
  UG_ASSIGN_OR_RETURN(const Closure wider,
                      TraceBody(r.parent, cond.name, ParameterSpecs(*storing.graph), test));

  TensorPointers operands(r.inputs.begin(), r.inputs.end());
  for (const TensorRef& tensor : initial) operands.push_back(tensor.get());
  Op op = r.op;
  op.Set("cond", wider.graph).Set("body", storing.graph);
  return r.parent.Execute(op, WithCaptures(operands, storing), r.outputs);
}

void WhileGradient(Backward& b) {
  const LoopMemo& memo = static_cast<const Box<LoopMemo>*>(b.memo())->value;
  const Graph& forward_body = b.op().attr("body").As<Graph>();
  const int n = b.num_inputs();
  const size_t num_gradients = memo.active.size();
  const Flows flows = VariableFlows(b, memo);
  const auto present = [&](int k) { return flows[k].kind != Flow::kAbsent; };
  for (int k = 0; k < num_gradients; ++k) {
    if (!RequireGradient(b, memo.active[k], flows[k])) return;
  }

  // The variables are the gradients, their reaches, the lists, and the number of trips left.
  const auto accumulates = [&](int k) {
    return present(k) && IsInvariant(forward_body, memo.active[k]) && b.wants(memo.active[k]);
  };
  Outputs initial;
  std::vector<int> wide;  // Each trip finds its own term of these, from an absent seed.
  Flows trip_flows = flows;
  for (int k = 0; k < num_gradients; ++k) {
    const int i = memo.active[k];
    if (accumulates(k)) b.AddCotangent(i, b.upstream_cotangent(i));
    Expr gradient = !accumulates(k)          ? b.UpstreamOrZeros(i)
                    : PassesSumThrough(b, i) ? b.TakeSum(i)
                                             : ZerosLike(b.input(i));
    const DType dtype = accumulates(k) ? SumsIn(b, i) : gradient.dtype();
    if (dtype != gradient.dtype()) {
      gradient = Cast(gradient, dtype);
      wide.push_back(k);
      trip_flows[k] = SeedFlow({});
    }
    initial.push_back(std::move(gradient).ref());
  }
  for (const int k : memo.with_reach) {
    const int i = memo.active[k];
    initial.push_back((accumulates(k) ? b.TakeReach(i) : b.ReachInFull(i)).ref());
  }
  const size_t num_carried = initial.size();
  std::vector<bool> full(num_gradients);
  for (const int k : memo.with_reach) {
    full.push_back(!accumulates(k) && b.upstream(memo.active[k]) && !b.reach(memo.active[k]));
  }
  const StatusOr<Ref<const Graph>> backward = WithoutFullReaches(b.context(), *memo.backward, full);
  if (!b.Check(backward.status())) return;
  for (int j = 0; j < memo.residuals.size(); ++j) initial.push_back(b.output(n + 1 + j).ref());
  initial.push_back(b.output(n).ref());
  if (!b.ok()) return;

  const auto condition = [&](Context& inner, Inputs variables, Outputs& results) {
    Emitter e(inner);
    results.push_back(Greater(Expr(e, variables.back()), e.Int(0)).ref());
    return e.status();
  };
  const auto body = [&](Context& inner, Inputs variables, Outputs& results) -> Status {
    Emitter e(inner);
    Outputs arguments(variables.begin(), variables.begin() + num_carried);
    for (const int k : wide) arguments[k] = ZerosLike({e, b.input(memo.active[k]).tensor()}).ref();
    Outputs lists;
    for (int j = 0; j < memo.residuals.size(); ++j) {
      std::vector<Expr> popped = PopBack({e, variables[num_carried + j]}, memo.residuals[j].dtype);
      lists.push_back(std::move(popped[0]).ref());
      arguments.push_back(std::move(popped[1]).ref());
    }
    for (const int i : memo.invariants) arguments.push_back(b.input(i).ref());
    UG_RETURN_IF_ERROR(e.status());
    UG_RETURN_IF_ERROR(
        ReplayBackward(**backward, trip_flows, inner, std::move(arguments), results));
    for (const int k : wide) {
      results[k] = (Expr(e, variables[k]) + Cast({e, results[k]}, variables[k]->dtype())).ref();
    }
    results.insert(results.end(), lists.begin(), lists.end());
    results.push_back((Expr(e, variables.back()) - 1).ref());
    return e.status();
  };
  // After no trips the gradients have the initial shapes, which the body may never produce.
  std::vector<TensorSpec> specs = SpecsOf(Borrow(initial));
  for (int k = 0; k < num_carried; ++k) {
    if (std::ranges::binary_search(wide, k)) continue;
    specs[k] = Relax(specs[k], memo.backward->spec(memo.backward->parameters[k]));
  }
  Donation donation;
  for (const TensorRef& variable : initial) donation.Offer(variable.get());
  Outputs final;
  if (!b.Check(EmitWhileFrom(b.context(), condition, body, Borrow(initial), specs, final))) return;
  for (const int k : wide) final[k] = Cast({b, final[k]}, b.input(memo.active[k]).dtype()).ref();
  AddResults(b, memo.active, memo.with_reach, flows, std::move(final));
}

}  // namespace ug
