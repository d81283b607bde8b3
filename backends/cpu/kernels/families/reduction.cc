// Reductions, scans and the positions of extremes.

#include "backends/cpu/kernels/kernel.h"
#include "backends/cpu/routines/complex.h"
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
  const uint64_t axes = AxisSetOf(k.in(1).Ints(), x.rank()).to_ullong();
  if (IsComplex(x.dtype())) {  // Their sums run by parts.
    cpu::ComplexProduct(x.dtype(), x.dims(), axes, x.data(), k.out().mutable_data());
  } else {
    cpu::Reduce(k.pool, k.op.def().reduction, x.dtype(), x.dims(), axes, x.data(),
                k.out().mutable_data());
  }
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
  const Tensor& x = k.in(0);
  const cpu::ScanOptions options = {.exclusive = k.op.Bool("exclusive"),
                                    .reverse = k.op.Bool("reverse")};
  if (IsComplex(x.dtype())) {
    cpu::RunningComplexProduct(x.dtype(), SplitAtAxis(k), options, x.data(),
                               k.out().mutable_data());
  } else {
    cpu::Scan(k.pool, kReduction, x.dtype(), SplitAtAxis(k), options, x.data(),
              k.out().mutable_data());
  }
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
