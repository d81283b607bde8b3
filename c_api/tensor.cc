#include "unigrad/tensor.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "c_api/checks.h"
#include "c_api/handles.h"
#include "core/tensor/print.h"

namespace ug::c {
namespace {

bool Holds(DType dtype, double value) {
  const DTypeInfo& info = InfoOf(dtype);
  return IsInexact(dtype) ||
         (value == std::trunc(value) && value >= info.lowest() && value < info.beyond());
}

}  // namespace

extern "C" {

UG_Tensor* UG_NewTensor(UG_Context* ctx, UG_DataType dtype, const int64_t* dims, int32_t rank,
                        const void* data, size_t bytes, UG_Status* status) {
  return GuardNew<UG_Tensor>(status, [&]() -> StatusOr<UG_Tensor*> {
    UG_RETURN_IF_ERROR(CheckContext("UG_NewTensor", ctx));
    UG_ASSIGN_OR_RETURN(const TensorSpec spec,
                        ReadBuffer("UG_NewTensor", dtype, dims, rank, data, bytes));
    TensorRef tensor = Tensor::New(spec.dtype, spec.shape);
    const auto* source = static_cast<const uint8_t*>(data);
    if (spec.dtype == DType::kBool) {
      std::transform(source, source + bytes, tensor->mutable_data<bool>(),
                     [](uint8_t b) { return b != 0; });
    } else {
      std::copy_n(source, bytes, tensor->mutable_data<uint8_t>());
    }
    return GiveConstant(*ctx, std::move(tensor));
  });
}

UG_Tensor* UG_NewScalar(UG_Context* ctx, UG_DataType dtype, double value, UG_Status* status) {
  return GuardNew<UG_Tensor>(status, [&]() -> StatusOr<UG_Tensor*> {
    UG_RETURN_IF_ERROR(CheckContext("UG_NewScalar", ctx));
    UG_ASSIGN_OR_RETURN(const DType type, ReadDType("UG_NewScalar", dtype, kDense));
    if (!Holds(type, value)) return InvalidArgument("UG_NewScalar: ", type, " cannot hold ", value);
    return GiveConstant(*ctx, Tensor::Literal(type, value));
  });
}

UG_DataType UG_TensorType(const UG_Tensor* tensor) {
  return Live(__func__, tensor) != nullptr ? static_cast<UG_DataType>(Unwrap(tensor)->dtype()) : 0;
}

int32_t UG_TensorRank(const UG_Tensor* tensor) {
  return Live(__func__, tensor) != nullptr ? Unwrap(tensor)->rank() : -1;
}

int64_t UG_TensorDim(const UG_Tensor* tensor, int32_t axis) {
  return axis >= 0 && axis < UG_TensorRank(Live(__func__, tensor)) ? Unwrap(tensor)->shape()[axis]
                                                                   : -1;
}

const int64_t* UG_TensorDims(const UG_Tensor* tensor) {
  return UG_TensorRank(Live(__func__, tensor)) > 0 ? Unwrap(tensor)->dims().data() : nullptr;
}

int64_t UG_TensorSize(const UG_Tensor* tensor) {
  return Live(__func__, tensor) != nullptr ? Unwrap(tensor)->size() : -1;
}

size_t UG_TensorByteSize(const UG_Tensor* tensor) {
  return UG_TensorSize(Live(__func__, tensor)) > 0 ? Unwrap(tensor)->bytes() : 0;
}

int32_t UG_TensorIsTraced(const UG_Tensor* tensor) {
  return Live(__func__, tensor) != nullptr && Unwrap(tensor)->trace() != nullptr;
}

size_t UG_DataTypeSize(UG_DataType dtype) { return SizeOf(static_cast<DType>(dtype)); }

const char* UG_DataTypeName(UG_DataType dtype) { return NameOf(static_cast<DType>(dtype)); }

int32_t UG_DataTypeIsFloat(UG_DataType dtype) { return IsFloat(static_cast<DType>(dtype)); }

int32_t UG_DataTypeIsComplex(UG_DataType dtype) { return IsComplex(static_cast<DType>(dtype)); }

UG_DataType UG_DataTypeWidened(UG_DataType dtype) {
  return static_cast<UG_DataType>(InfoOf(static_cast<DType>(dtype)).loads_as);
}

UG_Code UG_ReadTensor(const UG_Tensor* tensor, void* out, size_t bytes, UG_Status* status) {
  return Guard(status, [&]() -> Status {
    UG_ASSIGN_OR_RETURN(const TensorRef source, ReadableTensor("UG_ReadTensor", tensor));
    if (bytes < source->bytes()) {
      return InvalidArgument("UG_ReadTensor: ", source->spec(), " takes ", source->bytes(),
                             " bytes, but the buffer has ", bytes);
    }
    UG_RETURN_IF_ERROR(CheckArray("UG_ReadTensor", "out", out, source->size()));
    std::copy_n(source->data(), source->bytes(), static_cast<std::byte*>(out));
    return OkStatus();
  });
}

double UG_ReadScalar(const UG_Tensor* tensor, UG_Status* status) {
  return GuardValue<double>(status, NAN, [&]() -> StatusOr<double> {
    UG_ASSIGN_OR_RETURN(const TensorRef source, ReadableTensor("UG_ReadScalar", tensor));
    if (source->size() != 1) {
      return InvalidArgument("UG_ReadScalar: ", source->spec(), " does not have one element");
    }
    if (IsComplex(source->dtype())) {
      return InvalidArgument("UG_ReadScalar: ", source->spec(), " is not real; use UG_ReadTensor");
    }
    return source->FloatAt(0);
  });
}

const void* UG_TensorData(const UG_Tensor* tensor, UG_Status* status) {
  return GuardNew<const void>(status, [&]() -> StatusOr<const void*> {
    UG_ASSIGN_OR_RETURN(const TensorRef source, ReadableTensor("UG_TensorData", tensor));
    return source->data<void>();
  });
}

UG_Buffer* UG_TensorToString(const UG_Tensor* tensor, UG_Status* status) {
  return GuardNew<UG_Buffer>(status, [&]() -> StatusOr<UG_Buffer*> {
    UG_RETURN_IF_ERROR(NotNull("UG_TensorToString", {{"tensor", tensor}}));
    UG_ASSIGN_OR_RETURN(const TensorRef shown, Unwrap(tensor)->OnHost());
    return new UG_Buffer{ToString(*shown)};
  });
}

UG_Tensor* UG_RetainTensor(UG_Tensor* tensor) {
  if (Live(__func__, tensor) == nullptr) return nullptr;
  Unwrap(tensor)->Retain();
  return ledger::IsToken(tensor) ? HandOver(Unwrap(tensor)) : tensor;
}

UG_Code UG_AddToScope(UG_Context* ctx, UG_Tensor* tensor, UG_Status* status) {
  return Guard(status, [&]() -> Status {
    UG_RETURN_IF_ERROR(CheckContext("UG_AddToScope", ctx));
    UG_RETURN_IF_ERROR(NotNull("UG_AddToScope", {{"tensor", tensor}}));
    if (ctx->scope == nullptr) return InvalidArgument("UG_AddToScope: the context is in no scope");
    ctx->scope->Keep(TensorRef(Unwrap(tensor)));
    return OkStatus();
  });
}

void UG_ReleaseTensor(UG_Tensor* tensor) {
  if (ledger::IsToken(tensor)) tensor = Surrender(__func__, tensor);
  if (tensor != nullptr) reinterpret_cast<Tensor*>(tensor)->Release();
}

}  // extern "C"
}  // namespace ug::c
