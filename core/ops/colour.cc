// Ops on the colours of images, whose last axis has the channels.

#include "core/context/op_builder.h"
#include "core/ops/geometry/shape_patterns.h"

namespace ug::colour {
namespace {

Expr ClipToUnit(const Expr& x) {
  return Apply<"ClipByValue">({x, ScalarLike(x, 0), ScalarLike(x, 1)});
}

// x / y where y is positive, and 0 elsewhere.
Expr Share(const Expr& x, const Expr& y) {
  const Expr positive = Above(y, 0);
  return Select(positive, x / Select(positive, y, ScalarLike(y, 1)), ScalarLike(y, 0));
}

std::vector<Expr> Channels(const Expr& images) {
  return ApplyN<"Unpack">(3, {images}, {{"num", 3}, {"axis", -1}});
}

Expr Images(const Expr& first, const Expr& second, const Expr& third) {
  return Apply<"Pack">({first, second, third}, {{"axis", -1}});
}

// A colour as its largest channel, how far below that its least is, and a hue in [0, 1).
struct Colour {
  static Colour OfRgb(const Expr& images) {
    const std::vector<Expr> rgb = Channels(images);
    const Expr &r = rgb[0], &g = rgb[1], &b = rgb[2];
    const Expr value = Maximum(Maximum(r, g), b), range = value - Minimum(Minimum(r, g), b);
    const Expr sixths = Select(Equal(r, value), g - b,
                               Select(Equal(g, value), b - r + 2 * range, r - g + 4 * range));
    const Expr hue = Share(sixths, 6 * range);
    return {value, range, Select(Below(hue, 0), hue + 1, hue)};
  }

  Expr Rgb() const {
    const Expr sixths = 6 * hue;
    const auto channel = [&](const Expr& ramp) { return value - range * (1 - ClipToUnit(ramp)); };
    return Images(channel(Abs(sixths - 3) - 1), channel(2 - Abs(sixths - 2)),
                  channel(2 - Abs(sixths - 4)));
  }

  Expr value, range, hue;
};

Status InferColours(Inference& s) {
  UG_RETURN_IF_ERROR(s.RequireRank(0, 1, kMaxRank));
  if (s.num_inputs() > 1) UG_RETURN_IF_ERROR(s.RequireRank(1, 0));
  if (Unify(s.shape(0)[-1], 3)) return SameAsInput(s);
  return s.Error("images must have 3 channels, but is ", s.shape(0));
}

Expr Amount(Expansion& e) { return AsScalar(e.input(1), e.input(0).dtype()); }

Expr ToHsv(Expansion& e) {
  const Colour colour = Colour::OfRgb(e.input(0));
  return Images(colour.hue, Share(colour.range, colour.value), colour.value);
}

Expr ToRgb(Expansion& e) {
  const std::vector<Expr> hsv = Channels(e.input(0));
  return Colour{hsv[2], hsv[1] * hsv[2], hsv[0]}.Rgb();
}

Expr TurnHue(Expansion& e) {
  Colour colour = Colour::OfRgb(e.input(0));
  colour.hue = FloorMod(colour.hue + Amount(e), ScalarLike(colour.hue, 1));
  return colour.Rgb();
}

Expr Saturate(Expansion& e) {
  Colour colour = Colour::OfRgb(e.input(0));
  colour.range = colour.value * ClipToUnit(Share(colour.range, colour.value) * Amount(e));
  return colour.Rgb();
}

Status InferContrast(Inference& s) {
  UG_RETURN_IF_ERROR(s.RequireRank(0, 3, kMaxRank));
  UG_RETURN_IF_ERROR(s.RequireRank(1, 0));
  return SameAsInput(s);
}

Expr Contrast(Expansion& e) {
  const Expr mean = Apply<"Mean">({e.input(0), e.Ints({-3, -2})}, {{"keep_dims", true}});
  return (e.input(0) - mean) * Amount(e) + mean;
}

OpBuilder OfImages(OpBuilder op) {
  return op.Input("images", kFloats).Output("output").Wrapper("-").Infer(InferColours);
}

}  // namespace
}  // namespace ug::colour

namespace ug {

void AddColourOps(OpList& ops) {
  using colour::OfImages;
  OfImages(ops.Add("RGBToHSV",
                   "Hue, saturation and value, each in [0, 1], for red, green and blue in [0, 1] "
                   "along the last axis."))
      .Composite(colour::ToHsv);
  OfImages(ops.Add("HSVToRGB", "Undoes RGBToHSV.")).Composite(colour::ToRgb);
  OfImages(ops.Add("AdjustHue", "RGB images with delta added to each hue, which wraps at 1."))
      .Input("delta", kFloats, "")
      .Composite(colour::TurnHue);
  OfImages(ops.Add("AdjustSaturation", "RGB images with each saturation scaled, within [0, 1]."))
      .Input("scale", kFloats, "")
      .Composite(colour::Saturate);
  OfImages(ops.Add("AdjustContrastv2",
                   "Scales the distance of each channel from its mean over the image. The last "
                   "three axes are the height, the width and the channels."))
      .Input("contrast_factor", kFloats, "")
      .Infer(colour::InferContrast)
      .Composite(colour::Contrast);
}

}  // namespace ug
