// The C API's handles and statuses, as the command uses them. It has one sticky status throughout.

#ifndef UNIGRAD_TOOLS_COMMAND_HANDLES_H_
#define UNIGRAD_TOOLS_COMMAND_HANDLES_H_

#include <memory>
#include <string>
#include <vector>

#include "unigrad/unigrad.h"

namespace ug::command {

struct Deleter {
  void operator()(UG_Buffer* buffer) const { UG_DeleteBuffer(buffer); }
  void operator()(UG_CheckReport* report) const { UG_DeleteCheckReport(report); }
  void operator()(UG_Context* ctx) const { UG_DeleteContext(ctx); }
  void operator()(UG_ContextOptions* options) const { UG_DeleteContextOptions(options); }
  void operator()(UG_Function* function) const { UG_DeleteFunction(function); }
  void operator()(UG_LoadedModel* model) const { UG_DeleteLoadedModel(model); }
  void operator()(UG_Node* node) const { UG_DeleteNode(node); }
  void operator()(UG_Op* op) const { UG_DeleteOp(op); }
  void operator()(UG_Optimizer* optimizer) const { UG_DeleteOptimizer(optimizer); }
  void operator()(UG_RunMetadata* metadata) const { UG_DeleteRunMetadata(metadata); }
  void operator()(UG_Status* status) const { UG_DeleteStatus(status); }
  void operator()(UG_Tensor* tensor) const { UG_ReleaseTensor(tensor); }
  void operator()(UG_TensorFile* file) const { UG_DeleteTensorFile(file); }
};
template <typename Handle>
using Owned = std::unique_ptr<Handle, Deleter>;

using Tensors = std::vector<UG_Tensor*>;
using Sizes = std::vector<int64_t>;

template <typename Item>
int32_t Count(const std::vector<Item>& items) {
  return static_cast<int32_t>(items.size());
}

inline std::vector<const char*> CStrings(const std::vector<std::string>& texts) {
  std::vector<const char*> pointers;
  pointers.reserve(texts.size());
  for (const std::string& text : texts) pointers.push_back(text.c_str());
  return pointers;
}

// Those of the axes from `first` on.
inline Sizes SizesOf(const UG_Tensor* tensor, int first = 0) {
  Sizes sizes;
  for (int axis = first; axis < UG_TensorRank(tensor); ++axis) {
    sizes.push_back(UG_TensorDim(tensor, axis));
  }
  return sizes;
}

inline bool Ok(const UG_Status* status) { return UG_GetCode(status) == UG_OK; }

inline void Fail(UG_Status* status, const std::string& message) {
  UG_SetStatus(status, UG_INVALID_ARGUMENT, message.c_str());
}

// Adds to the message of a status that has failed.
inline void Explain(UG_Status* status, const std::string& more) {
  const UG_Code code = UG_GetCode(status);
  const std::string message = UG_GetMessage(status) + more;
  UG_ResetStatus(status);
  UG_SetStatus(status, code, message.c_str());
}

// A child of `ctx` that places its ops on `device`; or, if that is empty, a scope.
inline Owned<UG_Context> PlacedOn(const std::string& device, UG_Context* ctx, UG_Status* status) {
  return Owned<UG_Context>(device.empty() ? UG_NewScope(ctx, status)
                                          : UG_WithDevice(ctx, device.c_str(), status));
}

// Takes the bytes out of a buffer, and deletes that.
inline std::string Contents(UG_Buffer* buffer) {
  const Owned<UG_Buffer> owned(buffer);
  return {UG_BufferData(buffer), UG_BufferSize(buffer)};
}

}  // namespace ug::command

#endif  // UNIGRAD_TOOLS_COMMAND_HANDLES_H_
