#include "backends/cpu/compiler/node_facts.h"

namespace ug {

cpu::Primitive PrimitiveOf(const Graph& graph, const Node& node) {
  if (!node.op.def().elementwise()) return {};
  // SelectV2's first input is its condition; the last always has the operands' dtype.
  const DType dtype = graph.spec(node.inputs.back()).dtype;
  return node.op.Is("Cast") ? cpu::FindCast(dtype, graph.spec(node.outputs[0]).dtype)
                            : cpu::FindPrimitive(node.op.type(), dtype);
}

}  // namespace ug
