#include "backends/cpu/fusion/fused_loop.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <span>

#include "tests/backends/cpu/vector/arrays.h"
#include "tests/support/stride.h"

namespace ug::cpu {
namespace {

using Over = FusedLoopBuilder::Over;
using Value = FusedLoopBuilder::Value;
using Runs = FusedLoopBuilder::Runs;
constexpr DType kF32 = DType::kFloat32;

// Builds a random program, and works out its outputs on whole arrays, one primitive at a time.
template <typename T>
class RandomProgram {
 public:
  RandomProgram(const Dims& dims, int split, unsigned seed)
      : dims_(dims), split_(split), random_(seed), builder_(dims, split) {
    for (int i = 0; i < dims.size(); ++i) (i < split ? rows_ : cols_) *= dims[i];
    for (int i = Below(3); i >= 0; --i) AddInput();
    for (int i = Below(14); i >= 0; --i) AddStep();
    AddOutput(values_.back());
    for (int i = Below(4); i > 0; --i) AddOutput(Any());
  }

  void Check() {
    for (const Runs runs : {Runs::kOnce, Runs::kOften}) Check(builder_.Build(runs));
  }

 private:
  void Check(const TileProgram& loop) {
    std::vector<std::vector<T>> got;
    std::vector<void*> outputs;
    outputs.reserve(wanted_.size());
    for (const std::vector<T>& want : wanted_) {
      outputs.push_back(got.emplace_back(want.size() + 1, T{77}).data());
    }
    ASSERT_TRUE(loop.Run(Pool(), inputs_.data(), outputs.data()).ok());
    for (size_t i = 0; i < got.size(); ++i) {
      ASSERT_EQ(got[i].back(), 77) << "past the end of output " << i;
      ASSERT_TRUE(std::equal(wanted_[i].begin(), wanted_[i].end(), got[i].begin(),
                             [](T a, T b) { return a == b || (std::isnan(a) && std::isnan(b)); }))
          << "output " << i;
    }
  }

  static constexpr DType kDType = kDTypeOf<T>;

  struct Array {
    Value value;
    std::vector<T> elements;
    bool per_row;
  };

  int Below(size_t limit) { return static_cast<int>(random_() % limit); }
  const Array& Any() { return values_[Below(2) ? values_.size() - 1 : Below(values_.size())]; }
  // Sums of floats depend on their order.
  Reduction AnyReduction() { return kDType == DType::kInt32 ? Reduction::kSum : Reduction::kMax; }

  // Dense, broadcast, every other element, transposed or reversed.
  void AddInput() {
    const int style = Below(6);
    Dims strides = StridesOf(dims_, style == 0 ? 0 : random_());
    if (style == 3) {
      for (int64_t& stride : strides) stride *= 2;
    } else if (style == 4) {
      strides = StridesOf(Dims(dims_.rbegin(), dims_.rend()));
      std::reverse(strides.begin(), strides.end());
    } else if (style == 5 && !strides.empty()) {
      strides[Below(strides.size())] *= -1;
    }
    const int64_t reach = 2 * std::max(rows_ * cols_, rows_ + cols_);
    const T* data =
        storage_.emplace_back(WholeNumbers<T>(2 * reach, -9, 9, random_())).data() + reach;
    inputs_.push_back(data);
    Array array = {builder_.Input(kDType, strides), {}, false};
    for (const int64_t offset : OffsetsOf(dims_, strides)) array.elements.push_back(data[offset]);
    values_.push_back(std::move(array));
  }

  Array Apply(const Primitive& p, const Array& a, const Array& b) {
    Array out = {builder_.Apply(p, a.value, p.arity > 1 ? b.value : FusedLoopBuilder::kNone),
                 a.elements, a.per_row && b.per_row};
    p.loop(rows_ * cols_, out.elements.data(), a.elements.data(), b.elements.data(), nullptr, 0);
    return out;
  }

  // x < y ? x : z, which takes the program through bools.
  Array Choose(const Array& x, const Array& y, const Array& z) {
    const Value less = builder_.Apply(FindPrimitive("Less", kDType), x.value, y.value);
    Array out = {builder_.Apply(FindPrimitive("SelectV2", kDType), less, x.value, z.value),
                 z.elements, false};
    for (size_t i = 0; i < out.elements.size(); ++i) {
      if (x.elements[i] < y.elements[i]) out.elements[i] = x.elements[i];
    }
    return out;
  }

  std::vector<T> Reduced(const Array& array, AxisSplit split) {
    std::vector<T> out(split.outer * split.inner);
    ReduceAxis(Pool(), AnyReduction(), kDType, split, array.elements.data(), out.data());
    return out;
  }

  void AddStep() {
    constexpr const char* kNames[] = {"AddV2",   "Sub",          "Mul",  "Mul",     "Neg",
                                      "Square",  "Relu",         "Tanh", "RealDiv", "MulNoNan",
                                      "Sqrt",    "ReluGrad",     "Exp",  "Abs",     "Maximum",
                                      "Sigmoid", "_MulAbsorbing"};
    const int style = Below(12);
    if (style == 0) {
      const T value = Below(5);
      values_.push_back(
          {builder_.Constant(kDType, &value), std::vector(rows_ * cols_, value), true});
    } else if (style == 1) {
      const Array &x = Any(), &y = Any();
      values_.push_back(Choose(x, y, Any()));
    } else if (style == 2 && split_ >= 0) {
      const Array& x = Any();
      Array out = {builder_.ReduceRows(AnyReduction(), x.value), {}, true};
      for (const T total : Reduced(x, {rows_, cols_, 1})) {
        out.elements.insert(out.elements.end(), cols_, total);
      }
      values_.push_back(std::move(out));
    } else if (style <= 4) {
      // A product added to the latest value, as gradients accumulate.
      const Array &x = Any(), &y = Any();
      const Primitive multiply =
          FindPrimitive(IsFloat(kDType) && style == 3 ? "MulNoNan" : "Mul", kDType);
      const Array product = Apply(multiply, x, y);
      values_.push_back(Apply(FindPrimitive("AddV2", kDType), values_.back(), product));
    } else if (style == 5 && IsFloat(kDType)) {
      // A function and its slope share an instruction, whether or not a step comes between them.
      const bool tanh = Below(2) == 0;
      const Array x = Any();
      values_.push_back(Apply(FindPrimitive(tanh ? "Tanh" : "Sigmoid", kDType), x, x));
      if (Below(2) == 0) AddStep();
      values_.push_back(Apply(FindPrimitive(tanh ? "_TanhSlope" : "_SigmoidSlope", kDType), x, x));
    } else if (const Primitive p = FindPrimitive(kNames[Below(std::size(kNames))], kDType)) {
      const Array& x = Any();
      values_.push_back(Apply(p, x, Any()));
    }
  }

  void AddOutput(const Array& array) {
    const int style = Below(split_ >= 0 ? 6 : 3);
    if (style == 2) {
      builder_.ReducedOutput(AnyReduction(), array.value, Over::kAll);
      wanted_.push_back(Reduced(array, {1, rows_ * cols_, 1}));
    } else if (style == 3 || style == 4) {
      builder_.ReducedOutput(AnyReduction(), array.value,
                             style == 3 ? Over::kLeading : Over::kTrailing);
      wanted_.push_back(
          Reduced(array, style == 3 ? AxisSplit{1, rows_, cols_} : AxisSplit{rows_, cols_, 1}));
    } else if (style == 5 && array.per_row && cols_ > 0) {
      builder_.RowOutput(array.value);
      std::vector<T>& want = wanted_.emplace_back();
      for (int64_t row = 0; row < rows_; ++row) want.push_back(array.elements[row * cols_]);
    } else {
      builder_.Output(array.value);
      wanted_.push_back(array.elements);
    }
  }

  const Dims dims_;
  const int split_;
  int64_t rows_ = 1, cols_ = 1;
  std::mt19937 random_;
  FusedLoopBuilder builder_;
  std::vector<std::vector<T>> storage_, wanted_;
  std::vector<const void*> inputs_;
  std::vector<Array> values_;
};

TEST(FusedLoop, RandomProgramsMatchTheirStepsRunAlone) {
  const Dims shapes[] = {{},        {1},       {100},       {5003},         {64, 10},
                         {2501, 2}, {1300, 1}, {1, 700},    {37, 130},      {9, 1100},
                         {0, 5},    {5, 0},    {7, 11, 53}, {150, 3, 1, 5}, {3, 2, 5, 4, 33}};
  unsigned seed = 0;
  for (const Dims& dims : shapes) {
    for (int trial = 0; trial < 24; trial += test::kStride, ++seed) {
      const int split = trial % (static_cast<int>(dims.size()) + 2) - 1;
      SCOPED_TRACE(testing::PrintToString(dims) + " seed " + std::to_string(seed));
      RandomProgram<float>(dims, split, seed).Check();
      RandomProgram<double>(dims, split, seed + 1000).Check();
      RandomProgram<int32_t>(dims, split, seed + 2000).Check();
    }
  }
}

TEST(FusedLoop, RandomProgramsMatchOnArraysBeyondTheCache) {
  for (unsigned seed = 0; seed < 4; ++seed) RandomProgram<double>({70, 1001}, 1, seed).Check();
}

// Runs -p(-x, y) and p(y, -x) with and without a chain, on each pair of special values.
template <typename T>
void ExpectSameBitsInAChain(const Primitive& p, int64_t piece) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> specials = {
      0, 1, 2.5, Limits::denorm_min(), Limits::max(), Limits::infinity(), Limits::quiet_NaN()};
  for (int i = 0; i < 7; ++i) specials.push_back(-specials[i]);
  std::vector<T> x, y;
  for (const T first : specials) {
    x.insert(x.end(), specials.size(), first);
    y.insert(y.end(), specials.begin(), specials.end());
  }
  FusedLoopBuilder b({piece});
  const Primitive neg = FindPrimitive("Neg", p.operand);
  const Value vx = b.Input(p.operand, {1}), vy = b.Input(p.operand, {1});
  const auto apply = [&](Value first, Value second) {
    return b.Apply(p, first, p.arity > 1 ? second : FusedLoopBuilder::kNone);
  };
  b.Output(b.Apply(neg, apply(b.Apply(neg, vx), vy)));
  b.Output(apply(vy, b.Apply(neg, vx)));
  const auto results = [&](Runs runs) {
    const TileProgram loop = b.Build(runs);
    std::vector<T> out(2 * x.size());
    for (size_t at = 0; at < x.size(); at += piece) {
      const void* const inputs[] = {&x[at], &y[at]};
      void* const outputs[] = {&out[at], &out[x.size() + at]};
      EXPECT_TRUE(loop.Run(Pool(), inputs, outputs).ok());
    }
    return out;
  };
  const std::vector<T> alone = results(Runs::kOnce), chained = results(Runs::kOften);
  for (size_t i = 0; i < alone.size(); ++i) {
    const bool same = alone[i] == chained[i] && std::signbit(alone[i]) == std::signbit(chained[i]);
    ASSERT_TRUE(same || (std::isnan(alone[i]) && std::isnan(chained[i])))
        << p.name << " of " << x[i % x.size()] << ", " << y[i % x.size()] << " in " << piece;
  }
}

TEST(FusedLoop, EveryMicroOpKeepsTheSpecialValuesOfItsPrimitive) {
  const PrimitiveTable& table = UG_ACTIVE_TABLE(kPrimitives);
  for (const PrimitiveRow& row : std::span(table.rows, table.size)) {
    if (!IsArithmetic(row.traits.micro_op)) continue;
    for (const int64_t piece : {49, 196}) {  // Interpreted, and as machine code.
      ExpectSameBitsInAChain<float>(FindPrimitive(row.name, kF32), piece);
      ExpectSameBitsInAChain<double>(FindPrimitive(row.name, DType::kFloat64), piece);
    }
  }
}

TEST(FusedLoop, OutputsMayOverwriteInputsThatLaterStepsRead) {
  for (const int64_t n : {1, 100, 50001}) {
    std::vector<float> x = WholeNumbers<float>(n, 0, 9, 1), y = WholeNumbers<float>(n, 0, 9, 2);
    std::vector<float> z = WholeNumbers<float>(n, 0, 9, 3), w(n);
    const std::vector<float> old_x = x, old_y = y, old_z = z;
    FusedLoopBuilder b({n});
    const Value vx = b.Input(kF32, {1}), vy = b.Input(kF32, {1}), vz = b.Input(kF32, {1});
    b.Output(b.Apply(FindPrimitive("AddV2", kF32), vx, vy), vx);
    b.Output(vz, vy);
    b.Output(vy, vz);
    b.Output(b.Apply(FindPrimitive("Mul", kF32), vx, vz));
    void* const buffers[] = {x.data(), y.data(), z.data(), w.data()};
    ASSERT_TRUE(b.Build().Run(Pool(), buffers, buffers).ok());
    EXPECT_TRUE(y == old_z && z == old_y);
    for (int64_t i = 0; i < n; ++i) {
      ASSERT_EQ(x[i], old_x[i] + old_y[i]);
      ASSERT_EQ(w[i], old_x[i] * old_z[i]);
    }
  }
}

TEST(FusedLoop, LongSumsAreAccurateAndTheSameOnAnyNumberOfThreads) {
  const std::vector<float> tenths(2'000'000, 0.1F);
  FusedLoopBuilder b({1'000'000, 2}, 1);
  const Value x = b.Input(kF32, {2, 1});
  b.ReducedOutput(Reduction::kSum, x, Over::kAll);
  b.ReducedOutput(Reduction::kSum, x, Over::kLeading);
  const TileProgram loop = b.Build();
  const auto sums = [&](ThreadPool& pool) {
    std::vector<float> out(3);
    const void* const inputs[] = {tenths.data()};
    void* const outputs[] = {&out[0], &out[1]};
    EXPECT_TRUE(loop.Run(pool, inputs, outputs).ok());
    return out;
  };
  ThreadPool alone(1);
  EXPECT_EQ(sums(alone), sums(Pool()));
  EXPECT_NEAR(sums(alone)[0], 2e5, 0.2);
  EXPECT_NEAR(sums(alone)[2], 1e5, 0.1);
}

void ExpectBroadcasts(int64_t batch) {
  const Primitive div = FindPrimitive("Div", DType::kInt32);
  const Dims dims = {batch, 4, 5};
  const std::vector<int32_t> x = WholeNumbers<int32_t>(SizeOfShape(dims), 0, 1000);
  const std::pair<Dims, Dims> divisors[] = {{{}, {0, 0, 0}},
                                            {dims, {20, 5, 1}},
                                            {{5}, {0, 0, 1}},
                                            {{4, 1}, {0, 1, 0}},
                                            {{batch, 1, 5}, {5, 0, 1}}};
  for (const auto& [shape, strides] : divisors) {
    std::vector<int32_t> y = WholeNumbers<int32_t>(SizeOfShape(shape), 1, 9), out = x, want;
    for (const int64_t offset : OffsetsOf(dims, strides))
      want.push_back(x[want.size()] / y[offset]);
    const DenseOperand operands[] = {{out.data(), dims}, {y.data(), shape}};
    EXPECT_TRUE(Broadcast(Pool(), div, dims, operands, out.data()).ok());
    EXPECT_EQ(out, want);
    y.back() = 0;
    EXPECT_EQ(Broadcast(Pool(), div, dims, operands, out.data()).message(),
              "Div: integer division by zero");
  }
}

TEST(Broadcast, AlignsTrailingAxesAndReportsFailure) {
  for (const int64_t batch : {3, 300}) ExpectBroadcasts(batch);
}

TEST(FusedLoop, KeepsMoreValuesAliveThanThereAreRegisters) {
  constexpr int kTerms = 40;
  const Primitive add = FindPrimitive("AddV2", kF32), mul = FindPrimitive("Mul", kF32);
  for (const int64_t size : {64, 77, 1500}) {
    const std::vector<float> x = WholeNumbers<float>(size + kTerms, -9, 9, 1);
    FusedLoopBuilder b({size});
    std::vector<Value> terms;
    terms.reserve(kTerms);
    for (int i = 0; i < kTerms; ++i) terms.push_back(b.Input(kF32, {i % 3 != 0}, /*offset=*/i));
    const Value factor = terms[1];
    for (Value& term : terms) term = b.Apply(mul, term, factor);
    Value sum = terms[0];
    for (const Value term : terms) sum = b.Apply(add, sum, term);
    b.Output(sum);
    std::vector<float> wanted(size), got(size);
    for (int64_t j = 0; j < size; ++j) {
      wanted[j] = x[0] * x[j + 1];
      for (int i = 0; i < kTerms; ++i) wanted[j] += x[i % 3 != 0 ? i + j : i] * x[j + 1];
    }
    const std::vector<const void*> inputs(kTerms, x.data());
    void* const output = got.data();
    ASSERT_TRUE(b.Build(Runs::kOften).Run(Pool(), inputs.data(), &output).ok());
    EXPECT_EQ(got, wanted);
  }
}

}  // namespace
}  // namespace ug::cpu
