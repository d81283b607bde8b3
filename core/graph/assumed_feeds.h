// Finds the feeds that would make a gradient wrong, because a rule has taken them for constants.

#ifndef UNIGRAD_CORE_GRAPH_ASSUMED_FEEDS_H_
#define UNIGRAD_CORE_GRAPH_ASSUMED_FEEDS_H_

#include <string>
#include <vector>

#include "core/context/assumptions.h"
#include "core/graph/graph.h"

namespace ug {

// Fails if the nodes that are `needed` rely on the elements that one of `feeds` had when they were
// added, or on a shape that follows from those.
Status RefuseAssumedFeeds(const std::string& user, const Graph& graph,
                          const Assumptions& assumptions, absl::Span<const int> feeds,
                          const std::vector<bool>& needed);

}  // namespace ug

#endif  // UNIGRAD_CORE_GRAPH_ASSUMED_FEEDS_H_
