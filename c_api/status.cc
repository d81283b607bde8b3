#include "unigrad/status.h"

#include <cerrno>
#include <iterator>
#include <new>

#include "c_api/boundary.h"

namespace ug::c {
namespace {

constexpr int32_t NumberOf(std::string_view version) {
  int32_t number = 0;
  int32_t part = 0;
  for (const char c : version) {
    if (c == '.') number = (number + part) * 1000;
    part = c == '.' ? 0 : 10 * part + (c - '0');
  }
  return number + part;
}
static_assert(NumberOf(UNIGRAD_VERSION) == UG_VERSION_NUMBER, "status.h has another version");

constexpr const char* kCodeNames[] = {
    "OK",        "CANCELLED",      "UNKNOWN",           "INVALID_ARGUMENT",   "DEADLINE_EXCEEDED",
    "NOT_FOUND", "ALREADY_EXISTS", "PERMISSION_DENIED", "RESOURCE_EXHAUSTED", "FAILED_PRECONDITION",
    "ABORTED",   "OUT_OF_RANGE",   "UNIMPLEMENTED",     "INTERNAL",           "UNAVAILABLE",
    "DATA_LOSS", "UNAUTHENTICATED"};

UG_Code KnownCode(UG_Code code) {
  return code >= 0 && code < std::ssize(kCodeNames) ? code : UG_UNKNOWN;
}

}  // namespace

extern "C" {

const char* UG_Version(void) { return UNIGRAD_VERSION; }

int32_t UG_VersionNumber(void) { return UG_VERSION_NUMBER; }

const char* UG_CodeName(UG_Code code) { return kCodeNames[KnownCode(code)]; }

UG_Status* UG_NewStatus(void) { return Track(new (std::nothrow) UG_Status); }

void UG_DeleteStatus(UG_Status* status) { Delete(__func__, status); }

void UG_ResetStatus(UG_Status* status) {
  if (Live(__func__, status) == nullptr) return;
  status->code = UG_OK;
  status->system_error = 0;
  status->message.clear();
}

void UG_SetStatus(UG_Status* status, UG_Code code, const char* message) {
  if (Live(__func__, status) == nullptr || status->code != UG_OK || code == UG_OK) return;
  status->code = KnownCode(code);
  try {
    status->message = message != nullptr ? message : "";
  } catch (const std::bad_alloc&) {
    status->message.clear();
  }
}

UG_Code UG_GetCode(const UG_Status* status) {
  if (status == nullptr) return UG_OK;
  return Live(__func__, status) != nullptr ? status->code : UG_FAILED_PRECONDITION;
}

const char* UG_GetMessage(const UG_Status* status) {
  if (status == nullptr) return "";
  return Live(__func__, status) != nullptr ? status->message.c_str() : "the status was deleted";
}

int32_t UG_GetErrno(const UG_Status* status) {
  if (status == nullptr) return 0;
  return Live(__func__, status) != nullptr ? status->system_error : EINVAL;
}

const char* UG_BufferData(const UG_Buffer* buffer) {
  return Live(__func__, buffer) != nullptr ? buffer->bytes.c_str() : "";
}

size_t UG_BufferSize(const UG_Buffer* buffer) {
  return Live(__func__, buffer) != nullptr ? buffer->bytes.size() : 0;
}

void UG_DeleteBuffer(UG_Buffer* buffer) { Delete(__func__, buffer); }

}  // extern "C"
}  // namespace ug::c
