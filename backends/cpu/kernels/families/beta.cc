// Betainc. A primitive's loop takes at most two floats, so this op has a kernel of its own.

#include "backends/cpu/kernels/kernel.h"
#include "backends/cpu/simd/incomplete_integrals.h"
#include "core/platform/interruption.h"

namespace ug {
namespace {

// The element of `x` that broadcasting puts at position `i` of `shape`.
double BroadcastElement(const Tensor& x, const Shape& shape, int64_t i) {
  int64_t at = 0;
  for (int64_t back = 1, stride = 1; back <= x.rank(); ++back) {
    at += i % shape[-back] % x.shape()[-back] * stride;
    i /= shape[-back];
    stride *= x.shape()[-back];
  }
  return x.FloatAt(at);
}

Status BetaincKernel(const KernelCall& call) {
  constexpr int64_t kCycles = 2000;
  Tensor& out = call.out();
  call.pool.For(out.size(), kCycles, [&](int64_t first, int64_t last) {
    for (int64_t i = first; i < last && !ShouldStop(kCycles); ++i) {
      const auto operand = [&](int k) { return BroadcastElement(call.in(k), out.shape(), i); };
      const double result = cpu::Betainc(operand(0), operand(1), operand(2));
      VisitFloat(out.dtype(), [&]<typename T>(T /*type*/) { out.mutable_data<T>()[i] = result; });
    }
  });
  return OkStatus();
}

}  // namespace

void AddBetaKernels(KernelTable& table) { table.Compute("Betainc", BetaincKernel); }

}  // namespace ug
