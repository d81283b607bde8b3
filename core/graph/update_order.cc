#include "core/graph/update_order.h"

#include <algorithm>
#include <numeric>

#include "core/graph/control_flow.h"

namespace ug {
namespace {

// The most nodes that one reader takes along, which keeps the search linear.
constexpr size_t kMostMoved = 512;

class Scheduler {
 public:
  explicit Scheduler(const Graph& graph) : graph_(graph), placed_(graph.nodes.size()) {}

  const std::vector<int>& order() const { return order_; }

  void Place(int node) {
    if (!placed_[node]) order_.push_back(node);
    placed_[node] = true;
  }

  // Places `reader` and what it still needs, unless `update` is among those.
  void TryPlaceEarly(int reader, int update) {
    if (placed_[reader]) return;
    std::vector<int> moved = {reader};
    placed_[reader] = true;
    for (size_t next = 0; next < moved.size(); ++next) {
      const Node& node = graph_.nodes[moved[next]];
      if (moved[next] == update || moved.size() > kMostMoved || IsStateful(node.op)) {
        for (const int n : moved) placed_[n] = false;
        return;
      }
      for (const int id : node.inputs) {
        const int producer = graph_.producers[id];
        if (!placed_[producer]) moved.push_back(producer);
        placed_[producer] = true;
      }
    }
    std::ranges::sort(moved);
    order_.insert(order_.end(), moved.begin(), moved.end());
  }

 private:
  const Graph& graph_;
  std::vector<bool> placed_;
  std::vector<int> order_;
};

Ref<const Graph> InOrder(const Graph& graph, const std::vector<int>& order) {
  if (std::ranges::is_sorted(order)) return Ref<const Graph>(&graph);
  Ref<Graph> copy = graph.WithoutNodes();
  for (const int n : order) {
    for (const int id : graph.nodes[n].outputs) {
      copy->producers[id] = static_cast<int>(copy->nodes.size());
    }
    copy->nodes.push_back(graph.nodes[n]);
  }
  return copy;
}

// The same graph, with nodes reading a large array itself where they read its Identity.
Ref<const Graph> PastIdentities(const Graph& graph) {
  const auto is_skipped = [&](const Node& node) {
    return node.op.def().transparent() && node.op.device() == kAnyDevice &&
           IsWorthUpdatingInPlace(graph.spec(node.inputs[0]));
  };
  if (std::ranges::none_of(graph.nodes, is_skipped)) return Ref<const Graph>(&graph);
  Ref<Graph> copy = graph.WithoutNodes();
  copy->nodes = graph.nodes;
  for (Node& node : copy->nodes) {
    for (int& id : node.inputs) {
      if (const Node& producer = copy->producer(id); is_skipped(producer)) id = producer.inputs[0];
    }
  }
  return copy;
}

}  // namespace

bool IsWorthUpdatingInPlace(const TensorSpec& spec) {
  constexpr int64_t kFewestElements = 160;
  return spec.dtype != DType::kVariant &&
         (!spec.is_static() || spec.shape.size() >= kFewestElements);
}

bool MayUpdate(const Graph& graph, const Node& node, int i) {
  const TensorSpec& spec = graph.spec(node.inputs[i]);
  if (!IsWorthUpdatingInPlace(spec)) return false;
  if (node.op.Is(OpKind::kLoop)) return !IsInvariant(node.op.attr("body").As<Graph>(), i);
  const auto is_alike = [&](int id) { return graph.spec(id) == spec; };
  if (node.op.CallsOut()) return std::ranges::any_of(node.outputs, is_alike);
  return i == 0 && node.op.def().updates();
}

Ref<const Graph> WithReadsFirst(const Graph& graph,
                                absl::FunctionRef<bool(const Node&, int input)> updates,
                                absl::FunctionRef<bool(const Node&)> is_view) {
  std::vector<int> storage(graph.values.size());  // The value that each is a view of, or itself.
  std::iota(storage.begin(), storage.end(), 0);
  std::vector<int> last_update(graph.values.size(), -1);
  std::vector<std::vector<int>> later_readers(graph.values.size());
  for (int n = 0; n < graph.nodes.size(); ++n) {
    const Node& node = graph.nodes[n];
    if (is_view(node)) storage[node.outputs[0]] = storage[node.inputs[0]];
    for (int i = 0; i < node.inputs.size(); ++i) {
      const int id = storage[node.inputs[i]];
      if (updates(node, i)) {
        last_update[id] = n;
        later_readers[id].clear();
      } else if (last_update[id] >= 0 && last_update[id] != n) {
        later_readers[id].push_back(n);
      }
    }
  }
  Scheduler scheduler(graph);
  for (int n = 0; n < graph.nodes.size(); ++n) {
    for (const int input : graph.nodes[n].inputs) {
      if (last_update[storage[input]] != n) continue;
      for (const int reader : later_readers[storage[input]]) scheduler.TryPlaceEarly(reader, n);
    }
    scheduler.Place(n);
  }
  return InOrder(graph, scheduler.order());
}

Ref<const Graph> ArrangedForGradient(const Graph& graph) {
  const Ref<const Graph> direct = PastIdentities(graph);
  return WithReadsFirst(
      *direct, [&](const Node& node, int i) { return MayUpdate(*direct, node, i); },
      [](const Node& /*node*/) { return false; });
}

}  // namespace ug
