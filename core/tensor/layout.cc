#include "core/tensor/layout.h"

namespace ug {

bool IsContiguous(const Layout& layout, const Shape& shape) {
  int64_t expected = 1;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    if (shape[axis] != 1 && layout.strides[axis] != expected) return false;
    expected *= shape[axis];
  }
  return true;
}

Dims BroadcastStrides(DimSpan dims, size_t rank) {
  Dims strides(rank, 0);
  uint64_t stride = 1;  // The other dimensions of an empty array may overflow.
  for (size_t i = 1; i <= dims.size(); ++i) {
    const int64_t dim = dims[dims.size() - i];
    if (dim != 1) strides[rank - i] = stride;
    stride *= dim;
  }
  return strides;
}

}  // namespace ug
