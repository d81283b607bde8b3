// The state of the register machine, and its interpreter: the portable way to run a program.

#ifndef UNIGRAD_BACKENDS_CPU_SCALAR_MACHINE_H_
#define UNIGRAD_BACKENDS_CPU_SCALAR_MACHINE_H_

#include "backends/cpu/scalar/program.h"
#include "core/context/evaluator.h"
#include "core/tensor/list.h"

namespace ug::scalar {

// Plain pointers, which generated code moves too.
struct StackPointers {
  Cell* bottom = nullptr;
  Cell* top = nullptr;
  Cell* limit = nullptr;
};

class CellMachine {
 public:
  template <typename T>
  using Vector = std::vector<T, PoolAllocator<T>>;

  // Trips between two polls.
  static constexpr int64_t kPollInterval = 4096;

  CellMachine(const CellProgram& program, Evaluator& evaluator)
      : cells(program.cells.begin(), program.cells.end()),
        stacks(program.num_stacks),
        stores_(program.num_stacks),
        arrays_(program.num_arrays),
        program_(program),
        evaluator_(evaluator) {
    for (const Variable& variable : program.variables) {
      if (variable.constant) arrays_[variable.first] = variable.constant;
    }
  }

  // These give a variable its first value, and take its last, which has the spec `result`. A list
  // costs time only for the elements that are pushed or popped.
  void Load(const Variable& variable, Tensor& input);
  TensorRef Unload(const Variable& variable, const TensorSpec& result);

  // Interprets the whole program.
  void Run();
  // Executes one op that is not a jump. On failure it sets `status`.
  static bool Interpret(CellMachine* machine, const CellOp* op) noexcept;

  Vector<Cell> cells;
  Vector<StackPointers> stacks;
  Status status;

 private:
  // What lies behind a stack's pointers.
  struct Store {
    TensorRef buffer;       // Of int64.
    Ref<TensorList> below;  // The list that it came as.
    int64_t unread = 0;     // How many of its first elements lie under the buffer's.
    const TensorSpec* element = nullptr;
  };

  Status Execute(const CellOp& op);
  // The slow ways of a push onto a full buffer, and of a pop from an empty one.
  Status MakeRoom(int stack);
  Status Refill(int stack);
  // Moves the last `count` unread elements into the buffer, which is empty.
  void Read(int stack, int64_t count);
  // What the buffer may hold before the list is too long.
  int64_t MostCells(int stack) const;
  // Moves a stack to a buffer of its own with room for `more` cells.
  void Grow(int stack, int64_t more);

  Vector<Store> stores_;
  Vector<TensorRef> arrays_;
  const CellProgram& program_;
  Evaluator& evaluator_;
};

}  // namespace ug::scalar

#endif  // UNIGRAD_BACKENDS_CPU_SCALAR_MACHINE_H_
