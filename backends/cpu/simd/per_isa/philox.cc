// Philox on several counters at once. A 32-bit word sits in the low half of a 64-bit lane, where
// the widening multiplication wants it; the high half holds whatever is left over.

#include "backends/cpu/simd/philox.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace ug::cpu::UG_ISA {
namespace {

#if defined(__AVX512F__)
constexpr int kCounters = 8;
#elif defined(__AVX2__)
constexpr int kCounters = 4;
#else
constexpr int kCounters = 2;
#endif

using Words = uint64_t __attribute__((vector_size(kCounters * sizeof(uint64_t))));

constexpr uint64_t kLowHalf = 0xFFFFFFFF;
constexpr int kRounds = 10;

// The 64-bit products of the low halves. Compilers do not find the instruction by themselves.
Words Multiply(Words x, uint32_t factor) {
  const Words y = Words{} + factor;
#if defined(__AVX512F__)
  return reinterpret_cast<Words>(
      _mm512_mul_epu32(reinterpret_cast<__m512i>(x), reinterpret_cast<__m512i>(y)));
#elif defined(__AVX2__)
  return reinterpret_cast<Words>(
      _mm256_mul_epu32(reinterpret_cast<__m256i>(x), reinterpret_cast<__m256i>(y)));
#elif defined(__x86_64__)
  return reinterpret_cast<Words>(
      _mm_mul_epu32(reinterpret_cast<__m128i>(x), reinterpret_cast<__m128i>(y)));
#else
  return (x & kLowHalf) * y;
#endif
}

void Blocks(PhiloxStream stream, uint64_t first, int64_t count, uint32_t* words) {
  Words counters = {};
  for (int lane = 0; lane < kCounters; ++lane) counters[lane] = first + lane;
  for (int64_t done = 0; done < count; done += kCounters, counters += kCounters) {
    Words a = counters, b = counters >> 32, c = Words{} + stream.high, d = c >> 32;
    uint64_t key_a = stream.key, key_c = stream.key >> 32;
#pragma GCC unroll 10
    for (int round = 0; round < kRounds; ++round) {
      const Words from_a = Multiply(a, 0xD2511F53);
      const Words from_c = Multiply(c, 0xCD9E8D57);
      a = (from_c >> 32) ^ b ^ key_a;
      b = from_c;
      c = (from_a >> 32) ^ d ^ key_c;
      d = from_a;
      key_a += 0x9E3779B9;
      key_c += 0xBB67AE85;
    }
    const Words front = (a & kLowHalf) | b << 32;
    const Words back = (c & kLowHalf) | d << 32;
    for (int lane = 0; lane < kCounters && done + lane < count; ++lane) {
      const uint64_t block[] = {front[lane], back[lane]};
      __builtin_memcpy(words + (done + lane) * kWordsPerBlock, block, sizeof(block));
    }
  }
}

}  // namespace

constinit const PhiloxTable kPhilox = {Blocks};

}  // namespace ug::cpu::UG_ISA
