// The ops that give a function a custom gradient. Only tapes tell them from what they stand for.

#include "core/context/op_builder.h"
#include "core/transforms/batching/custom_rules.h"
#include "core/transforms/forward/custom_tangents.h"
#include "core/transforms/reverse/custom_call.h"
#include "core/transforms/reverse/user_rule.h"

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
    if (!b.Check(ApplyUserRule(b, backward.name(), n, b.num_outputs(), rule))) return;
  }
  // From the results on, only the tensors that the function captured can be reached.
  for (int i = 0; i < b.num_outputs(); ++i) b.Add(n + i, b.upstream(i));
}

void RefuseDerivative(Backward& b) {
  b.Check(absl::UnimplementedError(Message(
      b.op().String("rule"), ": this gradient was not computed by ops from the rule's arguments, ",
      "so its own derivative is unknown; forward mode and higher orders need that")));
}

}  // namespace

void AddCustomGradientOps(OpList& ops) {
  ops.Add("_Detach", "Cuts the path whose gradient _CustomGradient supplies.")
      .Input("input", kAnyDType)
      .Output("output")
      .Infer(SameAsInput)
      .Composite([](Expansion& e) { return Identity(e.input(0)); })
      .NotDifferentiable();

  ops.Add("_CustomGradient", "Takes a function's inputs and then its results; gives the results.")
      .InputList("tensors", kAnyDType, "T", "")
      .OutputList("results")
      .Attribute("backward", AttrKind::kObject)
      .Attribute("num_inputs", AttrKind::kInt)
      .Infer([](Inference& s) {
        for (int i = NumInputs(s.op()); i < s.num_inputs(); ++i) {
          UG_RETURN_IF_ERROR(s.Output(s.spec(i)));
        }
        return OkStatus();
      })
      .Composite([](Expansion& e) {
        for (int i = NumInputs(e.op()); i < e.num_inputs(); ++i) {
          e.Output(Identity(e.input(i)));
        }
      })
      .Gradients(kInputs | kOutputs, CustomGradient)
      .ForwardBy(CustomGradientForward);

  ops.Add("_CustomCall", "Calls a traced function with a custom gradient; gives its residuals too.")
      .InputList("args", kAnyDType, "Tin", "")
      .OutputList("output")
      .Attribute("f", AttrKind::kObject)
      .Attribute("backward", AttrKind::kObject)
      .Attribute("forward_trace", AttrKind::kObject)
      .Attribute("num_inputs", AttrKind::kInt)
      .Attribute("num_results", AttrKind::kInt)
      .Infer([](Inference& s) { return Def<"_Checkpoint">().infer(s); })  // As any call of "f".
      .Composite(ExpandCustomCall)
      .Gradients(kInputs | kOutputs, CustomCallGradient)
      .BatchedBy(BatchCustomCall)
      .ForwardBy(CustomCallForward);

  ops.Add("_OpaqueGradient", "A gradient that depends on `arguments` in a way that no tape saw.")
      .Input("gradient", kAnyDType)
      .InputList("arguments", kAnyDType, "Targuments", "")
      .Output("output")
      .Attribute("rule", AttrKind::kString)
      .Infer(SameAsInput)
      .Composite([](Expansion& e) { return Identity(e.input(0)); })
      .Gradients(kNothing, RefuseDerivative);
}

}  // namespace ug
