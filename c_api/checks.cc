#include "c_api/checks.h"

namespace ug::c {

Status CheckReadable(const char* function, const Tensor* tensor) {
  UG_RETURN_IF_ERROR(NotNull(function, {{"tensor", tensor}}));
  if (tensor->trace() != nullptr) {
    return InvalidArgument(function, ": a traced tensor (", tensor->spec(), " of '",
                           tensor->trace()->name,
                           "') has no elements to read, in its trace or outside");
  }
  if (tensor->dtype() == DType::kVariant) {
    return InvalidArgument(function, ": a list has no elements to read; stack it first");
  }
  return OkStatus();
}

Status CheckStrings(const char* function, const char* name, const char* const* array,
                    int32_t count) {
  UG_RETURN_IF_ERROR(CheckArray(function, name, array, count));
  for (int32_t i = 0; i < count; ++i) {
    if (array[i] == nullptr) return InvalidArgument(function, ": ", name, "[", i, "] is NULL");
  }
  return OkStatus();
}

}  // namespace ug::c
