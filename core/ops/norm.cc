// Norms and variances that overflow or vanish only where their results do.

#include "core/context/op_builder.h"
#include "core/ops/geometry/moments.h"
#include "core/ops/geometry/vectors.h"

namespace ug {
namespace {

// The result, of what has kept the reduced axes with size 1.
Expr Reduced(Expansion& e, const Expr& kept) {
  return e.op().Bool("keep_dims") ? kept : Sum(kept, e.input(1));
}

Expr Largest(Expansion& e, const Expr& x) {
  return Apply<"Max">({x, e.input(1)}, {{"keep_dims", true}});
}

Expr Length(Expansion& e, const Expr& x) { return Sqrt(Sum(Square(x), e.input(1), true)); }

Expr EuclideanNorm(Expansion& e) {
  const Expr x = e.input(0), scale = ScaleToOrdinary(Largest(e, Abs(StopGradient(x))));
  return Reduced(e, Length(e, x * scale) / scale);
}

// In units of the element that counts most, no power overflows and not all of them vanish.
Expr PNorm(Expansion& e) {
  const Expr x = e.input(0), zero = ScalarLike(x, 0), one = ScalarLike(x, 1);
  const Expr given = RequireEqual(e, e.input(2), RankOf(e.input(2)), e.Int(0),
                                  "p must be a scalar, but its rank and a scalar's are");
  const Expr p = Require(e, given, LogicalAnd(IsFinite(given), IsNonzero(given)),
                         "p must be finite and not 0, but is", {given});
  const Expr sign = Apply<"Sign">({p}), peak = sign * Largest(e, sign * Abs(StopGradient(x)));
  const Expr unit = Select(IsFinite(peak), peak, one), vanishes = Equal(peak, zero);
  const Expr powers = Pow(Select(vanishes, one, Abs(x) / Select(vanishes, one, unit)), p);
  // Where the norm is 0 it has the kink of the Euclidean one: slope 0, and no second derivative.
  const Expr kink = Length(e, Select(LogicalAnd(vanishes, Equal(x, zero)), x, zero));
  return Reduced(e, unit * Pow(Sum(powers, e.input(1), true), 1 / p) + kink);
}

// The variance of x * moments.scale(), with the op's divisor.
Expr ScaledVariance(Expansion& e, const Moments& moments) {
  const Expr& biased = moments.scaled_variance();
  const double ddof = e.op().Float("ddof");
  if (ddof == 0) return biased;
  const Expr count = Cast(SizeOf(e.input(0)) / Maximum(SizeOf(biased), e.Int(1)), DType::kFloat64);
  return biased * Cast(count / Maximum(count - ddof, ScalarLike(count, 0)), biased.dtype());
}

OpBuilder Spread(OpList& ops, const char* name, const char* summary) {
  return ops.OverAxes(name, kFloats, summary)
      .Attribute("ddof", 0.0)
      .Wrapper("x=input, axes=reduction_indices[], keep_dims, ddof");
}

}  // namespace

void AddNormOps(OpList& ops) {
  ops.Add("L2Loss", "Half the sum of the squares of all elements.")
      .Input("t", kFloats)
      .Output("output")
      .Infer([](Inference& s) { return s.Output(s.dtype(0), {}); })
      // Halving comes first, so that only a result that is too large overflows.
      .Composite([](Expansion& e) { return 2 * Sum(Flat(Square(0.5 * e.input(0))), e.Int(0)); });

  ops.OverAxes("EuclideanNorm", kFloats,
               "sqrt(sum(x^2)) over the given axes. Its slope is 0 where it is 0.")
      .Infer([](Inference& s) { return Def<"Sum">().infer(s); })
      .Composite(EuclideanNorm);

  ops.OverAxes("PNorm", kFloats,
               "sum(|x|^p)^(1/p) over the given axes, for a scalar p that is finite and not 0. Its "
               "slope is 0 where it is 0.")
      .Input("p", kFloats)
      .Wrapper("x=input, p, axes=reduction_indices[], keep_dims")
      .Composite(PNorm);

  Spread(ops, "Variance",
         "The sum of the squared deviations from the mean over the given axes, divided by "
         "their number less ddof.")
      .Composite([](Expansion& e) {
        // Where the squares vanish the variance does too, and scaling up would lose its gradient.
        const Moments moments(e.input(0), e.input(1), 1, ScaleToOrdinary);
        return Reduced(e, ScaledVariance(e, moments) / moments.scale() / moments.scale());
      });

  Spread(ops, "StandardDeviation",
         "The square root of Variance, also where that is out of range. Its slope is 0 "
         "where it is 0.")
      .Composite([](Expansion& e) {
        const Moments moments(e.input(0), e.input(1), 0, ScaleToOrdinary);
        return Reduced(e, Sqrt(ScaledVariance(e, moments)) / moments.scale());
      });
}

}  // namespace ug
