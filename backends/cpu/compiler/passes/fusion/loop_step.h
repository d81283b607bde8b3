// Turns a group of tasks into a Step.

#ifndef UNIGRAD_BACKENDS_CPU_COMPILER_PASSES_FUSION_LOOP_STEP_H_
#define UNIGRAD_BACKENDS_CPU_COMPILER_PASSES_FUSION_LOOP_STEP_H_

#include "backends/cpu/compiler/passes/fusion/grouping.h"
#include "backends/cpu/compiler/step.h"

namespace ug::fusion {

struct LoopStep {
  Ref<Step> step;
  ValueIds inputs;
  ValueIds outputs;
};

// The step for group number `g`, which is not opaque.
LoopStep MakeLoopStep(const Tasks& tasks, const Schedule& schedule,
                      const std::vector<int>& last_readers, int g);

}  // namespace ug::fusion

#endif  // UNIGRAD_BACKENDS_CPU_COMPILER_PASSES_FUSION_LOOP_STEP_H_
