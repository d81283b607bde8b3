// Maxima and means over windows.

#include <algorithm>

#include "backends/stablehlo/lowering.h"
#include "core/ops/geometry/window.h"

namespace ug::hlo {
namespace {

// Without the taps that meet nothing but padding, which may be nearly all.
WindowAxis Trimmed(WindowAxis axis) {
  const int64_t end = std::min(axis.window, axis.input + axis.pad);
  const int64_t first = std::min(axis.pad - (axis.output - 1) * axis.stride, end - 1);
  if (first > 0) axis.pad -= first;
  const int64_t taps = end - std::max<int64_t>(first, 0);
  axis.window = std::max<int64_t>(taps, 1);
  return axis;
}

// A window over all axes of [batch, sizes..., channels] images.
struct Sliding {
  Sliding(const Op& op, const Dims& images) : window(PoolWindow(op, images).value()) {
    for (int a = 0; a < images.size(); ++a) {
      const bool spatial = a > 0 && a <= window.spatial_rank;
      const WindowAxis axis = spatial ? Trimmed(window.axis(a - 1)) : WindowAxis();
      sizes.push_back(axis.window);
      strides.push_back(axis.stride);
      low.push_back(axis.pad);
      // What the last window needs, which may leave out the end of the images.
      high.push_back((axis.output - 1) * axis.stride + axis.window - axis.input - axis.pad);
    }
  }

  std::string Attributes() const {
    Dims after = high;
    for (int64_t& amount : after) amount = std::max<int64_t>(amount, 0);
    return Message("window_dimensions = ", ArrayOf(sizes), ", window_strides = ", ArrayOf(strides),
                   ", padding = ", PairsOf(low, after));
  }

  Value Reduced(Reduction reduction, const Value& x, const Dims& dims) const {
    return x.builder->Emit("reduce_window", {x, NeutralOf(reduction, x)}, x.dtype, dims,
                           Attributes(), CombiningRegion(reduction, x));
  }

  // How many elements of the images each window holds, or 1 if none.
  Value Counts(const Value& like) const {
    Value counts = ScalarLike(like, 1);
    for (int i = 0; i < window.spatial_rank; ++i) {
      const WindowAxis& axis = window.axis(i);
      const Value index = Iota(*like.builder, DType::kInt64,
                               With(Dims(sizes.size(), 1), i + 1, axis.output), i + 1);
      const Value first = index * static_cast<double>(axis.stride) - static_cast<double>(axis.pad);
      const Value end =
          Minimum(first + static_cast<double>(axis.window), static_cast<double>(axis.input));
      counts = counts * Convert(Maximum(end - Maximum(first, 0), 1), like.dtype);
    }
    return counts;
  }

  const Window window;
  Dims sizes, strides, low, high;
};

// Where each window's winner is among all elements of the images; beyond them if it has none.
Value Winners(const Sliding& sliding, const Value& images) {
  Builder& builder = *images.builder;
  const DType position = images.size() < INT32_MAX ? DType::kInt32 : DType::kInt64;
  const Value places = Reshape(Iota(builder, position, {images.size()}, 0), images.dims);
  const Dims dims = sliding.window.OutputShape().dims();
  const Values found = {builder.Declare(images.dtype, dims), builder.Declare(position, dims)};
  const Values operands = {images, places, NeutralOf(Reduction::kMax, images),
                           NeutralOf(Reduction::kMin, places)};
  builder.Emit(found, "stablehlo.reduce_window", operands, sliding.Attributes(),
               ExtremeRegion(Reduction::kMax, images, position));
  return found[1];
}

// A window's first NaN wins, or else its first maximum.
Value ScatterToWinners(const Sliding& sliding, const Value& images, const Value& values) {
  Builder& builder = *images.builder;
  const Value zero = ScalarLike(images, 0);
  const std::string keeps = builder.Region(
      {zero, zero}, [](const Values& in) { return Values{(in[0] >= in[1]) | IsNan(in[0])}; });
  return builder.Emit("select_and_scatter", {images, values, zero}, images.dtype, images.dims,
                      sliding.Attributes(),
                      keeps + ", " + CombiningRegion(Reduction::kSum, images));
}

Item MaxPool(Lowering& l) {
  const Value images = l.input(0), values = l.input(1);
  if (Shape(l.dims()).size() == 0) return l.Zeros();
  const Sliding sliding(l.op(), images.dims);
  const bool transpose = l.op().Bool("transpose");
  if (!transpose && l.node().inputs[0] == l.node().inputs[1]) {
    return sliding.Reduced(Reduction::kMax, images, l.dims());
  }
  if (values.size() == 0) return l.Zeros();
  if (transpose) return ScatterToWinners(sliding, images, values);
  const Value winners = Winners(sliding, images);
  const Value picked = Gather(Reshape(values, {values.size()}), winners, 0);
  return Select(winners < static_cast<double>(images.size()), picked, 0);
}

Item MeanPool(Lowering& l) {
  const Value values = l.input(1);
  if (values.size() == 0 || Shape(l.dims()).size() == 0) return l.Zeros();
  const bool transpose = l.op().Bool("transpose");
  Sliding sliding(l.op(), transpose ? l.dims() : values.dims);
  const Value counts = sliding.Counts(values);
  if (!transpose) return sliding.Reduced(Reduction::kSum, values, l.dims()) / counts;
  // An element of the images sums the shares of the windows that start up to a window before it.
  Dims low = sliding.sizes, high = low, between = sliding.strides;
  for (int a = 0; a < values.rank(); ++a) {
    low[a] -= 1 + std::exchange(sliding.low[a], 0);
    high[a] -= 1 + std::exchange(sliding.high[a], 0);
    between[a] = std::exchange(sliding.strides[a], 1) - 1;
  }
  const Value shares = values / counts;
  return sliding.Reduced(Reduction::kSum, Pad(shares, ScalarLike(values, 0), low, high, between),
                         l.dims());
}

}  // namespace

void AddPoolingRules(RuleTable& rules) {
  rules.Add("MaxPoolGeneral", MaxPool);
  rules.Add("AvgPoolGeneral", MeanPool);
}

}  // namespace ug::hlo
