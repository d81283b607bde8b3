#include "core/checker/slope.h"

#include <algorithm>
#include <cmath>

namespace ug {
namespace {

// Not a power of two, so that the steps keep no rhythm with rounding or with a periodic function.
constexpr double kStepRatio = 2.3;
// How far the bound on an error exceeds the largest error that was seen.
constexpr double kSafety = 3;
// Truncation grows by kStepRatio^5 from one step to the next. This growth is far beyond that.
constexpr double kAbrupt = 300;
// The most units in the last place that a rounding error is taken to be amplified to.
constexpr double kMostRoundingUnits = 1000;
// Jumps that are closer together than this are put down to rounding, however high they are.
constexpr double kWidestTread = 1e-3;
// An estimate resolves a difference in slope that is this many times its error.
constexpr double kResolved = 100;

// Two neighbouring rungs, extrapolated to a step of zero.
struct Limit {
  double slope;  // Of (up - down) / 2h, which is f' + O(h^2).
  double bend;   // Of (up + down - 2 center) / 2h, which is O(h) unless there is a kink.
};

Limit Extrapolate(double center, const Rung& near, const Rung& far) {
  const auto odd = [](const Rung& r) { return (r.up - r.down) / (2 * r.step); };
  const auto even = [&](const Rung& r) {
    return (r.up - center + (r.down - center)) / (2 * r.step);
  };
  const double ratio = far.step / near.step;
  return {odd(near) + (odd(near) - odd(far)) / (ratio * ratio - 1),
          even(near) + (even(near) - even(far)) / (ratio - 1)};
}

// Whether the function has moved as far on one side at the shortest step as at those after it.
bool Jumps(const Section& s, absl::Span<const Rung> rungs, double Rung::*side) {
  const double jump = rungs[0].*side - s.center;
  return std::abs(jump) > 64 * s.epsilon * std::max(std::abs(s.center), 1.0) &&
         std::ranges::all_of(rungs, [&](const Rung& rung) {
           return std::abs(rung.*side - rungs[0].*side) < std::abs(jump) / 8;
         });
}

// The noise that rounding the values and the variable must cause, even if none shows.
double LeastNoise(const Section& s, const Rung& rung, double slope) {
  double size = std::max({std::abs(s.center), std::abs(rung.up), std::abs(rung.down)});
  // A value that does not move may be a difference of ordinary numbers that have not moved yet.
  if (rung.up == s.center && rung.down == s.center) size = std::max(size, 1.0);
  return s.epsilon * (2 * size + s.magnitude * std::abs(slope) / 2);
}

Slope Bound(const Limit& limit, double error) {
  const double bend = std::abs(limit.bend);
  return bend > 2 * error ? Slope{limit.slope, error, bend} : Slope{limit.slope, error + bend};
}

// Steps that straddle a pole see a small slope with a small error, so between estimates that
// contradict each other it is the relative error that decides.
bool Tighter(const Slope& a, const Slope& b) {
  const bool contradict = std::abs(a.value - b.value) > a.error + b.error;
  return a.error < b.error &&
         (!contradict || a.error * std::abs(b.value) <= b.error * std::abs(a.value));
}

double HighestRounding(const Section& s) {
  return kMostRoundingUnits * s.epsilon * std::max(std::abs(s.center), 1.0);
}

// Why a longer step finds another slope than a shorter one.
enum class Cause { kRounding, kJumps, kCurve };

// The slope at step `used` is `gap` away from that at step `longer`. Rounding ends the first within
// a few units in the last place, or else suddenly. A curve ends it gradually.
Cause CauseOfGap(const Section& s, absl::Span<const double> noise, size_t used, size_t longer,
                 double gap) {
  bool abrupt = false;
  size_t end = used;
  while (end < longer && noise[end] < gap * s.rungs[end].step / 2) {
    const double before = std::max(noise[end], LeastNoise(s, s.rungs[end], gap));
    ++end;
    abrupt = abrupt || noise[end] > kAbrupt * before;
  }
  const double reach = s.rungs[end].step;
  if (gap * reach <= HighestRounding(s)) return Cause::kRounding;
  if (!abrupt) return Cause::kCurve;
  return reach <= kWidestTread ? Cause::kRounding : Cause::kJumps;
}

// A term that is rounded moves in small sudden steps. One that shows only past the step `used`
// hides a slope of up to its height over its distance.
double HiddenSlope(const Section& s, absl::Span<const double> noise, size_t used) {
  const double highest = HighestRounding(s);
  double slope = 0;
  for (size_t j = used + 1; j + 1 < noise.size() && noise[j] <= highest; ++j) {
    const double before = std::max(noise[j - 1], s.epsilon * std::abs(s.center));
    // Noise that goes on growing as fast is a steep curve, not a step.
    if (noise[j] > kAbrupt * before && noise[j + 1] < kAbrupt * noise[j]) {
      slope = std::max(slope, 2 * noise[j] / s.rungs[j].step);
    }
  }
  return slope;
}

}  // namespace

std::vector<double> StepLadder(double magnitude, double epsilon) {
  // The function may vary on the scale of its variable or on that of 1, so the ladder spans both.
  const double scale = magnitude == 0 ? 1 : magnitude;
  const double longest = std::max(scale, 1.0) / 2;
  std::vector<double> steps = {std::max(
      {2 * epsilon * scale, 1e-8 * std::min(scale, 1.0), std::numeric_limits<double>::min()})};
  while (steps.back() * kStepRatio <= longest) steps.push_back(steps.back() * kStepRatio);
  return steps;
}

Slope EstimateSlope(const Section& section, std::vector<Slope>* rivals) {
  const auto undefined = std::ranges::find_if(section.rungs, [](const Rung& rung) {
    return !std::isfinite(rung.up) || !std::isfinite(rung.down);
  });
  const absl::Span<const Rung> rungs(section.rungs.data(), undefined - section.rungs.begin());
  if (!std::isfinite(section.center) || rungs.size() < 3) return {};

  absl::InlinedVector<Limit, 32> limits;
  for (size_t j = 0; j + 1 < rungs.size(); ++j) {
    limits.push_back(Extrapolate(section.center, rungs[j], rungs[j + 1]));
  }
  // What neighbouring limits disagree by, in units of the function's value, is rounding at short
  // steps and truncation at long ones. What showed at one step is there at all longer ones.
  std::vector<double> noise;
  for (size_t j = 0; j + 1 < limits.size(); ++j) {
    const double gap = std::max(std::abs(limits[j].slope - limits[j + 1].slope),
                                std::abs(limits[j].bend - limits[j + 1].bend));
    noise.push_back(std::max(kSafety * gap * rungs[j].step, j > 0 ? noise.back() : 0));
  }
  const double early_noise = noise[std::min<size_t>(kNoiseSteps - 2, noise.size()) - 1];

  Slope best;
  size_t used = 0;
  for (size_t j = 0; j < noise.size(); ++j) {
    const double least = LeastNoise(section, rungs[j], limits[j].slope);
    const Slope slope = Bound(limits[j], std::max({noise[j], early_noise, least}) / rungs[j].step);
    // This kink is not at x, or shorter steps would have seen it.
    if (best.bend == 0 && best.error < slope.bend / 2) {
      noise.resize(j - std::min<size_t>(j, kNoiseSteps));  // The rest is the kink's doing.
      break;
    }
    const double gap = std::abs(slope.value - best.value);
    const bool contradicts = gap > std::max(slope.error + best.error, kResolved * best.error);
    const Cause cause = contradicts ? CauseOfGap(section, noise, used, j, gap) : Cause::kRounding;
    if (cause == Cause::kCurve) continue;
    if (cause == Cause::kRounding && Tighter(slope, best)) {
      best = slope;
      used = j;
    }
    if (rivals != nullptr) {
      rivals->push_back(Bound(limits[j], std::max(noise[j], least) / rungs[j].step));
      rivals->back().strides = cause == Cause::kJumps;
    }
  }
  best.doubt = HiddenSlope(section, noise, used);
  const absl::Span<const Rung> shortest = rungs.subspan(0, kNoiseSteps - 2);
  if (Jumps(section, shortest, &Rung::up) || Jumps(section, shortest, &Rung::down)) {
    best.bend = std::numeric_limits<double>::infinity();
  }
  return best;
}

}  // namespace ug
