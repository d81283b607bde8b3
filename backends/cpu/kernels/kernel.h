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
#include "core/context/inference.h"
#include "core/platform/thread_pool.h"

namespace ug {

struct KernelCall {
  const Op& op;
  Inputs inputs;
  Inputs outputs;  // Allocated, with their final shapes.
  ThreadPool& pool;

  const Tensor& in(int i) const { return *inputs[i]; }
  Tensor& out(int i = 0) const { return *outputs[i]; }
};

struct Kernel {
  // Fills the outputs. That of an update starts as input 0, which must not be read itself.
  using Compute = Status (*)(const KernelCall&);
  // Makes the outputs itself, and may keep or share its inputs.
  using Produce = Status (*)(const Op&, Inputs, const InferredOutputs&, ThreadPool&, Outputs&);

  Compute compute = nullptr;
  Produce produce = nullptr;  // Where `compute` is set too, this one serves lists.

  DTypeSet dtypes = cpu::kNative;  // Those that `compute` takes. A move takes any.

  // The dtypes for which `def` runs between casts: see core/context/narrow.h.
  DTypeSet Lacks(const OpDef& def) const {
    return compute == nullptr || def.moves() ? DTypeSet() : kReals - dtypes;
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

  // Null for a composite or an op that brings its own kernel. A view's is empty: its record says
  // all.
  const Kernel* Find(const OpDef& def) const {
    return def.index < kernels_.size() && present_[def.index] ? &kernels_[def.index] : nullptr;
  }

  void Compute(const char* op, Kernel::Compute compute, DTypeSet dtypes = cpu::kNative) {
    At(op).compute = compute;
    At(op).dtypes = dtypes;
  }
  void Produce(const char* op, Kernel::Produce produce) { At(op).produce = produce; }

 private:
  KernelTable();
  Kernel& At(const char* op);

  std::vector<Kernel> kernels_;
  std::vector<bool> present_;
};

// Copies the elements of `source` that `layout` selects into `destination`.
void CopyOut(const Tensor& source, const Layout& layout, Tensor& destination, ThreadPool& pool);

// Whether `compute` has anything to do. Indices are checked even if there is nothing to compute.
inline bool HasWork(const OpDef& def, Inputs inputs, Inputs outputs) {
  for (const Tensor* output : outputs) {
    if (output->size() != 0) return true;
  }
  return def.indices >= 0 && inputs[def.indices]->size() != 0;
}

// Runs `kernel` on concrete operands whose outputs have been inferred.
Status RunKernel(const Kernel& kernel, const Op& op, Inputs inputs, const InferredOutputs& inferred,
                 ThreadPool& pool, Outputs& outputs);

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_CPU_KERNELS_KERNEL_H_
