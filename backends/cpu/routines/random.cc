#include "backends/cpu/routines/random.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>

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

}  // namespace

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
