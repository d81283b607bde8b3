// Convolution and pooling. The shape rule has made each window before, without an error.

#include "backends/cpu/kernels/kernel.h"
#include "backends/cpu/routines/convolution.h"
#include "backends/cpu/routines/pooling.h"
#include "core/ops/geometry/window.h"

namespace ug {
namespace {

using enum cpu::PoolMode;

Status Convolve(const KernelCall& call) {
  const Tensor &lhs = call.in(0), &rhs = call.in(1);
  Tensor& result = call.out();
  cpu::Convolve(
      call.pool, *GeneralWindow(call.op, lhs.shape(), rhs.shape(), result.shape()),
      {result.dtype(), ComputedPart(call.op), lhs.data(), rhs.data(), result.mutable_data()});
  return OkStatus();
}

Status Pool(const KernelCall& call, const void* images, cpu::PoolMode mode,
            cpu::PoolMode transposed) {
  const bool transpose = call.op.Bool("transpose");
  const Tensor& values = call.in(1);
  Tensor& result = call.out();
  cpu::Pool(call.pool, *PoolWindow(call.op, transpose ? result.shape() : values.shape()),
            {result.dtype(), transpose ? transposed : mode, images, values.data(),
             result.mutable_data()});
  return OkStatus();
}

}  // namespace

void AddWindowsKernels(KernelTable& table) {
  table.Compute("ConvGeneral", Convolve);
  table.Compute("MaxPoolGeneral", [](const KernelCall& call) {
    const void* images = call.in(0).data();
    return Pool(call, images, images == call.in(1).data() ? kMax : kMaxPick, kMaxGradient);
  });
  table.Compute("AvgPoolGeneral",
                [](const KernelCall& call) { return Pool(call, nullptr, kMean, kMeanGradient); });
}

}  // namespace ug
