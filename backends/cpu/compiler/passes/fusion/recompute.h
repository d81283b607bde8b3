// Trades arithmetic for memory: a loop works out again what follows cheaply from arrays that it
// reads anyway. The gradient of an activation then needs few of its intermediate arrays.

#ifndef UNIGRAD_BACKENDS_CPU_COMPILER_PASSES_FUSION_RECOMPUTE_H_
#define UNIGRAD_BACKENDS_CPU_COMPILER_PASSES_FUSION_RECOMPUTE_H_

#include "backends/cpu/compiler/passes/fusion/grouping.h"

namespace ug::fusion {

// Adds tasks of earlier groups to later ones, where they also stay.
void RecomputeCheapValues(const Tasks& tasks, Schedule& schedule);

}  // namespace ug::fusion

#endif  // UNIGRAD_BACKENDS_CPU_COMPILER_PASSES_FUSION_RECOMPUTE_H_
