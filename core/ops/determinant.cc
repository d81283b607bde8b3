// Determinants. One is a polynomial, so its derivatives of every order exist at a singular matrix
// too, where the usual formulas with an inverse fail, and near which they cancel.

#include <utility>
#include <vector>

#include "core/ops/geometry/matrices.h"
#include "core/ops/geometry/sizes.h"
#include "core/ops/geometry/vectors.h"

namespace ug::linalg {
namespace {

constexpr Callable<"_CofactorsSlope"> CofactorsSlope;

Expr OverMatrices(const Expr& x) { return x.emitter().Ints({-2, -1}); }
Expr ProductOfEach(const Expr& x) { return Apply<"Prod">({x, x.emitter().Int(-1)}); }
Expr AsMatrices(const Expr& scalars) { return AsColumn(AsColumn(scalars)); }

template <int kOutputCount>
Status InferDeterminant(Inference& s) {
  InferredOutputs unused;
  Inference square(s.op(), s.inputs(), unused);
  UG_RETURN_IF_ERROR(InferSquare(square));
  return s.OutputCopies(kOutputCount, {s.dtype(0), WithCore(s.shape(0), {})});
}

// The determinant is their product.
struct Pivots {
  Expr values;
  Expr sign;  // Of the permutation: -1 for each pair that is out of order.
};

// The elements of [n,n] matrices, row by row, each with the shape of the batch. Formulas in them
// fuse, and have a matrix in each lane of a vector.
std::vector<Expr> ElementsOf(const Expr& a, int n) {
  const Expr rows = Reshape(a, Joined({BatchSizes(a, 2), a.emitter().Int(int64_t{n} * n)}));
  return ApplyN<"Unpack">(n * n, {rows}, {{"num", n * n}, {"axis", -1}});
}

// Elimination with partial pivoting, as Lu does it.
Pivots PivotsByElements(const Expr& matrices, int n) {
  std::vector<Expr> a = ElementsOf(matrices, n), pivots;
  const Expr one = ScalarLike(matrices, 1);
  Expr sign = one;
  for (int j = 0; j < n; ++j) {
    const Expr& pivot = a[j * n + j];
    for (int i = j + 1; i < n; ++i) {
      const Expr exchanges = Greater(Abs(a[i * n + j]), Abs(pivot));
      sign = Select(exchanges, -sign, sign);
      for (int k = j; k < n; ++k) {
        Expr &upper = a[j * n + k], &lower = a[i * n + k];
        lower = Select(exchanges, std::exchange(upper, Select(exchanges, lower, upper)), lower);
      }
    }
    pivots.push_back(pivot);
    for (int i = j + 1; i < n; ++i) {
      const Expr factor = a[i * n + j] / Select(Equal(pivot, ScalarLike(one, 0)), one, pivot);
      for (int k = j + 1; k < n; ++k) a[i * n + k] = a[i * n + k] - factor * a[j * n + k];
    }
  }
  return {Apply<"Pack">(pivots, {{"axis", -1}}), sign};
}

Pivots PivotsOf(Expansion& e) {
  // Enough small matrices to repay an op for each step of the elimination.
  constexpr int64_t kLargest = 4, kFewest = 64;
  if (const Expr x = e.input(0); x.spec().is_static() && !kNarrowFloats.contains(x.dtype())) {
    const int64_t n = x.shape()[-1];
    if (n > 1 && n <= kLargest && x.shape().size() >= kFewest * n * n) {
      return PivotsByElements(x, static_cast<int>(n));
    }
  }
  const Expr a = RequireEqual(e, e.input(0), SizeAt(e.input(0), -2), SizeAt(e.input(0), -1),
                              "input must hold square matrices, but their sizes are");
  const std::vector<Expr> lu = ApplyN<"Lu">(2, {a});
  const Expr swapped = LogicalAnd(BelowDiagonal(a), Less(AsColumn(lu[1]), AsRow(lu[1])));
  return {Apply<"Diagonal">({lu[0]}),
          Apply<"Prod">({Select(swapped, ScalarLike(a, -1), ScalarLike(a, 1)), OverMatrices(a)})};
}

// Up to three rows the polynomial is short, and fuses with what is around it.
Expr CofactorsOf(const Expr& a) {
  const int64_t n = a.shape()[-1];
  if (n == 1) return OnesLike(a);
  if (n != 2 && n != 3) return Apply<"_Cofactors">({a});
  const std::vector<Expr> x = ElementsOf(a, static_cast<int>(n));
  std::vector<Expr> cofactors;
  for (int64_t i = 0; i < n; ++i) {
    for (int64_t j = 0; j < n; ++j) {
      const auto later = [&](int rows, int columns) {
        return x[(i + rows) % n * n + (j + columns) % n];
      };
      cofactors.push_back(n == 3   ? later(1, 1) * later(2, 2) - later(1, 2) * later(2, 1)
                          : i == j ? later(1, 1)
                                   : -later(1, 1));
    }
  }
  return ReshapeLike(Apply<"Pack">(cofactors, {{"axis", -1}}), a);
}

// With A = U * S * V', the cofactors of A are those of S between U and V', times det(U * V').
class SingularBasis {
 public:
  explicit SingularBasis(const Expr& a) : parts_(ApplyN<"Svd">(3, {a})) {}

  Expr values() const { return parts_[0]; }
  Expr Into(const Expr& x) const { return AdjointTimes(parts_[1], Times(x, parts_[2])); }
  Expr CofactorsFrom(const Expr& x) const {
    const Expr turn = Apply<"MatrixDeterminant">({TimesAdjoint(parts_[1], parts_[2])});
    return AsMatrices(Apply<"Sign">({turn})) * Times(parts_[1], TimesAdjoint(x, parts_[2]));
  }

 private:
  std::vector<Expr> parts_;
};

// For each element, the product of the others in its row.
Expr ProductsOfOthers(const Expr& x) {
  const Expr last = x.emitter().Int(-1);
  return Apply<"Cumprod">({x, last}, {{"exclusive", true}}) *
         Apply<"Cumprod">({x, last}, {{"exclusive", true}, {"reverse", true}});
}

Expr CofactorsBySvd(Expansion& e) {
  const SingularBasis basis(e.input(0));
  return basis.CofactorsFrom(Apply<"DiagonalMatrix">({ProductsOfOthers(basis.values())}));
}

// With P[i,j] the product of all singular values but i and j, a change F of S changes cofactor
// [i,j] by -P[i,j] * F[j,i], and [i,i] by the sum of P[i,j] * F[j,j].
Expr SlopeBySvd(Expansion& e) {
  const SingularBasis basis(e.input(0));
  const Expr f = basis.Into(e.input(1)), diagonal = OnDiagonal(f);
  const Expr others = ProductsOfOthers(Select(diagonal, ScalarLike(f, 1), AsRow(basis.values())));
  const Expr p = Select(diagonal, ScalarLike(f, 0), others);
  return basis.CofactorsFrom(
      Select(diagonal, Times(p, AsColumn(Apply<"Diagonal">({f}))), -p * Adjoint(f)));
}

// A determinant's slope along G is the sum of the determinants that have one row replaced by G's.
// So a third derivative is a sum of second ones, which costs n^4. G is scaled to the size of A.
Expr ThirdDerivative(Backward& b) {
  const Expr a = b.input(0), zero = ScalarLike(a, 0), one = ScalarLike(a, 1);
  const auto size = [&](const Expr& x) {
    const Expr largest = Apply<"Max">({Abs(StopGradient(x)), OverMatrices(x)});
    return AsMatrices(Select(Above(largest, 0), largest, one));
  };
  const auto for_each_row = [&](const Expr& x) { return ExpandDims(x, b.Int(-3)); };
  const Expr scale = size(a) / size(b.input(1)), replaced = AsColumn(OnDiagonal(a));
  const Expr slopes =
      CofactorsSlope(Select(replaced, for_each_row(b.input(1) * scale), for_each_row(a)),
                     Select(replaced, zero, for_each_row(b.upstream())));
  return Sum(Select(replaced, zero, slopes), b.Int(-3)) / scale;
}

// The slope is NaN at a singular matrix, and only an exact zero may stop that.
Expr LogDeterminantGradient(Backward& b) {
  if (!b.upstream(1)) return {};
  const Expr slope = Apply<"MatrixInverse">({b.input()}, {{"adjoint", true}});
  const Expr reached = b.reach(1) ? AsMatrices(IsNonzero(b.reach(1))) : b.Scalar(1, DType::kBool);
  return Apply<"_Chain">({slope, AsMatrices(b.upstream(1)), reached, b.Scalar(0, DType::kBool)},
                         {{"steep", true}});
}

void AddDeterminants(OpList& ops) {
  OnStacks(OfMatrices(ops, "MatrixDeterminant",
                      "The determinant of each matrix. Its derivatives of every order hold at a "
                      "singular one."))
      .Output("output")
      .Infer(InferDeterminant<1>)
      .Composite([](Expansion& e) {
        const Pivots pivots = PivotsOf(e);
        return pivots.sign * ProductOfEach(pivots.values);
      })
      .Gradient(kInputs, [](Backward& b) {
        return Chain(AsMatrices(b.upstream()), CofactorsOf(b.input()));
      });

  OnStacks(OfMatrices(ops, "LogMatrixDeterminant",
                      "The sign of each determinant and the logarithm of its magnitude, which do "
                      "not overflow. They are 0 and minus infinity for a singular matrix."))
      .Output("sign")
      .Output("log_abs_determinant")
      .Infer(InferDeterminant<2>)
      .Composite([](Expansion& e) {
        const Pivots pivots = PivotsOf(e);
        e.Output(pivots.sign * ProductOfEach(Apply<"Sign">({pivots.values})));
        e.Output(Sum(Log(Abs(pivots.values)), e.Int(-1)));
      })
      .Gradient(kInputs, LogDeterminantGradient)
      .Steep([](const Bounds& /*b*/) { return true; });

  OnStacks(OfMatrices(ops, "_Cofactors", "The gradient of the determinant."))
      .Output("output")
      .Infer(InferSquare)
      .Composite(CofactorsBySvd)
      .Gradient(kInputs, [](Backward& b) { return CofactorsSlope(b.input(), b.upstream()); });

  OnStacks(OfMatrices(ops, "_CofactorsSlope", "The determinant's Hessian times a direction.")
               .Input("direction", kFloats))
      .Output("output")
      .Infer([](Inference& s) {
        UG_RETURN_IF_ERROR(CommonShape(s).status());
        return InferSquare(s);
      })
      .Composite(SlopeBySvd)
      .Gradient(kInputs, ThirdDerivative,
                [](Backward& b) { return CofactorsSlope(b.input(0), b.upstream()); });
}

}  // namespace
}  // namespace ug::linalg

namespace ug {

void AddDeterminantOps(OpList& ops) { linalg::AddDeterminants(ops); }

}  // namespace ug
