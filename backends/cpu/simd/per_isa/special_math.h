// Special functions on vectors of float64, each within a few units in the last place. Vectors of
// float32 go through Widened. The fits are Chebyshev's, highest power first.

#ifndef UNIGRAD_BACKENDS_CPU_SIMD_PER_ISA_SPECIAL_MATH_H_
#define UNIGRAD_BACKENDS_CPU_SIMD_PER_ISA_SPECIAL_MATH_H_

#include "backends/cpu/simd/per_isa/lane_math.h"
#include "backends/cpu/simd/special_functions.h"

namespace ug::cpu::UG_ISA::lanes::special {

using Doubles = Vec<double>;

// Applies `function` to float64, or to each half of the lanes of float32.
template <typename V, typename... Others>
UG_LANEWISE V Widened(Doubles (*function)(Doubles, std::conditional_t<true, Doubles, Others>...),
                      V x, Others... others) {
  if constexpr (sizeof(Lane<V>) == 8) {
    return function(x, others...);
  } else {
    using Half = Vec<float, kLanes<double>>;
    const auto half = [](const V& whole, int i) {
      return Convert<double>(Load<Half>(reinterpret_cast<const char*>(&whole) + i * sizeof(Half)));
    };
    const Half halves[] = {Convert<float>(function(half(x, 0), half(others, 0)...)),
                           Convert<float>(function(half(x, 1), half(others, 1)...))};
    return Load<V>(halves);
  }
}

// As Polynomial, with a third of the latency: the higher terms make four sums that do not wait for
// one another.
template <size_t N>
UG_LANEWISE Doubles LongPolynomial(Doubles x, const double (&coefficients)[N]) {
  constexpr size_t kHigh = (N - 2) / 4 * 4;
  const Doubles square = x * x, fourth = square * square;
  Doubles sums[4];
#pragma GCC unroll 48
  for (size_t i = 0; i < kHigh; ++i) {
    const Doubles term = Splat<Doubles>(coefficients[i]);
    sums[i % 4] = i < 4 ? term : MulAdd(sums[i % 4], fourth, term);
  }
  Doubles sum = MulAdd(MulAdd(sums[0], x, sums[1]), square, MulAdd(sums[2], x, sums[3]));
#pragma GCC unroll 8
  for (size_t i = kHigh; i < N; ++i) sum = MulAdd(sum, x, Splat<Doubles>(coefficients[i]));
  return sum;
}

// The gamma functions have three ranges: a fit in v = (t - 2) / (t + 2) for t from 1/2 to 8, the
// same at t = x + 1 below that, and Stirling's series above. Negative numbers go one at a time.
inline constexpr double kLeastFitted = 0.5, kMostFitted = 8;

[[gnu::noinline]] inline Doubles Lgamma(Doubles x) {
  // lgamma(t) / ((t - 1) (t - 2)).
  static constexpr double kFit[] = {
      -0.4790439553910271,  0.4331343292527234,   1.0102904979394225,    -0.8744110496107543,
      -1.1265010603415329,  0.943277918019829,    0.7306281377765326,    -0.5820695341769252,
      -0.36557261354089665, 0.284648422245091,    0.09431984335339318,   -0.06320637996404838,
      -0.05106449545341612, 0.042222252352485695, -0.01994650468173858,  0.02165580670528894,
      -0.02863041368520256, 0.028200180408059095, -0.03138962607904875,  0.031206530820644843,
      -0.03603098315513051, 0.03570627388248979,  -0.042155492562451886, 0.041640424947946106,
      -0.05083384844481732, 0.04993339738664288,  -0.06410725831669796,  0.062323224489011946,
      -0.0871563905214315,  0.08293806015392202,  -0.13897748719617464,  0.1261708032410751,
      -0.4012692066974157,  0.42278433509846713};
  static constexpr double kStirling[] = {-3617.0 / 122400, 1.0 / 156,  -691.0 / 360360, 1.0 / 1188,
                                         -1.0 / 1680,      1.0 / 1260, -1.0 / 360,      1.0 / 12};
  const Mask<Doubles> small = x<kLeastFitted, large = x> kMostFitted;
  const Doubles less_one = small ? x : x - 1, less_two = small ? x - 1 : x - 2;
  const Doubles v = (large ? Splat<Doubles>(1) : less_two) / (large ? x : less_two + 4);
  const Doubles log = Log(x);
  const Doubles near =
      MulAdd(less_one * less_two, LongPolynomial(v, kFit), small ? -log : Doubles{});
  const Doubles far = MulAdd(x - 0.5, log - 1,
                             MulAdd(Polynomial(v * v, kStirling), v,
                                    Splat<Doubles>(0.4189385332046727)));  // (log(2 pi) - 1) / 2.
  return OneByOneWhere(x < 0, large ? far : near, cpu::Lgamma, x);
}

[[gnu::noinline]] inline Doubles Digamma(Doubles x) {
  // digamma(t) / (t - root).
  static constexpr double kFit[] = {
      37.95452676463559,  -34.17170089424821,  -92.23016678753726,   79.96112562158,
      113.44314115205192, -95.21524931182633,  -84.99973125960446,   68.55459920631817,
      45.72033318321519,  -35.6588595202157,   -16.538316736474094,  12.119714527373608,
      5.609752183806173,  -4.174591408083945,  -0.38564567396891863, 0.03311002153757552,
      0.8607057071903083, -0.7967223836888181, 0.6610685950412326,   -0.6718230034502437,
      0.6853652525740754, -0.6863840429090917, 0.6828046164630127,   -0.6854911831766433,
      0.6825412357419999, -0.6861074927226127, 0.6818502077043151,   -0.6870422227678715,
      0.6806799587623628, -0.689017792920088,  0.6787474773310465,   -0.6950676765913189,
      0.6777531348982581, -0.7262245808991625, 0.7010428535500466,   -1.0429558187320054,
      0.7853075386041053};
  static constexpr double kStirling[] = {43867.0 / 14364, -3617.0 / 8160, 1.0 / 12,
                                         -691.0 / 32760,  1.0 / 132,      -1.0 / 240,
                                         1.0 / 252,       -1.0 / 120,     1.0 / 12};
  constexpr double kRoot = 1.4616321449683622, kRestOfRoot = 9.549995429965697e-17;
  const Mask<Doubles> small = x < kLeastFitted;
  const Doubles t = small ? x + 1 : x, inverse = 1 / x, square = inverse * inverse;
  const Doubles near = MulAdd(t - kRoot - kRestOfRoot, LongPolynomial((t - 2) / (t + 2), kFit),
                              small ? -inverse : Doubles{});
  const Doubles far = Log(x) - MulAdd(Polynomial(square, kStirling), square, 0.5 * inverse);
  const Doubles pole = Splat<Doubles>(std::numeric_limits<double>::quiet_NaN());
  return OneByOneWhere(x<0, x> kMostFitted ? far : x == 0 ? pole : near, cpu::Digamma, x);
}

// For x >= 0, (-1)^(n + 1) n! times the sum of (x + k)^-(n + 1) over all k: ten terms, and the rest
// by Euler and Maclaurin. High orders and negative numbers go one at a time.
[[gnu::noinline]] inline Doubles Polygamma(Doubles n, Doubles x) {
  constexpr int kMostOrder = 4, kTerms = 10;
  // The Bernoulli numbers B(2j) over (2j)!.
  static constexpr double kBernoulli[] = {
      0.08333333333333333,    -0.001388888888888889,   3.306878306878307e-05,
      -8.267195767195768e-07, 2.08767569878681e-08,    -5.284190138687493e-10,
      1.3382536530684679e-11, -3.3896802963225827e-13, 8.586062056277845e-15,
      -2.174868698558062e-16, 5.5090028283602295e-18};
  const Doubles one = Splat<Doubles>(1);
  const auto power = [&](Doubles r) {
    return (n > 1 ? r * r : r) * (n > 2 ? r : one) * (n > 3 ? r : one);
  };
  const Doubles r = 1 / (x + kTerms);
  Doubles series{};
  for (int j = std::extent_v<decltype(kBernoulli)>; j > 0; --j) {
    series = (series * (n + 2 * j) + kBernoulli[j - 1]) * (n + (2 * j - 1)) * r * r;
  }
  Doubles sum = power(r) * (1 / n + 0.5 * r + series);
  for (int k = kTerms - 1; k >= 0; --k) {
    const Doubles inverse = 1 / Abs(x + k);
    sum = MulAdd(power(inverse), inverse, sum);
  }
  const Doubles factor =
      (n > 1 ? -2 * one : one) * (n > 2 ? -3 * one : one) * (n > 3 ? -4 * one : one);
  const Mask<Doubles> served = (n >= 1) & (n <= kMostOrder) & (Round(n) == n) & (x >= 0);
  return OneByOneWhere(~served, factor * sum, cpu::Polygamma, n, x);
}

// erfinv(x), given also 1 - x^2, which holds the digits that x has lost near its ends.
UG_LANEWISE Doubles InverseErf(Doubles x, Doubles rest) {
  // With w = -log(1 - x^2): erfinv(x) / x in w - 4, for w < 8.
  static constexpr double kNear[] = {
      -7.270482719674247e-26,  -1.014786399660121e-24,  2.0108116863163364e-23,
      7.425662824789406e-23,   -2.120545982309428e-21,  4.066398729435743e-21,
      9.881043668449689e-20,   -7.819398337648075e-19,  5.286705564807304e-19,
      3.610424282212285e-17,   -3.271346942480363e-16,  6.570377236727053e-16,
      1.3769538852579228e-14,  -1.5374386874558702e-13, 4.659733707761459e-13,
      5.241530923917097e-12,   -7.176365562080695e-11,  2.909957942727887e-10,
      1.8500521159147177e-09,  -3.343646056463158e-08,  1.7724372454086354e-07,
      4.865424436643924e-07,   -1.5515141179677e-05,    0.0001188777891266768,
      -0.00020397201750291802, -0.007221059951837538,   0.22835468533769024,
      1.8587791124269735};
  // With s = sqrt(w): erfinv(x) / (x s) in (s - 9) / (s + 9), for w up to 745.
  static constexpr double kFar[] = {
      6477700950.696611,     -3694236654.598785,   -18979131782.843353,  11634004126.690279,
      25265875186.884884,    -16838599042.13394,   -20086965598.618713,  14798971855.068274,
      10524902699.12389,     -8792121959.779173,   -3773359052.600322,   3723612709.100891,
      924764693.3542625,     -1158286195.9115372,  -147083003.0354689,   270039765.74759084,
      11920882.252750881,    -48056135.633257404,  616416.0152862067,    6643538.309437614,
      -351569.3388036273,    -720877.8771722484,   58690.19464209693,    61637.90653070125,
      -6256.340566136647,    -4145.019060377807,   477.08628190844286,   217.78753702769296,
      -27.028157419537727,   -8.662775618037916,   0.981949196511804,    0.4027923298798147,
      -0.15773235247431966,  0.10412685120865751,  -0.09320379802461372, 0.07529775374907904,
      -0.054591806743713174, 0.03285504464519093,  -0.01102990807948793, -0.009845881781160477,
      0.028405590607052146,  -0.04333616718127866, 0.05249226342082784,  -0.05389414614965828,
      0.0391723941762011,    0.9871411677939407};
  const Doubles w = -Log(rest);
  Doubles ratio = LongPolynomial(w - 4, kNear);
  if (AnyLane(w > 8)) {
    const Doubles s = Sqrt(w), finite = AtMost(s, 28);
    ratio = w > 8 ? s * LongPolynomial((finite - 9) / (finite + 9), kFar) : ratio;
  }
  return x * ratio;
}

[[gnu::noinline]] inline Doubles Erfinv(Doubles x) { return InverseErf(x, (1 - x) * (1 + x)); }

[[gnu::noinline]] inline Doubles Ndtri(Doubles p) {
  return 1.4142135623730951 * InverseErf(2 * p - 1, 4 * p * (1 - p));
}

// The series of a Bessel function: in x^2 / 4 about 0, and in 1 / x about infinity.
template <int kOrder>
struct BesselSeries {
  static constexpr int kNearTerms = 36, kFarTerms = 26;

  constexpr BesselSeries() {
    long double term = 1;
    for (int k = 1; k <= kNearTerms; term /= k * (k + kOrder), ++k) near[kNearTerms - k] = term;
    term = 0.398942280401432677940L;  // 1 / sqrt(2 pi).
    for (int k = 1; k <= kFarTerms; ++k) {
      far[kFarTerms - k] = term;
      term *= ((2 * k - 1) * (2 * k - 1) - 4 * kOrder * kOrder) / (8.0L * k);
    }
  }

  double near[kNearTerms] = {}, far[kFarTerms] = {};
};

// exp(-|x|) I(x), of order 0 or 1.
template <int kOrder>
[[gnu::noinline]] Doubles ScaledBessel(Doubles x) {
  static constexpr BesselSeries<kOrder> kSeries;
  constexpr double kBorder = 20;
  const Doubles small = AtMost(Abs(x), kBorder), large = AtLeast(Abs(x), kBorder);
  const Doubles near = LongPolynomial(0.25 * small * small, kSeries.near) * Exp(-small);
  const Doubles far = LongPolynomial(1 / large, kSeries.far) / Sqrt(large);
  if constexpr (kOrder == 0) return small < kBorder ? near : far;
  return FlipSign(small < kBorder ? 0.5 * small * near : far, x);
}

}  // namespace ug::cpu::UG_ISA::lanes::special

#endif  // UNIGRAD_BACKENDS_CPU_SIMD_PER_ISA_SPECIAL_MATH_H_
