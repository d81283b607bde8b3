// The threads that large kernels split their work over.

#ifndef UNIGRAD_CORE_PLATFORM_THREAD_POOL_H_
#define UNIGRAD_CORE_PLATFORM_THREAD_POOL_H_

#include <atomic>
#include <cstdint>

#include "absl/functional/function_ref.h"

namespace ug {

// Workers start at the first split, spin briefly after each job and then sleep. A forked child
// starts its own. Any thread may call in: while the workers are busy, a job runs on its caller.
class ThreadPool {
 public:
  // `threads` counts the caller, so 1 never starts a thread. 0 means AvailableCpus().
  explicit ThreadPool(int threads);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  int threads() const { return threads_; }

  // The cost model: how many threads are worth using on work that takes one about `cycles`.
  int ThreadsFor(int64_t cycles) const {
    if (cycles < 2 * kMinCyclesPerThread) return 1;
    return cycles / kMinCyclesPerThread < threads_ ? static_cast<int>(cycles / kMinCyclesPerThread)
                                                   : threads_;
  }

  // Runs task(0) to task(count - 1) and waits for them. Each thread starts on its own share, the
  // same in every job so that its cache stays warm, and then takes what others have left.
  // A result must depend on the task's index alone. A task's std::bad_alloc reaches the caller.
  void Run(int64_t count, absl::FunctionRef<void(int64_t)> task);

  // Covers [0, size) with calls body(begin, end), as many as the cost model finds worthwhile.
  template <typename Body>
  void For(int64_t size, int64_t cycles_per_item, Body&& body) {
    const int64_t wanted = ThreadsFor(size * cycles_per_item);
    const int64_t parts = wanted < size ? wanted : size;
    if (parts <= 1) return body(int64_t{0}, size);
    Run(parts, [&](int64_t part) { body(size * part / parts, size * (part + 1) / parts); });
  }

 private:
  class Crew;

  static constexpr int64_t kMinCyclesPerThread = 8000;

  const int threads_;
  std::atomic<Crew*> crew_ = nullptr;
};

}  // namespace ug

#endif  // UNIGRAD_CORE_PLATFORM_THREAD_POOL_H_
