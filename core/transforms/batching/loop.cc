// Batching a loop.

#include <algorithm>

#include "core/graph/control_flow.h"
#include "core/ops/geometry/vectors.h"
#include "core/transforms/batching/batcher.h"
#include "core/transforms/batching/control.h"
#include "core/transforms/batching/forms.h"
#include "core/transforms/batching/masks.h"
#include "core/transforms/bodies.h"

namespace ug {
namespace {

class BatchedLoop {
 public:
  explicit BatchedLoop(Batching& b)
      : b_(b),
        condition_(b.op().attr("cond").As<Graph>()),
        body_(b.op().attr("body").As<Graph>()),
        carried_(CarriedVariables(body_)),
        forms_(FormsOf(b.operands())) {}

  // The forms of the variables rise until a trip keeps them, or the condition comes to differ.
  Status Emit() {
    while (true) {
      bool differs = false, settled = true;
      const auto test = [&](Context& inner, Inputs variables, Outputs& outputs) -> Status {
        BatchedValues results;
        UG_RETURN_IF_ERROR(ReplayBatched(inner, b_.batch(), condition_, With(variables), results));
        differs = !results[0].shared();
        outputs.push_back(results[0].tensor);
        return OkStatus();
      };
      UG_ASSIGN_OR_RETURN(const Closure condition, Trace(condition_, test));
      if (differs) return CanMask() ? EmitMasked() : EmitOneByOne();
      const auto step = [&](Context& inner, Inputs variables, Outputs& outputs) -> Status {
        BatchedValues results;
        UG_RETURN_IF_ERROR(ReplayBatched(inner, b_.batch(), body_, With(variables), results));
        for (const int i : carried_) {
          settled = settled && results[i].form <= forms_[i];
          forms_[i] = std::max(forms_[i], results[i].form);
        }
        return Variables(inner, results, outputs);
      };
      UG_ASSIGN_OR_RETURN(const Closure body, Trace(body_, step));
      if (!settled) continue;
      Outputs initial, final;
      UG_RETURN_IF_ERROR(Variables(b_.context(), b_.operands(), initial));
      UG_RETURN_IF_ERROR(EmitLoopOf(b_.context(), condition, body, Borrow(initial), final));
      b_.results() = With(Borrow(final));
      return OkStatus();
    }
  }

 private:
  const TensorSpec& Example(int i) const { return b_.inferred()[i].spec; }

  // The variable for such a list is its places, since the rows stay as they are.
  bool IsPopped(int i) const { return masked_ && b_.operands()[i].places; }

  // All the loop's operands, with `variables` for the carried ones.
  BatchedValues With(Inputs variables) const {
    BatchedValues all(b_.operands().begin(), b_.operands().end());
    for (size_t k = 0; k < carried_.size(); ++k) {
      const int i = carried_[k];
      if (IsPopped(i)) {
        all[i].places = TensorRef(variables[k]);
        all[i].example = Example(i);
      } else {
        all[i] = {TensorRef(variables[k]), forms_[i], Example(i)};
      }
    }
    return all;
  }

  // The way back.
  Status Variables(Context& context, absl::Span<const Batched> all, Outputs& variables) const {
    Emitter e(context);
    for (const int i : carried_) {
      variables.push_back(IsPopped(i) ? all[i].places
                                      : InForm(e, b_.batch(), all[i], forms_[i], Example(i)).ref());
    }
    return e.status();
  }

  StatusOr<Closure> Trace(const Graph& graph, Body body) const {
    std::vector<TensorSpec> specs;
    specs.reserve(carried_.size());
    for (const int i : carried_) specs.push_back(b_.batch().SpecOf(Example(i), forms_[i]));
    return TraceBody(b_.context(), graph.name, specs, body);
  }

  // Whether a trip applies `op` to list i, and the loop does nothing else with it.
  bool OnlyApplies(Name op, int i) const {
    const Node& node = body_.producer(body_.results[i]);
    const std::vector<int> uses = CountUses(body_);
    return node.op.Is(op) && node.inputs[0] == body_.parameters[i] &&
           node.outputs[0] == body_.results[i] && uses[body_.parameters[i]] == 1 &&
           uses[body_.results[i]] == 1 && CountUses(condition_)[condition_.parameters[i]] == 0;
  }

  bool CanMask() const {
    for (int i = 0; i < b_.num_inputs(); ++i) {
      const Batched& operand = b_.operands()[i];
      const bool stays = IsInvariant(body_, i);
      if (stays || Example(i).is_static()) {
        if (!CanStandIn(operand)) return false;
      } else if (!CanPool(Example(i)) || (operand.form == Form::kApart && !operand.places) ||
                 !(operand.places ? OnlyApplies("TensorListPopBack", i)
                                  : OnlyApplies("TensorListPushBack", i))) {
        return false;
      }
    }
    return !IsStateful(b_.op());
  }

  // Appends the mask of the examples that would go on from `values`.
  Status Test(Context& context, absl::Span<const Batched> values, Outputs& outputs) const {
    BatchedValues results;
    UG_RETURN_IF_ERROR(ReplayBatched(context, b_.batch(), condition_, values, results));
    Emitter e(context);
    outputs.push_back(InForm(e, b_.batch(), results[0], Form::kStacked, {}).ref());
    return e.status();
  }

  // The last variable says which examples still run. If lists grow, the one before it counts the
  // trips that each example has sat out.
  Status EmitMasked() {
    masked_ = true;
    for (const int i : carried_) forms_[i] = Form::kStacked;
    const auto grows = [&](int i) { return !Example(i).is_static() && !IsPopped(i); };
    const bool counts = std::ranges::any_of(carried_, grows);
    const auto test = [](Context& inner, Inputs variables, Outputs& outputs) {
      Emitter e(inner);
      outputs.push_back(AnyExample({e, variables.back()}).ref());
      return e.status();
    };
    const auto step = [&](Context& inner, Inputs variables, Outputs& outputs) -> Status {
      Emitter e(inner);
      const Expr running(e, variables.back());
      BatchedValues operands = With(variables), results;
      if (!TakesAnyOperands(body_) || !TakesAnyOperands(condition_)) {
        StandInForTheRest(running, operands);
        UG_RETURN_IF_ERROR(e.status());
      }
      UG_RETURN_IF_ERROR(ReplayBatched(inner, b_.batch(), body_, operands, results));
      UG_RETURN_IF_ERROR(Variables(inner, results, outputs));
      if (counts) {
        const Expr idle = Cast(LogicalNot(running), DType::kInt64);
        outputs.push_back((Expr(e, variables[carried_.size()]) + idle).ref());
      }
      UG_RETURN_IF_ERROR(Test(inner, results, outputs));
      for (size_t k = 0; k < carried_.size(); ++k) {
        if (grows(carried_[k])) continue;
        const int rank = IsPopped(carried_[k]) ? 1 : Example(carried_[k]).shape.rank();
        outputs[k] = ChooseExamples(running, {e, outputs[k]}, {e, variables[k]}, rank).ref();
      }
      outputs.back() = LogicalAnd(running, Expr(e, outputs.back())).ref();
      return e.status();
    };
    Outputs initial, final;
    UG_RETURN_IF_ERROR(Variables(b_.context(), b_.operands(), initial));
    if (counts) initial.push_back(Fill(Vector({b_.size()}), b_.Int(0)).ref());
    UG_RETURN_IF_ERROR(b_.status());
    UG_RETURN_IF_ERROR(Test(b_.context(), b_.operands(), initial));
    UG_RETURN_IF_ERROR(EmitWhile(b_.context(), test, step, Borrow(initial), final));
    b_.results() = With(Borrow(final));
    for (const int i : carried_) {
      Batched& result = b_.results()[i];
      if (grows(i)) result = Pooled(b_.batch(), result, Example(i), {b_, final[carried_.size()]});
    }
    return b_.status();
  }

  Status EmitOneByOne() {
    const auto run = [&](Context& inner, Inputs inputs, Outputs& outputs) -> Status {
      Outputs all;
      UG_RETURN_IF_ERROR(inner.Execute(b_.op(), inputs, all));
      for (const int i : carried_) outputs.push_back(all[i]);
      return OkStatus();
    };
    std::vector<TensorSpec> specs;
    specs.reserve(carried_.size());
    for (const int i : carried_) specs.push_back(Example(i));
    BatchedValues final;
    UG_RETURN_IF_ERROR(
        LoopOverExamples(b_.context(), b_.batch(), run, b_.operands(), specs, final));
    b_.results().assign(b_.operands().begin(), b_.operands().end());
    for (size_t k = 0; k < final.size(); ++k) b_.results()[carried_[k]] = std::move(final[k]);
    return OkStatus();
  }

  Batching& b_;
  const Graph& condition_;
  const Graph& body_;
  const std::vector<int> carried_;
  std::vector<Form> forms_;
  bool masked_ = false;
};

}  // namespace

void BatchWhile(Batching& b) { b.Check(BatchedLoop(b).Emit()); }

}  // namespace ug
