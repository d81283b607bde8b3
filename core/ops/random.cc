// Random numbers as pure functions of a seed, the same that TensorFlow's ops draw from it.

#include <cmath>

#include "core/context/batching.h"
#include "core/context/op_builder.h"
#include "core/ops/geometry/sizes.h"
#include "core/ops/geometry/vectors.h"

namespace ug {
namespace {

Status CheckSeed(const Op& op, const Shape& seed) {
  return Unify(seed, Shape{2}) ? OkStatus() : op.Error("seed must have shape [2], but is ", seed);
}

// Each primitive has an internal twin for vmap, whose seeds, parameters and result have the same
// further axes in front. Each seed gives the numbers that it gives alone.
bool TakesManySeeds(const Op& op) { return op.type().starts_with('_'); }

Status InferDraws(Inference& s, DType dtype) {
  UG_ASSIGN_OR_RETURN(Shape shape, s.AsShape(0));
  const Shape& seeds = s.shape(1);
  if (!TakesManySeeds(s.op())) {
    UG_RETURN_IF_ERROR(CheckSeed(s.op(), seeds));
    return s.Output(dtype, std::move(shape));
  }
  if (!seeds.ranked() || !shape.ranked()) return s.Output(dtype, Shape::Unknown());
  UG_RETURN_IF_ERROR(s.RequireRank(1, 2, kMaxRank));
  UG_RETURN_IF_ERROR(CheckSeed(s.op(), Shape{seeds[-1]}));
  return s.Output(dtype, Shape(Join(DimSpan(seeds.dims()).first(seeds.rank() - 1), shape.dims())));
}

void BatchDraws(Batching& b) {
  if (b.batched(0) || !b.output_shape().ranked()) return b.Decline();
  // The twin leaves it to the shape rule of one example to compare the parameters with the shape.
  const bool compared = TakesManySeeds(b.op()) || b.num_inputs() == 2 || b.rank(2) == 0 ||
                        (b.shape(2).known() && b.output_shape().known());
  if (!compared) return b.Decline();
  std::vector<Expr> inputs(b.num_inputs());
  for (int i = 0; i < b.num_inputs(); ++i) inputs[i] = i == 0 ? b.input(i) : b.Stacked(i);
  const std::string twin = (TakesManySeeds(b.op()) ? "" : "_") + b.op().type();
  b.Run(Op(BuiltinOp(twin.c_str())).CopyAttrs(b.op()), inputs);
}

// Adds a primitive and its twin.
void AddDraws(OpList& ops, const std::string& name, const char* summary,
              void (*describe)(OpBuilder)) {
  describe(ops.Add(name.c_str(), summary).BatchedBy(BatchDraws));
  OpBuilder twin = ops.Add(("_" + name).c_str(), "The same for each of a stack of seeds.");
  describe(twin.BatchedBy(BatchDraws));
  twin.Wrapper("-");
}

Status InferIntsInRange(Inference& s) {
  if (TakesManySeeds(s.op())) return InferDraws(s, s.dtype(2));
  for (const int i : {2, 3}) UG_RETURN_IF_ERROR(s.RequireRank(i, 0));
  UG_ASSIGN_OR_RETURN(const Shape shape, s.AsShape(0));
  const std::optional<int64_t> low = s.Int(2), high = s.Int(3);
  if (low && high && *low >= *high && shape.size() > 0) {
    return s.Error("minval is ", *low, ", but must be less than maxval, which is ", *high);
  }
  return InferDraws(s, s.dtype(2));
}

OpBuilder Draws(OpBuilder op) {
  return op.Index("shape", "T").Index("seed", "Tseed").Output("output").NotDifferentiable();
}

void AddDistribution(OpList& ops, const char* name, const char* summary) {
  AddDraws(ops, name, summary, [](OpBuilder op) {
    Draws(op)
        .Attribute("dtype", DType::kFloat32)
        .OneOf(kFloats)
        .Wrapper("shape[], seed, dtype")
        .Infer([](Inference& s) { return InferDraws(s, s.op().Type("dtype")); });
  });
}

// How many different numbers a uniform float64 can be.
constexpr int64_t kShares = int64_t{1} << 52;

Expr Shares(const Expr& shape, const Expr& seed) {
  return Apply<"StatelessRandomUniform">({shape, seed}, {{"dtype", DType::kFloat64}});
}

// For each share, one of the integers from 0 up to `count`.
Expr Pick(const Expr& shares, const Expr& count) {
  return Cast(shares * Cast(count, DType::kFloat64), DType::kInt64);
}

// `shares` choose a block of integers, and a second draw chooses one in it.
Expr FromWideRange(Expansion& e, const Expr& shares) {
  const Expr low = e.input(2), high = e.input(3), block = e.Int(int64_t{1} << 32);
  const Expr first = Apply<"FloorDiv">({low, block}), last = Apply<"FloorDiv">({high - 1, block});
  // The same seed would give the bits of `shares` again.
  const Expr seed = Pick(Shares(e.Ints({2}), e.input(1)), e.Int(kShares));
  const Expr drawn = (first + Pick(shares, last - first + 1)) * block +
                     Apply<"StatelessRandomUniformInt">({e.input(0), seed, e.Int(0), block});
  // The blocks at the two ends may reach past the range.
  return Select(Less(drawn, low), drawn + block, Select(Less(drawn, high), drawn, drawn - block));
}

Expr RandomIntegers(Expansion& e) {
  const Expr low = e.input(2), high = e.input(3), shares = Shares(e.input(0), e.input(1));
  // From 2^63 on it wraps, and is negative.
  const Expr width = Select(Greater(high, low), high - low, e.Int(0));
  const Expr narrow = Within(width, 0, e.Int(kShares));
  Expr drawn = low + Pick(shares, width);
  if (Cast(Apply<"All">({Flat(narrow), e.Int(0)}), DType::kInt64).Ints() != Dims{1}) {
    drawn = Select(narrow, drawn, FromWideRange(e, shares));
  }
  // Bounds that broadcast beyond the shape would repeat its numbers.
  return width.rank() == 0 ? drawn : BroadcastTo(drawn, e.input(0));
}

void AddIntegers(OpList& ops) {
  Draws(ops.Add(
            "StatelessRandomIntegers",
            "int64 drawn evenly from [minval, maxval), fixed by a seed of two integers. The bounds "
            "broadcast to the shape. Where maxval is not above minval the result is minval."))
      .Index("minval", "dtype", DType::kInt64)
      .Index("maxval", "dtype", DType::kInt64)
      .Wrapper("shape[], seed, minval, maxval")
      .Composite(RandomIntegers);

  AddDraws(ops, "StatelessRandomUniformInt",
           "Integers in [minval, maxval), fixed by a seed of two integers. Each is minval "
           "plus random bits modulo the width of the range.",
           [](OpBuilder op) {
             Draws(op)
                 .Index("minval", "dtype")
                 .Index("maxval", "dtype")
                 .Wrapper("-")
                 .Partial(kIndices)
                 .Infer(InferIntsInRange);
           });

  AddDraws(ops, "StatelessRandomUniformFullInt",
           "Integers drawn evenly from all of a dtype, fixed by a seed of two integers.",
           [](OpBuilder op) {
             Draws(op)
                 .Attribute("dtype", AttrKind::kType)
                 .OneOf(kIndices | DType::kUint32 | DType::kUint64)
                 .Wrapper("-")
                 .Infer([](Inference& s) { return InferDraws(s, s.op().Type("dtype")); });
           });
}

// Input 2 has a parameter for each place along the last axes of the result.
Status InferDrawsByParameter(Inference& s, DType dtype) {
  UG_ASSIGN_OR_RETURN(const Shape shape, s.AsShape(0));
  const Shape& given = s.shape(2);
  if (!TakesManySeeds(s.op()) && shape.ranked() && given.ranked() &&
      (given.rank() > shape.rank() ||
       !Unify(Shape(DimSpan(shape.dims()).last(given.rank())), given))) {
    return s.Error("shape is ", shape, ", which does not end with that of ", s.name(2), ", ",
                   given);
  }
  return InferDraws(s, dtype);
}

// A uniform number's place among the running sums of the weights.
Expr Categorical(Expansion& e) {
  const Expr logits = Cast(e.input(0), DType::kFloat64), last = e.Int(-1);
  if (logits.rank() == 0) return e.Error("logits is a scalar, but must have an axis of classes");
  const int64_t count = e.op().Int("num_samples");
  if (count < 0) return e.Error("num_samples is ", count, ", but must not be negative");
  if (!e.Check(CheckSeed(e.op(), e.input(1).shape()))) return e.input(0);
  const Expr top = Apply<"Max">({logits, last}, {{"keep_dims", true}});
  const Expr weights = Select(Equal(logits, top), ScalarLike(top, 1), Exp(logits - top));
  const Expr sums = Apply<"Cumsum">({weights, last});
  const Expr total =
      Require(e, Apply<"Max">({sums, last}, {{"keep_dims", true}}), Above(top, -INFINITY),
              "the largest of each row of logits must be above -inf, but is", {top});
  const Expr shape = Joined({Before(ShapeOf(logits), Plus(RankOf(logits), -1)), e.Int(count)});
  return Apply<"UpperBound">({sums, total * Shares(shape, e.input(1))},
                             {{"out_type", DType::kInt64}});
}

Expr GammaDrawGradient(Backward& b) {
  Expr alpha = b.input(2);
  const int stacked = b.input(1).rank() - 1;
  for (int rank = alpha.rank(); stacked > 0 && rank < b.output().rank(); ++rank) {
    alpha = ExpandDims(alpha, b.Int(stacked));
  }
  const Expr slope = Apply<"RandomGammaGrad">({alpha, b.output()});
  const Expr sum = SumLike(Chain(b.upstream(), slope), alpha);
  return stacked > 0 ? ReshapeLike(sum, b.input(2)) : sum;
}

void DescribeGammaDraws(OpBuilder op) {
  op.Index("shape", "T")
      .Index("seed", "Tseed")
      .Input("alpha", kFloats, "dtype")
      .Output("output")
      .Wrapper("shape[], seed, alpha")
      .Infer([](Inference& s) { return InferDrawsByParameter(s, s.dtype(2)); })
      .Gradient(InputAt(2) | kOutputs, GammaDrawGradient);
}

void DescribePoissonDraws(OpBuilder op) {
  Draws(op)
      .Index("lam", "Rtype", kFloats | kIndices)
      .Attribute("dtype", DType::kInt64)
      .OneOf(kIndices | (kFloats - kNarrow))
      .Wrapper("shape[], seed, lam, dtype")
      .Partial(kFloats | kIndices)
      .Infer([](Inference& s) { return InferDrawsByParameter(s, s.op().Type("dtype")); });
}

void AddParametricDraws(OpList& ops) {
  AddDraws(
      ops, "StatelessRandomGammaV2",
      "Gamma numbers of scale 1, fixed by a seed of two integers. The shape must end with that "
      "of alpha, and where alpha is not positive the number is NaN. Its gradient is that of "
      "the quantile at which it lies.",
      DescribeGammaDraws);

  AddDraws(ops, "StatelessRandomPoisson",
           "Poisson counts with the means lam, fixed by a seed of two integers. The shape must "
           "end with that of lam. A mean that is negative or not finite is an error.",
           DescribePoissonDraws);

  ops.Add("StatelessRandomCategorical",
          "For each vector along the last axis of logits, num_samples int64 positions in it, drawn "
          "with the probabilities softmax(logits) and fixed by a seed of two integers. A vector "
          "that holds NaN, or nothing above -inf, is an error.")
      .Index("logits", "T", kFloats)
      .Index("seed", "Tseed")
      .Output("output")
      .Attribute("num_samples", 1)
      .NotDifferentiable()
      .Composite(Categorical);
}

Expr ExpandDropout(Expansion& e) {
  Expr x = e.input(0);
  const double rate = e.op().Float("rate");
  const bool in_range = rate >= 0 && rate < 1;  // False for NaN.
  if (!in_range) return e.Error("rate is ", rate, ", outside [0, 1)");
  if (!e.Check(CheckSeed(e.op(), e.input(1).shape())) || rate == 0) return x;
  const Expr draws = Apply<"StatelessRandomUniform">({ShapeOf(x), e.input(1)});
  return Select(Below(draws, rate), ScalarLike(x, 0), x * (1 / (1 - rate)));
}

}  // namespace

void AddRandomOps(OpList& ops) {
  AddDistribution(ops, "StatelessRandomUniform",
                  "Numbers drawn evenly from [0, 1), fixed by a seed of two integers.");
  AddDistribution(ops, "StatelessRandomNormal",
                  "Standard normal numbers, fixed by a seed of two integers.");
  AddDistribution(ops, "StatelessTruncatedNormal",
                  "Standard normal numbers within (-2, 2), fixed by a seed of two integers.");
  AddIntegers(ops);
  AddParametricDraws(ops);

  ops.Add("Dropout",
          "Zeroes each element with probability rate and scales the others by 1 / (1 - rate). A "
          "seed of two integers fixes the choice.")
      .Input("x", kFloats)
      .Index("seed", "Tseed")
      .Output("y")
      .Attribute("rate", AttrKind::kFloat)
      .Composite(ExpandDropout);
}

}  // namespace ug
