#include "core/graph/lookup.h"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <utility>

#include "absl/strings/ascii.h"

namespace ug {
namespace {

constexpr size_t kMostSuggestions = 3;

// Levenshtein's, ignoring case.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t cost = absl::ascii_tolower(letter) == absl::ascii_tolower(b[j]) ? 0 : 1;
      diagonal = std::exchange(row[j + 1], std::min({diagonal + cost, row[j] + 1, row[j + 1] + 1}));
    }
  }
  return row.back();
}

std::string NearestNames(const Graph& graph, std::string_view wanted) {
  std::vector<std::pair<size_t, std::string_view>> ranked;
  for (const Node& node : graph.nodes) {
    const std::string_view name = node.op.name();
    // A forgotten name scope counts as one slip.
    const std::string_view last_part = name.substr(name.rfind('/') + 1);
    ranked.emplace_back(std::min(EditDistance(wanted, name), 1 + EditDistance(wanted, last_part)),
                        name);
  }
  std::ranges::sort(ranked);
  ranked.resize(std::min(ranked.size(), kMostSuggestions));
  std::string text;
  for (const auto& entry : ranked) {
    absl::StrAppend(&text, text.empty() ? "; the nearest are '" : ", '", std::string(entry.second),
                    "'");
  }
  return text;
}

}  // namespace

StatusOr<int> FindNode(const char* user, const Graph& graph, std::string_view name) {
  for (int n = 0; n < graph.nodes.size(); ++n) {
    if (graph.nodes[n].op.name() == name) return n;
  }
  return absl::NotFoundError(Message(user, ": '", graph.name, "' has no node '", std::string(name),
                                     "'", NearestNames(graph, name)));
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
