// Reductions, scans, sorting, softmax and losses.

#include "formats/onnx/import/axes.h"

namespace ug::onnx::reader {
namespace {

// For an op that takes only floats.
Expr AsFloat(const Expr& x) { return IsFloat(x.dtype()) ? x : Cast(x, DType::kFloat64); }

template <OpName name>
Expr Reduce(Translation& t, const Expr& x) {
  const bool keep = t.Flag("keepdims", true);
  t.Expect(t.input().dtype(), keep ? x.rank() : kUnknown);
  Expr axes = t.has(1) ? t.integers(1) : t.Ints(t.IntsAttr("axes"));
  if (!t.Flag("noop_with_empty_axes") && t.Size(axes, 0) == 0) axes = Iota(RankOf(x));
  return Apply<name>({x, axes}, {{"keep_dims", keep}});
}

template <OpName name>
Expr ReduceInput(Translation& t) {
  return Reduce<name>(t, t.input());
}

template <OpName name>
Expr ReduceAsFloat(Translation& t) {
  return Cast(Reduce<name>(t, AsFloat(t.input())), t.input().dtype());
}

template <OpName of_numbers, OpName of_bools>
Expr ReduceToExtreme(Translation& t) {
  return t.input().dtype() == DType::kBool ? ReduceInput<of_bools>(t) : ReduceInput<of_numbers>(t);
}

Expr ReduceL1Rule(Translation& t) {
  return Reduce<"Sum">(t, kUnsigned.contains(t.input().dtype()) ? t.input() : Abs(t.input()));
}

template <OpName name>
Expr PositionOfExtreme(Translation& t) {
  const Expr x = t.input(), axis = t.Int(t.AxisAttr(t.input()));
  const Expr position = t.Flag("select_last_index")
                            ? SizeAt(x, t.AxisAttr(t.input())) - 1 -
                                  Apply<name>({Apply<"ReverseV2">({x, Vector({axis})}), axis})
                            : Apply<name>({x, axis});
  return t.Flag("keepdims", true) ? ExpandDims(position, axis) : position;
}

template <OpName name>
Expr Running(Translation& t) {
  return Apply<name>({t.input(0), t.scalar(1)},
                     {{"exclusive", t.Flag("exclusive")}, {"reverse", t.Flag("reverse")}});
}

void TopKRule(Translation& t) {
  t.Expect(t.input().dtype());
  t.Expect(DType::kInt64);
  const int64_t axis = t.IntAttr("axis", -1);
  // It reverses the order, and is its own inverse.
  const auto ordered = [&](const Expr& x) {
    return t.Flag("largest", true) ? x : IsFloat(x.dtype()) ? -x : Apply<"Invert">({x});
  };
  const Expr k = t.opset() < 10 ? t.Int(t.IntAttr("k")) : t.scalar(1);
  const Exprs top = ApplyN<"TopKV2">(2, {ordered(Moved(t, t.input(), axis, -1)), k},
                                     {{"index_type", DType::kInt64}});
  t.OutputAll({Moved(t, ordered(top[0]), -1, axis), Moved(t, top[1], -1, axis)});
}

// Applies an op of the last axis. Before opset 13 a row was all the axes from `axis` on.
template <Expr (*kOfRows)(const Expr&)>
Expr OnRows(Translation& t) {
  const Expr x = t.input();
  const int64_t given = t.IntAttr("axis", t.opset() < 13 ? 1 : -1);
  if (given == -1 || t.Axis(given, x) == x.rank() - 1) return kOfRows(x);
  if (t.opset() >= 13) return Moved(t, kOfRows(Moved(t, x, given, -1)), -1, given);
  const Expr axis = t.Int(t.Axis(given, x));
  return ReshapeLike(kOfRows(Shaped(x, {Extent(x, t.Int(0), axis), Extent(x, axis, RankOf(x))})),
                     x);
}

Expr SoftmaxOfRows(const Expr& x) { return Apply<"Softmax">({x}); }
Expr LogSoftmaxOfRows(const Expr& x) { return Apply<"LogSoftmax">({x}); }
Expr HardmaxOfRows(const Expr& x) {
  const Expr first = Apply<"ArgMax">({x, x.emitter().Int(-1)});
  return Cast(Equal(Trailed(first, 1), Iota(SizeAt(x, -1))), x.dtype());
}

// The loss for input 1, of log probabilities that have the classes last.
Expr LikelihoodLoss(Translation& t, const Expr& logs) {
  const Expr given = AsIndex(t.input(1)), zero = ScalarLike(logs, 0);
  const int last = t.Rank(logs) - 1;
  t.Rank(given, last, last);
  const Expr ignored = t.HasAttr("ignore_index") ? Equal(given, t.Int(t.IntAttr("ignore_index")))
                                                 : t.Scalar(0, DType::kBool);
  const Expr labels = Select(ignored, t.Int(0), given);
  const Expr weights = t.has(2) ? GatherV2(t.input(2), labels, t.Int(0)) : ScalarLike(logs, 1);
  const Expr picked = Apply<"GatherV2">({logs, labels, t.Int(last)}, {{"batch_dims", last}});
  Expr losses = Select(ignored, zero, -picked * weights);
  const std::string_view reduction = t.Choice("reduction", {"mean", "sum", "none"});
  if (reduction == "none") return losses;
  const Dims all = AxesIn(0, last);
  Expr total = Over<"Sum">(losses, all);
  if (reduction == "sum") return total;
  return total / Over<"Sum">(BroadcastTo(Select(ignored, zero, weights), ShapeOf(losses)), all);
}

void SoftmaxCrossEntropyRule(Translation& t) {
  const Expr logs = LogSoftmaxOfRows(Moved(t, t.input(), 1, -1));
  t.OutputAll({LikelihoodLoss(t, logs), Moved(t, logs, -1, 1)});
}

}  // namespace

void AddReductionRules(Rules& rules) {
  rules.Add("ReduceSum", ReduceInput<"Sum">);
  rules.Add("ReduceMean", ReduceInput<"Mean">);
  rules.Add("ReduceProd", ReduceInput<"Prod">);
  rules.Add("ReduceMax", ReduceToExtreme<"Max", "Any">);
  rules.Add("ReduceMin", ReduceToExtreme<"Min", "All">);
  rules.Add("ReduceL1", ReduceL1Rule);
  rules.Add("ReduceL2", ReduceAsFloat<"EuclideanNorm">);
  rules.Add("ReduceLogSumExp", ReduceAsFloat<"LogSumExp">);
  rules.Add("ReduceSumSquare", [](Translation& t) { return Reduce<"Sum">(t, Square(t.input())); })
      .Widens();
  rules
      .Add("ReduceLogSum",
           [](Translation& t) {
             return Cast(Log(AsFloat(ReduceInput<"Sum">(t))), t.input().dtype());
           })
      .Widens();

  rules.Add("ArgMax", PositionOfExtreme<"ArgMax">);
  rules.Add("ArgMin", PositionOfExtreme<"ArgMin">);
  rules.Add("CumSum", Running<"Cumsum">);
  rules.Add("CumProd", Running<"Cumprod">);
  rules.Add("TopK", TopKRule);

  rules.Add("Softmax", OnRows<SoftmaxOfRows>);
  rules.Add("LogSoftmax", OnRows<LogSoftmaxOfRows>);
  rules.Add("Hardmax", OnRows<HardmaxOfRows>);
  rules
      .Add("NegativeLogLikelihoodLoss",
           [](Translation& t) { return LikelihoodLoss(t, Moved(t, t.input(), 1, -1)); })
      .Widens()
      .Fixed({2});
  rules.Add("SoftmaxCrossEntropyLoss", SoftmaxCrossEntropyRule).Widens().Fixed({2});
}

}  // namespace ug::onnx::reader
