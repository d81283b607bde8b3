#include "backends/stablehlo/arithmetic.h"

#include <algorithm>
#include <cstring>

#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "backends/stablehlo/movement.h"

namespace ug::hlo {
namespace {

Wide WholeAt(const Tensor& tensor, int64_t i) {
  const int64_t bits = tensor.IntAt(i);
  return tensor.dtype() == DType::kUint64 ? Wide{static_cast<uint64_t>(bits)} : Wide{bits};
}

// A float is written as its bits, since MLIR has no decimal for NaN. Bools are written out, since
// releases differ in how they pack them.
std::string ElementsOf(const Tensor& tensor) {
  if (tensor.size() == 0) return "";
  if (tensor.dtype() == DType::kBool) {
    const auto word = [](std::string* out, bool x) { *out += x ? "true" : "false"; };
    const std::string words =
        absl::StrJoin(absl::MakeConstSpan(tensor.data<bool>(), tensor.size()), ", ", word);
    return tensor.size() == 1 ? words : "[" + words + "]";
  }
  if (tensor.size() > 1 || IsComplex(tensor.dtype())) {
    return Message("\"0x", absl::BytesToHexString({tensor.data<char>(), tensor.bytes()}), "\"");
  }
  if (kSigned.contains(tensor.dtype()) && IsWhole(tensor.dtype())) return Message(tensor.IntAt(0));
  uint64_t bits = 0;
  std::memcpy(&bits, tensor.data(), tensor.bytes());
  return IsWhole(tensor.dtype()) ? Message(bits) : absl::StrCat("0x", absl::Hex(bits));
}

// Operands of one dtype, and of the shape that they and `least` broadcast to.
Values Matched(Term x, Term y, const Dims& least = {}) {
  const Value& like = x.value != nullptr ? *x.value : *y.value;
  Values both = {x.value != nullptr ? *x.value : ScalarLike(like, x.number),
                 y.value != nullptr ? *y.value : ScalarLike(like, y.number)};
  const Dims dims = ug::Broadcast(*ug::Broadcast(both[0].dims, both[1].dims), least).value().dims();
  for (Value& operand : both) operand = BroadcastTo(operand, dims);
  return both;
}

using FactRule = Fact (*)(const Fact&, const Fact&, DType);

Value BinaryWith(const char* op, Term x, Term y, FactRule rule) {
  const Values in = Matched(x, y);
  Value result = in[0].builder->Emit(op, in, in[0].dtype, in[0].dims);
  if (IsWhole(result.dtype)) result.fact = rule(in[0].fact, in[1].fact, result.dtype);
  return result;
}

Value Compared(const char* direction, Term x, Term y, FactRule rule) {
  const Values in = Matched(x, y);
  // Without this, XLA folds constants as if none had a sign.
  const DType dtype = in[0].dtype;
  const char* kind = !IsWhole(dtype) ? "FLOAT" : kSigned.contains(dtype) ? "SIGNED" : "UNSIGNED";
  Value result = in[0].builder->Emit(
      "compare", in, DType::kBool, in[0].dims,
      Message("comparison_direction = #stablehlo<comparison_direction ", direction,
              ">, compare_type = #stablehlo<comparison_type ", kind, ">"));
  if (IsWhole(dtype)) result.fact = rule(in[0].fact, in[1].fact, DType::kBool);
  return result;
}

}  // namespace

Value Constant(Builder& builder, const Tensor& tensor) {
  const bool flat = tensor.dtype() == DType::kBool && tensor.size() > 1;
  Value constant = builder.EmitConstant(ElementsOf(tensor), tensor.dtype(),
                                        flat ? Dims{tensor.size()} : tensor.dims());
  constant.fact = FactOf(tensor);
  return Reshape(constant, tensor.dims());
}

Fact FactOf(const Tensor& tensor) {
  if (!IsWhole(tensor.dtype()) || tensor.size() == 0) return {RangeOf(tensor.dtype())};
  Range range = {WholeAt(tensor, 0), WholeAt(tensor, 0)};
  for (int64_t i = 1; i < tensor.size(); ++i) {
    range = Hull(range, {WholeAt(tensor, i), WholeAt(tensor, i)});
  }
  return {range};
}

Value Integer(Builder& builder, DType dtype, int64_t number) {
  return Constant(builder, *Tensor::Literal(dtype, {}, {number}));
}

Value Filled(Builder& builder, DType dtype, const Dims& dims, double number) {
  return BroadcastTo(Constant(builder, *Tensor::Literal(dtype, number)), dims);
}

Value Iota(Builder& builder, DType dtype, const Dims& dims, int axis) {
  Value result =
      builder.Emit("iota", {}, dtype, dims, Message("iota_dimension = ", axis, " : i64"));
  if (dims[axis] > 0) result.fact = Within({0, dims[axis] - 1}, dtype);
  return result;
}

Value Unary(const char* op, const Value& x) { return x.builder->Emit(op, {x}, x.dtype, x.dims); }

Value Binary(const char* op, Term x, Term y) {
  return BinaryWith(op, x, y,
                    [](const Fact&, const Fact&, DType dtype) { return Fact{RangeOf(dtype)}; });
}

Value Special(const char* op, const Values& operands) {
  const Values in = operands.size() == 2 ? Matched(operands[0], operands[1]) : operands;
  Value result = in[0].builder->Declare(in[0].dtype, in[0].dims);
  in[0].builder->Emit({result}, Message("chlo.", op), in);
  return result;
}

Value operator+(Term x, Term y) {
  return BinaryWith("add", x, y, [](const Fact& a, const Fact& b, DType dtype) {
    return a.origin > b.origin ? Shifted(a, b.range, dtype) : Shifted(b, a.range, dtype);
  });
}

Value operator-(Term x, Term y) {
  return BinaryWith("subtract", x, y, [](const Fact& a, const Fact& b, DType dtype) {
    return Shifted(a, Range() - b.range, dtype);
  });
}

Value operator*(Term x, Term y) {
  return BinaryWith("multiply", x, y, [](const Fact& a, const Fact& b, DType dtype) {
    return Within(a.range * b.range, dtype);
  });
}

Value operator<(Term x, Term y) {
  return Compared("LT", x, y,
                  [](const Fact& a, const Fact& b, DType) { return Ordered(a, b, false); });
}

Value operator<=(Term x, Term y) {
  return Compared("LE", x, y,
                  [](const Fact& a, const Fact& b, DType) { return Ordered(a, b, true); });
}

Value Equal(Term x, Term y) {
  return Compared("EQ", x, y, [](const Fact& a, const Fact& b, DType) {
    return Fact{Ordered(a, b, true).range * Ordered(b, a, true).range};
  });
}

Value operator&(const Value& x, const Value& y) {
  return BinaryWith("and", x, y, [](const Fact& a, const Fact& b, DType dtype) {
    return dtype == DType::kBool ? Both(a, b) : Fact{RangeOf(dtype)};
  });
}

Value Not(const Value& x) {
  Value result = Unary("not", x);
  result.fact.range = Range{1, 1} - x.fact.range;
  return result;
}

Value Select(const Value& condition, Term x, Term y) {
  const Values in = Matched(x, y, condition.dims);
  const Value where = condition.rank() == 0 ? condition : BroadcastTo(condition, in[0].dims);
  Value result = where.builder->Emit("select", {where, in[0], in[1]}, in[0].dtype, in[0].dims);
  const Range& known = condition.fact.range;
  result.fact = Either(in[known.high == 0 ? 1 : 0].fact, in[known.low == 1 ? 0 : 1].fact);
  return result;
}

Value Maximum(Term x, Term y) {
  return BinaryWith("maximum", x, y, [](const Fact& a, const Fact& b, DType) {
    return Fact{{std::max(a.range.low, b.range.low), std::max(a.range.high, b.range.high)}};
  });
}

Value Minimum(Term x, Term y) {
  return BinaryWith("minimum", x, y, [](const Fact& a, const Fact& b, DType) {
    return Fact{{std::min(a.range.low, b.range.low), std::min(a.range.high, b.range.high)}};
  });
}

Value Convert(const Value& x, DType dtype) {
  if (x.dtype == dtype) return x;
  if (dtype == DType::kBool) return Not(Equal(x, 0));
  Value result = x.builder->Emit("convert", {x}, dtype, x.dims);
  if (IsWhole(x.dtype)) result.fact = Within(x.fact.range, dtype);
  return result;
}

}  // namespace ug::hlo
