#include <algorithm>
#include <utility>

#include "core/passes/passes.h"
#include "core/tensor/hash_map.h"

namespace ug {
namespace {

bool FindsSpectrum(const Op& op) { return op.Is("SelfAdjointEigV2") || op.Is("Svd"); }
bool FindsVectors(const Op& op) { return op.Bool("compute_v") || op.Bool("compute_uv"); }

}  // namespace

StatusOr<GraphRef> ShareFactorisations(const Graph& graph, Evaluator& evaluator) {
  struct Whole {
    const Node* node;
    Outputs outputs = {};  // Once it has been emitted.
  };
  HashMap<std::pair<const OpDef*, int>, Whole> wholes;
  for (const Node& node : graph.nodes) {
    if (!FindsSpectrum(node.op) || !FindsVectors(node.op)) continue;
    wholes.try_emplace({&node.op.def(), node.inputs[0]}, Whole{&node});
  }
  const auto whole_for = [&](const Node& node) -> Whole* {
    if (!FindsSpectrum(node.op)) return nullptr;
    const auto found = wholes.find({&node.op.def(), node.inputs[0]});
    return found == wholes.end() ? nullptr : &found->second;
  };
  const auto is_spare = [&](const Node& node) { return whole_for(node) && !FindsVectors(node.op); };
  if (std::ranges::none_of(graph.nodes, is_spare)) return GraphRef(&graph);

  const auto share = [&](GraphBuilder& builder, const Node& node, Inputs inputs,
                         Outputs& outputs) -> Status {
    Whole* whole = whole_for(node);
    if (whole != nullptr && whole->outputs.empty()) {
      UG_RETURN_IF_ERROR(builder.Execute(whole->node->op, inputs, whole->outputs));
    }
    if (whole != nullptr && whole->node->op.SameAs(node.op)) {
      outputs = whole->outputs;
      return OkStatus();
    }
    // A spare node is dead afterwards, unless its empty vectors are read.
    UG_RETURN_IF_ERROR(builder.Execute(node.op, inputs, outputs));
    if (is_spare(node)) outputs[0] = whole->outputs[0];
    return OkStatus();
  };
  return Rewrite(graph, evaluator, share);
}

}  // namespace ug
