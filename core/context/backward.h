// What a gradient rule sees. A rule emits ordinary ops, so it serves every mode and its result can
// be differentiated again.

#ifndef UNIGRAD_CORE_CONTEXT_BACKWARD_H_
#define UNIGRAD_CORE_CONTEXT_BACKWARD_H_

#include <algorithm>

#include "core/context/expr.h"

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
struct GradientSlot {
  TensorRef sum;
  bool wanted = false;  // Whether it depends on a source.
  bool source = false;
};

class Backward : public Emitter {
 public:
  Backward(Context& context, const Op& op, absl::Span<const RecordedTensor> inputs,
           absl::Span<const RecordedTensor> outputs, absl::Span<GradientSlot> slots,
           const Object* memo, bool provisional)
      : Emitter(context),
        op_(op),
        inputs_(inputs),
        outputs_(outputs),
        slots_(slots),
        memo_(memo),
        provisional_(provisional) {}

  const Op& op() const { return op_; }
  int num_inputs() const { return static_cast<int>(inputs_.size()); }
  int num_outputs() const { return static_cast<int>(outputs_.size()); }
  Expr input(int i = 0) { return {*this, inputs_[i].tensor.get()}; }
  Expr output(int i = 0) { return {*this, outputs_[i].tensor.get()}; }
  // What the op's `record` hook left for the rule.
  const Object* memo() const { return memo_; }
  // See TapeOptions::provisional.
  bool provisional() const { return provisional_; }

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
  // The same, but absent in place of zeros.
  Expr TakeSumIfAny(int i) { return {*this, std::move(slots_[inputs_[i].slot].sum)}; }

  template <typename... Parts>
  Expr Error(const Parts&... parts) {
    return Fail(op_.Error(parts...));
  }

 private:
  const Op& op_;
  absl::Span<const RecordedTensor> inputs_;
  absl::Span<const RecordedTensor> outputs_;
  absl::Span<GradientSlot> slots_;
  const Object* memo_;
  bool provisional_;
};

// sum += term, where either may be absent.
void Accumulate(Emitter& emitter, TensorRef& sum, Expr term);

// What an op's `record` hook sees: it runs in place of the op when a tape tracks an input.
struct Recording {
  Context& parent;
  const Op& op;
  Inputs inputs;
  const std::vector<bool>& tracked;  // For each input.

  Outputs outputs;           // The op's own, then any that only its rule reads.
  std::vector<bool> active;  // For each of its own: whether it depends on a tracked input.
  Ref<const Object> memo;
};

}  // namespace ug

#endif  // UNIGRAD_CORE_CONTEXT_BACKWARD_H_
