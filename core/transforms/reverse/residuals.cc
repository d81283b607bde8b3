// Elementwise ops and views that feed one another form a region, which a runtime can fuse into a
// few loops. Running those again costs less than writing and reading an array for each op, so of a
// region either what the rules read is kept, or what it is computed from, whichever is smaller.

#include "core/transforms/reverse/residuals.h"

#include <algorithm>
#include <numeric>

#include "core/passes/node_facts.h"

namespace ug {
namespace {

// The values that a rule may read, or take the shape of, and that only the run can supply.
std::vector<bool> ReadByRules(const Graph& graph, const Tape& tape) {
  std::vector<bool> read(graph.values.size());
  const auto mark = [&](const ValueIds& ids, uint32_t reads) {
    for (int i = 0; i < ids.size(); ++i) {
      if (graph.producer(ids[i]).op.def().source()) continue;
      if (IsRead(reads, i) || !graph.spec(ids[i]).is_static()) read[ids[i]] = true;
    }
  };
  for (const Node& node : graph.nodes) {
    if (std::ranges::any_of(node.outputs, [&](int id) { return tape.Tracks(*graph.values[id]); })) {
      mark(node.inputs, node.op.def().reads.inputs);
      mark(node.outputs, node.op.def().reads.outputs);
    }
  }
  return read;
}

bool IsCheap(const Graph& graph, const Node& node) {
  const OpDef& def = node.op.def();
  return (def.elementwise() || def.views()) && !def.custom && IsStatic(graph, node);
}

// Disjoint sets of nodes.
class Regions {
 public:
  explicit Regions(size_t nodes) : leader_(nodes) { std::iota(leader_.begin(), leader_.end(), 0); }

  int Of(int node) {
    while (leader_[node] != node) node = leader_[node] = leader_[leader_[node]];
    return node;
  }
  void Join(int a, int b) { leader_[Of(a)] = Of(b); }

 private:
  std::vector<int> leader_;
};

}  // namespace

std::vector<bool> ChooseResiduals(const Graph& graph, const Tape& tape) {
  const std::vector<bool> read = ReadByRules(graph, tape);
  const int count = static_cast<int>(graph.nodes.size());

  // The cheap nodes that lead to a value which is read, and the values that they start from.
  std::vector<bool> repeated(count);
  std::vector<std::pair<int, int>> starts;  // A node and its input.
  Regions regions(count);
  for (int n = count - 1; n >= 0; --n) {
    const Node& node = graph.nodes[n];
    if (!IsCheap(graph, node) || !(repeated[n] || read[node.outputs[0]])) continue;
    repeated[n] = true;
    for (const int id : node.inputs) {
      if (IsCheap(graph, graph.producer(id))) {
        repeated[graph.producers[id]] = true;
        regions.Join(graph.producers[id], n);
      } else if (!graph.producer(id).op.def().source()) {
        starts.emplace_back(n, id);
      }
    }
  }

  // The bytes that each region saves by being run again.
  std::vector<double> saving(count);
  for (int n = 0; n < count; ++n) {
    const Node& node = graph.nodes[n];
    if (!repeated[n] || !read[node.outputs[0]]) continue;
    saving[regions.Of(n)] += static_cast<double>(graph.values[node.outputs[0]]->bytes());
  }
  for (auto& [node, id] : starts) node = regions.Of(node);
  std::ranges::sort(starts);
  starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
  for (const auto& [region, id] : starts) {
    if (!read[id]) saving[region] -= static_cast<double>(graph.values[id]->bytes());
  }

  std::vector<bool> kept = read;
  for (int n = 0; n < count; ++n) {
    if (repeated[n] && saving[regions.Of(n)] > 0) kept[graph.nodes[n].outputs[0]] = false;
  }
  for (const auto& [region, id] : starts) {
    if (saving[region] > 0) kept[id] = true;
  }
  return kept;
}

}  // namespace ug
