// Reductions, scans, the positions of extremes, and softmax.

#include <algorithm>

#include "backends/stablehlo/lowering.h"
#include "core/context/registry.h"

namespace ug::hlo {
namespace {

Item OverAxes(Lowering& l) {
  const Value x = l.input(0);
  Dims axes = l.Ints(1);
  for (int64_t& axis : axes) axis = WrapAxis(axis, x.rank());
  std::ranges::sort(axes);
  axes.erase(std::unique(axes.begin(), axes.end()), axes.end());
  return Reshape(Reduce(l.op().def().reduction, x, axes), l.dims());
}

Item PositionOf(Lowering& l, Reduction reduction) {
  const Value x = l.input(0);
  if (x.size() == 0) return l.Zeros();
  const int axis = l.Axis(1, x.rank());
  return FindExtreme(reduction, x, axis, x.dims[axis] < INT32_MAX ? DType::kInt32 : DType::kInt64);
}

// A window as long as the axis, which a compiler knows for a scan.
Item Running(Lowering& l, Reduction reduction) {
  Value x = l.input(0);
  if (x.size() == 0) return x;
  const int axis = l.Axis(1, x.rank());
  const int64_t length = x.dims[axis];
  const bool reverse = l.op().Bool("reverse");
  const Value neutral = NeutralOf(reduction, x);
  const auto along = [&](int64_t amount) { return With(Dims(x.rank(), 0), axis, amount); };
  if (l.op().Bool("exclusive"))
    x = Pad(x, neutral, along(reverse ? -1 : 1), along(reverse ? 1 : -1));
  const std::string padding =
      PairsOf(along(reverse ? 0 : length - 1), along(reverse ? length - 1 : 0));
  return l.builder().Emit(
      "reduce_window", {x, neutral}, x.dtype, x.dims,
      Message("window_dimensions = ", ArrayOf(With(Dims(x.rank(), 1), axis, length)),
              ", padding = ", padding),
      CombiningRegion(reduction, x));
}

// Of each row, with the axis kept.
Value OfRows(Reduction reduction, const Value& x) {
  const int last = x.rank() - 1;
  return Reshape(Reduce(reduction, x, {last}), With(x.dims, last, 1));
}

struct Exponentials {
  explicit Exponentials(const Value& logits)
      : shifted(logits - OfRows(Reduction::kMax, logits)),
        terms(Exp(shifted)),
        sum(OfRows(Reduction::kSum, terms)) {}

  const Value shifted, terms, sum;
};

void SparseCrossEntropy(Lowering& l) {
  const Value logits = l.input(0), labels = l.input(1);
  l.RequireIndices(labels, logits.dims[1]);
  const Exponentials e(logits);
  const Value classes = Iota(l.builder(), labels.dtype, logits.dims, 1);
  const Value hot = Equal(Spread(labels, logits.dims, {0}), classes);
  const Value picked = OfRows(Reduction::kSum, Select(hot, e.shifted, 0));
  l.Output(Reshape(Log(e.sum) - picked, labels.dims));
  const Value probabilities = e.terms / e.sum;
  l.Output(probabilities - Convert(hot, logits.dtype));
}

}  // namespace

void AddReductionRules(RuleTable& rules) {
  for (const OpDef* def : AllOps()) {
    if (def->kind == OpKind::kReduction) rules.Add(def->name, OverAxes);
  }
  rules.Add("ArgMax", [](Lowering& l) { return PositionOf(l, Reduction::kMax); });
  rules.Add("ArgMin", [](Lowering& l) { return PositionOf(l, Reduction::kMin); });
  rules.Add("Cumsum", [](Lowering& l) { return Running(l, Reduction::kSum); });
  rules.Add("Cumprod", [](Lowering& l) { return Running(l, Reduction::kProd); });
  rules.Add("Softmax", [](Lowering& l) {
    const Exponentials e(l.input(0));
    return e.terms / e.sum;
  });
  rules.Add("LogSoftmax", [](Lowering& l) {
    const Exponentials e(l.input(0));
    return e.shifted - Log(e.sum);
  });
  rules.AddMany("SparseSoftmaxCrossEntropyWithLogits", SparseCrossEntropy);
}

}  // namespace ug::hlo
