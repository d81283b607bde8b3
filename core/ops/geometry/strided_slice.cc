#include "core/ops/geometry/strided_slice.h"

#include <algorithm>
#include <bit>
#include <optional>

namespace ug {
namespace {

// Every entry has a bit in each mask.
constexpr int64_t kMaxEntries = 63;

std::optional<int64_t> Element(const Tensor& vector, int i) {
  if (vector.value() == nullptr) return std::nullopt;
  return vector.value()->IntAt(i);
}

struct Run {
  int64_t start = 0;
  int64_t count = kUnknown;
};

// Python's begin:end:stride on an axis of `size`.
Run Clip(int64_t begin, int64_t end, int64_t stride, int64_t size) {
  const int64_t lowest = stride > 0 ? 0 : -1;
  const auto clip = [&](int64_t i) {
    return std::clamp(i < 0 ? i + size : i, lowest, lowest + size);
  };
  const int64_t distance = clip(end) - clip(begin);
  if (distance == 0 || (distance > 0) != (stride > 0)) return {0, 0};
  return {clip(begin), 1 + (distance - (stride > 0 ? 1 : -1)) / stride};
}

}  // namespace

StatusOr<SliceView> ResolveStridedSlice(const Op& op, const Shape& source, Inputs inputs,
                                        int64_t length) {
  const uint64_t ellipsis = op.Int("ellipsis_mask");
  if (std::popcount(ellipsis) > 1) {
    return op.Error("ellipsis_mask is ", op.Int("ellipsis_mask"), ", but only one bit may be set");
  }
  if (length > kMaxEntries) {
    return op.Error("begin has ", length, " elements, more than ", kMaxEntries);
  }
  if (length == kUnknown || !source.ranked()) return SliceView{Shape::Unknown()};

  const uint64_t new_axes = op.Int("new_axis_mask") & ~ellipsis;
  const uint64_t shrunk = op.Int("shrink_axis_mask");
  const uint64_t open_begin = op.Int("begin_mask");
  const uint64_t open_end = op.Int("end_mask");
  const int indexed = std::popcount(~(ellipsis | new_axes) & ((uint64_t{1} << length) - 1));
  if (indexed > source.rank()) {
    return op.Error("begin indexes ", indexed, " axes, but the input is ", source);
  }

  const Dims steps = StridesOf(source.dims());
  SliceView view;
  Dims sizes;
  int axis = 0;
  const auto emit = [&](int64_t size, int64_t step) {
    sizes.push_back(size);
    view.strides.push_back(step);
  };
  const auto keep_until = [&](int last) {
    for (; axis < last; ++axis) emit(source[axis], steps[axis]);
  };
  for (int i = 0; i < length; ++i) {
    const uint64_t bit = uint64_t{1} << i;
    if (ellipsis & bit) {
      keep_until(axis + source.rank() - indexed);
      continue;
    }
    if (new_axes & bit) {
      emit(1, 0);
      continue;
    }
    const int64_t size = source[axis];
    const int64_t step = steps[axis++];
    std::optional<int64_t> begin = Element(*inputs[1], i);
    std::optional<int64_t> end = Element(*inputs[2], i);
    const std::optional<int64_t> stride = Element(*inputs[3], i);
    if (stride == 0) return op.Error("strides[", i, "] must not be 0");
    if (shrunk & bit) {
      if (stride.value_or(1) < 0) {
        return op.Error("strides[", i, "] is ", *stride, ", but must be positive for one index");
      }
      if (!begin || size == kUnknown) continue;
      if (*begin < -size || *begin >= size) {
        return op.Error("begin[", i, "] is ", *begin, ", outside axis ", axis - 1, " of ", source);
      }
      view.offset += (*begin < 0 ? *begin + size : *begin) * step;
      continue;
    }
    Run run;
    if (stride && size != kUnknown) {
      if (open_begin & bit) begin = *stride > 0 ? 0 : INT64_MAX;
      if (open_end & bit) end = *stride > 0 ? INT64_MAX : INT64_MIN;
      if (begin && end) run = Clip(*begin, *end, *stride, size);
    }
    view.offset += run.start * step;
    // A stride that is never taken may be large enough to overflow.
    emit(run.count, run.count > 1 ? *stride * step : 0);
  }
  keep_until(source.rank());
  view.shape = std::move(sizes);
  return view;
}

}  // namespace ug
