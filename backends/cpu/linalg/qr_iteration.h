// The implicitly shifted QR iterations that make a tridiagonal or bidiagonal matrix diagonal.
//
// Eigen 3.4 has no usable one for singular values: its divide and conquer gets the first digit
// wrong for some sparse matrices of zeros and ones, and its Jacobi method takes seconds at 500
// rows.

#ifndef UNIGRAD_BACKENDS_CPU_LINALG_QR_ITERATION_H_
#define UNIGRAD_BACKENDS_CPU_LINALG_QR_ITERATION_H_

#include "backends/cpu/linalg/householder.h"
#include "backends/cpu/simd/linalg_routines.h"

namespace ug::cpu::linalg {

// Rotates the rows of a matrix, which may have none. The rotations wait until there are enough to
// repay bringing each strip of columns into the cache.
class RotatedRows {
 public:
  RotatedRows(ThreadPool& pool, const Matrix<double>& rows)
      : pool_(pool), rows_(rows), waiting_(1, 32 * rows.rows) {}

  void Rotate(const Rotation& rotation) {
    if (rows_.rows == 0) return;
    waiting_.data[count_++] = rotation;
    if (count_ == waiting_.columns) Flush();
  }
  void Flush();

 private:
  ThreadPool& pool_;
  const Matrix<double> rows_;
  const Scratch<Rotation> waiting_;
  int64_t count_ = 0;
};

// The band must be finite, and scaled to a norm that is not far from 1. Its diagonal becomes the
// eigenvalues, or the singular values with any signs, in no order. Rows that start as an identity
// become their vectors. Each returns whether it has converged.
bool DiagonalizeSymmetric(const Band& band, RotatedRows& vectors);
bool DiagonalizeBidiagonal(const Band& band, RotatedRows& left, RotatedRows& right);

}  // namespace ug::cpu::linalg

#endif  // UNIGRAD_BACKENDS_CPU_LINALG_QR_ITERATION_H_
