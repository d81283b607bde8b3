// Exponentials, logarithms, trigonometry and special functions.

#include <cmath>
#include <numbers>

#include "core/context/op_builder.h"
#include "core/ops/geometry/broadcasting.h"

namespace ug {
namespace {

constexpr Callable<"Cos"> Cos;
constexpr Callable<"Cosh"> Cosh;
constexpr Callable<"Digamma"> Digamma;
constexpr Callable<"Polygamma"> Polygamma;
constexpr Callable<"_SigmoidSlope"> SigmoidSlope;
constexpr Callable<"Sin"> Sin;
constexpr Callable<"Sinh"> Sinh;
constexpr Callable<"Tanh"> Tanh;
constexpr Callable<"_TanhSlope"> TanhSlope;

// Its exponential is finite in float32.
constexpr double kSafeExponent = 80;

// The gamma function has poles at 0, -1, -2, ...
bool NearPole(Interval x) { return x.low < 1e-3; }

// 1 - x^2 cancels near the ends, and the derivative of its factored form cancels near 0.
Expr AsinSlope(const Expr& x) {
  const Expr square = Square(x);
  return Rsqrt(Select(Less(square, ScalarLike(x, 0.5)), 1 - square, (1 - x) * (1 + x)));
}

// 1 / (1 + x^2). For a large x it is written in 1 / x, or its own derivative would vanish early.
Expr AtanSlope(const Expr& x) {
  const Expr one = ScalarLike(x, 1), large = Greater(Abs(x), one);
  const Expr top = Square(Reciprocal(Select(large, x, one)));
  return top / (top + Square(Select(large, one, x)));
}

Expr ErfSlope(const Expr& x) { return 2 * std::numbers::inv_sqrtpi * Exp(-Square(x)); }

void Atan2Gradients(Backward& b) {
  // (x, -y) / (x^2 + y^2), scaled so that the squares neither overflow nor vanish.
  const Expr scale = StopGradient(Maximum(Abs(b.input(0)), Abs(b.input(1))));
  const Expr y = b.input(0) / scale, x = b.input(1) / scale;
  const Expr norm = (Square(x) + Square(y)) * scale;
  if (b.wants(0)) b.Add(0, SumLike(Chain(b.upstream(), x / norm), b.input(0)));
  if (b.wants(1)) b.Add(1, -SumLike(Chain(b.upstream(), y / norm), b.input(1)));
}

// log y, also at x = 0, unless that is the only x for which the product is finite.
Expr XlogyFactorGradient(Backward& b) {
  const Expr x = b.input(0), y = b.input(1), zero = ScalarLike(x, 0);
  const Expr isolated = LogicalAnd(Equal(x, zero), LessEqual(y, zero));
  return Chain(b.upstream(), Log(Select(isolated, ScalarLike(y, 1), y)));
}

// x / y, but 0 wherever x is 0. The derivative of x * (1 / y) would need 1 / y^2 to be in range.
Expr XlogyArgumentGradient(Backward& b) {
  const Expr x = b.input(0), y = b.input(1);
  return Chain(b.upstream(), Select(IsZero(x), MulNoNan(Reciprocal(y), x), x / y));
}

// In their tails these round to a constant, so their slopes come from the input. Each slope has a
// kernel, which a fused loop runs together with the function's. The expansions serve exports.
void AddSaturatingOps(OpList& ops) {
  ops.Unary("Tanh", kFloats, "The hyperbolic tangent.").Gradient(kInputs, [](Backward& b) {
    return Chain(b.upstream(), TanhSlope(b.input()));
  });
  ops.Unary("_TanhSlope", kFloats, "1 - tanh(x)^2.")
      .Composite([](Expansion& e) { return 4 * SigmoidSlope(2 * e.input(0)); })
      .Gradient(kInputs | kOutputs,
                [](Backward& b) { return Chain(b.upstream(), -2 * Tanh(b.input()) * b.output()); });

  ops.Unary("Sigmoid", kFloats, "1 / (1 + exp(-x)).")
      .Gradient(kInputs, [](Backward& b) { return Chain(b.upstream(), SigmoidSlope(b.input())); })
      .Bounded([](const Bounds&) {
        return Interval{0, 1};
      });
  ops.Unary("_SigmoidSlope", kFloats, "sigmoid(x) * sigmoid(-x).")
      .Composite([](Expansion& e) { return Sigmoid(e.input(0)) * Sigmoid(-e.input(0)); })
      .Gradient(kInputs | kOutputs, [](Backward& b) {
        return Chain(b.upstream(), Tanh(-0.5 * b.input()) * b.output());
      });
}

}  // namespace

void AddTranscendentalOps(OpList& ops) {
  ops.Unary("Exp", kFloats, "e to the power x.")
      .Gradient(kOutputs, [](Backward& b) { return Chain(b.upstream(), b.output()); })
      .Bounded([](const Bounds& b) {
        return Interval{std::exp(b.input(0).low), std::exp(b.input(0).high)};
      })
      .Steep([](const Bounds& b) { return !b.output().Within(1e30); });
  ops.Unary("Expm1", kFloats, "exp(x) - 1, accurate near 0.")
      .Gradient(kInputs, [](Backward& b) { return Chain(b.upstream(), Exp(b.input())); })
      .Steep([](const Bounds& b) { return b.input(0).high > kSafeExponent; });
  ops.Unary("Log", kFloats, "The natural logarithm.")
      .Gradient(kInputs, [](Backward& b) { return Chain(b.upstream(), Reciprocal(b.input())); })
      .Steep([](const Bounds& b) { return !b.input(0).AwayFromZero(); });
  ops.Unary("Log1p", kFloats, "log(1 + x), accurate near 0.")
      .Gradient(kInputs, [](Backward& b) { return Chain(b.upstream(), Reciprocal(1 + b.input())); })
      .Steep([](const Bounds& b) {
        return !(b.input(0) + Interval{1, 1}).AwayFromZero();
      });
  ops.Binary("Xlogy", kFloats, "x * log(y), but 0 wherever x is 0.")
      .Gradient(kInputs, XlogyFactorGradient, XlogyArgumentGradient)
      .Reach([](Backward& b, int i) { return i == 1 ? Masked(b.reach(), b.input(0)) : b.reach(); })
      .Steep([](const Bounds& b) { return !b.input(1).AwayFromZero(); });

  ops.Unary("Sin", kFloats, "The sine.").Gradient(kInputs, [](Backward& b) {
    return Chain(b.upstream(), Cos(b.input()));
  });
  ops.Unary("Cos", kFloats, "The cosine.").Gradient(kInputs, [](Backward& b) {
    return Chain(b.upstream(), -Sin(b.input()));
  });
  ops.Unary("Tan", kFloats, "The tangent.").Gradient(kOutputs, [](Backward& b) {
    return Chain(b.upstream(), 1 + Square(b.output()));
  });
  ops.Unary("Asin", kFloats, "The inverse sine.")
      .Gradient(kInputs, [](Backward& b) { return Chain(b.upstream(), AsinSlope(b.input())); })
      .Steep([](const Bounds& b) { return !b.input(0).Within(1); });
  ops.Unary("Acos", kFloats, "The inverse cosine.")
      .Gradient(kInputs, [](Backward& b) { return Chain(b.upstream(), -AsinSlope(b.input())); })
      .Steep([](const Bounds& b) { return !b.input(0).Within(1); });
  ops.Unary("Atan", kFloats, "The inverse tangent.").Gradient(kInputs, [](Backward& b) {
    return Chain(b.upstream(), AtanSlope(b.input()));
  });
  ops.Binary("Atan2", kFloats, "The angle of the point (x, y), in [-pi, pi].", "y", "x")
      .Gradients(kInputs, Atan2Gradients)
      .Steep(
          [](const Bounds& b) { return !b.input(0).AwayFromZero() && !b.input(1).AwayFromZero(); });

  ops.Unary("Sinh", kFloats, "The hyperbolic sine.")
      .Gradient(kInputs, [](Backward& b) { return Chain(b.upstream(), Cosh(b.input())); })
      .Steep([](const Bounds& b) { return !b.input(0).Within(kSafeExponent); });
  ops.Unary("Cosh", kFloats, "The hyperbolic cosine.")
      .Gradient(kInputs, [](Backward& b) { return Chain(b.upstream(), Sinh(b.input())); })
      .Steep([](const Bounds& b) { return !b.input(0).Within(kSafeExponent); });

  AddSaturatingOps(ops);

  ops.Unary("Erf", kFloats, "The error function.").Gradient(kInputs, [](Backward& b) {
    return Chain(b.upstream(), ErfSlope(b.input()));
  });
  ops.Unary("Erfc", kFloats, "1 - erf(x), accurate for large x.")
      .Gradient(kInputs, [](Backward& b) { return Chain(b.upstream(), -ErfSlope(b.input())); });
  ops.Unary("Lgamma", kFloats, "log |gamma(x)|.")
      .Gradient(kInputs, [](Backward& b) { return Chain(b.upstream(), Digamma(b.input())); })
      .Steep([](const Bounds& b) { return NearPole(b.input(0)); });
  ops.Unary("Digamma", kFloats, "The derivative of Lgamma.")
      .Gradient(kInputs,
                [](Backward& b) {
                  return Chain(b.upstream(), Polygamma(ScalarLike(b.input(), 1), b.input()));
                })
      .Steep([](const Bounds& b) { return NearPole(b.input(0)); });
  ops.Add("Polygamma", "The a-th derivative of Digamma at x, for a whole number a.")
      .Index("a", "T", kFloats)
      .Input("x", kFloats)
      .Output("z")
      .Elementwise()
      .Gradient(
          kInputs,
          [](Backward& b) { return Chain(b.upstream(), Polygamma(b.input(0) + 1, b.input(1))); })
      .Steep([](const Bounds& b) { return NearPole(b.input(1)); });
}

}  // namespace ug
