#include "formats/onnx/export/arithmetic.h"

#include <cmath>

#include "core/context/registry.h"

namespace ug::onnx::writing {
namespace {

constexpr double kHalfWord = 0x1p32;

// ONNX's `op`, or if the inputs are small constants the result of ours.
Value EmitOrFold(const char* op, const Op& ours, const Values& inputs, DType dtype,
                 Attributes attributes = {}) {
  Outputs operands, results;
  for (const Value& input : inputs) {
    if (input.small()) operands.push_back(input.known->Alias());
  }
  Builder& builder = *inputs[0].builder;
  if (operands.size() == inputs.size() &&
      builder.evaluator().Execute(ours, Borrow(operands), results).ok()) {
    return builder.Constant(*results[0]);
  }
  Shape shape;
  for (const Value& input : inputs) {
    shape = Broadcast(shape, input.shape).value_or(Shape::Unknown());
  }
  return Shaped(Emit(op, inputs, dtype, std::move(attributes)), std::move(shape));
}

Values OfOneDType(Term x, Term y) {
  return {x.value != nullptr ? *x.value : ScalarLike(*y.value, x.number),
          y.value != nullptr ? *y.value : ScalarLike(*x.value, y.number)};
}

Value Binary(const char* op, const char* ours, Term x, Term y, Attributes attributes = {}) {
  const Values operands = OfOneDType(x, y);
  return EmitOrFold(op, Op(BuiltinOp(ours)), operands, operands[0].dtype, std::move(attributes));
}

// Whether it is a float64 constant that ONNX Runtime's optimiser, which rounds it to float32, would
// take for `neutral`. It would then drop the op.
bool PassesFor(const Value& x, float neutral) {
  if (!x.known || x.dtype != DType::kFloat64 || x.known->size() != 1) return false;
  const double number = x.known->FloatAt(0);
  return number != neutral && RoundTo(DType::kFloat32, number) == neutral;
}

Value Compare(const char* op, const char* ours, Term x, Term y) {
  return EmitOrFold(op, Op(BuiltinOp(ours)), OfOneDType(x, y), DType::kBool);
}

bool HoldsAllOf(DType wide, DType narrow) {
  return SizeOf(wide) >= SizeOf(narrow) && InfoOf(wide).digits >= InfoOf(narrow).digits &&
         (IsFloat(narrow) ? IsFloat(wide) && SizeOf(wide) > SizeOf(narrow)
                          : kSigned.contains(wide) || !kSigned.contains(narrow));
}

bool AreBools(Term x) { return x.value != nullptr && x.value->dtype == DType::kBool; }

// ONNX Runtime's Max and Min compare the low halves of 64-bit integers as if these had a sign.
bool IsLong(Term x, Term y) {
  const DType dtype = (x.value != nullptr ? x : y).value->dtype;
  return dtype == DType::kInt64 || dtype == DType::kUint64;
}

Value PlainReduce(Reduction reduction, const Value& x, const Value& axes, bool keep_dims) {
  const char* const op = reduction == Reduction::kSum    ? "ReduceSum"
                         : reduction == Reduction::kProd ? "ReduceProd"
                         : reduction == Reduction::kMax  ? "ReduceMax"
                                                         : "ReduceMin";
  return Emit(op, {x, axes}, {{"keepdims", int64_t{keep_dims}}, {"noop_with_empty_axes", 1}});
}

// ONNX Runtime adds integers up as doubles, which hold the sums of their halves.
Value SumOfIntegers(const Value& x, const Value& axes, bool keep_dims) {
  const auto sum = [&](const Value& terms) {
    return PlainReduce(Reduction::kSum, terms, axes, keep_dims);
  };
  const Value wide = Convert(x, DType::kInt64);
  if (x.dtype == DType::kInt32) return Convert(sum(wide), x.dtype);
  const Value high = wide / kHalfWord, low = sum(wide - high * kHalfWord);
  return Convert(sum(high) * kHalfWord + low, x.dtype);
}

// The halves are compared as doubles, for the reason that IsLong gives.
Value ExtremeOfLongs(Reduction reduction, const Value& x, const Value& axes, bool keep_dims) {
  const Value keys = Ordered(x), bits = keys & (kHalfWord - 1);
  const Value high = Convert((keys - bits) / kHalfWord, DType::kFloat64);
  const Value wins = Equal(high, PlainReduce(reduction, high, axes, true));
  const Value low = Select(wins, Convert(bits, high.dtype), NeutralOf(reduction, high));
  const auto extreme = [&](const Value& half, double least) {
    const Value found = PlainReduce(reduction, half, axes, keep_dims);
    return Convert(Minimum(Maximum(found, least), least + kHalfWord - 1), keys.dtype);
  };
  const Value first = extreme(high, -kHalfWord / 2) * kHalfWord;
  return Unordered(first + extreme(low, 0), x.dtype);
}

}  // namespace

Value ScalarLike(const Value& x, double number) { return x.builder->Scalar(number, x.dtype); }

Value Convert(const Value& x, DType dtype) {
  if (x.dtype == dtype) return x;
  // ONNX Runtime would remove both casts itself, and leave a loop that reads the result with
  // nothing.
  if (x.narrower && x.narrower->dtype == dtype) return *x.narrower;
  Value cast =
      EmitOrFold("Cast", Op(Def<"Cast">(), {{"DstT", dtype}}), {x}, dtype, {{"to", dtype}});
  if (HoldsAllOf(dtype, x.dtype)) cast.narrower = std::make_shared<Value>(x);
  return cast;
}

Value Rounded(const Value& x, DType dtype) { return Convert(Convert(x, dtype), ComputesIn(dtype)); }

Value operator-(const Value& x) { return EmitOrFold("Neg", Op(Def<"Neg">()), {x}, x.dtype); }

Value operator+(Term x, Term y) {
  const Values terms = OfOneDType(x, y);
  return Binary(PassesFor(terms[0], 0) || PassesFor(terms[1], 0) ? "Sum" : "Add", "AddV2", x, y);
}

Value operator-(Term x, Term y) {
  const Values terms = OfOneDType(x, y);
  return PassesFor(terms[1], 0) ? terms[0] + -terms[1] : Binary("Sub", "Sub", x, y);
}

Value operator*(Term x, Term y) {
  Values factors = OfOneDType(x, y);
  if (PassesFor(factors[0], 1)) std::swap(factors[0], factors[1]);
  return PassesFor(factors[1], 1) ? -(factors[0] * -factors[1]) : Binary("Mul", "Mul", x, y);
}

Value operator/(Term x, Term y) {
  const Values terms = OfOneDType(x, y);
  return PassesFor(terms[1], 1) ? -(terms[0] / -terms[1]) : Binary("Div", "Div", x, y);
}

Value operator<(Term x, Term y) { return Compare("Less", "Less", x, y); }
Value operator<=(Term x, Term y) { return Compare("LessOrEqual", "LessEqual", x, y); }
Value operator>(Term x, Term y) { return Compare("Greater", "Greater", x, y); }
Value operator>=(Term x, Term y) { return Compare("GreaterOrEqual", "GreaterEqual", x, y); }

Value operator&(Term x, Term y) {
  return AreBools(x) ? Binary("And", "LogicalAnd", x, y) : Binary("BitwiseAnd", "BitwiseAnd", x, y);
}

Value operator|(Term x, Term y) {
  return AreBools(x) ? Binary("Or", "LogicalOr", x, y) : Binary("BitwiseOr", "BitwiseOr", x, y);
}

Value operator^(Term x, Term y) {
  return AreBools(x) ? Binary("Xor", "NotEqual", x, y) : Binary("BitwiseXor", "BitwiseXor", x, y);
}

Value operator<<(Term x, Term y) {
  return Binary("BitShift", "_LeftShift", x, y, {{"direction", "LEFT"}});
}

Value operator>>(Term x, Term y) {
  return Binary("BitShift", "_RightShift", x, y, {{"direction", "RIGHT"}});
}

Value Equal(Term x, Term y) { return Compare("Equal", "Equal", x, y); }

Value Not(const Value& x) { return EmitOrFold("Not", Op(Def<"LogicalNot">()), {x}, x.dtype); }

Value Select(const Value& condition, Term yes, Term no) {
  const Values choices = OfOneDType(yes, no);
  const DType dtype = choices[0].dtype;
  if (dtype == DType::kBool) {
    const Value first = condition & choices[0];
    return first | (Not(condition) & choices[1]);
  }
  const DType taken = dtype == DType::kUint64 ? DType::kInt64 : dtype;
  const Values operands = {condition, Convert(choices[0], taken), Convert(choices[1], taken)};
  return Convert(EmitOrFold("Where", Op(Def<"SelectV2">()), operands, taken), dtype);
}

Value Maximum(Term x, Term y) {
  return IsLong(x, y) ? Select(x < y, y, x) : Binary("Max", "Maximum", x, y);
}

Value Minimum(Term x, Term y) {
  return IsLong(x, y) ? Select(y < x, y, x) : Binary("Min", "Minimum", x, y);
}

Value Ordered(const Value& x) {
  if (x.dtype == DType::kBool) return Convert(x, DType::kInt32);
  return x.dtype == DType::kUint64 ? Convert(x, DType::kInt64) ^ x.builder->Int(INT64_MIN) : x;
}

Value Unordered(const Value& keys, DType dtype) {
  return Convert(dtype == DType::kUint64 ? keys ^ keys.builder->Int(INT64_MIN) : keys, dtype);
}

Value NeutralOf(Reduction reduction, const Value& like) {
  if (reduction == Reduction::kSum) return ScalarLike(like, 0);
  if (reduction == Reduction::kProd) return ScalarLike(like, 1);
  const bool lowest = reduction == Reduction::kMax;
  if (IsFloat(like.dtype)) return ScalarLike(like, lowest ? -INFINITY : INFINITY);
  const DTypeInfo& info = InfoOf(like.dtype);
  if (lowest) return ScalarLike(like, info.lowest());
  return like.builder->Int(static_cast<int64_t>(UINT64_MAX >> (64 - info.digits)), like.dtype);
}

Value Reduce(Reduction reduction, const Value& x, const Value& axes, bool keep_dims) {
  if (axes.shape.size() == 0) return x;
  const bool extreme = reduction == Reduction::kMax || reduction == Reduction::kMin;
  if (x.dtype == DType::kBool) return PlainReduce(reduction, Ordered(x), axes, keep_dims) > 0;
  if (IsFloat(x.dtype)) {
    const Value result = PlainReduce(reduction, x, axes, keep_dims);
    // Whether ONNX Runtime passes over a NaN depends on where it is.
    return extreme ? Select(Reduce(Reduction::kMax, IsNan(x), axes, keep_dims), NAN, result)
                   : result;
  }
  if (reduction == Reduction::kSum) return SumOfIntegers(x, axes, keep_dims);
  if (!extreme) {
    return Convert(PlainReduce(reduction, Convert(x, DType::kInt64), axes, keep_dims), x.dtype);
  }
  return x.dtype == DType::kInt32 ? PlainReduce(reduction, x, axes, keep_dims)
                                  : ExtremeOfLongs(reduction, x, axes, keep_dims);
}

Value Reduce(Reduction reduction, const Value& x, int axis, bool keep_dims) {
  return Reduce(reduction, x, x.builder->Ints({axis}), keep_dims);
}

Value Everywhere(const Value& holds) {
  if (holds.shape.rank() == 0) return holds;
  if (holds.known) {
    const bool* const elements = holds.known->data<bool>();
    return ScalarLike(holds, std::count(elements, elements + holds.known->size(), false) == 0);
  }
  return Emit("ReduceMin", {Ordered(holds)}, {{"keepdims", 0}}) > 0;
}

Value FindExtreme(Reduction reduction, const Value& x, int axis) {
  const auto first = [&](const char* op, const Value& among) {
    return Emit(op, {Ordered(among)}, DType::kInt64, {{"axis", axis}, {"keepdims", 0}});
  };
  Value found = first(reduction == Reduction::kMax ? "ArgMax" : "ArgMin", x);
  if (!IsFloat(x.dtype)) return found;
  const Value nans = IsNan(x), first_nan = first("ArgMax", nans);
  return Select(Reduce(Reduction::kMax, nans, axis), first_nan, found);
}

}  // namespace ug::onnx::writing
