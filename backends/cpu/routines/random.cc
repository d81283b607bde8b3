#include "backends/cpu/routines/random.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>

#include "backends/cpu/simd/incomplete_integrals.h"
#include "backends/cpu/simd/philox.h"
#include "core/platform/interruption.h"

namespace ug::cpu {
namespace {

template <typename T>
constexpr int kPerBlock = kWordsPerBlock * sizeof(uint32_t) / sizeof(T);

// The unit of work; the conversion of its words has a constant length, and so is vectorised.
constexpr int kTileBlocks = 64;
constexpr int64_t kCyclesPerUniformBlock = 10;
constexpr int64_t kCyclesPerNormalBlock = 150;
// How many words of the stream are set aside for each truncated number, to draw again from.
constexpr int64_t kWordsPerTruncated = 256;

// One block under a fixed key scrambles the seed into a stream.
PhiloxStream StreamOf(Seed seed) {
  uint32_t words[kWordsPerBlock];
  baseline::kPhilox.blocks({0x02461e293ec8f720, seed.second}, seed.first, 1, words);
  return {words[0] | uint64_t{words[1]} << 32, words[2] | uint64_t{words[3]} << 32};
}

// Random bits under the exponent of 1 make a number in [1, 2).
void ToUniform(const uint32_t* words, int i, float* out) {
  out[i] = std::bit_cast<float>(0x3F800000 | (words[i] & 0x7FFFFF)) - 1;
}
void ToUniform(const uint32_t* words, int i, double* out) {
  const uint64_t high = 0x3FF00000 | (words[2 * i] & 0xFFFFF);
  out[i] = std::bit_cast<double>(high << 32 | words[2 * i + 1]) - 1;
}

// Box-Muller, on pairs in place.
template <typename T>
void ToNormal(int64_t count, T* values) {
  for (int64_t i = 0; i < count; i += 2) {
    const T radius = std::sqrt(-2 * std::log(std::max(values[i], static_cast<T>(1e-7))));
    const auto angle = static_cast<T>(2 * std::numbers::pi * values[i + 1]);
    values[i] = radius * std::sin(angle);
    values[i + 1] = radius * std::cos(angle);
  }
}

template <int kBlocks, typename T>
void DrawUniform(PhiloxStream stream, uint64_t first, T* out) {
  uint32_t words[kBlocks * kWordsPerBlock];
  (kBlocks == 1 ? baseline::kPhilox : UG_ACTIVE_TABLE(kPhilox))
      .blocks(stream, first, kBlocks, words);
  for (int i = 0; i < kBlocks * kPerBlock<T>; ++i) ToUniform(words, i, out);
}

// Elements [begin, begin + count), where `begin` is a multiple of a block's worth.
template <typename T>
void DrawTruncated(PhiloxStream stream, int64_t begin, int64_t count, T* out) {
  for (int64_t next = 0; next < count;) {
    const int64_t end = std::min(next + kPerBlock<T>, count);
    for (uint64_t block = (begin + next) * kWordsPerTruncated / kWordsPerBlock; next < end;) {
      T draws[kPerBlock<T>];
      DrawUniform<1>(stream, block++, draws);
      ToNormal(kPerBlock<T>, draws);
      for (const T draw : draws) {
        if (std::abs(draw) < 2 && next < end) out[next++] = draw;
      }
    }
  }
}

// The numbers for one element of a distribution that rejects some, from blocks set aside for it.
class Reserve {
 public:
  Reserve(PhiloxStream stream, int64_t element) : stream_(stream), block_(element * kBlocks) {}

  double Uniform() { return Take(uniform_, /*normal=*/false); }
  double Normal() { return Take(normal_, /*normal=*/true); }

 private:
  static constexpr uint64_t kBlocks = 256;

  struct Drawn {
    double values[kPerBlock<double>];
    int left = 0;
  };

  double Take(Drawn& drawn, bool normal) {
    if (drawn.left == 0) {
      DrawUniform<1>(stream_, block_++, drawn.values);
      drawn.left = kPerBlock<double>;
      if (normal) ToNormal(drawn.left, drawn.values);
    }
    return drawn.values[--drawn.left];
  }

  PhiloxStream stream_;
  uint64_t block_;
  Drawn uniform_, normal_;
};

// By Marsaglia and Tsang. A shape below 1 is drawn as the next, and then scaled down.
double DrawGamma(double shape, Reserve& reserve) {
  if (shape <= 0 || !std::isfinite(shape)) return shape > 0 ? shape : NAN;
  if (shape == 1) return -std::log(1 - reserve.Uniform());
  const double d = shape + (shape < 1 ? 2.0 / 3 : -1.0 / 3), spread = 1 / (3 * std::sqrt(d));
  while (true) {
    const double z = reserve.Normal(), root = 1 + spread * z;
    if (root <= 0) continue;
    const double v = root * root * root, u = reserve.Uniform(), square = z * z;
    if (u < 1 - 0.0331 * square * square || std::log(u) < square / 2 + d * (1 - v + std::log(v))) {
      return shape < 1 ? d * v * std::pow(reserve.Uniform(), 1 / shape) : d * v;
    }
  }
}

// By counting arrivals for a small mean, and else by Hormann's transformed rejection.
double DrawPoisson(double mean, Reserve& reserve) {
  if (mean < 10) {
    const double end = std::exp(-mean);
    int count = 0;
    for (double left = reserve.Uniform(); left > end; left *= reserve.Uniform()) ++count;
    return count;
  }
  const double b = 0.931 + 2.53 * std::sqrt(mean), a = -0.059 + 0.02483 * b;
  const double area = 1.1239 + 1.1328 / (b - 3.4), sure = 0.9277 - 3.6224 / (b - 2);
  while (true) {
    const double u = reserve.Uniform() - 0.5, v = reserve.Uniform(), edge = 0.5 - std::abs(u);
    const double count = std::floor((2 * a / edge + b) * u + mean + 0.43);
    if (edge >= 0.07 && v <= sure) return count;
    if (count < 0 || (edge < 0.013 && v > edge)) continue;
    // The probability of a count is a gamma density at the mean.
    if (v * area / (a / (edge * edge) + b) <= GammaDensity(count + 1, mean)) return count;
  }
}

// The elements take their reserves in the order of their parameters.
void FillByRejection(ThreadPool& pool, Seed seed, absl::Span<const double> parameters,
                     double (*draw)(double, Reserve&), int64_t count, double* out) {
  constexpr int64_t kCycles = 300;
  const PhiloxStream stream = StreamOf(seed);
  const auto size = static_cast<int64_t>(parameters.size());
  pool.For(count, kCycles, [&](int64_t first, int64_t last) {
    for (int64_t i = first; i < last && !ShouldStop(kCycles); ++i) {
      Reserve reserve(stream, i % size * (count / size) + i / size);
      out[i] = draw(parameters[i % size], reserve);
    }
  });
}

}  // namespace

void FillGamma(ThreadPool& pool, Seed seed, absl::Span<const double> parameters, int64_t count,
               double* out) {
  FillByRejection(pool, seed, parameters, DrawGamma, count, out);
}

void FillPoisson(ThreadPool& pool, Seed seed, absl::Span<const double> parameters, int64_t count,
                 double* out) {
  FillByRejection(pool, seed, parameters, DrawPoisson, count, out);
}

template <typename T>
void FillRandom(ThreadPool& pool, Distribution distribution, Seed seed, int64_t count, T* out) {
  constexpr int64_t kTile = kTileBlocks * kPerBlock<T>;
  const PhiloxStream stream = StreamOf(seed);
  const int64_t cycles =
      distribution == Distribution::kUniform ? kCyclesPerUniformBlock : kCyclesPerNormalBlock;
  pool.For((count + kTile - 1) / kTile, kTileBlocks * cycles, [&](int64_t first, int64_t last) {
    for (int64_t begin = first * kTile; begin < last * kTile; begin += kTile) {
      if (ShouldStop(kTileBlocks * cycles)) return;
      const int64_t size = std::min(kTile, count - begin);
      if (distribution == Distribution::kTruncatedNormal) {
        DrawTruncated(stream, begin, size, out + begin);
        continue;
      }
      T tile[kTile];
      DrawUniform<kTileBlocks>(stream, begin / kPerBlock<T>, tile);
      if (distribution == Distribution::kNormal) ToNormal(size, tile);
      std::copy_n(tile, size, out + begin);
    }
  });
}

template void FillRandom(ThreadPool&, Distribution, Seed, int64_t, float*);
template void FillRandom(ThreadPool&, Distribution, Seed, int64_t, double*);

void FillRandomBits(ThreadPool& pool, Seed seed, int64_t bytes, std::byte* out) {
  using Tile = uint32_t[kTileBlocks * kWordsPerBlock];
  constexpr int64_t kTileBytes = sizeof(Tile);
  const PhiloxStream stream = StreamOf(seed);
  const int64_t tiles = (bytes + kTileBytes - 1) / kTileBytes;
  pool.For(tiles, kTileBlocks * kCyclesPerUniformBlock, [&](int64_t first, int64_t last) {
    for (int64_t i = first; i < last && !ShouldStop(kTileBlocks * kCyclesPerUniformBlock); ++i) {
      Tile words;
      UG_ACTIVE_TABLE(kPhilox).blocks(stream, i * kTileBlocks, kTileBlocks, words);
      std::memcpy(out + i * kTileBytes, words, std::min(kTileBytes, bytes - i * kTileBytes));
    }
  });
}

}  // namespace ug::cpu
