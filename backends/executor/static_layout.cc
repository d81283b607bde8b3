#include "backends/executor/static_layout.h"

#include "backends/executor/rewrite.h"

namespace ug {

std::optional<Layout> StaticLayout(const Graph& graph, const Node& node) {
  const Kernel* kernel = KernelTable::Get().Find(node.op.def());
  if (kernel == nullptr || (!kernel->reshapes && kernel->locate == nullptr) ||
      !IsStatic(graph, node)) {
    return std::nullopt;
  }
  TensorPointers operands = graph.Tensors(node.inputs);
  for (int i = 1; i < operands.size(); ++i) {
    operands[i] = const_cast<Tensor*>(graph.constant(node.inputs[i]));
    if (operands[i] == nullptr) return std::nullopt;
  }
  const Shape& shape = graph.spec(node.outputs[0]).shape;
  if (kernel->reshapes || shape.size() == 0) return Layout{0, StridesOf(shape.dims())};
  return kernel->locate(node.op, operands, shape);
}

}  // namespace ug
