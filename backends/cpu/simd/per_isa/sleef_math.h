// The functions that SLEEF supplies, on whole vectors of this instruction set. Each is within
// about one unit in the last place, and gives C's special values.

#ifndef UNIGRAD_BACKENDS_CPU_SIMD_PER_ISA_SLEEF_MATH_H_
#define UNIGRAD_BACKENDS_CPU_SIMD_PER_ISA_SLEEF_MATH_H_

#include <sleef.h>

#include "backends/cpu/simd/per_isa/lanes.h"

// SLEEF's names hold the lane type and count, the bound on the error, and the instruction set.
#if defined(__AVX512F__)
#define UG_SLEEF_FLOATS(name, bound) Sleef_##name##f16_##bound##avx512f
#define UG_SLEEF_DOUBLES(name, bound) Sleef_##name##d8_##bound##avx512f
#elif defined(__AVX2__)
#define UG_SLEEF_FLOATS(name, bound) Sleef_##name##f8_##bound##avx2
#define UG_SLEEF_DOUBLES(name, bound) Sleef_##name##d4_##bound##avx2
#elif defined(__SSE2__)
#define UG_SLEEF_FLOATS(name, bound) Sleef_##name##f4_##bound##sse2
#define UG_SLEEF_DOUBLES(name, bound) Sleef_##name##d2_##bound##sse2
#else
#define UG_SLEEF_FLOATS(name, bound) Sleef_##name##f4_##bound##advsimd
#define UG_SLEEF_DOUBLES(name, bound) Sleef_##name##d2_##bound##advsimd
#endif

#define UG_FROM_SLEEF(Function, name, bound)              \
  template <typename V, typename... Others>               \
  UG_LANEWISE V Function(V x, Others... others) {         \
    if constexpr (sizeof(Lane<V>) == 4) {                 \
      return UG_SLEEF_FLOATS(name, bound)(x, others...);  \
    } else {                                              \
      return UG_SLEEF_DOUBLES(name, bound)(x, others...); \
    }                                                     \
  }

namespace ug::cpu::UG_ISA::lanes::sleef {

UG_FROM_SLEEF(Tan, tan, u10)
UG_FROM_SLEEF(Asin, asin, u10)
UG_FROM_SLEEF(Acos, acos, u10)
UG_FROM_SLEEF(Atan, atan, u10)
UG_FROM_SLEEF(Atan2, atan2, u10)
UG_FROM_SLEEF(Hypot, hypot, u05)
UG_FROM_SLEEF(Pow, pow, u10)
// Exact, but undefined where the quotient is near overflow.
UG_FROM_SLEEF(Fmod, fmod, )

}  // namespace ug::cpu::UG_ISA::lanes::sleef

#endif  // UNIGRAD_BACKENDS_CPU_SIMD_PER_ISA_SLEEF_MATH_H_
