// Tensors that are made from a few numbers, or put together from blocks.

#include "backends/stablehlo/lowering.h"

namespace ug::hlo {
namespace {

Item Stack(Lowering& l) {
  const int axis = WrapAxis(l.op().Int("axis"), l.spec().shape.rank());
  Values parts = l.inputs(0, l.num_inputs());
  for (Value& part : parts) part = Reshape(part, With(l.dims(), axis, 1));
  return Concatenate(parts, axis);
}

// An output that lacks the axis has one slice of it.
void Cut(Lowering& l, const Value& x, int axis) {
  int64_t start = 0;
  for (int i = 0; i < l.node().outputs.size(); ++i) {
    const int64_t count = l.dims(i).size() < x.dims.size() ? 1 : l.dims(i)[axis];
    l.Output(Reshape(SliceAlong(x, axis, start, count), l.dims(i)));
    start += count;
  }
}

// A broadcast, once each axis is split into (copy, place within the copy).
Item Tile(Lowering& l) {
  const Value x = l.input(0);
  const Dims copies = l.Ints(1);
  Dims dims, axes;
  for (int a = 0; a < x.rank(); ++a) {
    dims.insert(dims.end(), {copies[a], x.dims[a]});
    axes.push_back(2 * a + 1);
  }
  return Reshape(Spread(x, dims, axes), l.dims());
}

Item Padded(Lowering& l) {
  const Value x = l.input(0);
  const Dims pairs = l.Ints(1);
  Dims sides[2];
  for (size_t i = 0; i < pairs.size(); ++i) sides[i % 2].push_back(pairs[i]);
  return Pad(x, l.num_inputs() > 2 ? l.input(2) : ScalarLike(x, 0), sides[0], sides[1]);
}

Item Band(Lowering& l) {
  Value x = l.input(0);
  const Dims matrix = SizesOf(x, x.rank() - 2, x.rank());
  const Value row = Iota(l.builder(), DType::kInt64, matrix, 0);
  const Value below = row - Iota(l.builder(), DType::kInt64, matrix, 1);
  const auto lower = static_cast<double>(l.Ints(1)[0]), upper = static_cast<double>(l.Ints(2)[0]);
  if (lower >= 0) x = Select(below <= lower, x, 0);
  return upper >= 0 ? Select(below >= -upper, x, 0) : x;
}

Item Progression(Lowering& l) {
  const Value start = l.input(0), count = Iota(l.builder(), DType::kInt64, l.dims(), 0);
  const Value later = Convert(count, start.dtype) * l.input(2) + start;
  // The first element is the start, even if the step is infinite.
  return IsFloat(start.dtype) ? Select(Equal(count, 0), start, later) : later;
}

Item OneHot(Lowering& l) {
  const int rank = l.spec().shape.rank(), axis = WrapAxis(l.op().Int("axis"), rank);
  Value indices = l.input(0);
  if (!kIndices.contains(indices.dtype)) indices = Convert(indices, DType::kInt64);
  const Value places = Iota(l.builder(), indices.dtype, l.dims(), axis);
  const Value hot = Equal(Reshape(indices, With(l.dims(), axis, 1)), places);
  const Values values = l.inputs(2, 4);
  return Select(hot, values[0], values[1]);
}

}  // namespace

void AddCopiesRules(RuleTable& rules) {
  rules.Add("ConcatV2", [](Lowering& l) {
    const int count = l.num_inputs() - 1;
    return Concatenate(l.inputs(0, count), l.Axis(count, l.spec().shape.rank()));
  });
  rules.Add("Pack", Stack);
  rules.AddMany("Unpack", [](Lowering& l) {
    Cut(l, l.input(0), WrapAxis(l.op().Int("axis"), l.traced(0).rank()));
  });
  rules.AddMany("Split", [](Lowering& l) { Cut(l, l.input(1), l.Axis(0, l.traced(1).rank())); });
  rules.AddMany("SplitV", [](Lowering& l) { Cut(l, l.input(0), l.Axis(2, l.traced(0).rank())); });
  rules.Add("Tile", Tile);
  rules.Add("Pad", Padded);
  rules.Add("PadV2", Padded);
  rules.Add("MatrixBandPart", Band);
  rules.Add("Fill", [](Lowering& l) { return BroadcastTo(l.input(1), l.dims()); });
  rules.Add("OnesLike", [](Lowering& l) { return Filled(l.builder(), l.dtype(), l.dims(), 1); });
  rules.Add("Range", Progression);
  rules.Add("OneHot", OneHot).Variable({0});
}

}  // namespace ug::hlo
