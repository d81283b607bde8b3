#include "backends/cpu/routines/gemm.h"

#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "gtest/gtest.h"
#include "tests/backends/cpu/dense/samples.h"

namespace ug::cpu {
namespace {

struct Size {
  int64_t m, n, k;
};

enum Layout { kRowMajor, kTransposed, kScattered };
enum Steps { kPlain, kAllSteps, kAccumulatePacked };

// A matrix whose storage ends with its last element, so that a sanitizer sees any overrun.
template <typename T>
struct Operand {
  Operand(int64_t rows, int64_t columns, Layout layout, uint32_t seed) {
    view.row_stride = layout == kRowMajor ? columns : (layout == kTransposed ? 1 : 2 * columns + 1);
    view.column_stride = layout == kRowMajor ? 1 : (layout == kTransposed ? rows : 2);
    const int64_t last = (rows - 1) * view.row_stride + (columns - 1) * view.column_stride;
    values = SmallIntegers<T>(rows * columns == 0 ? 0 : last + 1, seed);
    view.data = values.data();
  }

  std::vector<T> values;
  MatrixView<T> view;
};

template <typename T>
void ReferenceGemm(const Gemm<T>& g) {
  const GemmOutput<T>& c = g.c;
  for (int64_t i = 0; i < g.m; ++i) {
    for (int64_t j = 0; j < g.n; ++j) {
      T x = 0;
      for (int64_t p = 0; p < g.k; ++p) {
        x += g.a.data[i * g.a.row_stride + p * g.a.column_stride] *
             g.b.data[p * g.b.row_stride + j * g.b.column_stride];
      }
      x *= c.alpha;
      if (c.addend != nullptr) x += c.addend[i * c.addend_stride + j];
      if (c.bias != nullptr) x += c.bias[j];
      if (c.relu && x < 0) x = 0;
      if (c.mask != nullptr && c.mask[i * c.mask_stride + j] <= 0) x = 0;
      c.data[i * c.stride + j] = x;
    }
  }
}

// Compares with the reference, on one thread and on three, gaps between the result's rows included.
template <typename T>
void Check(Size size, Layout a_layout, Layout b_layout, Steps steps) {
  const int64_t m = size.m, n = size.n, k = size.k, stride = n + 3;
  const Operand<T> a(m, k, a_layout, 1), b(k, n, b_layout, 2);
  const std::vector<T> addend = SmallIntegers<T>(m * n, 3), bias = SmallIntegers<T>(n, 4);
  const std::vector<T> mask = SmallIntegers<T>(m * (n + 1), 5);
  std::vector<T> packed(PackedSize<T>(k, n));
  Pack(b.view, k, n, packed.data());
  const auto product_into = [&](std::vector<T>& c) {
    c = SmallIntegers<T>(m * stride, 6);
    Gemm<T> gemm = {m, n, k, a.view, b.view, {c.data(), stride}};
    if (steps == kAllSteps) {
      gemm.c = {c.data(), stride, -2, addend.data(), n, bias.data(), true, mask.data(), n + 1};
    } else if (steps == kAccumulatePacked) {
      gemm.c = {c.data(), stride, 1, c.data(), stride};
      gemm.packed_b = packed.data();
    }
    return gemm;
  };
  std::vector<T> expected, actual;
  ReferenceGemm(product_into(expected));
  static ThreadPool pools[] = {ThreadPool(1), ThreadPool(3)};
  for (ThreadPool& pool : pools) {
    RunGemm(pool, product_into(actual));
    ASSERT_TRUE(actual == expected)
        << m << "x" << n << "x" << k << ", layouts " << a_layout << b_layout << ", steps " << steps
        << ", threads " << pool.threads();
  }
}

template <typename T>
class GemmTest : public testing::Test {};
using Types = testing::Types<float, double, int32_t, int64_t>;
TYPED_TEST_SUITE(GemmTest, Types);

TYPED_TEST(GemmTest, EveryTileShapeMatchesTheReference) {
  for (int m = 0; m <= 13; ++m) {
    for (const int n : {0, 1, 2, 4, 7, 8, 15, 16, 24, 31, 32, 45, 48, 63, 64, 65}) {
      for (const Steps steps : {kPlain, kAllSteps}) {
        Check<TypeParam>({m, n, 3}, kRowMajor, kRowMajor, steps);
      }
    }
  }
}

TYPED_TEST(GemmTest, EveryMethodAndLayoutMatchesTheReference) {
  const Size sizes[] = {{5, 7, 0},      {1, 1, 1},     {1, 1, 5000}, {37, 1, 131}, {1, 70, 131},
                        {35, 3, 70},    {2, 41, 67},   {19, 10, 33}, {7, 150, 75}, {3, 2, 33000},
                        {101, 130, 67}, {26, 17, 530}, {260, 32, 9}};
  int turn = 0;
  for (const Size& size : sizes) {
    for (const Layout a : {kRowMajor, kTransposed}) {
      for (const Layout b : {kRowMajor, kTransposed}) {
        Check<TypeParam>(size, a, b, static_cast<Steps>(turn++ % 3));
      }
    }
    Check<TypeParam>(size, kScattered, kScattered, kAllSteps);
  }
}

TEST(Gemm, FewRowsAgainstATransposedRightOperandMatchTheReference) {
  Check<float>({16, 333, 301}, kRowMajor, kTransposed, kAllSteps);
  Check<float>({15, 1030, 170}, kTransposed, kTransposed, kPlain);
  Check<double>({16, 267, 290}, kScattered, kTransposed, kAllSteps);
}

TEST(Gemm, ATransposedLeftOperandWhoseColumnsShareCacheSetsMatchesTheReference) {
  constexpr int64_t kTerms = 275;
  const auto a = SmallIntegers<float>(kTerms * 1024, 1), b = SmallIntegers<float>(kTerms * 70, 2);
  for (const int64_t stride : {256, 1024}) {
    for (const int64_t m : {5, 12, 19, 104}) {
      for (const int64_t n : {16, 70}) {
        std::vector<float> expected(m * n), actual(m * n);
        Gemm<float> gemm = {
            m, n, kTerms, {a.data(), 1, stride}, {b.data(), n}, {expected.data(), n}};
        ReferenceGemm(gemm);
        gemm.c.data = actual.data();
        RunGemm(gemm);
        EXPECT_TRUE(actual == expected) << m << "x" << n << ", stride " << stride;
      }
    }
  }
}

TEST(Gemm, ThreadsThatShareOnePackedRightOperandMatchTheReference) {
  Check<float>({301, 133, 70}, kRowMajor, kTransposed, kAllSteps);
  Check<double>({290, 101, 300}, kTransposed, kRowMajor, kAllSteps);
}

TEST(Gemm, ProductsLargerThanTheCacheMatchTheReference) {
  Check<double>({27, 270, 600}, kTransposed, kRowMajor, kAllSteps);
  Check<float>({13, 530, 600}, kRowMajor, kTransposed, kAllSteps);
  Check<float>({100, 260, 150}, kTransposed, kRowMajor, kPlain);
  Check<float>({7, 530, 600}, kRowMajor, kRowMajor, kAccumulatePacked);
}

TEST(Gemm, BatchesBroadcastAndInterleave) {
  // Five heads lie side by side in the rows of `a` and `c`; `b` is shared by the outer axis.
  constexpr int64_t kOuter = 2, kHeads = 5;
  for (const Size& size : {Size{2, 3, 4}, Size{70, 90, 80}}) {
    const int64_t m = size.m, n = size.n, k = size.k, total = kOuter * kHeads * m * n;
    const auto a = SmallIntegers<float>(kOuter * m * kHeads * k, 1);
    const auto b = SmallIntegers<float>(kHeads * k * n, 2), addend = SmallIntegers<float>(total, 3);
    std::vector<float> expected(total), actual(total);
    const auto product = [&](float* c, int64_t outer, int64_t head) {
      const int64_t start = (outer * m * kHeads + head) * n;
      return Gemm<float>{m,
                         n,
                         k,
                         {&a[(outer * m * kHeads + head) * k], kHeads * k, 1},
                         {&b[head * k * n], n, 1},
                         {c + start, kHeads * n, 1, &addend[start], kHeads * n}};
    };
    for (int i = 0; i < kOuter * kHeads; ++i) {
      ReferenceGemm(product(expected.data(), i / kHeads, i % kHeads));
    }
    const Gemm<float> gemm = product(actual.data(), 0, 0);
    ThreadPool pool(3);
    RunGemm(
        pool, gemm,
        {{kOuter, m * kHeads * k, 0, m * kHeads * n, m * kHeads * n}, {kHeads, k, k * n, n, n}});
    EXPECT_TRUE(actual == expected);
  }
}

TEST(Gemm, ABatchThatSharesItsRightOperandIsOneTallProduct) {
  const Operand<double> a(30, 9, kRowMajor, 1), b(9, 11, kTransposed, 2);
  const auto mask = SmallIntegers<double>(330, 3);
  std::vector<double> expected(330), actual(330);
  Gemm<double> gemm = {
      30,     11,
      9,      a.view,
      b.view, {.data = expected.data(), .stride = 11, .mask = mask.data(), .mask_stride = 11}};
  ReferenceGemm(gemm);
  gemm.m = 5;
  gemm.c.data = actual.data();
  ThreadPool pool(1);
  RunGemm(pool, gemm, {{2, 135, 0, 165, 0, 165}, {3, 45, 0, 55, 0, 55}});
  EXPECT_EQ(actual, expected);
}

TEST(Gemm, GathersTheLeftOperandThroughOffsets) {
  // Row i is the signal from i onwards, so the product is a correlation. 70 columns fill a panel.
  const auto signal = SmallIntegers<float>(100, 1);
  const Operand<float> b(45, 70, kRowMajor, 2);
  std::vector<int64_t> offsets(55);
  std::iota(offsets.begin(), offsets.end(), 0);
  std::vector<float> expected(55 * 70), actual(55 * 70);
  ReferenceGemm<float>({55, 70, 45, {signal.data(), 1, 1}, b.view, {expected.data(), 70}});
  RunGemm<float>({55,
                  70,
                  45,
                  {signal.data(), 0, 0},
                  b.view,
                  {actual.data(), 70},
                  nullptr,
                  offsets.data(),
                  offsets.data()});
  EXPECT_TRUE(actual == expected);
}

TEST(Gemm, ZeroTimesInfinityIsNanAndSurvivesRelu) {
  const float a[] = {0, 1, INFINITY, 1}, b[] = {INFINITY, 1, 1, -3};
  float c[] = {NAN, NAN, NAN, NAN};
  RunGemm<float>({2, 2, 2, {a, 2, 1}, {b, 2, 1}, {.data = c, .stride = 2, .relu = true}});
  EXPECT_TRUE(std::isnan(c[0]));
  EXPECT_EQ(c[1], 0);
  EXPECT_EQ(c[2], INFINITY);
  EXPECT_EQ(c[3], INFINITY);
}

TEST(Gemm, IntegersWrap) {
  const int32_t a[] = {std::numeric_limits<int32_t>::max(), 1}, b[] = {2, 5};
  int32_t c = 0;
  RunGemm<int32_t>({1, 1, 2, {a, 2, 1}, {b, 1, 1}, {&c, 1}});
  EXPECT_EQ(c, 3);
}

TEST(Gemm, LongSumsStayAccurate) {
  // A running float sum of this many tenths is off by 4%.
  constexpr int64_t kTerms = 4'000'000;
  const float tenth = 0.1f, one = 1;
  float sum = 0;
  RunGemm<float>({1, 1, kTerms, {&tenth, 0, 0}, {&one, 0, 0}, {&sum, 1}});
  EXPECT_NEAR(sum / kTerms, 0.1, 1e-6);
}

TEST(Gemm, RepeatsBitForBit) {
  ThreadPool pool(4);
  for (const Size& size : {Size{9, 20, 9000}, Size{150, 150, 150}}) {
    std::vector<float> x = SmallIntegers<float>(size.n * size.k, 1);
    for (float& value : x) value /= 7;
    std::vector<float> first(size.m * size.n), again = first;
    Gemm<float> gemm = {size.m,
                        size.n,
                        size.k,
                        {x.data(), size.k, 1},
                        {x.data(), size.n, 1},
                        {first.data(), size.n}};
    RunGemm(pool, gemm);
    gemm.c.data = again.data();
    for (int run = 0; run < 10; ++run) {
      RunGemm(pool, gemm);
      ASSERT_TRUE(again == first);
    }
  }
}

}  // namespace
}  // namespace ug::cpu
