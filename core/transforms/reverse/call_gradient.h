// The gradient of a call, for every runtime. The graph is split into a forward and a backward one,
// and both are calls of that runtime, so tapes further out differentiate them in the same way.

#ifndef UNIGRAD_CORE_TRANSFORMS_REVERSE_CALL_GRADIENT_H_
#define UNIGRAD_CORE_TRANSFORMS_REVERSE_CALL_GRADIENT_H_

#include "core/context/backward.h"

namespace ug {

// Whether a tape over `context` records the ops of the graph instead.
bool RecordsCallOpByOp(Context& context, const Op& call);

// Runs, in place of the call, one that also returns the residuals.
Status RecordCall(Recording& r);

void CallGradient(Backward& b);

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_REVERSE_CALL_GRADIENT_H_
