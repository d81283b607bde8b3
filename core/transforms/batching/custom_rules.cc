#include "core/transforms/batching/custom_rules.h"

#include "core/transforms/batching/batcher.h"
#include "core/transforms/batching/forms.h"
#include "core/transforms/reverse/custom_call.h"

namespace ug {
namespace {

// One run of the batched function. `values` are the outputs of its node, residuals included.
struct BatchedRun {
  // Both rules take the inputs and the outputs, then vectors like one of these two, and return
  // vectors like the other.
  Status CallRule(bool for_tangents, Context& context, Inputs arguments, Outputs& outputs) const {
    const auto inputs = absl::MakeConstSpan(operands).first(op.Int("num_inputs"));
    const auto results = absl::MakeConstSpan(values).first(op.Int("num_results"));
    std::vector<Batched> all;
    for (const auto& group : {inputs, results, for_tangents ? inputs : results}) {
      for (const Batched& like : group) {
        all.push_back({TensorRef(arguments[all.size()]), like.form, like.example});
      }
    }
    all.insert(all.end(), operands.begin(), operands.end());
    all.insert(all.end(), values.begin(), values.end());
    const auto call = [&](Context& batcher, Inputs given, Outputs& vectors) {
      const Ref<const Function> backward = BackwardOfRun(
          op, given.subspan(arguments.size(), operands.size()), given.last(values.size()));
      const Function& rule = for_tangents ? *backward->tangent_rule() : *backward;
      return rule.Call(batcher, given.first(arguments.size()), vectors);
    };
    std::vector<Batched> vectors;
    UG_RETURN_IF_ERROR(RunBatched(context, batch, call, all, vectors));
    const auto likes = for_tangents ? results : inputs;
    Emitter e(context);
    for (size_t i = 0; i < vectors.size(); ++i) {
      const bool present = vectors[i].tensor && i < likes.size();
      outputs.push_back(present ? Like(e, vectors[i], likes[i]).ref() : nullptr);
    }
    return e.status();
  }

  // The gradient of a shared input is the sum of the examples'.
  Expr Like(Emitter& e, const Batched& vector, const Batched& like) const {
    const DType dtype = vector.example.dtype;
    if (dtype == DType::kBool) return {};
    if (dtype == DType::kVariant && (like.shared() || vector.form > like.form)) {
      return e.Fail(absl::UnimplementedError(
          "vmap: a custom derivative gives each example a list of its own for a shared one"));
    }
    if (!like.shared()) return InForm(e, batch, vector, like.form, like.example);
    return Sum(InForm(e, batch, vector, Form::kStacked, vector.example), e.Int(0));
  }

  Op op;
  Batch batch;
  std::vector<Batched> operands;
  std::vector<Batched> values;
};

Ref<const Function> BatchedBackward(const BatchedRun& run) {
  const Function& backward = run.op.attr("backward").As<Function>();
  const auto rule = [&, held = Share(run)](bool for_tangents) {
    const auto model = [held, for_tangents](Context& context, Inputs arguments, Outputs& outputs) {
      return held->value.CallRule(for_tangents, context, arguments, outputs);
    };
    return New<Function>(backward.name(), Function::kVariadic, model, /*traces=*/false);
  };
  const Ref<Function> function = rule(false);
  if (backward.tangent_rule() != nullptr) function->set_tangent_rule(rule(true));
  return function;
}

}  // namespace

void BatchCustomCall(Batching& b) {
  const Graph& graph = b.op().attr("f").As<Graph>();
  const int64_t num_inputs = b.op().Int("num_inputs"), num_results = b.op().Int("num_results");
  BatchedRun run{b.op(), b.batch(), {b.operands().begin(), b.operands().end()}, {}};
  for (Batched& operand : run.operands) operand = Unpooled(b, run.batch, operand);
  if (!b.ok()) return;
  Outputs residuals;
  const auto forward = [&](Context& inner, Inputs arguments, Outputs& results,
                           Ref<const Function>& backward) -> Status {
    for (int i = 0; i < num_inputs; ++i) run.operands[i].tensor = TensorRef(arguments[i]);
    UG_RETURN_IF_ERROR(ReplayBatched(inner, run.batch, graph, run.operands, run.values));
    Emitter e(inner);
    for (size_t k = 0; k < run.values.size(); ++k) {
      Batched& value = run.values[k];
      value = Unpooled(e, run.batch, value);
      // Each example needs an upstream gradient of its own.
      if (k < num_results && value.shared()) {
        value = {InForm(e, run.batch, value, Form::kStacked, value.example).ref(), Form::kStacked,
                 value.example};
      }
      (k < num_results ? results : residuals).push_back(value.tensor);
    }
    backward = BatchedBackward(run);
    return e.status();
  };
  TensorPointers inputs;
  for (int i = 0; i < num_inputs; ++i) inputs.push_back(run.operands[i].tensor.get());
  Outputs outputs;
  if (!b.Check(EmitCustomCall(graph.name, forward, Residuals::kAny, b.context(), inputs, outputs,
                              &residuals))) {
    return;
  }
  outputs.insert(outputs.end(), residuals.begin(), residuals.end());
  for (size_t k = 0; k < outputs.size(); ++k) b.Output({b, outputs[k]}, run.values[k].form);
}

}  // namespace ug
