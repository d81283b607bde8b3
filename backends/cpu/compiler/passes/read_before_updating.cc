// An update works in place only if nothing reads the old array afterwards. A view reads it for as
// long as the view lives, so a small one is copied out.

#include <set>

#include "backends/cpu/compiler/passes/passes.h"
#include "backends/cpu/compiler/step.h"
#include "core/context/algebra.h"
#include "core/graph/update_order.h"

namespace ug {
namespace {

// What the arrays that a loop updates are known by. A view may outlive its trip, or leave a branch,
// so inside a loop any array of their dtype and size counts as updated.
using Footprint = std::pair<DType, int64_t>;
using Footprints = std::set<Footprint>;

Footprint FootprintOf(const TensorSpec& spec) {
  return {spec.dtype, spec.is_static() ? spec.shape.size() : kUnknown};
}

// `uses` counts those of each value.
bool Updates(const Graph& graph, const std::vector<int>& uses, const Node& node, int i) {
  if (!IsWorthUpdatingInPlace(graph.spec(node.inputs[i]))) return false;
  if (const Step* step = StepOf(node.op)) return step->updates && i == 0;
  if (node.op.Is("_ScalarLoop")) return uses[node.outputs[i]] > 0;
  return MayUpdate(graph, node, i);
}

bool IsView(const Node& node) { return node.op.def().views(); }

// Whether the node is a view that may have at most half the elements of its input.
bool IsSmallView(const Graph& graph, const Node& node) {
  // Only slices have both a beginning and an extent.
  if (!IsView(node) || node.inputs.size() < 3) return false;
  const TensorSpec& whole = graph.spec(node.inputs[0]);
  const TensorSpec& part = graph.spec(node.outputs[0]);
  return part.shape.rank() < kMaxRank &&
         (!whole.is_static() || !part.is_static() || 2 * part.shape.size() <= whole.shape.size());
}

// `in_loops` is null outside any loop. Otherwise it holds what the graphs around this one update.
StatusOr<GraphRef> Prepare(const Graph& graph, Evaluator& evaluator, const Footprints* in_loops) {
  const std::vector<int> uses = CountUses(graph);
  Footprints footprints = in_loops != nullptr ? *in_loops : Footprints();
  std::vector<int> storage(graph.values.size());
  std::vector<bool> updated(graph.values.size());
  bool has_work = false;
  for (const Node& node : graph.nodes) {
    for (const int id : node.outputs) storage[id] = IsView(node) ? storage[node.inputs[0]] : id;
    for (int i = 0; i < node.inputs.size(); ++i) {
      if (!Updates(graph, uses, node, i)) continue;
      has_work = updated[storage[node.inputs[i]]] = true;
      if (in_loops != nullptr) footprints.insert(FootprintOf(graph.spec(node.inputs[i])));
    }
    has_work = has_work || IsControlFlow(node.op);
  }
  if (!has_work && footprints.empty()) return GraphRef(&graph);

  const auto rewrite = [&](GraphBuilder& builder, const Node& node, Inputs inputs,
                           Outputs& outputs) -> Status {
    const bool looping = in_loops != nullptr || node.op.Is(OpKind::kLoop);
    const auto prepare = [&](const Graph& inner) {
      return Prepare(inner, evaluator, looping ? &footprints : nullptr);
    };
    UG_ASSIGN_OR_RETURN(const Op op, MapSubgraphs(node.op, prepare));
    UG_RETURN_IF_ERROR(builder.Execute(op, inputs, outputs));
    if (!IsSmallView(graph, node)) return OkStatus();
    const int source = storage[node.inputs[0]];
    if (!updated[source] && !footprints.contains(FootprintOf(graph.spec(source))))
      return OkStatus();
    // Pack writes its result out, and no later pass sees through it.
    Emitter e(builder);
    outputs[0] =
        Apply<"Squeeze">({Apply<"Pack">({Expr(e, outputs[0])})}, {{"squeeze_dims", Dims{0}}}).ref();
    return e.status();
  };
  UG_ASSIGN_OR_RETURN(const GraphRef copied, Rewrite(graph, evaluator, rewrite));
  const std::vector<int> new_uses = CountUses(*copied);
  return WithReadsFirst(
      *copied, [&](const Node& node, int i) { return Updates(*copied, new_uses, node, i); },
      IsView);
}

}  // namespace

StatusOr<GraphRef> ReadBeforeUpdating(const Graph& graph, Evaluator& evaluator) {
  return Prepare(graph, evaluator, nullptr);
}

}  // namespace ug
