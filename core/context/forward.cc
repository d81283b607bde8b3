#include "core/context/forward.h"

#include "core/context/backward.h"

namespace ug {

Expr ReachOf(const Tangent& tangent, const Expr& like) {
  return ReachOf(Cotangent{tangent.value, tangent.reach}, like);
}

Expr Forward::With(int i, const Expr& operand) {
  std::vector<Expr> operands;
  operands.reserve(inputs_.size());
  for (int j = 0; j < num_inputs(); ++j) operands.push_back(j == i ? operand : input(j));
  return Apply(Op(op_.def()).CopyAttrs(op_), OperandsOf(operands));
}

void Forward::Add(int k, Expr term, absl::FunctionRef<Expr()> reach) {
  if (!term || !ok()) return;
  Tangent& sum = results_[k];
  const bool everywhere = (sum.value && !sum.reach) || !Summarize(*term.tensor()).may_hold_zero;
  if (Expr reached = everywhere ? Expr() : reach()) {
    Accumulate(*this, sum.reach, std::move(reached));
  } else {
    sum.reach = nullptr;
  }
  Accumulate(*this, sum.value, std::move(term));
}

}  // namespace ug
