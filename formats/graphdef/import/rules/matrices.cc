// What graphs with linear algebra need beside our ops of the same names.

#include "core/ops/geometry/matrices.h"

#include "core/ops/geometry/vectors.h"
#include "formats/graphdef/import/translation.h"

namespace ug::graphdef {
namespace {

// Input 0, for an op whose later versions name a band of diagonals in input i.
Expr OnMainDiagonal(Translation& t, int i) {
  if (t.num_inputs() <= i) return t.input(0);
  return t.Require(t.input(0), IsZero(t.input(i)), "only the main diagonal is supported, but k is",
                   {t.input(i)});
}

Expr MatrixDiag(Translation& t) {
  const Expr x = OnMainDiagonal(t, 1);
  if (t.num_inputs() == 1) return Apply<"DiagonalMatrix">({x});
  const Expr length = Element(Apply<"Shape">({x}), -1),
             sizes = Apply<"Pack">({t.input(2), t.input(3)});
  const Expr square = Apply<"DiagonalMatrix">(
      {t.Require(x, LogicalOr(Below(sizes, 0), Equal(sizes, length)),
                 "only square matrices are supported, but num_rows and num_cols are", {sizes})});
  return Select(linalg::OnDiagonal(square), square, t.input(4));
}

Expr MatrixSetDiag(Translation& t) {
  const Expr a = OnMainDiagonal(t, 2);
  const Expr diagonal = linalg::Extended(t.input(1), SizeAt(a, -1), 0);
  return Select(linalg::OnDiagonal(a), linalg::AsRow(diagonal), a);
}

}  // namespace

void AddMatrixRules(Rules& rules) {
  rules.Add("Cholesky", [](Translation& t) {
    return Apply<"Cholesky">({Apply<"_SymmetricGradient">({t.input()})});
  });
  rules.Add("MatrixDiag MatrixDiagV2 MatrixDiagV3", MatrixDiag);
  rules.Add("MatrixDiagPart MatrixDiagPartV2 MatrixDiagPartV3",
            [](Translation& t) { return Apply<"Diagonal">({OnMainDiagonal(t, 1)}); });
  rules.Add("MatrixSetDiag MatrixSetDiagV2 MatrixSetDiagV3", MatrixSetDiag);
}

}  // namespace ug::graphdef
