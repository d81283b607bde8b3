// Convolutions of images. <Conv(x, w), y> is linear in each of x, w and y, and a family's three ops
// are its derivatives, so the gradient of each op is made of the other two.

#include "core/context/op_builder.h"
#include "core/ops/geometry/extents.h"
#include "core/ops/geometry/window.h"

namespace ug {
namespace {

Status InferForward(Inference& s) {
  UG_ASSIGN_OR_RETURN(const Window window, ConvolutionWindow(s.op(), s.shape(0), s.shape(1)));
  return s.Output(s.dtype(0), window.OutputShape());
}

Status CheckBackprop(const Inference& s, const Window& window) {
  if (Unify(window.OutputShape(), s.shape(2))) return OkStatus();
  return s.Error("out_backprop is ", s.shape(2), ", but the convolution of ", window.InputShape(),
                 " gives ", window.OutputShape());
}

Status InferBackpropInput(Inference& s) {
  UG_ASSIGN_OR_RETURN(Shape input, s.AsShape(0));
  if (input.rank() == 2) {
    // Only the height and the width are given.
    UG_RETURN_IF_ERROR(s.RequireRank(1, 4));
    UG_RETURN_IF_ERROR(s.RequireRank(2, 4));
    const int64_t batch = s.shape(2)[0];
    const int64_t channels = s.shape(1)[2];
    input = ChannelsFirst(s.op()) ? Shape{batch, channels, input[0], input[1]}
                                  : Shape{batch, input[0], input[1], channels};
  }
  UG_ASSIGN_OR_RETURN(const Window window, ConvolutionWindow(s.op(), input, s.shape(1)));
  UG_RETURN_IF_ERROR(CheckBackprop(s, window));
  return s.Output(s.dtype(1), window.InputShape());
}

Status InferBackpropFilter(Inference& s) {
  UG_ASSIGN_OR_RETURN(const Shape filter, s.AsShape(1));
  UG_ASSIGN_OR_RETURN(const Window window, ConvolutionWindow(s.op(), s.shape(0), filter));
  UG_RETURN_IF_ERROR(CheckBackprop(s, window));
  return s.Output(s.dtype(0), filter.ranked() ? filter : Shape::Unknown(4));
}

// Applies the op of the same family as the one being differentiated, with its attributes.
template <OpName dense, OpName depthwise>
Expr Sibling(Backward& b, Operands inputs) {
  return b.Apply(Op(IsDepthwise(b.op()) ? Def<depthwise>() : Def<dense>()).CopyAttrs(b.op()),
                 inputs);
}

Expr Forward(Backward& b, const Expr& x, const Expr& w) {
  return Sibling<"Conv2D", "DepthwiseConv2dNative">(b, {x, w});
}

// The gradients for inputs 0 and 1, which are x and w wherever an op has them.
Expr ForImage(Backward& b, const Expr& w, const Expr& y) {
  return Sibling<"Conv2DBackpropInput", "DepthwiseConv2dNativeBackpropInput">(
      b, {ShapeAs(b.input(0), DType::kInt32), w, y});
}

Expr ForFilter(Backward& b, const Expr& x, const Expr& y) {
  return Sibling<"Conv2DBackpropFilter", "DepthwiseConv2dNativeBackpropFilter">(
      b, {x, ShapeAs(b.input(1), DType::kInt32), y});
}

OpBuilder AddWindowed(OpList& ops, const char* name, const char* summary) {
  return ops.Add(name, summary)
      .Routes(Routing::kMultiplies)
      .Output("output")
      .Attribute("strides", AttrKind::kInts)
      .Attribute("padding", AttrKind::kString)
      .OneOf({"SAME", "VALID", "EXPLICIT"})
      .Attribute("explicit_paddings", Dims())
      .Attribute("data_format", "NHWC")
      .OneOf({"NHWC", "NCHW"})
      .Attribute("dilations", Dims{1, 1, 1, 1});
}

void DefineForward(OpBuilder op) {
  op.Input("input", kFloats)
      .Input("filter", kFloats)
      .Wrapper("input, filter, strides, padding, explicit_paddings, dilations")
      .Infer(InferForward)
      .Gradient(
          kInputs, [](Backward& b) { return ForImage(b, b.input(1), b.upstream()); },
          [](Backward& b) { return ForFilter(b, b.input(0), b.upstream()); });
}

void DefineBackpropInput(OpBuilder op) {
  op.Index("input_sizes", "", DType::kInt32)
      .Input("filter", kFloats)
      .Input("out_backprop", kFloats)
      .Infer(InferBackpropInput)
      .Gradient(
          InputAt(1) | InputAt(2),
          [](Backward& b) { return ForFilter(b, b.upstream(), b.input(2)); },
          [](Backward& b) { return Forward(b, b.upstream(), b.input(1)); });
}

void DefineBackpropFilter(OpBuilder op) {
  op.Input("input", kFloats)
      .Index("filter_sizes", "", DType::kInt32)
      .Input("out_backprop", kFloats)
      .Wrapper("-")
      .Infer(InferBackpropFilter)
      .Gradient(
          InputAt(0) | InputAt(2),
          [](Backward& b) { return ForImage(b, b.upstream(), b.input(2)); },
          [](Backward& b) { return Forward(b, b.input(0), b.upstream()); });
}

}  // namespace

void AddConvolutionOps(OpList& ops) {
  DefineForward(AddWindowed(
      ops, "Conv2D",
      "Correlates [batch, height, width, channels] images with a [height, width, in, out] filter, "
      "in groups if channels is a multiple of in. Strides and dilations have an entry for each "
      "axis of the images, and explicit_paddings a pair."));
  DefineBackpropInput(
      AddWindowed(ops, "Conv2DBackpropInput",
                  "The transposed convolution: Conv2D's gradient for images of shape input_sizes.")
          .Wrapper("input_sizes[], filter, out_backprop, strides, padding, explicit_paddings, "
                   "dilations"));
  DefineBackpropFilter(
      AddWindowed(ops, "Conv2DBackpropFilter", "Conv2D's gradient for the filter."));

  DefineForward(AddWindowed(
      ops, "DepthwiseConv2dNative",
      "Like Conv2D, but correlates each channel with filters of its own. A [height, width, "
      "channels, multiplier] filter gives channels * multiplier channels."));
  DefineBackpropInput(AddWindowed(ops, "DepthwiseConv2dNativeBackpropInput",
                                  "DepthwiseConv2dNative's gradient for the images.")
                          .Wrapper("-"));
  DefineBackpropFilter(AddWindowed(ops, "DepthwiseConv2dNativeBackpropFilter",
                                   "DepthwiseConv2dNative's gradient for the filter."));
}

}  // namespace ug
