// A program of the register machine as x86-64 code.

#ifndef UNIGRAD_BACKENDS_CPU_JIT_NATIVE_H_
#define UNIGRAD_BACKENDS_CPU_JIT_NATIVE_H_

#include <memory>

#include "backends/cpu/scalar/machine.h"

namespace ug::scalar {

class NativeCode {
 public:
  // Null where the CPU lacks AVX2 or the process may not map code; the interpreter then serves.
  // `program` must outlive the result.
  static std::unique_ptr<NativeCode> Generate(const Program& program);

  virtual ~NativeCode() = default;
  virtual void Run(Machine& machine) const = 0;
};

}  // namespace ug::scalar

#endif  // UNIGRAD_BACKENDS_CPU_JIT_NATIVE_H_
