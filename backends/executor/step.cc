#include "backends/executor/step.h"

#include "core/context/op_builder.h"

namespace ug {
namespace {

const OpDef& StepDef() {
  static const OpDef& def = []() -> const OpDef& {
    OpDef record{.name = "_Step", .summary = "Prepared work in a plan."};
    OpBuilder(record)
        .InputList("inputs", kDense, "T", "")
        .OutputList("outputs")
        .Attribute("step", AttrKind::kObject)
        .NotDifferentiable()
        .Infer([](Inference& s) -> Status {
          for (const TensorSpec& spec : StepOf(s.op())->outputs) UG_RETURN_IF_ERROR(s.Output(spec));
          return OkStatus();
        });
    return **RegisterOp(std::move(record));
  }();
  return def;
}

}  // namespace

Status EmitStep(Context& builder, Ref<const Step> step, Inputs inputs, Outputs& outputs) {
  return builder.Execute(Op(StepDef(), {{"step", std::move(step)}}), inputs, outputs);
}

const Step* StepOf(const Op& op) { return op.Is("_Step") ? &op.attr("step").As<Step>() : nullptr; }

}  // namespace ug
