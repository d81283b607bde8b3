// A function with a custom gradient, in a trace. It is one _CustomCall node:
//
//   inputs..., captures...  ->  outputs..., residuals...
//
// Which residuals the backward function reads is known only once it has run, and it must not run
// before a gradient is asked for, since it may call the function itself. So every value of the
// forward graph is an output, and the compiler drops those that nothing reads.

#ifndef UNIGRAD_CORE_TRANSFORMS_REVERSE_CUSTOM_CALL_H_
#define UNIGRAD_CORE_TRANSFORMS_REVERSE_CUSTOM_CALL_H_

#include "core/context/backward.h"
#include "core/transforms/reverse/custom_gradient.h"

namespace ug {

// `forward` may leave some of its residuals in `wanted`, which are replaced with the node's
// outputs.
Status EmitCustomCall(const std::string& name, CustomForward forward, Residuals residuals,
                      Context& context, Inputs inputs, Outputs& outputs, Outputs* wanted = nullptr);
void ExpandCustomCall(Expansion& e);
void CustomCallGradient(Backward& b);

// The backward function for one run of the node, which had these inputs and outputs.
Ref<const Function> BackwardOfRun(const Op& op, Inputs inputs, Inputs outputs);

// Replaces `results` with equal tensors, whose gradient by `inputs` is that of `backward`.
Status AttachGradient(Context& context, const Ref<const Function>& backward, Inputs inputs,
                      Outputs& results);

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_REVERSE_CUSTOM_CALL_H_
