// Pooling and its gradients over raw pointers, for float32 and float64.
//
// Padding takes no part: it never wins a maximum and is not counted in an average. A window that
// holds only padding gives -inf and 0. A window's winner is its first NaN, or else its first
// maximum. The whole result is overwritten, and must not overlap an operand.

#ifndef UNIGRAD_BACKENDS_CPU_ROUTINES_POOLING_H_
#define UNIGRAD_BACKENDS_CPU_ROUTINES_POOLING_H_

#include "core/base/window_geometry.h"
#include "core/platform/thread_pool.h"
#include "core/tensor/dtype.h"

namespace ug::cpu {

enum class PoolMode {
  kMax,          // Of the images.
  kMaxPick,      // The values at each window's winner.
  kMaxGradient,  // The transpose of that.
  kMean,         // Of the values.
  kMeanGradient,
};

struct Pooling {
  DType dtype;
  PoolMode mode;
  const void* images;  // They choose the winners. A mean has none.
  const void* values;
  void* result;
  // For kMaxGradient: only positive winners get a gradient, which is ReluGrad(result, images).
  bool relu = false;
};

void Pool(ThreadPool& pool, const WindowGeometry& geometry, const Pooling& job);

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_ROUTINES_POOLING_H_
