// TensorFlow's CPU kernels take NHWC only. Its convolution gradients know neither dilations nor
// groups, and its depthwise kernels neither dilations nor unequal strides.

#include <cmath>

#include "core/context/algebra.h"
#include "core/ops/geometry/extents.h"
#include "core/ops/geometry/window.h"
#include "formats/graphdef/export/stock_ops.h"

namespace ug::graphdef {
namespace {

constexpr DType kInt32 = DType::kInt32;
constexpr int64_t kToChannelsLast[] = {0, 2, 3, 1};
constexpr int64_t kToChannelsFirst[] = {0, 3, 1, 2};

// An op and its operands, to be changed and then emitted. Those of a convolution are the images,
// the filter and any gradient; a gradient op has sizes in place of the one that it computes.
struct Call {
  explicit Call(Expansion& e) : op(Op(e.op().def()).CopyAttrs(e.op())) {
    for (int i = 0; i < e.num_inputs(); ++i) inputs.push_back(e.input(i));
  }
  Expr Emit(Emitter& e) const { return e.Apply(op, OperandsOf(inputs)); }

  bool for_images() const { return op.type().ends_with("BackpropInput"); }
  bool for_filter() const { return op.type().ends_with("BackpropFilter"); }
  Expr ImageSizes() const { return for_images() ? inputs[0] : ShapeAs(inputs[0], kInt32); }
  Expr FilterSizes() const { return for_filter() ? inputs[1] : ShapeAs(inputs[1], kInt32); }

  Op op;
  std::vector<Expr> inputs;
};

Expr At(const Expr& sizes, int64_t i) {
  Emitter& e = sizes.emitter();
  return Apply<"GatherV2">({sizes, e.Int(i), e.Int(0)});
}

// The sizes of the images may be only their height and width.
Expr WithAllSizes(Expansion& e, Call call) {
  Expr& sizes = call.inputs[0];
  const Expr others =
      Apply<"Pack">({At(ShapeAs(call.inputs[2], kInt32), 0), At(call.FilterSizes(), 2)});
  const Expr order = Select(Equal(SizeOf(sizes), e.Int(2)),
                            ChannelsFirst(call.op) ? e.Ints({2, 3, 0, 1}) : e.Ints({2, 0, 1, 3}),
                            e.Ints({0, 1, 2, 3}));
  sizes =
      Reshape(Apply<"GatherV2">({Apply<"ConcatV2">({sizes, others, e.Int(0)}), order, e.Int(0)}),
              e.Ints({4}));
  return call.Emit(e);
}

Expr ChannelsLast(Expansion& e, Call call) {
  for (int a = 0; a < call.op.def().attrs.size(); ++a) {
    if (call.op.attr_at(a).kind() != AttrKind::kInts) continue;
    const Dims values = call.op.attr_at(a).Ints();
    const size_t each = values.size() / 4;
    Dims moved;
    for (const int64_t axis : kToChannelsLast) {
      moved.insert(moved.end(), values.begin() + axis * each, values.begin() + (axis + 1) * each);
    }
    call.op.SetAt(a, moved);
  }
  call.op.Set("data_format", "NHWC");
  for (int i = 0; i < call.inputs.size(); ++i) {
    Expr& input = call.inputs[i];
    if (call.op.def().inputs[i].name.starts_with("filter")) continue;
    if (IsFloat(input.dtype())) {
      input = Transpose(input, e.Ints(kToChannelsLast));
    } else {
      input = Apply<"GatherV2">({input, e.Ints(kToChannelsLast), e.Int(0)});
    }
  }
  return call.for_filter() ? call.Emit(e) : Transpose(call.Emit(e), e.Ints(kToChannelsFirst));
}

// A dilated filter is a larger one with zeros between its taps.
Expr Undilated(Expansion& e, Call call) {
  const Dims& dilations = e.op().Ints("dilations");
  const Expr steps = e.Ints({dilations[1], dilations[2], 1, 1}, kInt32);
  const Expr origin = e.Ints({0, 0, 0, 0}, kInt32);
  const Expr sizes = (call.FilterSizes() - 1) * steps + 1;
  call.op.Set("dilations", Dims{1, 1, 1, 1});
  if (call.for_filter()) {
    call.inputs[1] = sizes;
    return Apply<"StridedSlice">({call.Emit(e), origin, sizes, steps});
  }
  call.inputs[1] = Apply<"StridedSliceGrad">({sizes, origin, sizes, steps, call.inputs[1]});
  return call.Emit(e);
}

// A depthwise convolution has a group for each channel.
Expr AsGrouped(Expansion& e, Call call) {
  const Expr sizes = call.FilterSizes();
  const Expr grouped =
      Apply<"Pack">({At(sizes, 0), At(sizes, 1), e.Int(1, kInt32), At(sizes, 2) * At(sizes, 3)});
  call.op = Op(call.for_images()   ? Def<"Conv2DBackpropInput">()
               : call.for_filter() ? Def<"Conv2DBackpropFilter">()
                                   : Def<"Conv2D">())
                .CopyAttrs(e.op());
  call.inputs[1] = call.for_filter() ? grouped : Reshape(call.inputs[1], grouped);
  return call.for_filter() ? Reshape(call.Emit(e), sizes) : call.Emit(e);
}

// A grouped filter is a dense one that is zero outside the blocks on its diagonal.
Expr Ungrouped(Emitter& e, Call call) {
  const Expr sizes = call.FilterSizes();
  const Expr channels = At(call.ImageSizes(), 3);
  const Expr in = At(sizes, 2);
  const Expr out = At(sizes, 3);
  const Expr groups = channels / in;
  const Expr one = e.Int(1, kInt32);
  const auto count = [&](const Expr& n) { return Apply<"Range">({e.Int(0, kInt32), n, one}); };
  const Expr in_block =
      Equal(Apply<"ExpandDims">({count(channels) / in, one}), count(out) / (out / groups));
  const Expr zero = ScalarLike(call.inputs[2], 0);
  if (call.for_images()) {
    const Expr tiled = Apply<"Tile">({call.inputs[1], Apply<"Pack">({one, one, groups, one})});
    call.inputs[1] = Select(in_block, tiled, zero);
    return call.Emit(e);
  }
  call.inputs[1] = Apply<"Pack">({At(sizes, 0), At(sizes, 1), channels, out});
  const Expr blocks = Apply<"Pack">({At(sizes, 0), At(sizes, 1), groups, in, out});
  return Sum(Reshape(Select(in_block, call.Emit(e), zero), blocks), e.Int(2));
}

// TensorFlow's MaxPoolGradGrad takes over the buffer of a `grad` that is as large as its result,
// and clears it before reading it. Reading `grad` again afterwards prevents that. It also looks for
// `orig_output` in each window, where ours finds the maximum itself.
Expr SafeMaxPoolGradGrad(Emitter& e, Call call) {
  call.inputs[1] = e.Apply(Op(Def<"MaxPool">()).CopyAttrs(call.op), {call.inputs[0]});
  const Expr result = call.Emit(e);
  const Expr flat = e.Ints({-1});
  const Expr both =
      Apply<"ConcatV2">({Reshape(result, flat), Reshape(call.inputs[2], flat), e.Int(0)});
  return Reshape(Apply<"Slice">({both, e.Ints({0}), Reshape(SizeOf(result), flat)}),
                 ShapeOf(result));
}

// TensorFlow's MaxPool passes over a NaN. Subtracting 0 changes neither a value nor its gradient.
Expr MaxPoolWithNan(Emitter& e, Call call) {
  const Expr x(e, call.inputs[0].ref());
  const Expr largest = call.Emit(e);
  call.inputs[0] = Cast(Apply<"IsNan">({x}), x.dtype());
  const Expr zero = ScalarLike(x, 0);
  return largest - Select(Greater(call.Emit(e), zero), ScalarLike(x, NAN), zero);
}

// Entry i of a vector of sizes, as far as it is known now.
int64_t Known(const Expr& sizes, int i) {
  const Tensor& tensor = *sizes.tensor();
  const Tensor* value = tensor.value() != nullptr ? tensor.value() : tensor.partial_value();
  return value != nullptr ? value->IntAt(i) : kUnknown;
}

bool MayHaveGroups(const Call& call) {
  const std::vector<Expr>& in = call.inputs;
  const int64_t channels = call.for_images() ? Known(in[0], 3) : in[0].shape()[3];
  return channels == kUnknown ||
         channels != (call.for_filter() ? Known(in[1], 2) : in[1].shape()[2]);
}

}  // namespace

Expr RewriteWindowOp(Expansion& e, Emitter& as_is) {
  const Op& op = e.op();
  const Call call(e);
  if (call.for_images() && call.inputs[0].shape() != Shape{4}) return WithAllSizes(e, call);
  if (ChannelsFirst(op)) return ChannelsLast(e, call);
  if (op.Is("MaxPool") && IsFloat(e.input(0).dtype())) return MaxPoolWithNan(as_is, call);
  if (op.Is("MaxPoolGradGrad")) return SafeMaxPoolGradGrad(as_is, call);
  if (op.attr("dilations").kind() == AttrKind::kUnset || op.Is("Conv2D")) return {};
  if (op.Ints("dilations") != Dims{1, 1, 1, 1}) return Undilated(e, call);
  if (IsDepthwise(op))
    return op.Ints("strides")[1] != op.Ints("strides")[2] ? AsGrouped(e, call) : Expr();
  // The result has one group, which may not show in its shapes.
  return MayHaveGroups(call) ? Ungrouped(as_is, call) : Expr();
}

}  // namespace ug::graphdef
