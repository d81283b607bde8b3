// StableHLO's instructions that move or combine elements. Each takes empty tensors too.

#ifndef UNIGRAD_BACKENDS_STABLEHLO_MOVEMENT_H_
#define UNIGRAD_BACKENDS_STABLEHLO_MOVEMENT_H_

#include "backends/stablehlo/builder.h"
#include "core/base/reduction.h"

namespace ug::hlo {

// first, first + 1, ... short of `end`.
Dims Axes(int64_t first, int64_t end);
// The sizes of those axes of x.
Dims SizesOf(const Value& x, int first, int end);
// `dims` with one size replaced.
Dims With(Dims dims, int axis, int64_t size);

Value Reshape(const Value& x, const Dims& dims);
Value Transpose(const Value& x, const Dims& order);
Value Reverse(const Value& x, const Dims& axes);
// Axis i of x becomes axes[i] of the result, and these ascend.
Value Spread(const Value& x, const Dims& dims, const Dims& axes);
// As in NumPy.
Value BroadcastTo(const Value& x, const Dims& dims);
Value Slice(const Value& x, const Dims& start, const Dims& limit, const Dims& strides);
Value SliceAlong(const Value& x, int axis, int64_t start, int64_t count);
Value Concatenate(const Values& parts, int axis);
// A negative amount cuts. `between` goes between each two elements.
Value Pad(const Value& x, const Value& filler, const Dims& low, const Dims& high,
          Dims between = {});
// x cut, or padded with zeros, at the end of each axis.
Value Fitted(const Value& x, const Dims& dims);

// Blocks at the scalars `start`, which the program clamps. One that is absent or missing is 0.
Value ReadBlock(const Value& x, Values start, const Dims& dims);
Value WriteBlock(const Value& x, Values start, const Value& block);

// As GatherV2. The program clamps the indices.
Value Gather(const Value& x, const Value& indices, int axis, int batch_axes = 0);

using Combiner = absl::FunctionRef<Value(const Value&, const Value&)>;
// Combines updates[i] into x[rows[i]], in any order. The program drops a row that is out of range.
Value Scatter(const Value& x, const Value& rows, const Value& updates, Combiner combine);

// One step of a reduction, and the scalar that leaves the other operand as it is.
Value Combine(Reduction reduction, const Value& x, const Value& y);
Value NeutralOf(Reduction reduction, const Value& like);
// The region for that step.
std::string CombiningRegion(Reduction reduction, const Value& like);
// The result has no `axes`, which ascend.
Value Reduce(Reduction reduction, const Value& x, const Dims& axes);

// The region that chooses, of two elements and their positions, the first NaN or else the first
// extreme.
std::string ExtremeRegion(Reduction reduction, const Value& like, DType position);
// The position of that one along an axis.
Value FindExtreme(Reduction reduction, const Value& x, int axis, DType position);

}  // namespace ug::hlo

#endif  // UNIGRAD_BACKENDS_STABLEHLO_MOVEMENT_H_
