#include "backends/executor/scalar/machine.h"

#include <cstring>
#include <new>

namespace ug::scalar {
namespace {

using Code = Instruction::Code;

template <typename T>
void Call(T (*function)(T), const Cell& operand, Cell& result) {
  T value;
  std::memcpy(&value, &operand, sizeof(T));
  value = function(value);
  std::memcpy(&result, &value, sizeof(T));
}

}  // namespace

void Machine::Run() {
  const std::vector<Instruction>& code = program_.instructions;
  int64_t until_poll = kPollInterval;
  for (size_t next = 0; next < code.size();) {
    const Instruction& instruction = code[next++];
    if (instruction.code == Code::kJump) {
      next = instruction.target;
    } else if (instruction.code == Code::kJumpUnless) {
      if (*reinterpret_cast<const uint8_t*>(&cells[instruction.a]) == 0) next = instruction.target;
    } else if (instruction.code == Code::kPoll && --until_poll % kPollInterval != 0) {
      continue;
    } else if (!Step(this, &instruction)) {
      return;
    }
  }
}

bool Machine::Step(Machine* machine, const Instruction* instruction) noexcept {
  // No exception may pass through generated code.
  try {
    const Status status = machine->Execute(*instruction);
    if (status.ok()) return true;
    machine->status = status;
  } catch (const std::bad_alloc&) {
    machine->status = absl::ResourceExhaustedError("");
  }
  return false;
}

void Machine::Grow(int stack, int64_t more) {
  constexpr int64_t kLeastCells = 1024;
  StackPointers& pointers = stacks[stack];
  const int64_t size = pointers.top - pointers.bottom;
  TensorRef buffer = Tensor::New(DType::kInt64, {std::max(4 * size, kLeastCells) + more});
  Cell* bottom = buffer->mutable_data<Cell>();
  pointers = {bottom, std::copy_n(pointers.bottom, size, bottom), bottom + buffer->size()};
  stack_buffers[stack] = std::move(buffer);
}

inline Status Machine::Execute(const Instruction& instruction) {
  Cell& out = cells[instruction.out];
  const Cell& a = cells[instruction.a];
  const cpu::Primitive& primitive = instruction.primitive;
  switch (instruction.code) {
    case Code::kPrimitive:
      return primitive.loop(1, &out, &a, &cells[instruction.b], &cells[instruction.c], 0)
                 ? OkStatus()
                 : primitive.Failure();
    case Code::kCall:
      instruction.function32 != nullptr ? Call(instruction.function32, a, out)
                                        : Call(instruction.function64, a, out);
      return OkStatus();
    case Code::kMove:
      out = a;
      return OkStatus();
    case Code::kPush:
      if (stacks[instruction.target].top == stacks[instruction.target].limit)
        Grow(instruction.target, 1);
      *stacks[instruction.target].top++ = a;
      return OkStatus();
    case Code::kPop:
      if (stacks[instruction.target].top == stacks[instruction.target].bottom) {
        return InvalidArgument("TensorListPopBack: the list is empty");
      }
      out = *--stacks[instruction.target].top;
      return OkStatus();
    case Code::kLoad:
    case Code::kAddTo: {
      Tensor& array = *arrays[instruction.target];
      const bool load = instruction.code == Code::kLoad;
      const int64_t rows = array.shape()[0];
      if (a < 0 || a >= rows) {
        return InvalidArgument(load ? "GatherV2" : "TensorScatterAdd", ": index ", a,
                               " is outside [0, ", rows, ")");
      }
      const size_t bytes = SizeOf(array.dtype());
      std::byte* element =
          array.mutable_data() + (a * (array.size() / rows) + instruction.column) * bytes;
      if (load) {
        std::memcpy(&out, element, bytes);
      } else {
        primitive.loop(1, element, element, &cells[instruction.b], nullptr, 0);
      }
      return OkStatus();
    }
    default:
      return host_.Poll();
  }
}

}  // namespace ug::scalar
