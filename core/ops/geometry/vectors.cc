#include "core/ops/geometry/vectors.h"

#include <algorithm>

#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/sizes.h"

namespace ug {
namespace {

std::optional<int64_t> Known(const Expr& scalar) {
  const std::optional<Dims> value = scalar.Ints();
  if (!value || value->empty()) return std::nullopt;
  return value->front();
}

bool HasAxis(const Expr& x, int64_t axis) {
  const int rank = x.shape().ranked() ? x.rank() : kMaxRank;
  return -rank <= axis && axis < rank;
}

bool ChangesNothing(const Expr& order) {
  const std::optional<Dims> axes = order.Ints();
  return axes && std::ranges::is_sorted(*axes);
}

// The named axes get keys below and above those of the others, and all are then sorted by key.
Expr OrderAtRunTime(Expansion& e, const Expr& x, const Dims& named, int64_t num_first) {
  const int64_t count = std::ssize(named);
  const Expr rank = RankOf(x), given = e.Ints(named);
  const Expr axes = Select(Less(given, e.Int(0)), given + rank, given);
  const Expr column = Reshape(axes, e.Ints({count, 1}));
  const Expr once = Equal(Sum(Cast(Equal(column, axes), DType::kInt64), e.Int(0)), e.Int(1));
  Dims keys(count);
  for (int64_t i = 0; i < count; ++i) keys[i] = i < num_first ? i - num_first : kMaxRank + i;
  const Expr places = Require(
      e, column, LogicalAnd(once, Within(axes, 0, rank - 1)),
      "the axes must be distinct ones of the tensor, but they and its rank are", {given, rank});
  return ApplyN<"TopKV2">(
      2, {-Apply<"TensorScatterUpdate">({Iota(rank), places, e.Ints(keys)}), rank})[1];
}

}  // namespace

Expr IntsAs(const Expr& values, DType dtype) {
  if (values.dtype() == dtype) return values;
  const std::optional<Dims> known = values.Ints();
  return known ? values.emitter().Ints(*known, values.shape(), dtype) : Cast(values, dtype);
}

Expr Plus(const Expr& scalar, int64_t amount) {
  const std::optional<int64_t> known = Known(scalar);
  return known ? scalar.emitter().Int(*known + amount) : scalar + scalar.emitter().Int(amount);
}

Expr FrontAxis(const Expr& x, const Expr& axis) {
  const std::optional<int64_t> known = Known(axis);
  if (!known) return Apply<"FloorMod">({Cast(axis, DType::kInt64), RankOf(x)});
  return *known < 0 ? Plus(RankOf(x), *known) : x.emitter().Int(*known);
}

Expr Extent(const Expr& x, const Expr& begin, const Expr& end) {
  Emitter& e = x.emitter();
  const std::optional<int64_t> first = Known(begin);
  const std::optional<int64_t> last = Known(end);
  if (first && last && *last <= x.rank()) {
    const int64_t size = Product(DimSpan(x.shape().dims()).subspan(*first, *last - *first));
    if (size != kUnknown) return e.Int(size);
  }
  const Expr sizes =
      Apply<"StridedSlice">({ShapeOf(x), Vector({begin}), Vector({end}), e.Ints({1})});
  return Apply<"Prod">({sizes, e.Int(0)});
}

Expr Vector(const std::vector<Expr>& scalars) {
  Dims values;
  for (const Expr& scalar : scalars) {
    const std::optional<int64_t> known = Known(scalar);
    if (!known) return Apply<"Pack">(scalars);
    values.push_back(*known);
  }
  return scalars.front().emitter().Ints(values);
}

std::vector<Expr> Entries(const Expr& sizes, int count) {
  const std::optional<Dims> known = sizes.Ints();
  if (!known || known->size() != count) {
    return ApplyN<"Unpack">(count, {Cast(sizes, DType::kInt64)}, {{"num", count}});
  }
  std::vector<Expr> entries;
  entries.reserve(count);
  for (const int64_t size : *known) entries.push_back(sizes.emitter().Int(size));
  return entries;
}

Expr Flat(const Expr& x) { return x.rank() == 1 ? x : Reshape(x, x.emitter().Ints({-1})); }

Expr Element(const Expr& vector, int64_t i) {
  Emitter& e = vector.emitter();
  return Apply<"StridedSlice">({vector, e.Ints({i}), e.Ints({i + 1}), e.Ints({1})},
                               {{"shrink_axis_mask", 1}});
}

Expr Before(const Expr& vector, const Expr& end) {
  return Slice(vector, vector.emitter().Ints({0}), Vector({end}));
}

Expr From(const Expr& vector, const Expr& first) {
  return Slice(vector, Vector({first}), vector.emitter().Ints({-1}));
}

Expr Joined(const std::vector<Expr>& parts) {
  std::vector<Expr> operands;
  for (const Expr& part : parts) {
    const Expr wide = Cast(part, DType::kInt64);
    operands.push_back(part.rank() == 0 ? Apply<"Pack">({wide}) : wide);
  }
  if (operands.size() == 1) return operands[0];
  operands.push_back(parts[0].emitter().Int(0));
  return Apply<"ConcatV2">(operands);
}

Expr SizeAt(const Expr& x, int64_t axis) {
  const bool known = HasAxis(x, axis) && x.shape()[axis] != kUnknown;
  return known ? x.emitter().Int(x.shape()[axis]) : Element(ShapeOf(x), axis);
}

Expr SizeAt(Expansion& e, const Expr& x, int64_t axis) {
  return HasAxis(x, axis) ? SizeAt(x, axis)
                          : e.Error("a tensor of shape ", x.shape(), " has no axis ", axis);
}

int64_t FixedLength(Expansion& e, int i) {
  const Shape& shape = e.input(i).shape();
  const int64_t length = shape.rank() == 0 ? 1 : shape[0];
  if (length != kUnknown) return length;
  e.Fail(absl::UnimplementedError(Message(e.op().type(), ": the length of ",
                                          e.op().def().inputs[i].name,
                                          " must not depend on the elements of a tensor")));
  return 0;
}

Expr AxisOrder(Expansion& e, const Expr& x, DimSpan first, DimSpan last) {
  Dims named = Join(first, last);
  const auto refuse = [&] {
    return e.Error(Join(first, last), " are not distinct axes of a tensor of shape ", x.shape());
  };
  if (!std::ranges::all_of(named, [&](int64_t axis) { return HasAxis(x, axis); })) return refuse();
  if (!x.shape().ranked()) return OrderAtRunTime(e, x, named, std::ssize(first));
  for (int64_t& axis : named) axis = WrapAxis(axis, x.rank());
  Dims others;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (std::ranges::count(named, axis) == 0) others.push_back(axis);
  }
  if (named.size() + others.size() != x.rank()) return refuse();
  return e.Ints(Join(DimSpan(named).first(first.size()), others, DimSpan(named).last(last.size())));
}

Expr Permuted(const Expr& x, const Expr& order) {
  return ChangesNothing(order) ? x : Transpose(x, order);
}

Expr Unpermuted(const Expr& x, const Expr& order) {
  return ChangesNothing(order) ? x : Transpose(x, Apply<"InvertPermutation">({order}));
}

Expr Within(const Expr& x, double low, const Expr& high) {
  return LogicalAnd(LessEqual(ScalarLike(x, low), x), LessEqual(x, high));
}

Expr Require(Expansion& e, const Expr& value, const Expr& conditions, const std::string& complaint,
             const std::vector<Expr>& shown) {
  std::vector<Expr> operands = {value, conditions};
  operands.insert(operands.end(), shown.begin(), shown.end());
  return Apply<"_Require">(operands, {{"message", Message(e.op().type(), ": ", complaint)}});
}

Expr RequireEqual(Expansion& e, const Expr& value, const Expr& a, const Expr& b,
                  const char* complaint) {
  const std::optional<Dims> first = a.Ints(), second = b.Ints();
  if (!first || !second) return Require(e, value, Equal(a, b), complaint, {a, b});
  if (first == second) return value;
  if (a.rank() == 0) return e.Error(complaint, " ", first->front(), " and ", second->front());
  return e.Error(complaint, " ", *first, " and ", *second);
}

}  // namespace ug
