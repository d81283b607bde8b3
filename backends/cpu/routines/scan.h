// What walks an axis in order: running sums and products, and the position of an extreme.

#ifndef UNIGRAD_BACKENDS_CPU_ROUTINES_SCAN_H_
#define UNIGRAD_BACKENDS_CPU_ROUTINES_SCAN_H_

#include "backends/cpu/routines/reduce.h"

namespace ug::cpu {

struct ScanOptions {
  bool exclusive = false;  // Each result leaves out its own element.
  bool reverse = false;    // Runs from the end of the axis.
};

// Cumsum (kSum) or Cumprod (kProd) of numbers. `out` has the shape of `in` and may be `in`.
// Integers wrap, float32 is carried in float64, and a sum of float64 is blocked.
void Scan(ThreadPool& pool, Reduction reduction, DType dtype, AxisSplit split, ScanOptions options,
          const void* in, void* out);

// ArgMax (kMax) or ArgMin (kMin) along an axis that is not empty. The first of equals wins, and a
// NaN beats every number, as in Reduce. `out` is [outer, inner] of `index_dtype`, int32 or int64.
void ArgReduce(ThreadPool& pool, Reduction reduction, DType dtype, AxisSplit split, const void* in,
               DType index_dtype, void* out);

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_ROUTINES_SCAN_H_
