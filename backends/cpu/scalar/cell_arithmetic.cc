// Primitives on cells: as instructions where there are some, and otherwise as calls of their loops.

#include <algorithm>
#include <cmath>

#include "backends/cpu/scalar/cells.h"

namespace ug::scalar {

Cells CellWriter::Map(const cpu::Primitive& primitive, CellSpan a, CellSpan b, CellSpan c) {
  if (a.empty()) return {};
  if (std::optional<Cells> composed = Compose(primitive, a, b, c)) return *std::move(composed);
  if (!HasInstructions(primitive, std::ssize(a))) {
    return Reordered(Call(primitive, Reordered(a), Reordered(b), Reordered(c)), /*back=*/true);
  }
  return Each({.code = PacketOp::Code::kPrimitive, .primitive = primitive}, a, b);
}

Cells CellWriter::MulAdd(DType dtype, CellSpan a, CellSpan b, CellSpan c) {
  if (!IsFloat(dtype)) return Map("AddV2", dtype, Map("Mul", dtype, a, b), c);
  return Each({.code = PacketOp::Code::kMulAdd, .dtype = dtype}, a, b, c);
}

std::optional<Cells> CellWriter::Compose(const cpu::Primitive& primitive, CellSpan a, CellSpan b,
                                         CellSpan c) {
  using enum cpu::MicroOp;
  using Code = PacketOp::Code;
  const DType dtype = primitive.operand;
  const auto all = [&](double value) { return Constant(dtype, value, a.size()); };
  const auto map = [&](const char* name, CellSpan x, CellSpan y = {}) {
    return Map(name, dtype, x, y);
  };
  const auto select = [&](CellSpan which, CellSpan x, CellSpan y) {
    // A constant condition only says which cells to take.
    Cells chosen;
    for (size_t i = 0; i < which.size(); ++i) {
      const Packet* known = assembler_.known(PacketOf(which[i]));
      if (known == nullptr) return Each({Code::kSelect}, which, x, y);
      chosen.push_back((*known)[LaneOf(which[i])] != 0 ? x[i] : y[i]);
    }
    return chosen;
  };
  const auto negated = [&](CellSpan x) {
    return Each({Code::kXor}, x, Constant(DType::kBool, 1, a.size()));
  };
  switch (primitive.micro_op) {
    case kAnd:
      return Each({Code::kAnd}, a, b);
    case kOr:
      return Each({Code::kOr}, a, b);
    case kNot:
      return negated(a);
    case kSelect:
      return select(a, b, c);
    case kIsNan:
      return map("NotEqual", a, a);
    case kIsInf:
      return map("Equal", map("Abs", a), all(INFINITY));
    case kIsFinite:
      return map("Less", map("Abs", a), all(INFINITY));
    case kRsqrt:
      return map("Reciprocal", map("Sqrt", a));
    case kSquaredDifference:
      return map("Square", map("Sub", a, b));
    case kDivNoNan:
      return select(map("Equal", b, all(0)), all(0), map("RealDiv", a, b));
    case kCast:
      if (dtype == DType::kBool)
        return Each({Code::kAnd}, a, Constant(primitive.result, 1, a.size()));
      if (!kQuickDTypes.contains(dtype)) return std::nullopt;
      if (primitive.result == DType::kBool) return map("NotEqual", a, all(0));
      if (primitive.result == dtype ||
          (kIndices.contains(dtype) && primitive.result == DType::kInt32))
        return Cells(a.begin(), a.end());
      return std::nullopt;
    default:
      break;
  }
  if (IsFloat(dtype)) return std::nullopt;
  switch (primitive.micro_op) {
    case kNotEqual:
      return negated(map("Equal", a, b));
    case kLess:
      return map("Greater", b, a);
    case kLessEqual:
      return negated(map("Greater", a, b));
    case kGreaterEqual:
      return negated(map("Greater", b, a));
    case kMaximum:
      return select(map("Greater", b, a), b, a);
    case kMinimum:
      return select(map("Greater", a, b), b, a);
    case kNeg:
      return map("Sub", all(0), a);
    case kSquare:
      return map("Mul", a, a);
    default:
      return std::nullopt;
  }
}

bool CellWriter::HasInstructions(const cpu::Primitive& primitive, int64_t count) const {
  using enum cpu::MicroOp;
  const cpu::MicroOp op = primitive.micro_op;
  const bool scalars = RunOf(count) == 1;
  if (!kQuickDTypes.contains(primitive.operand) || !kQuickDTypes.contains(primitive.result)) {
    return op == kAdd || op == kSub;
  }
  if (op == kCast) {
    if (IsFloat(primitive.operand)) return IsFloat(primitive.result);
    return scalars || !IsFloat(primitive.result);
  }
  if (!IsFloat(primitive.operand)) {
    return op == kAdd || op == kSub || op == kEqual || op == kGreater || (op == kMul && scalars);
  }
  // These may differ from the loops in the last place. Only a loop waits on their latency.
  if (op == kSin || op == kCos) return scalars && assembler_.in_loop();
  if (primitive.function32 != nullptr || primitive.function64 != nullptr) {
    return count == 1 && assembler_.in_loop();
  }
  return op != kNone;
}

Cells CellWriter::Call(const cpu::Primitive& primitive, CellSpan a, CellSpan b, CellSpan c) {
  // A loop that costs less than this is quicker on whole vectors, whatever their spare lanes hold.
  constexpr int kMostPaddedCost = 64;
  const auto count = static_cast<int64_t>(a.size());
  const auto room = [&](DType dtype) {
    return assembler_.NewScratch(count * static_cast<int64_t>(SizeOf(dtype)));
  };
  std::vector<LoopCall>& calls = assembler_.program().calls;
  Cells operands;
  for (const CellSpan operand : {a, b, c}) {
    operands.insert(operands.end(), operand.begin(), operand.end());
  }
  // A slope joins the call of its function, and the other way round.
  const bool slope = primitive.pair != nullptr;
  Called& called = called_[{reinterpret_cast<intptr_t>(slope ? primitive.slope_of : primitive.loop),
                            std::move(operands)}];
  if (called.values.empty() || !assembler_.IsOpen(called.scope)) {
    LoopCall call = {.primitive = primitive, .count = count, .out = room(primitive.result).offset};
    const bool pads = RunOf(count) > 1 && primitive.failure == nullptr &&
                      primitive.cost <= cpu::ScaleCost(kMostPaddedCost, sizeof(double));
    if (pads) call.count = (count + width_ - 1) / width_ * width_;
    for (int i = 0; i < primitive.arity; ++i) {
      CellSpan operand = i == 0 ? a : i == 1 ? b : c;
      if (i > 0 && std::ranges::count(operand, operand[0]) == count) {
        call.scalars |= 1U << i;
        operand = operand.first(1);
      }
      const Address address = room(primitive.operand);
      Store(address, primitive.operand, operand, pads ? Padding::kVector : Padding::kRegister);
      call.in[i] = address.offset;
    }
    calls.push_back(call);
    const auto position = static_cast<int>(calls.size()) - 1;
    assembler_.Append({.code = PacketOp::Code::kCall, .detail = position});
    called = {assembler_.scope(), position, LoadResults(call.out, primitive.result, count)};
  }
  if (!slope) return called.values;
  LoopCall& call = calls[called.call];
  if (call.slopes < 0) {
    call.primitive = primitive;
    call.slopes = room(primitive.result).offset;
  }
  return LoadResults(call.slopes, primitive.result, count);
}

}  // namespace ug::scalar
