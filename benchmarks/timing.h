// Wall-clock times of calls, in microseconds.

#ifndef UNIGRAD_BENCHMARKS_TIMING_H_
#define UNIGRAD_BENCHMARKS_TIMING_H_

#include <algorithm>
#include <chrono>
#include <vector>

namespace ug::bench {

template <typename Run>
double Microseconds(Run run) {
  const auto start = std::chrono::steady_clock::now();
  run();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
      .count();
}

// Of at least five calls, which fill at least `seconds`.
template <typename Run>
std::vector<double> SortedTimes(double seconds, Run run) {
  std::vector<double> times;
  for (double total = 0; times.size() < 5 || total < seconds * 1e6; total += times.back()) {
    times.push_back(Microseconds(run));
  }
  std::ranges::sort(times);
  return times;
}

}  // namespace ug::bench

#endif  // UNIGRAD_BENCHMARKS_TIMING_H_
