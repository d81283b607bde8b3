// Factorisations and solves of small matrices, written out. They give what the kernels give, NaN
// for a matrix that has no result included.

#ifndef UNIGRAD_BACKENDS_CPU_COMPILER_SCALAR_FACTORISATIONS_H_
#define UNIGRAD_BACKENDS_CPU_COMPILER_SCALAR_FACTORISATIONS_H_

#include <vector>

#include "backends/cpu/scalar/cells.h"

namespace ug::scalar {

// A stack of matrices that is not empty.
struct Matrices {
  Cells cells;
  int64_t rows, columns;

  int64_t count() const { return std::ssize(cells) / (rows * columns); }
};

Cells Cholesky(CellWriter& writer, DType dtype, const Matrices& a);
// The two stacks are equally high.
Cells SolveTriangular(CellWriter& writer, DType dtype, const Matrices& a, Matrices b, bool lower,
                      bool adjoint);
// The factors, and the order of the rows as `index`.
std::vector<Cells> Lu(CellWriter& writer, DType dtype, Matrices a, DType index);

}  // namespace ug::scalar

#endif  // UNIGRAD_BACKENDS_CPU_COMPILER_SCALAR_FACTORISATIONS_H_
