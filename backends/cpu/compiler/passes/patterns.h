// For passes that find chains of nodes and put one step in the place of each.

#ifndef UNIGRAD_BACKENDS_CPU_COMPILER_PASSES_PATTERNS_H_
#define UNIGRAD_BACKENDS_CPU_COMPILER_PASSES_PATTERNS_H_

#include <vector>

#include "backends/cpu/compiler/step.h"
#include "core/ops/geometry/strided_slice.h"
#include "core/passes/rewrite.h"
#include "core/tensor/hash_map.h"

namespace ug {

class Patterns {
 public:
  explicit Patterns(const Graph& graph);

  // The live nodes of these types that compute floats, from and to static shapes with elements.
  std::vector<const Node*> Find(std::initializer_list<Name> types) const;

  // How often live nodes and the results name the value.
  int Uses(int value) const { return uses_[value]; }

  // The node that a chain ending in `node` may grow into: the only reader of its first output,
  // which is no result. It is static too, and in no other chain. Otherwise null.
  const Node* Next(const Node& node) const;

  // Whether a chain has grown into this live node. To read what lies behind it would keep the chain
  // alive beside its step.
  bool IsTaken(const Node& node) const { return !available_[IndexOf(node)]; }

  // Computes the one output of the chain from `first` to `last` with `step`. The inputs are inputs
  // of `last` or of earlier nodes.
  void Replace(const Node& first, const Node& last, Ref<const Step> step, ValueIds inputs);

  // The graph with the replacements. The nodes that they stand for are still there, but dead.
  StatusOr<GraphRef> Finish(Evaluator& evaluator) const;

 private:
  struct Replacement {
    Ref<const Step> step;
    ValueIds inputs;
  };

  int IndexOf(const Node& node) const { return static_cast<int>(&node - graph_.nodes.data()); }

  const Graph& graph_;
  std::vector<bool> available_;  // For each node: live, and in no chain.
  std::vector<int> uses_;
  std::vector<const Node*> readers_;  // For each value, the last live one.
  HashMap<const Node*, Replacement> replacements_;
};

// The input of a binary node that is not `value`.
inline int OtherInput(const Node& node, int value) { return node.inputs[node.inputs[0] == value]; }

// The value g, if `value` is base[view] + g; otherwise kNoValue.
int AddendTo(const Graph& graph, int value, int base, const SliceView& view);

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_CPU_COMPILER_PASSES_PATTERNS_H_
