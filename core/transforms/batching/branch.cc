// Batching a branch.

#include <algorithm>
#include <array>

#include "core/graph/control_flow.h"
#include "core/ops/geometry/sizes.h"
#include "core/ops/geometry/vectors.h"
#include "core/transforms/batching/batcher.h"
#include "core/transforms/batching/control.h"
#include "core/transforms/batching/forms.h"
#include "core/transforms/batching/masks.h"
#include "core/transforms/bodies.h"

namespace ug {
namespace {

const Graph& BranchOf(const Op& op, bool then) {
  return (then ? op.attr("then_branch") : op.attr("else_branch")).As<Graph>();
}

// All examples take one branch. An output has the form that can express both branches'.
Status BranchTogether(Batching& b) {
  const absl::Span<const Batched> operands = b.operands().subspan(1);
  if (b.context().trace() == nullptr) {
    UG_ASSIGN_OR_RETURN(const bool taken, ReadPredicate("If", b.input(0).tensor()));
    return ReplayBatched(b.context(), b.batch(), BranchOf(b.op(), taken), operands, b.results());
  }
  std::array<BatchedValues, 2> results;
  std::array<OpenTrace, 2> traces;
  for (const int side : {0, 1}) {
    const Graph& graph = BranchOf(b.op(), side == 0);
    const auto replay = [&](Context& inner, Inputs /*none*/, Outputs& /*later*/) {
      return ReplayBatched(inner, b.batch(), graph, operands, results[side]);
    };
    UG_ASSIGN_OR_RETURN(traces[side], BeginTrace(b.context(), graph.name, {}, replay));
  }
  const auto form = [&](size_t k) { return std::max(results[0][k].form, results[1][k].form); };
  std::array<Closure, 2> branches;
  for (const int side : {0, 1}) {
    Emitter e(*traces[side].builder);
    for (size_t k = 0; k < results[side].size(); ++k) {
      traces[side].results.push_back(
          InForm(e, b.batch(), results[side][k], form(k), b.inferred()[k].spec).ref());
    }
    UG_RETURN_IF_ERROR(e.status());
    UG_ASSIGN_OR_RETURN(branches[side], traces[side].Finish());
  }
  Outputs outputs;
  UG_RETURN_IF_ERROR(EmitIf(b.context(), *b.input(0).tensor(), Replaying{branches[0]},
                            Replaying{branches[1]}, {}, outputs));
  for (size_t k = 0; k < outputs.size(); ++k) b.Output({b, outputs[k]}, form(k));
  return OkStatus();
}

// The results of one branch, stacked, which are right for the examples of `mask`. A list is pooled,
// and so is two tensors.
Status RunBranchFor(Batching& b, const Expr& mask, const Graph& graph, Outputs& outputs) {
  const bool harmless = TakesAnyOperands(graph);
  const auto run = [&](Context& inner, Inputs /*none*/, Outputs& stacked) -> Status {
    Emitter e(inner);
    BatchedValues operands(b.operands().begin() + 1, b.operands().end()), results;
    if (!harmless) StandInForTheRest({e, mask.tensor()}, operands);
    UG_RETURN_IF_ERROR(e.status());
    UG_RETURN_IF_ERROR(ReplayBatched(inner, b.batch(), graph, operands, results));
    for (size_t k = 0; k < results.size(); ++k) {
      const Batched& result = results[k];
      const TensorSpec& spec = b.inferred()[k].spec;
      if (spec.is_static()) {
        stacked.push_back(InForm(e, b.batch(), result, Form::kStacked, result.example).ref());
        continue;
      }
      const Batched pooled = result.places ? result : Pooled(b.batch(), result, spec, e.Int(0));
      stacked.insert(stacked.end(), {pooled.tensor, pooled.places});
    }
    return e.status();
  };
  if (harmless) return run(b.context(), {}, outputs);
  const auto skip = [&](Context& inner, Inputs /*none*/, Outputs& zeros) {
    Emitter e(inner);
    for (const InferredOutput& output : b.inferred()) {
      if (output.spec.element) {
        const TensorSpec& item = output.spec.element->value;
        zeros.push_back(Fill(e.Ints(Join({0}, item.shape.dims())), e.Scalar(0, item.dtype)).ref());
        zeros.push_back(Fill(b.batch().InFront(e.Ints({2})), e.Int(0)).ref());
        continue;
      }
      const Expr sizes = b.batch().InFront(e.Ints(output.spec.shape.dims()));
      zeros.push_back(Fill(sizes, e.Scalar(0, output.spec.dtype)).ref());
    }
    return e.status();
  };
  const Expr needed = AnyExample(mask);
  UG_RETURN_IF_ERROR(b.status());
  return If(b.context(), *needed.tensor(), run, skip, {}, outputs);
}

// Whether the branches return tensors of known shapes, or new lists that can be pooled.
StatusOr<bool> CanMergeBranches(Batching& b) {
  const auto dense = [](const InferredOutput& output) { return output.spec.is_static(); };
  if (std::ranges::all_of(b.inferred(), dense)) return true;
  const auto fits = [&](const InferredOutput& output) {
    return dense(output) || CanPool(output.spec);
  };
  const auto is_list = [](const Batched& value) { return value.example.dtype == DType::kVariant; };
  if (!std::ranges::all_of(b.inferred(), fits) || std::ranges::any_of(b.operands(), is_list)) {
    return false;
  }
  BatchedValues results;
  const auto replay = [&](Context& inner, Inputs /*none*/, Outputs& /*unused*/) -> Status {
    for (const bool then : {true, false}) {
      UG_RETURN_IF_ERROR(ReplayBatched(inner, b.batch(), BranchOf(b.op(), then),
                                       b.operands().subspan(1), results));
    }
    return OkStatus();
  };
  UG_RETURN_IF_ERROR(BeginTrace(b.context(), "If", {}, replay).status());
  return std::ranges::all_of(
      results, [](const Batched& result) { return result.form != Form::kApart || result.places; });
}

}  // namespace

void BatchIf(Batching& b) {
  if (!b.batched(0)) {
    b.Check(BranchTogether(b));
    return;
  }
  if (IsStateful(b.op()) || !std::ranges::all_of(b.operands(), CanStandIn)) return b.Decline();
  const StatusOr<bool> merges = CanMergeBranches(b);
  if (!b.Check(merges.status())) return;
  if (!*merges) return b.Decline();
  const Expr mask = b.input(0);
  Outputs yes, no;
  if (!b.Check(RunBranchFor(b, mask, BranchOf(b.op(), true), yes)) ||
      !b.Check(RunBranchFor(b, LogicalNot(mask), BranchOf(b.op(), false), no))) {
    return;
  }
  size_t next = 0;
  for (const InferredOutput& output : b.inferred()) {
    const Expr first(b, yes[next]), second(b, no[next]);
    ++next;
    if (output.spec.is_static()) {
      b.Output(ChooseExamples(mask, first, second, output.spec.shape.rank()));
      continue;
    }
    const Expr later = Expr(b, no[next]) + Vector({SizeAt(first, 0), b.Int(0)});
    b.results().push_back({.tensor = Apply<"ConcatV2">({first, second, b.Int(0)}).ref(),
                           .form = Form::kApart,
                           .example = output.spec,
                           .places = ChooseExamples(mask, {b, yes[next]}, later, 1).ref()});
    ++next;
  }
}

}  // namespace ug
