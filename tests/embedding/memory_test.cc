// The allocator: failures, the limit, and memory that stays flat.

#include <malloc.h>

#include <atomic>
#include <thread>

#include "tests/embedding/sweep.h"
#include "tests/support/fixture.h"

namespace ug::test {
namespace {

constexpr Allocator kOurs = {
    [](int64_t skip, int64_t count) { UG_FailAllocations(skip, count, nullptr); },
    UG_NumFailedAllocations, [] { return static_cast<int64_t>(UG_MemoryInUse()); }};

class OurAllocator : public testing::TestWithParam<Workload> {};
UG_TEST_EACH_WORKLOAD(OurAllocator);

TEST_P(OurAllocator, MayFailAtAnyCall) { ExpectSurvivesEachFailure(GetParam(), kOurs); }

constexpr int64_t kMegabyte = 1 << 20;

class Memory : public ApiTest {
 protected:
  ~Memory() override { UG_SetMemoryLimit(0, nullptr); }

  // The caller releases it.
  UG_Tensor* Take(int64_t bytes) { return UG_Fill(eager, &bytes, 1, byte_, status); }

 private:
  UG_Tensor* const byte_ = UG_NewScalar(ctx, UG_UINT8, 1, status);
};

TEST_F(Memory, InUseCountsTensorsWhicheverThreadMakesOrReleasesThem) {
  const size_t before = UG_MemoryInUse();
  UG_Tensor* tensor = nullptr;
  std::thread([&] { tensor = Take(4 * kMegabyte); }).join();
  EXPECT_GE(UG_MemoryInUse() - before, 4 * kMegabyte);
  EXPECT_LE(UG_MemoryInUse() - before, 4 * kMegabyte + 1024);
  UG_ReleaseTensor(tensor);
  EXPECT_EQ(UG_MemoryInUse(), before);
}

TEST_F(Memory, TheLimitRefusesWhatWouldPassItAndCountsNothingThatIsReleased) {
  UG_ReleaseTensor(Take(12 * kMegabyte));
  UG_SetMemoryLimit(10 * kMegabyte, status);
  EXPECT_EQ(UG_GetLimit(UG_LIMIT_MEMORY), 10 * kMegabyte);
  EXPECT_EQ(Take(12 * kMegabyte), nullptr);
  EXPECT_TRUE(Failed(UG_RESOURCE_EXHAUSTED, "would pass the limit of 10485760"));

  UG_Tensor* first = Take(6 * kMegabyte);
  EXPECT_EQ(Take(5 * kMegabyte), nullptr);
  EXPECT_TRUE(Failed(UG_RESOURCE_EXHAUSTED, "5242880 bytes"));
  std::thread(UG_ReleaseTensor, first).join();
  UG_ReleaseTensor(Take(9 * kMegabyte));
  EXPECT_TRUE(Ok());

  UG_SetMemoryLimit(0, status);
  UG_ReleaseTensor(Take(12 * kMegabyte));
}

TEST_F(Memory, ALimitBelowWhatIsInUseHoldsOnceThatIsReleased) {
  UG_Tensor* large = Take(12 * kMegabyte);
  UG_SetMemoryLimit(10 * kMegabyte, status);
  UG_ReleaseTensor(large);
  EXPECT_EQ(Take(12 * kMegabyte), nullptr);
  EXPECT_TRUE(Failed(UG_RESOURCE_EXHAUSTED, "limit"));
}

TEST_F(Memory, OneThreadMayEmptyTheListsOfThreadsThatAreUsingThem) {
  const size_t before = UG_MemoryInUse();
  std::atomic<int> running = 3;
  const auto churn = [&] {
    for (int i = 0; i < 5000; ++i) {
      const int64_t size = 1 + i % 3000;
      UG_Tensor* one = UG_NewScalar(eager, UG_FLOAT32, i, nullptr);
      UG_ReleaseTensor(UG_Fill(eager, &size, 1, one, nullptr));
      EXPECT_EQ(UG_ReadScalar(one, nullptr), i);
      UG_ReleaseTensor(one);
    }
    --running;
  };
  std::thread threads[] = {std::thread(churn), std::thread(churn), std::thread(churn)};
  for (int i = 0; running > 0; ++i) {
    UG_SetMemoryLimit(i % 4 == 0 ? 1024 * kMegabyte : 0, status);
    std::this_thread::yield();
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(UG_MemoryInUse(), before);
}

class Training : public ModeTest {
 protected:
  // The growth of the heap over `steps` steps, after the first few.
  int64_t Growth(int steps) {
    UG_Optimizer* sgd = UG_NewSgd(0.01, status);
    UG_Tensor* x = Wave(ctx, {2, 2}, status);
    UG_Function* step = Function(1, [&](UG_Context* c, const Tensors& in, UG_Status* s) {
      const Owned<UG_Context> tape(UG_NewTape(c, 0, s));
      UG_Watch(tape.get(), in[0], s);
      UG_Tensor* loss = UG_Square(tape.get(), UG_MatMul(tape.get(), x, in[0], 0, 0, s), s);
      UG_Tensor *gradient = nullptr, *updated = nullptr;
      UG_Gradient(tape.get(), &loss, nullptr, 1, in.data(), 1, &gradient, s);
      UG_ApplyGradients(c, sgd, nullptr, in.data(), &gradient, 1, nullptr, 0, &updated, nullptr, s);
      return Tensors{updated};
    });
    UG_Tensor* weights = UG_RetainTensor(x);
    const auto heap_after = [&](int count) {
      for (UG_Tensor* next = nullptr; count-- > 0; UG_ReleaseTensor(std::exchange(weights, next))) {
        UG_Call(eager, step, &weights, 1, &next, 1, status);
      }
      return static_cast<int64_t>(mallinfo2().uordblks + mallinfo2().hblkhd + UG_MemoryInUse());
    };
    const int64_t before = heap_after(100);
    const int64_t growth = heap_after(steps) - before;
    UG_ReleaseTensor(weights);
    UG_DeleteOptimizer(sgd);
    return growth;
  }
};
UG_TEST_IN_BOTH_MODES(Training);

TEST_P(Training, AMillionStepsKeepMemoryFlat) {
#ifdef UNIGRAD_SANITIZED
  GTEST_SKIP() << "sanitizers replace the heap";
#endif
  EXPECT_LE(Growth(traced() || GTEST_FLAG_GET(also_run_disabled_tests) ? 1'000'000 : 50'000), 0);
}

// A matrix of more than 2^31 elements. It is zero but for a 2 at the start and a 3 and a 9 at the
// end, so an index that has wrapped around gives another answer.
class HugeTensor : public ApiTest {
 protected:
  static constexpr int64_t kRows = 32771, kColumns = 65537, kSize = kRows * kColumns;
  static_assert(kSize - kColumns > int64_t{1} << 31);

  struct Case {
    const char* name;
    Values end;  // The last elements of the result.
    std::function<UG_Tensor*(UG_Context*, UG_Tensor*)> op;
    bool eager_too = true;
  };

  // Pages that are only read take no memory.
  template <typename T>
  UG_Tensor* Matrix(UG_DataType dtype) {
    auto* elements = static_cast<T*>(std::calloc(kSize, sizeof(T)));
    elements[0] = 2;
    elements[kSize - 2] = 3;
    elements[kSize - 1] = 9;
    const int64_t dims[] = {kRows, kColumns};
    return UG_AdoptTensor(ctx, dtype, dims, 2, elements, kSize * sizeof(T), elements, std::free,
                          status);
  }

  void Check(const Case& test, UG_Tensor* x) {
    const Owned<UG_Function> traced = harness::NewFunction(
        test.name, 1,
        [&](UG_Context* c, const Tensors& in, UG_Status*) { return Tensors{test.op(c, in[0])}; },
        status);
    for (const bool compiled : {false, true}) {
      if (!compiled && !test.eager_too) continue;
      const Owned<UG_Context> scope(UG_NewScope(eager, status));
      UG_Context* c = scope.get();
      UG_Tensor* y = compiled ? Call(traced.get(), {x}, c)[0] : test.op(c, x);
      const auto count = static_cast<int64_t>(test.end.size());
      const int64_t first = UG_TensorSize(y) - count;
      EXPECT_TRUE(
          Holds(UG_Slice(c, Flat(c, y), &first, 1, &count, 1, status), {count}, test.end, 0))
          << test.name << (compiled ? ", compiled" : ", eager");
      UG_ResetStatus(status);
    }
  }

  UG_Tensor* Flat(UG_Context* c, UG_Tensor* x) {
    const int64_t all = -1;
    return UG_Reshape(c, x, &all, 1, status);
  }

  void CheckAll(UG_Tensor* matrix);
};

void HugeTensor::CheckAll(UG_Tensor* matrix) {
  using C = UG_Context*;
  using T = UG_Tensor*;
  UG_Status* s = status;
  const UG_DataType dtype = UG_TensorType(matrix);
  const int64_t axes[] = {0, 1}, swapped[] = {1, 0}, one_in[] = {0, 1}, rest[] = {-1, -1};
  const int64_t padding[] = {1, 0, 1, 0};
  T const row = Make(harness::Filled(dtype, {1, kColumns}, 1));
  T const last = I64({2}, {kSize - 1, kSize - 2}), last_row = I32({}, {kRows - 1});
  const Case cases[] = {
      {"add", {6, 18}, [&](C c, T x) { return UG_AddV2(c, x, x, s); }},
      {"broadcast", {4, 10}, [&](C c, T x) { return UG_AddV2(c, x, row, s); }},
      {"cast", {0, 1, 1}, [&](C c, T x) { return UG_Cast(c, x, UG_BOOL, s); }},
      {"sum", {14}, [&](C c, T x) { return UG_Sum(c, x, axes, 2, 0, s); }},
      {"column sums", {3, 9}, [&](C c, T x) { return UG_Sum(c, x, axes, 1, 0, s); }},
      {"row maxima", {0, 9}, [&](C c, T x) { return UG_Max(c, x, swapped, 1, 0, s); }},
      {"argmax", {kSize - 1}, [&](C c, T x) { return UG_ArgMax(c, Flat(c, x), 0, UG_INT64, s); }},
      {"column argmax", {kRows - 1}, [&](C c, T x) { return UG_ArgMax(c, x, 0, UG_INT32, s); }},
      {"cumsum", {5, 14}, [&](C c, T x) { return UG_Cumsum(c, Flat(c, x), 0, 0, 0, s); }},
      {"slice", {3, 9}, [&](C c, T x) { return UG_Slice(c, x, one_in, 2, rest, 2, s); }},
      {"gather", {9, 3}, [&](C c, T x) { return UG_GatherV2(c, Flat(c, x), last, 0, 0, s); }},
      {"gather a row", {3, 9}, [&](C c, T x) { return UG_GatherV2(c, x, last_row, 0, 0, s); }},
      {"concat",
       {3, 9},
       [&](C c, T x) {
         return UG_ConcatV2(c, Tensors{row, x}.data(), 2, 0, s);
       }},
      {"pad", {3, 9}, [&](C c, T x) { return UG_Pad(c, x, padding, 2, s); }},
      {"transpose", {0, 9}, [&](C c, T x) { return UG_Transpose(c, x, swapped, 2, s); }},
      // Op by op these would hold two such results at once.
      {"fused", {10, 82}, [&](C c, T x) { return UG_AddV2(c, UG_Mul(c, x, x, s), row, s); }, false},
      {"fused sum",
       {94},
       [&](C c, T x) { return UG_Sum(c, UG_Mul(c, x, x, s), axes, 2, 0, s); },
       false},
  };
  for (const Case& test : cases) Check(test, matrix);
  EXPECT_EQ(UG_ArgMax(ctx, Flat(ctx, matrix), 0, UG_INT32, s), nullptr);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "int32"));
}

TEST_F(HugeTensor, SumsToItsLastElement) {
#ifdef UNIGRAD_SANITIZED
  GTEST_SKIP() << "too slow under a sanitizer";
#endif
  const int64_t axes[] = {0, 1};
  EXPECT_TRUE(Holds(UG_Sum(ctx, Matrix<uint8_t>(UG_UINT8), axes, 2, 0, status), {}, {14}));
}

// These take minutes, and 3 GB and 9 GB.
TEST_F(HugeTensor, DISABLED_OpsOnUint8AreRight) { CheckAll(Matrix<uint8_t>(UG_UINT8)); }
TEST_F(HugeTensor, DISABLED_OpsOnFloat32AreRight) { CheckAll(Matrix<float>(UG_FLOAT32)); }

}  // namespace
}  // namespace ug::test
