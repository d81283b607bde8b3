// Triangular solves in place, for float and double.

#ifndef UNIGRAD_BACKENDS_CPU_LINALG_TRIANGULAR_H_
#define UNIGRAD_BACKENDS_CPU_LINALG_TRIANGULAR_H_

#include "backends/cpu/linalg/matrix.h"

namespace ug::cpu::linalg {

// One half of a square matrix. The other is not read.
template <typename T>
struct Triangle {
  MatrixView<T> elements;
  bool lower;
  bool unit = false;  // The diagonal is ones, and is not read either.

  Triangle transposed() const { return {Transposed(elements), !lower, unit}; }
};

// Each replaces every column, or every row, b of `x` with the solution of triangle * x = b.
template <typename T>
void SolveColumns(ThreadPool& pool, const Triangle<T>& triangle, const Matrix<T>& x);
template <typename T>
void SolveRows(ThreadPool& pool, const Triangle<T>& triangle, const Matrix<T>& x);

}  // namespace ug::cpu::linalg

#endif  // UNIGRAD_BACKENDS_CPU_LINALG_TRIANGULAR_H_
