// Arithmetic, comparisons, casts and the elementary functions.

#include <cmath>

#include "backends/stablehlo/shields.h"

namespace ug::hlo {
namespace {

using X = const Value&;

void Formula(RuleTable& rules, const char* op, Value (*f)(X)) {
  rules.Add(op, [f](Lowering& l) { return f(l.input(0)); });
}

void Formula(RuleTable& rules, const char* op, Value (*f)(X, X)) {
  rules.Add(op, [f](Lowering& l) { return f(l.input(0), l.input(1)); });
}

Value Floor(X x) { return Unary("floor", x); }
Value Finite(X x) { return x.builder->Emit("is_finite", {x}, DType::kBool, x.dims); }

// The divisor, which for integers must not be zero. XLA's folding of constants would die of one.
Value Divisor(Lowering& l) {
  Value y = l.input(1);
  if (!IsWhole(y.dtype)) return y;
  const Value nonzero = Not(Equal(y, 0));
  if (Shape(l.dims()).size() > 0) l.Require(nonzero, "integer division by zero");
  return Select(nonzero, y, 1);
}

// Whether the remainder of a division towards zero is not that of a division downwards.
Value RoundedUp(X remainder, X y) { return Not(Equal(remainder, 0)) & ((remainder < 0) ^ (y < 0)); }

Item FloorDivide(Lowering& l) {
  const Value x = l.input(0), y = Divisor(l), quotient = Quotient(x, y);
  if (IsFloat(x.dtype)) return Floor(quotient);
  return Select(RoundedUp(Binary("remainder", x, y), y), quotient - 1, quotient);
}

Item FloorModulo(Lowering& l) {
  const Value y = Divisor(l), remainder = Binary("remainder", l.input(0), y);
  Value result = Select(RoundedUp(remainder, y), remainder + y, remainder);
  if (IsWhole(y.dtype) && y.fact.range.low > 0) result.fact = {{0, y.fact.range.high - 1}};
  return result;
}

// XLA's power of integers reads only the last six bits of the exponent.
Item Power(Lowering& l) {
  Value base = l.input(0);
  const Value y = l.input(1);
  if (IsFloat(base.dtype)) return Hidden(Binary("power", base, y));
  if (Shape(l.dims()).size() > 0)
    l.Require(y >= 0, "an integer cannot be raised to a negative power");
  Value result = Filled(l.builder(), base.dtype, l.dims(), 1);
  for (int bit = 0; y.fact.range.high >> bit > 0; ++bit, base = Squared(base)) {
    result = Select(Equal(Binary("and", y >> bit, 1), 1), result * base, result);
  }
  return result;
}

// A float64 as a float32, rounded to the odd neighbour if it lies between two. Rounding that to a
// narrow float is as good as rounding once, which XLA does not.
Value RoundedToOdd(X x) {
  const Value nearest = Convert(x, DType::kFloat32), back = Convert(nearest, x.dtype);
  const Value bits = Bitcast(nearest, DType::kUint32);
  const Value towards_zero = bits - Convert(Abs(back) > Abs(x), bits.dtype);
  return Bitcast(towards_zero | Convert(Not(Equal(back, x)), bits.dtype), nearest.dtype);
}

// StableHLO leaves open what a float beyond the range of an integer becomes.
Item CastTo(Lowering& l) {
  const Value x = l.input(0);
  const DType dtype = l.spec().dtype;
  if (x.dtype == DType::kFloat64 && kNarrowFloats.contains(dtype)) return RoundedToOdd(x);
  if (!IsFloat(x.dtype) || !kIntegers.contains(dtype)) return Convert(x, dtype);
  const Value like = Integer(l.builder(), dtype, 0);
  const Value inside = Select(IsNan(x), like, Convert(x, dtype));
  return Select(x >= InfoOf(dtype).beyond(), NeutralOf(Reduction::kMin, like),
                Select(x <= InfoOf(dtype).lowest(), NeutralOf(Reduction::kMax, like), inside));
}

Item Part(Lowering& l, const char* op) {
  return l.builder().Emit(op, {l.input(0)}, l.dtype(), l.dims());
}

void AddArithmetic(RuleTable& rules) {
  rules.Add("AddV2", [](Lowering& l) {
    const Value x = Unmerged(l, 0);
    return x + Unmerged(l, 1);
  });
  rules.Add("Sub", [](Lowering& l) {
    const Value x = Unmerged(l, 0);
    return x - Unmerged(l, 1);
  });
  rules.Add("Mul", [](Lowering& l) {
    const Value x = Unmerged(l, 0);
    return RoundedOnce(l,
                       l.node().inputs[0] == l.node().inputs[1] ? Squared(x) : x * Unmerged(l, 1));
  });
  rules.Add("Square", [](Lowering& l) { return RoundedOnce(l, Squared(l.input(0))); });
  rules.Add("SquaredDifference", [](Lowering& l) {
    const Value x = l.input(0);
    return RoundedOnce(l, Squared(x - l.input(1)));
  });
  Formula(rules, "Abs", Magnitude);
  Formula(rules, "RealDiv", Quotient);
  Formula(rules, "Maximum", [](X x, X y) { return Maximum(x, y); });
  Formula(rules, "Minimum", [](X x, X y) { return Minimum(x, y); });
  Formula(rules, "Reciprocal", [](X x) { return 1 / x; });
  Formula(rules, "MulNoNan", [](X x, X y) { return Select(Equal(y, 0), 0, x * y); });
  Formula(rules, "DivNoNan", [](X x, X y) { return Select(Equal(y, 0), 0, Quotient(x, y)); });
  Formula(rules, "_MulAbsorbing",
          [](X x, X y) { return Select(Equal(x, 0) | Equal(y, 0), 0, x * y); });
  Formula(rules, "Xlogy", [](X x, X y) { return Select(Equal(x, 0), 0, x * Log(y)); });
  Formula(rules, "Round",
          [](X x) { return IsWhole(x.dtype) ? x : Unary("round_nearest_even", x); });
  Formula(rules, "Relu", [](X x) { return Maximum(x, 0); });
  Formula(rules, "ReluGrad", [](X upstream, X x) { return Select(x > 0, upstream, 0); });
  Formula(rules, "Elu", [](X x) { return Select(x < 0, Unary("exponential_minus_one", x), x); });
  Formula(rules, "Softplus",
          [](X x) { return Maximum(x, 0) + Unary("log_plus_one", Exp(-Abs(x))); });
  rules.Add("Div", [](Lowering& l) {
    const Value x = l.input(0);
    return Quotient(x, Divisor(l));
  });
  rules.Add("FloorDiv", FloorDivide);
  rules.Add("FloorMod", FloorModulo);
  rules.Add("Pow", Power);
  rules.Add("Cast", CastTo);
  rules.Add("Real", [](Lowering& l) { return Part(l, "real"); });
  rules.Add("Imag", [](Lowering& l) { return Part(l, "imag"); });
  rules.Add("Complex", [](Lowering& l) {
    const Values parts = {BroadcastTo(l.input(0), l.dims()), BroadcastTo(l.input(1), l.dims())};
    return l.builder().Emit("complex", parts, l.dtype(), l.dims());
  });
}

void AddLogic(RuleTable& rules) {
  Formula(rules, "Equal", [](X x, X y) { return Equal(x, y); });
  Formula(rules, "NotEqual", [](X x, X y) { return Not(Equal(x, y)); });
  Formula(rules, "Less", [](X x, X y) { return x < y; });
  Formula(rules, "LessEqual", [](X x, X y) { return x <= y; });
  Formula(rules, "Greater", [](X x, X y) { return x > y; });
  Formula(rules, "GreaterEqual", [](X x, X y) { return x >= y; });
  Formula(rules, "IsNan", IsNan);
  Formula(rules, "IsInf", [](X x) { return Equal(Abs(x), INFINITY); });
  Formula(rules, "IsFinite", Finite);
  Formula(rules, "LogicalNot", Not);
  for (const char* op : {"LogicalAnd", "BitwiseAnd"})
    Formula(rules, op, [](X x, X y) { return x & y; });
  for (const char* op : {"LogicalOr", "BitwiseOr"})
    Formula(rules, op, [](X x, X y) { return x | y; });
  Formula(rules, "BitwiseXor", [](X x, X y) { return x ^ y; });
  Formula(rules, "_LeftShift", [](X x, X y) { return x << y; });
  Formula(rules, "_RightShift", [](X x, X y) {
    return kSigned.contains(x.dtype) ? Binary("shift_right_arithmetic", x, y) : x >> y;
  });
  rules
      .Add("SelectV2",
           [](Lowering& l) {
             const Values in = l.inputs(0, 3);
             return Select(in[0], in[1], in[2]);
           })
      .AsTheyAre();
}

struct Twin {
  const char* op;
  const char* instruction;
};

}  // namespace

void AddElementwiseRules(RuleTable& rules) {
  AddArithmetic(rules);
  AddLogic(rules);
  Formula(rules, "Exp", [](X x) { return Hidden(Exp(x)); });
  Formula(rules, "Atan2", [](X y, X x) { return Binary("atan2", y, x); });
  // clang-format off
  constexpr Twin kTwins[] = {
      {"Neg", "negate"}, {"Sign", "sign"}, {"Floor", "floor"}, {"Ceil", "ceil"},
      {"Sqrt", "sqrt"}, {"Rsqrt", "rsqrt"}, {"Log", "log"},
      {"Expm1", "exponential_minus_one"}, {"Log1p", "log_plus_one"}, {"Sin", "sine"},
      {"Cos", "cosine"}, {"Tan", "tan"}, {"Tanh", "tanh"}, {"Sigmoid", "logistic"}};
  // clang-format on
  for (const Twin& twin : kTwins) {
    rules.Add(twin.op, [twin](Lowering& l) { return Unary(twin.instruction, l.input(0)); });
  }
}

}  // namespace ug::hlo
