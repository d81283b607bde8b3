// The instructions of the ops on packets that go straight on: all but calls, jumps and stacks.

#ifndef UNIGRAD_BACKENDS_CPU_JIT_NATIVE_PACKETS_H_
#define UNIGRAD_BACKENDS_CPU_JIT_NATIVE_PACKETS_H_

#include <map>

#include "backends/cpu/jit/registers.h"

namespace ug::cpu::jit {

class PacketEmitter : public RegisterAllocator {
 protected:
  using PacketOp = scalar::PacketOp;
  using RegisterAllocator::RegisterAllocator;

  void EmitPrimitive(const PacketOp& op);
  void EmitMulAdd(const PacketOp& op);
  void EmitBitwise(const PacketOp& op);
  void EmitSelect(const PacketOp& op);
  void EmitShuffle(const PacketOp& op);
  void EmitMove(const PacketOp& op);
  void EmitLoad(const PacketOp& op);
  void EmitStore(const PacketOp& op);

  // After all code: the indices and masks that it reads.
  void EmitTables();

 private:
  Xbyak::Address Tabled(const scalar::Packet& value);
  // Calls `emit` with input `j`, which may stay in memory, and the result's register.
  template <typename Emit>
  void WithOperand(const PacketOp& op, int j, Emit emit);

  void EmitInteger(const PacketOp& op);
  void EmitCast(const PacketOp& op);
  // Brings the first halves of the lanes together, in the scratch register that it returns.
  Xmm Compressed(const Xmm& packet);
  // Moves the first `bytes` of a register, 1, 2 or a multiple of 4, and touches no memory beyond.
  void TransferPart(int reg, const Xbyak::RegExp& memory, int bytes, bool store);
  void LoadBools(const Xmm& out, const Xbyak::RegExp& memory, int count);
  void StoreBools(const Xbyak::RegExp& memory, const Xmm& packet, int count);
  // k1 = the first `count` elements.
  void SetMask(int count);

  std::map<scalar::Packet, Xbyak::Label> tables_;
};

}  // namespace ug::cpu::jit

#endif  // UNIGRAD_BACKENDS_CPU_JIT_NATIVE_PACKETS_H_
