// Ops that join several tensors along an axis, or take one apart.

#include <algorithm>

#include "core/context/op_builder.h"
#include "core/ops/batching/rules.h"
#include "core/ops/geometry/sizes.h"
#include "core/ops/geometry/vectors.h"

namespace ug {
namespace {

Shape Resized(const Shape& shape, int axis, int64_t size) {
  Dims dims = shape.dims();
  dims[axis] = size;
  return dims;
}

Status InferConcat(Inference& s) {
  const int count = s.num_inputs() - 1;
  UG_RETURN_IF_ERROR(s.RequireRank(count, 0));
  int first = 0;  // The first input whose rank is known.
  while (first < count - 1 && !s.shape(first).ranked()) ++first;
  UG_RETURN_IF_ERROR(s.RequireRank(first, 1, kMaxRank));
  const int rank = s.shape(first).rank();
  if (rank == kUnknown || !s.Int(count)) return s.Output(s.dtype(0), Shape::Unknown(rank));
  UG_ASSIGN_OR_RETURN(const int axis, s.Axis(*s.Int(count), rank));

  Dims dims = s.shape(first).dims();
  dims[axis] = 0;
  for (int i = 0; i < count; ++i) {
    const Shape& part = s.shape(i);
    for (int j = 0; j < rank; ++j) {
      std::optional<int64_t> size;
      if (part.MayHaveRank(rank)) {
        size = j == axis ? AddSizes(dims[j], part[j]) : Unify(dims[j], part[j]);
      }
      if (!size) {
        return s.Error("shapes may differ only along axis ", axis, ": values[", first, "] is ",
                       s.shape(first), ", values[", i, "] is ", part);
      }
      dims[j] = *size;
    }
  }
  return s.Output(s.dtype(0), std::move(dims));
}

void AddEach(Backward& b, std::vector<Expr> gradients) {
  for (int i = 0; i < gradients.size(); ++i) b.Add(i, std::move(gradients[i]));
}

void ConcatGradient(Backward& b) {
  const int count = b.num_inputs() - 1;
  const Expr g = b.upstream();
  const Expr axis = FrontAxis(g, b.input(count));
  const std::optional<Dims> known_axis = axis.Ints();
  bool known = known_axis.has_value();
  for (int i = 0; i < count; ++i) known = known && b.input(i).shape().known();
  if (known) {
    // Slices cost nothing for an input that is not wanted, and a plan can fold them.
    Dims begin(b.input().rank(), 0);
    for (int i = 0; i < count; ++i) {
      if (b.wants(i)) b.Add(i, Slice(g, b.Ints(begin), ShapeOf(b.input(i))));
      begin[known_axis->front()] += b.input(i).shape()[known_axis->front()];
    }
    return;
  }
  const Expr next = Plus(axis, 1);
  std::vector<Expr> sizes(count);
  for (int i = 0; i < count; ++i) sizes[i] = Extent(b.input(i), axis, next);
  AddEach(b, ApplyN<"SplitV">(count, {g, Vector(sizes), IntsAs(axis, DType::kInt32)},
                              {{"num_split", count}}));
}

Status InferPack(Inference& s) {
  UG_ASSIGN_OR_RETURN(const Shape shape, CommonShapeOfList(s));
  if (!shape.ranked()) return s.Output(s.dtype(0), shape);
  UG_ASSIGN_OR_RETURN(const int axis, s.Axis(s.op().Int("axis"), shape.rank() + 1));
  Dims dims = shape.dims();
  dims.insert(dims.begin() + axis, s.num_inputs());
  return s.Output(s.dtype(0), std::move(dims));
}

Status InferUnpack(Inference& s) {
  UG_ASSIGN_OR_RETURN(const int64_t count, NumOutputs(s.op(), s.num_inputs()));
  const Shape& value = s.shape(0);
  if (!value.ranked()) return s.OutputCopies(count, s.spec(0));
  UG_ASSIGN_OR_RETURN(const int axis, s.Axis(s.op().Int("axis"), value.rank()));
  if (!Unify(value[axis], count)) {
    return s.Error("num is ", count, ", but axis ", axis, " of value, ", value, ", differs");
  }
  Dims dims = value.dims();
  dims.erase(dims.begin() + axis);
  return s.OutputCopies(count, {s.dtype(0), std::move(dims)});
}

// The axis along which input `value` is split, or kUnknown.
StatusOr<int> SplitAxis(const Inference& s, int value, int split_dim) {
  UG_ASSIGN_OR_RETURN(const int count, NumOutputs(s.op(), s.num_inputs()));
  if (count == 0) return s.Error("num_split is 0, but must be at least 1");
  UG_RETURN_IF_ERROR(s.RequireRank(value, 1, kMaxRank));
  UG_RETURN_IF_ERROR(s.RequireRank(split_dim, 0));
  if (!s.shape(value).ranked() || !s.Int(split_dim)) return kUnknown;
  return s.Axis(*s.Int(split_dim), s.shape(value).rank());
}

Status InferSplit(Inference& s) {
  UG_ASSIGN_OR_RETURN(const int axis, SplitAxis(s, 1, 0));
  const int64_t count = s.op().Int("num_split");
  const Shape& value = s.shape(1);
  if (axis == kUnknown) return s.OutputCopies(count, {s.dtype(1), Shape::Unknown(value.rank())});
  if (value[axis] == kUnknown) return s.OutputCopies(count, s.spec(1));
  if (value[axis] % count != 0) {
    return s.Error("num_split is ", count, ", which does not divide axis ", axis, " of ", value);
  }
  return s.OutputCopies(count, {s.dtype(1), Resized(value, axis, value[axis] / count)});
}

Status InferSplitV(Inference& s) {
  UG_ASSIGN_OR_RETURN(const int axis, SplitAxis(s, 0, 2));
  const int64_t count = s.op().Int("num_split");
  const Shape& value = s.shape(0);
  if (!Unify(s.shape(1), Shape{count})) {
    return s.Error("num_split is ", count, ", but size_splits is ", s.shape(1));
  }
  if (axis == kUnknown) return s.OutputCopies(count, {s.dtype(0), Shape::Unknown(value.rank())});
  const std::optional<Dims> sizes = s.Ints(1);
  if (!sizes) return s.OutputCopies(count, {s.dtype(0), Resized(value, axis, kUnknown)});

  int64_t given = 0;
  for (const int64_t size : *sizes) given = AddSizes(given, std::max<int64_t>(size, 0));
  const int64_t open = std::ranges::count(*sizes, -1);
  const int64_t whole = value[axis];
  if (open > 1 || std::ranges::min(*sizes) < -1 ||
      (whole != kUnknown && (open == 1 ? given > whole : given != whole))) {
    return s.Error("size_splits is ", *sizes, ", which does not add up to axis ", axis, " of ",
                   value);
  }
  const int64_t rest = whole == kUnknown ? kUnknown : whole - given;
  for (const int64_t size : *sizes) {
    UG_RETURN_IF_ERROR(s.Output(s.dtype(0), Resized(value, axis, size == -1 ? rest : size)));
  }
  return OkStatus();
}

std::vector<Expr> AllUpstream(Backward& b) {
  std::vector<Expr> gradients(b.num_outputs());
  for (int i = 0; i < b.num_outputs(); ++i) gradients[i] = b.UpstreamOrZeros(i);
  return gradients;
}

Expr ConcatUpstream(Backward& b, const Expr& axis) {
  // TensorFlow's ConcatV2 wants two tensors or more.
  if (b.num_outputs() == 1) return b.upstream();
  std::vector<Expr> inputs = AllUpstream(b);
  inputs.push_back(axis);
  return Apply<"ConcatV2">(inputs);
}

}  // namespace

void AddJoiningOps(OpList& ops) {
  // `Reads` cannot name the axis, which comes last, but a tape never outlines a scalar.
  ops.Add("ConcatV2", "Joins tensors end to end along an axis.")
      .InputList("values", kDense)
      .Index("axis", "Tidx")
      .Output("output")
      .Wrapper("values, axis:int")
      .Copies(Routing::kMoves)
      .Infer(InferConcat)
      .Gradients(kNothing, ConcatGradient)
      .BatchedBy(BatchAlongInput<-1>);

  ops.Add("Pack", "Stacks tensors of one shape along a new axis.")
      .InputList("values", kDense)
      .Output("output")
      .Attribute("axis", 0)
      .Copies(Routing::kMoves)
      .Infer(InferPack)
      .Gradients(
          kNothing,
          [](Backward& b) {
            AddEach(b, ApplyN<"Unpack">(b.num_inputs(), {b.upstream()},
                                        {{"num", b.num_inputs()}, {"axis", b.op().Int("axis")}}));
          })
      .BatchedBy(BatchAlongAttribute);

  ops.Add("Unpack", "The num slices of a tensor along an axis, each without that axis.")
      .Input("value", kDense)
      .OutputList("output", "num")
      .Attribute("axis", 0)
      .Copies(Routing::kMoves)
      .Infer(InferUnpack)
      .Gradient(kNothing,
                [](Backward& b) {
                  return Apply<"Pack">(AllUpstream(b), {{"axis", b.op().Int("axis")}});
                })
      .BatchedBy(BatchAlongAttribute);

  ops.Add("Split", "Cuts a tensor into num_split equal parts along an axis.")
      .Index("split_dim", "", DType::kInt32)
      .Input("value", kDense)
      .OutputList("output", "num_split")
      .Wrapper("value, axis=split_dim:int, num_split")
      .Copies(Routing::kMoves)
      .Infer(InferSplit)
      .Gradient(InputAt(0), [](Backward& b) { return ConcatUpstream(b, b.input(0)); })
      .BatchedBy(BatchAlongInput<0>);

  ops.Add("SplitV",
          "Cuts a tensor into num_split parts of the given sizes along an axis. One size may be "
          "-1, to take the rest.")
      .Input("value", kDense)
      .Index("size_splits", "Tlen")
      .Index("split_dim", "", DType::kInt32)
      .OutputList("output", "num_split")
      .Wrapper("value, sizes=size_splits[], axis=split_dim:int, num_split")
      .Copies(Routing::kMoves)
      .Infer(InferSplitV)
      .Gradient(InputAt(2), [](Backward& b) { return ConcatUpstream(b, b.input(2)); })
      .BatchedBy(BatchAlongInput<2>);
}

}  // namespace ug
