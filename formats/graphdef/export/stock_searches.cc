#include "formats/graphdef/export/stock_searches.h"

#include <cmath>

#include "core/context/algebra.h"
#include "core/ops/geometry/vectors.h"

namespace ug::graphdef {

Expr BoundOfMatrices(Rewriting& e) {
  const auto matrix = [&](const Expr& x) {
    return Reshape(x, Vector({Extent(x, e.Int(0), Plus(RankOf(x), -1)), SizeAt(x, -1)}));
  };
  const Expr sorted = matrix(e.input(0)), values = matrix(e.input(1));
  if (!IsFloat(values.dtype())) {
    return ReshapeLike({e, e.as_is().Apply(e.Unnamed(), {sorted, values}).ref()}, e.input(1));
  }
  const DType dtype = e.op().Type("out_type");
  const Expr is_nan = Apply<"IsNan">({sorted});
  const Expr numbers = Sum(Cast(LogicalNot(is_nan), dtype), e.Int(1), true);
  const Expr found =
      e.as_is().Apply(e.Unnamed(), {Select(is_nan, ScalarLike(sorted, INFINITY), sorted), values});
  const Expr of_nan = e.op().Is("LowerBound") ? numbers : Cast(SizeAt(sorted, 1), dtype);
  return ReshapeLike(Select(Apply<"IsNan">({values}), of_nan, Minimum(numbers, found)), e.input(1));
}

Expr SegmentExtremeOfAnyFloats(Rewriting& e) {
  const Expr data = e.input(0), ids = e.input(1), count = e.input(2);
  const Expr worst =
      ScalarLike(data, e.op().def().reduction == Reduction::kMax ? -INFINITY : INFINITY);
  const auto some = [&](const Expr& flags) {
    return Above(UnsortedSegmentSum(Cast(flags, DType::kInt64), ids, count), 0);
  };
  const Expr is_worst = Equal(data, worst);
  const Expr only_worst = LogicalAnd(some(is_worst), LogicalNot(some(LogicalNot(is_worst))));
  return Select(some(Apply<"IsNan">({data})), ScalarLike(data, NAN),
                Select(only_worst, worst, e.as_is().Apply(e.Unnamed(), {data, ids, count})));
}

}  // namespace ug::graphdef
