// Ops on the windows of NHWC images that need each window's pixels one by one.

#include "core/context/op_builder.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/shape_patterns.h"
#include "core/ops/geometry/sizes.h"
#include "core/ops/geometry/vectors.h"

namespace ug::patches {
namespace {

int64_t RateOf(const Op& op, int axis) {
  return op.attr("rates").kind() == AttrKind::kUnset ? 1 : op.Ints("rates")[axis];
}

// Each list of the op's is [1, rows, columns, 1].
Status CheckLists(const Op& op) {
  for (int i = 0; i < op.def().attrs.size(); ++i) {
    if (op.attr_at(i).kind() != AttrKind::kInts) continue;
    const Dims& list = op.attr_at(i).Ints();
    if (list.size() == 4 && list[0] == 1 && list[3] == 1 && std::ranges::min(list) == 1 &&
        std::ranges::max(list) <= INT32_MAX) {
      continue;
    }
    return op.Error(op.def().attrs[i].name, " is ", list,
                    ", but must be two positive int32 values between two ones");
  }
  return OkStatus();
}

// The shape of a result with so many channels for each window of `taps`.
StatusOr<Shape> Windows(const Inference& s, const Dims& taps, int64_t channels) {
  const Op& op = s.op();
  Dims dims = {s.shape(0)[0], kUnknown, kUnknown, channels};
  for (const int axis : {1, 2}) {
    const int64_t size = s.shape(0)[axis], stride = op.Ints("strides")[axis];
    const int64_t count = op.String("padding") == "SAME" ? 1 : taps[axis - 1];
    if (size == kUnknown || count == kUnknown) continue;
    const int64_t span = MultiplySizes(count - 1, RateOf(op, axis)) + 1;
    dims[axis] = (size - span + stride) / stride;
    if (dims[axis] < 0)
      return s.Error("a window spans ", span, " pixels, but the images are ", s.shape(0));
  }
  return Shape(std::move(dims));
}

// The pixels under the windows of input 0. A tap in the padding has the nearest pixel.
struct Patches {
  Patches(Expansion& e, const Expr& height, const Expr& width) {
    const Expr x = e.input(0), zero = e.Int(0);
    Expr count[2], within[2], nearest[2];
    for (const int axis : {1, 2}) {
      const Expr size = SizeAt(x, axis), taps = axis == 1 ? height : width;
      const Expr stride = e.Int(e.op().Ints("strides")[axis]), rate = e.Int(RateOf(e.op(), axis));
      const Expr span = (taps - 1) * rate + 1;
      const bool same = e.op().String("padding") == "SAME";
      const Expr windows = (size + stride - (same ? e.Int(1) : span)) / stride;
      const Expr pad = same ? Maximum((windows - 1) * stride + span - size, zero) / 2 : zero;
      const Expr starts = Reshape(Iota(windows) * stride - pad,
                                  axis == 1 ? e.Ints({-1, 1, 1, 1}) : e.Ints({-1, 1, 1}));
      const Expr at =
          starts + Reshape(Iota(taps) * rate, axis == 1 ? e.Ints({-1, 1}) : e.Ints({-1}));
      count[axis - 1] = windows;
      within[axis - 1] = Within(at, 0, size - 1);
      nearest[axis - 1] = Maximum(Minimum(at, size - 1), zero);
    }
    const Expr column = Vector({count[0], count[1], height * width, e.Int(1)});
    const Expr area = SizeAt(x, 1) * SizeAt(x, 2);
    inside = Reshape(LogicalAnd(within[0], within[1]), column);
    places = Reshape(nearest[0] * SizeAt(x, 2) + nearest[1], column);
    pixels = GatherV2(Reshape(x, Vector({SizeAt(x, 0), area, SizeAt(x, 3)})),
                      Reshape(places, Vector({count[0], count[1], height * width})), e.Int(1));
  }
  Patches(Expansion& e, const Dims& sizes) : Patches(e, e.Int(sizes[1]), e.Int(sizes[2])) {}

  Expr pixels;          // [batch, rows, columns, taps, channels]
  Expr inside, places;  // [rows, columns, taps, 1]. A place counts the pixels of one image.
};

// Marks the first maximum of each window and channel.
Expr FirstMaxima(const Expr& values) {
  Emitter& e = values.emitter();
  const Expr best = ExpandDims(Apply<"ArgMax">({values, e.Int(3)}), e.Int(3));
  return Equal(best, ExpandDims(Iota(SizeAt(values, 3)), e.Int(1)));
}

Expr Marked(const Expr& marks, const Expr& values) {
  return Sum(Select(marks, values, ScalarLike(values, 0)), values.emitter().Int(3));
}

Status InferExtract(Inference& s) {
  UG_RETURN_IF_ERROR(CheckLists(s.op()));
  UG_RETURN_IF_ERROR(s.RequireRank(0, 4));
  const Dims& sizes = s.op().Ints("ksizes");
  const int64_t channels = MultiplySizes(MultiplySizes(sizes[1], sizes[2]), s.shape(0)[3]);
  return s.Output(s.dtype(0), Windows(s, {sizes[1], sizes[2]}, channels));
}

Expr Extract(Expansion& e) {
  const Patches patches(e, e.op().Ints("ksizes"));
  const Expr x = Select(patches.inside, patches.pixels, ScalarLike(patches.pixels, 0));
  return Reshape(x,
                 Vector({SizeAt(x, 0), SizeAt(x, 1), SizeAt(x, 2), SizeAt(x, 3) * SizeAt(x, 4)}));
}

Status InferDilation(Inference& s) {
  UG_RETURN_IF_ERROR(CheckLists(s.op()));
  UG_ASSIGN_OR_RETURN(const NamedSizes size, MatchShapes(s, {"bhwc", "yxc"}));
  if (size['y'] == 0 || size['x'] == 0)
    return s.Error("filter must have a height and a width, but is ", s.shape(1));
  return s.Output(s.dtype(0), Windows(s, {size['y'], size['x']}, size['c']));
}

Expr Dilation(Expansion& e) {
  const Expr filter = e.input(1), height = SizeAt(filter, 0), width = SizeAt(filter, 1);
  const Patches patches(e, height, width);
  const Expr sums = patches.pixels + Reshape(filter, Vector({height * width, SizeAt(filter, 2)}));
  const DTypeInfo& info = InfoOf(filter.dtype());
  const double lowest = IsFloat(filter.dtype()) ? -info.largest() : info.lowest();
  const Expr values = Select(patches.inside, sums, ScalarLike(sums, lowest));
  return Marked(FirstMaxima(values), values);
}

Status InferMaxima(Inference& s) {
  UG_RETURN_IF_ERROR(CheckLists(s.op()));
  UG_RETURN_IF_ERROR(s.RequireRank(0, 4));
  const Dims& sizes = s.op().Ints("ksize");
  UG_ASSIGN_OR_RETURN(const Shape shape, Windows(s, {sizes[1], sizes[2]}, s.shape(0)[3]));
  UG_RETURN_IF_ERROR(s.Output(s.dtype(0), shape));
  return s.Output(s.op().Type("Targmax"), shape);
}

// A tap in the padding repeats a pixel of its window, and the first maximum stays the first.
void Maxima(Expansion& e) {
  const Patches patches(e, e.op().Ints("ksize"));
  const Expr x = e.input(0), marks = FirstMaxima(patches.pixels), channels = SizeAt(x, 3);
  Expr places = Marked(marks, patches.places);
  if (e.op().Bool("include_batch_in_index")) {
    const Expr batch = Reshape(Iota(SizeAt(x, 0)), e.Ints({-1, 1, 1, 1}));
    places = places + batch * (SizeAt(x, 1) * SizeAt(x, 2));
  }
  e.Output(Marked(marks, patches.pixels));
  e.Output(Cast(places * channels + Iota(channels), e.op().Type("Targmax")));
}

OpBuilder Sliding(OpBuilder op) {
  return op.Attribute("strides", AttrKind::kInts)
      .Attribute("padding", AttrKind::kString)
      .OneOf({"SAME", "VALID"})
      .Wrapper("-");
}

}  // namespace
}  // namespace ug::patches

namespace ug {

void AddPatchesOps(OpList& ops) {
  patches::Sliding(
      ops.Add("ExtractImagePatches",
              "The pixels of each window of NHWC images, row by row, as the channels of one. "
              "ksizes, strides and the dilations in rates are [1, rows, columns, 1]."))
      .Input("images", kReals)
      .Output("patches")
      .Attribute("ksizes", AttrKind::kInts)
      .Attribute("rates", AttrKind::kInts)
      .Infer(patches::InferExtract)
      .Composite(patches::Extract);

  patches::Sliding(
      ops.Add("Dilation2D",
              "For each window and channel of NHWC images, the maximum of the pixels plus a [rows, "
              "columns, channels] filter. The first maximum gets the gradient."))
      .Input("input", kNumbers)
      .Input("filter", kNumbers)
      .Output("output")
      .Attribute("rates", AttrKind::kInts)
      .Infer(patches::InferDilation)
      .Composite(patches::Dilation);

  patches::Sliding(
      ops.Add(
          "MaxPoolWithArgmax",
          "MaxPool of NHWC images, and the flat position of each first maximum in its image, or "
          "with include_batch_in_index in the batch."))
      .Input("input", kNumbers)
      .Output("output")
      .Output("argmax")
      .Attribute("ksize", AttrKind::kInts)
      .Attribute("Targmax", DType::kInt64)
      .OneOf(kIndices)
      .Attribute("include_batch_in_index", false)
      .Infer(patches::InferMaxima)
      .Composite(patches::Maxima);
}

}  // namespace ug
