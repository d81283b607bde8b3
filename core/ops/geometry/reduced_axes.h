// The axes that a reduction runs over, and the shape that it leaves.

#ifndef UNIGRAD_CORE_OPS_GEOMETRY_REDUCED_AXES_H_
#define UNIGRAD_CORE_OPS_GEOMETRY_REDUCED_AXES_H_

#include <bitset>

#include "core/tensor/shape.h"

namespace ug {

using AxisSet = std::bitset<kMaxRank>;

// Each axis must be in [-rank, rank).
inline AxisSet AxisSetOf(DimSpan axes, int rank) {
  AxisSet set;
  for (const int64_t axis : axes) set[axis < 0 ? axis + rank : axis] = true;
  return set;
}

// `input`, of known rank, with the reduced axes dropped or of size 1.
inline Shape ReducedShape(const Shape& input, AxisSet reduced, bool keep_dims) {
  Dims dims;
  for (int i = 0; i < input.rank(); ++i) {
    if (!reduced[i] || keep_dims) dims.push_back(reduced[i] ? 1 : input[i]);
  }
  return dims;
}

}  // namespace ug

#endif  // UNIGRAD_CORE_OPS_GEOMETRY_REDUCED_AXES_H_
