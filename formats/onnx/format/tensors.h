// ONNX's element types and tensors as ours.

#ifndef UNIGRAD_FORMATS_ONNX_FORMAT_TENSORS_H_
#define UNIGRAD_FORMATS_ONNX_FORMAT_TENSORS_H_

#include <cstdint>

#include "core/base/status.h"
#include "core/tensor/tensor.h"
#include "unigrad_onnx.pb.h"

namespace ug::onnx {

namespace pb = ::unigrad::onnx;

// The dtype that ONNX gives this number. One that we lack is UNIMPLEMENTED, by its name.
StatusOr<DType> DTypeOf(int64_t number);
// 0 for a list.
int32_t NumberOf(DType dtype);

// The dtype and a shape that is within the limits.
StatusOr<TensorSpec> SpecOf(const pb::Tensor& tensor);
// A literal of the elements that the message itself holds. Their count is checked first.
StatusOr<TensorRef> ReadTensor(const pb::Tensor& tensor);
// A literal with zeros where `indices`, which are flat or a row for each value, do not point.
StatusOr<TensorRef> Densify(const Shape& shape, const Tensor& indices, const Tensor& values);

// Replaces the dtype, shape and elements, and leaves the other fields. `value` is on the host.
void WriteTensor(const Tensor& value, pb::Tensor& tensor);

}  // namespace ug::onnx

#endif  // UNIGRAD_FORMATS_ONNX_FORMAT_TENSORS_H_
