// Calling the C API: a status for each call, and owners for its handles.

#ifndef UNIGRAD_CPP_CALL_H_
#define UNIGRAD_CPP_CALL_H_

#include <memory>
#include <new>
#include <string>
#include <utility>
#include <vector>

#include "unigrad/cpp/error.h"
#include "unigrad/cpp/span.h"
#include "unigrad/unigrad.h"

namespace unigrad {

namespace detail {

struct Deleter {
  void operator()(UG_Buffer* handle) const { UG_DeleteBuffer(handle); }
  void operator()(UG_Cancellation* handle) const { UG_DeleteCancellation(handle); }
  void operator()(UG_CheckOptions* handle) const { UG_DeleteCheckOptions(handle); }
  void operator()(UG_CheckReport* handle) const { UG_DeleteCheckReport(handle); }
  void operator()(UG_Context* handle) const { UG_DeleteContext(handle); }
  void operator()(UG_ContextOptions* handle) const { UG_DeleteContextOptions(handle); }
  void operator()(UG_Function* handle) const { UG_DeleteFunction(handle); }
  void operator()(UG_LoadedModel* handle) const { UG_DeleteLoadedModel(handle); }
  void operator()(UG_LoopOptions* handle) const { UG_DeleteLoopOptions(handle); }
  void operator()(UG_Node* handle) const { UG_DeleteNode(handle); }
  void operator()(UG_Op* handle) const { UG_DeleteOp(handle); }
  void operator()(UG_OpDefinition* handle) const { UG_DeleteOpDefinition(handle); }
  void operator()(UG_Optimizer* handle) const { UG_DeleteOptimizer(handle); }
  void operator()(UG_Results* handle) const { UG_DeleteResults(handle); }
  void operator()(UG_RunMetadata* handle) const { UG_DeleteRunMetadata(handle); }
  void operator()(UG_Session* handle) const { UG_DeleteSession(handle); }
  void operator()(UG_Status* handle) const { UG_DeleteStatus(handle); }
  void operator()(UG_TensorFile* handle) const { UG_DeleteTensorFile(handle); }
};

template <typename T>
class Owned {
 public:
  explicit Owned(T* handle = nullptr) noexcept : handle_(handle) {}
  Owned(Owned&& other) noexcept : handle_(other.release()) {}
  Owned& operator=(Owned other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owned() { Deleter()(handle_); }

  T* get() const noexcept { return handle_; }
  T* release() noexcept { return std::exchange(handle_, nullptr); }

 private:
  T* handle_;
};

// For handles that threads may share, and so copies can.
template <typename T>
std::shared_ptr<T> Share(Owned<T> handle) {
  return {handle.release(), Deleter()};
}

// Calls a C function whose last parameter is a status, and throws if it fails.
template <typename CFunction, typename... Arguments>
auto Call(CFunction function, Arguments... arguments) {
  const Owned<UG_Status> status(UG_NewStatus());
  if (status.get() == nullptr) throw std::bad_alloc();
  const auto result = function(arguments..., status.get());
  if (UG_GetCode(status.get()) != UG_OK) Exceptions::Throw(status.get());
  return result;
}

// The same for one that returns a handle for the caller to delete.
template <typename CFunction, typename... Arguments>
auto Make(CFunction function, Arguments... arguments) {
  return Owned(Call(function, arguments...));
}

inline std::string Text(const Owned<UG_Buffer>& buffer) {
  return {UG_BufferData(buffer.get()), UG_BufferSize(buffer.get())};
}

// A size as the C API counts. One that is too large becomes -1, which every function refuses.
template <typename Container>
int32_t Count(const Container& items) {
  return items.size() <= size_t{INT32_MAX} ? static_cast<int32_t>(items.size()) : -1;
}

// An array of C strings that borrows from `names`.
inline std::vector<const char*> CStrings(Span<std::string> names) {
  std::vector<const char*> strings(names.size());
  for (size_t i = 0; i < strings.size(); ++i) strings[i] = names[i].c_str();
  return strings;
}

// The destructor of a `user` pointer.
template <typename T>
void Destroy(void* user) noexcept {
  delete static_cast<T*>(user);
}

}  // namespace detail

}  // namespace unigrad

#endif  // UNIGRAD_CPP_CALL_H_
