// Conversions between the dense dtypes.

#include "backends/cpu/simd/per_isa/map.h"

namespace ug::cpu::UG_ISA {
namespace lanes {
namespace {

// A float outside the range of the integer To must never reach the conversion.
template <typename To, typename V>
UG_LANEWISE Vec<To, kCount<V>> Saturate(V x) {
  using Limits = std::numeric_limits<To>;
  using Result = Vec<To, kCount<V>>;
  constexpr Lane<V> kLowest = Limits::lowest();
  constexpr Lane<V> kPastHighest = PowerOfTwo(Limits::digits);
  constexpr To kHighest = Limits::max();
  const V raised = x < kLowest ? Splat<V>(kLowest) : x;
  const Result inside = Convert<To>(raised < kPastHighest ? raised : V{});
  return inside | (Convert<To>(x >= kPastHighest) & kHighest);
}

template <typename To>
struct CastTo {
  template <typename V>
  UG_LANEWISE auto operator()(V x) const {
    if constexpr (std::is_same_v<To, bool>) {
      return Bools(x != 0);
    } else if constexpr (kIsFloat<V> && std::is_integral_v<To>) {
      return Saturate<To>(x);
    } else {
      return Convert<To>(x);
    }
  }
};

template <typename From, typename To>
constexpr Loop kCast =
    VectorMap<CastTo<To>, /*kCheap=*/false,
              std::conditional_t<std::is_same_v<To, bool>, uint8_t, To>, From>::Run;

// Between float32 and a narrow float, where the instruction set is fit for it.
template <DType kFrom, DType kTo>
constexpr Loop kFloatCast = nullptr;

#ifdef __F16C__
using Floats = Vec<float>;
using Halves = Vec<uint16_t, kLanes<float>>;

// GCC 12 warns inside the unmasked forms for AVX-512.
struct Float16 {
#ifdef __AVX512F__
  UG_LANEWISE Floats operator()(Halves x) const {
    return _mm512_maskz_cvtph_ps(-1, BitCast<__m256i>(x));
  }
  UG_LANEWISE Halves operator()(Floats x) const {
    return BitCast<Halves>(_mm512_maskz_cvtps_ph(-1, x, _MM_FROUND_TO_NEAREST_INT));
  }
#else
  UG_LANEWISE Floats operator()(Halves x) const { return _mm256_cvtph_ps(BitCast<__m128i>(x)); }
  UG_LANEWISE Halves operator()(Floats x) const {
    return BitCast<Halves>(_mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
  }
#endif
};

// The upper half of a float32. Adding just under half a unit, and the last bit, rounds to even.
struct Bfloat16 {
  UG_LANEWISE Floats operator()(Halves x) const {
    return BitCast<Floats>(Convert<uint32_t>(x) << 16);
  }
  UG_LANEWISE Halves operator()(Floats x) const {
    const auto bits = BitCast<Vec<uint32_t>>(x);
    const Vec<uint32_t> rounded = bits + 0x7fff + (bits >> 16 & 1), quiet = bits | 0x400000;
    return Convert<uint16_t>((IsNan(x) ? quiet : rounded) >> 16);
  }
};

template <>
constexpr Loop kFloatCast<DType::kFloat16, DType::kFloat32> =
    VectorMap<Float16, false, float, uint16_t>::Run;
template <>
constexpr Loop kFloatCast<DType::kFloat32, DType::kFloat16> =
    VectorMap<Float16, false, uint16_t, float>::Run;
template <>
constexpr Loop kFloatCast<DType::kBfloat16, DType::kFloat32> =
    VectorMap<Bfloat16, false, float, uint16_t>::Run;
template <>
constexpr Loop kFloatCast<DType::kFloat32, DType::kBfloat16> =
    VectorMap<Bfloat16, false, uint16_t, float>::Run;
#endif

template <DType kFrom, DType kTo>
constexpr Loop CastLoop() {
  constexpr bool kDirect = (kNative.contains(kFrom) && kNative.contains(kTo)) ||
                           ComputesIn(kFrom) == kTo || kFrom == ComputesIn(kTo);
  if constexpr (!kReals.contains(kFrom) || !(kDirect || kFrom == kTo)) {
    return nullptr;
  } else if constexpr (kFrom == kTo) {
    return kCast<UnsignedOfSize<SizeOf(kTo)>, UnsignedOfSize<SizeOf(kTo)>>;
  } else if constexpr (kNarrowFloats.contains(kFrom) || kNarrowFloats.contains(kTo)) {
    return kFloatCast<kFrom, kTo>;
  } else if constexpr (IsFloat(kFrom) || IsFloat(kTo)) {
    return kCast<LaneOf<kFrom>, ElementOf<kTo>>;
  } else {
    // Between integers a sign matters only where it is extended.
    using From =
        std::conditional_t<(SizeOf(kFrom) < SizeOf(kTo)), LaneOf<kFrom>, Signless<LaneOf<kFrom>>>;
    return kCast<From, std::conditional_t<kTo == DType::kBool, bool, Signless<LaneOf<kTo>>>>;
  }
}

template <size_t kFrom, size_t... kTo>
constexpr auto CastsFrom(std::index_sequence<kTo...> /*rows*/) {
  return std::remove_extent_t<decltype(CastTable::from)>{
      {CastLoop<kDTypes[kFrom], kDTypes[kTo]>()...}};
}

template <size_t... kFrom>
constexpr CastTable AllCasts(std::index_sequence<kFrom...> rows) {
  return {{CastsFrom<kFrom>(rows)...}};
}

}  // namespace
}  // namespace lanes

constinit const CastTable kCasts = lanes::AllCasts(std::make_index_sequence<kDTypes.size()>());

}  // namespace ug::cpu::UG_ISA
