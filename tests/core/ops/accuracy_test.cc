// Values and derivatives where the textbook formulas cancel, overflow or pile up rounding errors.
// The op table's tolerance is partly absolute, and so cannot see a tail. These are relative.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "tests/harness/modes.h"
#include "tests/support/fixture.h"

namespace ug::test {
namespace {

using harness::Filled;
using harness::GradientOf;
using harness::Mode;
using harness::OpModel;
using Real = long double;

class Accuracy : public ApiTest, public testing::WithParamInterface<UG_DataType> {
 protected:
  static bool single() { return GetParam() == UG_FLOAT32; }
  static double Epsilon() { return single() ? 0x1p-23 : 0x1p-52; }
  static double Largest() { return single() ? 0x1.fp127 : 0x1.fp1023; }
  static double Rounded(Real x) {
    return single() ? static_cast<float>(x) : static_cast<double>(x);
  }

  static Array Floats(Sizes shape, Values values) {
    for (double& value : values) value = Rounded(value);
    return {GetParam(), std::move(shape), std::move(values)};
  }
  static Array Vector(const Values& values) { return Floats({std::ssize(values)}, values); }
  static Array Full(const Sizes& shape, double value) {
    return Filled(GetParam(), shape, Rounded(value));
  }
  static Array Int(double value) { return {UG_INT32, {}, {value}}; }

  // In every mode, the elements of one result are within so many `epsilons` of their own size.
  void Expect(const Model& model, const Arrays& inputs, const Values& expected, double epsilons,
              int result = 0) {
    const bool large =
        std::ranges::any_of(inputs, [](const Array& x) { return x.values.size() > 10'000; });
    for (const Mode& mode : harness::kModes) {
      if (large && mode.way == Mode::Way::kByHand) continue;
      const harness::Outcome outcome = harness::Evaluate(eager, mode, model, inputs);
      ASSERT_EQ(outcome.code, UG_OK) << mode.name << ": " << outcome.message;
      const Array& got = outcome.results.at(result);
      ASSERT_EQ(got.values.size(), expected.size()) << mode.name;
      ASSERT_EQ(Difference(got, Floats(got.shape, expected), {epsilons * Epsilon()}), "")
          << mode.name;
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, Accuracy, testing::Values(UG_FLOAT32, UG_FLOAT64),
                         [](const auto& dtype) { return UG_DataTypeName(dtype.param); });

Real Logistic(Real x) { return 1 / (1 + std::exp(-x)); }
Real Bell(Real x) { return Logistic(x) * Logistic(-x); }
Real BellSlope(Real x) { return -std::tanh(x / 2) * Bell(x); }

constexpr Real kRootTwo = std::numbers::sqrt2_v<Real>;
constexpr Real kPeak = std::numbers::inv_sqrtpi_v<Real> / kRootTwo;
Real Normal(Real x) { return kPeak * std::exp(-x * x / 2); }
Real Below(Real x) { return std::erfc(-x / kRootTwo) / 2; }

// A function's value and first two derivatives.
using Jet = std::array<Real, 3>;

Jet TanhGelu(Real x) {
  constexpr Real kLinear = 4 * kPeak, kCubic = kLinear * 0.044715L;
  const Real u = x * (kLinear + kCubic * x * x), du = kLinear + 3 * kCubic * x * x;
  return {x * Logistic(u), Logistic(u) + x * du * Bell(u),
          (2 * du + 6 * kCubic * x * x) * Bell(u) + x * du * du * BellSlope(u)};
}

TEST_P(Accuracy, TailsKeepTheirDigitsToTheSecondDerivative) {
  const Values both = {-40, -20, -9, -1e-10, 1e-10, 9, 20, 40}, left = {-80, -40, -17, -1e-10};
  const Values bell = {-9.5, -7, -4.5, 4.5, 7, 9.5};
  // A rounded exponent is magnified by its size, which at 9.5 is 45 or 76 for the two GELUs.
  const double kExponent = 200;
  const struct {
    const char* op;
    Values points;
    Jet (*jet)(Real);
    double epsilons = 8;
    harness::Attributes attributes = {};
  } cases[] = {
      {"Tanh", both,
       [](Real x) {
         return Jet{std::tanh(x), 4 * Bell(2 * x), 8 * BellSlope(2 * x)};
       }},
      {"Sigmoid", both,
       [](Real x) {
         return Jet{Logistic(x), Bell(x), BellSlope(x)};
       }},
      {"Softplus", both,
       [](Real x) {
         return Jet{std::log1p(std::exp(x)), Logistic(x), Bell(x)};
       }},
      {"Elu", left,
       [](Real x) {
         return Jet{std::expm1(x), std::exp(x), std::exp(x)};
       }},
      {"Selu", left,
       [](Real x) {
         constexpr Real kScale = 1.7580993408473768599L;
         return Jet{kScale * std::expm1(x), kScale * std::exp(x), kScale * std::exp(x)};
       }},
      {"Gelu", bell,
       [](Real x) {
         return Jet{x * Below(x), Below(x) + x * Normal(x), (2 - x * x) * Normal(x)};
       },
       kExponent},
      {"Gelu", bell, TanhGelu, kExponent, {{"approximate", true}}},
      {"Asin",
       {-0.99999, -1e-10, 1e-4, 0.7, 0.99999},
       [](Real x) {
         const Real rest = (1 - x) * (1 + x);
         return Jet{std::asin(x), 1 / std::sqrt(rest), x / rest / std::sqrt(rest)};
       }},
      {"Atan",
       {-1, 0, 1e-20, 1, 3, single() ? 1e12 : 1e100},
       [](Real x) {
         return Jet{std::atan(x), 1 / (1 + x * x), -2 * x / (1 + x * x) / (1 + x * x)};
       }},
      {"Lgamma",
       {1e20, std::pow(Largest(), 0.9)},
       [](Real x) {
         return Jet{lgammal(x), std::log(x), 1 / x};
       }},
  };
  for (const auto& c : cases) {
    Model model = OpModel(c.op, c.attributes);
    Arrays inputs = {Vector(c.points)};
    for (int order = 0; order < 3; ++order) {
      SCOPED_TRACE(testing::Message() << c.op << ", derivative " << order);
      Values expected;
      for (const double x : inputs[0].values) expected.push_back(c.jet(x)[order]);
      Expect(model, inputs, expected, c.epsilons);
      model = GradientOf(model, inputs.size());
      inputs.push_back(Full(inputs[0].shape, 1));
    }
  }
}

TEST_P(Accuracy, SaturatedFunctionsAreFlatAtInfinity) {
  const Array far = Vector({-INFINITY, -Largest(), Largest(), INFINITY});
  for (const char* op : {"Tanh", "Sigmoid", "Atan"}) {
    Expect(GradientOf(OpModel(op, {}), 1), {far, Full({4}, 1)}, {0, 0, 0, 0}, 0);
  }
}

TEST_P(Accuracy, XlogyHasItsCurvatureAtEverySize) {
  const Array y = Vector({std::pow(Largest(), -0.8), std::pow(Largest(), 0.8)});
  const Model second = GradientOf(GradientOf(OpModel("Xlogy", {}), 2), 3);
  Expect(second, {y, y, Full({2}, 1), Full({2}, 0), Full({2}, 1)},
         {-1 / y.values[0], -1 / y.values[1]}, 4, 1);
}

TEST_P(Accuracy, ARemaindersSlopeCountsTheWholeDivisors) {
  // Rounded, 0.1 is a little more than a tenth in both dtypes.
  Expect(GradientOf(OpModel("FloorMod", {}), 2), {Full({}, 1), Full({}, 0.1), Full({}, 1)}, {-9}, 0,
         1);
}

TEST_P(Accuracy, ADominantClassLeavesTheOthersTheirShare) {
  for (const double lead : {3, 20, 60}) {
    SCOPED_TRACE(lead);
    const Array logits = Floats({1, 3}, {0, lead, 0}), hot = Floats({1, 3}, {0, 1, 0});
    const double small = std::exp(-lead), each = small / (1 + 2 * small), top = 1 - 2 * each;
    const double loss = std::log1p(2 * small);
    const Model softmax = OpModel("Softmax", {}), log_softmax = OpModel("LogSoftmax", {});
    Expect(GradientOf(softmax, 1), {logits, hot}, {-top * each, 2 * top * each, -top * each}, 8);
    Expect(log_softmax, {logits}, {-lead - loss, -loss, -lead - loss}, 8);
    Expect(GradientOf(log_softmax, 1), {logits, hot}, {-each, 2 * each, -each}, 8);
    const std::pair<const char*, Array> losses[] = {
        {"SoftmaxCrossEntropyWithLogits", hot},
        {"SparseSoftmaxCrossEntropyWithLogits", {UG_INT32, {1}, {1}}}};
    for (const auto& [op, labels] : losses) {
      const Model model = OpModel(op, {});
      Expect(model, {logits, labels}, {loss}, 8);
      Expect(model, {logits, labels}, {each, -2 * each, each}, 8, 1);
      Expect(GradientOf(model, 2), {logits, labels, Full({1}, 1)}, {each, -2 * each, each}, 8);
    }
  }
}

// Layer norm of a vector, and batch norm of it as one channel.
std::vector<Model> Normalisers(double epsilon) {
  const auto filled = [](UG_Context* c, const UG_Tensor* like, int64_t size, double value,
                         UG_Status* s) {
    return harness::NewTensor(c, Filled(UG_TensorType(like), {size}, value), s);
  };
  const Model layer = [=](UG_Context* c, const Tensors& in, UG_Status* s) {
    UG_Tensor* zeros = UG_ZerosLike(c, in[0], s);
    return Tensors{UG_LayerNorm(c, in[0], UG_OnesLike(c, in[0], s), zeros, epsilon, s)};
  };
  const Model batch = [=](UG_Context* c, const Tensors& in, UG_Status* s) {
    const int64_t images[] = {-1, 1, 1, 1};
    UG_Tensor *one = filled(c, in[0], 1, 1, s), *zero = filled(c, in[0], 1, 0, s);
    const Tensors out = Execute(c, "FusedBatchNormV3", {{"epsilon", epsilon}},
                                {UG_Reshape(c, in[0], images, 4, s), one, zero, zero, one}, s);
    return Tensors{UG_Reshape(c, out.at(0), images, 1, s)};
  };
  return {layer, batch};
}

TEST_P(Accuracy, NormalisingIgnoresSizeAndOffset) {
  // (-3, -1, 1, 3) has the variance 5.
  const double unit = 1 / std::sqrt(5.0), huge = std::exp2(std::floor(std::log2(Largest())) - 1);
  const struct {
    double size, offset;
  } cases[] = {
      {huge, 0}, {huge / 256, 3 * huge}, {0x1p70, 0}, {4096 / huge, 0}, {1, 0.75 / Epsilon()}};
  for (const Model& model : Normalisers(0)) {
    for (const auto& [size, offset] : cases) {
      SCOPED_TRACE(testing::Message() << size << " about " << offset);
      const Array x = Vector({offset - 3 * size, offset - size, offset + size, offset + 3 * size});
      Expect(model, {x}, {-3 * unit, -unit, unit, 3 * unit}, 8);
      const double step = unit / size * 1024;
      Expect(GradientOf(model, 1), {x, Vector({1024, 0, 0, 0})},
             {0.3 * step, -0.4 * step, -0.1 * step, 0.2 * step}, 32);
    }
  }
}

TEST_P(Accuracy, EqualElementsNormaliseToZero) {
  constexpr int kSize = 100;
  Values seed(kSize, 0), slopes(kSize, -1024.0 / kSize);
  seed[0] = 1;
  slopes[0] += 1024;
  for (const Model& model : Normalisers(0x1p-20)) {
    for (const double value : {0.0, 1e-30, 1234.567, -54321.1, Largest()}) {
      SCOPED_TRACE(value);
      Expect(model, {Full({kSize}, value)}, Values(kSize, 0), 0);
      Expect(GradientOf(model, 1), {Full({kSize}, value), Vector(seed)}, slopes, 8);
    }
  }
}

// Added one by one, this many tenths are off by thousands of epsilons.
constexpr int64_t kMany = 1 << 17;

TEST_P(Accuracy, ManyTermsForOneIndexAddUp) {
  const double sum = Rounded(0.1) * kMany;
  const Array terms = Full({kMany}, 0.1), zeros = Filled(UG_INT32, {kMany}, 0);
  const Array vectors = Filled(UG_INT32, {kMany, 1}, 0);
  Expect(OpModel("UnsortedSegmentSum", {}), {terms, zeros, Int(1)}, {sum}, 16);
  Expect(OpModel("UnsortedSegmentSum", {}),
         {Full({kMany / 8, 8}, 0.1), Filled(UG_INT32, {kMany / 8}, 0), Int(1)}, Values(8, sum / 8),
         16);
  Expect(OpModel("TensorScatterAdd", {}), {Vector({1}), vectors, terms}, {sum + 1}, 16);
  Expect(GradientOf(OpModel("GatherV2", {}), 3), {Vector({1}), zeros, Int(0), terms}, {sum}, 16);
}

TEST_P(Accuracy, ABlockedScatterCountsEachTermOnce) {
  // Rows of every frequency, near and far apart, and some terms that are dropped.
  constexpr int kTerms = 3000, kRows = 9000;
  for (const int width : {1, 9}) {
    Array ids = Filled(UG_INT32, {kTerms}, 0), terms = Full({kTerms, width}, 0);
    std::iota(terms.values.begin(), terms.values.end(), -kTerms * width / 2);
    Values sums(kRows * width);
    for (int i = 0; i < kTerms; ++i) {
      const int row = i % 7 == 0 ? -1 : i % 3 == 0 ? i : 1024 * std::countr_zero<unsigned>(i | 256);
      ids.values[i] = row;
      for (int j = 0; j < width && row >= 0; ++j)
        sums[row * width + j] += terms.values[i * width + j];
    }
    Expect(OpModel("UnsortedSegmentSum", {}), {terms, ids, Int(kRows)}, sums, 0);
  }
}

TEST_P(Accuracy, RunningSumsAndWindowsOfManyTermsAddUp) {
  const double tenth = Rounded(0.1);
  Values running(kMany);
  for (int64_t i = 0; i < kMany; ++i) running[i] = tenth * (i + 1);
  Expect(OpModel("Cumsum", {}), {Full({kMany}, 0.1), Int(0)}, running, 16);
  for (const Sizes& shape : {Sizes{1, 1, kMany, 1}, {1, kMany / 8, 8, 1}}) {
    Expect(OpModel("AvgPool", {{"ksize", shape}, {"strides", shape}, {"padding", "VALID"}}),
           {Full(shape, 0.1)}, {tenth}, 16);
  }
}

TEST_P(Accuracy, ARunningSumStaysInfinite) {
  Array terms = Full({1000}, 1);
  terms.values[0] = INFINITY;
  Expect(OpModel("Cumsum", {}), {terms, Int(0)}, Values(1000, INFINITY), 0);
}

}  // namespace
}  // namespace ug::test
