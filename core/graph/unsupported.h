// The nodes of an imported graph that cannot run. They stay in it as `_Unsupported`, so that the
// rest can be used, and their outputs fed.

#ifndef UNIGRAD_CORE_GRAPH_UNSUPPORTED_H_
#define UNIGRAD_CORE_GRAPH_UNSUPPORTED_H_

#include <string>
#include <vector>

#include "core/graph/graph.h"

namespace ug {

// The attribute "node" of an `_Unsupported`.
struct Unsupported {
  std::string op;
  std::string name;
  Status reason;  // UNIMPLEMENTED, or INVALID_ARGUMENT for operands that the op refuses.
  std::vector<TensorSpec> outputs;
};

inline const Unsupported& UnsupportedOf(const Op& op) {
  return op.attr("node").As<Box<Unsupported>>().value;
}

// Those among the nodes that are `needed`, or among all if that is empty, and in their subgraphs.
std::vector<const Unsupported*> FindUnsupported(const Graph& graph,
                                                const std::vector<bool>& needed);

// One error that names every op among `nodes`; OK if there are none.
Status RefuseUnsupported(absl::Span<const Unsupported* const> nodes);

}  // namespace ug

#endif  // UNIGRAD_CORE_GRAPH_UNSUPPORTED_H_
