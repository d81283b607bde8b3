#include "formats/onnx/export/movement.h"

#include <algorithm>

namespace ug::onnx::writing {
namespace {

bool IsAllZero(const Value& amounts) {
  return amounts.known && std::ranges::count(amounts.known->Ints(), 0) == amounts.shape.size();
}

// As many zeros as `sizes` has entries.
Value Origin(const Value& sizes) {
  return sizes.shape.known() ? sizes.builder->Ints(Dims(sizes.shape.size(), 0)) : sizes * 0.0;
}

}  // namespace

Value SizesOf(const Value& x, int first, int end) {
  Attributes bounds;
  if (first > 0) bounds.push_back({"start", first});
  if (end < kMaxRank) bounds.push_back({"end", end});
  if (!x.shape.ranked()) return Shaped(Emit("Shape", {x}, DType::kInt64, bounds), {kUnknown});
  const DimSpan dims = DimSpan(x.shape.dims()).subspan(first, end - first);
  if (Shape(dims).known()) return x.builder->Ints(dims);
  return Shaped(Emit("Shape", {x}, DType::kInt64, bounds), {std::ssize(dims)});
}

Value SizeAt(const Value& x, int axis) {
  return x.shape[axis] != kUnknown ? x.builder->Int(x.shape[axis]) : Entry(SizesOf(x), axis);
}

Value Extent(const Value& x, int first, int end) {
  Value extent = x.builder->Int(1);
  for (int a = first; a < end; ++a) extent = a == first ? SizeAt(x, a) : extent * SizeAt(x, a);
  return extent;
}

Value CountOf(const Value& x) {
  if (x.shape.known()) return x.builder->Int(x.shape.size());
  return Shaped(Emit("Size", {x}, DType::kInt64), {});
}

Value Joined(const Values& parts) {
  Values vectors;
  Dims known;
  int64_t length = 0;
  for (const Value& part : parts) {
    if (part.shape.size() == 0) continue;
    vectors.push_back(Flat(Convert(part, DType::kInt64)));
    length = length == kUnknown || !part.shape.known() ? kUnknown : length + part.shape.size();
    for (int64_t i = 0; part.known && i < part.known->size(); ++i) {
      known.push_back(part.known->IntAt(i));
    }
  }
  if (length == std::ssize(known)) return parts[0].builder->Ints(known);
  return Shaped(Concatenate(vectors, 0), {length});
}

Value Entry(const Value& vector, int64_t i) {
  Builder& builder = *vector.builder;
  if (!vector.known) return Shaped(Gather(vector, builder.Int(i)), {});
  return builder.Int(vector.known->IntAt(i < 0 ? i + vector.known->size() : i), vector.dtype);
}

Value Iota(const Value& count) {
  return Shaped(Emit("Range", {ScalarLike(count, 0), count, ScalarLike(count, 1)}),
                {count.known ? count.known->IntAt(0) : kUnknown});
}

Value Reshape(const Value& x, const Value& sizes) {
  const Shape shape = sizes.known ? sizes.known->Ints() : Shape::Unknown(sizes.shape.size());
  if (shape.known() && x.shape == shape) return x;
  if (shape.known() && x.small() && x.known->size() == shape.size()) {
    return x.builder->Constant(*x.known->Alias(shape));
  }
  // By default a size of 0 stands for that of the input.
  const bool may_be_zero = !sizes.known || std::ranges::count(shape.dims(), 0) > 0;
  return Shaped(Emit("Reshape", {x, sizes}, {{"allowzero", int64_t{may_be_zero}}}), shape);
}

Value Flat(const Value& x) {
  return x.shape.rank() == 1 ? x : Reshape(x, x.builder->Ints({x.shape.size()}));
}

Value Unsqueeze(const Value& x, DimSpan axes) {
  return axes.empty() ? x : Emit("Unsqueeze", {x, x.builder->Ints(axes)});
}

Value Along(const Value& vector, int axis, int rank) {
  Dims others;
  for (int a = 0; a < rank; ++a) {
    if (a != axis) others.push_back(a);
  }
  return Unsqueeze(vector, others);
}

Value Transpose(const Value& x, const Dims& order) {
  return std::ranges::is_sorted(order) ? x : Emit("Transpose", {x}, {{"perm", order}});
}

Value Broadcasted(const Value& x, const Value& sizes) {
  if (sizes.known && x.shape == Shape(sizes.known->Ints())) return x;
  return Emit("Expand", {x, sizes});
}

Value Concatenate(const Values& parts, int axis) {
  return parts.size() == 1 ? parts[0] : Emit("Concat", parts, {{"axis", axis}});
}

Value SliceAlong(const Value& x, int axis, const Value& first, const Value& end) {
  return Emit("Slice", {x, Flat(first), Flat(end), x.builder->Ints({axis})});
}

Value Pad(const Value& x, const Value& before, const Value& after, Term fill) {
  const Value amounts = Joined({before, after});
  if (IsAllZero(amounts)) return x;
  return Emit("Pad",
              {x, amounts, fill.value != nullptr ? *fill.value : ScalarLike(x, fill.number)});
}

Value Grown(const Value& x, const Value& sizes) {
  const Value lacking = sizes - SizesOf(x);
  return Pad(x, Origin(sizes), lacking);
}

Value Fitted(const Value& x, const Value& sizes) {
  const Value own = SizesOf(x), larger = Maximum(own, sizes), grown = Grown(x, larger);
  return IsAllZero(larger - sizes) ? grown : Emit("Slice", {grown, Origin(sizes), sizes});
}

Value Gather(const Value& x, const Value& indices, int axis) {
  return Emit("Gather", {x, indices}, {{"axis", axis}});
}

Value Strict(const Value& indices) {
  const Value wide = Convert(indices, DType::kInt64);
  return Select(wide < 0.0, wide - static_cast<double>(kMaxElements), wide);
}

// ONNX Runtime's ScatterND shares the updates out among threads, which race if an index repeats.
Value Scatter(Reduction reduction, const Value& x, const Value& indices, const Value& updates,
              int axis) {
  const char* const name = reduction == Reduction::kSum    ? "add"
                           : reduction == Reduction::kProd ? "mul"
                           : reduction == Reduction::kMax  ? "max"
                                                           : "min";
  return Emit("ScatterElements", {x, Broadcasted(indices, SizesOf(updates)), updates},
              {{"axis", axis}, {"reduction", name}});
}

}  // namespace ug::onnx::writing
