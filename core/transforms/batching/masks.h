// Running a body for all examples where only some should. A mask has a bool for each example.

#ifndef UNIGRAD_CORE_TRANSFORMS_BATCHING_MASKS_H_
#define UNIGRAD_CORE_TRANSFORMS_BATCHING_MASKS_H_

#include "core/graph/graph.h"
#include "core/transforms/batching/forms.h"

namespace ug {

// Whether any operands will do: it cannot fail, and a selection keeps its NaNs out of gradients.
bool TakesAnyOperands(const Graph& graph);

// Whether one example can be given the value of another.
bool CanStandIn(const Batched& value);
// Gives the examples that `mask` leaves out the values of the first that it holds of.
void StandInForTheRest(const Expr& mask, BatchedValues& values);

// `chosen` for the examples of which `mask` holds, and `otherwise` for the rest.
Expr ChooseExamples(const Expr& mask, const Expr& chosen, const Expr& otherwise, int rank);
Expr AnyExample(const Expr& mask);

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_BATCHING_MASKS_H_
