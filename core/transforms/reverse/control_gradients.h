// The gradients of calls, loops, branches and checkpoints, which are ordinary graph.

#ifndef UNIGRAD_CORE_TRANSFORMS_REVERSE_CONTROL_GRADIENTS_H_
#define UNIGRAD_CORE_TRANSFORMS_REVERSE_CONTROL_GRADIENTS_H_

#include "core/context/backward.h"

namespace ug {

// Whether a tape over `context` records the ops of the graph in place of the call.
bool RecordsCallOpByOp(Context& context, const Op& call);

// Runs, in place of the call, one that also returns the residuals.
Status RecordCall(Recording& r);
void CallGradient(Backward& b);

// Runs, in place of a loop, one that also counts its trips and pushes its residuals onto lists.
Status RecordWhile(Recording& r);
// A loop that counts down, pops the residuals and applies the body's gradient. The gradient of an
// invariant is a loop variable that each trip adds to.
void WhileGradient(Backward& b);

// Runs, in place of an If, one whose branches also return their residuals.
Status RecordIf(Recording& r);
void IfGradient(Backward& b);

// Runs the graph again, under a tape of its own.
void CheckpointGradient(Backward& b);

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_REVERSE_CONTROL_GRADIENTS_H_
