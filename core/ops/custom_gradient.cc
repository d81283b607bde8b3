// The two marks that give a function a custom gradient. Only tapes tell them from Identity.

#include "core/autodiff/custom_gradient.h"

#include "core/context/op_builder.h"

namespace ug {
namespace {

int NumInputs(const Op& op) { return static_cast<int>(op.Int("num_inputs")); }

void CustomGradient(Backward& b) {
  const int n = NumInputs(b.op());
  bool wanted = false;
  for (int i = 0; i < n; ++i) wanted = wanted || b.wants(i);
  if (wanted) {
    const auto& backward = b.op().attr("backward").As<Function>();
    const auto rule = [&](Context& context, Inputs arguments, Outputs& gradients) {
      return backward.Call(context, arguments, gradients);
    };
    if (!b.Check(ApplyUserRule(b, backward.name(), n, rule))) return;
  }
  // From the results on, only the tensors that the function captured can be reached.
  for (int i = 0; i < b.num_outputs(); ++i) b.Add(n + i, b.upstream(i));
}

}  // namespace

void AddCustomGradientOps(OpList& ops) {
  ops.Add("_Detach", "An input of a function whose gradient _CustomGradient supplies.")
      .Input("input", kAnyDType)
      .Output("output")
      .Wrapper("-")
      .Infer(SameAsInput)
      .Composite([](Expansion& e) { return Apply<"Identity">({e.input(0)}); })
      .NotDifferentiable();

  ops.Add("_CustomGradient", "Takes a function's inputs and then its results; gives the results.")
      .InputList("tensors", kAnyDType, "T", "")
      .OutputList("results")
      .Attribute("backward", AttrKind::kObject)
      .Attribute("num_inputs", AttrKind::kInt)
      .Wrapper("-")
      .Infer([](Inference& s) {
        for (int i = NumInputs(s.op()); i < s.num_inputs(); ++i) {
          UG_RETURN_IF_ERROR(s.Output(s.spec(i)));
        }
        return OkStatus();
      })
      .Composite([](Expansion& e) {
        for (int i = NumInputs(e.op()); i < e.num_inputs(); ++i) {
          e.Output(Apply<"Identity">({e.input(i)}));
        }
      })
      .Gradients(kInputs | kOutputs, CustomGradient);
}

}  // namespace ug
