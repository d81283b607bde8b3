#include "formats/graphdef/export/stock_linalg.h"

#include <bit>
#include <utility>

#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/matrices.h"
#include "core/ops/geometry/vectors.h"

namespace ug::graphdef {
namespace {

// For each column, the sign of its largest element.
Expr ColumnSigns(const Expr& v) {
  const Expr down = v.emitter().Int(-2);
  return Select(Below(Apply<"Max">({v, down}) + Apply<"Min">({v, down}), 0), ScalarLike(v, -1),
                ScalarLike(v, 1));
}

// Matrices with as many rows as an axis of `a` is long, and no columns.
Expr NoVectors(const Expr& a, int axis) {
  return Fill(Joined({linalg::BatchSizes(a, 2), SizeAt(a, axis), a.emitter().Int(0)}),
              ScalarLike(a, 0));
}

// An output of an op that is emitted as it is, for use in ops that are rewritten.
std::vector<Expr> StockOutputs(Rewriting& e, const Expr& input, int count) {
  std::vector<Expr> outputs = e.as_is().ApplyN(e.Unnamed(), {input}, count);
  for (Expr& output : outputs) output = Expr(e, std::move(output).ref());
  return outputs;
}

// The order in which the rows are after the exchanges for the first k pivots of `order`, and where
// each of them is in `order`. A later position gets what its own row has displaced as a pivot, or
// what that has, and so on. Each gather doubles the steps that have been followed.
std::pair<Expr, Expr> AfterFirstPivots(const Expr& order, const Expr& k, const Expr& positions) {
  const auto gather = [](const Expr& x, const Expr& indices) {
    return Apply<"GatherV2">({x, indices, x.emitter().Int(-1)}, {{"batch_dims", -1}});
  };
  const Expr steps = Apply<"ArgSort">({order});
  Expr displaced = Select(Less(steps, k), steps, positions);
  const uint64_t most = k.Ints().value_or(Dims{1 << 24}).front();
  for (int i = std::bit_width(most); i > 0; --i) displaced = gather(displaced, displaced);
  const Expr rows = Select(Less(positions, k), Cast(order, DType::kInt64), displaced);
  return {Cast(rows, order.dtype()), gather(steps, rows)};
}

}  // namespace

bool BatchesMayDiffer(Rewriting& e) {
  const Shape batch = linalg::WithCore(e.input(0).shape(), {});
  return !batch.known() || batch != linalg::WithCore(e.input(1).shape(), {});
}

// Further columns change none of the first ones' factors. Those that fill up a tall matrix are
// drawn, so that TensorFlow meets no zero pivot in them.
Expr LuOfSquare(Rewriting& e) {
  const Expr a = e.input(0);
  if (linalg::NotTall(a) && linalg::NotWide(a)) return {};
  const Expr m = SizeAt(a, -2), k = linalg::DiagonalLength(a);
  const Expr filling = Apply<"StatelessRandomUniform">(
      {Joined({linalg::BatchSizes(a, 2), m, m - k}), e.Ints({1, 2})}, {{"dtype", a.dtype()}});
  std::vector<Expr> lu =
      StockOutputs(e, linalg::SideBySide(linalg::FirstColumns(a, k), filling), 2);
  const Expr further = linalg::SolveLower(linalg::WithUnitDiagonal(lu[0]),
                                          linalg::PermutedRows(linalg::LaterColumns(a, k), lu[1]));
  const Expr factors = linalg::SideBySide(linalg::FirstColumns(lu[0], k), further);
  if (linalg::NotTall(a)) {
    e.Output(factors);
    return lu[1];
  }
  const auto [order, places] = AfterFirstPivots(lu[1], k, Iota(m));
  e.Output(linalg::PermutedRows(factors, places));
  return order;
}

Expr OrientedEigenvectors(Rewriting& e) {
  const std::vector<Expr> parts = StockOutputs(e, e.input(0), 2);
  e.Output(parts[0]);
  if (!e.op().Bool("compute_v")) return NoVectors(e.input(0), -1);
  return parts[1] * linalg::AsRow(ColumnSigns(parts[1]));
}

Expr OrientedSingularVectors(Rewriting& e) {
  const Expr a = e.input(0);
  const std::vector<Expr> parts = StockOutputs(e, a, 3);
  e.Output(parts[0]);
  if (!e.op().Bool("compute_uv")) {
    e.Output(NoVectors(a, -2));
    return NoVectors(a, -1);
  }
  const Expr signs = ColumnSigns(linalg::FirstColumns(parts[2], linalg::DiagonalLength(a)));
  const auto oriented = [&](const Expr& vectors) {
    return vectors * linalg::AsRow(linalg::Extended(signs, SizeAt(vectors, -1), 1));
  };
  e.Output(oriented(parts[1]));
  return oriented(parts[2]);
}

}  // namespace ug::graphdef
