// Binds ops to the CPU routines. Each file families/NAME.cc defines
// `void AddNameKernels(KernelTable&)`, and the build finds it by its file name.
//
// A kernel runs only on operands that the op's shape rule has accepted, with all values known, so
// it checks only what depends on bulk data, such as indices. It is not called if every
// output is empty, unless it has indices to check. A compiled plan calls the same kernel on tensors
// that live in its arena: a kernel keeps no reference to an operand and takes scratch memory from
// ug::Block alone.

#ifndef UNIGRAD_BACKENDS_CPU_KERNELS_KERNEL_H_
#define UNIGRAD_BACKENDS_CPU_KERNELS_KERNEL_H_

#include <optional>
#include <vector>

#include "backends/cpu/simd/vector_tables.h"
#include "backends/cpu/threads/thread_pool.h"
#include "core/context/inference.h"

namespace ug {

struct KernelCall {
  const Op& op;
  Inputs inputs;
  Inputs outputs;  // Allocated, with their final shapes.
  cpu::ThreadPool& pool;

  const Tensor& in(int i) const { return *inputs[i]; }
  Tensor& out(int i = 0) const { return *outputs[i]; }
};

// Output 0 as elements of input 0: element (i, j, ...) is at offset + i * strides[0] + ...
struct Layout {
  int64_t offset = 0;
  Dims strides;  // In elements, one for each axis of the output; may be zero or negative.
};

struct Kernel {
  // Fills the outputs.
  using Compute = Status (*)(const KernelCall&);
  // Says where the output's elements are. It reads only input 0's shape and the other inputs'
  // values, so that a plan can ask while compiling and fold the answer into the consumer.
  using Locate = Layout (*)(const Op&, Inputs, const Shape& output);
  // Makes the outputs itself, and may keep or share its inputs.
  using Produce = Status (*)(const Op&, Inputs, const InferredOutputs&, cpu::ThreadPool&, Outputs&);

  Compute compute = nullptr;
  Locate locate = nullptr;
  Produce produce = nullptr;  // Where `compute` is set too, this one serves lists.
  // Output 0 is input 0's buffer under the output's shape.
  bool reshapes = false;
  // Output 0 holds input 0's elements when `compute` starts, which must not read input 0 itself.
  bool updates = false;

  // Each element of an output is zero or a copy of one of a differentiable input, of any dtype.
  bool moves = false;
  // The input that holds indices, if any. They are checked even if there is nothing to compute.
  int indices = -1;
  // Set if output 0 is this reduction of input 0, over the axes that input 1 names.
  std::optional<cpu::Reduction> reduction;

  // Whether `compute` has anything to do.
  bool HasWork(Inputs inputs, Inputs outputs) const {
    for (const Tensor* output : outputs) {
      if (output->size() != 0) return true;
    }
    return indices >= 0 && inputs[indices]->size() != 0;
  }

  // For an op that is a composite too: a kernel that only produces serves lists alone.
  bool Serves(Inputs inputs) const {
    return produce == nullptr || compute != nullptr ||
           (!inputs.empty() && inputs[0]->dtype() == DType::kVariant);
  }
};

class KernelTable {
 public:
  // The kernels of all built-in ops.
  static const KernelTable& Get();

  // Null for a composite or an op that brings its own kernel.
  const Kernel* Find(const OpDef& def) const {
    return def.index < kernels_.size() && present_[def.index] ? &kernels_[def.index] : nullptr;
  }

  void Compute(const char* op, Kernel::Compute compute) { At(op).compute = compute; }
  void Locate(const char* op, Kernel::Locate locate) {
    At(op).locate = locate;
    Moves(op);
  }
  void Produce(const char* op, Kernel::Produce produce) { At(op).produce = produce; }
  void Indices(const char* op, int input) { At(op).indices = input; }
  void Moves(const char* op) { At(op).moves = true; }
  void Reduces(const char* op, cpu::Reduction reduction) { At(op).reduction = reduction; }
  void Reshape(const char* op) {
    At(op).reshapes = true;
    Moves(op);
  }
  void Update(const char* op, Kernel::Compute compute) {
    At(op).compute = compute;
    At(op).updates = true;
  }

 private:
  KernelTable();
  Kernel& At(const char* op);

  std::vector<Kernel> kernels_;
  std::vector<bool> present_;
};

// Copies the elements of `source` that `layout` selects into `destination`.
void CopyOut(const Tensor& source, const Layout& layout, Tensor& destination,
             cpu::ThreadPool& pool);

// Whether `layout` selects consecutive elements in order.
bool IsContiguous(const Layout& layout, const Shape& shape);

// Runs `kernel` on concrete operands whose outputs have been inferred.
Status RunKernel(const Kernel& kernel, const Op& op, Inputs inputs, const InferredOutputs& inferred,
                 cpu::ThreadPool& pool, Outputs& outputs);

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_CPU_KERNELS_KERNEL_H_
