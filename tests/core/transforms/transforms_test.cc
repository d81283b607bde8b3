#include "tests/support/plugins.h"

namespace ug::test {
namespace {

using harness::Transform;

class Transforms : public ModeTest {
 protected:
  UG_Function* Of(Transform transform, UG_Function* f, const std::vector<int32_t>& arguments) {
    return Own(transform(f, arguments.data(), static_cast<int32_t>(arguments.size()), status));
  }

  // (x, y, unused) -> x^3 y, with y a scalar.
  UG_Function* Cubic() {
    return Function(1, [](UG_Context* c, const Tensors& in, UG_Status* s) {
      return Tensors{UG_Mul(c, UG_Mul(c, UG_Square(c, in[0], s), in[0], s), in[1], s)};
    });
  }

  UG_Tensor* const x = F64({2}, {1, 2});
  UG_Tensor* const y = F64({}, {3});
  UG_Tensor* const unused = F32({1}, {9});
};
UG_TEST_IN_EVERY_MODE(Transforms);

TEST_P(Transforms, ValueAndGradientFollowsTheOrderOfTheArguments) {
  const Tensors out = Call(Of(UG_NewValueAndGradient, Cubic(), {1, 2, 0}), {x, y, unused});
  EXPECT_TRUE(Holds(out[0], {2}, {3, 24}));
  EXPECT_TRUE(Holds(out[1], {}, {9}));
  EXPECT_TRUE(Holds(out[2], {1}, {0}));
  EXPECT_TRUE(Holds(out[3], {2}, {9, 36}));
}

TEST_P(Transforms, OneTensorPassedTwiceIsTwoArguments) {
  EXPECT_TRUE(Holds(Call(Of(UG_NewGradientFunction, Cubic(), {1}), {y, y})[0], {}, {27}));
}

TEST_P(Transforms, JvpPushesTangentsForward) {
  const Tensors out = Call(Of(UG_NewJvp, Cubic(), {0, 1, 2}),
                           {x, y, unused, F64({2}, {1, -1}), F64({}, {10}), unused});
  EXPECT_TRUE(Holds(out[0], {2}, {3, 24}));
  EXPECT_TRUE(Holds(out[1], {2}, {19, 44}));
  EXPECT_TRUE(Holds(Call(Of(UG_NewJvp, Cubic(), {2}), {x, y, unused, unused})[1], {2}, {0, 0}));
}

TEST_P(Transforms, JacobianJoinsTheShapes) {
  const Tensors out = Call(Of(UG_NewJacobian, Cubic(), {0, 1, 2}), {x, y, unused});
  EXPECT_TRUE(Holds(out[0], {2, 2}, {9, 0, 0, 36}));
  EXPECT_TRUE(Holds(out[1], {2}, {1, 8}));
  EXPECT_TRUE(Holds(out[2], {2, 1}, {0, 0}));
  EXPECT_TRUE(Holds(Call(Of(UG_NewJacobian, Cubic(), {0}), {F64({0}, {}), y})[0], {0, 0}, {}));
  EXPECT_TRUE(Holds(Call(Of(UG_NewJacobian, Cubic(), {2}), {x, y, unused})[0], {2, 1}, {0, 0}));
}

TEST_P(Transforms, HvpIncludesTheCrossTerms) {
  const Tensors out =
      Call(Of(UG_NewHvp, Cubic(), {0, 1}), {x, y, F64({2}, {1, -1}), F64({}, {10})});
  EXPECT_TRUE(Holds(out[0], {2}, {18 + 30, -36 + 120}));
  EXPECT_TRUE(Holds(out[1], {}, {3 - 12}));
}

TEST_P(Transforms, Compose) {
  UG_Function* gradient = Of(UG_NewGradientFunction, Cubic(), {0});
  UG_Function* jacobian = Of(UG_NewJacobian, Cubic(), {0});
  UG_Tensor* v = F64({2}, {1, -1});
  EXPECT_TRUE(Holds(Call(Of(UG_NewJacobian, gradient, {0}), {x, y})[0], {2, 2}, {18, 0, 0, 36}));
  EXPECT_TRUE(Holds(Call(Of(UG_NewJvp, gradient, {0}), {x, y, v})[1], {2}, {18, -36}));
  EXPECT_TRUE(Holds(Call(Of(UG_NewHvp, gradient, {0}), {x, y, v})[0], {2}, {18, -18}));
  EXPECT_TRUE(Holds(Call(Of(UG_NewJacobian, jacobian, {0}), {x, y})[0], {2, 2, 2},
                    {18, 0, 0, 0, 0, 0, 0, 36}));
  EXPECT_TRUE(Holds(Call(Of(UG_NewJvp, jacobian, {0}), {x, y, v})[1], {2, 2}, {18, 0, 0, -36}));
  UG_Function* jvp = Of(UG_NewJvp, Cubic(), {0});
  EXPECT_TRUE(Holds(Call(Of(UG_NewJvp, jvp, {0}), {x, y, v, v})[3], {2}, {18, 36}));
}

TEST_P(Transforms, OutputsThatAreNotFloatsHaveNoDerivative) {
  UG_Function* f = Function(3, [](UG_Context* c, const Tensors& in, UG_Status* s) {
    return Tensors{UG_Cast(c, in[0], UG_INT32, s), nullptr, in[0]};
  });
  const Tensors jacobians = Call(Of(UG_NewJacobian, f, {0}), {x});
  EXPECT_EQ(jacobians[0], nullptr);
  EXPECT_EQ(jacobians[1], nullptr);
  EXPECT_TRUE(Holds(jacobians[2], {2, 2}, {1, 0, 0, 1}));
  const Tensors tangents = Call(Of(UG_NewJvp, f, {0}), {x, x});
  EXPECT_EQ(tangents[3], nullptr);
  EXPECT_TRUE(Holds(tangents[5], {2}, {1, 2}));
  Call(Of(UG_NewGradientFunction, f, {0}), {x});
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "the first output is int32"));
}

TEST_P(Transforms, JacobianCopesWithUnknownSizes) {
  UG_Context* tracing = Own(UG_NewScope(Own(UG_NewTracingContext("f", nullptr, status)), status));
  const int64_t unknown = -1;
  UG_Tensor* parameter = UG_AddParameter(tracing, "x", UG_FLOAT64, &unknown, 1, status);
  const Tensors out = Call(Of(UG_NewJacobian, Cubic(), {0}), {parameter, y}, tracing);
  UG_Function* f = Own(UG_FinalizeFunction(tracing, out.data(), 1, status));
  EXPECT_TRUE(Holds(Call(f, {x})[0], {2, 2}, {9, 0, 0, 36}));
  EXPECT_TRUE(Holds(Call(f, {F64({1}, {3})})[0], {1, 1}, {81}));
  EXPECT_TRUE(Holds(Call(f, {F64({0}, {})})[0], {0, 0}, {}));
}

TEST_P(Transforms, RefuseBadArguments) {
  Of(UG_NewJvp, Cubic(), {0, 0});
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "argument 0 is negative or repeated"));
  Of(UG_NewHvp, Cubic(), {});
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "no arguments"));
  Of(UG_NewHvp, nullptr, {0});
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "function is NULL"));
  Call(Of(UG_NewJacobian, Cubic(), {2}), {x, y});
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "differentiates by input 2"));
  Call(Of(UG_NewJacobian, Cubic(), {2}), {x, y, I32({}, {1})});
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "which is int32"));
  Call(Of(UG_NewJvp, Cubic(), {0}), {x, y, y});
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "the vector for input 0 is float64[]"));
}

}  // namespace
}  // namespace ug::test
