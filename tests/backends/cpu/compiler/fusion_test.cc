// What shares a loop in a plan, and what a loop may not change.

#include <sstream>

#include "tests/support/fixture.h"

namespace ug::test {
namespace {

using Lines = std::vector<std::string>;

class Fusion : public ApiTest {
 protected:
  UG_Tensor* Ones(const Sizes& shape) { return Make(harness::Filled(UG_FLOAT32, shape, 1)); }

  std::string Describe(int num_outputs, const Tensors& inputs, Model model) {
    UG_Buffer* buffer = UG_DescribePlan(ctx, Function(num_outputs, std::move(model)), inputs.data(),
                                        static_cast<int>(inputs.size()), status);
    std::string text = buffer != nullptr ? UG_BufferData(buffer) : "";
    UG_DeleteBuffer(buffer);
    return text;
  }

  // The name of each instruction: "Fused" for a loop of several ops.
  Lines Plan(int num_outputs, const Tensors& inputs, Model model) {
    std::istringstream text(Describe(num_outputs, inputs, std::move(model)));
    Lines names;
    for (std::string line; std::getline(text, line);) {
      const size_t at = line.find(" = ");
      if (at == std::string::npos) continue;
      names.push_back(line.substr(at + 3, line.find_first_of(" (", at + 3) - at - 3));
    }
    return names;
  }

  // The plan of the model's one result and its gradient for input 0, with the last input as seed.
  Lines PlanWithGradient(const Tensors& inputs, const Model& model) {
    return Plan(2, inputs, [&](UG_Context* c, const Tensors& in, UG_Status* s) {
      const Owned<UG_Context> tape(UG_NewTape(c, 0, s));
      UG_Watch(tape.get(), in[0], s);
      Tensors out = {model(tape.get(), in, s)[0], nullptr};
      UG_Gradient(tape.get(), out.data(), &in.back(), 1, in.data(), 1, &out[1], s);
      return out;
    });
  }
};

constexpr int64_t kFirst[] = {0}, kLast[] = {-1};

TEST_F(Fusion, ComputesALossAndItsGradientInOnePass) {
  const auto loss = [](UG_Context* c, const Tensors& in, UG_Status* s) {
    return Tensors{UG_Sum(c, UG_Mul(c, in[0], UG_Tanh(c, in[0], s), s), kFirst, 1, 0, s)};
  };
  EXPECT_EQ(PlanWithGradient({Ones({5000}), Ones({})}, loss), Lines{"Fused"});
}

TEST_F(Fusion, TakesASlopeInTheForwardLoopBesideItsFunction) {
  UG_Function* below_nine = Function(1, [](UG_Context* c, const Tensors& in, UG_Status* s) {
    return Tensors{UG_Less(c, in[0], UG_NewScalar(c, UG_INT32, 9, s), s)};
  });
  UG_Function* step = Function(2, [](UG_Context* c, const Tensors& in, UG_Status* s) {
    return Tensors{UG_AddV2(c, in[0], UG_NewScalar(c, UG_INT32, 1, s), s),
                   UG_Tanh(c, UG_Neg(c, in[1], s), s)};
  });
  const Model loop = [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    Tensors variables = {UG_NewScalar(c, UG_INT32, 0, s), in[0]}, out(2);
    UG_While(c, below_nine, step, variables.data(), 2, out.data(), nullptr, s);
    return Tensors{out[1]};
  };
  const std::string plan = Describe(1, {Ones({2000}), Ones({2000})}, harness::GradientOf(loop, 1));
  EXPECT_NE(plan.find("Tanh, _TanhSlope"), std::string::npos) << plan;
}

TEST_F(Fusion, NormalisesRowsAndDifferentiatesInOnePass) {
  const auto norm = [](UG_Context* c, const Tensors& in, UG_Status* s) {
    return Execute(c, "LayerNorm", {}, {in[0], in[1], in[1]}, s);
  };
  EXPECT_EQ(PlanWithGradient({Ones({40, 30, 33}), Ones({33}), Ones({40, 30, 33})}, norm),
            Lines{"Fused"});
}

TEST_F(Fusion, UpdatesAParameterAndItsMomentsInOnePass) {
  const auto adam = [](UG_Context* c, const Tensors& in, UG_Status* s) {
    const auto decayed = [&](UG_Tensor* old, UG_Tensor* fresh) {
      return UG_AddV2(c, old, UG_Mul(c, in[4], UG_Sub(c, fresh, old, s), s), s);
    };
    UG_Tensor* mean = decayed(in[1], in[3]);
    UG_Tensor* square = decayed(in[2], UG_Square(c, in[3], s));
    return Tensors{UG_Sub(c, in[0], UG_RealDiv(c, mean, UG_Sqrt(c, square, s), s), s), mean,
                   square};
  };
  const Sizes shape = {30, 70};
  EXPECT_EQ(Plan(3, {Ones(shape), Ones(shape), Ones(shape), Ones(shape), Ones({})}, adam),
            Lines{"Fused"});
}

TEST_F(Fusion, ReadsThroughViewsAndAddsTheirGradientsInPlace) {
  const auto loss = [](UG_Context* c, const Tensors& in, UG_Status* s) {
    const auto from = [&](int64_t begin) {
      return UG_Slice(c, in[0], &begin, 1, Sizes{2999}.data(), 1, s);
    };
    UG_Tensor* earlier = from(0);
    return Tensors{UG_Sum(c, UG_Mul(c, earlier, UG_Sin(c, from(1), s), s), kFirst, 1, 0, s)};
  };
  EXPECT_EQ(PlanWithGradient({Ones({3000}), Ones({})}, loss),
            (Lines{"Fused", "AddToSlice", "AddToSlice"}));
}

TEST_F(Fusion, DoesNotRepeatWorkAlongABroadcast) {
  const auto model = [](UG_Context* c, const Tensors& in, UG_Status* s) {
    return Tensors{UG_Neg(c, UG_Mul(c, in[0], UG_Exp(c, in[1], s), s), s)};
  };
  EXPECT_EQ(Plan(1, {Ones({50, 20}), Ones({20})}, model), (Lines{"Exp", "Fused"}));
}

TEST_F(Fusion, SplitsALoopThatAnotherOpInterrupts) {
  const auto model = [](UG_Context* c, const Tensors& in, UG_Status* s) {
    UG_Tensor* before = UG_Sin(c, UG_Exp(c, in[0], s), s);
    return Tensors{UG_Neg(c, UG_Mul(c, before, UG_Softmax(c, before, s), s), s)};
  };
  EXPECT_EQ(Plan(1, {Ones({5, 8})}, model), (Lines{"Fused", "Softmax", "Fused"}));
}

TEST_F(Fusion, RecomputesACheapValueInsteadOfStoringIt) {
  const auto model = [](UG_Context* c, const Tensors& in, UG_Status* s) {
    UG_Tensor* cheap = UG_Square(c, UG_Neg(c, in[0], s), s);
    UG_Tensor* gate = UG_Softmax(c, UG_Sin(c, cheap, s), s);
    return Tensors{UG_Mul(c, UG_Sub(c, gate, in[0], s), cheap, s)};
  };
  const std::string plan = Describe(1, {Ones({50, 80})}, model);
  EXPECT_NE(plan.find("Fused(Neg, Square, Sub, Mul)"), std::string::npos) << plan;
  const Tensors x = {Make(harness::Filled(UG_FLOAT32, {50, 80}, 3))};
  EXPECT_TRUE(Near(Run(1, x, model)[0], model(ctx, x, status)[0], 0));
}

TEST_F(Fusion, CutsALongChainIntoLoops) {
  constexpr int kLinks = 5000;
  const auto chain = [](UG_Context* c, const Tensors& in, UG_Status* s) {
    UG_Tensor* sum = in[0];
    for (int i = 0; i < kLinks; ++i) sum = UG_AddV2(c, sum, in[0], s);
    return Tensors{sum};
  };
  const size_t loops = Plan(1, {Ones({2})}, chain).size();
  EXPECT_GT(loops, 1);
  EXPECT_LT(loops, kLinks / 50);
  EXPECT_TRUE(Holds(Run(1, {F32({2}, {1, 2})}, chain)[0], {2}, {kLinks + 1, 2 * kLinks + 2}));
}

TEST_F(Fusion, NamesTheOpThatFails) {
  for (const bool alone : {true, false}) {
    Run(1, {I32({2, 2}, {1, 2, 0, 4})}, [&](UG_Context* c, const Tensors& in, UG_Status* s) {
      UG_Tensor* quotient = UG_FloorDiv(c, in[0], in[0], s);
      return Tensors{alone ? quotient : UG_Sum(c, quotient, kLast, 1, 0, s)};
    });
    EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "FloorDiv: integer division by zero"));
  }
}

TEST_F(Fusion, LeavesTheCallersTensorsAsTheyWere) {
  UG_Tensor* x = F32({3}, {1, 2, 3});
  const Tensors out = Run(1, {x}, [](UG_Context* c, const Tensors& in, UG_Status* s) {
    return Tensors{UG_Neg(c, UG_Square(c, in[0], s), s)};
  });
  EXPECT_TRUE(Holds(out[0], {3}, {-1, -4, -9}));
  EXPECT_TRUE(Holds(x, {3}, {1, 2, 3}));
}

}  // namespace
}  // namespace ug::test
