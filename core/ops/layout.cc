// Ops that reorder, repeat, pad or mask the elements of one tensor.

#include "core/context/op_builder.h"
#include "core/ops/batching/rules.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/sizes.h"

namespace ug {
namespace {

// Input 0's shape, given that input 1 has an entry for each of its axes.
StatusOr<Shape> ShapeWithEntryPerAxis(const Inference& s, int entries_rank = 1) {
  UG_RETURN_IF_ERROR(s.RequireRank(1, entries_rank));
  std::optional<Shape> shape = WithRank(s.shape(0), s.shape(1)[0]);
  if (shape) return *std::move(shape);
  return s.Error(s.name(1), " must have an entry for each axis, but is ", s.shape(1), ", and ",
                 s.name(0), " is ", s.shape(0));
}

// Input 1 must be distinct axes of a tensor of `rank`.
Status CheckDistinctAxes(const Inference& s, const Dims& axes, int rank) {
  uint64_t seen = 0;
  for (const int64_t axis : axes) {
    if (axis < -rank || axis >= rank || (seen >> WrapAxis(axis, rank) & 1) != 0) {
      return s.Error(s.name(1), " is ", axes, ", but must be distinct axes of ", s.shape(0));
    }
    seen |= uint64_t{1} << WrapAxis(axis, rank);
  }
  return OkStatus();
}

Status InferTranspose(Inference& s) {
  UG_ASSIGN_OR_RETURN(const Shape input, ShapeWithEntryPerAxis(s));
  std::optional<Dims> dims = s.Ints(1);
  if (!dims) return s.Output(s.dtype(0), Shape::Unknown(input.rank()));
  UG_RETURN_IF_ERROR(CheckDistinctAxes(s, *dims, input.rank()));
  for (int64_t& axis : *dims) axis = input[axis];
  return s.Output(s.dtype(0), *std::move(dims));
}

Layout LocateTransposed(const Op& /*op*/, Inputs inputs, const Shape& output) {
  const Dims steps = StridesOf(inputs[0]->dims());
  Layout layout = {0, inputs[1]->Ints()};
  for (int64_t& axis : layout.strides) axis = steps[WrapAxis(axis, output.rank())];
  return layout;
}

Expr TransposeGradient(Backward& b) {
  const Expr perm = b.input(1);
  const std::optional<Dims> known = perm.Ints();
  if (!known) {
    const Expr wrapped = Apply<"FloorMod">({Cast(perm, DType::kInt64), SizeOf(perm)});
    return Transpose(b.upstream(), Apply<"InvertPermutation">({wrapped}));
  }
  const int rank = static_cast<int>(known->size());
  Dims inverse(rank);
  for (int i = 0; i < rank; ++i) inverse[WrapAxis((*known)[i], rank)] = i;
  return Transpose(b.upstream(), b.Ints(inverse));
}

Status InferBroadcastTo(Inference& s) {
  UG_ASSIGN_OR_RETURN(const Shape target, s.AsShape(1));
  if (!target.ranked()) return s.Output(s.dtype(0), target);
  const Shape& input = s.shape(0);
  Dims dims = target.dims();
  for (int back = 1; back <= input.rank(); ++back) {
    if (back > target.rank() || (input[-back] != 1 && !Unify(input[-back], target[-back]))) {
      return s.Error("input is ", input, ", which does not broadcast to shape ", target);
    }
    if (input[-back] != 1 && input[-back] != kUnknown) dims[dims.size() - back] = input[-back];
  }
  return s.Output(s.dtype(0), std::move(dims));
}

Layout LocateBroadcast(const Op& /*op*/, Inputs inputs, const Shape& output) {
  return {0, BroadcastStrides(inputs[0]->dims(), output.rank())};
}

Status InferReverse(Inference& s) {
  UG_RETURN_IF_ERROR(s.RequireRank(1, 1));
  if (const std::optional<Dims> axes = s.Ints(1); axes && s.shape(0).ranked()) {
    UG_RETURN_IF_ERROR(CheckDistinctAxes(s, *axes, s.shape(0).rank()));
  }
  return s.Output(s.spec(0));
}

Layout LocateReversed(const Op& /*op*/, Inputs inputs, const Shape& output) {
  Layout layout = {0, StridesOf(output.dims())};
  for (const int64_t axis : inputs[1]->Ints()) {
    int64_t& stride = layout.strides[WrapAxis(axis, output.rank())];
    layout.offset += (output[axis] - 1) * stride;
    stride = -stride;
  }
  return layout;
}

Status InferTile(Inference& s) {
  UG_ASSIGN_OR_RETURN(const Shape input, ShapeWithEntryPerAxis(s));
  UG_ASSIGN_OR_RETURN(const Shape multiples, s.AsShape(1));
  if (!input.ranked()) return s.Output(s.dtype(0), input);
  Dims dims = input.dims();
  for (int i = 0; i < input.rank(); ++i) dims[i] = MultiplySizes(dims[i], multiples[i]);
  return s.Output(s.dtype(0), std::move(dims));
}

// Splits each axis into (copy, place within the copy) and sums over the copies.
Expr TileGradient(Backward& b) {
  const Expr x = b.input(0);
  const std::optional<Dims> multiples = b.input(1).Ints();
  if (!multiples || !x.shape().known()) {
    const Expr pairs = Apply<"Pack">({Cast(b.input(1), DType::kInt64), ShapeOf(x)}, {{"axis", 1}});
    const Expr split = Reshape(b.upstream(), Reshape(pairs, b.Ints({-1})));
    return ReshapeLike(Sum(split, Iota(RankOf(x)) * 2), x);
  }
  Dims split;
  Dims copies;
  for (int i = 0; i < x.rank(); ++i) {
    if ((*multiples)[i] != 1) {
      copies.push_back(static_cast<int64_t>(split.size()));
      split.push_back((*multiples)[i]);
    }
    split.push_back(x.shape()[i]);
  }
  return Sum(Reshape(b.upstream(), b.Ints(split)), b.Ints(copies));
}

Status InferPad(Inference& s) {
  UG_ASSIGN_OR_RETURN(const Shape input, ShapeWithEntryPerAxis(s, 2));
  if (!Unify(s.shape(1)[1], 2)) return s.Error("paddings must be pairs, but is ", s.shape(1));
  if (s.num_inputs() > 2) UG_RETURN_IF_ERROR(s.RequireRank(2, 0));
  const std::optional<Dims> paddings = s.Ints(1);
  if (!paddings) return s.Output(s.dtype(0), Shape::Unknown(input.rank()));
  Dims dims = input.dims();
  for (int i = 0; i < 2 * input.rank(); ++i) {
    if ((*paddings)[i] < 0) return s.Error("paddings has a negative amount: ", *paddings);
    dims[i / 2] = AddSizes(dims[i / 2], (*paddings)[i]);
  }
  return s.Output(s.dtype(0), std::move(dims));
}

Expr PadGradient(Backward& b) {
  Expr before;
  if (const std::optional<Dims> paddings = b.input(1).Ints()) {
    Dims amounts;
    for (size_t i = 0; i < paddings->size(); i += 2) amounts.push_back((*paddings)[i]);
    before = b.Ints(amounts);
  } else {
    before = GatherV2(Cast(b.input(1), DType::kInt64), b.Int(0), b.Int(1));
  }
  return Slice(b.upstream(), before, ShapeOf(b.input(0)));
}

Expr PadValueGradient(Backward& b) {
  const Expr g = b.upstream();
  const Expr border = Apply<"PadV2">({ZerosLike(b.input(0)), b.input(1), ScalarLike(g, 1)});
  return SumLike(Chain(border, g), b.input(2));
}

Status InferBandPart(Inference& s) {
  UG_RETURN_IF_ERROR(s.RequireRank(0, 2, kMaxRank));
  for (const int i : {1, 2}) {
    UG_RETURN_IF_ERROR(s.RequireRank(i, 0));
    const int64_t size = s.shape(0)[i - 3];
    if (size != kUnknown && s.Int(i).value_or(0) > size) {
      return s.Error(s.name(i), " is ", *s.Int(i), ", more than the ", size,
                     i == 1 ? " rows of " : " columns of ", s.shape(0));
    }
  }
  return s.Output(s.spec(0));
}

}  // namespace

void AddLayoutOps(OpList& ops) {
  ops.Add("Transpose", "Permutes the axes: axis i of the result is axis perm[i] of x.")
      .Input("x", kDense)
      .Index("perm", "Tperm")
      .Output("y")
      .Wrapper("x, perm[]")
      .View(LocateTransposed, Routing::kMoves)
      .Infer(InferTranspose)
      .Gradient(InputAt(1), TransposeGradient)
      .BatchedBy(BatchTranspose);

  ops.Add("BroadcastTo", "Repeats a tensor along new leading axes and along axes of size 1.")
      .Input("input", kDense)
      .Index("shape", "Tidx")
      .Output("output")
      .Wrapper("input, shape[]")
      .View(LocateBroadcast, Routing::kMoves)
      .Infer(InferBroadcastTo)
      .Gradient(kNothing, [](Backward& b) { return SumLike(b.upstream(), b.input()); })
      .BatchedBy(BatchBroadcast);

  ops.Add("ReverseV2", "Reverses the order of the elements along some axes.")
      .Input("tensor", kDense)
      .Index("axis", "Tidx")
      .Output("output")
      .Wrapper("tensor, axes=axis[]")
      .View(LocateReversed, Routing::kMoves)
      .Infer(InferReverse)
      .Gradient(InputAt(1),
                [](Backward& b) {
                  return Apply<"ReverseV2">({b.upstream(), b.input(1)});
                })
      .BatchedBy(BatchAlongInput<1>);

  ops.Add("Tile", "Repeats a whole tensor multiples[i] times along each axis i.")
      .Input("input", kDense)
      .Index("multiples", "Tmultiples")
      .Output("output")
      .Wrapper("input, multiples[]")
      .Copies(Routing::kMoves)
      .Infer(InferTile)
      .Gradient(InputAt(1), TileGradient)
      .Bounded(BoundsOfInput)
      .BatchedBy(BatchTile);

  ops.Add("Pad", "Adds paddings[i][0] zeros before each axis i and paddings[i][1] after it.")
      .Input("input", kDense)
      .Index("paddings", "Tpaddings")
      .Output("output")
      .Wrapper("input, paddings[][2]")
      .Copies(Routing::kMoves)
      .Infer(InferPad)
      .Gradient(InputAt(1), PadGradient)
      .BatchedBy(BatchPad);

  ops.Add("PadV2", "Like Pad, with a scalar in place of zero.")
      .Input("input", kDense)
      .Index("paddings", "Tpaddings")
      .Input("constant_values", kDense)
      .Output("output")
      .Wrapper("input, paddings[][2], value=constant_values")
      .Copies(Routing::kMoves)
      .Infer(InferPad)
      .Gradient(InputAt(1), PadGradient, PadValueGradient)
      .BatchedBy(BatchPad);

  ops.Add("MatrixBandPart",
          "Zeroes each matrix outside num_lower diagonals below the main one and num_upper above "
          "it. A negative number keeps that whole triangle.")
      .Input("input", kDense)
      .Index("num_lower", "Tindex")
      .Index("num_upper", "Tindex")
      .Output("band")
      .Wrapper("input, num_lower:int, num_upper:int")
      .Copies(Routing::kSelects)
      .Infer(InferBandPart)
      .Gradient(InputAt(1) | InputAt(2),
                [](Backward& b) {
                  return Apply<"MatrixBandPart">({b.upstream(), b.input(1), b.input(2)});
                })
      .Stacked({2, kUnstacked, kUnstacked});
}

}  // namespace ug
