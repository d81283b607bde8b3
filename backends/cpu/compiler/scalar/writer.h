// Writes out the nodes that are not control flow, for the register machine.

#ifndef UNIGRAD_BACKENDS_CPU_COMPILER_SCALAR_WRITER_H_
#define UNIGRAD_BACKENDS_CPU_COMPILER_SCALAR_WRITER_H_

#include <optional>
#include <utility>
#include <vector>

#include "backends/cpu/compiler/scalar/forms.h"
#include "backends/cpu/scalar/cells.h"
#include "core/context/context.h"
#include "core/graph/graph.h"

namespace ug::scalar {

// Memory that holds a tensor, or a list as a stack of rows.
struct Array {
  Address address;
  bool writable = false;
  bool stack = false;
  TensorSpec row;  // Of a stack.
  bool pushed = false;
  int version = 0;  // Changes with what it holds.
};

// A value of the graph: its cells, a version of an array, or both.
struct Value {
  std::optional<Cells> cells;
  int array = -1;
  int version = 0;
  const Tensor* constant = nullptr;
};
using Values = std::vector<Value>;

// A method that returns nothing or false has met something that the machine cannot do.
class Writer : public CellWriter {
 public:
  Writer(Evaluator& evaluator, int64_t batch)
      : CellWriter(/*batched=*/batch > 0), evaluator_(evaluator), batch_(batch) {}

  // Of a batch, the part that the machine takes at once.
  TensorSpec InLanes(const TensorSpec& spec) const;

  // With `last`, nothing later in its graph reads the node's first input.
  bool Write(const Graph& graph, const Node& node, const Values& inputs, bool last,
             Values& outputs);
  Value ValueOf(const Tensor& constant);

  Value NewArray(Array array);
  bool IsCurrent(const Value& value) const {
    return value.array >= 0 && arrays[value.array].version == value.version;
  }
  // Marks the array as changed, and returns what it holds now.
  Value Changed(int array);
  std::optional<Cells> CellsOf(const Value& value, const TensorSpec& spec);
  // An array with the value that may be changed: its own if this is the `last` use, or else a copy.
  std::optional<int> Writable(const Value& value, const TensorSpec& spec, bool last);

  std::vector<Array> arrays;
  std::vector<std::pair<int, TensorRef>> tables;  // Pointers to constants.

 private:
  struct Call {
    const Graph& graph;
    const Node& node;
    const Values& inputs;
    bool last;
    Values& outputs;
    std::vector<TensorSpec> specs = {};  // Of the inputs and then the outputs.

    const TensorSpec& in(int i) const { return specs[i]; }
    const TensorSpec& out(int i = 0) const { return specs[inputs.size() + i]; }
  };

  // In writer.cc, for the ops on cells alone.
  std::optional<std::vector<Cells>> Compute(const Call& call, const std::vector<Cells>& operands);
  Cells Reduce(const Call& call, Cells cells);
  std::vector<Cells> Factorise(const Call& call, const std::vector<Cells>& operands);
  Cells PositionOfExtreme(const Call& call, const Cells& cells, Reduction reduction);
  Cells Cumulate(const Call& call, Cells cells, Reduction reduction);
  std::optional<std::vector<Cells>> Rearrange(const Call& call, const std::vector<Cells>& operands);
  std::optional<Cells> ScatterAdd(const Call& call, Cells sums, int indices, CellSpan updates);

  // In access.cc, for those that reach into an array.
  bool View(const Call& call, const Layout& layout);
  bool PushOrPop(const Call& call);
  bool GatherRows(const Call& call);
  bool ScatterRows(const Call& call);
  Value Copied(CellSpan cells, DType dtype);
  // Where the value can be read. It is stored there if need be.
  std::optional<Address> AddressOf(const Value& value, DType dtype);
  // Moves `address` to the slice that the `count` indices from `first` on name, along the axes of
  // input 0 from `axis` on.
  Address Indexed(const Call& call, Address address, int axis, CellSpan indices, int64_t first,
                  int64_t count);
  std::optional<Cells> Indices(const Call& call);

  Evaluator& evaluator_;
  const int64_t batch_;
  int versions_ = 0;
};

}  // namespace ug::scalar

#endif  // UNIGRAD_BACKENDS_CPU_COMPILER_SCALAR_WRITER_H_
