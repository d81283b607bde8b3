// The state of the register machine, and its interpreter: the portable way to run a program.

#ifndef UNIGRAD_BACKENDS_CPU_SCALAR_MACHINE_H_
#define UNIGRAD_BACKENDS_CPU_SCALAR_MACHINE_H_

#include "backends/cpu/routines/row_list.h"
#include "backends/cpu/scalar/program.h"
#include "core/context/evaluator.h"
#include "core/tensor/allocator.h"

namespace ug::scalar {

// Between dense elements and the first lanes of a packet.
void ToLanes(DType dtype, int count, const std::byte* elements, Packet& packet);
void FromLanes(DType dtype, int count, const Packet& packet, std::byte* elements);

class Machine {
 public:
  // Trips between two polls; a power of two.
  static constexpr int64_t kPollInterval = 1024;

  // After the program's scratch memory it has room for `packets`.
  Machine(const Program& program, int64_t packets, Evaluator& evaluator);

  void** pointers() const { return pointers_; }
  // A stack takes two pointers: this one, to its cursor, and the next, to the list.
  void SetStack(int pointer, cpu::RowList& list) {
    pointers_[pointer] = &list.cursor();
    pointers_[pointer + 1] = &list;
  }

  // Runs the whole program, which needs room for all its packets.
  void Interpret();
  // Executes a kRow of `index`, a kPush, a kPop or a kPoll, or fails for a kCall. On failure it
  // sets `status`.
  static bool Assist(Machine* machine, const PacketOp* op, int64_t index) noexcept;

  Status status;

 private:
  std::byte* At(Address address) const {
    return static_cast<std::byte*>(pointers_[address.pointer]) + address.offset;
  }
  Status Execute(const PacketOp& op, int64_t index);
  bool Call(const LoopCall& call) const;

  const Program& program_;
  Evaluator& evaluator_;
  const Block memory_;
  void** const pointers_;
};

}  // namespace ug::scalar

#endif  // UNIGRAD_BACKENDS_CPU_SCALAR_MACHINE_H_
