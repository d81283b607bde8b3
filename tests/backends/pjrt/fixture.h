// A fixture for tests of "mlir" functions and the devices that they run on.

#ifndef UNIGRAD_TESTS_BACKENDS_PJRT_FIXTURE_H_
#define UNIGRAD_TESTS_BACKENDS_PJRT_FIXTURE_H_

#include "tests/core/graph/loop_language.h"
#include "tests/support/graph_fixture.h"
#include "tests/support/plugins.h"

namespace ug::test {

using In = const Tensors&;

// Skips the test if there is no plug-in.
class PjrtTest : public ApiTest {
 protected:
  void SetUp() override {
    if (!FindPjrtPlugin()) GTEST_SKIP() << "no PJRT plug-in";
    UG_SetTracingImplementation("mlir", status);
  }
  ~PjrtTest() override { UG_SetTracingImplementation("graphdef", nullptr); }

  UG_Function* Of(int num_outputs, Lang::Block block) {
    return Function(num_outputs, Lang::AsModel(std::move(block)));
  }
  UG_Context* On(const char* device) { return Own(UG_WithDevice(ctx, device, status)); }
  UG_Tensor* ToDevice(UG_Tensor* x) { return UG_Identity(On("/xla:0"), x, status); }
  static bool OnHost(const UG_Tensor* x) {
    return x != nullptr && std::string(UG_TensorDevice(x)) == "/cpu:0";
  }
  static bool OnDevice(const UG_Tensor* x) { return x != nullptr && !OnHost(x); }

  // A scope over a new eager context, with the options that `set` sets.
  UG_Context* NewContext(const std::function<void(UG_ContextOptions*)>& set) {
    UG_ContextOptions* options = UG_NewContextOptions(status);
    set(options);
    UG_Context* scope = Own(UG_NewScope(Own(UG_NewEagerContext(options, status)), status));
    UG_DeleteContextOptions(options);
    return scope;
  }

  std::string Plan(UG_Function* function, In inputs) {
    return Contents(UG_DescribePlan(ctx, function, inputs.data(), inputs.size(), status));
  }
  testing::AssertionResult AllOnDevice(UG_Function* function, In inputs) {
    const std::string plan = Plan(function, inputs);
    if (plan.find("on the host") == std::string::npos) return Ok();
    return testing::AssertionFailure() << plan;
  }
};

// The bytes that have been copied since it was made.
class Traffic {
 public:
  int64_t in() const { return UG_BytesToDevices() - in_; }
  int64_t out() const { return UG_BytesFromDevices() - out_; }

 private:
  const int64_t in_ = UG_BytesToDevices(), out_ = UG_BytesFromDevices();
};

}  // namespace ug::test

#endif  // UNIGRAD_TESTS_BACKENDS_PJRT_FIXTURE_H_
