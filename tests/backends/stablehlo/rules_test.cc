#include "backends/stablehlo/lowering.h"
#include "core/context/registry.h"
#include "gtest/gtest.h"

namespace ug::hlo {
namespace {

TEST(Rules, EveryPrimitiveHasALoweringOrAReasonForNone) {
  for (const OpDef* def : AllOps()) {
    const Rule* rule = RuleTable::Get().Find(*def);
    if (rule == nullptr) {
      EXPECT_TRUE(def->expand && !def->control_flow()) << def->name;
    } else {
      EXPECT_NE(static_cast<bool>(rule->lower), rule->reason != nullptr) << def->name;
    }
  }
}

TEST(Facts, WrapAroundToTheWholeDType) {
  const Fact near_the_end = {{INT32_MAX - 1, INT32_MAX - 1}};
  EXPECT_TRUE(Shifted(near_the_end, {1, 1}, DType::kInt32).range.exact());
  EXPECT_TRUE(Shifted(near_the_end, {1, 2}, DType::kInt32).range.Covers(RangeOf(DType::kInt32)));
  const Range all = RangeOf(DType::kUint64);
  EXPECT_TRUE(Within(all * all * all, DType::kUint64).range.Covers(all));
}

}  // namespace
}  // namespace ug::hlo
