#include "backends/stablehlo/facts.h"

#include <algorithm>

namespace ug::hlo {

Range operator+(const Range& a, const Range& b) { return {a.low + b.low, a.high + b.high}; }

Range operator-(const Range& a, const Range& b) { return {a.low - b.high, a.high - b.low}; }

Range operator*(const Range& a, const Range& b) {
  const auto product = [](Wide x, Wide y) {
    constexpr Wide kHuge = Wide{1} << 100;  // Beyond every dtype, with room for sums.
    Wide result = 0;
    if (__builtin_mul_overflow(x, y, &result)) return (x < 0) == (y < 0) ? kHuge : -kHuge;
    return std::clamp(result, -kHuge, kHuge);
  };
  const auto [low, high] = std::minmax({product(a.low, b.low), product(a.low, b.high),
                                        product(a.high, b.low), product(a.high, b.high)});
  return {low, high};
}

Range Hull(const Range& a, const Range& b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

Range RangeOf(DType dtype) {
  const Wide beyond = Wide{1} << InfoOf(dtype).digits;
  return {InfoOf(dtype).kind == DTypeClass::kSigned ? -beyond : 0, beyond - 1};
}

Fact Within(const Range& range, DType dtype) {
  return {RangeOf(dtype).Covers(range) ? range : RangeOf(dtype)};
}

Fact Shifted(const Fact& x, const Range& by, DType dtype) {
  Fact fact = Within(x.range + by, dtype);
  if (x.origin != kNoOrigin && RangeOf(dtype).Covers(x.offset + by)) {
    fact.origin = x.origin;
    fact.offset = x.offset + by;
  }
  return fact;
}

Fact Either(const Fact& a, const Fact& b) {
  return {Hull(a.range, b.range), a.origin == b.origin ? a.origin : kNoOrigin,
          Hull(a.offset, b.offset)};
}

Fact Ordered(const Fact& a, const Fact& b, bool or_equal) {
  const Range slack = {or_equal, or_equal}, gap = b.range + slack - a.range;
  Fact fact = {{gap.low > 0, gap.high > 0}};
  const bool below = a.origin > b.origin;
  const Fact& variable = below ? a : b;
  if (a.origin != b.origin && Range().Covers(variable.offset)) {
    fact.guards = {{variable.origin, below, below ? b.range + slack : a.range - slack}};
    fact.suffice = true;
  }
  return fact;
}

Fact Both(const Fact& a, const Fact& b) {
  Fact fact = {a.range * b.range};
  fact.guards = a.guards;
  fact.guards.insert(fact.guards.end(), b.guards.begin(), b.guards.end());
  fact.suffice = (a.suffice || a.range.low == 1) && (b.suffice || b.range.low == 1);
  return fact;
}

}  // namespace ug::hlo
