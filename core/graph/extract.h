// Cuts out of a graph the part that computes some of its values from others.

#ifndef UNIGRAD_CORE_GRAPH_EXTRACT_H_
#define UNIGRAD_CORE_GRAPH_EXTRACT_H_

#include <vector>

#include "core/context/assumptions.h"
#include "core/context/context.h"
#include "core/graph/graph.h"

namespace ug {

struct Selection {
  std::vector<int> feeds;                    // Values, which become the parameters.
  std::vector<int> fetches;                  // Values or kNoValue, which become the results.
  std::vector<int> targets;                  // Nodes that are wanted for their effects.
  const Assumptions* assumptions = nullptr;  // Those that no feed may undo.
};

// The nodes keep their names. A captured tensor that is needed and not fed is captured again; any
// other such placeholder is an error that names it.
StatusOr<Closure> Extract(const std::string& user, const Graph& graph, const Selection& selection,
                          Evaluator& evaluator);

}  // namespace ug

#endif  // UNIGRAD_CORE_GRAPH_EXTRACT_H_
