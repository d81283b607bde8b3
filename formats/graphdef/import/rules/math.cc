// Elementwise ops and reductions that are a few lines of others.

#include <cmath>
#include <numbers>

#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/moments.h"
#include "formats/graphdef/import/translation.h"

namespace ug::graphdef {
namespace {

constexpr DType kInt64 = DType::kInt64;
constexpr Callable<"Abs"> Abs;
constexpr Callable<"ExpandDims"> ExpandDims;
constexpr Callable<"Log1p"> Log1p;
constexpr Callable<"LogicalNot"> Not;
constexpr Callable<"Sign"> Sign;

Expr IsZero(const Expr& x) { return Equal(x, ScalarLike(x, 0)); }
Expr Above(const Expr& x, double bound) { return Greater(x, ScalarLike(x, bound)); }
Expr Below(const Expr& x, double bound) { return Less(x, ScalarLike(x, bound)); }
// `x`, with `value` wherever `condition` holds.
Expr Replace(const Expr& x, const Expr& condition, double value) {
  return Select(condition, ScalarLike(x, value), x);
}

// -1 or 1. An odd function is sign * f(sign * x), which unlike Abs and Sign keeps the slope at 0.
Expr NonzeroSign(const Expr& x) { return Replace(ScalarLike(x, 1), Below(x, 0), -1); }

Expr TruncatedQuotient(const Expr& x, const Expr& y) {
  const Expr quotient = x / y;
  return IsFloat(x.dtype()) ? Sign(quotient) * Apply<"Floor">({Abs(quotient)}) : quotient;
}

Expr TruncatedRemainder(const Expr& x, const Expr& y) {
  if (!IsFloat(x.dtype())) return x - x / y * y;
  const Expr sign = NonzeroSign(x);
  return sign * Apply<"FloorMod">({sign * x, Abs(y)});
}

// log(a + sqrt(a^2 +- 1)), which `moderate` computes. Before a^2 can overflow, that is log(2a) to
// the last bit. Neither form is shown the other's operands, where its slope is not finite.
Expr InverseHyperbolic(const Expr& a, Expr (*moderate)(const Expr&)) {
  const Expr large = Above(a, 1e9);
  return Select(large, Log(Replace(a, Not(large), 2)) + std::numbers::ln2,
                moderate(Replace(a, large, 2)));
}

Expr Asinh(Translation& t) {
  const Expr sign = NonzeroSign(t.input());
  return sign * InverseHyperbolic(sign * t.input(), [](const Expr& a) {
           return Log1p(a + a * (a / (1 + Sqrt(1 + Square(a)))));
         });
}

Expr Acosh(Translation& t) {
  return InverseHyperbolic(t.input(),
                           [](const Expr& x) { return Log1p(x - 1 + Sqrt(x - 1) * Sqrt(x + 1)); });
}

// Far from 0 the two terms in the slope of x / (1 + |x|) cancel.
Expr Softsign(Translation& t) {
  const Expr large = Above(Abs(t.input()), 1);
  const Expr near = Replace(t.input(), large, 0);
  return Select(large, Sign(t.input()) * (1 - Apply<"Reciprocal">({1 + Abs(t.input())})),
                near / (1 + Abs(near)));
}

Expr Xlog1py(Translation& t) {
  const Expr x = t.input(0), y = t.input(1);
  const Expr finite_logarithm = LogicalAnd(Above(y, -1), Below(y, INFINITY));
  return x * Log1p(Replace(y, LogicalAnd(IsZero(x), Not(finite_logarithm)), 0));
}

// The ends are exact, and the points between are worked out at half scale so as not to overflow.
Expr LinSpace(Translation& t) {
  const Expr start = t.input(0), stop = t.input(1);
  const Expr count =
      t.Require(t.input(2), Above(t.input(2), 0), "num must be positive, but is", {t.input(2)});
  const Expr places = Count(count);
  const Expr half_step =
      (0.5 * stop - 0.5 * start) / Cast(Maximum(count - 1, ScalarLike(count, 1)), start.dtype());
  const Expr between = 2 * (0.5 * start + half_step * Cast(places, start.dtype()));
  return Select(IsZero(places), start, Select(Equal(places, count - 1), stop, between));
}

Expr SortedIds(Translation& t) {
  const Expr ids = t.input(1);
  const Expr padded = Apply<"Pad">({ids, t.Ints({1, 0}, {1, 2})});
  const Expr previous = Apply<"Slice">({padded, t.I32s({0}), Sizes(ids)});
  return t.Require(ids, Not(Less(ids, previous)),
                   "segment_ids must be sorted and not negative, but is", {ids});
}

Expr SegmentSum(const Expr& data, const Expr& ids) {
  const Expr count = Maximum(Apply<"Max">({ids, ids.emitter().Int(0)}) + 1, ScalarLike(ids, 0));
  return Apply<"UnsortedSegmentSum">({data, ids, count});
}

// As in Mean, the counts and the sums of integers are int64, which does not wrap.
Expr SegmentMean(Translation& t) {
  const Expr data = t.input(0), ids = SortedIds(t);
  const Expr sums = SegmentSum(IsFloat(data.dtype()) ? data : Cast(data, kInt64), ids);
  const Expr counts = Maximum(SegmentSum(Apply<"Fill">({Sizes(ids), t.Int(1)}), ids), t.Int(1));
  return Cast(sums / AlignAt(Cast(counts, sums.dtype()), sums, 0), data.dtype());
}

// False for a target that is no class, and for a row with a score that is not finite.
Expr InTopK(Translation& t) {
  const Expr scores = t.input(0), targets = t.input(1), across = t.I32(1);
  const Expr one_each = Equal(Sizes(targets), SizeAt(scores, 0));
  const Expr column = ExpandDims(
      t.Require(targets, one_each, "there must be a target for each row, but the shapes are",
                {Sizes(scores), Sizes(targets)}),
      across);
  const Expr is_target = Equal(Count(Cast(SizeAt(scores, 1), targets.dtype())), column);
  const Expr own = Sum(Replace(scores, Not(is_target), 0), across, true);
  const Expr k = t.num_inputs() > 2 ? t.input(2) : t.Int(t.IntAttr("k", 1));
  const Expr valid = LogicalAnd(Apply<"Any">({is_target, across}),
                                Apply<"All">({Apply<"IsFinite">({scores}), across}));
  return LogicalAnd(valid, Less(Sum(Cast(Greater(scores, own), k.dtype()), across), k));
}

// The operands are widened before they are multiplied.
Expr BatchMatMulV3(Translation& t) {
  const auto dtype = static_cast<DType>(t.IntAttr("Tout", static_cast<int>(t.input().dtype())));
  return t.Apply(t.OpLikeNode(Def<"BatchMatMulV2">()),
                 {Cast(t.input(0), dtype), Cast(t.input(1), dtype)});
}

}  // namespace

Expr Xdivy(const Expr& x, const Expr& y) {
  // Adding 0 turns the -0 of a negative y into 0.
  return x / Replace(y, LogicalAnd(IsZero(x), Not(Above(Abs(y), 0))), INFINITY) + 0;
}

void AddMathRules(Rules& rules) {
  rules.Add("Softsign", Softsign);
  rules.Add("Asinh", Asinh);
  rules.Add("Acosh", Acosh);
  rules.Add("Atanh", [](Translation& t) { return 0.5 * (Log1p(t.input()) - Log1p(-t.input())); });
  rules.Add("TruncateDiv",
            [](Translation& t) { return TruncatedQuotient(t.input(0), t.input(1)); });
  rules.Add("Mod TruncateMod",
            [](Translation& t) { return TruncatedRemainder(t.input(0), t.input(1)); });
  rules.Add("Xdivy", [](Translation& t) { return Xdivy(t.input(0), t.input(1)); });
  rules.Add("Xlog1py", Xlog1py);
  rules.Add("ApproximateEqual", [](Translation& t) {
    return Apply<"LessEqual">(
        {Abs(t.input(0) - t.input(1)), ScalarLike(t.input(0), t.FloatAttr("tolerance", 1e-5))});
  });
  // Halving comes first, so that only a result that is too large overflows.
  rules.Add("L2Loss", [](Translation& t) {
    if (!IsFloat(t.input().dtype())) return t.Refuse("t must be a float");
    return 2 * Sum(Reshape(Square(0.5 * t.input()), t.I32s({-1})), t.I32(0));
  });
  rules.Add("EuclideanNorm", [](Translation& t) {
    const Expr x = t.input(0);
    if (!IsFloat(x.dtype())) return t.Refuse(Message("input is ", x.dtype(), ", not a float"));
    return EuclideanNorm(x, t.input(1), t.IntAttr("keep_dims", 0) != 0);
  });
  rules.Add("LinSpace", LinSpace);
  rules.Add("SegmentSum", [](Translation& t) { return SegmentSum(t.input(0), SortedIds(t)); });
  rules.Add("SegmentMean", SegmentMean);
  rules.Add("BatchMatMulV3", BatchMatMulV3);
  rules.Add("InTopK InTopKV2", InTopK);
  rules.Add("TopK", "values indices", [](Translation& t) {
    for (const Expr& output : ApplyN<"TopKV2">(2, {t.input(), t.I32(t.IntAttr("k", 1))}))
      t.Output(output);
  });
}

}  // namespace ug::graphdef
