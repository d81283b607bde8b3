// The working storage of one run of a plan, and the loop that runs its instructions.

#ifndef UNIGRAD_BACKENDS_CPU_COMPILER_FRAME_H_
#define UNIGRAD_BACKENDS_CPU_COMPILER_FRAME_H_

#include <memory>
#include <vector>

#include "backends/cpu/compiler/plan.h"
#include "core/tensor/workspace.h"

namespace ug {

class Frame {
 public:
  // Borrows an idle frame of the plan, or makes one, and gives it an arena. It leaves the frame
  // idle and empty again.
  class Lease {
   public:
    explicit Lease(const Plan& plan);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    Frame* operator->() const { return frame_.get(); }

   private:
    const Workspace arena_;
    std::unique_ptr<Frame> frame_;
  };

  explicit Frame(const Plan& plan);

  enum class Arguments { kTake, kShare };
  // See Plan::Run. Can be repeated.
  Status Run(Evaluator& evaluator, absl::Span<TensorRef> arguments, Arguments mode,
             Outputs& results);

 private:
  std::byte* Address(const Place& place) const { return bases_[place.slot] + place.offset; }
  void Store(int slot, TensorRef tensor) {
    bases_[slot] = tensor ? tensor->mutable_data() : nullptr;
    tensors_[slot] = std::move(tensor);
  }

  Status RunOnElements(Evaluator& evaluator, const Instruction& instruction);
  void AllocateOutputs(const Instruction& instruction);
  Status RunKernelOn(Evaluator& evaluator, const Instruction& instruction);
  Status RunStackOp(const Instruction& instruction);
  Status RunEagerly(Evaluator& evaluator, const Instruction& instruction, Outputs& results);
  Status RunOnTensors(Evaluator& evaluator, const Instruction& instruction);
  static Status RunWhile(Evaluator& evaluator, const Instruction& instruction, Outputs& variables);

  const Plan& plan_;
  std::vector<std::byte*> bases_;
  std::vector<TensorRef> tensors_;
  std::vector<int> reads_;  // Of each slot, by the instruction at hand.
  std::vector<void*> addresses_;
  std::vector<TensorRef> headers_;
  std::vector<Tensor*> header_pointers_;
  int64_t trips_ = 0;   // Those that are left of its loop, where that is known.
  bool dirty_ = false;  // A run was cut short, and has left tensors in slots.
};

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_CPU_COMPILER_FRAME_H_
