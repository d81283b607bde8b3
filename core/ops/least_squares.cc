// Pseudo-inverses and least squares, by singular values.

#include <cmath>

#include "core/ops/geometry/matrices.h"
#include "core/ops/geometry/vectors.h"

namespace ug::linalg {
namespace {

// Singular values up to this many times RoundingLevel may be zeros that were rounded.
constexpr double kNoiseLevels = 10;

// As a share of the largest singular value.
Expr RoundingLevel(const Expr& a) {
  return InfoOf(a.dtype()).epsilon() * Cast(Maximum(SizeAt(a, -2), SizeAt(a, -1)), a.dtype());
}

// The singular values above `rcond` times the largest, and their vectors.
class TruncatedSvd {
 public:
  TruncatedSvd(const Expr& a, const Expr& rcond) {
    const std::vector<Expr> parts = ApplyN<"Svd">(3, {a});
    values_ = parts[0];
    const Expr dropped = AsRow(dropped_ = UpTo(rcond)), zero = ScalarLike(a, 0);
    u_ = Select(dropped, zero, parts[1]);
    v_over_s_ = Select(dropped, zero, parts[2]) / Select(dropped, ScalarLike(a, 1), AsRow(values_));
  }

  const Expr& values() const { return values_; }
  Expr Rank() const { return Sum(Cast(LogicalNot(dropped_), DType::kInt64), last()); }
  Expr DropsAbove(const Expr& rcond) const {
    return Apply<"Any">({LogicalAnd(dropped_, LogicalNot(UpTo(rcond))), last()});
  }
  Expr Inverse() const { return TimesAdjoint(v_over_s_, u_); }
  Expr Solve(const Expr& b) const { return Times(v_over_s_, AdjointTimes(u_, b)); }

 private:
  Expr last() const { return values_.emitter().Int(-1); }
  Expr UpTo(const Expr& rcond) const {
    return LessEqual(values_, rcond * Apply<"Max">({values_, last()}, {{"keep_dims", true}}));
  }

  Expr values_, dropped_, u_, v_over_s_;
};

// The op's `rcond`, or so many rounding levels.
Expr Cutoff(Expansion& e, double levels) {
  const double rcond = e.op().attr("rcond").kind() == AttrKind::kFloat ? e.op().Float("rcond") : -1;
  if (std::isnan(rcond)) return e.Error("rcond is NaN");
  return rcond < 0 ? levels * RoundingLevel(e.input(0)) : ScalarLike(e.input(0), rcond);
}

// The vectors have no slope where values repeat, so the inverse has a rule of its own. That holds
// only if what was dropped is zero. A matrix that has lost more is differentiated through its
// vectors, and the others put zeros through that second factorisation.
Expr DifferentiableInverse(Expansion& e, const Expr& a, const TruncatedSvd& svd) {
  Expr inverse = Apply<"_AsPseudoInverse">({a, svd.Inverse()});
  if (e.op().attr("rcond").kind() != AttrKind::kFloat || e.op().Float("rcond") < 0) return inverse;
  const Expr lossy = AsColumn(AsColumn(svd.DropsAbove(kNoiseLevels * RoundingLevel(a))));
  const TruncatedSvd again(Select(lossy, a, ScalarLike(a, 0)), Cutoff(e, 0));
  return Select(lossy, again.Inverse(), inverse);
}

// For X = pinv(A) at a constant rank:
// -X' * G * X' + (I - A * X) * G' * X * X' + X' * X * G' * (I - X * A).
Expr PullBackInverse(const Expr& a, const Expr& x, const Expr& g) {
  const Expr left = AdjointTimes(g, TimesAdjoint(x, x)),
             right = AdjointTimes(x, TimesAdjoint(x, g));
  return left - Times(a, Times(x, left)) + right - Times(right, Times(x, a)) -
         AdjointTimes(x, TimesAdjoint(g, x));
}

// The products on the way have the size of the smaller side squared.
Expr PseudoInverseGradient(Backward& b) {
  const Expr a = b.input(0), x = b.output(), g = b.upstream();
  if (NotWide(a) || !NotTall(a)) return PullBackInverse(a, x, g);
  return Adjoint(PullBackInverse(Adjoint(a), Adjoint(x), Adjoint(g)));
}

// Multiplying by the factors in turn leaves a smaller residual, so that gives the value.
Expr Solution(Expansion& e, const Expr& a, const Expr& b, const TruncatedSvd& svd) {
  const Expr x = Times(DifferentiableInverse(e, a, svd), b);
  return x + StopGradient(svd.Solve(b) - x);
}

void LeastSquares(Expansion& e) {
  if (!Accepts(e, InferLeastSquares)) return;
  const Expr a = e.input(0), b = e.input(1);
  const TruncatedSvd svd(a, Cutoff(e, 1));
  const Expr x = Solution(e, a, b, svd);
  e.Output(x);
  e.Output(Sum(Square(b - Times(a, x)), e.Int(-2)));
  e.Output(svd.Rank());
  e.Output(svd.values());
}

// The penalty is that of further rows: a multiple of the identity, against zeros.
Expr RegularizedSolve(Expansion& e) {
  const ShapeRule rule = [](Inference& s) {
    UG_RETURN_IF_ERROR(s.RequireRank(2, 0));
    return InferLeastSquares(s);
  };
  if (!Accepts(e, rule)) return e.Fail(e.status());
  Expr a = e.input(0), b = e.input(1);
  if (e.op().Bool("fast")) {
    const Expr n = SizeAt(a, -1), root = Cast(Sqrt(Reshape(e.input(2), e.Ints({}))), a.dtype());
    const Expr diagonal = Fill(Joined({BatchSizes(a, 2), n}), root);
    a = OneAboveOther(a, Apply<"DiagonalMatrix">({diagonal}));
    b = OneAboveOther(b, Fill(Joined({BatchSizes(b, 2), n, SizeAt(b, -1)}), ScalarLike(b, 0)));
  }
  return Solution(e, a, b, TruncatedSvd(a, Cutoff(e, 1)));
}

void AddPseudoInverses(OpList& ops) {
  OfMatrices(ops, "PseudoInverse",
             "The Moore-Penrose inverse of each [m,n] matrix. Singular values up to `rcond` times "
             "the largest count as 0. A negative `rcond` stands for 10 * max(m, n) * epsilon.")
      .Output("output")
      .Attribute("rcond", -1.0)
      .Composite([](Expansion& e) {
        if (!Accepts(e, CheckMatrices)) return e.Fail(e.status());
        const Expr a = e.input(0);
        return DifferentiableInverse(e, a, TruncatedSvd(a, Cutoff(e, kNoiseLevels)));
      });

  OnStacks(OfMatrices(ops, "_AsPseudoInverse",
                      "`inverse`, with the derivatives of the input's pseudo-inverse.")
               .Index("inverse", "T", kFloats))
      .Output("output")
      .Infer([](Inference& s) { return s.Output(s.spec(1)); })
      .Composite([](Expansion& e) { return e.input(1); })
      .Gradient(InputAt(0) | kOutputs, PseudoInverseGradient);

  OfMatrices(
      ops, "LeastSquares",
      "The shortest x that minimises |matrix * x - rhs|, that minimum squared for each column, "
      "and the int64 rank and the singular values of each [m,n] matrix. Those up to `rcond` "
      "times the largest count as 0. A negative `rcond` stands for max(m, n) * epsilon. The "
      "batch axes broadcast.",
      "matrix")
      .Input("rhs", kFloats)
      .Output("x")
      .Output("residuals")
      .Output("rank")
      .Output("s")
      .Attribute("rcond", -1.0)
      .Composite(LeastSquares);

  OfMatrices(ops, "MatrixSolveLs",
             "The shortest x that minimises |matrix * x - rhs|^2 + l2_regularizer * |x|^2. As in "
             "TensorFlow, the scalar l2_regularizer counts only if `fast` is set.",
             "matrix")
      .Input("rhs", kFloats)
      .Input("l2_regularizer", kFloats, "")
      .Output("output")
      .Attribute("fast", true)
      .Composite(RegularizedSolve);
}

}  // namespace
}  // namespace ug::linalg

namespace ug {

void AddLeastSquaresOps(OpList& ops) { linalg::AddPseudoInverses(ops); }

}  // namespace ug
