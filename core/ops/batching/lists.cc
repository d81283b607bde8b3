// Batching the ops on lists. A stacked list has one length, and stacked elements.

#include "core/ops/batching/operands.h"
#include "core/ops/batching/rules.h"
#include "core/ops/geometry/vectors.h"

namespace ug {
namespace {

// Empty if an index or a size differs by example, since the lists then may too.
std::vector<Expr> ListOperands(Batching& b) {
  const auto declared = [&](int i) -> const InputDef& {
    return b.op().def().InputFor(i, b.num_inputs());
  };
  for (int i = 0; i < b.num_inputs(); ++i) {
    if (b.batched(i) && !declared(i).differentiable && b.input(i).dtype() != DType::kVariant) {
      return {};
    }
  }
  std::vector<Expr> inputs(b.num_inputs());
  for (int i = 0; i < b.num_inputs(); ++i) {
    if (declared(i).name == "element_shape" && b.rank(i) == 1) {
      inputs[i] = IntsAs(b.batch().InFront(b.input(i)), DType::kInt32);
    } else {
      inputs[i] = declared(i).differentiable ? b.Stacked(i) : b.input(i);
    }
  }
  return inputs;
}

}  // namespace

void BatchListOp(Batching& b) {
  const std::vector<Expr> inputs = ListOperands(b);
  if (inputs.empty()) return b.Decline();
  const bool counts = b.op().def().not_differentiable && b.inferred()[0].spec.is_static();
  b.Run(b.op(), inputs, counts ? Form::kShared : Form::kStacked);
}

void BatchListStack(Batching& b) {
  if (b.batched(1) || !b.output_shape().ranked()) return b.Decline();
  const Expr rows = b.Apply(b.op(), OperandsOf(ListOperands(b)));
  b.Output(MovedAxis(rows, b.output_shape().rank() + 1, 1, 0));
}

void BatchListFromTensor(Batching& b) {
  std::vector<Expr> inputs = ListOperands(b);
  if (inputs.empty()) return b.Decline();
  inputs[0] = MovedAxis(inputs[0], b.rank(0) + 1, 0, 1);
  b.Run(b.op(), inputs);
}

}  // namespace ug
