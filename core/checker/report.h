// The verdict on one derivative, and the report that gathers the verdicts.

#ifndef UNIGRAD_CORE_CHECKER_REPORT_H_
#define UNIGRAD_CORE_CHECKER_REPORT_H_

#include <array>
#include <cstdint>
#include <string>

#include "core/checker/slope.h"

namespace ug {

enum class Outcome { kAgrees, kInconclusive, kKink, kNan, kMismatch };
inline constexpr int kNumOutcomes = 5;

// An estimate confirms a derivative only if it would have exposed an error of this share.
inline constexpr double kResolution = 0.01;

struct Tolerance {
  double relative;
  double absolute;
};

// What one comparison is held to.
struct Standard {
  Tolerance tolerance;
  // Differences that are uncertain by no more than this confirm a derivative, however small.
  double negligible;
  // The size of the derivatives that the tape computes along with this one.
  double scale;
  // What the tape may have lost by rounding terms of that size.
  double rounding;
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
  // Whether it agrees to within 1% of this one derivative, so that more precision could add
  // nothing.
  bool resolved = false;

  bool WorseThan(const Finding& other) const;
};

// Compares the tape's derivative with a measured one.
Finding Judge(double analytic, const Slope& numerical, const Standard& standard);

// The tightest of the rivals that contradict a mismatch's estimate and side with the tape, judged
// in its place; or else the mismatch, which a rival that strides only makes inconclusive.
Finding Appeal(const Finding& mismatch, absl::Span<const Slope> rivals, const Standard& standard);

struct CheckReport {
  void Add(const Finding& finding);
  int64_t count(Outcome outcome) const { return counts[static_cast<int>(outcome)]; }
  // At a kink there is no derivative to get wrong.
  bool passed() const {
    return worst.outcome == Outcome::kAgrees || worst.outcome == Outcome::kKink;
  }
  bool found_fault() const { return worst.outcome >= Outcome::kNan; }

  std::array<int64_t, kNumOutcomes> counts = {};
  Finding worst;
  bool resolved = true;  // Whether every finding is.
  bool single = false;   // Whether an input or an output is float32.
  bool narrow = false;   // Whether one is a narrower float, so that nothing was compared.
  std::string remark;    // A sentence for the end of the summary.
};

std::string ToString(const CheckReport& report);

}  // namespace ug

#endif  // UNIGRAD_CORE_CHECKER_REPORT_H_
