#include "core/platform/thread_pool.h"

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cfenv>
#include <csignal>
#include <new>
#include <thread>
#include <vector>

#include "core/platform/interruption.h"
#include "gtest/gtest.h"

namespace ug::cpu {
namespace {

bool RunsEachTaskOnce(ThreadPool& pool, int count) {
  std::vector<int> runs(count);
  pool.Run(count, [&](int64_t i) { ++runs[i]; });
  return runs == std::vector<int>(count, 1);
}

// Task 0 holds the caller until task 1 has begun, so task 1 has to run on a worker.
void RunOnWorker(ThreadPool& pool, absl::FunctionRef<void()> body) {
  std::atomic<bool> started = false;
  pool.Run(2, [&](int64_t i) {
    while (i == 0 && !started) std::this_thread::yield();
    if (i == 0) return;
    started = true;
    body();
  });
}

TEST(ThreadPool, RunsEachTaskOnce) {
  for (const int threads : {0, 1, 2, 5}) {
    ThreadPool pool(threads);
    for (int job = 0; job < 2000; ++job) ASSERT_TRUE(RunsEachTaskOnce(pool, job % 23));
  }
}

TEST(ThreadPool, WakesSleepingWorkers) {
  ThreadPool pool(2);
  for (int job = 0; job < 20; ++job) {
    std::thread::id id;
    RunOnWorker(pool, [&] { id = std::this_thread::get_id(); });
    EXPECT_NE(id, std::this_thread::get_id());
    usleep(50 * job);
  }
}

TEST(ThreadPool, AcceptsNestedAndConcurrentJobs) {
  ThreadPool pool(3);
  std::atomic<int> right = 0;
  const auto caller = [&] {
    for (int job = 0; job < 100; ++job) {
      pool.Run(4, [&](int64_t) { right += RunsEachTaskOnce(pool, 5); });
    }
  };
  std::thread other(caller);
  caller();
  other.join();
  EXPECT_EQ(right, 800);
}

TEST(ThreadPool, HandsAWorkersBadAllocToTheCaller) {
  ThreadPool pool(2);
  EXPECT_THROW(RunOnWorker(pool, [] { throw std::bad_alloc(); }), std::bad_alloc);
  EXPECT_TRUE(RunsEachTaskOnce(pool, 9));
}

TEST(ThreadPool, WorkersStartInTheDefaultFloatModeAndBlockSignals) {
  ThreadPool pool(2);
  volatile float sum = 1;
  sigset_t blocked;
  std::fesetround(FE_UPWARD);
  RunOnWorker(pool, [&] {
    sum = sum + 1e-30f;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  });
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(sum, 1);
  EXPECT_EQ(sigismember(&blocked, SIGINT), 1);
}

TEST(ThreadPool, AForkedChildStartsItsOwnWorkers) {
#ifdef UNIGRAD_SANITIZED
  GTEST_SKIP() << "ThreadSanitizer refuses new threads in the child of a threaded process";
#endif
  ThreadPool pool(2);
  ASSERT_TRUE(RunsEachTaskOnce(pool, 4));
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    RunOnWorker(pool, [] { _exit(7); });
  }
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(WEXITSTATUS(status), 7);
  EXPECT_TRUE(RunsEachTaskOnce(pool, 4));
}

TEST(ThreadPool, TheCallerPollsForAWorkerAndStopsIt) {
  ThreadPool pool(2);
  const std::thread::id caller = std::this_thread::get_id();
  const auto poll = [&] {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    EXPECT_FALSE(ShouldStop(kCyclesBetweenPolls));
    return absl::CancelledError("");
  };
  {
    Interruption interruption(poll);
    RunOnWorker(pool, [] {
      while (!ShouldStop(kCyclesBetweenPolls)) std::this_thread::yield();
    });
    EXPECT_TRUE(absl::IsCancelled(interruption.status()));
  }
  RunOnWorker(pool, [] { EXPECT_FALSE(ShouldStop(kCyclesBetweenPolls)); });
}

}  // namespace
}  // namespace ug::cpu
