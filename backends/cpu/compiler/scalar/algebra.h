// The ops that combine many cells into each of their own, written out for known shapes.

#ifndef UNIGRAD_BACKENDS_CPU_COMPILER_SCALAR_ALGEBRA_H_
#define UNIGRAD_BACKENDS_CPU_COMPILER_SCALAR_ALGEBRA_H_

#include "backends/cpu/scalar/cells.h"
#include "core/base/reduction.h"
#include "core/tensor/layout.h"

namespace ug::scalar {

// The position of each element of `dims` that `layout` selects.
Dims Positions(const Layout& layout, DimSpan dims);
Cells Picked(CellSpan cells, DimSpan positions);
void Put(Cells& cells, DimSpan positions, CellSpan values);
// `cells`, of shape `from`, broadcast to `to`.
Cells Spread(CellSpan cells, const Shape& from, const Shape& to);

// Pairwise, along one axis of an array of `dims`, which is not empty.
Cells ReduceAxis(CellWriter& writer, Reduction reduction, DType dtype, Cells cells, DimSpan dims,
                 int axis);

// A stack of matrices as the product reads it.
struct Factor {
  CellSpan cells;
  Shape shape;
  bool transposed;
};
Cells Product(CellWriter& writer, DType dtype, const Factor& a, const Factor& b,
              const Shape& result);

}  // namespace ug::scalar

#endif  // UNIGRAD_BACKENDS_CPU_COMPILER_SCALAR_ALGEBRA_H_
