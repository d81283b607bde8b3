// Random arrays in which an element depends on the seed and its position alone, so that threads
// and instruction sets change no bit. The numbers are those of TensorFlow's stateless ops.

#ifndef UNIGRAD_BACKENDS_CPU_ROUTINES_RANDOM_H_
#define UNIGRAD_BACKENDS_CPU_ROUTINES_RANDOM_H_

#include <cstddef>
#include <cstdint>

#include "absl/types/span.h"
#include "core/platform/thread_pool.h"

namespace ug::cpu {

enum class Distribution {
  kUniform,          // On [0, 1).
  kNormal,           // Standard.
  kTruncatedNormal,  // Standard, within (-2, 2).
};

struct Seed {
  uint64_t first;
  uint64_t second;
};

// For float and double.
template <typename T>
void FillRandom(ThreadPool& pool, Distribution distribution, Seed seed, int64_t count, T* out);

// Element i has the shape or mean parameters[i % size]. A gamma number is NaN unless its shape is
// positive, and a mean must be finite and not negative.
void FillGamma(ThreadPool& pool, Seed seed, absl::Span<const double> parameters, int64_t count,
               double* out);
void FillPoisson(ThreadPool& pool, Seed seed, absl::Span<const double> parameters, int64_t count,
                 double* out);

// The first `bytes` bytes of the seed's stream, which are a multiple of 4.
void FillRandomBits(ThreadPool& pool, Seed seed, int64_t bytes, std::byte* out);

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_ROUTINES_RANDOM_H_
