// The loops that compute a function and its slope together. See pair.h.

// As in primitives.cc, so that independent vectors are interleaved.
#ifndef __clang__
#pragma GCC optimize("schedule-insns", "sched-pressure")
#endif

#include "backends/cpu/simd/pair.h"
#include "backends/cpu/simd/per_isa/lane_math.h"
#include "backends/cpu/simd/per_isa/map.h"

namespace ug::cpu::UG_ISA {
namespace lanes {
namespace {

template <typename F, typename T>
void PairMap(int64_t n, void* values, void* slopes, const void* x) {
  using V = Vec<T>;
  constexpr int N = kLanes<T>;
  const T* const in = static_cast<const T*>(x);
  T* const first = static_cast<T*>(values);
  T* const second = static_cast<T*>(slopes);
  int64_t at = 0;
  for (; at + kUnroll * N <= n; at += kUnroll * N) {
    WithSlope<V> results[kUnroll];
#pragma GCC unroll 4
    for (int i = 0; i < kUnroll; ++i) results[i] = F()(Load<V>(in + at + i * N));
#pragma GCC unroll 4
    for (int i = 0; i < kUnroll; ++i) {
      Store(first + at + i * N, results[i].value);
      Store(second + at + i * N, results[i].slope);
    }
  }
  for (; at < n; at += N) {
    const WithSlope<V> result = F()(LoadUpTo<V>(in + at, n - at));
    StoreUpTo(first + at, result.value, n - at);
    StoreUpTo(second + at, result.slope, n - at);
  }
}

template <typename F>
constexpr PairRow Pair(const char* value, const char* slope, F /*function*/) {
  return {value, slope, PairMap<F, float>, PairMap<F, double>};
}

constexpr PairTable kTable = {{
    Pair("Tanh", "_TanhSlope", [](auto x) { return Tanh(x); }),
    Pair("Sigmoid", "_SigmoidSlope", [](auto x) { return Sigmoid(x); }),
}};

}  // namespace
}  // namespace lanes

constinit const PairTable kPairs = lanes::kTable;

}  // namespace ug::cpu::UG_ISA
