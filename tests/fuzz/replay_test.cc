// Runs the fuzz targets without a fuzzer: on a sample of their seeds, and on each input in
// regressions/TARGET, which once made the library fail.

#include <filesystem>

#include "gtest/gtest.h"
#include "tests/fuzz/targets.h"
#include "tests/support/folder.h"
#include "tests/support/stride.h"

namespace ug::fuzz {
namespace {

class Fuzzed : public testing::TestWithParam<const Target*> {};

TEST_P(Fuzzed, SeedsPassWholeAndCutOff) {
  constexpr size_t kSample = 100 / test::kStride;
  const Texts seeds = GetParam()->seeds();
  ASSERT_GT(seeds.size(), 10);
  for (size_t i = 0; i < seeds.size(); i += 1 + seeds.size() / kSample) {
    EXPECT_EQ(GetParam()->check(seeds[i]), "") << seeds[i];
    EXPECT_EQ(GetParam()->check(seeds[i].substr(0, seeds[i].size() * 3 / 4)), "") << seeds[i];
  }
}

TEST_P(Fuzzed, PastFindingsStayFixed) {
  const std::string folder = std::string("fuzz/regressions/") + GetParam()->name + "/";
  std::error_code absent;
  for (const auto& file :
       std::filesystem::directory_iterator(test::FixturePath("../" + folder), absent)) {
    const std::string name = file.path().filename();
    EXPECT_EQ(GetParam()->check(TestFile(folder + name)), "") << name;
  }
}

INSTANTIATE_TEST_SUITE_P(, Fuzzed, testing::ValuesIn(kTargets),
                         [](const auto& target) { return target.param->name; });

}  // namespace
}  // namespace ug::fuzz
