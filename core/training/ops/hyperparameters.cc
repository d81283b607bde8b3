// How a traced step reads its optimizer, which may have changed since.

#include "core/context/op_builder.h"
#include "core/training/optimizer.h"

namespace ug {
namespace {

Status Read(Evaluator& /*evaluator*/, const Op& op, Inputs /*inputs*/, Outputs& outputs) {
  const UpdateRule rule = op.attr("optimizer").As<LiveRule>().Get();
  if (rule.num_moments() > op.Int("num_moments")) {
    return absl::FailedPreconditionError(
        Message("ApplyGradients: the momentum is now ", rule.momentum,
                ", but this step was traced with none, and so has no velocities in its state; make "
                "the state and the function again"));
  }
  outputs = rule.Hyperparameters();
  return OkStatus();
}

}  // namespace

void AddHyperparametersOps(OpList& ops) {
  ops.Add("_Hyperparameters", "The numbers that an optimizer holds at the time of the run.")
      .OutputList("values")
      .Attribute("optimizer", AttrKind::kObject)
      .Attribute("num_moments", AttrKind::kInt)
      .Infer([](Inference& s) {
        return s.OutputCopies(UpdateRule::kNumHyperparameters, {DType::kFloat64});
      })
      .NotDifferentiable()
      .def()
      .evaluate = Read;
}

}  // namespace ug
