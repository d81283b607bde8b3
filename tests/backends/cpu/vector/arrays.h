// Seeded arrays and index arithmetic for the tests' plain reference loops.

#ifndef UNIGRAD_TESTS_BACKENDS_CPU_VECTOR_ARRAYS_H_
#define UNIGRAD_TESTS_BACKENDS_CPU_VECTOR_ARRAYS_H_

#include <cstdint>
#include <random>
#include <vector>

#include "core/platform/thread_pool.h"

namespace ug::cpu {

using Dims = std::vector<int64_t>;

inline ThreadPool& Pool() {
  static ThreadPool pool(3);
  return pool;
}

inline int64_t SizeOfShape(const Dims& dims) {
  int64_t size = 1;
  for (const int64_t dim : dims) size *= dim;
  return size;
}

// Row-major strides, with zero for each axis whose bit is set in `skipped`.
inline Dims StridesOf(const Dims& dims, uint64_t skipped = 0) {
  Dims strides(dims.size());
  int64_t stride = 1;
  for (size_t i = dims.size(); i-- > 0;) {
    if ((skipped >> i & 1) != 0) continue;
    strides[i] = stride;
    stride *= dims[i];
  }
  return strides;
}

// The offset, under `strides`, of every element in row-major order.
inline Dims OffsetsOf(const Dims& dims, const Dims& strides) {
  Dims offsets = {0};
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    Dims next(offsets.size() * dims[axis]);
    int64_t* out = next.data();
    for (const int64_t offset : offsets) {
      for (int64_t i = 0, n = dims[axis], stride = strides[axis]; i < n; ++i) {
        *out++ = offset + i * stride;
      }
    }
    offsets.swap(next);
  }
  return offsets;
}

// Whole numbers in [low, high], whose sums are exact in any order.
template <typename T>
std::vector<T> WholeNumbers(int64_t count, int low, int high, unsigned seed = 1) {
  std::minstd_rand random(seed);
  std::vector<T> values(count);
  const int64_t choices = high - low + 1;
  for (T& value : values) value = static_cast<T>(low + static_cast<int64_t>(random()) % choices);
  return values;
}

}  // namespace ug::cpu

#endif  // UNIGRAD_TESTS_BACKENDS_CPU_VECTOR_ARRAYS_H_
