// The list of elementwise primitives. An op that has a row here runs eagerly, in fused loops and in
// scalar loops; no other file needs to know of it.

// Unless asked, GCC does not interleave independent vectors on x86, and long functions then wait on
// their own latency.
#ifndef __clang__
#pragma GCC optimize("schedule-insns", "sched-pressure")
#endif

#include <math.h>

#include "backends/cpu/simd/incomplete_integrals.h"
#include "backends/cpu/simd/per_isa/lane_math.h"
#include "backends/cpu/simd/per_isa/lane_powers.h"
#include "backends/cpu/simd/per_isa/map.h"
#include "backends/cpu/simd/per_isa/sleef_math.h"
#include "backends/cpu/simd/per_isa/special_math.h"

namespace ug::cpu::UG_ISA {
namespace lanes {
namespace {

enum class Style {
  kCheap,      // A few instructions on vectors of any length.
  kSignless,   // The same, giving the same bits for integers with and without a sign.
  kPredicate,  // As kCheap, giving bools.
  kCostly,     // On whole vectors.
  kScalar,     // On elements.
};

template <Style kStyle, DTypeSet kTypes, int kOperands, typename F, int kColumn>
constexpr Loop LoopFor() {
  using T = std::conditional_t<kStyle == Style::kSignless, Signless<ColumnType<kColumn>>,
                               ColumnType<kColumn>>;
  using Out = std::conditional_t<kStyle == Style::kPredicate, uint8_t, T>;
  constexpr bool kCheap = kStyle != Style::kCostly;
  if constexpr (!kTypes.contains(DTypeAt(kColumn))) {
    return nullptr;
  } else if constexpr (kStyle == Style::kScalar) {
    return ElementMap<F, T>;
  } else if constexpr (kOperands == 1) {
    return VectorMap<F, kCheap, Out, T>::Run;
  } else if constexpr (kOperands == 2) {
    return VectorMap<F, kCheap, Out, T, T>::Run;
  } else {
    return VectorMap<F, kCheap, Out, uint8_t, T, T>::Run;
  }
}

template <Style kStyle, DTypeSet kTypes, int kOperands, typename F, int... kColumn>
constexpr PrimitiveRow MakeRow(const char* name, int cost, PrimitiveTraits traits,
                               std::integer_sequence<int, kColumn...> /*columns*/) {
  return {name,   kOperands,
          cost,   kStyle == Style::kPredicate,
          traits, {LoopFor<kStyle, kTypes, kOperands, F, kColumn>()...}};
}

template <DTypeSet kTypes, Style kStyle = Style::kCheap, typename F>
constexpr PrimitiveRow Unary(const char* name, int cost, F /*f*/, PrimitiveTraits traits = {}) {
  return MakeRow<kStyle, kTypes, 1, F>(name, cost, traits, kColumns);
}

template <DTypeSet kTypes, Style kStyle = Style::kCheap, typename F>
constexpr PrimitiveRow Binary(const char* name, int cost, F /*f*/, PrimitiveTraits traits = {}) {
  return MakeRow<kStyle, kTypes, 2, F>(name, cost, traits, kColumns);
}

template <DTypeSet kTypes, typename F>
constexpr PrimitiveRow Ternary(const char* name, int cost, F /*f*/, PrimitiveTraits traits = {}) {
  return MakeRow<Style::kCheap, kTypes, 3, F>(name, cost, traits, kColumns);
}

// The derivative of the primitive `function`. F gives both, for the first two columns.
template <typename F>
constexpr PrimitiveRow Slope(const char* name, int cost, const char* function, F /*f*/) {
  static_assert(DTypeAt(0) == DType::kFloat32 && DTypeAt(1) == DType::kFloat64);
  PrimitiveRow row = Unary<DTypeSet(DTypeAt(0)) | DTypeAt(1), Style::kCostly>(
      name, cost, [](auto x) { return F()(x).slope; });
  row.slope_of = function;
  row.pairs[0] = PairMap<F, float>;
  row.pairs[1] = PairMap<F, double>;
  return row;
}

template <typename V>
UG_LANEWISE V Square(V x) {
  return Mul(x, x);
}

template <typename B, typename V>
UG_LANEWISE V Select(B condition, V a, V b) {
  return Convert<Lane<Mask<V>>>(condition) != 0 ? a : b;
}

template <typename T>
struct Division {
  T quotient;
  T remainder;
};

// Rounds towards zero, or with kFloor downwards.
template <bool kFloor, typename T>
Division<T> Divide(T x, T y, bool& ok) {
  if (y == 0) {
    ok = false;
    return {};
  }
  if constexpr (std::is_signed_v<T>) {
    // The lowest integer over -1 would trap.
    if (y == -1) return {static_cast<T>(-static_cast<std::make_unsigned_t<T>>(x)), 0};
    if (kFloor && x % y != 0 && (x < 0) != (y < 0)) return {x / y - 1, x % y + y};
  }
  return {static_cast<T>(x / y), static_cast<T>(x % y)};
}

template <typename V>
UG_LANEWISE V FloorMod(V x, V y) {
  const Mask<V> far = Abs(x) * Lane<V>{0x1p-100} > Abs(y);
  const V remainder = OneByOneWhere(far, sleef::Fmod(x, y), fmod, x, y);
  const Mask<V> opposite = (remainder != 0) & ((remainder < 0) != (y < 0));
  return opposite ? remainder + y : remainder;
}

template <typename T>
T IntegerPow(T x, T y, bool& ok) {
  if constexpr (std::is_signed_v<T>) ok = ok && y >= 0;
  uint64_t result = 1;
  for (uint64_t base = x; y > 0; y >>= 1, base *= base) result *= (y & 1) != 0 ? base : 1;
  return static_cast<T>(result);
}

using enum MicroOp;
using special::Widened;
constexpr Style kSignless = Style::kSignless;
constexpr Style kPredicate = Style::kPredicate, kCostly = Style::kCostly, kScalar = Style::kScalar;
constexpr DTypeSet kBool = DType::kBool, kUint8 = DType::kUint8;
constexpr PrimitiveTraits kByZero = {.failure = "integer division by zero"};

// A row has the dtypes, the op's name, the cost, the function and any traits. A function of
// elements that takes doubles serves both floats.
// clang-format off
constexpr PrimitiveRow kRows[] = {
    Unary<kSigned>("Abs", 2, [](auto x) { return Abs(x); }, {kAbs}),
    Unary<kSigned>("Neg", 2, [](auto x) { return -Wrapping(x); }, {kNeg}),
    Unary<kSigned>("Sign", 2, [](auto x) { return Sign(x); }, {kSign}),
    Unary<kNumbers, kSignless>("Square", 2, [](auto x) { return Square(x); }, {kSquare}),
    Unary<kNumbers>("Relu", 2, [](auto x) { return AtLeast(x, 0); }, {kRelu}),
    Unary<kFloats>("Reciprocal", 11, [](auto x) { return 1 / x; }, {kReciprocal}),
    Unary<kFloats, kCostly>("Floor", 5, [](auto x) { return Floor(x); }),
    Unary<kFloats, kCostly>("Ceil", 5, [](auto x) { return -Floor(-x); }),
    Unary<kFloats, kCostly>("Round", 4, [](auto x) { return Round(x); }),
    Unary<kIndices>("Round", 2, [](auto x) { return x; }),
    Unary<kFloats, kCostly>("Sqrt", 19, [](auto x) { return Sqrt(x); }, {kSqrt}),
    Unary<kFloats, kCostly>("Rsqrt", 30, [](auto x) { return 1 / Sqrt(x); }, {kRsqrt}),
    Unary<kFloats, kCostly>("Exp", 12, [](auto x) { return Exp(x); }, {kNone, expf, exp}),
    Unary<kFloats, kCostly>("Expm1", 16, [](auto x) { return Expm1(x); }),
    Unary<kFloats, kCostly>("Elu", 18, [](auto x) { return x < 0 ? Expm1(x) : x; }),
    Unary<kFloats, kCostly>("Log", 22, [](auto x) { return Log(x); }, {kNone, logf, log}),
    Unary<kFloats, kCostly>("Log1p", 28, [](auto x) { return Log1p(x); }),
    Unary<kFloats, kCostly>("Tanh", 18, [](auto x) { return Tanh(x).value; }),
    Slope("_TanhSlope", 19, "Tanh", [](auto x) { return Tanh(x); }),
    Unary<kFloats, kCostly>("Sigmoid", 18, [](auto x) { return Sigmoid(x).value; }),
    Slope("_SigmoidSlope", 20, "Sigmoid", [](auto x) { return Sigmoid(x); }),
    Unary<kFloats, kCostly>("Softplus", 30, [](auto x) { return Softplus(x); }),
    Unary<kFloats, kCostly>("Sin", 20,
        [](auto x) { return ShiftedSin<0>(x, sin); }, {kSin, sinf, sin}),
    Unary<kFloats, kCostly>("Cos", 20,
        [](auto x) { return ShiftedSin<1>(x, cos); }, {kCos, cosf, cos}),
    Unary<kFloats, kCostly>("Erf", 28, [](auto x) { return Erf(x); }),
    Unary<kFloats, kCostly>("Erfc", 30, [](auto x) { return Erfc(x); }),
    Unary<kFloats, kCostly>("Sinh", 20, [](auto x) { return Sinh(x); }),
    Unary<kFloats, kCostly>("Cosh", 16, [](auto x) { return Cosh(x); }),
    Unary<kFloats, kCostly>("Tan", 55, [](auto x) { return sleef::Tan(x); }),
    Unary<kFloats, kCostly>("Asin", 40, [](auto x) { return sleef::Asin(x); }),
    Unary<kFloats, kCostly>("Acos", 50, [](auto x) { return sleef::Acos(x); }),
    Unary<kFloats, kCostly>("Atan", 50, [](auto x) { return sleef::Atan(x); }),
    Unary<kFloats, kCostly>("Lgamma", 100, [](auto x) { return Widened(special::Lgamma, x); }),
    Unary<kFloats, kCostly>("Digamma", 100, [](auto x) { return Widened(special::Digamma, x); }),
    Unary<kFloats, kCostly>("Erfinv", 100, [](auto x) { return Widened(special::Erfinv, x); }),
    Unary<kFloats, kCostly>("Ndtri", 100, [](auto x) { return Widened(special::Ndtri, x); }),
    Unary<kFloats, kCostly>("BesselI0e", 100,
        [](auto x) { return Widened(special::ScaledBessel<0>, x); }),
    Unary<kFloats, kCostly>("BesselI1e", 100,
        [](auto x) { return Widened(special::ScaledBessel<1>, x); }),
    Unary<kFloats, kPredicate>("IsNan", 3, [](auto x) { return Bools(IsNan(x)); }, {kIsNan}),
    Unary<kFloats, kPredicate>("IsInf", 3,
        [](auto x) { return Bools(Abs(x) == INFINITY); }, {kIsInf}),
    Unary<kFloats, kPredicate>("IsFinite", 3,
        [](auto x) { return Bools(Abs(x) < INFINITY); }, {kIsFinite}),
    Unary<kBool>("LogicalNot", 1, [](auto x) { return x ^ 1; }, {kNot}),

    Binary<kNumbers, kSignless>("AddV2", 2, [](auto x, auto y) { return Add(x, y); }, {kAdd}),
    Binary<kNumbers, kSignless>("Sub", 2, [](auto x, auto y) { return Sub(x, y); }, {kSub}),
    Binary<kNumbers, kSignless>("Mul", 2, [](auto x, auto y) { return Mul(x, y); }, {kMul}),
    Binary<kNumbers, kSignless>("SquaredDifference", 2,
        [](auto x, auto y) { return Square(Sub(x, y)); }, {kSquaredDifference}),
    Binary<kNumbers>("Maximum", 2, [](auto x, auto y) { return Maximum(x, y); }, {kMaximum}),
    Binary<kNumbers>("Minimum", 2, [](auto x, auto y) { return Minimum(x, y); }, {kMinimum}),
    Binary<kNumbers>("ReluGrad", 2, [](auto x, auto y) { return ReluGrad(x, y); }, {kReluGrad}),
    Binary<kFloats>("_MulAbsorbing", 2,
        [](auto x, auto y) { return MulAbsorbing(x, y); }, {kMulAbsorbing}),
    Binary<kFloats>("MulNoNan", 2, [](auto x, auto y) { return MulNoNan(x, y); }, {kMulNoNan}),
    Binary<kFloats>("DivNoNan", 11,
        [](auto x, auto y) { return y == 0 ? decltype(x){} : x / y; }, {kDivNoNan}),
    Binary<kFloats>("RealDiv", 11, [](auto x, auto y) { return x / y; }, {kDiv}),
    Binary<kFloats>("Div", 11, [](auto x, auto y) { return x / y; }, {kDiv}),
    Binary<kFloats, kCostly>("FloorDiv", 12, [](auto x, auto y) { return Floor(x / y); }),
    Binary<kFloats, kCostly>("Xlogy", 24,
        [](auto x, auto y) { return x == 0 ? decltype(x){} : x * Log(y); }),
    Binary<kFloats, kCostly>("FloorMod", 50, [](auto x, auto y) { return FloorMod(x, y); }),
    Binary<kFloats, kCostly>("Pow", 130, [](auto x, auto y) { return Pow(x, y); }),
    Binary<kFloats, kCostly>("Atan2", 70, [](auto y, auto x) { return sleef::Atan2(y, x); }),
    Binary<kFloats, kCostly>("_Hypot", 55, [](auto x, auto y) { return sleef::Hypot(x, y); }),
    Binary<kFloats, kCostly>("Polygamma", 300,
        [](auto n, auto x) { return Widened(special::Polygamma, n, x); }),
    Binary<kFloats, kScalar>("Igamma", 8000, [](double a, double x) { return Igamma(a, x); }),
    Binary<kFloats, kScalar>("Igammac", 8000, [](double a, double x) { return Igammac(a, x); }),
    Binary<kFloats, kScalar>("IgammaGradA", 10000,
        [](double a, double x) { return IgammaByShape(a, x); }),
    Binary<kFloats, kScalar>("RandomGammaGrad", 8000,
        [](double a, double x) { return GammaQuantileSlope(a, x); }),
    Binary<kFloats, kScalar>("_GammaDensity", 2000,
        [](double a, double x) { return GammaDensity(a, x); }),
    Binary<kIntegers, kScalar>("Div", 200,
        [](auto x, auto y, bool& ok) { return Divide<false>(x, y, ok).quotient; }, kByZero),
    Binary<kIntegers, kScalar>("FloorDiv", 200,
        [](auto x, auto y, bool& ok) { return Divide<true>(x, y, ok).quotient; }, kByZero),
    Binary<kIntegers, kScalar>("FloorMod", 200,
        [](auto x, auto y, bool& ok) { return Divide<true>(x, y, ok).remainder; }, kByZero),
    Binary<kIntegers, kScalar>("Pow", 200,
        [](auto x, auto y, bool& ok) { return IntegerPow(x, y, ok); },
        {.failure = "an integer cannot be raised to a negative power"}),
    Binary<kDense, kPredicate>("Equal", 3, [](auto x, auto y) { return Bools(x == y); }, {kEqual}),
    Binary<kDense, kPredicate>("NotEqual", 3,
        [](auto x, auto y) { return Bools(x != y); }, {kNotEqual}),
    Binary<kNumbers, kPredicate>("Less", 3, [](auto x, auto y) { return Bools(x < y); }, {kLess}),
    Binary<kNumbers, kPredicate>("LessEqual", 3,
        [](auto x, auto y) { return Bools(x <= y); }, {kLessEqual}),
    Binary<kNumbers, kPredicate>("Greater", 3,
        [](auto x, auto y) { return Bools(x > y); }, {kGreater}),
    Binary<kNumbers, kPredicate>("GreaterEqual", 3,
        [](auto x, auto y) { return Bools(x >= y); }, {kGreaterEqual}),
    Binary<kIntegers, kSignless>("BitwiseAnd", 2, [](auto x, auto y) { return x & y; }),
    Binary<kIntegers, kSignless>("BitwiseOr", 2, [](auto x, auto y) { return x | y; }),
    Binary<kIntegers, kSignless>("BitwiseXor", 2, [](auto x, auto y) { return x ^ y; }),
    Binary<kIntegers - kUint8, kSignless>("_LeftShift", 2,
        [](auto x, auto y) { return x << (y & static_cast<int>(8 * sizeof x[0] - 1)); }),
    Binary<kIntegers - kUint8>("_RightShift", 2,
        [](auto x, auto y) { return x >> (y & static_cast<int>(8 * sizeof x[0] - 1)); }),
    Binary<kUint8, kScalar>("_LeftShift", 20, [](auto x, auto y) { return x << (y & 7); }),
    Binary<kUint8, kScalar>("_RightShift", 20, [](auto x, auto y) { return x >> (y & 7); }),
    Binary<kBool>("LogicalAnd", 1, [](auto x, auto y) { return x & y; }, {kAnd}),
    Binary<kBool>("LogicalOr", 1, [](auto x, auto y) { return x | y; }, {kOr}),

    Ternary<kDense>("SelectV2", 3,
        [](auto which, auto x, auto y) { return Select(which, x, y); }, {kSelect}),
};
// clang-format on

}  // namespace
}  // namespace lanes

constinit const PrimitiveTable kPrimitives = {lanes::kRows, std::extent_v<decltype(lanes::kRows)>};

}  // namespace ug::cpu::UG_ISA
