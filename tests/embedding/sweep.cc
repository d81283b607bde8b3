#include "tests/embedding/sweep.h"

#include <algorithm>

#include "tests/harness/model.h"
#include "tests/support/folder.h"
#include "tests/support/stride.h"

namespace ug::test {

testing::AssertionResult SurvivesFailure(const Workload& workload, const char* path,
                                         const Allocator& allocator, int64_t n, Shortage shortage,
                                         double expected, bool& reached) {
  const harness::Owned<UG_Status> status(UG_NewStatus());
  UG_Status* s = status.get();
  Program program(workload, path);
  const int64_t failed_before = allocator.num_failed();
  allocator.fail(n, shortage == Shortage::kBrief ? 1 : INT64_MAX);
  const double first = program.Run(s);
  allocator.fail(0, 0);
  reached = allocator.num_failed() > failed_before;
  const auto wrong = [&](const char* run, double result) {
    return testing::AssertionFailure()
           << "allocation " << n << (shortage == Shortage::kBrief ? " alone" : " and all later")
           << " failed, and the " << run << " run gave " << result << " for " << expected
           << ", with code " << UG_GetCode(s) << ": " << UG_GetMessage(s);
  };
  if (UG_GetCode(s) == UG_OK ? first != expected
                             : !reached || UG_GetCode(s) != UG_RESOURCE_EXHAUSTED) {
    return wrong("first", first);
  }
  UG_ResetStatus(s);
  const double second = program.Run(s);
  return second == expected ? testing::AssertionSuccess() : wrong("second", second);
}

void ExpectSurvivesEachFailure(const Workload& workload, const Allocator& allocator) {
  const Folder folder;
  const std::string path = folder.Path("saved");
  const double expected = ResultOf(workload, path.c_str());
  const bool in_full = GTEST_FLAG_GET(also_run_disabled_tests);
  for (const Shortage shortage : {Shortage::kBrief, Shortage::kLasting}) {
    int64_t n = 0;
    const int steps_per_doubling = std::max((shortage == Shortage::kBrief ? 16 : 4) / kStride, 1);
    for (bool reached = true; reached; n += in_full ? 1 : 1 + n / steps_per_doubling) {
      const int64_t before = allocator.in_use();
      ASSERT_TRUE(
          SurvivesFailure(workload, path.c_str(), allocator, n, shortage, expected, reached));
      const int64_t after = allocator.in_use();
      ASSERT_EQ(after, before) << "a leak when allocation " << n << " fails";
    }
    EXPECT_GT(n, 10);
  }
  EXPECT_LE(folder.Names().size(), 1) << "a draft of a file is left";
}

}  // namespace ug::test
