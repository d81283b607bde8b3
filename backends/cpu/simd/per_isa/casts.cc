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
  constexpr Lane<V> kPastHighest = uint64_t{1} << Limits::digits;
  constexpr To kHighest = Limits::max();
  const V raised = x < kLowest ? Splat<V>(kLowest) : x;
  const Result inside = Convert<To>(raised < kPastHighest ? raised : V{});
  return inside | (Convert<To>(x >= kPastHighest) & kHighest);
}

template <int kColumn>
struct CastTo {
  template <typename V>
  UG_LANEWISE auto operator()(V x) const {
    using To = ColumnType<kColumn>;
    if constexpr (kDTypes[kColumn] == DType::kBool) {
      return Bools(x != 0);
    } else if constexpr (kIsFloat<V> && std::is_integral_v<To>) {
      return Saturate<To>(x);
    } else {
      return Convert<To>(x);
    }
  }
};

template <int kFrom, int... kTo>
constexpr auto CastsFrom(std::integer_sequence<int, kTo...> /*columns*/) {
  return std::remove_extent_t<decltype(CastTable::from)>{
      {VectorMap<CastTo<kTo>, /*kCheap=*/false, ColumnType<kTo>, ColumnType<kFrom>>::Run...}};
}

template <int... kFrom>
constexpr CastTable AllCasts(std::integer_sequence<int, kFrom...> columns) {
  return {{CastsFrom<kFrom>(columns)...}};
}

}  // namespace
}  // namespace lanes

constinit const CastTable kCasts = lanes::AllCasts(lanes::kColumns);

}  // namespace ug::cpu::UG_ISA
