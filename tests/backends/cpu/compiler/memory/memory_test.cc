// What a call takes from the heap, and what the process keeps afterwards.

#include <algorithm>
#include <cmath>
#include <latch>
#include <thread>

#include "benchmarks/workloads.h"
#include "tests/backends/cpu/compiler/memory/heap.h"
#include "tests/core/graph/loop_language.h"

namespace ug::test {
namespace {

using In = const Tensors&;

constexpr int64_t kMegabyte = 1 << 20;
constexpr int64_t kIdleBytes = 256 * kMegabyte;

class Memory : public ApiTest {
 protected:
  // Setting the limit releases all idle memory.
  Memory() { UG_SetMemoryLimit(0, status); }
  ~Memory() override {
    system_memory = INT64_MAX;
    UG_SetMemoryLimit(0, nullptr);
  }

  // Makes `count` tensors of about `bytes`, and then releases them.
  void Churn(int count, int64_t bytes) {
    Tensors tensors(count);
    UG_Tensor* zero = UG_NewScalar(eager, UG_UINT8, 0, nullptr);
    for (UG_Tensor*& tensor : tensors) {
      tensor = UG_Fill(eager, &bytes, 1, zero, nullptr);
      EXPECT_NE(tensor, nullptr);
    }
    std::ranges::for_each(tensors, UG_ReleaseTensor);
    UG_ReleaseTensor(zero);
  }

  // Runs each job on a thread of its own, one after another, and then `check` while they all live.
  static void WithIdleThreads(int count, const std::function<void(int)>& job,
                              const std::function<void()>& check) {
    std::latch leave(1);
    std::vector<std::thread> threads;
    for (int i = 0; i < count; ++i) {
      std::atomic<bool> done = false;
      threads.emplace_back([&, i] {
        job(i);
        done = true;
        leave.wait();
      });
      while (!done) std::this_thread::yield();
    }
    check();
    leave.count_down();
    for (std::thread& thread : threads) thread.join();
  }

  // The sum of all products of two elements, through an arena of 4 n^2 bytes.
  static Tensors AllPairs(Lang l, In in) {
    return {l.Sum(UG_MatMul(l.c, in[0], in[0], 0, 1, l.s))};
  }
  UG_Tensor* Column(int64_t n) { return Make(harness::Filled(UG_FLOAT32, {n, 1}, 1)); }
};

TEST_F(Memory, IdleThreadsShareOneBound) {
  const int64_t before = HeapBytes();
  WithIdleThreads(
      4,
      [&](int i) {
        Churn(200, 400'000);
        Churn(8, (5 + i) * kMegabyte);
      },
      [&] { EXPECT_LT(HeapBytes() - before, kIdleBytes + 8 * kMegabyte); });
}

TEST_F(Memory, ABusyThreadGetsTheRoomThatAnIdleOneHolds) {
  WithIdleThreads(
      1, [&](int /*i*/) { Churn(256, kMegabyte); },
      [&] {
        for (int i = 0; i < 10; ++i) Churn(1, 32 * kMegabyte);
        const int64_t before = bytes_ever_mapped;
        Churn(1, 32 * kMegabyte);
        EXPECT_EQ(bytes_ever_mapped, before);
      });
}

TEST_F(Memory, AnotherThreadsIdleBlocksGoBeforeTheSystemRefuses) {
  const int64_t before = HeapBytes();
  WithIdleThreads(
      1,
      [&](int /*i*/) {
        Churn(100, 400'000);
        Churn(4, 10 * kMegabyte);
      },
      [&] {
        system_memory = before + 70 * kMegabyte;
        Churn(1, 60 * kMegabyte);
      });
}

TEST_F(Memory, TheArenasOfManyShapesDoNotAddUp) {
  UG_Function* function = Function(1, Lang::AsModel(AllPairs));
  const int64_t before = HeapBytes();
  for (const int64_t n : {2000, 4400, 3000, 4700, 4100, 5000}) Call(function, {Column(n)});
  EXPECT_LT(HeapBytes() - before, 110 * kMegabyte);
  UG_SetMemoryLimit(50 * kMegabyte, status);
  EXPECT_LT(HeapBytes() - before, 8 * kMegabyte);
  Churn(1, 40 * kMegabyte);
}

TEST_F(Memory, AnArenaGoesWithTheLastFunctionThatNeedsIt) {
  const auto called = [&](int64_t n) {
    const auto all_pairs = [](UG_Context* c, UG_Tensor* const* in, int32_t, UG_Tensor** out,
                              int32_t, void*, UG_Status* s) {
      const int64_t axes[] = {0, 1};
      out[0] = UG_Sum(c, UG_MatMul(c, in[0], in[0], 0, 1, s), axes, 2, 0, s);
    };
    UG_Function* function = UG_NewFunction("all_pairs", all_pairs, 1, nullptr, nullptr, status);
    Call(function, {Column(n)});
    return function;
  };
  const int64_t before = HeapBytes();
  UG_Function* small = called(1000);
  UG_Function* first = called(6000);
  UG_Function* second = called(6000);
  UG_DeleteFunction(first);
  const int64_t mapped = bytes_ever_mapped;
  Call(second, {Column(6000)});
  EXPECT_EQ(bytes_ever_mapped, mapped);
  UG_DeleteFunction(second);
  EXPECT_LT(HeapBytes() - before, 16 * kMegabyte);
  UG_DeleteFunction(small);
}

TEST_F(Memory, ARepeatedCallKeepsArenasOfAnySize) {
  UG_Function* function = Function(1, Lang::AsModel([](Lang l, In in) {
                                     UG_Tensor* outer = AllPairs(l, {in[0]})[0];
                                     return Repeat(l, 1, {outer}, [&](Lang b, In v) {
                                       return AllPairs(b, {b.Mul(in[1], v[0])});
                                     });
                                   }));
  const Tensors inputs = {Column(6000), Column(8400)};
  Call(function, inputs);
  const int64_t before = bytes_ever_mapped;
  Call(function, inputs);
  EXPECT_EQ(bytes_ever_mapped, before);
}

TEST_F(Memory, PlansShareTheirPackedConstants) {
  UG_Tensor* weights = Make(harness::Filled(UG_FLOAT32, {512, 1024}, 1));
  UG_Function* function = Function(1, [&](UG_Context* c, In in, UG_Status* s) {
    return Tensors{UG_MatMul(c, in[0], weights, 0, 0, s)};
  });
  const size_t before = UG_MemoryInUse();
  for (int64_t rows = 2; rows < 8; ++rows) {
    const Tensors y = Call(function, {Make(harness::Filled(UG_FLOAT32, {rows, 512}, 1))});
    EXPECT_TRUE(Holds(y[0], {rows, 1024}, Values(rows * 1024, 512)));
  }
  EXPECT_GT(UG_MemoryInUse() - before, 2 * kMegabyte);
  EXPECT_LT(UG_MemoryInUse() - before, 3 * kMegabyte);
}

TEST_F(Memory, ARepeatedCallAllocatesNothing) {
  // With more threads, which one first needs a scratch buffer is a matter of timing.
  UG_ContextOptions* options = UG_NewContextOptions(status);
  UG_SetThreadCount(options, 1, status);
  UG_Context* single = Own(UG_NewEagerContext(options, status));
  UG_DeleteContextOptions(options);
  for (const bench::Workload& workload : bench::Workloads()) {
    Tensors inputs;
    for (const auto* list : {&workload.parameters, &workload.data}) {
      for (const bench::Input& input : *list) {
        inputs.push_back(Make(harness::Filled(
            input.kind == bench::Input::Kind::kLabel ? UG_INT64 : UG_FLOAT32, input.shape, 1)));
      }
    }
    Tensors outputs(inputs.size());
    UG_Function* step = Function(outputs.size(), harness::GradientOf(workload.loss, inputs.size()));
    inputs.push_back(F32({}, {1}));
    int64_t before = 0;
    for (int call = 0; call < 3; ++call) {
      before = allocations;
      UG_Call(single, step, inputs.data(), inputs.size(), outputs.data(), outputs.size(), status);
      std::ranges::for_each(outputs, UG_ReleaseTensor);
    }
    EXPECT_EQ(allocations - before, 0) << workload.name;
  }
}

TEST_F(Memory, ARepeatedEagerOpAllocatesNothing) {
  UG_Tensor* x = F32({2, 2}, {1, 2, 3, 4});
  int64_t before = 0;
  for (int call = 0; call < 2; ++call) {
    before = allocations;
    UG_ReleaseTensor(UG_AddV2(eager, x, x, status));
    UG_ReleaseTensor(UG_MatMul(eager, x, x, 1, 0, status));
  }
  EXPECT_EQ(allocations - before, 0);
}

TEST_F(Memory, CheckpointingKeepsAMillionTripsUnder100Megabytes) {
  UG_LoopOptions* options = UG_NewLoopOptions(status);
  UG_SetCheckpointInterval(options, 1000, status);
  const int64_t before = HeapBytes();
  // Stored, the trips would take 4 GB. Freed blocks stay in the library, so this sees the peak.
  const Tensors gradients =
      Run(1, {Make(harness::Filled(UG_FLOAT32, {1000}, 1))},
          Lang::AsModel(Derivative([&](Lang l, In in) {
            return l.For(
                l.Int(1'000'000), in,
                [](Lang b, In v) { return Tensors{b.Mul(v[0], b.Op("Sign", {v[0]}))}; }, options);
          })));
  UG_DeleteLoopOptions(options);
  EXPECT_TRUE(Holds(gradients[0], {1000}, Values(1000, 1)));
  EXPECT_LT(HeapBytes() - before, 100 << 20);
}

}  // namespace
}  // namespace ug::test
