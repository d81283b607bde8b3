// Works out once the indices and masks that follow from constants alone.

#include <algorithm>

#include "backends/cpu/compiler/passes/passes.h"
#include "core/context/evaluator.h"

namespace ug {
namespace {

// For one value, and for all of a graph's.
constexpr size_t kMostFoldedBytes = 8 << 20, kMostBytesInAll = 64 << 20;

bool MakesIndices(const Graph& graph, const Node& node) {
  const auto is_indices = [&](int id) {
    const Tensor& value = *graph.values[id];
    return (kIndices | DType::kBool).contains(value.dtype()) && value.bytes() <= kMostFoldedBytes;
  };
  return !node.inputs.empty() && !node.op.def().stateful && !node.op.CallsOut() &&
         IsStatic(graph, node) && std::ranges::all_of(node.outputs, is_indices);
}

}  // namespace

StatusOr<GraphRef> FoldIndices(const Graph& graph, Evaluator& evaluator) {
  std::vector<TensorRef> known(graph.values.size());
  size_t bytes = 0;
  for (const Node& node : graph.nodes) {
    const auto is_known = [&](int id) { return known[id] || graph.constant(id) != nullptr; };
    if (!std::ranges::all_of(node.inputs, is_known) || !MakesIndices(graph, node)) continue;
    Outputs operands, values;
    for (const int id : node.inputs)
      operands.push_back(known[id] ? known[id] : graph.constant(id)->Alias());
    // An error belongs to the run, which may never reach this node.
    if (bytes > kMostBytesInAll || !evaluator.Execute(node.op, Borrow(operands), values).ok())
      continue;
    for (int i = 0; i < values.size(); ++i) {
      bytes += values[i]->bytes();
      known[node.outputs[i]] = std::move(values[i]);
    }
  }
  if (bytes == 0) return GraphRef(&graph);
  const auto fold = [&](GraphBuilder& builder, const Node& node, Inputs inputs, Outputs& outputs) {
    // A broadcast, or a table of all pairs, is cheaper to compute again than to read.
    const auto is_smaller = [&](int id) {
      return 16 * graph.values[id]->size() < known[node.outputs[0]]->size();
    };
    if (node.outputs.empty() || !known[node.outputs[0]] || node.op.Is("BroadcastTo") ||
        (node.op.def().elementwise() && std::ranges::all_of(node.inputs, is_smaller))) {
      return builder.Execute(node.op, inputs, outputs);
    }
    for (const int id : node.outputs) outputs.push_back(Tensor::AsLiteral(*known[id]));
    return OkStatus();
  };
  return Rewrite(graph, evaluator, fold);
}

}  // namespace ug
