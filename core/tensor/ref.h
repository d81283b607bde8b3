// Intrusive reference counting: a C handle is then the object's own address.

#ifndef UNIGRAD_CORE_TENSOR_REF_H_
#define UNIGRAD_CORE_TENSOR_REF_H_

#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "core/tensor/allocator.h"

namespace ug {

// Starts with one reference, which its creator adopts.
class Object {
 public:
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  void Retain() const { refs_.fetch_add(1, std::memory_order_relaxed); }
  void Release() const {
    // The last holder cannot race with anyone, so it skips the locked instruction.
    if (unique() || refs_.fetch_sub(1, std::memory_order_acq_rel) == 1) Destroy();
  }
  bool unique() const { return refs_.load(std::memory_order_acquire) == 1; }

  static void* operator new(size_t bytes) { return Allocate(bytes); }
  static void operator delete(void* block, size_t bytes) { Deallocate(block, bytes); }

 protected:
  Object() = default;
  virtual ~Object() = default;
  virtual void Destroy() const { delete this; }

 private:
  mutable std::atomic<int32_t> refs_ = 1;
};

template <typename T>
class Ref {
 public:
  Ref() = default;
  Ref(std::nullptr_t) {}
  // Adds a reference.
  explicit Ref(T* object) : object_(object) {
    if (object_ != nullptr) object_->Retain();
  }
  Ref(const Ref& other) : Ref(other.object_) {}
  Ref(Ref&& other) noexcept : object_(other.Leak()) {}
  template <typename U>
  requires std::convertible_to<U*, T*> Ref(Ref<U> other) : object_(other.Leak()) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_ != nullptr) object_->Release();
  }

  // Takes over a reference that the caller holds.
  static Ref Adopt(T* object) {
    Ref ref;
    ref.object_ = object;
    return ref;
  }
  // Hands the reference to the caller.
  [[nodiscard]] T* Leak() { return std::exchange(object_, nullptr); }

  T* get() const { return object_; }
  T& operator*() const { return *object_; }
  T* operator->() const { return object_; }
  explicit operator bool() const { return object_ != nullptr; }
  friend bool operator==(const Ref& a, const Ref& b) { return a.object_ == b.object_; }

 private:
  T* object_ = nullptr;
};

template <typename T, typename... Args>
Ref<T> New(Args&&... args) {
  return Ref<T>::Adopt(new T(std::forward<Args>(args)...));
}

// Shares a plain value.
template <typename T>
struct Box final : Object {
  explicit Box(T contents) : value(std::move(contents)) {}
  T value;
};

template <typename T>
using Shared = Ref<const Box<T>>;

template <typename T>
Shared<T> Share(T value) {
  return New<Box<T>>(std::move(value));
}

}  // namespace ug

#endif  // UNIGRAD_CORE_TENSOR_REF_H_
