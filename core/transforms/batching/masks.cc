#include "core/transforms/batching/masks.h"

#include <algorithm>

#include "core/context/algebra.h"

namespace ug {

bool TakesAnyOperands(const Graph& graph) {
  return std::ranges::all_of(graph.nodes, [&](const Node& node) {
    const OpDef& def = node.op.def();
    if (def.source()) return true;
    if (def.elementwise()) return !def.partial.contains(graph.spec(node.inputs[0]).dtype);
    if (!def.moves() && def.kind != OpKind::kReduction) return false;
    const int count = static_cast<int>(node.inputs.size());
    for (int i = 0; i < count; ++i) {
      const bool known = graph.values[node.inputs[i]]->value() != nullptr;
      if (!known && !def.InputFor(i, count).differentiable) return false;
    }
    return def.indices < 0;
  });
}

bool CanStandIn(const Batched& value) {
  return value.shared() || value.places ||
         (value.form == Form::kStacked && value.example.is_static());
}

Expr ChooseExamples(const Expr& mask, const Expr& chosen, const Expr& otherwise, int rank) {
  Dims sizes(rank + 1, 1);
  sizes[0] = -1;
  return Select(rank == 0 ? mask : Reshape(mask, mask.emitter().Ints(sizes)), chosen, otherwise);
}

Expr AnyExample(const Expr& mask) { return Apply<"Any">({mask, mask.emitter().Int(0)}); }

void StandInForTheRest(const Expr& mask, BatchedValues& values) {
  if (mask.shape().size() == 0) return;
  Emitter& e = mask.emitter();
  const Expr first = Apply<"ArgMax">({mask, e.Int(0)});
  const auto replaced = [&](const TensorRef& tensor, int rank) {
    const Expr x(e, tensor), model = GatherV2(StopGradient(x), first, e.Int(0));
    return ChooseExamples(mask, x, model, rank).ref();
  };
  for (Batched& value : values) {
    if (value.places) {
      value.places = replaced(value.places, 1);
    } else if (!value.shared() && value.example.dtype != DType::kVariant) {
      value = {replaced(value.tensor, value.example.shape.rank()), Form::kStacked, value.example};
    }
  }
}

}  // namespace ug
