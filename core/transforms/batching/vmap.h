// A function of one example as a function of many.

#ifndef UNIGRAD_CORE_TRANSFORMS_BATCHING_VMAP_H_
#define UNIGRAD_CORE_TRANSFORMS_BATCHING_VMAP_H_

#include <vector>

#include "core/function/function.h"

namespace ug {

// The inputs at `positions` have an example for each index of their first axis, and so have all
// outputs. The other inputs serve every example.
Ref<Function> VmapOf(const Ref<const Function>& function, const std::vector<int>& positions);

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_BATCHING_VMAP_H_
