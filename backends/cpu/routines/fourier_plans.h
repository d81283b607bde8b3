// The tables that the Fourier transform of one length needs. They are made at first use, and those
// used last are kept for all threads, within a bound on their number and their bytes.

#ifndef UNIGRAD_BACKENDS_CPU_ROUTINES_FOURIER_PLANS_H_
#define UNIGRAD_BACKENDS_CPU_ROUTINES_FOURIER_PLANS_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "backends/cpu/simd/fourier_routines.h"

namespace ug::cpu {

// Whether no prime factor of `length` is above kLargestRadix.
bool IsSmoothLength(int64_t length);

// For signals of a smooth length, one in each lane.
template <typename T>
class StripPlan {
 public:
  explicit StripPlan(int64_t length);

  StripTables<T> tables() const {
    return {std::ssize(places_), radices_.data(), roots_.data(), places_.data()};
  }
  // In numbers of type T.
  int64_t scratch() const { return 2 * ActiveFourierRoutines<T>().lanes * std::ssize(places_); }
  size_t bytes() const { return roots_.size() * sizeof(T) + places_.size() * sizeof(int64_t); }

 private:
  std::vector<int> radices_;
  std::vector<T> roots_;
  std::vector<int64_t> places_;
};

// For one signal of any length, which takes all lanes.
template <typename T>
class SignalPlan {
 public:
  explicit SignalPlan(int64_t length);

  // `out` may be `in`.
  void Run(FourierSense<T> sense, const T* in, T* out, T* scratch) const;
  int64_t scratch() const { return matrix_scratch() + std::ssize(filter_); }
  size_t bytes() const;

 private:
  void RunMatrix(FourierSense<T> sense, const T* in, T* out, T* scratch) const;
  int64_t matrix_scratch() const;

  const int64_t length_;
  const int64_t size_;  // Of the matrix: the length if that is smooth, else that of a convolution.
  const StripPlan<T> tall_, wide_;
  std::vector<T> lane_twiddles_, strip_twiddles_;
  std::vector<T> chirp_, filter_;  // Bluestein's; the second as a spectrum.
};

// The twiddles of FourierRoutines::untangle, for real signals of twice the length.
template <typename T>
struct UntanglePlan {
  explicit UntanglePlan(int64_t half);

  size_t bytes() const { return twiddles.size() * sizeof(T); }

  std::vector<T> twiddles;
};

// `Plan` is one of the three above, for float or double. The length is positive.
template <typename Plan>
std::shared_ptr<const Plan> FindFourierPlan(int64_t length);

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_ROUTINES_FOURIER_PLANS_H_
