#include "core/platform/thread_pool.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "core/platform/cpus.h"
#include "core/platform/fork.h"
#include "core/platform/interruption.h"
#include "core/platform/thread.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace ug {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::microseconds;
using Task = absl::FunctionRef<void(int64_t)>;

constexpr size_t kCacheLine = 64;
constexpr microseconds kYieldAfter{100};   // The thread that we wait for may need this CPU.
constexpr microseconds kWorkerSpin{400};   // Bridges the serial work between two jobs.
constexpr microseconds kCallerSpin{2000};  // Past this, a nap is small beside the job.
constexpr microseconds kCallerNap{50};
constexpr int64_t kCyclesPerNap = 200'000;

void Pause() {
#ifdef __x86_64__
  _mm_pause();
#endif
}

// Polls `ready` for about `limit` and returns its last answer.
template <typename Predicate>
bool SpinUntil(const Predicate& ready, microseconds yield_after, microseconds limit) {
  const auto poll = [&] {
    for (int i = 0; i < 32; ++i) {
      if (ready()) return true;
      Pause();
    }
    return false;
  };
  if (poll()) return true;
  const Clock::time_point start = Clock::now();
  while (!poll()) {
    const Clock::duration waited = Clock::now() - start;
    if (waited >= limit) return false;
    if (waited >= yield_after) std::this_thread::yield();
  }
  return true;
}

}  // namespace

// The workers of one process, and the one job that they are on.
class ThreadPool::Crew {
 public:
  explicit Crew(int threads)
      : shares_(threads),
        yield_after_(threads > CpusInAffinityMask() ? microseconds{0} : kYieldAfter) {}

  ~Crew() {
    stopping_ = true;
    for (Share& share : shares_) Wake(share);
    workers_.clear();
  }

  // True in a forked child. The crew is then abandoned: its locks and threads are the parent's.
  bool inherited() const { return fork_count_ != ForkCount(); }

  // Returns false, having run nothing, if the crew is on another job.
  bool TryRun(int64_t count, Task task) {
    if (busy_.exchange(true, std::memory_order_acquire)) return false;
    if (!std::exchange(started_, true)) StartWorkers();

    const int64_t sharers = std::min<int64_t>(count, workers_.size() + 1);
    const Interruption* const interruption = Interruption::Current();
    for (int64_t i = sharers - 1; i >= 0; --i) {
      Share& share = shares_[i];
      const int64_t begin = i == 0 ? 1 : count * i / sharers;  // Task 0 is claimed already.
      share.task.emplace(task);
      share.interruption = interruption;
      share.sharers = sharers;
      share.end = count * (i + 1) / sharers;
      share.unclaimed = share.end - begin;
      if (share.sleeping) Wake(share);
    }

    RunTask(task, 0);
    expected_ += count - 1;
    for (int64_t i = 0; i < sharers; ++i) {
      for (int64_t index; Claim(shares_[i], index); --expected_) RunTask(task, index);
    }
    const auto done = [&] { return finished_.load(std::memory_order_acquire) == expected_; };
    if (!SpinUntil(done, yield_after_, kCallerSpin)) {
      while (!done()) {
        std::this_thread::sleep_for(kCallerNap);
        ShouldStop(kCyclesPerNap);  // Only this thread can poll for the workers.
      }
    }

    const std::exception_ptr error = std::exchange(error_, nullptr);
    busy_.store(false, std::memory_order_release);
    if (error) std::rethrow_exception(error);
    return true;
  }

 private:
  // One thread's part of the job. A worker reads the plain fields only after it has claimed a task,
  // and the job cannot end until it reports that task, so they need no lock and a late worker
  // delays nobody.
  struct alignas(kCacheLine) Share {
    std::atomic<int64_t> unclaimed = 0;  // The tasks [end - unclaimed, end).
    std::atomic<bool> sleeping = false;
    std::optional<Task> task;
    const Interruption* interruption = nullptr;
    int64_t end = 0;
    int64_t sharers = 0;
    alignas(kCacheLine) std::mutex mutex;
    std::condition_variable wake;
  };

  static bool Claim(Share& share, int64_t& index) {
    int64_t unclaimed = share.unclaimed.load(std::memory_order_relaxed);
    while (unclaimed > 0) {
      if (share.unclaimed.compare_exchange_weak(unclaimed, unclaimed - 1)) {
        index = share.end - unclaimed;
        return true;
      }
    }
    return false;
  }

  static void Wake(Share& share) {
    {
      const std::lock_guard lock(share.mutex);
      share.sleeping = false;
    }
    share.wake.notify_one();
  }

  void RunTask(Task task, int64_t index) {
    try {
      task(index);
    } catch (const std::exception&) {
      const std::lock_guard lock(error_mutex_);
      error_ = std::current_exception();
    }
  }

  void StartWorkers() {
    try {
      for (size_t i = 1; i < shares_.size(); ++i) workers_.emplace_back([this, i] { Work(i); });
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
      // Out of threads or memory: the jobs are shared among the workers that did start.
    }
  }

  void Work(size_t self) {
    Share& own = shares_[self];
    const auto called = [&] { return own.unclaimed > 0 || stopping_; };
    while (!stopping_) {
      if (SpinUntil(called, yield_after_, kWorkerSpin)) {
        const int64_t sharers = Drain(own);
        for (int64_t i = 1; i < sharers && !called(); ++i) Drain(shares_[(self + i) % sharers]);
        continue;
      }
      // `sleeping` is set before the last look, and TryRun reads it after posting: one of the two
      // sees the other's write.
      std::unique_lock lock(own.mutex);
      own.sleeping = true;
      if (!called()) own.wake.wait(lock, [&] { return !own.sleeping; });
      own.sleeping = false;
    }
  }

  // Runs what is left of `share`. Returns how many threads share its job, or 0 if nothing was left.
  int64_t Drain(Share& share) {
    int64_t index;
    if (!Claim(share, index)) return 0;
    const int64_t sharers = share.sharers;
    Interruption follower(share.interruption);
    int64_t ran = 0;
    do {
      RunTask(*share.task, index);
      ++ran;
    } while (Claim(share, index));
    finished_.fetch_add(ran, std::memory_order_release);
    return sharers;
  }

  std::vector<Share> shares_;  // The caller's comes first.
  const microseconds yield_after_;
  const int fork_count_ = ForkCount();
  std::atomic<bool> stopping_ = false;

  alignas(kCacheLine) std::atomic<int64_t> finished_ = 0;  // Tasks that workers have ever run.
  std::mutex error_mutex_;

  // The rest belongs to the caller that set `busy_`, but a failing task may set `error_`.
  alignas(kCacheLine) std::atomic<bool> busy_ = false;
  bool started_ = false;
  int64_t expected_ = 0;  // What `finished_` will be when the job is over.
  std::exception_ptr error_;
  std::deque<Thread> workers_;
};

ThreadPool::ThreadPool(int threads) : threads_(threads > 0 ? threads : AvailableCpus()) {}

ThreadPool::~ThreadPool() {
  const Crew* crew = crew_;
  if (crew != nullptr && !crew->inherited()) delete crew;
}

void ThreadPool::Run(int64_t count, Task task) {
  if (threads_ > 1 && count > 1) {
    Crew* crew = crew_.load(std::memory_order_acquire);
    if (crew == nullptr || crew->inherited()) {
      auto fresh = std::make_unique<Crew>(threads_);
      if (crew_.compare_exchange_strong(crew, fresh.get())) crew = fresh.release();
    }
    if (crew->TryRun(count, task)) return;
  }
  for (int64_t i = 0; i < count; ++i) task(i);
}

}  // namespace ug
