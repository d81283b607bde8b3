// StableHLO as text, with no plug-in. tests/interop has other compilers run it.

#include "tests/backends/pjrt/fixture.h"

namespace ug::test {
namespace {

class StableHlo : public GraphTest {
 protected:
  std::string Text(int num_outputs, const Lang::Block& block, In inputs) {
    UG_Function* function = Function(num_outputs, Lang::AsModel(block));
    return Contents(UG_ExportStableHlo(function, inputs.data(), inputs.size(), status));
  }
  static bool Has(const std::string& text, const char* part) {
    return text.find(part) != std::string::npos;
  }
};

TEST_F(StableHlo, TakesTheInputsAndReturnsTheOutputsThatThereAre) {
  UG_Tensor* weights = F32({2}, {1, 2});
  const std::string text = Text(3,
                                [&](Lang l, In in) {
                                  return Tensors{l.Mul(in[0], weights), nullptr, in[1]};
                                },
                                {F32({3, 2}, Values(6)), Bools({}, {1})});
  EXPECT_TRUE(
      Has(text, "@main(%1: tensor<3x2xf32>, %2: tensor<i1>) -> (tensor<3x2xf32>, tensor<i1>)"))
      << text;
  EXPECT_TRUE(Has(text, "dense<\"0x0000803f00000040\">")) << text;
}

TEST_F(StableHlo, TheGradientOfALoopNeedsABound) {
  UG_LoopOptions* options = UG_NewLoopOptions(status);
  const Lang::Block slope = Derivative([&](Lang l, In in) {
    return l.While(
        in, [](Lang b, In v) { return b.Less(v[0], b.Real(100)); },
        [](Lang b, In v) { return Tensors{b.Mul(v[0], v[0])}; }, options);
  });
  Text(1, slope, {F64({}, {2})});
  EXPECT_TRUE(Failed(UG_UNIMPLEMENTED, "max_trips"));
  UG_SetMaxTrips(options, 77, status);
  EXPECT_TRUE(Has(Text(1, slope, {F64({}, {2})}), "tensor<77xf64>"));
  UG_DeleteLoopOptions(options);
}

TEST_F(StableHlo, NamesWhatItCannotHold) {
  const Visit nothing = [](UG_Context*, UG_Status*) {};
  Text(1, [&](Lang l, In in) { return Tensors{Probe(l.c, in[0], nothing, l.s)}; }, {F64({}, {1})});
  EXPECT_TRUE(Failed(UG_UNIMPLEMENTED, "Probe runs on the host: it is a custom op"));
  Text(1, [](Lang, In in) { return in; }, {Placeholder("x", {-1, 2})});
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "input 0 is float64[?,2]"));
}

}  // namespace
}  // namespace ug::test
