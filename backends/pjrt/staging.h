// Splits a graph into the parts that a device runs, and the nodes between them that the host does.

#ifndef UNIGRAD_BACKENDS_PJRT_STAGING_H_
#define UNIGRAD_BACKENDS_PJRT_STAGING_H_

#include "core/passes/rewrite.h"

namespace ug::pjrt {

struct Staged {
  // Each call in it is of a part, and every other node is the host's. The bodies of a loop or
  // branch among those are staged in turn.
  GraphRef graph;
  // Why, for each node that is the host's. A part of its own would not pay for a few that count.
  std::vector<std::string> reasons;
};

// For a graph whose composites are expanded. There are as few parts as the order of the nodes
// allows.
StatusOr<Staged> Stage(const Graph& graph, Evaluator& evaluator);

}  // namespace ug::pjrt

#endif  // UNIGRAD_BACKENDS_PJRT_STAGING_H_
