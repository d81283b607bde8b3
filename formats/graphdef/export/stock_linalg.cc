#include "formats/graphdef/export/stock_linalg.h"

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
  e.Output(linalg::SideBySide(linalg::FirstColumns(lu[0], k), further));
  return lu[1];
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
