#include <cmath>

#include "tests/backends/pjrt/fixture.h"
#include "tests/harness/modes.h"

namespace ug::test {
namespace {

using Slopes = PjrtTest;

TEST_F(Slopes, KeepTheirDigitsWhereTheFunctionHasSaturated) {
  const Values points = {-INFINITY, -1000, -40, -9, -0.5, 0, 1e-9, 3, 20, 1000, INFINITY, NAN};
  const Sizes shape = {std::ssize(points)};
  for (const char* op : {"Tanh", "Sigmoid"}) {
    for (const auto& [dtype, tolerance] : {std::pair(UG_FLOAT32, 1e-6), {UG_FLOAT64, 1e-14}}) {
      const Model slope = harness::GradientOf(harness::OpModel(op, {}), 1);
      const Arrays inputs = {{dtype, shape, points}, harness::Filled(dtype, shape, 1)};
      const auto in = [&](const harness::Mode& mode) {
        return harness::Evaluate(eager, mode, slope, inputs).results.at(0);
      };
      EXPECT_EQ(Difference(in({"lowered"}), in(harness::kEager), {tolerance, 0}), "") << op;
    }
  }
}

}  // namespace
}  // namespace ug::test
