// Ops that group elements by their values or by numbers: the distinct ones, partitions and counts.

#include "core/context/op_builder.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/shape_patterns.h"
#include "core/ops/geometry/sizes.h"
#include "core/ops/geometry/vectors.h"

namespace ug::grouping {
namespace {

// The slices of `x` at which the vector `mask` is true.
Expr Kept(const Expr& x, const Expr& mask) {
  return GatherV2(x, Flat(Apply<"Where">({mask})), x.emitter().Int(0));
}

Expr CountTo(const Expr& mask) {
  return Apply<"Cumsum">({Cast(mask, DType::kInt64), mask.emitter().Int(0)});
}

bool HasCounts(const Op& op) { return op.def().outputs.size() == 3; }

Status InferUnique(Inference& s) {
  UG_ASSIGN_OR_RETURN(const NamedSizes size, MatchShapes(s, {"n"}));
  UG_RETURN_IF_ERROR(s.Output(s.dtype(0), {kUnknown}));
  UG_RETURN_IF_ERROR(s.Output(s.op().Type("out_idx"), {size['n']}));
  return HasCounts(s.op()) ? s.Output(s.op().Type("out_idx"), {kUnknown}) : OkStatus();
}

// Sorting puts equal elements in runs. It is stable, so each run starts with its first element.
void Unique(Expansion& e) {
  const Expr x = Flat(e.input(0)), size = SizeAt(x, 0), places = Iota(size), zero = e.Int(0);
  const Expr order = Apply<"ArgSort">({x}), sorted = GatherV2(x, order, zero);
  const Expr previous = GatherV2(sorted, Maximum(places - 1, zero), zero);
  const Expr starts = LogicalOr(Apply<"NotEqual">({sorted, previous}), IsZero(places));
  const Expr firsts = GatherV2(Kept(order, starts), CountTo(starts) - 1, zero);
  const Expr first_equal = UnsortedSegmentSum(firsts, order, size);
  const Expr is_first = Equal(first_equal, places), distinct = Kept(x, is_first);
  const Expr indices =
      Cast(GatherV2(CountTo(is_first) - 1, first_equal, zero), e.op().Type("out_idx"));
  e.Output(distinct);
  e.Output(indices);
  if (HasCounts(e.op()))
    e.Output(UnsortedSegmentSum(OnesLike(indices), indices, SizeAt(distinct, 0)));
}

OpBuilder OfDistinct(OpBuilder op) {
  return op.Input("x", kReals)
      .Output("y")
      .Output("idx")
      .Attribute("out_idx", DType::kInt32)
      .OneOf(kIndices)
      .Infer(InferUnique)
      .Composite(Unique);
}

Status InferPartition(Inference& s) {
  UG_RETURN_IF_ERROR(RequireAttribute(s.op(), "num_partitions", 1, INT32_MAX));
  const Shape &data = s.shape(0), &ids = s.shape(1);
  Shape part = Shape::Unknown();
  if (data.ranked() && ids.ranked()) {
    const DimSpan dims = data.dims();
    if (ids.rank() > data.rank() || !Unify(ids, Shape(Join(dims.first(ids.rank()), {}))))
      return s.Error("the shape of data, ", data, ", must start with that of partitions, ", ids);
    part = Join({kUnknown}, dims.subspan(ids.rank()));
  }
  return s.OutputCopies(s.op().Int("num_partitions"), {s.dtype(0), part});
}

void Partition(Expansion& e) {
  const Expr data = e.input(0), given = e.input(1);
  const int64_t count = e.op().Int("num_partitions");
  const Expr rows = Reshape(data, Joined({SizeOf(given), From(ShapeOf(data), RankOf(given))}));
  const Expr ids =
      Require(e, Flat(given), Within(given, 0, e.Int(count - 1, DType::kInt32)),
              Message("partitions must be from 0 to ", count - 1, ", but is"), {given});
  for (int64_t i = 0; i < count; ++i) e.Output(Kept(rows, Equal(ids, e.Int(i, DType::kInt32))));
}

Status InferBincount(Inference& s) {
  UG_RETURN_IF_ERROR(s.RequireRank(0, 0, 2));
  UG_RETURN_IF_ERROR(s.RequireRank(1, 0));
  const Shape& input = s.shape(0);
  if (s.shape(2).size() > 0 && !Unify(input, s.shape(2)))
    return s.Error("weights is ", s.shape(2), ", but must be empty or like input, ", input);
  const std::optional<int64_t> size = s.Int(1);
  if (size && *size < 0) return s.Error("size must not be negative, but is ", *size);
  if (!input.ranked()) return s.Output(s.dtype(2), Shape::Unknown());
  const int64_t bins = size.value_or(kUnknown);
  return s.Output(s.dtype(2), input.rank() == 2 ? Shape{input[0], bins} : Shape{bins});
}

Expr Bincount(Expansion& e) {
  const Expr input = e.input(0), size = AsScalar(e.input(1), DType::kInt64), zero = e.Int(0);
  const Expr count = SizeOf(input), one = ScalarLike(e.input(2), 1);
  const Expr ids = Require(e, Flat(Cast(input, DType::kInt64)), Above(input, -1),
                           "input must not be negative, but is", {input});
  const Expr batch = Before(ShapeOf(input), Maximum(Plus(RankOf(input), -1), zero));
  const Expr rows = Apply<"Prod">({batch, zero}),
             length = Maximum(count / Maximum(rows, e.Int(1)), e.Int(1));
  const Expr bins = Select(Less(ids, size), Iota(count) / length * size + ids, e.Int(-1));
  // Ones take the place of weights that are empty.
  const Expr ones = Fill(Vector({count}), one);
  const bool binary = e.op().Bool("binary_output");
  const Expr weights =
      binary ? OnesLike(ids) : Before(Apply<"ConcatV2">({Flat(e.input(2)), ones, zero}), count);
  const Expr sums = Reshape(UnsortedSegmentSum(weights, bins, rows * size), Joined({batch, size}));
  return binary ? Cast(Above(sums, 0), one.dtype()) : sums;
}

}  // namespace
}  // namespace ug::grouping

namespace ug {

void AddGroupingOps(OpList& ops) {
  grouping::OfDistinct(
      ops.Add("Unique",
              "The distinct elements of a vector in the order in which they first appear, and the "
              "position of each element among those. No NaN equals another."))
      .Wrapper("-");
  grouping::OfDistinct(ops.Add("UniqueWithCounts", "Unique, with how often each element appears."))
      .Output("count");

  ops.Add("DynamicPartition",
          "Output i stacks the slices of data whose element of partitions is i, in their order.")
      .Input("data", kDense)
      .Index("partitions", "", DType::kInt32)
      .OutputList("outputs", "num_partitions")
      .Infer(grouping::InferPartition)
      .Composite(grouping::Partition);

  ops.Add("DenseBincount",
          "For a vector, or each row of a matrix, the sum of the weights of the elements that are "
          "0, 1, ..., size - 1. With empty weights it counts them, and with binary_output it is 1 "
          "if there are any.")
      .Index("input", "Tidx")
      .Index("size", "Tidx")
      .Input("weights", kNumbers)
      .Output("output")
      .Attribute("binary_output", false)
      .Wrapper("-")
      .Infer(grouping::InferBincount)
      .Composite(grouping::Bincount);
}

}  // namespace ug
