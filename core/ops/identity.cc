// Ops that stand for a value or pass one on.

#include "core/context/op_builder.h"
#include "core/ops/geometry/sizes.h"

namespace ug {

void AddIdentityOps(OpList& ops) {
  ops.Add("Const", "A constant. `UG_NewTensor` makes one in a trace.")
      .Output("output")
      .Attribute("value", AttrKind::kTensor)
      .Wrapper("-")
      .Kind(OpKind::kConstant)
      .Infer([](Inference& s) {
        return s.OutputValue(TensorRef(const_cast<Tensor*>(&s.op().attr("value").As<Tensor>())));
      })
      .NotDifferentiable();

  ops.Add("Placeholder", "An input of a graph. `UG_AddParameter` makes one.")
      .Output("output")
      .Wrapper("-")
      .Kind(OpKind::kParameter)
      .Infer([](Inference& s) { return s.Error("is made by UG_AddParameter, and cannot be run"); })
      .NotDifferentiable();

  ops.Add("Identity", "The same elements under a fresh identity.")
      .Input("input", kAnyDType)
      .Output("output")
      .Kind(OpKind::kIdentity)
      .Infer(SameAsInput)
      .Gradient(kNothing, [](Backward& b) { return b.upstream(); })
      .Routes(Routing::kMoves)
      .Bounded(BoundsOfInput);

  ops.Add("IdentityN", "Identity of each of any number of tensors.")
      .InputList("input", kAnyDType, "T", "")
      .OutputList("output")
      .Infer([](Inference& s) { return PassOn(s, s.num_inputs()); })
      .Composite([](Expansion& e) {
        for (int i = 0; i < e.num_inputs(); ++i) e.Output(Identity(e.input(i)));
      });

  ops.Add("StopGradient", "Identity that no gradient flows back through.")
      .Input("input", kAnyDType)
      .Output("output")
      .Kind(OpKind::kIdentity)
      .Infer(SameAsInput)
      .NotDifferentiable();
}

}  // namespace ug
