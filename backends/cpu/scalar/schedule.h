// Orders the ops of a program so that few packets are alive at once.

#ifndef UNIGRAD_BACKENDS_CPU_SCALAR_SCHEDULE_H_
#define UNIGRAD_BACKENDS_CPU_SCALAR_SCHEDULE_H_

#include "backends/cpu/scalar/program.h"

namespace ug::scalar {

// Drops the ops that nothing needs, and moves each whose packet has one reader next to that. A
// chain of elementwise ops then runs packet by packet, in registers.
void Schedule(Program& program);

}  // namespace ug::scalar

#endif  // UNIGRAD_BACKENDS_CPU_SCALAR_SCHEDULE_H_
