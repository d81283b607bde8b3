#include "backends/cpu/linalg/secular.h"

#include <Eigen/Core>
#include <cmath>

#include "backends/cpu/simd/linalg_routines.h"

namespace ug::cpu::linalg {
namespace {

using Elements = Eigen::Map<Eigen::ArrayXd>;
using ConstElements = Eigen::Map<const Eigen::ArrayXd>;

// Each pole less the one at `origin`, with no cancellation.
void FindGaps(const SecularProblem& problem, int64_t origin, double* to) {
  const ConstElements d(problem.d, problem.size);
  Elements gaps(to, problem.size);
  if (problem.squared) {
    gaps = (d - d[origin]) * (d + d[origin]);
  } else {
    gaps = d - d[origin];
  }
}

// The t between 0 and `gap` for which c - near / t + far / (gap - t) = 0.
double RootBetweenPoles(double c, double near, double far, double gap) {
  const double b = c * gap + near + far, difference = c * gap - near + far;
  const double root = std::sqrt(difference * difference + 4 * near * far);
  return b > 0 ? 2 * near * gap / (b + root) : (b - root) / (2 * c);
}

// Returns value j, and sets `gaps` to each pole less its root. To make those accurate, the root is
// sought as an offset t from the nearer pole. A step keeps the value and slope of the terms on each
// side, as if all were at the nearest pole there; where that fails, it bisects.
double FindRoot(const SecularProblem& problem, const double* weights, int64_t j, double* gaps) {
  static const LinalgTable& routines = UG_ACTIVE_TABLE(kLinalgTable);
  constexpr double kRounding = 0x1p-52;
  constexpr int kPatience = 20;
  const int64_t next = j + 1, later = problem.size - next;
  int64_t origin = j;
  FindGaps(problem, origin, gaps);
  double low = 0, high = later > 0 ? gaps[next] / 2 : ConstElements(weights, next).sum(), t = high;
  for (int step = 0;; ++step) {
    const PoleSums below = routines.sum_poles(weights, gaps, next, t);
    const PoleSums above = routines.sum_poles(weights + next, gaps + next, later, t);
    const double f = 1 + below.value + above.value;
    if (step == 0 && later > 0 && f < 0) {
      FindGaps(problem, origin = next, gaps);
      t = -high;
      high = 0;
    }
    if (!(std::abs(f) > 2 * kRounding * (1 - below.value + above.value))) break;
    (f < 0 ? low : high) = t;

    const double left = gaps[j] - t, right = later > 0 ? gaps[next] - t : 0;
    const double c = f - left * below.slope - right * above.slope;
    const double on_left = left * left * below.slope, on_right = right * right * above.slope;
    double better = later == 0    ? on_left / c
                    : origin == j ? RootBetweenPoles(c, on_left, on_right, gaps[next])
                                  : RootBetweenPoles(c, on_right, on_left, gaps[j]);
    if (std::abs(better - t) <= kRounding * std::abs(t)) break;
    if (!(low < better && better < high) || (step > kPatience && step % 2 == 0)) {
      better = (low + high) / 2;
      if (!(low < better && better < high)) break;
    }
    t = better;
  }
  Elements(gaps, problem.size) -= t;
  const double from = problem.d[origin];
  return problem.squared ? std::sqrt(from * from + t) : from + t;
}

}  // namespace

// The vectors are orthogonal only if they are made of the z whose exact roots are those that were
// found. Its squares are the products over j of (x[j] - p[i]) / (p[j] - p[i]), with no divisor i.
void SolveSecular(const SecularProblem& problem, double* values, const Matrix<double>& vectors) {
  const int64_t n = problem.size;
  const Scratch<double> lines(3, n);
  const ConstElements z(problem.z, n);
  Elements weights(lines[0], n), exact(lines[1], n), divisors(lines[2], n);
  weights = z.square();
  exact.setOnes();
  for (int64_t j = 0; j < n; ++j) {
    if (ShouldStop(20 * n)) return;
    values[j] = FindRoot(problem, weights.data(), j, vectors[j]);
    FindGaps(problem, j, divisors.data());
    divisors[j] = -1;
    exact *= Elements(vectors[j], n) / divisors;
  }
  for (int64_t i = 0; i < n; ++i) exact[i] = std::copysign(std::sqrt(exact[i]), z[i]);
  for (int64_t j = 0; j < n; ++j) Elements(vectors[j], n) = exact / Elements(vectors[j], n);
}

}  // namespace ug::cpu::linalg
