// The reverse sweep: eager gradients, gradient graphs and the bodies of backward loops all come
// from here.

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "core/context/algebra.h"
#include "core/context/assumptions.h"
#include "core/transforms/reverse/reach.h"
#include "core/transforms/reverse/seed_flow.h"
#include "core/transforms/reverse/tape.h"

namespace ug {
namespace {

// Adds a seed to a slot.
void Gather(Emitter& emitter, GradientSlot& slot, Cotangent seed) {
  Accumulate(emitter, slot.sum, {emitter, std::move(seed.sum)});
  slot.sure = slot.sure || seed.sure;
  slot.everywhere = slot.everywhere || !seed.reach;
  if (slot.everywhere) {
    slot.reach = nullptr;
  } else if (slot.exposed) {
    Accumulate(emitter, slot.reach, {emitter, std::move(seed.reach)});
  }
}

}  // namespace

Status Tape::Gradient(Context& into, Inputs targets, Inputs seeds, Inputs sources,
                      Outputs& gradients, int device) {
  UG_RETURN_IF_ERROR(RequireSweepable(into, {targets, seeds, sources}));
  Vector<GradientSlot> slots = NewSlots(sources);
  const Ref<Context> placed = WithDevice(into, device);
  UG_RETURN_IF_ERROR(Seed(*placed, targets, seeds, absl::MakeSpan(slots)));
  UG_RETURN_IF_ERROR(Sweep(into, device, absl::MakeSpan(slots)));

  Emitter emitter(*placed);
  const size_t first = gradients.size();
  for (Tensor* source : sources) {
    const int32_t slot = SlotOf(*source);
    if (slot >= 0) RoundSum(emitter, slots[slot], *source);
    gradients.push_back(slot >= 0 ? slots[slot].sum : nullptr);
    if (!gradients.back() && options_.zero_gradients) {
      gradients.back() = ZerosLike({emitter, source}).ref();
    }
  }
  UG_RETURN_IF_ERROR(emitter.status());
  // A gradient that is a seed, or serves two sources, needs an identity of its own.
  slots.clear();
  for (size_t i = first; i < gradients.size(); ++i) {
    TensorRef& gradient = gradients[i];
    if (gradient && (!gradient->unique() || gradient->literal())) {
      UG_RETURN_IF_ERROR(Refresh(*placed, gradient));
    }
  }
  NoteDerivation(into, absl::MakeSpan(gradients).subspan(first), targets);
  return OkStatus();
}

Status Tape::PullBack(Context& into, Inputs targets, absl::Span<const Cotangent> seeds,
                      Inputs sources, std::vector<Cotangent>& gradients) {
  UG_RETURN_IF_ERROR(RequireSweepable(into, {targets, sources}));
  Vector<GradientSlot> slots = NewSlots(sources);
  Emitter emitter(into);
  for (int i = 0; i < targets.size(); ++i) {
    const int32_t slot = seeds[i].sum ? SlotOf(*targets[i]) : RecordedTensor::kUntracked;
    if (slot >= 0 && slots[slot].wanted) Gather(emitter, slots[slot], seeds[i]);
  }
  UG_RETURN_IF_ERROR(emitter.status());
  UG_RETURN_IF_ERROR(Sweep(into, kAnyDevice, absl::MakeSpan(slots)));
  for (const Tensor* source : sources) {
    const int32_t slot = SlotOf(*source);
    if (slot >= 0) RoundSum(emitter, slots[slot], *source);
    gradients.push_back(slot >= 0 ? Cotangent(slots[slot]) : Cotangent());
  }
  return emitter.status();
}

Status Tape::RequireSweepable(const Context& into, std::initializer_list<Inputs> tensors) const {
  if (sweeping_)
    return absl::FailedPreconditionError("Gradient: the tape is computing one already");
  if (closed_) {
    return absl::FailedPreconditionError(
        "Gradient: the tape is deleted, or is not persistent and has given its one gradient");
  }
  for (const Inputs group : tensors) {
    for (const Tensor* tensor : group) {
      const Trace* owner = tensor != nullptr ? tensor->trace() : nullptr;
      if (owner != nullptr && !owner->Encloses(into.trace()))
        return EscapedTensor("Gradient", *tensor);
    }
  }
  return OkStatus();
}

Tape::Vector<GradientSlot> Tape::NewSlots(Inputs sources) {
  Survey();
  Vector<GradientSlot> slots(num_slots_);
  for (int slot = 0; slot < terrain_.size(); ++slot) {
    slots[slot].exposed = terrain_[slot].exposed;
    slots[slot].rough = terrain_[slot].rough;
  }
  for (const Tensor* source : sources) {
    if (const int32_t slot = SlotOf(*source); slot >= 0)
      slots[slot].wanted = slots[slot].source = true;
  }
  for (const Entry& entry : entries_) {
    const RecordedTensor* inputs = tensors_.data() + entry.first;
    const RecordedTensor* outputs = inputs + entry.num_inputs;
    if (std::none_of(inputs, outputs, [&](const RecordedTensor& input) {
          return input.slot >= 0 && slots[input.slot].wanted;
        })) {
      continue;
    }
    for (int i = 0; i < entry.num_outputs; ++i) {
      if (outputs[i].slot >= 0) slots[outputs[i].slot].wanted = true;
    }
  }
  return slots;
}

Status Tape::Seed(Context& into, Inputs targets, Inputs seeds,
                  absl::Span<GradientSlot> slots) const {
  Emitter emitter(into);
  for (int i = 0; i < targets.size(); ++i) {
    const Expr target(emitter, targets[i]);
    const Expr seed(emitter, seeds.empty() ? nullptr : seeds[i]);
    if (seed && (seed.dtype() != target.dtype() || !Unify(seed.shape(), target.shape()))) {
      return InvalidArgument("Gradient: seed ", i, " is ", seed.spec(), ", but its target is ",
                             target.spec());
    }
    const int32_t slot = SlotOf(*targets[i]);
    if (slot < 0 || !slots[slot].wanted) continue;
    if (!seed && target.dtype() == DType::kVariant) {
      return InvalidArgument("Gradient: target ", i, " is a list, which needs a list as its seed");
    }
    Expr reach;
    if (seed && slots[slot].exposed)
      reach = seed.dtype() == DType::kVariant ? seed : Indicator(seed);
    Gather(emitter, slots[slot], {(seed ? seed : OnesLike(target)).ref(), reach.ref(), true});
  }
  return emitter.status();
}

Status Tape::Sweep(Context& into, int device, absl::Span<GradientSlot> slots) {
  sweeping_ = true;
  const absl::Cleanup done = [this] {
    sweeping_ = false;
    if (closed_ || !options_.persistent) Close();
  };
  for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
    RecordedTensor* const inputs = tensors_.data() + entry->first;
    RecordedTensor* const outputs = inputs + entry->num_inputs;
    RecordedTensor* const end = outputs + entry->num_outputs;
    const auto has_sum = [&](const RecordedTensor& t) { return t.slot >= 0 && slots[t.slot].sum; };
    const auto wanted = [&](const RecordedTensor& t) {
      return t.slot >= 0 && slots[t.slot].wanted;
    };
    bool present = false;
    bool sure = false;
    for (const RecordedTensor* output = outputs; output != end; ++output) {
      if (!has_sum(*output)) continue;
      present = true;
      // A rule that delegates says for itself what is sure.
      sure = sure || (slots[output->slot].sure && entry->op.def().routing != Routing::kDelegates);
    }
    if (present && std::any_of(inputs, outputs, wanted)) {
      UG_RETURN_IF_ERROR(ApplyRule(into, device, *entry, slots));
      for (const RecordedTensor* input = inputs; sure && input != outputs; ++input) {
        if (has_sum(*input)) slots[input->slot].sure = true;
      }
    }
    for (const RecordedTensor* output = outputs; output != end; ++output) {
      if (output->slot >= 0 && !slots[output->slot].source) slots[output->slot] = {};
    }
    if (!options_.persistent) {
      for (RecordedTensor* kept = inputs; kept != end; ++kept) kept->tensor = nullptr;
    }
  }
  return OkStatus();
}

Status Tape::ApplyRule(Context& into, int device, const Entry& entry,
                       absl::Span<GradientSlot> slots) {
  const Op& op = entry.op;
  Ref<Context> wrapped;
  if (device == kAnyDevice) device = op.device();
  if (device != kAnyDevice || into.trace() != nullptr) {
    wrapped = WithNameScope(*WithDevice(into, device), Message("gradients/", op.type(), "_grad"));
  }
  const RecordedTensor* inputs = tensors_.data() + entry.first;
  const auto begin = [&] {
    return Backward(wrapped ? *wrapped : into, op, {inputs, static_cast<size_t>(entry.num_inputs)},
                    {inputs + entry.num_inputs, static_cast<size_t>(entry.num_outputs)}, slots,
                    entry.memo.get(), {options_.provisional, entry.steep});
  };
  Backward backward = begin();
  for (const RecordedTensor& output :
       absl::MakeSpan(inputs + entry.num_inputs, entry.num_outputs)) {
    if (output.slot >= 0) RoundSum(backward, slots[output.slot], *output.tensor);
  }
  // A rule may take the sums of its inputs before it finds that an op inside it has no gradient.
  Outputs sums;
  for (int i = 0; options_.provisional && i < entry.num_inputs; ++i) {
    sums.push_back(backward.wants(i) ? slots[inputs[i].slot].sum : nullptr);
  }
  if (op.def().gradient) may_be_steep_ ? ApplyRuleWithReach(backward) : op.def().gradient(backward);
  if (!op.def().gradient || absl::IsUnimplemented(backward.status())) {
    Status missing =
        op.def().gradient
            ? backward.status()
            : absl::UnimplementedError(Message("no gradient is defined for ", op.type()));
    if (!options_.provisional) return missing;
    for (int i = 0; i < entry.num_inputs; ++i) {
      if (backward.wants(i)) slots[inputs[i].slot].sum = sums[i];
    }
    Backward again = begin();
    return MarkMissingGradient(again, missing);
  }
  if (backward.ok() || op.CallsOut()) return backward.status();
  return {backward.status().code(),
          Message(backward.status().message(), " (in the gradient of ", op.type(), ")")};
}

}  // namespace ug
