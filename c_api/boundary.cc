#include "c_api/boundary.h"

#include <exception>
#include <new>
#include <stdexcept>

#include "core/base/exhausted.h"
#include "core/tensor/metering.h"
#include "formats/io/system_error.h"
#include "unigrad/status.h"

namespace ug::c {

UG_Code Report(UG_Status* status, const Status& error) noexcept {
  const auto code = static_cast<UG_Code>(error.raw_code());
  if (status == nullptr || status->code != UG_OK) return code;
  status->code = code;
  status->system_error = files::ErrnoOf(error);
  try {
    status->message.assign(error.message().data(), error.message().size());
  } catch (const std::bad_alloc&) {
    status->message.clear();
  }
  return code;
}

UG_Code ReportException(UG_Status* status) noexcept {
  try {
    throw;
  } catch (const Exhausted& exhausted) {
    UG_SetStatus(status, UG_RESOURCE_EXHAUSTED, exhausted.what());
    return UG_RESOURCE_EXHAUSTED;
  } catch (const std::bad_alloc&) {
    ReleaseIdleMemory();  // `new` has failed, which unlike Allocate could not do this first.
    UG_SetStatus(status, UG_RESOURCE_EXHAUSTED, "out of memory");
    return UG_RESOURCE_EXHAUSTED;
  } catch (const std::length_error&) {
    UG_SetStatus(status, UG_RESOURCE_EXHAUSTED, "out of memory");
    return UG_RESOURCE_EXHAUSTED;
  } catch (const std::exception& exception) {
    UG_SetStatus(status, UG_INTERNAL, exception.what());
  } catch (...) {
    UG_SetStatus(status, UG_INTERNAL, "a callback threw an exception");
  }
  return UG_INTERNAL;
}

Status FromC(const UG_Status& status) {
  Status result(static_cast<absl::StatusCode>(status.code), status.message);
  if (status.system_error == 0) return result;
  return files::WithErrno(std::move(result), status.system_error);
}

Status NotNull(const char* function, std::initializer_list<Argument> arguments) {
  for (const Argument& argument : arguments) {
    if (argument.pointer == nullptr)
      return InvalidArgument(function, ": ", argument.name, " is NULL");
    if (argument.is_handle)
      UG_RETURN_IF_ERROR(CheckLive(function, argument.name, argument.pointer));
  }
  return OkStatus();
}

Status CheckArray(const char* function, const char* name, const void* array, int64_t count) {
  if (count < 0) return InvalidArgument(function, ": the count of ", name, " is ", count);
  return count == 0 || array != nullptr ? OkStatus() : NotNull(function, {{name, array}});
}

StatusOr<DType> ReadDType(const char* function, UG_DataType dtype, DTypeSet allowed) {
  const auto type = static_cast<DType>(dtype);
  if (allowed.contains(type)) return type;
  return InvalidArgument(function, ": dtype ", dtype, " (", type, ") is not allowed here");
}

StatusOr<Shape> ReadShape(const char* function, const int64_t* dims, int32_t rank, bool partial) {
  if (partial && rank == kUnknown) return Shape::Unknown();
  if (rank < 0 || rank > kMaxRank) {
    return InvalidArgument(function, ": rank ", rank, " is outside [0, ", kMaxRank, "]");
  }
  UG_RETURN_IF_ERROR(CheckArray(function, "dims", dims, rank));
  Shape shape(DimSpan(dims, rank));
  if (!shape.WithinLimits() || (!partial && !shape.known())) {
    return InvalidArgument(function, ": dims ", shape.dims(), " has a negative size, or more than ",
                           kMaxElements, " elements");
  }
  return shape;
}

Status ReadTensors(const char* function, const char* name, UG_Tensor* const* array, int32_t count,
                   TensorPointers& tensors, Nulls nulls) {
  UG_RETURN_IF_ERROR(CheckArray(function, name, array, count));
  for (int32_t i = 0; i < count; ++i) {
    if (array[i] == nullptr && nulls == Nulls::kRefused) {
      return InvalidArgument(function, ": ", name, "[", i, "] is NULL");
    }
    Tensor* const tensor = Unwrap(array[i]);
    if (tensor == nullptr && array[i] != nullptr) {
      return CheckLive(function, Message(name, "[", i, "]").c_str(), array[i]);
    }
    tensors.push_back(tensor);
  }
  return OkStatus();
}

Status RefuseOverlap(const char* function, const TensorArray& outputs, const TensorArray& other) {
  return InvalidArgument(function, ": ", outputs.name, " overlaps ", other.name,
                         "; results need an array of their own");
}

}  // namespace ug::c
