#include "backends/cpu/routines/fourier.h"

#include <gtest/gtest.h>

#include <cmath>
#include <complex>
#include <limits>
#include <numbers>
#include <random>
#include <thread>
#include <vector>

#include "tests/support/stride.h"

namespace ug::cpu {
namespace {

template <typename T>
std::vector<T> Noise(int64_t count) {
  std::minstd_rand random(count + 1);
  std::vector<T> values(count);
  for (T& value : values) value = std::uniform_real_distribution<T>(-1, 1)(random);
  return values;
}

template <typename T>
std::vector<T> Transformed(ThreadPool& pool, FourierKind kind, int64_t batch, int64_t n,
                           const std::vector<T>& in) {
  const int64_t size = kind == FourierKind::kToReals     ? n
                       : kind == FourierKind::kFromReals ? 2 * (n / 2 + 1)
                                                         : 2 * n;
  std::vector<T> out(batch * size, NAN);
  Fourier(pool, kind, kDTypeOf<T>, batch, {n}, in.data(), out.data());
  return out;
}

// Compares some frequencies of the last signal with their sums, and all signals with their round
// trip.
template <typename T>
void ExpectFourierSums(int64_t batch, int64_t n, bool real) {
  SCOPED_TRACE(testing::Message() << batch << " x " << n << (real ? " real" : " complex"));
  ThreadPool pool(1);
  const int64_t parts = real ? 1 : 2, frequencies = real ? n / 2 + 1 : n;
  const std::vector<T> x = Noise<T>(batch * n * parts);
  const std::vector<T> y =
      Transformed(pool, real ? FourierKind::kFromReals : FourierKind::kForward, batch, n, x);
  const double tolerance = 10 * std::numeric_limits<T>::epsilon();
  for (int64_t k = frequencies - 1; k >= 0; k -= 1 + n / 17) {
    std::complex<long double> sum = 0;
    for (int64_t j = 0; j < n; ++j) {
      const T* sample = &x[((batch - 1) * n + j) * parts];
      sum += std::complex<long double>(sample[0], real ? 0 : sample[1]) *
             std::polar(1.0L, -2 * std::numbers::pi_v<long double> * (j * k % n) / n);
    }
    const T* got = &y[2 * ((batch - 1) * frequencies + k)];
    ASSERT_LE(std::abs(std::complex<long double>(got[0], got[1]) - sum), tolerance * std::sqrt(n))
        << "at " << k;
  }
  const std::vector<T> back =
      Transformed(pool, real ? FourierKind::kToReals : FourierKind::kInverse, batch, n, y);
  for (size_t i = 0; i < x.size(); ++i) ASSERT_NEAR(back[i], x[i], tolerance) << "at " << i;
}

TEST(Fourier, GivesTheDirectSumsAtEveryKindOfLength) {
  std::vector<int64_t> lengths = {127, 128, 134, 243, 256, 360, 509, 625, 1018, 1024, 3721, 4096};
  for (int64_t n = 1; n <= 72; ++n) lengths.push_back(n);
  for (size_t i = 0; i < lengths.size(); i += test::kStride) {
    for (const bool real : {false, true}) {
      for (const int64_t batch : {1, lengths[i] < 500 ? 19 : 2}) {
        ExpectFourierSums<double>(batch, lengths[i], real);
        ExpectFourierSums<float>(batch, lengths[i], real);
      }
    }
  }
}

TEST(Fourier, KeepsANanToItsOwnSignal) {
  ThreadPool pool(1);
  for (const int64_t n : {9, 16}) {
    std::vector<double> x = Noise<double>(20 * n);
    x[3 * n] = NAN;
    const std::vector<double> y = Transformed(pool, FourierKind::kFromReals, 20, n, x);
    for (size_t i = 0; i < y.size(); i += 2) EXPECT_EQ(std::isnan(y[i]), i / 2 / (n / 2 + 1) == 3);
  }
}

TEST(Fourier, ThreadsChangeNoBit) {
  ThreadPool one(1), several(3);
  for (const int64_t n : {48, 67, 1200}) {
    const std::vector<float> x = Noise<float>(2 * 50 * n);
    EXPECT_EQ(Transformed(several, FourierKind::kForward, 50, n, x),
              Transformed(one, FourierKind::kForward, 50, n, x));
  }
}

TEST(Fourier, ThreadsShareMorePlansThanAreKept) {
  const auto run = [] {
    ThreadPool pool(1);
    for (int64_t n = 1; n < 100; ++n) {
      const std::vector<double> ones(n, 1);
      EXPECT_NEAR(Transformed(pool, FourierKind::kFromReals, 1, n, ones)[0], n, 1e-12);
    }
  };
  const std::jthread first(run), second(run);
}

}  // namespace
}  // namespace ug::cpu
