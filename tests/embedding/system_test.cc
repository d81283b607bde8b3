// The system refuses what the library asks of it: memory for `new`, threads, executable pages. This
// program replaces the functions that give those.

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <iostream>
#include <new>

#include "tests/embedding/sweep.h"
#include "tests/harness/model.h"

namespace {

std::atomic<int64_t> skips = 0, failures = 0, num_failed = 0, live_blocks = 0;

bool MustFail() {
  if (failures <= 0 || skips-- > 0 || failures-- <= 0) return false;
  ++num_failed;
  return true;
}

void* TryNew(size_t bytes, std::align_val_t alignment = std::align_val_t{16}) {
  void* block = nullptr;
  const size_t boundary = std::max(static_cast<size_t>(alignment), sizeof block);
  if (MustFail() || posix_memalign(&block, boundary, bytes) != 0) return nullptr;
  ++live_blocks;
  return block;
}

void* OrThrow(void* block) { return block != nullptr ? block : throw std::bad_alloc(); }

void Delete(void* block) {
  if (block != nullptr) --live_blocks;
  std::free(block);
}

}  // namespace

void* operator new(size_t bytes) { return OrThrow(TryNew(bytes)); }
void* operator new(size_t bytes, std::align_val_t to) { return OrThrow(TryNew(bytes, to)); }
void* operator new(size_t bytes, const std::nothrow_t& /*tag*/) noexcept { return TryNew(bytes); }
void operator delete(void* block) noexcept { Delete(block); }
void operator delete(void* block, size_t /*bytes*/) noexcept { Delete(block); }
void operator delete(void* block, std::align_val_t /*to*/) noexcept { Delete(block); }
void operator delete(void* block, size_t /*bytes*/, std::align_val_t /*to*/) noexcept {
  Delete(block);
}

// Sanitizers have their own versions of these.
#ifndef UNIGRAD_SANITIZED
namespace {

std::atomic<bool> refuse_threads = false, refuse_code = false;
std::atomic<int> num_refused = 0;

bool Refuses(bool refuse) {
  num_refused += refuse ? 1 : 0;
  return refuse;
}

template <typename Function>
Function* Original(Function* /*replacement*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.
extern "C" [[gnu::visibility("default")]] int pthread_create(pthread_t* thread,
                                                             const pthread_attr_t* attributes,
                                                             void* (*start)(void*),
                                                             void* argument) noexcept {
  if (Refuses(refuse_threads)) return EAGAIN;
  return Original(&::pthread_create, "pthread_create")(thread, attributes, start, argument);
}

extern "C" [[gnu::visibility("default")]] int mprotect(void* address, size_t bytes,
                                                       int protection) noexcept {
  if (!Refuses(refuse_code && (protection & PROT_EXEC) != 0)) {
    return Original(&::mprotect, "mprotect")(address, bytes, protection);
  }
  errno = EACCES;
  return -1;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

#endif

namespace ug::test {
namespace {

constexpr Allocator kOperatorNew = {
    [](int64_t skip, int64_t count) {
      skips = skip;
      failures = count;
    },
    [] { return num_failed.load(); },
    [] { return live_blocks + static_cast<int64_t>(UG_MemoryInUse()); }};

class OperatorNew : public testing::TestWithParam<Workload> {};
UG_TEST_EACH_WORKLOAD(OperatorNew);

TEST_P(OperatorNew, MayFailAtAnyCall) { ExpectSurvivesEachFailure(GetParam(), kOperatorNew); }

// The sweep above samples the late allocations, and so would pass over those of the summary.
TEST(CheckersSummary, MayFailAtAnyAllocation) {
  const auto check = [](const Workload::Handles& /*h*/, UG_Context* c, UG_Status* s) {
    const UG_Model sine = [](UG_Context* inner, UG_Tensor* const* in, int32_t, UG_Tensor** out,
                             int32_t, void*,
                             UG_Status* status) { out[0] = UG_Sin(inner, in[0], status); };
    const harness::Owned<UG_Function> function(
        UG_NewFunctionWithImplementation("sine", "eager", sine, 1, nullptr, nullptr, s));
    UG_Tensor* x = UG_NewScalar(c, UG_FLOAT64, 1, s);
    UG_CheckReport* report = UG_CheckGradients(c, function.get(), &x, 1, nullptr, s);
    const double passed = UG_CheckPassed(report);
    UG_DeleteCheckReport(report);
    return passed;
  };
  const Workload workload{"Checker", [](Workload::Handles&, UG_Status*) {}, check};
  bool reached = true;
  for (int64_t n = 0; reached; ++n) {
    ASSERT_TRUE(SurvivesFailure(workload, nullptr, kOperatorNew, n, Shortage::kBrief, 1, reached));
  }
}

#ifndef UNIGRAD_SANITIZED

// The library builds its tables at their first use, so each failure needs a process that has not
// used it yet. Tries every `stride`th allocation, and exits with 0 if all is well.
[[noreturn]] void SweepFirstUse(const Workload& workload, int stride) {
  struct Shared {
    double expected;
    bool reached;
  };
  auto& shared = *static_cast<Shared*>(
      mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  bool ok = SucceedsInChild([&] { return (shared.expected = ResultOf(workload, nullptr)) > 0; });
  shared.reached = true;
  for (int64_t n = 0; shared.reached; n += stride) {
    const bool survived = SucceedsInChild([&] {
      const testing::AssertionResult result = SurvivesFailure(
          workload, nullptr, kOperatorNew, n, Shortage::kBrief, shared.expected, shared.reached);
      std::cerr << result.message();
      return static_cast<bool>(result);
    });
    if (!survived) std::cerr << "\nat allocation " << n << "\n";
    ok = ok && survived;
  }
  _exit(ok ? 0 : 1);
}

// In this style a death test runs in a new process.
class FirstUse : public testing::Test {
 protected:
  FirstUse() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

TEST_F(FirstUse, MayFailAndBeRepeated) {
  EXPECT_EXIT(SweepFirstUse(WorkloadNamed("TextGraph"), 101), testing::ExitedWithCode(0), "");
}

TEST_F(FirstUse, DISABLED_MayFailAtAnyAllocation) {
  for (const char* name : {"TextGraph", "Devices", "ScalarLoopGradient"}) {
    EXPECT_EXIT(SweepFirstUse(WorkloadNamed(name), 1), testing::ExitedWithCode(0), "") << name;
  }
}

class Refusal : public testing::Test {
 protected:
  Refusal() { num_refused = 0; }
  ~Refusal() override { refuse_threads = refuse_code = false; }
};

TEST_F(Refusal, OfWorkerThreadsLeavesTheWorkToTheCaller) {
  const Workload& workload = WorkloadNamed("WorkerThreads");
  const double expected = ResultOf(workload, nullptr);
  refuse_threads = true;
  EXPECT_EQ(ResultOf(workload, nullptr), expected);
  EXPECT_GT(num_refused, 0);
}

TEST_F(Refusal, OfADeviceThreadIsAStatus) {
  const Workload& workload = WorkloadNamed("Devices");
  const double expected = ResultOf(workload, nullptr);
  const harness::Owned<UG_Status> status(UG_NewStatus());
  Program program(workload, nullptr);
  refuse_threads = true;
  program.Run(status.get());
  EXPECT_EQ(UG_GetCode(status.get()), UG_RESOURCE_EXHAUSTED);
  EXPECT_STREQ(UG_GetMessage(status.get()), "cannot start a thread (error 11)");
  refuse_threads = false;
  EXPECT_EQ(program.Run(nullptr), expected);
}

TEST_F(Refusal, OfExecutableMemoryLeavesTheWorkToTheInterpreters) {
  for (const char* name : {"ScalarLoopGradient", "TracedGradient", "WorkerThreads"}) {
    refuse_code = false;
    const double expected = ResultOf(WorkloadNamed(name), nullptr);
    refuse_code = true;
    EXPECT_NEAR(ResultOf(WorkloadNamed(name), nullptr), expected, 1e-6 * expected) << name;
  }
  if (num_refused == 0) GTEST_SKIP() << "no machine code is generated on this CPU";
}

#endif

}  // namespace
}  // namespace ug::test
