// Householder reflections, I - tau * v * v', and the reductions that are made of them.
//
// A vector is a row here, so the matrix that is reduced is stored transposed.

#ifndef UNIGRAD_BACKENDS_CPU_LINALG_HOUSEHOLDER_H_
#define UNIGRAD_BACKENDS_CPU_LINALG_HOUSEHOLDER_H_

#include "backends/cpu/linalg/matrix.h"

namespace ug::cpu::linalg {

// The orthogonal matrix Q = H_0 * H_1 * ... The vector of H_j is zeros, a one at j, and then the
// rest of row j.
struct Reflections {
  Matrix<double> vectors;
  double* taus;
};

// Replaces each row x with Q * x.
void Reflect(ThreadPool& pool, const Reflections& q, const Matrix<double>& x);
// Sets the rows of x to the first columns of Q.
void FormColumns(ThreadPool& pool, const Reflections& q, const Matrix<double>& x);

// a = Q * R. Leaves R transposed in the lower triangle of `a`, and Q's vectors in the rest.
Reflections ReduceToTriangle(ThreadPool& pool, const Matrix<double>& a, double* taus);

// The diagonal of a square matrix, and the one above it.
struct Band {
  double* diagonal;
  double* above;
  int64_t size;
};

// a = Q * T * Q' for a symmetric matrix, of which the upper triangle is read. Q leaves the first
// element of a vector alone, and the result is Q for the others. `a` is padded with zeros to whole
// blocks of a SymmetricJob, and `work` is four rows of that width.
Reflections ReduceToTridiagonal(const Matrix<double>& a, const Matrix<double>& work, double* taus,
                                const Band& band);

// a = left * B * right' for a square matrix. `left.vectors` starts as `a`, and `right` is again
// without the first element. `work` is four rows of the same width.
void ReduceToBidiagonal(const Reflections& left, const Reflections& right,
                        const Matrix<double>& work, const Band& band);

}  // namespace ug::cpu::linalg

#endif  // UNIGRAD_BACKENDS_CPU_LINALG_HOUSEHOLDER_H_
