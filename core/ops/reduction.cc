// Reductions over any set of axes, and the positions of extremes.

#include "core/context/op_builder.h"
#include "core/ops/batching/rules.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/reduced_axes.h"

namespace ug {
namespace {

// The axes arrive at run time, so at most the rank is known, and the sizes that are 1 either way.
StatusOr<Shape> ReduceOverUnknownAxes(Inference& s) {
  const Shape& input = s.shape(0);
  const int64_t count = s.shape(1).size();
  if (count > input.rank()) return s.Error(count, " axes are too many for input ", input);
  if (!s.op().Bool("keep_dims")) {
    return Shape::Unknown(count == kUnknown ? kUnknown : input.rank() - count);
  }
  Dims dims = input.dims();
  for (int64_t& dim : dims) dim = dim == 1 ? 1 : kUnknown;
  return Shape(std::move(dims));
}

Status InferReduction(Inference& s) {
  UG_RETURN_IF_ERROR(s.RequireRank(1, 0, 1));
  const Shape& input = s.shape(0);
  if (!input.ranked()) return SameAsInput(s);
  const std::optional<Dims> axes = s.Ints(1);
  if (!axes) return s.Output(s.dtype(0), ReduceOverUnknownAxes(s));
  for (const int64_t axis : *axes) UG_RETURN_IF_ERROR(s.Axis(axis, input.rank()).status());
  const AxisSet reduced = AxisSetOf(*axes, input.rank());
  if (reduced.count() != axes->size()) {
    return s.Error("reduction_indices names an axis of ", input, " twice: ", *axes);
  }
  return s.Output(s.dtype(0), ReducedShape(input, reduced, s.op().Bool("keep_dims")));
}

// A bool for each axis of `x`: whether `axes` names it.
Expr ReducedMask(const Expr& x, const Expr& axes) {
  Emitter& e = x.emitter();
  const Expr rank = RankOf(x);
  const Expr named = Reshape(Cast(axes, DType::kInt64), e.Ints({-1, 1}));
  const Expr from_front = Select(Less(named, e.Int(0)), named + rank, named);
  return Apply<"Any">({Equal(from_front, Iota(rank)), e.Int(0)});
}

// Makes a tensor of the output's shape broadcast against the input.
Expr Unreduce(Backward& b, const Expr& reduced) {
  if (reduced.rank() == 0 || b.op().Bool("keep_dims")) return reduced;
  const Expr x = b.input(0);
  if (const std::optional<Dims> axes = b.input(1).Ints(); axes && x.shape().known()) {
    const AxisSet set = AxisSetOf(*axes, x.rank());
    if ((set >> axes->size()).none()) return reduced;  // Leading axes broadcast by themselves.
    return Reshape(reduced, b.Ints(ReducedShape(x.shape(), set, /*keep_dims=*/true).dims()));
  }
  return Reshape(reduced, Select(ReducedMask(x, b.input(1)), b.Int(1), ShapeOf(x)));
}

Expr SumGradient(Backward& b) {
  return Apply<"BroadcastTo">({Unreduce(b, b.upstream()), ShapeOf(b.input(0))});
}

// How many elements of `x` went into each of `sum`.
Expr TermCount(const Expr& x, const Expr& sum) {
  Emitter& e = x.emitter();
  if (!x.shape().known() || !sum.shape().known()) {
    return Cast(SizeOf(x) / Maximum(SizeOf(sum), e.Int(1)), sum.dtype());
  }
  const int64_t count = x.shape().size() / std::max<int64_t>(sum.shape().size(), 1);
  return e.Scalar(count, sum.dtype());
}

Expr Mean(Expansion& e) {
  const Expr x = e.input(0);
  const bool is_float = IsInexact(x.dtype());
  // Narrow integers would wrap in the sum.
  const Expr sum = Sum(is_float || SizeOf(x.dtype()) == 8 ? x : Cast(x, DType::kInt64), e.input(1),
                       e.op().Bool("keep_dims"));
  const Expr count = TermCount(x, sum);
  return is_float ? sum / count : Cast(sum / Maximum(count, ScalarLike(count, 1)), x.dtype());
}

// For each element, the product of the others along `axis`. Dividing it out would fail at zeros.
Expr ProductOfOthers(const Expr& x, const Expr& axis) {
  return AbsorbingProduct(Apply<"Cumprod">({x, axis}, {{"exclusive", true}}),
                          Apply<"Cumprod">({x, axis}, {{"exclusive", true}, {"reverse", true}}));
}

Expr ProdSlope(Backward& b) {
  const Expr x = b.input(0), axes = b.input(1), zero = b.Int(0);
  if (axes.shape().size() == 1) return ProductOfOthers(x, Reshape(axes, b.Ints({})));
  // Moves the reduced axes to the front, in order, and merges them into one.
  const Expr mask = ReducedMask(x, axes), reduced = Cast(mask, DType::kInt64);
  const Expr reduced_so_far = Apply<"Cumsum">({reduced, zero}, {{"exclusive", true}});
  const Expr reduced_later = Apply<"Cumsum">({reduced, zero}, {{"reverse", true}});
  const Expr places = Select(mask, reduced_so_far, Iota(RankOf(x)) + reduced_later);
  const Expr moved = Transpose(x, Apply<"InvertPermutation">({places}));
  const Expr count = Apply<"Prod">({Select(mask, ShapeOf(x), b.Int(1)), zero});
  const Expr merged = Reshape(moved, Apply<"Pack">({count, SizeOf(b.output())}));
  return Transpose(ReshapeLike(ProductOfOthers(merged, zero), moved), places);
}

// Elements that tie for the extreme share its gradient equally.
Expr ExtremeGradient(Backward& b) {
  const Expr x = b.input(0);
  const Expr chosen = Equal(x, Unreduce(b, b.output()));
  const Expr ties = Sum(Cast(chosen, x.dtype()), b.input(1), b.op().Bool("keep_dims"));
  const Expr share = b.upstream() / Maximum(ties, ScalarLike(x, 1));
  return Select(chosen, Unreduce(b, share), ScalarLike(x, 0));
}

OpBuilder OverAxes(OpList& ops, const char* name, DTypeSet dtypes, const char* summary) {
  return ops.OverAxes(name, dtypes, summary).Infer(InferReduction);
}

Status InferArgExtreme(Inference& s) {
  UG_RETURN_IF_ERROR(s.RequireRank(0, 1, kMaxRank));
  UG_RETURN_IF_ERROR(s.RequireRank(1, 0));
  const Shape& input = s.shape(0);
  const DType dtype = s.op().Type("output_type");
  if (!input.ranked()) return s.Output(dtype, input);
  const std::optional<int64_t> dimension = s.Int(1);
  if (!dimension) return s.Output(dtype, Shape::Unknown(input.rank() - 1));
  UG_ASSIGN_OR_RETURN(const int axis, s.Axis(*dimension, input.rank()));
  if (input[axis] == 0) return s.Error("axis ", axis, " of input ", input, " is empty");
  if (dtype == DType::kInt32 && input[axis] > INT32_MAX) {
    return s.Error("axis ", axis, " of input ", input, " is too long for int32");
  }
  return s.Output(dtype, ReducedShape(input, AxisSet().set(axis), /*keep_dims=*/false));
}

void ArgExtreme(OpBuilder op) {
  op.Input("input", kReals)
      .Index("dimension", "Tidx")
      .Output("output")
      .Attribute("output_type", DType::kInt64)
      .OneOf(kIndices)
      .Wrapper("x=input, axis=dimension:int, output_type")
      .Infer(InferArgExtreme)
      .NotDifferentiable()
      .BatchedBy(BatchAlongInput<1>);
}

}  // namespace

void AddReductionOps(OpList& ops) {
  OverAxes(ops, "Sum", kNumbers, "The sum over the given axes; with no axes, the input itself.")
      .Reduces(Reduction::kSum)
      .Gradient(InputAt(1), SumGradient)
      .Routes(Routing::kMoves)
      .Bounded([](const Bounds& b) { return b.input(0) * Interval{.low = 0}; })
      .Linear();

  OverAxes(ops, "Mean", kNumbers,
           "The mean over the given axes. Integers round towards zero. Over no elements it is "
           "NaN, or 0 for integers.")
      .Composite(Mean);

  OverAxes(ops, "Prod", kNumbers,
           "The product over the given axes. Its derivatives of every order hold at zeros.")
      .Reduces(Reduction::kProd)
      .Gradient(kInputs, [](Backward& b) { return Chain(Unreduce(b, b.upstream()), ProdSlope(b)); })
      .Reach([](Backward& b, int /*i*/) { return b.reach() ? Unreduce(b, b.reach()) : Expr(); });

  OverAxes(ops, "Max", kNumbers, "The maximum over the given axes. Ties share the gradient.")
      .Reduces(Reduction::kMax)
      .Gradient(kInputs | kOutputs, ExtremeGradient)
      .Routes(Routing::kSelects);

  OverAxes(ops, "Min", kNumbers, "The minimum over the given axes. Ties share the gradient.")
      .Reduces(Reduction::kMin)
      .Gradient(kInputs | kOutputs, ExtremeGradient)
      .Routes(Routing::kSelects);

  OverAxes(ops, "All", DType::kBool, "Whether every element along the given axes is true.")
      .Reduces(Reduction::kMin)
      .NotDifferentiable();

  OverAxes(ops, "Any", DType::kBool, "Whether some element along the given axes is true.")
      .Reduces(Reduction::kMax)
      .NotDifferentiable();

  ArgExtreme(ops.Add("ArgMax", "The position of the first maximum, or NaN, along an axis."));
  ArgExtreme(ops.Add("ArgMin", "The position of the first minimum, or NaN, along an axis."));
}

}  // namespace ug
