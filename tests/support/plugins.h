// The plug-ins: the examples', whose tracer is one more mode for a ModeTest, and XLA's, which
// "mlir" runs on.

#ifndef UNIGRAD_TESTS_SUPPORT_PLUGINS_H_
#define UNIGRAD_TESTS_SUPPORT_PLUGINS_H_

#include <string>

#include "tests/support/fixture.h"

namespace ug::test {

// The shared object that examples/plugins/NAME.c is built into.
std::string PluginPath(const std::string& name);

// Has UNIGRAD_PJRT_PLUGIN name the plug-in that the build was told of, unless it names one already.
// False if there is none.
bool FindPjrtPlugin();

}  // namespace ug::test

#define UG_TEST_IN_EVERY_MODE(Suite)                                                          \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::Values("eager", "graphdef", "replay", "mlir"), \
                           ::ug::test::ModeName)

#endif  // UNIGRAD_TESTS_SUPPORT_PLUGINS_H_
