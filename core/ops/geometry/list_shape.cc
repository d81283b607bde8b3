#include "core/ops/geometry/list_shape.h"

#include "core/base/limits.h"

namespace ug {

StatusOr<Shape> ReadElementShape(const Op& op, const Tensor& operand) {
  const Tensor* value = operand.value() != nullptr ? operand.value() : operand.partial_value();
  if (operand.rank() > 1 || (operand.rank() == 0 && value != nullptr && value->IntAt(0) != -1)) {
    return op.Error("element_shape must be a vector or the scalar -1, but is ", operand.shape());
  }
  if (operand.rank() != 1) return Shape::Unknown();
  Shape shape = value != nullptr ? Shape(value->Ints()) : Shape::Unknown(operand.shape()[0]);
  if (!shape.WithinLimits()) return op.Error("element_shape ", shape, " is not a valid shape");
  return shape;
}

Expr ElementShape(Emitter& emitter, const Shape& shape) {
  return shape.ranked() ? emitter.Ints(shape.dims()) : emitter.Int(-1);
}

Expr EmptyList(Emitter& emitter, const TensorSpec& element) {
  // TensorFlow wants no shape declared for a list of lists.
  const Shape shape = element.dtype == DType::kVariant ? Shape::Unknown() : element.shape;
  return Apply<"EmptyTensorList">({ElementShape(emitter, shape), emitter.Int(-1, DType::kInt32)},
                                  {{"element_dtype", element.dtype}});
}

std::vector<Expr> PopBack(const Expr& list, DType element_dtype) {
  return ApplyN<"TensorListPopBack">(2, {list, list.emitter().Int(-1, DType::kInt32)},
                                     {{"element_dtype", element_dtype}});
}

Status CheckListNesting(const Op& op, int nesting) {
  if (nesting <= kMaxNesting) return OkStatus();
  return absl::ResourceExhaustedError(
      Message(op.type(), ": lists nest more than ", kMaxNesting, " deep"));
}

}  // namespace ug
