#include <array>

#include "core/context/algebra.h"
#include "core/graph/control_flow.h"
#include "core/ops/geometry/list_shape.h"
#include "core/transforms/reverse/control_gradients.h"
#include "core/transforms/reverse/linearize.h"
#include "core/transforms/reverse/seed_flow.h"

namespace ug {
namespace {

struct BranchMemo {
  Ref<const Graph> backward;
  std::vector<TensorSpec> residuals;
  int first_residual = 0;  // Among the outputs of the node.
};

// The seeds of a backward graph are the gradients of the active outputs, then what has been summed
// so far for the tracked inputs.
struct IfMemo {
  std::array<BranchMemo, 2> branches;
  std::vector<int> active_outputs;
  std::vector<int> tracked_inputs;  // Counting the predicate.
  // Positions in those two lists, of the gradients that have a reach.
  std::vector<int> outputs_with_reach;
  std::vector<int> inputs_with_reach;
};

// Both branches return the residuals of both. For the other's, a branch gives zeros or, where
// those would not be tiny, a list with the residual left out.
bool TravelsInList(const TensorSpec& residual) {
  constexpr int64_t kMostZeros = 64;
  return !residual.is_static() || residual.shape.size() > kMostZeros;
}

Status ReturnResiduals(OpenTrace& trace, const Outputs& residuals, bool own) {
  Emitter e(*trace.builder);
  for (const TensorRef& residual : residuals) {
    Expr value(e, residual);
    if (TravelsInList(residual->spec())) {
      const Expr empty = EmptyList(e, residual->spec());
      value = own ? Apply<"TensorListPushBack">({empty, value}) : empty;
    } else if (!own) {
      value = ZerosLike(value);
    }
    UG_RETURN_IF_ERROR(e.status());
    UG_RETURN_IF_ERROR(trace.builder->Resolve(*value.tensor(), "If").status());
    trace.results.push_back(std::move(value).ref());
  }
  return OkStatus();
}

}  // namespace

Status RecordIf(Recording& r) {
  const std::vector<bool> tracked(r.tracked.begin() + 1, r.tracked.end());
  const std::vector<bool> exposed(r.exposed.begin() + 1, r.exposed.end());
  UG_ASSIGN_OR_RETURN(ForwardPass yes, TraceForward(r.parent, r.op.attr("then_branch").As<Graph>(),
                                                    tracked, exposed));
  UG_ASSIGN_OR_RETURN(ForwardPass no, TraceForward(r.parent, r.op.attr("else_branch").As<Graph>(),
                                                   tracked, exposed));
  const std::array<ForwardPass*, 2> passes = {&yes, &no};
  r.steep = yes.tape->HasSteepOp() || no.tape->HasSteepOp();

  IfMemo memo;
  std::vector<bool> exposed_outputs;
  for (int i = 0; i < yes.trace.results.size(); ++i) {
    r.active.push_back(yes.tape->Tracks(*yes.trace.results[i]) ||
                       no.tape->Tracks(*no.trace.results[i]));
    exposed_outputs.push_back(yes.tape->Exposed(*yes.trace.results[i]) ||
                              no.tape->Exposed(*no.trace.results[i]));
    if (r.active[i]) memo.active_outputs.push_back(i);
  }
  for (int i = 0; i < r.tracked.size(); ++i) {
    if (r.tracked[i]) memo.tracked_inputs.push_back(i);
  }
  std::array<Outputs, 2> stored;
  int next_output = static_cast<int>(r.active.size());
  for (int side = 0; side < 2; ++side) {
    const OpenTrace& trace = passes[side]->trace;
    Ends targets;
    for (const int i : memo.active_outputs) targets.Add(trace.results[i].get(), exposed_outputs[i]);
    memo.outputs_with_reach = targets.with_reach;
    Ends sources;
    for (const int i : memo.tracked_inputs) {
      for (Ends* ends : {&targets, &sources})
        ends->Add(trace.parameters[i - 1].get(), r.exposed[i]);
    }
    memo.inputs_with_reach = sources.with_reach;
    UG_ASSIGN_OR_RETURN(BackwardGraph backward,
                        TraceBackward(*passes[side], targets, SpecsOf(targets.tensors), sources,
                                      std::vector<bool>(tracked.size(), true), false));
    memo.branches[side] = {backward.graph, SpecsOf(Borrow(backward.stored)), next_output};
    next_output += static_cast<int>(backward.stored.size());
    stored[side] = std::move(backward.stored);
  }
  r.memo = Share(std::move(memo));

  for (int side = 0; side < 2; ++side) {
    for (int owner = 0; owner < 2; ++owner) {
      UG_RETURN_IF_ERROR(ReturnResiduals(passes[side]->trace, stored[owner], owner == side));
    }
  }
  UG_RETURN_IF_ERROR(yes.trace.builder->ShareCaptures(*no.trace.builder));
  UG_ASSIGN_OR_RETURN(const Closure then_closure, yes.trace.Finish());
  UG_ASSIGN_OR_RETURN(const Closure else_closure, no.trace.Finish());
  Op op = r.op;
  op.Set("then_branch", then_closure.graph).Set("else_branch", else_closure.graph);
  return r.parent.Execute(op, WithCaptures(r.inputs, then_closure), r.outputs);
}

void IfGradient(Backward& b) {
  const IfMemo& memo = static_cast<const Box<IfMemo>*>(b.memo())->value;
  Outputs seeds;
  Flows flows;
  for (const int i : memo.active_outputs) {
    seeds.push_back(b.UpstreamOrZeros(i).ref());
    flows.push_back(SeedFlow(b.upstream_cotangent(i)));
  }
  std::vector<Cotangent> gathered;
  for (const int i : memo.tracked_inputs) {
    gathered.push_back(b.wants(i) && PassesSumThrough(b, i) ? b.TakeCotangent(i) : Cotangent());
    flows.push_back(SeedFlow(gathered.back()));
    seeds.push_back(gathered.back().sum ? gathered.back().sum : ZerosLike(b.input(i)).ref());
  }
  Flows results(memo.tracked_inputs.size(), {.kind = Flow::kPresent, .sure = true});
  for (const BranchMemo& side : memo.branches) {
    const Flows inside = FollowSeeds(*side.backward, flows, Trips::kOne);
    for (int k = 0; k < memo.tracked_inputs.size(); ++k) {
      const Flow& flow = inside[side.backward->results[k]];
      if (!RequireGradient(b, memo.tracked_inputs[k], flow)) return;
      results[k].sure = results[k].sure && flow.sure;
    }
  }
  // What each reach is of. A branch makes the zeros for an absent one, and so can leave them out.
  std::vector<std::pair<Cotangent, Tensor*>> reaches;
  for (const int k : memo.outputs_with_reach) {
    const int i = memo.active_outputs[k];
    reaches.emplace_back(b.upstream_cotangent(i), b.output(i).tensor());
  }
  for (const int k : memo.inputs_with_reach) {
    const int i = memo.tracked_inputs[k];
    reaches.emplace_back(b.wants_reach(i) ? gathered[k] : Cotangent(), b.input(i).tensor());
  }
  gathered.clear();
  if (!b.ok()) return;

  const auto branch = [&](const BranchMemo& side) {
    return [&](Context& inner, Inputs inner_seeds, Outputs& gradients) -> Status {
      Emitter e(inner);
      Outputs arguments(inner_seeds.begin(), inner_seeds.end());
      for (const auto& [gradient, like] : reaches)
        arguments.push_back(ReachOf(gradient, {e, like}).ref());
      for (int j = 0; j < side.residuals.size(); ++j) {
        const Expr kept(e, b.output(side.first_residual + j).tensor());
        const TensorSpec& spec = side.residuals[j];
        arguments.push_back((TravelsInList(spec) ? PopBack(kept, spec.dtype)[1] : kept).ref());
      }
      for (int i = 1; i < b.num_inputs(); ++i) arguments.push_back(b.input(i).ref());
      UG_RETURN_IF_ERROR(e.status());
      return ReplayBackward(*side.backward, flows, inner, std::move(arguments), gradients);
    };
  };
  Outputs gradients;
  if (!b.Check(EmitIf(b.context(), *b.input(0).tensor(), branch(memo.branches[0]),
                      branch(memo.branches[1]), Borrow(seeds), gradients))) {
    return;
  }
  AddResults(b, memo.tracked_inputs, memo.inputs_with_reach, results, std::move(gradients));
}

}  // namespace ug
