// Comparisons, logic and selection.

#include "core/context/op_builder.h"
#include "core/ops/geometry/broadcasting.h"

namespace ug {
namespace {

constexpr DTypeSet kBool = DType::kBool;

Status InferPredicate(Inference& s) { return s.Output(DType::kBool, BroadcastInputs(s)); }

OpBuilder Predicate(OpBuilder op) { return op.Infer(InferPredicate).NotDifferentiable(); }

// Graphs that TensorFlow writes for `==` clear the attribute. Shapes must broadcast all the same.
void Equality(OpBuilder op) {
  Predicate(op).Attribute("incompatible_shape_error", true).Wrapper("x, y");
}

OpBuilder Selection(OpBuilder op) {
  return op.Index("condition", "", kBool).Input("t", kDense).Input("e", kDense).Output("output");
}

Status InferSelect(Inference& s) {
  const std::optional<Shape> shape = Unify(s.shape(1), s.shape(2));
  if (!shape) return s.Error("shapes differ: t is ", s.shape(1), ", e is ", s.shape(2));
  const Shape& condition = s.shape(0);
  const bool picks_rows =
      condition.rank() == 1 && shape->rank() != 0 && Unify(condition[0], (*shape)[0]);
  if (condition.rank() != 0 && !picks_rows && !Unify(condition, *shape)) {
    return s.Error("condition must be a scalar or match the shape or the first axis of t, ", *shape,
                   ", but is ", condition);
  }
  return s.Output(s.dtype(1), *shape);
}

Expr ExpandSelect(Expansion& e) {
  Expr condition = e.input(0);
  const Expr t = e.input(1), otherwise = e.input(2);
  if (!t.shape().known() || !otherwise.shape().known() || !condition.shape().known()) {
    const Expr sizes = ShapeOf(t);
    const Expr leading = Slice(sizes, e.Ints({0}), Reshape(RankOf(condition), e.Ints({1})));
    condition =
        IfSameSizes(IfSameSizes(condition, ShapeOf(condition), leading), sizes, ShapeOf(otherwise));
  }
  return Select(AlignAt(condition, t, 0), t, otherwise);
}

}  // namespace

void AddLogicOps(OpList& ops) {
  Equality(ops.Binary("Equal", kDense, "x == y. The shapes must broadcast."));
  Equality(ops.Binary("NotEqual", kDense, "x != y. The shapes must broadcast."));
  Predicate(ops.Binary("Less", kNumbers, "x < y."));
  Predicate(ops.Binary("LessEqual", kNumbers, "x <= y."));
  Predicate(ops.Binary("Greater", kNumbers, "x > y."));
  Predicate(ops.Binary("GreaterEqual", kNumbers, "x >= y."));
  Predicate(ops.Unary("IsNan", kFloats, "Whether x is NaN."));
  Predicate(ops.Unary("IsInf", kFloats, "Whether x is infinite."));
  Predicate(ops.Unary("IsFinite", kFloats, "Whether x is neither infinite nor NaN."));

  // TensorFlow's logical ops have no type attribute.
  Predicate(ops.Add("LogicalAnd", "x and y.").Index("x", "", kBool).Index("y", "", kBool))
      .Output("z")
      .Elementwise();
  Predicate(ops.Add("LogicalOr", "x or y.").Index("x", "", kBool).Index("y", "", kBool))
      .Output("z")
      .Elementwise();
  Predicate(ops.Add("LogicalNot", "Not x.").Index("x", "", kBool)).Output("y").Elementwise();

  Selection(ops.Add("SelectV2", "t where the condition holds and e elsewhere; all broadcast."))
      .Elementwise()
      .Gradient(
          InputAt(0),
          [](Backward& b) { return Select(b.input(0), b.upstream(), ScalarLike(b.output(), 0)); },
          [](Backward& b) { return Select(b.input(0), ScalarLike(b.output(), 0), b.upstream()); })
      .Routes(Routing::kSelects)
      .Linear();

  Selection(ops.Add("Select",
                    "The older form of SelectV2: t and e have one shape, and a condition that is a "
                    "vector picks along the first axis."))
      .Wrapper("-")
      .Infer(InferSelect)
      .Composite(ExpandSelect);
}

}  // namespace ug
