// The eigenvalues and vectors of diag(p) + z * z', by the method of Gu and Eisenstat. The values
// are the roots of the secular equation, 1 + sum(z[i]^2 / (p[i] - x)) = 0.

#ifndef UNIGRAD_BACKENDS_CPU_LINALG_SECULAR_H_
#define UNIGRAD_BACKENDS_CPU_LINALG_SECULAR_H_

#include "backends/cpu/linalg/matrix.h"

namespace ug::cpu::linalg {

struct SecularProblem {
  int64_t size;
  const double* d;  // Distinct and ascending.
  const double* z;  // With no zero.
  bool squared;     // The poles p are the squares of d, and the values are the roots' square roots.
};

// Row j of `vectors` belongs to values[j]. The rows are orthogonal, but not of length 1. Each has
// the product -1 with a vector that is z but for rounding.
void SolveSecular(const SecularProblem& problem, double* values, const Matrix<double>& vectors);

}  // namespace ug::cpu::linalg

#endif  // UNIGRAD_BACKENDS_CPU_LINALG_SECULAR_H_
