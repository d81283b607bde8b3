#include "core/graph/assumed_feeds.h"

#include <algorithm>

#include "core/context/inference.h"
#include "core/graph/lookup.h"
#include "core/tensor/hash_map.h"

namespace ug {
namespace {

bool IsKnown(const Tensor& tensor) {
  return tensor.value() != nullptr || tensor.partial_value() != nullptr;
}

// The part of a graph that the needed nodes were derived from.
class Premises {
 public:
  Premises(const Graph& graph, const Assumptions& assumptions, absl::Span<const int> feeds,
           const std::vector<bool>& needed)
      : Premises(graph) {
    for (const int id : assumptions.values_read) read_[id] = true;
    std::vector<bool> fed(graph.values.size());
    for (const int feed : feeds) fed[feed] = true;
    const auto matters = [&](int id) {
      return relied_on_[id] || (needed[graph.producers[id]] && !fed[id]);
    };
    // Newest first: a second derivative relies on all that the first did.
    const std::vector<Assumptions::Derivation>& all = assumptions.derivations;
    for (auto derivation = all.rbegin(); derivation != all.rend(); ++derivation) {
      if (std::ranges::any_of(derivation->results, matters)) AddWithSources(derivation->premises);
    }
  }

  // Whether a shape among them, or a value that was read, is known only because `feed` is.
  bool DependOn(int feed) const {
    if (!relied_on_[feed] || !IsKnown(*graph_.values[feed])) return false;
    Unknowns unknowns;
    for (std::vector<int> pending = {feed}; !pending.empty();) {
      const int id = pending.back();
      pending.pop_back();
      if (read_[id]) return true;
      if (!unknowns.try_emplace(id, WithoutElements(id)).second) continue;
      for (const int n : readers_[id]) {
        if (!KeepsShapes(graph_.nodes[n], unknowns, pending)) return true;
      }
    }
    return false;
  }

 private:
  // Stand-ins for the values whose elements the feed decides.
  using Unknowns = HashMap<int, TensorRef>;

  explicit Premises(const Graph& graph)
      : graph_(graph),
        relied_on_(graph.values.size()),
        read_(graph.values.size()),
        readers_(graph.values.size()) {}

  void AddWithSources(std::vector<int> pending) {
    while (!pending.empty()) {
      const int id = pending.back();
      pending.pop_back();
      if (id == kNoValue || relied_on_[id]) continue;
      const Node& node = graph_.producer(id);
      for (const int output : node.outputs) relied_on_[output] = true;
      for (const int input : node.inputs) {
        readers_[input].push_back(graph_.producers[id]);
        pending.push_back(input);
      }
    }
  }

  TensorRef WithoutElements(int id) const {
    const Tensor& known = *graph_.values[id];
    return Tensor::Traced(known.spec(), Ref<const Trace>(known.trace()), id, nullptr, false);
  }

  // A body or branch knows the elements of what it captured. Its parameters are the node's last
  // inputs.
  static bool KeepsShapesInside(const Node& node, const Graph& inner, const Unknowns& unknowns) {
    Premises whole(inner);
    whole.AddWithSources(inner.results);
    const size_t first = node.inputs.size() - inner.parameters.size();
    for (size_t i = 0; i < inner.parameters.size(); ++i) {
      if (unknowns.contains(node.inputs[first + i]) && whole.DependOn(inner.parameters[i])) {
        return false;
      }
    }
    return true;
  }

  // Asks the node's shape rule with and without the elements of `unknowns`. Appends to `lost` the
  // outputs whose own elements are no longer known.
  bool KeepsShapes(const Node& node, const Unknowns& unknowns, std::vector<int>& lost) const {
    for (const Graph* inner : Subgraphs(node.op)) {
      if (!KeepsShapesInside(node, *inner, unknowns)) return false;
    }
    TensorPointers inputs = graph_.Tensors(node.inputs);
    InferredOutputs before;
    if (!Infer(node.op, inputs, before).ok()) return false;
    bool lost_integers = false;
    for (int i = 0; i < inputs.size(); ++i) {
      const auto found = unknowns.find(node.inputs[i]);
      if (found == unknowns.end()) continue;
      inputs[i] = found->second.get();
      lost_integers = lost_integers || kIndices.contains(inputs[i]->dtype());
    }
    InferredOutputs after;
    if (!Infer(node.op, inputs, after).ok()) return false;
    for (int i = 0; i < after.size(); ++i) {
      if (after[i].spec != before[i].spec) return false;
      const int output = node.outputs[i];
      // A loop or branch that has given way to its storing twin keeps the shapes that the original
      // worked out from captured axes and sizes.
      if (lost_integers && after[i].spec.shape != graph_.spec(output).shape) return false;
      if (!after[i].value && IsKnown(*graph_.values[output])) lost.push_back(output);
    }
    return true;
  }

  const Graph& graph_;
  std::vector<bool> relied_on_;
  std::vector<bool> read_;
  std::vector<ValueIds> readers_;  // For each value, the nodes among the premises that read it.
};

}  // namespace

Status RefuseAssumedFeeds(const std::string& user, const Graph& graph,
                          const Assumptions& assumptions, absl::Span<const int> feeds,
                          const std::vector<bool>& needed) {
  const auto is_known = [&](int feed) { return IsKnown(*graph.values[feed]); };
  if (assumptions.derivations.empty() || std::ranges::none_of(feeds, is_known)) return OkStatus();
  const Premises premises(graph, assumptions, feeds, needed);
  for (const int feed : feeds) {
    if (!premises.DependOn(feed)) continue;
    return InvalidArgument(user, ": '", ValueName(graph, feed),
                           "' cannot be fed: a gradient, call or composite op that is needed has "
                           "read it as a constant. Make it a placeholder instead");
  }
  return OkStatus();
}

}  // namespace ug
