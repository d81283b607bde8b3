// A tape around a call of a function, which a runtime splits into a forward and a backward program.

#include <cmath>

#include "tests/core/graph/loop_language.h"

namespace ug::test {
namespace {

using In = const Tensors&;

class TapedCalls : public ModeTest {
 protected:
  // A block that calls `block` as a function of its own.
  Lang::Block Called(const Lang::Block& block) {
    return [function = Function(1, Lang::AsModel(block))](Lang l, In in) {
      return harness::Call(l.c, function, in, l.s);
    };
  }
};
UG_TEST_IN_BOTH_MODES(TapedCalls);

Tensors Chain(Lang l, In in) {
  return {l.Sum(l.Mul(l.Op("Tanh", in), l.Op("Exp", {l.Op("Sin", in)})))};
}

Tensors Loop(Lang l, In in) {
  const auto trip = [&](Lang b, In v) { return Tensors{b.Mul(b.Op("Cos", v), in[0])}; };
  return {l.Sum(Repeat(l, 5, in, trip)[0])};
}

// Two elements put the loop on the register machine, and 1100 do not.
TEST_P(TapedCalls, GiveTheDerivativesOfTheOpsToThirdOrder) {
  for (const int64_t size : {2, 1100}) {
    const Tensors x = {Make(harness::Filled(UG_FLOAT64, {size}, 0.7))};
    for (Lang::Block direct : {Lang::Block(Chain), Lang::Block(Loop)}) {
      Lang::Block called = Called(direct);
      for (int order = 1; order <= 3; ++order) {
        direct = Derivative(direct);
        called = Derivative(called);
        EXPECT_TRUE(Near(called({ctx, status}, x)[0], direct({ctx, status}, x)[0])) << order;
      }
    }
  }
}

TEST_P(TapedCalls, ServeEverySeedFromOneRecording) {
  UG_Tensor* x = F64({2}, {0, 4});
  UG_Context* tape = Own(UG_NewTape(ctx, UG_TAPE_PERSISTENT, status));
  UG_Watch(tape, x, status);
  const auto root = [](Lang l, In in) { return Tensors{l.Sum(l.Op("Sqrt", in))}; };
  UG_Tensor* y = Called(root)({tape, status}, {x})[0];
  for (const double weight : {1, 2, 0, 1}) {
    UG_Tensor* seed = F64({}, {weight});
    UG_Tensor* slope = nullptr;
    UG_Gradient(tape, &y, &seed, 1, &x, 1, &slope, status);
    EXPECT_TRUE(Holds(slope, {2}, {weight == 0 ? 0.0 : INFINITY, weight / 4})) << weight;
  }
}

TEST_P(TapedCalls, AreDifferentiableByASeedOfOne) {
  UG_Tensor* x = F64({}, {3});
  const Lang::Block square = Called([](Lang l, In in) { return Tensors{l.Op("Square", in)}; });
  const Lang::Block pull_back = [&](Lang l, In seed) {
    const Owned<UG_Context> tape(UG_NewTape(l.c, 0, l.s));
    UG_Watch(tape.get(), x, l.s);
    UG_Tensor* y = square({tape.get(), l.s}, {x})[0];
    Tensors slope(1);
    UG_Gradient(tape.get(), &y, seed.data(), 1, &x, 1, slope.data(), l.s);
    return slope;
  };
  EXPECT_TRUE(Holds(Derivative(pull_back)({ctx, status}, {F64({}, {1})})[0], {}, {6}));
}

}  // namespace
}  // namespace ug::test
