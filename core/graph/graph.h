// A traced computation: nodes in an order in which they can run. Immutable once finished.

#ifndef UNIGRAD_CORE_GRAPH_GRAPH_H_
#define UNIGRAD_CORE_GRAPH_GRAPH_H_

#include <algorithm>
#include <atomic>
#include <string>
#include <vector>

#include "core/context/op.h"

namespace ug {

// Values are numbered within their graph.
using ValueIds = absl::InlinedVector<int, 4>;

// Stands for a result that is null, such as an absent gradient.
inline constexpr int kNoValue = -1;

struct Node {
  Op op;
  ValueIds inputs;
  ValueIds outputs;
};

// After this, adding `count` elements cannot fail.
template <typename T>
void ReserveMore(std::vector<T>& elements, size_t count = 1) {
  if (elements.capacity() - elements.size() >= count) return;
  elements.reserve(std::max(2 * elements.size(), elements.size() + count));
}

class Graph final : public Object {
 public:
  explicit Graph(std::string graph_name) : name(std::move(graph_name)) {}
  ~Graph() override;

  const TensorSpec& spec(int value) const { return values[value]->spec(); }
  const Node& producer(int value) const { return nodes[producers[value]]; }
  // The elements of a value that a Const node produces; otherwise null.
  const Tensor* constant(int value) const;
  // The stand-ins of some values, as a shape rule or `locate` takes them.
  TensorPointers Tensors(absl::Span<const int> ids) const;
  // A copy of all but the nodes, which the caller supplies.
  Ref<Graph> WithoutNodes() const;

  // After this, adding `count` values cannot fail.
  void ReserveValues(size_t count) {
    ReserveMore(values, count);
    ReserveMore(producers, count);
  }
  void AddValue(TensorRef value, int producer) {
    values.push_back(std::move(value));
    producers.push_back(producer);
  }

  // What is made of the graph and kept with it, such as its executables: one `T`, an Object, for
  // each such type. It must not hold the graph.
  template <typename T>
  T& Attachment() const {
    static char key;
    const auto make = [] { return Ref<Object>(New<T>()); };
    return static_cast<T&>(FindOrAttach(&key, make));
  }

  std::string name;
  std::vector<Node> nodes;
  std::vector<TensorRef> values;  // The stand-ins, with all that is known of each value.
  std::vector<int> producers;     // For each value, its node.
  std::vector<int> parameters;    // Outputs of Placeholder nodes.
  std::vector<int> results;
  bool stateful = false;
  int nesting = 0;           // How deep its subgraphs go.
  int64_t nested_nodes = 0;  // Theirs, at any depth.

 private:
  struct Attached;

  Object& FindOrAttach(const void* key, Ref<Object> (*make)()) const;

  mutable std::atomic<const Attached*> attached_ = nullptr;
};

// A graph whose last parameters are bound to the outer tensors that it used.
struct Closure {
  Ref<const Graph> graph;
  std::vector<TensorRef> captures;
};

// The operands of a call to the closure's graph.
TensorPointers WithCaptures(Inputs inputs, const Closure& closure);

// The graph in attribute `i` of `op`, such as a loop's body; null for any other attribute.
const Graph* SubgraphAt(const Op& op, int i);
// Those in all of its attributes.
absl::InlinedVector<const Graph*, 2> Subgraphs(const Op& op);

// Whether the op, or any op in its subgraphs, is stateful.
bool IsStateful(const Op& op);

// For each value, the number of times that a node or the result list names it.
std::vector<int> CountUses(const Graph& graph);

// One node a line, with subgraphs indented below theirs.
std::string ToString(const Graph& graph);

}  // namespace ug

#endif  // UNIGRAD_CORE_GRAPH_GRAPH_H_
