// The one allocator behind every tensor, arena and scratch buffer.
//
// Freed blocks wait for reuse, within one bound for the process, so a steady workload takes no trip
// to the system, and for its small blocks no lock.

#ifndef UNIGRAD_CORE_TENSOR_ALLOCATOR_H_
#define UNIGRAD_CORE_TENSOR_ALLOCATOR_H_

#include <cstddef>
#include <utility>

namespace ug {

inline constexpr size_t kAlignment = 64;

// Returns uninitialised memory aligned to kAlignment. Throws std::bad_alloc, the only exception
// in the library, which the C API reports as RESOURCE_EXHAUSTED.
void* Allocate(size_t bytes);

// Takes back a block, from any thread. `bytes` is the size that was asked for.
void Deallocate(void* block, size_t bytes) noexcept;

// Owns a block from Allocate.
class Block {
 public:
  Block() = default;
  explicit Block(size_t bytes) : data_(bytes == 0 ? nullptr : Allocate(bytes)), bytes_(bytes) {}
  Block(Block&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)), bytes_(std::exchange(other.bytes_, 0)) {}
  Block& operator=(Block&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Block() {
    if (data_ != nullptr) Deallocate(data_, bytes_);
  }

  template <typename T = std::byte>
  T* data() const {
    return static_cast<T*>(data_);
  }
  size_t bytes() const { return bytes_; }

 private:
  void* data_ = nullptr;
  size_t bytes_ = 0;
};

// Lets a standard container draw on the same free lists.
template <typename T>
struct PoolAllocator {
  using value_type = T;

  PoolAllocator() = default;
  template <typename U>
  PoolAllocator(const PoolAllocator<U>& /*other*/) {}

  // NOLINTBEGIN(bugprone-sizeof-expression): T may well be a pointer.
  T* allocate(size_t count) { return static_cast<T*>(Allocate(count * sizeof(T))); }
  void deallocate(T* block, size_t count) { Deallocate(block, count * sizeof(T)); }
  // NOLINTEND(bugprone-sizeof-expression)
  friend bool operator==(PoolAllocator, PoolAllocator) { return true; }
};

}  // namespace ug

#endif  // UNIGRAD_CORE_TENSOR_ALLOCATOR_H_
