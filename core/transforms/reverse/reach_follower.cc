#include "core/transforms/reverse/reach_follower.h"

#include <algorithm>

#include "core/context/algebra.h"
#include "core/context/backward.h"
#include "core/ops/geometry/broadcasting.h"

namespace ug {
namespace {

// Whether the op copies and adds elements to places that their values do not decide.
bool MovesOnly(const Op& op, int count) {
  const OpDef& def = op.def();
  if (op.Is("ZerosLike") || op.Is("IdentityN")) return true;
  const bool moves = def.routing == Routing::kMoves && !def.elementwise();
  if ((!moves && def.routing != Routing::kSelects) || def.reads.outputs != 0) return false;
  for (int i = 0; i < count; ++i) {
    if (def.InputFor(i, count).differentiable && IsRead(def.reads.inputs, i)) return false;
  }
  return true;
}

}  // namespace

void ReachFollower::Follow(TensorRef gradient, TensorRef reach) {
  if (!gradient || !IsFloat(gradient->dtype())) return;
  const Tensor* key = gradient.get();
  followed_[key] = {std::move(gradient), std::move(reach)};
}

Tensor* ReachFollower::ReachOf(const Tensor& tensor) const {
  const auto found = followed_.find(&tensor);
  return found == followed_.end() ? nullptr : found->second.reach.get();
}

Status ReachFollower::Execute(const Op& op, Inputs inputs, Outputs& outputs) {
  if (std::ranges::none_of(inputs, [&](const Tensor* input) { return ReachOf(*input); })) {
    return parent().Execute(op, inputs, outputs);
  }
  for (Tensor* input : inputs) {
    if (input->donated()) input->set_donated(false);
  }
  const bool moves = MovesOnly(op, static_cast<int>(inputs.size()));
  const bool inlines = op.Is(OpKind::kCall) && !op.def().infer;
  if (!moves && op.def().expand && (inlines || !op.def().gradient))
    return Expand(*this, op, inputs, outputs);
  UG_RETURN_IF_ERROR(ExecuteFollowed(op, inputs, outputs));
  const auto is_list = [](const auto& t) { return t && t->dtype() == DType::kVariant; };
  const bool dense =
      std::ranges::none_of(inputs, is_list) && std::ranges::none_of(outputs, is_list);
  return moves && dense ? Move(op, inputs, outputs) : Merge(op, inputs, outputs);
}

// A factor of the gradient is a slope. Forward mode, which transposes the rule, would otherwise
// take it for a constant mask.
Status ReachFollower::ExecuteFollowed(const Op& op, Inputs inputs, Outputs& outputs) {
  if (!op.Is("Mul") || inputs.size() != 2 || inputs[0]->dtype() != inputs[1]->dtype()) {
    return parent().Execute(op, inputs, outputs);
  }
  const int gradient = ReachOf(*inputs[0]) != nullptr ? 0 : 1;
  const TensorRef always = Tensor::Literal(DType::kBool, 1),
                  never = Tensor::Literal(DType::kBool, 0);
  return parent().Execute(Op(Def<"_Chain">()),
                          {inputs[1 - gradient], inputs[gradient], always.get(), never.get()},
                          outputs);
}

// The same op on the reaches, with zeros for the other floats that it moves.
Status ReachFollower::Move(const Op& op, Inputs inputs, const Outputs& outputs) {
  Emitter e(parent());
  Outputs operands;
  for (Tensor* input : inputs) {
    Tensor* reach = ReachOf(*input);
    const bool moved =
        IsFloat(input->dtype()) && op.def().InputFor(operands.size(), inputs.size()).differentiable;
    operands.push_back(!moved             ? TensorRef(input)
                       : reach != nullptr ? TensorRef(reach)
                                          : ZerosLike({e, input}).ref());
  }
  UG_RETURN_IF_ERROR(e.status());
  Outputs reaches;
  UG_RETURN_IF_ERROR(parent().Execute(op, Borrow(operands), reaches));
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (!op.Is("IdentityN") || ReachOf(*inputs[i]) != nullptr) Follow(outputs[i], reaches[i]);
  }
  return OkStatus();
}

// An element of an elementwise op's output is reached from its own place, and any other from all.
Status ReachFollower::Merge(const Op& op, Inputs inputs, const Outputs& outputs) {
  Emitter e(parent());
  Expr reached;
  for (const Tensor* input : inputs) {
    const Expr reach(e, ReachOf(*input));
    if (!reach) continue;
    const Expr more = op.def().elementwise() ? IsNonzero(reach) : AnyNonzero(reach);
    reached = reached ? Apply<"LogicalOr">({reached, more}) : more;
  }
  for (const TensorRef& output : outputs) {
    if (!output || !IsFloat(output->dtype())) continue;
    const Expr shape = ShapeOf({e, output.get()});
    Follow(output, Apply<"BroadcastTo">({Cast(reached, output->dtype()), shape}).ref());
  }
  return e.status();
}

}  // namespace ug
