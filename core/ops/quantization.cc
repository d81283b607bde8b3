// Ops that round floats to the levels of a few bits, for training a model that is to be quantised.
// Their purpose is a gradient that passes straight through the rounding.

#include <cmath>

#include "core/context/op_builder.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/shape_patterns.h"
#include "core/ops/geometry/vectors.h"

namespace ug::quantization {
namespace {

constexpr Callable<"Floor"> Floor;

// Unlike ClipByValue, it broadcasts.
Expr Clip(const Expr& x, const Expr& low, const Expr& high) {
  return Maximum(Minimum(x, high), low);
}

// The value of `rounded`, with the derivatives of `smooth`.
Expr StraightThrough(const Expr& rounded, const Expr& smooth) {
  const Expr nothing = smooth - StopGradient(smooth);
  return StopGradient(rounded) + Select(IsFinite(smooth), nothing, ScalarLike(smooth, 0));
}

// The range is nudged so that 0 is one of the levels. An empty one at 0 has not been measured yet.
Expr FakeQuant(Expansion& e, const Expr& min, const Expr& max) {
  const Expr x = e.input(0), zero = ScalarLike(x, 0);
  const Expr first = ScalarLike(x, e.op().Bool("narrow_range") ? 1 : 0);
  const Expr last = ScalarLike(x, std::exp2(e.op().Int("num_bits")) - 1);
  const Expr unmeasured = LogicalAnd(IsZero(min), IsZero(max));
  const Expr step = (max - min) / (last - first), rate = (last - first) / (max - min);
  const Expr origin = Floor(Clip(first - min / step, first, last) + 0.5);
  const Expr low = (first - origin) * step, high = (last - origin) * step;
  const Expr above = Clip(x, low, high) - low;
  // TensorFlow's kernels round a near tie differently.
  const Expr levels = e.op().Is("FakeQuantWithMinMaxVars") ? above / step : above * rate;
  const Expr rounded = Floor(levels - (origin - first) + 0.5) * step;
  return StraightThrough(Select(unmeasured, zero, rounded),
                         Select(Less(x, low), min, Select(Greater(x, high), max, x)));
}

Status InferFakeQuant(Inference& s) {
  const Op& op = s.op();
  UG_RETURN_IF_ERROR(RequireAttribute(op, "num_bits", 2, 16));
  if (s.num_inputs() == 1 && !(op.Float("min") < op.Float("max")))
    return s.Error("min, ", op.Float("min"), ", must be less than max, ", op.Float("max"));
  if (op.Is("FakeQuantWithMinMaxVars")) UG_RETURN_IF_ERROR(MatchShapes(s, {"*", "", ""}).status());
  if (op.Is("FakeQuantWithMinMaxVarsPerChannel")) {
    UG_RETURN_IF_ERROR(s.RequireRank(0, 1, kMaxRank));
    UG_ASSIGN_OR_RETURN(const NamedSizes size, MatchShapes(s, {"*", "c", "c"}));
    if (!Unify(size['c'], s.shape(0)[-1]))
      return s.Error("min and max have ", size['c'], " channels, but inputs is ", s.shape(0));
  }
  return SameAsInput(s);
}

Expr FakeQuantByInputs(Expansion& e) {
  const DType dtype = e.input(0).dtype();
  return FakeQuant(e, Cast(e.input(1), dtype), Cast(e.input(2), dtype));
}

OpBuilder Fake(OpBuilder op) {
  return op.Input("inputs", kFloats, "")
      .Output("outputs")
      .Attribute("num_bits", 8)
      .Attribute("narrow_range", false)
      .Wrapper("-")
      .Infer(InferFakeQuant);
}

Status InferSymmetric(Inference& s) {
  const Op& op = s.op();
  UG_RETURN_IF_ERROR(RequireAttribute(op, "num_bits", 1, 61));
  UG_RETURN_IF_ERROR(RequireAttribute(op, "axis", -1, kMaxRank - 1));
  const auto axis = static_cast<int>(op.Int("axis"));
  UG_RETURN_IF_ERROR(s.RequireRank(0, axis + 1, kMaxRank));
  if (op.Bool("range_given")) {
    const char* range = axis < 0 ? "" : "c";
    UG_ASSIGN_OR_RETURN(const NamedSizes size, MatchShapes(s, {"*", range, range}));
    if (axis >= 0 && !Unify(size['c'], s.shape(0)[axis])) {
      return s.Error("input_min and input_max have ", size['c'], " elements for axis ", axis,
                     ", but input is ", s.shape(0));
    }
  }
  return SameAsInput(s);
}

// The levels are multiples of the least step with which they span the range.
Expr Symmetric(Expansion& e) {
  const Op& op = e.op();
  const Expr x = e.input(0);
  const auto axis = static_cast<int>(op.Int("axis"));
  const bool given = op.Bool("range_given"), has_sign = op.Bool("signed_input");
  Expr min = e.input(1), max = e.input(2);
  if (given) {
    min = Require(e, min, LessEqual(min, max), "input_min must not exceed input_max, but they are",
                  {min, max});
    if (axis >= 0) min = AlignAt(min, x, axis);
    if (axis >= 0) max = AlignAt(max, x, axis);
  } else {
    Expr others = Iota(axis < 0 ? RankOf(x) : Plus(RankOf(x), -1));
    if (axis >= 0) others = others + Cast(GreaterEqual(others, e.Int(axis)), DType::kInt64);
    min = Apply<"Min">({x, others}, {{"keep_dims", true}});
    max = Apply<"Max">({x, others}, {{"keep_dims", true}});
  }

  const double last = std::exp2(op.Int("num_bits") - (has_sign ? 1 : 0)) - 1;
  const double first = !has_sign ? 0 : op.Bool("narrow_range") ? -last : -last - 1;
  const auto rate_for = [&](double level, const Expr& end) {
    return Select(Above(level * end, 0), level / end, ScalarLike(x, InfoOf(x.dtype()).largest()));
  };
  const Expr rate_below = rate_for(first, min), rate_above = rate_for(last, max);
  const Expr by_min = Less(rate_below, rate_above), step = Select(by_min, min / first, max / last);
  const Expr low = Select(by_min, min, first * step), high = Select(by_min, last * step, max);
  const Expr levels = (given ? Clip(x, low, high) : x) * Minimum(rate_below, rate_above);
  const Expr whole =
      op.String("round_mode") == "HALF_UP" ? Floor(levels + 0.5) : Apply<"Round">({levels});
  const bool stops = given && op.Is("QuantizeAndDequantizeV4");
  return StraightThrough(whole * step, stops ? Clip(x, StopGradient(min), StopGradient(max)) : x);
}

void AddSymmetric(OpBuilder op) {
  op.Input("input", kFloats)
      .Index("input_min", "T", kFloats)
      .Index("input_max", "T", kFloats)
      .Output("output")
      .Attribute("signed_input", true)
      .Attribute("num_bits", 8)
      .Attribute("range_given", false)
      .Attribute("round_mode", "HALF_TO_EVEN")
      .OneOf({"HALF_TO_EVEN", "HALF_UP"})
      .Attribute("narrow_range", false)
      .Attribute("axis", -1)
      .Wrapper("-")
      .Infer(InferSymmetric)
      .Composite(Symmetric);
}

}  // namespace
}  // namespace ug::quantization

namespace ug {

void AddQuantizationOps(OpList& ops) {
  using quantization::Fake;
  Fake(ops.Add("FakeQuantWithMinMaxArgs",
               "Clips to [min, max], shifted so that 0 is exact, and rounds to one of 2^num_bits "
               "levels, or one fewer with narrow_range. The gradient is that of the clipping "
               "alone."))
      .Attribute("min", -6.0)
      .Attribute("max", 6.0)
      .Composite([](Expansion& e) {
        const Expr x = e.input(0);
        return quantization::FakeQuant(e, ScalarLike(x, e.op().Float("min")),
                                       ScalarLike(x, e.op().Float("max")));
      });
  Fake(ops.Add("FakeQuantWithMinMaxVars",
               "FakeQuantWithMinMaxArgs with scalars for min and max, which get the gradient of "
               "what they clip. If both are 0 so is the result, and the gradient goes to inputs."))
      .Input("min", kFloats, "")
      .Input("max", kFloats, "")
      .Composite(quantization::FakeQuantByInputs);
  Fake(ops.Add("FakeQuantWithMinMaxVarsPerChannel",
               "FakeQuantWithMinMaxVars with a min and a max for each element of the last axis."))
      .Input("min", kFloats, "")
      .Input("max", kFloats, "")
      .Composite(quantization::FakeQuantByInputs);

  quantization::AddSymmetric(ops.Add(
      "QuantizeAndDequantizeV2",
      "Rounds to a step times an integer of num_bits. The step is the least that spans the range "
      "that is given, or else the input's own. Unless axis is -1, each slice along it has a range. "
      "The gradient is that of Identity."));
  quantization::AddSymmetric(
      ops.Add("QuantizeAndDequantizeV4",
              "QuantizeAndDequantizeV2, with no gradient outside a range that is given."));
}

}  // namespace ug
