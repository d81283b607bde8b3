// The machine's peak rate of float32 multiply-adds.

#ifndef UNIGRAD_BENCHMARKS_PEAK_H_
#define UNIGRAD_BENCHMARKS_PEAK_H_

namespace ug::bench {

// In GFLOP/s, with `threads` busy at once on the widest vectors that the CPU has.
double MeasurePeak(int threads);

}  // namespace ug::bench

#endif  // UNIGRAD_BENCHMARKS_PEAK_H_
