#include "backends/cpu/compiler/passes/passes.h"
#include "backends/cpu/kernels/kernel.h"
#include "core/context/narrow.h"

namespace ug {
namespace {

DTypeSet LackedBy(const Op& op) {
  const Kernel* kernel = KernelTable::Get().Find(op.def());
  return kernel != nullptr ? kernel->Lacks(op.def()) : DTypeSet();
}

bool HoldsNarrowOp(const Graph& graph) {
  return std::ranges::any_of(graph.nodes, [&](const Node& node) {
    for (int i = 0; IsControlFlow(node.op) && i < node.op.def().attrs.size(); ++i) {
      const Graph* inner = SubgraphAt(node.op, i);
      if (inner != nullptr && HoldsNarrowOp(*inner)) return true;
    }
    return HasAny(graph.Tensors(node.inputs), LackedBy(node.op));
  });
}

StatusOr<GraphRef> Widen(const Graph& graph, Evaluator& evaluator) {
  const auto widen = [](GraphBuilder& builder, const Node& node, Inputs inputs, Outputs& outputs) {
    if (!HasAny(inputs, LackedBy(node.op))) return builder.Execute(node.op, inputs, outputs);
    return ExecuteWidened(LackedBy(node.op), node.op, inputs, outputs,
                          [&](const Op& step, Inputs in, Outputs& out) {
                            return EmitSimplified(builder, step, in, out);
                          });
  };
  return Rewrite(graph, evaluator, widen);
}

}  // namespace

StatusOr<GraphRef> WidenNarrowOps(const Graph& graph, Evaluator& evaluator) {
  GraphRef result(&graph);
  if (!HoldsNarrowOp(graph)) return result;
  // A value is then cast once, however many ops or trips read it.
  for (const Pass pass :
       {Everywhere<Widen>, IfControlFlow<HoistInvariants>, Everywhere<ShareSubexpressions>}) {
    UG_ASSIGN_OR_RETURN(result, pass(*result, evaluator));
  }
  return result;
}

}  // namespace ug
