// Convolution over one to three spatial axes. The primitive computes any one of the input, the
// filter and the output from the other two, so its gradients are that primitive again.

#include "core/context/op_builder.h"
#include "core/ops/batching/rules.h"
#include "core/ops/geometry/vectors.h"
#include "core/ops/geometry/window.h"

namespace ug {
namespace {

Status InferConvGeneral(Inference& s) {
  const ConvolutionPart computed = ComputedPart(s.op());
  Shape result;
  if (computed != kOutputPart) {
    UG_ASSIGN_OR_RETURN(result, s.AsShape(2));
  }
  UG_ASSIGN_OR_RETURN(const Window window, GeneralWindow(s.op(), s.shape(0), s.shape(1), result));
  if (computed == kOutputPart) return s.Output(s.dtype(0), window.OutputShape());
  UG_RETURN_IF_ERROR(RequireOutputShape(s, 1, window));
  return s.Output(s.dtype(0), result.ranked() ? result : Shape::Unknown(window.spatial_rank + 2));
}

// The upstream gradient takes the place of the result, and operand i becomes the result.
Expr ConvGradient(Backward& b, int i) {
  const ConvolutionPart computed = ComputedPart(b.op());
  const auto part_of = [&](int k) { return static_cast<ConvolutionPart>(k + (k >= computed)); };
  ConvolutionParts parts;
  parts[computed] = b.upstream();
  parts[part_of(1 - i)] = b.input(1 - i);
  if (part_of(i) != kOutputPart) parts[part_of(i)] = ShapeOf(b.input(i));
  return Convolve(b.op(), part_of(i), parts);
}

Expr ExpandConv(Expansion& e) {
  const Expr x = e.input(0), filter = e.input(1);
  if (!e.Check(ConvolutionWindow(e.op(), x.shape(), filter.shape()).status())) return {};
  return Convolve(e.op(), kOutputPart, {x, filter});
}

Status CheckTransposed(const Op& op, const Window& window, const Shape& input,
                       const Shape& filter) {
  const int n = window.spatial_rank;
  const int64_t groups = op.Int("groups");
  if (!input.MayHaveRank(n + 2) || !Unify(input[-1], filter[-1])) {
    return op.Error("the input must have rank ", n + 2, " and the filter's last size, but is ",
                    input, ", and the filter is ", filter);
  }
  if (groups < 1 || groups > INT32_MAX || (filter[-1] != kUnknown && filter[-1] % groups != 0)) {
    return op.Error("groups is ", groups, ", but must divide the last size of the filter, ",
                    filter);
  }
  const Dims& extra = op.Ints("output_padding");
  const bool same = op.String("padding") == "SAME";
  for (int i = 0; i < extra.size(); ++i) {
    if (extra.size() == n && extra[i] >= 0 && extra[i] < (same ? 1 : window.axis(i).stride))
      continue;
    return op.Error("output_padding is ", extra, ", but each spatial axis must have ",
                    same ? "0 if padding is SAME" : "from 0 to less than its stride",
                    "; strides is ", op.Ints("strides"));
  }
  return OkStatus();
}

Expr ExpandConvTranspose(Expansion& e) {
  const Op& op = e.op();
  const Expr x = e.input(0), filter = e.input(1);
  const StatusOr<Window> window = ConvolutionWindow(op, Shape::Unknown(), filter.shape());
  if (!e.Check(window.status()) ||
      !e.Check(CheckTransposed(op, *window, x.shape(), filter.shape()))) {
    return {};
  }
  const int n = window->spatial_rank;
  const Dims &pads = op.Ints("explicit_paddings"), &extra = op.Ints("output_padding");
  const std::vector<Expr> taps = Entries(ShapeOf(filter), n + 2);
  std::vector<Expr> sizes = Entries(ShapeOf(x), n + 2);
  for (int i = 0; i < n; ++i) {
    const WindowAxis& axis = window->axis(i);
    Expr& size = sizes[i + 1];
    size = size * e.Int(axis.stride);
    if (op.String("padding") == "SAME") continue;
    // (size - 1) * stride + (taps - 1) * dilation + 1, less the padding.
    const int64_t cut = pads.empty() ? 0 : pads[2 * i] + pads[2 * i + 1];
    size = Plus(size + taps[i] * e.Int(axis.dilation),
                1 - axis.stride - axis.dilation - cut + (extra.empty() ? 0 : extra[i]));
    if (const std::optional<Dims> known = size.Ints(); known && known->front() < 0) {
      return e.Error("the result would have the size ", known->front(), ": the input is ",
                     x.shape(), ", the filter is ", filter.shape(), ", explicit_paddings is ",
                     pads);
    }
  }
  sizes.back() = taps[n] * e.Int(op.Int("groups"));
  return Convolve(op, kInputPart, {Vector(sizes), filter, x});
}

OpBuilder AddConvolution(OpList& ops, const char* name, const char* first, const char* second,
                         const char* summary) {
  return ops.Add(name, summary)
      .Input(first, kFloats)
      .Input(second, kFloats)
      .Output("output")
      .Attribute("strides", AttrKind::kInts)
      .Attribute("padding", AttrKind::kString)
      .OneOf({"SAME", "VALID", "EXPLICIT"})
      .Attribute("explicit_paddings", Dims())
      .Attribute("dilations", Dims());
}

}  // namespace

void AddConvolutionOps(OpList& ops) {
  AddConvolution(ops, "ConvGeneral", "lhs", "rhs",
                 "The primitive of all convolutions. It computes ConvND's output from its input "
                 "and filter, the input's gradient from the filter and the output's, or the "
                 "filter's gradient from the input and the output's. `sizes` is the shape of "
                 "either gradient, and is otherwise not read.")
      .Index("sizes", "Tshape")
      .Attribute("computes", "output")
      .OneOf({"input", "filter", "output"})
      .Wrapper("-")
      .Infer(InferConvGeneral)
      .Gradient(
          InputAt(0) | InputAt(1), [](Backward& b) { return ConvGradient(b, 0); },
          [](Backward& b) { return ConvGradient(b, 1); })
      .Routes(Routing::kMultiplies)
      .BatchedBy(BatchConvolution);

  AddConvolution(ops, "ConvND", "input", "filter",
                 "Correlates [batch, sizes..., channels] images with a [taps..., in, out] filter, "
                 "in groups if channels is a multiple of in. Strides and dilations have an entry "
                 "for each of the 1 to 3 spatial axes, and explicit_paddings a pair. Without "
                 "dilations the taps are adjacent.")
      .Composite(ExpandConv);

  AddConvolution(ops, "ConvTransposeND", "input", "filter",
                 "The transpose of ConvND with the same attributes and filter, which here is "
                 "[taps..., out / groups, in]. A size becomes size * stride if padding is SAME, "
                 "and otherwise the least that ConvND takes to it, plus that axis's "
                 "output_padding.")
      .Attribute("output_padding", Dims())
      .Attribute("groups", 1)
      .Composite(ExpandConvTranspose);
}

}  // namespace ug
