#include "core/tensor/allocator.h"

#include <bit>
#include <cstdint>
#include <cstdlib>
#include <new>

namespace ug {
namespace {

// Sanitizers must see every block's real lifetime.
#ifdef UNIGRAD_SANITIZED
constexpr size_t kCacheBytes = 0;
#else
constexpr size_t kCacheBytes = size_t{256} << 20;
#endif

// Size classes: multiples of 64 bytes up to 512, then eight classes for each doubling.
constexpr size_t kLinearBytes = 8 * kAlignment;
constexpr size_t kLargestCached = size_t{128} << 20;
constexpr int kNumClasses = 8 * 19 + 1;

struct SizeClass {
  size_t index;
  size_t bytes;
};

SizeClass ClassOf(size_t bytes) {
  if (bytes <= kLinearBytes) {
    const size_t lines = (bytes + kAlignment - 1) / kAlignment;
    return {lines, lines * kAlignment};
  }
  const size_t shift = std::bit_width(bytes - 1) - 4;
  const size_t steps = ((bytes - 1) >> shift) + 1;
  return {8 * (shift - 6) + steps, steps << shift};
}

struct FreeBlock {
  FreeBlock* next;
  size_t bytes;
};

// Trivially destructible, so that reaching it needs no guard and it outlives other thread-locals.
struct Cache {
  FreeBlock* lists[kNumClasses];
  size_t room;  // Zero until the thread first misses, and again once it exits.
  bool opened;

  void Drain() {
    for (FreeBlock*& list : lists) {
      while (list != nullptr) {
        room += list->bytes;
        std::free(std::exchange(list, list->next));
      }
    }
  }
};

constinit thread_local Cache cache{};

struct CacheCloser {
  ~CacheCloser() {
    cache.Drain();
    cache.room = 0;
  }
};

[[gnu::noinline]] void* AllocateFresh(size_t bytes) {
  if (!cache.opened) {
    static thread_local CacheCloser closer;
    cache.opened = true;
    cache.room = kCacheBytes;
  }
  // A miss on a nearly full cache means that it holds sizes that are no longer asked for.
  if (cache.room < bytes) cache.Drain();
  void* block = nullptr;
  if (posix_memalign(&block, kAlignment, bytes) == 0) return block;
  cache.Drain();
  if (posix_memalign(&block, kAlignment, bytes) == 0) return block;
  throw std::bad_alloc();
}

bool IsCached(size_t bytes) { return kCacheBytes != 0 && bytes - 1 < kLargestCached; }

}  // namespace

void* Allocate(size_t bytes) {
  if (!IsCached(bytes)) return AllocateFresh(bytes);
  const SizeClass size = ClassOf(bytes);
  Cache& local = cache;
  FreeBlock* block = local.lists[size.index];
  if (block == nullptr) return AllocateFresh(size.bytes);
  local.lists[size.index] = block->next;
  local.room += size.bytes;
  return block;
}

void Deallocate(void* block, size_t bytes) noexcept {
  if (!IsCached(bytes)) return std::free(block);
  const SizeClass size = ClassOf(bytes);
  Cache& local = cache;
  if (local.room < size.bytes) return std::free(block);
  local.room -= size.bytes;
  local.lists[size.index] = new (block) FreeBlock{local.lists[size.index], size.bytes};
}

}  // namespace ug
