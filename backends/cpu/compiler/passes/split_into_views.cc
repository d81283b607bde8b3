// The parts of a split are slices, which cost nothing where they are dense, and which a fused loop
// can read where they are.

#include <algorithm>

#include "backends/cpu/compiler/passes/passes.h"
#include "core/context/algebra.h"

namespace ug {
namespace {

bool IsStaticSplit(const Graph& graph, const Node& node) {
  // Many parts are copied sooner in one go.
  constexpr size_t kMostParts = 8;
  return (node.op.Is("Split") || node.op.Is("SplitV") || node.op.Is("Unpack")) &&
         node.outputs.size() <= kMostParts && IsStatic(graph, node) &&
         HasConstantIndices(graph, node);
}

}  // namespace

StatusOr<GraphRef> SplitIntoViews(const Graph& graph, Evaluator& evaluator) {
  const auto is_split = [&](const Node& node) { return IsStaticSplit(graph, node); };
  if (std::ranges::none_of(graph.nodes, is_split)) return GraphRef(&graph);
  const auto rewrite = [&](GraphBuilder& builder, const Node& node, Inputs inputs,
                           Outputs& outputs) {
    if (!is_split(node)) return builder.Execute(node.op, inputs, outputs);
    Emitter e(builder);
    const bool unpacks = node.op.Is("Unpack"), axis_first = node.op.Is("Split");
    const Expr whole(e, inputs[axis_first]);
    const int64_t named = unpacks ? node.op.Int("axis") : inputs[axis_first ? 0 : 2]->IntAt(0);
    const int64_t axis = (named + whole.rank()) % whole.rank();
    Dims begin(whole.rank()), size = whole.shape().dims();
    for (const int id : node.outputs) {
      const Shape& shape = graph.spec(id).shape;
      size[axis] = unpacks ? 1 : shape[axis];
      const Expr part = Slice(whole, e.Ints(begin), e.Ints(size));
      outputs.push_back((unpacks ? Reshape(part, e.Ints(shape.dims())) : part).ref());
      begin[axis] += size[axis];
    }
    return e.status();
  };
  return Rewrite(graph, evaluator, rewrite);
}

}  // namespace ug
