// Ops that find, rank, sort or group elements.

#include "core/context/op_builder.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/sizes.h"
#include "core/ops/geometry/vectors.h"

namespace ug {
namespace {

constexpr Callable<"Any"> Any;

// The positions at which a vector is true.
Expr TruePositions(const Expr& mask) {
  const Expr ones = Cast(mask, DType::kInt64), axis = mask.emitter().Int(0);
  const Expr slots = Apply<"Cumsum">({ones, axis}) * ones - 1;
  return UnsortedSegmentSum(Iota(SizeAt(mask, 0)), slots, Sum(ones, axis));
}

Expr Where(Expansion& e) {
  const Expr sizes = ShapeOf(e.input(0));
  const Expr strides =
      Apply<"Cumprod">({sizes, e.Int(0)}, {{"exclusive", true}, {"reverse", true}});
  const Expr positions = TruePositions(Flat(Cast(e.input(0), DType::kBool)));
  return FloorMod(ExpandDims(positions, e.Int(1)) / strides, sizes);
}

Status InferListDiff(Inference& s) {
  for (const int i : {0, 1}) UG_RETURN_IF_ERROR(s.RequireRank(i, 1));
  UG_RETURN_IF_ERROR(s.Output(s.dtype(0), {kUnknown}));
  return s.Output(s.op().Type("out_idx"), {kUnknown});
}

void ListDiff(Expansion& e) {
  const Expr x = e.input(0);
  const Expr kept =
      TruePositions(LogicalNot(Any(Equal(ExpandDims(x, e.Int(1)), e.input(1)), e.Int(1))));
  e.Output(GatherV2(x, kept, e.Int(0)));
  e.Output(Cast(kept, e.op().Type("out_idx")));
}

// The number of rows of input 0, for each of which vector input 1 has an element.
StatusOr<int64_t> RowCount(const Inference& s, int least_rank, int most_rank) {
  UG_RETURN_IF_ERROR(s.RequireRank(0, least_rank, most_rank));
  UG_RETURN_IF_ERROR(s.RequireRank(1, 1));
  if (const std::optional<int64_t> rows = Unify(s.shape(0)[0], s.shape(1)[0])) return *rows;
  return s.Error(s.name(1), " must have an element for each row of ", s.name(0), ", ", s.shape(0),
                 ", but is ", s.shape(1));
}

Status InferInTopK(Inference& s) {
  UG_ASSIGN_OR_RETURN(const int64_t rows, RowCount(s, 2, 2));
  UG_RETURN_IF_ERROR(s.RequireRank(2, 0));
  return s.Output(DType::kBool, {rows});
}

Expr InTopK(Expansion& e) {
  const Expr scores = e.input(0), k = e.input(2), across = e.Int(1);
  const Expr targets = RequireEqual(e, e.input(1), SizeAt(e.input(1), 0), SizeAt(scores, 0),
                                    "there must be a target for each row, but their numbers are");
  const Expr is_target =
      Equal(Iota(SizeAt(scores, 1)), ExpandDims(Cast(targets, DType::kInt64), across));
  const Expr own = Sum(Select(is_target, scores, ScalarLike(scores, 0)), across, true);
  const Expr valid = LogicalAnd(Any(is_target, across), Apply<"All">({IsFinite(scores), across}));
  return LogicalAnd(valid, Less(Sum(Cast(Greater(scores, own), k.dtype()), across), k));
}

// TopKV2 is stable and descends, so it ascends stably between two reversals.
Expr Sorted(Expansion& e, bool positions) {
  const Expr x = e.input(0), last = e.Ints({-1});
  const Expr order = AxisOrder(e, x, {}, {e.op().Int("axis")});
  const Expr keys = Permuted(x.dtype() == DType::kBool ? Cast(x, DType::kUint8) : x, order);
  const Expr length = SizeAt(keys, -1);
  const std::vector<Expr> descending = ApplyN<"TopKV2">(
      2, {Apply<"ReverseV2">({keys, last}), length}, {{"index_type", DType::kInt64}});
  const Expr result = positions ? length - 1 - descending[1] : Cast(descending[0], x.dtype());
  return Unpermuted(Apply<"ReverseV2">({result, last}), order);
}

Status InferSegments(Inference& s) {
  UG_RETURN_IF_ERROR(RowCount(s, 1, kMaxRank).status());
  if (!s.shape(0).ranked()) return SameAsInput(s);
  const std::optional<Dims> ids = s.Ints(1);
  Dims dims = s.shape(0).dims();
  dims[0] = !ids ? kUnknown : ids->empty() || ids->back() < 0 ? 0 : AddSizes(ids->back(), 1);
  return s.Output(s.dtype(0), std::move(dims));
}

Expr SortedIds(Expansion& e) {
  const Expr ids = Cast(e.input(1), DType::kInt64);
  const Expr previous = Before(Pad(ids, e.Ints({1, 0}, {1, 2})), SizeAt(ids, 0));
  return Require(e, ids, LogicalNot(Less(ids, previous)),
                 "segment_ids must be sorted and not negative, but is", {ids});
}

Expr CountSegments(const Expr& ids) {
  const Expr zero = ids.emitter().Int(0);
  return Maximum(Apply<"Max">({ids, zero}) + 1, zero);
}

Expr SumSegments(const Expr& data, const Expr& ids) {
  return UnsortedSegmentSum(data, ids, CountSegments(ids));
}

template <OpName unsorted>
Expr SegmentExtreme(Expansion& e) {
  const Expr ids = SortedIds(e), extremes = Apply<unsorted>({e.input(0), ids, CountSegments(ids)});
  const Expr used = Above(SumSegments(OnesLike(ids), ids), 0);
  return Select(AlignAt(used, extremes, 0), extremes, ScalarLike(extremes, 0));
}

// As in Mean, narrow integers are summed as int64, which does not wrap.
Expr SegmentMean(Expansion& e) {
  const Expr data = e.input(0), ids = SortedIds(e);
  const bool wide = IsFloat(data.dtype()) || SizeOf(data.dtype()) == 8;
  const Expr sums = SumSegments(wide ? data : Cast(data, DType::kInt64), ids);
  const Expr counts = Maximum(SumSegments(OnesLike(ids), ids), e.Int(1));
  return Cast(sums / AlignAt(Cast(counts, sums.dtype()), sums, 0), data.dtype());
}

OpBuilder OverSegments(OpBuilder op) {
  return op.Input("data", kNumbers)
      .Index("segment_ids", "Tindices")
      .Output("output")
      .Infer(InferSegments);
}

}  // namespace

void AddSearchOps(OpList& ops) {
  ops.Add("Where",
          "The positions of the elements that are not zero, in order, as the rows of an int64 "
          "matrix.")
      .Index("input", "T", kDense)
      .Output("index")
      .Infer([](Inference& s) {
        return s.Output(DType::kInt64, {kUnknown, s.shape(0).rank()});
      })
      .NotDifferentiable()
      .Composite(Where);

  ops.Add("ListDiff",
          "The elements of the vector x that are not in the vector y, and their positions.")
      .Input("x", kReals)
      .Index("y", "T", kReals)
      .Output("out")
      .Output("idx")
      .Attribute("out_idx", DType::kInt32)
      .OneOf(kIndices)
      .Wrapper("x, y")
      .Infer(InferListDiff)
      .Composite(ListDiff);

  ops.Add(
         "InTopKV2",
         "For each row, whether fewer than k predictions are above that of its target. It is false "
         "for a target that is no column, and for a row that is not finite.")
      .Index("predictions", "", kFloats)
      .Index("targets", "T")
      .Index("k", "T")
      .Output("precision")
      .Wrapper("predictions, targets, k:int")
      .Infer(InferInTopK)
      .NotDifferentiable()
      .Composite(InTopK);

  ops.Add("Sort", "The elements in ascending order along an axis, with NaN last.")
      .Input("x", kReals)
      .Output("output")
      .Attribute("axis", -1)
      .Composite([](Expansion& e) { return Sorted(e, /*positions=*/false); });

  ops.Add(
         "ArgSort",
         "The int64 positions from which Sort takes its elements. Equal elements keep their order.")
      .Index("x", "T", kReals)
      .Output("output")
      .Attribute("axis", -1)
      .NotDifferentiable()
      .Composite([](Expansion& e) { return Sorted(e, /*positions=*/true); });

  OverSegments(
      ops.Add("SegmentSum",
              "Row i is the sum of the rows of data whose id is i. The ids must be sorted."))
      .Composite([](Expansion& e) { return SumSegments(e.input(0), SortedIds(e)); });

  OverSegments(ops.Add("SegmentMean",
                       "Row i is the mean of the rows of data whose id is i, or zeros if there are "
                       "none. The ids must be sorted."))
      .Composite(SegmentMean);

  OverSegments(ops.Add("SegmentMax", "As SegmentMean, for the maximum. Ties share the gradient."))
      .Composite(SegmentExtreme<"UnsortedSegmentMax">);
  OverSegments(ops.Add("SegmentMin", "As SegmentMean, for the minimum. Ties share the gradient."))
      .Composite(SegmentExtreme<"UnsortedSegmentMin">);
  OverSegments(ops.Add("SegmentProd", "As SegmentSum, for the product."))
      .Composite([](Expansion& e) {
        const Expr ids = SortedIds(e);
        return Apply<"UnsortedSegmentProd">({e.input(0), ids, CountSegments(ids)});
      });
}

}  // namespace ug
