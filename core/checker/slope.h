// The slope of a function of one variable, with a bound on its error, from values alone.
//
// No one step suits every function: a short one drowns in rounding and a long one sees curvature or
// a distant kink. So the function is sampled on a ladder of steps, and the samples themselves tell
// how noisy it is and which step is best.

#ifndef UNIGRAD_CORE_CHECKER_SLOPE_H_
#define UNIGRAD_CORE_CHECKER_SLOPE_H_

#include <limits>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"

namespace ug {

// The shortest steps, which every estimate of the noise reads.
inline constexpr int kNoiseSteps = 6;

// Ascending steps for a variable of size `magnitude` that is held with relative precision
// `epsilon`.
std::vector<double> StepLadder(double magnitude, double epsilon);

// The function's values at x + step and x - step.
struct Rung {
  double step;
  double up;
  double down;
};

struct Section {
  double center;     // The function's value at x.
  double magnitude;  // |x|.
  double epsilon;
  absl::InlinedVector<Rung, 32> rungs;
};

struct Slope {
  double value = std::numeric_limits<double>::quiet_NaN();  // NaN if it cannot be measured.
  double error = std::numeric_limits<double>::infinity();
  // At a kink, the slopes on its two sides are value +- bend. Infinite at a jump, and otherwise 0.
  double bend = 0;
  // How much slope may be in a term that rounding holds still at the steps that were used.
  double doubt = 0;
  // Whether the steps stride over jumps, between which the slope is another, and which are so far
  // apart that they may be the function's own as well as rounding's.
  bool strides = false;
};

// The tightest estimate. `rivals` gets one for each step: where one contradicts the tightest, the
// function has different slopes at different scales, as when it rounds a term away. Steps that
// only pass over a curve, which shorter ones have resolved, give no estimate.
Slope EstimateSlope(const Section& section, std::vector<Slope>* rivals = nullptr);

}  // namespace ug

#endif  // UNIGRAD_CORE_CHECKER_SLOPE_H_
