#include "backends/cpu/scalar_trigonometry.h"

#include <cmath>

#include "gtest/gtest.h"

namespace ug::cpu {
namespace {

double Ulps(float actual, double exact) {
  return std::abs(actual - exact) / std::ldexp(1.0, std::ilogb(exact) - 23);
}

TEST(ScalarTrigonometry, IsWithinThreeUlpAndKeepsSpecialValues) {
  const ScalarTrigonometry& functions = ActiveScalarTrigonometry();
  double worst = 0;
  for (int i = -400'000; i < 400'000; ++i) {
    const float x = (static_cast<float>(i) + 0.5F) * 1e-5F;
    worst = std::max({worst, Ulps(functions.sin(x), std::sin(double{x})),
                      Ulps(functions.cos(x), std::cos(double{x}))});
  }
  EXPECT_LE(worst, 3);
  EXPECT_LE(Ulps(functions.cos(1.57079637F), std::cos(double{1.57079637F})), 3);
  EXPECT_TRUE(std::signbit(functions.sin(-0.0F)));
  EXPECT_TRUE(std::isnan(functions.sin(INFINITY)));
  EXPECT_TRUE(std::isnan(functions.cos(NAN)));
}

}  // namespace
}  // namespace ug::cpu
