#include <cmath>
#include <memory>

#include "tests/harness/graphs.h"
#include "tests/support/plugins.h"

namespace ug::test {
namespace {

class Training : public ModeTest {
 protected:
  ~Training() override { UG_DeleteOptimizer(optimizer_); }

  UG_Optimizer* Use(UG_Optimizer* optimizer) {
    UG_DeleteOptimizer(std::exchange(optimizer_, optimizer));
    return optimizer;
  }

  // The parameters, then their first state.
  Tensors Start(Tensors tensors) {
    const int n = static_cast<int>(tensors.size());
    const int size = UG_OptimizerStateSize(optimizer_, n);
    tensors.resize(n + size);
    UG_InitOptimizerState(ctx, optimizer_, tensors.data(), n, tensors.data() + n, size, status);
    return tensors;
  }

  Tensors Apply(UG_Context* c, const Tensors& carried, const Tensors& gradients, UG_Status* s,
                UG_Tensor* rate = nullptr) {
    const int n = static_cast<int>(gradients.size());
    Tensors next(carried.size());
    UG_ApplyGradients(c, optimizer_, rate, carried.data(), gradients.data(), n, carried.data() + n,
                      static_cast<int>(carried.size()) - n, next.data(), next.data() + n, s);
    return next;
  }

  // Five steps down sum(w sin w) from w = [1, -2, 0.5], beside a parameter 3 with a NULL gradient.
  void ExpectDescent(const Values& w, double unused) {
    for (const UG_DataType dtype : {UG_FLOAT32, UG_FLOAT64}) {
      Tensors carried = Start({Make({dtype, {3}, {1, -2, 0.5}}), Make({dtype, {}, {3}})});
      UG_Function* step = Function(
          static_cast<int>(carried.size()), [&](UG_Context* c, const Tensors& in, UG_Status* s) {
            UG_Tensor* slope =
                UG_AddV2(c, UG_Sin(c, in[0], s), UG_Mul(c, in[0], UG_Cos(c, in[0], s), s), s);
            return Apply(c, in, {slope, nullptr}, s);
          });
      for (int i = 0; i < 5; ++i) carried = Call(step, carried);
      EXPECT_TRUE(Holds(carried[0], {3}, w));
      EXPECT_TRUE(Holds(carried[1], {}, {unused}));
    }
  }

 private:
  UG_Optimizer* optimizer_ = nullptr;
};
UG_TEST_IN_EVERY_MODE(Training);

// The numbers in the next two tests are those of torch.optim in float64.
TEST_P(Training, SgdMatchesPyTorch) {
  UG_Optimizer* sgd = Use(UG_NewSgd(0.1, status));
  ExpectDescent({0.40955425336106027, -1.9352839202207257, 0.1726899386738428}, 3);
  UG_SetMomentum(sgd, 0.9, 0, status);
  ExpectDescent({-0.39085557134286647, -1.822224196844496, -0.26889617733505367}, 3);
  UG_SetMomentum(sgd, 0.8, 1, status);
  UG_SetWeightDecay(sgd, 0.05, status);
  ExpectDescent({-0.21842537702721432, -1.4055744522011009, -0.12988240407207877},
                2.7904564533514526);
}

TEST_P(Training, AdamAndAdamWMatchPyTorch) {
  UG_Optimizer* adam = Use(UG_NewAdam(7, status));
  UG_SetLearningRate(adam, 0.1, status);
  ExpectDescent({0.503049726619494, -1.5354848968662944, 0.025150642119004113}, 3);
  UG_SetAdamBetas(adam, 0.5, 0.9, status);
  UG_SetAdamEpsilon(adam, 0.01, status);
  UG_SetWeightDecay(adam, 0.05, status);
  ExpectDescent({0.5164593198146159, -1.4682639530165054, 0.07037275580569921}, 2.538858343560336);
  Use(UG_NewAdamW(0.1, status));
  ExpectDescent({0.4991139568655873, -1.5267345650423672, 0.02385753561610446}, 2.9850299700149967);
}

TEST_P(Training, AScheduleDoesNotRetrace) {
  Use(UG_NewSgd(100, status));
  int runs = 0;
  UG_Function* step = Function(1, [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    ++runs;
    return Apply(c, {in[0]}, {in[0]}, s, in[1]);
  });
  UG_Tensor* w = F64({2}, {8, 16});
  for (const double rate : {0.5, 0.25}) w = Call(step, {w, F32({}, {rate})})[0];
  EXPECT_TRUE(Holds(w, {2}, {3, 6}));
  EXPECT_EQ(runs, traced() ? 1 : 2);
}

TEST_P(Training, ASetterReachesAStepThatHasBeenTraced) {
  const auto follows = [&](const std::vector<std::function<void()>>& changes) {
    Tensors carried = Start({F64({2}, {8, -16})});
    int runs = 0;
    UG_Function* step = Function(static_cast<int>(carried.size()),
                                 [&](UG_Context* c, const Tensors& in, UG_Status* s) {
                                   ++runs;
                                   return Apply(c, in, {in[0]}, s);
                                 });
    carried = Call(step, carried);
    for (const auto& change : changes) {
      const Values unchanged = Read(Call(step, carried)[0]).values;
      change();
      const Tensors expected = Apply(ctx, carried, {carried[0]}, status);
      carried = Call(step, carried);
      EXPECT_TRUE(Near(carried[0], expected[0], 1e-14)) << &change - changes.data();
      EXPECT_NE(Read(carried[0]).values, unchanged);
    }
    if (traced()) {
      EXPECT_EQ(runs, 1);
    }
  };
  UG_Optimizer* it = Use(UG_NewSgd(0.5, status));
  const auto rate = [&] { UG_SetLearningRate(it, 0.125, status); };
  const auto decay = [&] { UG_SetWeightDecay(it, 0.25, status); };
  follows({rate, decay});
  UG_SetMomentum(it, 0.9, 0, status);
  follows(
      {[&] { UG_SetMomentum(it, 0.5, 0, status); }, [&] { UG_SetMomentum(it, 0.5, 1, status); }});
  for (const auto make : {UG_NewAdam, UG_NewAdamW}) {
    it = Use(make(0.5, status));
    follows({rate, decay, [&] { UG_SetAdamBetas(it, 0.5, 0.6, status); },
             [&] { UG_SetAdamEpsilon(it, 1, status); }});
  }
}

TEST_P(Training, AStepWithoutVelocitiesFailsOnceThereIsMomentum) {
  UG_Optimizer* sgd = Use(UG_NewSgd(0.5, status));
  UG_Function* step = Function(
      1, [&](UG_Context* c, const Tensors& in, UG_Status* s) { return Apply(c, in, in, s); });
  EXPECT_TRUE(Holds(Call(step, {F64({}, {8})})[0], {}, {4}));
  UG_SetMomentum(sgd, 0.9, 0, status);
  Call(step, {F64({}, {8})});
  EXPECT_TRUE(traced() ? Failed(UG_FAILED_PRECONDITION, "the momentum is now 0.9")
                       : Failed(UG_INVALID_ARGUMENT, "state_size is 0"));
}

TEST_P(Training, AnExportedStepHoldsTheHyperparametersOfThatTime) {
  UG_Optimizer* sgd = Use(UG_NewSgd(0.5, status));
  UG_Function* step = Function(
      1, [&](UG_Context* c, const Tensors& in, UG_Status* s) { return Apply(c, in, in, s); });
  UG_Tensor* w = F64({}, {8});
  Call(step, {w});
  UG_SetLearningRate(sgd, 0.25, status);
  const std::string graph = harness::Contents(UG_ExportFunction(step, &w, 1, 0, nullptr, status));
  UG_SetLearningRate(sgd, 1, status);
  EXPECT_TRUE(Holds(harness::RunExport(ctx, graph, {w}, {true}, status)[0], {}, {6}));
}

TEST_P(Training, WithoutDecayAnInfiniteParameterStaysSo) {
  Use(UG_NewAdam(0.5, status));
  EXPECT_TRUE(
      Holds(Apply(ctx, Start({F32({}, {-INFINITY})}), {nullptr}, status)[0], {}, {-INFINITY}));
}

TEST_P(Training, DecayingMomentsReachZeroButNanStays) {
  UG_SetAdamBetas(Use(UG_NewAdam(1e-3, status)), 0.9, 0.9, status);
  Tensors carried = Apply(ctx, Start({F32({2}, {1, 1})}), {F32({2}, {1e-15, NAN})}, status);
  for (int i = 0; i < 400; ++i) carried = Apply(ctx, carried, {nullptr}, status);
  EXPECT_TRUE(Holds(carried[1], {}, {401}));
  EXPECT_TRUE(Holds(carried[2], {2}, {0, NAN}, 0));
  EXPECT_TRUE(Holds(carried[3], {2}, {0, NAN}, 0));
}

TEST_P(Training, ATapeDifferentiatesThroughAStep) {
  UG_SetMomentum(Use(UG_NewSgd(1, status)), 0.5, 0, status);
  const Tensors start = Start({F64({}, {4})});
  const Model step = [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    return Apply(c, start, {start[0]}, s, in[0]);
  };
  EXPECT_TRUE(
      Holds(Run(1, {F64({}, {0.1}), F64({}, {1})}, harness::GradientOf(step, 1))[0], {}, {-4}));
}

TEST_P(Training, AMomentOfZeroStillHasASlope) {
  UG_SetMomentum(Use(UG_NewSgd(1, status)), 0.5, 0, status);
  const Tensors start = Start({F64({2}, {4, 4})});
  const Model two_steps = [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    return Apply(c, Apply(c, start, in, s), {nullptr}, s);
  };
  const Tensors inputs = {F64({2}, {0, 1}), F64({2}, {1, 1})};
  EXPECT_TRUE(Holds(Run(1, inputs, harness::GradientOf(two_steps, 1))[0], {2}, {-1.5, -1.5}));
}

TEST_P(Training, RefusesBadOperandsAndSettings) {
  UG_Optimizer* adam = Use(UG_NewAdam(0.1, status));
  UG_Tensor* w = F32({2}, {1, 2});
  const Tensors carried = Start({w});
  EXPECT_EQ(Apply(ctx, carried, {F32({1}, {1})}, status)[0], nullptr);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "gradients[0] is float32[1], but must be float32[2]"));
  Apply(ctx, {w, carried[1], w, F64({2}, {0, 0})}, {w}, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "state[2] is float64[2]"));
  Apply(ctx, {w}, {w}, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "state_size is 0, but the state for 1 parameters has 3"));
  Apply(ctx, carried, {w}, status, w);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "the learning rate is float32[2]"));
  Start({I32({}, {1})});
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "parameters[0] is int32"));
  UG_SetMomentum(adam, 0.9, 0, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "does not apply to Adam"));
  UG_SetAdamBetas(adam, 0.9, 1, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "beta2 is 1"));
  EXPECT_EQ(UG_NewSgd(NAN, status), nullptr);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "learning_rate is nan"));
  EXPECT_EQ(UG_OptimizerStateSize(nullptr, 1), -1);
}

void ExpectMoments(const Array& draws, double mean, double variance, bool uniform) {
  const auto count = static_cast<double>(draws.values.size());
  double sum = 0;
  double squares = 0;
  double reach = 0;
  for (const double draw : draws.values) {
    sum += draw;
    squares += (draw - mean) * (draw - mean);
    reach = std::max(reach, std::abs(draw - mean));
  }
  EXPECT_NEAR(sum / count, mean, 4 * std::sqrt(variance / count));
  EXPECT_NEAR(squares / count / variance, 1, 4 * std::sqrt(2 / count));
  EXPECT_EQ(reach <= 1.0001 * std::sqrt(3 * variance), uniform);
}

TEST_P(Training, InitialisersHaveTheirStatedMoments) {
  const int64_t dims[] = {3, 3, 20, 50};  // fan_in is 180 and fan_out 450.
  const Tensors w = Run(6, {}, [&](UG_Context* c, const Tensors& /*in*/, UG_Status* s) {
    return Tensors{UG_InitGlorotUniform(c, UG_FLOAT32, dims, 4, 1, s),
                   UG_InitGlorotNormal(c, UG_FLOAT64, dims, 4, 2, s),
                   UG_InitHeUniform(c, UG_FLOAT64, dims, 4, 3, s),
                   UG_InitHeNormal(c, UG_FLOAT32, dims, 4, 4, s),
                   UG_InitUniform(c, UG_FLOAT32, dims, 4, 1, 7, 5, s),
                   UG_InitNormal(c, UG_FLOAT32, dims, 4, -2, 0.5, 6, s)};
  });
  ASSERT_TRUE(Ok());
  ExpectMoments(Read(w[0]), 0, 2.0 / 630, true);
  ExpectMoments(Read(w[1]), 0, 2.0 / 630, false);
  ExpectMoments(Read(w[2]), 0, 2.0 / 180, true);
  ExpectMoments(Read(w[3]), 0, 2.0 / 180, false);
  ExpectMoments(Read(w[4]), 4, 3, true);
  ExpectMoments(Read(w[5]), -2, 0.25, false);
  // XLA rounds once where it scales and shifts the same draws.
  const double rounding = std::string(GetParam()) == "mlir" ? 0x1p-26 : 0;
  EXPECT_TRUE(Near(w[0], UG_InitGlorotUniform(ctx, UG_FLOAT32, dims, 4, 1, status), rounding));
  EXPECT_FALSE(Near(w[0], UG_InitGlorotUniform(ctx, UG_FLOAT32, dims, 4, 2, status)));
}

TEST_P(Training, InitialisersTakeEmptyShapesAndRefuseBadArguments) {
  const int64_t dims[] = {0, 3};
  EXPECT_TRUE(Holds(UG_InitHeNormal(ctx, UG_FLOAT32, dims, 2, 0, status), {0, 3}, {}));
  EXPECT_TRUE(Holds(UG_InitUniform(ctx, UG_FLOAT32, nullptr, 0, 2, 2, 0, status), {}, {2}));
  UG_InitHeNormal(ctx, UG_INT32, dims, 2, 0, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "int32"));
  UG_InitUniform(ctx, UG_FLOAT32, dims, 2, 1, 0, 0, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "[1, 0]"));
  UG_InitNormal(ctx, UG_FLOAT32, dims, 2, 0, -1, 0, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "stddev is -1"));
}

}  // namespace
}  // namespace ug::test
