// Takes the place of the rest of this folder on CPUs other than x86-64.

#include "backends/cpu/jit/jit.h"

namespace ug::cpu::jit {

std::unique_ptr<const MachineCode> CompileChains(std::span<const NativeChain> /*chains*/) {
  return nullptr;
}

std::unique_ptr<const MachineCode> CompileProgram(const scalar::Program& /*program*/) {
  return nullptr;
}

}  // namespace ug::cpu::jit
