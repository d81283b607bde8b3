#include "core/passes/list_stack.h"

#include "core/context/expr.h"
#include "core/context/inference.h"

namespace ug {

Status EmitListStack(Context& builder, const Op& op, Inputs inputs, Outputs& outputs) {
  InferredOutputs inferred;
  UG_RETURN_IF_ERROR(Infer(op, inputs, inferred));
  const Shape& stacked = inferred[0].spec.shape;
  if (!stacked.ranked() || inputs[1]->value() == nullptr) {
    return builder.Execute(op, inputs, outputs);
  }
  Emitter e(builder);
  const Expr element = e.Ints(DimSpan(stacked.dims()).subspan(1), DType::kInt32);
  return builder.Execute(op, {inputs[0], element.tensor()}, outputs);
}

}  // namespace ug
