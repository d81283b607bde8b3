// Vectors as wide as the instruction set allows, over the compiler's vector extension.
//
// Arithmetic, comparison and ?: work lane by lane. This header adds what the extension lacks:
// partial loads and stores, shuffles, conversions and the few operations that need an intrinsic.

#ifndef UNIGRAD_BACKENDS_CPU_SIMD_PER_ISA_LANES_H_
#define UNIGRAD_BACKENDS_CPU_SIMD_PER_ISA_LANES_H_

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#endif

#define UG_LANEWISE [[gnu::always_inline]] inline

namespace ug::cpu::UG_ISA::lanes {

#if defined(__AVX512F__)
inline constexpr int kBytes = 64;
#elif defined(__AVX2__)
inline constexpr int kBytes = 32;
#else
inline constexpr int kBytes = 16;
#endif

template <typename T>
inline constexpr int kLanes = kBytes / sizeof(T);

template <typename T, int N>
struct VectorType {
  typedef T Type __attribute__((vector_size(N * sizeof(T))));
};

template <typename T, int N = kLanes<T>>
using Vec = typename VectorType<T, N>::Type;

template <typename V>
using Lane = std::remove_cvref_t<decltype(std::declval<V>()[0])>;

template <typename V>
inline constexpr int kCount = sizeof(V) / sizeof(Lane<V>);

// The result of a comparison: signed integers of the same width, all ones where it holds.
template <typename V>
using Mask = decltype(std::declval<V>() < std::declval<V>());

template <typename V>
inline constexpr bool kIsFloat = std::is_floating_point_v<Lane<V>>;

template <typename T>
inline constexpr T kInfinity = std::numeric_limits<T>::infinity();

template <typename To, typename From>
UG_LANEWISE To BitCast(From from) {
  return __builtin_bit_cast(To, from);
}

template <typename V>
UG_LANEWISE V Splat(Lane<V> value) {
  return value - V{};  // Unlike adding zero, this keeps the sign of -0.
}

template <typename V>
UG_LANEWISE V Load(const void* from) {
  V v;
  __builtin_memcpy(&v, from, sizeof v);
  return v;
}

template <typename V>
UG_LANEWISE void Store(void* to, V v) {
  __builtin_memcpy(to, &v, sizeof v);
}

// All ones in the first `count` lanes.
template <typename V, int... I>
UG_LANEWISE Mask<V> FirstLanes(int count, std::integer_sequence<int, I...> /*lanes*/) {
  return Mask<V>{I...} < Splat<Mask<V>>(count);
}

template <typename V>
UG_LANEWISE Mask<V> FirstLanes(int count) {
  return FirstLanes<V>(count, std::make_integer_sequence<int, kCount<V>>());
}

UG_LANEWISE uint64_t LowBits(int count) {
  return count < 64 ? (uint64_t{1} << count) - 1 : ~uint64_t{0};
}

// Reads the first `count` lanes, and nothing beyond them. The rest are zero.
template <typename V>
UG_LANEWISE V LoadPart(const Lane<V>* from, int count) {
#if defined(__AVX512F__)
  const uint64_t bytes = LowBits(count * sizeof *from);
  if constexpr (sizeof(V) == 64) {
    return BitCast<V>(_mm512_maskz_loadu_epi8(bytes, from));
  } else if constexpr (sizeof(V) == 32) {
    return BitCast<V>(_mm256_maskz_loadu_epi8(bytes, from));
  } else {
    const __m128i wide = _mm_maskz_loadu_epi8(bytes, from);
    return Load<V>(&wide);
  }
#else
#if defined(__AVX2__)
  if constexpr (sizeof(V) == 32 && sizeof *from >= 4) {
    return BitCast<V>(_mm256_maskload_ps(reinterpret_cast<const float*>(from),
                                         BitCast<__m256i>(FirstLanes<V>(count))));
  }
#endif
  V v{};
  for (int i = 0; i < count; ++i) v[i] = from[i];
  return v;
#endif
}

// Writes the first `count` lanes.
template <typename V>
UG_LANEWISE void StorePart(Lane<V>* to, V v, int count) {
#if defined(__AVX512F__)
  const uint64_t bytes = LowBits(count * sizeof *to);
  if constexpr (sizeof(V) == 64) {
    _mm512_mask_storeu_epi8(to, bytes, BitCast<__m512i>(v));
  } else if constexpr (sizeof(V) == 32) {
    _mm256_mask_storeu_epi8(to, bytes, BitCast<__m256i>(v));
  } else {
    __m128i wide{};
    Store(&wide, v);
    _mm_mask_storeu_epi8(to, bytes, wide);
  }
#else
#if defined(__AVX2__)
  if constexpr (sizeof(V) == 32 && sizeof *to >= 4) {
    return _mm256_maskstore_ps(reinterpret_cast<float*>(to), BitCast<__m256i>(FirstLanes<V>(count)),
                               BitCast<__m256>(v));
  }
#endif
  for (int i = 0; i < count; ++i) to[i] = v[i];
#endif
}

// A whole vector, or as much of it as the `left` elements of an array fill.
template <typename V>
UG_LANEWISE V LoadUpTo(const Lane<V>* from, int64_t left) {
  return __builtin_expect(left >= kCount<V>, 1) ? Load<V>(from) : LoadPart<V>(from, left);
}

template <typename V>
UG_LANEWISE void StoreUpTo(Lane<V>* to, V v, int64_t left) {
  __builtin_expect(left >= kCount<V>, 1) ? Store(to, v) : StorePart(to, v, left);
}

// Lane i of the result is lane Pick(i, lanes) of `a` followed by `b`.
template <int (*Pick)(int, int), typename V, int... I>
UG_LANEWISE V Shuffle(V a, V b, std::integer_sequence<int, I...> /*lanes*/) {
  return __builtin_shufflevector(a, b, std::integral_constant<int, Pick(I, kCount<V>)>::value...);
}

template <int (*Pick)(int, int), typename V>
UG_LANEWISE V Shuffle(V a, V b) {
  return Shuffle<Pick>(a, b, std::make_integer_sequence<int, kCount<V>>());
}

// Converts each lane as static_cast does. GCC vectorises only a doubling or halving of the lane
// size, so a longer way goes through the integers in between.
template <typename To, typename V>
UG_LANEWISE Vec<To, kCount<V>> Convert(V v) {
  constexpr size_t kFrom = sizeof(Lane<V>);
  if constexpr (kFrom == 8 && sizeof(To) == 1) {
    return Convert<To>(Convert<int32_t>(v));
  } else if constexpr (kFrom == 4 && sizeof(To) == 1) {
    return Convert<To>(Convert<int16_t>(Convert<int32_t>(v)));
  } else if constexpr (kFrom == 1 && sizeof(To) > 2) {
    return Convert<To>(Convert<int32_t>(Convert<int16_t>(v)));
  } else {
    return __builtin_convertvector(v, Vec<To, kCount<V>>);
  }
}

// A mask as the bytes of a bool array.
template <typename M>
UG_LANEWISE Vec<uint8_t, kCount<M>> Bools(M mask) {
#ifdef __AVX512F__
  if constexpr (sizeof(M) == 64 && sizeof(Lane<M>) == 4) {
    return BitCast<Vec<uint8_t, 16>>(
        _mm_maskz_set1_epi8(_mm512_movepi32_mask(BitCast<__m512i>(mask)), 1));
  }
#endif
  return Convert<uint8_t>(mask & 1);
}

template <typename M>
UG_LANEWISE bool AnyLane(M mask) {
#if defined(__AVX512F__)
  return _mm512_movepi32_mask(BitCast<__m512i>(mask)) != 0;
#elif defined(__AVX2__)
  return _mm256_movemask_ps(BitCast<__m256>(mask)) != 0;
#else
  const auto halves = BitCast<Vec<uint64_t>>(mask);
  return (halves[0] | halves[1]) != 0;
#endif
}

// Integers as unsigned, whose arithmetic wraps. Floats stay as they are.
template <typename V>
UG_LANEWISE auto Wrapping(V v) {
  if constexpr (kIsFloat<V>) {
    return v;
  } else {
    return BitCast<Vec<std::make_unsigned_t<Lane<V>>, kCount<V>>>(v);
  }
}

template <typename V>
UG_LANEWISE V Add(V a, V b) {
  return BitCast<V>(Wrapping(a) + Wrapping(b));
}

template <typename V>
UG_LANEWISE V Sub(V a, V b) {
  return BitCast<V>(Wrapping(a) - Wrapping(b));
}

template <typename V>
UG_LANEWISE V Mul(V a, V b) {
  return BitCast<V>(Wrapping(a) * Wrapping(b));
}

template <typename V>
UG_LANEWISE Mask<V> IsNan(V x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

// Both give NaN where either operand is one.
template <typename V>
UG_LANEWISE V Maximum(V a, V b) {
  const V larger = b > a ? b : a;
  return IsNan(b) ? b : larger;
}

template <typename V>
UG_LANEWISE V Minimum(V a, V b) {
  const V smaller = b < a ? b : a;
  return IsNan(b) ? b : smaller;
}

template <typename V>
UG_LANEWISE V MulNoNan(V x, V y) {
  return y != 0 ? x * y : V{};
}

template <typename V>
UG_LANEWISE V MulAbsorbing(V x, V y) {
  return x != 0 ? MulNoNan(x, y) : V{};
}

template <typename V>
UG_LANEWISE V ReluGrad(V gradients, V features) {
  return features > 0 ? gradients : V{};
}

// The sign bit of each float.
template <typename V>
UG_LANEWISE Mask<V> SignBit(V x) {
  return BitCast<Mask<V>>(x) & BitCast<Mask<V>>(-V{});
}

template <typename V>
UG_LANEWISE V Abs(V x) {
  if constexpr (kIsFloat<V>) {
    return BitCast<V>(BitCast<Mask<V>>(x) & ~BitCast<Mask<V>>(-V{}));
  } else {
    return x < 0 ? Sub(V{}, x) : x;
  }
}

// A zero and NaN stay as they are.
template <typename V>
UG_LANEWISE V Sign(V x) {
  const V not_positive = x < 0 ? Splat<V>(-1) : x;
  return x > 0 ? Splat<V>(1) : not_positive;
}

// Negates the lanes of `x` in which `sign` has its sign bit set.
template <typename V>
UG_LANEWISE V FlipSign(V x, V sign) {
  return BitCast<V>(BitCast<Mask<V>>(x) ^ SignBit(sign));
}

// Calls the x86 intrinsic `name` for whole vectors of the float type V.
#if defined(__AVX512F__)
#define UG_INTRINSIC(name, suffix) _mm512_##name##_##suffix
#elif defined(__AVX2__)
#define UG_INTRINSIC(name, suffix) _mm256_##name##_##suffix
#else
#define UG_INTRINSIC(name, suffix) _mm_##name##_##suffix
#endif
#define UG_RETURN_INTRINSIC(V, name, ...)       \
  if constexpr (sizeof(Lane<V>) == 4) {         \
    return UG_INTRINSIC(name, ps)(__VA_ARGS__); \
  } else {                                      \
    return UG_INTRINSIC(name, pd)(__VA_ARGS__); \
  }

// a * b + c, in one rounding where the instruction set has it.
template <typename V>
UG_LANEWISE V MulAdd(V a, V b, V c) {
#ifdef __FMA__
  UG_RETURN_INTRINSIC(V, fmadd, a, b, c)
#else
  return a * b + c;
#endif
}

template <typename V>
UG_LANEWISE V Sqrt(V x) {
#if defined(__AVX512F__)
  UG_RETURN_INTRINSIC(V, maskz_sqrt, -1, x)  // GCC 12 warns inside the unmasked form.
#elif defined(__SSE2__)
  UG_RETURN_INTRINSIC(V, sqrt, x)
#else
  for (int i = 0; i < kCount<V>; ++i) x[i] = __builtin_sqrt(x[i]);
  return x;
#endif
}

}  // namespace ug::cpu::UG_ISA::lanes

#endif  // UNIGRAD_BACKENDS_CPU_SIMD_PER_ISA_LANES_H_
