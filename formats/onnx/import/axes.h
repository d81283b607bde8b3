// The shorthand for slices, reshapes and loops that the rules share. Sizes and indices are int64.

#ifndef UNIGRAD_FORMATS_ONNX_IMPORT_AXES_H_
#define UNIGRAD_FORMATS_ONNX_IMPORT_AXES_H_

#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/sizes.h"
#include "core/ops/geometry/vectors.h"
#include "formats/onnx/import/translation.h"

namespace ug::onnx::reader {

inline constexpr Callable<"Floor"> Floor;
inline constexpr Callable<"Round"> Round;
inline constexpr Callable<"Tanh"> Tanh;

// begin, begin + 1, ..., end - 1.
Dims AxesIn(int begin, int end);

template <OpName name>
Expr Over(const Expr& x, DimSpan axes, bool keep_dims = false) {
  return Apply<name>({x, x.emitter().Ints(axes)}, {{"keep_dims", keep_dims}});
}

Expr AsIndex(const Expr& x);
// Negative indices count from the end of an axis of that size.
Expr Wrapped(const Expr& indices, const Expr& size);
Expr Clamp(const Expr& x, const Expr& low, const Expr& high);
Expr Clamp(const Expr& x, double low, double high);

// Sizes that are known stay known, even if others are not.
Expr Shaped(const Expr& x, const Exprs& sizes);
Expr ProductOf(Emitter& e, absl::Span<const Expr> sizes);
// `x` with `count` more axes of size 1 at the end.
Expr Trailed(Expr x, int count);
// 0, 1, ..., count - 1, in front of `trailing` axes of size 1.
inline Expr Ramp(const Expr& count, int trailing) { return Trailed(Iota(count), trailing); }

Expr Concat(Exprs parts, int64_t axis);
Expr Stack(const Exprs& parts, int64_t axis);
// As Python's begin:end:step along one axis, which may be negative.
Expr Part(const Expr& x, int axis, const Expr& begin, const Expr& end, int64_t step = 1);
Expr Part(const Expr& x, int axis, int64_t begin, int64_t end = INT64_MAX, int64_t step = 1);
// The slice at one index, without that axis.
Expr At(const Expr& x, int axis, int64_t index);
Exprs SplitEqually(const Expr& x, int axis, int count);
// `pairs` has an amount before and one after each axis.
Expr PadWith(const Expr& x, const Dims& pairs, const Expr& value);
Expr Reordered(const Expr& x, DimSpan order);
// `x` with axis `from` in the place `to`. It needs no rank.
Expr Moved(Translation& t, const Expr& x, int64_t from, int64_t to);

// Matrix products over the last two axes, with the second operand perhaps transposed.
Expr Times(const Expr& a, const Expr& b, bool transpose_b = false);

// The body of a loop or branch. Its arguments belong to the emitter of its own trace, and an op
// goes to the emitter of its first operand, so that must be one of them or be made by `e`.
using Step = absl::FunctionRef<Exprs(Emitter& e, const Exprs& arguments)>;
// It is emitted into the emitter of the first sequence.
Exprs ScanOver(Translation& t, const Exprs& carries, const Exprs& sequences, Step step);
Exprs LoopWhile(Translation& t, const Exprs& variables, Step condition, Step step);
Exprs Branch(Translation& t, const Expr& condition, Step yes, Step no);
// The specs of what `step` returns, from a trace that is thrown away.
std::vector<TensorSpec> Rehearse(Translation& t, const std::vector<TensorSpec>& arguments,
                                 Step step);

}  // namespace ug::onnx::reader

#endif  // UNIGRAD_FORMATS_ONNX_IMPORT_AXES_H_
