// The one reduction, over any axes of a dense array.
//
// It is pairwise along every axis, and how the work is split depends on the shape alone, so a
// result is the same for any number of threads.

#ifndef UNIGRAD_BACKENDS_CPU_ROUTINES_REDUCE_H_
#define UNIGRAD_BACKENDS_CPU_ROUTINES_REDUCE_H_

#include <cstdint>

#include "absl/types/span.h"
#include "backends/cpu/simd/vector_tables.h"
#include "core/platform/thread_pool.h"
#include "core/tensor/dtype.h"

namespace ug::cpu {

// A dense array seen as [outer, n, inner], to be worked on along n.
struct AxisSplit {
  int64_t outer;
  int64_t n;
  int64_t inner;
};

// Reduces `in` over each axis i whose bit 1 << i is set in `axes`; `out` is dense in the others.
//
// Numbers take every Reduction; bools take kMin for "all" and kMax for "any". Integers wrap, and
// kMax and kMin propagate NaN. Over no elements, the result is the identity: 0, 1, or the lowest or
// highest value of the dtype, which for floats is infinite.
void Reduce(ThreadPool& pool, Reduction reduction, DType dtype, absl::Span<const int64_t> dims,
            uint64_t axes, const void* in, void* out);

// The same along one axis. `out` is [outer, inner].
void ReduceAxis(ThreadPool& pool, Reduction reduction, DType dtype, AxisSplit split, const void* in,
                void* out);

// Writes the one element that a reduction of nothing gives.
void WriteIdentity(Reduction reduction, DType dtype, void* out);

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_ROUTINES_REDUCE_H_
