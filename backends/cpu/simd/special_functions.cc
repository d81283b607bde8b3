#include "backends/cpu/simd/special_functions.h"

#include <cmath>
#include <limits>
#include <unsupported/Eigen/SpecialFunctions>

namespace ug::cpu {

double Lgamma(double x) {
  int sign = 0;
  return ::lgamma_r(x, &sign);
}

double Digamma(double x) { return Eigen::numext::digamma(x); }

double Polygamma(double n, double x) {
  if (n < 0 || !std::isfinite(n) || std::isnan(x)) return std::numeric_limits<double>::quiet_NaN();
  if (n >= 1 && n == std::floor(n) && x > 1e17 * n) {
    // Eigen's series starts from x^-(n+1), which vanishes first. Here the leading term is enough.
    double size = 1 / x;
    for (int k = 1; k < n && size > 0; ++k) size *= k / x;
    return std::fmod(n, 2) == 1 ? size : -size;
  }
  if (n >= 1 && x < 0 && x != std::floor(x)) {
    // Eigen would step from x up to zero one at a time. The terms that it would add are those
    // from 1 - fraction up to 1 - x, mirrored.
    const double fraction = x - std::floor(x);
    const double mirrored = Polygamma(n, std::ceil(x) - x) - Polygamma(n, 1 - x);
    return Polygamma(n, fraction) + (std::fmod(n, 2) == 1 ? mirrored : -mirrored);
  }
  return Eigen::numext::polygamma(n, x);
}

}  // namespace ug::cpu
