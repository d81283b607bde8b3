#include "backends/cpu/compiler/step.h"

#include "backends/cpu/compiler/prepared_op.h"

namespace ug {
namespace {

const OpDef& StepDef() {
  static const OpDef& def =
      **RegisterOp(PreparedOp<Step>("_Step", "Prepared work in a plan.", kDense));
  return def;
}

}  // namespace

Status EmitStep(Context& builder, Ref<const Step> step, Inputs inputs, Outputs& outputs) {
  return builder.Execute(Op(StepDef(), {{"work", std::move(step)}}), inputs, outputs);
}

const Step* StepOf(const Op& op) { return op.Is("_Step") ? &op.attr("work").As<Step>() : nullptr; }

}  // namespace ug
