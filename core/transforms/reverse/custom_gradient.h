// Functions whose gradient a user supplies. The forward function runs once, and the backward one
// may read its residuals: any tensors that the forward one has used or computed.
//
//   the outputs, by the inputs            the backward function
//   the outputs, by a captured tensor     the ordinary derivative
//   a residual, by either                 the ordinary derivative, which higher orders need

#ifndef UNIGRAD_CORE_TRANSFORMS_REVERSE_CUSTOM_GRADIENT_H_
#define UNIGRAD_CORE_TRANSFORMS_REVERSE_CUSTOM_GRADIENT_H_

#include "core/function/function.h"

namespace ug {

// Appends the outputs, and sets the backward function:
// (inputs..., outputs..., upstreams...) -> a gradient like each input, or null.
using CustomForward = absl::FunctionRef<Status(Context&, Inputs, Outputs&, Ref<const Function>&)>;

// Whether the backward function may read residuals. A trace has to keep them if so.
enum class Residuals { kNone, kAny };

Status CallWithCustomGradient(const std::string& name, CustomForward forward, Residuals residuals,
                              Context& context, Inputs inputs, Outputs& outputs);

// The part of that for an eager context with tapes. `forward` gets `arguments`, which are new
// tensors equal to the inputs.
Status RecordCustomGradient(const std::string& name, CustomForward forward, Context& context,
                            Inputs inputs, const Outputs& arguments, Outputs& outputs);

// `forward`, with `backward` as the rule for its inputs.
Ref<Function> WithCustomGradient(Ref<const Function> forward, Ref<const Function> backward);

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_REVERSE_CUSTOM_GRADIENT_H_
