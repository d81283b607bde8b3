// Elementary functions on vectors of float32 or float64.
//
// Each is within a few units in the last place over its whole range, tails and denormals included,
// and gives IEEE's special values. The polynomials are Chebyshev fits, highest power first.

#ifndef UNIGRAD_BACKENDS_CPU_SIMD_PER_ISA_LANE_MATH_H_
#define UNIGRAD_BACKENDS_CPU_SIMD_PER_ISA_LANE_MATH_H_

#include "backends/cpu/simd/per_isa/lanes.h"

namespace ug::cpu::UG_ISA::lanes {

template <typename T>
struct Constants;

template <>
struct Constants<float> {
  // exp is 0 below the first and infinite above the second.
  static constexpr float kExpLow = -104, kExpHigh = 89;
  // Sums of parts so short that a multiple of any but the last is exact.
  static constexpr float kLn2[] = {0x1.62ep-1f, 3.19461849e-05f};
  static constexpr float kHalfPi[] = {0x1.922p+0f, -0x1.2aep-18f, -0x1.deap-31f, 6.22337217e-14f};
  static constexpr float kLargestAngle = 6000;
  // (exp(r) - 1 - r) / r^2 for |r| < ln(2) / 2.
  static constexpr float kExp[] = {0.00139261818f, 0.00836317763f, 0.0416665546f, 0.16666577f,
                                   0.5f};
  // In z = s^2: (2 atanh(s) / s - 2) / z for |s| < 0.1716.
  static constexpr float kLog[] = {0.295800462f, 0.399887784f, 0.66666685f};
  // In z = r^2: (sin(r) / r - 1) / z and (cos(r) - 1) / z for |r| < pi / 4.
  static constexpr float kSin[] = {-0.000195874216f, 0.0083327461f, -0.166666647f};
  static constexpr float kCos[] = {2.45474718e-05f, -0.00138883009f, 0.0416666646f, -0.5f};
  // In z = x^2: erf(x) / x - 1 for |x| < 1. In t = x - 1: log(erfc(x)) for 1 < x < 4.
  static constexpr float kErf[] = {7.87587506e-05f, -0.000801686429f, 0.00518908742f, -0.026854212f,
                                   0.112835947f,    -0.376126267f,    0.128379166f};
  static constexpr float kLogErfc[] = {1.63715141e-06f, -3.29608314e-05f, 0.000320239566f,
                                       -0.00205430096f, 0.010077808f,     -0.0415757404f,
                                       -0.843104742f,   -2.6389677f,      -1.84960551f};
  // In v = (x - 2) / (x + 2): erfc(x) exp(x^2) (x + 2), up to where erfc(x) is 0.
  static constexpr float kErfcEnd = 10.1f;
  static constexpr float kErfc[] = {
      -4.88973928e-05f, -0.000529924815f, -0.000722802302f, 0.00304342993f, 0.00643296028f,
      -0.0215027202f,   -0.0364353247f,   0.279471427f,     -0.687160969f,  1.02158272f};
  // In z = x^2: (sinh(x) / x - 1) / z for |x| < 1, by Taylor.
  static constexpr float kSinh[] = {1.0f / 39916800, 1.0f / 362880, 1.0f / 5040, 1.0f / 120,
                                    1.0f / 6};
};

template <>
struct Constants<double> {
  static constexpr double kExpLow = -745.2, kExpHigh = 710;
  static constexpr double kLn2[] = {0x1.62e42ffp-1, -0x1.718432a1b0e26p-35};
  static constexpr double kHalfPi[] = {0x1.921fb544p+0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69,
                                       0x1.b839a252049c1p-104};
  static constexpr double kLargestAngle = 1e6;
  static constexpr double kExp[] = {
      1.4713560853429375e-09, 2.5105214474751413e-08, 2.7577759792715085e-07,
      2.7557255406285044e-06, 2.4801562715218428e-05, 0.00019841269874815834,
      0.0013888888901818336,  0.008333333333326136,   0.04166666666663892,
      0.1666666666666667,     0.5000000000000002};
  static constexpr double kLog[] = {0.14616576421644387, 0.15331711346672997, 0.18182889433757515,
                                    0.22222211130560726, 0.28571428626001427, 0.3999999999989945,
                                    0.666666666666667};
  static constexpr double kSin[] = {1.5917867766896243e-10, -2.5051128211610636e-08,
                                    2.7557316085102794e-06, -0.00019841269836724904,
                                    0.008333333333330925,   -0.16666666666666666};
  static constexpr double kCos[] = {-1.1382468815765352e-11,
                                    2.087614399539826e-09,
                                    -2.755731726081361e-07,
                                    2.4801587298744625e-05,
                                    -0.0013888888888887382,
                                    0.041666666666666664,
                                    -0.5};
  static constexpr double kErf[] = {
      5.958930743134941e-11,   -1.1373902296430911e-09, 1.4660051998394848e-08,
      -1.6350354461959655e-07, 1.6461004480962034e-06,  -1.4925595519506043e-05,
      0.00012055331122299266,  -0.0008548326981129666,  0.005223977624823223,
      -0.026866170645077334,   0.11283791670954882,     -0.3761263890318375,
      0.12837916709551258};
  static constexpr double kErfcEnd = 27.3;
  static constexpr double kErfc[] = {
      -1.6965789281779148e-09, -8.580546142577665e-09,  -7.724853489446128e-09,
      3.6583075290360484e-08,  9.874933940002128e-08,   2.0758774436268146e-08,
      -3.0618928483202364e-07, -5.880778839818114e-07,  -1.3983599623233087e-08,
      2.0095348721480926e-06,  3.6526782623134965e-06,  -1.127852963451066e-06,
      -1.612413957517267e-05,  -2.1695737563924684e-05, 3.414966521064541e-05,
      0.00014447067361252633,  3.4371317541756676e-05,  -0.0006630734967870118,
      -0.0008372960511561477,  0.0030906120585530907,   0.006479185067128327,
      -0.021510661889460346,   -0.03644223150686359,    0.2794720925560543,
      -0.6871606844138107,     1.021582705242023};
  static constexpr double kSinh[] = {
      1.0 / 355687428096000, 1.0 / 1307674368000, 1.0 / 6227020800, 1.0 / 39916800,
      1.0 / 362880,          1.0 / 5040,          1.0 / 120,        1.0 / 6};
};

template <typename V>
using ConstantsOf = Constants<Lane<V>>;

template <typename V>
inline constexpr int kFractionBits = std::numeric_limits<Lane<V>>::digits - 1;

// Adding this rounds a float to an integer, which lands in the low bits of the sum.
template <typename V>
inline constexpr Lane<V> kRounder = int64_t{3} << (kFractionBits<V> - 1);

#ifdef __FMA__
inline constexpr bool kFusesMulAdd = true;
#else
inline constexpr bool kFusesMulAdd = false;
#endif

// The bits of floats, as unsigned integers.
template <typename V>
UG_LANEWISE auto Bits(V x) {
  return Wrapping(BitCast<Mask<V>>(x));
}

// c P(cx), where c is kFactor.
template <int kFactor = 1, typename V, size_t N>
UG_LANEWISE V Polynomial(V x, const Lane<V> (&coefficients)[N]) {
  Lane<V> power = 1;
#pragma GCC unroll 32
  for (size_t i = 0; i < N; ++i) power *= kFactor;
  V sum = Splat<V>(coefficients[0] * power);
#pragma GCC unroll 32
  for (size_t i = 1; i < N; ++i) {
    power /= kFactor;
    sum = MulAdd(sum, x, Splat<V>(coefficients[i] * power));
  }
  return sum;
}

// x - n * (the sum of `parts`).
template <typename V, size_t N>
UG_LANEWISE V SubtractMultiple(V x, V n, const Lane<V> (&parts)[N]) {
#pragma GCC unroll 4
  for (size_t i = 0; i < N; ++i) x = MulAdd(n, Splat<V>(-parts[i]), x);
  return x;
}

// Both leave a NaN alone.
template <typename V>
UG_LANEWISE V AtMost(V x, Lane<V> limit) {
#if defined(__AVX512F__)
  UG_RETURN_INTRINSIC(V, maskz_min, -1, Splat<V>(limit), x)
#elif defined(__SSE2__)
  UG_RETURN_INTRINSIC(V, min, Splat<V>(limit), x)
#else
  return limit < x ? Splat<V>(limit) : x;
#endif
}

template <typename V>
UG_LANEWISE V AtLeast(V x, Lane<V> limit) {
  return limit > x ? Splat<V>(limit) : x;
}

// To the nearest integer, ties to even.
template <typename V>
UG_LANEWISE V Round(V x) {
  constexpr Lane<V> kWhole = int64_t{1} << kFractionBits<V>;
  const V size = Abs(x);
  return size < kWhole ? FlipSign((size + kWhole) - kWhole, x) : x;
}

template <typename V>
UG_LANEWISE V Floor(V x) {
  const V nearest = Round(x);
  return nearest > x ? nearest - 1 : nearest;
}

// 2^n times `unit`, a power of two, given kRounder + n. Half of the smallest normal number is 0.
template <typename V>
UG_LANEWISE V PowerOfTwo(V rounded, Lane<V> unit = 1) {
  return BitCast<V>((Bits(rounded) << kFractionBits<V>)+Bits(Splat<V>(unit)));
}

// x * 2^n for a whole n, also where 2^n itself is out of range.
template <typename V>
UG_LANEWISE V Scale(V x, V n) {
#ifdef __AVX512F__
  UG_RETURN_INTRINSIC(V, maskz_scalef, -1, x, n)
#else
  const V half = MulAdd(n, Splat<V>(0.5), Splat<V>(kRounder<V>));
  return x * PowerOfTwo(half) * PowerOfTwo(n - (half - kRounder<V>)+kRounder<V>);
#endif
}

// exp(x) = 2^n (1 + excess).
template <typename V>
struct SplitExp {
  UG_LANEWISE explicit SplitExp(V x) : SplitExp(x, x, V{}) {}

  // For an x that is the rounded value of high - low.
  UG_LANEWISE SplitExp(V x, V high, V low)
      : rounded(MulAdd(x, Splat<V>(1.4426950408889634), Splat<V>(kRounder<V>))),
        n(rounded - kRounder<V>) {
    const V r = SubtractMultiple(high, n, ConstantsOf<V>::kLn2) - low;
    excess = MulAdd(Polynomial(r, ConstantsOf<V>::kExp), r * r, r);
  }

  V rounded, n, excess;
};

template <typename V>
UG_LANEWISE V Exp(V x) {
  // Lanes that give 0 are computed at 0: an underflow would cost a hundred cycles.
  const Mask<V> vanishes = x < ConstantsOf<V>::kExpLow;
  const SplitExp<V> e(vanishes ? V{} : AtMost(x, ConstantsOf<V>::kExpHigh));
  return vanishes ? V{} : Scale(e.excess + 1, e.n);
}

template <typename V>
UG_LANEWISE V Expm1(V x) {
  const SplitExp<V> e(AtMost(AtLeast(x, -40), ConstantsOf<V>::kExpHigh));
  const V half = PowerOfTwo(e.rounded - 1);  // 2^n may overflow before the result does.
  return Abs(x) < Lane<V>{1e-20} ? x : 2 * MulAdd(half, e.excess, half - Lane<V>{0.5});
}

// exp(|x|) / 2, which is finite for a little longer than exp(|x|).
template <typename V>
UG_LANEWISE V HalfExp(V x) {
  const SplitExp<V> e(AtMost(Abs(x), ConstantsOf<V>::kExpHigh + 1));
  return Scale(e.excess + 1, e.n - 1);
}

template <typename V>
UG_LANEWISE V Cosh(V x) {
  const V half = HalfExp(x);
  return half + Lane<V>{0.25} / half;
}

template <typename V>
UG_LANEWISE V Sinh(V x) {
  const V half = HalfExp(x), size = Abs(x), z = x * x;
  const V near = MulAdd(Polynomial(z, ConstantsOf<V>::kSinh), z * size, size);
  return FlipSign(size < 1 ? near : half - Lane<V>{0.25} / half, x);
}

// A function and its derivative, which share their work. What a caller leaves unread costs nothing.
template <typename V>
struct WithSlope {
  V value, slope;
};

// With e = exp(-2|x|), |tanh x| = (1 - e) / (1 + e) and the slope is e (1 + |tanh x|)^2. The steps
// are SplitExp's, with the factor -2 moved into the constants, because the loop waits on their
// latency: |x| = r - n ln(2) / 2, and e = 2^n (1 - 2h).
template <typename V>
UG_LANEWISE WithSlope<V> Tanh(V x) {
  using T = Lane<V>;
  using C = Constants<T>;
  // 2^n is carried in this unit, so it is normal until the slope vanishes at kFlat, where it is 0.
  constexpr int kShift = kFractionBits<V> + 3;
  constexpr T kUnit = int64_t{1} << kShift, kHalfLn2 = 0.34657359027997264;
  constexpr T kFlat = (std::numeric_limits<T>::max_exponent - 1 + kShift) * kHalfLn2;
  const V size = AtMost(Abs(x), kFlat);
  const V rounded = MulAdd(size, Splat<V>(-1 / kHalfLn2), Splat<V>(kRounder<V>));
  const V n = rounded - kRounder<V>;
  // Unrounded, one product is precise enough for the small n of float32.
  const V r = kFusesMulAdd && sizeof(T) == 4
                  ? MulAdd(n, Splat<V>(kHalfLn2), size)
                  : MulAdd(n, Splat<V>(C::kLn2[1] / 2), MulAdd(n, Splat<V>(C::kLn2[0] / 2), size));
  const V h = MulAdd(Polynomial<-2>(r, C::kExp), r * r, r);
  const V power = PowerOfTwo(rounded, kUnit);
  const V rise = MulAdd(power, h, MulAdd(power, Splat<V>(-0.5), Splat<V>(kUnit / 2)));
  const V tanh = rise / (kUnit - rise);
  const V e = power * MulAdd(h, Splat<V>(-2 / kUnit), Splat<V>(1 / kUnit));
  const V fall = MulAdd(e, tanh, e);
  return {FlipSign(tanh, x), MulAdd(fall, tanh, fall)};
}

// With e = exp(-|x|), the slope is e / (1 + e)^2.
template <typename V>
UG_LANEWISE WithSlope<V> Sigmoid(V x) {
  const V e = Exp(-Abs(x));
  const V value = (x < 0 ? e : Splat<V>(1)) / (1 + e);
  const V larger = x < 0 ? 1 - value : value;
  return {value, e * (larger * larger)};
}

// log(2^k (1 + f)) + nudge, for 1 + f between sqrt(1/2) and sqrt(2).
template <typename V>
UG_LANEWISE V LogOfParts(V k, V f, V nudge) {
  // log(1 + f) = 2 atanh(s), where s = f / (2 + f) and so 2s = f - sf.
  const V s = f / (2 + f);
  const V z = s * s;
  const V small = MulAdd(s, MulAdd(z, Polynomial(z, ConstantsOf<V>::kLog), -f),
                         MulAdd(k, Splat<V>(ConstantsOf<V>::kLn2[1]), nudge));
  return MulAdd(k, Splat<V>(ConstantsOf<V>::kLn2[0]), f + small);
}

// log(x * 2^exponent) + nudge, for a positive normal x and a tiny nudge.
template <typename V>
UG_LANEWISE V LogOfNormal(V x, V exponent, V nudge) {
  const auto one = Bits(Splat<V>(1));
  const auto biased = (Bits(x) + (one - Bits(Splat<V>(0.7071067811865476)))) >> kFractionBits<V>;
  const V f = BitCast<V>(Bits(x) + one - (biased << kFractionBits<V>)) - 1;
  constexpr Lane<V> kOffset = kRounder<V> + std::numeric_limits<Lane<V>>::max_exponent - 1;
  const V k = BitCast<V>(biased + Bits(Splat<V>(kRounder<V>))) - kOffset + exponent;
  return LogOfParts(k, f, nudge);
}

// `log` where x is positive and finite, and elsewhere the special value of log(x).
template <typename V>
UG_LANEWISE V WithLogEdges(V x, V log) {
  constexpr Lane<V> kNan = std::numeric_limits<Lane<V>>::quiet_NaN();
  const V not_positive = x == 0 ? Splat<V>(-kInfinity<Lane<V>>) : Splat<V>(kNan);
  const V positive = x < kInfinity<Lane<V>> ? log : x;
  return x > 0 ? positive : not_positive;
}

template <typename V>
UG_LANEWISE V Log(V x) {
  constexpr Lane<V> kSmallestNormal = std::numeric_limits<Lane<V>>::min();
  const Mask<V> denormal = x < kSmallestNormal;
  const V normal = denormal ? x * Lane<V>{0x1p60} : x;
  return WithLogEdges(x, LogOfNormal(normal, denormal ? Splat<V>(-60) : V{}, V{}));
}

template <typename V>
UG_LANEWISE V Log1p(V x) {
  const V u = 1 + x;
  const V lost = x - (u - 1);
  return x == 0 ? x : WithLogEdges(u, LogOfNormal(u, V{}, lost / u));
}

template <typename V>
UG_LANEWISE V Softplus(V x) {
  // 1 + e lies between 1 and 2, so its parts need no look at its bits, and it is never rounded.
  const V e = Exp(-Abs(x));
  const Mask<V> halved = e > Lane<V>{0.41421356237309503};
  const V f = halved ? MulAdd(e, Splat<V>(0.5), Splat<V>(-0.5)) : e;
  return AtLeast(x, 0) + LogOfParts(halved ? Splat<V>(1) : V{}, f, V{});
}

template <typename V, typename... Operands>
[[gnu::noinline]] V ReplaceLanes(Mask<V> mask, V result,
                                 double (*exact)(std::conditional_t<true, double, Operands>...),
                                 Operands... x) {
  for (int i = 0; i < kCount<V>; ++i) {
    if (mask[i] == 0) continue;
    // A single element arrives in every lane.
    const bool repeated = i > 0 && ((Bits(x)[i] == Bits(x)[i - 1]) && ...);
    result[i] = repeated ? result[i - 1] : static_cast<Lane<V>>(exact(x[i]...));
  }
  return result;
}

// `result`, with what `exact` gives for the operands in the rare lanes where `mask` holds.
template <typename V, typename... Operands>
UG_LANEWISE V OneByOneWhere(Mask<V> mask, V result,
                            double (*exact)(std::conditional_t<true, double, Operands>...),
                            Operands... x) {
  return __builtin_expect(AnyLane(mask), 0) ? ReplaceLanes(mask, result, exact, x...) : result;
}

// sin(x + kQuarters * pi / 2), which `exact` computes too.
template <int kQuarters, typename V>
UG_LANEWISE V ShiftedSin(V x, double (*exact)(double)) {
  const V size = Abs(x);
  const V rounded = MulAdd(size, Splat<V>(0.6366197723675814), Splat<V>(kRounder<V>));
  const V r = SubtractMultiple(size, rounded - kRounder<V>, ConstantsOf<V>::kHalfPi);
  const V z = r * r;
  const V sin = MulAdd(Polynomial(z, ConstantsOf<V>::kSin), z * r, r);
  const V cos = MulAdd(Polynomial(z, ConstantsOf<V>::kCos), z, Splat<V>(1));
  const auto quadrant = Bits(rounded) + kQuarters;
  V result =
      FlipSign((quadrant & 1) == 0 ? sin : cos, BitCast<V>(quadrant << (8 * sizeof(Lane<V>) - 2)));
  if constexpr (kQuarters == 0) result = FlipSign(result, x);
  return OneByOneWhere(size > ConstantsOf<V>::kLargestAngle, result, exact, x);
}

template <typename V>
UG_LANEWISE V Erfc(V x) {
  const Mask<V> vanishes = Abs(x) > ConstantsOf<V>::kErfcEnd;
  const V size = vanishes ? V{} : Abs(x);
  // The exponential would magnify the rounding of x^2. The square of x's upper half is exact.
  constexpr int kLowerBits = kFractionBits<V> / 2 + 1;
  const V upper = BitCast<V>(Bits(size) >> kLowerBits << kLowerBits);
  const SplitExp<V> e(-size * size, -upper * upper, (size - upper) * (size + upper));
  const V inverse = 1 / (size + 2);
  const V ratio = Polynomial((size - 2) * inverse, ConstantsOf<V>::kErfc) * inverse;
  const V tail = vanishes ? V{} : Scale(MulAdd(ratio, e.excess, ratio), e.n);
  return x < 0 ? 2 - tail : tail;
}

template <typename V>
UG_LANEWISE V Erf(V x) {
  constexpr bool kSingle = sizeof(Lane<V>) == 4;
  const V size = AtMost(Abs(x), kSingle ? 4 : 6);
  const V near = MulAdd(Polynomial(size * size, ConstantsOf<V>::kErf), size, size);
  V tail;
  if constexpr (kSingle) {
    const SplitExp<V> erfc(Polynomial(size - 1, ConstantsOf<V>::kLogErfc));
    const V power = PowerOfTwo(erfc.rounded);
    tail = MulAdd(power, erfc.excess, power);
  } else {
    tail = Erfc(size);
  }
  return FlipSign(size >= 1 ? 1 - tail : near, x);
}

}  // namespace ug::cpu::UG_ISA::lanes

#endif  // UNIGRAD_BACKENDS_CPU_SIMD_PER_ISA_LANE_MATH_H_
