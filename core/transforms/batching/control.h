// Batching calls, loops and branches. A value stays shared unless it can come to differ by example.
//
// Where a condition differs, all examples run a body together. One that should not is given the
// operands of one that should, and its results are left out. So the body never sees values that it
// would not have seen in a loop over the examples: it makes no NaN, indexes nothing and loops no
// longer on their account. A body that has effects or changes shapes does get that loop.
//
// So does one that changes lists, except as a gradient does. A loop may push one element on each
// trip: all examples then push, and each one's list ends where its own trips did. A branch may
// return lists that it has made. Either gives pooled lists, which a loop or a branch may pop.

#ifndef UNIGRAD_CORE_TRANSFORMS_BATCHING_CONTROL_H_
#define UNIGRAD_CORE_TRANSFORMS_BATCHING_CONTROL_H_

#include "core/context/batching.h"

namespace ug {

void BatchCall(Batching& b);
void BatchWhile(Batching& b);
void BatchIf(Batching& b);

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_BATCHING_CONTROL_H_
