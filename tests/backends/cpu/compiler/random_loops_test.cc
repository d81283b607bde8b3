// Seeded random programs with loops and branches: compiled, they have the gradients that they have
// op by op, and those agree with finite differences.

#include <algorithm>
#include <random>

#include "tests/core/graph/loop_language.h"
#include "tests/support/stride.h"

namespace ug::test {
namespace {

using In = const Tensors&;

// Maps the values in scope to a new one. It keeps values small, so that differences stay exact.
using Term = std::function<UG_Tensor*(Lang, In)>;

Tensors Joined(In inner, size_t count, In outer) {
  Tensors all(inner.begin(), inner.begin() + count);
  all.insert(all.end(), outer.begin(), outer.end());
  return all;
}

Term RandomTerm(std::mt19937& random, int depth, int nesting) {
  const unsigned pick = random() % 1000;
  if (depth == 0) return [pick](Lang, In scope) { return scope[pick % scope.size()]; };
  const unsigned kind = random() % (nesting > 0 ? 8 : 4);
  const int inner = nesting - (kind >= 4);
  const Term a = RandomTerm(random, depth - 1, inner);
  const Term b = RandomTerm(random, kind >= 4 ? 2 : depth - 1, inner);
  const Term c = RandomTerm(random, std::min(depth - 1, 1), 0);
  switch (kind) {
    case 0:
      return [=](Lang l, In s) { return l.Op("Sin", {l.Add(a(l, s), b(l, s))}); };
    case 1:
      return [=](Lang l, In s) { return l.Mul(a(l, s), b(l, s)); };
    case 2:
      return [=](Lang l, In s) { return l.Op("Tanh", {l.Op("Sub", {a(l, s), b(l, s)})}); };
    case 3:
      return [=](Lang l, In s) { return l.Mul(a(l, s), l.Op("Cos", {l.Sum(b(l, s))})); };
    case 4:
    case 5:  // Two variables that swap, for 0 to 3 trips.
      return [=](Lang l, In s) {
        return l.For(l.Int(pick % 4), {a(l, s), s[0]}, [&](Lang body, In v) {
          return Tensors{v[1], b(body, Joined(v, 2, s))};
        })[pick / 4 % 2];
      };
    case 6:  // The trip count depends on the data.
      return [=](Lang l, In s) {
        return l.While(
            {c(l, s), l.Op("Sin", {l.Sum(a(l, s))})},
            [](Lang test, In v) { return test.Less(v[1], test.Real(0.987)); },
            [&](Lang body, In v) {
              return Tensors{b(body, Joined(v, 1, s)), body.Add(v[1], body.Real(0.7))};
            })[0];
      };
    default:
      return [=](Lang l, In s) {
        return l.If(
            l.Less(l.Op("Sin", {l.Sum(c(l, s))}), l.Real(0.123)), 1, {s[0]},
            [&](Lang yes, In v) { return Tensors{a(yes, Joined(v, 1, s))}; },
            [&](Lang no, In) { return Tensors{b(no, s)}; })[0];
      };
  }
}

class RandomLoops : public ApiTest, public testing::WithParamInterface<int> {
 protected:
  ~RandomLoops() override { UG_SetTracingImplementation("graphdef", nullptr); }

  Tensors Eval(const char* mode, int num_outputs, In inputs, const Lang::Block& block) {
    UG_SetTracingImplementation(mode, status);
    return Run(num_outputs, inputs, Lang::AsModel(block));
  }
};
INSTANTIATE_TEST_SUITE_P(, RandomLoops, testing::Range(0, 36, kStride));

TEST_P(RandomLoops, AgreeInEveryModeAndWithFiniteDifferences) {
  std::mt19937 random(GetParam());
  // Scalars and small tensors run on the register machine, the largest in plans.
  const Sizes shape = std::vector<Sizes>{{}, {3}, {21}, {1100}}[GetParam() % 4];
  std::uniform_real_distribution<double> uniform(-1, 1);
  Arrays arrays(2, harness::Filled(UG_FLOAT64, shape, 0));
  for (Array& array : arrays) std::ranges::generate(array.values, [&] { return uniform(random); });
  const Tensors inputs = {Make(arrays[0]), Make(arrays[1])};
  const Term term = RandomTerm(random, 3, 2);

  Lang::Block block = [&](Lang l, In in) { return Tensors{term(l, in), l.Mul(in[0], in[1])}; };
  for (int order = 1; order <= 2; ++order) {
    const auto total = [&](double shift) {
      Array moved = arrays[0];
      moved.values[0] += shift;
      const Lang l{ctx, status};
      const Tensors out = Eval("eager", 2, {Make(moved), inputs[1]}, block);
      return UG_ReadScalar(l.Sum(l.Add(out[0], out[1])), status);
    };
    const double slope = (total(1e-6) - total(-1e-6)) / 2e-6;
    block = Derivative(block);
    const Tensors expected = Eval("eager", 2, inputs, block);
    ASSERT_TRUE(Ok());
    EXPECT_NEAR(Read(expected[0]).values[0], slope, 1e-5 * (1 + std::abs(slope)));

    const Tensors compiled = Eval("graphdef", 2, inputs, block);
    const Tensors with_traced_bodies = block({ctx, status}, inputs);
    for (int i = 0; i < 2; ++i) {
      EXPECT_TRUE(Near(compiled[i], expected[i], 1e-9)) << "order " << order;
      EXPECT_TRUE(Near(with_traced_bodies[i], expected[i], 1e-9)) << "order " << order;
    }
  }
}

}  // namespace
}  // namespace ug::test
