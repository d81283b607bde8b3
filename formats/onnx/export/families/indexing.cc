// Gathers, scatters and searches. A scatter sees its target as a matrix, and works on its rows.

#include <cmath>

#include "core/ops/geometry/sizes.h"
#include "formats/onnx/export/lowering.h"

namespace ug::onnx::writing {
namespace {

// A tensor of `rank` as a matrix, whose rows run over the first `depth` axes.
Value AsRows(const Value& x, int depth, int rank) {
  return Reshape(x, Joined({Extent(x, 0, depth), Extent(x, depth, rank)}));
}

Value GatherAlong(Lowering& l) {
  const Value &x = l.input(0), indices = Strict(l.input(1));
  if (l.op().Int("batch_dims") == 0) return Gather(x, indices, static_cast<int>(l.Ints(2)[0]));
  const int rank = l.Rank(0), axis = l.Axis(2, rank), index_rank = l.Rank(1);
  const int batch = WrapAxis(l.op().Int("batch_dims"), index_rank);
  if (l.refused()) return x;
  const Value examples = Extent(x, 0, batch), outer = Extent(x, batch, axis), one = l.Int(1);
  const Value count = Extent(indices, batch, index_rank), inner = Extent(x, axis + 1, rank);
  const Value each = Reshape(indices, Joined({examples, one, count, one}));
  const Value picked = Emit("GatherElements",
                            {Reshape(x, Joined({examples, outer, SizeAt(x, axis), inner})),
                             Broadcasted(each, Joined({examples, outer, count, inner}))},
                            {{"axis", 2}});
  return Reshape(picked,
                 Joined({SizesOf(x, 0, axis), SizesOf(indices, batch), SizesOf(x, axis + 1)}));
}

// The slices of `target` that the vectors along the last axis of input i point at.
struct PointedAt {
  PointedAt(Lowering& l, int i, const Value& target) {
    const Value indices = l.indices(i);
    depth = static_cast<int>(indices.shape[-1]);
    if (depth == kUnknown || !target.shape.ranked()) {
      matrix = rows = l.Refuse("how many axes are indexed depends on the run");
      return;
    }
    const Value vectors = AsRows(indices, l.Rank(i) - 1, l.Rank(i));
    matrix = AsRows(target, depth, target.shape.rank());
    rows = Broadcasted(l.Int(0), Flat(SizeAt(vectors, 0)));
    for (int a = 0; a < depth; ++a) {
      const Value index = Gather(vectors, l.Int(a), 1), size = SizeAt(target, a);
      const Value after_start = index >= 0.0;
      l.Require(after_start & (index < size), "an index is out of range");
      rows = a == 0 ? index : rows * size + index;
    }
  }

  Value AsUpdates(const Value& updates) const {
    return Reshape(updates, Joined({CountOf(rows), SizeAt(matrix, 1)}));
  }

  int depth;
  Value matrix, rows;
};

Value GatherSlices(Lowering& l) {
  const PointedAt at(l, 1, l.input(0));
  if (l.refused()) return at.rows;
  return Reshape(Gather(at.matrix, at.rows),
                 Joined({SizesOf(l.input(1), 0, l.Rank(1) - 1), SizesOf(l.input(0), at.depth)}));
}

// Input i is the indices, and the next one the updates.
Value AddToSlices(Lowering& l, const Value& target, int i) {
  const PointedAt at(l, i, target);
  if (l.refused()) return target;
  const Value updates = at.AsUpdates(l.input(i + 1));
  return Reshape(Scatter(Reduction::kSum, at.matrix, Along(at.rows, 0, 2), updates),
                 SizesOf(target));
}

// ONNX leaves the order of a scatter open, so each row takes the last update that names it, or else
// itself.
Value ReplaceSlices(Lowering& l) {
  const PointedAt at(l, 1, l.input(0));
  if (l.refused()) return at.rows;
  const Value count = SizeAt(at.matrix, 0), turns = Iota(CountOf(at.rows)) + count;
  const Value sources = Scatter(Reduction::kMax, Iota(count), at.rows, turns);
  return Reshape(Gather(Concatenate({at.matrix, at.AsUpdates(l.input(2))}, 0), sources),
                 SizesOf(l.input(0)));
}

// A row in front of the segments takes what has a negative id.
Value Segments(Lowering& l) {
  const Reduction reduction = l.op().def().reduction;
  const int depth = l.Rank(1), rank = l.Rank(0);
  if (l.refused()) return l.input(0);
  const Value data = AsRows(l.input(0), depth, rank), count = l.indices(2), end = count + 1;
  const Value rows = Along(Maximum(Flat(l.indices(1)), -1) + 1, 0, 2);
  const auto combined = [&](Reduction how, const Value& terms) {
    const Value start = Broadcasted(NeutralOf(how, terms), Joined({end, SizeAt(terms, 1)}));
    return SliceAlong(Scatter(how, start, rows, terms), 0, l.Int(1), end);
  };
  Value result = combined(reduction, data);
  if (IsFloat(data.dtype) && (reduction == Reduction::kMax || reduction == Reduction::kMin)) {
    // 1 for a segment of numbers, and 2 for one that has a NaN.
    const Value kind = combined(Reduction::kMax, Convert(IsNan(data), DType::kInt32) + 1);
    const double empty = InfoOf(data.dtype).largest() * (reduction == Reduction::kMax ? -1 : 1);
    result = Select(kind > 1, NAN, Select(kind < 1, empty, result));
  }
  return Reshape(result, Joined({count, SizesOf(l.input(0), depth)}));
}

// NaN is the largest. So a row that has one is ranked with infinity in its place, and the largest
// finite number in place of infinity.
void TopK(Lowering& l) {
  const Value& x = l.input(0);
  Value keys = Ordered(x);
  if (IsFloat(x.dtype)) {
    const Value nans = IsNan(x), has_nan = Reduce(Reduction::kMax, nans, -1, true);
    const Value most = Select(has_nan, ScalarLike(x, InfoOf(x.dtype).largest()), INFINITY);
    keys = Select(nans, INFINITY, Minimum(x, most));
  }
  const Value indices =
      l.builder().Emit("TopK", {keys, Flat(l.indices(1))}, {keys.dtype, DType::kInt64}, {})[1];
  l.Output(Emit("GatherElements", {x, indices}, {{"axis", -1}}));
  l.Output(indices);
}

// A binary search for all values at once.
Value CountBelow(Lowering& l) {
  const Value &sorted = l.input(0), &values = l.input(1), length = SizeAt(sorted, -1);
  const bool ties = l.op().Is("UpperBound");
  const auto halve = [&](const Values& in) {
    const Value rest = in[1] / 2, further = in[0] + (in[1] - rest);
    const Value x = Emit("GatherElements", {sorted, further - 1}, {{"axis", -1}});
    Value counts = ties ? x <= values : x < values;
    if (IsFloat(x.dtype)) counts = counts | (ties ? IsNan(values) : IsNan(values) & Equal(x, x));
    return Values{rest > 0.0, Select(counts, further, in[0]), rest};
  };
  return l.builder().Loop(length > 0.0, {Broadcasted(l.Int(0), SizesOf(values)), length}, halve)[0];
}

}  // namespace

void AddIndexingRules(RuleTable& rules) {
  rules.Add("GatherV2", GatherAlong);
  rules.Add("GatherNd", GatherSlices);
  rules.Add("ScatterNd", [](Lowering& l) {
    const Value zeros = Broadcasted(ScalarLike(l.input(1), 0), l.indices(2));
    return AddToSlices(l, Shaped(zeros, l.spec().shape), 0);
  });
  rules.Add("TensorScatterAdd", [](Lowering& l) { return AddToSlices(l, l.input(0), 1); });
  rules.Add("TensorScatterUpdate", ReplaceSlices);
  for (const char* name : {"Sum", "Max", "Min", "Prod"}) {
    rules.Add(Message("UnsortedSegment", name), Segments);
  }
  rules.AddMany("TopKV2", TopK);
  rules.Leave("_Suppress", "ONNX suppresses boxes by other rules");
  for (const char* op : {"LowerBound", "UpperBound"}) rules.Add(op, CountBelow);
}

}  // namespace ug::onnx::writing
