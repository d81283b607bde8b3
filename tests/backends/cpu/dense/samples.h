// Seeded inputs for the dense routines' tests.

#ifndef UNIGRAD_TESTS_BACKENDS_CPU_DENSE_SAMPLES_H_
#define UNIGRAD_TESTS_BACKENDS_CPU_DENSE_SAMPLES_H_

#include <cstdint>
#include <vector>

namespace ug::cpu {

// Integers from -3 to 3. Sums of their products are exact in any order, so results must be equal.
template <typename T>
std::vector<T> SmallIntegers(int64_t count, uint32_t seed) {
  std::vector<T> values(count);
  for (T *value = values.data(), *end = value + count; value != end; ++value) {
    seed = seed * 1664525 + 1013904223;
    *value = static_cast<int>((seed >> 16) % 7) - 3;
  }
  return values;
}

}  // namespace ug::cpu

#endif  // UNIGRAD_TESTS_BACKENDS_CPU_DENSE_SAMPLES_H_
