// What is known of an integer or a bool before a program runs. Facts give the trip counts of loops
// and so the sizes of their buffers, and spare a program the checks that cannot fail. They hold
// until a check has failed.

#ifndef UNIGRAD_BACKENDS_STABLEHLO_FACTS_H_
#define UNIGRAD_BACKENDS_STABLEHLO_FACTS_H_

#include <vector>

#include "core/tensor/dtype.h"

namespace ug::hlo {

// Holds any product of two elements, or of an element and a count.
using Wide = __int128;

// From `low` to `high`, both included.
struct Range {
  bool exact() const { return low == high; }
  bool Covers(const Range& other) const { return low <= other.low && other.high <= high; }

  Wide low = 0;
  Wide high = 0;
};

Range operator+(const Range& a, const Range& b);
Range operator-(const Range& a, const Range& b);
Range operator*(const Range& a, const Range& b);
Range Hull(const Range& a, const Range& b);
// All values of an integer dtype or of bool.
Range RangeOf(DType dtype);

inline constexpr int kNoOrigin = -1;

// That the loop variable `origin` is below a number in `limit`, or unless `below` above one.
struct Guard {
  int origin;
  bool below;
  Range limit;
};

struct Fact {
  Range range;  // Of every element.

  // An integer scalar may be a loop's variable at the start of the trip, plus a number in `offset`.
  // The variables of an inner loop have the higher origins.
  int origin = kNoOrigin;
  Range offset;

  // A bool scalar is true only if all of these hold, and with `suffice` whenever they do.
  std::vector<Guard> guards;
  bool suffice = false;
};

// Each gives the facts of a result of `dtype`, which wraps around.
Fact Within(const Range& range, DType dtype);
Fact Shifted(const Fact& x, const Range& by, DType dtype);
// Of one that is either of two.
Fact Either(const Fact& a, const Fact& b);
// Of a < b, or with `or_equal` of a <= b.
Fact Ordered(const Fact& a, const Fact& b, bool or_equal);
// Of the conjunction.
Fact Both(const Fact& a, const Fact& b);

}  // namespace ug::hlo

#endif  // UNIGRAD_BACKENDS_STABLEHLO_FACTS_H_
