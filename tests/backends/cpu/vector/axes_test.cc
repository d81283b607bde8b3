// The routines that work along axes: reductions, scans, copies and softmax.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "backends/cpu/routines/copy.h"
#include "backends/cpu/routines/reduce.h"
#include "backends/cpu/routines/scan.h"
#include "backends/cpu/routines/softmax.h"
#include "tests/backends/cpu/vector/arrays.h"

namespace ug::cpu {
namespace {

using enum Reduction;
constexpr float kInf = std::numeric_limits<float>::infinity();

template <typename T>
T Combine(Reduction reduction, T a, T b) {
  if (reduction == kSum || reduction == kProd) return reduction == kSum ? a + b : a * b;
  return reduction == kMax ? std::max(a, b) : std::min(a, b);
}

template <typename T>
void ExpectReduces(const Dims& dims, uint64_t axes, const Dims& offsets, int64_t results) {
  for (const Reduction reduction : {kSum, kProd, kMax, kMin}) {
    std::vector<T> in = WholeNumbers<T>(offsets.size(), -100, 100);
    if (reduction == kProd) {
      for (T& x : in) x = x < 50 ? 1 : -1;
    }
    T identity;
    WriteIdentity(reduction, kDTypeOf<T>, &identity);
    std::vector<T> want(results + 1, identity), got(results + 1, 7);
    want.back() = 7;
    for (size_t i = 0; i < in.size(); ++i) {
      want[offsets[i]] = Combine(reduction, want[offsets[i]], in[i]);
    }
    Reduce(Pool(), reduction, kDTypeOf<T>, dims, axes, in.data(), got.data());
    ASSERT_TRUE(got == want) << NameOf(kDTypeOf<T>) << " reduction " << static_cast<int>(reduction);
  }
}

TEST(Reduce, MatchesAPlainLoopOverEverySetOfAxes) {
  const Dims shapes[] = {{},           {1},       {17001},        {67, 2},   {35, 8},
                         {70, 10},     {19, 16},  {5, 131},       {70, 523}, {6001, 3},
                         {2, 300, 67}, {3, 0, 4}, {3, 4, 1, 5, 6}};
  for (const Dims& dims : shapes) {
    for (uint64_t axes = 0; axes < uint64_t{1} << dims.size(); ++axes) {
      SCOPED_TRACE(testing::PrintToString(dims) + " axes " + std::to_string(axes));
      int64_t results = 1;
      for (size_t i = 0; i < dims.size(); ++i) results *= (axes >> i & 1) != 0 ? 1 : dims[i];
      const Dims offsets = OffsetsOf(dims, StridesOf(dims, axes));
      ExpectReduces<float>(dims, axes, offsets, results);
      if (offsets.size() > 20000) continue;
      ExpectReduces<double>(dims, axes, offsets, results);
      ExpectReduces<int32_t>(dims, axes, offsets, results);
      ExpectReduces<int64_t>(dims, axes, offsets, results);
      ExpectReduces<uint8_t>(dims, axes, offsets, results);
    }
  }
}

TEST(Reduce, NothingGivesTheIdentity) {
  for (const auto& [reduction, want] :
       {std::pair{kSum, 0.0F}, {kProd, 1}, {kMax, -kInf}, {kMin, kInf}}) {
    float got = 7;
    Reduce(Pool(), reduction, DType::kFloat32, {0}, 1, nullptr, &got);
    EXPECT_EQ(got, want);
  }
}

TEST(Reduce, AllAndAnyAreMinAndMax) {
  const bool in[] = {true, true, false, true, false, false};
  uint8_t all[3], any[3], all_of_none = 7;
  Reduce(Pool(), kMin, DType::kBool, {3, 2}, 2, in, all);
  Reduce(Pool(), kMax, DType::kBool, {3, 2}, 2, in, any);
  Reduce(Pool(), kMin, DType::kBool, {0}, 1, in, &all_of_none);
  EXPECT_EQ(Dims(all, all + 3), Dims({1, 0, 0}));
  EXPECT_EQ(Dims(any, any + 3), Dims({1, 1, 0}));
  EXPECT_EQ(all_of_none, 1);
}

TEST(Reduce, ExtremesPropagateNanFromAnyPosition) {
  for (int at = 0; at < 150; ++at) {
    std::vector<float> in(150, 1);
    in[at] = std::nanf("");
    float whole = 0, columns[3] = {};
    Reduce(Pool(), kMax, DType::kFloat32, {150}, 1, in.data(), &whole);
    Reduce(Pool(), kMin, DType::kFloat32, {50, 3}, 1, in.data(), columns);
    EXPECT_TRUE(std::isnan(whole) && std::isnan(columns[at % 3]) && columns[(at + 1) % 3] == 1);
  }
}

TEST(Reduce, AMillionTenthsSumAccuratelyAlongEveryAxis) {
  const std::vector<float> tenths(3'000'000, 0.1F);
  for (const AxisSplit split : {AxisSplit{3, 1'000'000, 1}, {1, 1'000'000, 3}, {1, 50'000, 60}}) {
    std::vector<float> sums(split.outer * split.inner);
    ReduceAxis(Pool(), kSum, DType::kFloat32, split, tenths.data(), sums.data());
    for (const float sum : sums) EXPECT_NEAR(sum / split.n, 0.1, 1e-7);
  }
}

TEST(Scan, RunsEitherWayWithOrWithoutTheElementItself) {
  const struct {
    Reduction reduction;
    ScanOptions options;
    Dims want;
  } cases[] = {{kSum, {false, false}, {2, 5, 9}},
               {kSum, {true, false}, {0, 2, 5}},
               {kSum, {false, true}, {9, 7, 4}},
               {kProd, {true, true}, {12, 4, 1}}};
  for (const auto& c : cases) {
    for (const int64_t inner : {1, 200}) {
      Dims data, want;
      for (int row = 0; row < 6; ++row) {
        data.insert(data.end(), inner, 2 + row % 3);
        want.insert(want.end(), inner, c.want[row % 3]);
      }
      Scan(Pool(), c.reduction, DType::kInt64, {2, 3, inner}, c.options, data.data(), data.data());
      EXPECT_EQ(data, want);
    }
  }
}

TEST(Scan, LongFloat32SumsStayAccurate) {
  std::vector<float> x(1'000'000, 0.1F);
  Scan(Pool(), kSum, DType::kFloat32, {1, 1'000'000, 1}, {}, x.data(), x.data());
  EXPECT_NEAR(x.back(), 1e5, 0.1);
}

TEST(ArgReduce, TheFirstExtremeOrNanWins) {
  const float nan = std::nanf("");
  const float in[] = {1, 5, 5, 1, 2, nan, 9, nan};
  Dims rows(2);
  std::vector<int32_t> columns(4);
  ArgReduce(Pool(), kMax, DType::kFloat32, {2, 4, 1}, in, DType::kInt64, rows.data());
  ArgReduce(Pool(), kMin, DType::kFloat32, {2, 2, 2}, in, DType::kInt32, columns.data());
  EXPECT_EQ(rows, Dims({1, 1}));
  EXPECT_EQ(columns, std::vector<int32_t>({0, 1, 0, 0}));
}

TEST(ArgReduce, FindsTheFirstInALongRow) {
  std::vector<double> in(200, 1);
  in[40] = in[70] = in[110] = 2;
  in[150] = in[160] = std::nan("");
  Dims got(2);
  ArgReduce(Pool(), kMax, DType::kFloat64, {2, 100, 1}, in.data(), DType::kInt64, got.data());
  EXPECT_EQ(got, Dims({40, 50}));
}

// Strides for a window of a larger array, with its axes shuffled, reversed or stepped at random.
Dims RandomStrides(const Dims& dims, std::mt19937& random, bool may_repeat) {
  Dims order(dims.size()), strides(dims.size());
  std::iota(order.rbegin(), order.rend(), 0);
  if (random() % 2 == 0) std::shuffle(order.begin(), order.end(), random);
  int64_t stride = random() % 8 == 0 ? 2 : 1;
  for (const int64_t axis : order) {
    if (may_repeat && random() % 6 == 0) continue;
    strides[axis] = random() % 6 == 0 ? -stride : stride;
    stride *= dims[axis] + (random() % 4 == 0 ? 1 : 0);
  }
  return strides;
}

template <typename T>
void ExpectCopies(const Dims& dims, std::mt19937& random) {
  const Dims to_strides = RandomStrides(dims, random, false);
  const Dims from_strides = RandomStrides(dims, random, true);
  const Dims to = OffsetsOf(dims, to_strides), from = OffsetsOf(dims, from_strides);
  int64_t reach = 64;
  for (size_t i = 0; i < to.size(); ++i)
    reach = std::max({reach, std::abs(to[i]) + 64, std::abs(from[i]) + 1});
  const std::vector<T> in = WholeNumbers<T>(2 * reach, 1, 30000);
  std::vector<T> want(2 * reach), got(2 * reach);
  for (size_t i = 0; i < to.size(); ++i) want[reach + to[i]] = in[reach + from[i]];
  StridedCopy(Pool(), sizeof(T), dims, &got[reach], to_strides, &in[reach], from_strides);
  EXPECT_TRUE(got == want) << testing::PrintToString(std::vector{dims, to_strides, from_strides});
}

TEST(StridedCopy, MatchesAPlainLoopForAnyStrides) {
  const Dims shapes[] = {
      {}, {5}, {9001}, {0, 3}, {16, 16}, {150, 133}, {700, 3}, {5, 37, 70}, {2, 3, 1, 4, 5, 2}};
  std::mt19937 random(1);
  for (const Dims& dims : shapes) {
    for (int trial = 0; trial < 16; ++trial) {
      ExpectCopies<uint8_t>(dims, random);
      ExpectCopies<float>(dims, random);
      ExpectCopies<int64_t>(dims, random);
    }
  }
}

TEST(StridedCopy, KeepsTheLastElementWhereTheDestinationRepeats) {
  const int32_t in[] = {1, 2, 3};
  int32_t out = 0;
  StridedCopy(Pool(), sizeof out, {3}, &out, {0}, in, {1});
  EXPECT_EQ(out, 3);
}

template <typename T>
void ExpectSoftmax(int64_t rows, int64_t cols, double tolerance) {
  std::vector<T> x = WholeNumbers<T>(rows * cols, 990, 1010);
  for (int64_t i = 1; i < rows * cols && cols > 1; i += cols) x[i] = -kInf;
  std::vector<int32_t> labels(rows);
  for (int64_t r = 0; r < rows; ++r) labels[r] = r % cols;
  std::vector<T> softmax = x, log_softmax = x, backprop = x, loss(rows);
  Softmax(Pool(), kDTypeOf<T>, rows, cols, softmax.data(), softmax.data());
  LogSoftmax(Pool(), kDTypeOf<T>, rows, cols, x.data(), log_softmax.data());
  ASSERT_TRUE(SparseSoftmaxCrossEntropy(Pool(), kDTypeOf<T>, rows, cols, x.data(), DType::kInt32,
                                        labels.data(), loss.data(), backprop.data())
                  .ok());
  const auto near = [&](T got, long double want) {
    return got == want || std::abs(got - want) <= tolerance * std::max(1.0L, std::abs(want));
  };
  for (int64_t r = 0; r < rows; ++r) {
    long double sum = 0;
    for (int64_t c = 0; c < cols; ++c) sum += expl(x[r * cols + c] - 1000);
    for (int64_t c = 0, i = r * cols; c < cols; ++c, ++i) {
      const long double log = x[i] - 1000 - logl(sum);
      ASSERT_TRUE(near(softmax[i], expl(log)) && near(log_softmax[i], log) &&
                  near(backprop[i], expl(log) - (c == labels[r])) &&
                  (c != labels[r] || near(loss[r], -log)))
          << "[" << r << ", " << c << "] of " << cols << " columns";
    }
  }
}

TEST(Softmax, IsStableWithLargeAndInfiniteLogits) {
  for (const Dims& dims : {Dims{0, 3}, {300, 1}, {900, 10}, {40, 127}, {40, 128}, {3, 5000}}) {
    ExpectSoftmax<float>(dims[0], dims[1], 5e-7);
    ExpectSoftmax<double>(dims[0], dims[1], 1e-15);
  }
}

TEST(Softmax, RejectsALabelOutOfRange) {
  float logits[4] = {}, loss[2];
  const int64_t labels[] = {1, 2};
  EXPECT_EQ(SparseSoftmaxCrossEntropy(Pool(), DType::kFloat32, 2, 2, logits, DType::kInt64, labels,
                                      loss, logits)
                .message(),
            "labels[1] is 2, outside [0, 2)");
}

}  // namespace
}  // namespace ug::cpu
