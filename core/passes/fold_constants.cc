#include "backends/cpu/compiler/passes/passes.h"

namespace ug {

Status EmitFolded(GraphBuilder& builder, const Op& op, Inputs inputs, Outputs& outputs) {
  // The builder works out every small value that it can; the node that it keeps is then dead.
  UG_RETURN_IF_ERROR(builder.Execute(op, inputs, outputs));
  for (TensorRef& output : outputs) {
    if (output && output->value() != nullptr) output = Tensor::AsLiteral(*output->value());
  }
  return OkStatus();
}

}  // namespace ug
