// Arithmetic, comparisons, bits and casts.

#include <cmath>

#include "formats/onnx/export/lowering.h"

namespace ug::onnx::writing {
namespace {

using X = const Value&;

// The op of the same name.
Value Namesake(Lowering& l) { return Emit(l.op().type().c_str(), {l.input(0)}); }

bool IsSafeDivisor(X y) {
  return y.known && y.known->size() == 1 && y.known->FloatAt(0) != 0 && y.known->FloatAt(0) != -1;
}

// For integers. ONNX Runtime refuses a zero even if there is nothing to divide, and the lowest
// integer over -1 would trap. So the divisor is broadcast, and has 1 in place of -1.
Value Divisor(X x, X y) {
  if (IsSafeDivisor(y)) return y;
  const Value zeros = x * 0.0;
  return zeros + (y.dtype == DType::kUint64 ? y : Select(Equal(y, -1), 1, y));
}

Value TruncatedQuotient(X x, X y) {
  if (IsFloat(x.dtype) || IsSafeDivisor(y)) return x / y;
  Value quotient = x / Divisor(x, y);
  if (x.dtype == DType::kUint64) return quotient;
  const Value negated = -x;
  return Select(Equal(y, -1), negated, quotient);
}

// Whether the remainder of a division towards zero is not that of a division downwards.
Value RoundedUp(X remainder, X y) {
  const Value negative = remainder < 0.0, opposite = negative ^ (y < 0.0);
  return opposite & Not(Equal(remainder, 0.0));
}

Value FloorQuotient(X x, X y) {
  const Value quotient = TruncatedQuotient(x, y);
  if (IsFloat(x.dtype)) return Emit("Floor", {quotient});
  return quotient - Convert(RoundedUp(x - quotient * y, y), x.dtype);
}

Value FloorRemainder(X x, X y) {
  if (!IsFloat(x.dtype)) return Emit("Mod", {x, Divisor(x, y)});
  const Value remainder = Emit("Mod", {x, y}, {{"fmod", 1}}), above = remainder + y;
  return Select(RoundedUp(remainder, y), above, remainder);
}

// ONNX Runtime raises integers as doubles, so they are squared once for each bit of the exponent.
Value Power(Lowering& l) {
  X x = l.input(0);
  X y = l.input(1);
  if (IsFloat(x.dtype)) return Emit("Pow", {x, y});
  l.Require(y >= 0.0, "an integer cannot be raised to a negative power");
  const auto any_left = [](X bits) { return Not(Everywhere(bits <= 0.0)); };
  const Value ones = Broadcasted(ScalarLike(x, 1), SizesOf(x + y));
  return l.builder().Loop(any_left(y), {ones, x, y}, [&](const Values& in) {
    const Value rest = in[2] / 2, odd = Equal(in[2] & 1, 1);
    return Values{any_left(rest), in[0] * Select(odd, in[1], 1), in[1] * in[1], rest};
  })[0];
}

// ONNX shifts only unsigned integers. Flipping the bits of a negative one twice keeps its sign.
Value ShiftedRight(X x, X count) {
  const Value by = Convert(count, DType::kUint64);
  if (x.dtype == by.dtype) return x >> by;
  const Value sign = -Convert(x < 0.0, x.dtype);
  return Convert(Convert(x ^ sign, by.dtype) >> by, x.dtype) ^ sign;
}

Value ShiftedLeft(X x, X count) {
  const Value bits = Convert(x, DType::kUint64);
  return Convert(bits << Convert(count, bits.dtype), x.dtype);
}

Value CastTo(Lowering& l) {
  X x = l.input(0);
  const DType dtype = l.spec().dtype;
  if (!IsFloat(x.dtype) || !kIntegers.contains(dtype)) return Rounded(x, dtype);
  const DTypeInfo& info = InfoOf(dtype);
  const Value raised = Maximum(x, info.lowest());
  const Value inside = Convert(Select(x < info.beyond(), raised, 0.0), ComputesIn(dtype));
  const Value highest = NeutralOf(Reduction::kMin, l.builder().Int(0, dtype));
  return Select(x >= info.beyond(), Convert(highest, inside.dtype), inside);
}

// `result`, but 0 wherever `operand` is.
Value ZeroWith(X operand, X result) { return Select(Equal(operand, 0.0), 0.0, result); }

void JoinParts(Lowering& l) {
  const Value sizes = SizesOf(l.input(0) + l.input(1));
  l.Output({{Broadcasted(l.input(0), sizes), Broadcasted(l.input(1), sizes)}, 0});
}

void AddArithmetic(RuleTable& rules) {
  for (const char* op : {"Abs", "Ceil", "Floor", "Neg", "Reciprocal", "Sign", "Sqrt"}) {
    rules.Add(op, Namesake);
  }
  rules.Add("AddV2", [](X x, X y) { return x + y; });
  rules.Add("Sub", [](X x, X y) { return x - y; });
  rules.Add("Mul", [](X x, X y) { return x * y; });
  rules.Add("RealDiv", [](X x, X y) { return x / y; });
  rules.Add("Div", TruncatedQuotient);
  rules.Add("FloorDiv", FloorQuotient);
  rules.Add("FloorMod", FloorRemainder);
  rules.Add("Pow", Power);
  rules.Add("Square", [](X x) { return x * x; });
  rules.Add("SquaredDifference", [](X x, X y) {
    const Value difference = x - y;
    return difference * difference;
  });
  rules.Add("Rsqrt", [](X x) { return Emit("Reciprocal", {Sqrt(x)}); });
  rules.Add("Round", [](X x) { return IsFloat(x.dtype) ? Emit("Round", {x}) : x; });
  rules.Add("Maximum", [](X x, X y) { return Maximum(x, y); });
  rules.Add("Minimum", [](X x, X y) { return Minimum(x, y); });
  rules.Add("Relu", [](X x) { return IsFloat(x.dtype) ? Emit("Relu", {x}) : Maximum(x, 0.0); });
  rules.Add("ReluGrad", [](X upstream, X x) { return Select(x > 0.0, upstream, 0.0); });
  rules.Add("MulNoNan", [](X x, X y) { return ZeroWith(y, x * y); });
  rules.Add("DivNoNan", [](X x, X y) { return ZeroWith(y, x / y); });
  rules.Add("_MulAbsorbing", [](X x, X y) { return ZeroWith(x, ZeroWith(y, x * y)); });
  rules.Add("Xlogy", [](X x, X y) { return ZeroWith(x, x * Log(y)); });
  rules.Add("Cast", CastTo);
  rules.AddWhole("Real", [](Lowering& l) { l.Output(l.item(0).leaves[0]); });
  rules.AddWhole("Imag", [](Lowering& l) { l.Output(l.item(0).leaves[1]); });
  rules.AddWhole("Complex", JoinParts);
}

void AddLogic(RuleTable& rules) {
  rules.Add("Equal", [](X x, X y) { return Equal(x, y); });
  rules.Add("NotEqual", [](X x, X y) { return Not(Equal(x, y)); });
  rules.Add("Less", [](X x, X y) { return x < y; });
  rules.Add("LessEqual", [](X x, X y) { return x <= y; });
  rules.Add("Greater", [](X x, X y) { return x > y; });
  rules.Add("GreaterEqual", [](X x, X y) { return x >= y; });
  rules.Add("IsNan", IsNan);
  rules.Add("IsInf", [](X x) { return Equal(Abs(x), INFINITY); });
  rules.Add("IsFinite", [](X x) { return Abs(x) < INFINITY; });
  rules.Add("LogicalNot", Not);
  for (const char* op : {"LogicalAnd", "BitwiseAnd"}) rules.Add(op, [](X x, X y) { return x & y; });
  for (const char* op : {"LogicalOr", "BitwiseOr"}) rules.Add(op, [](X x, X y) { return x | y; });
  rules.Add("BitwiseXor", [](X x, X y) { return x ^ y; });
  rules.Add("_LeftShift", ShiftedLeft);
  rules.Add("_RightShift", ShiftedRight);
  rules.Add("SelectV2", [](Lowering& l) { return Select(l.input(0), l.input(1), l.input(2)); });
}

}  // namespace

void AddElementwiseRules(RuleTable& rules) {
  AddArithmetic(rules);
  AddLogic(rules);
  for (const char* op : {"Cos", "Exp", "Log", "Sin", "Tanh"}) rules.Add(op, Namesake);
}

}  // namespace ug::onnx::writing
