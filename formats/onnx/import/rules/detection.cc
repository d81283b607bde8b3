// Pools over regions, and the choice among boxes. Each is a loop, which keeps its memory small.

#include <cmath>

#include "formats/onnx/import/sampling.h"

namespace ug::onnx::reader {
namespace {

// The samples of one region along one axis.
struct RegionAxis {
  Expr positions;  // [bins, samples]
  Expr count;      // Of the samples. An empty region has one all the same, which is not `valid`.
  Expr valid;
};

RegionAxis SampleRegion(const Expr& begin, const Expr& length, int64_t bins, int64_t ratio,
                        const Expr& size) {
  Emitter& e = begin.emitter();
  const DType dtype = begin.dtype();
  const Expr bin = length / static_cast<double>(bins);
  const Expr wanted = ratio > 0 ? e.Int(ratio) : AsIndex(Apply<"Ceil">({bin}));
  const Expr count = Maximum(wanted, e.Int(1));
  const Expr x = begin + Cast(Ramp(e.Int(bins), 1), dtype) * bin +
                 (Cast(Iota(count), dtype) + 0.5) * bin / Cast(count, dtype);
  return {x, count,
          LogicalAnd(Above(wanted, 0), Within(x, -1, Cast(Expr(e, size.tensor()), dtype)))};
}

Expr RoiAlignRule(Translation& t) {
  const Expr x = t.input(0);
  t.Expect(x.dtype(), 4);
  t.Rank(x, 4, 4);
  const Exprs s = t.Sizes(x), sizes = {s[2], s[3]};
  const Expr images = Shaped(Moved(t, x, 1, -1), {t.Int(1), s[0] * s[2] * s[3], s[1]});
  const int64_t bins[] = {t.CountAttr("output_height", 1), t.CountAttr("output_width", 1)};
  const int64_t ratio = t.IntAttr("sampling_ratio", 0);
  const bool mean = t.Choice("mode", {"avg", "max"}) == "avg";
  const bool centred =
      t.opset() >= 16 && t.Choice("coordinate_transformation_mode",
                                  {"half_pixel", "output_half_pixel"}) == "half_pixel";
  const Expr boxes = t.input(1) * t.FloatAttr("spatial_scale", 1) - (centred ? 0.5 : 0);

  const auto pool = [&](Emitter& e, const Exprs& region) -> Exprs {
    std::vector<RegionAxis> axes;
    for (const int i : {0, 1}) {
      const Expr begin = At(region[0], 0, 1 - i), length = At(region[0], 0, 3 - i) - begin;
      axes.push_back(SampleRegion(begin, centred ? length : Maximum(length, ScalarLike(length, 1)),
                                  bins[i], ratio, sizes[i]));
    }
    const Exprs grid = {e.Int(bins[0]), axes[0].count, e.Int(bins[1]), axes[1].count};
    std::vector<Taps> around;
    for (const int i : {0, 1}) {
      const auto spread = [&](const Expr& along) {
        return Shaped(BroadcastTo(Trailed(along, 2 - 2 * i), Vector(grid)),
                      {e.Int(1), ProductOf(e, grid)});
      };
      const Expr positions = spread(axes[i].positions), zero = ScalarLike(positions, 0);
      Taps& taps = around.emplace_back(Clamped(
          TapsAround(Clamp(positions, zero, Cast(e.Int(-1) + sizes[i], x.dtype()))), sizes[i]));
      taps.weights = Select(Trailed(spread(axes[i].valid), 1), taps.weights, zero);
    }
    around[0].places = around[0].places + region[1] * sizes[0];
    const Expr terms = Shaped(WeightedPixels(images, sizes, around),
                              {grid[0], grid[1], grid[2], grid[3] * 4, s[1]});
    return {mean ? 4 * Over<"Mean">(terms, {1, 3}) : Over<"Max">(terms, {1, 3})};
  };
  return Moved(t, ScanOver(t, {}, {boxes, AsIndex(t.input(2))}, pool)[0], -1, 1);
}

// The maxima of `x` over `bins` parts of [begin, end] along its first axis, which becomes the last.
Expr MaxOverBins(const Expr& x, const Expr& begin, const Expr& end, int64_t bins) {
  Emitter& e = x.emitter();
  const Expr length = Maximum(end - begin + 1, e.Int(1)), count = e.Int(bins);
  const Expr bin = Iota(count), offset = Ramp(SizeAt(x, 0), 3) - begin;
  const Expr inside = LogicalAnd(GreaterEqual(offset, bin * length / count),
                                 Less(offset * count, (bin + 1) * length));
  return Over<"Max">(Select(inside, Trailed(x, 1), ScalarLike(x, -INFINITY)), {0});
}

Expr MaxRoiPoolRule(Translation& t) {
  t.Expect(t.input().dtype(), 4);
  t.Rank(t.input(), 4, 4);
  const Expr images = Moved(t, t.input(), 1, -1), regions = t.input(1);
  const Dims bins = t.IntsAttr("pooled_shape");
  if (bins.size() != 2) t.Reject("pooled_shape is ", bins, ", not a height and a width");
  const Expr scaled = Part(regions, 1, 1) * t.FloatAttr("spatial_scale", 1);
  const Expr boxes = AsIndex(Apply<"Sign">({scaled}) * Floor(Abs(scaled) + 0.5));
  const auto pool = [&](Emitter& e, const Exprs& region) -> Exprs {
    Expr y = GatherV2(Expr(e, images.tensor()), region[1], e.Int(0));
    for (const int i : {0, 1})
      y = MaxOverBins(y, At(region[0], 0, 1 - i), At(region[0], 0, 3 - i), bins[i]);
    // A bin that is outside the image has no elements.
    return {Select(Equal(y, ScalarLike(y, -INFINITY)), ScalarLike(y, 0), y)};
  };
  return ScanOver(t, {}, {boxes, AsIndex(At(regions, 1, 0))}, pool)[0];
}

Expr NonMaxSuppressionRule(Translation& t) {
  Expr boxes = t.input(0);
  const Expr scores = t.input(1), classes = SizeAt(scores, 1), count = SizeAt(scores, 0) * classes;
  if (t.Flag("center_point_box")) {
    const Expr centres = Part(boxes, -1, 0, 2), halves = Part(boxes, -1, 2) / 2;
    boxes = Concat({centres - halves, centres + halves}, -1);
  }
  const Expr most = Cast(t.has(2) ? Clamp(t.scalar(2), 0, INT32_MAX) : t.Int(0), DType::kInt32);
  const Expr overlap = t.has(3) ? t.scalar(3) : ScalarLike(scores, 0);
  const Expr least = t.has(4) ? t.scalar(4) : ScalarLike(scores, -INFINITY);
  const auto more = [&](Emitter&, const Exprs& v) -> Exprs { return {Less(v[0], count)}; };
  const auto choose = [&](Emitter& e, const Exprs& v) -> Exprs {
    const Expr image = v[0] / classes, kind = FloorMod(v[0], classes), zero = e.Int(0);
    const Expr chosen = AsIndex(Apply<"NonMaxSuppressionV3">(
        {GatherV2(StopGradient(Expr(e, boxes.tensor())), image, zero),
         GatherNd(StopGradient(Expr(e, scores.tensor())), Stack({image, kind}, 0)), most, overlap,
         least}));
    const Expr each = ZerosLike(chosen);
    return {v[0] + 1, Concat({v[1], Stack({each + image, each + kind, chosen}, 1)}, 0)};
  };
  return LoopWhile(t, {t.Int(0), t.Ints({}, {0, 3})}, more, choose)[1];
}

}  // namespace

void AddDetectionRules(Rules& rules) {
  rules.Add("RoiAlign", RoiAlignRule).Widens();
  rules.Add("MaxRoiPool", MaxRoiPoolRule).Widens();
  rules.Add("NonMaxSuppression", NonMaxSuppressionRule).Fixed({3, 4});
}

}  // namespace ug::onnx::reader
