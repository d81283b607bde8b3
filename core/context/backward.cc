#include "core/context/backward.h"

#include "core/context/algebra.h"

namespace ug {

void Accumulate(Emitter& emitter, TensorRef& sum, Expr term) {
  if (!term) return;
  if (!sum) {
    sum = std::move(term).ref();
  } else if (term.dtype() == DType::kVariant) {
    sum = Apply<"AddN">({Expr(emitter, std::move(sum)), std::move(term)}).ref();
  } else {
    sum = Apply<"AddV2">({Expr(emitter, std::move(sum)), std::move(term)}).ref();
  }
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
  if (wants(i)) Accumulate(*this, slots_[inputs_[i].slot].sum, std::move(gradient));
}

Expr Backward::TakeSum(int i) {
  TensorRef& sum = slots_[inputs_[i].slot].sum;
  return sum ? Expr(*this, std::move(sum)) : ZerosLike(input(i));
}

}  // namespace ug
