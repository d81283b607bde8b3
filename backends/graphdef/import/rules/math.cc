// Elementwise ops and reductions that are a line of others.

#include "backends/graphdef/import/translation.h"
#include "core/ops/geometry/moments.h"

namespace ug::graphdef {
namespace {

constexpr Callable<"Abs"> Abs;
constexpr Callable<"Log1p"> Log1p;
constexpr Callable<"Sign"> Sign;

Expr TruncatedQuotient(const Expr& x, const Expr& y) {
  const Expr quotient = x / y;
  return IsFloat(x.dtype()) ? Sign(quotient) * Apply<"Floor">({Abs(quotient)}) : quotient;
}

Expr ZeroWhereZero(const Expr& x, const Expr& otherwise) {
  const Expr zero = ScalarLike(x, 0);
  return Select(Equal(x, zero), zero, otherwise);
}

// log(|x| + sqrt(x^2 + 1)), in a form that neither cancels near 0 nor overflows.
Expr Asinh(Translation& t) {
  const Expr x = t.input();
  const Expr sign = Select(Less(x, ScalarLike(x, 0)), ScalarLike(x, -1), ScalarLike(x, 1));
  const Expr a = x * sign;
  const Expr scale = Apply<"StopGradient">({Maximum(a, ScalarLike(x, 1))});
  const Expr root = scale * Sqrt(Square(a / scale) + Square(1 / scale));
  return sign * Log1p(a + a * (a / (1 + root)));
}

// x / (1 + |x|). For a large x, the two terms of that quotient's derivative would cancel.
Expr Softsign(Translation& t) {
  const Expr x = t.input(), size = Abs(x);
  return Select(Greater(size, ScalarLike(x, 1)), Sign(x) * (1 - 1 / (1 + size)), x / (1 + size));
}

Expr LinSpace(Translation& t) {
  const Expr start = t.input(0);
  const Expr steps = Maximum(Cast(t.input(2), start.dtype()) - 1, ScalarLike(start, 1));
  return start + (t.input(1) - start) * Cast(Count(t.input(2)), start.dtype()) / steps;
}

Expr SegmentSum(const Expr& data, const Expr& ids) {
  const Expr count = Maximum(Apply<"Max">({ids, ids.emitter().Int(0)}) + 1, ScalarLike(ids, 0));
  return Apply<"UnsortedSegmentSum">({data, ids, count});
}

Expr InTopK(Translation& t) {
  const Expr scores = t.input(0);
  const Expr own = Apply<"GatherV2">({scores, t.input(1), t.I32(1)}, {{"batch_dims", 1}});
  const Expr better = Greater(scores, Apply<"ExpandDims">({own, t.I32(1)}));
  const Expr k = t.num_inputs() > 2 ? t.input(2) : t.Int(t.IntAttr("k", 1));
  return LogicalAnd(Less(Sum(Cast(better, k.dtype()), t.I32(1)), k), Apply<"IsFinite">({own}));
}

}  // namespace

void AddMathRules(Rules& rules) {
  rules.Add("Softsign", Softsign);
  rules.Add("Asinh", Asinh);
  rules.Add("Acosh", [](Translation& t) {
    const Expr above = t.input() - 1;
    return Log1p(above + Sqrt(above) * Sqrt(t.input() + 1));
  });
  rules.Add("Atanh", [](Translation& t) { return 0.5 * (Log1p(t.input()) - Log1p(-t.input())); });
  rules.Add("TruncateDiv",
            [](Translation& t) { return TruncatedQuotient(t.input(0), t.input(1)); });
  rules.Add("Mod TruncateMod", [](Translation& t) {
    return Sign(t.input(0)) * Apply<"FloorMod">({Abs(t.input(0)), Abs(t.input(1))});
  });
  rules.Add("Xdivy",
            [](Translation& t) { return ZeroWhereZero(t.input(0), t.input(0) / t.input(1)); });
  rules.Add("Xlog1py", [](Translation& t) {
    return Apply<"MulNoNan">({Log1p(t.input(1)), t.input(0)});
  });
  rules.Add("ApproximateEqual", [](Translation& t) {
    return Apply<"LessEqual">(
        {Abs(t.input(0) - t.input(1)), ScalarLike(t.input(0), t.FloatAttr("tolerance", 1e-5))});
  });
  rules.Add("L2Loss", [](Translation& t) {
    return 0.5 * Sum(Reshape(Square(t.input()), t.I32s({-1})), t.I32(0));
  });
  rules.Add("EuclideanNorm", [](Translation& t) {
    return EuclideanNorm(t.input(0), t.input(1), t.IntAttr("keep_dims", 0) != 0);
  });
  rules.Add("LinSpace", LinSpace);
  rules.Add("SegmentSum", [](Translation& t) { return SegmentSum(t.input(0), t.input(1)); });
  rules.Add("SegmentMean", [](Translation& t) {
    const Expr counts = SegmentSum(Apply<"OnesLike">({t.input(0)}), t.input(1));
    return SegmentSum(t.input(0), t.input(1)) / Maximum(counts, ScalarLike(counts, 1));
  });
  rules.Add("InTopK InTopKV2", InTopK);
  rules.Add("TopK", "values indices", [](Translation& t) {
    for (const Expr& output : ApplyN<"TopKV2">(2, {t.input(), t.I32(t.IntAttr("k", 1))}))
      t.Output(output);
  });
}

}  // namespace ug::graphdef
