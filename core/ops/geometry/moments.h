// Means, variances and norms that hold for very large, very small and equal elements.

#ifndef UNIGRAD_CORE_OPS_GEOMETRY_MOMENTS_H_
#define UNIGRAD_CORE_OPS_GEOMETRY_MOMENTS_H_

#include "core/context/expr.h"

namespace ug {

// The statistics of `x` over some axes, which stay with size 1. They are taken after a shift and a
// scaling that count as constants, so that equal elements deviate by exactly 0, and no sum or
// square overflows or vanishes.
class Moments {
 public:
  Moments(const Expr& x, const Expr& axes, double epsilon);

  Expr Mean() const;
  Expr Variance() const;  // The biased one.

  // The product of these two is (x - mean) / sqrt(variance + epsilon).
  const Expr& deviations() const { return deviations_; }
  Expr Normaliser() const;

 private:
  double epsilon_;
  Expr origin_, scale_;
  Expr mean_, deviations_, variance_;  // Of (x - origin_) * scale_.
};

// sqrt(sum(x^2)) over some axes.
Expr EuclideanNorm(const Expr& x, const Expr& axes, bool keep_dims);

}  // namespace ug

#endif  // UNIGRAD_CORE_OPS_GEOMETRY_MOMENTS_H_
