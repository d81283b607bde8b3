// Non-maximum suppression. It is here because choosing the boxes is a loop.

#include <cmath>

#include "core/context/op_builder.h"
#include "core/graph/control_flow.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/shape_patterns.h"
#include "core/ops/geometry/sizes.h"
#include "core/ops/geometry/vectors.h"

namespace ug::suppression {
namespace {

constexpr DType kInt32 = DType::kInt32, kInt64 = DType::kInt64;

// The last axis of a tensor of boxes has two opposite corners, in either order.
struct Boxes {
  explicit Boxes(const Expr& boxes) {
    const std::vector<Expr> sides = ApplyN<"Unpack">(4, {boxes}, {{"num", 4}, {"axis", -1}});
    for (const int axis : {0, 1}) {
      low[axis] = Minimum(sides[axis], sides[2 + axis]);
      high[axis] = Maximum(sides[axis], sides[2 + axis]);
    }
  }

  Expr Area() const { return (high[0] - low[0]) * (high[1] - low[1]); }

  Expr low[2], high[2];
};

// It is 0 if either box has no area.
Expr IntersectionOverUnion(const Boxes& a, const Boxes& b) {
  const Expr first = a.Area(), second = b.Area(), zero = ScalarLike(first, 0);
  const auto shared = [&](int axis) {
    return Maximum(Minimum(a.high[axis], b.high[axis]) - Maximum(a.low[axis], b.low[axis]), zero);
  };
  const Expr both = shared(0) * shared(1), solid = LogicalAnd(Above(first, 0), Above(second, 0));
  return Select(solid, both / Select(solid, first + second - both, ScalarLike(both, 1)), zero);
}

Status InferSuppress(Inference& s) {
  UG_ASSIGN_OR_RETURN(
      const NamedSizes size,
      MatchShapes(s, {s.op().Bool("overlaps") ? "11nn" : "bqn4", "bcn", "", "", "", ""}));
  if (size['q'] != 1 && !Unify(size['q'], size['c']))
    return s.Error("boxes, ", s.shape(0), ", do not fit the classes of scores, ", s.shape(1));
  const std::optional<int64_t> count = s.Int(2);
  if (count && *count < 0) return s.Error("count is ", *count);
  return s.Output(kInt32, {size['b'], size['c'], count.value_or(kUnknown)});
}

// Each trip selects a box for every class of every image, and lowers the scores of the others. The
// variables are the scores, with minus infinity for a box that is out; the selections; the trip.
Expr SuppressInLoop(Expansion& e) {
  const Expr boxes = e.input(0), scores = e.input(1), count = AsScalar(e.input(2), kInt64);
  const Expr threshold = e.input(3), least = e.input(4), sigma = e.input(5);
  const Expr images = SizeAt(scores, 0), classes = SizeAt(scores, 1), size = SizeAt(scores, 2);
  const Expr none = e.Int(-1, kInt32), out = ScalarLike(scores, -INFINITY);
  if (size.Ints() == Dims{0}) return Fill(Vector({images, classes, count}), none);
  const Expr sets = SizeAt(boxes, 1), places = Iota(size), soft = Above(sigma, 0);
  const Expr rate = -0.5 / Select(soft, sigma, ScalarLike(sigma, 1));
  const Expr rows = Reshape(boxes, Vector({images * sets * size, SizeAt(boxes, 3)}));
  const Expr first_rows =
      (ExpandDims(Iota(images), e.Int(1)) * sets + Minimum(Iota(classes), sets - 1)) * size;
  const std::optional<Boxes> all =
      e.op().Bool("overlaps") ? std::nullopt : std::optional(Boxes(boxes));

  const auto any_left = [&](Context& context, Inputs in, Outputs& results) {
    Emitter inner(context);
    const Expr left = Apply<"Any">({Flat(Greater(Expr(inner, in[0]), out)), inner.Int(0)});
    results.push_back(LogicalAnd(left, Less(Expr(inner, in[2]), count)).ref());
    return inner.status();
  };
  const auto select = [&](Context& context, Inputs in, Outputs& results) {
    Emitter inner(context);
    const Expr live(inner, in[0]), trip(inner, in[2]), last = inner.Int(-1);
    const Expr best = Apply<"ArgMax">({live, last});
    const Expr found = Greater(Apply<"Max">({live, last}), out);
    Expr overlap = GatherV2(Expr(inner, rows.tensor()), best + first_rows, inner.Int(0));
    if (all) overlap = IntersectionOverUnion(Boxes(ExpandDims(overlap, inner.Int(2))), *all);
    // A score never rises, so those below 0 keep their order.
    const Expr decayed = live * Exp(overlap * rate * overlap);
    const Expr next = Select(LogicalAnd(Less(decayed, live), soft), decayed, live);
    const Expr beaten = LogicalAnd(Greater(overlap, threshold), LogicalNot(soft));
    const Expr gone = LogicalOr(Equal(ExpandDims(best, last), places), beaten);
    const Expr chosen = ExpandDims(Select(found, Cast(best, kInt32), none), inner.Int(0));
    results = {Select(LogicalAnd(Greater(next, least), LogicalNot(gone)), next, out).ref(),
               Apply<"TensorScatterUpdate">(
                   {Expr(inner, in[1]), Reshape(trip, inner.Ints({1, 1})), chosen})
                   .ref(),
               (trip + 1).ref()};
    return inner.status();
  };
  const Expr live = Select(Greater(scores, least), scores, out), trip = e.Int(0);
  const Expr selections = Fill(Vector({count, images, classes}), none);
  Outputs results;
  if (!e.ok() ||
      !e.Check(While(e.context(), any_left, select,
                     {live.tensor(), selections.tensor(), trip.tensor()}, {}, results))) {
    return e.Fail(e.status());
  }
  return Transpose(Expr(e, results[1]), e.Ints({1, 2, 0}));
}

// Input i, which is a number of boxes.
Expr Limit(Expansion& e, int i) {
  const Expr limit = AsScalar(e.input(i), kInt64);
  return Require(e, limit, GreaterEqual(limit, e.Int(0)),
                 Message(e.op().def().inputs[i].name, " must not be negative, but is"), {limit});
}

Status RequireLimit(const Inference& s, int i) {
  const int64_t limit = s.Int(i).value_or(0);
  return limit >= 0 ? OkStatus() : s.Error(s.name(i), " must not be negative, but is ", limit);
}

Expr IouThreshold(Expansion& e, int i, DType dtype) {
  const Expr x = AsScalar(e.input(i), dtype);
  return Require(e, x, Within(x, 0, ScalarLike(x, 1)), "iou_threshold must be in [0, 1], but is",
                 {x});
}

Expr PaddedTo(const Expr& x, int axis, int rank, const Expr& length) {
  std::vector<Expr> margins(2 * rank, x.emitter().Int(0));
  margins[2 * axis + 1] = length - SizeAt(x, axis);
  return Pad(x, Reshape(Vector(margins), x.emitter().Ints({rank, 2})));
}

// What is left of each of the selected boxes' scores once those before it have been selected.
Status DecayedScores(Context& context, Inputs in, Outputs& results) {
  Emitter e(context);
  const Expr scores(e, in[0]), boxes(e, in[1]), sigma(e, in[2]), across = e.Int(1);
  const Expr overlaps = IntersectionOverUnion(Boxes(ExpandDims(boxes, across)), Boxes(boxes));
  const Expr places = Iota(SizeAt(scores, 0)), before = Less(places, ExpandDims(places, across));
  const Expr squares = Sum(Select(before, Square(overlaps), ScalarLike(scores, 0)), across);
  results.push_back((scores * Exp(-0.5 / sigma * squares)).ref());
  return e.status();
}

Status SameScores(Context& /*context*/, Inputs in, Outputs& results) {
  results.emplace_back(in[0]);
  return OkStatus();
}

// The ops on one set of boxes differ in which of the inputs and outputs they have.
bool HasOverlaps(const Op& op) { return op.Is("NonMaxSuppressionWithOverlaps"); }
bool HasScores(const Op& op) { return op.def().outputs.size() == 3; }
bool HasCount(const Op& op) { return op.def().outputs.size() >= 2; }

Status InferOneSet(Inference& s) {
  UG_RETURN_IF_ERROR(MatchShapes(s, {HasOverlaps(s.op()) ? "nn" : "n4", "n", "", "", ""}).status());
  if (HasScores(s.op())) UG_RETURN_IF_ERROR(s.RequireRank(5, 0));
  UG_RETURN_IF_ERROR(RequireLimit(s, 2));
  const bool pads = s.op().Bool("pad_to_max_output_size");
  const Shape shape = {pads ? s.Int(2).value_or(kUnknown) : kUnknown};
  UG_RETURN_IF_ERROR(s.Output(kInt32, shape));
  if (HasScores(s.op())) UG_RETURN_IF_ERROR(s.Output(s.dtype(1), shape));
  return HasCount(s.op()) ? s.Output(kInt32, Shape()) : OkStatus();
}

void OneSet(Expansion& e) {
  const Op& op = e.op();
  const Expr scores = e.input(1), limit = Limit(e, 2), size = SizeAt(scores, 0);
  const Expr zero = e.Int(0), one = e.Int(1);
  const DType dtype = scores.dtype();
  const bool overlaps = HasOverlaps(op), pads = op.Bool("pad_to_max_output_size");
  Expr sigma = ScalarLike(scores, 0);
  if (HasScores(op)) {
    sigma = AsScalar(e.input(5), dtype);
    sigma = Require(e, sigma, GreaterEqual(sigma, ScalarLike(sigma, 0)),
                    "soft_nms_sigma must not be negative, but is", {sigma});
  }
  const Expr boxes = overlaps ? Transpose(Cast(e.input(0), dtype), e.Ints({1, 0})) : e.input(0);
  Expr selected =
      Flat(Apply<"_Suppress">({Reshape(boxes, Vector({one, one, size, overlaps ? size : e.Int(4)})),
                               Reshape(scores, Vector({one, one, size})), Minimum(limit, size),
                               overlaps ? AsScalar(e.input(3), dtype) : IouThreshold(e, 3, dtype),
                               AsScalar(e.input(4), dtype), sigma},
                              {{"overlaps", overlaps}}));
  const Expr count = Sum(Cast(Above(selected, -1), kInt64), zero);
  if (!pads) selected = Before(selected, count);
  const auto output = [&](const Expr& x) { e.Output(pads ? PaddedTo(x, 0, 1, limit) : x); };

  const Expr indices = Maximum(selected, e.Int(0, kInt32));
  output(indices);
  if (HasScores(op)) {
    const Expr own = GatherV2(scores, indices, zero), kept = GatherV2(boxes, indices, zero);
    const Expr soft = Above(sigma, 0);
    Outputs results;
    if (!e.ok() || !e.Check(If(e.context(), *soft.tensor(), DecayedScores, SameScores,
                               {own.tensor(), kept.tensor(), sigma.tensor()}, results))) {
      return;
    }
    output(Select(Above(selected, -1), Expr(e, results[0]), ScalarLike(scores, 0)));
  }
  if (HasCount(op)) e.Output(Cast(count, kInt32));
}

OpBuilder OfOneSet(OpBuilder op, const char* threshold_type) {
  return op.Input("boxes", kFloats)
      .Input("scores", kFloats)
      .Index("max_output_size", "", kInt32)
      .Index("iou_threshold", threshold_type, kFloats)
      .Index("score_threshold", threshold_type, kFloats)
      .Output("selected_indices")
      .Infer(InferOneSet)
      .Composite(OneSet);
}

Status InferCombined(Inference& s) {
  UG_ASSIGN_OR_RETURN(const NamedSizes size, MatchShapes(s, {"bnq4", "bnc", "", "", "", ""}));
  if (size['q'] != 1 && !Unify(size['q'], size['c'])) {
    return s.Error("boxes is ", s.shape(0), ", but its axis 2 must have size 1 or ", size['c'],
                   ", the number of classes");
  }
  for (const int i : {2, 3}) UG_RETURN_IF_ERROR(RequireLimit(s, i));
  int64_t total = s.Int(3).value_or(kUnknown);
  if (s.op().Bool("pad_per_class")) {
    const int64_t most = MultiplySizes(s.Int(2).value_or(kUnknown), size['c']);
    total = most == kUnknown || total == kUnknown ? kUnknown : std::min(most, total);
  }
  UG_RETURN_IF_ERROR(s.Output(s.dtype(0), {size['b'], total, 4}));
  UG_RETURN_IF_ERROR(s.OutputCopies(2, {s.dtype(0), {size['b'], total}}));
  return s.Output(kInt32, {size['b']});
}

void Combined(Expansion& e) {
  const Expr boxes = e.input(0), scores = Transpose(e.input(1), e.Ints({0, 2, 1}));
  const Expr images = SizeAt(boxes, 0), size = SizeAt(boxes, 1), sets = SizeAt(boxes, 2);
  const Expr classes = SizeAt(scores, 1), zero = ScalarLike(scores, 0), one = e.Int(1);
  const Expr each = Minimum(Limit(e, 2), size);
  const Expr total =
      e.op().Bool("pad_per_class") ? Minimum(Limit(e, 3), Limit(e, 2) * classes) : Limit(e, 3);
  const Expr selected = Apply<"_Suppress">({Transpose(boxes, e.Ints({0, 2, 1, 3})), scores, each,
                                            IouThreshold(e, 4, scores.dtype()),
                                            AsScalar(e.input(5), scores.dtype()), zero});

  // The selections of all classes compete by their scores.
  const Expr all = Vector({images, classes * each}), indices = Maximum(selected, e.Int(0, kInt32));
  const Expr own = Apply<"GatherV2">({scores, indices, e.Int(2)}, {{"batch_dims", 2}});
  const Expr keys = Reshape(Select(Above(selected, -1), own, ScalarLike(own, -INFINITY)), all);
  const std::vector<Expr> best =
      ApplyN<"TopKV2">(2, {keys, Minimum(total, classes * each)}, {{"index_type", kInt64}});
  const auto of_each_image = [&](const Expr& x, const Expr& places) {
    return Apply<"GatherV2">({x, places, one}, {{"batch_dims", 1}});
  };
  const Expr valid = Above(best[0], -INFINITY), label = best[1] / Maximum(each, one);
  const Expr box = Cast(of_each_image(Reshape(indices, all), best[1]), kInt64);
  Expr corners = of_each_image(Reshape(boxes, Vector({images, size * sets, e.Int(4)})),
                               box * sets + Minimum(label, sets - 1));
  if (e.op().Bool("clip_boxes"))
    corners = Apply<"ClipByValue">({corners, zero, ScalarLike(zero, 1)});
  e.Output(PaddedTo(Select(ExpandDims(valid, e.Int(2)), corners, zero), 1, 3, total));
  for (const Expr& x : {best[0], Cast(label, scores.dtype())})
    e.Output(PaddedTo(Select(valid, x, zero), 1, 2, total));
  e.Output(Sum(Cast(valid, kInt32), one));
}

}  // namespace
}  // namespace ug::suppression

namespace ug {

void AddSuppressionOps(OpList& ops) {
  ops.Add(
         "_Suppress",
         "For each image and class of [images, classes, n] scores, the first `count` boxes that "
         "NonMaxSuppressionV5 selects, and then -1. The boxes are [images, 1 or classes, n, 4], or "
         "with `overlaps` [1, 1, n, n], in which row i says how much each overlaps box i.")
      .Index("boxes", "T", kFloats)
      .Index("scores", "T", kFloats)
      .Index("count", "", DType::kInt64)
      .Index("threshold", "T", kFloats)
      .Index("score_threshold", "T", kFloats)
      .Index("sigma", "T", kFloats)
      .Output("selected")
      .Attribute("overlaps", false)
      .Infer(suppression::InferSuppress)
      .NotDifferentiable()
      .Composite(suppression::SuppressInLoop);

  suppression::OfOneSet(
      ops.Add(
          "NonMaxSuppressionV3",
          "The int32 positions of up to max_output_size boxes whose scores are above "
          "score_threshold, best first, and of equal ones the earlier. A box is left out if its "
          "intersection over union with a selected one is above iou_threshold. A row of boxes "
          "is two opposite corners, (y1, x1, y2, x2)."),
      "T_threshold")
      .NotDifferentiable()
      .Wrapper("boxes, scores, max_output_size:int, iou_threshold, score_threshold");

  suppression::OfOneSet(
      ops.Add("NonMaxSuppressionV4",
              "NonMaxSuppressionV3 with the number of boxes selected. With pad_to_max_output_size, "
              "zeros follow their positions."),
      "T_threshold")
      .Output("valid_outputs")
      .Attribute("pad_to_max_output_size", false)
      .NotDifferentiable()
      .Wrapper("-");

  suppression::OfOneSet(
      ops.Add("NonMaxSuppressionV5",
              "NonMaxSuppressionV4 with the scores of the boxes selected. If soft_nms_sigma is "
              "positive, iou_threshold is not used, and selecting a box multiplies the score of "
              "each other by exp(-iou^2 / (2 soft_nms_sigma))."),
      "T")
      .Input("soft_nms_sigma", kFloats)
      .Output("selected_scores")
      .Output("valid_outputs")
      .Attribute("pad_to_max_output_size", false)
      .Wrapper(
          "boxes, scores, max_output_size:int, iou_threshold, score_threshold, soft_nms_sigma, "
          "pad_to_max_output_size");

  ops.Add(
         "NonMaxSuppressionWithOverlaps",
         "NonMaxSuppressionV3 for any measure: overlaps[i, j] is that of box i with a selected box "
         "j.")
      .Index("overlaps", "", kFloats)
      .Index("scores", "", kFloats)
      .Index("max_output_size", "", DType::kInt32)
      .Index("overlap_threshold", "", kFloats)
      .Index("score_threshold", "", kFloats)
      .Output("selected_indices")
      .Infer(suppression::InferOneSet)
      .NotDifferentiable()
      .Composite(suppression::OneSet)
      .Wrapper("-");

  ops.Add(
         "CombinedNonMaxSuppression",
         "NonMaxSuppressionV3 for each image and class of [images, n, classes] scores and [images, "
         "n, 1 or classes, 4] boxes, and then the best max_total_size of each image, followed by "
         "zeros. With pad_per_class there is room for no more than the classes can give, and with "
         "clip_boxes the corners are clipped to [0, 1].")
      .Input("boxes", kFloats)
      .Input("scores", kFloats)
      .Index("max_output_size_per_class", "", DType::kInt32)
      .Index("max_total_size", "", DType::kInt32)
      .Index("iou_threshold", "", kFloats)
      .Index("score_threshold", "", kFloats)
      .Output("nmsed_boxes")
      .Output("nmsed_scores")
      .Output("nmsed_classes")
      .Output("valid_detections")
      .Attribute("pad_per_class", false)
      .Attribute("clip_boxes", true)
      .Wrapper(
          "boxes, scores, max_output_size_per_class:int, max_total_size:int, iou_threshold, "
          "score_threshold, pad_per_class, clip_boxes")
      .Infer(suppression::InferCombined)
      .Composite(suppression::Combined);
}

}  // namespace ug
