// Batching the ops that work along axes, or move elements in a fixed pattern.

#include "core/ops/batching/operands.h"
#include "core/ops/batching/rules.h"
#include "core/ops/geometry/sizes.h"

namespace ug {
namespace {

bool HoldsData(Batching& b, int i) {
  return b.op().def().InputFor(i, b.num_inputs()).differentiable || IsInexact(b.input(i).dtype());
}

// The inputs with the data stacked. Empty if any other is batched.
std::vector<Expr> WithDataStacked(Batching& b) {
  for (int i = 0; i < b.num_inputs(); ++i) {
    if (b.batched(i) && !HoldsData(b, i)) return {};
  }
  std::vector<Expr> inputs(b.num_inputs());
  for (int i = 0; i < b.num_inputs(); ++i) inputs[i] = HoldsData(b, i) ? b.Stacked(i) : b.input(i);
  return inputs;
}

// The inputs with zeros like one example for each batched one. A plan keeps only their shapes.
std::vector<Expr> WithBlankExamples(Batching& b) {
  std::vector<Expr> inputs(b.num_inputs());
  for (int i = 0; i < b.num_inputs(); ++i) {
    inputs[i] = b.batched(i) ? Fill(b.Sizes(i), ScalarLike(b.input(i), 0)) : b.input(i);
  }
  return inputs;
}

Op WithAxisBehindBatch(Op op) {
  const int64_t axis = op.Int("axis");
  return op.Set("axis", axis < 0 ? axis : axis + 1);
}

}  // namespace

void BatchAlong(Batching& b, int axes) {
  std::vector<Expr> inputs = WithDataStacked(b);
  if (inputs.empty()) return b.Decline();
  Expr& named = inputs[WrapAxis(axes, b.num_inputs())];
  named = BehindBatch(named);
  b.Run(b.op(), inputs);
}

void BatchAlongAttribute(Batching& b) {
  const std::vector<Expr> inputs = WithDataStacked(b);
  inputs.empty() ? b.Decline() : b.Run(WithAxisBehindBatch(b.op()), inputs);
}

void BatchByShape(Batching& b) {
  if (b.input().dtype() == DType::kVariant) return BatchListOp(b);
  b.Run(b.op(), WithBlankExamples(b), Form::kShared);
}

void BatchPassingOn(Batching& b) {
  std::vector<Expr> inputs(b.num_inputs());
  for (int i = 0; i < b.num_inputs(); ++i) inputs[i] = b.input(i);
  b.Run(b.op(), inputs);
  for (size_t k = 0; k < b.results().size(); ++k) b.results()[k].form = b.operands()[k].form;
}

void BatchReshape(Batching& b) {
  if (AnyBatched(b, 1, b.num_inputs() - 1)) return b.Decline();
  const Expr sizes = b.output_shape().known()
                         ? b.Ints(b.output_shape().dims())
                         : ShapeOf(b.Apply(b.op(), OperandsOf(WithBlankExamples(b))));
  b.Output(Reshape(b.input(), b.batch().InFront(sizes)));
}

void BatchBroadcast(Batching& b) {
  const int value = HoldsData(b, 0) ? 0 : 1;
  if (b.batched(1 - value) || !b.output_shape().ranked()) return b.Decline();
  b.Output(BroadcastTo(b.Aligned(value, b.output_shape().rank()),
                       b.batch().InFront(b.input(1 - value))));
}

void BatchTranspose(Batching& b) {
  if (b.batched(1)) return b.Decline();
  b.Run(b.op(), {b.input(), Prepended(0, BehindBatch(b.input(1)))});
}

void BatchTile(Batching& b) {
  b.batched(1) ? b.Decline() : b.Run(b.op(), {b.input(), Prepended(1, b.input(1))});
}

void BatchPad(Batching& b) {
  if (AnyBatched(b, 1, b.num_inputs() - 1)) return b.Decline();
  const Expr given = b.input(1);
  const std::optional<Dims> known = given.Ints();
  std::vector<Expr> inputs = {b.input(), known ? b.Ints(Join({0, 0}, *known), {b.rank(0) + 1, 2})
                                               : Pad(given, b.Ints({1, 0, 0, 0}, {2, 2}))};
  if (b.num_inputs() > 2) inputs.push_back(b.input(2));
  b.Run(b.op(), inputs);
}

void BatchOneHot(Batching& b) {
  if (b.batched(1)) return b.Decline();
  if (!AnyBatched(b, 2, 3)) {
    return b.Run(WithAxisBehindBatch(b.op()), {b.input(0), b.input(1), b.input(2), b.input(3)});
  }
  Expansion& e = b.Rewrite();
  const Expr hot = e.Apply(
      b.op(), {e.input(0), e.input(1), e.Scalar(1, DType::kBool), e.Scalar(0, DType::kBool)});
  e.Output(Select(hot, e.input(2), e.input(3)));
}

}  // namespace ug
