#include "core/autodiff/reach.h"

#include "core/context/algebra.h"
#include "core/ops/geometry/broadcasting.h"

namespace ug {

class Spreader {
 public:
  explicit Spreader(Backward& b) : b_(b), def_(b.op().def()) {}

  void Spread() {
    const bool moves = def_.routing == Routing::kMoves;
    const bool by_rule = def_.routing == Routing::kSelects ||
                         def_.routing == Routing::kMultiplies ||
                         (moves && !def_.elementwise && !ReachedEverywhere());
    if (by_rule && def_.reach == nullptr) return RunRuleOnReach();
    for (int i = 0; i < b_.num_inputs(); ++i) {
      if (!b_.wants_reach(i)) continue;
      if (def_.elementwise) {
        b_.AddReach(i, Unbroadcast(def_.reach != nullptr ? def_.reach(b_, i) : b_.reach(), i));
      } else if (def_.reach != nullptr) {
        b_.AddReach(i, BroadcastLike(def_.reach(b_, i), b_.input(i)));
      } else {
        b_.AddReach(i, moves ? Expr() : ThroughUnknownRule(b_.input(i)));
      }
    }
  }

 private:
  bool ReachedEverywhere() {
    for (int k = 0; k < b_.num_outputs(); ++k) {
      if (!b_.upstream(k) || b_.reach(k)) return false;
    }
    return true;
  }

  // Sums of reaches would grow or shrink without bound along a loop. This makes them ones again.
  static Expr Normal(const Expr& reach) { return Apply<"Sign">({reach}); }

  static Expr BroadcastLike(const Expr& reach, const Expr& like) {
    if (!reach || (like.shape().known() && reach.shape() == like.shape())) return reach;
    return Apply<"BroadcastTo">({reach, ShapeOf(like)});
  }

  Expr Unbroadcast(const Expr& reach, int i) {
    if (!reach) return reach;
    if (b_.num_inputs() == 1) return Cast(reach, b_.input().dtype());
    return Normal(SumLike(BroadcastLike(reach, b_.output()), b_.input(i)));
  }

  // A user's rule runs only once, so it cannot be asked. It is taken to work element by element
  // where the shapes are the same, and otherwise to mix all elements.
  Expr ThroughUnknownRule(const Expr& input) {
    TensorRef all;
    for (int k = 0; k < b_.num_outputs(); ++k) {
      if (!b_.upstream(k)) continue;
      const Expr reach = b_.reach(k);
      if (!reach || reach.dtype() == DType::kVariant || input.dtype() == DType::kVariant) return {};
      const bool in_place =
          b_.op().CallsOut() && b_.output(k).shape() == input.shape() && input.shape().known();
      Widen(b_, all,
            Cast(in_place ? reach : Cast(AnyNonzero(reach), reach.dtype()), input.dtype()));
    }
    return BroadcastLike({b_, std::move(all)}, input);
  }

  // A rule that only moves its upstream gradient moves the reach in the same way. One that
  // multiplies does so too, once its factors are ones, or zeros where they are constant zeros.
  void RunRuleOnReach() {
    const int n = b_.num_inputs();
    std::vector<RecordedTensor> tensors(b_.inputs_.begin(), b_.inputs_.end());
    tensors.insert(tensors.end(), b_.outputs_.begin(), b_.outputs_.end());
    std::vector<GradientSlot> slots(tensors.size());
    for (int i = 0; i < n; ++i) {
      const Expr input = b_.input(i);
      if (def_.routing == Routing::kMultiplies && def_.InputFor(i, n).differentiable) {
        tensors[i].tensor = (b_.tracked(i) ? OnesLike(input) : Indicator(input)).ref();
      }
      tensors[i].slot = i;
      slots[i].wanted = b_.wants_reach(i);
      if (slots[i].wanted && b_.gathered(i).reach) slots[i].sum = b_.TakeReach(i).ref();
    }
    for (int k = 0; k < b_.num_outputs(); ++k) {
      tensors[n + k].slot = n + k;
      if (!b_.upstream(k)) continue;
      // An op that keeps the size of its first input may be an update, which must cost O(slice).
      const bool as_it_is = !b_.reach(k) || b_.output(k).dtype() == DType::kVariant ||
                            b_.output(k).shape().size() == b_.input(0).shape().size();
      slots[n + k].sum = (as_it_is ? b_.ReachInFull(k) : Normal(b_.reach(k))).ref();
      slots[n + k].sure = true;
    }
    const auto all = absl::MakeConstSpan(tensors);
    Backward shadow(b_.context(), b_.op(), all.first(n), all.subspan(n), absl::MakeSpan(slots),
                    b_.memo(), {});
    def_.gradient(shadow);
    if (!b_.Check(shadow.status())) return;
    for (int i = 0; i < n; ++i) {
      if (slots[i].sum) b_.AddReach(i, {b_, std::move(slots[i].sum)});
    }
  }

  Backward& b_;
  const OpDef& def_;
};

void SpreadReach(Backward& b) {
  if (b.op().def().routing == Routing::kDelegates) return;
  for (int i = 0; i < b.num_inputs(); ++i) {
    if (b.wants_reach(i)) return Spreader(b).Spread();
  }
}

}  // namespace ug
