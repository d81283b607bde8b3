// Checks of arguments that few entry points need. boundary.h has those that all do.

#ifndef UNIGRAD_C_API_CHECKS_H_
#define UNIGRAD_C_API_CHECKS_H_

#include "absl/functional/function_ref.h"
#include "c_api/boundary.h"

namespace ug::c {

// The tensor with its elements in host memory. Fails for one that has none.
StatusOr<TensorRef> OnHost(const char* function, const Tensor* tensor);
// The same for the argument `tensor`.
StatusOr<TensorRef> ReadableTensor(const char* function, const UG_Tensor* tensor);

// The spec of a caller's buffer of elements, which must have exactly the bytes that it takes.
StatusOr<TensorSpec> ReadBuffer(const char* function, UG_DataType dtype, const int64_t* dims,
                                int32_t rank, const void* data, size_t bytes);

// As CheckArray, and no string may be NULL.
Status CheckStrings(const char* function, const char* name, const char* const* array,
                    int32_t count);

// The same check, and then the strings.
using NameList = absl::InlinedVector<std::string_view, 8>;
Status ReadNames(const char* function, const char* name, const char* const* array, int32_t count,
                 NameList& names);

struct Bounds {
  int64_t least = INT64_MIN;
  int64_t most = INT64_MAX;
};

// The whole of a setter of `options`: calls `set` if `value` is within the bounds.
UG_Code SetOption(const char* function, Argument options, int64_t value, Bounds bounds,
                  UG_Status* status, absl::FunctionRef<void()> set);

// Whether the flags of a load have it widen.
StatusOr<bool> ReadWidens(const char* function, uint32_t flags);

}  // namespace ug::c

#endif  // UNIGRAD_C_API_CHECKS_H_
