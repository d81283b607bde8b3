#include "core/tensor/free_lists.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace ug::heap {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;

constinit std::atomic<size_t> held = 0;

// malloc would keep freed blocks of up to 32 MB in heaps of its own, one for each thread.
bool IsMapped(size_t bytes) { return kIdleBytes != 0 && bytes > kLargestSmall; }

}  // namespace

void* TryTake(size_t bytes) {
  void* block = nullptr;
  if (IsMapped(bytes)) {
    block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) return nullptr;
  } else if (posix_memalign(&block, kAlignment, bytes) != 0) {
    return nullptr;
  }
  held.fetch_add(bytes, kRelaxed);
  return block;
}

void GiveBack(void* block, size_t bytes) {
  WriteOff(bytes);
  if (IsMapped(bytes)) {
    munmap(block, bytes);
  } else {
    std::free(block);
  }
}

size_t Held() { return held.load(kRelaxed); }

void WriteOff(size_t bytes) { held.fetch_sub(bytes, kRelaxed); }

size_t FreeLists::Drain() {
  for (FreeBlock*& list : lists_) {
    while (list != nullptr) {
      const size_t bytes = list->bytes;
      GiveBack(std::exchange(list, list->next), bytes);
    }
  }
  set_room(0);
  return std::exchange(granted_, 0);
}

void Shelf::Add(Item item) {
  if (size_ == kCapacity) Drop(0);
  items_[size_++] = item;
  bytes_ += item.bytes;
}

Shelf::Item Shelf::Remove(int i) {
  const Item item = items_[i];
  std::copy(items_ + i + 1, items_ + size_, items_ + i);
  --size_;
  bytes_ -= item.bytes;
  return item;
}

Shelf::Item Shelf::RemoveFit(size_t least, size_t most) {
  int best = -1;
  for (int i = 0; i < size_; ++i) {
    if (items_[i].bytes < least || items_[i].bytes > most) continue;
    best = i;
    most = items_[i].bytes;
  }
  return best < 0 ? Item() : Remove(best);
}

size_t Shelf::Drop(int i) {
  const Item item = Remove(i);
  GiveBack(item.block, item.bytes);
  return item.bytes;
}

void Shelf::Drain() {
  while (size_ > 0) Drop(size_ - 1);
}

}  // namespace ug::heap
