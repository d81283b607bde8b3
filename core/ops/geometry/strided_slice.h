// The meaning of StridedSlice's begin, end, strides and five masks.

#ifndef UNIGRAD_CORE_OPS_GEOMETRY_STRIDED_SLICE_H_
#define UNIGRAD_CORE_OPS_GEOMETRY_STRIDED_SLICE_H_

#include "core/context/op.h"

namespace ug {

struct SliceView {
  Shape shape;
  // Element (i, j, ...) of the slice is at offset + i * strides[0] + ... in the source. They mean
  // something only if the source's shape and all bounds are known.
  int64_t offset = 0;
  Dims strides;
};

// The part of a tensor of shape `source` that `op` selects. Inputs 1 to 3 are begin, end and
// strides, each a vector of `length` elements, which may be kUnknown.
StatusOr<SliceView> ResolveStridedSlice(const Op& op, const Shape& source, Inputs inputs,
                                        int64_t length);

}  // namespace ug

#endif  // UNIGRAD_CORE_OPS_GEOMETRY_STRIDED_SLICE_H_
