#include "core/transforms/batching/batcher.h"

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "core/ops/batching/rules.h"
#include "core/transforms/batching/forms.h"
#include "core/transforms/bodies.h"

namespace ug {
namespace {

void BatchElementwise(Batching& b) {
  int rank = 0;
  for (int i = 0; i < b.num_inputs(); ++i) rank = std::max(rank, b.rank(i));
  std::vector<Expr> inputs(b.num_inputs());
  for (int i = 0; i < b.num_inputs(); ++i) inputs[i] = b.Aligned(i, rank);
  b.Run(b.op(), inputs);
}

void BatchStacks(Batching& b) {
  const OpDef& def = b.op().def();
  const auto stacked = [&](int i) {
    return def.core_ranks[&def.InputFor(i, b.num_inputs()) - def.inputs.data()] != kUnstacked;
  };
  for (int i = 0; i < b.num_inputs(); ++i) {
    if (b.batched(i) && !stacked(i)) return b.Decline();
  }
  std::vector<Expr> inputs(b.num_inputs());
  for (int i = 0; i < b.num_inputs(); ++i) inputs[i] = stacked(i) ? b.Stacked(i) : b.input(i);
  b.Run(b.op(), inputs);
}

void BatchByKind(Batching& b) {
  const OpDef& def = b.op().def();
  if (def.batch) return def.batch(b);
  if (def.elementwise()) return BatchElementwise(b);
  if (def.kind == OpKind::kIdentity) return BatchPassingOn(b);
  if (def.kind == OpKind::kReshape) return BatchReshape(b);
  if (def.kind == OpKind::kReduction) return BatchAlong(b, 1);
  def.core_ranks.empty() ? b.Decline() : BatchStacks(b);
}

bool BatchesByParts(const OpDef& def, Inputs inputs) {
  if (!def.expand || def.batch) return false;
  if (!def.infer && !def.gradient) return true;
  // An expansion may need ranks, which the run will know.
  const auto ranked = [](const Tensor* input) { return input->shape().ranked(); };
  if (!def.core_ranks.empty() || !std::ranges::all_of(inputs, ranked)) return false;
  // The parts of another composite may not have its gradient.
  return !def.gradient || (!def.elementwise() && (def.linear || def.moves()));
}

// A composite that has no shape rule tells its outputs by a trace.
Status InferExample(Context& batcher, const Op& op, Inputs inputs, InferredOutputs& inferred) {
  if (op.def().infer) return Infer(op, inputs, inferred);
  if (op.Is(OpKind::kCall)) return CheckSignature(op, inputs);
  const auto expand = [&](Context& builder, Inputs /*none*/, Outputs& outputs) {
    return Expand(builder, op, inputs, outputs);
  };
  UG_ASSIGN_OR_RETURN(const OpenTrace trace, BeginTrace(batcher, op.type(), {}, expand));
  for (const TensorRef& output : trace.results) inferred.push_back({output->spec()});
  return OkStatus();
}

bool SuitsRules(const Batched& value) {
  return value.form != Form::kApart && value.example.shape.ranked();
}

}  // namespace

// One op on its way through.
class Batcher::Rule final : public Batching {
 public:
  Rule(Context& context, const Batch& batch, Expansion& per_example,
       absl::Span<const Batched> operands, const InferredOutputs& inferred)
      : Batching(context, batch, per_example, operands, inferred) {}

  Expr Stacked(int i) override {
    const Batched& value = operands()[i];
    // The list that an op returns tells what the one that it takes will have to hold.
    const bool grows = &op().def().InputFor(i, num_inputs()) == op().def().inputs.data() &&
                       !inferred().empty() && inferred()[0].spec.dtype == DType::kVariant;
    return InForm(*this, batch(), value, Form::kStacked,
                  grows ? inferred()[0].spec : value.example);
  }

  // Leaves the outputs with the expansion or in results().
  Status Find() {
    const auto known = [](const InferredOutput& output) { return output.value && !output.partly; };
    if (op().def().not_differentiable && !inferred().empty() &&
        std::ranges::all_of(inferred(), known)) {
      for (const InferredOutput& output : inferred())
        results().push_back(SharedValue(output.value));
      return OkStatus();
    }
    if (op().Is("TensorListPopBack") && operands()[0].places) {
      results() = PopPooled(*this, batch(), operands()[0]);
      return status();
    }
    const bool applies =
        !Subgraphs(op()).empty() || (std::ranges::all_of(operands(), SuitsRules) &&
                                     !std::ranges::all_of(operands(), &Batched::shared));
    applies ? BatchByKind(*this) : Decline();
    if (!ok()) return status();
    if (rewritten()) return Rewrite().status();
    return declined() ? Loop() : OkStatus();
  }

 private:
  Status Loop() {
    std::vector<TensorSpec> specs;
    for (const InferredOutput& output : inferred()) specs.push_back(output.spec);
    const auto execute = [&](Context& inner, Inputs inputs, Outputs& outputs) {
      return inner.Execute(op(), inputs, outputs);
    };
    return LoopOverExamples(context(), batch(), execute, operands(), specs, results());
  }
};

Batcher::Batcher(Context& parent, Batch batch)
    : parent_(&parent),
      batch_(std::move(batch)),
      trace_(New<Trace>("vmap", Ref<const Trace>(parent.trace()))) {}

Status Batcher::Execute(const Op& op, Inputs inputs, Outputs& outputs) {
  if (!trace_->open)
    return absl::FailedPreconditionError(Message(op.type(), ": the vmap has ended"));
  const OpDef& def = op.def();
  const auto stands_in = [&](const Tensor* input) { return input->trace() == trace_.get(); };
  if (std::ranges::none_of(inputs, stands_in) && !(batch_.repeats_effects && IsStateful(op))) {
    UG_RETURN_IF_ERROR(parent_->Execute(op, inputs, outputs));
    // Stacking such a list takes no loop.
    if (op.Is("EmptyTensorList")) values_.Add(outputs[0], {.empty = true}, *outputs[0]);
    return OkStatus();
  }
  for (Tensor* input : inputs) {
    if (input->donated()) input->set_donated(false);
  }
  if (BatchesByParts(def, inputs)) {
    UG_RETURN_IF_ERROR(Expand(*this, op, inputs, outputs));
    Emitter e(*this);
    for (TensorRef& output : outputs) {
      if (def.not_differentiable) output = StopGradient(Expr(e, output)).ref();
    }
    return e.status();
  }
  // The errors are then those of one example.
  InferredOutputs inferred;
  UG_RETURN_IF_ERROR(InferExample(*this, op, inputs, inferred));
  std::vector<Batched> operands;
  for (Tensor* input : inputs) operands.push_back(Leave(TensorRef(input)));
  const Ref<Context> placed = WithDevice(*parent_, op.device());
  Expansion per_example(*this, op, inputs, outputs);
  Rule rule(*placed, batch_, per_example, operands, inferred);
  UG_RETURN_IF_ERROR(rule.Find());
  for (Batched& result : rule.results()) {
    result.basis = def.reshapes() && operands[0].basis && !result.shared();
    if (result.shared()) UG_RETURN_IF_ERROR(Refresh(*placed, result.tensor));
    outputs.push_back(Enter(std::move(result)));
  }
  return OkStatus();
}

TensorRef Batcher::Enter(Batched value) {
  if (!value.tensor || value.shared()) return value.tensor;
  TensorRef stand_in = Tensor::Traced(value.example, trace_, 0, nullptr, false);
  const TensorRef like = value.tensor;
  values_.Add(stand_in, std::move(value), *like);
  return stand_in;
}

Batched Batcher::Leave(TensorRef tensor) const {
  const Batched* known = tensor ? values_.Find(*tensor) : nullptr;
  if (known != nullptr && known->tensor) return *known;
  Batched value = SharedValue(std::move(tensor));
  value.empty = known != nullptr;
  return value;
}

void Batcher::Close() {
  trace_->open = false;
  values_.Clear();
}

Status RunBatched(Context& context, const Batch& batch, Body body, absl::Span<const Batched> inputs,
                  std::vector<Batched>& results) {
  const auto batcher = New<Batcher>(context, batch);
  const absl::Cleanup close = [&] { batcher->Close(); };
  Outputs arguments, outputs;
  for (const Batched& input : inputs) arguments.push_back(batcher->Enter(input));
  UG_RETURN_IF_ERROR(body(*batcher, Borrow(arguments), outputs));
  for (TensorRef& output : outputs) results.push_back(batcher->Leave(std::move(output)));
  return OkStatus();
}

Status ReplayBatched(Context& context, const Batch& batch, const Graph& graph,
                     absl::Span<const Batched> inputs, std::vector<Batched>& results) {
  const auto replay = [&](Context& batcher, Inputs arguments, Outputs& outputs) {
    return ReplayNeeded(graph, batcher, {arguments.begin(), arguments.end()}, outputs);
  };
  return RunBatched(context, batch, replay, inputs, results);
}

Batched StackedValue(TensorRef tensor) {
  const Shape& all = tensor->shape();
  TensorSpec example{tensor->dtype(), all.ranked() ? Shape(DimSpan(all.dims()).subspan(1)) : all};
  return {std::move(tensor), Form::kStacked, std::move(example)};
}

}  // namespace ug
