#include "core/tensor/list.h"

#include <algorithm>
#include <cstring>

#include "backends/cpu/kernels/kernel.h"
#include "backends/cpu/routines/row_list.h"
#include "backends/cpu/routines/rows.h"
#include "core/base/limits.h"
#include "core/context/narrow.h"
#include "core/context/registry.h"
#include "core/ops/geometry/list_shape.h"

namespace ug {
namespace {

TensorRef Zeros(DType dtype, const Shape& shape) {
  TensorRef zeros = Tensor::New(dtype, shape);
  std::memset(zeros->mutable_data(), 0, zeros->bytes());
  return zeros;
}

Status Accepts(const Op& op, const TensorList& list, const Tensor& item) {
  if (item.dtype() == DType::kVariant) {
    UG_RETURN_IF_ERROR(CheckListNesting(op, TensorList::Of(item).nesting() + 1));
  }
  if (item.dtype() == list.element_dtype() && list.element_shape().Covers(item.shape())) {
    return OkStatus();
  }
  return op.Error("the item is ", item.spec(), ", but the list is of ",
                  TensorSpec{list.element_dtype(), list.element_shape()});
}

Status CheckLength(const Op& op, int64_t length) {
  if (length <= kMaxListLength) return OkStatus();
  return op.Error("a list of ", length, " elements is past the limit of ", kMaxListLength);
}

Status InRange(const Op& op, const TensorList& list, int64_t index) {
  if (index >= 0 && index < list.size()) return OkStatus();
  return op.Error("index ", index, " is outside a list of ", list.size());
}

// The shape of unset elements: what the caller and the list state, or else that of a set one.
StatusOr<Shape> UnsetShape(const Op& op, const TensorList& list, const Shape& stated) {
  std::optional<Shape> shape = Unify(stated, list.element_shape());
  if (shape && !shape->known()) {
    if (const int64_t i = list.NextSet(0); i < list.size())
      shape = Unify(*shape, list.Get(i)->shape());
  }
  if (shape && shape->known() && shape->WithinLimits()) return *shape;
  return op.Error("the elements' shape is not determined by element_shape ", stated,
                  " and the list's ", list.element_shape());
}

// Element `index`, which must be as `spec` says.
StatusOr<TensorRef> Read(const Op& op, const TensorList& list, int64_t index,
                         const TensorSpec& spec) {
  UG_RETURN_IF_ERROR(InRange(op, list, index));
  const Tensor* element = list.Get(index);
  if (list.element_dtype() != spec.dtype ||
      (element != nullptr && !spec.shape.Covers(element->shape()))) {
    return op.Error(
        "asked for ", spec, ", but element ", index, " is ",
        element != nullptr ? ToString(element->spec()) : ToString(list.element_dtype()));
  }
  if (element != nullptr) return element->Alias();
  if (spec.dtype == DType::kVariant)
    return op.Error("element ", index, " is a list that was never set");
  UG_ASSIGN_OR_RETURN(const Shape shape, UnsetShape(op, list, spec.shape));
  return Zeros(spec.dtype, shape);
}

Status Emit(Ref<TensorList> list, const InferredOutputs& inferred, Outputs& outputs) {
  outputs.push_back(TensorList::ToTensor(std::move(list), inferred[0].spec));
  return OkStatus();
}

Status Create(const Op& op, Inputs in, const InferredOutputs& inferred, ThreadPool&, Outputs& out) {
  UG_ASSIGN_OR_RETURN(const Shape shape, ReadElementShape(op, *in[0]));
  Ref<TensorList> list = New<TensorList>(op.Type("element_dtype"), shape);
  if (op.Is("TensorListReserve")) list->Resize(in[1]->IntAt(0));
  return Emit(std::move(list), inferred, out);
}

Status FromTensor(const Op& op, Inputs in, const InferredOutputs& inferred, ThreadPool&,
                  Outputs& out) {
  UG_ASSIGN_OR_RETURN(const Shape declared, ReadElementShape(op, *in[1]));
  UG_RETURN_IF_ERROR(CheckLength(op, in[0]->shape()[0]));
  Ref<TensorList> list = New<TensorList>(in[0]->dtype(), declared);
  const Shape slice(DimSpan(in[0]->dims()).subspan(1));
  if (in[0]->size() > 0) {
    out.push_back(ListStorage::ToTensor(cpu::RowList::Over(*in[0], list), inferred[0].spec));
    return OkStatus();
  }
  for (int64_t i = 0; i < in[0]->shape()[0]; ++i) list->Push(in[0]->Alias(slice));
  return Emit(std::move(list), inferred, out);
}

Status PushBack(const Op& op, Inputs in, const InferredOutputs& inferred, ThreadPool&,
                Outputs& out) {
  UG_RETURN_IF_ERROR(Accepts(op, TensorList::Of(*in[0]), *in[1]));
  UG_RETURN_IF_ERROR(CheckLength(op, TensorList::Of(*in[0]).size() + 1));
  Ref<TensorList> list = TensorList::Edit(*in[0]);
  list->Push(TensorRef(in[1]));
  return Emit(std::move(list), inferred, out);
}

Status PopBack(const Op& op, Inputs in, const InferredOutputs& inferred, ThreadPool&,
               Outputs& out) {
  const TensorList& before = TensorList::Of(*in[0]);
  if (before.size() == 0) return op.Error("the list is empty");
  UG_ASSIGN_OR_RETURN(TensorRef last, Read(op, before, before.size() - 1, inferred[1].spec));
  Ref<TensorList> list = TensorList::Edit(*in[0]);
  list->Pop();
  UG_RETURN_IF_ERROR(Emit(std::move(list), inferred, out));
  out.push_back(std::move(last));
  return OkStatus();
}

Status GetItem(const Op& op, Inputs in, const InferredOutputs& inferred, ThreadPool&,
               Outputs& out) {
  UG_ASSIGN_OR_RETURN(TensorRef item,
                      Read(op, TensorList::Of(*in[0]), in[1]->IntAt(0), inferred[0].spec));
  out.push_back(std::move(item));
  return OkStatus();
}

Status SetItem(const Op& op, Inputs in, const InferredOutputs& inferred, ThreadPool&,
               Outputs& out) {
  const int64_t index = in[1]->IntAt(0);
  Ref<TensorList> list = TensorList::Edit(*in[0]);
  if (index >= list->size() && op.Bool("resize_if_index_out_of_bounds")) {
    UG_RETURN_IF_ERROR(CheckLength(op, index + 1));
    list->Resize(index + 1);
  }
  UG_RETURN_IF_ERROR(InRange(op, *list, index));
  UG_RETURN_IF_ERROR(Accepts(op, *list, *in[2]));
  list->Set(index, TensorRef(in[2]));
  return Emit(std::move(list), inferred, out);
}

Status Resize(const Op&, Inputs in, const InferredOutputs& inferred, ThreadPool&, Outputs& out) {
  Ref<TensorList> list = TensorList::Edit(*in[0]);
  list->Resize(in[1]->IntAt(0));
  return Emit(std::move(list), inferred, out);
}

Status Length(const Op&, Inputs in, const InferredOutputs&, ThreadPool&, Outputs& out) {
  out.push_back(Tensor::New(DType::kInt32, {}));
  *out[0]->mutable_data<int32_t>() = static_cast<int32_t>(TensorList::Of(*in[0]).size());
  return OkStatus();
}

Status Stack(const Op& op, Inputs in, const InferredOutputs& inferred, ThreadPool&, Outputs& out) {
  const TensorSpec& spec = inferred[0].spec;
  const cpu::RowList* rows = cpu::RowList::Of(*in[0]);
  if (TensorRef stacked = rows != nullptr ? rows->Stacked(spec) : nullptr) {
    out.push_back(std::move(stacked));
    return OkStatus();
  }
  const TensorList& list = TensorList::Of(*in[0]);
  if (list.element_dtype() != spec.dtype || !Unify(spec.shape[0], list.size())) {
    return op.Error("asked for ", spec, ", but the list has ", list.size(), " of ",
                    list.element_dtype());
  }
  UG_ASSIGN_OR_RETURN(
      const Shape shape,
      UnsetShape(op, list,
                 spec.shape.ranked() ? Shape(DimSpan(spec.shape.dims()).subspan(1)) : spec.shape));
  Dims dims = shape.dims();
  dims.insert(dims.begin(), list.size());
  if (!Shape(dims).WithinLimits()) return op.Error("the result, ", Shape(dims), ", is too large");
  TensorRef stacked = Tensor::New(spec.dtype, dims);
  const size_t bytes = shape.size() * SizeOf(spec.dtype);
  const auto slice = [&](int64_t i) { return stacked->mutable_data() + i * bytes; };
  int64_t written = 0;
  for (int64_t i = list.NextSet(0); i < list.size(); i = list.NextSet(i + 1)) {
    const Tensor& element = *list.Get(i);
    if (element.shape() != shape) {
      return op.Error("element ", i, " is ", element.shape(), ", but others are ", shape);
    }
    if (written < i) std::memset(slice(written), 0, (i - written) * bytes);
    std::memcpy(slice(i), element.data(), bytes);
    written = i + 1;
  }
  std::memset(slice(written), 0, (list.size() - written) * bytes);
  out.push_back(std::move(stacked));
  return OkStatus();
}

TensorRef ZerosLike(const Tensor& tensor) {
  if (tensor.dtype() != DType::kVariant) return Zeros(tensor.dtype(), tensor.shape());
  const TensorList& list = TensorList::Of(tensor);
  Ref<TensorList> zeros = New<TensorList>(list.element_dtype(), list.element_shape());
  zeros->Resize(list.size());
  // Unset elements read as zeros, if their shape is declared.
  const bool unset = list.element_dtype() != DType::kVariant && list.element_shape().known();
  TensorRef last;
  for (int64_t i = unset ? list.size() : list.NextSet(0); i < list.size();
       i = list.NextSet(i + 1)) {
    const Tensor& element = *list.Get(i);
    if (!last || !element.spec().is_static() || last->spec() != element.spec()) {
      last = ZerosLike(element);
    }
    zeros->Set(i, last);
  }
  return TensorList::ToTensor(std::move(zeros), tensor.spec());
}

// Whether `x` has fewer set elements than `y`. It takes time only for the fewer.
bool IsSparser(const TensorList& x, const TensorList& y) {
  int64_t in_y = y.NextSet(0);
  for (int64_t in_x = x.NextSet(0); in_x < x.size() && in_y < y.size();
       in_x = x.NextSet(in_x + 1)) {
    in_y = y.NextSet(in_y + 1);
  }
  return in_y < y.size();
}

// Elementwise, where an unset element is zero.
StatusOr<TensorRef> Sum(const Op& op, Tensor* a, Tensor* b, ThreadPool& pool) {
  if (a == nullptr || b == nullptr) return TensorRef(a != nullptr ? a : b);
  if (a->dtype() != b->dtype() || a->shape() != b->shape()) {
    return op.Error("list elements differ: ", a->spec(), " and ", b->spec());
  }
  if (IsComplex(a->dtype())) {
    TensorRef sum = Tensor::New(a->dtype(), a->shape());
    std::memcpy(sum->mutable_data(), a->data(), a->bytes());
    cpu::AddRows(pool, a->dtype(), a->size(), {0}, sum->mutable_data(), b->data());
    return sum;
  }
  if (a->dtype() != DType::kVariant) {
    const auto run = [&](const Op& step, Inputs in, Outputs& out) -> Status {
      InferredOutputs inferred;
      UG_RETURN_IF_ERROR(Infer(step, in, inferred));
      return RunKernel(*KernelTable::Get().Find(step.def()), step, in, inferred, pool, out);
    };
    Outputs sum;
    UG_RETURN_IF_ERROR(ExecuteWidened(kReals - cpu::kNative, Op(Def<"AddV2">()), {a, b}, sum, run));
    return std::move(sum[0]);
  }
  const TensorList& x = TensorList::Of(*a);
  const TensorList& y = TensorList::Of(*b);
  if (x.size() != y.size() || x.element_dtype() != y.element_dtype()) {
    return op.Error("lists differ: ", x.size(), " of ", x.element_dtype(), " and ", y.size(),
                    " of ", y.element_dtype());
  }
  Ref<TensorList> sum;
  const auto add_set_of = [&](const TensorList& list) -> Status {
    for (int64_t i = list.NextSet(0); i < list.size(); i = list.NextSet(i + 1)) {
      UG_ASSIGN_OR_RETURN(TensorRef element, Sum(op, sum->Get(i), list.Get(i), pool));
      sum->Set(i, std::move(element));
    }
    return OkStatus();
  };
  const Shape declared = Relax(x.element_shape(), y.element_shape());
  const bool onto_y = IsSparser(x, y);
  if ((onto_y ? y : x).element_shape() == declared) {
    // The sum shares the structure of the fuller list.
    sum = TensorList::Edit(*(onto_y ? b : a)->Alias());
    UG_RETURN_IF_ERROR(add_set_of(onto_y ? x : y));
  } else {
    sum = New<TensorList>(x.element_dtype(), declared);
    sum->Resize(x.size());
    UG_RETURN_IF_ERROR(add_set_of(x));
    UG_RETURN_IF_ERROR(add_set_of(y));
  }
  return TensorList::ToTensor(std::move(sum), Relax(a->spec(), b->spec()));
}

Status AddLists(const Op& op, Inputs in, const InferredOutputs&, ThreadPool& pool, Outputs& out) {
  TensorRef sum = in[0]->Alias();
  for (Tensor* term : in.subspan(1)) {
    UG_ASSIGN_OR_RETURN(sum, Sum(op, sum.get(), term, pool));
  }
  out.push_back(std::move(sum));
  return OkStatus();
}

Status ZeroList(const Op&, Inputs in, const InferredOutputs&, ThreadPool&, Outputs& out) {
  out.push_back(ZerosLike(*in[0]));
  return OkStatus();
}

}  // namespace

void AddListKernels(KernelTable& kernels) {
  kernels.Produce("EmptyTensorList", Create);
  kernels.Produce("TensorListReserve", Create);
  kernels.Produce("TensorListFromTensor", FromTensor);
  kernels.Produce("TensorListPushBack", PushBack);
  kernels.Produce("TensorListPopBack", PopBack);
  kernels.Produce("TensorListGetItem", GetItem);
  kernels.Produce("TensorListSetItem", SetItem);
  kernels.Produce("TensorListResize", Resize);
  kernels.Produce("TensorListLength", Length);
  kernels.Produce("TensorListStack", Stack);
  kernels.Produce("AddN", AddLists);
  kernels.Produce("ZerosLike", ZeroList);
}

}  // namespace ug
