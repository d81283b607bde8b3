// Devices, StableHLO, and calls that take their inputs.

#include "unigrad/cpp/devices.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "unigrad/cpp/function.h"
#include "unigrad/cpp/operators.h"
#include "unigrad/cpp/process.h"

namespace unigrad {
namespace {

using Doubles = std::vector<double>;

Tensor Twice(const Tensor& x) { return x + x; }

class Placement : public testing::Test {
 protected:
  void SetUp() override {
    SetTracingImplementation("graphdef");
    CurrentContext();  // Makes the default context, which stays.
    handles_ = UG_NumLiveHandles();
  }
  void TearDown() override {
    SetTracingImplementation("graphdef");
    EXPECT_EQ(UG_TakeHandleError(nullptr), UG_OK);
    EXPECT_EQ(UG_NumLiveHandles(), handles_);
  }

  int64_t handles_ = 0;
};

TEST_F(Placement, ACallTakesOnlyWhatIsMovedIn) {
  for (const char* mode : {"eager", "graphdef"}) {
    SetTracingImplementation(mode);
    const Function twice(Twice);
    const Tensor kept = Constant({1.0, 2.0});
    Tensor moved = twice.CallTaking(kept);
    EXPECT_EQ(twice.CallTaking(std::move(moved)).ToVector<double>(), (Doubles{4, 8}));
    EXPECT_EQ(kept.ToVector<double>(), (Doubles{1, 2}));
    EXPECT_THROW((void)twice.CallTaking(Constant({true})), Error);
  }
}

TEST_F(Placement, WithoutAPluginThereIsTheHostAndTheExport) {
  ContextOptions options;
  options.pjrt_plugin = "";
  const ContextScope scope{Context(options)};
  ASSERT_EQ(Devices().size(), 1);
  EXPECT_EQ(Devices()[0].name, "/cpu:0");
  EXPECT_EQ(Devices()[0].kind, "host");
  const Tensor x = Constant({1.0, 2.0});
  EXPECT_EQ(x.device(), "/cpu:0");
  EXPECT_EQ(Tensor().device(), "");
  EXPECT_THROW((void)ToDevice(x, "/xla:0"), Error);
  EXPECT_NE(Function(Twice).ExportStableHlo(x).find("tensor<2xf64>"), std::string::npos);
  EXPECT_NE(Function(Twice).ExportOnnx(x).find("output_0"), std::string::npos);
}

TEST_F(Placement, TensorsStayOnAPluginsDeviceUntilTheyAreRead) {
  const char* plugin = std::getenv("UNIGRAD_PJRT_PLUGIN");
  if (plugin == nullptr || *plugin == 0) GTEST_SKIP() << "no PJRT plug-in";
  const std::string cache = testing::TempDir() + "unigrad-programs-" + std::to_string(getpid());
  ContextOptions options;
  options.pjrt_plugin = plugin;
  options.program_cache = cache;
  options.tensor_float_32 = true;
  const ContextScope scope{Context(options)};
  SetTracingImplementation("mlir");
  const std::string device = Devices().back().name;
  const int64_t sent = BytesToDevices(), fetched = BytesFromDevices();
  const Function twice(Twice);
  Tensor x = ToDevice(Constant({1.0, 2.0}), device);
  for (int i = 0; i < 3; ++i) x = twice.CallTaking(std::move(x));
  EXPECT_EQ(x.device(), device);
  EXPECT_EQ(BytesToDevices() - sent, 16);
  EXPECT_EQ(BytesFromDevices() - fetched, 0);
  EXPECT_EQ(ToDevice(x, "/cpu:0").device(), "/cpu:0");
  EXPECT_EQ(x.ToVector<double>(), (Doubles{8, 16}));
  EXPECT_GT(std::filesystem::remove_all(cache), 1);
}

}  // namespace
}  // namespace unigrad
