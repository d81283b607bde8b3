// Convolution and its gradients over raw pointers, for float32 and float64.
//
// The filter is [planes.window, rows.window, columns.window, in_channels / groups, out_channels].
// The case groups == in_channels takes a path of its own, which is vectorised over channels.
//
// The whole result is overwritten, and must not overlap an operand. It depends only on the
// arguments and the pool's size. Each thread needs scratch for a few hundred pixels.

#ifndef UNIGRAD_BACKENDS_CPU_ROUTINES_CONVOLUTION_H_
#define UNIGRAD_BACKENDS_CPU_ROUTINES_CONVOLUTION_H_

#include "core/base/window_geometry.h"
#include "core/platform/thread_pool.h"
#include "core/tensor/dtype.h"

namespace ug::cpu {

struct Convolution {
  DType dtype;
  ConvolutionPart computed;
  const void* lhs;  // The other two parts, in their order.
  const void* rhs;
  void* result;
  // For the output: adds bias[out_channels], unless it is null, and then applies Relu if asked to.
  const void* bias = nullptr;
  bool relu = false;
};

void Convolve(ThreadPool& pool, const WindowGeometry& geometry, const Convolution& job);

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_ROUTINES_CONVOLUTION_H_
