// Pools. What our own cannot do is a reduction over the windows' elements, gathered side by side.

#include <algorithm>
#include <cmath>

#include "formats/onnx/import/windows.h"

namespace ug::onnx::reader {
namespace {

// The padding in `windows` includes the overhang of a last window that ceil_mode adds.
struct Pool {
  Pool(Translation& t, const Expr& x) : windows(t, t.IntsAttr("kernel_shape")) {
    t.Expect(t.input().dtype(), windows.rank() + 2);
    t.Expect(DType::kInt64, windows.rank() + 2);
    t.Rank(x, windows.rank() + 2, windows.rank() + 2);
    windows.PadFor(t, x);
    asked = windows.Pairs();
    for (int i = 0; i < windows.rank() && t.Flag("ceil_mode"); ++i) {
      const int64_t stride = windows.strides[i];
      if (stride == 1) continue;
      const int64_t end = windows.before[i] + t.Size(x, 2 + i);
      const int64_t room = end + windows.after[i] - windows.span(i);
      const int64_t overhang = (stride - room % stride) % stride;
      // A window must start before the padding at the end.
      if (room + overhang < end) windows.after[i] += overhang;
    }
  }

  bool IsPlain() const {
    for (int i = 0; i < windows.rank(); ++i) {
      if (windows.dilations[i] > 1 ||
          std::max(windows.before[i], windows.after[i]) >= windows.taps[i])
        return false;
    }
    return windows.rank() <= 3;
  }

  // Our own pool, of images that have their channels last.
  template <OpName name>
  Expr Slide(const Expr& x, const Dims& pairs) const {
    return Apply<name>({x}, {{"ksize", windows.taps},
                             {"strides", windows.strides},
                             {"padding", "EXPLICIT"},
                             {"explicit_paddings", pairs}});
  }

  static Exprs SpatialSizes(Translation& t, const Expr& x) {
    const Exprs sizes = t.Sizes(x);
    return {sizes.begin() + 2, sizes.end()};
  }

  // [batch, channels, windows..., taps]
  Expr Patches(Translation& t, const Expr& x, double padding) const {
    const Expr padded = PadWith(x, Join({0, 0, 0, 0}, windows.Pairs()), ScalarLike(x, padding));
    const Expr flat =
        Shaped(padded, {SizeAt(x, 0), SizeAt(x, 1), Extent(padded, t.Int(2), RankOf(x))});
    return GatherV2(flat, windows.Places(t, SpatialSizes(t, x)), t.Int(2));
  }

  Windows windows;
  Dims asked;  // The padding without the overhang.
};

// For each element its position among all, with the spatial axes in row-major or column-major
// order.
Expr FlatPositions(Translation& t, const Expr& x) {
  Exprs sizes = t.Sizes(x);
  Dims order = AxesIn(0, x.rank());
  if (t.Flag("storage_order")) {
    std::reverse(sizes.begin() + 2, sizes.end());
    std::reverse(order.begin() + 2, order.end());
  }
  return Reordered(Shaped(Iota(SizeOf(x)), sizes), order);
}

void MaxPoolRule(Translation& t) {
  const DType dtype = t.input().dtype();
  const Expr x = IsFloat(dtype) ? t.input() : Cast(t.input(), DType::kFloat32);
  const Pool pool(t, x);
  if (pool.IsPlain() && t.num_outputs() == 1) {
    const Expr y = pool.Slide<"MaxPoolND">(Moved(t, x, 1, -1), pool.windows.Pairs());
    return t.Output(Cast(Moved(t, y, -1, 1), dtype));
  }
  const Expr patches = pool.Patches(t, x, -INFINITY), last = t.Int(x.rank());
  const Expr first = Apply<"ArgMax">({patches, last});
  const auto pick = [&](const Expr& from) {
    return Apply<"GatherV2">({from, first, last}, {{"batch_dims", x.rank()}});
  };
  t.Output(Cast(pick(patches), dtype));
  if (t.num_outputs() > 1) t.Output(pick(pool.Patches(t, FlatPositions(t, x), -1)));
}

// Padding that counts is added first, which leaves the overhang, which never does.
Expr AveragePoolRule(Translation& t) {
  Expr x = t.input();
  Pool pool(t, x);
  const Dims counted = t.Flag("count_include_pad") ? pool.asked : Dims(pool.asked.size(), 0);
  for (int i = 0; i < counted.size(); ++i)
    (i % 2 == 0 ? pool.windows.before : pool.windows.after)[i / 2] -= counted[i];
  if (pool.IsPlain()) {
    x = PadWith(Moved(t, x, 1, -1), Join({0, 0}, counted, {0, 0}), ScalarLike(x, 0));
    return Moved(t, pool.Slide<"AvgPoolND">(x, pool.windows.Pairs()), -1, 1);
  }
  x = PadWith(x, Join({0, 0, 0, 0}, counted), ScalarLike(x, 0));
  Exprs one_image = t.Sizes(x);
  one_image[0] = one_image[1] = t.Int(1);
  const Expr ones = Fill(Vector(one_image), ScalarLike(x, 1));
  return Over<"Sum">(pool.Patches(t, x, 0), {-1}) / Over<"Sum">(pool.Patches(t, ones, 0), {-1});
}

double NormOrder(Translation& t) {
  return t.opset() < 2 ? t.FloatAttr("p", 2) : static_cast<double>(t.CountAttr("p", 2));
}

// The powers are taken before the windows repeat them. A window of zeros has the slope 0.
Expr LpPoolRule(Translation& t) {
  const Expr x = t.input(), p = ScalarLike(x, NormOrder(t));
  const Expr sums = Over<"Sum">(Pool(t, x).Patches(t, Pow(Abs(x), p), 0), {-1});
  const Expr empty = IsZero(sums);
  return Select(empty, ScalarLike(x, 0), Pow(Select(empty, ScalarLike(x, 1), sums), 1 / p));
}

Expr GlobalLpPoolRule(Translation& t) {
  const Expr x = t.input();
  return Apply<"PNorm">({x, t.Ints(AxesIn(2, t.Rank(x, 2))), ScalarLike(x, NormOrder(t))},
                        {{"keep_dims", true}});
}

// It has the channels last, as the convolution in front of it does.
template <OpName name>
Expr GlobalPoolRule(Translation& t) {
  const Expr x = Moved(t, t.input(), 1, -1);
  return Moved(t, Over<name>(x, AxesIn(1, t.Rank(x) - 1), true), -1, 1);
}

// The indices are positions in the least shape that pools to the input's.
Expr MaxUnpoolRule(Translation& t) {
  const Expr x = t.input(0);
  const Windows w(t, t.IntsAttr("kernel_shape"));
  t.Expect(x.dtype(), w.rank() + 2);
  t.Rank(x, w.rank() + 2, w.rank() + 2);
  Exprs sizes = t.Sizes(x);
  for (int i = 0; i < w.rank(); ++i) {
    sizes[2 + i] =
        (sizes[2 + i] - 1) * t.Int(w.strides[i]) + t.Int(w.taps[i] - w.before[i] - w.after[i]);
  }
  const Expr zeros = Fill(Vector({ProductOf(t, sizes)}), ScalarLike(x, 0));
  Expr y = Shaped(Apply<"TensorScatterUpdate">({zeros, Trailed(t.input(1), 1), x}), sizes);
  if (!t.has(2)) return y;
  const Expr more = t.input(2) - Vector(sizes);
  return Pad(y, Stack({ZerosLike(more), more}, 1));
}

}  // namespace

void AddPoolingRules(Rules& rules) {
  rules.Add("MaxPool", MaxPoolRule);
  rules.Add("AveragePool", AveragePoolRule).Widens();
  rules.Add("LpPool", LpPoolRule).Widens();
  rules.Add("GlobalMaxPool", GlobalPoolRule<"Max">);
  rules.Add("GlobalAveragePool", GlobalPoolRule<"Mean">);
  rules.Add("GlobalLpPool", GlobalLpPoolRule);
  rules.Add("MaxUnpool", MaxUnpoolRule);
}

}  // namespace ug::onnx::reader
