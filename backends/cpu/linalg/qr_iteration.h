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

// Rotates the rows of a small matrix, which may have none. The rotations wait to be done together.
class RotatedRows {
 public:
  explicit RotatedRows(const Matrix<double>& rows) : rows_(rows) {}

  void Rotate(const Rotation& rotation) {
    if (rows_.rows == 0) return;
    waiting_[count_++] = rotation;
    if (count_ == kMostWaiting) Flush();
  }
  void Flush();

 private:
  static constexpr int64_t kMostWaiting = 128;

  const Matrix<double> rows_;
  Rotation waiting_[kMostWaiting];
  int64_t count_ = 0;
};

// The band must be finite, and scaled to a norm that is not far from 1. Its diagonal becomes the
// eigenvalues, or the singular values with any signs, in no order. Rows that start as an identity
// become their vectors. Each returns whether it has converged.
bool DiagonalizeSymmetric(const Band& band, RotatedRows& vectors);
bool DiagonalizeBidiagonal(const Band& band, RotatedRows& left, RotatedRows& right);

}  // namespace ug::cpu::linalg

#endif  // UNIGRAD_BACKENDS_CPU_LINALG_QR_ITERATION_H_
