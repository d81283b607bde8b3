// Functions of each element that are short formulas in the primitive ones.

#include <cmath>
#include <numbers>

#include "core/context/op_builder.h"
#include "core/ops/geometry/sizes.h"

namespace ug {
namespace {

constexpr Callable<"IsInf"> IsInf;
constexpr Callable<"Log1p"> Log1p;
constexpr Callable<"Round"> Round;
constexpr Callable<"Softplus"> Softplus;

Expr Is(const Expr& x, double value) { return Equal(x, ScalarLike(x, value)); }
// `x`, with `value` wherever `condition` holds.
Expr Replace(const Expr& x, const Expr& condition, double value) {
  return Select(condition, ScalarLike(x, value), x);
}

// -1 or 1. An odd function is sign * f(sign * x), which unlike Abs and Sign keeps the slope at 0.
Expr NonzeroSign(const Expr& x) { return Replace(ScalarLike(x, 1), Below(x, 0), -1); }

// An op that TensorFlow lacks, and that therefore has no shape rule. Its inputs broadcast.
OpBuilder Formula(OpList& ops, const char* name, std::initializer_list<const char*> inputs,
                  const char* summary, DTypeSet dtypes = kFloats) {
  OpBuilder op = ops.Add(name, summary).Output("output");
  for (const char* input : inputs) op.Input(input, dtypes);
  return op;
}

// log(a + sqrt(a^2 +- 1)), which `moderate` computes. Before a^2 can overflow, that is log(2a) to
// the last bit. Neither form is shown the other's operands, where its slope is not finite.
Expr InverseHyperbolic(const Expr& a, Expr (*moderate)(const Expr&)) {
  const Expr large = Above(a, 1e9);
  return Select(large, Log(Replace(a, LogicalNot(large), 2)) + std::numbers::ln2,
                moderate(Replace(a, large, 2)));
}

// A quotient of logarithms can fall short at the powers of the base.
Expr LogToBase(const Expr& x, double base) {
  const Expr estimate = Log(x) / std::log(base), whole = Round(estimate);
  const Expr exact = LogicalAnd(IsFinite(whole), Equal(Pow(ScalarLike(x, base), whole), x));
  return estimate + StopGradient(Select(exact, whole - estimate, ScalarLike(x, 0)));
}

Expr LogAddExp(Expansion& e) {
  const Expr x = e.input(0), y = e.input(1), first = LessEqual(y, x);
  const Expr larger = Select(first, x, y), smaller = Select(first, y, x);
  // The difference of two equal infinities would be NaN.
  const Expr sum =
      larger + Softplus(Replace(smaller - larger, LogicalAnd(IsInf(larger), Equal(x, y)), 0));
  return Replace(sum, Is(sum, -INFINITY), -INFINITY);
}

void AddLogarithms(OpList& ops) {
  ops.Unary("Asinh", kFloats, "The inverse hyperbolic sine.").Composite([](Expansion& e) {
    const Expr sign = NonzeroSign(e.input(0));
    return sign * InverseHyperbolic(sign * e.input(0), [](const Expr& a) {
             return Log1p(a + a * (a / (1 + Sqrt(1 + Square(a)))));
           });
  });
  ops.Unary("Acosh", kFloats, "The inverse hyperbolic cosine.").Composite([](Expansion& e) {
    return InverseHyperbolic(
        e.input(0), [](const Expr& x) { return Log1p(x - 1 + Sqrt(x - 1) * Sqrt(x + 1)); });
  });
  ops.Unary("Atanh", kFloats, "The inverse hyperbolic tangent.").Composite([](Expansion& e) {
    return 0.5 * (Log1p(e.input(0)) - Log1p(-e.input(0)));
  });
  ops.Binary("Xlog1py", kFloats, "x * log(1 + y), but 0 wherever x is 0.")
      .Composite([](Expansion& e) {
        const Expr x = e.input(0), y = e.input(1);
        const Expr finite_logarithm = LogicalAnd(Above(y, -1), Below(y, INFINITY));
        return x * Log1p(Replace(y, LogicalAnd(Is(x, 0), LogicalNot(finite_logarithm)), 0));
      });
  Formula(ops, "Log2", {"x"}, "The logarithm to base 2. It is exact at the powers of 2.")
      .Composite([](Expansion& e) { return LogToBase(e.input(0), 2); });
  Formula(ops, "Log10", {"x"}, "The logarithm to base 10. It is exact at the powers of 10.")
      .Composite([](Expansion& e) { return LogToBase(e.input(0), 10); });
  Formula(ops, "LogAddExp", {"x", "y"},
          "log(exp(x) + exp(y)), without overflow. Where both are -inf it is -inf, with slope 0.")
      .Composite(LogAddExp);
}

Expr ExactFloorDiv(Expansion& e) {
  const Expr x = e.input(0), y = e.input(1);
  Expr quotient = Apply<"FloorDiv">({x, y});
  if (!IsFloat(x.dtype())) return quotient;
  const Expr rounded_up =
      LogicalAnd(Equal(x / y, quotient), LessEqual(Abs(y), 2 * Abs(FloorMod(x, y))));
  // An infinity leaves no remainder, so it has no whole quotient either.
  return Replace(Select(rounded_up, quotient - 1, quotient), LogicalAnd(IsInf(x), IsNonzero(y)),
                 NAN);
}

Expr RoundDecimals(Expansion& e) {
  Expr x = StopGradient(e.input(0));
  const auto decimals = static_cast<double>(e.op().Int("decimals"));
  const double factor = std::pow(10.0, std::abs(decimals));
  const bool whole = !IsFloat(x.dtype());
  if (decimals < 0)
    return Cast(Round((whole ? Cast(x, DType::kFloat64) : x) / factor) * factor, x.dtype());
  if (whole) return x;
  // A number that overflows here has no digits that far down.
  const Expr scaled = x * factor;
  return Select(IsFinite(scaled), Round(scaled) / factor, x);
}

void AddQuotientsAndRounding(OpList& ops) {
  ops.Binary("Xdivy", kFloats, "x / y, but 0 wherever x is 0.").Composite([](Expansion& e) {
    const Expr x = e.input(0), y = e.input(1);
    // Adding 0 turns the -0 of a negative y into 0.
    return x / Replace(y, LogicalAnd(Is(x, 0), LogicalNot(Above(Abs(y), 0))), INFINITY) + 0;
  });
  ops.Binary("TruncateDiv", kNumbers,
             "x / y, rounded towards zero. Dividing an integer by zero is an error.")
      .Partial(kIntegers)
      .NotDifferentiable()
      .Composite([](Expansion& e) {
        const Expr quotient = e.input(0) / e.input(1);
        return IsFloat(quotient.dtype()) ? Apply<"Trunc">({quotient}) : quotient;
      });
  ops.Binary("TruncateMod", kNumbers, "The remainder of TruncateDiv, which has the sign of x.")
      .Partial(kIntegers)
      .Composite([](Expansion& e) {
        const Expr x = e.input(0), y = e.input(1);
        if (!IsFloat(x.dtype())) return x - x / y * y;
        const Expr sign = NonzeroSign(x);
        return sign * Apply<"FloorMod">({sign * x, Abs(y)});
      });
  Formula(ops, "ExactFloorDiv", {"x", "y"},
          "The floor of the exact x / y, which goes with FloorMod. For 1 and 0.1 it is 9, where "
          "FloorDiv rounds the quotient first and gives 10.",
          kNumbers)
      .NotDifferentiable()
      .Composite(ExactFloorDiv);
  Formula(ops, "Trunc", {"x"}, "The nearest whole number towards zero.")
      .NotDifferentiable()
      .Composite([](Expansion& e) {
        const Expr x = e.input(0);
        return Select(Below(x, 0), Apply<"Ceil">({x}), Apply<"Floor">({x}));
      });
  Formula(ops, "RoundDecimals", {"x"},
          "Rounds to a number of decimals, which may be negative. Halves go to the even neighbour.",
          kReals)
      .Attribute("decimals", AttrKind::kInt)
      .NotDifferentiable()
      .Composite(RoundDecimals);
}

void AddComparisons(OpList& ops) {
  ops.Binary("ApproximateEqual", kSigned, "|x - y| <= tolerance, for tensors of one shape.")
      .Attribute("tolerance", 1e-5)
      .Infer([](Inference& s) { return s.Output(DType::kBool, CommonShape(s)); })
      .NotDifferentiable()
      .Composite([](Expansion& e) {
        const Expr x = e.input(0), y = e.input(1);
        const Expr distance = Maximum(x, y) - Minimum(x, y);
        const Expr near = LessEqual(distance, ScalarLike(x, e.op().Float("tolerance")));
        // Integers that are far apart wrap to a negative distance.
        return LogicalAnd(near, LessEqual(ScalarLike(x, 0), distance));
      });
  Formula(ops, "IsClose", {"x", "y", "rtol", "atol"},
          "Whether x equals y, or |x - y| <= atol + rtol * |y| for a finite y.")
      .NotDifferentiable()
      .Composite([](Expansion& e) {
        const Expr x = e.input(0), y = e.input(1);
        const Expr near = LessEqual(Abs(x - y), e.input(3) + e.input(2) * Abs(y));
        return Apply<"LogicalOr">({Equal(x, y), LogicalAnd(IsFinite(y), near)});
      });
  Formula(ops, "NanToNum", {"x", "for_nan", "for_posinf", "for_neginf"},
          "x, with other values in place of NaN, infinity and minus infinity.")
      .Composite([](Expansion& e) {
        const Expr x = e.input(0), limit = Select(Above(x, 0), e.input(2), e.input(3));
        return Select(IsFinite(x), x, Select(IsInf(x), limit, e.input(1)));
      });
}

void AddActivationsAndLosses(OpList& ops) {
  ops.Unary("Softsign", kFloats, "x / (1 + |x|).", "features", "activations")
      .Wrapper("x=features")
      .Composite([](Expansion& e) {
        // Far from 0 the two terms in the slope of the quotient cancel.
        const Expr x = e.input(0), large = Above(Abs(x), 1), near = Replace(x, large, 0);
        return Select(large, Apply<"Sign">({x}) * (1 - Reciprocal(1 + Abs(x))),
                      near / (1 + Abs(near)));
      });
  Formula(ops, "Silu", {"x"}, "x * sigmoid(x).").Composite([](Expansion& e) {
    return MulNoNan(e.input(0), Sigmoid(e.input(0)));
  });
  Formula(ops, "LogSigmoid", {"x"}, "log(sigmoid(x)), without underflow.")
      .Composite([](Expansion& e) { return -Softplus(-e.input(0)); });
  Formula(ops, "PRelu", {"x", "slope"}, "x where it is positive, slope * x elsewhere.")
      .Composite([](Expansion& e) {
        return Select(Above(e.input(0), 0), e.input(0), e.input(0) * e.input(1));
      });
  Formula(ops, "SigmoidCrossEntropyWithLogits", {"logits", "labels"},
          "The loss of each logit for a label from 0 to 1. An infinite logit on its label's side "
          "costs nothing.")
      .Composite([](Expansion& e) {
        const Expr logits = e.input(0), labels = e.input(1);
        return MulNoNan(Softplus(-logits), labels) + MulNoNan(Softplus(logits), 1 - labels);
      });
}

}  // namespace

void AddFormulaOps(OpList& ops) {
  AddLogarithms(ops);
  AddQuotientsAndRounding(ops);
  AddComparisons(ops);
  AddActivationsAndLosses(ops);
}

}  // namespace ug
