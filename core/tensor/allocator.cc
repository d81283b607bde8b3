#include "core/tensor/allocator.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <optional>

#include "core/process/exhausted.h"
#include "core/process/fork.h"
#include "core/tensor/metering.h"

namespace ug {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;

// Sanitizers must see every block's real lifetime and size.
#ifdef UNIGRAD_SANITIZED
constexpr size_t kCacheBytes = 0;
#else
constexpr size_t kCacheBytes = size_t{256} << 20;
#endif

// Size classes: multiples of 64 bytes up to 512, then eight classes for each doubling.
constexpr size_t kLinearBytes = 8 * kAlignment;
constexpr size_t kLargestCached = kCacheBytes / 2;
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

bool IsWithin(size_t bytes, size_t largest) { return bytes - 1 < largest; }

// What is taken from the system for a block of `bytes`.
size_t Rounded(size_t bytes) {
  return IsWithin(bytes, kLargestCached) ? ClassOf(bytes).bytes : bytes;
}

// The bytes of all blocks, in use or in a free list.
constinit std::atomic<size_t> held = 0;

void* TryTake(size_t bytes) {
  void* block = nullptr;
  if (posix_memalign(&block, kAlignment, bytes) != 0) return nullptr;
  held.fetch_add(bytes, kRelaxed);
  return block;
}

[[gnu::noinline]] void GiveBack(void* block, size_t bytes) {
  held.fetch_sub(bytes, kRelaxed);
  std::free(block);
}

// Free lists. Trivially destructible, so that reaching a thread's needs no guard and it outlives
// other thread-locals.
class Cache {
 public:
  constexpr explicit Cache(size_t room) : room_(room) {}

  // Other threads may read this.
  size_t room() const { return room_.load(kRelaxed); }
  void set_room(size_t room) { room_.store(room, kRelaxed); }

  void* Pop(SizeClass size) {
    FreeBlock* block = lists_[size.index];
    if (block == nullptr) return nullptr;
    lists_[size.index] = block->next;
    set_room(room() + size.bytes);
    return block;
  }

  void Push(void* block, SizeClass size) {
    const size_t left = room();
    if (left < size.bytes) return GiveBack(block, size.bytes);
    set_room(left - size.bytes);
    lists_[size.index] = new (block) FreeBlock{lists_[size.index], size.bytes};
  }

  void Drain() {
    for (FreeBlock*& list : lists_) {
      while (list != nullptr) {
        const size_t bytes = list->bytes;
        set_room(room() + bytes);
        GiveBack(std::exchange(list, list->next), bytes);
      }
    }
  }

  // A block from the system, or null.
  void* Miss(size_t bytes) {
    // A miss on a nearly full cache means that it holds sizes that are no longer asked for.
    if (room() < bytes) Drain();
    if (void* block = TryTake(bytes)) return block;
    Drain();
    return TryTake(bytes);
  }

 private:
  struct FreeBlock {
    FreeBlock* next;
    size_t bytes;
  };

  FreeBlock* lists_[kNumClasses] = {};
  std::atomic<size_t> room_;
};

struct ThreadCache {
  Cache cache{0};  // It has no room until the thread first misses, nor once it exits.
  bool opened = false;
  ThreadCache* next = nullptr;
};
constinit thread_local ThreadCache own;

// While there is a limit, or a failure to inject, this is 0: every block then goes through the
// meter, and the usual path pays nothing for the choice.
constinit std::atomic<size_t> largest_unmetered = kLargestCached;
constinit std::atomic<bool> metered = false;
constinit std::atomic<int64_t> num_failed = 0;

template <typename... Sizes>
[[noreturn]] void Refuse(const char* format, Sizes... sizes) {
  ++num_failed;
  throw Exhausted(format, sizes...);
}

void* Require(void* block, size_t bytes) {
  if (block == nullptr) Refuse("out of memory: the system refuses %zu bytes", bytes);
  return block;
}

struct Meter {
  size_t InUse() const {
    size_t cached = kCacheBytes - shared.room();
    for (const ThreadCache* thread = threads; thread != nullptr; thread = thread->next) {
      cached += kCacheBytes - thread->cache.room();
    }
    const size_t all = held.load(kRelaxed);
    return all - std::min(cached, all);
  }

  // After any change of the limit or the failures.
  void Update() {
    metered = limit != 0 || failures != 0;
    largest_unmetered = metered ? 0 : kLargestCached;
    shared.Drain();
    if (metered) own.cache.Drain();
  }

  void* Allocate(size_t bytes) {
    if (failures > 0 && skips-- <= 0) {
      if (--failures == 0) Update();
      Refuse("out of memory: a failure was injected at a request for %zu bytes", bytes);
    }
    if (IsWithin(bytes, kLargestCached)) {
      if (void* block = shared.Pop(ClassOf(bytes))) return block;
    }
    bytes = Rounded(bytes);
    if (limit != 0 && held.load(kRelaxed) + bytes > limit) {
      shared.Drain();
      own.cache.Drain();
      if (const size_t used = InUse(); used + bytes > limit) {
        Refuse("out of memory: %zu bytes, with %zu in use, would pass the limit of %zu", bytes,
               used, limit);
      }
    }
    return Require(shared.Miss(bytes), bytes);
  }

  void Deallocate(void* block, size_t bytes) {
    // A block is handed out again unchecked, so none is kept while the limit is passed.
    if (limit != 0 && held.load(kRelaxed) > limit && InUse() > limit) {
      return GiveBack(block, Rounded(bytes));
    }
    shared.Push(block, ClassOf(bytes));
  }

  Mutex mutex;
  size_t limit = 0;
  int64_t skips = 0;
  int64_t failures = 0;
  // Any thread can empty these lists to make room, which it could not do with another's.
  Cache shared{kCacheBytes};
  ThreadCache* threads = nullptr;  // Those that are open.
};
constinit Meter meter;

void CloseOwnCache(void* /*key_value*/) {
  own.cache.Drain();
  const std::lock_guard lock(meter.mutex);
  ThreadCache** link = &meter.threads;
  while (*link != &own) link = &(*link)->next;
  *link = own.next;
  own.cache.set_room(0);
}

// Their lists may be half changed, so the blocks are written off.
void ForgetOtherThreads() {
  ThreadCache* kept = nullptr;
  for (ThreadCache* thread = meter.threads; thread != nullptr; thread = thread->next) {
    if (thread == &own) {
      kept = thread;
    } else {
      held -= kCacheBytes - thread->cache.room();
    }
  }
  own.next = nullptr;
  meter.threads = kept;
}

// A key, because the C library aborts if it has no memory for a thread-local's destructor.
constinit std::optional<pthread_key_t> exit_key;

[[gnu::constructor]] void WatchThreads() {
  pthread_key_t key;
  if (pthread_atfork(nullptr, nullptr, ForgetOtherThreads) == 0 &&
      pthread_key_create(&key, CloseOwnCache) == 0) {
    exit_key = key;
  }
}

void OpenOwnCache() {
  if (!exit_key || pthread_setspecific(*exit_key, &own) != 0) return;
  own.opened = true;
  const std::lock_guard lock(meter.mutex);
  own.next = std::exchange(meter.threads, &own);
  own.cache.set_room(kCacheBytes);
}

[[gnu::noinline]] void* AllocateSlowly(size_t bytes) {
  if (metered.load(kRelaxed)) {
    const std::lock_guard lock(meter.mutex);
    return meter.Allocate(bytes);
  }
  if (!own.opened) OpenOwnCache();
  return Require(own.cache.Miss(Rounded(bytes)), bytes);
}

[[gnu::noinline]] void DeallocateSlowly(void* block, size_t bytes) {
  if (!IsWithin(bytes, kLargestCached)) return GiveBack(block, bytes);
  const std::lock_guard lock(meter.mutex);
  meter.Deallocate(block, bytes);
}

}  // namespace

void* Allocate(size_t bytes) {
  if (IsWithin(bytes, largest_unmetered.load(kRelaxed))) [[likely]] {
    if (void* block = own.cache.Pop(ClassOf(bytes))) return block;
  }
  return AllocateSlowly(bytes);
}

void Deallocate(void* block, size_t bytes) noexcept {
  if (!IsWithin(bytes, largest_unmetered.load(kRelaxed))) return DeallocateSlowly(block, bytes);
  own.cache.Push(block, ClassOf(bytes));
}

size_t MemoryInUse() {
  const std::lock_guard lock(meter.mutex);
  return meter.InUse();
}

void SetMemoryLimit(size_t bytes) {
  const std::lock_guard lock(meter.mutex);
  meter.limit = bytes;
  meter.Update();
}

size_t MemoryLimit() {
  const std::lock_guard lock(meter.mutex);
  return meter.limit;
}

void FailAllocations(int64_t skip, int64_t count) {
  const std::lock_guard lock(meter.mutex);
  meter.skips = skip;
  meter.failures = count;
  meter.Update();
}

int64_t NumFailedAllocations() { return num_failed; }

}  // namespace ug
