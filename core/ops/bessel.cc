// The modified Bessel functions of the first kind, of orders 0 and 1.
//
// Their slopes follow from I0' = I1 and I1' = I0 - I1 / x. That divides by zero at 0, and for the
// scaled functions it cancels far out. Series stand in there, whose own derivatives hold too.

#include <cmath>
#include <numbers>
#include <vector>

#include "core/context/op_builder.h"
#include "core/ops/geometry/polynomial.h"

namespace ug {
namespace {

constexpr Callable<"BesselI0e"> ScaledI0;
constexpr Callable<"BesselI1e"> ScaledI1;

// i1 / x, where `i1` is I1(x) times `scale`, which is absent for 1.
Expr OverArgument(const Expr& i1, const Expr& x, const Expr& scale) {
  std::vector<double> series = {0.5};
  for (int k = 1; k < 12; ++k) series.push_back(series.back() / (4 * k * (k + 1)));
  const Expr near = Below(Abs(x), 1), one = ScalarLike(x, 1);
  const Expr sum = PolynomialIn(Square(Select(near, x, one)), series);
  return Select(near, scale ? sum * scale : sum, i1 / Select(near, one, x));
}

// The slope of a scaled function: `near`, or far out that of its series in 1 / |x|.
Expr ScaledSlope(int order, const Expr& x, const Expr& near) {
  const bool wide = x.dtype() == DType::kFloat64;
  const double border = wide ? 20 : 10;
  std::vector<double> series;
  double term = std::numbers::inv_sqrtpi / std::numbers::sqrt2;
  for (int k = 0; k < (wide ? 22 : 12); ++k) {
    series.push_back(-(k + 0.5) * term);
    term *= ((2 * k + 1) * (2 * k + 1) - 4 * order * order) / (8.0 * (k + 1));
  }
  const Expr far = Above(Abs(x), border), size = Select(far, Abs(x), ScalarLike(x, border));
  const Expr inverse = Reciprocal(size);
  const Expr slope = PolynomialIn(inverse, series) * inverse * Rsqrt(size);
  return Select(far, order == 0 ? Apply<"Sign">({x}) * slope : slope, near);
}

Expr ScaledI0Gradient(Backward& b) {
  const Expr x = b.input();
  return Chain(b.upstream(), ScaledSlope(0, x, ScaledI1(x) - Apply<"Sign">({x}) * b.output()));
}

Expr ScaledI1Gradient(Backward& b) {
  const Expr x = b.input(), y = b.output();
  const Expr near = ScaledI0(x) - OverArgument(y, x, Exp(-Abs(x))) - Apply<"Sign">({x}) * y;
  return Chain(b.upstream(), ScaledSlope(1, x, near));
}

// exp(|x|) overflows before the product does, and at infinity the scaled function is 0.
template <OpName scaled>
Expr Unscaled(Expansion& e) {
  const Expr x = e.input(0), root = Exp(0.5 * Abs(x));
  return Apply<scaled>({Select(IsFinite(x), x, Apply<"Sign">({x}))}) * root * root;
}

bool MayOverflow(const Bounds& b) { return !b.input(0).Within(80); }

}  // namespace

void AddBesselOps(OpList& ops) {
  ops.Unary("BesselI0", kFloats, "The modified Bessel function of the first kind and order 0.")
      .Composite(Unscaled<"BesselI0e">)
      .Gradient(kInputs,
                [](Backward& b) { return Chain(b.upstream(), Apply<"BesselI1">({b.input()})); })
      .Steep(MayOverflow);
  ops.Unary("BesselI1", kFloats, "The modified Bessel function of the first kind and order 1.")
      .Composite(Unscaled<"BesselI1e">)
      .Gradient(kInputs | kOutputs,
                [](Backward& b) {
                  const Expr x = b.input();
                  return Chain(b.upstream(),
                               Apply<"BesselI0">({x}) - OverArgument(b.output(), x, {}));
                })
      .Steep(MayOverflow);
  ops.Unary("BesselI0e", kFloats, "exp(-|x|) * BesselI0(x). Its slope at 0 is 0.")
      .Gradient(kInputs | kOutputs, ScaledI0Gradient);
  ops.Unary("BesselI1e", kFloats, "exp(-|x|) * BesselI1(x).")
      .Gradient(kInputs | kOutputs, ScaledI1Gradient);
}

}  // namespace ug
