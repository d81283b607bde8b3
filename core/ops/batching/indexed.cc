// Batching the ops that read or write where other tensors point.

#include <algorithm>

#include "core/ops/batching/operands.h"
#include "core/ops/batching/rules.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/sizes.h"
#include "core/ops/geometry/strided_slice.h"
#include "core/ops/geometry/vectors.h"

namespace ug {
namespace {

// The number of each example, to broadcast against stacked examples of `rank`.
Expr ExampleNumbers(Batching& b, int rank) {
  return Reshape(Iota(b.size()), b.batch().InFront(b.Ints(Dims(rank, 1))));
}

// The index vectors of input i, each with the number of its example in front.
Expr NumberedVectors(Batching& b, int i) {
  const Expr indices = b.Stacked(i);
  const Expr sizes = Joined({Before(b.Sizes(i), b.Int(b.rank(i) - 1)), b.Int(1)});
  const Expr numbers = Cast(ExampleNumbers(b, b.rank(i)), indices.dtype());
  return Apply<"ConcatV2">({BroadcastTo(numbers, b.batch().InFront(sizes)), indices, b.Int(-1)});
}

// The axes on which a strided slice takes one index, if it keeps all of every other axis.
std::optional<Dims> IndexedAxes(Batching& b) {
  const Op& op = b.op();
  const std::optional<Dims> strides = b.batched(3) ? std::nullopt : b.input(3).Ints();
  if (!strides || op.Int("ellipsis_mask") != 0 || op.Int("new_axis_mask") != 0) return std::nullopt;
  Dims axes;
  for (int i = 0; i < strides->size(); ++i) {
    if ((op.Int("shrink_axis_mask") >> i & 1) != 0) {
      axes.push_back(i);
    } else if (((op.Int("begin_mask") & op.Int("end_mask")) >> i & 1) == 0 || (*strides)[i] != 1) {
      return std::nullopt;
    }
  }
  return axes;
}

// x[i, :, j] with indices that differ by example is a gather, and its update a scatter.
void IndexByExample(Expansion& e, const Dims& axes) {
  const Expr order = AxisOrder(e, e.input(0), axes, {}), x = Permuted(e.input(0), order);
  const Expr given = Cast(GatherV2(e.input(1), e.Ints(axes), e.Int(0)), DType::kInt64);
  const Expr count = e.Int(std::ssize(axes));
  const Expr point = Select(Below(given, 0), given + Before(ShapeOf(x), count), given);
  if (e.num_inputs() == 4) return e.Output(GatherNd(x, point));
  const Expr value = BroadcastTo(e.input(4), Joined({e.Int(1), From(ShapeOf(x), count)}));
  e.Output(
      Unpermuted(Apply<"TensorScatterUpdate">({x, ExpandDims(point, e.Int(0)), value}), order));
}

}  // namespace

void BatchSlice(Batching& b) {
  if (b.batched(2)) return b.Decline();
  if (!b.batched(1)) {
    const Expr begin = Prepended(0, b.input(1));
    return b.Run(b.op(), {b.input(), begin, IntsAs(b.batch().InFront(b.input(2)), begin.dtype())});
  }
  if (b.output_shape().size() <= 0) return b.Decline();
  // A gather for each axis. Where the block spans one, that only checks that it starts at 0.
  Expansion& e = b.Rewrite();
  const Dims& sizes = b.output_shape().dims();
  const Expr begin = Cast(e.input(1), DType::kInt64);
  Expr x = e.input(0);
  for (int axis = 0; axis < sizes.size(); ++axis) {
    x = GatherV2(x, Element(begin, axis) + Iota(e.Int(sizes[axis])), e.Int(axis));
  }
  e.Output(x);
}

void BatchStridedSlice(Batching& b) {
  if (AnyBatched(b, 1, 3)) {
    const std::optional<Dims> axes = IndexedAxes(b);
    return axes && !axes->empty() ? IndexByExample(b.Rewrite(), *axes) : b.Decline();
  }
  const StatusOr<SliceView> view =
      ResolveStridedSlice(b.op(), b.shape(0), b.examples(), b.shape(1)[0]);
  if (!view.ok() || !view->shape.ranked()) return b.Decline();
  Op op = b.op();
  const auto shift = [&](Name mask, uint64_t first) {
    op.Set(mask, static_cast<uint64_t>(op.Int(mask)) << 1 | first);
  };
  shift("begin_mask", 1);
  shift("end_mask", 1);
  shift("ellipsis_mask", 0);
  shift("new_axis_mask", 0);
  shift("shrink_axis_mask", 0);
  std::vector<Expr> inputs = {b.Stacked(0), Prepended(0, b.input(1)), Prepended(0, b.input(2)),
                              Prepended(1, b.input(3))};
  if (b.num_inputs() > 4) inputs.push_back(b.Aligned(4, view->shape.rank()));
  b.Run(op, inputs);
}

void BatchBlockUpdate(Batching& b) {
  if (!b.batched(1)) return b.Run(b.op(), {b.Stacked(0), Prepended(0, b.input(1)), b.Stacked(2)});
  const Shape &whole = b.shape(0), &block = b.shape(2);
  if (whole.rank() != block.rank()) return b.Decline();
  // A scatter of the rows along the last axes that the block spans.
  int indexed = 0;
  for (int axis = 0; axis < block.rank(); ++axis) {
    if (whole[axis] != kUnknown && block[axis] > whole[axis]) return b.Decline();
    if (whole[axis] == kUnknown || block[axis] != whole[axis]) indexed = axis + 1;
  }
  Expansion& e = b.Rewrite();
  if (indexed == 0) return e.Output(Identity(e.input(2)));
  const Expr count = e.Int(indexed), grid = Before(ShapeOf(e.input(2)), count);
  std::vector<Expr> offsets(indexed);
  for (int axis = 0; axis < indexed; ++axis) {
    const Expr size = SizeAt(e.input(2), axis);
    const Expr column = Reshape(Iota(size), Joined({size, e.Ints(Dims(indexed - 1 - axis, 1))}));
    offsets[axis] = BroadcastTo(column, grid);
  }
  const Expr points = Apply<"Pack">(offsets, {{"axis", -1}}) + Before(e.input(1), count);
  e.Output(Apply<"TensorScatterUpdate">({e.input(0), points, e.input(2)}));
}

void BatchGather(Batching& b) {
  const std::optional<Dims> given = b.batched(2) ? std::nullopt : b.input(2).Ints();
  if (!given) return b.Decline();
  const int axis = WrapAxis(given->front(), b.rank(0));
  const int together = WrapAxis(b.op().Int("batch_dims"), b.rank(1));
  if (together > 0 || (b.batched(0) && b.batched(1))) {
    return b.Run(Op(b.op()).Set("batch_dims", together + 1),
                 {b.Stacked(0), b.Stacked(1), b.Int(axis + 1)});
  }
  if (b.batched(0)) return b.Output(GatherV2(b.input(0), b.input(1), b.Int(axis + 1)));
  b.Output(
      MovedAxis(GatherV2(b.input(0), b.input(1), b.Int(axis)), b.rank(0) + b.rank(1), axis, 0));
}

void BatchGatherNd(Batching& b) {
  b.Run(b.op(), {b.input(0), b.batched(0) ? NumberedVectors(b, 1) : b.input(1)});
}

void BatchScatterNd(Batching& b) {
  if (b.batched(2)) return b.Decline();
  b.Run(b.op(), {NumberedVectors(b, 0), b.Stacked(1),
                 IntsAs(b.batch().InFront(b.input(2)), b.input(0).dtype())});
}

void BatchScatterInto(Batching& b) {
  b.Run(b.op(), {b.Stacked(0), NumberedVectors(b, 1), b.Stacked(2)});
}

// Each example gets a range of segments of its own. An id that is out of range stays so.
void BatchSegments(Batching& b) {
  if (b.batched(2)) return b.Decline();
  const Expr count = IntsAs(b.input(2), DType::kInt64), total = count * b.size();
  const Expr ids = Cast(b.Stacked(1), DType::kInt64);
  const Expr own = ids + Select(Less(ids, count), ExampleNumbers(b, b.rank(1)) * count, total);
  const Expr all = b.Apply(b.op(), {b.Stacked(0), Select(Below(ids, 0), ids, own), total});
  b.Output(Reshape(all, b.batch().InFront(Joined({count, From(b.Sizes(0), b.Int(b.rank(1)))}))));
}

}  // namespace ug
