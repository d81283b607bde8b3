// What the backward loop carries beside the gradients of the variables.

#include "tests/core/graph/loop_language.h"

namespace ug::test {
namespace {

using BackwardLoops = ApiTest;

TEST_F(BackwardLoops, AMillionTripsAddUpInFloat32) {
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

// It has a root and a quotient, but no selection.
TEST_F(BackwardLoops, ALoopWithNoExactZerosCarriesNoReach) {
  const Lang::Block gradient = Derivative([](Lang l, const Tensors& x) {
    return Repeat(l, 3, x, [](Lang b, const Tensors& v) {
      return Tensors{b.Add(v[0], b.Op("RealDiv", {b.Real(1), b.Op("Sqrt", v)}))};
    });
  });
  UG_Tensor* x = Make(harness::Filled(UG_FLOAT64, {100}, 2));
  UG_Buffer* plan = UG_DescribePlan(ctx, Function(1, Lang::AsModel(gradient)), &x, 1, status);
  EXPECT_EQ(std::string(UG_BufferData(plan)).find("NotEqual"), std::string::npos)
      << UG_BufferData(plan);
  UG_DeleteBuffer(plan);
}

}  // namespace
}  // namespace ug::test
