// Tells the exact zeros of a gradient from those where a slope merely vanishes.
//
// An element that a selection left out has a gradient of zero at every point nearby, and that zero
// must stop an infinite or NaN slope below it: Select(x > 0, Sqrt(x), 0) has the slope 0 at -1. The
// zero that Square gives at 0 must not, or Square(Sqrt(x)) would get the slope 0 there. So beside a
// gradient a sweep keeps its *reach*: a tensor like it, never negative, that is zero just where no
// path leads from a seed. A zero in a seed, or in a constant factor, cuts a path as well.
//
// That costs ops, so it is done only where it can matter:
//
// - An op is *steep* if its slope may be infinite or NaN. Only such an op's rule reads the reach,
//   and only a tensor that depends on one, and so is *exposed*, needs it. An eager tape looks at
//   the elements to decide. A trace bounds them, and sees that Rsqrt(Sum(Square(x)) + 1e-5) is not.
// - A reach with no zeros is not computed.

#ifndef UNIGRAD_CORE_TRANSFORMS_REVERSE_REACH_H_
#define UNIGRAD_CORE_TRANSFORMS_REVERSE_REACH_H_

#include "core/context/backward.h"

namespace ug {

// Runs an op's gradient rule, and carries the reach of its upstream gradients to the inputs that
// want it, as its record says.
void ApplyRuleWithReach(Backward& b);

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_REVERSE_REACH_H_
