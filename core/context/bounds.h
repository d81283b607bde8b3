// What can be told of the size of a tensor's elements before they are computed. A tape asks, to
// learn whether an op's slope may be infinite: see core/transforms/reverse/reach.h.

#ifndef UNIGRAD_CORE_CONTEXT_BOUNDS_H_
#define UNIGRAD_CORE_CONTEXT_BOUNDS_H_

#include <limits>

#include "core/context/op.h"

namespace ug {

// Holds every element of a tensor. The default says nothing.
struct Interval {
  bool Within(double limit) const { return -limit < low && high < limit; }
  // Whether the square of each element's reciprocal is finite, even in float32.
  bool AwayFromZero() const { return low > 1e-18 || high < -1e-18; }

  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
};

// What a pass over a tensor finds. It says nothing unless the elements are known floats, and not
// narrow ones. Complex numbers have no bounds.
struct Summary {
  Interval bounds;  // Nothing if there is a NaN.
  bool may_hold_zero = true;
};
Summary Summarize(const Tensor& tensor);

Interval operator-(Interval x);
Interval operator+(Interval x, Interval y);
Interval operator*(Interval x, Interval y);
Interval Magnitude(Interval x);
Interval Inverse(Interval x);

// What the `bounds` and `steep` rules of an op with one output see. Of a tensor that the gradient
// rule does not read, an eager tape knows nothing.
class Bounds {
 public:
  virtual ~Bounds() = default;

  virtual const Op& op() const = 0;
  virtual Interval input(int i) const = 0;
  virtual Interval output() const = 0;
  // Whether the op has run, so that the intervals are those of its elements.
  virtual bool eager() const = 0;
  virtual bool tracked(int i) const = 0;
  // Whether the first two inputs are one tensor.
  virtual bool same_inputs() const = 0;
};

// The rule of an op that only copies the elements of its first input.
inline Interval BoundsOfInput(const Bounds& b) { return b.input(0); }

}  // namespace ug

#endif  // UNIGRAD_CORE_CONTEXT_BOUNDS_H_
