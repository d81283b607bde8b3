#include "core/context/backward.h"

namespace ug {
namespace {

const Cotangent& CotangentOf(const RecordedTensor& tensor, absl::Span<const GradientSlot> slots) {
  static const Cotangent kAbsent;
  return tensor.slot < 0 ? kAbsent : slots[tensor.slot];
}

// Whether zeros upstream may give NaN, as in a matrix product or a user's rule. Chain absorbs.
bool MultipliesPlainly(const Op& op) {
  const OpDef& def = op.def();
  return def.routing == Routing::kMultiplies ||
         (def.routing == Routing::kScales && !def.elementwise() && op.CallsOut());
}

[[gnu::noinline]] void Widen(Emitter& emitter, TensorRef& sum, Expr& term) {
  term = Cast(term, ComputesIn(term.dtype()));
  sum = Cast({emitter, std::move(sum)}, term.dtype()).ref();
}

}  // namespace

void Accumulate(Emitter& emitter, TensorRef& sum, Expr&& term) {
  if (!term) return;
  if (!sum) {
    sum = std::move(term).ref();
  } else if (term.dtype() == DType::kVariant) {
    sum = Apply<"AddN">({Expr(emitter, std::move(sum)), std::move(term)}).ref();
  } else {
    sum = emitter.Apply(Op(Def<"AddV2">()), {Expr(emitter, std::move(sum)), std::move(term)}).ref();
  }
}

void AddTerm(Emitter& emitter, GradientSlot& slot, Expr&& term) {
  if (slot.sum && term && kNarrowFloats.contains(term.dtype())) [[unlikely]]
    Widen(emitter, slot.sum, term);
  Accumulate(emitter, slot.sum, std::move(term));
}

Expr ReachOf(const Cotangent& gradient, const Expr& like) {
  if (!gradient.sum) {
    // The compiler drops an addition of -0, which changes no bit.
    return IsFloat(like.dtype()) ? Fill(ShapeOf(like), ScalarLike(like, -0.0)) : ZerosLike(like);
  }
  if (gradient.reach) return {like.emitter(), gradient.reach};
  const Expr sum(like.emitter(), gradient.sum);
  // A list cannot be filled with ones, so its elements' own zeros count as exact.
  return sum.dtype() == DType::kVariant ? sum : OnesLike(sum);
}

Expr Backward::UpstreamOrZeros(int i) {
  Expr gradient = upstream(i);
  return gradient ? gradient : ZerosLike(output(i));
}

Expr Backward::TakeUpstream() {
  GradientSlot& slot = slots_[outputs_[0].slot];
  return slot.source ? upstream() : Expr(*this, std::move(slot.sum));
}

void Backward::Add(int i, Expr gradient) {
  if (!wants(i)) return;
  GradientSlot& slot = slots_[inputs_[i].slot];
  if (gradient && MultipliesPlainly(op_)) {
    AddTerm(*this, slot, Guarded(std::move(gradient)));
  } else if (slot.sum) {
    AddTerm(*this, slot, std::move(gradient));
  } else {
    slot.sum = std::move(gradient).ref();
  }
}

[[gnu::noinline]] Expr Backward::Guarded(Expr gradient) {
  bool sure = false;
  for (int k = 0; k < num_outputs(); ++k) sure = sure || upstream_cotangent(k).sure;
  // What is sure in a provisional sweep may turn out not to be: ReplayBackward arms the guard then.
  if ((sure && !provisional()) || !IsInexact(gradient.dtype())) return gradient;
  std::vector<Expr> operands = {gradient};
  for (int k = 0; k < num_outputs(); ++k) {
    if (!upstream(k)) continue;
    if (upstream(k).dtype() == DType::kVariant) return gradient;
    operands.push_back(upstream(k));
  }
  return ug::Apply<"_Guard">(operands, {{"armed", !sure}});
}

Expr Backward::TakeSum(int i) {
  GradientSlot& slot = slots_[inputs_[i].slot];
  RoundSum(*this, slot, *inputs_[i].tensor);
  return slot.sum ? Expr(*this, std::move(slot.sum)) : ZerosLike(input(i));
}

Expr Backward::Chain(const Expr& upstream, const Expr& slope) {
  if (!facts_.steep || upstream.tensor() != this->upstream().tensor()) {
    return Emitter::Chain(upstream, slope);
  }
  return ChainUnless(Scalar(0, DType::kBool), slope);
}

[[gnu::noinline]] Expr Backward::ChainUnless(const Expr& stops, const Expr& slope) {
  const Expr strict =
      facts_.steep && reach() ? IsNonzero(reach()) : Scalar(facts_.steep ? 1 : 0, DType::kBool);
  return ug::Apply<"_Chain">({slope, upstream(), strict, stops},
                             {{"steep", facts_.steep}, {"exact_stops", true}});
}

Expr Backward::ReachInFull(int i) { return ReachOf(upstream_cotangent(i), output(i)); }

void Backward::AddReach(int i, Expr reach) {
  if (!wants_reach(i)) return;
  GradientSlot& slot = slots_[inputs_[i].slot];
  if (reach) return Accumulate(*this, slot.reach, std::move(reach));
  slot.everywhere = true;
  slot.reach = nullptr;
}

Expr Backward::TakeReach(int i) {
  if (!wants_reach(i) || !gathered(i).reach) return ReachOf({}, input(i));
  return {*this, std::move(slots_[inputs_[i].slot].reach)};
}

const Cotangent& Backward::upstream_cotangent(int i) const {
  return CotangentOf(outputs_[i], slots_);
}

const Cotangent& Backward::gathered(int i) const { return CotangentOf(inputs_[i], slots_); }

Cotangent Backward::TakeCotangent(int i) {
  GradientSlot& slot = slots_[inputs_[i].slot];
  RoundSum(*this, slot, *inputs_[i].tensor);
  return {std::move(slot.sum), std::move(slot.reach), slot.sure};
}

void Backward::AddCotangent(int i, Cotangent term) {
  if (!wants(i) || !term.sum) return;
  AddReach(i, {*this, std::move(term.reach)});
  Add(i, {*this, std::move(term.sum)});
  slots_[inputs_[i].slot].sure |= term.sure;
}

}  // namespace ug
