// Chooses what the forward half of a call keeps for its backward half.

#ifndef UNIGRAD_CORE_TRANSFORMS_REVERSE_RESIDUALS_H_
#define UNIGRAD_CORE_TRANSFORMS_REVERSE_RESIDUALS_H_

#include <vector>

#include "core/graph/graph.h"
#include "core/transforms/reverse/tape.h"

namespace ug {

// For each value of `graph`, which was traced through `tape`, whether it is kept. What a gradient
// rule may read is a parameter, a constant or kept, or else follows cheaply from those.
std::vector<bool> ChooseResiduals(const Graph& graph, const Tape& tape);

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_REVERSE_RESIDUALS_H_
