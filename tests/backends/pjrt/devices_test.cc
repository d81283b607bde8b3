// Where tensors are, and what is copied.

#include <sstream>
#include <thread>

#include "tests/backends/pjrt/fixture.h"

namespace ug::test {
namespace {

using harness::Filled;

class OnADevice : public PjrtTest {
 protected:
  UG_Tensor* Ones(const Sizes& shape) { return Make(Filled(UG_FLOAT32, shape, 1)); }
  UG_Function* Twice() {
    return Of(1, [](Lang l, In in) { return Tensors{l.Add(in[0], in[0])}; });
  }
  // The names after the host's.
  Names Devices() {
    std::istringstream lines(Contents(UG_ListDevices(ctx, status)));
    Names names;
    for (std::string line; std::getline(lines, line);)
      names.push_back(line.substr(0, line.find('\t')));
    EXPECT_EQ(names.at(0), "/cpu:0");
    return {names.begin() + 1, names.end()};
  }
};

TEST_F(OnADevice, AResultReachesTheHostOnlyWhenItIsRead) {
  UG_Function* twice = Twice();
  const Traffic traffic;
  UG_Tensor* y = Call(twice, Call(twice, {F32({3}, {1, 2, 3})}))[0];
  EXPECT_EQ(UG_TensorDevice(y), Devices().at(0));
  EXPECT_EQ(traffic.in(), 12);
  EXPECT_EQ(traffic.out(), 0);
  for (int read = 0; read < 2; ++read) EXPECT_TRUE(Holds(y, {3}, {4, 8, 12}));
  EXPECT_EQ(traffic.out(), 12);
}

TEST_F(OnADevice, EagerOpsAndTheirGradientsStayThere) {
  UG_Tensor* x = ToDevice(F64({2, 2}, {1, 2, 3, 4}));
  const Traffic traffic;
  const Tensors slope = Derivative([](Lang l, In in) {
    const int64_t begin[] = {1, 0}, size[] = {1, 2};
    UG_Tensor* product = UG_MatMul(l.c, in[0], in[0], 0, 1, l.s);
    return Tensors{l.Sum(UG_Slice(l.c, product, begin, 2, size, 2, l.s))};
  })({ctx, status}, {x});
  EXPECT_TRUE(OnDevice(slope[0]));
  EXPECT_EQ(traffic.out(), 0);
  EXPECT_TRUE(Holds(slope[0], {2, 2}, {3, 4, 7, 10}));
}

TEST_F(OnADevice, AnEagerOpTakesItsAxesFromThere) {
  UG_Tensor *x = ToDevice(F64({2, 2}, {1, 2, 3, 4})), *one = ToDevice(I32({}, {1}));
  for (const auto& [axis, sums] :
       {std::pair(one, Values{1, 3, 3, 7}), {I32({}, {0}), {1, 2, 4, 6}}}) {
    UG_Tensor* y = Execute(ctx, "Cumsum", {}, {x, axis}, status).at(0);
    EXPECT_TRUE(OnDevice(y));
    EXPECT_TRUE(Holds(y, {2, 2}, sums));
  }
}

TEST_F(OnADevice, EachIsChosenByItsName) {
  UG_Function* twice = Twice();
  UG_Tensor* x = F32({}, {1});
  double expected = 1;
  for (const std::string& name : Devices()) {
    x = Call(twice, Call(twice, {x}, On(name.c_str())))[0];
    EXPECT_EQ(UG_TensorDevice(x), name);
    EXPECT_TRUE(Holds(x, {}, {expected *= 4}));
  }
  EXPECT_TRUE(OnHost(Call(twice, {x}, On("/cpu:0"))[0]));
  EXPECT_TRUE(OnHost(UG_Identity(On("/cpu:0"), x, status)));
  const std::string first = Devices().at(0);
  EXPECT_EQ(UG_WithDevice(ctx, "/xla:200", status), nullptr);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "no device /xla:200; the plug-in has " + first));
}

TEST_F(OnADevice, AFunctionOfAnyImplementationFollowsItsInputsOrItsPlacement) {
  for (const char* mode : {"graphdef", "eager"}) {
    UG_SetTracingImplementation(mode, status);
    UG_Function* placed = Of(1, [](Lang l, In in) {
      const Owned<UG_Context> there(UG_WithDevice(l.c, "/xla:0", l.s));
      return Tensors{UG_Neg(there.get(), in[0], l.s)};
    });
    UG_Tensor* x = F32({2}, {1, 2});
    EXPECT_TRUE(OnHost(Call(Twice(), {x})[0]));
    EXPECT_TRUE(OnDevice(Call(Twice(), {ToDevice(x)})[0]));
    EXPECT_TRUE(OnHost(Call(Twice(), {ToDevice(x)}, On("/cpu:0"))[0]));
    EXPECT_TRUE(OnDevice(Call(placed, {x})[0]));
    EXPECT_TRUE(Holds(Call(placed, {x})[0], {2}, {-1, -2}));
  }
}

TEST_F(OnADevice, ATrainingStepCopiesInItsBatchAndNothingElse) {
  UG_Optimizer* adam = UG_NewAdam(0.1, status);
  UG_Tensor* frozen = Ones({8, 64});
  // The weights, the state of three tensors, and the batch.
  UG_Function* step = Of(4, [&](Lang l, In in) {
    const Tensors gradient = Derivative([&](Lang b, In w) {
      UG_Tensor* features = UG_MatMul(b.c, in[4], frozen, 0, 0, b.s);
      return Tensors{UG_SparseSoftmaxCrossEntropyWithLogits(
          b.c, UG_MatMul(b.c, features, w[0], 0, 0, b.s), in[5], b.s)};
    })(l, {in[0]});
    Tensors out(4);
    UG_ApplyGradients(l.c, adam, nullptr, in.data(), gradient.data(), 1, &in[1], 3, out.data(),
                      &out[1], l.s);
    return out;
  });
  Tensors state = {Ones({64, 3}), nullptr, nullptr, nullptr};
  UG_InitOptimizerState(ctx, adam, state.data(), 1, &state[1], 3, status);
  for (int i = 0; i < 3; ++i) {
    const Traffic traffic;
    state.insert(state.end(), {Ones({2, 8}), I32({2}, {0, 1})});
    state = Call(step, state);
    if (i == 0) continue;
    EXPECT_EQ(traffic.in(), 2 * 8 * 4 + 2 * 4);
    EXPECT_EQ(traffic.out(), 0);
  }
  UG_SetLearningRate(adam, 0, status);
  UG_Tensor* before = state[0];
  state.insert(state.end(), {Ones({2, 8}), I32({2}, {0, 1})});
  EXPECT_TRUE(Near(Call(step, state)[0], before, 0));
  UG_DeleteOptimizer(adam);
}

TEST_F(OnADevice, AnEagerOptimizerStepStaysThere) {
  UG_Optimizer* sgd = UG_NewSgd(0.5, status);
  UG_Tensor *w = ToDevice(F32({2}, {1, 2})), *next = nullptr;
  const Traffic traffic;
  UG_ApplyGradients(ctx, sgd, nullptr, &w, &w, 1, nullptr, 0, &next, nullptr, status);
  EXPECT_TRUE(OnDevice(next));
  EXPECT_EQ(traffic.out(), 0);
  EXPECT_TRUE(Holds(next, {2}, {0.5, 1}));
  UG_DeleteOptimizer(sgd);
}

TEST_F(OnADevice, CapturedWeightsAreCopiedOnceForAllSignatures) {
  UG_Tensor* weights = Ones({32, 32});
  UG_Function* layer =
      Of(1, [&](Lang l, In in) { return Tensors{UG_MatMul(l.c, in[0], weights, 0, 0, l.s)}; });
  const Traffic traffic;
  for (const int64_t rows : {1, 2, 2}) Call(layer, {Ones({rows, 32})});
  EXPECT_EQ(traffic.in(), (32 + 5) * 32 * 4);
}

TEST_F(OnADevice, ACapturedTensorThatIsThereIsExportedAndImported) {
  UG_Tensor *weights = ToDevice(F64({2}, {2, 3})), *x = F64({2}, {5, 7});
  UG_Function* scale = Of(1, [&](Lang l, In in) { return Tensors{l.Mul(in[0], weights)}; });
  const std::string bytes = Contents(UG_ExportFunction(scale, &x, 1, 0, nullptr, status));
  UG_Context* graph = Own(UG_ImportGraph(bytes.data(), bytes.size(), status));
  UG_Tensor* y = harness::RunGraph(ctx, graph, {"input_0"}, {x}, {"output_0"}, status)[0];
  EXPECT_TRUE(OnDevice(y));
  EXPECT_TRUE(Holds(y, {2}, {10, 21}));
}

TEST_F(OnADevice, ThreadsShareAFunction) {
  UG_Function* twice = Twice();
  UG_Tensor* x = ToDevice(F32({}, {3}));
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      const Owned<UG_Context> scope(UG_NewScope(eager, nullptr));
      for (int i = 0; i < 20; ++i) {
        UG_Tensor* y = harness::Call(scope.get(), twice, {x}, nullptr)[0];
        EXPECT_EQ(UG_ReadScalar(UG_Neg(scope.get(), y, nullptr), nullptr), -6);
      }
    });
  }
}

}  // namespace
}  // namespace ug::test
