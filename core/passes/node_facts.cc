#include "core/passes/node_facts.h"

#include <algorithm>
#include <cmath>

namespace ug {

bool IsStatic(const Graph& graph, const Node& node) {
  const auto is_static = [&](int id) { return graph.spec(id).is_static(); };
  return std::ranges::all_of(node.inputs, is_static) &&
         std::ranges::all_of(node.outputs, is_static);
}

std::optional<Layout> StaticLayout(const Graph& graph, const Node& node) {
  const OpDef& def = node.op.def();
  if (!def.views() || !IsStatic(graph, node)) return std::nullopt;
  TensorPointers operands = graph.Tensors(node.inputs);
  for (int i = 1; i < operands.size(); ++i) {
    operands[i] = const_cast<Tensor*>(graph.constant(node.inputs[i]));
    if (operands[i] == nullptr) return std::nullopt;
  }
  const Shape& shape = graph.spec(node.outputs[0]).shape;
  if (def.reshapes() || shape.size() == 0) return Layout{0, StridesOf(shape.dims())};
  return def.locate(node.op, operands, shape);
}

bool HasConstantIndices(const Graph& graph, const Node& node) {
  const int count = static_cast<int>(node.inputs.size());
  for (int i = 0; i < count; ++i) {
    const int id = node.inputs[i];
    if (!node.op.def().InputFor(i, count).differentiable && graph.spec(id).dtype != DType::kBool &&
        graph.constant(id) == nullptr) {
      return false;
    }
  }
  return true;
}

bool CannotFail(const Graph& graph, const Node& node) {
  const OpDef& def = node.op.def();
  if (def.stateful || node.op.CallsOut() || def.indices >= 0 || !IsStatic(graph, node))
    return false;
  // A composite that a runtime keeps may divide or index by any integer.
  const DTypeSet doubtful = def.expand ? kIntegers : def.partial;
  const auto is_doubtful = [&](int id) { return doubtful.contains(graph.spec(id).dtype); };
  return std::ranges::none_of(node.inputs, is_doubtful) && HasConstantIndices(graph, node);
}

double FloatOrNan(const Tensor* constant) {
  const bool one = constant != nullptr && constant->size() == 1 && IsFloat(constant->dtype());
  return one ? constant->FloatAt(0) : NAN;
}

}  // namespace ug
