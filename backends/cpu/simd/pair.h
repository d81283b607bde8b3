// Loops that compute a function and its slope together, for little more than the price of one.
// Each result has the bits that its own primitive gives.

#ifndef UNIGRAD_BACKENDS_CPU_SIMD_PAIR_H_
#define UNIGRAD_BACKENDS_CPU_SIMD_PAIR_H_

#include <cstdint>

#include "backends/cpu/simd/isa.h"

namespace ug::cpu {

// values[i] = f(x[i]) and slopes[i] = f'(x[i]) for i < n. Either result may be written over x.
using PairLoop = void (*)(int64_t n, void* values, void* slopes, const void* x);

struct PairRow {
  const char *value, *slope;  // The names of the two primitives.
  PairLoop float32, float64;
};

struct PairTable {
  PairRow rows[2];
};

UG_DECLARE_TABLE(PairTable, kPairs)

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_SIMD_PAIR_H_
