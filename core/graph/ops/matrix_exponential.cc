// The exponential of a matrix, by scaling and squaring. It is here because the squaring is a loop.

#include "core/graph/control_flow.h"
#include "core/ops/geometry/matrices.h"
#include "core/ops/geometry/vectors.h"

namespace ug::linalg {
namespace {

// Up to this 1-norm, the Pade approximant and its derivative are exact to float64's rounding.
constexpr int kPadeDegree = 9;
constexpr double kPadeRadius = 1.75;

// p(A) / p(-A), from the even and the odd terms of p.
Expr Pade(const Expr& a) {
  const Expr square = Times(a, a);
  Expr power = square, even = IdentityLike(a), odd = 0.5 * even;
  double coefficient = 0.5;
  for (int j = 2; j <= kPadeDegree; ++j) {
    coefficient *= (kPadeDegree - j + 1.0) / (j * (2 * kPadeDegree - j + 1));
    if (j % 2 == 0 && j > 2) power = Times(power, square);
    Expr& sum = j % 2 == 0 ? even : odd;
    sum = sum + coefficient * power;
  }
  odd = Times(a, odd);
  return Apply<"MatrixSolve">({even - odd, even + odd});
}

// The loop's variables are the matrices, and how often each is still to be squared.
Status AnyUnsquared(Context& context, Inputs variables, Outputs& results) {
  Emitter e(context);
  results.push_back(Apply<"Any">({Flat(Above({e, variables[1]}, 0)), e.Int(0)}).ref());
  return e.status();
}

Status SquareOnce(Context& context, Inputs variables, Outputs& results) {
  Emitter e(context);
  const Expr x(e, variables[0]), left(e, variables[1]);
  results.push_back(Select(Above(left, 0), Times(x, x), x).ref());
  results.push_back((left - 1).ref());
  return e.status();
}

void Exponential(Expansion& e) {
  if (!Accepts(e, InferSquare)) return;
  const Expr a = e.input(0);
  const Expr norm =
      Apply<"Max">({Sum(Abs(StopGradient(a)), e.Int(-2), true), e.Int(-1)}, {{"keep_dims", true}});
  const Expr doublings =
      Apply<"Ceil">({Apply<"Log2">({Maximum(norm / kPadeRadius, ScalarLike(a, 1))})});
  const Expr halvings = Select(IsFinite(doublings), doublings, ScalarLike(a, 0));
  const Expr root = Pade(a * Pow(ScalarLike(a, 0.5), halvings));
  Outputs results;
  if (e.ok() && e.Check(While(e.context(), AnyUnsquared, SquareOnce,
                              {root.tensor(), halvings.tensor()}, {}, results))) {
    e.Output({e, std::move(results[0])});
  }
}

}  // namespace
}  // namespace ug::linalg

namespace ug {

void AddMatrixExponentialOps(OpList& ops) {
  linalg::OfMatrices(ops, "MatrixExponential", "I + A + A^2 / 2 + ... for each square matrix A.")
      .Output("output")
      .Composite(linalg::Exponential);
}

}  // namespace ug
