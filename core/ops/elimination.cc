// Triangular factors, and the solutions and inverses that come of them.

#include "core/ops/batching/rules.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/matrices.h"
#include "core/ops/geometry/sizes.h"
#include "core/ops/geometry/vectors.h"

namespace ug::linalg {
namespace {

constexpr Callable<"Tril"> Tril;
constexpr Callable<"Triu"> Triu;

// a * b', summed down to the shape of `like`. A matrix that the whole batch shares gets one long
// product, not a sum of many short ones.
Expr SummedOuterProducts(const Expr& a, const Expr& b, const Expr& like) {
  if (like.rank() != 2 || a.rank() <= 2 || like.shape()[0] <= 0) {
    return SumLike(TimesAdjoint(a, b), like);
  }
  const Expr rows = a.emitter().Ints({-1, like.shape()[0]});
  return AdjointTimes(Reshape(Adjoint(a), rows), Reshape(Adjoint(b), rows));
}

// A matrix that has no result gives NaN. No slope vanishes at NaN, so if all of its upstream
// gradient is zero, a selection has dropped it, and it must pass back zeros. That needs no reach.
Expr DroppedMatrices(Backward& b) {
  return IsZero(Sum(Abs(StopGradient(b.upstream())), b.Ints({-2, -1}), /*keep_dims=*/true));
}

// For a gradient that is linear in the upstream one, whose derivatives this leaves as they are.
Expr ZeroIf(const Expr& dropped, const Expr& gradient) {
  const Expr always = gradient.emitter().Scalar(1, DType::kBool);
  return Apply<"_Chain">({ScalarLike(gradient, 1), gradient, always, dropped});
}

// For A * x = b and the upstream g, b's gradient y solves A' * y = g, and A's is -y * x'.
void SolveGradients(Backward& b) {
  const Op& op = b.op();
  const bool adjoint = op.Bool("adjoint");
  const Expr a = b.input(0), dropped = DroppedMatrices(b);
  const Expr y = ZeroIf(
      dropped, b.Apply(Op(op.def()).CopyAttrs(op).Set("adjoint", !adjoint), {a, b.upstream()}));
  if (b.wants(1)) b.Add(1, SumLike(y, b.input(1)));
  if (!b.wants(0)) return;
  const Expr rejected = LogicalAnd(dropped, Apply<"IsNan">({b.output()}));
  const Expr x = Select(rejected, ScalarLike(a, 0), b.output());
  const Expr whole = adjoint ? SummedOuterProducts(x, -y, a) : SummedOuterProducts(-y, x, a);
  b.Add(0, op.Is("MatrixSolve") ? whole : op.Bool("lower") ? Tril(whole) : Triu(whole));
}

// The symmetric gradient is inverse(L') * M * inverse(L) / 2, where M mirrors L' * g.
Expr PullBackCholesky(const Expr& l, const Expr& g) {
  const Expr half = SolveLower(l, MirroredLower(AdjointTimes(l, Tril(g))), /*adjoint=*/true);
  return LowerGradient(SolveLower(l, Adjoint(half), /*adjoint=*/true));
}

// The kernel needs a sixth of the formula's arithmetic, but a compiler can unroll only the formula.
Expr CholeskyGradient(Backward& b) {
  constexpr int64_t kMostUnrolled = int64_t{12} * 12;
  const Expr l = b.output();
  const bool small = l.shape().known() && l.shape().size() <= kMostUnrolled;
  return ZeroIf(DroppedMatrices(b), small ? PullBackCholesky(l, b.upstream())
                                          : Apply<"_CholeskyGrad">({l, b.upstream()}));
}

Status InferLu(Inference& s) {
  UG_RETURN_IF_ERROR(CheckMatrices(s));
  const DType index = s.op().Type("output_idx_type");
  if (index == DType::kInt32 && s.shape(0)[-2] > INT32_MAX) {
    return s.Error("input ", s.shape(0), " has too many rows for int32");
  }
  UG_RETURN_IF_ERROR(SameAsInput(s));
  return s.Output(index, WithCore(s.shape(0), {s.shape(0)[-2]}));
}

// Whether row i of the factors is row j of the matrix, at [i,j].
Expr PermutationMask(const Expr& order) {
  return Equal(AsColumn(order), Cast(Iota(SizeAt(order, -1)), order.dtype()));
}

Expr UnpermutedRows(const Expr& a, const Expr& order) {
  const Expr mask = PermutationMask(order), zero = a.emitter().Int(0);
  return PermutedRows(a, Sum(Select(mask, RowIndices(mask), zero), a.emitter().Int(-2)));
}

// For square factors: inverse(L') * F * inverse(U'), where F is L' * g below the diagonal and
// g * U' elsewhere.
Expr PullBackLu(const Expr& lu, const Expr& g) {
  const Expr l = WithUnitDiagonal(Tril(lu));
  const Expr f = Select(BelowDiagonal(lu), AdjointTimes(l, g), TimesAdjoint(g, Triu(lu)));
  return SolveLower(l, Adjoint(SolveUpper(lu, Adjoint(f))), /*adjoint=*/true);
}

// Beside its leading square, a wide matrix has inverse(L) * A in U, and a tall one has
// A * inverse(U) in L.
Expr LuGradient(Backward& b) {
  const Expr lu = b.output(0), order = b.output(1), g = b.upstream(0), k = DiagonalLength(lu);
  if (NotTall(lu) && NotWide(lu)) return UnpermutedRows(PullBackLu(lu, g), order);
  const auto corner = [&](const Expr& x) { return FirstColumns(FirstRows(x, k), k); };
  const auto right = [&](const Expr& x) { return LaterColumns(FirstRows(x, k), k); };
  const auto below = [&](const Expr& x) { return LaterRows(FirstColumns(x, k), k); };
  const Expr square = corner(lu);
  const Expr for_right = SolveLower(WithUnitDiagonal(square), right(g), /*adjoint=*/true);
  const Expr for_below = Adjoint(SolveUpper(square, Adjoint(below(g))));
  const Expr for_square =
      corner(g) - Select(BelowDiagonal(square), TimesAdjoint(for_right, right(lu)),
                         AdjointTimes(below(lu), for_below));
  return UnpermutedRows(OneAboveOther(SideBySide(PullBackLu(square, for_square), for_right),
                                      ReshapeLike(for_below, LaterRows(g, k))),
                        order);
}

void LuFactors(Expansion& e) {
  if (!Accepts(e, CheckMatrices)) return;
  const std::vector<Expr> factors = ApplyN<"Lu">(2, {e.input(0)});
  const Expr &lu = factors[0], k = DiagonalLength(lu);
  e.Output(Cast(Adjoint(PermutationMask(factors[1])), lu.dtype()));
  e.Output(WithUnitDiagonal(Tril(FirstColumns(lu, k))));
  e.Output(Triu(FirstRows(lu, k)));
}

Expr SolveByLu(Expansion& e) {
  const std::vector<Expr> factors = ApplyN<"Lu">(2, {e.input(0)});
  const Expr &u = factors[0], &order = factors[1], l = WithUnitDiagonal(u);
  if (e.op().Bool("adjoint")) {
    return UnpermutedRows(SolveLower(l, SolveUpper(u, e.input(1), true), true), order);
  }
  const Expr rhs = RequireEqual(e, e.input(1), SizeAt(u, -2), SizeAt(e.input(1), -2),
                                "the numbers of rows differ: those of matrix and rhs are");
  return SolveUpper(u, SolveLower(l, PermutedRows(rhs, order)));
}

Expr InverseByLu(Expansion& e) {
  const std::vector<Expr> factors = ApplyN<"Lu">(2, {e.input(0)});
  const Expr &u = factors[0], permutation = Cast(PermutationMask(factors[1]), u.dtype());
  const Expr inverse = SolveUpper(u, SolveLower(WithUnitDiagonal(u), permutation));
  return e.op().Bool("adjoint") ? Adjoint(inverse) : inverse;
}

Expr InverseGradient(Backward& b) {
  const Expr y = b.output(), g = b.upstream();
  return ZeroIf(DroppedMatrices(b), b.op().Bool("adjoint") ? -Times(y, AdjointTimes(g, y))
                                                           : -AdjointTimes(y, TimesAdjoint(g, y)));
}

void AddTriangularOps(OpList& ops) {
  OnStacks(
      OfMatrices(ops, "MatrixTriangularSolve",
                 "Solves matrix * x = rhs, or with `adjoint` matrix' * x = rhs, and reads only "
                 "the lower or upper triangle. The batch axes broadcast. A zero on a matrix's "
                 "diagonal makes all of its x NaN.",
                 "matrix")
          .Input("rhs", kFloats))
      .Output("output")
      .Attribute("lower", true)
      .Attribute("adjoint", false)
      .Infer(InferSolve)
      .Gradients(InputAt(0) | kOutputs, SolveGradients)
      .BatchedBy(BatchSolve);

  OnStacks(OfMatrices(ops, "Cholesky",
                      "The lower triangular L for which L * L' is the symmetric matrix that has "
                      "input's lower triangle. If that is not positive definite, all of L's "
                      "triangle is NaN."))
      .Output("output")
      .Infer(InferSquare)
      .Gradient(kOutputs, CholeskyGradient);

  OnStacks(OfMatrices(ops, "_CholeskyGrad", "The gradient of Cholesky, given its result.", "l")
               .Input("grad", kFloats))
      .Output("output")
      .Infer([](Inference& s) {
        UG_RETURN_IF_ERROR(CommonShape(s).status());
        return InferSquare(s);
      })
      .Composite([](Expansion& e) { return PullBackCholesky(e.input(0), e.input(1)); });

  OnStacks(OfMatrices(ops, "_SymmetricGradient",
                      "Identity that passes back the symmetric part of a gradient, as TensorFlow's "
                      "Cholesky does."))
      .Output("output")
      .Infer(InferSquare)
      .Composite([](Expansion& e) { return e.input(0); })
      .Gradient(kNothing, [](Backward& b) { return 0.5 * (b.upstream() + Adjoint(b.upstream())); });
}

void AddLuOps(OpList& ops) {
  OnStacks(
      OfMatrices(ops, "Lu",
                 "Gaussian elimination with partial pivoting, of matrices of any shape and "
                 "rank. `lu` holds U, and below its diagonal L, whose own diagonal is ones. Row "
                 "i of L * U is row p[i] of the input."))
      .Output("lu")
      .Output("p")
      .Attribute("output_idx_type", DType::kInt32)
      .OneOf(kIndices)
      .Infer(InferLu)
      .Gradient(kOutputs, LuGradient);

  OfMatrices(
      ops, "LuFactors",
      "Lu as three matrices whose product is the input: a permutation, a lower triangle with "
      "ones on its diagonal, and an upper triangle.")
      .Output("p")
      .Output("l")
      .Output("u")
      .Composite(LuFactors);

  OnStacks(
      OfMatrices(ops, "MatrixSolve",
                 "Solves matrix * x = rhs, or with `adjoint` matrix' * x = rhs. The batch axes "
                 "broadcast. A matrix that has a zero pivot makes all of its x NaN.",
                 "matrix")
          .Input("rhs", kFloats))
      .Output("output")
      .Attribute("adjoint", false)
      .Infer(InferSolve)
      .Composite(SolveByLu)
      .Gradients(InputAt(0) | kOutputs, SolveGradients)
      .BatchedBy(BatchSolve);

  OnStacks(
      OfMatrices(ops, "MatrixInverse",
                 "The inverse of each matrix, or with `adjoint` of its transpose. It is NaN for "
                 "one that has a zero pivot."))
      .Output("output")
      .Attribute("adjoint", false)
      .Infer(InferSquare)
      .Composite(InverseByLu)
      .Gradient(kOutputs, InverseGradient);
}

}  // namespace
}  // namespace ug::linalg

namespace ug {

void AddEliminationOps(OpList& ops) {
  linalg::AddTriangularOps(ops);
  linalg::AddLuOps(ops);
}

}  // namespace ug
