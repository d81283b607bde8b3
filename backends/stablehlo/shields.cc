#include "backends/stablehlo/shields.h"

#include <algorithm>
#include <cmath>

namespace ug::hlo {

Value Hidden(const Value& x) { return Select(Equal(x, x), x, NAN); }

Value Quotient(const Value& x, const Value& y) {
  return IsWhole(x.dtype) ? x / y : Hidden(x) / Select(Equal(x, x), y, x);
}

Value Squared(const Value& x) {
  if (IsFloat(x.dtype) || x.fact.range.exact()) return x * x;
  return x * (x - 1) + x;
}

Value Magnitude(const Value& x) { return IsFloat(x.dtype) ? Abs(x) : Maximum(x, -x); }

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
  const bool alone = l.writer().HasOneElementwiseReader(l.graph(), l.node().outputs[0]);
  return IsWhole(product.dtype) || alone ? product : Hidden(product);
}

}  // namespace ug::hlo
