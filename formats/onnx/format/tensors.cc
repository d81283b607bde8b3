#include "formats/onnx/format/tensors.h"

#include <algorithm>

#include "formats/io/elements.h"

namespace ug::onnx {
namespace {

struct ElementType {
  DType dtype;
  const char* lacking = nullptr;
};

// By ONNX's numbers.
constexpr ElementType kElementTypes[] = {
    {DType::kInvalid, "undefined"},
    {DType::kFloat32},
    {DType::kUint8},
    {DType::kInt8},
    {DType::kUint16},
    {DType::kInt16},
    {DType::kInt32},
    {DType::kInt64},
    {DType::kInvalid, "string"},
    {DType::kBool},
    {DType::kFloat16},
    {DType::kFloat64},
    {DType::kUint32},
    {DType::kUint64},
    {DType::kComplex64},
    {DType::kComplex128},
    {DType::kBfloat16},
    {DType::kInvalid, "float8e4m3fn"},
    {DType::kInvalid, "float8e4m3fnuz"},
    {DType::kInvalid, "float8e5m2"},
    {DType::kInvalid, "float8e5m2fnuz"},
    {DType::kInvalid, "uint4"},
    {DType::kInvalid, "int4"},
    {DType::kInvalid, "float4e2m1"},
    {DType::kInvalid, "float8e8m0"},
    {DType::kInvalid, "uint2"},
    {DType::kInvalid, "int2"},
};

// `count` numbers, each `width` bytes from the last.
struct Numbers {
  const void* data;
  size_t count;
  size_t width;
};

template <typename Field>
Numbers NumbersIn(const Field& field) {
  return {field.data(), static_cast<size_t>(field.size()), sizeof(*field.data())};
}

// A narrow number is the low bytes of a wider one, and a complex one is two.
Numbers TypedNumbers(const pb::Tensor& tensor, DType part) {
  if (part == DType::kFloat32) return NumbersIn(tensor.float_data());
  if (part == DType::kFloat64) return NumbersIn(tensor.double_data());
  if (part == DType::kInt64) return NumbersIn(tensor.int64_data());
  if (part == DType::kUint32 || part == DType::kUint64) return NumbersIn(tensor.uint64_data());
  return NumbersIn(tensor.int32_data());
}

}  // namespace

StatusOr<DType> DTypeOf(int64_t number) {
  if (number < 0 || number >= std::ssize(kElementTypes)) {
    return absl::UnimplementedError(Message("unigrad has no dtype with ONNX's number ", number));
  }
  const ElementType& type = kElementTypes[number];
  if (type.lacking == nullptr) return type.dtype;
  return absl::UnimplementedError(Message("unigrad has no dtype ", type.lacking));
}

int32_t NumberOf(DType dtype) {
  const ElementType* const found = std::ranges::find(kElementTypes, dtype, &ElementType::dtype);
  return found != std::end(kElementTypes) ? static_cast<int32_t>(found - kElementTypes) : 0;
}

StatusOr<TensorSpec> SpecOf(const pb::Tensor& tensor) {
  UG_ASSIGN_OR_RETURN(const DType dtype, DTypeOf(tensor.data_type()));
  if (tensor.dims_size() > kMaxRank) {
    return InvalidArgument("it has ", tensor.dims_size(), " axes, and the limit is ", kMaxRank);
  }
  const Dims dims(tensor.dims().begin(), tensor.dims().end());
  if (std::ranges::any_of(dims, [](int64_t size) { return size < 0; }) ||
      !Shape(dims).WithinLimits()) {
    return InvalidArgument("its shape, ", dims, ", has a negative size or too many elements");
  }
  return TensorSpec{dtype, dims};
}

StatusOr<TensorRef> ReadTensor(const pb::Tensor& tensor) {
  UG_ASSIGN_OR_RETURN(const TensorSpec spec, SpecOf(tensor));
  const size_t bytes = spec.shape.size() * SizeOf(spec.dtype);
  const bool raw = !tensor.raw_data().empty();
  const Numbers numbers =
      raw ? NumbersIn(tensor.raw_data()) : TypedNumbers(tensor, PartOf(spec.dtype));
  const size_t width = raw ? 1 : SizeOf(PartOf(spec.dtype));
  if (numbers.count != bytes / width) {
    return absl::DataLossError(Message("it is ", spec, ", which takes ", bytes / width,
                                       raw ? " bytes" : " numbers", ", but it has ",
                                       numbers.count));
  }
  const TensorRef value = Tensor::New(spec.dtype, spec.shape);
  const auto* from = static_cast<const std::byte*>(numbers.data);
  if (numbers.width == width) {
    std::copy_n(from, bytes, value->mutable_data());
  } else {
    for (size_t i = 0; i < numbers.count; ++i)
      std::copy_n(from + i * numbers.width, width, value->mutable_data() + i * width);
  }
  files::NormaliseBools(*value);
  return Tensor::AsLiteral(*value);
}

StatusOr<TensorRef> Densify(const Shape& shape, const Tensor& indices, const Tensor& values) {
  const int64_t count = values.size();
  const Dims sizes = indices.rank() == 2 ? shape.dims() : Dims{shape.size()};
  const int64_t depth = std::ssize(sizes);
  if (!kIntegers.contains(indices.dtype()) || indices.size() != count * depth) {
    return InvalidArgument("its indices are ", indices.spec(), ", for ", count,
                           " values in the shape ", shape);
  }
  Dims places(count, 0);
  for (int64_t i = 0; i < indices.size(); ++i) {
    const int64_t index = indices.IntAt(i), size = sizes[i % depth];
    if (index < 0 || index >= size) {
      return InvalidArgument("its index ", index, " is outside the shape ", shape);
    }
    places[i / depth] = places[i / depth] * size + index;
  }
  const TensorRef dense = Tensor::New(values.dtype(), shape);
  std::fill_n(dense->mutable_data(), dense->bytes(), std::byte{});
  const size_t width = SizeOf(values.dtype());
  for (int64_t i = 0; i < count; ++i)
    std::copy_n(values.data() + i * width, width, dense->mutable_data() + places[i] * width);
  return Tensor::AsLiteral(*dense);
}

void WriteTensor(const Tensor& value, pb::Tensor& tensor) {
  tensor.set_data_type(NumberOf(value.dtype()));
  tensor.mutable_dims()->Assign(value.dims().begin(), value.dims().end());
  tensor.clear_float_data();
  tensor.clear_double_data();
  tensor.clear_int32_data();
  tensor.clear_int64_data();
  tensor.clear_uint64_data();
  tensor.set_raw_data(value.data<char>(), value.bytes());
}

}  // namespace ug::onnx
