// How objects cross the boundary as handles. While handles are not checked each of these is a cast,
// or a `delete`, behind one branch; otherwise it also tells the ledger.

#ifndef UNIGRAD_C_API_OWNERSHIP_H_
#define UNIGRAD_C_API_OWNERSHIP_H_

#include <vector>

#include "c_api/ledger.h"
#include "core/tensor/tensor.h"
#include "unigrad/types.h"

namespace ug {
class Function;
}  // namespace ug

namespace ug::c {

using ledger::Holder;

// The name of each struct that a caller deletes. GuardNew tracks these, and Delete ends them.
template <typename T>
inline constexpr const char* kHandleKind = nullptr;

}  // namespace ug::c

// Goes at global scope, before the first GuardNew of the type.
#define UG_TRACK_HANDLES(type) \
  template <>                  \
  inline constexpr const char* ug::c::kHandleKind<type> = #type

UG_TRACK_HANDLES(UG_Buffer);
UG_TRACK_HANDLES(UG_Context);
UG_TRACK_HANDLES(UG_Op);
UG_TRACK_HANDLES(UG_Status);

namespace ug::c {

// Makes a new struct, or null, the caller's.
template <typename T>
T* Track(T* handle) noexcept {
  if (kHandleKind<T> != nullptr && ledger::Enabled()) {
    ledger::HoldAddress(handle, kHandleKind<T>, Holder::kCaller);
  }
  return handle;
}

// For a function that takes no status: a dead handle counts as NULL.
template <typename T>
T* Live(const char* function, T* handle) noexcept {
  return ledger::Enabled() && !ledger::IsLive(function, handle) ? nullptr : handle;
}

// Takes one reference from the caller, and returns what it refers to; null if the caller has none.
template <typename T>
T* Surrender(const char* function, T* handle) noexcept {
  return ledger::Enabled() ? static_cast<T*>(ledger::Surrender(function, handle)) : handle;
}

template <typename T>
void Delete(const char* function, T* handle) noexcept {
  static_assert(kHandleKind<T> != nullptr);
  if (!ledger::Enabled()) {
    delete handle;
  } else if (Surrender(function, handle) != nullptr) {
    handle->~T();
    ledger::Bury(handle, [](void* block) { ::operator delete(block); });
  }
}

// Null for a dead token, so check the handle first in order to say why.
template <typename T>
T* UnwrapAs(const void* handle) {
  return static_cast<T*>(ledger::IsToken(handle) ? ledger::ObjectOf(handle)
                                                 : const_cast<void*>(handle));
}
inline Tensor* Unwrap(UG_Tensor* tensor) { return UnwrapAs<Tensor>(tensor); }
inline const Tensor* Unwrap(const UG_Tensor* tensor) { return UnwrapAs<Tensor>(tensor); }
inline Function* Unwrap(UG_Function* function) { return UnwrapAs<Function>(function); }
inline const Function* Unwrap(const UG_Function* function) { return UnwrapAs<Function>(function); }

// A handle that is not checked. Prefer UG_Context::Give, or a Lease.
inline UG_Tensor* Wrap(Tensor* tensor) { return reinterpret_cast<UG_Tensor*>(tensor); }

// Each hands the caller a reference that has been added for it.
inline UG_Tensor* HandOver(Tensor* tensor) {
  if (!ledger::Enabled()) return Wrap(tensor);
  return static_cast<UG_Tensor*>(ledger::HoldToken(tensor, "UG_Tensor", Holder::kCaller));
}
inline UG_Function* HandOver(Function* function) {
  if (!ledger::Enabled()) return reinterpret_cast<UG_Function*>(function);
  return static_cast<UG_Function*>(ledger::HoldToken(function, "UG_Function", Holder::kCaller));
}

// Handles that are valid until the lease ends. The holder keeps the objects alive until then.
class Lease {
 public:
  explicit Lease(Holder holder = Holder::kCallback) : holder_(holder) {}
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease() { End(); }

  UG_Tensor* Lend(Tensor* tensor) noexcept {
    if (!ledger::Enabled()) return Wrap(tensor);
    return static_cast<UG_Tensor*>(Record(tensor, "UG_Tensor", /*as_token=*/true));
  }
  UG_Context* Lend(UG_Context* ctx) noexcept {
    if (ledger::Enabled()) Record(ctx, kHandleKind<UG_Context>, /*as_token=*/false);
    return ctx;
  }

  void End() noexcept {
    for (const void* handle : handles_) ledger::Drop(handle, holder_);
    handles_.clear();
  }

 private:
  void* Record(void* object, const char* kind, bool as_token) noexcept;

  const Holder holder_;
  std::vector<const void*> handles_;
};

}  // namespace ug::c

#endif  // UNIGRAD_C_API_OWNERSHIP_H_
