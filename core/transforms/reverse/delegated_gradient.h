// The gradient of a call that a plug-in's runtime runs. Both passes are calls of that runtime, so
// tapes further out differentiate them in the same way.

#ifndef UNIGRAD_CORE_TRANSFORMS_REVERSE_DELEGATED_GRADIENT_H_
#define UNIGRAD_CORE_TRANSFORMS_REVERSE_DELEGATED_GRADIENT_H_

#include "core/context/backward.h"

namespace ug {

// Calls, in place of the graph, one that also returns what its gradient rules read.
Status RecordDelegatedCall(Recording& r);
// Traces the backward graph only now, for the gradients that are present and wanted. As op by op,
// an op without a rule is then an error only on a wanted path, and an absent gradient stays absent.
void DelegatedCallGradient(Backward& b);

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_REVERSE_DELEGATED_GRADIENT_H_
