// Takes the primitives of convolution and pooling to what TensorFlow's CPU kernels accept. They
// have two or three spatial axes, with the channels last. Only Conv2D knows dilations and groups,
// and the depthwise kernels want equal strides. Padding is explicit in some of the 2-d ops alone.

#include <cmath>

#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/sizes.h"
#include "core/ops/geometry/vectors.h"
#include "core/ops/geometry/window.h"
#include "core/ops/window_families.h"
#include "formats/graphdef/export/stock_ops.h"

namespace ug::graphdef {
namespace {

using enum WindowKind;

// A primitive, to be changed and then emitted, with its operands in TensorFlow's order. The mean
// has no filter, and in its place the maximum has the images that choose. See also
// WindowFamily::ops.
struct Call {
  explicit Call(Expansion& expansion) : e(expansion), op(WithWindowOf(e.op().def(), e.op())) {
    if (op.Is("ConvGeneral")) {
      computed = ComputedPart(op);
      for (int i = 0; i < 3; ++i) parts[i] = e.input(i == computed ? 2 : i - (i > computed));
      return;
    }
    kind = op.Is("MaxPoolGeneral") ? kMaximum : kMean;
    computed = op.Bool("transpose") ? kInputPart : kOutputPart;
    if (kind == kMaximum) parts[kFilterPart] = e.input(0);
    if (transposed()) parts[kInputPart] = kind == kMean ? e.input(0) : ShapeOf(e.input(0));
    parts[transposed() ? kOutputPart : kInputPart] = e.input(1);
  }

  int spatial_rank() const { return op.Ints("strides").size(); }
  bool transposed() const { return computed == kInputPart; }
  const Expr& values() const { return parts[transposed() ? kOutputPart : kInputPart]; }
  // Whether a maximum moves anything but the images themselves.
  bool picks() const {
    return kind == kMaximum && values().tensor() != parts[kFilterPart].tensor();
  }
  Expr ShapeOfPart(int part) const {
    return part == computed ? IntsAs(parts[part], DType::kInt64) : ShapeOf(parts[part]);
  }
  std::vector<Expr> Sizes(int part) const { return Entries(ShapeOfPart(part), spatial_rank() + 2); }
  // As far as it is known now.
  int64_t KnownSize(int part, int axis) const {
    if (part != computed) return parts[part].shape()[axis];
    const Tensor& sizes = *parts[part].tensor();
    const Tensor* value = sizes.value() != nullptr ? sizes.value() : sizes.partial_value();
    return value != nullptr ? value->IntAt(axis) : kUnknown;
  }
  void Resize(int part, const std::vector<Expr>& sizes) {
    parts[part] = part == computed ? Vector(sizes) : Reshape(parts[part], Vector(sizes));
  }

  // As the primitive, which is rewritten in turn.
  Expr Emit() const {
    if (kind == kConvolution) return Convolve(op, computed, parts);
    return e.Apply(op, {kind == kMaximum ? parts[kFilterPart] : ShapeOfPart(kInputPart), values()});
  }

  // As TensorFlow's op in that place of the family.
  Expr EmitStock(Emitter& as_is, ConvolutionPart place, const std::vector<Expr>& operands) const {
    const WindowFamily& family = *std::ranges::find_if(kWindowFamilies, [&](const WindowFamily& f) {
      return f.kind == kind && f.spatial_rank == spatial_rank();
    });
    return {e,
            as_is.Apply(WithWindowOf(*FindOp(family.ops[place]), op), OperandsOf(operands)).ref()};
  }
  // The same, for all but the maximum.
  Expr EmitStock(Emitter& as_is) const {
    std::vector<Expr> operands;
    for (int i = 0; i < (computed == kOutputPart ? 2 : 3); ++i) {
      if (parts[i]) operands.push_back(i == computed ? IntsAs(parts[i], DType::kInt32) : parts[i]);
    }
    return EmitStock(as_is, computed, operands);
  }

  // Keeps the entries of the spatial axes [begin, end), and puts so many unit axes in front.
  void KeepAxes(int begin, int end, int units) {
    const int rank = spatial_rank();
    for (int a = 0; a < op.def().attrs.size(); ++a) {
      if (op.attr_at(a).kind() != AttrKind::kInts) continue;
      const DimSpan list = op.attr_at(a).Ints();
      const size_t each = list.size() / rank;
      op.SetAt(a, Join(Dims(units * each, each == 1 ? 1 : 0),
                       list.subspan(begin * each, (end - begin) * each)));
    }
  }

  Expansion& e;
  Op op;
  WindowKind kind = kConvolution;
  ConvolutionPart computed;
  ConvolutionParts parts;
};

// One spatial axis is two, the first of size 1.
Expr WithUnitAxis(Call call) {
  Emitter& e = call.e;
  const bool own_values = call.kind == kMaximum && !call.picks();
  const auto axis_of = [&](int part) {
    return part == kFilterPart && call.kind == kConvolution ? 0 : 1;
  };
  for (int part = 0; part < 3; ++part) {
    if (!call.parts[part] || (part == kOutputPart && part == call.computed)) continue;
    std::vector<Expr> sizes = call.Sizes(part);
    sizes.insert(sizes.begin() + axis_of(part), e.Int(1));
    call.Resize(part, sizes);
  }
  if (own_values) call.parts[kFilterPart] = call.values();
  call.KeepAxes(0, 1, 1);
  return Apply<"Squeeze">({call.Emit()}, {{"squeeze_dims", Dims{axis_of(call.computed)}}});
}

// Whether TensorFlow's 3-d ops cannot pad so. Under SAME they shift the windows if two or more
// elements are left over after the last one, which takes a stride of 3.
bool PadsBeyond3D(const Op& op) {
  const std::string& padding = op.String("padding");
  return padding == "EXPLICIT" || (padding == "SAME" && std::ranges::max(op.Ints("strides")) > 2);
}

// The widths before and after each axis of the images. With SAME, this is an undilated convolution.
std::array<Expr, 2> PadWidths(const Call& call) {
  Emitter& e = call.e;
  const int n = call.spatial_rank();
  if (call.op.String("padding") == "EXPLICIT") {
    Dims sides[2] = {Dims(n + 2), Dims(n + 2)};
    for (int i = 0; i < 2 * n; ++i) sides[i % 2][1 + i / 2] = call.op.Ints("explicit_paddings")[i];
    return {e.Ints(sides[0]), e.Ints(sides[1])};
  }
  std::vector<Expr> taps = call.Sizes(kFilterPart);
  taps[n] = taps[n + 1] = e.Int(1);
  std::rotate(taps.begin(), taps.end() - 1, taps.end());
  const Expr strides = e.Ints(Join({1}, call.op.Ints("strides"), {1}));
  const Expr in_last_stride = FloorMod(call.ShapeOfPart(kInputPart) - 1, strides) + 1;
  const Expr total = Maximum(Vector(taps) - in_last_stride, e.Int(0));
  const Expr before = total / e.Int(2);
  return {before, total - before};
}

// The padding is done beforehand, or cut off afterwards.
Expr Unpadded(Call call) {
  Emitter& e = call.e;
  const auto [before, after] = PadWidths(call);
  const Expr paddings = Apply<"Pack">({before, after}, {{"axis", 1}});
  const Expr sizes = call.ShapeOfPart(kInputPart);
  call.op.Set("padding", "VALID").Set("explicit_paddings", Dims());
  Expr share;  // Of a mean's window, that is not padding.
  if (call.kind == kMean) {
    const Expr ones = Pad(Fill(sizes, ScalarLike(call.values(), 1)), paddings);
    share = e.Apply(Op(call.op).Set("transpose", false), {ShapeOf(ones), ones});
  } else if (call.kind == kMaximum) {
    Expr& images = call.parts[kFilterPart];
    images = Apply<"PadV2">({images, paddings, ScalarLike(images, -INFINITY)});
  }
  if (!call.transposed()) {
    call.parts[kInputPart] = Pad(call.parts[kInputPart], paddings);
    return share ? call.Emit() / share : call.Emit();
  }
  call.parts[kInputPart] = sizes + before + after;
  if (share) call.parts[kOutputPart] = call.values() / share;
  return Slice(call.Emit(), before, sizes);
}

// A dilated filter is a larger one with zeros between its taps.
Expr Undilated(Call call) {
  Emitter& e = call.e;
  const Dims dilations = Join(call.op.Ints("dilations"), {1, 1});
  std::vector<Expr> spans = call.Sizes(kFilterPart);
  for (int i = 0; i < call.spatial_rank(); ++i)
    spans[i] = Plus(spans[i] * e.Int(dilations[i]), 1 - dilations[i]);
  const Expr steps = e.Ints(dilations), origin = e.Ints(Dims(dilations.size())),
             sizes = Vector(spans);
  call.op.Set("dilations", Dims());
  Expr& filter = call.parts[kFilterPart];
  if (call.computed == kFilterPart) {
    filter = sizes;
    return Apply<"StridedSlice">({call.Emit(), origin, sizes, steps});
  }
  filter = Apply<"StridedSliceGrad">({sizes, origin, sizes, steps, filter});
  return call.Emit();
}

// For groups of one input channel.
Expr AsDepthwise(Call call, Emitter& as_is) {
  const std::vector<Expr> sizes = call.Sizes(kFilterPart);
  const Expr channels = call.Sizes(kInputPart).back();
  call.kind = kDepthwise;
  call.Resize(kFilterPart, {sizes[0], sizes[1], channels, sizes[3] / channels});
  const Expr result = call.EmitStock(as_is);
  return call.computed == kFilterPart ? Reshape(result, Vector(sizes)) : result;
}

// A grouped filter is a dense one that is zero outside the blocks on its diagonal.
Expr Ungrouped(Call call, Emitter& as_is) {
  Emitter& e = call.e;
  const int n = call.spatial_rank();
  std::vector<Expr> sizes = call.Sizes(kFilterPart);
  const Expr channels = call.Sizes(kInputPart).back(), in = sizes[n], out = sizes[n + 1];
  const Expr groups = channels / in, one = e.Int(1), zero = ScalarLike(call.values(), 0);
  // Channels that do not make whole groups fail to reshape.
  const auto group_of = [&](const Expr& size, const Expr& each) {
    return Reshape(Reshape(Iota(size), Vector({groups, each})) / each, Vector({size}));
  };
  const Expr in_block = Equal(ExpandDims(group_of(channels, in), one), group_of(out, out / groups));
  Expr& filter = call.parts[kFilterPart];
  if (call.computed != kFilterPart) {
    filter = Select(in_block, GatherV2(filter, FloorMod(Iota(channels), in), e.Int(n)), zero);
    return call.EmitStock(as_is);
  }
  const Expr result_sizes = Vector(sizes);
  sizes[n] = channels;
  filter = Vector(sizes);
  const Expr blocks =
      Reshape(Select(in_block, call.EmitStock(as_is), zero), Vector({e.Int(-1), groups, in, out}));
  return Reshape(Sum(blocks, one), result_sizes);
}

Expr RewriteConvolution(const Call& call, Emitter& as_is) {
  const int n = call.spatial_rank();
  const Dims &strides = call.op.Ints("strides"), &dilations = call.op.Ints("dilations");
  const bool is_conv2d = n == 2 && call.computed == kOutputPart;
  const bool dilated = std::ranges::count(dilations, 1) != dilations.size();
  const int64_t channels = call.KnownSize(kInputPart, n + 1), in = call.KnownSize(kFilterPart, n);
  const bool grouped = channels == kUnknown || channels != in;
  if (dilated && !is_conv2d) return Undilated(call);
  if (n == 3 && PadsBeyond3D(call.op)) return Unpadded(call);
  const bool depthwise = grouped && in == 1 && n == 2 && !dilated && strides[0] == strides[1];
  Expr result = depthwise               ? AsDepthwise(call, as_is)
                : grouped && !is_conv2d ? Ungrouped(call, as_is)
                                        : call.EmitStock(as_is);
  const Expr& output = call.parts[kOutputPart];
  if (call.computed != kFilterPart || output.shape().size() > 0) return result;
  // Without any output, TensorFlow may leave the filter's gradient unwritten.
  return Select(Greater(SizeOf(output), call.e.Int(0)), result, ScalarLike(result, 0));
}

// Pools each plane, and then across the planes. The first maximum of a window is still the winner.
Expr InTwoPools(const Call& call) {
  Emitter& e = call.e;
  Call within = call, across = call;
  within.KeepAxes(1, 3, 0);
  across.KeepAxes(0, 1, 0);
  const bool mean = call.kind == kMean;
  const auto pool = [&](Call& stage, const Expr& images, const Expr& values, bool transpose) {
    return e.Apply(stage.op.Set("transpose", transpose), {mean ? ShapeOf(images) : images, values});
  };
  const std::vector<Expr> in = call.Sizes(kInputPart);
  const Expr as_planes = Vector({in[0] * in[1], in[2], in[3], in[4]});
  const Expr planes = mean && call.transposed()
                          ? Fill(as_planes, ScalarLike(call.values(), 0))
                          : Reshape(call.parts[mean ? kInputPart : kFilterPart], as_planes);
  const Expr pooled = pool(within, planes, planes, false);
  const std::vector<Expr> mid = Entries(ShapeOf(pooled), 4);
  const auto as_lines = [&](const Expr& x, const Expr& depth) {
    return Reshape(x, Vector({in[0], depth, mid[1] * mid[2] * in[4]}));
  };
  const Expr lines = as_lines(pooled, in[1]);
  if (call.transposed()) {
    const Expr values = as_lines(call.values(), call.Sizes(kOutputPart)[1]);
    const Expr spread = ReshapeLike(pool(across, lines, values, true), pooled);
    return Reshape(pool(within, planes, spread, true), Vector(in));
  }
  const Expr values =
      call.picks() ? as_lines(pool(within, planes, Reshape(call.values(), as_planes), false), in[1])
                   : lines;
  const Expr result = pool(across, lines, values, false);
  return Reshape(result, Vector({in[0], Entries(ShapeOf(result), 3)[1], mid[1], mid[2], in[4]}));
}

Expr RewritePool(const Call& call, Emitter& as_is) {
  Emitter& e = call.e;
  const bool padded = call.op.String("padding") == "EXPLICIT";
  const bool chooses = call.kind == kMaximum && (call.transposed() || call.picks());
  // TensorFlow's 3-d pools lack float64, and MaxPool3DGrad gives the whole gradient to every
  // element that is near the maximum.
  if (call.spatial_rank() == 3 &&
      (PadsBeyond3D(call.op) || chooses || call.values().dtype() != DType::kFloat32)) {
    return InTwoPools(call);
  }
  if (padded && (call.kind == kMean || (chooses && !call.transposed()))) return Unpadded(call);
  if (call.kind == kMean) return call.EmitStock(as_is);
  const Expr& x = call.parts[kFilterPart];
  const Expr largest = call.EmitStock(as_is, kOutputPart, {x});
  if (call.transposed()) return call.EmitStock(as_is, kInputPart, {x, largest, call.values()});
  if (chooses) {
    // MaxPoolGradGrad takes over the buffer of a `grad` that is as large as its result, and clears
    // it before reading it. Reading `grad` again afterwards prevents that.
    const Expr result = call.EmitStock(as_is, kFilterPart, {x, largest, call.values()});
    const Expr flat = e.Ints({-1});
    const Expr both =
        Apply<"ConcatV2">({Reshape(result, flat), Reshape(call.values(), flat), e.Int(0)});
    return ReshapeLike(Slice(both, e.Ints({0}), Reshape(SizeOf(result), flat)), result);
  }
  // MaxPool passes over a NaN. Subtracting 0 changes neither a value nor its gradient.
  const Expr has_nan = call.EmitStock(as_is, kOutputPart, {Cast(Apply<"IsNan">({x}), x.dtype())});
  const Expr zero = ScalarLike(x, 0);
  return largest - Select(Greater(has_nan, zero), ScalarLike(x, NAN), zero);
}

}  // namespace

Expr RewriteWindowOp(Expansion& e, Emitter& as_is) {
  if (!e.ok()) return {};
  if (e.op().def().expand) {
    Outputs outputs;
    return e.Check(Expand(e.context(), e.op(), e.inputs(), outputs)) ? Expr(e, outputs[0]) : Expr();
  }
  const Call call(e);
  if (call.spatial_rank() == 1) return WithUnitAxis(call);
  return call.kind == kConvolution ? RewriteConvolution(call, as_is) : RewritePool(call, as_is);
}

}  // namespace ug::graphdef
