// The two generators of machine code, for x86-64 with AVX2 or AVX-512. Each returns null on another
// CPU, and in a process that may not map executable memory.

#ifndef UNIGRAD_BACKENDS_CPU_JIT_JIT_H_
#define UNIGRAD_BACKENDS_CPU_JIT_JIT_H_

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "backends/cpu/simd/chain.h"

namespace ug::scalar {

struct Program;
class Machine;

}  // namespace ug::scalar

namespace ug::cpu::jit {

// Functions that stay mapped as long as this lives.
class MachineCode {
 public:
  virtual ~MachineCode() = default;

  template <typename Pointer>
  Pointer Function(size_t i) const {
    return reinterpret_cast<Pointer>(functions_[i]);
  }
  // The room that a NativeProgram needs in its machine.
  int spilled_packets() const { return spilled_packets_; }

 protected:
  std::vector<void (*)()> functions_;
  int spilled_packets_ = 0;
};

struct NativeChain {
  int position;  // For the caller.
  DType dtype;   // A float as wide as all its elements but the bools.
  std::vector<Link> links;
  std::vector<int32_t> prefetched;  // Slots along which it starts to fetch what lies `ahead`.
  int ahead = 0;
};

// A ChainLoop for each chain, which needs no links to be passed.
std::unique_ptr<const MachineCode> CompileChains(std::span<const NativeChain> chains);

// Does the work of Machine::Interpret, given the machine and its pointers.
using NativeProgram = void (*)(scalar::Machine*, void**);

// One NativeProgram. `program` must outlive it.
std::unique_ptr<const MachineCode> CompileProgram(const scalar::Program& program);

}  // namespace ug::cpu::jit

#endif  // UNIGRAD_BACKENDS_CPU_JIT_JIT_H_
