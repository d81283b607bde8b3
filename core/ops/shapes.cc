// Ops that read a tensor's shape, or give its elements another one.

#include <algorithm>

#include "core/context/op_builder.h"
#include "core/ops/batching/rules.h"
#include "core/ops/geometry/sizes.h"
#include "core/ops/geometry/vectors.h"

namespace ug {
namespace {

Status InferShapes(Inference& s) {
  const DType dtype = s.op().Type("out_type");
  for (const Tensor* input : s.inputs()) {
    UG_RETURN_IF_ERROR(input->shape().ranked()
                           ? s.OutputSizes(dtype, {input->rank()}, input->dims())
                           : s.Output(dtype, {kUnknown}));
  }
  return OkStatus();
}

Status InferBroadcastGradientArgs(Inference& s) {
  UG_ASSIGN_OR_RETURN(const Shape first, s.AsShape(0));
  UG_ASSIGN_OR_RETURN(const Shape second, s.AsShape(1));
  const std::optional<Shape> both = Broadcast(first, second);
  if (!both) return s.Error("shapes do not broadcast: s0 is ", first, ", s1 is ", second);
  for (const Shape* shape : {&first, &second}) {
    if (!s.Ints(0) || !s.Ints(1)) {
      UG_RETURN_IF_ERROR(s.Output(s.dtype(0), {kUnknown}));
      continue;
    }
    Dims axes;
    const int added = both->rank() - shape->rank();
    for (int i = 0; i < both->rank() && first != second; ++i) {
      if (i < added || (*shape)[i - added] == 1) axes.push_back(i);
    }
    UG_RETURN_IF_ERROR(s.OutputSizes(s.dtype(0), {static_cast<int64_t>(axes.size())}, axes));
  }
  return OkStatus();
}

Status InferReshape(Inference& s) {
  UG_RETURN_IF_ERROR(s.RequireRank(1, 0, 1));
  std::optional<Dims> sizes = s.Ints(1);
  if (!sizes) {
    const Tensor* partial = s.inputs()[1]->partial_value();
    if (partial == nullptr) return s.Output(s.dtype(0), Shape::Unknown(s.shape(1).size()));
    sizes = partial->Ints();
  } else if (std::ranges::count(*sizes, kUnknown) > 1 ||
             std::ranges::any_of(*sizes, [](int64_t size) { return size < kUnknown; })) {
    return s.Error("shape is ", *sizes, ", but may have no negative size other than one -1");
  }
  const int64_t total = s.shape(0).size();
  const int64_t open = std::ranges::count(*sizes, kUnknown);
  if (total == kUnknown || open > 1) return s.Output(s.dtype(0), *std::move(sizes));

  Dims dims = *sizes;
  if (open == 1) {
    // As in TensorFlow, zeros on both sides cancel: [0,6] as [0,-1,2] is [0,3,2].
    const bool cancel = std::ranges::count(dims, 0) > 0;
    if (cancel && !s.Ints(1)) return s.Output(s.dtype(0), std::move(dims));
    const auto product = [cancel](const Dims& factors) {
      int64_t result = 1;
      for (const int64_t size : factors) {
        if (size > 0 || (size == 0 && !cancel)) result = MultiplySizes(result, size);
      }
      return result;
    };
    *std::ranges::find(dims, kUnknown) = product(s.shape(0).dims()) / product(dims);
  }
  if (Product(dims) != total) {
    return s.Error("tensor is ", s.shape(0), ", whose ", total, " elements do not make shape ",
                   *sizes);
  }
  return s.Output(s.dtype(0), std::move(dims));
}

Status InferExpandDims(Inference& s) {
  if (!Unify(s.shape(1).size(), 1)) return s.Error("dim must be one number, but is ", s.shape(1));
  const Shape& input = s.shape(0);
  if (!input.ranked()) return s.Output(s.spec(0));
  if (!s.Int(1)) return s.Output(s.dtype(0), Shape::Unknown(input.rank() + 1));
  UG_ASSIGN_OR_RETURN(const int axis, s.Axis(*s.Int(1), input.rank() + 1));
  Dims dims = input.dims();
  dims.insert(dims.begin() + axis, 1);
  return s.Output(s.dtype(0), std::move(dims));
}

Status InferSqueeze(Inference& s) {
  const Shape& input = s.shape(0);
  const Dims& axes = s.op().Ints("squeeze_dims");
  if (!input.ranked() || (axes.empty() && !input.known())) {
    return s.Output(s.dtype(0), Shape::Unknown());
  }
  uint64_t named = 0;
  for (const int64_t given : axes) {
    UG_ASSIGN_OR_RETURN(const int axis, s.Axis(given, input.rank()));
    if (!Unify(input[axis], 1)) {
      return s.Error("squeeze_dims names axis ", given, ", whose size is not 1 in ", input);
    }
    named |= uint64_t{1} << axis;
  }
  Dims dims;
  for (int i = 0; i < input.rank(); ++i) {
    if (axes.empty() ? input[i] != 1 : (named >> i & 1) == 0) dims.push_back(input[i]);
  }
  return s.Output(s.dtype(0), std::move(dims));
}

Status InferInvertPermutation(Inference& s) {
  UG_RETURN_IF_ERROR(s.RequireRank(0, 1));
  const std::optional<Dims> x = s.Ints(0);
  if (!x) return s.Output(s.dtype(0), {s.shape(0)[0]});
  const int64_t size = s.shape(0)[0];
  Dims inverse(size, kUnknown);
  for (int64_t i = 0; i < size; ++i) {
    const int64_t image = (*x)[i];
    if (image < 0 || image >= size || inverse[image] != kUnknown) {
      return s.Error("x[", i, "] is ", image, ", which is repeated or outside [0, ", size, ")");
    }
    inverse[image] = i;
  }
  return s.OutputSizes(s.dtype(0), {size}, inverse);
}

OpBuilder Reshaping(OpBuilder op) {
  return op.Kind(OpKind::kReshape)
      .Gradient(kNothing, [](Backward& b) { return ReshapeLike(b.upstream(), b.input()); })
      .Routes(Routing::kMoves)
      .Bounded(BoundsOfInput);
}

Status InferBroadcastArgs(Inference& s) {
  for (const int i : {0, 1}) UG_RETURN_IF_ERROR(s.RequireRank(i, 1));
  const auto [shorter, longer] = std::minmax({s.shape(0)[0], s.shape(1)[0]});
  return s.Output(s.dtype(0), {shorter == kUnknown ? kUnknown : longer});
}

Expr BroadcastArgs(Expansion& e) {
  const Expr rank = Maximum(SizeAt(e.input(0), 0), SizeAt(e.input(1), 0)),
             one = ScalarLike(e.input(0), 1);
  const auto padded = [&](const Expr& sizes) {
    return Apply<"PadV2">({sizes, (rank - SizeAt(sizes, 0)) * e.Ints({1, 0}, {1, 2}), one});
  };
  const Expr a = padded(e.input(0)), b = padded(e.input(1)), both = Select(Equal(a, one), b, a);
  return Require(e, both, Equal(both, Select(Equal(b, one), a, b)),
                 "the shapes do not broadcast:", {e.input(0), e.input(1)});
}

// The ops whose results hold no trace of the input's elements.
void AddQueries(OpList& ops) {
  ops.Add("Shape", "The sizes of a tensor, as a vector.")
      .Index("input", "T", kAnyDType)
      .Output("output")
      .Attribute("out_type", DType::kInt32)
      .OneOf(kIndices)
      .Infer(InferShapes)
      .NotDifferentiable()
      .BatchedBy(BatchByShape);

  ops.Add("ShapeN", "The sizes of several tensors, a vector for each.")
      .InputList("input", kAnyDType)
      .OutputList("output")
      .Attribute("out_type", DType::kInt32)
      .OneOf(kIndices)
      .Infer(InferShapes)
      .NotDifferentiable()
      .BatchedBy(BatchByShape);

  ops.Add("Size", "The number of elements of a tensor.")
      .Index("input", "T", kAnyDType)
      .Output("output")
      .Attribute("out_type", DType::kInt32)
      .OneOf(kIndices)
      .Infer([](Inference& s) {
        return s.OutputSizes(s.op().Type("out_type"), {}, {s.shape(0).size()});
      })
      .NotDifferentiable()
      .BatchedBy(BatchByShape);

  ops.Add("Rank", "The number of axes of a tensor, as an int32.")
      .Index("input", "T", kAnyDType)
      .Output("output")
      .Infer([](Inference& s) { return s.OutputSizes(DType::kInt32, {}, {s.shape(0).rank()}); })
      .NotDifferentiable();
}

}  // namespace

void AddShapesOps(OpList& ops) {
  AddQueries(ops);

  ops.Add("BroadcastArgs", "The shape that two shapes broadcast to.")
      .Index("s0", "T")
      .Index("s1", "T")
      .Output("r0")
      .Infer(InferBroadcastArgs)
      .NotDifferentiable()
      .Composite(BroadcastArgs);

  ops.Add("BroadcastGradientArgs",
          "For each of two shapes, the axes of their broadcast to sum over to get back to it.")
      .Index("s0", "T")
      .Index("s1", "T")
      .Output("r0")
      .Output("r1")
      .Wrapper("-")
      .Infer(InferBroadcastGradientArgs)
      .NotDifferentiable();

  ops.Add("InvertPermutation", "The permutation y with y[x[i]] = i.")
      .Index("x", "T")
      .Output("y")
      .Infer(InferInvertPermutation)
      .NotDifferentiable();

  Reshaping(ops.Add("Reshape",
                    "The same elements in another shape. One size may be -1, to take the rest."))
      .Input("tensor", kDense)
      .Index("shape", "Tshape")
      .Output("output")
      .Wrapper("tensor, shape[]")
      .Infer(InferReshape);

  Reshaping(ops.Add("ExpandDims", "Inserts an axis of size 1."))
      .Input("input", kDense)
      .Index("dim", "Tdim")
      .Output("output")
      .Wrapper("input, axis=dim:int")
      .Infer(InferExpandDims);

  Reshaping(
      ops.Add("Squeeze", "Removes the given axes of size 1, or all such axes if none is given."))
      .Input("input", kDense)
      .Output("output")
      .Attribute("squeeze_dims", Dims())
      .Wrapper("input, axes=squeeze_dims")
      .Infer(InferSqueeze);
}

}  // namespace ug
