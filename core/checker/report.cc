#include "core/checker/report.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include "core/base/status.h"

namespace ug {
namespace {

// Outcomes from best to worst. What could not be checked is worse than a kink, which passes.
int SeverityOf(Outcome outcome) {
  constexpr std::array<int, kNumOutcomes> kSeverities = {0, 2, 1, 3, 4};
  return kSeverities[static_cast<int>(outcome)];
}

// What the summary says of one derivative with each outcome, and of several.
constexpr std::array<std::array<const char*, 2>, kNumOutcomes> kVerdicts = {{
    {"agrees", "agree"},
    {"is inconclusive", "are inconclusive"},
    {"is at a kink", "are at a kink"},
    {"has a NaN output", "have a NaN output"},
    {"differs", "differ"},
}};

std::string Describe(const char* role, const CheckedElement& place) {
  if (place.tensor < 0) return Message("a projection of the ", role, "s");
  if (place.element < 0) return Message("a projection of ", role, " ", place.tensor);
  return Message(role, " ", place.tensor, " element ", place.element);
}

std::string Rounded(double value, int digits) {
  char text[32];
  return {text, std::to_chars(text, std::end(text), value, std::chars_format::general, digits).ptr};
}

// The uncertainty of the differences that still confirms `analytic`, whatever its share of that.
double Leeway(double analytic, const Standard& standard) {
  // A zero has no 1% of its own. It takes that of its neighbours, or of a slope of 1.
  if (analytic == 0) {
    return std::max(standard.negligible, kResolution * std::max(standard.scale, 1.0));
  }
  // Large neighbours excuse only what is next to zero itself.
  if (std::abs(analytic) > standard.negligible) return standard.negligible;
  return std::max(standard.negligible, standard.tolerance.relative * standard.scale);
}

}  // namespace

bool Finding::WorseThan(const Finding& other) const {
  if (outcome == other.outcome) return excess > other.excess;
  return SeverityOf(outcome) > SeverityOf(other.outcome);
}

Finding Judge(double analytic, const Slope& numerical, const Standard& standard) {
  const Tolerance& tolerance = standard.tolerance;
  Finding finding{Outcome::kInconclusive, analytic, numerical, 0};
  if (std::isnan(numerical.value)) return finding;
  const double uncertainty = 2 * numerical.error;
  const bool sharp =
      uncertainty <= std::max(kResolution, tolerance.relative) * std::abs(numerical.value);
  if (!std::isfinite(analytic)) {
    // A slope that no step pins down may well be infinite.
    const bool pinned = sharp || uncertainty <= kResolution * standard.scale;
    if (std::isnan(analytic) || (pinned && numerical.bend == 0)) {
      finding.outcome = Outcome::kMismatch;
    }
    finding.excess = std::numeric_limits<double>::infinity();
    return finding;
  }
  // At a kink the tape follows a convention, which may put it a little past either side's slope.
  const double measured = numerical.error + 3 * numerical.bend + tolerance.absolute +
                          tolerance.relative * std::abs(numerical.value);
  const double allowed = measured + standard.rounding;
  const double difference = std::abs(analytic - numerical.value);
  finding.excess = difference > 0 ? difference / allowed : 0;
  if (difference > allowed) {
    // The error is itself an estimate, so a near miss proves nothing.
    if (difference > allowed + numerical.error + numerical.doubt) {
      finding.outcome = Outcome::kMismatch;
    } else if (difference <= standard.negligible) {
      finding.outcome = Outcome::kAgrees;
    }
  } else if (numerical.bend > tolerance.relative * std::abs(numerical.value)) {
    finding.outcome = Outcome::kKink;
  } else if (difference >
             std::max({measured, standard.negligible, kResolution * std::abs(numerical.value)})) {
    // The tape's rounding could explain the difference, but so could a fault.
    finding.outcome = Outcome::kInconclusive;
  } else if (sharp || uncertainty <= Leeway(analytic, standard)) {
    finding.outcome = Outcome::kAgrees;
    finding.resolved = sharp && difference <= kResolution * std::abs(numerical.value);
  }
  return finding;
}

Finding Appeal(const Finding& mismatch, absl::Span<const Slope> rivals, const Standard& standard) {
  Finding result = mismatch;
  bool in_doubt = false;
  const Slope& best = mismatch.numerical;
  for (const Slope& rival : rivals) {
    if (rival.bend > 0 || !(std::abs(rival.value - best.value) > rival.error + best.error))
      continue;
    const Finding finding = Judge(mismatch.analytic, rival, standard);
    if (!(finding.excess <= 1)) continue;
    if (rival.strides) {
      in_doubt = true;
    } else if (result.outcome == Outcome::kMismatch || rival.error < result.numerical.error) {
      result = finding;
    }
  }
  if (in_doubt && result.outcome == Outcome::kMismatch) result.outcome = Outcome::kInconclusive;
  return result;
}

void CheckReport::Add(const Finding& finding) {
  ++counts[static_cast<int>(finding.outcome)];
  resolved = resolved && finding.resolved;
  if (finding.WorseThan(worst)) worst = finding;
}

std::string ToString(const CheckReport& report) {
  const Finding& worst = report.worst;
  if (worst.input.tensor < 0) return "passed: there are no elements to compare";
  const int64_t total = std::reduce(report.counts.begin(), report.counts.end());
  std::string text = Message(report.passed() ? "passed" : "FAILED", ": of ", total,
                             total == 1 ? " derivative" : " derivatives");
  for (int i = kNumOutcomes - 1; i >= 0; --i) {
    const int64_t count = report.counts[i];
    if (count > 0) text += Message(", ", count, " ", kVerdicts[i][count == 1 ? 0 : 1]);
  }
  return Message(text, ". The worst: d(",
                 Describe(worst.order == 1 ? "output" : "gradient", worst.output), ") / d(",
                 Describe("input", worst.input), ") is ", Rounded(worst.analytic, 9),
                 " by the tape and ", Rounded(worst.numerical.value, 9), " +- ",
                 Rounded(worst.numerical.error, 2), " by differences, ",
                 Rounded(std::abs(worst.analytic - worst.numerical.value), 3), " apart",
                 report.remark.empty() ? "" : ". ", report.remark);
}

}  // namespace ug
