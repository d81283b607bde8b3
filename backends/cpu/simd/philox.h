// Philox4x32-10 (Salmon et al., "Parallel random numbers: as easy as 1, 2, 3"): a keyed function
// from a 128-bit counter to a block of four random 32-bit words.

#ifndef UNIGRAD_BACKENDS_CPU_SIMD_PHILOX_H_
#define UNIGRAD_BACKENDS_CPU_SIMD_PHILOX_H_

#include <cstdint>

#include "backends/cpu/simd/isa.h"

namespace ug::cpu {

inline constexpr int kWordsPerBlock = 4;

// The counters of a stream share their high half.
struct PhiloxStream {
  uint64_t key;
  uint64_t high;
};

struct PhiloxTable {
  // Writes the `count` blocks whose counters have the low halves first, first + 1, ...
  void (*blocks)(PhiloxStream stream, uint64_t first, int64_t count, uint32_t* words);
};

UG_DECLARE_TABLE(PhiloxTable, kPhilox)

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_SIMD_PHILOX_H_
