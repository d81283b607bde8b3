#include "core/context/bounds.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace ug {
namespace {

// In independent lanes, which the compiler turns into vectors.
template <typename T>
Summary Scan(const T* elements, int64_t count) {
  constexpr int kLanes = 16 / sizeof(T);
  std::array<T, kLanes> low, high, nans{}, zeros{};
  low.fill(elements[0]);
  high.fill(elements[0]);
  const auto take = [&](int lane, T x) {
    low[lane] = x < low[lane] ? x : low[lane];
    high[lane] = x > high[lane] ? x : high[lane];
    nans[lane] = std::isnan(x) ? 1 : nans[lane];
    zeros[lane] = x == 0 ? 1 : zeros[lane];
  };
  int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    for (int lane = 0; lane < kLanes; ++lane) take(lane, elements[i + lane]);
  }
  for (; i < count; ++i) take(0, elements[i]);
  const Interval bounds{std::ranges::min(low), std::ranges::max(high)};
  return {std::ranges::max(nans) > 0 ? Interval() : bounds, std::ranges::max(zeros) > 0};
}

bool HoldsComplexZero(const Tensor& value) {
  return VisitFloat(PartOf(value.dtype()), [&]<typename T>(T /*type*/) {
    const T* parts = value.data<T>();
    for (int64_t i = 0; i < value.size(); ++i) {
      if (parts[2 * i] == 0 && parts[2 * i + 1] == 0) return true;
    }
    return false;
  });
}

// An infinite end is never reached, so a zero times it is zero.
double EndProduct(double x, double y) { return x == 0 || y == 0 ? 0 : x * y; }

}  // namespace

Summary Summarize(const Tensor& tensor) {
  const Tensor* value = tensor.value();
  if (value != nullptr && IsComplex(value->dtype()))
    return {.may_hold_zero = HoldsComplexZero(*value)};
  if (value == nullptr || !(kFloats - kNarrow).contains(value->dtype()) || value->size() == 0)
    return {};
  return VisitFloat(value->dtype(),
                    [&]<typename T>(T /*type*/) { return Scan(value->data<T>(), value->size()); });
}

Interval operator-(Interval x) { return {-x.high, -x.low}; }

Interval operator+(Interval x, Interval y) {
  const Interval sum{x.low + y.low, x.high + y.high};
  return sum.low <= sum.high ? sum : Interval();
}

Interval operator*(Interval x, Interval y) {
  const auto [low, high] = std::minmax({EndProduct(x.low, y.low), EndProduct(x.low, y.high),
                                        EndProduct(x.high, y.low), EndProduct(x.high, y.high)});
  return {low, high};
}

Interval Magnitude(Interval x) {
  return {std::max({x.low, -x.high, 0.0}), std::max(-x.low, x.high)};
}

Interval Inverse(Interval x) {
  return x.low > 0 || x.high < 0 ? Interval{1 / x.high, 1 / x.low} : Interval();
}

}  // namespace ug
