#include "benchmarks/peak.h"

#include <chrono>
#include <thread>
#include <vector>

namespace ug::bench {
namespace {

// Enough independent sums to fill two pipelines of four or five stages.
constexpr int kChains = 12;
constexpr int kRounds = 4'000'000;

using Floats4 = float __attribute__((vector_size(16)));
using Floats8 = float __attribute__((vector_size(32)));
using Floats16 = float __attribute__((vector_size(64)));

// Returns the number of operations.
template <typename Vector>
[[gnu::always_inline]] inline double Spin() {
  constexpr int kLanes = sizeof(Vector) / sizeof(float);
  static volatile float seed = 0.5F;
  Vector sums[kChains];
  for (Vector& sum : sums) sum = Vector{} + seed;
  const Vector factor = Vector{} + seed;
  for (int round = 0; round < kRounds; ++round) {
#pragma GCC unroll 12
    for (Vector& sum : sums) sum = sum * factor + factor;
  }
  [[maybe_unused]] volatile float sink = 0;
  for (const Vector& sum : sums) sink = sum[0] + sum[kLanes - 1];
  return 2.0 * kLanes * kChains * kRounds;
}

#ifdef __x86_64__
[[gnu::target("avx512f")]] double SpinAvx512() { return Spin<Floats16>(); }
[[gnu::target("avx2,fma")]] double SpinAvx2() { return Spin<Floats8>(); }
#endif

double SpinWidest() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return SpinAvx512();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return SpinAvx2();
#endif
  return Spin<Floats4>();
}

}  // namespace

double MeasurePeak(int threads) {
  std::vector<std::thread> others;
  const auto start = std::chrono::steady_clock::now();
  for (int i = 1; i < threads; ++i) others.emplace_back(SpinWidest);
  const double operations = threads * SpinWidest();
  for (std::thread& other : others) other.join();
  return operations /
         std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace ug::bench
