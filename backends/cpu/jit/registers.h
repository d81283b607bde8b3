// Keeps the packets of a program in vector registers while its code is emitted, as far as those
// last. The packet that is needed last gives way.

#ifndef UNIGRAD_BACKENDS_CPU_JIT_REGISTERS_H_
#define UNIGRAD_BACKENDS_CPU_JIT_REGISTERS_H_

#include <array>
#include <optional>
#include <vector>

#include "backends/cpu/jit/emitter.h"
#include "backends/cpu/jit/lives.h"

namespace ug::cpu::jit {

class RegisterAllocator : public Emitter {
 protected:
  static constexpr int kMostRegisters = 32;

  struct Held {
    int packet = scalar::kNoPacket;
    bool unsaved = false;  // Its memory does not have it. One that is in no register is saved.
  };
  using Holdings = std::array<Held, kMostRegisters>;

  RegisterAllocator(const scalar::Program& program, size_t most_bytes);

  // Register `index`, just wide enough for so many lanes.
  Xmm Vector(int index, int lanes) const;
  // It may overwrite r11.
  Xbyak::RegExp At(scalar::Address address);

  // These take an input of the op at hand, and keep it where it is until the result has its place.
  Xmm InRegister(int packet, int lanes);
  // Nothing if it is in a register, or if its memory is narrower than that.
  std::optional<Xbyak::Address> InMemory(int packet, int lanes);
  // Where a lane is in memory, if it is, whether or not it is in a register too.
  std::optional<Xbyak::Address> LaneInMemory(int packet, int lane);
  // Whether the op at hand is the last to need the packet.
  bool IsSpent(int packet) const;
  // The register of the op's result. That may be an input's unless `apart`, and is `preferred`'s
  // if it is spent.
  Xmm Result(int preferred = scalar::kNoPacket, bool apart = false);
  // Has the result of a load stay where it is.
  void LeaveInMemory();

  void BeginOp(int i) { position_ = i; }
  void EndOp();

  // Before a call, which overwrites them all.
  void EmptyRegisters();
  // Around a call that is rarely made.
  void Preserve(const Holdings& holdings, bool restore);
  const Holdings& holdings() const { return held_; }

  // Brings the packets to where a label expects them. The first to get there decides that.
  void PrepareFor(int label);
  // Goes on from a label.
  void Resume(int label);

  const scalar::Program& program_;
  const Xbyak::Reg64 machine_ = rbx, scratch_ = r12, pointers_ = r13, constants_ = r15;
  int pointer_in_r11_ = -1;

 private:
  static constexpr int kNowhere = -1;

  const scalar::PacketOp& op() const { return program_.ops[position_]; }
  Xbyak::RegExp HomeOf(int packet);
  void Transfer(int reg, const Xbyak::RegExp& memory, int packet, bool store);
  void Hold(int reg, Held held);
  void Save(int reg);
  void Release(int packet);
  // Frees a register that holds no input of the op at hand.
  int Take();

  const Lives lives_;
  uint32_t usable_;
  int position_ = 0;
  Holdings held_;
  std::vector<int> registers_;  // Of each packet.
  std::vector<std::optional<scalar::Address>> homes_;
  std::vector<bool> borrowed_;  // Whether the home is where it was to be loaded from.
  std::vector<scalar::Address> vacant_;
  std::vector<std::optional<Holdings>> expected_;  // At each label.
};

}  // namespace ug::cpu::jit

#endif  // UNIGRAD_BACKENDS_CPU_JIT_REGISTERS_H_
