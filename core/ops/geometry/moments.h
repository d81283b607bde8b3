// Means and variances that hold for very large, very small and equal elements.

#ifndef UNIGRAD_CORE_OPS_GEOMETRY_MOMENTS_H_
#define UNIGRAD_CORE_OPS_GEOMETRY_MOMENTS_H_

#include "core/context/expr.h"

namespace ug {

// A power of two near 1 / size, so that multiplying by it rounds nothing.
Expr InversePower(const Expr& size);
// A power of two that keeps the squares of numbers of that size, and their sum, in range. For
// ordinary sizes it is 1, which leaves the most room for derivatives.
Expr ScaleToOrdinary(const Expr& size);

// The statistics of `x` over some axes, which stay with size 1. They are taken after a shift and a
// scaling that count as constants, so that equal elements deviate by exactly 0, and no sum or
// square overflows or vanishes.
class Moments {
 public:
  Moments(const Expr& x, const Expr& axes, double epsilon,
          Expr (*scale_for)(const Expr& size) = InversePower);

  Expr Mean() const;
  Expr Variance() const;  // The biased one.
  // The same of x * scale().
  const Expr& scaled_variance() const { return variance_; }
  const Expr& scale() const { return scale_; }

  // The product of these two is (x - mean) / sqrt(variance + epsilon).
  const Expr& deviations() const { return deviations_; }
  Expr Normaliser() const;

 private:
  double epsilon_;
  Expr origin_, scale_;
  Expr mean_, deviations_, variance_;  // Of (x - origin_) * scale_.
};

}  // namespace ug

#endif  // UNIGRAD_CORE_OPS_GEOMETRY_MOMENTS_H_
