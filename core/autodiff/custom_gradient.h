// Gradients that a user supplies, for an op or for a function.

#ifndef UNIGRAD_CORE_AUTODIFF_CUSTOM_GRADIENT_H_
#define UNIGRAD_CORE_AUTODIFF_CUSTOM_GRADIENT_H_

#include "core/context/backward.h"
#include "core/graph/function.h"

namespace ug {

// Calls rule(inputs..., outputs..., upstreams...) for the first `num_inputs` inputs of a recorded
// op, with zeros for an absent upstream. Checks the gradients that it returns, and adds them.
Status ApplyUserRule(Backward& b, const std::string& name, int num_inputs, Body rule);

// `forward`, with `backward` as the rule for its inputs. The tensors that `forward` captures keep
// their ordinary gradient.
Ref<Function> WithCustomGradient(Ref<const Function> forward, Ref<const Function> backward);

}  // namespace ug

#endif  // UNIGRAD_CORE_AUTODIFF_CUSTOM_GRADIENT_H_
