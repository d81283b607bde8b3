// The backward graph of a loop's body is traced before anyone knows whether its seeds have exact
// zeros. Most have none, and then most of the work on reaches can go: see reach.h.

#ifndef UNIGRAD_CORE_TRANSFORMS_REVERSE_FULL_REACH_H_
#define UNIGRAD_CORE_TRANSFORMS_REVERSE_FULL_REACH_H_

#include <vector>

#include "core/context/context.h"
#include "core/graph/graph.h"

namespace ug {

// `full` says which of the first parameters are reaches that have no zero in the first trip.
// Returns the graph with ones for each reach that then has none in any trip.
StatusOr<Ref<const Graph>> WithoutFullReaches(Context& context, const Graph& backward,
                                              std::vector<bool> full);

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_REVERSE_FULL_REACH_H_
