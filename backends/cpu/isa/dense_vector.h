// The widest vector register, as a compiler vector type, for products, convolution and pooling.
// They need little beyond the built-in operators, and compile several times faster without Eigen.

#ifndef UNIGRAD_BACKENDS_CPU_ISA_DENSE_VECTOR_H_
#define UNIGRAD_BACKENDS_CPU_ISA_DENSE_VECTOR_H_

#include <cstdint>
#include <type_traits>

#ifdef __AVX2__
#include <immintrin.h>
#endif

// Arrays of vectors stay in registers only if every loop over them is unrolled and inlined.
#define UG_UNROLLED _Pragma("GCC unroll 16")
#define UG_IN_REGISTERS [[gnu::always_inline]] inline

namespace ug::cpu::UG_ISA::dense {

#if defined(__AVX512F__)
inline constexpr int kVectorBytes = 64;
#elif defined(__AVX2__)
inline constexpr int kVectorBytes = 32;
#else
inline constexpr int kVectorBytes = 16;
#endif

template <typename T>
inline constexpr int kLanes = kVectorBytes / sizeof(T);

template <typename T>
struct VectorTypes {
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  using Lane = std::conditional_t<std::is_integral_v<T>, Bits, T>;
  typedef Lane Wrapping __attribute__((vector_size(kVectorBytes)));
  typedef T Signed __attribute__((vector_size(kVectorBytes)));
};

// Integer lanes are unsigned, so that they wrap.
template <typename T>
using Vector = typename VectorTypes<T>::Wrapping;

template <typename To, typename From>
UG_IN_REGISTERS To BitCast(From from) {
  return __builtin_bit_cast(To, from);
}

template <typename T>
UG_IN_REGISTERS auto AsSigned(Vector<T> x) {
  return BitCast<typename VectorTypes<T>::Signed>(x);
}

template <typename T>
UG_IN_REGISTERS Vector<T> Broadcast(T x) {
  return static_cast<typename VectorTypes<T>::Lane>(x) - Vector<T>{};  // Unlike x + 0, keeps -0.
}

// a * b + c, fused where the CPU can.
template <typename T>
UG_IN_REGISTERS Vector<T> MultiplyAdd(Vector<T> a, Vector<T> b, Vector<T> c) {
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
UG_IN_REGISTERS Vector<T> Larger(Vector<T> a, Vector<T> b) {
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
  UG_IN_REGISTERS static Vector<T> Load(const T* from) {
    Vector<T> x;
    __builtin_memcpy(&x, from, sizeof(x));
    return x;
  }
  UG_IN_REGISTERS static void Store(T* to, Vector<T> x) { __builtin_memcpy(to, &x, sizeof(x)); }
};

// Loads and stores the first `count` lanes and touches no other memory. The rest load as zeros.
template <typename T>
class FirstLanes {
 public:
#if defined(__AVX512F__)
  explicit FirstLanes(int64_t count) : words_((1 << count * sizeof(T) / 4) - 1) {}
  UG_IN_REGISTERS Vector<T> Load(const T* from) const {
    return BitCast<Vector<T>>(_mm512_maskz_loadu_ps(words_, from));
  }
  UG_IN_REGISTERS void Store(T* to, Vector<T> x) const {
    _mm512_mask_storeu_ps(to, words_, BitCast<__m512>(x));
  }

 private:
  __mmask16 words_;
#elif defined(__AVX2__)
  explicit FirstLanes(int64_t count)
      : words_(_mm256_cmpgt_epi32(_mm256_set1_epi32(count * sizeof(T) / 4),
                                  _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7))) {}
  UG_IN_REGISTERS Vector<T> Load(const T* from) const {
    return BitCast<Vector<T>>(_mm256_maskload_ps(reinterpret_cast<const float*>(from), words_));
  }
  UG_IN_REGISTERS void Store(T* to, Vector<T> x) const {
    _mm256_maskstore_ps(reinterpret_cast<float*>(to), words_, BitCast<__m256>(x));
  }

 private:
  __m256i words_;
#else
  explicit FirstLanes(int64_t count) : count_(count) {}
  UG_IN_REGISTERS Vector<T> Load(const T* from) const {
    Vector<T> x = {};
    UG_UNROLLED for (int i = 0; i < kLanes<T>; ++i) {
      if (i < count_) x[i] = from[i];
    }
    return x;
  }
  UG_IN_REGISTERS void Store(T* to, Vector<T> x) const {
    UG_UNROLLED for (int i = 0; i < kLanes<T>; ++i) {
      if (i < count_) to[i] = x[i];
    }
  }

 private:
  int64_t count_;
#endif
};

// Covers [0, count) with calls body(index, lanes), where `lanes` loads and stores at that index.
template <typename T, typename Body>
UG_IN_REGISTERS void ForEachVector(int64_t count, Body body) {
  int64_t i = 0;
  for (; i + kLanes<T> <= count; i += kLanes<T>) body(i, AllLanes<T>());
  if (i < count) body(i, FirstLanes<T>(count - i));
}

// Not std::min and std::max, whose copies the linker could share between instruction sets.
constexpr int64_t Min(int64_t a, int64_t b) { return a < b ? a : b; }
constexpr int64_t Max(int64_t a, int64_t b) { return a > b ? a : b; }

}  // namespace ug::cpu::UG_ISA::dense

#endif  // UNIGRAD_BACKENDS_CPU_ISA_DENSE_VECTOR_H_
