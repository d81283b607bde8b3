// Ops that read NHWC images between their pixels: crops, warps, and resizing with wide kernels.
// Positions are computed in the order and the precision of TensorFlow's, so that both choose the
// same pixels.

#include <cfloat>
#include <numbers>

#include "core/context/op_builder.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/shape_patterns.h"
#include "core/ops/geometry/vectors.h"

namespace ug::sampling {
namespace {

constexpr Callable<"Ceil"> Ceil;
constexpr Callable<"ClipByValue"> Clip;
constexpr Callable<"Floor"> Floor;
constexpr Callable<"Trunc"> Trunc;

// float32, unless the images and the numbers that say where to read them are both float64.
DType RealFor(DType images, DType positions) {
  return images == DType::kFloat64 && positions == images ? images : DType::kFloat32;
}

// A half goes away from zero.
Expr Nearest(const Expr& x) {
  const Expr whole = Trunc(x);
  return whole + Trunc(2 * (x - whole));
}

// The result for `count` images like input 0, whose height and width input i gives.
Status OutputImages(Inference& s, DType dtype, int64_t count, int i) {
  UG_ASSIGN_OR_RETURN(const Shape size, s.AsShape(i));
  if (s.shape(0)[1] == 0 || s.shape(0)[2] == 0)
    return s.Error(s.name(0), " must have a height and a width, but is ", s.shape(0));
  return s.Output(dtype, {count, size[0], size[1], s.shape(0)[3]});
}

std::vector<Expr> HeightAndWidth(Expansion& e, int i) {
  const Expr given = e.input(i);
  return Entries(
      Require(e, given, Above(given, 0),
              Message(e.op().def().inputs[i].name, " must be positive, but is"), {given}),
      2);
}

// The channels of the pixels at whole positions within the images. The three operands broadcast.
Expr PixelsAt(const Expr& images, const Expr& batch, const Expr& y, const Expr& x) {
  const Expr height = SizeAt(images, 1), width = SizeAt(images, 2);
  const Expr rows =
      Reshape(images, Vector({SizeAt(images, 0) * height * width, SizeAt(images, 3)}));
  const Expr places = (batch * height + Cast(y, DType::kInt64)) * width + Cast(x, DType::kInt64);
  return Cast(GatherV2(rows, places, images.emitter().Int(0)), y.dtype());
}

Expr ForEachChannel(const Expr& x) { return ExpandDims(x, x.emitter().Int(-1)); }

// Where the samples of each box lie along one axis of the images.
struct CropAxis {
  CropAxis(const Expr& images, int axis, const Expr& from, const Expr& to, const Expr& count) {
    Emitter& e = images.emitter();
    const DType real = from.dtype();
    const Expr last = Cast(SizeAt(images, axis) - 1, real);
    const Expr step = (to - from) * last / Cast(Maximum(count - 1, e.Int(1)), real);
    const Expr steps =
        Reshape(Cast(Iota(count), real), axis == 1 ? e.Ints({-1, 1}) : e.Ints({1, -1}));
    const Expr places =
        Select(Above(count, 1), from * last + steps * step, 0.5 * (from + to) * last);
    inside = Within(places, 0, last);
    at = Select(inside, places, ScalarLike(places, 0));
  }

  Expr inside, at;
};

Status InferCrops(Inference& s) {
  UG_ASSIGN_OR_RETURN(const NamedSizes size, MatchShapes(s, {"bhwc", "n4", "n", "2"}));
  return OutputImages(s, RealFor(s.dtype(0), s.dtype(1)), size['n'], 3);
}

Expr Crops(Expansion& e) {
  const Expr images = e.input(0), given = Cast(e.input(2), DType::kInt64);
  Expr boxes = Cast(e.input(1), RealFor(images.dtype(), e.input(1).dtype()));
  boxes = Require(e, boxes, IsFinite(boxes), "boxes must be finite, but are", {boxes});
  const Expr batch =
      Reshape(Require(e, given, Within(given, 0, SizeAt(images, 0) - 1),
                      "box_ind must be positions in the batch, but it and the size of that are",
                      {given, SizeAt(images, 0)}),
              e.Ints({-1, 1, 1}));
  const std::vector<Expr> size = HeightAndWidth(e, 3);
  const std::vector<Expr> sides =
      ApplyN<"Unpack">(4, {Reshape(boxes, e.Ints({-1, 1, 1, 4}))}, {{"num", 4}, {"axis", -1}});
  const CropAxis y(images, 1, sides[0], sides[2], size[0]);
  const CropAxis x(images, 2, sides[1], sides[3], size[1]);
  // At a whole position both neighbours are that pixel, so the slope there is 0.
  const auto between = [](const Expr& at, const auto& read) {
    const Expr low = read(Floor(at));
    return low + (read(Ceil(at)) - low) * ForEachChannel(at - Floor(at));
  };
  const auto along_row = [&](const Expr& row) {
    return between(x.at, [&](const Expr& column) { return PixelsAt(images, batch, row, column); });
  };
  const Expr crops = e.op().String("method") == "nearest"
                         ? PixelsAt(images, batch, Nearest(y.at), Nearest(x.at))
                         : between(y.at, along_row);
  return Select(ForEachChannel(LogicalAnd(y.inside, x.inside)), crops,
                ScalarLike(crops, e.op().Float("extrapolation_value")));
}

// Brings a position back among `size` pixels, unless the mode is CONSTANT.
Expr Folded(const std::string& mode, const Expr& at, const Expr& size) {
  if (mode == "CONSTANT") return at;
  const Expr zero = ScalarLike(at, 0), last = size - 1;
  Expr folded = at;
  if (mode == "REFLECT") {
    const Expr phase = FloorMod(at, 2 * size);
    folded = Select(Less(phase, size), phase, 2 * size - phase - 1);
  } else if (mode == "WRAP") {
    // TensorFlow counts the turns by the distance from the first pixel to the last.
    const Expr turns = Trunc(at / Maximum(last, ScalarLike(at, 1)));
    folded = at - size * Select(Below(at, 0), turns - 1, Select(Greater(at, last), turns, zero));
  }
  return Clip(folded, zero, last);
}

Status InferWarp(Inference& s) {
  UG_ASSIGN_OR_RETURN(const NamedSizes size, MatchShapes(s, {"bhwc", "n8", "2", ""}));
  if (size['n'] != 1 && !Unify(size['n'], size['b'])) {
    return s.Error("transforms is ", s.shape(1), ", but must have 1 row or ", size['b'],
                   ", one for each image");
  }
  return OutputImages(s, s.dtype(0), size['b'], 2);
}

Expr Warp(Expansion& e) {
  const Expr images = e.input(0);
  const DType real = RealFor(images.dtype(), e.input(1).dtype());
  const Expr height = Cast(SizeAt(images, 1), real), width = Cast(SizeAt(images, 2), real);
  const Expr batch = Reshape(Iota(SizeAt(images, 0)), e.Ints({-1, 1, 1})), zero = e.Scalar(0, real);
  const Expr fill = Cast(AsScalar(e.input(3), images.dtype()), real);
  const std::vector<Expr> size = HeightAndWidth(e, 2);
  const std::vector<Expr> t = ApplyN<"Unpack">(
      8, {Reshape(Cast(e.input(1), real), e.Ints({-1, 1, 1, 8}))}, {{"num", 8}, {"axis", -1}});
  const Expr row = ExpandDims(Cast(Iota(size[0]), real), e.Int(1));
  const Expr column = Cast(Iota(size[1]), real), depth = t[6] * column + t[7] * row + 1;
  const Expr visible = IsNonzero(depth), divisor = Select(visible, depth, ScalarLike(depth, 1));
  const std::string& mode = e.op().String("fill_mode");
  const Expr x = Folded(mode, (t[0] * column + t[1] * row + t[2]) / divisor, width);
  const Expr y = Folded(mode, (t[3] * column + t[4] * row + t[5]) / divisor, height);

  const auto read = [&](const Expr& i, const Expr& j) {
    const Expr inside = LogicalAnd(Within(i, 0, height - 1), Within(j, 0, width - 1));
    const Expr pixels = PixelsAt(images, batch, Select(inside, i, zero), Select(inside, j, zero));
    return Select(ForEachChannel(inside), pixels, fill);
  };
  const auto between = [](const Expr& at, const auto& value) {
    const Expr low = Floor(at);
    return ForEachChannel(low + 1 - at) * value(low) + ForEachChannel(at - low) * value(low + 1);
  };
  const auto along_row = [&](const Expr& i) {
    return between(x, [&](const Expr& j) { return read(i, j); });
  };
  const Expr warped = e.op().String("interpolation") == "NEAREST" ? read(Nearest(y), Nearest(x))
                                                                  : between(y, along_row);
  return Cast(Select(ForEachChannel(visible), warped, fill), images.dtype());
}

// Resizing, an axis at a time. Each pixel of the result is a weighted sum of a run of the input's.
struct ResizedAxis {
  ResizedAxis(const Expr& images, int axis, const Expr& count)
      : x(images),
        axis(axis),
        in(Cast(SizeAt(images, axis), images.dtype())),
        out(Cast(count, images.dtype())),
        places(ForEachChannel(Cast(Iota(count), images.dtype()))) {}

  // How many of the input's pixels one of the result's spans.
  Expr Scale(const Op& op) const {
    if (!op.Bool("align_corners")) return in / out;
    return Select(Above(out, 1), (in - 1) / Maximum(out - 1, ScalarLike(out, 1)), in / out);
  }

  // A row of `count` positions for each in the column `first`.
  static Expr Runs(const Expr& first, const Expr& count) {
    return first + Cast(Iota(Cast(count, DType::kInt64)), first.dtype());
  }

  // A position outside the axis stands for the nearest pixel.
  Expr Weighted(const Expr& runs, const Expr& weights) const {
    Emitter& e = x.emitter();
    const Expr pixels =
        GatherV2(x, Cast(Clip(runs, ScalarLike(in, 0), in - 1), DType::kInt32), e.Int(axis));
    const Expr spread = ForEachChannel(axis == 1 ? ForEachChannel(weights) : weights);
    return Sum(MulNoNan(pixels, spread), e.Int(axis + 1));
  }

  // Makes each row add up to 1, unless it is next to nothing.
  static Expr Normalised(const Expr& weights) {
    const Expr total = Sum(weights, weights.emitter().Int(1), /*keep_dims=*/true);
    const Expr some = Above(Abs(total), 1000 * FLT_MIN);
    return Select(some, weights / Select(some, total, ScalarLike(total, 1)), ScalarLike(total, 0));
  }

  const Expr x;
  const int axis;
  const Expr in, out;  // The sizes.
  const Expr places;   // The column 0, 1, ... of the result's positions.
};

// Keys's cubic, whose slope at distance 1 is `a`.
Expr Cubic(const Expr& x, double a) {
  const Expr far = ((a * x - 5 * a) * x + 8 * a) * x - 4 * a;
  return Select(Below(x, 1), ((a + 2) * x - (a + 3)) * x * x + 1,
                Select(Below(x, 2), far, ScalarLike(x, 0)));
}

Expr Bicubic(Expansion& e, const ResizedAxis& axis) {
  constexpr double kStepsInAPixel = 1024;  // TensorFlow has a table of the weights.
  const bool centred = e.op().Bool("half_pixel_centers");
  const Expr scale = axis.Scale(e.op());
  const Expr at = centred ? (axis.places + 0.5) * scale - 0.5 : axis.places * scale;
  const Expr whole = Floor(at), runs = ResizedAxis::Runs(whole - 1, e.Int(4));
  const Expr part = Apply<"Round">({(at - whole) * kStepsInAPixel}) / kStepsInAPixel;
  const Expr weights = Cubic(Abs(runs - whole - part), centred ? -0.5 : -0.75);
  if (!centred) return axis.Weighted(runs, weights);
  const Expr kept = Select(Within(runs, 0, axis.in - 1), weights, ScalarLike(weights, 0));
  return axis.Weighted(runs, ResizedAxis::Normalised(kept));
}

Expr ByArea(Expansion& e, const ResizedAxis& axis) {
  const Expr scale = axis.Scale(e.op());
  const Expr from = axis.places * scale, to = (axis.places + 1) * scale;
  const Expr runs = ResizedAxis::Runs(Floor(from), Ceil(scale) + 1);
  const Expr covered = Minimum(to, runs + 1) - Maximum(from, runs);
  return axis.Weighted(runs, Maximum(covered, ScalarLike(covered, 0)) / scale);
}

template <int kRadius>
Expr Lanczos(const Expr& distance) {
  const Expr centre = LogicalNot(Above(distance, 1e-3)), one = ScalarLike(distance, 1);
  const Expr x = std::numbers::pi * Select(centre, one, distance);
  return Select(centre, one, kRadius * Apply<"Sin">({x}) * Apply<"Sin">({x / kRadius}) / Square(x));
}

Expr Mitchell(const Expr& x) {
  const Expr far = ((-7.0 / 18 * x + 2) * x - 10.0 / 3) * x + 16.0 / 9;
  return Select(Below(x, 1), (7.0 / 6 * x - 2) * x * x + 8.0 / 9, far);
}

// A weight for each distance below the radius.
struct Kernel {
  std::string_view name;
  double radius;
  Expr (*weight)(const Expr& distance);
};
constexpr Kernel kKernels[] = {
    {"lanczos1", 1, Lanczos<1>},
    {"lanczos3", 3, Lanczos<3>},
    {"lanczos5", 5, Lanczos<5>},
    {"gaussian", 1.5, [](const Expr& x) { return Exp(-2 * Square(x)); }},
    {"box", 1, [](const Expr& x) { return (1 + Apply<"Sign">({0.5 - x})) / 2; }},
    {"triangle", 1, [](const Expr& x) { return 1 - x; }},
    {"keyscubic", 2, [](const Expr& x) { return Cubic(x, -0.5); }},
    {"mitchellcubic", 2, Mitchell},
};

Expr Scaled(Expansion& e, const ResizedAxis& axis) {
  const Kernel& kernel = *std::ranges::find(kKernels, e.op().String("kernel_type"), &Kernel::name);
  const Expr scales = Cast(e.input(2), axis.x.dtype()), shifts = Cast(e.input(3), axis.x.dtype());
  const Expr zero = ScalarLike(scales, 0), one = ScalarLike(scales, 1);
  const Expr positive =
      Require(e, scales, Above(scales, 0), "scale must be positive, but is", {scales});
  const Expr step = 1 / Element(positive, axis.axis - 1);
  const Expr at = (axis.places + 0.5) * step - step * Element(shifts, axis.axis - 1);
  const Expr width = e.op().Bool("antialias") ? Maximum(step, one) : one;
  const Expr reach = kernel.radius * width;
  const Expr runs = ResizedAxis::Runs(Maximum(Ceil(at - reach - 0.5), zero),
                                      Minimum(2 * Ceil(reach) + 1, axis.in));
  const Expr distance = Abs((runs + 0.5 - at) * (1 / width));
  const Expr counts = LogicalAnd(LogicalAnd(Below(distance, kernel.radius), Less(runs, axis.in)),
                                 Within(at, 0, axis.in));
  return axis.Weighted(runs,
                       ResizedAxis::Normalised(Select(counts, kernel.weight(distance), zero)));
}

DType ResizedDType(Inputs inputs) {
  return inputs.size() > 2 ? RealFor(inputs[0]->dtype(), inputs[2]->dtype()) : DType::kFloat32;
}

Status InferResized(Inference& s) {
  UG_ASSIGN_OR_RETURN(const NamedSizes size, s.num_inputs() > 2
                                                 ? MatchShapes(s, {"bhwc", "2", "2", "2"})
                                                 : MatchShapes(s, {"bhwc", "2"}));
  if (s.op().Bool("align_corners") && s.op().Bool("half_pixel_centers"))
    return s.Error("align_corners and half_pixel_centers exclude each other");
  return OutputImages(s, ResizedDType(s.inputs()), size['b'], 1);
}

template <Expr (*kAlong)(Expansion&, const ResizedAxis&)>
Expr Resized(Expansion& e) {
  const std::vector<Expr> size = HeightAndWidth(e, 1);
  const Expr rows = kAlong(e, {Cast(e.input(0), ResizedDType(e.inputs())), 1, size[0]});
  return kAlong(e, {rows, 2, size[1]});
}

OpBuilder OfSize(OpBuilder op) {
  return op.Input("images", kNumbers)
      .Index("size", "", DType::kInt32)
      .Output("resized_images")
      .Wrapper("-")
      .Infer(InferResized);
}

}  // namespace
}  // namespace ug::sampling

namespace ug {

void AddSamplingOps(OpList& ops) {
  ops.Add("CropAndResize",
          "For each box (y1, x1, y2, x2), a grid of crop_size samples from corner to corner of the "
          "NHWC image that box_ind names. 0 and 1 are the centres of the outermost pixels, and "
          "beyond them is extrapolation_value. The result is float32, unless image and boxes are "
          "both float64.")
      .Input("image", kNumbers)
      .Input("boxes", kFloats, "")
      .Index("box_ind", "", DType::kInt32)
      .Index("crop_size", "", DType::kInt32)
      .Output("crops")
      .Attribute("method", "bilinear")
      .OneOf({"bilinear", "nearest"})
      .Attribute("extrapolation_value", 0.0)
      .Wrapper("image, boxes, box_ind, crop_size[], method, extrapolation_value")
      .Infer(sampling::InferCrops)
      .Composite(sampling::Crops);

  ops.Add("ImageProjectiveTransformV3",
          "Warps NHWC images, with one transform t of 8 numbers for each or for all. The pixel (x, "
          "y) is read at (t0 x + t1 y + t2, t3 x + t4 y + t5) / (t6 x + t7 y + 1), and fill_mode "
          "says what lies outside the image.")
      .Input("images", kNumbers, "dtype")
      .Input("transforms", kFloats, "")
      .Index("output_shape", "", DType::kInt32)
      .Input("fill_value", kFloats, "")
      .Output("transformed_images")
      .Attribute("interpolation", AttrKind::kString)
      .OneOf({"NEAREST", "BILINEAR"})
      .Attribute("fill_mode", "CONSTANT")
      .OneOf({"CONSTANT", "REFLECT", "WRAP", "NEAREST"})
      .Wrapper("-")
      .Infer(sampling::InferWarp)
      .Composite(sampling::Warp);

  sampling::OfSize(ops.Add("ResizeBicubic", "Like ResizeBilinear, by cubic interpolation."))
      .Attribute("align_corners", false)
      .Attribute("half_pixel_centers", false)
      .Composite(sampling::Resized<sampling::Bicubic>);

  sampling::OfSize(ops.Add("ResizeArea",
                           "Like ResizeBilinear, but each pixel is the mean of the area that it "
                           "covers."))
      .Attribute("align_corners", false)
      .Composite(sampling::Resized<sampling::ByArea>);

  sampling::OfSize(
      ops.Add("ScaleAndTranslate",
              "NHWC images of a height and a width, in which what was at p is at p * scale + "
              "translation, each a pair (y, x). With antialias the kernel widens as the images "
              "shrink. The result is float32, unless images and scale are both float64."))
      .Input("scale", kFloats, "")
      .Input("translation", kFloats, "")
      .Attribute("kernel_type", "lanczos3")
      .OneOf({"lanczos1", "lanczos3", "lanczos5", "gaussian", "box", "triangle", "keyscubic",
              "mitchellcubic"})
      .Attribute("antialias", true)
      .Composite(sampling::Resized<sampling::Scaled>);
}

}  // namespace ug
