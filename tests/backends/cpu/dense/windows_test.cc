// Convolution and pooling against their definitions, on tables and on seeded random geometries.

#include <cmath>
#include <random>
#include <vector>

#include "backends/cpu/routines/convolution.h"
#include "backends/cpu/routines/pooling.h"
#include "gtest/gtest.h"
#include "tests/backends/cpu/dense/samples.h"

namespace ug::cpu {
namespace {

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
  for (int i = 0; i < 60; ++i) {
    const int64_t groups = upto(3);
    all.push_back(
        {upto(3), axis(), axis(), groups * upto(i % 2 == 0 ? 2 : 9), groups * upto(7), groups});
  }
  return all;
}

int64_t InPixels(const WindowGeometry& g) { return g.batch * g.rows.input * g.columns.input; }
int64_t OutPixels(const WindowGeometry& g) { return g.batch * g.rows.output * g.columns.output; }

struct Tap {
  int64_t index, pixel;
};

// The taps of an output pixel that are not padding.
std::vector<Tap> TapsOf(const WindowGeometry& g, int64_t out) {
  const WindowAxis &rows = g.rows, &columns = g.columns;
  const int64_t row = out / columns.output % rows.output,
                image = out / columns.output / rows.output;
  std::vector<Tap> taps;
  for (int64_t t = 0; t < rows.window * columns.window; ++t) {
    const int64_t y = row * rows.stride + t / columns.window * rows.dilation - rows.pad;
    const int64_t x =
        out % columns.output * columns.stride + t % columns.window * columns.dilation - columns.pad;
    if (y < 0 || y >= rows.input || x < 0 || x >= columns.input) continue;
    taps.push_back({t, (image * rows.input + y) * columns.input + x});
  }
  return taps;
}

// Whether run(pool, result) overwrites garbage with `expected`, on one thread and on three.
template <typename T, typename Run>
bool Gives(const std::vector<T>& expected, const Run& run) {
  static ThreadPool pools[] = {ThreadPool(1), ThreadPool(3)};
  for (ThreadPool& pool : pools) {
    std::vector<T> actual(expected.size(), kGarbage);
    run(pool, actual.data());
    if (actual != expected) return false;
  }
  return true;
}

template <typename T>
void CheckConvolution(const WindowGeometry& g) {
  const int64_t ins = g.in_channels, outs = g.out_channels, group_ins = ins / g.groups;
  const auto x = SmallIntegers<T>(InPixels(g) * ins, 1),
             dy = SmallIntegers<T>(OutPixels(g) * outs, 2);
  const auto w = SmallIntegers<T>(g.rows.window * g.columns.window * group_ins * outs, 3);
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
  EXPECT_TRUE(
      Gives(y, [&](ThreadPool& pool, T* to) { Convolve(pool, g, x.data(), w.data(), to); }));
  EXPECT_TRUE(Gives(activated, [&](ThreadPool& pool, T* to) {
    Convolve(pool, g, x.data(), w.data(), to, bias.data(), true);
  }));
  EXPECT_TRUE(Gives(dx, [&](ThreadPool& pool, T* to) {
    ConvolveInputGradient(pool, g, w.data(), dy.data(), to);
  }));
  EXPECT_TRUE(Gives(dw, [&](ThreadPool& pool, T* to) {
    ConvolveFilterGradient(pool, g, x.data(), dy.data(), to);
  }));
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
  EXPECT_TRUE(Gives(most, [&](ThreadPool& pool, T* to) { MaxPool(pool, g, x.data(), to); }));
  EXPECT_TRUE(Gives(mean, [&](ThreadPool& pool, T* to) { AvgPool(pool, g, x.data(), to); }));
  EXPECT_TRUE(
      Gives(mean_dx, [&](ThreadPool& pool, T* to) { AvgPoolGrad(pool, g, dy.data(), to); }));
  EXPECT_TRUE(Gives(picked, [&](ThreadPool& pool, T* to) {
    MaxPoolGradGrad(pool, g, x.data(), values.data(), to);
  }));
  for (const bool relu : {false, true}) {
    EXPECT_TRUE(Gives(relu ? relu_dx : max_dx, [&](ThreadPool& pool, T* to) {
      MaxPoolGrad(pool, g, x.data(), dy.data(), to, relu);
    }));
  }
}

TEST(Convolution, MatchesItsDefinition) {
  const WindowAxis same = Axis(7, 3, 1, 1, 1, 1), point = Axis(6, 1);
  const WindowAxis far_apart = Axis(5, 3, 1, 1 << 30, 1 << 30, 1 << 30);
  int index = 0;
  for (const WindowGeometry& g : WithRandomOnes(
           {
               {5, Axis(28, 3, 1, 1, 1, 1), Axis(28, 3, 1, 1, 1, 1), 1, 9},  // Bands of rows.
               {23, same, same, 3, 17},                            // Several images a chunk.
               {1, Axis(2, 2), Axis(1100, 5, 2, 2, 3, 4), 3, 20},  // Parts of rows.
               {1, same, same, 64, 19},
               {1, Axis(30, 3, 2, 1, 0, 1), Axis(31, 3), 19, 19, 19},  // Depthwise.
               {3, Axis(20, 3, 1, 2, 2, 2), same, 9, 27, 9},           // With a multiplier.
               {2, same, same, 20, 36, 2},
               {2, point, point, 12, 18, 3},
               {2, Axis(9, 1, 2), Axis(9, 1, 2), 5, 4},
               {2, far_apart, far_apart, 2, 3},
               {0, same, same, 2, 3},
               {2, same, same, 0, 3},
               {2, same, same, 2, 0},
               {2, Axis(0, 2, 1, 1, 2, 2), same, 2, 3},
               {2, Axis(2, 3), same, 2, 3},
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
               {4, Axis(28, 2, 2), Axis(28, 2, 2), 32},
               {1, Axis(41, 3, 2, 1, 1, 1), Axis(40, 3, 1, 1, 1, 1), 19},
               {2, Axis(7, 7), Axis(7, 7), 70},
               {0, Axis(4, 2), Axis(4, 2), 3},
               {2, Axis(4, 2), Axis(4, 2), 0},
               {2, Axis(1, 2), Axis(4, 2), 3},
           },
           1)) {
    SCOPED_TRACE(index++);
    CheckPooling<float>(g);
    CheckPooling<double>(g);
  }
}

TEST(Pooling, TheFirstNanWins) {
  const WindowGeometry g = {1, Axis(1, 1), Axis(4, 4), 1};
  const float x[] = {1, NAN, 5, NAN}, values[] = {10, 20, 30, 40}, dy = 2;
  ThreadPool pool(1);
  float y = 0;
  MaxPool(pool, g, x, &y);
  EXPECT_TRUE(std::isnan(y));
  MaxPoolGradGrad(pool, g, x, values, &y);
  EXPECT_EQ(y, 20);
  std::vector<float> dx(4);
  MaxPoolGrad(pool, g, x, &dy, dx.data());
  EXPECT_EQ(dx, (std::vector<float>{0, 2, 0, 0}));
}

}  // namespace
}  // namespace ug::cpu
