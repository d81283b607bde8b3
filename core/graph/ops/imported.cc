// Internal ops for what TensorFlow's graphs have and ours do not: checks, control inputs, defaults,
// hidden state, gradients that a file overrides or forbids, and ops that we lack.

#include "core/graph/ops/imported.h"

#include <algorithm>

#include "core/context/op_builder.h"
#include "core/graph/control_flow.h"
#include "core/graph/unsupported.h"
#include "core/ops/batching/rules.h"
#include "core/ops/geometry/sizes.h"
#include "core/tensor/print.h"

namespace ug {
namespace {

Expr FirstInput(Expansion& e) { return e.input(0); }

Status Refuse(const Op& op) { return RefuseUnsupported({&UnsupportedOf(op)}); }

Status Check(Evaluator& /*evaluator*/, const Op& op, Inputs inputs, Outputs& outputs) {
  UG_RETURN_IF_ERROR(CheckPredicate("Assert", inputs[0]));
  if (*inputs[0]->data<bool>()) {
    outputs.push_back(inputs[0]->Alias());
    return OkStatus();
  }
  std::string message = op.String("message");
  for (int i = 1; i < inputs.size(); ++i) {
    message += (i == 1 ? " " : " and ") + FormatElements(*inputs[i], true);
  }
  return InvalidArgument(message);
}

// Input 0, after an `_Assert` that all of `conditions` hold.
Expr Asserted(Expansion& e, const Expr& conditions, Inputs shown) {
  std::vector<Expr> operands = {Apply<"All">({Reshape(conditions, e.Ints({-1})), e.Int(0)})};
  for (Tensor* tensor : shown) operands.emplace_back(e, tensor);
  const Expr check = Apply<"_Assert">(operands, {{"message", e.op().attr("message")}});
  return Apply<"_After">({e.input(0), check});
}

Expr Require(Expansion& e) {
  const Tensor* known = e.inputs()[1]->value();
  const bool holds =
      known != nullptr &&
      std::ranges::count(known->data<bool>(), known->data<bool>() + known->size(), false) == 0;
  return holds ? e.input(0) : Asserted(e, e.input(1), e.inputs().subspan(2));
}

const GradientOverride& OverrideOf(const Op& op) {
  return op.attr("override").As<Box<GradientOverride>>().value;
}

void OutputFirst(Expansion& e, int count) {
  for (int i = 0; i < count; ++i) e.Output(e.input(i));
}

Status NextSeed(Evaluator& /*evaluator*/, const Op& op, Inputs /*inputs*/, Outputs& outputs) {
  const auto& stream = op.attr("stream").As<SeedStream>();
  outputs.push_back(Tensor::Literal(DType::kInt64, {2}, {stream.key, stream.position++})->Alias());
  return OkStatus();
}

void AddChecks(OpList& ops) {
  ops.Add("_Assert",
          "Passes on a condition that holds. Otherwise it fails, with `message` and the elements "
          "of the tensors that are `shown`.")
      .Index("condition", "", DType::kBool)
      .InputList("shown", kDense, "T", "")
      .Output("output")
      .Attribute("message", AttrKind::kString)
      .Stateful()
      .Infer([](Inference& s) { return s.Output(DType::kBool, {}); })
      .NotDifferentiable()
      .def()
      .evaluate = Check;

  ops.Add("_Require",
          "Identity that fails as _Assert does unless all the conditions hold. A plan that knows "
          "them keeps none of it.")
      .Input("input", kAnyDType)
      .Index("conditions", "", DType::kBool)
      .InputList("shown", kDense, "U", "")
      .Output("output")
      .Attribute("message", AttrKind::kString)
      .Infer([](Inference& s) { return PassOn(s, 1); })
      .Composite(Require)
      .Gradients(kNothing, [](Backward& b) { b.Add(0, b.upstream()); })
      .Routes(Routing::kMoves)
      .Bounded(BoundsOfInput)
      .BatchedBy(BatchPassingOn);

  ops.Add("_CheckNumerics", "Identity that fails on a NaN or an infinity, also in its gradient.")
      .Input("input", kFloats)
      .Output("output")
      .Attribute("message", AttrKind::kString)
      .Stateful()
      .Infer(SameAsInput)
      .Composite([](Expansion& e) { return Asserted(e, IsFinite(e.input(0)), {}); })
      .Gradient(kNothing,
                [](Backward& b) {
                  return Apply<"_CheckNumerics">(
                      {b.upstream()},
                      {{"message", b.op().String("message") + " (in its gradient)"}});
                })
      .Reach([](Backward& b, int /*i*/) { return b.reach(); })
      .BatchedBy(BatchPassingOn);
}

void AddGradientMarks(OpList& ops) {
  ops.Add("_PreventGradient",
          "IdentityN, where a gradient from any output to any input fails with `message`.")
      .InputList("input", kAnyDType, "T", "")
      .OutputList("output")
      .Attribute("message", AttrKind::kString)
      .Infer([](Inference& s) { return PassOn(s, s.num_inputs()); })
      .Composite([](Expansion& e) { OutputFirst(e, e.num_inputs()); })
      .Gradients(kNothing,
                 [](Backward& b) { b.Fail(absl::UnimplementedError(b.op().String("message"))); })
      .BatchedBy(BatchPassingOn);

  ops.Add("_WithGradient", "Passes on a node's results, with the gradient of a GradientOverride.")
      .InputList("input", kAnyDType, "T", "")
      .OutputList("output")
      .Attribute("override", AttrKind::kObject)
      .Infer([](Inference& s) { return PassOn(s, OverrideOf(s.op()).num_results); })
      .Composite([](Expansion& e) { OutputFirst(e, OverrideOf(e.op()).num_results); })
      .Gradients(kInputs, [](Backward& b) { OverrideOf(b.op()).rule(b); });
}

}  // namespace

void AddImportedOps(OpList& ops) {
  ops.Add("_Unsupported", "Stands for a node that cannot run.")
      .InputList("input", kAnyDType, "T", "")
      .OutputList("output")
      .Attribute("node", AttrKind::kObject)
      .Infer([](Inference& s) -> Status {
        for (const TensorSpec& spec : UnsupportedOf(s.op()).outputs)
          UG_RETURN_IF_ERROR(s.Output(spec));
        return OkStatus();
      })
      .Gradients(kNothing, [](Backward& b) { b.Fail(Refuse(b.op())); })
      .def()
      .evaluate = [](Evaluator&, const Op& op, Inputs, Outputs&) { return Refuse(op); };

  AddChecks(ops);
  AddGradientMarks(ops);

  ops.Add("_After", "Identity that makes the others needed wherever it is, as control inputs do.")
      .Input("input", kAnyDType)
      .InputList("others", kAnyDType, "", "")
      .Output("output")
      .Infer([](Inference& s) { return PassOn(s, 1); })
      .Composite(FirstInput);

  ops.Add("_Default", "Identity that may be fed whatever `shape` covers.")
      .Input("input", kDense)
      .Output("output")
      .Attribute("shape", AttrKind::kObject)
      .Infer([](Inference& s) {
        return s.Output(s.dtype(0), Relax(s.op().attr("shape").As<Box<Shape>>().value, s.shape(0)));
      })
      .Composite(FirstInput);

  ops.Add("_NextSeed", "A seed for a stateless random op that differs in every run.")
      .Output("output")
      .Attribute("stream", AttrKind::kObject)
      .Stateful()
      .Infer([](Inference& s) { return s.Output(DType::kInt64, {2}); })
      .NotDifferentiable()
      .def()
      .evaluate = NextSeed;
}

}  // namespace ug
