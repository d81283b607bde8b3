// Makes a band diagonal by solving its halves and joining them, which is mostly matrix products.

#ifndef UNIGRAD_BACKENDS_CPU_LINALG_DIVIDE_AND_CONQUER_H_
#define UNIGRAD_BACKENDS_CPU_LINALG_DIVIDE_AND_CONQUER_H_

#include "backends/cpu/linalg/householder.h"

namespace ug::cpu::linalg {

// As the functions of qr_iteration.h. Each matrix is an identity, or has no rows.
bool DivideSymmetric(ThreadPool& pool, const Band& band, const Matrix<double>& vectors);
bool DivideBidiagonal(ThreadPool& pool, const Band& band, const Matrix<double>& left,
                      const Matrix<double>& right);

}  // namespace ug::cpu::linalg

#endif  // UNIGRAD_BACKENDS_CPU_LINALG_DIVIDE_AND_CONQUER_H_
