// The example plug-ins, whose tracer is a third mode for a ModeTest.

#ifndef UNIGRAD_TESTS_SUPPORT_PLUGINS_H_
#define UNIGRAD_TESTS_SUPPORT_PLUGINS_H_

#include <string>

#include "tests/support/fixture.h"

namespace ug::test {

// The shared object that examples/plugins/NAME.c is built into.
std::string PluginPath(const std::string& name);

}  // namespace ug::test

#define UG_TEST_IN_EVERY_MODE(Suite)                                                  \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::Values("eager", "graphdef", "replay"), \
                           ::ug::test::ModeName)

#endif  // UNIGRAD_TESTS_SUPPORT_PLUGINS_H_
