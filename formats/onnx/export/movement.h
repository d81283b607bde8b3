// Sizes, and the moving of elements. Sizes and indices are int64, and are constants where the shape
// of a value tells them.

#ifndef UNIGRAD_FORMATS_ONNX_EXPORT_MOVEMENT_H_
#define UNIGRAD_FORMATS_ONNX_EXPORT_MOVEMENT_H_

#include "formats/onnx/export/arithmetic.h"

namespace ug::onnx::writing {

// The sizes of the axes from `first`, short of `end`, as a vector.
Value SizesOf(const Value& x, int first = 0, int end = kMaxRank);
// These are scalars. A negative axis counts from the end.
Value SizeAt(const Value& x, int axis);
Value Extent(const Value& x, int first, int end);
Value CountOf(const Value& x);

// One vector of scalars and vectors.
Value Joined(const Values& parts);
Value Entry(const Value& vector, int64_t i);
// The vector 0, 1, ..., count - 1.
Value Iota(const Value& count);

Value Reshape(const Value& x, const Value& sizes);
Value Flat(const Value& x);
// `axes` are those of the result.
Value Unsqueeze(const Value& x, DimSpan axes);
// A vector as axis `axis` of `rank`.
Value Along(const Value& vector, int axis, int rank);
Value Transpose(const Value& x, const Dims& order);
Value Broadcasted(const Value& x, const Value& sizes);
Value Concatenate(const Values& parts, int axis);

// The bounds are scalars, which are clamped to the axis.
Value SliceAlong(const Value& x, int axis, const Value& first, const Value& end);
// `before` and `after` have an amount for each axis.
Value Pad(const Value& x, const Value& before, const Value& after, Term fill = 0.0);
// `x` with zeros after each axis, to make it `sizes`; and the same where axes may also be cut.
Value Grown(const Value& x, const Value& sizes);
Value Fitted(const Value& x, const Value& sizes);

// As in ONNX, a negative index counts from the end.
Value Gather(const Value& x, const Value& indices, int axis = 0);
// For indices that must not be negative: the run fails at the node that reads one that is.
Value Strict(const Value& indices);
// Combines x[..., indices[i], ...] with updates[..., i, ...]. `indices` broadcasts to the updates.
Value Scatter(Reduction reduction, const Value& x, const Value& indices, const Value& updates,
              int axis = 0);

}  // namespace ug::onnx::writing

#endif  // UNIGRAD_FORMATS_ONNX_EXPORT_MOVEMENT_H_
