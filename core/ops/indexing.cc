// Ops that read, replace or add to the parts of a tensor that other tensors point at.

#include "core/context/op_builder.h"
#include "core/ops/batching/rules.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/sizes.h"
#include "core/ops/geometry/vectors.h"

namespace ug {
namespace {

Status InferGather(Inference& s) {
  UG_RETURN_IF_ERROR(s.RequireRank(0, 1, kMaxRank));
  UG_RETURN_IF_ERROR(s.RequireRank(2, 0));
  const Shape& params = s.shape(0);
  const Shape& indices = s.shape(1);
  const int64_t given = s.op().Int("batch_dims");
  const int most = indices.ranked() ? indices.rank() : kMaxRank;
  if (given < -most || given > most) {
    return s.Error("batch_dims is ", given, ", but indices is ", indices);
  }
  if (!params.ranked() || !indices.ranked()) return s.Output(s.dtype(0), Shape::Unknown());
  const int batch = WrapAxis(given, indices.rank());
  UG_ASSIGN_OR_RETURN(const int axis, s.Axis(s.Int(2).value_or(-1), params.rank()));
  if (batch > axis) return s.Error("batch_dims is ", given, ", which reaches past axis ", axis);
  if (!s.Int(2)) {
    return s.Output(s.dtype(0), Shape::Unknown(params.rank() - 1 + indices.rank() - batch));
  }
  const DimSpan sizes = params.dims();
  Dims dims =
      Join(sizes.first(axis), DimSpan(indices.dims()).subspan(batch), sizes.subspan(axis + 1));
  for (int i = 0; i < batch; ++i) {
    const std::optional<int64_t> size = Unify(params[i], indices[i]);
    if (!size) return s.Error("batch sizes differ: params is ", params, ", indices is ", indices);
    dims[i] = *size;
  }
  return s.Output(s.dtype(0), std::move(dims));
}

// The shape of the slices of `target` that input `i` points at: one for each of its last vectors.
StatusOr<Shape> PointedAt(const Inference& s, int i, const Shape& target) {
  UG_RETURN_IF_ERROR(s.RequireRank(i, 1, kMaxRank));
  const Shape& indices = s.shape(i);
  const int64_t depth = indices[-1];
  if (depth == kUnknown || !target.ranked()) return Shape::Unknown();
  if (depth > target.rank()) {
    return s.Error("indices is ", indices, ", whose last size is more than the rank of ", target);
  }
  return Shape(Join(DimSpan(indices.dims()).first(indices.rank() - 1),
                    DimSpan(target.dims()).subspan(depth)));
}

// Input `i` is the indices, and the next one the updates.
Status InferScatter(Inference& s, int i, const Shape& target) {
  UG_ASSIGN_OR_RETURN(const Shape slices, PointedAt(s, i, target));
  if (!Unify(slices, s.shape(i + 1))) {
    return s.Error("updates is ", s.shape(i + 1), ", but indices of shape ", s.shape(i), " into ",
                   target, " need ", slices);
  }
  return s.Output(s.dtype(i + 1), target);
}

template <OpName name>
Expr Scatter(Expr target, const Expr& indices, const Expr& updates) {
  if (indices.rank() > 1) return Apply<name>({std::move(target), indices, updates});
  // TensorFlow's kernel wants a list of index vectors, never a lone one.
  const Expr front = target.emitter().Int(0);
  return Apply<name>({std::move(target), ExpandDims(indices, front), ExpandDims(updates, front)});
}

Expr ScatterAdd(Expr sum, const Expr& indices, const Expr& updates) {
  return Scatter<"TensorScatterAdd">(std::move(sum), indices, updates);
}

// For each of `count` numbers, none of them negative, whether no later one equals it.
Expr IsLastOfItsValue(const Expr& numbers, const Expr& count) {
  Emitter& e = numbers.emitter();
  // The sort is stable, so the last occurrence ends each run of equal numbers.
  const std::vector<Expr> sorted =
      ApplyN<"TopKV2">(2, {numbers, count}, {{"index_type", DType::kInt64}});
  const Expr padded = Apply<"ConcatV2">({sorted[0], e.Ints({-1}), e.Int(0)});
  const Expr next = Slice(padded, e.Ints({1}), Vector({count}));
  return Apply<"TensorScatterUpdate">({Fill(Vector({count}), e.Scalar(0, DType::kBool)),
                                       Reshape(sorted[1], Vector({count, e.Int(1)})),
                                       Greater(sorted[0], next)});
}

// The slices of `g` that `indices` point at, with zeros for each that a later index repeats.
Expr GatherLastWrites(const Expr& g, const Expr& indices) {
  Emitter& e = g.emitter();
  Expr slices = GatherNd(g, indices);
  const Expr zero = e.Int(0);
  const Expr one = e.Int(1);
  const Expr last_axis = Plus(RankOf(indices), -1);
  const Expr count = Extent(indices, zero, last_axis);
  if (count.Ints() == Dims{0} || count.Ints() == Dims{1}) return slices;
  const Expr depth = Extent(indices, last_axis, RankOf(indices));
  Expr rows = Cast(indices, DType::kInt64);
  if (depth.Ints() != Dims{1}) {
    const Expr bounds = Apply<"Slice">({ShapeOf(g), e.Ints({0}), Vector({depth})});
    const Expr strides = Apply<"Cumprod">({bounds, zero}, {{"exclusive", true}, {"reverse", true}});
    rows = Sum(rows * strides, e.Int(-1));
  }
  const Expr kept = IsLastOfItsValue(Reshape(rows, Vector({count})), count);
  const Expr matrix = Reshape(slices, Vector({count, Extent(g, depth, RankOf(g))}));
  return ReshapeLike(Select(Reshape(kept, Vector({count, one})), matrix, ScalarLike(g, 0)), slices);
}

void ScatterUpdateGradient(Backward& b) {
  const Expr indices = b.input(1);
  // The read comes first, so that the update is the last use of the upstream gradient.
  if (b.wants(2)) b.Add(2, GatherLastWrites(b.upstream(), indices));
  if (b.wants(0)) {
    b.Add(0, Scatter<"TensorScatterUpdate">(b.TakeUpstream(), indices, ZerosLike(b.input(2))));
  }
}

// Adds the gradient of GatherV2(input 0, indices, axis, batch_dims) to input 0's, in place.
void AddGathered(Backward& b, const Expr& indices, const Expr& given_axis, int64_t batch_dims) {
  if (!b.wants(0) || !b.upstream()) return;
  const Expr params = b.input(0);
  const Expr axis = FrontAxis(params, given_axis);
  if (axis.Ints() == Dims{0}) {
    return b.Add(0, ScatterAdd(b.TakeSum(0), ExpandDims(indices, b.Int(-1)), b.upstream()));
  }
  // With params as a matrix whose rows run over the axes up to `axis`, each index names one row
  // for every position along the axes before it.
  const Expr zero = b.Int(0);
  const Expr one = b.Int(1);
  const Expr next = Plus(axis, 1);
  const Expr batch_end = FrontAxis(indices, b.Int(batch_dims));
  const Expr batch = Extent(params, zero, batch_end);
  const Expr outer = Extent(params, batch_end, axis);
  const Expr count = Extent(indices, batch_end, RankOf(indices));
  const Expr inner = Extent(params, next, RankOf(params));
  const Expr starts = Iota(Extent(params, zero, axis)) * Extent(params, axis, next);
  const Expr rows = Reshape(starts, Vector({batch, outer, one, one})) +
                    Reshape(Cast(indices, DType::kInt64), Vector({batch, one, count, one}));
  Expr sum = Reshape(b.TakeSum(0), Vector({Extent(params, zero, next), inner}));
  sum =
      ScatterAdd(std::move(sum), rows, Reshape(b.upstream(), Vector({batch, outer, count, inner})));
  b.Add(0, ReshapeLike(sum, params));
}

Status InferSegmentSum(Inference& s) {
  UG_RETURN_IF_ERROR(s.RequireRank(2, 0));
  const std::optional<int64_t> segments = s.Int(2);
  if (segments.value_or(0) < 0) {
    return s.Error("num_segments is ", *segments, ", but must not be negative");
  }
  const Shape& data = s.shape(0);
  const Shape& ids = s.shape(1);
  if (!data.ranked() || !ids.ranked()) return s.Output(s.dtype(0), Shape::Unknown());
  const DimSpan sizes = data.dims();
  if (!Unify(Shape(sizes.subspan(0, ids.rank())), ids)) {
    return s.Error("data is ", data, ", which does not start with segment_ids' shape, ", ids);
  }
  return s.Output(s.dtype(0), Join({segments.value_or(kUnknown)}, sizes.subspan(ids.rank())));
}

// A row of zeros goes in front of the upstream gradient, for the negative ids to read.
Expr SegmentSumGradient(Backward& b) {
  const Expr g = b.upstream();
  Expr paddings;
  if (g.rank() > 0) {
    paddings = b.Ints(Join({1}, Dims(2 * g.rank() - 1, 0)), {g.rank(), 2});
  } else {
    const Expr first = Cast(Equal(Iota(RankOf(g) * 2), b.Int(0)), DType::kInt64);
    paddings = Reshape(first, b.Ints({-1, 2}));
  }
  const Expr ids = b.input(1);
  return Apply<"GatherV2">({Pad(g, paddings), Maximum(ids, ScalarLike(ids, -1)) + 1, b.Int(0)});
}

Status InferTopK(Inference& s) {
  UG_RETURN_IF_ERROR(s.RequireRank(0, 1, kMaxRank));
  UG_RETURN_IF_ERROR(s.RequireRank(1, 0));
  Shape shape = s.shape(0);
  const std::optional<int64_t> k = s.Int(1);
  if (k && (*k < 0 || (shape[-1] != kUnknown && *k > shape[-1]))) {
    return s.Error("k is ", *k, ", but must be from 0 to the last size of input, ", shape);
  }
  const DType index_type = s.op().Type("index_type");
  if (index_type == DType::kInt32 && shape[-1] > INT32_MAX) {
    return s.Error("input is ", shape, ", whose indices do not fit in int32");
  }
  if (shape.ranked()) {
    shape = Join(DimSpan(shape.dims()).first(shape.rank() - 1), {k.value_or(kUnknown)});
  }
  UG_RETURN_IF_ERROR(s.Output(s.dtype(0), shape));
  return s.Output(index_type, shape);
}

}  // namespace

void AddIndexingOps(OpList& ops) {
  ops.Add("GatherV2",
          "The slices of params at the indices along an axis. The first batch_dims axes of params "
          "and indices run together.")
      .Input("params", kDense, "Tparams")
      .Index("indices", "Tindices")
      .Index("axis", "Taxis")
      .Output("output")
      .Attribute("batch_dims", 0)
      .Wrapper("params, indices, axis:int, batch_dims")
      .Copies(Routing::kSelects)
      .IndexedBy(1)
      .Infer(InferGather)
      .Gradients(
          InputAt(1) | InputAt(2),
          [](Backward& b) { AddGathered(b, b.input(1), b.input(2), b.op().Int("batch_dims")); })
      .Bounded(BoundsOfInput)
      .BatchedBy(BatchGather);

  ops.Add("GatherNd",
          "The slices of params that the vectors along the last axis of indices point at.")
      .Input("params", kDense, "Tparams")
      .Index("indices", "Tindices")
      .Output("output")
      .Copies(Routing::kSelects)
      .IndexedBy(1)
      .Infer([](Inference& s) { return s.Output(s.dtype(0), PointedAt(s, 1, s.shape(0))); })
      .Gradient(InputAt(1),
                [](Backward& b) { return ScatterAdd(b.TakeSum(0), b.input(1), b.upstream()); })
      .Bounded(BoundsOfInput)
      .BatchedBy(BatchGatherNd);

  ops.Add("ScatterNd",
          "Zeros of the given shape, plus updates in the slices that GatherNd would read.")
      .Index("indices", "Tindices")
      .Input("updates", kNumbers)
      .Index("shape", "Tindices")
      .Output("output")
      .Wrapper("indices, updates, shape[]")
      .IndexedBy(0)
      .Infer([](Inference& s) -> Status {
        UG_ASSIGN_OR_RETURN(const Shape target, s.AsShape(2));
        return InferScatter(s, 0, target);
      })
      .Gradient(InputAt(0), [](Backward& b) { return GatherNd(b.upstream(), b.input(0)); })
      .Routes(Routing::kMoves)
      .Linear()
      .BatchedBy(BatchScatterNd);

  ops.Add("TensorScatterAdd",
          "A tensor plus updates in the slices that GatherNd would read. Repeats add up.")
      .Input("tensor", kNumbers)
      .Index("indices", "Tindices")
      .Input("updates", kNumbers)
      .Output("output")
      .Kind(OpKind::kAccumulate)
      .IndexedBy(1)
      .Infer([](Inference& s) { return InferScatter(s, 1, s.shape(0)); })
      .Gradient(
          InputAt(1), [](Backward& b) { return b.upstream(); },
          [](Backward& b) { return GatherNd(b.upstream(), b.input(1)); })
      .Routes(Routing::kMoves)
      .Linear()
      .BatchedBy(BatchScatterInto);

  ops.Add("TensorScatterUpdate",
          "A tensor with updates in place of the slices that GatherNd would read. Where an index "
          "repeats, the last update wins.")
      .Input("tensor", kDense)
      .Index("indices", "Tindices")
      .Input("updates", kDense)
      .Output("output")
      .Kind(OpKind::kReplace)
      .IndexedBy(1)
      .Infer([](Inference& s) { return InferScatter(s, 1, s.shape(0)); })
      .Gradients(InputAt(1), ScatterUpdateGradient)
      .Routes(Routing::kSelects)
      .BatchedBy(BatchScatterInto);

  ops.Add("UnsortedSegmentSum",
          "Sums the slices of data that have the same segment id. A negative id drops its slice.")
      .Input("data", kNumbers)
      .Index("segment_ids", "Tindices")
      .Index("num_segments", "Tnumsegments")
      .Output("output")
      .Wrapper("data, segment_ids, num_segments:int")
      .IndexedBy(1)
      .Infer(InferSegmentSum)
      .Gradient(InputAt(1), SegmentSumGradient)
      .Routes(Routing::kSelects)
      .Linear()
      .BatchedBy(BatchSegments);

  ops.Add("TopKV2",
          "The k largest elements along the last axis, largest first, and their indices. Of equal "
          "elements the earlier comes first, and NaN counts as the largest.")
      .Input("input", kNumbers)
      .Index("k", "Tk")
      .Output("values")
      .Output("indices")
      .Attribute("sorted", true)
      .Attribute("index_type", DType::kInt32)
      .OneOf(kIndices)
      .Wrapper("input, k:int")
      .Infer(InferTopK)
      .Gradients(OutputAt(1), [](Backward& b) { AddGathered(b, b.output(1), b.Int(-1), -1); })
      .Routes(Routing::kSelects)
      .Stacked({1, kUnstacked});
}

}  // namespace ug
