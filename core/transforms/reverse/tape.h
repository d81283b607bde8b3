// Records the ops that pass through it, and holds the library's one reverse sweep.

#ifndef UNIGRAD_CORE_TRANSFORMS_REVERSE_TAPE_H_
#define UNIGRAD_CORE_TRANSFORMS_REVERSE_TAPE_H_

#include <cstdint>
#include <vector>

#include "core/context/backward.h"
#include "core/context/bounds.h"
#include "core/tensor/hash_map.h"
#include "core/transforms/tracker.h"

namespace ug {

struct TapeOptions {
  bool persistent = false;      // Keeps its records after a gradient, for another.
  bool zero_gradients = false;  // Gives an unconnected source zeros instead of null.
  // For the body of a loop or branch, whose backward graph is traced before anyone has said which
  // gradients are present and wanted. A missing gradient is then only marked: see seed_flow.h.
  bool provisional = false;
};

class Tape final : public Tracker {
 public:
  // What is known of a tracked tensor, as far as steep ops go: see reach.h.
  struct Terrain {
    Interval bounds;  // In a trace.
    bool exposed = false;
    bool rough = false;  // Whether a trace would take it for exposed.
  };

  explicit Tape(Context& parent, TapeOptions options = {});

  Status Execute(const Op& op, Inputs inputs, Outputs& outputs) override;

  Status Watch(Tensor& tensor);
  bool Tracks(const Tensor& tensor) const override { return SlotOf(tensor) >= 0; }
  bool Records(const Op& op, Inputs inputs) const override;
  // Whether it would record the op between casts, so that the gradient of narrow floats is computed
  // and summed in the wider dtype. A slice is not, since its gradient must cost O(slice).
  static bool Widens(const Op& op, Inputs inputs);
  // Records an op that has run already, is not widened, and has neither an expansion to record nor
  // a `record` hook.
  void Record(const Op& op, Inputs inputs, Inputs outputs);

  // Appends to `gradients`, for each source, the gradient of the sum of targets[i] * seeds[i].
  // `seeds` may be empty and a seed null, for ones. The ops are emitted into `into`: the parent, or
  // a context over or nested in it. They run on `device`, or else where their forward op ran.
  Status Gradient(Context& into, Inputs targets, Inputs seeds, Inputs sources, Outputs& gradients,
                  int device = kAnyDevice);

  // The same for a rule that delegates to this tape. It has a seed for each target, and an absent
  // one leaves its target out. The results may be the seeds themselves.
  Status PullBack(Context& into, Inputs targets, absl::Span<const Cotangent> seeds, Inputs sources,
                  std::vector<Cotangent>& gradients);

  // Has a tensor that has just been watched count as exposed, so that its gradient has its reach.
  void Expose(const Tensor& tensor);
  bool Exposed(const Tensor& tensor);
  bool HasSteepOp();

  // Whether it has recorded an op whose gradient a user has written, or a graph with one.
  bool HasUserRule() const;

  // Drops the records. From then on the tape only forwards.
  void Close();

 private:
  template <typename T>
  using Vector = std::vector<T, PoolAllocator<T>>;

  struct Entry {
    Op op;
    Ref<const Object> memo;
    uint32_t first;  // Its inputs in `tensors_`, followed by its outputs.
    int32_t num_inputs;
    int32_t num_outputs;
    bool steep = false;
  };

  static constexpr uint64_t kIdentitiesPerTape = uint64_t{1} << 22;

  int32_t SlotOf(const Tensor& tensor) const {
    const uint64_t identity = tensor.identity().load(std::memory_order_relaxed);
    if (identity - first_identity_ < kIdentitiesPerTape) {
      return static_cast<int32_t>(identity - first_identity_);
    }
    return identity == 0 ? RecordedTensor::kUntracked : ForeignSlot(identity);
  }
  int32_t ForeignSlot(uint64_t identity) const;
  int32_t Track(const Tensor& tensor, bool fresh);
  void RecordInputs(const Op& op, Inputs inputs);
  void RecordOutput(Tensor* output, bool active);
  bool Differentiates(const Entry& entry, DType output) const;
  Status ExecuteRecorded(const Op& op, Inputs inputs, Outputs& outputs);
  Status ExecuteNarrow(const Op& op, Inputs inputs, Outputs& outputs);
  Status ExecuteStandIn(const Op& op, Inputs inputs, Outputs& outputs);

  // Brings `terrain_` and each entry's `steep` up to date.
  void Survey();

  Status RequireSweepable(const Context& into, std::initializer_list<Inputs> tensors) const;
  Vector<GradientSlot> NewSlots(Inputs sources);
  Status Seed(Context& into, Inputs targets, Inputs seeds, absl::Span<GradientSlot> slots) const;
  Status Sweep(Context& into, int device, absl::Span<GradientSlot> slots);
  Status ApplyRule(Context& into, int device, const Entry& entry, absl::Span<GradientSlot> slots);

  const TapeOptions options_;
  bool closed_ = false;
  bool sweeping_ = false;

  // A tracked tensor has a slot. The first tape to see it writes `first_identity_ + slot` into its
  // identity, and needs no map to find it again.
  const uint64_t first_identity_;
  int32_t num_slots_ = 0;
  HashMap<uint64_t, int32_t> foreign_slots_;

  Vector<Entry> entries_;
  Vector<RecordedTensor> tensors_;
  // By slot, the one wide copy of a narrow float, in whose gradient the terms of all its uses meet.
  HashMap<int32_t, TensorRef> wide_copies_;

  bool may_be_steep_ = false;  // Until then there is nothing to survey.
  bool steep_ = false;
  size_t surveyed_ = 0;      // The number of entries.
  Vector<Terrain> terrain_;  // For each slot.
};

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_REVERSE_TAPE_H_
