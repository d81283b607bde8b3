// What every entry point does: honour the sticky status, check arguments, compute in the default
// floating-point mode, let no exception out.

#ifndef UNIGRAD_C_API_BOUNDARY_H_
#define UNIGRAD_C_API_BOUNDARY_H_

#include <functional>
#include <initializer_list>
#include <string>
#include <type_traits>

#include "c_api/ownership.h"
#include "core/base/status.h"
#include "core/platform/float_mode.h"
#include "core/tensor/tensor.h"
#include "unigrad/types.h"

struct UG_Status {
  UG_Code code = UG_OK;
  std::string message;
  int system_error = 0;
};

struct UG_Buffer {
  std::string bytes;
};

namespace ug::c {

// Puts `error` into `status` unless that is NULL or has failed already. Returns the error's code.
UG_Code Report(UG_Status* status, const Status& error) noexcept;
// The same for the exception in flight.
UG_Code ReportException(UG_Status* status) noexcept;
// What a callback left in the status that it was handed.
Status FromC(const UG_Status& status);

// Runs `body`, which returns a Status, unless `status` has failed.
template <typename Body>
UG_Code Guard(UG_Status* status, Body&& body) noexcept {
  if (Live("a call", status) != status) return UG_FAILED_PRECONDITION;
  if (status != nullptr && status->code != UG_OK) return status->code;
  const DefaultFloatMode mode;
  try {
    const Status result = body();
    return result.ok() ? UG_OK : Report(status, result);
  } catch (...) {
    return ReportException(status);
  }
}

// The same for a body that returns a StatusOr<T>; gives `on_failure` otherwise.
template <typename T, typename Body>
T GuardValue(UG_Status* status, T on_failure, Body&& body) noexcept {
  T value = on_failure;
  Guard(status, [&]() -> Status {
    UG_ASSIGN_OR_RETURN(value, StatusOr<T>(body()));
    return OkStatus();
  });
  return value;
}

// The same for a pointer. A struct that UG_TRACK_HANDLES names becomes the caller's.
template <typename T, typename Body>
T* GuardNew(UG_Status* status, Body&& body) noexcept {
  return Track(GuardValue<T*>(status, nullptr, body));
}

struct Argument {
  template <typename T>
  Argument(const char* argument_name, const T* value)
      : name(argument_name), pointer(value), is_handle(std::is_class_v<T>) {}

  const char* name;
  const void* pointer;
  bool is_handle;
};

// Fails for a handle that the ledger knows to be dead. NULL passes.
inline Status CheckLive(const char* function, const char* name, const void* handle) {
  return ledger::Enabled() ? ledger::Check(function, name, handle) : OkStatus();
}
// "UG_Watch: tensor is NULL". A dead handle fails too.
Status NotNull(const char* function, std::initializer_list<Argument> arguments);
// Fails for a negative count, or for NULL with a positive one.
Status CheckArray(const char* function, const char* name, const void* array, int64_t count);
StatusOr<DType> ReadDType(const char* function, UG_DataType dtype, DTypeSet allowed);
// With `partial`, a size or rank may be -1.
StatusOr<Shape> ReadShape(const char* function, const int64_t* dims, int32_t rank, bool partial);

enum class Nulls { kRefused, kAllowed };
// Appends a caller's array of tensors to `tensors`.
Status ReadTensors(const char* function, const char* name, UG_Tensor* const* array, int32_t count,
                   TensorPointers& tensors, Nulls nulls = Nulls::kRefused);

// Sets a caller's output array to NULL, as the first step of any call that has one.
inline void Clear(UG_Tensor** outputs, int64_t count) {
  for (int64_t i = 0; outputs != nullptr && i < count; ++i) outputs[i] = nullptr;
}

// One of a caller's arrays of tensors, whose pointer and count have not been checked yet.
struct TensorArray {
  const char* name;
  UG_Tensor* const* data;
  int64_t count;
};

Status RefuseOverlap(const char* function, const TensorArray& outputs, const TensorArray& other);

// Fails if `outputs` shares an element with any of `others`. It comes before those are read, since
// Clear has set that element to NULL, which in some arrays is a valid value.
inline Status CheckApart(const char* function, const TensorArray& outputs,
                         std::initializer_list<TensorArray> others) {
  constexpr std::less<> before;
  if (outputs.data == nullptr || outputs.count <= 0) return OkStatus();
  for (const TensorArray& other : others) {
    if (other.data != nullptr && other.count > 0 &&
        before(outputs.data, other.data + other.count) &&
        before(other.data, outputs.data + outputs.count)) {
      return RefuseOverlap(function, outputs, other);
    }
  }
  return OkStatus();
}

}  // namespace ug::c

#endif  // UNIGRAD_C_API_BOUNDARY_H_
