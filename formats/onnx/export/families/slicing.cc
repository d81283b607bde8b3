// Slices, and their updates.

#include <bit>

#include "formats/onnx/export/lowering.h"

namespace ug::onnx::writing {
namespace {

Value SliceOfSizes(Lowering& l) {
  const Value &x = l.input(0), begin = l.indices(1), sizes = l.indices(2);
  if (begin.shape.size() == 0) return x;
  const Value whole = SizesOf(x), end = Select(sizes < 0.0, whole, begin + sizes);
  // ONNX would clamp it.
  const Value after_start = (begin >= 0.0) & (end >= begin);
  l.Require(after_start & (end <= whole), "the block reaches outside the input");
  return Emit("Slice", {x, begin, end});
}

// Python's x[begin:end:stride] along an axis. ONNX clamps the bounds otherwise if it goes
// backwards.
Value Stepped(const Value& x, int axis, const Value& size, const Values& bounds) {
  const Value& stride = bounds[2];
  if (stride.known && stride.known->IntAt(0) > 0) {
    return Emit("Slice",
                {x, Flat(bounds[0]), Flat(bounds[1]), x.builder->Ints({axis}), Flat(stride)});
  }
  const Value lowest = -Convert(stride < 0.0, stride.dtype), highest = lowest + size;
  const auto clipped = [&](const Value& i) {
    const Value from_end = i + size;
    return Minimum(Maximum(Select(i < 0.0, from_end, i), lowest), highest);
  };
  const Value longest = size + 1, step = Minimum(Maximum(stride, -longest), longest);
  return Gather(x, Emit("Range", {clipped(bounds[0]), clipped(bounds[1]), step}), axis);
}

// The part of `x`, which has the shape of input 0, that inputs 1 to 3 and the masks select.
Value StridedPart(Lowering& l, Value x) {
  const int64_t length = l.input(1).shape.size();
  const int rank = l.Rank(0);
  if (length == kUnknown || l.refused()) return l.Refuse("the length of begin depends on the run");
  const Value begins = l.indices(1), ends = l.indices(2), strides = l.indices(3);
  const uint64_t ellipsis = l.op().Int("ellipsis_mask"), added = l.op().Int("new_axis_mask");
  const int skipped = rank - std::popcount(~(ellipsis | added) & ((uint64_t{1} << length) - 1));
  Dims new_axes;
  // `source` is an axis of the input, and `axis` the same once the single indices are taken.
  for (int i = 0, source = 0, axis = 0; i < length; ++i) {
    const auto has = [&](Name mask) { return (l.op().Int(mask) >> i & 1) != 0; };
    if (has("ellipsis_mask")) {
      source += skipped;
      axis += skipped;
    } else if (has("new_axis_mask")) {
      new_axes.push_back(axis + std::ssize(new_axes));
    } else if (has("shrink_axis_mask")) {
      x = Gather(x, Entry(begins, i), axis);
      ++source;
    } else {
      const Value stride = Entry(strides, i), far = l.Int(kMaxElements + 1);
      const Value ahead = Select(stride > 0.0, far, -far), behind = Select(stride > 0.0, 0.0, far);
      const bool all =
          has("begin_mask") && has("end_mask") && stride.known && stride.known->IntAt(0) == 1;
      const Values bounds = {has("begin_mask") ? behind : Entry(begins, i),
                             has("end_mask") ? ahead : Entry(ends, i), stride};
      if (!all) x = Stepped(x, axis, SizeAt(l.input(0), source), bounds);
      ++source;
      ++axis;
    }
  }
  return Unsqueeze(x, new_axes);
}

// The same slice of the elements' positions says where the values go.
Value UpdatedPart(Lowering& l) {
  const Value &x = l.input(0), sizes = SizesOf(x);
  const Value places = StridedPart(l, Reshape(Iota(CountOf(x)), sizes));
  const Value values = Flat(Broadcasted(l.input(4), SizesOf(places)));
  return Reshape(Emit("ScatterElements", {Flat(x), Flat(places), values}), sizes);
}

}  // namespace

void AddSlicingRules(RuleTable& rules) {
  rules.Add("Slice", SliceOfSizes);
  rules.Add("StridedSlice", [](Lowering& l) { return StridedPart(l, l.input(0)); });
  rules.Add("TensorStridedSliceUpdate", UpdatedPart);
}

}  // namespace ug::onnx::writing
