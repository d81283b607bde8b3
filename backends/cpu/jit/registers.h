// Which cells of a program live in floating-point registers, by linear scan.

#ifndef UNIGRAD_BACKENDS_CPU_JIT_REGISTERS_H_
#define UNIGRAD_BACKENDS_CPU_JIT_REGISTERS_H_

#include <vector>

#include "backends/cpu/scalar/program.h"

namespace ug::cpu::jit {

inline constexpr int kInMemory = -1;

// A cell has one home for its whole life.
struct Home {
  int reg = kInMemory;
  // The ops between which its value matters: from -1 if it has one at the start, and to
  // the end of the program if it is a result. A life may start where another in the register ends.
  int first = 0;
  int last = 0;
};

// One for each cell. Only floats that change get one of the `count` registers: a constant is as
// quick to read from memory, since nothing has to wait for it.
std::vector<Home> AssignRegisters(const scalar::CellProgram& program, int count);

}  // namespace ug::cpu::jit

#endif  // UNIGRAD_BACKENDS_CPU_JIT_REGISTERS_H_
