// A loop over scalars and tiny tensors as a program for a register machine, which keeps no tensors:
// each element is a cell, and a list is a stack of cells.

#ifndef UNIGRAD_BACKENDS_CPU_SCALAR_PROGRAM_H_
#define UNIGRAD_BACKENDS_CPU_SCALAR_PROGRAM_H_

#include <cstdint>
#include <vector>

#include "backends/cpu/routines/elementwise.h"
#include "core/tensor/tensor.h"

namespace ug::scalar {

// Holds one element of any dtype, in its first bytes.
using Cell = int64_t;

// Is zero in every dtype, and stands for an operand that an op does not have.
inline constexpr int kZeroCell = 0;

struct CellOp {
  enum class Code {
    kPrimitive,   // out = primitive(a, b, c)
    kMove,        // out = a
    kJump,        // Goes to `target`.
    kJumpUnless,  // Goes to `target` unless a.
    kPoll,        // Now and then asks whether the run has to stop.
    kPush,        // Pushes a onto stack `target`.
    kPop,         // out = the top of stack `target`, which it removes.
    kLoad,        // out = element `column` of row a of array `target`.
    kAddTo,       // Adds b, by `primitive`, to that element.
  };

  Code code;
  int out = 0, a = 0, b = 0, c = 0;  // Cells.
  int target = 0;
  int index_rank = 0;  // Of the tensor that a row's number is from, for messages.
  int64_t column = 0;
  cpu::Primitive primitive;
};

// How one variable of the loop is held.
struct Variable {
  enum class Kind {
    kCells,
    kStack,  // A list of tiny tensors.
    kArray,  // A larger tensor, whose rows are read or added to.
  };

  Kind kind;
  TensorSpec spec;       // For a stack, of one element.
  int first = 0;         // Its first cell, or the number of its stack or array.
  bool written = false;  // Whether the program pushes onto the stack, or adds to the array.
  TensorRef constant;    // Of an array that is a table in the body. These follow the loop's own.
};

struct CellProgram {
  std::vector<CellOp> ops;
  std::vector<Cell> cells;  // Their values at the start.
  std::vector<Variable> variables;
  int num_nodes = 0;  // That it was translated from.
  int num_stacks = 0;
  int num_arrays = 0;
};

}  // namespace ug::scalar

#endif  // UNIGRAD_BACKENDS_CPU_SCALAR_PROGRAM_H_
