#include "backends/cpu/routines/fourier_plans.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numbers>
#include <utility>

#include "core/platform/fork.h"
#include "core/tensor/allocator.h"

namespace ug::cpu {
namespace {

struct UnitRoot {
  double re, im;
};

// exp(-2 pi i j / n). Integers bring the angle into the first octant, and what rounding it to a
// double loses is put back by the first term of a series. So the error does not grow with j.
UnitRoot RootOfUnity(int64_t j, int64_t n) {
  const int64_t octant = 8 * (j % n) / n, rest = 8 * (j % n) % n;
  const long double angle =
      std::numbers::pi_v<long double> / 4 * (octant % 2 == 0 ? rest : n - rest) / n;
  const auto near = static_cast<double>(angle), lost = static_cast<double>(angle - near);
  double cosine = std::cos(near) - lost * std::sin(near);
  double sine = std::sin(near) + lost * std::cos(near);
  if ((octant + 1) / 2 % 2 == 1) std::swap(cosine, sine);
  return {octant >= 2 && octant < 6 ? -cosine : cosine, octant < 4 ? -sine : sine};
}

template <typename T>
void AppendRoot(int64_t j, int64_t n, std::vector<T>& to) {
  const UnitRoot root = RootOfUnity(j, n);
  to.insert(to.end(), {static_cast<T>(root.re), static_cast<T>(root.im)});
}

// Empty if the length is 1 or not smooth.
std::vector<int> RadicesOf(int64_t length) {
  std::vector<int> radices;
  const auto take = [&](int radix) {
    radices.push_back(radix);
    length /= radix;
  };
  // Two passes of 4 beat one of 8 and one of 2.
  while (length % 2 == 0) take(length % 8 == 0 && length % 32 != 16 ? 8 : length % 4 == 0 ? 4 : 2);
  for (int radix = 3; radix <= kLargestRadix && length > 1; radix += 2) {
    while (length % radix == 0) take(radix);
  }
  return length == 1 ? radices : std::vector<int>();
}

// The least multiple of 64 that holds a convolution of `length` and has no prime factor above 5.
int64_t ConvolutionSize(int64_t length) {
  int64_t best = INT64_MAX;
  for (int64_t fives = 64; fives < 4 * length; fives *= 5) {
    for (int64_t threes = fives; threes < 4 * length; threes *= 3) {
      int64_t size = threes;
      while (size < 2 * length - 1) size *= 2;
      best = std::min(best, size);
    }
  }
  return best;
}

// The height of the matrix of `size` elements that costs least, idle lanes included.
int64_t CheapestHeight(int64_t size, int lanes) {
  const auto cost = [lanes](int64_t length, int64_t signals) {
    constexpr double kCachedLength = 192;
    double passes = 3;
    for (const int radix : RadicesOf(length)) passes += 1 + radix / 4.0;
    const int64_t strips = (signals + lanes - 1) / lanes;
    return passes * strips * length * (1 + std::log2(std::max(1.0, length / kCachedLength)) / 4);
  };
  std::pair<double, int64_t> best = {INFINITY, 1};
  for (int64_t height = 1; height * height <= size; ++height) {
    if (size % height != 0) continue;
    best = std::min(best, {cost(height, size / height) + cost(size / height, height), height});
  }
  return best.second;
}

class FourierPlanCache {
 public:
  using Kind = const void*;

  static FourierPlanCache& Get() {
    static FourierPlanCache& cache = *new FourierPlanCache;
    return cache;
  }

  std::shared_ptr<const void> Find(Kind kind, int64_t length) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find_if(
        entries_, [&](const Entry& entry) { return entry.kind == kind && entry.length == length; });
    if (found == entries_.end()) return nullptr;
    std::rotate(entries_.begin(), found, found + 1);
    return entries_.front().plan;
  }

  void Add(Kind kind, int64_t length, std::shared_ptr<const void> plan, size_t bytes) {
    if (bytes > kMostBytes) return;
    const std::lock_guard lock(mutex_);
    entries_.insert(entries_.begin(), {kind, length, std::move(plan), bytes});
    for (bytes_ += bytes; bytes_ > kMostBytes || entries_.size() > kMostPlans;
         entries_.pop_back()) {
      bytes_ -= entries_.back().bytes;
    }
  }

 private:
  static constexpr size_t kMostPlans = 64, kMostBytes = size_t{64} << 20;

  struct Entry {
    Kind kind;
    int64_t length;
    std::shared_ptr<const void> plan;
    size_t bytes;
  };

  Mutex mutex_;
  std::vector<Entry> entries_;  // The most recently used first.
  size_t bytes_ = 0;
};

}  // namespace

bool IsSmoothLength(int64_t length) {
  for (int factor = 2; factor <= kLargestRadix && length > 1; ++factor) {
    while (length % factor == 0) length /= factor;
  }
  return length == 1;
}

template <typename T>
StripPlan<T>::StripPlan(int64_t length) : radices_(RadicesOf(length)), places_(length) {
  roots_.reserve(2 * length);
  for (int64_t k = 0; k < length; ++k) {
    AppendRoot(k, length, roots_);
    // Its digits in reverse.
    int64_t rest = k;
    for (const int radix : radices_) {
      places_[k] = places_[k] * radix + rest % radix;
      rest /= radix;
    }
  }
}

template <typename T>
SignalPlan<T>::SignalPlan(int64_t length)
    : length_(length),
      size_(IsSmoothLength(length) ? length : ConvolutionSize(length)),
      tall_(CheapestHeight(size_, ActiveFourierRoutines<T>().lanes)),
      wide_(size_ / tall_.tables().length) {
  const int64_t lanes = ActiveFourierRoutines<T>().lanes, height = tall_.tables().length;
  lane_twiddles_.resize(2 * lanes * height);
  for (int64_t k = 0; k < height; ++k) {
    for (int64_t j = 0; j < lanes; ++j) {
      const UnitRoot root = RootOfUnity(k * j, size_);
      lane_twiddles_[2 * k * lanes + j] = static_cast<T>(root.re);
      lane_twiddles_[(2 * k + 1) * lanes + j] = static_cast<T>(root.im);
    }
  }
  for (int64_t j = 0; j < size_ / height; j += lanes) {
    for (int64_t k = 0; k < height; ++k) AppendRoot(k * j, size_, strip_twiddles_);
  }
  if (size_ == length) return;

  // As 2jk = j^2 + k^2 - (k - j)^2, the transform is a convolution between two products with the
  // chirp exp(-pi i j^2 / length).
  chirp_.reserve(2 * length);
  filter_.resize(2 * size_);
  for (int64_t j = 0, square = 0; j < length; square = (square + 2 * j++ + 1) % (2 * length)) {
    AppendRoot(square, 2 * length, chirp_);
    for (const int64_t at : {j, (size_ - j) % size_}) {
      filter_[2 * at] = chirp_[2 * j];
      filter_[2 * at + 1] = -chirp_[2 * j + 1];
    }
  }
  const Block scratch(matrix_scratch() * sizeof(T));
  RunMatrix({.scale = static_cast<T>(1.0 / size_)}, filter_.data(), filter_.data(),
            scratch.data<T>());
}

template <typename T>
void SignalPlan<T>::Run(FourierSense<T> sense, const T* in, T* out, T* scratch) const {
  if (size_ == length_) return RunMatrix(sense, in, out, scratch);
  const auto multiply = ActiveFourierRoutines<T>().multiply;
  T* const padded = scratch + matrix_scratch();
  multiply(length_, chirp_.data(), {.sign = sense.sign}, in, {}, padded);
  std::fill(padded + 2 * length_, padded + 2 * size_, T{0});
  RunMatrix({}, padded, padded, scratch);
  multiply(size_, filter_.data(), {}, padded, {}, padded);
  RunMatrix({.sign = -1}, padded, padded, scratch);
  multiply(length_, chirp_.data(), {}, padded, sense, out);
}

template <typename T>
void SignalPlan<T>::RunMatrix(FourierSense<T> sense, const T* in, T* out, T* scratch) const {
  ActiveFourierRoutines<T>().signal(
      {tall_.tables(), wide_.tables(), lane_twiddles_.data(), strip_twiddles_.data()}, sense, in,
      out, scratch);
}

template <typename T>
int64_t SignalPlan<T>::matrix_scratch() const {
  const int lanes = ActiveFourierRoutines<T>().lanes;
  return tall_.scratch() + (tall_.tables().length + lanes - 1) / lanes * wide_.scratch();
}

template <typename T>
size_t SignalPlan<T>::bytes() const {
  return tall_.bytes() + wide_.bytes() +
         sizeof(T) *
             (lane_twiddles_.size() + strip_twiddles_.capacity() + chirp_.size() + filter_.size());
}

template <typename T>
UntanglePlan<T>::UntanglePlan(int64_t half) : twiddles(2 * (half / 2 + 1)) {
  for (int64_t k = 0; k <= half / 2; ++k) {
    const UnitRoot root = RootOfUnity(k, 2 * half);
    twiddles[k] = static_cast<T>(root.im);
    twiddles[half / 2 + 1 + k] = static_cast<T>(-root.re);
  }
}

template <typename Plan>
std::shared_ptr<const Plan> FindFourierPlan(int64_t length) {
  static char kind;
  FourierPlanCache& cache = FourierPlanCache::Get();
  if (const auto found = cache.Find(&kind, length))
    return std::static_pointer_cast<const Plan>(found);
  auto made = std::make_shared<const Plan>(length);
  cache.Add(&kind, length, made, made->bytes());
  return made;
}

template class SignalPlan<float>;
template class SignalPlan<double>;
template std::shared_ptr<const StripPlan<float>> FindFourierPlan(int64_t);
template std::shared_ptr<const StripPlan<double>> FindFourierPlan(int64_t);
template std::shared_ptr<const SignalPlan<float>> FindFourierPlan(int64_t);
template std::shared_ptr<const SignalPlan<double>> FindFourierPlan(int64_t);
template std::shared_ptr<const UntanglePlan<float>> FindFourierPlan(int64_t);
template std::shared_ptr<const UntanglePlan<double>> FindFourierPlan(int64_t);

}  // namespace ug::cpu
