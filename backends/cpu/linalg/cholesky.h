// Cholesky's factorisation and its gradient, for float and double. Operands are dense square
// matrices of which only the lower triangle is read, and a result has zeros above its diagonal.

#ifndef UNIGRAD_BACKENDS_CPU_LINALG_CHOLESKY_H_
#define UNIGRAD_BACKENDS_CPU_LINALG_CHOLESKY_H_

#include "backends/cpu/linalg/matrix.h"

namespace ug::cpu::linalg {

// a = l * l', in n^3 / 3 operations. The whole triangle is NaN unless every pivot is positive.
template <typename T>
void Cholesky(ThreadPool& pool, const T* a, const Matrix<T>& l);

// The gradient for a's triangle, given that for l's, in 2 n^3 / 3 operations.
template <typename T>
void CholeskyGradient(ThreadPool& pool, const T* l, const T* upstream, const Matrix<T>& gradient);

}  // namespace ug::cpu::linalg

#endif  // UNIGRAD_BACKENDS_CPU_LINALG_CHOLESKY_H_
