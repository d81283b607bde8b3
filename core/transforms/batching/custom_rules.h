// Batching a function with a custom derivative gives another such function, whose rules are batched
// when they run.

#ifndef UNIGRAD_CORE_TRANSFORMS_BATCHING_CUSTOM_RULES_H_
#define UNIGRAD_CORE_TRANSFORMS_BATCHING_CUSTOM_RULES_H_

#include "core/context/batching.h"

namespace ug {

void BatchCustomCall(Batching& b);

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_BATCHING_CUSTOM_RULES_H_
