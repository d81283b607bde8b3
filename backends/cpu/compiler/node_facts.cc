#include "backends/cpu/compiler/node_facts.h"

#include "core/passes/rewrite.h"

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

cpu::Primitive PrimitiveOf(const Graph& graph, const Node& node) {
  if (!node.op.def().elementwise) return {};
  // SelectV2's first input is its condition; the last always has the operands' dtype.
  const DType dtype = graph.spec(node.inputs.back()).dtype;
  return node.op.Is("Cast") ? cpu::FindCast(dtype, graph.spec(node.outputs[0]).dtype)
                            : cpu::FindPrimitive(node.op.type(), dtype);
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

}  // namespace ug
