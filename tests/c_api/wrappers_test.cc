// The typed wrappers: how each form of C argument reaches the op, and how a bad one is refused.

#include "tests/support/fixture.h"

namespace ug::test {
namespace {

class Wrappers : public ModeTest {};
UG_TEST_IN_BOTH_MODES(Wrappers);

TEST_P(Wrappers, TurnIntegersArraysAndListsIntoInputs) {
  const Tensors inputs = {F32({2, 2}, {1, 2, 3, 4}), I32({1, 1}, {2}), F32({1}, {7})};
  const Tensors out = Run(5, inputs, [](UG_Context* c, const Tensors& in, UG_Status* s) {
    const int64_t last[] = {-1};
    const int64_t paddings[] = {0, 0, 1, 0};
    const int64_t shape[] = {3};
    UG_Tensor* const twice[] = {in[0], in[0]};
    return Tensors{UG_Sum(c, in[0], last, 1, 1, s), UG_Sum(c, in[0], nullptr, 0, 0, s),
                   UG_Pad(c, in[0], paddings, 2, s), UG_ConcatV2(c, twice, 2, 1, s),
                   UG_ScatterNd(c, in[1], in[2], shape, 1, s)};
  });
  EXPECT_TRUE(Holds(out[0], {2, 1}, {3, 7}));
  EXPECT_TRUE(Holds(out[1], {2, 2}, {1, 2, 3, 4}));
  EXPECT_TRUE(Holds(out[2], {2, 3}, {0, 1, 2, 0, 3, 4}));
  EXPECT_TRUE(Holds(out[3], {2, 4}, {1, 2, 1, 2, 3, 4, 3, 4}));
  EXPECT_TRUE(Holds(out[4], {3}, {0, 0, 7})) << "the shape must take the dtype of the indices";
}

TEST_P(Wrappers, SetEachKindOfAttribute) {
  const Tensors inputs = {F32({1, 2}, {-2, 3}), F32({1, 1, 3, 1}, {1, 2, 3}),
                          F32({1, 1, 1, 1}, {2})};
  const Tensors out = Run(4, inputs, [](UG_Context* c, const Tensors& in, UG_Status* s) {
    const int64_t strides[] = {1, 1, 2, 1};
    return Tensors{UG_MatMul(c, in[0], in[0], 0, 2, s), UG_LeakyRelu(c, in[0], 0.5, s),
                   UG_Cast(c, in[0], UG_INT64, s),
                   UG_Conv2D(c, in[1], in[2], strides, 4, "VALID", nullptr, 0, nullptr, 0, s)};
  });
  EXPECT_TRUE(Holds(out[0], {1, 1}, {13}));
  EXPECT_TRUE(Holds(out[1], {1, 2}, {-1, 3}));
  EXPECT_TRUE(Near(out[2], I64({1, 2}, {-2, 3})));
  EXPECT_TRUE(Holds(out[3], {1, 1, 2, 1}, {2, 6}));
}

TEST_P(Wrappers, FillAnArrayWithSeveralResults) {
  const Tensors out =
      Run(4, {F32({4}, {1, 9, 3, 4})}, [](UG_Context* c, const Tensors& in, UG_Status* s) {
        Tensors results(4);
        UG_Split(c, in[0], 0, 2, &results[0], 2, s);
        UG_TopKV2(c, in[0], 1, &results[2], s);
        return results;
      });
  EXPECT_TRUE(Holds(out[0], {2}, {1, 9}));
  EXPECT_TRUE(Holds(out[1], {2}, {3, 4}));
  EXPECT_TRUE(Holds(out[2], {1}, {9}));
  EXPECT_TRUE(Holds(out[3], {1}, {1}));
}

using WrapperErrors = ApiTest;

TEST_F(WrapperErrors, NameTheArgument) {
  UG_Tensor* x = F32({1, 1, 1, 1}, {1});
  const int64_t ones[] = {1, 1, 1, 1};
  EXPECT_EQ(UG_Relu(nullptr, x, status), nullptr);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "Relu: the context is NULL"));
  UG_Mul(ctx, x, nullptr, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "Mul: y is NULL"));
  UG_Sum(ctx, x, nullptr, 1, 0, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "Sum: axes is NULL"));
  UG_Sum(ctx, x, ones, -1, 0, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "the count of axes is -1"));
  UG_Cast(ctx, x, 77, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "dtype 77"));
  UG_MaxPool(ctx, x, ones, 4, ones, 4, "FULL", nullptr, 0, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "\"FULL\", not one of"));
  UG_MaxPool(ctx, x, ones, 4, ones, 4, nullptr, nullptr, 0, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "padding is NULL"));
}

TEST_F(WrapperErrors, ClearTheOutputs) {
  UG_Tensor* x = F32({2}, {1, 2});
  Tensors parts(3, x);
  EXPECT_EQ(UG_Split(ctx, x, 0, 2, parts.data(), 3, status), UG_INVALID_ARGUMENT);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "has 2 outputs, but num_outputs is 3"));
  EXPECT_EQ(parts, Tensors(3));
  UG_Split(ctx, x, int64_t{1} << 32, 2, parts.data(), 2, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "axis holds 4294967296, which does not fit in int32"));
}

}  // namespace
}  // namespace ug::test
