#include "core/graph/unsupported.h"

#include <algorithm>

#include "core/tensor/hash_map.h"

namespace ug {

std::vector<const Unsupported*> FindUnsupported(const Graph& graph,
                                                const std::vector<bool>& needed) {
  std::vector<const Unsupported*> found;
  for (int n = 0; n < graph.nodes.size(); ++n) {
    if (!needed.empty() && !needed[n]) continue;
    const Op& op = graph.nodes[n].op;
    if (op.Is("_Unsupported")) found.push_back(&UnsupportedOf(op));
    for (const Graph* inner : Subgraphs(op)) {
      std::ranges::copy(FindUnsupported(*inner, {}), std::back_inserter(found));
    }
  }
  return found;
}

Status RefuseUnsupported(absl::Span<const Unsupported* const> nodes) {
  if (nodes.empty()) return OkStatus();
  HashMap<std::string, int> counts;
  for (const Unsupported* node : nodes) ++counts[node->op];
  absl::StatusCode code = absl::StatusCode::kInvalidArgument;
  std::string list;
  for (const Unsupported* node : nodes) {
    if (absl::IsUnimplemented(node->reason)) code = absl::StatusCode::kUnimplemented;
    const int count = std::exchange(counts[node->op], 0);
    if (count == 0) continue;
    absl::StrAppend(&list, list.empty() ? "" : "; ", node->op, " (node '", node->name, "'",
                    count > 1 ? Message(" and ", count - 1, " more") : "", ": ",
                    node->reason.message(), ")");
  }
  return {code, Message("unsupported ops are needed: ", list,
                        ". Feeding the tensors that they compute avoids them")};
}

}  // namespace ug
