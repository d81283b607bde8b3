// The functions that ONNX lacks, or that ONNX Runtime has only for float32 or without their tails.

#include <cmath>
#include <numbers>

#include "formats/onnx/export/lowering.h"

namespace ug::onnx::writing {
namespace {

using X = const Value&;
using std::numbers::pi;

bool IsSingle(X x) { return x.dtype == DType::kFloat32; }
Value Sin(X x) { return Emit("Sin", {x}); }
Value Cos(X x) { return Emit("Cos", {x}); }

// -|x|. Unlike Abs it keeps a slope at 0, for whoever differentiates the file.
Value Downwards(X x) { return Minimum(x, -x); }

Value Expm1(X x) {
  const Value half = Emit("Tanh", {x * 0.5});
  return half * (Exp(x) + 1);
}

// The second term makes up for what the rounding of 1 + x has lost.
Value Log1p(X x) {
  const Value sum = 1 + x, lost = (sum - 1 - x) / sum, log = Log(sum);
  return log - Select(IsNan(lost), 0.0, lost);
}

// ONNX Runtime's float32 Sigmoid is 0 below -18, where its logarithm and their slopes are not.
Value Sigmoid(X x) {
  const Value negative = x < 0.0, e = Exp(Select(negative, x, -x)), sum = 1 + e;
  return Select(negative, e, 1) / sum;
}

// e / (1 + e)^2 is the same for e = exp(-x) and exp(x), and the smaller cannot overflow.
Value LogisticSlope(X x) {
  const Value e = Exp(Downwards(x)), sum = 1 + e;
  return e / (sum * sum);
}

Value Softplus(X x) {
  if (IsSingle(x)) return Emit("Softplus", {x});
  const Value negative = x < 0.0, tail = Log1p(Exp(Select(negative, x, -x)));
  return Select(negative, 0.0, x) + tail;
}

// Apart, the two halves of exp(|x|) overflow only if the result does.
Value Cosh(X x) {
  if (IsSingle(x)) return Emit("Cosh", {x});
  const Value root = Exp(Abs(x) * 0.5), half = root * 0.5 * root;
  return half + 0.25 / half;
}

// The angle to float32's digits is corrected by the tangent of what it misses.
Value Atan(X x) {
  if (IsSingle(x)) return Emit("Atan", {x});
  const Value t = Minimum(Maximum(x, -1e30), 1e30);
  const Value near = Convert(Emit("Atan", {Convert(t, DType::kFloat32)}), x.dtype);
  const Value sin = Sin(near), cos = Cos(near), across = t * cos - sin;
  return near + across / (cos + t * sin);
}

Value HasMinusSign(X x) { return x + 1 / x < 0.0; }

Value Atan2(X y, X x) {
  const Value height = Abs(y), width = Abs(x), ratio = height / width;
  const Value diagonal = Convert(height > 0.0, x.dtype);  // For 0 / 0 and infinity / infinity.
  const Value acute = Atan(Select(Equal(height, width) & IsNan(ratio), diagonal, ratio));
  const Value obtuse = pi - acute, angle = Select(HasMinusSign(x), obtuse, acute);
  const Value result = angle * (1 - 2 * Convert(HasMinusSign(y), x.dtype));
  // The same, but with a slope where y is 0.
  const Value plain = Atan(y / x), half_turn = result - plain;
  return Select(Equal(y, 0.0) & (width > 0.0), Emit("Round", {half_turn / pi}) * pi + plain,
                result);
}

Value Hypot(X x, X y) {
  const Value a = Abs(x), b = Abs(y), larger = Maximum(a, b), ratio = Minimum(a, b) / larger;
  const Value result = larger * Sqrt(1 + ratio * ratio), infinite = Equal(a, INFINITY);
  return Select(infinite | Equal(b, INFINITY), INFINITY, Select(Equal(larger, 0.0), 0.0, result));
}

Value Asin(X x) {
  if (IsSingle(x)) return Emit("Asin", {x});
  const Value below = 1 - x;
  return Atan(x / Sqrt(below * (1 + x)));
}

Value Acos(X x) {
  if (IsSingle(x)) return Emit("Acos", {x});
  const Value below = 1 - x;
  return 2 * Atan(Sqrt(below / (1 + x)));
}

// Where the power series of erf gives way to the formula for erfc.
constexpr double kErfChange = 0.75;

Value ErfNearZero(X x) {
  const Value near = Minimum(Maximum(x, -1), 1), square = near * near;
  Value sum = ScalarLike(x, 1);
  for (int k = IsSingle(x) ? 8 : 15; k > 0; --k) {
    sum = 1 + sum * square * ((1.0 - 2 * k) / (k * (2.0 * k + 1)));
  }
  return near * sum * (2 / std::sqrt(pi));
}

// erfc(|x|), by the trapezoid rule with a step h on its integral over the real line. The poles of
// the integrand count below pi / h, and the error is about exp(-(pi / h)^2).
Value ErfcOfSize(X x) {
  const double h = IsSingle(x) ? 0.7 : 0.5;
  const Value size = Minimum(Maximum(Abs(x), 0.5), 30), square = size * size;
  Value sum = 0.5 / square;
  for (int k = 1; k * h < pi / h; ++k) {
    sum = sum + std::exp(-k * h * k * h) / (square + k * h * k * h);
  }
  const Value poles = 2 / (1 - Exp(Minimum(size, pi / h) * (2 * pi / h)));
  const Value rule = Exp(-square) * (size * sum * (2 * h / pi));
  return rule + Select(size < pi / h, poles, 0.0);
}

Value Erf(X x) {
  if (IsSingle(x)) return Emit("Erf", {x});
  const Value near = ErfNearZero(x), far = 1 - ErfcOfSize(x), with_sign = far * Emit("Sign", {x});
  return Select(Abs(x) < kErfChange, near, with_sign);
}

Value Erfc(X x) {
  const Value near = 1 - Erf(x), tail = ErfcOfSize(x);
  return Select(x < kErfChange, near, tail);
}

}  // namespace

void AddFunctionRules(RuleTable& rules) {
  rules.Add("Expm1", Expm1);
  rules.Add("Log1p", Log1p);
  rules.Add("Sigmoid", Sigmoid);
  rules.Add("_SigmoidSlope", LogisticSlope);
  rules.Add("_TanhSlope", [](X x) { return 4 * LogisticSlope(2 * x); });
  rules.Add("Softplus", Softplus);
  rules.Add("Elu", [](X x) {
    if (IsSingle(x)) return Emit("Elu", {x});
    const Value below = Expm1(x);
    return Select(x < 0.0, below, x);
  });
  rules.Add("Cosh", Cosh);
  rules.Add("Sinh", [](X x) {
    if (IsSingle(x)) return Emit("Sinh", {x});
    const Value cosh = Cosh(x);
    return cosh * Emit("Tanh", {x});
  });
  rules.Add("Tan", [](X x) {
    if (IsSingle(x)) return Emit("Tan", {x});
    const Value sin = Sin(x);
    return sin / Cos(x);
  });
  rules.Add("Asin", Asin);
  rules.Add("Acos", Acos);
  rules.Add("Atan", Atan);
  rules.Add("Atan2", Atan2);
  rules.Add("_Hypot", Hypot);
  rules.Add("Erf", Erf);
  rules.Add("Erfc", Erfc);
  for (const char* op :
       {"BesselI0e", "BesselI1e", "Betainc", "Digamma", "Erfinv", "Igamma", "IgammaGradA",
        "Igammac", "Lgamma", "Ndtri", "Polygamma", "RandomGammaGrad", "_GammaDensity"}) {
    rules.Leave(op, "ONNX has no such function");
  }
}

}  // namespace ug::onnx::writing
