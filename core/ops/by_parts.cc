// The ops of other families that take complex numbers, and what each does with their parts: see
// core/context/complex.h.

#include <cmath>
#include <numbers>
#include <vector>

#include "core/context/complex.h"
#include "core/context/op_builder.h"
#include "core/ops/geometry/broadcasting.h"

namespace ug {
namespace {
namespace by_parts {

constexpr Callable<"Atan2"> Atan2;
constexpr Callable<"Cos"> Cos;
constexpr Callable<"Cosh"> Cosh;
constexpr Callable<"DivNoNan"> DivNoNan;
constexpr Callable<"IsInf"> IsInf;
constexpr Callable<"Log1p"> Log1p;
constexpr Callable<"Sin"> Sin;
constexpr Callable<"Sinh"> Sinh;

struct Parts {
  Expr re, im;
};

Parts PartsOf(const Expr& z) { return {RealPart(z), ImagPart(z)}; }

// The op itself on the real parts, and on the imaginary ones.
Parts OnEachPart(Expansion& e) {
  const Op op = Op(e.op().def()).CopyAttrs(e.op());
  std::vector<Expr> re, im;
  for (int i = 0; i < e.num_inputs(); ++i) {
    re.push_back(RealPart(e.input(i)));
    im.push_back(IsComplex(e.input(i).dtype()) ? ImagPart(e.input(i)) : e.input(i));
  }
  return {e.Apply(op, OperandsOf(re)), e.Apply(op, OperandsOf(im))};
}

// The rule of an op that is made of its results on each part.
template <OpName kJoin>
Expr Partwise(Expansion& e) {
  const auto [re, im] = OnEachPart(e);
  return Apply<kJoin>({re, im});
}

// The rule of a function that has a formula for the parts.
template <Parts (*kFormula)(const Expr& a, const Expr& b)>
Expr OfParts(Expansion& e) {
  const auto [re, im] = kFormula(RealPart(e.input(0)), ImagPart(e.input(0)));
  return FromParts(re, im);
}

Expr Converted(Expansion& e) {
  const Expr x = e.input(0);
  const DType to = e.op().Type("DstT");
  if (to == DType::kBool) return IsNonzero(x);
  Expr re = Cast(RealPart(x), PartOf(to));
  if (!IsComplex(to)) return re;
  return FromParts(re, IsComplex(x.dtype()) ? Cast(ImagPart(x), PartOf(to)) : ScalarLike(re, 0));
}

// Any product that is bilinear in real numbers. An adjoint conjugates its operand.
Expr Bilinear(Expansion& e) {
  const Op op = Op(e.op().def()).CopyAttrs(e.op());
  const auto [a, b] = PartsOf(op.Bool("adj_x") ? Conjugate(e.input(0)) : e.input(0));
  const auto [c, d] = PartsOf(op.Bool("adj_y") ? Conjugate(e.input(1)) : e.input(1));
  const Expr ac = e.Apply(op, {a, c}), bd = e.Apply(op, {b, d});
  const Expr ad = e.Apply(op, {a, d}), bc = e.Apply(op, {b, c});
  return FromParts(ac - bd, ad + bc);
}

Parts Squared(const Expr& a, const Expr& b) { return {(a - b) * (a + b), 2 * (a * b)}; }

// Smith's method: both sides are divided by the larger part of the divisor, so nothing is squared.
Expr Divided(Expansion& e) {
  const auto [a, b] = PartsOf(e.input(0));
  const auto [c, d] = PartsOf(e.input(1));
  const Expr peak = Maximum(Maximum(Abs(a), Abs(b)), Maximum(Abs(c), Abs(d)));
  const Expr scale =
      Select(Above(peak, InfoOf(a.dtype()).largest() / 2), ScalarLike(a, 0.5), ScalarLike(a, 1));
  const Expr flat = GreaterEqual(Abs(c), Abs(d));
  const Expr larger = Select(flat, c, d), smaller = Select(flat, d, c);
  const Expr ratio = DivNoNan(smaller, larger), divisor = scale * larger + scale * smaller * ratio;
  const Expr u = scale * Select(flat, a, b), v = scale * Select(flat, b, a);
  return FromParts((u + v * ratio) / divisor, Select(flat, v - u * ratio, u * ratio - v) / divisor);
}

// A part that is zero stays so where the other overflows.
Parts Polar(const Expr& radius, const Expr& angle) {
  return {MulNoNan(Cos(angle), radius), AbsorbingProduct(radius, Sin(angle))};
}

Parts Exponential(const Expr& a, const Expr& b) { return Polar(Exp(a), b); }

Parts ExponentialLessOne(const Expr& a, const Expr& b) {
  return {Apply<"Expm1">({a}) * Cos(b) - 2 * Square(Sin(0.5 * b)), Exponential(a, b).im};
}

// The modulus itself may overflow, and near 1 its logarithm would lose the smaller part.
Parts Logarithm(const Expr& a, const Expr& b) {
  const Expr larger = Maximum(Abs(a), Abs(b)), smaller = Minimum(Abs(a), Abs(b));
  const Expr ratio = DivNoNan(Select(IsInf(larger), ScalarLike(a, 0), smaller), larger);
  return {Log(larger) + 0.5 * Log1p(Square(ratio)), Atan2(b, a)};
}

Parts LogarithmOfOneMore(const Expr& a, const Expr& b) {
  const auto [far, angle] = Logarithm(1 + a, b);
  const Expr small = Below(Maximum(Abs(a), Abs(b)), 0.5);
  return {Select(small, 0.5 * Log1p(a * (2 + a) + Square(b)), far), angle};
}

// The larger part is sqrt((|a| + |z|) / 2), which does not cancel, and the two multiply to b / 2.
Parts Root(const Expr& a, const Expr& b) {
  const Expr unit =
      Select(Above(Maximum(Abs(a), Abs(b)), 1), ScalarLike(a, 0.5), ScalarLike(a, 0x1p16));
  const Expr x = Abs(a) * Square(unit), y = b * Square(unit);
  const Expr larger = Sqrt(0.5 * (x + Apply<"Hypot">({x, y}))) / unit;
  const Expr smaller = Select(IsInf(b), larger, DivNoNan(Abs(b), 2 * larger));
  const Expr left = Below(a, 0), height = Select(left, larger, smaller);
  // The sign of a zero tells the two sides of the cut apart.
  const Expr lower = Below(Atan2(b, ScalarLike(b, -1)), 0);
  return {Select(left, smaller, larger), Select(lower, -height, height)};
}

// A small whole exponent that is known multiplies, which is exact where the products are.
Expr WholePower(const Expr& x, const Expr& y) {
  constexpr double kLargest = 100;
  const Tensor* known = y.tensor()->value();
  if (known == nullptr || known->rank() != 0) return {};
  const double exponent = VisitFloat(PartOf(y.dtype()), [&]<typename T>(T /*type*/) -> double {
    return known->data<T>()[1] == 0 ? known->data<T>()[0] : NAN;
  });
  if (exponent != std::trunc(exponent) || std::abs(exponent) > kLargest) return {};
  Expr power, square = exponent < 0 ? Reciprocal(x) : x;
  for (auto bits = static_cast<int>(std::abs(exponent)); bits != 0; bits /= 2) {
    if (bits % 2 != 0) power = power ? power * square : square;
    if (bits > 1) square = Square(square);
  }
  return power ? power : OnesLike(x);
}

// exp(y * log(x)), where a zero in y outweighs the infinite logarithm of 0.
Expr Power(Expansion& e) {
  if (Expr whole = WholePower(e.input(0), e.input(1))) return whole;
  const auto [length, angle] = Logarithm(RealPart(e.input(0)), ImagPart(e.input(0)));
  const auto [c, d] = PartsOf(e.input(1));
  const auto [re, im] = Exponential(MulNoNan(length, c) - MulNoNan(angle, d),
                                    MulNoNan(length, d) + MulNoNan(angle, c));
  return FromParts(re, im);
}

Parts HyperbolicSine(const Expr& a, const Expr& b) {
  return {AbsorbingProduct(Sinh(a), Cos(b)), MulNoNan(Cosh(a), Sin(b))};
}

Parts HyperbolicCosine(const Expr& a, const Expr& b) {
  return {Cosh(a) * Cos(b), AbsorbingProduct(Sinh(a), Sin(b))};
}

// (tanh a + i tan b) / (1 + i tanh a tan b), in which nothing overflows or cancels.
Parts HyperbolicTangent(const Expr& a, const Expr& b) {
  const Expr t = Apply<"Tanh">({a}), tangent = Apply<"Tan">({b}), divisor = 1 + Square(t * tangent);
  return {t * (1 + Square(tangent)) / divisor, tangent * Apply<"_TanhSlope">({a}) / divisor};
}

// An odd circular function is its hyperbolic one with the parts swapped on both sides.
template <Parts (*kHyperbolic)(const Expr&, const Expr&)>
Parts Circular(const Expr& a, const Expr& b) {
  const auto [re, im] = kHyperbolic(b, a);
  return {im, re};
}

Parts Cosine(const Expr& a, const Expr& b) { return HyperbolicCosine(-b, a); }

Expr TanhSlope(Expansion& e) {
  const Expr z = e.input(0), decay = Exp(Select(Below(RealPart(z), 0), z + z, -(z + z)));
  return 4 * decay / Square(1 + decay);
}

Expr Close(Expansion& e) {
  const Expr x = e.input(0), y = e.input(1);
  const Expr allowed = RealPart(e.input(3)) + RealPart(e.input(2)) * Apply<"ComplexAbs">({y});
  const Expr near = LessEqual(Apply<"ComplexAbs">({x - y}), allowed);
  return LogicalOr(Equal(x, y), LogicalAnd(IsFinite(y), near));
}

template <OpName kOp>
Expr UnlessZero(Expansion& e) {
  const Expr x = e.input(0), y = e.input(1);
  return Select(IsZero(y), ScalarLike(y, 0), Apply<kOp>({x, y}));
}

void AddArithmetic(OpList& ops) {
  for (const char* name : {"AddN", "AddV2", "Cumsum", "Neg", "SelectV2", "Sub", "Sum"}) {
    ops.AlsoComplex(name, Partwise<"Complex">);
  }
  for (const char* name : {"BatchMatMulV2", "MatMul", "Mul"}) ops.AlsoComplex(name, Bilinear);
  ops.AlsoComplex("Cast", Converted);
  ops.AlsoComplex("Div", Divided);
  ops.AlsoComplex("DivNoNan", UnlessZero<"RealDiv">);
  ops.AlsoComplex("MulNoNan", UnlessZero<"Mul">);
  ops.AlsoComplex("RealDiv", Divided);
  ops.AlsoComplex("Reciprocal", [](Expansion& e) { return 1 / e.input(0); });
  ops.AlsoComplex("Square", OfParts<Squared>);
  ops.AlsoComplex("StandardDeviation", Partwise<"Hypot">);
  ops.AlsoComplex("Variance", Partwise<"AddV2">);
}

void AddFunctions(OpList& ops) {
  ops.AlsoComplex("Cos", OfParts<Cosine>);
  ops.AlsoComplex("Cosh", OfParts<HyperbolicCosine>);
  ops.AlsoComplex("Exp", OfParts<Exponential>);
  ops.AlsoComplex("Expm1", OfParts<ExponentialLessOne>);
  ops.AlsoComplex("Log", OfParts<Logarithm>);
  ops.AlsoComplex("Log10", [](Expansion& e) { return Log(e.input(0)) / std::numbers::ln10; });
  ops.AlsoComplex("Log1p", OfParts<LogarithmOfOneMore>);
  ops.AlsoComplex("Log2", [](Expansion& e) { return Log(e.input(0)) / std::numbers::ln2; });
  ops.AlsoComplex("Pow", Power);
  ops.AlsoComplex("Rsqrt", [](Expansion& e) { return Reciprocal(Sqrt(e.input(0))); });
  ops.AlsoComplex("Sin", OfParts<Circular<HyperbolicSine>>);
  ops.AlsoComplex("Sinh", OfParts<HyperbolicSine>);
  ops.AlsoComplex("Sqrt", OfParts<Root>);
  ops.AlsoComplex("Tan", OfParts<Circular<HyperbolicTangent>>);
  ops.AlsoComplex("Tanh", OfParts<HyperbolicTangent>);
  ops.AlsoComplex("_TanhSlope", TanhSlope);
}

void AddPredicates(OpList& ops) {
  for (const char* name : {"Equal", "IsFinite"}) ops.AlsoComplex(name, Partwise<"LogicalAnd">);
  for (const char* name : {"IsInf", "IsNan", "NotEqual"}) {
    ops.AlsoComplex(name, Partwise<"LogicalOr">);
  }
  ops.AlsoComplex("IsClose", Close);
}

}  // namespace by_parts
}  // namespace

void AddByPartsOps(OpList& ops) {
  by_parts::AddArithmetic(ops);
  by_parts::AddFunctions(ops);
  by_parts::AddPredicates(ops);
  // Their kernels take complex numbers, ...
  for (const char* name :
       {"Cumprod", "Prod", "ScatterNd", "TensorScatterAdd", "UnsortedSegmentSum"}) {
    ops.AlsoComplex(name);
  }
  // ... and so do the ops that these stand for.
  for (const char* name : {"Add", "Contract", "Einsum", "MatrixTrace", "Mean", "SegmentSum",
                           "TensorScatterSub", "Tensordot", "_Chain", "_Guard"}) {
    ops.AlsoComplex(name);
  }
}

}  // namespace ug
