// The one strided copy. Transposes, slices, concatenation, padding, tiling, reversal and
// broadcasts are all choices of its strides.

#ifndef UNIGRAD_BACKENDS_CPU_ROUTINES_COPY_H_
#define UNIGRAD_BACKENDS_CPU_ROUTINES_COPY_H_

#include <cstddef>
#include <cstdint>

#include "absl/types/span.h"
#include "core/platform/thread_pool.h"
#include "core/tensor/layout.h"
#include "core/tensor/shape.h"

namespace ug::cpu {

// What the thread pool is told that it costs.
constexpr int64_t CyclesToCopyRow(int64_t bytes) { return 2 + bytes / 8; }

// For each index within `dims`: to[index . to_strides] = from[index . from_strides].
//
// Elements take 1, 2, 4, 8 or 16 bytes. Strides count elements and may be negative or zero; along a
// zero stride of `to`, the last element stays. Any rank is allowed. The two sides must not overlap.
void StridedCopy(ThreadPool& pool, size_t element_size, absl::Span<const int64_t> dims, void* to,
                 absl::Span<const int64_t> to_strides, const void* from,
                 absl::Span<const int64_t> from_strides);

// Sets `count` consecutive elements to the one at `value`.
inline void Fill(ThreadPool& pool, size_t element_size, int64_t count, void* to,
                 const void* value) {
  StridedCopy(pool, element_size, {count}, to, {1}, value, {0});
}

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_ROUTINES_COPY_H_
