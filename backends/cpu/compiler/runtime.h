// The CPU as a runtime: its own passes, and then a plan.

#ifndef UNIGRAD_BACKENDS_CPU_COMPILER_RUNTIME_H_
#define UNIGRAD_BACKENDS_CPU_COMPILER_RUNTIME_H_

#include "core/function/runtime.h"

namespace ug {

const Runtime& CpuRuntime();

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_CPU_COMPILER_RUNTIME_H_
