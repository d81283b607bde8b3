// Calls that take their inputs.

#include "tests/support/plugins.h"

namespace ug::test {
namespace {

class Taking : public ModeTest {
 protected:
  // Large enough to have a buffer of its own, and made by the function, as a step's last result is.
  UG_Tensor* NewOwned() {
    return Call(negate, {Make(harness::Filled(UG_FLOAT32, kShape, -1))}, eager)[0];
  }
  UG_Tensor* Take(UG_Function* function, const Tensors& inputs, const std::vector<int32_t>& taken) {
    UG_Tensor* output = nullptr;
    UG_CallTaking(ctx, function, inputs.data(), inputs.size(), taken.data(), taken.size(), &output,
                  1, status);
    return output;
  }
  testing::AssertionResult AllAre(UG_Tensor* x, double value) {
    return Holds(x, kShape, Values(kShape[0], value));
  }

  const Sizes kShape = {1000};
  UG_Function* const negate = Function(1, harness::OpModel("Neg", {}));
  UG_Function* const add = Function(1, harness::OpModel("AddV2", {}));
};
UG_TEST_IN_EVERY_MODE(Taking);

TEST_P(Taking, GivesTheResultOfACallThatBorrows) {
  EXPECT_TRUE(AllAre(Take(add, {NewOwned(), NewOwned()}, {0, 1}), 2));
}

TEST_P(Taking, MayPutItsResultsWhereItsInputsWere) {
  UG_Tensor* x = NewOwned();
  const int32_t first = 0;
  UG_CallTaking(ctx, negate, &x, 1, &first, 1, &x, 1, status);
  EXPECT_TRUE(AllAre(x, -1));
}

TEST_P(Taking, LeavesAloneWhatSomethingElseHolds) {
  UG_Tensor* x = NewOwned();
  EXPECT_TRUE(AllAre(Take(negate, {UG_RetainTensor(x)}, {0}), -1));
  UG_Tensor* view = UG_Identity(ctx, x, status);
  EXPECT_TRUE(AllAre(Take(negate, {x}, {0}), -1));
  EXPECT_TRUE(AllAre(view, 1));
  x = NewOwned();
  EXPECT_TRUE(AllAre(Take(add, {x, x}, {0}), 2));
}

TEST_P(Taking, LeavesATapeWhatItsGradientReads) {
  UG_Context* tape = Own(UG_NewTape(ctx, 0, status));
  UG_Tensor *w = Make(harness::Filled(UG_FLOAT32, kShape, 3)), *y = nullptr, *slope = nullptr;
  UG_Watch(tape, w, status);
  const Tensors inputs = {NewOwned(), w};
  const int32_t first = 0;
  UG_CallTaking(tape, Function(1, harness::OpModel("Mul", {})), inputs.data(), 2, &first, 1, &y, 1,
                status);
  UG_Gradient(tape, &y, nullptr, 1, &w, 1, &slope, status);
  EXPECT_TRUE(AllAre(slope, 1));
}

TEST_P(Taking, ReleasesThemEvenIfItFailsUnlessThePositionsAreAtFault) {
  int released = 0;
  const float element = 1;
  const auto lend = [&] {
    return UG_AdoptTensor(
        eager, UG_FLOAT32, nullptr, 0, &element, sizeof element, &released,
        [](void* count) { ++*static_cast<int*>(count); }, status);
  };
  UG_Tensor* x = lend();
  for (const std::vector<int32_t>& taken : {std::vector{0, 0}, {-1}, {0, 1}}) {
    Take(negate, {x}, taken);
    EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "must ascend within [0, 1)"));
  }
  EXPECT_EQ(released, 0);
  Take(add, {x, I32({}, {1})}, {0});
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "int32"));
  EXPECT_EQ(released, 1);
}

}  // namespace
}  // namespace ug::test
