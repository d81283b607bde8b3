// Convolution and pooling against their definitions, on tables and on seeded random geometries.

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <utility>
#include <vector>

#include "backends/cpu/routines/convolution.h"
#include "backends/cpu/routines/pooling.h"
#include "gtest/gtest.h"
#include "tests/backends/cpu/dense/samples.h"

namespace ug::cpu {
namespace {

using enum PoolMode;

constexpr int kGarbage = 99;

WindowAxis Axis(int64_t input, int64_t window, int64_t stride = 1, int64_t dilation = 1,
                int64_t before = 0, int64_t after = 0) {
  const int64_t room = input + before + after - (window - 1) * dilation;
  return {input, room > 0 ? (room - 1) / stride + 1 : 0, window, stride, dilation, before};
}

std::vector<WindowGeometry> WithRandomOnes(std::vector<WindowGeometry> all, int max_dilation) {
  std::mt19937 random(7);
  const auto upto = [&](int most) -> int64_t { return 1 + random() % most; };
  const auto axis = [&] {
    const int64_t n[] = {upto(9), upto(3), upto(3), upto(max_dilation), upto(4), upto(4)};
    return Axis(n[0], n[1], n[2], n[3], n[4] - 1, n[5] - 1);
  };
  for (int i = 0; i < 90; ++i) {
    const int64_t groups = upto(3), rank = 1 + i % 3;
    all.push_back({upto(3), rank > 2 ? axis() : WindowAxis(), rank > 1 ? axis() : WindowAxis(),
                   axis(), groups * upto(i % 2 == 0 ? 2 : 9), groups * upto(7), groups});
  }
  return all;
}

int64_t Count(const WindowGeometry& g, int64_t WindowAxis::*size) {
  return g.planes.*size * g.rows.*size * g.columns.*size;
}
int64_t InPixels(const WindowGeometry& g) { return g.batch * Count(g, &WindowAxis::input); }
int64_t OutPixels(const WindowGeometry& g) { return g.batch * Count(g, &WindowAxis::output); }

struct Tap {
  int64_t index, pixel;
};

// The taps of an output pixel that are not padding.
std::vector<Tap> TapsOf(const WindowGeometry& g, int64_t out) {
  int64_t inner = Count(g, &WindowAxis::output);
  std::vector<Tap> taps = {{0, out / inner}};
  for (const WindowAxis& axis : {g.planes, g.rows, g.columns}) {
    inner /= axis.output;
    for (const Tap& tap : std::exchange(taps, {})) {
      for (int64_t t = 0; t < axis.window; ++t) {
        const int64_t at = out / inner % axis.output * axis.stride + t * axis.dilation - axis.pad;
        if (at < 0 || at >= axis.input) continue;
        taps.push_back({tap.index * axis.window + t, tap.pixel * axis.input + at});
      }
    }
  }
  return taps;
}

// Whether the job overwrites garbage with `expected`, on one thread and on three.
template <typename T, typename Job>
bool Gives(const std::vector<T>& expected,
           void (*run)(ThreadPool&, const WindowGeometry&, const Job&), const WindowGeometry& g,
           Job job, double tolerance = 0) {
  static ThreadPool pools[] = {ThreadPool(1), ThreadPool(3)};
  const auto near = [&](T a, T b) { return a == b || std::abs(a - b) <= tolerance; };
  for (ThreadPool& pool : pools) {
    std::vector<T> actual(expected.size(), kGarbage);
    job.result = actual.data();
    run(pool, g, job);
    if (!std::ranges::equal(actual, expected, near)) return false;
  }
  return true;
}

template <typename T>
void CheckConvolution(const WindowGeometry& g) {
  const int64_t ins = g.in_channels, outs = g.out_channels, group_ins = ins / g.groups;
  const auto x = SmallIntegers<T>(InPixels(g) * ins, 1),
             dy = SmallIntegers<T>(OutPixels(g) * outs, 2);
  const auto w = SmallIntegers<T>(Count(g, &WindowAxis::window) * group_ins * outs, 3);
  const auto bias = SmallIntegers<T>(outs, 4);
  std::vector<T> y(dy.size()), activated(dy.size()), dx(x.size()), dw(w.size());
  for (int64_t out = 0; out < OutPixels(g); ++out) {
    for (const Tap& tap : TapsOf(g, out)) {
      for (int64_t o = 0; o < outs; ++o) {
        for (int64_t c = 0; c < group_ins; ++c) {
          const int64_t xi = tap.pixel * ins + o / (outs / g.groups) * group_ins + c;
          const int64_t wi = (tap.index * group_ins + c) * outs + o, yi = out * outs + o;
          y[yi] += x[xi] * w[wi];
          dx[xi] += dy[yi] * w[wi];
          dw[wi] += dy[yi] * x[xi];
        }
      }
    }
  }
  for (size_t i = 0; i < y.size(); ++i) activated[i] = std::max<T>(y[i] + bias[i % outs], 0);
  constexpr DType kType = kDTypeOf<T>;
  EXPECT_TRUE(Gives(y, Convolve, g, {kType, kOutputPart, x.data(), w.data()}));
  EXPECT_TRUE(Gives(activated, Convolve, g,
                    {kType, kOutputPart, x.data(), w.data(), nullptr, bias.data(), true}));
  EXPECT_TRUE(Gives(dx, Convolve, g, {kType, kInputPart, w.data(), dy.data()}));
  EXPECT_TRUE(Gives(dw, Convolve, g, {kType, kFilterPart, x.data(), dy.data()}));
}

template <typename T>
void CheckPooling(const WindowGeometry& g) {
  const int64_t channels = g.in_channels;
  const auto x = SmallIntegers<T>(InPixels(g) * channels, 1),
             values = SmallIntegers<T>(x.size(), 2);
  const auto dy = SmallIntegers<T>(OutPixels(g) * channels, 3);
  std::vector<T> most(dy.size(), -INFINITY), picked(dy.size()), mean(dy.size());
  std::vector<T> max_dx(x.size()), relu_dx(x.size()), mean_dx(x.size());
  for (int64_t out = 0; out < OutPixels(g); ++out) {
    const std::vector<Tap> taps = TapsOf(g, out);
    for (int64_t c = 0; c < channels && !taps.empty(); ++c) {
      const int64_t yi = out * channels + c;
      int64_t winner = taps[0].pixel * channels + c;
      for (const Tap& tap : taps) {
        const int64_t xi = tap.pixel * channels + c;
        if (x[xi] > x[winner]) winner = xi;
        mean[yi] += x[xi];
        mean_dx[xi] += dy[yi] / taps.size();
      }
      mean[yi] /= taps.size();
      most[yi] = x[winner];
      picked[yi] = values[winner];
      max_dx[winner] += dy[yi];
      if (x[winner] > 0) relu_dx[winner] += dy[yi];
    }
  }
  constexpr DType kType = kDTypeOf<T>;
  // Over three axes a mean is one of means, which rounds differently.
  const double rounding = g.planes.identity() ? 0 : 64 * std::numeric_limits<T>::epsilon();
  EXPECT_TRUE(Gives(most, Pool, g, {kType, kMax, x.data()}));
  EXPECT_TRUE(Gives(picked, Pool, g, {kType, kMaxPick, x.data(), values.data()}));
  EXPECT_TRUE(Gives(max_dx, Pool, g, {kType, kMaxGradient, x.data(), dy.data()}));
  EXPECT_TRUE(Gives(relu_dx, Pool, g, {kType, kMaxGradient, x.data(), dy.data(), nullptr, true}));
  EXPECT_TRUE(Gives(mean, Pool, g, {kType, kMean, nullptr, x.data()}, rounding));
  EXPECT_TRUE(Gives(mean_dx, Pool, g, {kType, kMeanGradient, nullptr, dy.data()}, rounding));
}

TEST(Convolution, MatchesItsDefinition) {
  const WindowAxis same = Axis(7, 3, 1, 1, 1, 1), point = Axis(6, 1);
  const WindowAxis far_apart = Axis(5, 3, 1, 1 << 30, 1 << 30, 1 << 30);
  int index = 0;
  for (const WindowGeometry& g : WithRandomOnes(
           {
               {5, {}, Axis(28, 3, 1, 1, 1, 1), Axis(28, 3, 1, 1, 1, 1), 1, 9},  // Bands of rows.
               {23, {}, same, same, 3, 17},                            // Several images a chunk.
               {1, {}, Axis(2, 2), Axis(1100, 5, 2, 2, 3, 4), 3, 20},  // Parts of rows.
               {1, {}, same, same, 64, 19},
               {1, {}, Axis(30, 3, 2, 1, 0, 1), Axis(31, 3), 19, 19, 19},  // Depthwise.
               {3, {}, Axis(20, 3, 1, 2, 2, 2), same, 9, 27, 9},           // With a multiplier.
               {2, {}, same, same, 20, 36, 2},
               {2, {}, point, point, 12, 18, 3},
               {2, {}, Axis(9, 1, 2), Axis(9, 1, 2), 5, 4},
               {2, {}, far_apart, far_apart, 2, 3},
               {0, {}, same, same, 2, 3},
               {2, {}, same, same, 0, 3},
               {2, {}, same, same, 2, 0},
               {2, {}, Axis(0, 2, 1, 1, 2, 2), same, 2, 3},
               {2, {}, Axis(2, 3), same, 2, 3},
               {2, Axis(9, 3, 1, 1, 1, 1), Axis(12, 2), Axis(13, 2), 3,
                5},  // Several planes a chunk.
               {1, Axis(5, 3, 2, 1, 1, 1), Axis(30, 2), Axis(30, 3), 4, 4, 4},  // Parts of planes.
               {2, point, point, point, 4, 6, 2},
               {2, Axis(0, 2, 1, 1, 2, 2), same, same, 2, 3},
           },
           3)) {
    SCOPED_TRACE(index++);
    CheckConvolution<float>(g);
    CheckConvolution<double>(g);
  }
}

TEST(Pooling, MatchesItsDefinition) {
  int index = 0;
  for (const WindowGeometry& g : WithRandomOnes(
           {
               {4, {}, Axis(28, 2, 2), Axis(28, 2, 2), 32},
               {1, {}, Axis(41, 3, 2, 1, 1, 1), Axis(40, 3, 1, 1, 1, 1), 19},
               {2, {}, Axis(7, 7), Axis(7, 7), 70},
               {0, {}, Axis(4, 2), Axis(4, 2), 3},
               {2, {}, Axis(4, 2), Axis(4, 2), 0},
               {2, {}, Axis(1, 2), Axis(4, 2), 3},
               {2, Axis(12, 2, 2), Axis(20, 2, 2), Axis(20, 2, 2), 19},
               {2, Axis(1, 2), Axis(4, 2), Axis(4, 2), 3},
           },
           1)) {
    SCOPED_TRACE(index++);
    CheckPooling<float>(g);
    CheckPooling<double>(g);
  }
}

TEST(Pooling, TheFirstNanWins) {
  const WindowGeometry g = {1, {}, Axis(1, 1), Axis(4, 4), 1};
  const float x[] = {1, NAN, 5, NAN}, values[] = {10, 20, 30, 40}, dy = 2;
  ThreadPool pool(1);
  float y = 0;
  Pool(pool, g, {DType::kFloat32, kMax, x, nullptr, &y});
  EXPECT_TRUE(std::isnan(y));
  Pool(pool, g, {DType::kFloat32, kMaxPick, x, values, &y});
  EXPECT_EQ(y, 20);
  std::vector<float> dx(4);
  Pool(pool, g, {DType::kFloat32, kMaxGradient, x, &dy, dx.data()});
  EXPECT_EQ(dx, (std::vector<float>{0, 2, 0, 0}));
}

}  // namespace
}  // namespace ug::cpu
