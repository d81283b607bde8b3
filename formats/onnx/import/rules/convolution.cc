// Convolutions of floats, and Col2Im.

#include <algorithm>

#include "formats/onnx/import/sampling.h"
#include "formats/onnx/import/windows.h"

namespace ug::onnx::reader {
namespace {

Expr ConvRule(Translation& t) {
  t.Expect(t.input().dtype(), t.input(1).rank());
  return Convolution(t, t.input(0), t.input(1), t.optional(2));
}

// The padding is cut off the full result. Where that is negative, zeros are added.
Expr ConvTransposeRule(Translation& t) {
  const Expr x = t.input(0), filter = t.input(1);
  t.Expect(x.dtype(), filter.rank());
  Windows w = Windows::OfFilter(t, filter);
  const int n = w.rank();
  const Dims extra = WindowList(t, "output_padding", n, 0), sizes = t.IntsAttr("output_shape");
  if (!sizes.empty() && (sizes.size() < n || std::ranges::min(sizes) < 0))
    t.Reject("output_shape is ", sizes, ", for ", n, " spatial axes");
  Dims zeros(2 * n + 4, 0);
  for (int i = 0; i < n; ++i) {
    if (!sizes.empty() || w.same()) {
      const int64_t growth = sizes.empty() ? 0
                                           : sizes[sizes.size() - n + i] -
                                                 MultiplySizes(t.Size(x, 2 + i), w.strides[i]);
      const int64_t total = w.span(i) + extra[i] - w.strides[i] - std::min(growth, kMaxElements);
      w.before[i] = (std::max<int64_t>(total, 0) + (w.auto_pad == "SAME_UPPER" ? 0 : 1)) / 2;
      w.after[i] = total - w.before[i];
    }
    zeros[2 * i + 3] = std::max<int64_t>(extra[i] - w.after[i], 0);
    w.after[i] = std::max<int64_t>(w.after[i] - extra[i], 0);
  }
  const Expr full = Apply<"ConvTransposeND">(
      {Moved(t, x, 1, -1), Reordered(filter, Join(AxesIn(2, n + 2), {1, 0}))},
      {{"strides", w.strides},
       {"dilations", w.dilations},
       {"padding", "EXPLICIT"},
       {"explicit_paddings", w.Pairs()},
       {"groups", t.CountAttr("group", 1)}});
  const Expr y = PadWith(full, zeros, ScalarLike(x, 0));
  return Moved(t, t.has(2) ? y + t.input(2) : y, -1, 1);
}

// Each group of channels is sampled at every tap of every window, and the filter then multiplies
// those columns.
Expr DeformConvRule(Translation& t) {
  const Expr x = t.input(0), filter = t.input(1), offsets = t.input(2);
  t.Expect(x.dtype(), filter.rank());
  const Windows w = Windows::OfFilter(t, filter);
  const int n = w.rank();
  t.Rank(x, n + 2, n + 2);
  const Exprs all = t.Sizes(x), sizes(all.begin() + 2, all.end());
  const Expr groups = t.Int(t.CountAttr("group", 1)), parts = t.Int(t.CountAttr("offset_group", 1));
  Exprs grid, result = {all[0], SizeAt(filter, 0)};
  for (int i = 0; i < n; ++i) grid.push_back(t.Int(w.taps[i]));
  for (int i = 0; i < n; ++i) grid.push_back(result.emplace_back(w.Count(i, sizes[i])));
  const Expr taps = t.Int(Product(w.taps)), windows = ProductOf(t, absl::MakeSpan(grid).last(n));
  const Expr batch = all[0] * parts, points = taps * windows;

  const Expr shifts = Shaped(offsets, {batch, taps, t.Int(n), windows});
  std::vector<Taps> around;
  for (int i = 0; i < n; ++i) {
    const Expr regular = Ramp(grid[i], 2 * n - 1 - i) * t.Int(w.dilations[i]) +
                         Ramp(grid[n + i], n - 1 - i) * t.Int(w.strides[i]) - t.Int(w.before[i]);
    const Expr positions = Cast(Shaped(BroadcastTo(regular, Vector(grid)), {points}), x.dtype()) +
                           Shaped(At(shifts, 2, i), {batch, points});
    around.push_back(ZeroOutside(TapsAround(positions), sizes[i]));
  }
  const Expr images = Reordered(Shaped(x, {batch, all[1] / parts, ProductOf(t, sizes)}), {0, 2, 1});
  Expr samples = Over<"Sum">(WeightedPixels(images, sizes, around), {2});
  if (t.has(4)) samples = samples * Shaped(t.input(4), {batch, points, t.Int(1)});

  const Expr depth = all[1] / groups * taps;
  const Expr y =
      Shaped(Times(Shaped(filter, {groups, result[1] / groups, depth}),
                   Shaped(Reordered(samples, {0, 2, 1}), {all[0], groups, depth, windows})),
             result);
  return t.has(3) ? y + Trailed(t.input(3), n) : y;
}

void CausalConvRule(Translation& t) {
  const Expr x = t.input(0), filter = t.input(1);
  t.Expect(x.dtype(), 3);
  t.Expect(x.dtype(), 3);
  const Expr all = t.has(3) ? Concat({t.input(3), x}, 2)
                            : PadWith(x, {0, 0, 0, 0, t.Size(filter, 2) - 1, 0}, ScalarLike(x, 0));
  Expr y = Apply<"ConvND">({Reordered(all, {0, 2, 1}), Reordered(filter, {2, 1, 0})},
                           {{"strides", Dims{1}}, {"padding", "VALID"}});
  if (t.has(2)) y = y + t.input(2);
  if (t.Choice("activation", {"none", "silu", "swish"}) != "none") y = Apply<"Silu">({y});
  t.OutputAll({Reordered(y, {0, 2, 1}), Part(all, 2, SizeAt(x, 2), t.Int(INT64_MAX))});
}

Expr Col2ImRule(Translation& t) {
  const Expr x = t.input(0);
  const Windows w(t, t.Values(t.input(2)));
  const Exprs sizes = Entries(t.integers(1), w.rank());
  const Expr batch = SizeAt(x, 0), count = SizeAt(x, 2), taps = t.Int(Product(w.taps));
  const Expr channels = SizeAt(x, 1) / taps;
  Exprs padded;
  for (int i = 0; i < w.rank(); ++i) padded.push_back(w.Padded(i, sizes[i]));
  Expr y = UnsortedSegmentSum(Reordered(Shaped(x, {batch, channels, taps, count}), {3, 2, 0, 1}),
                              Shaped(w.Places(t, sizes), {count, taps}), ProductOf(t, padded));
  padded.insert(padded.begin(), {batch, channels});
  y = Shaped(Reordered(y, {1, 2, 0}), padded);
  for (int i = 0; i < w.rank(); ++i)
    y = Part(y, 2 + i, t.Int(w.before[i]), sizes[i] + t.Int(w.before[i]));
  return y;
}

}  // namespace

void AddConvolutionRules(Rules& rules) {
  rules.Add("Conv", ConvRule).Widens();
  rules.Add("ConvTranspose", ConvTransposeRule).Widens();
  rules.Add("DeformConv", DeformConvRule).Widens();
  rules.Add("CausalConvWithState", CausalConvRule).Widens();
  rules.Add("Col2Im", Col2ImRule);
}

}  // namespace ug::onnx::reader
