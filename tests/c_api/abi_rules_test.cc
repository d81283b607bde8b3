// The rules of types.h: the sticky status, errors that name their cause, and ownership.

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <filesystem>
#include <numeric>
#include <thread>

#include "tests/harness/graphs.h"
#include "tests/support/fixture.h"

namespace ug::test {
namespace {

class AbiRules : public ModeTest {
 protected:
  std::string Text(const UG_Tensor* tensor) {
    return harness::Contents(UG_TensorToString(tensor, status));
  }

  UG_Tensor* const x = F32({2, 3}, {1, 2, 3, 4, 5, 6});
};
UG_TEST_IN_BOTH_MODES(AbiRules);

TEST_P(AbiRules, TheFirstErrorIsKeptAndLaterCallsDoNothing) {
  int calls = 0;
  UG_Function* counted =
      Function(1, [&](UG_Context*, const Tensors& in, UG_Status*) { return ++calls, in; });
  EXPECT_EQ(UG_Relu(ctx, UG_MatMul(ctx, x, x, 0, 0, status), status), nullptr);
  UG_Tensor* output = x;
  EXPECT_EQ(UG_Call(ctx, counted, &x, 1, &output, 1, status), UG_INVALID_ARGUMENT);
  UG_SetStatus(status, UG_INTERNAL, "later");
  EXPECT_EQ(output, nullptr);
  EXPECT_EQ(calls, 0);
  EXPECT_TRUE(
      Failed(UG_INVALID_ARGUMENT, "MatMul: inner dimensions differ: a is [2,3], b is [2,3]"));
}

TEST_P(AbiRules, TheStatusMayBeNull) {
  EXPECT_TRUE(Holds(UG_Neg(ctx, F32({}, {1}), nullptr), {}, {-1}));
  EXPECT_EQ(UG_Neg(ctx, nullptr, nullptr), nullptr);
  EXPECT_EQ(UG_Watch(ctx, x, nullptr), UG_INVALID_ARGUMENT);
}

TEST_P(AbiRules, BadOperandsAreNamedInBothModes) {
  using Make = UG_Tensor* (*)(UG_Context*, const Tensors&, UG_Status*);
  const struct {
    UG_Tensor* other;
    Make op;
    const char* message;
  } cases[] = {
      {x, [](auto c, auto& in, auto s) { return UG_Mul(c, in[0], nullptr, s); }, "Mul: y is NULL"},
      {x, [](auto, auto& in, auto s) { return UG_Neg(nullptr, in[0], s); }, "context is NULL"},
      {F32({2}, {1, 2}), [](auto c, auto& in, auto s) { return UG_AddV2(c, in[0], in[1], s); },
       "x is [2,3], y is [2]"},
      {F64({}, {1}), [](auto c, auto& in, auto s) { return UG_AddV2(c, in[0], in[1], s); },
       "x is float32, y is float64"},
      {I32({}, {1}), [](auto c, auto& in, auto s) { return UG_Exp(c, in[1], s); },
       "Exp: x is int32"},
      {I32({2}, {0, 3}),
       [](auto c, auto& in, auto s) {
         return UG_SparseSoftmaxCrossEntropyWithLogits(c, in[0], in[1], s);
       },
       "[0, 3)"},
  };
  for (const auto& bad : cases) {
    EXPECT_EQ(Run(1, {x, bad.other},
                  [&](UG_Context* c, const Tensors& in, UG_Status* s) {
                    return Tensors{bad.op(c, in, s)};
                  }),
              Tensors(1));
    EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, bad.message));
  }
}

TEST_P(AbiRules, ShortBuffersAndBadShapesAreRefused) {
  float data[6] = {};
  const int64_t dims[] = {2, 3, -1, INT64_MAX};
  EXPECT_EQ(UG_NewTensor(ctx, UG_FLOAT32, dims, 2, data, 20, status), nullptr);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "takes 24 bytes, but the buffer has 20"));
  UG_ReadTensor(x, data, 23, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "takes 24 bytes, but the buffer has 23"));
  for (const int first : {2, 3}) {
    UG_NewTensor(ctx, UG_FLOAT32, dims + first, 1, data, 4, status);
    EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "dims"));
  }
  UG_NewTensor(ctx, 77, dims, 2, data, 24, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "dtype 77"));
  UG_NewScalar(ctx, UG_UINT8, 256, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "uint8 cannot hold 256"));
}

TEST_P(AbiRules, OutputsMayAdjoinInputsButNotOverlapThem) {
  UG_Tensor* slots[] = {x, x, nullptr, nullptr};
  UG_IdentityN(ctx, slots, 2, slots + 2, 2, status);
  UG_IdentityN(ctx, slots + 2, 2, slots, 2, status);
  EXPECT_TRUE(Near(slots[1], x));
  UG_IdentityN(ctx, slots, 2, slots + 1, 2, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "IdentityN: outputs overlaps input"));

  UG_Optimizer* adam = UG_NewAdam(0.1, status);
  UG_Tensor* state[3];
  UG_InitOptimizerState(ctx, adam, &x, 1, state, 3, status);
  UG_ApplyGradients(ctx, adam, nullptr, &x, &x, 1, state, 3, slots + 2, slots, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "new_parameters overlaps new_state"));
  UG_DeleteOptimizer(adam);
}

TEST_P(AbiRules, AnOpIsReusableAndChecksItsAttributes) {
  EXPECT_EQ(UG_NewOp("MatMull", status), nullptr);
  EXPECT_TRUE(Failed(UG_NOT_FOUND, "MatMull"));
  const Owned<UG_Op> op(UG_NewOp("MatMul", status));
  UG_SetAttrBool(op.get(), "transpose_c", 1, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "no attribute 'transpose_c'"));
  UG_SetAttrFloat(op.get(), "transpose_b", 1, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "is a bool, not a float"));
  UG_SetAttrBool(op.get(), "transpose_b", 1, status);
  UG_SetAttrType(op.get(), "T", UG_FLOAT32, status);
  const Model model = [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    Tensors out(1);
    UG_Execute(c, op.get(), in.data(), in.size(), out.data(), 1, s);
    return out;
  };
  EXPECT_TRUE(Holds(Run(1, {x, x}, model)[0], {2, 2}, {14, 32, 32, 77}));
  EXPECT_TRUE(Holds(model(ctx, {x, x}, status)[0], {2, 2}, {14, 32, 32, 77}));
  Run(1, {x}, model);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "takes 2 inputs, but got 1"));
  Run(1, {F64({1, 1}, {1}), F64({1, 1}, {1})}, model);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "T is float32, but a is float64"));
  EXPECT_EQ(UG_Execute(ctx, op.get(), Tensors{x, x}.data(), 2, nullptr, 0, status), -1);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "capacity is 0"));
}

TEST_P(AbiRules, AnOpTellsHowManyOutputsItHas) {
  const auto outputs_of = [&](const char* type, const char* attribute = nullptr,
                              int64_t value = 0) {
    const Owned<UG_Op> op(UG_NewOp(type, status));
    if (attribute != nullptr) UG_SetAttrInt(op.get(), attribute, value, status);
    return UG_OpNumOutputs(op.get(), 3, status);
  };
  EXPECT_EQ(outputs_of("AddN"), 1);
  EXPECT_EQ(outputs_of("TopKV2"), 2);
  EXPECT_EQ(outputs_of("ShapeN"), 3);
  EXPECT_EQ(outputs_of("SplitV", "num_split", 7), 7);
  EXPECT_EQ(outputs_of("Unpack", "num", 0), 0);
  EXPECT_EQ(outputs_of("Unpack"), -1);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "Unpack: attribute 'num' is required"));
  EXPECT_EQ(outputs_of("Unpack", "num", UG_GetLimit(UG_LIMIT_OUTPUTS) + 1), -1);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "num is 1048577, outside [0, 1048576]"));
  EXPECT_EQ(outputs_of("If"), -1);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "as many outputs as what it calls"));
}

TEST_P(AbiRules, AnInferredAttributeReadsAsItWasStated) {
  const Owned<UG_Op> op(UG_NewOp("AddN", status));
  UG_GetAttrType(op.get(), "T", status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "'T' is not set; it follows from the inputs"));
  UG_SetAttrFloat(op.get(), "N", 2, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, ", not a float"));
  UG_SetAttrType(op.get(), "T", UG_INT64, status);
  UG_SetAttrInt(op.get(), "N", 2, status);
  EXPECT_EQ(UG_GetAttrType(op.get(), "T", status), UG_INT64);
  EXPECT_EQ(UG_GetAttrInt(op.get(), "N", status), 2);
}

TEST_P(AbiRules, AConstRunsByNameAndPassesNoGradient) {
  const Owned<UG_Op> op(UG_NewOp("Const", status));
  UG_SetAttrTensor(op.get(), "value", x, status);
  EXPECT_TRUE(Near(UG_Identity(ctx, UG_GetAttrTensor(op.get(), "value", status), status), x));
  UG_Context* tape = Own(UG_NewTape(ctx, 0, status));
  UG_Watch(tape, x, status);
  UG_Function* product = Function(1, [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    UG_Tensor* constant = nullptr;
    UG_Execute(c, op.get(), nullptr, 0, &constant, 1, s);
    return Tensors{UG_Mul(c, in[0], constant, s)};
  });
  UG_Tensor* y = Call(product, {x}, tape)[0];
  UG_Tensor* slope = nullptr;
  UG_Gradient(tape, &y, nullptr, 1, &x, 1, &slope, status);
  EXPECT_TRUE(Near(slope, x));

  UG_Context* graph = Own(UG_NewScope(Own(UG_NewTracingContext("g", nullptr, status)), status));
  UG_SetAttrTensor(op.get(), "value", UG_Neg(graph, x, status), status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "a traced tensor"));
}

TEST_P(AbiRules, ADeletedScopeFailsItsChildrenAndSparesWhatIsRetained) {
  UG_Context* scope = UG_NewScope(eager, status);
  UG_Context* tape = Own(UG_NewTape(scope, 0, status));
  UG_Context* unscoped = Own(UG_NewUnscoped(scope, status));
  UG_Tensor* retained = UG_Neg(tape, x, status);
  EXPECT_EQ(UG_RetainTensor(retained), retained);
  UG_Tensor* mine = UG_Neg(unscoped, retained, status);
  UG_AddToScope(unscoped, mine, status);
  UG_DeleteContext(scope);
  for (UG_Context* child : {tape, unscoped}) {
    EXPECT_EQ(UG_Neg(child, x, status), nullptr);
    EXPECT_TRUE(Failed(UG_FAILED_PRECONDITION, "scope has been deleted"));
  }
  EXPECT_TRUE(Holds(retained, {2, 3}, {-1, -2, -3, -4, -5, -6}));
  EXPECT_TRUE(Near(mine, x));
  UG_AddToScope(eager, mine, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "in no scope"));
  UG_ReleaseTensor(retained);
  UG_ReleaseTensor(mine);
}

TEST_P(AbiRules, ACallbackThatDeletesItsCallersScopeAndFunctionGetsAnError) {
  UG_Tensor *x = F32({}, {1}), *yes = Bools({}, {1}), *out = nullptr;
  const std::function<void(UG_Context*, UG_Function*)> calls[] = {
      [&](UG_Context* c, UG_Function* f) { UG_Call(c, f, &x, 1, &out, 1, status); },
      [&](UG_Context* c, UG_Function* f) { UG_If(c, yes, f, f, &x, 1, &out, 1, status); },
      [&](UG_Context* c, UG_Function* f) {
        UG_Scan(c, f, nullptr, 0, Tensors{F32({1}, {1})}.data(), 1, &out, 1, nullptr, status);
      }};
  for (const auto& call : calls) {
    Owned<UG_Context> scope(UG_NewScope(eager, status));
    Owned<UG_Function> function;
    function = harness::NewFunction(
        "deleting", 1,
        [&](UG_Context* c, const Tensors& in, UG_Status* s) {
          scope.reset();
          function.reset();
          return Tensors{UG_Neg(c, in[0], s)};
        },
        status);
    call(scope.get(), function.get());
    EXPECT_TRUE(Failed(UG_FAILED_PRECONDITION, "deleted"));
    EXPECT_EQ(out, nullptr);
    UG_TakeHandleError(nullptr);  // Where handles are checked, the mistake is kept too.
  }
}

TEST_P(AbiRules, HandlesMayBeDeletedInAnyOrder) {
  int order[] = {0, 1, 2, 3, 4};
  do {
    UG_Context* root = UG_NewEagerContext(nullptr, status);
    UG_Context* scope = UG_NewScope(root, status);
    UG_Context* tape = UG_NewTape(scope, 0, status);
    UG_Function* square =
        harness::NewFunction("square", 1, harness::OpModel("Square", {}), status).release();
    UG_Watch(tape, x, status);
    UG_Tensor* result = UG_RetainTensor(Call(square, {x}, tape)[0]);
    const std::function<void()> deletes[] = {
        [&] { UG_DeleteContext(root); }, [&] { UG_DeleteContext(scope); },
        [&] { UG_DeleteContext(tape); }, [&] { UG_DeleteFunction(square); },
        [&] {
          EXPECT_TRUE(Holds(result, {2, 3}, {1, 4, 9, 16, 25, 36}));
          UG_ReleaseTensor(result);
        }};
    for (const int i : order) deletes[i]();
  } while (std::next_permutation(std::begin(order), std::end(order)));
}

TEST_P(AbiRules, ADestructorRunsOnceAlsoOnFailure) {
  int destroyed = 0;
  const UG_Model model = [](UG_Context*, UG_Tensor* const*, int32_t, UG_Tensor**, int32_t, void*,
                            UG_Status*) {};
  const auto destroy = [](void* count) { ++*static_cast<int*>(count); };
  UG_Function* function = UG_NewFunction("f", model, 0, &destroyed, destroy, status);
  UG_Call(ctx, function, nullptr, 0, nullptr, 0, status);
  EXPECT_EQ(UG_RetainFunction(function), function);
  UG_DeleteFunction(function);
  EXPECT_EQ(destroyed, 0);
  UG_DeleteFunction(function);
  EXPECT_EQ(destroyed, 1);
  EXPECT_EQ(UG_NewFunction("f", model, -1, &destroyed, destroy, status), nullptr);
  EXPECT_EQ(UG_NewFunction("f", model, 0, &destroyed, destroy, status), nullptr);
  EXPECT_EQ(destroyed, 3);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "num_outputs is -1"));
}

TEST_P(AbiRules, ACallbacksStatusArrivesUnchanged) {
  UG_Function* failing = Function(1, [](UG_Context*, const Tensors& in, UG_Status* s) {
    UG_SetStatus(s, UG_ABORTED, "mine");
    return in;
  });
  EXPECT_EQ(Run(1, {x},
                [&](UG_Context* c, const Tensors& in, UG_Status* s) {
                  return harness::Call(c, failing, in, s);
                }),
            Tensors(1));
  EXPECT_STREQ(UG_GetMessage(status), "mine");
  EXPECT_TRUE(Failed(UG_ABORTED, "mine"));
  UG_Tensor* output = nullptr;
  EXPECT_EQ(UG_Call(ctx, failing, &x, 1, &output, 1, nullptr), UG_ABORTED);
}

TEST_P(AbiRules, TensorsPrint) {
  EXPECT_EQ(Text(x), "float32[2,3]\n[[1, 2, 3],\n [4, 5, 6]]");
  EXPECT_EQ(Text(F32({3}, {0.1, NAN, -INFINITY})), "float32[3] [0.1, nan, -inf]");
  EXPECT_EQ(Text(Bools({}, {1})), "bool[] true");
  Values many(2000);
  std::iota(many.begin(), many.end(), 0);
  EXPECT_EQ(Text(I64({2000}, many)), "int64[2000] [0, 1, 2, ..., 1997, 1998, 1999]");
}

TEST_P(AbiRules, TheRegistryCanBeQueried) {
  const UG_OpInfo* info = UG_FindOpInfo("MatMul");
  EXPECT_STREQ(UG_OpInfoInputName(info, 1), "b");
  EXPECT_STREQ(UG_OpInfoAttrName(info, 0), "transpose_a");
  EXPECT_EQ(UG_OpInfoAttrKind(info, 0), UG_ATTR_BOOL);
  EXPECT_EQ(UG_OpInfoFlags(info), UG_OP_DIFFERENTIABLE);
  EXPECT_EQ(UG_OpInfoInputName(info, 2), nullptr);
  for (int i = 0; i < UG_NumOps(); ++i)
    EXPECT_EQ(UG_FindOpInfo(UG_OpInfoName(UG_GetOpInfo(i))), UG_GetOpInfo(i));
  EXPECT_EQ(UG_GetOpInfo(UG_NumOps()), nullptr);
  EXPECT_TRUE(UG_OpInfoInputAccepts(info, 0, UG_FLOAT64));
  EXPECT_FALSE(UG_OpInfoInputAccepts(info, 0, UG_BOOL));
  EXPECT_EQ(UG_OpInfoAttrNumChoices(info, 0), 0);
  EXPECT_STREQ(UG_OpInfoAttrChoice(UG_FindOpInfo("BiasAdd"), 0, 1), "NCHW");
}

TEST_P(AbiRules, ANewOpTellsItsDefaults) {
  const Owned<UG_Op> op(UG_NewOp("LeakyRelu", status));
  EXPECT_EQ(UG_GetAttrFloat(op.get(), "alpha", status), 0.2F);
}

TEST_P(AbiRules, VersionsAndCodesHaveNamesAndNumbers) {
  const int number = UG_VersionNumber();
  EXPECT_EQ(UG_Version(), std::to_string(number / 1000000) + "." +
                              std::to_string(number / 1000 % 1000) + "." +
                              std::to_string(number % 1000));
  EXPECT_STREQ(UG_CodeName(UG_OK), "OK");
  EXPECT_STREQ(UG_CodeName(UG_DATA_LOSS), "DATA_LOSS");
  EXPECT_STREQ(UG_CodeName(UG_UNAUTHENTICATED + 1), "UNKNOWN");
}

TEST_P(AbiRules, ATensorLendsItsShape) {
  EXPECT_TRUE(Near(UG_Fill(ctx, UG_TensorDims(x), UG_TensorRank(x), F32({}, {1}), status),
                   UG_OnesLike(ctx, x, status)));
  EXPECT_EQ(UG_TensorByteSize(x), 24);
}

// With handle checks on, the memory of old contexts is freed only once 65,536 have died. Under a
// memory limit, freeing takes a lock.
TEST_F(ApiTest, AForkMayComeWhileContextsAreDeleted) {
  UG_SetMemoryLimit(size_t{1} << 40, status);
  std::atomic<int> deleted = 0;
  std::atomic<bool> stop = false;
  std::thread other([&] {
    for (; !stop; ++deleted) UG_DeleteContext(UG_NewScope(eager, nullptr));
  });
  while (deleted < 70000) std::this_thread::yield();
  for (int i = 0; i < 50; ++i) {
    const pid_t child = fork();
    if (child == 0) _exit(0);
    int outcome = -1;
    waitpid(child, &outcome, 0);
    EXPECT_EQ(outcome, 0);
  }
  stop = true;
  other.join();
  UG_SetMemoryLimit(0, status);
}

TEST_P(AbiRules, OneThreadStartsNoOther) {
  const auto threads = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  UG_ContextOptions* options = UG_NewContextOptions(status);
  UG_SetThreadCount(options, 1, status);
  UG_Context* single = Own(UG_NewScope(Own(UG_NewEagerContext(options, status)), status));
  UG_DeleteContextOptions(options);
  UG_Tensor* large = Make(harness::Filled(UG_FLOAT32, {256, 256}, 1));
  const auto before = threads();
  EXPECT_NE(UG_MatMul(single, large, large, 0, 0, status), nullptr);
  EXPECT_LE(threads(), before);
}

}  // namespace
}  // namespace ug::test
