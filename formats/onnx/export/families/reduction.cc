// Reductions, scans, softmax and matrix products.

#include <numeric>

#include "core/context/registry.h"
#include "formats/onnx/export/lowering.h"

namespace ug::onnx::writing {
namespace {

Value OverAxes(Lowering& l) {
  return Reduce(l.op().def().reduction, l.input(0), Flat(l.indices(1)), l.op().Bool("keep_dims"));
}

Value PositionOfExtreme(Lowering& l) {
  const Reduction reduction = l.op().Is("ArgMax") ? Reduction::kMax : Reduction::kMin;
  return FindExtreme(reduction, l.input(0), static_cast<int>(l.Ints(1)[0]));
}

Value RunningSum(Lowering& l) {
  const Value& x = l.input(0);
  return Emit("CumSum", {x.dtype == DType::kUint64 ? Convert(x, DType::kInt64) : x, l.indices(1)},
              {{"exclusive", l.op().Int("exclusive")}, {"reverse", l.op().Int("reverse")}});
}

// A trip for each factor. In another order a partial product could overflow.
Value RunningProduct(Lowering& l) {
  const int rank = l.Rank(0), axis = l.Axis(1, rank);
  if (l.refused()) return l.input(0);
  const Value &x = l.input(0), length = SizeAt(x, axis), last = length - 1;
  const Value others = Joined({SizesOf(x, 0, axis), SizesOf(x, axis + 1)});
  const auto place = [&](const Value& trip) { return l.op().Bool("reverse") ? last - trip : trip; };
  const auto multiply = [&](const Values& in) {
    const Value next = in[0] + 1, product = in[1] * Gather(x, place(in[0]), axis);
    return Values{next < length, next, product, l.op().Bool("exclusive") ? in[1] : product};
  };
  const Value ones = Broadcasted(ScalarLike(x, 1), others);
  const Value stacked = l.builder().Loop(length > 0.0, {l.Int(0), ones}, multiply)[2];
  Dims order(rank);
  std::iota(order.begin(), order.end(), 0);
  std::rotate(order.begin(), order.begin() + 1, order.begin() + axis + 1);
  return Transpose(Gather(Reshape(stacked, Joined({length, others})), place(Iota(length))), order);
}

// ONNX Runtime's kernel for float64 gives finite numbers beside a NaN.
Value LogSoftmax(const Value& x) {
  if (x.dtype == DType::kFloat32) return Emit("LogSoftmax", {x});
  const Value shifted = x - Reduce(Reduction::kMax, x, -1, true);
  return shifted - Log(Reduce(Reduction::kSum, Exp(shifted), -1, true));
}

void SparseCrossEntropy(Lowering& l) {
  const Value &logits = l.input(0), labels = Unsqueeze(Strict(l.input(1)), {1});
  l.Output(-Flat(Emit("GatherElements", {LogSoftmax(logits), labels}, {{"axis", 1}})));
  const Value hot = Convert(Equal(labels, Iota(SizeAt(logits, 1))), logits.dtype);
  l.Output(Emit("Softmax", {logits}) - hot);
}

Value MatrixProduct(Lowering& l, bool transpose_a, bool transpose_b) {
  const auto operand = [&](int i, bool transposed) {
    if (!transposed) return l.input(i);
    Dims order(l.Rank(i));
    std::iota(order.begin(), order.end(), 0);
    std::swap(order.back(), order[order.size() - 2]);
    return Transpose(l.input(i), order);
  };
  return Emit("MatMul", {operand(0, transpose_a), operand(1, transpose_b)});
}

}  // namespace

void AddReductionRules(RuleTable& rules) {
  for (const OpDef* def : AllOps()) {
    if (def->kind == OpKind::kReduction) rules.Add(def->name, OverAxes);
  }
  for (const char* op : {"ArgMax", "ArgMin"}) rules.Add(op, PositionOfExtreme);
  rules.Add("Cumsum", RunningSum);
  rules.Add("Cumprod", RunningProduct);
  rules.Add("Softmax", [](const Value& x) { return Emit("Softmax", {x}); });
  rules.Add("LogSoftmax", LogSoftmax);
  rules.AddMany("SparseSoftmaxCrossEntropyWithLogits", SparseCrossEntropy);
  rules.Add("MatMul", [](Lowering& l) {
    return MatrixProduct(l, l.op().Bool("transpose_a"), l.op().Bool("transpose_b"));
  });
  rules.Add("BatchMatMulV2", [](Lowering& l) {
    return MatrixProduct(l, l.op().Bool("adj_x"), l.op().Bool("adj_y"));
  });
  for (const char* op :
       {"Cholesky", "Lu", "MatrixTriangularSolve", "Qr", "SelfAdjointEigV2", "Svd"}) {
    rules.Leave(op, "ONNX has no factorisations or solvers");
  }
}

}  // namespace ug::onnx::writing
