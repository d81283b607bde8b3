// Finds the steep ops on a tape, and the tensors that are exposed to them: see reach.h.

#include "core/autodiff/tape.h"

namespace ug {
namespace {

class RecordedBounds final : public Bounds {
 public:
  RecordedBounds(const Op& op, const RecordedTensor* inputs, const RecordedTensor& output,
                 absl::Span<const Tape::Terrain> terrain)
      : op_(op), inputs_(inputs), output_(output), terrain_(terrain) {}

  const Op& op() const override { return op_; }
  Interval input(int i) const override { return Of(inputs_[i]); }
  Interval output() const override { return Of(output_); }
  bool eager() const override { return output_.tensor->trace() == nullptr; }
  bool tracked(int i) const override { return inputs_[i].slot >= 0; }
  bool same_inputs() const override { return tracked(0) && inputs_[0].slot == inputs_[1].slot; }

 private:
  Interval Of(const RecordedTensor& recorded) const {
    // The elements of a tracked constant are known, but in a graph others may be fed in their
    // place.
    const bool traced = recorded.slot >= 0 && recorded.tensor->trace() != nullptr;
    return traced ? terrain_[recorded.slot].bounds : Summarize(*recorded.tensor).bounds;
  }

  const Op& op_;
  const RecordedTensor* inputs_;
  const RecordedTensor& output_;
  absl::Span<const Tape::Terrain> terrain_;
};

}  // namespace

void Tape::Survey() {
  if (!may_be_steep_) return;
  terrain_.resize(num_slots_);
  for (; surveyed_ < entries_.size(); ++surveyed_) {
    Entry& entry = entries_[surveyed_];
    const OpDef& def = entry.op.def();
    const RecordedTensor* inputs = tensors_.data() + entry.first;
    const RecordedTensor* outputs = inputs + entry.num_inputs;
    if (entry.num_outputs > 0 && outputs->slot >= 0 && IsFloat(outputs->tensor->dtype())) {
      const RecordedBounds bounds(entry.op, inputs, *outputs, terrain_);
      if (def.bounds != nullptr && outputs->tensor->trace() != nullptr) {
        terrain_[outputs->slot].bounds = def.bounds(bounds);
      }
      if (def.steep != nullptr) {
        entry.steep = def.steep(bounds);
      }
    }
    steep_ = steep_ || entry.steep;
    const bool exposed = entry.steep || std::any_of(inputs, outputs, [&](const RecordedTensor& t) {
                           return t.slot >= 0 && terrain_[t.slot].exposed;
                         });
    for (int i = 0; exposed && i < entry.num_outputs; ++i) {
      if (outputs[i].slot >= 0) terrain_[outputs[i].slot].exposed = true;
    }
  }
}

void Tape::Expose(const Tensor& tensor) {
  const int32_t slot = SlotOf(tensor);
  if (slot < 0) return;
  terrain_.resize(num_slots_);
  terrain_[slot].exposed = may_be_steep_ = true;
}

bool Tape::Exposed(const Tensor& tensor) {
  Survey();
  const int32_t slot = SlotOf(tensor);
  return may_be_steep_ && slot >= 0 && terrain_[slot].exposed;
}

bool Tape::HasSteepOp() {
  Survey();
  return steep_;
}

}  // namespace ug
