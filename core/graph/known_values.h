// Works out, while tracing, the small values that shapes depend on: axes, sizes, their arithmetic.

#ifndef UNIGRAD_CORE_GRAPH_KNOWN_VALUES_H_
#define UNIGRAD_CORE_GRAPH_KNOWN_VALUES_H_

#include "core/context/context.h"
#include "core/context/inference.h"

namespace ug {

// Fills in the values of `outputs` that `evaluator` can compute from what is known of the inputs.
// The node stays in the graph all the same, so tapes and feeds still see it.
void ComputeKnownValues(Evaluator& evaluator, const Op& op, Inputs inputs,
                        InferredOutputs& outputs);

}  // namespace ug

#endif  // UNIGRAD_CORE_GRAPH_KNOWN_VALUES_H_
