// What products, convolution and pooling add to lanes.h: arrays of vectors that stay in registers,
// and loops over channels whose body is written once for whole and partial vectors.

#ifndef UNIGRAD_BACKENDS_CPU_SIMD_PER_ISA_DENSE_VECTOR_H_
#define UNIGRAD_BACKENDS_CPU_SIMD_PER_ISA_DENSE_VECTOR_H_

#include <cstdint>
#include <type_traits>

#include "backends/cpu/simd/per_isa/lanes.h"

// Arrays of vectors stay in registers only if every loop over them is unrolled and inlined.
#define UG_UNROLLED _Pragma("GCC unroll 16")

namespace ug::cpu::UG_ISA::dense {

using lanes::BitCast;
using lanes::kLanes;

inline constexpr int kVectorBytes = lanes::kBytes;

// Integer lanes are unsigned, so that they wrap.
template <typename T>
using Vector = decltype(lanes::Wrapping(lanes::Vec<T>{}));

template <typename T>
UG_LANEWISE lanes::Vec<T> AsSigned(Vector<T> x) {
  return BitCast<lanes::Vec<T>>(x);
}

template <typename T>
UG_LANEWISE Vector<T> Broadcast(T x) {
  return lanes::Splat<Vector<T>>(x);
}

// a * b + c, fused where the CPU can.
template <typename T>
UG_LANEWISE Vector<T> MultiplyAdd(Vector<T> a, Vector<T> b, Vector<T> c) {
#if defined(__AVX512F__)
  if constexpr (std::is_same_v<T, float>) return _mm512_fmadd_ps(a, b, c);
  if constexpr (std::is_same_v<T, double>) return _mm512_fmadd_pd(a, b, c);
#elif defined(__AVX2__)
  if constexpr (std::is_same_v<T, float>) return _mm256_fmadd_ps(a, b, c);
  if constexpr (std::is_same_v<T, double>) return _mm256_fmadd_pd(a, b, c);
#endif
  return a * b + c;
}

// b wherever a is not larger, so a NaN in b comes through.
template <typename T>
UG_LANEWISE Vector<T> Larger(Vector<T> a, Vector<T> b) {
#if defined(__AVX512F__)
  if constexpr (std::is_same_v<T, float>) return _mm512_maskz_max_ps(0xFFFF, a, b);
  if constexpr (std::is_same_v<T, double>) return _mm512_maskz_max_pd(0xFF, a, b);
#elif defined(__AVX2__)
  if constexpr (std::is_same_v<T, float>) return _mm256_max_ps(a, b);
  if constexpr (std::is_same_v<T, double>) return _mm256_max_pd(a, b);
#endif
  return AsSigned<T>(a) > AsSigned<T>(b) ? a : b;
}

// Loads and stores whole vectors, at any alignment.
template <typename T>
struct AllLanes {
  UG_LANEWISE static Vector<T> Load(const T* from) { return lanes::Load<Vector<T>>(from); }
  UG_LANEWISE static void Store(T* to, Vector<T> x) { lanes::Store(to, x); }
};

// Loads and stores the first `count` lanes and touches no other memory. The rest load as zeros.
template <typename T>
struct FirstLanes {
  UG_LANEWISE Vector<T> Load(const T* from) const {
    return lanes::Wrapping(lanes::LoadUpTo<lanes::Vec<T>>(from, count));
  }
  UG_LANEWISE void Store(T* to, Vector<T> x) const { lanes::StoreUpTo(to, AsSigned<T>(x), count); }

  int64_t count;
};

// Covers [0, count) with calls body(index, lanes), where `lanes` loads and stores at that index.
template <typename T, typename Body>
UG_LANEWISE void ForEachVector(int64_t count, Body body) {
  int64_t i = 0;
  for (; i + kLanes<T> <= count; i += kLanes<T>) body(i, AllLanes<T>());
  const int64_t rest = count & (kLanes<T> - 1);  // In this form, visibly less than a vector.
  if (rest != 0) body(i, FirstLanes<T>{rest});
}

// Not std::min and std::max, whose copies the linker could share between instruction sets.
constexpr int64_t Min(int64_t a, int64_t b) { return a < b ? a : b; }
constexpr int64_t Max(int64_t a, int64_t b) { return a > b ? a : b; }

}  // namespace ug::cpu::UG_ISA::dense

#endif  // UNIGRAD_BACKENDS_CPU_SIMD_PER_ISA_DENSE_VECTOR_H_
