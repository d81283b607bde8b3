// Powers of vectors of floats, with the special values of C's pow.

#ifndef UNIGRAD_BACKENDS_CPU_SIMD_PER_ISA_LANE_POWERS_H_
#define UNIGRAD_BACKENDS_CPU_SIMD_PER_ISA_LANE_POWERS_H_

#include <math.h>

#include "backends/cpu/simd/per_isa/lane_math.h"
#include "backends/cpu/simd/per_isa/sleef_math.h"

namespace ug::cpu::UG_ISA::lanes {

// A number and what its rounding has lost.
template <typename V>
struct Compensated {
  UG_LANEWISE Compensated operator*(Compensated y) const {
    const V product = value * y.value;
    return {product,
            MulAdd(lost, y.value, MulAdd(value, y.lost, MulAdd(value, y.value, -product)))};
  }

  V value, lost;
};

template <typename V>
UG_LANEWISE V PowerByLogarithm(V x, V y) {
  // SLEEF's overflows a little before the largest number.
  const V power = sleef::Pow(x, y);
  return OneByOneWhere(Abs(power) == kInfinity<Lane<V>>, power, pow, x, y);
}

// Within one unit in the last place. A small multiple of 1/2 is a product of x or of its root.
template <typename V>
[[gnu::noinline]] V AnyPower(V x, V y) {
  using T = Lane<V>;
  // Within these bounds, what a product loses is a normal number.
  constexpr T kLeast = sizeof(T) == 4 ? 0x1p-90 : 0x1p-900, kMost = 1 / kLeast;
  const V twice = 2 * Abs(y), rounded = twice + kRounder<V>;
  const Mask<V> small = (twice <= 128) & (rounded - kRounder<V> == twice);
  // Without a fused multiplication, the C library is the quickest.
  if (!kFusesMulAdd) return ReplaceLanes(~Mask<V>{}, x, pow, x, y);
  if (!AnyLane(small)) return PowerByLogarithm(x, y);

  const auto halves = Bits(rounded) & Bits(BitCast<V>(small)) & 255;
  Compensated<V> base = {x, V{}}, power = {Splat<V>(1), V{}};
  if (const Mask<V> odd = (halves & 1) != 0; AnyLane(odd)) {
    const V root = Abs(Sqrt(x));
    power = {odd ? root : power.value, odd ? MulAdd(-root, root, x) / (2 * root) : V{}};
    base.value = odd ? Abs(x) : x;
  }
  for (auto count = halves >> 1;; base = base * base) {
    const Compensated<V> more = power * base;
    const Mask<V> taken = (count & 1) != 0;
    power = {taken ? more.value : power.value, taken ? more.lost : power.lost};
    count >>= 1;
    if (!AnyLane(count != 0)) break;
  }
  V rough = power.value, result = rough + power.lost;
  if (AnyLane(y < 0)) {
    const V inverse = 1 / rough;
    const V excess = MulAdd(inverse, power.lost, MulAdd(inverse, rough, Splat<V>(-1)));
    result = y < 0 ? MulAdd(-inverse, excess, inverse) : result;
    rough = y < 0 ? inverse : rough;
  }
  const Mask<V> in_range = (Abs(rough) > kLeast) & (Abs(rough) < kMost) & (Abs(x) > kLeast);
  const Mask<V> done = small & (in_range | (x == 0));
  result = x == 0 ? rough : result;
  return AnyLane(~done) ? (done ? result : PowerByLogarithm(x, y)) : result;
}

// The first three powers are plain products, as the compiler's rewrites make them.
template <typename V>
UG_LANEWISE V Pow(V x, V y) {
  const V square = x * x;
  const V product = y == 1 ? x : (y == 2 ? square : square * x);
  const Mask<V> other = (y != 1) & (y != 2) & (y != 3);
  if (!AnyLane(other)) return product;
  return other ? AnyPower(x, y) : product;
}

}  // namespace ug::cpu::UG_ISA::lanes

#endif  // UNIGRAD_BACKENDS_CPU_SIMD_PER_ISA_LANE_POWERS_H_
