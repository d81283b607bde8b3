// What a forward rule sees. Few ops have one: see core/transforms/forward/rules.h.

#ifndef UNIGRAD_CORE_CONTEXT_FORWARD_H_
#define UNIGRAD_CORE_CONTEXT_FORWARD_H_

#include <vector>

#include "absl/functional/function_ref.h"
#include "core/context/algebra.h"
#include "core/context/bounds.h"

namespace ug {

constexpr bool HasTangents(DType dtype) { return IsInexact(dtype) || dtype == DType::kVariant; }

// The derivative of a tensor along one direction.
struct Tangent {
  bool absent() const { return !value && missing.ok(); }

  TensorRef value;  // Null for zeros that are not computed.
  // Like `value`, and zero where that is an exact zero: see core/transforms/reverse/reach.h. Null
  // if it has none.
  TensorRef reach;
  // Why there is no value, if it has come through an op that has no derivative. That is an error
  // only if it reaches a result.
  Status missing;
  bool rough = false;  // Whether it has come through a steep op, and so may not be finite.
  Interval bounds;     // Of the tensor itself, in a trace.
};

using Tangents = std::vector<Tangent>;

// The reach of a tangent for `like`, as a tensor in any case.
Expr ReachOf(const Tangent& tangent, const Expr& like);

// It emits the ops on tangents. The op has run already unless it holds graphs, in which case the
// rule has to compute its outputs as well.
class Forward : public Emitter {
 public:
  Forward(Context& into, Context& plain, const Op& op, Inputs inputs,
          absl::Span<const Tangent> tangents, Outputs& outputs)
      : Emitter(into),
        plain_(plain),
        op_(op),
        inputs_(inputs),
        tangents_(tangents),
        outputs_(outputs),
        results_(outputs.size()) {}

  // Where the ops go that read no tangent. The rule's own context may be a batch on top of that.
  Context& plain() const { return plain_; }
  const Op& op() const { return op_; }
  int num_inputs() const { return static_cast<int>(inputs_.size()); }
  Inputs inputs() const { return inputs_; }
  Expr input(int i) { return {*this, inputs_[i]}; }
  Outputs& outputs() { return outputs_; }
  Expr output(int k = 0) { return {*this, outputs_[k].get()}; }
  absl::Span<const Tangent> tangents() const { return tangents_; }
  Expr tangent(int i) { return {*this, tangents_[i].value.get()}; }
  Expr reach(int i) { return {*this, tangents_[i].reach.get()}; }

  // The op with `operand` for input i.
  Expr With(int i, const Expr& operand);

  // Adds to the tangent of output k. `reach` gives that of the term, or nothing for everywhere, and
  // is called only if that can matter.
  void Add(int k, Expr term, absl::FunctionRef<Expr()> reach);
  Tangents& results() { return results_; }

 private:
  Context& plain_;
  const Op& op_;
  const Inputs inputs_;
  const absl::Span<const Tangent> tangents_;
  Outputs& outputs_;
  Tangents results_;
};

}  // namespace ug

#endif  // UNIGRAD_CORE_CONTEXT_FORWARD_H_
