// A run can be stopped inside a long op, and while it is being compiled. A count of polls stands in
// for the clock.

#include "tests/core/graph/loop_language.h"

namespace ug::test {
namespace {

using In = const Tensors&;

class Stopping : public ModeTest {
 protected:
  // Whether a call that may make so many polls succeeds.
  bool FinishesWithin(int polls, UG_Function* function, In inputs) {
    const UG_Poll count_down = [](void* left, UG_Status* verdict) {
      // It fails only once, as a signal's handler does.
      if ((*static_cast<int*>(left))-- == 0) UG_SetStatus(verdict, UG_ABORTED, "time is up");
    };
    const Owned<UG_Context> polled(UG_WithPolling(ctx, 0, count_down, &polls, nullptr, status));
    Call(function, inputs, polled.get());
    if (UG_GetCode(status) == UG_OK) return true;
    EXPECT_TRUE(Failed(UG_ABORTED, "time is up"));
    return false;
  }

  UG_Tensor* Ones(const Sizes& shape) {
    return UG_Fill(ctx, shape.data(), shape.size(), F32({}, {1}), status);
  }
};
UG_TEST_IN_BOTH_MODES(Stopping);

TEST_P(Stopping, ReachesIntoALongOp) {
  const harness::Attributes window = {{"strides", {1, 1, 1, 1}}, {"padding", "SAME"}};
  harness::Attributes pooling = window;
  pooling.push_back({"ksize", {1, 64, 64, 1}});
  UG_Tensor *image = Ones({1, 128, 128, 32}), *filter = Ones({15, 15, 32, 32});
  UG_Tensor* seed = I32({2}, {1, 2});
  const struct {
    const char* op;
    Tensors inputs;
    harness::Attributes attributes;
  } cases[] = {
      {"Pow", {Ones({6000, 1}), Ones({6000})}, {}},
      {"MatMul", {Ones({2000, 2000}), Ones({2000, 2000})}, {}},
      {"Conv2D", {image, filter}, window},
      {"Conv2DBackpropInput", {I32({4}, {1, 128, 128, 32}), filter, image}, window},
      {"Conv2DBackpropFilter", {image, I32({4}, {15, 15, 32, 32}), image}, window},
      {"AvgPool", {image}, pooling},
      {"TopKV2", {Ones({2'000'000}), I32({}, {2'000'000})}, {}},
      {"TopKV2", {Ones({2'000'000}), I32({}, {1'000'000})}, {}},
      {"StatelessRandomNormal", {I32({1}, {10'000'000}), seed}, {{"dtype", UG_FLOAT32}}},
      {"StatelessRandomUniformInt", {I32({1}, {10'000'000}), seed, I32({}, {0}), I32({}, {9})}, {}},
  };
  for (const auto& test : cases) {
    UG_Function* function = Function(std::string_view(test.op) == "TopKV2" ? 2 : 1,
                                     harness::OpModel(test.op, test.attributes));
    if (traced()) {
      UG_DeleteBuffer(
          UG_DescribePlan(ctx, function, test.inputs.data(), test.inputs.size(), status));
    }
    EXPECT_FALSE(FinishesWithin(6, function, test.inputs)) << test.op;
  }
  UG_Function* brief = Function(1, harness::OpModel("MatMul", {}));
  const Tensors small = {Ones({20, 20}), Ones({20, 20})};
  Call(brief, small);
  EXPECT_TRUE(FinishesWithin(6, brief, small));
}

TEST_P(Stopping, ACompilationGoesOnWhereItWasStopped) {
  // Each pass polls for each of some hundred nodes, and the plan has a few instructions.
  const Lang::Block chain = [](Lang l, In in) {
    UG_Tensor* x = in[0];
    for (int i = 0; i < 60; ++i) x = l.Op("Sin", {l.Add(x, l.Op("Neg", {l.Real(i)}))});
    return Tensors{x};
  };
  const Tensors x = {Make(harness::Filled(UG_FLOAT64, {40}, 1))};
  // Of two polls in a row, one is made while a constant is folded, which ignores errors.
  for (const int polls : {30, 31, 32, 33, 300}) {
    UG_Context* graph = Own(UG_NewScope(Own(UG_NewTracingContext("f", nullptr, status)), status));
    const int64_t size = 40;
    const Tensors y =
        chain({graph, status}, {UG_AddParameter(graph, nullptr, UG_FLOAT64, &size, 1, status)});
    UG_Function* function = Own(UG_FinalizeFunction(graph, y.data(), 1, status));
    int failures = 0;
    while (failures < 40 && !FinishesWithin(polls, function, x)) ++failures;
    EXPECT_GT(failures, 0) << polls;
    EXPECT_LT(failures, 40) << polls;
    EXPECT_TRUE(Near(Call(function, x)[0], chain({ctx, status}, x)[0]));
  }
}

}  // namespace
}  // namespace ug::test
