// Arithmetic, rounding and conversion.

#include <algorithm>
#include <cmath>

#include "core/context/op_builder.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/sizes.h"

namespace ug {
namespace {

constexpr Callable<"DivNoNan"> DivNoNan;

Expr Upstream(Backward& b) { return b.upstream(); }

Status InferAddN(Inference& s) {
  if (s.dtype(0) != DType::kVariant) return s.Output(s.dtype(0), CommonShapeOfList(s));
  TensorSpec sum = s.spec(0);
  for (int i = 1; i < s.num_inputs(); ++i) sum = Relax(sum, s.spec(i));
  return s.Output(std::move(sum));
}

Interval SquareOf(Interval x) { return Magnitude(x) * Magnitude(x); }

// An even function has no derivative but 0 at 0, whatever is made of it. That keeps the gradient of
// a distance finite where the distance is 0.
Expr EvenChain(Backward& b, const Expr& slope) {
  if (!MayHoldZero(slope)) return Chain(b.upstream(), slope);
  return b.ChainUnless(IsZero(slope), slope);
}

// Where y is 0 and has a finite derivative, that of x * y is x * y', whatever x's own is. So such a
// factor's zeros are exact, as a constant's are, and they stop what comes from above too.
Expr FactorGradient(Backward& b, int other) {
  const Expr factor = b.input(other);
  const bool masks = !b.tracked(other) || (b.smooth(other) && !b.smooth(1 - other));
  return masks && MayHoldZero(factor) ? AbsorbingProduct(b.upstream(), factor)
                                      : Chain(b.upstream(), factor);
}

void MulGradients(Backward& b) {
  if (b.same_inputs()) return b.Add(0, EvenChain(b, b.input() + b.input()));
  const bool broadcasts = b.output().rank() != 0;
  for (int i = 0; i < 2; ++i) {
    if (!b.wants(i)) continue;
    b.Add(i, broadcasts ? SumLike(FactorGradient(b, 1 - i), b.input(i)) : FactorGradient(b, 1 - i));
  }
}

void AddSumsAndProducts(OpList& ops) {
  ops.Binary("AddV2", kNumbers, "x + y.")
      .Commutative()
      .Gradient(kNothing, Upstream, Upstream)
      .Routes(Routing::kMoves)
      .Bounded([](const Bounds& b) { return b.input(0) + b.input(1); });

  ops.Binary("Add", kNumbers, "The older name of AddV2.")
      .Composite([](Expansion& e) { return e.input(0) + e.input(1); })
      .Wrapper("-");

  ops.Add("AddN", "The sum of one or more tensors of the same shape, or of tensor lists.")
      .InputList("inputs", kNumbers | DType::kVariant)
      .Output("sum")
      .Infer(InferAddN)
      .Gradients(kNothing,
                 [](Backward& b) {
                   for (int i = 0; i < b.num_inputs(); ++i) b.Add(i, b.upstream());
                 })
      .Routes(Routing::kMoves)
      .Linear()
      .Stacked({0});

  ops.Binary("Sub", kNumbers, "x - y.")
      .Gradients(kNothing,
                 [](Backward& b) {
                   if (b.wants(0)) b.Add(0, SumLike(b.upstream(), b.input(0)));
                   if (b.wants(1)) b.Add(1, -SumLike(b.upstream(), b.input(1)));
                 })
      .Routes(Routing::kMoves)
      .Bounded([](const Bounds& b) { return b.input(0) + -b.input(1); });

  ops.Unary("Neg", kSigned, "-x.")
      .Gradient(kNothing, [](Backward& b) { return -b.upstream(); })
      .Routes(Routing::kMoves)
      .Bounded([](const Bounds& b) { return -b.input(0); });

  ops.Binary("Mul", kNumbers, "x * y.")
      .Commutative()
      .Gradients(kInputs, MulGradients)
      .Reach([](Backward& b, int i) {
        return b.smooth(1 - i) ? Masked(b.reach(), b.input(1 - i)) : b.reach();
      })
      .Bounded([](const Bounds& b) {
        return b.same_inputs() ? SquareOf(b.input(0)) : b.input(0) * b.input(1);
      });

  // This is the chain rule differentiated. What reaches a branch that was not taken may be NaN by
  // now, and the zero that cut the branch off must cut that off too.
  ops.Binary("MulNoNan", kFloats, "x * y, but 0 wherever y is 0, even if x is infinite or NaN.")
      .Gradient(
          kInputs, [](Backward& b) { return AbsorbingProduct(b.upstream(), b.input(1)); },
          [](Backward& b) { return Chain(b.upstream(), b.input(0)); })
      .Reach([](Backward& b, int i) { return i == 0 ? Masked(b.reach(), b.input(1)) : b.reach(); });

  ops.Unary("Square", kNumbers, "x * x.")
      .Gradient(kInputs, [](Backward& b) { return EvenChain(b, b.input() + b.input()); })
      .Bounded([](const Bounds& b) { return SquareOf(b.input(0)); });

  ops.Binary("SquaredDifference", kNumbers, "(x - y)^2.")
      .Gradients(kInputs,
                 [](Backward& b) {
                   const Expr gradient = EvenChain(b, 2 * (b.input(0) - b.input(1)));
                   if (b.wants(0)) b.Add(0, SumLike(gradient, b.input(0)));
                   if (b.wants(1)) b.Add(1, -SumLike(gradient, b.input(1)));
                 })
      .Bounded([](const Bounds& b) { return SquareOf(b.input(0) + -b.input(1)); });
}

// A quotient of integers is piecewise constant, so nothing flows through it.
Expr DividendGradient(Backward& b) {
  return IsInexact(b.output().dtype()) ? Chain(b.upstream(), Reciprocal(b.input(1))) : Expr();
}

// Where a constant dividend is 0, the quotient does not depend on the divisor.
bool MayBeMasked(Backward& b) {
  return !b.tracked(0) && MayHoldZero(b.input(0)) && MayHoldZero(b.output());
}

Expr IsMasked(Backward& b) { return LogicalAnd(IsZero(b.output()), IsFinite(b.input(1))); }

Expr DivisorGradient(Backward& b) {
  if (!IsInexact(b.output().dtype())) return {};
  const Expr slope = b.output() / -b.input(1);
  if (!MayBeMasked(b)) return Chain(b.upstream(), slope);
  return b.ChainUnless(IsMasked(b), slope);
}

Expr QuotientReach(Backward& b, int i) {
  if (i == 0 || !MayBeMasked(b)) return b.reach();
  return Masked(b.reach(), Cast(LogicalNot(IsMasked(b)), b.output().dtype()));
}

OpBuilder Quotient(OpBuilder op) {
  return op.Bounded([](const Bounds& b) { return b.input(0) * Inverse(b.input(1)); })
      .Steep([](const Bounds& b) {
        return b.tracked(1) &&
               (!b.input(1).AwayFromZero() || (b.eager() && !b.output().Within(1e18)));
      });
}

void AddQuotients(OpList& ops) {
  Quotient(ops.Binary("RealDiv", kFloats, "x / y."))
      .Gradient(InputAt(1) | kOutputs, DividendGradient, DivisorGradient)
      .Reach(QuotientReach);

  Quotient(ops.Binary("Div", kNumbers,
                      "x / y. Integers round towards zero, and dividing one by zero is an error."))
      .Partial(kIntegers)
      .Gradient(InputAt(1) | kOutputs, DividendGradient, DivisorGradient)
      .Reach(QuotientReach);

  Quotient(ops.Binary("DivNoNan", kFloats, "x / y, but 0 wherever y is 0."))
      .Gradient(
          InputAt(1) | kOutputs,
          [](Backward& b) {
            return Chain(b.upstream(), DivNoNan(ScalarLike(b.output(), 1), b.input(1)));
          },
          [](Backward& b) { return Chain(b.upstream(), DivNoNan(b.output(), -b.input(1))); })
      .Reach([](Backward& b, int /*i*/) { return Masked(b.reach(), b.input(1)); });

  ops.Unary("Reciprocal", kFloats, "1 / x.")
      .Gradient(kOutputs, [](Backward& b) { return Chain(b.upstream(), -Square(b.output())); })
      .Bounded([](const Bounds& b) { return Inverse(b.input(0)); })
      .Steep([](const Bounds& b) { return !b.output().Within(1e18); });

  ops.Binary("FloorDiv", kNumbers, "x / y, rounded down. Dividing an integer by zero is an error.")
      .Partial(kIntegers)
      .NotDifferentiable();

  ops.Binary("FloorMod", kNumbers, "The remainder of FloorDiv, which has the sign of y.")
      .Partial(kIntegers)
      .Gradient(kInputs | kOutputs, Upstream, [](Backward& b) {
        // FloorDiv rounds x / y first, so it may count one y more than the remainder has lost.
        const Expr count = (b.input(0) - b.output()) / b.input(1);
        return Chain(b.upstream(), -(IsFloat(count.dtype()) ? Apply<"Round">({count}) : count));
      });
}

// y * x^(y-1), which for y = 0 is 0 even at x = 0.
Expr BaseGradient(Backward& b) {
  const Expr x = b.input(0), y = b.input(1);
  if (!IsInexact(x.dtype())) return b.upstream() * y * Pow(x, Maximum(y - 1, ScalarLike(y, 0)));
  const Expr slope = MulNoNan(Pow(x, y - 1), y);
  if (IsComplex(x.dtype()) || !MayHoldZero(slope)) return Chain(b.upstream(), slope);
  const Expr even = IsZero(FloorMod(y, ScalarLike(y, 2)));  // See EvenChain.
  return b.ChainUnless(LogicalAnd(even, IsZero(slope)), slope);
}

Interval PowerBounds(const Bounds& b) {
  const Interval y = b.input(1);
  if (y.low == 2 && y.high == 2) return SquareOf(b.input(0));
  return b.input(0).low >= 0 ? Interval{.low = 0} : Interval();
}

// At 0 for an exponent under 1, and where it overflows as Exp does.
bool PowerIsSteep(const Bounds& b) {
  if (b.tracked(1) && !b.output().Within(1e30)) return true;
  return b.input(1).low < 1 && !b.input(0).AwayFromZero();
}

// x^y * log x where x has a logarithm, and 0 elsewhere.
Expr ExponentGradient(Backward& b) {
  const Expr x = b.input(0);
  if (!IsInexact(x.dtype())) return {};
  const Expr outside = IsComplex(x.dtype()) ? IsZero(x) : LessEqual(x, ScalarLike(x, 0));
  const Expr log = Log(Select(outside, ScalarLike(x, 1), x));
  return Chain(b.upstream(), MulNoNan(b.output(), log));
}

Interval RootBounds(const Bounds& b) {
  const Interval x = b.input(0);
  return {std::sqrt(std::max(x.low, 0.0)), std::sqrt(std::max(x.high, 0.0))};
}

void AddPowers(OpList& ops) {
  ops.Binary("Pow", kNumbers,
             "x to the power y. A negative power of an integer is an error, and y has a zero "
             "gradient wherever x is not positive.")
      .Partial(kIntegers)
      .Gradient(kInputs | kOutputs, BaseGradient, ExponentGradient)
      .Reach([](Backward& b, int i) {
        return i == 0 && !b.tracked(1) ? Masked(b.reach(), b.input(1)) : b.reach();
      })
      .Bounded(PowerBounds)
      .Steep(PowerIsSteep);

  ops.Unary("Sqrt", kFloats, "The square root.")
      .Gradient(kOutputs, [](Backward& b) { return Chain(b.upstream(), 0.5 / b.output()); })
      .Bounded(RootBounds)
      .Steep([](const Bounds& b) { return !b.output().AwayFromZero(); });

  ops.Unary("Rsqrt", kFloats, "1 / sqrt(x).")
      .Gradient(
          kOutputs,
          [](Backward& b) { return Chain(b.upstream(), -0.5 * b.output() * Square(b.output())); })
      .Bounded([](const Bounds& b) { return Inverse(RootBounds(b)); })
      .Steep([](const Bounds& b) { return !b.output().Within(1e12); });
}

// The upstream gradient goes to the first input where it was chosen, and elsewhere to the second.
void RouteToChosen(Backward& b, const Expr& first_chosen) {
  const Expr zero = ScalarLike(b.upstream(), 0);
  if (b.wants(0)) b.Add(0, SumLike(Select(first_chosen, b.upstream(), zero), b.input(0)));
  if (b.wants(1)) b.Add(1, SumLike(Select(first_chosen, zero, b.upstream()), b.input(1)));
}

Status InferClip(Inference& s) {
  for (const int i : {1, 2}) {
    if (s.shape(i).rank() != 0 && !Unify(s.shape(0), s.shape(i))) {
      return s.Error(s.name(i), " must be a scalar or have the shape of t, ", s.shape(0),
                     ", but is ", s.shape(i));
    }
  }
  return SameAsInput(s);
}

Expr Clip(Expansion& e) {
  const Expr t = e.input(0);
  const auto bound = [&](int i) {
    Expr x = e.input(i);
    if (x.rank() == 0) return x;
    if (x.shape().ranked()) return IfSameSizes(x, ShapeOf(x), ShapeOf(t));
    // All of t's sizes, or none if the bound turns out to be a scalar.
    const Expr count = Minimum(RankOf(x), e.Ints({1})) * RankOf(t);
    return IfSameSizes(x, ShapeOf(x), Slice(ShapeOf(t), e.Ints({0}), count));
  };
  const Expr lowest = bound(1), highest = bound(2);
  return Maximum(Minimum(t, highest), lowest);
}

void AddPiecewise(OpList& ops) {
  ops.Unary("Abs", kSigned, "|x|. Its slope at 0 is 0.")
      .Gradient(kInputs, [](Backward& b) { return EvenChain(b, Apply<"Sign">({b.input()})); })
      .Bounded([](const Bounds& b) { return Magnitude(b.input(0)); });

  ops.Unary("Sign", kSigned, "-1, 0 or 1 as x is negative, zero or positive.").NotDifferentiable();
  ops.Unary("Floor", kFloats, "The largest whole number that is at most x.").NotDifferentiable();
  ops.Unary("Ceil", kFloats, "The smallest whole number that is at least x.").NotDifferentiable();
  ops.Unary("Round", kSigned, "The nearest whole number; halves go to the even one.")
      .NotDifferentiable();

  ops.Binary("Maximum", kNumbers, "The larger of x and y, or NaN. At a tie x gets the gradient.")
      .Gradients(kInputs,
                 [](Backward& b) { RouteToChosen(b, GreaterEqual(b.input(0), b.input(1))); })
      .Routes(Routing::kSelects)
      .Bounded([](const Bounds& b) {
        return Interval{std::max(b.input(0).low, b.input(1).low),
                        std::max(b.input(0).high, b.input(1).high)};
      });

  ops.Binary("Minimum", kNumbers, "The smaller of x and y, or NaN. At a tie x gets the gradient.")
      .Gradients(kInputs, [](Backward& b) { RouteToChosen(b, LessEqual(b.input(0), b.input(1))); })
      .Routes(Routing::kSelects)
      .Bounded([](const Bounds& b) {
        return Interval{std::min(b.input(0).low, b.input(1).low),
                        std::min(b.input(0).high, b.input(1).high)};
      });

  ops.Add("ClipByValue", "Limits t to a range. Each bound is a scalar or has the shape of t.")
      .Input("t", kNumbers)
      .Input("clip_value_min", kNumbers)
      .Input("clip_value_max", kNumbers)
      .Output("output")
      .Infer(InferClip)
      .Composite(Clip);
}

Status InferCast(Inference& s) {
  const DType to = s.op().Type("DstT");
  if (IsFloat(s.dtype(0)) && IsFloat(to) && InfoOf(to).digits < InfoOf(s.dtype(0)).digits &&
      s.op().Bool("Truncate")) {
    return s.Error("Truncate is not supported: ", s.dtype(0), " is rounded to the nearest ", to);
  }
  // A shape that is partly known stays so in the other index type.
  if (const Tensor* sizes = s.inputs()[0]->partial_value(); sizes && kIndices.contains(to)) {
    return s.OutputSizes(to, sizes->shape(), sizes->Ints());
  }
  return s.Output(to, s.shape(0));
}

}  // namespace

void AddArithmeticOps(OpList& ops) {
  AddSumsAndProducts(ops);
  AddQuotients(ops);
  AddPowers(ops);
  AddPiecewise(ops);

  ops.Add("Cast",
          "Converts to DstT. A float becomes an integer by rounding towards zero and saturating, "
          "and NaN becomes 0. A complex number becomes a real one by dropping its imaginary part. "
          "Gradients flow only between floats and complex numbers.")
      .Input("x", kDense, "SrcT")
      .Output("y")
      .Attribute("DstT", AttrKind::kType)
      .OneOf(kDense)
      .Attribute("Truncate", false)
      .Wrapper("x, dtype=DstT")
      .Infer(InferCast)
      .Elementwise()
      .Gradient(kNothing,
                [](Backward& b) {
                  const DType from = b.input().dtype();
                  return IsInexact(from) ? Cast(b.upstream(), from) : Expr();
                })
      .Routes(Routing::kMoves)
      .Bounded([](const Bounds& b) {
        const DType to = b.op().Type("DstT");
        return Interval{RoundTo(to, b.input(0).low), RoundTo(to, b.input(0).high)};
      })
      .Linear();
}

}  // namespace ug
