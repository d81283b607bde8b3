#include "unigrad/limits.h"

#include <algorithm>

#include "c_api/boundary.h"
#include "core/base/limits.h"
#include "core/context/device.h"
#include "core/tensor/metering.h"

namespace ug::c {

extern "C" {

int64_t UG_GetLimit(UG_Limit limit) {
  switch (limit) {
    case UG_LIMIT_RANK:
      return kMaxRank;
    case UG_LIMIT_ELEMENTS:
      return kMaxElements;
    case UG_LIMIT_MEMORY:
      return static_cast<int64_t>(std::min<uint64_t>(MemoryLimit(), INT64_MAX));
    case UG_LIMIT_GRAPH_NODES:
      return kMaxGraphNodes;
    case UG_LIMIT_GRAPH_BYTES:
      return kMaxGraphBytes;
    case UG_LIMIT_HEADER_BYTES:
      return kMaxHeaderBytes;
    case UG_LIMIT_PIPE_BYTES:
      return kMaxPipeBytes;
    case UG_LIMIT_NESTING:
      return kMaxNesting;
    case UG_LIMIT_CALL_DEPTH:
      return kMaxCallDepth;
    case UG_LIMIT_CONTEXT_DEPTH:
      return kMaxContextDepth;
    case UG_LIMIT_THREADS:
      return kMaxThreads;
    case UG_LIMIT_DEVICES:
      return kMaxDevices;
    case UG_LIMIT_OUTPUTS:
      return kMaxOutputs;
    case UG_LIMIT_LIST_LENGTH:
      return kMaxListLength;
    default:
      return -1;
  }
}

UG_Code UG_SetMemoryLimit(size_t bytes, UG_Status* status) {
  return Guard(status, [&] {
    SetMemoryLimit(bytes);
    return OkStatus();
  });
}

size_t UG_MemoryInUse(void) { return MemoryInUse(); }

UG_Code UG_FailAllocations(int64_t skip, int64_t count, UG_Status* status) {
  return Guard(status, [&] {
    if (skip < 0 || count < 0) {
      return InvalidArgument("UG_FailAllocations: skip is ", skip, " and count is ", count);
    }
    FailAllocations(skip, count);
    return OkStatus();
  });
}

int64_t UG_NumFailedAllocations(void) { return NumFailedAllocations(); }

}  // extern "C"
}  // namespace ug::c
