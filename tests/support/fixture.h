// Fixtures for tests of the public C API.
//
//   class Product : public ModeTest {};
//   UG_TEST_IN_BOTH_MODES(Product);
//
//   TEST_P(Product, MultipliesElements) {
//     const Tensors out = Run(1, {F32({2}, {1, 2})}, [](UG_Context* c, const Tensors& in,
//     UG_Status* s) {
//       return Tensors{UG_Mul(c, in[0], in[0], s)};
//     });
//     EXPECT_TRUE(Holds(out[0], {2}, {1, 4}));
//     UG_Mul(ctx, out[0], nullptr, status);
//     EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "y is NULL"));
//   }

#ifndef UNIGRAD_TESTS_SUPPORT_FIXTURE_H_
#define UNIGRAD_TESTS_SUPPORT_FIXTURE_H_

#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "tests/harness/model.h"
#include "unigrad/unigrad.h"

namespace ug::test {

using harness::Array;
using harness::Arrays;
using harness::Execute;
using harness::Model;
using harness::Owned;
using harness::Sizes;
using harness::Tensors;
using Values = std::vector<double>;

// A status, an eager context and a scope. The test fails if it leaves an error in the status.
class ApiTest : public testing::Test {
 protected:
  ApiTest();
  ~ApiTest() override;

  // Tensors that `ctx` owns.
  UG_Tensor* Make(const Array& array);
  UG_Tensor* F32(const Sizes& shape, const Values& values);
  UG_Tensor* F64(const Sizes& shape, const Values& values);
  UG_Tensor* I32(const Sizes& shape, const Values& values);
  UG_Tensor* I64(const Sizes& shape, const Values& values);
  UG_Tensor* Bools(const Sizes& shape, const Values& values);
  Array Read(const UG_Tensor* tensor);

  // Handles that are deleted when the test ends.
  UG_Context* Own(UG_Context* context);
  UG_Function* Own(UG_Function* function);
  UG_Function* Function(int num_outputs, Model model, const char* name = "model");

  // In `ctx`, unless another is given. All results are NULL on failure.
  Tensors Call(UG_Function* function, const Tensors& inputs, UG_Context* context = nullptr);
  // Makes a function of `model` and calls it.
  Tensors Run(int num_outputs, const Tensors& inputs, Model model);

  // Whether the status is OK and the tensor has this shape and these elements. The tolerance is
  // relative and absolute; by default 1e-5 for float32 and 1e-12 for float64.
  testing::AssertionResult Holds(const UG_Tensor* tensor, const Sizes& shape, const Values& values,
                                 double tolerance = kDefault);
  // The same against another tensor, whose dtype must match too.
  testing::AssertionResult Near(const UG_Tensor* tensor, const UG_Tensor* expected,
                                double tolerance = kDefault);
  testing::AssertionResult Ok();
  // Whether the status has this code and `part` in its message. Resets the status.
  testing::AssertionResult Failed(UG_Code code, const std::string& part);

  UG_Status* const status;
  UG_Context* const eager;  // Its tensors belong to the caller.
  UG_Context* const ctx;    // A scope over `eager`.

 private:
  static constexpr double kDefault = -1;

  testing::AssertionResult Matches(const UG_Tensor* tensor, const Array& expected,
                                   double tolerance);

  std::vector<Owned<UG_Context>> contexts_;
  std::vector<Owned<UG_Function>> functions_;
};

// Runs once with each tracing implementation as the default.
class ModeTest : public ApiTest, public testing::WithParamInterface<const char*> {
 protected:
  ModeTest();
  ~ModeTest() override;
  // Skips "mlir" if there is no plug-in.
  void SetUp() override;

  // Whether functions are traced, and not run op by op.
  static bool traced();
};

std::string ModeName(const testing::TestParamInfo<const char*>& info);

}  // namespace ug::test

#define UG_TEST_IN_BOTH_MODES(Suite) \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::Values("eager", "graphdef"), ::ug::test::ModeName)

#endif  // UNIGRAD_TESTS_SUPPORT_FIXTURE_H_
