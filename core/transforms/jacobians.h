// Whole Jacobians, as one batch of products with the vectors of a basis. Each function appends, for
// each output and then each source, a tensor of their two shapes joined; or null, for an output
// that has no derivative.

#ifndef UNIGRAD_CORE_TRANSFORMS_JACOBIANS_H_
#define UNIGRAD_CORE_TRANSFORMS_JACOBIANS_H_

#include "core/graph/trace.h"
#include "core/transforms/reverse/tape.h"

namespace ug {

// Runs `f` on `sources` in forward mode.
Status JacobiansForward(Context& context, Body f, Inputs sources, Outputs& jacobians);

// For the `values` that a persistent tape over `context` has recorded: in reverse mode, ...
Status JacobiansReverse(Context& context, Tape& tape, Inputs values, Inputs sources,
                        Outputs& jacobians);
// ... and in the direction that takes fewer products.
Status Jacobians(Context& context, Tape& tape, Inputs values, Inputs sources, Outputs& jacobians);

// The graph from tangents of the sources to those of the values, for such a tape.
StatusOr<Closure> Linearized(Context& context, Tape& tape, Inputs values, Inputs sources);

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_JACOBIANS_H_
