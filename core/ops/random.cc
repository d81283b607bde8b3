// Random numbers as pure functions of a seed, the same that TensorFlow draws from it.

#include "core/context/op_builder.h"

namespace ug {
namespace {

Status CheckSeed(const Op& op, const Shape& seed) {
  return Unify(seed, Shape{2}) ? OkStatus() : op.Error("seed must have shape [2], but is ", seed);
}

void AddDistribution(OpList& ops, const char* name, const char* summary) {
  ops.Add(name, summary)
      .Index("shape", "T")
      .Index("seed", "Tseed")
      .Output("output")
      .Attribute("dtype", DType::kFloat32)
      .OneOf(kFloats)
      .Wrapper("shape[], seed, dtype")
      .Infer([](Inference& s) -> Status {
        UG_ASSIGN_OR_RETURN(Shape shape, s.AsShape(0));
        UG_RETURN_IF_ERROR(CheckSeed(s.op(), s.shape(1)));
        return s.Output(s.op().Type("dtype"), std::move(shape));
      })
      .NotDifferentiable();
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
