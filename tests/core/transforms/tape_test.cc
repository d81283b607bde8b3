#include <malloc.h>

#include "tests/support/plugins.h"
#include "tests/support/stride.h"

namespace ug::test {
namespace {

class Tapes : public ModeTest {
 protected:
  using Taped = std::function<Tensors(UG_Context* tape, const Tensors& in, UG_Status* s)>;

  // Runs `model` under a tape that watches every input.
  Tensors Watching(int num_outputs, const Tensors& inputs, const Taped& model, uint32_t flags = 0) {
    return Run(num_outputs, inputs, [&](UG_Context* c, const Tensors& in, UG_Status* s) {
      const Owned<UG_Context> tape(UG_NewTape(c, flags, s));
      for (UG_Tensor* input : in) UG_Watch(tape.get(), input, s);
      return model(tape.get(), in, s);
    });
  }

  static Tensors Gradient(UG_Context* tape, const Tensors& targets, const Tensors& sources,
                          UG_Status* s, const Tensors& seeds = {}) {
    Tensors gradients(sources.size());
    UG_Gradient(tape, targets.data(), seeds.empty() ? nullptr : seeds.data(), targets.size(),
                sources.data(), sources.size(), gradients.data(), s);
    return gradients;
  }

  UG_Tensor* const x = F64({}, {3});
  UG_Tensor* const y = F64({}, {5});
};
UG_TEST_IN_EVERY_MODE(Tapes);

TEST_P(Tapes, SumsSeveralTargetsWithTheirSeeds) {
  const Tensors out = Watching(2, {x, y}, [](UG_Context* t, const Tensors& in, UG_Status* s) {
    return Gradient(t, {UG_Mul(t, in[0], in[1], s), UG_Square(t, in[0], s)}, in, s,
                    {UG_NewScalar(t, UG_FLOAT64, 10, s), nullptr});
  });
  EXPECT_TRUE(Holds(out[0], {}, {56}));
  EXPECT_TRUE(Holds(out[1], {}, {30}));
}

TEST_P(Tapes, TellWhichFloatsTheyAreRecording) {
  Watching(1, {x, I32({}, {1})}, [](UG_Context* t, const Tensors& in, UG_Status* s) {
    const Owned<UG_Context> inner(UG_NewTape(t, 0, s));
    const Owned<UG_Context> placed(UG_WithDevice(inner.get(), "/cpu:0", s));
    UG_Tensor* square = UG_Square(t, in[0], s);
    EXPECT_EQ(UG_IsTracked(placed.get(), square), 1);
    EXPECT_EQ(UG_IsTracked(t, in[1]), 0);
    EXPECT_EQ(UG_IsTracked(t, UG_StopGradient(t, square, s)), 0);
    Tensors gradients = Gradient(t, {square}, {in[0]}, s);
    EXPECT_EQ(UG_IsTracked(placed.get(), square), 0);
    return gradients;
  });
  const Owned<UG_Context> tape(UG_NewTape(ctx, 0, status));
  UG_Watch(tape.get(), x, status);
  EXPECT_EQ(UG_IsTracked(ctx, x), 0);
}

TEST_P(Tapes, ATargetOrAnInnerTensorMayBeASource) {
  const Tensors out = Watching(3, {x}, [](UG_Context* t, const Tensors& in, UG_Status* s) {
    UG_Tensor* square = UG_Square(t, in[0], s);
    UG_Tensor* fourth = UG_Square(t, square, s);
    return Gradient(t, {fourth, square}, {fourth, square, in[0]}, s);
  });
  EXPECT_TRUE(Holds(out[0], {}, {1}));
  EXPECT_TRUE(Holds(out[1], {}, {19}));
  EXPECT_TRUE(Holds(out[2], {}, {114}));
}

TEST_P(Tapes, UnconnectedAndUnwatchedSourcesGetNullOrZeros) {
  const auto model = [](UG_Context* t, const Tensors& in, UG_Status* s) {
    UG_Tensor* unwatched = UG_NewScalar(t, UG_FLOAT64, 2, s);
    return Gradient(t, {UG_Mul(t, in[0], unwatched, s)}, {in[1], unwatched}, s);
  };
  const Tensors inputs = {x, F64({2}, {1, 2})};
  EXPECT_EQ(Watching(2, inputs, model), Tensors(2));
  const Tensors zeros = Watching(2, inputs, model, UG_TAPE_ZERO_GRADIENTS);
  EXPECT_TRUE(Holds(zeros[0], {2}, {0, 0}));
  EXPECT_TRUE(Holds(zeros[1], {}, {0}));
}

TEST_P(Tapes, OneThatIsNotPersistentAnswersOnce) {
  Watching(1, {x}, [](UG_Context* t, const Tensors& in, UG_Status* s) {
    UG_Tensor* square = UG_Square(t, in[0], s);
    Gradient(t, {square}, in, s);
    return Gradient(t, {square}, in, s);
  });
  EXPECT_TRUE(Failed(UG_FAILED_PRECONDITION, "not persistent"));
}

TEST_P(Tapes, RefuseASeedOfAnotherShapeOrDtype) {
  for (UG_Tensor* seed : {F64({2}, {1, 1}), F32({}, {1})}) {
    Watching(1, {x, seed}, [](UG_Context* t, const Tensors& in, UG_Status* s) {
      return Gradient(t, {UG_Square(t, in[0], s)}, {in[0]}, s, {in[1]});
    });
    EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "seed 0 is"));
  }
}

TEST_P(Tapes, NestToAnyOrder) {
  Model model = [](UG_Context* c, const Tensors& in, UG_Status* s) {
    return Tensors{UG_Mul(c, UG_Square(c, UG_Square(c, in[0], s), s), in[0], s)};
  };
  for (const double derivative : {5 * 81, 20 * 27, 60 * 9, 120 * 3, 120}) {
    model = [model](UG_Context* c, const Tensors& in, UG_Status* s) {
      const Owned<UG_Context> tape(UG_NewTape(c, 0, s));
      UG_Watch(tape.get(), in[0], s);
      return Gradient(tape.get(), model(tape.get(), in, s), in, s);
    };
    EXPECT_TRUE(Holds(Run(1, {x}, model)[0], {}, {derivative}));
  }
}

TEST_P(Tapes, OneTensorPassedTwiceIsTwoInputs) {
  const Tensors out = Run(1, {x, x}, [](UG_Context* c, const Tensors& in, UG_Status* s) {
    const Owned<UG_Context> tape(UG_NewTape(c, 0, s));
    UG_Watch(tape.get(), in[0], s);
    return Gradient(tape.get(), {UG_Mul(tape.get(), in[0], in[1], s)}, {in[0]}, s);
  });
  EXPECT_TRUE(Holds(out[0], {}, {3}));
}

TEST_P(Tapes, DifferentiateThroughNestedCallsAndTheirCaptures) {
  UG_Function* inner = Function(1, [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    return Tensors{UG_Mul(c, in[0], y, s)};
  });
  UG_Function* outer = Function(1, [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    return harness::Call(c, inner, harness::Call(c, inner, in, s), s);
  });
  EXPECT_TRUE(Holds(Call(outer, {x})[0], {}, {75}));
  UG_Context* tape = Own(UG_NewTape(ctx, 0, status));
  UG_Watch(tape, x, status);
  UG_Watch(tape, y, status);
  const Tensors gradients = Gradient(tape, Call(outer, {x}, tape), {x, y}, status);
  EXPECT_TRUE(Holds(gradients[0], {}, {25}));
  EXPECT_TRUE(Holds(gradients[1], {}, {30}));
}

TEST_P(Tapes, OneInsideAFunctionMayWatchACapturedTensor) {
  const Tensors out = Run(1, {x}, [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    const Owned<UG_Context> tape(UG_NewTape(c, 0, s));
    UG_Watch(tape.get(), y, s);
    return Gradient(tape.get(), {UG_Mul(tape.get(), in[0], UG_Square(tape.get(), y, s), s)}, {y},
                    s);
  });
  EXPECT_TRUE(Holds(out[0], {}, {30}));
}

TEST_P(Tapes, AnOutputThatIsAnInputHasItsOwnIdentity) {
  UG_Function* twice = Function(2, [](UG_Context*, const Tensors& in, UG_Status*) {
    return Tensors{in[0], in[0]};
  });
  UG_Context* tape = Own(UG_NewTape(ctx, 0, status));
  UG_Watch(tape, x, status);
  const Tensors copies = Call(twice, {x}, tape);
  const Tensors gradients =
      Gradient(tape, {UG_Square(tape, copies[0], status)}, {x, copies[0], copies[1]}, status);
  EXPECT_TRUE(Holds(gradients[0], {}, {6}));
  EXPECT_TRUE(Holds(gradients[1], {}, {6}));
  EXPECT_EQ(gradients[2], nullptr);
  EXPECT_EQ(UG_TensorData(Call(twice, {x})[1], status), UG_TensorData(x, status));
}

TEST_P(Tapes, AScopeOverATapeOwnsTheGradients) {
  UG_Context* tape = Own(UG_NewTape(eager, 0, status));
  UG_Context* scope = Own(UG_NewScope(tape, status));
  UG_Watch(scope, x, status);
  EXPECT_TRUE(Holds(Gradient(scope, {UG_Square(scope, x, status)}, {x}, status)[0], {}, {6}));
}

using LongTape = ApiTest;

TEST_F(LongTape, OfAMillionOpsDifferentiatesAndFrees) {
  constexpr int kOps = 1'000'000 / kStride / kStride;
  UG_Tensor* x = F64({}, {2});
  UG_Context* tape = Own(UG_NewTape(eager, UG_TAPE_PERSISTENT, status));
  UG_Watch(tape, x, status);
  UG_Tensor* sum = UG_RetainTensor(x);
  for (int i = 0; i < kOps; ++i)
    UG_ReleaseTensor(std::exchange(sum, UG_AddV2(tape, sum, x, status)));
  UG_Tensor* gradient = nullptr;
  UG_Gradient(tape, &sum, nullptr, 1, &x, 1, &gradient, status);
  EXPECT_TRUE(Holds(gradient, {}, {kOps + 1}));
  UG_ReleaseTensor(gradient);
  UG_ReleaseTensor(sum);
}

TEST_F(LongTape, KeepsOnlyWhatItsRulesRead) {
  constexpr int64_t kSize = 1 << 18;
  const auto heap = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  UG_Tensor* x = Make(harness::Filled(UG_FLOAT32, {kSize}, 1));
  UG_Context* tape = Own(UG_NewTape(eager, 0, status));
  UG_Watch(tape, x, status);
  const size_t before = heap();
  UG_Tensor* sum = UG_RetainTensor(x);
  for (int i = 0; i < 100; ++i)
    UG_ReleaseTensor(std::exchange(sum, UG_AddV2(tape, sum, x, status)));
  EXPECT_LT(heap(), before + 5 * kSize * sizeof(float));
  UG_ReleaseTensor(sum);
}

}  // namespace
}  // namespace ug::test
