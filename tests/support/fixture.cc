#include "tests/support/fixture.h"

#include <cstdlib>

#include "tests/support/plugins.h"

namespace ug::test {

using testing::AssertionFailure;
using testing::AssertionResult;
using testing::AssertionSuccess;

ApiTest::ApiTest()
    : status(UG_NewStatus()),
      eager(UG_NewEagerContext(nullptr, status)),
      ctx(UG_NewScope(eager, status)) {}

ApiTest::~ApiTest() {
  UG_TakeHandleError(status);  // Finds something only under UNIGRAD_CHECK_HANDLES=1.
  EXPECT_TRUE(Ok());
  UG_DeleteContext(ctx);
  UG_DeleteContext(eager);
  UG_DeleteStatus(status);
}

UG_Tensor* ApiTest::Make(const Array& array) { return harness::NewTensor(ctx, array, status); }

UG_Tensor* ApiTest::F32(const Sizes& shape, const Values& values) {
  return Make({UG_FLOAT32, shape, values});
}
UG_Tensor* ApiTest::F64(const Sizes& shape, const Values& values) {
  return Make({UG_FLOAT64, shape, values});
}
UG_Tensor* ApiTest::I32(const Sizes& shape, const Values& values) {
  return Make({UG_INT32, shape, values});
}
UG_Tensor* ApiTest::I64(const Sizes& shape, const Values& values) {
  return Make({UG_INT64, shape, values});
}
UG_Tensor* ApiTest::Bools(const Sizes& shape, const Values& values) {
  return Make({UG_BOOL, shape, values});
}

Array ApiTest::Read(const UG_Tensor* tensor) { return harness::ReadArray(tensor, status); }

UG_Context* ApiTest::Own(UG_Context* context) { return contexts_.emplace_back(context).get(); }
UG_Function* ApiTest::Own(UG_Function* function) { return functions_.emplace_back(function).get(); }

UG_Function* ApiTest::Function(int num_outputs, Model model, const char* name) {
  return Own(harness::NewFunction(name, num_outputs, std::move(model), status).release());
}

Tensors ApiTest::Call(UG_Function* function, const Tensors& inputs, UG_Context* context) {
  Tensors outputs = harness::Call(context != nullptr ? context : ctx, function, inputs, status);
  // After an earlier failure there is no function to ask, and the test still indexes the results.
  if (function == nullptr) outputs.resize(harness::kMaxOutputs);
  return outputs;
}

Tensors ApiTest::Run(int num_outputs, const Tensors& inputs, Model model) {
  return Call(Function(num_outputs, std::move(model)), inputs);
}

AssertionResult ApiTest::Holds(const UG_Tensor* tensor, const Sizes& shape, const Values& values,
                               double tolerance) {
  return Matches(tensor, {UG_TensorType(tensor), shape, values}, tolerance);
}

AssertionResult ApiTest::Near(const UG_Tensor* tensor, const UG_Tensor* expected,
                              double tolerance) {
  return Matches(tensor, Read(expected), tolerance);
}

AssertionResult ApiTest::Matches(const UG_Tensor* tensor, const Array& expected, double tolerance) {
  const Array actual = Read(tensor);
  if (UG_GetCode(status) != UG_OK) return Ok();
  if (tensor == nullptr) return AssertionFailure() << "the tensor is NULL";
  if (tolerance == kDefault) tolerance = actual.dtype == UG_FLOAT32 ? 1e-5 : 1e-12;
  const std::string difference = harness::Difference(actual, expected, {tolerance, tolerance});
  return difference.empty() ? AssertionSuccess() : AssertionFailure() << difference;
}

AssertionResult ApiTest::Ok() {
  if (UG_GetCode(status) == UG_OK) return AssertionSuccess();
  return AssertionFailure() << "code " << UG_GetCode(status) << ": " << UG_GetMessage(status);
}

AssertionResult ApiTest::Failed(UG_Code code, const std::string& part) {
  const UG_Code actual = UG_GetCode(status);
  const std::string message = UG_GetMessage(status);
  UG_ResetStatus(status);
  if (actual == code && message.find(part) != std::string::npos) return AssertionSuccess();
  return AssertionFailure() << "code " << actual << ": " << message;
}

std::string PluginPath(const std::string& name) { return UNIGRAD_PLUGINS "/" + name + ".so"; }

bool FindPjrtPlugin() {
  setenv("UNIGRAD_PJRT_PLUGIN", UNIGRAD_XLA_PLUGIN, /*overwrite=*/0);
  return *std::getenv("UNIGRAD_PJRT_PLUGIN") != '\0';
}

void ModeTest::SetUp() {
  if (std::string(GetParam()) == "mlir" && !FindPjrtPlugin()) GTEST_SKIP() << "no PJRT plug-in";
}

ModeTest::ModeTest() {
  if (std::string(GetParam()) == "replay") UG_LoadPlugin(PluginPath("replay").c_str(), status);
  UG_SetTracingImplementation(GetParam(), status);
}

ModeTest::~ModeTest() { UG_SetTracingImplementation("graphdef", nullptr); }

bool ModeTest::traced() { return std::string(GetParam()) != "eager"; }

std::string ModeName(const testing::TestParamInfo<const char*>& info) { return info.param; }

}  // namespace ug::test
