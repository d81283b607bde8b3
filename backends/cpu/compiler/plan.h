// A graph as a flat list of instructions.
//
// A value of known shape lives in one arena, at an offset planned from the values' lifetimes. Only
// what leaves the plan, or meets an op whose shapes are not known until it runs, is a tensor of its
// own, in a slot. A reshape or a contiguous slice is an offset into either and costs nothing.

#ifndef UNIGRAD_BACKENDS_CPU_COMPILER_PLAN_H_
#define UNIGRAD_BACKENDS_CPU_COMPILER_PLAN_H_

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backends/cpu/compiler/step.h"
#include "backends/cpu/compiler/trip_count.h"
#include "backends/cpu/kernels/kernel.h"
#include "core/graph/graph.h"
#include "core/platform/fork.h"

namespace ug {

class Frame;
class Plan;

inline constexpr int kArenaSlot = 0;
inline constexpr int kNoSlot = -1;

// Where a value's elements are: `offset` bytes into what a slot holds.
struct Place {
  int slot = kNoSlot;
  int64_t offset = 0;
};

struct Instruction {
  enum class Kind {
    // These work on elements, at the places of their operands.
    kStep,
    kKernel,
    kCopy,  // A strided view, written out.
    // In a loop, these take a list in a slot, and an item that may be anywhere.
    kPush,
    kPop,
    // These work on the tensors in the slots of their operands.
    kView,  // Makes a tensor for a view.
    kEager,
    kWhile,
    kIf,
  };

  // Before it runs, an instruction that works on elements makes a tensor for an output in a slot.
  struct Allocation {
    int output;
    int reuse = kNoSlot;  // A slot whose tensor will do, if nothing else holds it.
    int spare = kNoSlot;  // Another, where the last trip has left one of just that spec.
  };

  // A slot that it is the last to read.
  struct Release {
    int slot;
    int spare = kNoSlot;  // Where the tensor waits to be used again.
  };

  Kind kind;
  const Node* node;
  std::vector<Place> inputs;
  std::vector<Place> outputs;
  std::vector<Allocation> allocations;
  std::vector<Release> releases;

  const Step* step = nullptr;
  const Kernel* kernel = nullptr;
  bool revalidate = false;  // The shape rule has not seen the values of its indices.
  int first_header = 0;     // Of a frame's tensors that show a kernel its operands.
  Layout layout;
  Ref<const Plan> first, second;  // The condition and the body, or the two branches.
  std::optional<TripCount> trips;
  bool item_is_tensor = false;  // Whether a kPop has to make one.
};

class Plan final : public Object {
 public:
  // `graph` comes from the passes. The results of a loop's `body` are its next arguments.
  static Ref<const Plan> Lower(Ref<const Graph> graph, bool body = false);
  Plan();
  ~Plan() override;

  // Takes the arguments that it reads out of `arguments`; one that nothing else holds may be
  // overwritten. A result may be an argument, a constant or another result.
  Status Run(Evaluator& evaluator, absl::Span<TensorRef> arguments, Outputs& results) const;

  // One instruction a line, with the plans of bodies indented below theirs.
  std::string ToString(const std::string& indent = "") const;

 private:
  friend class Frame;
  friend class Lowering;

  struct Result {
    int slot;
    bool last;  // No later result, and no later run, needs the slot.
  };

  Ref<const Graph> graph_;
  std::vector<Instruction> instructions_;
  int num_slots_ = 1;
  int num_headers_ = 0;
  size_t most_operands_ = 0;
  size_t arena_bytes_ = 0;
  std::vector<int> parameters_;  // Their slots; kNoSlot for one that is not read.
  std::vector<std::pair<int, TensorRef>> constants_;
  std::vector<Result> results_;
  std::vector<int> spares_;  // Slots that keep their tensors from trip to trip.

  // The working storage of finished runs, for the next. One thread alone never takes the lock.
  mutable std::atomic<Frame*> idle_ = nullptr;
  mutable Mutex mutex_;
  mutable std::vector<std::unique_ptr<Frame>> more_idle_;
};

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_CPU_COMPILER_PLAN_H_
