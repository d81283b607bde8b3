// Loops of StableHLO.

#ifndef UNIGRAD_BACKENDS_STABLEHLO_LOOP_H_
#define UNIGRAD_BACKENDS_STABLEHLO_LOOP_H_

#include "backends/stablehlo/lowering.h"

namespace ug::hlo {

// for (i = 0; i < count; ++i) variables = step(i, variables), for a rule's own use. i is an int32.
Values Repeat(int64_t count, const Values& variables,
              absl::FunctionRef<Values(const Value&, const Values&)> step);

// The rule of While. A trial of the body and the condition finds the integers that move by a step,
// and from those the range of the number of trips. The lists then get room for that many.
void LowerLoop(Lowering& lowering);

}  // namespace ug::hlo

#endif  // UNIGRAD_BACKENDS_STABLEHLO_LOOP_H_
