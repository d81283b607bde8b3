#include "core/transforms/reverse/reach.h"

#include <algorithm>

#include "core/context/algebra.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/tensor/hash_map.h"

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

// A user's gradient rule runs only once, so it cannot be run again on a reach. Instead the reach is
// followed through the ops that the rule executes.
class ReachFollower final : public Wrapper {
 public:
  using Wrapper::Wrapper;

  Status Execute(const Op& op, Inputs inputs, Outputs& outputs) override;

  // Does nothing for a tensor that is not of floats.
  void Follow(TensorRef gradient, TensorRef reach);
  // Null for a tensor that no op has computed from a followed one, which may reach anywhere.
  Tensor* ReachOf(const Tensor& tensor) const;

 private:
  struct Followed {
    TensorRef gradient;  // Held, so that its address is not reused.
    TensorRef reach;
  };

  Status ExecuteFollowed(const Op& op, Inputs inputs, Outputs& outputs);
  Status Move(const Op& op, Inputs inputs, const Outputs& outputs);
  Status Merge(const Op& op, Inputs inputs, const Outputs& outputs);

  HashMap<const Tensor*, Followed> followed_;
};

void ReachFollower::Follow(TensorRef gradient, TensorRef reach) {
  if (!gradient || !IsInexact(gradient->dtype())) return;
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
    const bool moved = IsInexact(input->dtype()) &&
                       op.def().InputFor(operands.size(), inputs.size()).differentiable;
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
    reached = reached ? LogicalOr(reached, more) : more;
  }
  for (const TensorRef& output : outputs) {
    if (!output || !IsInexact(output->dtype())) continue;
    const Expr shape = ShapeOf({e, output.get()});
    Follow(output, BroadcastTo(Cast(reached, output->dtype()), shape).ref());
  }
  return e.status();
}

}  // namespace

class Spreader {
 public:
  explicit Spreader(Backward& b) : b_(b), def_(b.op().def()) {}

  void ApplyRule() {
    if (def_.routing == Routing::kScales && !def_.elementwise() && def_.reach == nullptr) {
      return FollowRule();
    }
    Spread();
    def_.gradient(b_);
  }

 private:
  void Spread() {
    const bool moves = def_.routing == Routing::kMoves;
    const bool by_rule = def_.routing == Routing::kSelects ||
                         def_.routing == Routing::kMultiplies ||
                         (moves && !def_.elementwise() && !ReachedEverywhere());
    if (by_rule && def_.reach == nullptr) return RunRuleOnReach();
    for (int i = 0; i < b_.num_inputs(); ++i) {
      if (!b_.wants_reach(i)) continue;
      if (def_.elementwise()) {
        b_.AddReach(i, Unbroadcast(def_.reach != nullptr ? def_.reach(b_, i) : b_.reach(), i));
      } else if (def_.reach != nullptr) {
        b_.AddReach(i, BroadcastLike(def_.reach(b_, i), b_.input(i)));
      } else {
        b_.AddReach(i, {});
      }
    }
  }

  bool ReachedEverywhere() {
    for (int k = 0; k < b_.num_outputs(); ++k) {
      if (!b_.upstream(k) || b_.reach(k)) return false;
    }
    return true;
  }

  // Sums of reaches would grow or shrink without bound along a loop. This makes them ones again.
  static Expr Normal(const Expr& reach) {
    return IsComplex(reach.dtype()) ? Indicator(reach) : Apply<"Sign">({reach});
  }

  static Expr BroadcastLike(const Expr& reach, const Expr& like) {
    if (!reach || (like.shape().known() && reach.shape() == like.shape())) return reach;
    return BroadcastTo(reach, ShapeOf(like));
  }

  Expr Unbroadcast(const Expr& reach, int i) {
    if (!reach) return reach;
    if (b_.num_inputs() == 1) return Cast(reach, b_.input().dtype());
    return Normal(SumLike(BroadcastLike(reach, b_.output()), b_.input(i)));
  }

  // A rule that only moves its upstream gradient moves the reach in the same way. One that
  // multiplies does so too, once its factors are ones, or zeros where they are constant zeros.
  void RunRuleOnReach() {
    const int n = b_.num_inputs();
    std::vector<RecordedTensor> tensors = WithOwnSlots();
    std::vector<GradientSlot> slots(tensors.size());
    for (int i = 0; i < n; ++i) {
      const Expr input = b_.input(i);
      if (def_.routing == Routing::kMultiplies && def_.InputFor(i, n).differentiable) {
        tensors[i].tensor = (b_.tracked(i) ? OnesLike(input) : Indicator(input)).ref();
      }
      slots[i].wanted = b_.wants_reach(i);
      if (slots[i].wanted && b_.gathered(i).reach) slots[i].sum = b_.TakeReach(i).ref();
    }
    for (int k = 0; k < b_.num_outputs(); ++k) {
      if (!b_.upstream(k)) continue;
      // An op that keeps the size of its first input may be an update, which must cost O(slice).
      const bool as_it_is = !b_.reach(k) || b_.output(k).dtype() == DType::kVariant ||
                            b_.output(k).shape().size() == b_.input(0).shape().size();
      slots[n + k].sum = (as_it_is ? b_.ReachInFull(k) : Normal(b_.reach(k))).ref();
      slots[n + k].sure = true;
    }
    if (!RunRule(b_.context(), tensors, slots, {})) return;
    for (int i = 0; i < n; ++i) {
      if (slots[i].sum) b_.AddReach(i, {b_, std::move(slots[i].sum)});
    }
  }

  // Nothing is known of the rule, so the reach goes where its ops take the upstream gradients.
  void FollowRule() {
    const int n = b_.num_inputs();
    const auto follower = New<ReachFollower>(b_.context());
    std::vector<GradientSlot> slots(n + b_.num_outputs());
    for (int i = 0; i < n; ++i) slots[i].wanted = b_.wants(i);
    for (int k = 0; k < b_.num_outputs(); ++k) {
      if (!b_.upstream(k)) continue;
      static_cast<Cotangent&>(slots[n + k]) = b_.upstream_cotangent(k);
      follower->Follow(b_.upstream(k).ref(), b_.ReachInFull(k).ref());
    }
    if (!b_.ok() || !RunRule(*follower, WithOwnSlots(), slots, b_.facts_)) return;
    for (int i = 0; i < n; ++i) {
      if (!slots[i].sum) continue;
      b_.AddReach(i, {b_, follower->ReachOf(*slots[i].sum)});
      AddTerm(b_, b_.slots_[b_.inputs_[i].slot], {b_, std::move(slots[i].sum)});
    }
  }

  // The op's inputs and then its outputs, each that is tracked with a slot at its own position.
  std::vector<RecordedTensor> WithOwnSlots() const {
    std::vector<RecordedTensor> tensors(b_.inputs_.begin(), b_.inputs_.end());
    tensors.insert(tensors.end(), b_.outputs_.begin(), b_.outputs_.end());
    for (int i = 0; i < tensors.size(); ++i) {
      if (tensors[i].slot >= 0) tensors[i].slot = i;
    }
    return tensors;
  }

  bool RunRule(Context& context, absl::Span<const RecordedTensor> tensors,
               std::vector<GradientSlot>& slots, SweepFacts facts) {
    const int n = b_.num_inputs();
    Backward aside(context, b_.op(), tensors.first(n), tensors.subspan(n), absl::MakeSpan(slots),
                   b_.memo(), facts);
    def_.gradient(aside);
    for (int i = 0; i < n; ++i) RoundSum(aside, slots[i], *tensors[i].tensor);
    return b_.Check(aside.status());
  }

  Backward& b_;
  const OpDef& def_;
};

void ApplyRuleWithReach(Backward& b) {
  const OpDef& def = b.op().def();
  for (int i = 0; i < b.num_inputs() && def.routing != Routing::kDelegates; ++i) {
    if (b.wants_reach(i)) return Spreader(b).ApplyRule();
  }
  def.gradient(b);
}

}  // namespace ug
