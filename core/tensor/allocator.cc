// Small blocks wait in lists of the freeing thread, and large ones on a shelf that all share. One
// budget covers both: a thread's lists hold only what they have been granted from it.

#include "core/tensor/allocator.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <optional>
#include <thread>

#include "core/base/exhausted.h"
#include "core/platform/barrier.h"
#include "core/platform/fork.h"
#include "core/tensor/free_lists.h"
#include "core/tensor/metering.h"
#include "core/tensor/workspace.h"
#include "core/tensor/workspace_claims.h"

namespace ug {
namespace heap {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;

// Trivially destructible, so that reaching it needs no guard and it outlives other thread-locals.
struct ThreadCache {
  std::atomic<bool> busy = false;  // Its thread is at the lists without the lock.
  enum class State : uint8_t { kNew, kOpen, kClosed } state = State::kNew;
  bool full = false;  // A block has found no room since the lists were last drained.
  FreeLists lists;
  size_t workspace_bytes = 0;  // Of the large workspaces that the thread is using.
  ThreadCache* next = nullptr;
};
constinit thread_local ThreadCache own;

// The largest block that a thread may push or pop without the lock. It is 0 while there is a limit
// or a failure to inject, and while one thread drains the lists of others.
constinit std::atomic<size_t> largest_unlocked = kLargestSmall;
constinit std::atomic<int64_t> num_failed = 0;

// Returns use(lists, size class) for the calling thread's lists, or else nothing if a block of this
// size needs the lock. It sets `busy` and then reads the bound, and DrainThreads does the reverse
// with a fence for both: one of the two sees the other's write.
template <typename Use>
auto WithOwnLists(size_t bytes, Use use) {
  ThreadCache* cache = &own;
  asm("" : "+r"(cache));  // Or the compiler looks up the thread-local's address anew each time.
  cache->busy.store(true, kRelaxed);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  decltype(use(cache->lists, SizeClass())) result = {};
  if (IsWithin(bytes, largest_unlocked.load(std::memory_order_acquire))) [[likely]] {
    result = use(cache->lists, ClassOf(bytes));
  }
  cache->busy.store(false, std::memory_order_release);
  return result;
}

template <typename... Sizes>
[[noreturn]] void Refuse(const char* format, Sizes... sizes) {
  ++num_failed;
  throw Exhausted(format, sizes...);
}

// All that needs the lock.
struct Pool {
  bool metered() const { return limit != 0 || failures != 0; }

  size_t InUse() const {
    size_t idle = shared.bytes() + large.bytes() + workspaces.bytes();
    for (const ThreadCache* thread = threads; thread != nullptr; thread = thread->next) {
      idle += thread->lists.bytes();
    }
    const size_t all = Held();
    return all - std::min(idle, all);
  }

  // Drains the small blocks of all lists but `spared`.
  void DrainThreads(const FreeLists* spared = nullptr) {
    for (FreeLists* lists : {&shared, &own.lists}) {
      if (lists != spared) granted -= lists->Drain();
    }
    largest_unlocked = 0;
    if (granted > (spared != nullptr ? spared->granted() : 0) && FenceAllThreads()) {
      for (ThreadCache* thread = threads; thread != nullptr; thread = thread->next) {
        if (thread == &own) continue;
        while (thread->busy.load(std::memory_order_acquire)) std::this_thread::yield();
        granted -= thread->lists.Drain();
      }
    }
    largest_unlocked = metered() ? 0 : kLargestSmall;
  }

  void DrainAll() {
    large.Drain();
    workspaces.Drain();
    DrainThreads();
  }

  // Finds `bytes` in the budget for `taker`, or null for the shelf, at the cost of the oldest large
  // blocks. Other lists lose their grants once those have cost as many bytes as they come to: that
  // frees what idle threads hold, and busy ones spend little on refilling theirs.
  bool MakeRoom(size_t bytes, const FreeLists* taker) {
    while (granted + large.bytes() + bytes > kIdleBytes) {
      const size_t others = granted - (taker != nullptr ? taker->granted() : 0);
      if (others > kIdleBytes / 8 && turned_away > others) {
        turned_away = 0;
        DrainThreads(taker);
      } else if (large.size() > 0) {
        turned_away += large.Drop(0);
      } else {
        return false;
      }
    }
    return true;
  }

  bool TryKeep(void* block, size_t bytes) {
    // A block is handed out again unchecked, so none is kept while the limit is passed.
    if (!IsWithin(bytes, kLargestKept) || PastLimit()) return false;
    if (bytes > kLargestSmall) {
      if (!MakeRoom(bytes, nullptr)) return false;
      large.Add({block, bytes});
      return true;
    }
    if (!metered() && own.state != ThreadCache::State::kOpen) return false;
    FreeLists& lists = metered() ? shared : own.lists;
    if (lists.TryPush(block, ClassOf(bytes))) return true;
    const size_t more = std::max(bytes, std::clamp(lists.granted(), kLeastGrant, kLargestGrant));
    own.full = !MakeRoom(more, &lists);
    if (own.full) return false;
    granted += more;
    lists.Grant(more);
    return lists.TryPush(block, ClassOf(bytes));
  }

  // Here and below, `bytes` is rounded.
  void Deallocate(void* block, size_t bytes) {
    if (TryKeep(block, bytes)) return;
    if (bytes <= kLargestKept) turned_away += bytes;
    GiveBack(block, bytes);
  }

  bool PastLimit() const { return limit != 0 && Held() > limit && InUse() > limit; }

  void InjectFailure(size_t bytes) {
    if (failures == 0 || skips-- > 0) return;
    if (--failures == 0) DrainAll();
    Refuse("out of memory: a failure was injected at a request for %zu bytes", bytes);
  }

  void* Allocate(size_t bytes) {
    if (IsWithin(bytes, kLargestSmall)) {
      FreeLists& lists = metered() ? shared : own.lists;
      if (void* block = lists.Pop(ClassOf(bytes))) return block;
      // A miss on full lists means that they hold sizes that are no longer asked for.
      if (std::exchange(own.full, false)) granted -= lists.Drain();
    } else if (void* block = large.RemoveFit(bytes, bytes).block) {
      return block;
    }
    if (limit != 0 && Held() + bytes > limit) {
      DrainAll();
      if (const size_t used = InUse(); used + bytes > limit) {
        Refuse("out of memory: %zu bytes, with %zu in use, would pass the limit of %zu", bytes,
               used, limit);
      }
    }
    if (void* block = TryTake(bytes)) return block;
    DrainAll();
    if (void* block = TryTake(bytes)) return block;
    Refuse("out of memory: the system refuses %zu bytes", bytes);
  }

  Shelf::Item TakeWorkspace(size_t bytes) {
    // Under a limit the excess would count as in use. A small run leaves a much larger block to the
    // run inside it that may need it.
    const size_t most = limit != 0 ? bytes : bytes <= kLargestKept ? 4 * bytes : SIZE_MAX;
    Shelf::Item item = workspaces.RemoveFit(bytes, most);
    for (int i = workspaces.size() - 1; i >= 0; --i) {
      workspaces[i].neglect += bytes;
      // A new block will serve the runs of the smaller ones.
      if (item.block == nullptr && limit == 0 && workspaces[i].bytes < bytes) workspaces.Drop(i);
    }
    if (item.block == nullptr) item = {Allocate(bytes), bytes};
    item.neglect = 2 * bytes >= item.bytes ? 0 : item.neglect + bytes;
    own.workspace_bytes += item.bytes;
    return item;
  }

  void ReturnWorkspace(const Shelf::Item& item) {
    const size_t in_use = std::exchange(own.workspace_bytes, own.workspace_bytes - item.bytes);
    if (PastLimit()) return GiveBack(item.block, item.bytes);
    workspaces.Add(item);
    for (int i = workspaces.size() - 1; i >= 0; --i) {
      if (workspaces[i].neglect / kPatience < workspaces[i].bytes) continue;
      workspaces.Drop(i);
      workspace_allowance = workspaces.bytes();
    }
    workspace_allowance = std::max(workspace_allowance, in_use);
    while (workspaces.bytes() > workspace_allowance) {
      const Shelf::Item smallest = workspaces.RemoveFit(0, SIZE_MAX);
      Deallocate(smallest.block, smallest.bytes);
    }
    DropUnclaimedWorkspaces();
  }

  void DropUnclaimedWorkspaces() {
    size_t width = claims.size() - 1;
    while (width > 0 && claims[width] == 0) --width;
    while (true) {
      const Shelf::Item item = workspaces.RemoveFit(size_t{1} << width, SIZE_MAX);
      if (item.block == nullptr) return;
      Deallocate(item.block, item.bytes);
      workspace_allowance = workspaces.bytes();
    }
  }

  int64_t& ClaimsTo(size_t bytes) { return claims[std::bit_width(Rounded(bytes))]; }

  static constexpr size_t kLeastGrant = 64 << 10, kLargestGrant = 1 << 20;
  // A workspace goes once runs that had no need of it have used this many times its size.
  static constexpr size_t kPatience = 16;

  Mutex mutex;
  size_t limit = 0;
  int64_t skips = 0;
  int64_t failures = 0;

  ThreadCache* threads = nullptr;  // Those that are open.
  FreeLists shared;                // Stands in for theirs while allocations are metered.
  size_t granted = 0;              // To all of these.
  Shelf large;
  size_t turned_away = 0;  // The bytes that the budget has had no room for.
  Shelf workspaces;
  size_t workspace_allowance = 0;       // The most that one thread has used at once.
  std::array<int64_t, 64> claims = {};  // By the number of bits in the size.
};
constinit Pool pool;

void CloseOwnCache(void* /*key_value*/) {
  const std::lock_guard lock(pool.mutex);
  pool.granted -= own.lists.Drain();
  ThreadCache** link = &pool.threads;
  while (*link != &own) link = &(*link)->next;
  *link = own.next;
  own.state = ThreadCache::State::kClosed;
}

// Their lists may be half changed, so the blocks are written off.
void ForgetOtherThreads() {
  ThreadCache* kept = nullptr;
  for (ThreadCache* thread = pool.threads; thread != nullptr; thread = thread->next) {
    if (thread == &own) {
      kept = thread;
    } else {
      WriteOff(thread->lists.bytes());
      pool.granted -= thread->lists.granted();
    }
  }
  own.next = nullptr;
  pool.threads = kept;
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
  own.state = ThreadCache::State::kOpen;
  const std::lock_guard lock(pool.mutex);
  own.next = std::exchange(pool.threads, &own);
}

[[gnu::noinline]] void* AllocateSlowly(size_t bytes) {
  if (own.state == ThreadCache::State::kNew) OpenOwnCache();
  if (IsWithin(bytes, largest_unlocked.load(kRelaxed)) && !own.full) {
    if (void* block = TryTake(Rounded(bytes))) return block;
  }
  const std::lock_guard lock(pool.mutex);
  pool.InjectFailure(bytes);
  return pool.Allocate(Rounded(bytes));
}

[[gnu::noinline]] void DeallocateSlowly(void* block, size_t bytes) {
  if (!IsWithin(bytes, kLargestKept)) return GiveBack(block, bytes);
  const std::lock_guard lock(pool.mutex);
  pool.Deallocate(block, Rounded(bytes));
}

bool IsLargeWorkspace(size_t bytes) { return kIdleBytes != 0 && bytes > kLargestSmall; }

}  // namespace
}  // namespace heap

using heap::pool;

void* Allocate(size_t bytes) {
  const auto pop = [](heap::FreeLists& lists, heap::SizeClass size) { return lists.Pop(size); };
  void* block = heap::WithOwnLists(bytes, pop);
  return block != nullptr ? block : heap::AllocateSlowly(bytes);
}

void Deallocate(void* block, size_t bytes) noexcept {
  const auto push = [block](heap::FreeLists& lists, heap::SizeClass size) {
    return lists.TryPush(block, size);
  };
  if (!heap::WithOwnLists(bytes, push)) heap::DeallocateSlowly(block, bytes);
}

void Workspace::Take(size_t bytes) {
  heap::Shelf::Item item = {nullptr, bytes};
  if (heap::IsLargeWorkspace(bytes)) {
    const std::lock_guard lock(pool.mutex);
    pool.InjectFailure(bytes);
    item = pool.TakeWorkspace(heap::Rounded(bytes));
  } else {
    item.block = Allocate(bytes);
  }
  data_ = item.block;
  bytes_ = item.bytes;
  neglect_ = item.neglect;
}

void Workspace::Return() noexcept {
  if (!heap::IsLargeWorkspace(bytes_)) return Deallocate(data_, bytes_);
  const std::lock_guard lock(pool.mutex);
  pool.ReturnWorkspace({data_, bytes_, neglect_});
}

void ClaimWorkspace(size_t bytes) noexcept {
  if (!heap::IsLargeWorkspace(bytes)) return;
  const std::lock_guard lock(pool.mutex);
  ++pool.ClaimsTo(bytes);
}

void DropWorkspaceClaim(size_t bytes) noexcept {
  if (!heap::IsLargeWorkspace(bytes)) return;
  const std::lock_guard lock(pool.mutex);
  if (--pool.ClaimsTo(bytes) == 0) pool.DropUnclaimedWorkspaces();
}

size_t MemoryInUse() {
  const std::lock_guard lock(pool.mutex);
  return pool.InUse();
}

void SetMemoryLimit(size_t bytes) {
  const std::lock_guard lock(pool.mutex);
  pool.limit = bytes;
  pool.DrainAll();
}

size_t MemoryLimit() {
  const std::lock_guard lock(pool.mutex);
  return pool.limit;
}

void ReleaseIdleMemory() {
  const std::lock_guard lock(pool.mutex);
  pool.DrainAll();
}

void FailAllocations(int64_t skip, int64_t count) {
  const std::lock_guard lock(pool.mutex);
  pool.skips = skip;
  pool.failures = count;
  pool.DrainAll();
}

int64_t NumFailedAllocations() { return heap::num_failed; }

}  // namespace ug
