// Where the elements of a strided view lie in the dense array behind it.

#ifndef UNIGRAD_CORE_TENSOR_LAYOUT_H_
#define UNIGRAD_CORE_TENSOR_LAYOUT_H_

#include "core/tensor/shape.h"

namespace ug {

// Element (i, j, ...) of the view is at offset + i * strides[0] + j * strides[1] + ...
struct Layout {
  int64_t offset = 0;
  Dims strides;  // In elements, one for each axis of the view; may be zero or negative.
};

// Whether `layout` selects consecutive elements in order.
bool IsContiguous(const Layout& layout, const Shape& shape);

// The strides that read a dense array of `dims` as if it were broadcast to `rank` axes.
Dims BroadcastStrides(DimSpan dims, size_t rank);

}  // namespace ug

#endif  // UNIGRAD_CORE_TENSOR_LAYOUT_H_
