// TensorFlow's names for convolution and pooling, as composites of the three primitives.

#include "core/ops/window_families.h"

#include <numeric>

#include "core/context/op_builder.h"
#include "core/ops/geometry/vectors.h"
#include "core/ops/geometry/window.h"

namespace ug {
namespace {

// One op of a family. Operand i of a convolution is part i, or the shape of that if it is computed.
struct Member {
  bool Is(WindowKind kind) const { return family.kind == kind; }
  bool pools() const { return Is(WindowKind::kMaximum) || Is(WindowKind::kMean); }
  bool flat() const { return family.spatial_rank == 2; }

  const WindowFamily& family;
  ConvolutionPart part;
};

Status InferConvolution(Inference& s, Member m) {
  Shape shapes[] = {s.shape(0), s.shape(1)};
  if (m.part != kOutputPart) {
    UG_ASSIGN_OR_RETURN(shapes[m.part], s.AsShape(m.part));
  }
  auto& [input, filter] = shapes;
  if (m.part == kInputPart && m.flat() && input.rank() == 2) {
    // Only the height and the width are given.
    UG_RETURN_IF_ERROR(s.RequireRank(1, 4));
    UG_RETURN_IF_ERROR(s.RequireRank(2, 4));
    const int64_t batch = s.shape(2)[0];
    input = ChannelsFirst(s.op()) ? Shape{batch, filter[2], input[0], input[1]}
                                  : Shape{batch, input[0], input[1], filter[2]};
  }
  UG_ASSIGN_OR_RETURN(const Window window,
                      ConvolutionWindow(s.op(), input, filter, m.Is(WindowKind::kDepthwise)));
  if (m.part == kOutputPart) return s.Output(s.dtype(0), window.OutputShape());
  UG_RETURN_IF_ERROR(RequireOutputShape(s, 2, window));
  if (m.part == kInputPart) return s.Output(s.dtype(2), window.InputShape());
  return s.Output(s.dtype(2), filter.ranked() ? filter : Shape::Unknown(window.spatial_rank + 2));
}

Status InferPool(Inference& s, Member m) {
  Shape images = s.shape(0);
  if (!IsFloat(s.dtype(0))) {
    UG_ASSIGN_OR_RETURN(images, s.AsShape(0));
  }
  UG_ASSIGN_OR_RETURN(const Window window, PoolWindow(s.op(), images));
  Shape from = window.InputShape(), to = window.OutputShape();
  if (m.part != kOutputPart) UG_RETURN_IF_ERROR(RequireShape(s, 1, to));
  if (m.part == kInputPart) std::swap(from, to);
  const int last = s.num_inputs() - 1;
  UG_RETURN_IF_ERROR(RequireShape(s, last, from));
  return s.Output(s.dtype(last), std::move(to));
}

// Moves the channels of images, or of their shape, to the end or back, if the op has them first.
Expr MoveChannels(Expansion& e, Member m, const Expr& x, bool back = false) {
  if (!ChannelsFirst(e.op())) return x;
  Dims order(m.family.spatial_rank + 2);
  std::iota(order.begin(), order.end(), 0);
  std::rotate(order.begin() + 1, back ? order.end() - 1 : order.begin() + 2, order.end());
  return IsFloat(x.dtype()) ? Transpose(x, e.Ints(order))
                            : Apply<"GatherV2">({x, e.Ints(order), e.Int(0)});
}

// The shape of the images, of which input_sizes may hold only the height and the width.
Expr AllInputSizes(Expansion& e) {
  const Expr sizes = Cast(e.input(0), DType::kInt64);
  const Expr others =
      Vector({Entries(ShapeOf(e.input(2)), 4)[0], Entries(ShapeOf(e.input(1)), 4)[2]});
  const Expr order = Select(Equal(SizeOf(sizes), e.Int(2)),
                            ChannelsFirst(e.op()) ? e.Ints({2, 3, 0, 1}) : e.Ints({2, 0, 1, 3}),
                            e.Ints({0, 1, 2, 3}));
  return Apply<"GatherV2">({Apply<"ConcatV2">({sizes, others, e.Int(0)}), order, e.Int(0)});
}

// A depthwise convolution has a group for each channel.
Expr Depthwise(Expansion& e, ConvolutionPart computed, ConvolutionParts parts) {
  const auto sizes_of = [&](ConvolutionPart part) {
    return Entries(part == computed ? parts[part] : ShapeOf(parts[part]), 4);
  };
  // With the images' own count of channels, a filter that is made for another fails to reshape.
  const std::vector<Expr> taps = sizes_of(kFilterPart);
  const Expr grouped = Vector({taps[0], taps[1], e.Int(1), sizes_of(kInputPart)[3] * taps[3]});
  parts[kFilterPart] = computed == kFilterPart ? grouped : Reshape(e.input(1), grouped);
  const Expr result = Convolve(e.op(), computed, parts);
  return computed == kFilterPart ? Reshape(result, e.input(1)) : result;
}

Expr ExpandConvolution(Expansion& e, Member m) {
  const bool partial = m.part == kInputPart && m.flat() && e.input(0).shape() != Shape{4};
  ConvolutionParts parts = {MoveChannels(e, m, partial ? AllInputSizes(e) : e.input(0)),
                            e.input(1)};
  if (m.part != kOutputPart) parts[kOutputPart] = MoveChannels(e, m, e.input(2));
  const Expr result = m.Is(WindowKind::kDepthwise) ? Depthwise(e, m.part, std::move(parts))
                                                   : Convolve(e.op(), m.part, parts);
  return m.part == kFilterPart ? result : MoveChannels(e, m, result, /*back=*/true);
}

Expr ExpandPool(Expansion& e, Member m) {
  const bool mean = m.Is(WindowKind::kMean), forward = m.part == kOutputPart;
  const Expr first = MoveChannels(e, m, e.input(0));
  const Expr values = forward ? first : MoveChannels(e, m, e.input(e.num_inputs() - 1));
  Op op = WithWindowOf(mean ? Def<"AvgPoolGeneral">() : Def<"MaxPoolGeneral">(), e.op());
  const Expr result = e.Apply(op.Set("transpose", m.part == kInputPart),
                              {mean && forward ? ShapeOf(first) : first, values});
  return MoveChannels(e, m, result, /*back=*/true);
}

// Declares the inputs, and returns their part of the wrapper's parameters if there is a wrapper.
std::string AddInputs(OpBuilder& op, Member m) {
  const bool mean = m.Is(WindowKind::kMean);
  if (m.pools() && m.part == kOutputPart) {
    return op.Input(mean && m.flat() ? "value" : "input", kFloats).def().inputs[0].name + ", ksize";
  }
  if (mean) {
    op.Index("orig_input_shape", "", DType::kInt32).Input("grad", kFloats);
  } else if (m.pools()) {
    op.Index("orig_input", "T", kFloats).Index("orig_output", "T", kFloats).Input("grad", kFloats);
  } else if (m.part == kOutputPart) {
    op.Input("input", kFloats).Input("filter", kFloats);
    return "input, filter";
  } else if (m.part == kFilterPart) {
    op.Input("input", kFloats)
        .Index("filter_sizes", "", DType::kInt32)
        .Input("out_backprop", kFloats);
  } else {
    op.Index("input_sizes", m.flat() ? "" : "Tshape", m.flat() ? DType::kInt32 : kIndices);
    op.Input("filter", kFloats).Input("out_backprop", kFloats);
    if (m.Is(WindowKind::kConvolution)) return "input_sizes[], filter, out_backprop";
  }
  return "";
}

std::string SummaryOf(Member m) {
  const auto& names = m.family.ops;
  if (m.part == kOutputPart) return m.family.summary;
  if (m.Is(WindowKind::kMaximum) && m.part == kFilterPart) {
    return Message(names[kInputPart],
                   "'s gradient: reads grad at the first maximum of each window.");
  }
  return Message(names[kOutputPart], "'s gradient",
                 m.Is(WindowKind::kMaximum) ? ": adds grad at the first maximum of each window."
                 : m.Is(WindowKind::kMean)  ? ": shares grad out over each window."
                 : m.part == kFilterPart
                     ? " for the filter."
                     : " for images of shape input_sizes: the transposed convolution.");
}

void Define(OpList& ops, Member m) {
  OpBuilder op = ops.Add(m.family.ops[m.part], SummaryOf(m).c_str()).Output("output");
  const std::string inputs = AddInputs(op, m);
  std::string attributes = ", strides, padding";
  if (m.pools()) op.Attribute("ksize", AttrKind::kInts);
  op.Attribute("strides", AttrKind::kInts).Attribute("padding", AttrKind::kString);
  if (m.flat() && (!m.pools() || (m.Is(WindowKind::kMaximum) && m.part != kFilterPart))) {
    op.OneOf({"SAME", "VALID", "EXPLICIT"}).Attribute("explicit_paddings", Dims());
    attributes += ", explicit_paddings";
  } else {
    op.OneOf({"SAME", "VALID"});
  }
  const char* channels_last = m.flat() ? "NHWC" : "NDHWC";
  op.Attribute("data_format", channels_last).OneOf({channels_last, m.flat() ? "NCHW" : "NCDHW"});
  if (!m.pools()) {
    op.Attribute("dilations", Dims(m.family.spatial_rank + 2, 1));
    attributes += ", dilations";
  }
  op.Wrapper(inputs.empty() ? "-" : (inputs + attributes).c_str());
  op.def().infer = [m](Inference& s) {
    return m.pools() ? InferPool(s, m) : InferConvolution(s, m);
  };
  op.def().expand = [m](Expansion& e) {
    e.Output(m.pools() ? ExpandPool(e, m) : ExpandConvolution(e, m));
  };
}

}  // namespace

void AddWindowFamiliesOps(OpList& ops) {
  for (const WindowFamily& family : kWindowFamilies) {
    for (const ConvolutionPart part : {kOutputPart, kInputPart, kFilterPart}) {
      if (family.ops[part] != nullptr) Define(ops, {family, part});
    }
  }
}

}  // namespace ug
