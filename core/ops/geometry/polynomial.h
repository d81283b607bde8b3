// Series as expressions.

#ifndef UNIGRAD_CORE_OPS_GEOMETRY_POLYNOMIAL_H_
#define UNIGRAD_CORE_OPS_GEOMETRY_POLYNOMIAL_H_

#include "absl/types/span.h"
#include "core/context/algebra.h"

namespace ug {

// The sum of coefficients[k] * x^k, by Horner's rule. There must be two or more.
inline Expr PolynomialIn(const Expr& x, absl::Span<const double> coefficients) {
  Expr sum = ScalarLike(x, coefficients.back());
  for (size_t k = coefficients.size() - 1; k-- > 0;) sum = sum * x + coefficients[k];
  return sum;
}

}  // namespace ug

#endif  // UNIGRAD_CORE_OPS_GEOMETRY_POLYNOMIAL_H_
