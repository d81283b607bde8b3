// Mistakes in ownership, as handle checking reports them. It cannot be turned off again, so these
// tests run in a process of their own.

#include <thread>

#include "tests/harness/graphs.h"
#include "tests/support/fixture.h"

namespace ug::test {
namespace {

struct Enabled {
  Enabled() { UG_EnableHandleChecks(nullptr); }
};

class HandleChecks : private Enabled, public ApiTest {
 protected:
  // Whether the first mistake since the last call has `part` in its message. Resets the status.
  testing::AssertionResult Reported(const std::string& part) {
    UG_ResetStatus(status);
    UG_TakeHandleError(status);
    return Failed(UG_FAILED_PRECONDITION, part);
  }

  std::string LiveHandles() { return harness::Contents(UG_DescribeLiveHandles(status)); }

  UG_Tensor* const x = F32({}, {3});
};

TEST_F(HandleChecks, FindUseAfterReleaseThoughTheMemoryIsInUseAgain) {
  UG_Tensor* released = UG_Neg(eager, x, status);
  UG_ReleaseTensor(released);
  UG_Tensor* successor = UG_Neg(ctx, x, status);
  EXPECT_EQ(UG_Mul(ctx, successor, released, status), nullptr);
  EXPECT_TRUE(Failed(UG_FAILED_PRECONDITION, "Mul: y was released"));
  EXPECT_TRUE(Reported("Mul: y was released"));
  UG_ReleaseTensor(released);
  EXPECT_TRUE(Reported("UG_ReleaseTensor: a UG_Tensor was released"));
  EXPECT_TRUE(Holds(successor, {}, {-3}));
}

TEST_F(HandleChecks, FindUseAfterAScopeClosed) {
  UG_Context* scope = UG_NewScope(eager, status);
  UG_Tensor* lost = UG_Neg(scope, x, status);
  UG_Tensor* retained = UG_RetainTensor(UG_Neg(scope, x, status));
  UG_DeleteContext(scope);
  EXPECT_EQ(UG_TensorRank(lost), -1);
  EXPECT_TRUE(Reported("UG_TensorRank: a UG_Tensor went with its scope"));
  EXPECT_TRUE(Holds(retained, {}, {-3}));
  UG_ReleaseTensor(retained);
}

TEST_F(HandleChecks, RefuseToReleaseWhatOnlyAScopeOwns) {
  UG_ReleaseTensor(UG_RetainTensor(x));
  UG_TakeHandleError(status);
  EXPECT_TRUE(Ok());
  UG_ReleaseTensor(x);
  EXPECT_TRUE(Reported("belongs to a scope"));
  EXPECT_TRUE(Holds(x, {}, {3}));
}

TEST_F(HandleChecks, SeeAReleaseOfATensorThatTheLibraryStillHolds) {
  UG_Context* tape = Own(UG_NewTape(ctx, 0, status));
  UG_Tensor* kept = UG_Neg(eager, x, status);
  UG_Watch(tape, kept, status);
  UG_Square(tape, kept, status);
  UG_ReleaseTensor(kept);
  UG_ReleaseTensor(kept);
  EXPECT_TRUE(Reported("was released"));
}

TEST_F(HandleChecks, EndWhatACallbackWasLent) {
  UG_Context* scope = nullptr;
  UG_Tensor* input = nullptr;
  Run(1, {x}, [&](UG_Context* c, const Tensors& in, UG_Status*) {
    scope = c;
    input = in[0];
    UG_ReleaseTensor(input);
    EXPECT_TRUE(Reported("a UG_Tensor is only lent"));
    UG_DeleteContext(c);
    EXPECT_TRUE(Reported("a UG_Context is only lent"));
    return in;
  });
  UG_Neg(ctx, input, status);
  EXPECT_TRUE(Reported("Neg: x was lent to a callback that has returned"));
  UG_Neg(scope, x, status);
  EXPECT_TRUE(Reported("Neg: the context was lent to a callback that has returned"));
}

TEST_F(HandleChecks, FindAnOutputThatDiedInsideItsCallback) {
  Run(1, {x}, [](UG_Context* c, const Tensors& in, UG_Status* s) {
    const Owned<UG_Context> inner(UG_NewScope(c, s));
    return Tensors{UG_Neg(inner.get(), in[0], s)};
  });
  EXPECT_TRUE(Failed(UG_FAILED_PRECONDITION, "an output went with its scope"));
  EXPECT_TRUE(Reported("an output went with its scope"));
}

TEST_F(HandleChecks, EndWhatANodeLent) {
  UG_Context* graph = Own(UG_NewTracingContext("graph", nullptr, status));
  UG_Tensor* parameter = UG_AddParameter(graph, "p", UG_FLOAT32, nullptr, 0, status);
  UG_Node* node = UG_GetNode(graph, 0, status);
  EXPECT_EQ(UG_NodeOutput(node, 0), parameter);
  UG_ReleaseTensor(parameter);
  EXPECT_EQ(UG_TensorType(parameter), UG_FLOAT32);
  UG_DeleteNode(node);
  EXPECT_EQ(UG_TensorType(parameter), 0);
  EXPECT_TRUE(Reported("went with its node"));
}

TEST_F(HandleChecks, RefuseATensorThatDiedLongAgo) {
  UG_Tensor* old = UG_Neg(eager, x, status);
  UG_ReleaseTensor(old);
  for (int i = 0; i < 70000; ++i) UG_ReleaseTensor(UG_Neg(eager, x, status));
  UG_Neg(ctx, old, status);
  EXPECT_TRUE(Reported("Neg: x is dead"));
}

TEST_F(HandleChecks, CountLiveHandles) {
  EXPECT_EQ(LiveHandles(), "UG_Context 2\nUG_Status 1\nUG_Tensor 1\n");
  UG_RetainTensor(x);
  const Owned<UG_Op> op(UG_NewOp("Neg", status));
  EXPECT_EQ(UG_NumLiveHandles(), 5);
  UG_ReleaseTensor(x);
}

TEST_F(HandleChecks, FollowManyThreads) {
  UG_Function* negate = Function(1, harness::OpModel("Neg", {}));
  const int64_t before = UG_NumLiveHandles();
  std::vector<std::thread> threads(8);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      for (int i = 0; i < 500; ++i) {
        const Owned<UG_Context> scope(UG_NewScope(eager, nullptr));
        UG_AddToScope(scope.get(), UG_RetainTensor(x), nullptr);
        EXPECT_EQ(UG_ReadScalar(harness::Call(scope.get(), negate, {x}, nullptr)[0], nullptr), -3);
        UG_ReleaseTensor(x);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(UG_NumLiveHandles(), before);
}

}  // namespace
}  // namespace ug::test
