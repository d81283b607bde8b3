#include "core/ops/batching/operands.h"

#include <numeric>

#include "core/ops/geometry/sizes.h"

namespace ug {

Expr BehindBatch(const Expr& axes) {
  std::optional<Dims> known = axes.Ints();
  if (!known) return Select(Below(axes, 0), axes, axes + 1);
  for (int64_t& axis : *known) axis += axis >= 0 ? 1 : 0;
  return axes.emitter().Ints(*known, axes.shape(), axes.dtype());
}

Expr Prepended(int64_t first, const Expr& vector) {
  Emitter& e = vector.emitter();
  const std::optional<Dims> known = vector.Ints();
  if (known) return e.Ints(Join({first}, *known), vector.dtype());
  return Apply<"ConcatV2">({e.Ints({first}, vector.dtype()), vector, e.Int(0)});
}

Expr MovedAxis(const Expr& x, int rank, int from, int to) {
  if (from == to) return x;
  Dims order(rank);
  std::iota(order.begin(), order.end(), 0);
  order.erase(order.begin() + from);
  order.insert(order.begin() + to, from);
  return Transpose(x, x.emitter().Ints(order));
}

bool AnyBatched(const Batching& b, int first, int last) {
  for (int i = first; i <= last; ++i) {
    if (b.batched(i)) return true;
  }
  return false;
}

}  // namespace ug
