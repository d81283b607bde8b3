// Reductions, scans and the positions of extremes.

#include "backends/cpu/kernels/kernel.h"
#include "backends/cpu/routines/scan.h"
#include "core/context/registry.h"
#include "core/ops/geometry/reduced_axes.h"
#include "core/ops/geometry/sizes.h"

namespace ug {
namespace {

// Input 0 around the axis that input 1 names.
cpu::AxisSplit SplitAtAxis(const KernelCall& k) {
  const DimSpan dims = k.in(0).dims();
  const int axis = WrapAxis(k.in(1).IntAt(0), k.in(0).rank());
  return {Product(dims.first(axis)), dims[axis], Product(dims.subspan(axis + 1))};
}

Status Reduce(const KernelCall& k) {
  const Tensor& x = k.in(0);
  cpu::Reduce(k.pool, k.op.def().reduction, x.dtype(), x.dims(),
              AxisSetOf(k.in(1).Ints(), x.rank()).to_ullong(), x.data(), k.out().mutable_data());
  return OkStatus();
}

template <Reduction kReduction>
Status ArgReduce(const KernelCall& k) {
  cpu::ArgReduce(k.pool, kReduction, k.in(0).dtype(), SplitAtAxis(k), k.in(0).data(),
                 k.out().dtype(), k.out().mutable_data());
  return OkStatus();
}

template <Reduction kReduction>
Status Scan(const KernelCall& k) {
  cpu::Scan(k.pool, kReduction, k.in(0).dtype(), SplitAtAxis(k),
            {.exclusive = k.op.Bool("exclusive"), .reverse = k.op.Bool("reverse")}, k.in(0).data(),
            k.out().mutable_data());
  return OkStatus();
}

}  // namespace

void AddReductionKernels(KernelTable& kernels) {
  for (const OpDef* def : AllOps()) {
    if (def->kind == OpKind::kReduction) kernels.Compute(def->name.c_str(), Reduce);
  }
  kernels.Compute("ArgMax", ArgReduce<Reduction::kMax>);
  kernels.Compute("ArgMin", ArgReduce<Reduction::kMin>);
  kernels.Compute("Cumsum", Scan<Reduction::kSum>);
  kernels.Compute("Cumprod", Scan<Reduction::kProd>);
}

}  // namespace ug
