// Gaussian elimination with partial pivoting, for float and double.

#ifndef UNIGRAD_BACKENDS_CPU_LINALG_LU_H_
#define UNIGRAD_BACKENDS_CPU_LINALG_LU_H_

#include <cstdint>

#include "backends/cpu/linalg/matrix.h"

namespace ug::cpu::linalg {

// Replaces `a`, of any shape, with U and what is below L's diagonal of ones. Row i of L * U is row
// order[i] of `a`. A zero pivot stays on U's diagonal. Returns the sign of the permutation.
template <typename T>
int FactorLu(ThreadPool& pool, const Matrix<T>& a, int64_t* order);

// The cofactors of a square matrix of any rank. It overwrites `a`, `work` and `order`.
template <typename T>
void Cofactors(ThreadPool& pool, const Matrix<T>& a, const Matrix<T>& work, int64_t* order,
               const Matrix<T>& cofactors);

}  // namespace ug::cpu::linalg

#endif  // UNIGRAD_BACKENDS_CPU_LINALG_LU_H_
