#include "backends/cpu/scalar/machine.h"

#include <cstring>
#include <new>

namespace ug::scalar {
namespace {

template <typename T, typename F>
void OnLane(int64_t& out, F f, const auto&... operands) {
  const auto read = [](const int64_t& lane) {
    T value;
    std::memcpy(&value, &lane, sizeof(T));
    return value;
  };
  const T result = f(read(operands)...);
  std::memcpy(&out, &result, sizeof(T));
}

void ApplyPrimitive(const PacketOp& op, Packet& out, const Packet& a, const Packet& b) {
  const cpu::Primitive& primitive = op.primitive;
  if (primitive.function32 != nullptr) return OnLane<float>(out[0], primitive.function32, a[0]);
  if (primitive.function64 != nullptr) return OnLane<double>(out[0], primitive.function64, a[0]);
  const auto is_dense = [&](DType dtype) {
    return op.lanes == 1 ? dtype != DType::kBool : SizeOf(dtype) == sizeof(int64_t);
  };
  if (is_dense(primitive.operand) && is_dense(primitive.result)) {
    primitive.loop(op.lanes, &out, &a, &b, nullptr, 0);
    return;
  }
  alignas(int64_t) std::byte x[sizeof(Packet)], y[sizeof(Packet)], z[sizeof(Packet)];
  FromLanes(primitive.operand, op.lanes, a, x);
  FromLanes(primitive.operand, op.lanes, b, y);
  primitive.loop(op.lanes, z, x, y, nullptr, 0);
  ToLanes(primitive.result, op.lanes, z, out);
}

}  // namespace

void ToLanes(DType dtype, int count, const std::byte* elements, Packet& packet) {
  const size_t bytes = SizeOf(dtype);
  for (int i = 0; i < count; ++i, elements += bytes) {
    packet[i] = dtype == DType::kBool ? -static_cast<int64_t>(*elements) : 0;
    if (bytes == sizeof(int64_t))
      std::memcpy(&packet[i], elements, sizeof(int64_t));
    else if (dtype != DType::kBool)
      std::memcpy(&packet[i], elements, bytes);
  }
}

void FromLanes(DType dtype, int count, const Packet& packet, std::byte* elements) {
  const size_t bytes = SizeOf(dtype);
  for (int i = 0; i < count; ++i, elements += bytes) {
    if (dtype == DType::kBool)
      *elements = static_cast<std::byte>(packet[i] & 1);
    else if (bytes == sizeof(int64_t))
      std::memcpy(elements, &packet[i], sizeof(int64_t));
    else
      std::memcpy(elements, &packet[i], bytes);
  }
}

Machine::Machine(const Program& program, int64_t packets, Evaluator& evaluator)
    : program_(program),
      evaluator_(evaluator),
      memory_(program.scratch_bytes + packets * sizeof(Packet) +
              program.read_only.size() * sizeof(void*)),
      pointers_(reinterpret_cast<void**>(memory_.data() + program.scratch_bytes +
                                         packets * sizeof(Packet))) {
  pointers_[kScratchPointer] = memory_.data();
  pointers_[kConstantsPointer] = const_cast<Packet*>(program.constants.data());
}

void Machine::Interpret() {
  using Code = PacketOp::Code;
  auto* const packets = reinterpret_cast<Packet*>(memory_.data() + program_.scratch_bytes);
  int64_t until_poll = kPollInterval;
  for (size_t next = 0; next < program_.ops.size();) {
    const PacketOp& op = program_.ops[next++];
    // The first packet stands in for those that an op does not have.
    Packet& out = packets[std::max(op.out, 0)];
    const Packet &a = packets[std::max(op.in[0], 0)], &b = packets[std::max(op.in[1], 0)],
                 &c = packets[std::max(op.in[2], 0)];
    const auto each = [&](auto f) {
      for (int i = 0; i < op.lanes; ++i) f(i);
    };
    const auto mul_add = [](auto x, auto y, auto z) { return x * y + z; };
    switch (op.code) {
      case Code::kPrimitive:
        ApplyPrimitive(op, out, a, b);
        break;
      case Code::kMulAdd:
        each([&](int i) {
          SizeOf(op.dtype) == sizeof(float) ? OnLane<float>(out[i], mul_add, a[i], b[i], c[i])
                                            : OnLane<double>(out[i], mul_add, a[i], b[i], c[i]);
        });
        break;
      case Code::kAnd:
        each([&](int i) { out[i] = a[i] & b[i]; });
        break;
      case Code::kOr:
        each([&](int i) { out[i] = a[i] | b[i]; });
        break;
      case Code::kXor:
        each([&](int i) { out[i] = a[i] ^ b[i]; });
        break;
      case Code::kSelect:
        each([&](int i) { out[i] = a[i] != 0 ? b[i] : c[i]; });
        break;
      case Code::kShuffle:
        each([&](int i) { out[i] = (op.picks[i] < kMostLanes ? a : b)[op.picks[i] % kMostLanes]; });
        break;
      case Code::kMove:
        each([&](int i) { out[i] = a[i]; });
        break;
      case Code::kLoad:
        ToLanes(op.dtype, op.lanes, At(op.address), out);
        break;
      case Code::kStore:
        FromLanes(op.dtype, op.lanes, a, At(op.address));
        break;
      case Code::kLabel:
        break;
      case Code::kJump:
      case Code::kJumpUnless:
        if (op.code == Code::kJump || a[0] == 0) next = program_.labels[op.target] + 1;
        break;
      default:
        if (op.code == Code::kPoll && --until_poll % kPollInterval != 0) break;
        if (op.code == Code::kCall && Call(program_.calls[op.detail])) break;
        if (!Assist(this, &op, op.code == Code::kRow ? a[0] : 0)) return;
    }
  }
}

bool Machine::Call(const LoopCall& call) const {
  std::byte* const scratch = memory_.data();
  if (call.slopes >= 0) {
    call.primitive.pair(call.count, scratch + call.out, scratch + call.slopes,
                        scratch + call.in[0]);
    return true;
  }
  return call.primitive.loop(call.count, scratch + call.out, scratch + call.in[0],
                             scratch + call.in[1], scratch + call.in[2], call.scalars);
}

bool Machine::Assist(Machine* machine, const PacketOp* op, int64_t index) noexcept {
  // No exception may pass through generated code.
  try {
    Status status = machine->Execute(*op, index);
    if (status.ok()) return true;
    machine->status = std::move(status);
  } catch (const std::bad_alloc&) {
    machine->status = absl::ResourceExhaustedError("");
  }
  return false;
}

Status Machine::Execute(const PacketOp& op, int64_t index) {
  using Code = PacketOp::Code;
  if (op.code == Code::kPoll) return evaluator_.Poll();
  if (op.code == Code::kCall) return program_.calls[op.detail].primitive.Failure();
  if (op.code == Code::kRow) {
    const IndexBound& bound = program_.bounds[op.detail];
    if (index < 0 || index >= bound.rows) {
      return InvalidArgument(bound.what, " is ", index, ", outside [0, ", bound.rows, ")");
    }
    pointers_[op.target] = At(op.address) + index * op.stride;
    return OkStatus();
  }
  auto& list = *static_cast<cpu::RowList*>(pointers_[op.address.pointer + 1]);
  UG_ASSIGN_OR_RETURN(pointers_[op.target], op.code == Code::kPush ? list.Push() : list.Pop());
  return OkStatus();
}

}  // namespace ug::scalar
