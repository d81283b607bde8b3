// An op with no gradient is an error only on a wanted path. In the backward graph of a loop's body
// or a branch a mark stands for its gradient, until that graph is replayed for those that are
// wanted.

#ifndef UNIGRAD_CORE_AUTODIFF_MISSING_GRADIENT_H_
#define UNIGRAD_CORE_AUTODIFF_MISSING_GRADIENT_H_

#include "core/context/backward.h"

namespace ug {

// Adds a mark to the gradient of each wanted input. It reads that input, then the upstream
// gradients.
Status MarkMissingGradient(Backward& b, const Status& error);

// The error that `op` is a mark for; OK for any other op.
Status MissingGradientOf(const Op& op);

}  // namespace ug

#endif  // UNIGRAD_CORE_AUTODIFF_MISSING_GRADIENT_H_
