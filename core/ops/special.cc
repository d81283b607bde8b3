// The distribution functions of statistics and their inverses, and Hypot.

#include <cmath>
#include <numbers>
#include <vector>

#include "core/context/op_builder.h"
#include "core/ops/geometry/polynomial.h"

namespace ug {
namespace {

constexpr Callable<"_GammaDensity"> GammaDensity;
constexpr Callable<"RandomGammaGrad"> QuantileSlope;

constexpr double kRootHalf = std::numbers::sqrt2 / 2;
constexpr double kRootPi = 1 / std::numbers::inv_sqrtpi;
constexpr double kRootTwoPi = std::numbers::sqrt2 * kRootPi;

// For formulas whose terms cancel more digits than float32 has.
Expr InFloat64(const Expr& x) { return Cast(x, DType::kFloat64); }

// Far to the left, ndtr(x) = exp(-x^2 / 2) / (-x sqrt(2 pi)) * (1 - 1/x^2 + 3/x^4 - 15/x^6 ...).
// No branch is shown another's operands, so each derivative is that of its own formula.
Expr LogNdtr(Expansion& e) {
  constexpr int kTerms = 14;
  std::vector<double> series = {0, -1};
  for (int k = 2; k < kTerms; ++k) series.push_back(series.back() * (1 - 2 * k));
  const Expr x = InFloat64(e.input(0)), zero = ScalarLike(x, 0), one = ScalarLike(x, 1);
  const Expr far = Below(x, -12), right = Above(x, 0);
  const Expr size = Select(right, x, -x), distance = Select(far, size, one);
  const Expr tail = 0.5 * Apply<"Erfc">({kRootHalf * Select(far, zero, size)});
  const Expr log = Log(Select(LogicalOr(far, right), distance, tail));
  const Expr excess =
      Select(far, PolynomialIn(Square(Reciprocal(distance)), series), Select(right, -tail, zero));
  const Expr leading = -0.5 * distance * distance - std::log(kRootTwoPi) - log;
  return Cast(Select(far, leading, log) + Apply<"Log1p">({excess}), e.input(0).dtype());
}

void AddNormalOps(OpList& ops) {
  ops.Add("Ndtr", "The probability that a standard normal number is below x.")
      .Input("x", kFloats)
      .Output("y")
      .Composite([](Expansion& e) { return 0.5 * Apply<"Erfc">({-kRootHalf * e.input(0)}); });
  ops.Add("LogNdtr", "The logarithm of Ndtr, accurate in both tails.")
      .Input("x", kFloats)
      .Output("y")
      .Composite(LogNdtr);
  ops.Unary("Ndtri", kFloats, "The inverse of Ndtr: the quantile of a standard normal number.")
      .Gradient(kOutputs,
                [](Backward& b) {
                  return Chain(b.upstream(), kRootTwoPi * Exp(0.5 * Square(b.output())));
                })
      .Steep([](const Bounds& b) { return !b.output().Within(12); });
  ops.Unary("Erfinv", kFloats, "The inverse of Erf.")
      .Gradient(
          kOutputs,
          [](Backward& b) { return Chain(b.upstream(), kRootPi / 2 * Exp(Square(b.output()))); })
      .Steep([](const Bounds& b) { return !b.output().Within(8); });
}

// The derivatives of the density's logarithm.
Expr ScoreByShape(const Expr& a, const Expr& x) { return Log(x) - Apply<"Digamma">({a}); }
Expr ScoreByPoint(const Expr& a, const Expr& x) { return (a - 1 - x) / x; }

// The derivative of QuantileSlope by a has no closed form. But that function is smooth on the scale
// of a itself, so central differences of the eighth order keep all but two or three of its digits.
Expr QuantileCurvature(const Expr& a, const Expr& x) {
  const Expr step = StopGradient(a) / 64;
  const auto rise = [&](int k) {
    return QuantileSlope(a + k * step, x) - QuantileSlope(a - k * step, x);
  };
  return (672 * rise(1) - 168 * rise(2) + 32 * rise(3) - 3 * rise(4)) / (840 * step);
}

// The rule for an op of a and x, from a slope that is computed in float64.
template <Expr (*kSlope)(const Expr& a, const Expr& x)>
Expr BySlope(Backward& b) {
  const Expr slope = kSlope(InFloat64(b.input(0)), InFloat64(b.input(1)));
  return Chain(b.upstream(), Cast(slope, b.upstream().dtype()));
}

// Where the density is 0 its score may be infinite.
Expr DensityByShape(const Expr& a, const Expr& x) {
  return MulNoNan(ScoreByShape(a, x), GammaDensity(a, x));
}
Expr DensityByPoint(const Expr& a, const Expr& x) {
  return ScoreByPoint(a, x) * GammaDensity(a, x);
}
// IgammaGradA is -QuantileSlope times the density. For a small a the derivatives of the two would
// cancel, and there Igamma(a, x) = Igamma(a + 1, x) + density(a + 1, x) serves.
Expr IgammaCurvature(const Expr& a, const Expr& x) {
  const Expr small = Below(a, 1), shape = Select(small, a + 1, a), score = ScoreByShape(shape, x);
  const Expr of_density = Square(score) - Apply<"Polygamma">({ScalarLike(a, 1), shape});
  const Expr ratio = Select(small, of_density, ScalarLike(a, 0)) - QuantileCurvature(shape, x) -
                     QuantileSlope(shape, x) * score;
  return MulNoNan(ratio, GammaDensity(shape, x));
}
Expr QuantileSlopeByPoint(const Expr& a, const Expr& x) {
  return -(ScoreByShape(a, x) + QuantileSlope(a, x) * ScoreByPoint(a, x));
}

Expr IgammaByShape(Backward& b) {
  return Chain(b.upstream(), Apply<"IgammaGradA">({b.input(0), b.input(1)}));
}
Expr IgammaByPoint(Backward& b) {
  return Chain(b.upstream(), GammaDensity(b.input(0), b.input(1)));
}

OpBuilder OfShapeAndPoint(OpBuilder op) {
  return op.Steep([](const Bounds& b) { return b.input(0).low < 1e-9 || b.input(1).low < 1e-9; });
}

void AddGammaOps(OpList& ops) {
  const auto add = [&](const char* name, const char* summary) {
    return OfShapeAndPoint(ops.Binary(name, kFloats, summary, "a", "x"));
  };
  add("Igamma",
      "The regularised lower incomplete gamma function: the probability that a gamma number of "
      "shape a is below x. NaN unless a > 0 and x >= 0.")
      .Gradient(kInputs, IgammaByShape, IgammaByPoint);
  add("Igammac", "1 - Igamma(a, x), accurate where that is small.")
      .Gradient(
          kInputs, [](Backward& b) { return -IgammaByShape(b); },
          [](Backward& b) { return -IgammaByPoint(b); });
  add("IgammaGradA", "The derivative of Igamma(a, x) by a.")
      .Wrapper("-")
      .Gradient(kInputs, BySlope<IgammaCurvature>, BySlope<DensityByShape>);
  OfShapeAndPoint(ops.Binary("RandomGammaGrad", kFloats,
                             "The derivative by alpha of the gamma distribution's quantile, at the "
                             "quantile that is `sample`.",
                             "alpha", "sample", "output"))
      .Wrapper("-")
      .Gradient(kInputs, BySlope<QuantileCurvature>, BySlope<QuantileSlopeByPoint>);

  // The terms of the expansion cancel for a large a. It serves exports.
  add("_GammaDensity", "x^(a - 1) exp(-x) / gamma(a).")
      .Composite([](Expansion& e) {
        const Expr a = InFloat64(e.input(0)), x = InFloat64(e.input(1));
        return Cast(Exp(Apply<"Xlogy">({a - 1, x}) - x - Apply<"Lgamma">({a})), e.input(0).dtype());
      })
      .Gradient(kInputs, BySlope<DensityByShape>, BySlope<DensityByPoint>);
}

// A beta number is the share of one gamma number in the sum of two.
Expr BetaincByPoint(Backward& b) {
  const Expr p = InFloat64(b.input(0)), q = InFloat64(b.input(1)), x = InFloat64(b.input(2));
  const Expr sum = p + q;
  const Expr density =
      GammaDensity(p, sum * x) * (GammaDensity(q, sum * (1 - x)) * sum / GammaDensity(sum, sum));
  return Chain(b.upstream(), Cast(density, b.upstream().dtype()));
}

Expr UnknownSlope(Backward& b) { return Chain(b.upstream(), ScalarLike(b.upstream(), NAN)); }

// Scaling by a power of two is exact, and keeps the squares in range.
Expr ExpandHypot(Expansion& e) {
  const Expr x = e.input(0), y = e.input(1), size = Maximum(Abs(x), Abs(y));
  const int most = InfoOf(x.dtype()).max_exponent();
  const double limit = PowerOfTwo(most / 3), unit = PowerOfTwo(most * 3 / 4);
  const Expr scale = Select(Above(size, limit), ScalarLike(x, 1 / unit),
                            Select(Below(size, 1 / limit), ScalarLike(x, unit), ScalarLike(x, 1)));
  const Expr infinite = LogicalOr(Apply<"IsInf">({x}), Apply<"IsInf">({y}));
  return Select(infinite, ScalarLike(x, INFINITY),
                Sqrt(Square(x * scale) + Square(y * scale)) / scale);
}

// The function is even in each input, so it has no slope but 0 where that input is 0. At the origin
// its curvature is infinite, and a square above would meet that with a slope of 0. So a term that
// is always 0 has the derivative NaN there.
template <int kInput>
Expr HypotGradient(Backward& b) {
  const Expr x = b.input(kInput), origin = IsZero(b.output()), always = b.Scalar(1, DType::kBool);
  const Expr curvature = Select(b.reach() ? LogicalAnd(origin, IsNonzero(b.reach())) : origin,
                                ScalarLike(x, NAN), ScalarLike(x, 0));
  return b.ChainUnless(IsZero(x), Apply<"DivNoNan">({x, b.output()})) +
         Apply<"_Chain">({curvature, x, always, always}, {{"steep", true}});
}

}  // namespace

void AddSpecialOps(OpList& ops) {
  AddNormalOps(ops);
  AddGammaOps(ops);

  ops.Add("Betainc",
          "The regularised incomplete beta function: the probability that a beta number of shapes "
          "a and b is below x. NaN unless a > 0, b > 0 and x is in [0, 1]. Its derivatives by a "
          "and b are NaN.")
      .Input("a", kFloats)
      .Input("b", kFloats)
      .Input("x", kFloats)
      .Output("z")
      .Elementwise()
      .Gradient(kInputs, UnknownSlope, UnknownSlope, BetaincByPoint)
      .Steep([](const Bounds& b) { return b.input(2).low < 1e-9 || b.input(2).high >= 1; });

  ops.Add("Hypot", "sqrt(x^2 + y^2), without overflow or underflow. Its slopes at (0, 0) are 0.")
      .Input("x", kFloats)
      .Input("y", kFloats)
      .Output("z")
      .Composite([](Expansion& e) {
        return Apply<"_Hypot">({e.input(0), e.input(1)});
      });
  ops.Binary("_Hypot", kFloats, "Hypot's kernel. The expansion serves exports.")
      .Commutative()
      .Composite(ExpandHypot)
      .Gradient(kInputs | kOutputs, HypotGradient<0>, HypotGradient<1>)
      .Steep([](const Bounds& b) { return !b.output().AwayFromZero(); })
      .Bounded([](const Bounds& b) {
        const Interval x = Magnitude(b.input(0)), y = Magnitude(b.input(1));
        return Interval{std::hypot(x.low, y.low), std::hypot(x.high, y.high)};
      });
}

}  // namespace ug
