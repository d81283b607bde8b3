#include "core/passes/devices/schedule.h"

#include <algorithm>
#include <climits>
#include <numeric>
#include <utility>

namespace ug {
namespace {

struct Edge {
  int from;
  int to;
  bool crosses;
};

// In the order of `to`.
std::vector<Edge> EdgesOf(const Placement& placement) {
  const Graph& graph = *placement.graph;
  std::vector<Edge> edges;
  std::vector<int> last_stateful(kMaxDevices, -1);
  for (int n = 0; n < graph.nodes.size(); ++n) {
    const Placement::Site& site = placement.sites[n];
    for (const int id : graph.nodes[n].inputs) {
      const int home = placement.homes[id];
      edges.push_back(
          {graph.producers[id], n, home != Placement::kEverywhere && home != site.device});
    }
    if (!IsStateful(graph.nodes[n].op)) continue;
    for (int device = 0; device < kMaxDevices; ++device) {
      if (!site.runners[device]) continue;
      const int previous = std::exchange(last_stateful[device], n);
      if (previous >= 0) edges.push_back({previous, n, false});
    }
  }
  return edges;
}

}  // namespace

std::vector<int> ScheduleAcrossDevices(const Placement& placement) {
  const size_t count = placement.sites.size();
  const std::vector<Edge> edges = EdgesOf(placement);
  std::vector<int> stage(count);  // The most transfers on a path to the node.
  for (const Edge& edge : edges) {
    stage[edge.to] = std::max(stage[edge.to], stage[edge.from] + (edge.crosses ? 1 : 0));
  }
  std::vector<int> due(count, INT_MAX);  // The first stage of another device that waits for it.
  for (auto edge = edges.rbegin(); edge != edges.rend(); ++edge) {
    due[edge->from] = std::min(due[edge->from], edge->crosses ? stage[edge->to] : due[edge->to]);
  }
  // Along an edge the stage rises, or else neither number falls: the order stays a valid one.
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int n) { return std::pair(stage[n], due[n]); });
  return order;
}

}  // namespace ug
