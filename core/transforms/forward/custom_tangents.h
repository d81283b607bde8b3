// Forward mode through a function with a custom derivative, and the functions for which that is
// given as a tangent rule: see Function::tangent_rule.

#ifndef UNIGRAD_CORE_TRANSFORMS_FORWARD_CUSTOM_TANGENTS_H_
#define UNIGRAD_CORE_TRANSFORMS_FORWARD_CUSTOM_TANGENTS_H_

#include "core/context/forward.h"
#include "core/function/function.h"

namespace ug {

void CustomGradientForward(Forward& f);
void CustomCallForward(Forward& f);

// The backward function of a function with `num_outputs` outputs. It transposes `tangent_rule`,
// which must be linear in the tangents.
Ref<const Function> BackwardFor(Ref<const Function> tangent_rule, int num_outputs);

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_FORWARD_CUSTOM_TANGENTS_H_
