#include "backends/cpu/routines/elementwise.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <utility>

#include "backends/cpu/routines/casts.h"
#include "tests/backends/cpu/vector/arrays.h"

namespace ug::cpu {
namespace {

using Real = long double;
constexpr double kInf = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// Special values, every magnitude, the ordinary range, and the neighbours of sin's zeros.
template <typename T>
std::vector<T> Samples() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> sizes = {0, 0.5, 1, 1.5, 2, 2.5, 88.5, 88.75, 103.5, 709.5, 709.875, 745};
  sizes.insert(sizes.end(), {Limits::infinity(), Limits::quiet_NaN(), Limits::max(), Limits::min(),
                             Limits::denorm_min(), std::nextafter(T{1}, T{0})});
  std::mt19937 random(1);
  std::uniform_real_distribution<double> unit(0, 1);
  for (int i = 0; i < 1500; ++i) {
    const int lowest = Limits::min_exponent - Limits::digits;
    sizes.push_back(std::exp2(lowest + unit(random) * (Limits::max_exponent - lowest)));
    sizes.push_back(std::exp2(unit(random) * 40 - 18));
    sizes.push_back(unit(random) * 5);
    sizes.push_back(unit(random) * (sizeof(T) == 4 ? 110 : 760));
    sizes.push_back(M_PI_2 * i);
  }
  std::vector<T> samples;
  for (const T size : sizes) samples.insert(samples.end(), {size, -size});
  return samples;
}

// The error in units of the last place; infinite for a wrong special value.
template <typename T>
double UlpsOff(T got, Real exact) {
  const T rounded = static_cast<T>(exact);
  if (std::isnan(rounded) || std::isnan(got))
    return std::isnan(rounded) == std::isnan(got) ? 0 : kInf;
  if (exact == 0 || std::isinf(rounded)) {
    return got == rounded && std::signbit(got) == std::signbit(rounded) ? 0 : kInf;
  }
  const T size = std::abs(rounded);
  const T ulp = std::max(size - std::nextafter(size, T{0}), std::numeric_limits<T>::denorm_min());
  return std::abs(got - exact) / ulp;
}

struct UnaryCase {
  const char* name;
  double ulps;
  Real (*exact)(Real);
};

const UnaryCase kUnaryCases[] = {
    {"Abs", 0, fabsl},
    {"Neg", 0, [](Real x) { return -x; }},
    {"Sign", 0, [](Real x) { return x > 0   ? 1
                                    : x < 0 ? -1
                                            : x; }},
    {"Relu", 0, [](Real x) { return x < 0 ? 0 : x; }},
    {"Floor", 0, floorl},
    {"Ceil", 0, ceill},
    {"Round", 0, rintl},
    {"Square", 1, [](Real x) { return x * x; }},
    {"Reciprocal", 1, [](Real x) { return 1 / x; }},
    {"Sqrt", 1, sqrtl},
    {"Rsqrt", 2, [](Real x) { return 1 / sqrtl(x); }},
    {"Exp", 2, expl},
    {"Expm1", 3, expm1l},
    {"Elu", 3, [](Real x) { return x < 0 ? expm1l(x) : x; }},
    {"Log", 2, logl},
    {"Log1p", 2, log1pl},
    {"Tanh", 4, tanhl},
    {"Sigmoid", 3, [](Real x) { return 1 / (1 + expl(-x)); }},
    {"_TanhSlope", 6, [](Real x) { return 1 / (coshl(x) * coshl(x)); }},
    {"_SigmoidSlope", 6, [](Real x) { return 1 / (2 + 2 * coshl(x)); }},
    {"Softplus", 3, [](Real x) { return x > 50 ? x : log1pl(expl(x)); }},
    {"Sin", 3, sinl},
    {"Cos", 3, cosl},
    {"Tan", 2, tanl},
    {"Asin", 2, asinl},
    {"Acos", 2, acosl},
    {"Atan", 2, atanl},
    {"Sinh", 3, sinhl},
    {"Cosh", 3, coshl},
    {"Erf", 2, erfl},
    {"Erfc", 5, erfcl},
    {"Lgamma", 5, lgammal},
};

template <typename T>
void ExpectAccurate() {
  const std::vector<T> x = Samples<T>();
  std::vector<T> y(x.size());
  for (const UnaryCase& c : kUnaryCases) {
    const Loop loop = FindPrimitive(c.name, kDTypeOf<T>).loop;
    ASSERT_TRUE(loop(x.size(), y.data(), x.data(), nullptr, nullptr, 0));
    double worst = 0;
    size_t at = 0;
    for (size_t i = 0; i < x.size(); ++i) {
      const double ulps = UlpsOff(y[i], c.exact(x[i]));
      if (ulps > worst) at = i;
      worst = std::max(worst, ulps);
    }
    EXPECT_LE(worst, c.ulps) << c.name << "(" << x[at] << ") = " << y[at];
  }
}

TEST(Elementwise, Float32IsWithinAFewUlpsEverywhere) { ExpectAccurate<float>(); }
TEST(Elementwise, Float64IsWithinAFewUlpsEverywhere) { ExpectAccurate<double>(); }

template <typename T>
void ExpectAccuratePowers() {
  std::vector<T> x = Samples<T>();
  x.resize(2000);
  std::vector<T> powers(x.size());
  const Loop loop = FindPrimitive("Pow", kDTypeOf<T>).loop;
  std::vector<T> exponents(x.begin(), x.begin() + 60);
  exponents.insert(exponents.end(), {3, -3, 4, 7, -6, 64, -63.5, 65, 16777215, 16777216});
  for (const T y : exponents) {
    ASSERT_TRUE(loop(x.size(), powers.data(), x.data(), &y, nullptr, kScalarB));
    for (size_t i = 0; i < x.size(); ++i) {
      ASSERT_LE(UlpsOff(powers[i], powl(x[i], y)), y == 3 ? 2 : 1) << x[i] << " ^ " << y;
    }
  }
}

TEST(Elementwise, PowersAreAccurateAndKeepTheSpecialValuesOfC) {
  ExpectAccuratePowers<float>();
  ExpectAccuratePowers<double>();
}

// Every pair of special values, and of numbers whose quotient is of any size.
template <typename T>
void ExpectAccurateOnPairs(const char* name, Real (*exact)(Real, Real), double ulps) {
  std::vector<T> x = Samples<T>();
  x.resize(300);
  std::vector<T> results(x.size());
  const Loop loop = FindPrimitive(name, kDTypeOf<T>).loop;
  for (const T y : x) {
    ASSERT_TRUE(loop(x.size(), results.data(), x.data(), &y, nullptr, kScalarB));
    for (size_t i = 0; i < x.size(); ++i) {
      ASSERT_LE(UlpsOff(results[i], exact(x[i], y)), ulps) << name << " " << x[i] << ", " << y;
    }
  }
}

TEST(Elementwise, FunctionsOfTwoFloatsAreAccurateAndKeepTheSpecialValuesOfC) {
  const auto floor_mod = [](Real x, Real y) {
    const Real remainder = fmodl(x, y);
    return remainder != 0 && (remainder < 0) != (y < 0) ? remainder + y : remainder;
  };
  const std::pair<const char*, Real (*)(Real, Real)> cases[] = {
      {"Atan2", atan2l}, {"_Hypot", hypotl}, {"FloorMod", floor_mod}};
  for (const auto& [name, exact] : cases) {
    ExpectAccurateOnPairs<float>(name, exact, 1.5);
    ExpectAccurateOnPairs<double>(name, exact, 1.5);
  }
}

std::vector<Primitive> AllPrimitives() {
  std::vector<Primitive> all;
  const PrimitiveTable& table = UG_ACTIVE_TABLE(kPrimitives);
  for (const DType dtype : kDTypes) {
    for (int i = 0; i < table.size; ++i) all.push_back(FindPrimitive(table.rows[i].name, dtype));
    for (const DType to : kDTypes) all.push_back(FindCast(dtype, to));
  }
  std::erase_if(all, [](const Primitive& primitive) { return !primitive; });
  return all;
}

// Values of `dtype` that suit every primitive: positive, and for floats not whole.
std::vector<uint8_t> OperandOf(DType dtype, int64_t count, unsigned seed) {
  std::vector<double> values = WholeNumbers<double>(count, dtype == DType::kBool ? 0 : 1, 4, seed);
  for (double& value : values) value *= IsFloat(dtype) ? 0.23 : 1;
  std::vector<uint8_t> bytes(count * SizeOf(dtype));
  FindCast(DType::kFloat64, dtype).loop(count, bytes.data(), values.data(), nullptr, nullptr, 0);
  return bytes;
}

TEST(Elementwise, ResultIgnoresPositionLengthAndScalarOperands) {
  for (const Primitive& p : AllPrimitives()) {
    const DType types[] = {p.arity == 3 ? DType::kBool : p.operand, p.operand, p.operand};
    const size_t bytes = SizeOf(p.result);
    for (const int64_t n : {0, 2, 17, 64, 331}) {
      const std::vector<uint8_t> in[] = {OperandOf(types[0], n, 1), OperandOf(types[1], n, 22),
                                         OperandOf(types[2], n, 333)};
      for (unsigned scalars = 0; scalars < 1U << p.arity; ++scalars) {
        std::vector<uint8_t> together(n * bytes + 64, 0xAB), alone = together;
        ASSERT_TRUE(p.loop(n, together.data(), in[0].data(), in[1].data(), in[2].data(), scalars));
        for (int64_t i = 0; i < n; ++i) {
          const auto at = [&](int k) {
            return &in[k][(scalars >> k & 1 ? 0 : i) * SizeOf(types[k])];
          };
          p.loop(1, &alone[i * bytes], at(0), at(1), at(2), 0);
        }
        ASSERT_TRUE(together == alone)
            << p.name << " " << NameOf(p.operand) << " to " << NameOf(p.result) << ", n " << n
            << ", scalars " << scalars;
      }
    }
  }
}

// Applies a primitive to numbers, which are converted to and from its dtypes.
Real Apply(const Primitive& p, Real a, Real b = 0, bool* ok = nullptr) {
  int64_t in[2] = {}, out = 0;
  VisitDType(p.operand, [&]<typename T>(T /*type*/) {
    const T values[] = {static_cast<T>(a), static_cast<T>(b)};
    for (int i = 0; i < 2; ++i) std::memcpy(&in[i], &values[i], sizeof(T));
  });
  const bool succeeded = p.loop(1, &out, &in[0], &in[1], nullptr, 0);
  if (ok != nullptr) *ok = succeeded;
  return VisitDType(p.result, [&]<typename T>(T result) -> Real {
    std::memcpy(&result, &out, sizeof result);
    return result;
  });
}

bool Same(Real a, Real b) { return a == b || (std::isnan(a) && std::isnan(b)); }

TEST(Elementwise, GivesTensorFlowsValuesAtTheEdges) {
  constexpr DTypeSet kInt32 = DType::kInt32, kInt64 = DType::kInt64, kUint8 = DType::kUint8;
  // clang-format off
  const struct { const char* name; DTypeSet dtypes; Real a, b, want; } cases[] = {
      {"AddV2", kNumbers, 2, 3, 5}, {"AddV2", kInt32, INT32_MAX, 1, INT32_MIN},
      {"AddV2", kUint8, 200, 100, 44}, {"Sub", kSigned, 2, 3, -1},
      {"Sub", kInt64, INT64_MIN, 1, INT64_MAX}, {"Mul", kNumbers, 6, 7, 42},
      {"Mul", kInt32, 65536, 65536, 0}, {"Neg", kInt32, INT32_MIN, 0, INT32_MIN},
      {"Abs", kSigned, -3, 0, 3}, {"Abs", kInt64, INT64_MIN, 0, INT64_MIN},
      {"Sign", kSigned, -3, 0, -1}, {"Relu", kSigned, -3, 0, 0}, {"Square", kNumbers, 9, 0, 81},
      {"SquaredDifference", kNumbers, 2, 5, 9}, {"RealDiv", kFloats, -1, 0, -kInf},
      {"Div", kFloats, -7, 2, -3.5}, {"Div", kIndices, -7, 2, -3}, {"Div", kUint8, 255, 255, 1},
      {"Div", kInt32, INT32_MIN, -1, INT32_MIN}, {"FloorDiv", kSigned, -7, 2, -4},
      {"FloorDiv", kSigned, -8, 2, -4}, {"FloorDiv", kInt64, INT64_MIN, -1, INT64_MIN},
      {"FloorMod", kSigned, -7, 2, 1}, {"FloorMod", kSigned, 7, -2, -1},
      {"FloorMod", kInt32, INT32_MIN, -1, 0}, {"FloorMod", kFloats, 1, 0, kNan},
      {"DivNoNan", kFloats, kNan, 0, 0}, {"DivNoNan", kFloats, 1, 4, 0.25},
      {"_MulAbsorbing", kFloats, kInf, 0, 0}, {"_MulAbsorbing", kFloats, 0, kNan, 0}, {"_MulAbsorbing", kFloats, -2, 3, -6},
      {"MulNoNan", kFloats, kInf, 0, 0}, {"MulNoNan", kFloats, 0, kInf, kNan},
      {"Xlogy", kFloats, 0, 0, 0}, {"Xlogy", kFloats, 2, 0, -kInf},
      {"Pow", kSigned, -2, 3, -8}, {"Pow", kNumbers, 0, 0, 1}, {"Pow", kNumbers, 5, 2, 25},
      {"Pow", kInt32, 2, 32, 0}, {"Pow", kFloats, -2, 0.5, kNan}, {"Pow", kFloats, 1, kNan, 1},
      {"Maximum", kNumbers, 1, 200, 200}, {"Maximum", kFloats, kNan, 1, kNan},
      {"Maximum", kFloats, 1, kNan, kNan}, {"Minimum", kNumbers, 1, 200, 1},
      {"Minimum", kFloats, kNan, 1, kNan}, {"Minimum", kFloats, 1, kNan, kNan},
      {"Atan2", kFloats, 0, 1, 0}, {"ReluGrad", kFloats, kNan, 0, 0}, {"ReluGrad", kNumbers, 5, 1, 5},
      {"Digamma", kFloats, -1, 0, kNan}, {"Digamma", kFloats, kInf, 0, kInf},
      {"Polygamma", kFloats, 0.5, 1, kNan}, {"Polygamma", kFloats, 1, kInf, 0},
      {"Equal", kDense, 1, 1, 1}, {"Equal", kFloats, kNan, kNan, 0},
      {"NotEqual", kFloats, kNan, kNan, 1}, {"Less", kNumbers, 1, 200, 1},
      {"Less", kNumbers, 1, 1, 0}, {"LessEqual", kNumbers, 1, 1, 1}, {"Greater", kSigned, 1, -1, 1},
      {"GreaterEqual", kFloats, kNan, 1, 0}, {"IsNan", kFloats, kNan, 0, 1},
      {"IsInf", kFloats, -kInf, 0, 1}, {"IsInf", kFloats, kNan, 0, 0},
      {"IsFinite", kFloats, kNan, 0, 0}, {"IsFinite", kFloats, 1, 0, 1},
      {"LogicalNot", DType::kBool, 1, 0, 0}, {"LogicalAnd", DType::kBool, 1, 0, 0},
      {"LogicalOr", DType::kBool, 1, 0, 1},
  };
  // clang-format on
  for (const auto& c : cases) {
    for (const DType dtype : kDTypes) {
      if (!(c.dtypes & kNative).contains(dtype)) continue;
      EXPECT_PRED2(Same, Apply(FindPrimitive(c.name, dtype), c.a, c.b), c.want)
          << c.name << "(" << c.a << ", " << c.b << ") in " << NameOf(dtype);
    }
  }
}

TEST(Elementwise, GammaDerivativesMatchClosedForms) {
  EXPECT_NEAR(Apply(FindPrimitive("Digamma", DType::kFloat64), 1), -0.5772156649015329, 1e-14);
  EXPECT_NEAR(Apply(FindPrimitive("Polygamma", DType::kFloat64), 1, 1), M_PI * M_PI / 6, 1e-14);
  EXPECT_NEAR(Apply(FindPrimitive("Polygamma", DType::kFloat64), 1, -0.5), M_PI * M_PI / 2 + 4,
              1e-13);
  const Primitive polygamma = FindPrimitive("Polygamma", DType::kFloat64);
  EXPECT_NEAR(Apply(polygamma, 2, -0.25) - Apply(polygamma, 2, 0.75), 128, 1e-11);
  EXPECT_NEAR(Apply(polygamma, 1, -1e14 - 0.5), M_PI * M_PI, 1e-12);
}

TEST(Elementwise, SelectPicksByItsFirstOperand) {
  const bool which[] = {true, false};
  const double yes[] = {1, 2}, no = kNan;
  double out[2];
  FindPrimitive("SelectV2", DType::kFloat64).loop(2, out, which, yes, &no, kScalarC);
  EXPECT_EQ(out[0], 1);
  EXPECT_TRUE(std::isnan(out[1]));
}

TEST(Elementwise, IntegersWithoutAResultFail) {
  for (const char* name : {"Div", "FloorDiv", "FloorMod", "Pow"}) {
    const Primitive primitive = FindPrimitive(name, DType::kInt32);
    bool ok = true;
    Apply(primitive, 2, std::strcmp(name, "Pow") == 0 ? -1 : 0, &ok);
    EXPECT_FALSE(ok) << name;
    EXPECT_EQ(primitive.Failure().message().find(name), 0);
  }
}

TEST(Elementwise, CastsSaturateFloatsAndWrapIntegers) {
  using enum DType;
  // clang-format off
  const struct { DTypeSet from; DType to; Real x, want; } cases[] = {
      {kFloats, kInt32, -2.75, -2}, {kFloats, kInt32, 0x1p31, INT32_MAX},
      {kFloats, kInt32, -kInf, INT32_MIN}, {kFloats, kInt32, kNan, 0},
      {kFloats, kInt64, 0x1p63, INT64_MAX}, {kFloats - kFloat16, kInt64, 0x1p40, 0x1p40},
      {kFloats, kInt64, kNan, 0}, {kFloats, kUint8, 256, 255}, {kFloats, kUint8, 200.5, 200},
      {kFloats, kUint8, -3, 0}, {kFloats, kBool, kNan, 1}, {kFloats, kBool, 0.5, 1},
      {kSigned - kInt8, kBool, 256, 1}, {kReals, kBool, 0, 0}, {kIndices, kUint8, -1, 255},
      {kInt64, kInt32, 0x1p32 + 5, 5}, {kNumbers - kInt8, kFloat32, 200, 200},
      {kNumbers - kInt8, kInt64, 200, 200},
      {kReals, kFloat64, 1, 1}, {kFloat64, kFloat32, 1e300, kInf},
      {kFloats, kInt8, 200, 127}, {kFloats, kInt16, -kInf, INT16_MIN}, {kFloats, kUint16, -1, 0},
      {kFloats, kUint32, kInf, UINT32_MAX}, {kFloats, kUint32, kNan, 0}, {kFloats, kUint64, -1, 0},
      {kFloats, kUint64, 0x1p64, UINT64_MAX}, {kFloats - kFloat16, kUint64, 0x1.8p63, 0x1.8p63},
      {kSigned - kFloats, kUint64, -1, UINT64_MAX}, {kUnsigned, kInt8, 200, -56},
      {kUint32, kInt64, UINT32_MAX, UINT32_MAX}, {kUint64, kFloat64, UINT64_MAX, 0x1p64},
      // Each would be a tie, and go down, if it were rounded to float32 first.
      {kFloat64, kFloat16, 1 + 0x1p-11 + 0x1p-40, 1 + 0x1p-10},
      {kFloat64, kBfloat16, 1 + 0x1p-8 + 0x1p-40, 1 + 0x1p-7},
      {kIndices | kUint32 | kUint64, kBfloat16, 0x1p30 + 0x1p22 + 1, 0x1p30 + 0x1p23},
      {kFloat64, kFloat16, 1e300, kInf}, {kFloat64, kBfloat16, -1e300, -kInf},
  };
  // clang-format on
  for (const auto& c : cases) {
    for (const DType from : kDTypes) {
      if (!c.from.contains(from)) continue;
      EXPECT_EQ(Apply(FindCast(from, c.to), c.x), c.want)
          << c.x << " from " << NameOf(from) << " to " << NameOf(c.to);
    }
  }
}

// The loops against the core's own conversion, which shares no code with them.
TEST(Elementwise, Every16BitFloatConvertsExactlyAndTiesGoToEven) {
  for (const DType dtype : {DType::kFloat16, DType::kBfloat16}) {
    std::vector<uint16_t> bits(1 << 16);
    std::iota(bits.begin(), bits.end(), 0);
    std::vector<float> wide(bits.size()), near;
    Convert(dtype, DType::kFloat32, bits.size(), bits.data(), wide.data());
    for (size_t i = 0; i + 1 < bits.size(); ++i) {
      ASSERT_PRED2(Same, wide[i], DecodeFloat(dtype, i)) << NameOf(dtype);
      const float tie = wide[i] + (wide[i + 1] - wide[i]) / 2;
      near.insert(near.end(),
                  {wide[i], tie, std::nextafter(tie, 0.F), std::nextafter(tie, 2 * tie)});
    }
    std::vector<uint16_t> narrow(near.size());
    Convert(DType::kFloat32, dtype, near.size(), near.data(), narrow.data());
    for (size_t i = 0; i < near.size(); ++i) {
      ASSERT_PRED2(Same, wide[narrow[i]], RoundTo(dtype, near[i])) << NameOf(dtype) << near[i];
    }
  }
}

TEST(Elementwise, UnknownNamesAndDTypesHaveNoPrimitive) {
  EXPECT_FALSE(FindPrimitive("MatMul", DType::kFloat32));
  EXPECT_FALSE(FindPrimitive("Exp", DType::kInt32));
  EXPECT_FALSE(FindPrimitive("AddV2", DType::kVariant));
}

}  // namespace
}  // namespace ug::cpu
