// Arithmetic on sizes for shape rules, where a size may be kUnknown or absurdly large.

#ifndef UNIGRAD_CORE_OPS_GEOMETRY_SIZES_H_
#define UNIGRAD_CORE_OPS_GEOMETRY_SIZES_H_

#include <optional>

#include "core/context/inference.h"

namespace ug {

// Both stop just past kMaxElements, where the limit on a result's shape reports them.
int64_t AddSizes(int64_t a, int64_t b);
int64_t MultiplySizes(int64_t a, int64_t b);
int64_t Product(DimSpan sizes);

// An axis in [-rank, rank) as one in [0, rank).
inline int WrapAxis(int64_t axis, int rank) {
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

// The lists one after another.
Dims Join(DimSpan first, DimSpan second, DimSpan third = {});

// Declares the first `count` inputs as outputs, with their elements if they are known.
Status PassOn(Inference& s, int count);

// The shape that inputs 0 and 1 share, for an op that does not broadcast.
StatusOr<Shape> CommonShape(const Inference& s);
// The same for all inputs, which are one list.
StatusOr<Shape> CommonShapeOfList(const Inference& s);

// The length that vector inputs `first` to `last` share, or kUnknown.
StatusOr<int64_t> CommonLength(const Inference& s, int first, int last);

// `shape`, given `rank` axes if its rank is unknown; nothing if it has another rank.
std::optional<Shape> WithRank(const Shape& shape, int64_t rank);

}  // namespace ug

#endif  // UNIGRAD_CORE_OPS_GEOMETRY_SIZES_H_
