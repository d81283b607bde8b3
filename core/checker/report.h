// The verdict on one derivative, and the report that gathers the verdicts.

#ifndef UNIGRAD_CORE_CHECKER_REPORT_H_
#define UNIGRAD_CORE_CHECKER_REPORT_H_

#include <array>
#include <cstdint>
#include <string>

#include "core/checker/slope.h"

namespace ug {

// From best to worst.
enum class Outcome { kAgrees, kInconclusive, kKink, kNan, kMismatch };
inline constexpr int kNumOutcomes = 5;

struct Tolerance {
  double relative;
  double absolute;
};

// An element of an input or output; -1 stands for a projection of many.
struct CheckedElement {
  int tensor = -1;
  int64_t element = -1;
};

struct Finding {
  Outcome outcome = Outcome::kAgrees;
  double analytic = 0;
  Slope numerical = {0, 0};
  double excess = -1;  // The difference, in multiples of the difference allowed.
  int order = 1;
  CheckedElement input;
  CheckedElement output;

  bool WorseThan(const Finding& other) const {
    return outcome != other.outcome ? outcome > other.outcome : excess > other.excess;
  }
};

// Compares the tape's derivative with a measured one. `scale` is the size of the derivatives that
// the tape computes along with this one.
Finding Judge(double analytic, const Slope& numerical, double scale, const Tolerance& tolerance);

// The tightest of the rivals that contradict a mismatch's estimate and side with the tape, judged
// in its place; or else the mismatch.
Finding Appeal(const Finding& mismatch, absl::Span<const Slope> rivals, double scale,
               const Tolerance& tolerance);

struct CheckReport {
  void Add(const Finding& finding);
  bool passed() const { return worst.outcome < Outcome::kNan; }

  std::array<int64_t, kNumOutcomes> counts = {};
  Finding worst;
};

std::string ToString(const CheckReport& report);

}  // namespace ug

#endif  // UNIGRAD_CORE_CHECKER_REPORT_H_
