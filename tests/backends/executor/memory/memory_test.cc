// What a call takes from the heap. This program counts by standing in for the C library's
// allocator, so it is a program of its own, and is left out of sanitizer builds.

#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <cmath>

#include "benchmarks/workloads.h"
#include "tests/core/graph/loop_language.h"

namespace {

std::atomic<int64_t> allocations = 0;

}  // namespace

extern "C" {
void* __libc_malloc(size_t bytes);
void* __libc_memalign(size_t alignment, size_t bytes);

void* malloc(size_t bytes) noexcept {
  ++allocations;
  return __libc_malloc(bytes);
}

int posix_memalign(void** block, size_t alignment, size_t bytes) noexcept {
  ++allocations;
  *block = __libc_memalign(alignment, bytes);
  return *block != nullptr ? 0 : ENOMEM;
}
}

namespace ug::test {
namespace {

using In = const Tensors&;

// Freed blocks wait in the library's free lists, so this is also about the peak since `Memory`
// began.
int64_t HeapBytes() { return mallinfo2().uordblks + mallinfo2().hblkhd; }

using Memory = ApiTest;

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
  // Stored, the trips would take 4 GB.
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
