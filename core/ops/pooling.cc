// Maxima and means over windows of images. Each gradient op is linear in `grad`, so that its own
// gradient is its transpose, which is here too.

#include <limits>

#include "core/context/op_builder.h"
#include "core/ops/geometry/extents.h"
#include "core/ops/geometry/window.h"

namespace ug {
namespace {

Status InferPool(Inference& s) {
  UG_ASSIGN_OR_RETURN(const Window window, PoolWindow(s.op(), s.shape(0)));
  return s.Output(s.dtype(0), window.OutputShape());
}

Status RequireShape(const Inference& s, int i, const Shape& shape) {
  if (Unify(s.shape(i), shape)) return OkStatus();
  return s.Error(s.name(i), " is ", s.shape(i), ", but must be ", shape);
}

Status InferMaxPoolGradient(Inference& s) {
  UG_ASSIGN_OR_RETURN(const Window window, PoolWindow(s.op(), s.shape(0)));
  Shape from = window.OutputShape();
  Shape to = window.InputShape();
  UG_RETURN_IF_ERROR(RequireShape(s, 1, from));
  if (s.op().Is("MaxPoolGradGrad")) std::swap(from, to);
  UG_RETURN_IF_ERROR(RequireShape(s, 2, from));
  return s.Output(s.dtype(0), std::move(to));
}

Status InferAvgPoolGrad(Inference& s) {
  UG_ASSIGN_OR_RETURN(const Shape input, s.AsShape(0));
  UG_ASSIGN_OR_RETURN(const Window window, PoolWindow(s.op(), input));
  UG_RETURN_IF_ERROR(RequireShape(s, 1, window.OutputShape()));
  return s.Output(s.dtype(1), window.InputShape());
}

template <OpName name>
Op SameWindow(const Backward& b) {
  return Op(Def<name>()).CopyAttrs(b.op());
}

Expr MaxPoolGradGradient(Backward& b) {
  Op op = SameWindow<"MaxPoolGradGrad">(b);
  if (op.String("padding") != "EXPLICIT") {
    return b.Apply(op, {b.input(0), b.input(1), b.upstream()});
  }
  // MaxPoolGradGrad has no explicit padding, so its operands get theirs beforehand.
  const Expr paddings = b.Ints(b.op().Ints("explicit_paddings"), {4, 2});
  const Expr lowest = ScalarLike(b.input(0), -std::numeric_limits<double>::infinity());
  return b.Apply(op.Set("padding", "VALID"), {Apply<"PadV2">({b.input(0), paddings, lowest}),
                                              b.input(1), Apply<"Pad">({b.upstream(), paddings})});
}

enum class Padding { kImplicit, kMayBeExplicit };

OpBuilder AddPool(OpList& ops, const char* name, Padding padding, const char* summary) {
  OpBuilder op = ops.Add(name, summary)
                     .Output("output")
                     .Wrapper("-")
                     .Attribute("ksize", AttrKind::kInts)
                     .Attribute("strides", AttrKind::kInts)
                     .Attribute("padding", AttrKind::kString)
                     .OneOf({"SAME", "VALID"});
  if (padding == Padding::kMayBeExplicit) {
    op.OneOf({"SAME", "VALID", "EXPLICIT"}).Attribute("explicit_paddings", Dims());
  }
  return op.Attribute("data_format", "NHWC").OneOf({"NHWC", "NCHW"});
}

// Where the maxima are does not change with a small change of the images.
OpBuilder WithMaxima(OpBuilder op) {
  return op.Index("orig_input", "T", kFloats)
      .Index("orig_output", "T", kFloats)
      .Input("grad", kFloats)
      .Infer(InferMaxPoolGradient);
}

}  // namespace

void AddPoolingOps(OpList& ops) {
  AddPool(ops, "MaxPool", Padding::kMayBeExplicit,
          "The largest element of each window of [batch, height, width, channels] images. ksize "
          "and strides have an entry for each axis, and explicit_paddings a pair.")
      .Input("input", kFloats)
      .Wrapper("input, ksize, strides, padding, explicit_paddings")
      .Infer(InferPool)
      .Gradient(
          kInputs | kOutputs,
          [](Backward& b) {
            return b.Apply(SameWindow<"MaxPoolGrad">(b), {b.input(), b.output(), b.upstream()});
          })
      .Routes(Routing::kSelects);

  WithMaxima(AddPool(ops, "MaxPoolGrad", Padding::kMayBeExplicit,
                     "MaxPool's gradient: adds grad at the first maximum of each window."))
      .Gradient(InputAt(0) | InputAt(1), MaxPoolGradGradient)
      .Routes(Routing::kSelects);

  WithMaxima(AddPool(ops, "MaxPoolGradGrad", Padding::kImplicit,
                     "MaxPoolGrad's gradient: reads grad at the first maximum of each window."))
      .Gradient(
          InputAt(0) | InputAt(1),
          [](Backward& b) {
            return b.Apply(SameWindow<"MaxPoolGrad">(b), {b.input(0), b.input(1), b.upstream()});
          })
      .Routes(Routing::kSelects);

  AddPool(ops, "AvgPool", Padding::kImplicit,
          "The mean of each window of [batch, height, width, channels] images, in which padding "
          "does not count. ksize and strides have an entry for each axis.")
      .Input("value", kFloats)
      .Wrapper("value, ksize, strides, padding")
      .Infer(InferPool)
      .Gradient(kNothing,
                [](Backward& b) {
                  return b.Apply(SameWindow<"AvgPoolGrad">(b),
                                 {ShapeAs(b.input(), DType::kInt32), b.upstream()});
                })
      .Routes(Routing::kSelects);

  AddPool(ops, "AvgPoolGrad", Padding::kImplicit,
          "AvgPool's gradient: shares grad out over each window.")
      .Index("orig_input_shape", "", DType::kInt32)
      .Input("grad", kFloats)
      .Infer(InferAvgPoolGrad)
      .Gradient(kNothing,
                [](Backward& b) { return b.Apply(SameWindow<"AvgPool">(b), {b.upstream()}); })
      .Routes(Routing::kSelects);
}

}  // namespace ug
