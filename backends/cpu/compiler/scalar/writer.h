// Appends CellOps to a program: single ones, or those of a node that is not control flow.

#ifndef UNIGRAD_BACKENDS_CPU_COMPILER_SCALAR_WRITER_H_
#define UNIGRAD_BACKENDS_CPU_COMPILER_SCALAR_WRITER_H_

#include <vector>

#include "backends/cpu/scalar/program.h"
#include "core/context/context.h"
#include "core/graph/graph.h"

namespace ug::scalar {

// Whether a tensor is small enough to have a cell for each element.
bool IsTiny(const TensorSpec& spec);

// A value of the graph: its cells, or else the variable that is its stack or array.
struct Value {
  Dims cells;
  int variable = -1;
};
using Values = std::vector<Value>;

class Writer {
 public:
  // `program` arrives empty.
  Writer(CellProgram& program, Evaluator& evaluator);

  Dims NewCells(int64_t count);
  // Returns the op's position.
  int Add(CellOp op);
  int Here() const { return static_cast<int>(program_.ops.size()); }
  // Adds an op that writes a new cell, and returns that.
  int Compute(CellOp op);

  // False if the machine cannot run the node. With `writable`, it may change the stack or array
  // that is its first input.
  bool Write(const Graph& graph, const Node& node, const Values& inputs, bool writable,
             Values& outputs);

 private:
  int Apply(const cpu::Primitive& primitive, int a, int b = 0, int c = 0);

  bool Constant(const Tensor& value, Values& outputs);
  // A constant that is too large for cells, whose rows may be read.
  bool Table(const Tensor& value, Values& outputs);
  bool Elementwise(const Graph& graph, const Node& node, const Values& inputs, Values& outputs);
  bool Reduce(Reduction reduction, const Graph& graph, const Node& node, const Values& inputs,
              Values& outputs);
  bool Product(const Graph& graph, const Node& node, const Values& inputs, Values& outputs);
  bool Rearrange(const Graph& graph, const Node& node, const Values& inputs, Values& outputs);
  bool Access(const Graph& graph, const Node& node, const Values& inputs, bool writable,
              Values& outputs);

  CellProgram& program_;
  Evaluator& evaluator_;
};

}  // namespace ug::scalar

#endif  // UNIGRAD_BACKENDS_CPU_COMPILER_SCALAR_WRITER_H_
