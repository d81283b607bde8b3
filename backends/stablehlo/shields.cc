#include "backends/stablehlo/shields.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace ug::hlo {
namespace {

// Whether value `id` depends on `target`, or on what that is a view of.
bool IsMadeFrom(const Graph& graph, int id, int target) {
  while (graph.producer(target).op.def().views()) target = graph.producer(target).inputs[0];
  // A value has a higher number than those that it is made from.
  std::set<int> pending = {id};
  while (!pending.empty() && *pending.rbegin() > target) {
    const Node& maker = graph.producer(pending.extract(std::prev(pending.end())).value());
    pending.insert(maker.inputs.begin(), maker.inputs.end());
  }
  return pending.contains(target);
}

}  // namespace

Value Hidden(const Value& x) { return Select(Equal(x, x), x, NAN); }

Value Quotient(const Value& x, const Value& y) {
  return IsWhole(x.dtype) ? x / y : Hidden(x) / Select(Equal(x, x), y, x);
}

Value Squared(const Value& x) {
  if (IsFloat(x.dtype) || x.fact.range.exact()) return x * x;
  return x * (x - 1) + x;
}

Value Magnitude(const Value& x) { return IsFloat(x.dtype) ? Abs(x) : Maximum(x, -x); }

Value Finished(const Lowering& l, int i, const Value& update) {
  const ValueIds& inputs = l.node().inputs;
  if (l.writer().options().gpu || update.size() <= 1 ||
      !IsMadeFrom(l.graph(), inputs[i], inputs[0])) {
    return update;
  }
  Builder& builder = l.builder();
  const std::string never = builder.Region({update}, [](const Values& in) {
    const Value first =
        Convert(Reshape(SliceAlong(Reshape(in[0], {in[0].size()}), 0, 0, 1), {}), DType::kFloat32);
    const Value negative = first < 0;
    return Values{negative & (first > 1)};
  });
  const std::string change = builder.Region({update}, [](const Values& in) {
    return Values{Filled(*in[0].builder, in[0].dtype, in[0].dims, 0)};
  });
  return builder.Emit("while", {update}, update.dtype, update.dims, "", never + ", " + change);
}

Value Unmerged(const Lowering& l, int i) {
  const Graph& graph = l.graph();
  const Node& maker = graph.producer(l.node().inputs[i]);
  const auto adds = [](const Op& op) { return op.Is("AddV2") || op.Is("Sub"); };
  const auto has_constant = [&](const Node& node) {
    return std::ranges::any_of(node.inputs,
                               [&](int id) { return graph.values[id]->value() != nullptr; });
  };
  const bool merges = adds(l.op()) ? adds(maker.op) && has_constant(l.node()) : maker.op.Is("Mul");
  const Value x = l.input(i);
  return IsFloat(x.dtype) && merges && has_constant(maker) ? Hidden(x) : x;
}

Value RoundedOnce(const Lowering& l, const Value& product) {
  // A product rounds its factors. And XLA tends to store a hidden value that has several readers,
  // where it would have computed a bare one again.
  const Writer::Readers readers = l.writer().ReadersOf(l.graph(), l.node().outputs[0]);
  const bool alike = readers.count <= 1 || readers.all_products;
  return IsWhole(product.dtype) || alike ? product : Hidden(product);
}

}  // namespace ug::hlo
