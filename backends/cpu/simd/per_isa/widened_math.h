// The rarer functions of float32 vectors, computed in float64. With so many bits to spare, the
// plain formulas are within one unit in the last place.

#ifndef UNIGRAD_BACKENDS_CPU_SIMD_PER_ISA_WIDENED_MATH_H_
#define UNIGRAD_BACKENDS_CPU_SIMD_PER_ISA_WIDENED_MATH_H_

#include <math.h>

#include "backends/cpu/simd/per_isa/lane_math.h"

namespace ug::cpu::UG_ISA::lanes::widened {

using Floats = Vec<float>;
using Doubles = Vec<double>;

// Applies `function` to each half of the lanes. Its one copy keeps the code short.
template <typename... Operands>
UG_LANEWISE Floats Apply(Doubles (*function)(std::conditional_t<true, Doubles, Operands>...),
                         Operands... x) {
  using Half = Vec<float, kLanes<double>>;
  const auto half = [](const Floats& whole, int i) {
    return Convert<double>(Load<Half>(reinterpret_cast<const char*>(&whole) + i * sizeof(Half)));
  };
  const Half halves[] = {Convert<float>(function(half(x, 0)...)),
                         Convert<float>(function(half(x, 1)...))};
  return Load<Floats>(halves);
}

[[gnu::noinline]] inline Doubles Sinh(Doubles x) {
  const Doubles t = Expm1(AtMost(Abs(x), 100));
  return FlipSign(0.5 * (t + t / (t + 1)), x);
}

[[gnu::noinline]] inline Doubles Cosh(Doubles x) {
  const Doubles e = Exp(AtMost(Abs(x), 100));
  return 0.5 * (e + 1 / e);
}

[[gnu::noinline]] inline Doubles Tan(Doubles x) {
  return ShiftedSin<0>(x, sin) / ShiftedSin<1>(x, cos);
}

[[gnu::noinline]] inline Doubles Atan(Doubles x) {
  // In z = r^2: atan(r) / r for r < 1.
  static constexpr double kFit[] = {
      -0.0017011700903822203, 0.010487649399874501, -0.030351865114653258, 0.05708955633078856,
      -0.08349724996759872,   0.1093234151327955,   -0.1426001608570026,   0.19998075281505315,
      -0.3333327629200022,    0.9999999971605468};
  const Doubles size = Abs(x);
  const Doubles r = size > 1 ? 1 / size : size;
  const Doubles angle = r * Polynomial(r * r, kFit);
  return FlipSign(size > 1 ? 1.5707963267948966 - angle : angle, x);
}

inline Doubles Asin(Doubles x) { return Atan(x / Sqrt(1 - x * x)); }
inline Doubles Acos(Doubles x) { return 2 * Atan(Sqrt((1 - x) / (1 + x))); }

// With the special values of C's pow.
[[gnu::noinline]] inline Doubles Pow(Doubles x, Doubles y) {
  const Mask<Doubles> is_one = (Abs(x) == 1) | (y == 0);
  const Doubles size = is_one ? Splat<Doubles>(1) : Exp(y * Log(Abs(x)));
  const Mask<Doubles> whole = Round(y) == y, odd = whole & (Round(0.5 * y) != 0.5 * y);
  const Mask<Doubles> undefined = ~whole & (x < 0) & (x > -kInfinity<double>);
  const Doubles power = odd ? FlipSign(size, x) : size;
  return undefined ? Splat<Doubles>(std::numeric_limits<double>::quiet_NaN()) : power;
}

}  // namespace ug::cpu::UG_ISA::lanes::widened

#endif  // UNIGRAD_BACKENDS_CPU_SIMD_PER_ISA_WIDENED_MATH_H_
