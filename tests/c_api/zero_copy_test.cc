#include <sys/mman.h>

#include <cstddef>
#include <cstring>

#include "c_api/dlpack.h"
#include "tests/support/fixture.h"

namespace ug::test {
namespace {

using Managed = DLManagedTensorVersioned;

// As a 64-bit compiler lays out the structs of the specification.
static_assert(offsetof(Managed, deleter) == 16 && offsetof(Managed, data) == 32 &&
              offsetof(Managed, code) == 52 && offsetof(Managed, dims) == 56 &&
              sizeof(Managed) == 80);

void Count(void* counter) { ++*static_cast<int*>(counter); }

class ZeroCopy : public ApiTest {
 protected:
  // `elements` as a [2,3] matrix.
  Managed Matrix() {
    return {.manager = &deleted,
            .deleter = [](Managed* self) { Count(self->manager); },
            .data = elements,
            .rank = 2,
            .bits = 32,
            .dims = dims};
  }

  float elements[8] = {0, 1, 2, 3, 4, 5, 6, 7};
  int64_t dims[2] = {2, 3};
  int deleted = 0;
};

TEST_F(ZeroCopy, AdoptedMemoryLivesUntilItsLastViewGoes) {
  UG_Tensor* x = UG_AdoptTensor(eager, UG_FLOAT32, dims, 2, elements, 24, &deleted, Count, status);
  UG_Tensor* view = UG_Identity(eager, x, status);
  UG_ReleaseTensor(x);
  EXPECT_EQ(UG_TensorData(view, status), elements);
  EXPECT_EQ(deleted, 0);
  UG_ReleaseTensor(view);
  EXPECT_EQ(deleted, 1);
}

TEST_F(ZeroCopy, AdoptionThatFailsStillRunsTheDestructor) {
  EXPECT_FALSE(UG_AdoptTensor(ctx, UG_FLOAT32, dims, 2, elements, 20, &deleted, Count, status));
  EXPECT_FALSE(UG_AdoptTensor(ctx, UG_FLOAT32, dims, 2, elements, 24, &deleted, Count, status));
  Managed managed = Matrix();
  EXPECT_FALSE(UG_TensorFromDLPack(ctx, &managed, status));
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "takes 24 bytes, but the buffer has 20"));
  EXPECT_EQ(deleted, 3);
  UG_TensorFromDLPack(ctx, nullptr, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "managed is NULL"));
}

TEST_F(ZeroCopy, CopiesWhatKernelsCouldNotRead) {
  alignas(float) char shifted[25];
  std::memcpy(shifted + 1, elements, 24);
  UG_Tensor* x = UG_AdoptTensor(ctx, UG_FLOAT32, dims, 2, shifted + 1, 24, &deleted, Count, status);
  EXPECT_TRUE(Holds(x, {2, 3}, {0, 1, 2, 3, 4, 5}));
  const uint8_t flags[3] = {0, 2, 255};
  x = UG_AdoptTensor(ctx, UG_BOOL, dims + 1, 1, flags, 3, &deleted, Count, status);
  EXPECT_TRUE(Holds(UG_LogicalNot(ctx, x, status), {3}, {1, 0, 0}));
  const int64_t none = 0;
  x = UG_AdoptTensor(ctx, UG_INT64, &none, 1, nullptr, 0, &deleted, Count, status);
  EXPECT_TRUE(Holds(x, {0}, {}));
  EXPECT_EQ(deleted, 3);
}

TEST_F(ZeroCopy, DLPackLayoutsAreSharedOrCopied) {
  const struct {
    Sizes dims, strides;
    uint64_t offset;
    Values values;
    bool shared;
  } cases[] = {
      {{2, 3}, {}, 0, {0, 1, 2, 3, 4, 5}, true},
      {{2, 3}, {3, 1}, 8, {2, 3, 4, 5, 6, 7}, true},
      {{1, 3}, {INT64_MAX, 1}, 0, {0, 1, 2}, true},
      {{}, {}, 4, {1}, true},
      {{2, 3}, {1, 2}, 0, {0, 2, 4, 1, 3, 5}, false},
      {{2, 2}, {0, -3}, 28, {7, 4, 7, 4}, false},
      {{2, 0}, {7, 7}, 0, {}, false},
  };
  for (const auto& c : cases) {
    Managed managed = Matrix();
    managed.minor = 99;
    managed.rank = static_cast<int32_t>(c.dims.size());
    managed.dims = c.dims.data();
    managed.strides = c.strides.empty() ? nullptr : c.strides.data();
    managed.byte_offset = c.offset;
    deleted = 0;
    UG_Tensor* x = UG_TensorFromDLPack(eager, &managed, status);
    EXPECT_TRUE(Holds(x, c.dims, c.values));
    EXPECT_EQ(UG_TensorData(x, status) == elements + c.offset / 4, c.shared);
    EXPECT_EQ(deleted, c.shared ? 0 : 1);
    UG_ReleaseTensor(x);
    EXPECT_EQ(deleted, 1);
  }
}

TEST_F(ZeroCopy, DLPackThatIsRefusedIsStillDeleted) {
  static constexpr int64_t kVast[] = {INT64_MIN, 1};
  const struct {
    void (*spoil)(Managed&);
    const char* message;
  } cases[] = {
      {[](Managed& m) { m.major = 2; }, "DLPack 2.0 has another layout"},
      {[](Managed& m) { m.device = Managed::kCuda; }, "device type 2"},
      {[](Managed& m) { m.lanes = 4; }, "32 bits and 4 lanes"},
      {[](Managed& m) { m.bits = 8; }, "type code 2, 8 bits"},
      {[](Managed& m) { m.rank = -1; }, "rank -1"},
      {[](Managed& m) { m.data = nullptr; }, "data is NULL"},
      {[](Managed& m) { m.strides = kVast; }, "span more than"},
  };
  for (const auto& c : cases) {
    Managed managed = Matrix();
    c.spoil(managed);
    deleted = 0;
    EXPECT_FALSE(UG_TensorFromDLPack(ctx, &managed, status));
    EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, c.message));
    EXPECT_EQ(deleted, 1);
  }
}

TEST_F(ZeroCopy, DLPackOutlivesItsTensorAndRoundTrips) {
  for (const UG_DataType dtype : harness::kDenseDTypes) {
    UG_Tensor* x = harness::NewTensor(eager, {dtype, {2, 2}, {1, 0, 0, 1}}, status);
    const void* data = UG_TensorData(x, status);
    Managed* managed = UG_TensorToDLPack(x, status);
    UG_ReleaseTensor(x);
    ASSERT_TRUE(Ok());
    EXPECT_EQ(managed->flags, Managed::kReadOnly);
    EXPECT_EQ(Sizes(managed->strides, managed->strides + 2), (Sizes{2, 1}));
    UG_Tensor* back = UG_TensorFromDLPack(ctx, managed, status);
    EXPECT_TRUE(Near(back, Make({dtype, {2, 2}, {1, 0, 0, 1}})));
    EXPECT_EQ(UG_TensorData(back, status), data);
  }
  Run(0, {F32({}, {1})}, [](UG_Context*, const Tensors& in, UG_Status* s) {
    UG_TensorToDLPack(in[0], s);
    return Tensors{};
  });
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "traced"));
}

class Adopted : public ModeTest {};
UG_TEST_IN_BOTH_MODES(Adopted);

// The sweep adds the gradient of a slice to the seed in place where nothing else holds the seed.
TEST_P(Adopted, MemoryIsNeverWritten) {
  static constexpr int64_t kSize = 1024;
  static constexpr size_t kBytes = kSize * sizeof(float);
  void* page = mmap(nullptr, kBytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_NE(page, MAP_FAILED);
  UG_Function* seed = Function(1, [&](UG_Context* c, const Tensors&, UG_Status* s) {
    return Tensors{UG_AdoptTensor(
        c, UG_FLOAT32, &kSize, 1, page, kBytes, page, [](void* p) { munmap(p, kBytes); }, s)};
  });
  const Tensors out =
      Run(1, {F32({kSize}, Values(kSize, 1))}, [&](UG_Context* c, const Tensors& in, UG_Status* s) {
        const Owned<UG_Context> tape(UG_NewTape(c, 0, s));
        UG_Watch(tape.get(), in[0], s);
        const int64_t begin = 0;
        const int64_t size = 2;
        UG_Tensor* targets[] = {UG_Slice(tape.get(), in[0], &begin, 1, &size, 1, s),
                                UG_Identity(tape.get(), in[0], s)};
        UG_Tensor* seeds[] = {nullptr, harness::Call(c, seed, {}, s)[0]};
        Tensors gradient(1);
        UG_Gradient(tape.get(), targets, seeds, 2, in.data(), 1, gradient.data(), s);
        return gradient;
      });
  Values expected(kSize, 0);
  expected[0] = expected[1] = 1;
  EXPECT_TRUE(Holds(out[0], {kSize}, expected));
}

}  // namespace
}  // namespace ug::test
