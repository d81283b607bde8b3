// Tensor lists. The gradient of a list is a list of the same length.

#include "core/context/op_builder.h"
#include "core/ops/batching/rules.h"
#include "core/ops/geometry/list_shape.h"

namespace ug {
namespace {

constexpr DType kList = DType::kVariant;
constexpr DType kInt32 = DType::kInt32;

Status NewList(Inference& s, int64_t length) {
  UG_ASSIGN_OR_RETURN(const Shape shape, ReadElementShape(s.op(), *s.inputs()[0]));
  UG_RETURN_IF_ERROR(s.RequireRank(1, 0));
  // Unset elements are zeros of the declared shape or, failing that, like the others.
  const TensorSpec element{s.op().Type("element_dtype"), shape};
  return s.Output(TensorSpec::ListOf(element.is_static() ? element : TensorSpec(), length));
}

// The list of input 0 with input `item` in it.
Status ListWith(Inference& s, int item, int64_t length) {
  int nesting = 1;
  for (const TensorSpec* spec = &s.spec(item); spec->element; spec = &spec->element->value)
    ++nesting;
  UG_RETURN_IF_ERROR(CheckListNesting(s.op(), nesting));
  TensorSpec list = s.spec(0);
  list.length = length;
  if (!list.element || list.element->value.Covers(s.spec(item))) return s.Output(std::move(list));
  const DType dtype = list.element->value.dtype;
  if (dtype != DType::kInvalid && dtype != s.dtype(item)) {
    return s.Error(s.name(item), " is ", s.dtype(item), ", but the list holds ", dtype);
  }
  return s.Output(Relax(list, TensorSpec::ListOf(s.spec(item), length)));
}

// An element of the list of input 0, of which input `shape_input` states the shape.
StatusOr<TensorSpec> ElementOf(const Inference& s, int shape_input) {
  const DType dtype = s.op().Type("element_dtype");
  UG_ASSIGN_OR_RETURN(const Shape stated, ReadElementShape(s.op(), *s.inputs()[shape_input]));
  const Shared<TensorSpec>& held = s.spec(0).element;
  if (!held || held->value.dtype == DType::kInvalid) {
    if (dtype != kList) return TensorSpec{dtype, stated};
    return held ? TensorSpec::EmptyList() : TensorSpec{kList};
  }
  TensorSpec element = held->value;
  const std::optional<Shape> shape = Unify(element.shape, stated);
  if (element.dtype != dtype || !shape) {
    return s.Error("asked for ", TensorSpec{dtype, stated}, ", but the list holds ", element);
  }
  element.shape = *shape;
  return element;
}

// TensorFlow takes this operand in int32.
Expr ShapeOperand(const Expr& like) {
  if (like.dtype() == kList) return like.emitter().Int(-1, kInt32);
  if (like.shape().known()) return like.emitter().Ints(like.shape().dims(), kInt32);
  return Apply<"Shape">({like});
}

Expr GetLike(const Expr& list, const Expr& index, const Expr& like) {
  return Apply<"TensorListGetItem">({list, index, ShapeOperand(like)},
                                    {{"element_dtype", like.dtype()}});
}

void AddConstructors(OpList& ops) {
  ops.Add("EmptyTensorList",
          "A list with no elements. An `element_shape` has -1 for an unknown "
          "size, or is the scalar -1 for an unknown rank. `max_num_elements` is not enforced.")
      .Index("element_shape", "shape_type")
      .Index("max_num_elements", "", kInt32)
      .Output("handle")
      .Attribute("element_dtype", AttrKind::kType)
      .Infer([](Inference& s) { return NewList(s, kUnknown); })
      .NotDifferentiable();

  ops.Add("TensorListReserve", "A list of `num_elements` unset elements, which read as zeros.")
      .Index("element_shape", "shape_type")
      .Index("num_elements", "", kInt32)
      .Output("handle")
      .Attribute("element_dtype", AttrKind::kType)
      .Infer([](Inference& s) {
        const std::optional<int64_t> length = s.Int(1);
        if (length && *length < 0) return s.Error("num_elements is negative: ", *length);
        return NewList(s, length.value_or(kUnknown));
      })
      .NotDifferentiable();

  ops.Add("TensorListFromTensor", "The slices of a tensor along its first axis, as a list.")
      .Input("tensor", kDense, "element_dtype")
      .Index("element_shape", "shape_type")
      .Output("output_handle")
      .Infer([](Inference& s) -> Status {
        UG_RETURN_IF_ERROR(s.RequireRank(0, 1, kMaxRank));
        UG_ASSIGN_OR_RETURN(const Shape stated, ReadElementShape(s.op(), *s.inputs()[1]));
        const Shape& whole = s.shape(0);
        const std::optional<Shape> slice =
            Unify(stated, whole.ranked() ? Shape(DimSpan(whole.dims()).subspan(1)) : whole);
        if (!slice) return s.Error("tensor is ", whole, ", but element_shape is ", stated);
        return s.Output(TensorSpec::ListOf({s.dtype(0), *slice}, whole[0]));
      })
      .Gradient(kNothing,
                [](Backward& b) {
                  const Expr x = b.input(0);
                  const Expr slice = Slice(ShapeOperand(x), b.Ints({1}), b.Ints({-1}));
                  return Apply<"TensorListStack">(
                      {b.upstream(), slice},
                      {{"element_dtype", x.dtype()}, {"num_elements", x.shape()[0]}});
                })
      .Routes(Routing::kSelects)
      .Linear()
      .BatchedBy(BatchListFromTensor);
}

void AddStackOps(OpList& ops) {
  ops.Add("TensorListPushBack", "The list with `tensor` added at the end.")
      .Input("input_handle", kList, "")
      .Input("tensor", kAnyDType, "element_dtype")
      .Output("output_handle")
      .Infer([](Inference& s) { return ListWith(s, 1, kUnknown); })
      .Gradients(kNothing,
                 [](Backward& b) {
                   std::vector<Expr> popped =
                       ApplyN<"TensorListPopBack">(2, {b.upstream(), ShapeOperand(b.input(1))},
                                                   {{"element_dtype", b.input(1).dtype()}});
                   b.Add(0, std::move(popped[0]));
                   b.Add(1, std::move(popped[1]));
                 })
      .Routes(Routing::kSelects)
      .Linear()
      .BatchedBy(BatchListOp);

  ops.Add("TensorListPopBack", "The list without its last element, and that element.")
      .Input("input_handle", kList, "")
      .Index("element_shape", "", kInt32)
      .Output("output_handle")
      .Output("tensor")
      .Attribute("element_dtype", AttrKind::kType)
      .Infer([](Inference& s) -> Status {
        UG_ASSIGN_OR_RETURN(TensorSpec element, ElementOf(s, 1));
        UG_RETURN_IF_ERROR(s.Output({kList, {}, s.spec(0).element}));
        return s.Output(std::move(element));
      })
      .Gradient(kNothing,
                [](Backward& b) {
                  return Apply<"TensorListPushBack">({b.UpstreamOrZeros(0), b.UpstreamOrZeros(1)});
                })
      .Routes(Routing::kSelects)
      .Linear()
      .BatchedBy(BatchListOp);
}

void AddAccessOps(OpList& ops) {
  ops.Add("TensorListGetItem", "Element `index` of the list.")
      .Input("input_handle", kList, "")
      .Index("index", "", kInt32)
      .Index("element_shape", "", kInt32)
      .Output("item")
      .Attribute("element_dtype", AttrKind::kType)
      .Infer([](Inference& s) -> Status {
        UG_RETURN_IF_ERROR(s.RequireRank(1, 0));
        UG_ASSIGN_OR_RETURN(TensorSpec element, ElementOf(s, 2));
        return s.Output(std::move(element));
      })
      .Gradient(
          InputAt(1),
          [](Backward& b) {
            Expr sum = b.TakeSum(0);
            const Expr item = Apply<"AddN">({GetLike(sum, b.input(1), b.output()), b.upstream()});
            return Apply<"TensorListSetItem">({std::move(sum), b.input(1), item});
          })
      .Routes(Routing::kSelects)
      .Linear()
      .BatchedBy(BatchListOp);

  ops.Add("TensorListSetItem", "The list with element `index` replaced.")
      .Input("input_handle", kList, "")
      .Index("index", "", kInt32)
      .Input("item", kAnyDType, "element_dtype")
      .Output("output_handle")
      .Attribute("resize_if_index_out_of_bounds", false)
      .Wrapper("input_handle, index, item")
      .Infer([](Inference& s) -> Status {
        UG_RETURN_IF_ERROR(s.RequireRank(1, 0));
        return ListWith(s, 2,
                        s.op().Bool("resize_if_index_out_of_bounds") ? kUnknown : s.spec(0).length);
      })
      .Gradients(InputAt(1),
                 [](Backward& b) {
                   if (b.wants(2)) b.Add(2, GetLike(b.upstream(), b.input(1), b.input(2)));
                   if (!b.wants(0)) return;
                   Expr rest = Apply<"TensorListSetItem">(
                       {b.upstream(), b.input(1), ZerosLike(b.input(2))});
                   if (b.op().Bool("resize_if_index_out_of_bounds")) {
                     rest = Apply<"TensorListResize">(
                         {std::move(rest), Apply<"TensorListLength">({b.input(0)})});
                   }
                   b.Add(0, std::move(rest));
                 })
      .Routes(Routing::kSelects)
      .Linear()
      .BatchedBy(BatchListOp);

  ops.Add("TensorListResize", "The list cut to `size` elements, or filled up with unset ones.")
      .Input("input_handle", kList, "")
      .Index("size", "", kInt32)
      .Output("output_handle")
      .Infer([](Inference& s) -> Status {
        UG_RETURN_IF_ERROR(s.RequireRank(1, 0));
        if (s.Int(1).value_or(0) < 0) return s.Error("size is negative: ", *s.Int(1));
        return s.Output({kList, {}, s.spec(0).element, s.Int(1).value_or(kUnknown)});
      })
      .Gradient(kNothing,
                [](Backward& b) {
                  return Apply<"TensorListResize">(
                      {b.upstream(), Apply<"TensorListLength">({b.input(0)})});
                })
      .Routes(Routing::kSelects)
      .Linear()
      .BatchedBy(BatchListOp);

  ops.Add("TensorListLength", "The number of elements in the list, as int32.")
      .Input("input_handle", kList, "")
      .Output("length")
      .Infer([](Inference& s) { return s.OutputSizes(kInt32, {}, {s.spec(0).length}); })
      .NotDifferentiable()
      .BatchedBy(BatchListOp);

  ops.Add("TensorListStack",
          "The elements of the list along a new first axis. Unless it is -1, "
          "`num_elements` must be the length.")
      .Input("input_handle", kList, "")
      .Index("element_shape", "", kInt32)
      .Output("tensor")
      .Attribute("element_dtype", AttrKind::kType)
      .OneOf(kDense)
      .Attribute("num_elements", -1)
      .Infer([](Inference& s) -> Status {
        UG_ASSIGN_OR_RETURN(const TensorSpec element, ElementOf(s, 1));
        const std::optional<int64_t> length = Unify(s.spec(0).length, s.op().Int("num_elements"));
        if (!length) {
          return s.Error("num_elements is ", s.op().Int("num_elements"), ", but the list has ",
                         s.spec(0).length);
        }
        if (!element.shape.ranked()) return s.Output(element);
        Dims dims = element.shape.dims();
        dims.insert(dims.begin(), *length);
        return s.Output(element.dtype, dims);
      })
      .Gradient(kNothing,
                [](Backward& b) {
                  return Apply<"TensorListFromTensor">({b.upstream(), b.Int(-1)});
                })
      .Routes(Routing::kSelects)
      .Linear()
      .BatchedBy(BatchListStack);
}

}  // namespace

void AddListOps(OpList& ops) {
  AddConstructors(ops);
  AddStackOps(ops);
  AddAccessOps(ops);
}

}  // namespace ug
