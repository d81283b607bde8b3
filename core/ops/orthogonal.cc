// Factorisations into orthogonal matrices.
//
// A vector that the matrix does not determine, such as one of a repeated eigenvalue, has the slope
// NaN. That must not spoil a gradient that does not read the vector, so these ops are steep: see
// core/transforms/reverse/reach.h. They are so without the vectors too, which the gradient of the
// values computes: a value of 0 must not hide their slope from a second derivative.

#include <cmath>

#include "core/ops/geometry/matrices.h"
#include "core/ops/geometry/vectors.h"

namespace ug::linalg {
namespace {

// upstream * slope, but zero in the columns that no gradient of output i reaches.
Expr ChainColumns(Backward& b, int i, const Expr& upstream, const Expr& slope) {
  const Expr reached = b.reach(i)
                           ? Apply<"Any">({IsNonzero(b.reach(i)), b.Int(-2)}, {{"keep_dims", true}})
                           : b.Scalar(1, DType::kBool);
  return Apply<"_Chain">({slope, upstream, reached, b.Scalar(0, DType::kBool)}, {{"steep", true}});
}

Expr LargestMagnitude(const Expr& values) {
  return Apply<"Max">({Abs(StopGradient(values)), values.emitter().Int(-1)}, {{"keep_dims", true}});
}

// How far rounding may have moved equal values apart.
Expr Resolution(const Expr& values) {
  return 8 * InfoOf(values.dtype()).epsilon() * LargestMagnitude(values);
}

// 1 / (x[j] - x[i]) at [i,j], or the same for the squares. It is 0 on the diagonal, and NaN at a
// tie.
Expr InverseGaps(const Expr& x, bool of_squares) {
  const Expr gaps = AsRow(x) - AsColumn(x), tied = LessEqual(Abs(gaps), AsColumn(Resolution(x)));
  const Expr divisors = of_squares ? gaps * (AsRow(x) + AsColumn(x)) : gaps;
  const Expr inverses = Reciprocal(Select(tied, ScalarLike(x, 1), divisors));
  return Select(LogicalAnd(tied, LogicalNot(OnDiagonal(gaps))), ScalarLike(x, NAN),
                Select(tied, ScalarLike(x, 0), inverses));
}

Expr SumOfPresent(const Expr& x, const Expr& y) { return !x ? y : !y ? x : x + y; }

Status InferQr(Inference& s) {
  UG_RETURN_IF_ERROR(CheckMatrices(s));
  const Shape& a = s.shape(0);
  const int64_t inner = s.op().Bool("full_matrices") ? a[-2] : DiagonalLength(a);
  UG_RETURN_IF_ERROR(s.Output(s.dtype(0), WithCore(a, {a[-2], inner})));
  return s.Output(s.dtype(0), WithCore(a, {inner, a[-1]}));
}

// For a square R it is (gQ + Q * M) * inverse(R'), where M mirrors R * gR' - gQ' * Q. The further
// columns of a wide matrix are in R as Q' * A. Those of a full Q only stay orthogonal to the first,
// which determines them if there is but one.
Expr QrGradient(Backward& b) {
  const Expr a = b.input(), k = DiagonalLength(a), all_q = b.output(0), q = FirstColumns(all_q, k);
  const Expr all_gq = b.UpstreamOrZeros(0),
             gr = Apply<"Triu">({FirstRows(b.UpstreamOrZeros(1), k)});
  Expr gq = FirstColumns(all_gq, k), undetermined;
  if (b.upstream(0) && b.op().Bool("full_matrices") && !NotTall(a)) {
    gq = gq - Times(LaterColumns(all_q, k), AdjointTimes(LaterColumns(all_gq, k), q));
    const Expr further = GreaterEqual(Minimum(RowIndices(all_q), ColumnIndices(all_q)), k);
    const Expr slope = Select(LogicalAnd(further, LogicalNot(OnDiagonal(all_q))),
                              ScalarLike(a, NAN), ScalarLike(a, 0));
    undetermined =
        Sum(ChainColumns(b, 0, AdjointTimes(all_q, all_gq), slope), b.Ints({-2, -1}), true);
  }
  if (!NotWide(a)) gq = gq + TimesAdjoint(LaterColumns(a, k), LaterColumns(gr, k));
  const Expr r = FirstColumns(FirstRows(b.output(1), k), k);
  const Expr m = MirroredLower(TimesAdjoint(r, FirstColumns(gr, k)) - AdjointTimes(gq, q));
  const Expr first = Adjoint(SolveUpper(r, Adjoint(gq + Times(q, m))));
  return SumOfPresent(NotWide(a) ? first : SideBySide(first, Times(q, LaterColumns(gr, k))),
                      undetermined);
}

Status InferEigen(Inference& s) {
  InferredOutputs square;
  Inference check(s.op(), s.inputs(), square);
  UG_RETURN_IF_ERROR(InferSquare(check));
  const Shape& a = square[0].spec.shape;
  UG_RETURN_IF_ERROR(s.Output(s.dtype(0), WithCore(a, {a[-1]})));
  return s.Output(s.dtype(0), WithCore(a, {a[-1], s.op().Bool("compute_v") ? a[-1] : 0}));
}

// The symmetric matrix gets V * (diag(ge) + InverseGaps * (V' * gV)) * V'.
Expr EigenGradient(Backward& b) {
  const bool has_vectors = b.op().Bool("compute_v");
  const Expr ge = b.upstream(0), gv = has_vectors ? b.upstream(1) : Expr();
  if (!ge && !gv) return {};
  const Expr v = has_vectors ? b.output(1) : ApplyN<"SelfAdjointEigV2">(2, {b.input()})[1];
  const Expr turns =
      gv ? Times(v, ChainColumns(b, 1, AdjointTimes(v, gv), InverseGaps(b.output(0), false))) : gv;
  const Expr whole = TimesAdjoint(SumOfPresent(ge ? v * AsRow(ge) : ge, turns), v);
  return LowerGradient(whole + Adjoint(whole));
}

Status InferSvd(Inference& s) {
  UG_RETURN_IF_ERROR(CheckMatrices(s));
  const Shape& a = s.shape(0);
  UG_RETURN_IF_ERROR(s.Output(s.dtype(0), WithCore(a, {DiagonalLength(a)})));
  for (const int64_t size : {a[-2], a[-1]}) {
    const int64_t vectors = s.op().Bool("full_matrices") ? size : DiagonalLength(a);
    UG_RETURN_IF_ERROR(
        s.Output(s.dtype(0), WithCore(a, {size, s.op().Bool("compute_uv") ? vectors : 0})));
  }
  return OkStatus();
}

// What the gradient of U, output i, puts in front of V'; and likewise for V. It is
// U * (M + M') * S with M = InverseGaps * (U' * gU), and for a tall U also the part of gU outside
// its span, over S. The further columns of a full U count as having the value 0.
Expr PullBackVectors(Backward& b, int i) {
  if (!b.upstream(i)) return {};
  const Expr u = b.output(i), inside = AdjointTimes(u, b.upstream(i)), one = ScalarLike(u, 1);
  const Expr largest = LargestMagnitude(b.output(0)),
             unit = Select(Above(largest, 0), largest, one);
  const Expr s = b.output(0) / unit;
  const Expr m = ChainColumns(b, i, inside, InverseGaps(Extended(s, SizeAt(u, -1), 0), true));
  const Expr k = SizeAt(s, -1);
  Expr sum = Times(u, FirstColumns(m + Adjoint(m), k) * AsRow(s));
  if (b.op().Bool("full_matrices") && (k.Ints() != Dims{u.shape()[-1]})) {
    // This is 0, or NaN where further columns can turn among themselves.
    sum = sum + Sum(LaterRows(LaterColumns(m, k), k), b.Ints({-2, -1}), /*keep_dims=*/true);
  }
  if (!b.op().Bool("full_matrices") && !NotTall(u)) {
    const Expr vanishes = LessEqual(s, Resolution(s));
    const Expr inverse = Select(vanishes, ScalarLike(s, NAN), Reciprocal(Select(vanishes, one, s)));
    const Expr slope = Select(Less(SizeAt(u, -1), SizeAt(u, -2)), inverse, ScalarLike(s, 0));
    sum = sum + ChainColumns(b, i, b.upstream(i) - Times(u, inside), AsRow(slope));
  }
  return sum / AsColumn(unit);
}

Expr SvdGradient(Backward& b) {
  const Expr gs = b.upstream(0);
  if (!b.op().Bool("compute_uv")) {
    if (!gs) return {};
    const std::vector<Expr> thin = ApplyN<"Svd">(3, {b.input()});
    return TimesAdjoint(thin[1] * AsRow(gs), thin[2]);
  }
  const Expr k = DiagonalLength(b.input());
  const Expr u = FirstColumns(b.output(1), k), v = FirstColumns(b.output(2), k);
  const Expr left = SumOfPresent(gs ? u * AsRow(gs) : gs, PullBackVectors(b, 1));
  const Expr right = PullBackVectors(b, 2);
  return SumOfPresent(left ? TimesAdjoint(left, v) : left, right ? TimesAdjoint(u, right) : right);
}

void AddOrthogonalFactors(OpList& ops) {
  OnStacks(OfMatrices(ops, "Qr",
                      "Each [m,n] matrix as q * r, where q has orthonormal columns and r is upper "
                      "triangular. q has min(m, n) columns, or with `full_matrices` m."))
      .Output("q")
      .Output("r")
      .Attribute("full_matrices", false)
      .Infer(InferQr)
      .Gradient(kInputs | kOutputs, QrGradient)
      .Steep([](const Bounds& b) { return b.op().Bool("full_matrices"); });

  OnStacks(OfMatrices(ops, "SelfAdjointEigV2",
                      "The ascending eigenvalues e of the symmetric matrix that has input's lower "
                      "triangle, and its eigenvectors as the columns of v, each with its largest "
                      "element positive. Without `compute_v`, v has no columns."))
      .Output("e")
      .Output("v")
      .Attribute("compute_v", true)
      .Infer(InferEigen)
      .Gradient(kInputs | kOutputs, EigenGradient)
      .Steep([](const Bounds& /*b*/) { return true; });

  OnStacks(OfMatrices(ops, "Svd",
                      "Each [m,n] matrix as u * diag(s) * v', with s descending and the largest "
                      "element of each of its columns of v positive. u and v have min(m, n) "
                      "orthonormal columns, with `full_matrices` m and n, and without `compute_uv` "
                      "none."))
      .Output("s")
      .Output("u")
      .Output("v")
      .Attribute("compute_uv", true)
      .Attribute("full_matrices", false)
      .Infer(InferSvd)
      .Gradient(kInputs | kOutputs, SvdGradient)
      .Steep([](const Bounds& /*b*/) { return true; });
}

}  // namespace
}  // namespace ug::linalg

namespace ug {

void AddOrthogonalOps(OpList& ops) { linalg::AddOrthogonalFactors(ops); }

}  // namespace ug
