// Internal ops for what TensorFlow's graphs have and ours do not: checks, control inputs, defaults,
// hidden state, and ops that we lack.

#include "core/ops/imported.h"

#include "core/context/op_builder.h"
#include "core/graph/control_flow.h"
#include "core/graph/unsupported.h"
#include "core/ops/geometry/sizes.h"

namespace ug {
namespace {

Expr FirstInput(Expansion& e) { return e.input(0); }

Status Refuse(const Op& op) { return RefuseUnsupported({&UnsupportedOf(op)}); }

Status Check(Context& /*host*/, const Op& op, Inputs inputs, Outputs& outputs) {
  UG_RETURN_IF_ERROR(CheckPredicate("Assert", inputs[0]));
  if (!*inputs[0]->data<bool>()) return InvalidArgument(op.String("message"));
  outputs.push_back(inputs[0]->Alias());
  return OkStatus();
}

Status NextSeed(Context& /*host*/, const Op& op, Inputs /*inputs*/, Outputs& outputs) {
  const auto& stream = op.attr("stream").As<SeedStream>();
  outputs.push_back(Tensor::Literal(DType::kInt64, {2}, {stream.key, stream.position++})->Alias());
  return OkStatus();
}

}  // namespace

void AddImportedOps(OpList& ops) {
  ops.Add("_Unsupported", "Stands for a node that cannot run.")
      .InputList("input", kAnyDType, "T", "")
      .OutputList("output")
      .Attribute("node", AttrKind::kObject)
      .Wrapper("-")
      .Infer([](Inference& s) -> Status {
        for (const TensorSpec& spec : UnsupportedOf(s.op()).outputs)
          UG_RETURN_IF_ERROR(s.Output(spec));
        return OkStatus();
      })
      .Gradients(kNothing, [](Backward& b) { b.Fail(Refuse(b.op())); })
      .def()
      .evaluate = [](Context&, const Op& op, Inputs, Outputs&) { return Refuse(op); };

  ops.Add("_Assert", "Fails with `message` unless the condition holds, and passes it on.")
      .Index("condition", "", DType::kBool)
      .Output("output")
      .Attribute("message", AttrKind::kString)
      .Wrapper("-")
      .Stateful()
      .Infer([](Inference& s) { return s.Output(DType::kBool, {}); })
      .NotDifferentiable()
      .def()
      .evaluate = Check;

  ops.Add("_After", "Identity that makes the others needed wherever it is, as control inputs do.")
      .Input("input", kAnyDType)
      .InputList("others", kAnyDType, "", "")
      .Output("output")
      .Wrapper("-")
      .Infer([](Inference& s) { return PassOn(s, 0); })
      .Composite(FirstInput);

  ops.Add("_Default", "Identity that may be fed whatever `shape` covers.")
      .Input("input", kDense)
      .Output("output")
      .Attribute("shape", AttrKind::kObject)
      .Wrapper("-")
      .Infer([](Inference& s) {
        return s.Output(s.dtype(0), Relax(s.op().attr("shape").As<Box<Shape>>().value, s.shape(0)));
      })
      .Composite(FirstInput);

  ops.Add("_NextSeed", "A seed for a stateless random op that differs in every run.")
      .Output("output")
      .Attribute("stream", AttrKind::kObject)
      .Wrapper("-")
      .Stateful()
      .Infer([](Inference& s) { return s.Output(DType::kInt64, {2}); })
      .NotDifferentiable()
      .def()
      .evaluate = NextSeed;
}

}  // namespace ug
