// The parts of the allocator: blocks from the system, and the two places where idle ones wait.
// Neither place has a lock of its own, or needs a constructor or destructor to run.

#ifndef UNIGRAD_CORE_TENSOR_FREE_LISTS_H_
#define UNIGRAD_CORE_TENSOR_FREE_LISTS_H_

#include <atomic>
#include <bit>
#include <cstddef>
#include <new>

#include "core/tensor/allocator.h"

namespace ug::heap {

// The most that all idle blocks of the process may come to, apart from the workspaces of one call.
// Sanitizers must see every block's real lifetime and size.
#ifdef UNIGRAD_SANITIZED
inline constexpr size_t kIdleBytes = 0;
#else
inline constexpr size_t kIdleBytes = size_t{256} << 20;
#endif
inline constexpr size_t kLargestKept = kIdleBytes / 2;
// Small blocks wait with the thread that freed them, whose cache they are likely to be in.
inline constexpr size_t kLargestSmall = kIdleBytes / 256;

struct SizeClass {
  size_t index;
  size_t bytes;
};

// Multiples of 64 bytes up to 512, then eight classes for each doubling.
constexpr SizeClass ClassOf(size_t bytes) {
  if (bytes <= 8 * kAlignment) {
    const size_t lines = (bytes + kAlignment - 1) / kAlignment;
    return {lines, lines * kAlignment};
  }
  const size_t shift = std::bit_width(bytes - 1) - 4;
  const size_t steps = ((bytes - 1) >> shift) + 1;
  return {8 * (shift - 6) + steps, steps << shift};
}

constexpr bool IsWithin(size_t bytes, size_t largest) { return bytes - 1 < largest; }

// What is taken from the system for a block of `bytes`.
constexpr size_t Rounded(size_t bytes) {
  return IsWithin(bytes, kLargestKept) ? ClassOf(bytes).bytes : bytes;
}

// A block from the system, or null.
void* TryTake(size_t bytes);
void GiveBack(void* block, size_t bytes);
// The bytes of all blocks, in use or idle.
size_t Held();
// Stops counting blocks that can no longer be reached.
void WriteOff(size_t bytes);

// Small blocks, by size class. The lists may hold as many bytes as they have been granted.
class FreeLists {
 public:
  size_t granted() const { return granted_; }
  // May be read while another thread pushes and pops.
  size_t bytes() const { return granted_ - room(); }

  void Grant(size_t bytes) {
    granted_ += bytes;
    set_room(room() + bytes);
  }

  void* Pop(SizeClass size) {
    FreeBlock* block = lists_[size.index];
    if (block == nullptr) return nullptr;
    lists_[size.index] = block->next;
    set_room(room() + size.bytes);
    return block;
  }

  bool TryPush(void* block, SizeClass size) {
    const size_t left = room();
    if (left < size.bytes) return false;
    set_room(left - size.bytes);
    lists_[size.index] = new (block) FreeBlock{lists_[size.index], size.bytes};
    return true;
  }

  // Gives the blocks back to the system, and gives up the grant, which it returns.
  size_t Drain();

 private:
  struct FreeBlock {
    FreeBlock* next;
    size_t bytes;
  };

  size_t room() const { return room_.load(std::memory_order_relaxed); }
  void set_room(size_t room) { room_.store(room, std::memory_order_relaxed); }

  std::atomic<size_t> room_ = 0;
  size_t granted_ = 0;
  FreeBlock* lists_[ClassOf(kLargestSmall).index + 1] = {};
};

// Large blocks, in the order in which they came.
class Shelf {
 public:
  struct Item {
    void* block = nullptr;
    size_t bytes = 0;
    size_t neglect = 0;  // For the shelf's owner to keep.
  };

  int size() const { return size_; }
  size_t bytes() const { return bytes_; }
  Item& operator[](int i) { return items_[i]; }

  // On a full shelf the oldest block makes room.
  void Add(Item item);
  Item Remove(int i);
  // Removes the smallest block of `least` to `most` bytes, and of those the newest, if there is
  // one.
  Item RemoveFit(size_t least, size_t most);
  // Gives a block back to the system, and returns its size.
  size_t Drop(int i);
  void Drain();

 private:
  static constexpr int kCapacity = 256;

  Item items_[kCapacity];
  int size_ = 0;
  size_t bytes_ = 0;
};

}  // namespace ug::heap

#endif  // UNIGRAD_CORE_TENSOR_FREE_LISTS_H_
