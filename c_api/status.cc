#include "unigrad/status.h"

#include <new>

#include "c_api/boundary.h"

const char* UG_Version(void) { return UNIGRAD_VERSION; }

UG_Status* UG_NewStatus(void) { return new (std::nothrow) UG_Status; }

void UG_DeleteStatus(UG_Status* status) { delete status; }

void UG_ResetStatus(UG_Status* status) {
  if (status == nullptr) return;
  status->code = UG_OK;
  status->message.clear();
}

void UG_SetStatus(UG_Status* status, UG_Code code, const char* message) {
  if (status == nullptr || status->code != UG_OK || code == UG_OK) return;
  status->code = code > UG_OK && code <= UG_UNAUTHENTICATED ? code : UG_UNKNOWN;
  try {
    status->message = message != nullptr ? message : "";
  } catch (const std::bad_alloc&) {
    status->message.clear();
  }
}

UG_Code UG_GetCode(const UG_Status* status) { return status != nullptr ? status->code : UG_OK; }

const char* UG_GetMessage(const UG_Status* status) {
  return status != nullptr ? status->message.c_str() : "";
}

const char* UG_BufferData(const UG_Buffer* buffer) {
  return buffer != nullptr ? buffer->bytes.c_str() : "";
}

size_t UG_BufferSize(const UG_Buffer* buffer) {
  return buffer != nullptr ? buffer->bytes.size() : 0;
}

void UG_DeleteBuffer(UG_Buffer* buffer) { delete buffer; }
