// vmap and forward mode through loops, branches, calls, lists and custom derivatives. The op table
// has each op alone.

#include <cmath>

#include "tests/core/graph/loop_language.h"
#include "tests/support/plugins.h"

namespace ug::test {
namespace {

using In = const Tensors&;
using T = UG_Tensor*;
using Block = Lang::Block;

Block By(harness::Transform transform, Block block, std::vector<int32_t> arguments = {0}) {
  const Model model =
      harness::Transformed(transform, Lang::AsModel(std::move(block)), 1, std::move(arguments));
  return [model](Lang l, In in) { return Tensors{model(l.c, in, l.s).back()}; };
}

// The tangent along ones.
Block Slope(const Block& block) {
  return [jvp = By(UG_NewJvp, block)](Lang l, In x) {
    return jvp(l, {x[0], UG_OnesLike(l.c, x[0], l.s)});
  };
}

T ItemOf(Lang l, T list, T index) {
  return l.Op("TensorListGetItem", {list, index, l.Int(-1)}, {{"element_dtype", UG_FLOAT64}});
}

T Reserved(Lang l, int length) {
  return l.Op("TensorListReserve", {l.Op("Shape", {l.Real(0)}), l.Int(length)},
              {{"element_dtype", UG_FLOAT64}});
}

class Batching : public ModeTest {
 protected:
  // `block` maps a scalar to another. Every way to get its values and two derivatives at `x` must
  // agree with running it on one element at a time.
  void ExpectComposes(const Block& block, const Values& x) {
    const Sizes shape = {std::ssize(x)};
    const auto expect = [&](const Block& one, const std::vector<Block>& ways) {
      Values expected;
      for (const double at : x)
        expected.push_back(Read(one({ctx, status}, {F64({}, {at})})[0]).values.at(0));
      for (size_t i = 0; i < ways.size(); ++i) {
        EXPECT_TRUE(Holds(Run(1, {F64(shape, x)}, Lang::AsModel(ways[i]))[0], shape, expected))
            << "way " << i << " of " << ways.size();
      }
    };
    const Block mapped = By(UG_NewVmap, block), gradient = Derivative(block);
    expect(block, {mapped});
    expect(gradient, {By(UG_NewVmap, gradient), Derivative(mapped), Slope(mapped),
                      By(UG_NewVmap, Slope(block))});
    expect(Derivative(gradient), {Slope(By(UG_NewVmap, gradient)), Derivative(Slope(mapped)),
                                  By(UG_NewVmap, Slope(Slope(block)))});
  }
};
UG_TEST_IN_EVERY_MODE(Batching);

TEST_P(Batching, AVariableComesToDifferAfterSomeTrips) {
  for (const Repetition& way : WaysToRunTwice()) {
    SCOPED_TRACE(way.name);
    const auto step = [](Lang l, In v) {
      return Tensors{l.Mul(v[0], v[1]), l.Op("Sin", {v[2]}), v[2]};
    };
    ExpectComposes(
        [&](Lang l, In x) {
          return Tensors{way.run(l, {l.Real(2), l.Real(3), x[0]}, step)[0]};
        },
        {0.5, -1, 2});
  }
}

TEST_P(Batching, EachExampleMakesItsOwnTrips) {
  ExpectComposes(
      [](Lang l, In x) {
        return l.While(
            x, [](Lang b, In v) { return b.Less(b.Real(1), v[0]); },
            [](Lang b, In v) { return Tensors{b.Op("Sqrt", {b.Add(v[0], b.Real(-1))})}; });
      },
      {0.5, 40, 3});
}

TEST_P(Batching, ABranchSeesOnlyTheExamplesThatTakeIt) {
  const Block block = [&](Lang l, In x) {
    const auto look_up = [&](Lang b, In v) {
      T index = UG_Cast(b.c, v[0], UG_INT32, b.s);
      T entry = b.Op("GatherV2", {F64({2}, {5, 7}), index, b.Int(0)});
      return Repeat(b, 2, {b.Mul(entry, b.Op("Sqrt", {b.Add(b.Real(2), b.Op("Neg", v))}))},
                    [](Lang c, In w) { return Tensors{c.Op("Sin", w)}; });
    };
    return l.If(l.Less(x[0], l.Real(2)), 1, x, look_up,
                [](Lang b, In v) { return Tensors{b.Op("Log", {b.Add(v[0], b.Real(-2))})}; });
  };
  ExpectComposes(block, {9, 0.5, 1.5});
  ExpectComposes(block, {9, 3});
}

// The gradient keeps tensors of this size in lists.
TEST_P(Batching, ABranchKeepsResidualsForTheExamplesThatTakeIt) {
  const Block block = [&](Lang l, In x) {
    const auto wide = [&](Lang b, In v) {
      T roots = b.Op("Sqrt", {b.Mul(v[0], F64({100}, Values(100, 0.5)))});
      return Tensors{b.Sum(b.Op("Sin", {roots}))};
    };
    const auto negated = [&](Lang b, In v) { return wide(b, {b.Op("Neg", v)}); };
    return l.If(l.Less(l.Real(0), x[0]), 1, x, wide, negated);
  };
  ExpectComposes(block, {-3, 0.5, 2});
}

TEST_P(Batching, AListEndsWithTheTripsOfItsExample) {
  ExpectComposes(
      [](Lang l, In x) {
        const Tensors last = l.While(
            {x[0], Reserved(l, 1)}, [](Lang b, In v) { return b.Less(b.Real(1), v[0]); },
            [](Lang b, In v) {
              T root = b.Op("Sqrt", {b.Add(v[0], b.Real(-1))});
              return Tensors{root, b.Op("TensorListPushBack", {v[1], root})};
            });
        T all = l.Op("TensorListStack", {last[1], l.Int(-1)}, {{"element_dtype", UG_FLOAT64}});
        return Tensors{l.Mul(x[0], l.Sum(l.Op("Cos", {all})))};
      },
      {0.5, 40, 3});
}

TEST_P(Batching, BlocksLieWhereEachExampleSays) {
  ExpectComposes(
      [&](Lang l, In x) {
        T start = l.Op("Pack", {UG_Cast(l.c, x[0], UG_INT32, l.s), l.Int(1)});
        T table = l.Mul(x[0], F64({3, 3}, {1, 2, 3, 4, 5, 6, 7, 8, 9}));
        T block = l.Op("Sin", {l.Op("DynamicSlice", {table, start, I32({2}, {2, 1})})});
        return Tensors{l.Sum(l.Mul(table, l.Op("DynamicUpdateSlice", {table, block, start})))};
      },
      {0.5, 7.5, -2.5});
}

TEST_P(Batching, EachSeedDrawsWhatItDoesAlone) {
  ExpectComposes(
      [&](Lang l, In x) {
        T seed = l.Op("Pack", {UG_Cast(l.c, x[0], UG_INT32, l.s), l.Int(1)});
        T draws = l.Op("StatelessRandomNormal", {I32({1}, {3}), seed}, {{"dtype", UG_FLOAT64}});
        return Tensors{l.Sum(l.Op("Sin", {l.Mul(x[0], draws)}))};
      },
      {0.5, 7.5, -2.5});
}

TEST_P(Batching, ListsHoldSharedAndOwnElements) {
  const auto with_index = [](bool own) {
    return [=](Lang l, In x) {
      T index = own ? UG_Cast(l.c, x[0], UG_INT32, l.s) : l.Int(1);
      T list = l.Op("TensorListSetItem", {Reserved(l, 3), l.Int(0), l.Real(4)});
      list = l.Op("TensorListSetItem", {list, index, l.Op("Sin", x)});
      list = l.Op("TensorListPushBack", {list, l.Mul(ItemOf(l, list, l.Int(0)), x[0])});
      T all = l.Op("TensorListStack", {list, l.Int(-1)}, {{"element_dtype", UG_FLOAT64}});
      return Tensors{l.Mul(l.Sum(all), ItemOf(l, list, index))};
    };
  };
  ExpectComposes(with_index(false), {0.5, 2.5});
  ExpectComposes(with_index(true), {0.5, 2.5});
}

TEST_P(Batching, CustomDerivativesServeBothModes) {
  const auto function = [&](Block block) { return Function(1, Lang::AsModel(std::move(block))); };
  UG_Function* hidden =
      function([](Lang l, In x) { return Tensors{l.Op("Exp", {l.Op("StopGradient", x)})}; });
  UG_Function* rule = function([](Lang l, In in) { return Tensors{l.Mul(in[1], in[2])}; });
  for (const auto attach : {UG_WithCustomGradient, UG_WithCustomJvp}) {
    UG_Function* exp = Own(attach(hidden, rule, status));
    const Block block = [&](Lang l, In x) {
      return harness::Call(l.c, exp, {l.Mul(x[0], x[0])}, l.s);
    };
    ExpectComposes(block, {0.5, -1});
    EXPECT_TRUE(Holds(Run(1, {F64({}, {1})}, Lang::AsModel(Slope(block)))[0], {}, {2 * M_E}));
  }
}

TEST_P(Batching, ImplicitDerivativesFollowTheEquation) {
  const Block root = [](Lang l, In a) {
    const auto residual = [&](Lang b, In x) {
      return Tensors{b.Op("Sub", {b.Op("Exp", x), a[0]})};
    };
    T solution = l.Op("Log", {l.Op("StopGradient", a)});
    T output = nullptr;
    UG_ImplicitRoot(l.c, l.Function(1, residual).get(), nullptr, &solution, 1, &output, l.s);
    return Tensors{output};
  };
  const Block fixed = [](Lang l, In a) {
    const auto heron = [&](Lang b, In x) {
      return Tensors{b.Mul(b.Real(0.5), b.Add(x[0], b.Op("RealDiv", {a[0], x[0]})))};
    };
    T output = nullptr;
    UG_FixedPoint(l.c, l.Function(1, heron).get(), a.data(), 1, &output, 0, 100, l.s);
    return Tensors{output};
  };
  ExpectComposes(root, {0.5, 4});
  ExpectComposes(fixed, {0.5, 4});
  const Tensors four = {F64({}, {4})};
  EXPECT_TRUE(Holds(Run(1, four, Lang::AsModel(Slope(Derivative(root))))[0], {}, {-1.0 / 16}));
  EXPECT_TRUE(Holds(Run(1, four, Lang::AsModel(Derivative(Slope(fixed))))[0], {}, {-1.0 / 32}));
}

TEST_P(Batching, ALinearizationOutlivesItsTape) {
  T x = F64({2}, {1, 2});
  UG_Context* tape = UG_NewTape(ctx, 0, status);
  UG_Watch(tape, x, status);
  const Tensors ys = {UG_Square(tape, x, status), UG_Cast(tape, x, UG_INT32, status)};
  UG_Function* linear = Own(UG_Linearize(tape, ys.data(), 2, &x, 1, status));
  UG_DeleteContext(tape);
  const Tensors tangents = Call(linear, {F64({2}, {10, 100})});
  EXPECT_TRUE(Holds(tangents[0], {2}, {20, 400}));
  EXPECT_EQ(tangents[1], nullptr);
}

TEST_P(Batching, RefusesWhatHasNoCommonAxis) {
  const Model sum = Lang::AsModel(
      By(UG_NewVmap, [](Lang l, In in) { return Tensors{l.Add(in[0], in[1])}; }, {0, 1}));
  Run(1, {F64({2}, {1, 2}), F64({1}, {3})}, sum);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "input 0 is [2] and input 1 is [1]"));
  Run(1, {F64({2}, {1, 2}), F64({}, {3})}, sum);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "input 1 is float64[], which has no axis"));
  Run(1, {F64({1, 2}, {1, 2}), F64({1, 3}, {1, 2, 3})}, sum);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "x is [2], y is [3]"));

  UG_Context* tracing = Own(UG_NewScope(Own(UG_NewTracingContext("f", nullptr, status)), status));
  const int64_t unknown = -1;
  const auto parameter = [&] {
    return UG_AddParameter(tracing, nullptr, UG_FLOAT64, &unknown, 1, status);
  };
  const Tensors sums = sum(tracing, {parameter(), parameter()}, status);
  UG_Function* f = Own(UG_FinalizeFunction(tracing, sums.data(), 1, status));
  EXPECT_TRUE(Holds(Call(f, {F64({2}, {1, 2}), F64({2}, {3, 4})})[0], {2}, {4, 6}));
  Call(f, {F64({2}, {1, 2}), F64({1}, {3})});
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "the first sizes differ"));
}

}  // namespace
}  // namespace ug::test
