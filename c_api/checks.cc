#include "c_api/checks.h"

namespace ug::c {

StatusOr<TensorRef> OnHost(const char* function, const Tensor* tensor) {
  UG_RETURN_IF_ERROR(NotNull(function, {{"tensor", tensor}}));
  if (tensor->trace() != nullptr) {
    return InvalidArgument(function, ": a traced tensor (", tensor->spec(), " of '",
                           tensor->trace()->name,
                           "') has no elements to read, in its trace or outside");
  }
  if (tensor->dtype() == DType::kVariant) {
    return InvalidArgument(function, ": a list has no elements to read; stack it first");
  }
  return tensor->OnHost();
}

StatusOr<TensorSpec> ReadBuffer(const char* function, UG_DataType dtype, const int64_t* dims,
                                int32_t rank, const void* data, size_t bytes) {
  TensorSpec spec;
  UG_ASSIGN_OR_RETURN(spec.dtype, ReadDType(function, dtype, kDense));
  UG_ASSIGN_OR_RETURN(spec.shape, ReadShape(function, dims, rank, false));
  if (const size_t needed = spec.shape.size() * SizeOf(spec.dtype); bytes != needed) {
    return InvalidArgument(function, ": ", spec, " takes ", needed, " bytes, but the buffer has ",
                           bytes);
  }
  UG_RETURN_IF_ERROR(CheckArray(function, "data", data, spec.shape.size()));
  return spec;
}

StatusOr<TensorRef> ReadableTensor(const char* function, const UG_Tensor* tensor) {
  UG_RETURN_IF_ERROR(CheckLive(function, "tensor", tensor));
  return OnHost(function, Unwrap(tensor));
}

Status CheckStrings(const char* function, const char* name, const char* const* array,
                    int32_t count) {
  UG_RETURN_IF_ERROR(CheckArray(function, name, array, count));
  for (int32_t i = 0; i < count; ++i) {
    if (array[i] == nullptr) return InvalidArgument(function, ": ", name, "[", i, "] is NULL");
  }
  return OkStatus();
}

Status ReadNames(const char* function, const char* name, const char* const* array, int32_t count,
                 NameList& names) {
  UG_RETURN_IF_ERROR(CheckStrings(function, name, array, count));
  names.assign(array, array + count);
  return OkStatus();
}

UG_Code SetOption(const char* function, Argument options, int64_t value, Bounds bounds,
                  UG_Status* status, absl::FunctionRef<void()> set) {
  return Guard(status, [&]() -> Status {
    UG_RETURN_IF_ERROR(NotNull(function, {options}));
    if (value >= bounds.least && value <= bounds.most) {
      set();
      return OkStatus();
    }
    if (bounds.most == INT64_MAX) {
      return InvalidArgument(function, ": ", value, " is less than ", bounds.least);
    }
    return InvalidArgument(function, ": ", value, " is outside [", bounds.least, ", ", bounds.most,
                           "]");
  });
}

StatusOr<bool> ReadWidens(const char* function, uint32_t flags) {
  if ((flags & ~uint32_t{UG_LOAD_AS_STORED}) != 0)
    return InvalidArgument(function, ": unknown flags ", flags);
  return flags == 0;
}

}  // namespace ug::c
