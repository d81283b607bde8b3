#include "backends/cpu/linalg/qr_iteration.h"

#include <Eigen/Jacobi>
#include <algorithm>
#include <cmath>
#include <utility>

namespace ug::cpu::linalg {
namespace {

// The rotation of rows i and j that takes (x, y) to (length, 0).
Rotation Zeroing(int64_t i, int64_t j, double x, double y, double& length) {
  // A step waits for each of these in turn. Eigen's is slower, but takes squares that underflow.
  if (const double squares = x * x + y * y; squares > 0x1p-900) {
    length = std::sqrt(squares);
    return {i, j, x / length, y / length};
  }
  Eigen::JacobiRotation<double> givens;
  givens.makeGivens(x, y, &length);
  return {i, j, givens.c(), -givens.s()};
}

void RotatePair(const Rotation& r, double& x, double& y) {
  y = r.c * y - r.s * std::exchange(x, r.c * x + r.s * y);
}

// Beside its neighbours, or so far under the norm that its products could vanish.
bool IsNegligible(double x, double before, double after) {
  constexpr double kRounding = 0x1p-53;
  return std::abs(x) <= kRounding * (std::abs(before) + std::abs(after) + kRounding);
}

// Wilkinson's shift: how far under its last element the nearer eigenvalue of a symmetric 2 x 2
// matrix is, given half the difference of its diagonal and the element beside that.
double ShiftOffset(double half_gap, double beside) {
  const double root = std::sqrt(half_gap * half_gap + beside * beside);
  return beside * beside / (half_gap + std::copysign(root, half_gap));
}

// Calls step(first, last) on the last part of the band that has no negligible element above its
// diagonal, until there is none. It takes about two steps for each value.
template <typename Step>
bool Deflate(const Band& band, const Step& step) {
  double *d = band.diagonal, *e = band.above;
  for (int64_t last = band.size - 1, steps = 0; last > 0;) {
    int64_t first = last;
    while (first > 0 && !IsNegligible(e[first - 1], d[first - 1], d[first])) --first;
    if (first > 0) e[first - 1] = 0;
    if (first == last) {
      --last;
      continue;
    }
    if (++steps > 40 * band.size || ShouldStop(100 * (last - first))) return false;
    step(first, last);
  }
  return true;
}

void SymmetricStep(const Band& band, int64_t first, int64_t last, RotatedRows& vectors) {
  double *d = band.diagonal, *e = band.above;
  double x = d[first] - d[last] + ShiftOffset((d[last - 1] - d[last]) / 2, e[last - 1]);
  double bulge = e[first], unused = 0;
  for (int64_t k = first; k < last; ++k) {
    const Rotation r = Zeroing(k, k + 1, x, bulge, k > first ? e[k - 1] : unused);
    vectors.Rotate(r);
    const double t = r.s * (d[k + 1] - d[k]) + 2 * r.c * e[k];
    d[k] += r.s * t;
    d[k + 1] -= r.s * t;
    x = e[k] = r.c * t - e[k];
    if (k + 1 < last) RotatePair(r, bulge = 0, e[k + 1]);
  }
}

// The same step on B' * B, done on B.
void BidiagonalStep(const Band& band, int64_t first, int64_t last, RotatedRows& left,
                    RotatedRows& right) {
  double *d = band.diagonal, *e = band.above;
  const auto squares_above_last = [&](int64_t i) { return (d[i] + d[last]) * (d[i] - d[last]); };
  const double half_gap = (squares_above_last(last - 1) + e[last - 1] * e[last - 1]) / 2;
  double x = squares_above_last(first) + ShiftOffset(half_gap, d[last] * e[last - 1]);
  double bulge = d[first] * e[first], unused = 0;
  for (int64_t k = first; k < last; ++k) {
    const Rotation columns = Zeroing(k, k + 1, x, bulge, k > first ? e[k - 1] : unused);
    right.Rotate(columns);
    RotatePair(columns, d[k], e[k]);
    RotatePair(columns, bulge = 0, d[k + 1]);
    const Rotation rows = Zeroing(k, k + 1, d[k], bulge, d[k]);
    left.Rotate(rows);
    RotatePair(rows, e[k], d[k + 1]);
    x = e[k];
    if (k + 1 < last) RotatePair(rows, bulge = 0, e[k + 1]);
  }
}

// A zero on the diagonal would stop a step's bulge. This splits the band there instead, by clearing
// the zero's row towards `end`, or its column if `end` is before it.
void ClearBesideZero(const Band& band, int64_t zero, int64_t end, RotatedRows& vectors) {
  const int64_t step = end > zero ? 1 : -1;
  const auto beyond = [&](int64_t i) -> double& { return band.above[std::min(i, i + step)]; };
  band.diagonal[zero] = 0;
  double stray = std::exchange(beyond(zero), 0);
  for (int64_t i = zero + step; i != end + step; i += step) {
    const Rotation r = Zeroing(i, zero, band.diagonal[i], stray, band.diagonal[i]);
    vectors.Rotate(r);
    if (i != end) RotatePair(r, beyond(i), stray = 0);
  }
}

}  // namespace

void RotatedRows::Flush() {
  static const LinalgTable& routines = UG_ACTIVE_TABLE(kLinalgTable);
  if (count_ == 0) return;
  routines.rotate(waiting_, std::exchange(count_, 0), rows_.data, rows_.stride, rows_.columns);
}

bool DiagonalizeSymmetric(const Band& band, RotatedRows& vectors) {
  const bool converged = Deflate(
      band, [&](int64_t first, int64_t last) { SymmetricStep(band, first, last, vectors); });
  vectors.Flush();
  return converged;
}

bool DiagonalizeBidiagonal(const Band& band, RotatedRows& left, RotatedRows& right) {
  const bool converged = Deflate(band, [&](int64_t first, int64_t last) {
    for (int64_t i = last; i >= first; --i) {
      const double before = i > first ? band.above[i - 1] : 0, after = i < last ? band.above[i] : 0;
      if (!IsNegligible(band.diagonal[i], before, after)) continue;
      return ClearBesideZero(band, i, i < last ? last : first, i < last ? left : right);
    }
    BidiagonalStep(band, first, last, left, right);
  });
  left.Flush();
  right.Flush();
  return converged;
}

}  // namespace ug::cpu::linalg
