#include "core/graph/lookup.h"

#include <algorithm>
#include <charconv>
#include <vector>

#include "core/base/nearest_names.h"

namespace ug {

int NameIndex::Recall(const std::string& name) {
  for (; num_indexed_ < graph_.nodes.size(); ++num_indexed_) {
    nodes_.try_emplace(std::string(graph_.nodes[num_indexed_].op.name()), num_indexed_);
  }
  const auto found = nodes_.find(name);
  return found != nodes_.end() && graph_.nodes[found->second].op.name() == name ? found->second
                                                                                : -1;
}

StatusOr<int> NameIndex::FindNode(const char* user, std::string_view name) {
  const std::string key(name);
  if (const int n = Recall(key); n >= 0) return n;
  nodes_.clear();
  num_indexed_ = 0;
  if (const int n = Recall(key); n >= 0) return n;
  std::vector<std::string_view> names;
  names.reserve(graph_.nodes.size());
  for (const Node& node : graph_.nodes) names.push_back(node.op.name());
  return absl::NotFoundError(
      Message(user, ": '", graph_.name, "' has no node '", key, "'", NearestNames(names, name)));
}

StatusOr<int> NameIndex::FindValue(const char* user, std::string_view name) {
  // A node's own name may have colons in it, as ONNX allows.
  size_t colon = name.rfind(':');
  if (colon != std::string_view::npos && Recall(std::string(name)) >= 0)
    colon = std::string_view::npos;
  size_t output = 0;
  if (colon != std::string_view::npos) {
    const char* const last = name.data() + name.size();
    const auto [end, error] = std::from_chars(name.data() + colon + 1, last, output);
    if (error != std::errc() || end != last) {
      return InvalidArgument(user, ": '", std::string(name),
                             "' is not a tensor's name, such as \"node\" or \"node:1\"");
    }
  }
  UG_ASSIGN_OR_RETURN(const int n, FindNode(user, name.substr(0, colon)));
  const ValueIds& outputs = graph_.nodes[n].outputs;
  if (output < outputs.size()) return outputs[output];
  return absl::NotFoundError(Message(user, ": there is no tensor '", std::string(name),
                                     "'; the node has ", outputs.size(), " outputs"));
}

int OutputIndex(const Graph& graph, int value) {
  const ValueIds& outputs = graph.producer(value).outputs;
  return static_cast<int>(std::ranges::lower_bound(outputs, value) - outputs.begin());
}

std::string ValueName(const Graph& graph, int value) {
  return Message(std::string(graph.producer(value).op.name()), ":", OutputIndex(graph, value));
}

}  // namespace ug
