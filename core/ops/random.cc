// Random numbers as pure functions of a seed, the same that TensorFlow draws from it.

#include "core/context/op_builder.h"

namespace ug {
namespace {

Status CheckSeed(const Op& op, const Shape& seed) {
  return Unify(seed, Shape{2}) ? OkStatus() : op.Error("seed must have shape [2], but is ", seed);
}

Status InferDraws(Inference& s, DType dtype) {
  UG_ASSIGN_OR_RETURN(Shape shape, s.AsShape(0));
  UG_RETURN_IF_ERROR(CheckSeed(s.op(), s.shape(1)));
  return s.Output(dtype, std::move(shape));
}

Status InferIntsInRange(Inference& s) {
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
  Draws(ops.Add(name, summary))
      .Attribute("dtype", DType::kFloat32)
      .OneOf(kFloats)
      .Wrapper("shape[], seed, dtype")
      .Infer([](Inference& s) { return InferDraws(s, s.op().Type("dtype")); });
}

void AddIntegers(OpList& ops) {
  Draws(ops.Add("StatelessRandomUniformInt",
                "Integers in [minval, maxval), fixed by a seed of two integers. Each is minval "
                "plus random bits modulo the width of the range."))
      .Index("minval", "dtype")
      .Index("maxval", "dtype")
      .Wrapper("-")
      .Infer(InferIntsInRange);

  Draws(ops.Add("StatelessRandomUniformFullInt",
                "Integers drawn evenly from all of a dtype, fixed by a seed of two integers."))
      .Attribute("dtype", AttrKind::kType)
      .OneOf(kIndices | DType::kUint32 | DType::kUint64)
      .Wrapper("-")
      .Infer([](Inference& s) { return InferDraws(s, s.op().Type("dtype")); });
}

Expr ExpandDropout(Expansion& e) {
  Expr x = e.input(0);
  const double rate = e.op().Float("rate");
  const bool in_range = rate >= 0 && rate < 1;  // False for NaN.
  if (!in_range) return e.Error("rate is ", rate, ", outside [0, 1)");
  if (!e.Check(CheckSeed(e.op(), e.input(1).shape())) || rate == 0) return x;
  const Expr draws = Apply<"StatelessRandomUniform">({ShapeOf(x), e.input(1)});
  return Select(Less(draws, ScalarLike(draws, rate)), ScalarLike(x, 0), x * (1 / (1 - rate)));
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
