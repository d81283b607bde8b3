// The gradient of what a traced loop captures is a sum over its trips.

#include "tests/core/graph/loop_language.h"

namespace ug::test {
namespace {

using LongSums = ApiTest;

TEST_F(LongSums, AMillionTripsAddUpInFloat32) {
  for (const auto& [shape, trips] : {std::pair{Sizes{}, 1'000'000}, {Sizes{20}, 50'000}}) {
    const int count = trips;
    const Lang::Block gradient = Derivative([&](Lang l, const Tensors& w) {
      return Repeat(l, count, w, [&](Lang b, const Tensors& v) {
        return Tensors{b.Add(v[0], b.Mul(w[0], UG_NewScalar(b.c, UG_FLOAT32, 0.1, b.s)))};
      });
    });
    const Tensors slope =
        Run(1, {Make(harness::Filled(UG_FLOAT32, shape, 1))}, Lang::AsModel(gradient));
    EXPECT_TRUE(Holds(slope[0], shape, Values(harness::CountOf(shape), 1 + 0.1 * count), 1e-6));
  }
}

}  // namespace
}  // namespace ug::test
