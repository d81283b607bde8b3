// A composite that is written out only once enough is known of its operands: their ranks, their
// sizes, or the elements of some. That is when a function is compiled for exact shapes, or else
// when the op runs. Until then it is one node, and so are its derivatives.

#ifndef UNIGRAD_CORE_TRANSFORMS_DEFERRED_H_
#define UNIGRAD_CORE_TRANSFORMS_DEFERRED_H_

#include <functional>
#include <vector>

#include "core/context/context.h"

namespace ug {

// Has no effects. It fails with UNAVAILABLE while it needs what a trace does not know, which must
// be something of the inputs themselves.
using DeferredBody = std::function<Status(Context&, Inputs, Outputs&)>;

// `specs` cover the outputs of `body`, whatever the inputs turn out to be.
Status Defer(Context& context, DeferredBody body, std::vector<TensorSpec> specs, Inputs inputs,
             Outputs& outputs);

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_DEFERRED_H_
