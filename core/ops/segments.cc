// Extremes, products and means of the slices that share an id, and the scatters made of those.

#include <vector>

#include "core/context/op_builder.h"
#include "core/ops/batching/rules.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/vectors.h"

namespace ug {
namespace {

// For each id its slice of `segments`, or zeros if it is negative.
Expr OfOwnSegment(const Expr& segments, const Expr& ids) {
  Emitter& e = segments.emitter();
  const Expr zeros =
      Fill(Joined({e.Int(1), From(ShapeOf(segments), e.Int(1))}), ScalarLike(segments, 0));
  return GatherV2(Apply<"ConcatV2">({zeros, segments, e.Int(0)}),
                  Maximum(ids, ScalarLike(ids, -1)) + 1, e.Int(0));
}

Expr SegmentExtremeGradient(Backward& b) {
  const Expr data = b.input(0), ids = b.input(1);
  const Expr chosen = Equal(data, OfOwnSegment(b.output(), ids));
  const Expr ties = UnsortedSegmentSum(Cast(chosen, data.dtype()), ids, SizeAt(b.output(), 0));
  const Expr share = b.upstream() / Maximum(ties, ScalarLike(ties, 1));
  return Select(chosen, OfOwnSegment(share, ids), ScalarLike(data, 0));
}

// For each row of a matrix, the product of the `counts` rows before it, or for a `step` of 1 after
// it. Each round doubles how many a product holds.
Expr ProductOfNeighbours(const Expr& rows, const Expr& counts, int step) {
  Emitter& e = rows.emitter();
  const Expr zero = e.Int(0), places = Iota(SizeAt(counts, 0));
  const auto shifted = [&](const Expr& x, int64_t distance) {
    const Expr inside = GreaterEqual(counts, e.Int(distance));
    const Expr moved = GatherV2(x, Select(inside, places + e.Int(step * distance), places), zero);
    return Select(ExpandDims(inside, e.Int(1)), moved, ScalarLike(x, 1));
  };
  const std::optional<Dims> longest = Apply<"Max">({counts, zero}).Ints();
  const int64_t size = counts.shape().size();
  const int64_t most = longest ? longest->front() : size == kUnknown ? kMaxElements : size - 1;
  Expr product = shifted(rows, 1);
  for (int64_t span = 1; span < most; span *= 2) {
    product = AbsorbingProduct(product, shifted(product, span));
  }
  return product;
}

// The slope is the product of the segment's other slices. Dividing one out would fail at zeros.
Expr SegmentProdGradient(Backward& b) {
  const Expr data = b.input(0), ids = Flat(Cast(b.input(1), DType::kInt64)), zero = b.Int(0);
  const Expr count = SizeOf(b.input(1)), width = Extent(data, RankOf(b.input(1)), RankOf(data));
  const Expr order = Apply<"ArgSort">({ids}), sorted = GatherV2(ids, order, zero);
  const Expr rows = GatherV2(Reshape(data, Vector({count, width})), order, zero);
  const Expr before = Iota(count) - Apply<"SearchSorted">({sorted, sorted});
  const Expr after = Apply<"SearchSorted">({sorted, sorted}, {{"side", "right"}}) - 1 - Iota(count);
  const Expr others =
      AbsorbingProduct(ProductOfNeighbours(rows, before, -1), ProductOfNeighbours(rows, after, 1));
  return Chain(OfOwnSegment(b.upstream(), b.input(1)),
               ReshapeLike(UnsortedSegmentSum(others, order, count), data));
}

Expr UnsortedSegmentMean(Expansion& e) {
  const Expr ids = e.input(1), sums = UnsortedSegmentSum(e.input(0), ids, e.input(2));
  const Expr counts = UnsortedSegmentSum(Fill(ShapeOf(ids), e.Int(1)), ids, e.input(2));
  return sums / AlignAt(Cast(Maximum(counts, e.Int(1)), sums.dtype()), sums, 0);
}

OpBuilder BySegmentIds(OpBuilder op, DTypeSet dtypes) {
  return op.Input("data", dtypes)
      .Index("segment_ids", "Tindices")
      .Index("num_segments", "Tnumsegments")
      .Output("output")
      .Wrapper("data, segment_ids, num_segments:int");
}

OpBuilder SegmentPrimitive(OpBuilder op, Reduction reduction) {
  op.def().reduction = reduction;
  op.BatchedBy(BatchSegments);
  return BySegmentIds(op, kNumbers).IndexedBy(1).Infer([](Inference& s) {
    return Def<"UnsortedSegmentSum">().infer(s);
  });
}

Status InferLikeScatterAdd(Inference& s) { return Def<"TensorScatterAdd">().infer(s); }

// Each slice of the tensor and its updates make one segment.
template <OpName segment_op>
Expr ScatterBySegments(Expansion& e) {
  InferredOutputs inferred;
  Inference inference(e.op(), e.inputs(), inferred);
  if (!e.Check(InferLikeScatterAdd(inference))) return e.input(0);
  const Expr tensor = e.input(0), indices = e.input(1), zero = e.Int(0);
  const Expr depth = SizeAt(indices, -1), last = Plus(RankOf(indices), -1);
  const Expr bounds = Before(ShapeOf(tensor), depth), width = Extent(tensor, depth, RankOf(tensor));
  const Expr height = Extent(tensor, zero, depth), count = Extent(indices, zero, last);
  const Expr slices = Joined({Before(ShapeOf(indices), last), From(ShapeOf(tensor), depth)});
  const Expr updates = IfSameSizes(e.input(2), ShapeOf(e.input(2)), slices);
  const auto merge = [&](const Expr& old, const Expr& size, const Expr& ids) {
    const Expr data = Apply<"ConcatV2">(
        {Reshape(old, Vector({size, width})), Reshape(updates, Vector({count, width})), zero});
    return Apply<segment_op>({data, Joined({Iota(size), ids}), size});
  };

  // Sorting a few indices costs less than a pass over all the slices.
  constexpr int64_t kSlicesPerIndex = 16;
  const std::optional<Dims> all = height.Ints(), some = count.Ints();
  if (!all || !some || some->front() >= all->front() / kSlicesPerIndex) {
    const Expr rows = Flat(GatherNd(Reshape(Iota(height), bounds), indices));
    return ReshapeLike(merge(tensor, height, rows), tensor);
  }
  const Expr strides = Apply<"Cumprod">({bounds, zero}, {{"exclusive", true}, {"reverse", true}});
  const Expr rows = Flat(Sum(Cast(indices, DType::kInt64) * strides, e.Int(-1)));
  const Expr order = Apply<"ArgSort">({rows});
  // For each index, the first that equals it.
  const Expr first =
      GatherV2(order, Apply<"SearchSorted">({GatherV2(rows, order, zero), rows}), zero);
  const Expr merged = GatherV2(merge(GatherNd(tensor, indices), count, first), first, zero);
  return Apply<"TensorScatterUpdate">({tensor, indices, Reshape(merged, slices)});
}

OpBuilder IntoSlices(OpBuilder op) {
  return op.Input("tensor", kNumbers)
      .Index("indices", "Tindices")
      .Input("updates", kNumbers)
      .Output("output")
      .IndexedBy(1);
}

}  // namespace

void AddSegmentsOps(OpList& ops) {
  SegmentPrimitive(
      ops.Add("UnsortedSegmentMax",
              "As UnsortedSegmentSum, for the maximum. Ties share the gradient. An empty segment "
              "has the lowest finite number of the dtype that the op computes in."),
      Reduction::kMax)
      .Gradient(kInputs | kOutputs, SegmentExtremeGradient)
      .Routes(Routing::kSelects);
  SegmentPrimitive(
      ops.Add("UnsortedSegmentMin",
              "As UnsortedSegmentSum, for the minimum. Ties share the gradient. An empty segment "
              "has the largest finite number of the dtype that the op computes in."),
      Reduction::kMin)
      .Gradient(kInputs | kOutputs, SegmentExtremeGradient)
      .Routes(Routing::kSelects);
  SegmentPrimitive(ops.Add("UnsortedSegmentProd",
                           "As UnsortedSegmentSum, for the product. Its derivatives of every order "
                           "hold at zeros."),
                   Reduction::kProd)
      .Gradient(kInputs, SegmentProdGradient);
  BySegmentIds(ops.Add("UnsortedSegmentMean",
                       "As UnsortedSegmentSum, for the mean. An empty segment has zeros."),
               kFloats)
      .Composite(UnsortedSegmentMean);

  IntoSlices(ops.Add("TensorScatterMax",
                     "The maximum of a tensor and the updates, in the slices that GatherNd would "
                     "read. Indices may repeat, and ties share the gradient."))
      .Infer(InferLikeScatterAdd)
      .Composite(ScatterBySegments<"UnsortedSegmentMax">);
  IntoSlices(ops.Add("TensorScatterMin", "As TensorScatterMax, for the minimum."))
      .Infer(InferLikeScatterAdd)
      .Composite(ScatterBySegments<"UnsortedSegmentMin">);
  IntoSlices(ops.Add("TensorScatterMul",
                     "A tensor times updates in the slices that GatherNd would read. Indices may "
                     "repeat, and the derivatives of every order hold at zeros."))
      .Composite(ScatterBySegments<"UnsortedSegmentProd">);
}

}  // namespace ug
