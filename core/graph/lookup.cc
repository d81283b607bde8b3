#include "core/graph/lookup.h"

#include <algorithm>
#include <charconv>
#include <vector>

#include "core/graph/nearest_names.h"

namespace ug {

StatusOr<int> FindNode(const char* user, const Graph& graph, std::string_view name) {
  for (int n = 0; n < graph.nodes.size(); ++n) {
    if (graph.nodes[n].op.name() == name) return n;
  }
  std::vector<std::string_view> names;
  names.reserve(graph.nodes.size());
  for (const Node& node : graph.nodes) names.push_back(node.op.name());
  return absl::NotFoundError(Message(user, ": '", graph.name, "' has no node '", std::string(name),
                                     "'", NearestNames(names, name)));
}

StatusOr<int> FindValue(const char* user, const Graph& graph, std::string_view name) {
  const size_t colon = name.find(':');
  size_t output = 0;
  if (colon != std::string_view::npos) {
    const char* const last = name.data() + name.size();
    const auto [end, error] = std::from_chars(name.data() + colon + 1, last, output);
    if (error != std::errc() || end != last) {
      return InvalidArgument(user, ": '", std::string(name),
                             "' is not a tensor's name, such as \"node\" or \"node:1\"");
    }
  }
  UG_ASSIGN_OR_RETURN(const int n, FindNode(user, graph, name.substr(0, colon)));
  const ValueIds& outputs = graph.nodes[n].outputs;
  if (output < outputs.size()) return outputs[output];
  return absl::NotFoundError(Message(user, ": there is no tensor '", std::string(name),
                                     "'; the node has ", outputs.size(), " outputs"));
}

int OutputIndex(const Graph& graph, int value) {
  const ValueIds& outputs = graph.producer(value).outputs;
  return static_cast<int>(std::ranges::find(outputs, value) - outputs.begin());
}

std::string ValueName(const Graph& graph, int value) {
  return Message(std::string(graph.producer(value).op.name()), ":", OutputIndex(graph, value));
}

}  // namespace ug
