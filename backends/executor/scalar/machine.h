// The state of the register machine, and its interpreter: the portable way to run a program.

#ifndef UNIGRAD_BACKENDS_EXECUTOR_SCALAR_MACHINE_H_
#define UNIGRAD_BACKENDS_EXECUTOR_SCALAR_MACHINE_H_

#include "backends/executor/scalar/program.h"
#include "core/context/context.h"

namespace ug::scalar {

// Plain pointers, which generated code moves too.
struct StackPointers {
  Cell* bottom = nullptr;
  Cell* top = nullptr;
  Cell* limit = nullptr;
};

class Machine {
 public:
  template <typename T>
  using Vector = std::vector<T, PoolAllocator<T>>;

  // Trips between two polls.
  static constexpr int64_t kPollInterval = 4096;

  Machine(const Program& program, Context& host)
      : cells(program.cells.begin(), program.cells.end()),
        stacks(program.num_stacks),
        stack_buffers(program.num_stacks),
        arrays(program.num_arrays),
        program_(program),
        host_(host) {}

  // Interprets the whole program.
  void Run();
  // Executes one instruction that is not a jump. On failure it sets `status`.
  static bool Step(Machine* machine, const Instruction* instruction) noexcept;

  // Moves a stack to a buffer of its own with room for `cells` more.
  void Grow(int stack, int64_t cells);

  Vector<Cell> cells;
  Vector<StackPointers> stacks;
  Vector<TensorRef> stack_buffers;  // Of int64.
  Vector<TensorRef> arrays;
  Status status;

 private:
  Status Execute(const Instruction& instruction);

  const Program& program_;
  Context& host_;
};

}  // namespace ug::scalar

#endif  // UNIGRAD_BACKENDS_EXECUTOR_SCALAR_MACHINE_H_
