// Finds the steep ops on a tape, and the tensors that are exposed to them: see reach.h.

#include "core/transforms/reverse/tape.h"

namespace ug {
namespace {

class RecordedBounds final : public Bounds {
 public:
  RecordedBounds(const Op& op, const RecordedTensor* inputs, const RecordedTensor& output,
                 absl::Span<const Tape::Terrain> terrain, bool eager)
      : op_(op), inputs_(inputs), output_(output), terrain_(terrain), eager_(eager) {}

  const Op& op() const override { return op_; }
  Interval input(int i) const override { return Of(inputs_[i]); }
  Interval output() const override { return Of(output_); }
  bool eager() const override { return eager_; }
  bool tracked(int i) const override { return inputs_[i].slot >= 0; }
  bool same_inputs() const override { return tracked(0) && inputs_[0].slot == inputs_[1].slot; }

 private:
  Interval Of(const RecordedTensor& recorded) const {
    // In a graph even a tracked constant is unknown, since another may be fed in its place.
    return recorded.slot >= 0 && !eager_ ? terrain_[recorded.slot].bounds
                                         : Summarize(*recorded.tensor).bounds;
  }

  const Op& op_;
  const RecordedTensor* inputs_;
  const RecordedTensor& output_;
  absl::Span<const Tape::Terrain> terrain_;
  bool eager_;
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
    bool rough = entry.steep;
    if (entry.num_outputs > 0 && outputs->slot >= 0 && IsInexact(outputs->tensor->dtype())) {
      const bool eager = outputs->tensor->trace() == nullptr;
      const RecordedBounds unseen(entry.op, inputs, *outputs, terrain_, false);
      if (def.bounds != nullptr && !eager && IsFloat(outputs->tensor->dtype())) {
        terrain_[outputs->slot].bounds = def.bounds(unseen);
      }
      if (def.steep != nullptr) {
        rough = def.steep(unseen);
        entry.steep =
            rough &&
            (!eager || def.steep(RecordedBounds(entry.op, inputs, *outputs, terrain_, true)));
      }
    }
    steep_ = steep_ || entry.steep;
    bool exposed = entry.steep;
    for (const RecordedTensor* input = inputs; input != outputs; ++input) {
      if (input->slot < 0) continue;
      exposed = exposed || terrain_[input->slot].exposed;
      rough = rough || terrain_[input->slot].rough;
    }
    for (int i = 0; rough && i < entry.num_outputs; ++i) {
      if (outputs[i].slot < 0) continue;
      terrain_[outputs[i].slot].exposed = exposed;
      terrain_[outputs[i].slot].rough = true;
    }
  }
}

void Tape::Expose(const Tensor& tensor) {
  const int32_t slot = SlotOf(tensor);
  if (slot < 0) return;
  terrain_.resize(num_slots_);
  terrain_[slot].exposed = terrain_[slot].rough = may_be_steep_ = true;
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
