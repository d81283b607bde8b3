// Discrete Fourier transforms of any length, in time n log n.

#ifndef UNIGRAD_BACKENDS_CPU_ROUTINES_FOURIER_H_
#define UNIGRAD_BACKENDS_CPU_ROUTINES_FOURIER_H_

#include <cstdint>

#include "absl/types/span.h"
#include "core/platform/thread_pool.h"
#include "core/tensor/dtype.h"

namespace ug::cpu {

// The spectrum of real numbers keeps n / 2 + 1 frequencies along its last axis. An inverse divides
// by the number of samples.
enum class FourierKind { kForward, kInverse, kFromReals, kToReals };

// Transforms `batch` dense arrays over all their axes, which have positive `lengths` as signals.
// `part` is float32 or float64. The two sides must not overlap. Threads change no bit.
void Fourier(ThreadPool& pool, FourierKind kind, DType part, int64_t batch,
             absl::Span<const int64_t> lengths, const void* in, void* out);

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_ROUTINES_FOURIER_H_
