#include "backends/stablehlo/movement.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "backends/stablehlo/arithmetic.h"
#include "core/ops/geometry/sizes.h"

namespace ug::hlo {
namespace {

// An op whose result holds only elements of its first operand.
Value Moved(const char* op, const Values& operands, const Dims& dims,
            const std::string& attributes = "") {
  const Value& x = operands[0];
  Value result = x.builder->Emit(op, operands, x.dtype, dims, attributes);
  result.fact.range = x.fact.range;
  return result;
}

// A scalar of one dtype for each axis.
void CompleteStart(const Value& x, Values& start) {
  start.resize(x.rank());
  const bool wide = std::ranges::count(start, DType::kInt64, &Value::dtype) > 0;
  const Value zero = Integer(*x.builder, wide ? DType::kInt64 : DType::kInt32, 0);
  for (Value& index : start) index = index ? Convert(index, zero.dtype) : zero;
}

Value ScalarOf(DType dtype) { return {.dtype = dtype}; }

Dims Without(const Dims& dims, const Dims& axes) {
  Dims kept;
  for (int axis = 0; axis < dims.size(); ++axis) {
    if (!std::ranges::binary_search(axes, axis)) kept.push_back(dims[axis]);
  }
  return kept;
}

}  // namespace

Dims Axes(int64_t first, int64_t end) {
  Dims axes(end - first);
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

Dims SizesOf(const Value& x, int first, int end) {
  return {x.dims.begin() + first, x.dims.begin() + end};
}

Dims With(Dims dims, int axis, int64_t size) {
  dims[axis] = size;
  return dims;
}

Value Reshape(const Value& x, const Dims& dims) {
  return x.dims == dims ? x : Moved("reshape", {x}, dims);
}

Value Transpose(const Value& x, const Dims& order) {
  if (std::ranges::is_sorted(order)) return x;
  Dims dims;
  for (const int64_t axis : order) dims.push_back(x.dims[axis]);
  return Moved("transpose", {x}, dims, "permutation = " + ArrayOf(order));
}

Value Reverse(const Value& x, const Dims& axes) {
  return axes.empty() ? x : Moved("reverse", {x}, x.dims, "dimensions = " + ArrayOf(axes));
}

Value Spread(const Value& x, const Dims& dims, const Dims& axes) {
  if (x.dims == dims) return x;
  return Moved("broadcast_in_dim", {x}, dims, "broadcast_dimensions = " + ArrayOf(axes));
}

Value BroadcastTo(const Value& x, const Dims& dims) {
  return Spread(x, dims, Axes(std::ssize(dims) - x.rank(), std::ssize(dims)));
}

Value Slice(const Value& x, const Dims& start, const Dims& limit, const Dims& strides) {
  Dims dims(x.rank());
  for (int i = 0; i < x.rank(); ++i) dims[i] = (limit[i] - start[i] + strides[i] - 1) / strides[i];
  if (dims == x.dims) return x;
  return Moved("slice", {x}, dims,
               Message("start_indices = ", ArrayOf(start), ", limit_indices = ", ArrayOf(limit),
                       ", strides = ", ArrayOf(strides)));
}

Value SliceAlong(const Value& x, int axis, int64_t start, int64_t count) {
  return Slice(x, With(Dims(x.rank(), 0), axis, start), With(x.dims, axis, start + count),
               Dims(x.rank(), 1));
}

Value Concatenate(const Values& parts, int axis) {
  if (parts.size() == 1) return parts[0];
  Dims dims = With(parts[0].dims, axis, 0);
  Range range = parts[0].fact.range;
  for (const Value& part : parts) {
    dims[axis] += part.dims[axis];
    range = Hull(range, part.fact.range);
  }
  Value result = Moved("concatenate", parts, dims, Message("dimension = ", axis, " : i64"));
  result.fact.range = range;
  return result;
}

Value Pad(const Value& x, const Value& filler, const Dims& low, const Dims& high, Dims between) {
  between.resize(x.rank());
  Dims dims = x.dims;
  for (int i = 0; i < x.rank(); ++i) {
    dims[i] += low[i] + high[i] + between[i] * std::max<int64_t>(dims[i] - 1, 0);
  }
  if (dims == x.dims && low == Dims(x.rank(), 0) && high == low) return x;
  if (x.size() == 0) return BroadcastTo(filler, dims);
  return x.builder->Emit("pad", {x, filler}, x.dtype, dims,
                         Message("edge_padding_low = ", ArrayOf(low), ", edge_padding_high = ",
                                 ArrayOf(high), ", interior_padding = ", ArrayOf(between)));
}

Value Fitted(const Value& x, const Dims& dims) {
  if (x.dims == dims) return x;
  Dims high = dims;
  for (int i = 0; i < x.rank(); ++i) high[i] -= x.dims[i];
  return Pad(x, ScalarLike(x, 0), Dims(x.rank(), 0), high);
}

Value ReadBlock(const Value& x, Values start, const Dims& dims) {
  if (dims == x.dims) return x;
  if (x.size() == 0) return Filled(*x.builder, x.dtype, dims, 0);
  CompleteStart(x, start);
  start.insert(start.begin(), x);
  return Moved("dynamic_slice", start, dims, "slice_sizes = " + ArrayOf(dims));
}

Value WriteBlock(const Value& x, Values start, const Value& block) {
  if (block.dims == x.dims) return block;
  if (x.size() == 0) return x;
  CompleteStart(x, start);
  start.insert(start.begin(), {x, block});
  return x.builder->Emit("dynamic_update_slice", start, x.dtype, x.dims);
}

Value Gather(const Value& x, const Value& indices, int axis, int batch_axes) {
  const Dims dims = Join(SizesOf(x, 0, axis), SizesOf(indices, batch_axes, indices.rank()),
                         SizesOf(x, axis + 1, x.rank()));
  if (x.size() == 0 || indices.size() == 0) return Filled(*x.builder, x.dtype, dims, 0);
  Dims block = With(x.dims, axis, 1);
  if (indices.size() == 1) {
    Values start(axis + 1);
    start[axis] = Reshape(indices, {});
    return Reshape(ReadBlock(x, start, block), dims);
  }
  std::fill_n(block.begin(), batch_axes, 1);
  const Dims offsets =
      Join(Axes(batch_axes, axis), Axes(axis + indices.rank() - batch_axes, std::ssize(dims)));
  const std::string batch = ListOf(Axes(0, batch_axes));
  return Moved(
      "gather", {x, indices}, dims,
      Message("dimension_numbers = #stablehlo.gather<offset_dims = ", ListOf(offsets),
              ", collapsed_slice_dims = [", axis, "], operand_batching_dims = ", batch,
              ", start_indices_batching_dims = ", batch, ", start_index_map = [", axis,
              "], index_vector_dim = ", indices.rank(), ">, slice_sizes = ", ArrayOf(block)));
}

Value Scatter(const Value& x, const Value& rows, const Value& updates, Combiner combine) {
  if (x.size() == 0 || rows.size() == 0) return x;
  const std::string region =
      x.builder->Region({ScalarOf(x.dtype), ScalarOf(x.dtype)},
                        [&](const Values& pair) { return Values{combine(pair[0], pair[1])}; });
  return x.builder->Emit(
      "scatter", {x, rows, updates}, x.dtype, x.dims,
      Message("scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = ",
              ListOf(Axes(1, x.rank())),
              ", inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], "
              "index_vector_dim = 1>"),
      region);
}

Value Combine(Reduction reduction, const Value& x, const Value& y) {
  const bool logical = x.dtype == DType::kBool;
  switch (reduction) {
    case Reduction::kSum:
      return x + y;
    case Reduction::kProd:
      return x * y;
    case Reduction::kMax:
      return logical ? x | y : Maximum(x, y);
    case Reduction::kMin:
      return logical ? x & y : Minimum(x, y);
  }
  ThrowUnhandled(x.dtype);
}

Value NeutralOf(Reduction reduction, const Value& like) {
  if (reduction == Reduction::kSum) return ScalarLike(like, 0);
  if (reduction == Reduction::kProd) return ScalarLike(like, 1);
  const bool largest = reduction == Reduction::kMax;
  if (IsFloat(like.dtype)) return ScalarLike(like, largest ? -INFINITY : INFINITY);
  const Range all = RangeOf(like.dtype);
  return Integer(*like.builder, like.dtype, static_cast<int64_t>(largest ? all.low : all.high));
}

std::string CombiningRegion(Reduction reduction, const Value& like) {
  return like.builder->Region({ScalarOf(like.dtype), ScalarOf(like.dtype)}, [&](const Values& in) {
    return Values{Combine(reduction, in[0], in[1])};
  });
}

Value Reduce(Reduction reduction, const Value& x, const Dims& axes) {
  if (axes.empty()) return x;
  const Value neutral = NeutralOf(reduction, x);
  if (x.size() == 0) return BroadcastTo(neutral, Without(x.dims, axes));
  Value result = x.builder->Emit("reduce", {x, neutral}, x.dtype, Without(x.dims, axes),
                                 "dimensions = " + ArrayOf(axes), CombiningRegion(reduction, x));
  if (reduction == Reduction::kMax || reduction == Reduction::kMin) {
    result.fact.range = x.fact.range;
  }
  return result;
}

std::string ExtremeRegion(Reduction reduction, const Value& like, DType position) {
  const Value element = ScalarOf(like.dtype), index = ScalarOf(position);
  return like.builder->Region({element, index, element, index}, [&](const Values& in) {
    const Value &a = in[0], &b = in[2];
    Value ahead = reduction == Reduction::kMax ? a > b : a < b, level = Equal(a, b);
    if (IsFloat(a.dtype)) {
      const Value first = IsNan(a), second = IsNan(b);
      ahead = ahead | (first & Not(second));
      level = level | (first & second);
    }
    const Value wins = ahead | (level & (in[1] < in[3]));
    return Values{Select(wins, a, b), Select(wins, in[1], in[3])};
  });
}

Value FindExtreme(Reduction reduction, const Value& x, int axis, DType position) {
  Builder& builder = *x.builder;
  const Dims dims = Without(x.dims, {axis});
  const Value places = Iota(builder, position, x.dims, axis);
  Values found = {builder.Declare(x.dtype, dims), builder.Declare(position, dims)};
  const Values operands = {x, places, NeutralOf(reduction, x), NeutralOf(Reduction::kMin, places)};
  builder.Emit(found, "stablehlo.reduce", operands, "dimensions = " + ArrayOf({axis}),
               ExtremeRegion(reduction, x, position));
  found[1].fact = places.fact;
  return found[1];
}

}  // namespace ug::hlo
