#include "core/ops/geometry/extents.h"

#include "core/ops/geometry/sizes.h"

namespace ug {
namespace {

std::optional<int64_t> Known(const Expr& scalar) {
  const std::optional<Dims> value = scalar.Ints();
  if (!value || value->empty()) return std::nullopt;
  return value->front();
}

}  // namespace

Expr IntsAs(const Expr& values, DType dtype) {
  if (values.dtype() == dtype) return values;
  const std::optional<Dims> known = values.Ints();
  return known ? values.emitter().Ints(*known, values.shape(), dtype) : Cast(values, dtype);
}

Expr ShapeAs(const Expr& x, DType dtype) {
  if (x.shape().known()) return x.emitter().Ints(x.shape().dims(), dtype);
  return Apply<"Shape">({x}, {{"out_type", dtype}});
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

}  // namespace ug
