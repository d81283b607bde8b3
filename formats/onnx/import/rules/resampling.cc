// Resizing, and sampling on a grid.

#include <algorithm>
#include <cmath>

#include "formats/onnx/import/sampling.h"

namespace ug::onnx::reader {
namespace {

constexpr DType kDouble = DType::kFloat64;

// How one axis is resized.
struct Stretch {
  int axis = 0;
  int64_t from = 0, to = 0;
  double scale = 1;
  Expr length;      // from * scale, which `to` rounds.
  Expr begin, end;  // Of the region, as shares of the axis.
};

class Resizer {
 public:
  explicit Resizer(Translation& t)
      : t_(t),
        old_(t.opset() < 11 || t.op() == "Upsample"),
        mode_(t.Choice("mode", {"nearest", "linear", "cubic", "bilinear"})),
        mapping_(old_ ? "asymmetric"
                      : t.Choice("coordinate_transformation_mode",
                                 {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel",
                                  "align_corners", "asymmetric", "tf_half_pixel_for_nn",
                                  "tf_crop_and_resize"})) {}

  Expr Run() {
    const Expr input = t_.input();
    t_.ExpectLike(input);
    std::vector<Stretch> stretches = Stretches(input);
    std::erase_if(stretches,
                  [&](const Stretch& s) { return !s.begin && s.scale == 1 && s.to == s.from; });
    // Whole pixels are gathered if the channels are last, as they are in a convolution.
    const bool images = input.rank() >= 4 &&
                        std::ranges::all_of(stretches, [](const Stretch& s) { return s.axis > 1; });
    Expr x = images ? Moved(t_, input, 1, -1) : input;
    if (mode_ != "nearest" && !IsFloat(x.dtype())) x = Cast(x, kDouble);
    for (const Stretch& s : stretches) x = Along(x, s.axis - (images ? 1 : 0), s);
    if (x.dtype() != input.dtype()) x = Cast(Round(x), input.dtype());
    return images ? Moved(t_, x, -1, 1) : x;
  }

 private:
  // An input that is empty counts as left out.
  Expr Given(int i) {
    return t_.has(i) && t_.Size(Flat(t_.input(i)), 0) > 0 ? Flat(t_.input(i)) : Expr();
  }

  std::vector<Stretch> Stretches(const Expr& x) {
    const Dims axes = t_.HasAttr("axes") ? t_.IntsAttr("axes") : AxesIn(0, t_.Rank(x));
    const Expr sizes = Given(3), region = mapping_ == "tf_crop_and_resize" ? Given(1) : Expr();
    const Expr scales = sizes                  ? Expr()
                        : t_.HasAttr("scales") ? t_.TensorAttr("scales")
                                               : Given(old_ ? 1 : 2);
    const int64_t count = std::ssize(axes);
    if ((!sizes && !scales) || t_.Size(sizes ? sizes : scales, 0) != count)
      t_.Reject("it needs a scale or a size for each of ", count, " axes");
    std::vector<Stretch> all(count);
    for (int i = 0; i < count; ++i) {
      all[i].axis = t_.Axis(axes[i], x);
      if (!region) continue;
      all[i].begin = Cast(At(region, 0, i), kDouble);
      all[i].end = Cast(At(region, 0, count + i), kDouble);
    }
    sizes ? ToSizes(x, t_.Values(sizes), all) : ByScales(x, scales, all);
    return all;
  }

  void ByScales(const Expr& x, const Expr& scales, std::vector<Stretch>& all) {
    if (!IsFloat(scales.dtype())) t_.Reject("scales is ", scales.spec());
    for (int i = 0; i < all.size(); ++i) {
      Stretch& s = all[i];
      s.scale = t_.Elements(scales).FloatAt(i);
      if (s.scale == 1 && !s.begin) continue;
      s.from = t_.Size(x, s.axis);
      // In float32, so that 0.7 of 10 is 7.
      const float length = static_cast<float>(s.scale) * static_cast<float>(s.from);
      if (!(s.scale > 0 && length <= kMaxElements)) t_.Reject("a scale is ", s.scale);
      s.to = static_cast<int64_t>(length);
      s.length = Cast(At(scales, 0, i), kDouble) * static_cast<double>(s.from);
    }
  }

  void ToSizes(const Expr& x, const Dims& sizes, std::vector<Stretch>& all) {
    const std::string_view policy =
        t_.Choice("keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"});
    for (int i = 0; i < all.size(); ++i) {
      Stretch& s = all[i];
      s.from = t_.Size(x, s.axis);
      s.to = sizes[i];
      if (s.to < 0 || s.to > kMaxElements || (s.from == 0 && s.to > 0))
        t_.Reject("sizes is ", sizes, ", for ", x.shape());
      if (s.from > 0) s.scale = static_cast<double>(s.to) / static_cast<double>(s.from);
      s.length = t_.Scalar(static_cast<double>(s.to), kDouble);
    }
    if (policy == "stretch") return;
    const auto [least, most] = std::ranges::minmax(all, {}, &Stretch::scale);
    for (Stretch& s : all) {
      s.scale = policy == "not_larger" ? least.scale : most.scale;
      const double length = std::min(s.scale * static_cast<double>(s.from), double{kMaxElements});
      s.to = std::llround(length);
      s.length = t_.Scalar(length, kDouble);
    }
  }

  // Where in the input each element of the result lies.
  Expr Positions(const Stretch& s) {
    Expr i = Cast(Iota(t_.Int(s.to)), kDouble);
    const auto from = static_cast<double>(s.from);
    if (mapping_ == "asymmetric") return i * from / s.length;
    if (mapping_ == "align_corners" || mapping_ == "tf_crop_and_resize") {
      // The standard puts the far corner at a length that is not rounded. PyTorch means the last
      // element, and ONNX Runtime computes that.
      const Expr length = t_.from_pytorch() ? ScalarLike(i, static_cast<double>(s.to)) : s.length;
      Expr steps = s.to > 1 ? i * (from - 1) / (length - 1) : i;
      if (!s.begin) return steps;
      return s.begin * (from - 1) + (s.end - s.begin) * (s.to > 1 ? steps : i + (from - 1) / 2);
    }
    if (mapping_ == "pytorch_half_pixel" && s.to == 1) return i;
    Expr centres = (i + 0.5) * from / s.length;
    if (mapping_ == "tf_half_pixel_for_nn") return centres;
    if (mapping_ != "half_pixel_symmetric") return centres - 0.5;
    return centres - 0.5 + from / 2 * (1 - static_cast<double>(s.to) / s.length);
  }

  Expr Nearest(const Expr& positions, const Stretch& s) {
    const std::string_view rounding =
        old_ ? (s.scale < 1 ? "ceil" : "floor")
             : t_.Choice("nearest_mode",
                         {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"});
    // A scale is a float32, so a position that is meant to be whole is so only in that.
    const Expr x = Cast(Cast(positions, DType::kFloat32), kDouble);
    const double half = rounding.starts_with("round") ? 0.5 : 0;
    const bool down = rounding == "floor" || rounding == "round_prefer_ceil";
    return Clamp(AsIndex(down ? Floor(x + half) : -Floor(half - x)), 0,
                 static_cast<double>(s.from - 1));
  }

  Expr Along(const Expr& x, int axis, const Stretch& s) {
    const Expr positions = Positions(s), size = t_.Int(s.from);
    const int trailing = t_.Rank(x) - 1 - axis;
    Expr y;
    if (mode_ == "nearest") {
      y = GatherV2(x, Nearest(positions, s), t_.Int(axis));
    } else {
      const double zoom = t_.Flag("antialias") && s.to > 0 ? std::min(s.scale, 1.0) : 1;
      Taps taps =
          TapsAround(positions, {mode_ == "cubic", t_.FloatAttr("cubic_coeff_a", -0.75), zoom});
      const bool exclude = t_.Flag("exclude_outside");
      taps = exclude ? ZeroOutside(taps, size) : Clamped(taps, size);
      if (exclude || zoom < 1)
        taps.weights = Apply<"DivNoNan">({taps.weights, Over<"Sum">(taps.weights, {1}, true)});
      y = Over<"Sum">(
          GatherV2(x, taps.places, t_.Int(axis)) * Trailed(Cast(taps.weights, x.dtype()), trailing),
          {axis + 1});
    }
    if (!s.begin) return y;
    return Select(Trailed(Within(positions, 0, Cast(size - 1, kDouble)), trailing), y,
                  ScalarLike(y, t_.FloatAttr("extrapolation_value", 0)));
  }

  Translation& t_;
  const bool old_;
  const std::string_view mode_, mapping_;
};

Expr ResizeRule(Translation& t) { return Resizer(t).Run(); }

// The mirrors are at the outermost pixels' centres if `corners`, and otherwise at their far edges.
Taps Reflected(const Taps& taps, const Expr& size, bool corners) {
  const Expr period = Maximum(2 * (corners ? size - 1 : size), ScalarLike(size, 1));
  const Expr place = FloorMod(taps.places, period);
  return {Select(Less(place, size), place, period - (corners ? place : place + 1)), taps.weights};
}

Expr GridSampleRule(Translation& t) {
  const Expr input = t.input(0);
  t.ExpectLike(input);
  const int rank = t.Rank(input, 3), n = rank - 2;
  const DType dtype = IsFloat(input.dtype()) ? input.dtype() : t.input(1).dtype();
  t.Rank(t.input(1), rank, rank);
  const Exprs all = t.Sizes(input), sizes(all.begin() + 2, all.end());
  Exprs result = t.Sizes(t.input(1));
  const Expr grid = Shaped(Cast(t.input(1), dtype),
                           {all[0], ProductOf(t, absl::MakeSpan(result).subspan(1, n)), t.Int(n)});
  const std::string_view mode =
      t.Choice("mode", {"linear", "nearest", "cubic", "bilinear", "bicubic"});
  const std::string_view padding = t.Choice("padding_mode", {"zeros", "border", "reflection"});
  const bool corners = t.Flag("align_corners");
  std::vector<Taps> around;
  for (int i = 0; i < n; ++i) {
    const Expr share = At(grid, 2, n - 1 - i) + 1, size = Cast(sizes[i], dtype);
    const Expr x = corners ? share / 2 * (size - 1) : (share * size - 1) / 2;
    const Taps taps =
        mode == "nearest" ? TapAt(Round(x)) : TapsAround(x, {mode.ends_with("cubic")});
    around.push_back(padding == "zeros"    ? ZeroOutside(taps, sizes[i])
                     : padding == "border" ? Clamped(taps, sizes[i])
                                           : Reflected(taps, sizes[i], corners));
  }
  const Expr images =
      Shaped(Moved(t, Cast(input, dtype), 1, -1), {all[0], ProductOf(t, sizes), all[1]});
  result.back() = all[1];
  const Expr y = Shaped(Over<"Sum">(WeightedPixels(images, sizes, around), {2}), result);
  return Cast(Moved(t, y, -1, 1), input.dtype());
}

Expr AffineGridRule(Translation& t) {
  const Expr theta = t.input(0);
  const int64_t rank = t.Size(t.input(1), 0);
  if (rank != 4 && rank != 5) t.Reject("size has ", rank, " entries, not 4 or 5");
  const int n = static_cast<int>(rank) - 2;
  const Exprs all = Entries(t.integers(1), n + 2);
  Exprs sizes(all.begin() + 2, all.end()), coordinates;
  for (int i = n - 1; i >= 0; --i) {
    const Expr size = Cast(sizes[i], theta.dtype());
    const Expr doubled = 2 * Cast(Ramp(sizes[i], n - 1 - i), theta.dtype()) + 1 - size;
    const Expr x = Apply<"DivNoNan">({doubled, t.Flag("align_corners") ? size - 1 : size});
    coordinates.push_back(Flat(BroadcastTo(x, Vector(sizes))));
  }
  coordinates.push_back(OnesLike(coordinates[0]));
  sizes.insert(sizes.begin(), all[0]);
  sizes.push_back(t.Int(n));
  return Shaped(Times(Stack(coordinates, 1), theta, /*transpose_b=*/true), sizes);
}

}  // namespace

void AddResamplingRules(Rules& rules) {
  rules.Add("Resize", ResizeRule).Widens().Fixed({1, 2});
  rules.Add("Upsample", ResizeRule).Widens().Fixed({1});
  rules.Add("GridSample", GridSampleRule).Widens();
  rules.Add("AffineGrid", AffineGridRule).Widens();
}

}  // namespace ug::onnx::reader
