// Ops that read or replace a regular part of a tensor.

#include "core/context/op_builder.h"
#include "core/ops/batching/rules.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/sizes.h"
#include "core/ops/geometry/strided_slice.h"
#include "core/ops/geometry/vectors.h"

namespace ug {
namespace {

Status InferSlice(Inference& s) {
  UG_ASSIGN_OR_RETURN(const int64_t length, CommonLength(s, 1, 2));
  const std::optional<Shape> input = WithRank(s.shape(0), length);
  if (!input) return s.Error("begin and size have ", length, " entries, but input is ", s.shape(0));
  const std::optional<Dims> begin = s.Ints(1);
  const std::optional<Dims> sizes = s.Ints(2);
  if (!sizes) {
    UG_ASSIGN_OR_RETURN(const Shape partial, s.AsShape(2));
    return s.Output(s.dtype(0), partial.ranked() ? partial : Shape::Unknown(input->rank()));
  }
  Dims dims = *sizes;
  for (int i = 0; i < input->rank(); ++i) {
    const int64_t whole = (*input)[i] == kUnknown ? kMaxElements : (*input)[i];
    const int64_t start = begin ? (*begin)[i] : 0;
    if (start < 0 || start > whole || dims[i] < -1 || dims[i] > whole - start) {
      return s.Error("begin ", begin ? ToString(*begin) : "[?]", " and size ", *sizes,
                     " reach outside input, which is ", *input);
    }
    if (dims[i] == -1 && begin && (*input)[i] != kUnknown) dims[i] = whole - start;
  }
  return s.Output(s.dtype(0), std::move(dims));
}

Layout LocateSlice(const Op& /*op*/, Inputs inputs, const Shape& output) {
  Layout layout = {0, StridesOf(inputs[0]->dims())};
  for (int i = 0; i < output.rank(); ++i) layout.offset += inputs[1]->IntAt(i) * layout.strides[i];
  return layout;
}

StatusOr<SliceView> ViewOf(const Inference& s, const Shape& source) {
  UG_ASSIGN_OR_RETURN(const int64_t length, CommonLength(s, 1, 3));
  return ResolveStridedSlice(s.op(), source, s.inputs(), length);
}

Status InferStridedSlice(Inference& s) {
  UG_ASSIGN_OR_RETURN(SliceView view, ViewOf(s, s.shape(0)));
  return s.Output(s.dtype(0), std::move(view.shape));
}

// The shape rule has resolved the same operands without an error.
Layout LocateStridedSlice(const Op& op, Inputs inputs, const Shape& /*output*/) {
  SliceView view = *ResolveStridedSlice(op, inputs[0]->shape(), inputs, inputs[1]->size());
  return {view.offset, std::move(view.strides)};
}

Status InferSliceUpdate(Inference& s) {
  UG_ASSIGN_OR_RETURN(const SliceView view, ViewOf(s, s.shape(0)));
  const Shape& value = s.shape(4);
  for (int back = 1; back <= value.rank() && view.shape.ranked(); ++back) {
    if (back > view.shape.rank() ||
        (value[-back] != 1 && !Unify(value[-back], view.shape[-back]))) {
      return s.Error("value is ", value, ", which does not broadcast to the slice, ", view.shape);
    }
  }
  return s.Output(s.spec(0));
}

Status InferStridedSliceGrad(Inference& s) {
  UG_ASSIGN_OR_RETURN(Shape source, s.AsShape(0));
  if (!source.WithinLimits()) return s.Error("shape is too large: ", source);
  UG_ASSIGN_OR_RETURN(const SliceView view, ViewOf(s, source));
  if (!Unify(view.shape, s.shape(4))) {
    return s.Error("dy is ", s.shape(4), ", but the slice is ", view.shape);
  }
  return s.Output(s.dtype(4), std::move(source));
}

// Each takes the masks of `like`; a Slice has none.
Op SliceOp(const Op& like) { return Op(Def<"StridedSlice">()).CopyAttrs(like); }
Op UpdateOp(const Op& like) { return Op(Def<"TensorStridedSliceUpdate">()).CopyAttrs(like); }

// Adds the upstream gradient to a slice of input 0's, in place.
void AddToSlice(Backward& b, const Expr& begin, const Expr& end, const Expr& strides) {
  Expr sum = b.TakeSum(0);
  // A statement of its own: the slice may be a view, which has to die before `sum` can be updated.
  const Expr part = b.Apply(SliceOp(b.op()), {sum, begin, end, strides}) + b.upstream();
  b.Add(0, b.Apply(UpdateOp(b.op()), {std::move(sum), begin, end, strides, part}));
}

void SliceGradient(Backward& b) {
  if (!b.wants(0)) return;
  const Expr g = b.upstream();
  const Expr begin = IntsAs(b.input(1), DType::kInt64);
  std::optional<Dims> end = begin.Ints();
  if (!end || !g.shape().known()) {
    Expr sum = b.TakeSum(0);
    const Expr part = Slice(sum, begin, ShapeOf(g)) + g;
    return b.Add(0, Apply<"_UpdateBlock">({std::move(sum), begin, part}));
  }
  if (g.shape() == b.input().shape()) return b.Add(0, g);
  for (int i = 0; i < g.rank(); ++i) (*end)[i] += g.shape()[i];
  AddToSlice(b, begin, b.Ints(*end), b.Ints(Dims(g.rank(), 1)));
}

void StridedSliceGradient(Backward& b) {
  if (!b.wants(0)) return;
  const Expr x = b.input(), g = b.upstream();
  // A slice that only adds or drops axes of size 1 is a reshape.
  if (x.shape().known() && g.shape().known() && g.shape().size() == x.shape().size()) {
    const std::optional<Dims> strides = b.input(3).Ints();
    if (strides && std::ranges::all_of(*strides, [](int64_t stride) { return stride > 0; })) {
      return b.Add(0, ReshapeLike(g, x));
    }
  }
  AddToSlice(b, b.input(1), b.input(2), b.input(3));
}

void SliceUpdateGradient(Backward& b) {
  const Expr begin = b.input(1), end = b.input(2), strides = b.input(3), value = b.input(4);
  // The read comes first, so that the update is the last use of the upstream gradient.
  if (b.wants(4)) {
    b.Add(4, SumLike(b.Apply(SliceOp(b.op()), {b.upstream(), begin, end, strides}), value));
  }
  if (b.wants(0)) {
    b.Add(0, b.Apply(UpdateOp(b.op()), {b.TakeUpstream(), begin, end, strides, ZerosLike(value)}));
  }
}

void BlockUpdateGradient(Backward& b) {
  const Expr begin = b.input(1), block = b.input(2);
  if (b.wants(2)) b.Add(2, Slice(b.upstream(), begin, ShapeOf(block)));
  if (b.wants(0)) b.Add(0, Apply<"_UpdateBlock">({b.TakeUpstream(), begin, ZerosLike(block)}));
}

// Declares what follows the first input in StridedSlice and its kin.
OpBuilder WithBounds(OpBuilder op) {
  op.Index("begin", "Index").Index("end", "Index").Index("strides", "Index").Output("output");
  for (const char* mask :
       {"begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask"}) {
    op.Attribute(mask, 0);
  }
  return op;
}

constexpr Reads kBounds = InputAt(1) | InputAt(2) | InputAt(3);

}  // namespace

void AddSlicingOps(OpList& ops) {
  ops.Add("Slice", "The block of the given size that starts at begin. A size of -1 takes the rest.")
      .Input("input", kDense)
      .Index("begin", "Index")
      .Index("size", "Index")
      .Output("output")
      .Wrapper("input, begin[], size[]")
      .View(LocateSlice, Routing::kSelects)
      .Infer(InferSlice)
      .Gradients(InputAt(1), SliceGradient)
      .BatchedBy(BatchSlice);

  WithBounds(ops.Add("StridedSlice",
                     "NumPy's input[begin:end:stride, ...]. Bit i of a mask makes entry i open at "
                     "its begin, open at its end, an ellipsis, a new axis or a single index.")
                 .Input("input", kDense))
      .Wrapper(
          "input, begin[], end[], strides[], begin_mask, end_mask, ellipsis_mask, new_axis_mask, "
          "shrink_axis_mask")
      .View(LocateStridedSlice, Routing::kSelects)
      .Infer(InferStridedSlice)
      .Gradients(kBounds, StridedSliceGradient)
      .BatchedBy(BatchStridedSlice);

  WithBounds(ops.Add("TensorStridedSliceUpdate",
                     "The input with the part that StridedSlice selects replaced by value, which "
                     "is broadcast.")
                 .Input("input", kDense))
      .Input("value", kDense)
      .Wrapper(
          "input, begin[], end[], strides[], value, begin_mask, end_mask, ellipsis_mask, "
          "new_axis_mask, shrink_axis_mask")
      .Kind(OpKind::kReplace)
      .Infer(InferSliceUpdate)
      .Gradients(kBounds, SliceUpdateGradient)
      .Routes(Routing::kSelects)
      .BatchedBy(BatchStridedSlice);

  ops.Add("_UpdateBlock",
          "The input with `block` in the place that Slice reads at begin. Unlike the bounds of a "
          "strided slice, this tells vmap and a gradient the size wherever the block lies.")
      .Input("input", kDense)
      .Index("begin", "", DType::kInt64)
      .Input("block", kDense)
      .Output("output")
      .Infer(SameAsInput)
      .Composite([](Expansion& e) {
        const Expr begin = e.input(1), sizes = ShapeOf(e.input(2));
        return Apply<"TensorStridedSliceUpdate">(
            {e.input(0), begin, begin + sizes, OnesLike(sizes), e.input(2)});
      })
      .Gradients(InputAt(1), BlockUpdateGradient)
      .Routes(Routing::kSelects)
      .Linear()
      .BatchedBy(BatchBlockUpdate);

  WithBounds(ops.Add("StridedSliceGrad",
                     "Zeros of the given shape, with dy in the part that StridedSlice selects.")
                 .Index("shape", "Index"))
      .Input("dy", kDense)
      .Wrapper("-")
      .Infer(InferStridedSliceGrad)
      .Composite([](Expansion& e) {
        const Expr dy = e.input(4);
        Expr zeros = Fill(e.input(0), ScalarLike(dy, 0));
        // The update would broadcast a dy that is smaller than the slice.
        const auto sizes = [&] {
          return ShapeOf(e.Apply(SliceOp(e.op()), {zeros, e.input(1), e.input(2), e.input(3)}));
        };
        const Expr part =
            e.context().trace() != nullptr ? IfSameSizes(dy, ShapeOf(dy), sizes()) : dy;
        return e.Apply(UpdateOp(e.op()),
                       {std::move(zeros), e.input(1), e.input(2), e.input(3), part});
      });
}

}  // namespace ug
