#include "formats/onnx/import/windows.h"

#include <algorithm>

namespace ug::onnx::reader {
namespace {

void CheckEntries(Translation& t, const char* name, const Dims& values, int count, int64_t least) {
  const auto fits = [&](int64_t value) { return value >= least && value <= INT32_MAX; };
  if (values.size() != count || !std::ranges::all_of(values, fits))
    t.Reject(name, " is ", values, ", but must be ", count, " int32 values from ", least, " up");
}

}  // namespace

Dims WindowList(Translation& t, const char* name, int count, int64_t least) {
  Dims values = t.IntsAttr(name);
  if (values.empty()) values.resize(count, least);
  CheckEntries(t, name, values, count, least);
  return values;
}

Windows::Windows(Translation& t, Dims window)
    : taps(std::move(window)),
      auto_pad(t.Choice("auto_pad", {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"})) {
  CheckEntries(t, "the window", taps, std::clamp(rank(), 1, kMaxRank - 2), 1);
  strides = WindowList(t, "strides", rank(), 1);
  dilations = WindowList(t, "dilations", rank(), 1);
  const Dims pads =
      auto_pad == "NOTSET" ? WindowList(t, "pads", 2 * rank(), 0) : Dims(2 * taps.size(), 0);
  before.assign(pads.begin(), pads.begin() + rank());
  after.assign(pads.begin() + rank(), pads.end());
  for (int i = 0; i < rank(); ++i) {
    if (span(i) > INT32_MAX)
      t.Reject("the window ", taps, " is too wide for the dilations ", dilations);
  }
}

Windows Windows::OfFilter(Translation& t, const Expr& filter) {
  Dims taps;
  for (int axis = 2; axis < t.Rank(filter, 3); ++axis) taps.push_back(t.Size(filter, axis));
  return {t, taps};
}

Dims Windows::Pairs() const {
  Dims pairs;
  for (int i = 0; i < rank(); ++i) pairs.insert(pairs.end(), {before[i], after[i]});
  return pairs;
}

void Windows::PadFor(Translation& t, const Expr& x) {
  for (int i = 0; i < rank() && same(); ++i) {
    // What the last window has of the input, if it were to start there.
    const int64_t rest = strides[i] == 1 ? 1 : (t.Size(x, 2 + i) + strides[i] - 1) % strides[i] + 1;
    const int64_t total = std::max<int64_t>(span(i) - rest, 0);
    before[i] = (total + (auto_pad == "SAME_LOWER" ? 1 : 0)) / 2;
    after[i] = total - before[i];
  }
}

Expr Windows::Count(int i, const Expr& size) const {
  Emitter& e = size.emitter();
  return (Padded(i, size) + e.Int(strides[i] - span(i))) / e.Int(strides[i]);
}

Expr Windows::Places(Translation& t, const Exprs& sizes) const {
  Expr starts = t.Int(0), offsets = t.Int(0);
  for (int i = 0; i < rank(); ++i) {
    const Expr size = Padded(i, sizes[i]);
    starts = Trailed(starts * size, 1) + Iota(Count(i, sizes[i])) * t.Int(strides[i]);
    offsets = Trailed(offsets * size, 1) + Iota(t.Int(taps[i])) * t.Int(dilations[i]);
  }
  return Trailed(starts, 1) + Flat(offsets);
}

Expr Convolution(Translation& t, const Expr& x, const Expr& filter, const Expr& bias) {
  Windows w = Windows::OfFilter(t, filter);
  t.Rank(x, w.rank() + 2, w.rank() + 2);
  const int64_t groups = t.CountAttr("group", 1);
  if (!Unify(x.shape()[1], MultiplySizes(filter.shape()[1], groups))) {
    t.Reject("the input is ", x.shape(), ", the filter is ", filter.shape(), " and group is ",
             groups);
  }
  const bool same = w.auto_pad == "SAME_UPPER";
  if (!same) w.PadFor(t, x);
  const Expr y = Apply<"ConvND">(
      {Moved(t, x, 1, -1), Reordered(filter, Join(AxesIn(2, filter.rank()), {1, 0}))},
      {{"strides", w.strides},
       {"dilations", w.dilations},
       {"padding", same ? "SAME" : "EXPLICIT"},
       {"explicit_paddings", same ? Dims() : w.Pairs()}});
  return Moved(t, bias ? y + bias : y, -1, 1);
}

}  // namespace ug::onnx::reader
