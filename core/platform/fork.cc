#include "core/platform/fork.h"

#include <pthread.h>

#include <atomic>
#include <thread>

namespace ug {
namespace {

// Counts the threads that hold the gate. There are several, so that few threads share a cache line.
struct alignas(64) Lane {
  std::atomic<int> holders = 0;
};
constexpr unsigned kNumLanes = 32;

constinit Lane lanes[kNumLanes];
constinit std::atomic<unsigned> next_lane = 0;
constinit std::atomic<bool> forking = false;
constinit std::mutex fork_mutex;  // Locked for as long as `forking` is set.
constinit std::atomic<int> fork_count = 0;

struct Holder {
  Lane* lane = nullptr;
  int depth = 0;
};
constinit thread_local Holder self;

int OwnCount(const Lane& lane) { return self.lane == &lane ? 1 : 0; }

// `forking` is set before the lanes are read, and a thread joins its lane before it reads
// `forking`: one of the two sees the other's write.
void BeforeFork() {
  fork_mutex.lock();
  ForkGate::lock();  // The program's own fork handlers may call the library.
  forking = true;
  for (const Lane& lane : lanes) {
    while (lane.holders > OwnCount(lane)) std::this_thread::yield();
  }
}

void AfterFork() {
  forking = false;
  ForkGate::unlock();
  fork_mutex.unlock();
}

void AfterForkInChild() {
  for (Lane& lane : lanes) lane.holders = OwnCount(lane);
  ++fork_count;
  AfterFork();
}

[[gnu::constructor]] void WatchForks() { pthread_atfork(BeforeFork, AfterFork, AfterForkInChild); }

}  // namespace

int ForkCount() { return fork_count.load(std::memory_order_relaxed); }

void ForkGate::lock() {
  Holder& holder = self;
  if (holder.depth++ > 0) return;
  if (holder.lane == nullptr) holder.lane = &lanes[next_lane++ % kNumLanes];
  for (++holder.lane->holders; forking; ++holder.lane->holders) {
    --holder.lane->holders;
    const std::lock_guard wait(fork_mutex);
  }
}

void ForkGate::unlock() {
  Holder& holder = self;
  if (--holder.depth == 0) holder.lane->holders.fetch_sub(1, std::memory_order_release);
}

}  // namespace ug
