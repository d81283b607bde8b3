#include <numeric>
#include <string_view>

#include "absl/hash/hash.h"
#include "core/passes/passes.h"
#include "core/tensor/hash_map.h"

namespace ug {
namespace {

// Larger constants are shared only if they are the same tensor.
constexpr size_t kMostComparedBytes = 32 << 10;

// An operand: a value of the new graph, or a constant, which compares by its elements.
struct OperandKey {
  TensorRef tensor;

  bool by_value() const {
    return tensor->trace() == nullptr && tensor->bytes() <= kMostComparedBytes;
  }
  std::string_view bytes() const { return {tensor->data<char>(), tensor->bytes()}; }

  friend bool operator==(const OperandKey& a, const OperandKey& b) {
    return a.tensor == b.tensor || (a.by_value() && b.by_value() &&
                                    a.tensor->spec() == b.tensor->spec() && a.bytes() == b.bytes());
  }
  template <typename H>
  friend H AbslHashValue(H state, const OperandKey& key) {
    return key.by_value() ? H::combine(std::move(state), key.bytes())
                          : H::combine(std::move(state), key.tensor.get());
  }
};

struct NodeKey {
  const Op* op;
  absl::InlinedVector<OperandKey, 3> operands;

  friend bool operator==(const NodeKey& a, const NodeKey& b) {
    return a.op->SameAs(*b.op) && a.operands == b.operands;
  }
  template <typename H>
  friend H AbslHashValue(H state, const NodeKey& key) {
    for (int i = 0; i < key.op->def().attrs.size(); ++i)
      state = H::combine(std::move(state), key.op->attr_at(i).Int());
    return H::combine(std::move(state), key.op->def().hash, key.operands);
  }
};

}  // namespace

std::vector<int> FirstEqualValues(const Graph& graph) {
  std::vector<int> first(graph.values.size());
  std::iota(first.begin(), first.end(), 0);
  HashMap<NodeKey, const Node*> seen;
  for (const Node& node : graph.nodes) {
    if (node.inputs.empty() || node.op.def().stateful || node.op.CallsOut()) continue;
    if (node.op.def().transparent()) {
      first[node.outputs[0]] = first[node.inputs[0]];
      continue;
    }
    NodeKey key{&node.op};
    for (const int id : node.inputs) {
      const Tensor* constant = graph.constant(id);
      key.operands.push_back({constant != nullptr ? constant->Alias() : graph.values[first[id]]});
    }
    const Node& earliest = *seen.try_emplace(std::move(key), &node).first->second;
    for (int i = 0; i < node.outputs.size(); ++i) first[node.outputs[i]] = earliest.outputs[i];
  }
  return first;
}

StatusOr<GraphRef> ShareSubexpressions(const Graph& graph, Evaluator& evaluator) {
  HashMap<NodeKey, int> seen;
  const auto share = [&](GraphBuilder& builder, const Node& node, Inputs inputs,
                         Outputs& outputs) -> Status {
    if (IsStateful(node.op) || IsControlFlow(node.op))
      return builder.Execute(node.op, inputs, outputs);
    NodeKey key{&node.op};
    for (Tensor* input : inputs) key.operands.push_back({TensorRef(input)});
    // x * y and y * x are one.
    if (node.op.def().commutative && inputs[0]->index() > inputs[1]->index()) {
      std::swap(key.operands[0], key.operands[1]);
    }
    const Graph& shared = builder.graph();
    const auto [entry, fresh] = seen.try_emplace(std::move(key));
    if (fresh) {
      UG_RETURN_IF_ERROR(builder.Execute(node.op, inputs, outputs));
      entry->second = static_cast<int>(shared.nodes.size()) - 1;
    } else {
      for (const int id : shared.nodes[entry->second].outputs) outputs.push_back(shared.values[id]);
    }
    return OkStatus();
  };
  UG_ASSIGN_OR_RETURN(const GraphRef shared, Rewrite(graph, evaluator, share));
  return ShareFactorisations(*shared, evaluator);
}

}  // namespace ug
