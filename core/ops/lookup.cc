// Binary search in sorted vectors, and interpolation in a table.

#include "core/context/batching.h"
#include "core/context/op_builder.h"
#include "core/ops/geometry/sizes.h"
#include "core/ops/geometry/vectors.h"

namespace ug {
namespace {

Status InferBound(Inference& s) {
  for (const int i : {0, 1}) UG_RETURN_IF_ERROR(s.RequireRank(i, 1, kMaxRank));
  const Shape &sorted = s.shape(0), &values = s.shape(1);
  const DType dtype = s.op().Type("out_type");
  if (dtype == DType::kInt32 && sorted[-1] > INT32_MAX) {
    return s.Error("sorted_inputs is ", sorted, ", whose positions do not fit in int32");
  }
  if (!sorted.ranked()) return s.Output(dtype, values);
  const Shape batch(Join(DimSpan(sorted.dims()).first(sorted.rank() - 1), {kUnknown}));
  if (std::optional<Shape> shape = Unify(batch, values)) return s.Output(dtype, *std::move(shape));
  return s.Error("shapes may differ only along the last axis: sorted_inputs is ", sorted,
                 ", values is ", values);
}

// A vector that all examples share is searched where it is, and not copied for each.
void BatchBound(Batching& b) {
  if (b.batched(0) || b.rank(0) != 1) return b.Run(b.op(), {b.Stacked(0), b.Stacked(1)});
  b.Output(ReshapeLike(b.Apply(b.op(), {b.input(0), Flat(b.input(1))}), b.input(1)));
}

void AddBound(OpBuilder op) {
  op.Index("sorted_inputs", "T", kNumbers)
      .Index("values", "T", kNumbers)
      .Output("output")
      .Attribute("out_type", DType::kInt32)
      .OneOf(kIndices)
      .Stacked({1, 1})
      .BatchedBy(BatchBound)
      .Infer(InferBound)
      .NotDifferentiable();
}

Expr SearchSorted(Expansion& e) {
  const Expr sorted = e.input(0), values = e.input(1);
  if (!sorted.shape().MayHaveRank(1)) {
    return e.Error("sorted must be a vector, but is ", sorted.shape());
  }
  const Op bound(e.op().String("side") == "left" ? Def<"LowerBound">() : Def<"UpperBound">(),
                 {{"out_type", DType::kInt64}});
  return ReshapeLike(e.Apply(bound, {sorted, Flat(values)}), values);
}

Expr Interpolate(Expansion& e) {
  const Expr x = e.input(0), xp = e.input(1), zero = e.Int(0);
  const std::optional<Shape> shape = Unify(xp.shape(), e.input(2).shape());
  if (!shape || !shape->MayHaveRank(1) || shape->size() == 0) {
    return e.Error("xp and fp must be vectors of one length, which is not 0, but are ", xp.shape(),
                   " and ", e.input(2).shape());
  }
  const Expr fp = RequireEqual(e, e.input(2), Vector({RankOf(xp), SizeOf(xp)}),
                               Vector({RankOf(e.input(2)), SizeOf(e.input(2))}),
                               "xp and fp must be alike, but their ranks and sizes are");
  const auto at = [&](const Expr& table, const Expr& i) { return GatherV2(table, i, zero); };
  const Expr last = Plus(SizeOf(xp), -1), none = ScalarLike(x, 0);
  const Expr passed = Apply<"SearchSorted">({xp, x}, {{"side", "right"}});
  const auto slope_after = [&](const Expr& points) {
    const Expr high = Minimum(Maximum(points, e.Int(1)), last), low = Maximum(high - 1, zero);
    const Expr start = at(fp, Maximum(points - 1, zero)), end = at(fp, high);
    // Beside an infinite value the result is that value, as in a table of log probabilities.
    const Expr flat =
        LogicalAnd(Apply<"IsInf">({start}), LogicalOr(IsFinite(end), Equal(start, end)));
    return Select(flat, none, Apply<"DivNoNan">({end - at(fp, low), at(xp, high) - at(xp, low)}));
  };
  // Where there are more queries than pieces, each piece's slope is worked out once.
  const bool tabulates =
      xp.spec().is_static() && x.spec().is_static() && x.shape().size() > 2 * xp.shape().size();
  const Expr slope = tabulates
                         ? at(slope_after(Apply<"Range">({zero, Plus(last, 2), e.Int(1)})), passed)
                         : slope_after(passed);
  // From the last point that is not beyond x, so that the result is exact at every point.
  const Expr anchor = Maximum(passed - 1, zero), origin = at(xp, anchor);
  const Expr outside = LogicalOr(Less(x, at(xp, zero)), Greater(x, at(xp, last)));
  return at(fp, anchor) + MulNoNan(slope, Select(outside, none, x - origin));
}

}  // namespace

void AddLookupOps(OpList& ops) {
  AddBound(ops.Add("LowerBound",
                   "For each value, how many elements of an ascending vector are less. Both lie "
                   "along the last axis, and the other axes run together. NaN is the largest."));
  AddBound(ops.Add("UpperBound", "As LowerBound, but equal elements count too."));

  ops.Add("SearchSorted",
          "The int64 positions at which the values would go into an ascending vector: to the left "
          "or the right of those that are equal. NaN is the largest.")
      .Index("sorted", "T", kNumbers)
      .Index("values", "T", kNumbers)
      .Output("output")
      .Attribute("side", "left")
      .OneOf({"left", "right"})
      .NotDifferentiable()
      .Composite(SearchSorted);

  ops.Add("Interp",
          "At x, the function that is linear between the points (xp[i], fp[i]) and constant beyond "
          "them. xp must ascend. At a point the slope is that to its right, if there is one.")
      .Input("x", kFloats)
      .Input("xp", kFloats)
      .Input("fp", kFloats)
      .Output("output")
      .Composite(Interpolate);
}

}  // namespace ug
