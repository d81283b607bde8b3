// Gathers, scatters and searches. A scatter sees its target as a stack of rows.

#include <cmath>

#include "backends/stablehlo/shields.h"

namespace ug::hlo {
namespace {

// x with its first `depth` axes as one.
Value AsRows(const Value& x, int depth) {
  return Reshape(x, Join({Product(SizesOf(x, 0, depth))}, SizesOf(x, depth, x.rank())));
}

// Checks the vectors along the last axis of `indices`, and gives the rows that they point at.
Value RowsPointedAt(Lowering& l, const Value& indices, const Dims& target) {
  const Value vectors = AsRows(indices, indices.rank() - 1);
  const int64_t count = vectors.dims[0], depth = vectors.dims[1];
  Value rows = Filled(l.builder(), DType::kInt64, {count}, 0);
  for (int a = 0; a < depth; ++a) {
    const Value index = Reshape(SliceAlong(vectors, 1, a, 1), {count});
    l.RequireIndices(index, target[a]);
    rows = depth == 1 ? index : rows * static_cast<double>(target[a]) + Convert(index, rows.dtype);
  }
  return rows;
}

Item GatherAlong(Lowering& l) {
  const Value x = l.input(0), indices = l.input(1);
  const int axis = l.Axis(2, x.rank());
  l.RequireIndices(indices, x.dims[axis]);
  return Gather(x, indices, axis, WrapAxis(l.op().Int("batch_dims"), indices.rank()));
}

Item GatherSlices(Lowering& l) {
  const Value x = l.input(0), indices = l.input(1), rows = RowsPointedAt(l, indices, x.dims);
  return Reshape(Gather(AsRows(x, static_cast<int>(indices.dims.back())), rows, 0), l.dims());
}

// Added one by one, many float32 terms would lose their digits.
Value AddRows(const Value& x, const Value& rows, const Value& updates) {
  constexpr int64_t kManyTerms = 256;
  const bool many = x.dtype == DType::kFloat32 && rows.size() >= kManyTerms * x.dims[0];
  const DType dtype = many ? DType::kFloat64 : x.dtype;
  const Value sums = Convert(x, dtype);
  return Convert(Scatter(sums, rows, Convert(updates, dtype),
                         [](const Value& a, const Value& b) { return a + b; }),
                 x.dtype);
}

// The order of a scatter is open, so only the last update of each row takes part.
Value PutRows(const Value& x, const Value& rows, const Value& updates) {
  const Value turn = Iota(*x.builder, DType::kInt64, rows.dims, 0);
  const Value last = Scatter(Filled(*x.builder, turn.dtype, {x.dims[0]}, 0), rows, turn,
                             [](const Value& a, const Value& b) { return Maximum(a, b); });
  const Value kept = Select(Equal(Gather(last, rows, 0), turn), rows, -1);
  return Scatter(x, kept, updates, [](const Value& /*old*/, const Value& b) { return b; });
}

// Input i is the indices, and the next one the updates.
Value ScatterInto(Lowering& l, const Value& target, int i, bool adds) {
  const Value indices = l.input(i), rows = RowsPointedAt(l, indices, target.dims);
  const Value x = AsRows(target, static_cast<int>(indices.dims.back()));
  const Value updates = Reshape(Finished(l, i + 1, l.input(i + 1)), With(x.dims, 0, rows.size()));
  if (rows.size() != 1) {
    return Reshape(adds ? AddRows(x, rows, updates) : PutRows(x, rows, updates), target.dims);
  }
  const Values start = {Reshape(rows, {})};
  const Value row = adds ? ReadBlock(x, start, updates.dims) + updates : updates;
  return Reshape(WriteBlock(x, start, row), target.dims);
}

Item Segments(Lowering& l, Reduction reduction) {
  const Value ids = l.input(1), rows = AsRows(ids, ids.rank()),
              data = AsRows(l.input(0), ids.rank());
  const int64_t count = l.dims()[0];
  l.Require(Convert(rows, DType::kInt64) < static_cast<double>(count),
            Message("a segment's id is outside [0, ", count, ")"));
  const Value start = BroadcastTo(NeutralOf(reduction, data), l.dims());
  if (reduction == Reduction::kSum) return AddRows(start, rows, data);
  const auto combine = [&](const Value& a, const Value& b) { return Combine(reduction, a, b); };
  const Value result = Scatter(start, rows, data, combine);
  if (reduction == Reduction::kProd || !IsFloat(data.dtype)) return result;
  const Value none = Filled(l.builder(), DType::kInt32, {count}, 0);
  const Value used = Scatter(none, rows, Filled(l.builder(), none.dtype, rows.dims, 1),
                             [](const Value& a, const Value& b) { return a | b; });
  const double largest = InfoOf(data.dtype).largest();
  return Select(Spread(used > 0, l.dims(), {0}), result,
                reduction == Reduction::kMax ? -largest : largest);
}

// top_k orders floats by their bits, which tell zeros apart, and NaNs.
void TopK(Lowering& l) {
  const Value x = l.input(0);
  Values found = {l.Zeros(0), l.Zeros(1)};
  if (found[0].size() > 0) {
    const int last = x.rank() - 1;
    const Value keys = IsFloat(x.dtype) ? Select(IsNan(x), NAN, Select(Equal(x, 0), 0, x)) : x;
    found = {l.builder().Declare(x.dtype, l.dims()), l.builder().Declare(DType::kInt32, l.dims())};
    l.builder().Emit(found, "chlo.top_k", {keys}, Message("k = ", l.dims()[last], " : i64"));
    found[1].fact.range = {0, x.dims[last] - 1};
    found[0] = Gather(x, found[1], last, last);
  }
  for (const Value& output : found) l.Output(output);
}

// A binary search for all values at once.
Item CountBelow(Lowering& l, bool ties) {
  const Value sorted = l.input(0), values = l.input(1);
  const int last = sorted.rank() - 1;
  Value found = Filled(l.builder(), DType::kInt64, values.dims, 0);
  for (int64_t count = sorted.dims[last]; count > 0; count /= 2) {
    const int64_t step = count - count / 2;
    const Value x = Gather(sorted, found + static_cast<double>(step - 1), last, last);
    const Value counts = ties ? (x <= values) | IsNan(values) : Not(x >= values) & Equal(x, x);
    found = Select(counts, found + static_cast<double>(step), found);
  }
  return found;
}

}  // namespace

void AddIndexingRules(RuleTable& rules) {
  rules.Add("GatherV2", GatherAlong);
  rules.Add("GatherNd", GatherSlices);
  rules.Add("ScatterNd", [](Lowering& l) { return ScatterInto(l, l.Zeros(), 0, true); });
  rules.Add("TensorScatterAdd", [](Lowering& l) { return ScatterInto(l, l.input(0), 1, true); });
  rules.Add("TensorScatterUpdate",
            [](Lowering& l) { return ScatterInto(l, l.input(0), 1, false); });
  for (const char* name : {"Sum", "Max", "Min", "Prod"}) {
    rules.Add(Message("UnsortedSegment", name),
              [](Lowering& l) { return Segments(l, l.op().def().reduction); });
  }
  rules.AddMany("TopKV2", TopK);
  rules.Add("LowerBound", [](Lowering& l) { return CountBelow(l, /*ties=*/false); });
  rules.Add("UpperBound", [](Lowering& l) { return CountBelow(l, /*ties=*/true); });
}

}  // namespace ug::hlo
