// Ops that make a tensor from a few numbers.

#include <cmath>

#include "core/context/op_builder.h"
#include "core/ops/batching/rules.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/sizes.h"
#include "core/ops/geometry/vectors.h"

namespace ug {
namespace {

Status InferFill(Inference& s) {
  UG_ASSIGN_OR_RETURN(Shape shape, s.AsShape(0));
  UG_RETURN_IF_ERROR(s.RequireRank(1, 0));
  return s.Output(s.dtype(1), std::move(shape));
}

template <typename T>
Status InferRangeOf(Inference& s) {
  const auto scalar = [&](int i) {
    const Tensor& value = *s.inputs()[i]->value();
    return IsFloat(value.dtype()) ? static_cast<T>(value.FloatAt(0))
                                  : static_cast<T>(value.IntAt(0));
  };
  const T start = scalar(0);
  const T limit = scalar(1);
  const T delta = scalar(2);
  const auto refuse = [&](const char* reason) {
    return s.Error("start is ", start, ", limit is ", limit, " and delta is ", delta, reason);
  };
  if (!(delta > 0 ? start <= limit : delta < 0 && start >= limit)) {
    return refuse(", which does not lead from one to the other");
  }
  double count = 0;
  if constexpr (std::is_floating_point_v<T>) {
    count = std::ceil((limit - start) / delta);
  } else {
    // Unsigned, because the distance may not fit in T.
    const uint64_t sign = delta > 0 ? 1 : -1;
    const uint64_t distance = sign * (static_cast<uint64_t>(limit) - static_cast<uint64_t>(start));
    const uint64_t steps = distance == 0 ? 0 : (distance - 1) / (sign * delta) + 1;
    count = static_cast<double>(steps);
  }
  if (!(count <= kMaxElements)) return refuse(", which makes too many elements");
  return s.Output(s.dtype(0), {static_cast<int64_t>(count)});
}

Status InferRange(Inference& s) {
  bool known = true;
  for (int i = 0; i < s.num_inputs(); ++i) {
    UG_RETURN_IF_ERROR(s.RequireRank(i, 0));
    known = known && s.inputs()[i]->value() != nullptr;
  }
  if (!known) return s.Output(s.dtype(0), {kUnknown});
  return VisitDType<kSigned - kNarrow>(ComputesIn(s.dtype(0)),
                                       [&]<typename T>(T /*type*/) { return InferRangeOf<T>(s); });
}

Status InferLinSpace(Inference& s) {
  UG_RETURN_IF_ERROR(s.RequireRank(2, 0));
  const std::optional<int64_t> count = s.Int(2);
  if (count.value_or(1) < 1) return s.Error("num must be positive, but is ", *count);
  UG_ASSIGN_OR_RETURN(const Shape ends, BroadcastInputs(s));
  return s.Output(s.dtype(0),
                  ends.ranked() ? Shape(Join({count.value_or(kUnknown)}, ends.dims())) : ends);
}

// The ends are exact, and the points between are worked out at half scale so as not to overflow.
Expr LinSpace(Expansion& e) {
  const Expr start = e.input(0), stop = e.input(1), given = Cast(e.input(2), DType::kInt64);
  const Expr count =
      Require(e, given, Greater(given, e.Int(0)), "num must be positive, but is", {given});
  const Expr half_step =
      (0.5 * stop - 0.5 * start) / Cast(Maximum(count - 1, e.Int(1)), start.dtype());
  const Expr places = AlignAt(Iota(count), ExpandDims(half_step, e.Int(0)), 0);
  const Expr between = 2 * (0.5 * start + half_step * Cast(places, start.dtype()));
  return Select(Equal(places, e.Int(0)), start, Select(Equal(places, count - 1), stop, between));
}

Status InferOneHot(Inference& s) {
  for (int i = 1; i < s.num_inputs(); ++i) UG_RETURN_IF_ERROR(s.RequireRank(i, 0));
  const std::optional<int64_t> depth = s.Int(1);
  if (depth.value_or(0) < 0) return s.Error("depth is ", *depth, ", but must not be negative");
  const Shape& indices = s.shape(0);
  if (!indices.ranked()) return s.Output(s.dtype(2), indices);
  const int64_t axis = s.op().Int("axis");
  if (axis < -1 || axis > indices.rank()) {
    return s.Error("axis ", axis, " is outside [-1, ", indices.rank(), "]");
  }
  Dims dims = indices.dims();
  dims.insert(dims.begin() + WrapAxis(axis, indices.rank() + 1), depth.value_or(kUnknown));
  return s.Output(s.dtype(2), std::move(dims));
}

// The sum of the upstream gradient over the places that hold on_value, or over the others.
Expr SumOverOneHot(Backward& b, bool hot) {
  const Expr g = b.upstream();
  const Expr mask = b.Apply(Op(b.op().def()).CopyAttrs(b.op()),
                            {b.input(0), b.input(1), ScalarLike(g, hot), ScalarLike(g, !hot)});
  return SumLike(Chain(mask, g), b.input(hot ? 2 : 3));
}

}  // namespace

void AddCreationOps(OpList& ops) {
  ops.Add("Fill", "A tensor of the given shape with every element set to a scalar.")
      .Index("dims", "index_type")
      .Input("value", kDense)
      .Output("output")
      .Wrapper("shape=dims[], value")
      .Infer(InferFill)
      .Gradient(kNothing, [](Backward& b) { return SumLike(b.upstream(), b.input(1)); })
      .Routes(Routing::kMoves)
      .Linear()
      .BatchedBy(BatchBroadcast);

  ops.Add("ZerosLike", "Zeros with the dtype and shape of x.")
      .Index("x", "T", kAnyDType)
      .Output("y")
      .Infer(SameAsInput)
      .NotDifferentiable()
      .BatchedBy(BatchByShape);

  ops.Add("OnesLike", "Ones with the dtype and shape of x.")
      .Index("x", "T", kDense)
      .Output("y")
      .Infer(SameAsInput)
      .NotDifferentiable()
      .BatchedBy(BatchByShape);

  ops.Add("Range", "The vector start, start + delta, ... that stops short of limit.")
      .Input("start", kSigned, "Tidx")
      .Index("limit", "Tidx", kSigned)
      .Input("delta", kSigned, "Tidx")
      .Output("output")
      .Infer(InferRange)
      .Gradient(
          kNothing, [](Backward& b) { return SumLike(b.upstream(), b.input(0)); },
          [](Backward& b) {
            const Expr g = b.upstream();
            return SumLike(Chain(Cast(Iota(SizeOf(g)), g.dtype()), g), b.input(2));
          });

  ops.Add("LinSpace",
          "num evenly spaced values from start to stop, which broadcast, along a new first axis.")
      .Input("start", kFloats)
      .Input("stop", kFloats)
      .Index("num", "Tidx")
      .Output("output")
      .Wrapper("start, stop, num:int")
      .Infer(InferLinSpace)
      .Composite(LinSpace);

  ops.Add("OneHot",
          "Adds an axis of size depth that holds on_value at each index and off_value elsewhere. "
          "An index outside [0, depth) gives off_value throughout.")
      .Index("indices", "TI", kIndices | DType::kUint8)
      .Index("depth", "", DType::kInt32)
      .Input("on_value", kDense)
      .Input("off_value", kDense)
      .Output("output")
      .Attribute("axis", -1)
      .Wrapper("indices, depth:int, on_value, off_value, axis")
      .Infer(InferOneHot)
      .Gradient(
          InputAt(0) | InputAt(1), [](Backward& b) { return SumOverOneHot(b, true); },
          [](Backward& b) { return SumOverOneHot(b, false); })
      .Routes(Routing::kSelects)
      .Linear()
      .BatchedBy(BatchOneHot);
}

}  // namespace ug
