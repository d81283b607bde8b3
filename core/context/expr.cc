#include "core/context/expr.h"

#include <algorithm>

#include "core/context/assumptions.h"
#include "core/context/complex.h"
#include "core/context/inference.h"
#include "core/context/narrow.h"
#include "core/tensor/donation.h"
#include "core/tensor/hash_map.h"

namespace ug {

std::optional<Dims> Expr::Ints() const {
  if (shape().size() == 0) return Dims();
  const Tensor* value = tensor_->value();
  if (value == nullptr) return std::nullopt;
  NoteValueRead(emitter_->context(), *tensor_);
  return value->Ints();
}

Expr Emitter::Fail(const Status& error) {
  status_.Update(error);
  return {*this, Tensor::Over({DType::kFloat32, Shape::Unknown()}, nullptr, nullptr)};
}

bool Emitter::Check(const Status& status) {
  status_.Update(status);
  return ok();
}

bool Emitter::Run(const Op& op, absl::Span<const Operand> inputs, Outputs& outputs) {
  if (!ok()) return false;
  TensorPointers tensors;
  Donation donation;
  for (const Operand& input : inputs) {
    if (input.tensor == nullptr) return Check(op.Error("an input is absent"));
    tensors.push_back(input.tensor);
    if (input.donate) donation.Offer(input.tensor);
  }
  status_ = context_->Execute(op, tensors, outputs);
  return ok();
}

[[gnu::flatten]] Expr Emitter::Apply(const Op& op, absl::Span<const Operand> inputs) {
  Outputs outputs;
  if (!Run(op, inputs, outputs)) return Fail(status_);
  return outputs.empty() ? Expr() : Expr(*this, std::move(outputs[0]));
}

std::vector<Expr> Emitter::ApplyN(const Op& op, absl::Span<const Operand> inputs, int count) {
  Outputs outputs;
  if (Run(op, inputs, outputs) && outputs.size() < count) {
    Check(op.Error("has ", outputs.size(), " outputs, not ", count));
  }
  std::vector<Expr> results;
  results.reserve(count);
  for (int i = 0; i < count; ++i) {
    results.push_back(ok() ? Expr(*this, std::move(outputs[i])) : Fail(status_));
  }
  return results;
}

Expr Emitter::Chain(const Expr& upstream, const Expr& slope) {
  return Apply(Op(IsInexact(upstream.dtype()) ? Def<"MulNoNan">() : Def<"Mul">()),
               {slope, upstream});
}

Expr Emitter::Int(int64_t value, DType dtype) { return Ints({value}, Shape(), dtype); }

Expr Emitter::Ints(DimSpan values, DType dtype) {
  return Ints(values, {static_cast<int64_t>(values.size())}, dtype);
}

Expr Emitter::Ints(DimSpan values, const Shape& shape, DType dtype) {
  return {*this, Tensor::Literal(dtype, shape, values)};
}

Status Expand(Context& context, const Op& op, Inputs inputs, Outputs& outputs) {
  if (DoesArithmeticOn(kNarrowFloats, op, inputs)) {
    return ExecuteWidened(
        kNarrowFloats, op, inputs, outputs, [&](const Op& step, Inputs in, Outputs& out) {
          return &step == &op ? Expand(context, op, in, out) : context.Execute(step, in, out);
        });
  }
  InferredOutputs inferred;
  UG_RETURN_IF_ERROR(op.def().infer ? Infer(op, inputs, inferred) : CheckSignature(op, inputs));
  // An expansion may read an input more than once. One that replays a graph counts the uses, but
  // takes a donated input over under a new identity, which a tape in between would not know.
  // A block update reads its input once, and must cost no more than the block.
  const bool takes_over =
      (op.CallsOut() || op.Is("_UpdateBlock")) && &context == &context.evaluator();
  for (Tensor* input : inputs) {
    if (input->donated() && !takes_over) input->set_donated(false);
  }
  Ref<Context> target = WithDevice(context, op.device());
  if (const std::string_view name = op.name(); !name.empty()) {
    target = WithNameScope(*target, std::string(name.substr(0, name.size() - name.ends_with('/'))));
  }
  Expansion expansion(*target, op, inputs, outputs);
  if (RunsByParts(op, inputs)) {
    expansion.Output(op.def().by_parts(expansion));
  } else {
    op.def().expand(expansion);
  }
  UG_RETURN_IF_ERROR(expansion.status());
  // Searching is quicker for a few outputs, and quadratic for many.
  const bool many = outputs.size() > 16;
  HashMap<const Tensor*, bool> seen;
  for (size_t i = 0; many && i < inputs.size(); ++i) seen.try_emplace(inputs[i]);
  for (auto output = outputs.begin(); output != outputs.end(); ++output) {
    const bool repeated = many ? !seen.try_emplace(output->get()).second
                               : std::ranges::count(inputs, output->get()) > 0 ||
                                     std::find(outputs.begin(), output, *output) != output;
    if (*output && (repeated || (*output)->literal())) {
      UG_RETURN_IF_ERROR(Refresh(*target, *output));
    }
  }
  NoteDerivation(context, outputs, inputs);
  return OkStatus();
}

Status Refresh(Context& context, TensorRef& tensor) {
  if (!tensor) return OkStatus();
  Outputs outputs;
  UG_RETURN_IF_ERROR(context.Execute(Op(Def<"Identity">()), {tensor.get()}, outputs));
  tensor = std::move(outputs[0]);
  return OkStatus();
}

}  // namespace ug
