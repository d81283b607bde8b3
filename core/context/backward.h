// What a gradient rule sees. A rule emits ordinary ops, so it serves every mode and its result can
// be differentiated again.

#ifndef UNIGRAD_CORE_CONTEXT_BACKWARD_H_
#define UNIGRAD_CORE_CONTEXT_BACKWARD_H_

#include <algorithm>

#include "core/context/algebra.h"

namespace ug {

// Whether one of the two masks of `Reads` has this position.
inline bool IsRead(uint32_t mask, int position) {
  return (mask >> std::min(position, 31) & 1) != 0;
}

// One input or output of a recorded op.
struct RecordedTensor {
  static constexpr int32_t kUntracked = -1;

  TensorRef tensor;  // Only an outline, unless the record says that the rule reads it.
  int32_t slot = kUntracked;
};

// The gradient gathered so far for one tracked tensor.
struct Cotangent {
  TensorRef sum;
  // Like `sum`, and zero where that is an exact zero: see core/transforms/reverse/reach.h. Null if
  // it has none, or if nothing needs to know.
  TensorRef reach;
  // Whether it is more than zeros that stand for an absent gradient, as those of a branch may be.
  bool sure = false;
};

// While terms are being added, the sum for a narrow float is of the dtype that it computes in.
struct GradientSlot : Cotangent {
  bool wanted = false;  // Whether it depends on a source.
  bool source = false;
  bool exposed = false;     // Whether it depends on a steep op, and so needs its reach.
  bool rough = false;       // The same, had the tape not seen the elements.
  bool everywhere = false;  // Whether the reach is known to be all of it.
};

// What a sweep knows of itself and of the op whose rule it runs.
struct SweepFacts {
  bool provisional = false;  // See TapeOptions.
  bool steep = false;        // Whether this op's slope may be infinite.
};

class Backward : public Emitter {
 public:
  Backward(Context& context, const Op& op, absl::Span<const RecordedTensor> inputs,
           absl::Span<const RecordedTensor> outputs, absl::Span<GradientSlot> slots,
           const Object* memo, SweepFacts facts)
      : Emitter(context),
        op_(op),
        inputs_(inputs),
        outputs_(outputs),
        slots_(slots),
        memo_(memo),
        facts_(facts) {}

  const Op& op() const { return op_; }
  int num_inputs() const { return static_cast<int>(inputs_.size()); }
  int num_outputs() const { return static_cast<int>(outputs_.size()); }
  Expr input(int i = 0) { return {*this, inputs_[i].tensor.get()}; }
  Expr output(int i = 0) { return {*this, outputs_[i].tensor.get()}; }
  // What the op's `record` hook left for the rule.
  const Object* memo() const { return memo_; }
  bool provisional() const { return facts_.provisional; }
  // An input that is not tracked is a constant.
  bool tracked(int i) const { return inputs_[i].slot >= 0; }
  // Whether input i has a finite derivative for certain.
  bool smooth(int i) const { return !tracked(i) || !slots_[inputs_[i].slot].rough; }
  // Whether the first two inputs are one tracked tensor.
  bool same_inputs() const { return tracked(0) && inputs_[0].slot == inputs_[1].slot; }

  // The gradient of output i. At least one is present, so a sole output's always is.
  Expr upstream(int i = 0) {
    const int32_t slot = outputs_[i].slot;
    return {*this, slot < 0 ? nullptr : slots_[slot].sum.get()};
  }
  Expr UpstreamOrZeros(int i);
  // The sole output's, for the rule's last use of it, which may then update it in place.
  Expr TakeUpstream();

  bool wants(int i) const { return inputs_[i].slot >= 0 && slots_[inputs_[i].slot].wanted; }
  // Adds to the gradient of input i, if it is wanted and `gradient` is present.
  void Add(int i, Expr gradient);
  // Takes out the gradient gathered so far for wanted input i, or zeros. A rule that touches only
  // a slice updates this and adds it back, which costs O(slice) where a dense sum would not.
  Expr TakeSum(int i);

  Expr Chain(const Expr& upstream, const Expr& slope) override;
  // Chain(upstream(), slope), but zero wherever `stops` holds, whatever comes from above.
  Expr ChainUnless(const Expr& stops, const Expr& slope);

  // Where upstream(i) is not an exact zero; absent for everywhere. Known if an input wants it.
  Expr reach(int i = 0) {
    const int32_t slot = outputs_[i].slot;
    return {*this, slot < 0 ? nullptr : slots_[slot].reach.get()};
  }
  // See ReachOf.
  Expr ReachInFull(int i = 0);
  bool wants_reach(int i) const {
    return wants(i) && slots_[inputs_[i].slot].exposed && !slots_[inputs_[i].slot].everywhere;
  }
  // Widens the reach of input i's gradient, if that is wanted; an absent `reach` is everywhere.
  void AddReach(int i, Expr reach);
  // As TakeSum, for a rule that adds the reach back with the sum.
  Expr TakeReach(int i);

  // For the rules that delegate to another sweep, which pass on all that is known of a gradient.
  const Cotangent& upstream_cotangent(int i) const;
  const Cotangent& gathered(int i) const;
  Cotangent TakeCotangent(int i);
  void AddCotangent(int i, Cotangent term);

 private:
  friend class Spreader;

  // Zeros in place of the infinities and NaNs that an absent gradient's zeros have made.
  Expr Guarded(Expr gradient);

  const Op& op_;
  absl::Span<const RecordedTensor> inputs_;
  absl::Span<const RecordedTensor> outputs_;
  absl::Span<GradientSlot> slots_;
  const Object* memo_;
  const SweepFacts facts_;
};

// sum += term, where either may be absent.
void Accumulate(Emitter& emitter, TensorRef& sum, Expr&& term);

// The same for the sum of a slot, and the end of that: the sum is rounded to the dtype of `like`.
void AddTerm(Emitter& emitter, GradientSlot& slot, Expr&& term);
inline void RoundSum(Emitter& emitter, GradientSlot& slot, const Tensor& like) {
  if (slot.sum && slot.sum->dtype() != like.dtype()) [[unlikely]]
    slot.sum = Cast({emitter, slot.sum}, like.dtype()).ref();
}

// The reach of a gradient for `like`, as a tensor in any case: zeros if the gradient is absent.
Expr ReachOf(const Cotangent& gradient, const Expr& like);

// What an op's `record` hook sees: it runs in place of the op when a tape tracks an input.
struct Recording {
  Context& parent;
  const Op& op;
  Inputs inputs;
  const std::vector<bool>& tracked;  // For each input.
  const std::vector<bool>& exposed;  // For each input: whether it depends on a steep op.

  Outputs outputs;           // The op's own, then any that only its rule reads.
  std::vector<bool> active;  // For each of its own: whether it depends on a tracked input.
  bool steep = false;        // Whether there is a steep op inside.
  Ref<const Object> memo;
};

}  // namespace ug

#endif  // UNIGRAD_CORE_CONTEXT_BACKWARD_H_
