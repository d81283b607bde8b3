// Small models with known answers, each run op by op and traced.

#include <cmath>

#include "tests/support/plugins.h"

namespace ug::test {
namespace {

// inputs: images, labels, w1, w2. outputs: loss, its gradients for w1 and w2.
void Step(UG_Context* ctx, UG_Tensor* const* in, int32_t /*num_in*/, UG_Tensor** out,
          int32_t /*num_out*/, void* /*user*/, UG_Status* s) {
  UG_Context* tape = UG_NewTape(ctx, 0, s);
  UG_Watch(tape, in[2], s);
  UG_Watch(tape, in[3], s);
  UG_Tensor* hidden = UG_Relu(tape, UG_MatMul(tape, in[0], in[2], 0, 0, s), s);
  UG_Tensor* scores = UG_MatMul(tape, hidden, in[3], 0, 0, s);
  out[0] = UG_SparseSoftmaxCrossEntropyWithLogits(tape, scores, in[1], s);
  UG_Gradient(tape, out, nullptr, 1, in + 2, 2, out + 1, s);
  UG_DeleteContext(tape);
}

class Models : public ModeTest {
 protected:
  // The output of `model`, then its gradient for each input.
  Tensors Differentiate(
      const Tensors& inputs,
      const std::function<UG_Tensor*(UG_Context*, const Tensors&, UG_Status*)>& model) {
    return Run(1 + inputs.size(), inputs, [&](UG_Context* c, const Tensors& in, UG_Status* s) {
      const Owned<UG_Context> tape(UG_NewTape(c, 0, s));
      for (UG_Tensor* input : in) UG_Watch(tape.get(), input, s);
      Tensors out(1 + in.size());
      out[0] = model(tape.get(), in, s);
      UG_Gradient(tape.get(), out.data(), nullptr, 1, in.data(), in.size(), out.data() + 1, s);
      return out;
    });
  }

  UG_Tensor* const a = F32({2, 2}, {1, 2, 3, 4});
  UG_Tensor* const b = F32({2, 2}, {.5, -1, 1, 1});
  UG_Tensor* const w1 = F32({2, 2}, {-1, 10, .5, 1});
  UG_Tensor* const w2 = F32({2, 2}, {.1, .2, .3, -.5});
  UG_Tensor* const labels = I32({2}, {1, 1});
};
UG_TEST_IN_EVERY_MODE(Models);

UG_Tensor* Multiply(UG_Context* c, const Tensors& in, UG_Status* s) {
  return UG_Mul(c, in[0], in[1], s);
}

TEST_P(Models, AddHasGradientsOfOne) {
  const Tensors out = Differentiate(
      {F32({}, {2}), F32({}, {5})},
      [](UG_Context* c, const Tensors& in, UG_Status* s) { return UG_AddV2(c, in[0], in[1], s); });
  EXPECT_TRUE(Holds(out[0], {}, {7}));
  EXPECT_TRUE(Holds(out[1], {}, {1}));
  EXPECT_TRUE(Holds(out[2], {}, {1}));
  EXPECT_NE(out[1], out[2]);
}

TEST_P(Models, MulGivesEachFactorTheOther) {
  const Tensors out = Differentiate({F32({}, {2}), F32({}, {7})}, Multiply);
  EXPECT_TRUE(Holds(out[0], {}, {14}));
  EXPECT_TRUE(Holds(out[1], {}, {7}));
  EXPECT_TRUE(Holds(out[2], {}, {2}));
}

TEST_P(Models, ScalarTimesMatrixSumsOverTheBroadcast) {
  const Tensors out = Differentiate({F32({}, {1.5}), a}, Multiply);
  EXPECT_TRUE(Holds(out[0], {2, 2}, {1.5, 3, 4.5, 6}));
  EXPECT_TRUE(Holds(out[1], {}, {10}));
  EXPECT_TRUE(Holds(out[2], {2, 2}, {1.5, 1.5, 1.5, 1.5}));
}

TEST_P(Models, MatMulWithEachTranspose) {
  const struct {
    int transpose_a, transpose_b;
    Values product, da, db;
  } cases[] = {
      {0, 0, {2.5, 1, 5.5, 1}, {-.5, 2, -.5, 2}, {4, 4, 6, 6}},
      {1, 0, {3.5, 2, 5, 2}, {-.5, -.5, 2, 2}, {3, 3, 7, 7}},
      {0, 1, {-1.5, 3, -2.5, 7}, {1.5, 0, 1.5, 0}, {4, 6, 4, 6}},
      {1, 1, {-2.5, 4, -3, 6}, {1.5, 1.5, 0, 0}, {3, 7, 3, 7}},
  };
  for (const auto& expected : cases) {
    const Tensors out = Differentiate({a, b}, [&](UG_Context* c, const Tensors& in, UG_Status* s) {
      return UG_MatMul(c, in[0], in[1], expected.transpose_a, expected.transpose_b, s);
    });
    EXPECT_TRUE(Holds(out[0], {2, 2}, expected.product));
    EXPECT_TRUE(Holds(out[1], {2, 2}, expected.da));
    EXPECT_TRUE(Holds(out[2], {2, 2}, expected.db));
  }
}

TEST_P(Models, ReluHasNoSlopeAtOrBelowZero) {
  const Tensors out = Differentiate(
      {F32({3}, {-1, 0, 2})},
      [](UG_Context* c, const Tensors& in, UG_Status* s) { return UG_Relu(c, in[0], s); });
  EXPECT_TRUE(Holds(out[1], {3}, {0, 0, 1}));
}

TEST_P(Models, CrossEntropyGivesSoftmaxMinusOneHotAndNothingForLabels) {
  const Tensors out =
      Differentiate({a, labels}, [](UG_Context* c, const Tensors& in, UG_Status* s) {
        return UG_SparseSoftmaxCrossEntropyWithLogits(c, in[0], in[1], s);
      });
  const double p = 1 / (1 + std::exp(1.0));
  EXPECT_TRUE(Holds(out[1], {2, 2}, {p, -p, p, -p}));
  EXPECT_EQ(out[2], nullptr);
}

TEST_P(Models, TwoLayerNetAsAStep) {
  const Tensors out =
      Call(Own(UG_NewFunction("step", Step, 3, nullptr, nullptr, status)), {a, labels, w1, w2});
  EXPECT_TRUE(Holds(out[0], {2}, {9.6, 27.2}, 1e-4));
  EXPECT_TRUE(Holds(out[1], {2, 2}, {0, 3.2, 0, 4.8}, 1e-4));
  EXPECT_TRUE(Holds(out[2], {2, 2}, {0, 0, 46, -46}, 1e-4));
}

TEST_P(Models, TwoLayerNetWithAPersistentTapeAskedTwice) {
  const Tensors out =
      Run(5, {a, labels, w1, w2}, [](UG_Context* c, const Tensors& in, UG_Status* s) {
        const Owned<UG_Context> tape(UG_NewTape(c, UG_TAPE_PERSISTENT, s));
        UG_Context* t = tape.get();
        UG_Watch(t, in[2], s);
        UG_Watch(t, in[3], s);
        Tensors results(5);
        results[0] =
            UG_MatMul(t, UG_Relu(t, UG_MatMul(t, in[0], in[2], 0, 0, s), s), in[3], 0, 0, s);
        UG_Tensor* loss = UG_SparseSoftmaxCrossEntropyWithLogits(t, results[0], in[1], s);
        for (const int first : {1, 3})
          UG_Gradient(t, &loss, nullptr, 1, &in[2], 2, &results[first], s);
        return results;
      });
  EXPECT_TRUE(Holds(out[0], {2, 2}, {3.6, -6, 10.2, -17}));
  for (const int first : {1, 3}) {
    EXPECT_TRUE(Holds(out[first], {2, 2}, {0, 3.2, 0, 4.8}, 1e-4));
    EXPECT_TRUE(Holds(out[first + 1], {2, 2}, {0, 0, 46, -46}, 1e-4));
  }
}

}  // namespace
}  // namespace ug::test
