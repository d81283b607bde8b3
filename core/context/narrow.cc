#include "core/context/narrow.h"

#include "core/context/inference.h"
#include "core/context/registry.h"

namespace ug {

bool DoesArithmeticOn(DTypeSet dtypes, const Op& op, Inputs inputs) {
  const OpDef& def = op.def();
  if (!HasAny(inputs, dtypes) || def.stateful || op.CallsOut() ||
      !CheckSignature(op, inputs).ok()) {
    return false;
  }
  const int count = static_cast<int>(inputs.size());
  for (int i = 0; i < count; ++i) {
    if (dtypes.contains(inputs[i]->dtype()) &&
        !def.InputFor(i, count).dtypes.contains(DType::kBool)) {
      return true;
    }
  }
  return false;
}

Status ExecuteWidened(DTypeSet narrow, const Op& op, Inputs inputs, Outputs& outputs,
                      ExecuteOp execute) {
  InferredOutputs inferred;
  UG_RETURN_IF_ERROR(op.def().infer ? Infer(op, inputs, inferred) : CheckSignature(op, inputs));
  const auto cast = [&](TensorRef& tensor, DType dtype) -> Status {
    if (tensor->dtype() == dtype) return OkStatus();
    Op step(Def<"Cast">(), {{"DstT", dtype}});
    step.set_device(op.device());
    Outputs result;
    UG_RETURN_IF_ERROR(execute(step, {tensor.get()}, result));
    tensor = std::move(result[0]);
    return OkStatus();
  };
  DType first = DType::kInvalid;
  Outputs operands(inputs.begin(), inputs.end());
  for (TensorRef& operand : operands) {
    if (!narrow.contains(operand->dtype())) continue;
    if (first == DType::kInvalid) first = operand->dtype();
    UG_RETURN_IF_ERROR(cast(operand, ComputesIn(operand->dtype())));
  }
  UG_RETURN_IF_ERROR(execute(op, Borrow(operands), outputs));
  const bool largest = op.def().reduction == Reduction::kMax;
  if ((largest || op.def().reduction == Reduction::kMin) && kIntegers.contains(first) &&
      (inputs[0]->size() <= 0 || !op.Is(OpKind::kReduction))) {
    // The extreme of no elements, as of an empty segment, is an end of the dtype's range, which
    // must not wrap.
    const TensorRef wide = std::move(outputs[0]);
    const TensorRef end = Tensor::Literal(
        wide->dtype(), largest ? InfoOf(first).lowest() : InfoOf(first).beyond() - 1);
    outputs.clear();
    UG_RETURN_IF_ERROR(execute(Op(largest ? Def<"Maximum">() : Def<"Minimum">()),
                               {wide.get(), end.get()}, outputs));
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (op.def().infer) {
      UG_RETURN_IF_ERROR(cast(outputs[i], inferred[i].spec.dtype));
    } else if (outputs[i]->dtype() == ComputesIn(first)) {
      UG_RETURN_IF_ERROR(cast(outputs[i], first));
    }
  }
  return OkStatus();
}

}  // namespace ug
