// Zero times infinity: a selection's zero stops an infinite slope, and one that merely vanishes
// does not, wherever a loop, a branch or a call comes between the two.

#include <cmath>

#include "tests/core/graph/loop_language.h"
#include "tests/support/plugins.h"
#include "tests/support/stride.h"

namespace ug::test {
namespace {

using In = const Tensors&;
using T = UG_Tensor*;
using Stage = T (*)(Lang, T);

T Constant(Lang l, const Sizes& shape, const Values& values, UG_DataType dtype = UG_FLOAT64) {
  return harness::NewTensor(l.c, {dtype, shape, values}, l.s);
}
T Vector(Lang l, const Values& values) { return Constant(l, {std::ssize(values)}, values); }
T Shaped(Lang l, T x, const Sizes& shape) {
  return UG_Reshape(l.c, x, shape.data(), shape.size(), l.s);
}
T Last(Lang l, T x) { return l.Op("GatherV2", {x, l.Int(1), l.Int(0)}); }

T Reversed(Lang l, T x) { return l.Op("ReverseV2", {x, Constant(l, {1}, {0}, UG_INT32)}); }
T Same(Lang, T x) { return x; }
T Root(Lang l, T x) { return l.Op("Sqrt", {x}); }
T Log(Lang l, T x) { return l.Op("Log", {x}); }
T Exp(Lang l, T x) { return l.Op("Exp", {x}); }
T Cos(Lang l, T x) { return l.Op("Cos", {x}); }
T Squared(Lang l, T x) { return l.Op("Square", {x}); }
T Inverse(Lang l, T x) { return l.Op("RealDiv", {l.Real(1), x}); }
T Norm(Lang l, T x) { return Root(l, l.Sum(Squared(l, x))); }
T Masked(Lang l, T x) { return l.Mul(Vector(l, {0, 1}), x); }
T Selected(Lang l, T x) {
  return l.Op("SelectV2", {Constant(l, {2}, {0, 1}, UG_BOOL), x, l.Real(0)});
}
T Dot(Lang l, T x, T y) { return l.Op("MatMul", {Shaped(l, x, {1, 2}), Shaped(l, y, {2, 1})}); }
T Convolved(Lang l, T x) {
  return l.Op("Conv2D", {Shaped(l, x, {2, 1, 1, 1}), Constant(l, {1, 1, 1, 1}, {1})},
              {{"strides", {1, 1, 1, 1}}, {"padding", "VALID"}});
}

// The gradient of Sum(above(below(x))).
struct Case {
  const char* name;
  Stage below;
  Stage above;
  Values x;
  Values gradient;
  Values second = {};  // The gradient of the sum of that.
};

const std::vector<Case>& Cases() {
  static const std::vector<Case> cases = {
      // Each true slope at the first element is finite, and not 0.
      {"square of root", Root, Squared, {0, 4}, {NAN, 1}, {NAN, 0}},
      {"root times itself", Root, [](Lang l, T s) { return l.Mul(s, s); }, {0, 4}, {NAN, 1}},
      {"product of roots",
       Same,
       [](Lang l, T x) { return l.Mul(Root(l, x), Root(l, x)); },
       {0, 4},
       {NAN, 1}},
      {"cosine of root", Root, Cos, {0, 1}, {NAN, -std::sin(1) / 2}},
      {"power of power",
       [](Lang l, T x) {
         return l.Op("Pow", {x, l.Real(0.25)});
       },
       [](Lang l, T s) {
         return l.Op("Pow", {s, l.Real(4)});
       },
       {0, 16},
       {NAN, 1}},
      {"root of cube",
       [](Lang l, T x) {
         return l.Op("Pow", {x, l.Real(3)});
       },
       [](Lang l, T s) {
         return l.Op("Pow", {s, l.Real(1.0 / 3)});
       },
       {0, 2},
       {NAN, 1}},
      {"exponential of logarithm", Log, Exp, {0, 4}, {NAN, 1}},
      {"logarithm of an overflow", Exp, Log, {1000, 1}, {NAN, 1}},
      {"inverse of inverse", Inverse, Inverse, {0, 4}, {NAN, 1}},
      {"square of arc",
       [](Lang l, T x) { return l.Op("Acos", {x}); },
       Squared,
       {1, 0},
       {NAN, -M_PI}},
      {"slopes that cancel",
       Root,
       [](Lang l, T s) {
         return l.Op("Sub", {Exp(l, s), s});
       },
       {0, 1},
       {NAN, (M_E - 1) / 2}},
      {"dot of roots", Root, [](Lang l, T s) { return Dot(l, s, s); }, {0, 4}, {NAN, 1}},
      {"softmax of logarithms",
       Log,
       [](Lang l, T s) { return Last(l, l.Op("Softmax", {s})); },
       {0, 1},
       {NAN, 0}},
      {"selected, and vanishing",
       Root,
       [](Lang l, T s) { return Selected(l, Squared(l, s)); },
       {0, 0},
       {0, NAN}},
      {"masked, and vanishing",
       Root,
       [](Lang l, T s) { return Squared(l, Masked(l, s)); },
       {0, 0},
       {0, NAN}},
      {"convolved, and vanishing",
       Root,
       [](Lang l, T s) { return Last(l, Squared(l, Convolved(l, s))); },
       {0, 0},
       {0, NAN}},

      // Selections.
      {"unselected root", Root, Selected, {0, 4}, {0, 0.25}, {0, -1.0 / 32}},
      {"unselected NaN",
       Root,
       [](Lang l, T s) { return Selected(l, Squared(l, s)); },
       {-1, 4},
       {0, 1},
       {0, 0}},
      {"square of a selection",
       Root,
       [](Lang l, T s) { return Squared(l, Selected(l, s)); },
       {-1, 4},
       {0, 1},
       {0, 0}},
      {"unread element",
       Log,
       [](Lang l, T s) { return Exp(l, Last(l, s)); },
       {0, 4},
       {0, 1},
       {0, 0}},
      {"mask", Root, [](Lang l, T s) { return Squared(l, Masked(l, s)); }, {0, 4}, {0, 1}, {0, 0}},
      {"mask under the root", Masked, Root, {3, 4}, {0, 0.25}, {0, -1.0 / 32}},
      {"mask as a dividend",
       Root,
       [](Lang l, T s) {
         return l.Op("RealDiv", {Vector(l, {0, 1}), l.Add(s, l.Real(1))});
       },
       {0, 1},
       {0, -0.125}},
      {"mask in a dot",
       Root,
       [](Lang l, T s) {
         return Squared(l, Dot(l, Vector(l, {0, 1}), s));
       },
       {0, 4},
       {0, 1}},
      {"largest",
       Root,
       [](Lang l, T s) {
         return Squared(l, l.Op("Max", {s, l.Int(0)}));
       },
       {0, 4},
       {0, 1},
       {0, 0}},
      {"rectified", Log, [](Lang l, T s) { return l.Op("Relu", {s}); }, {0, 4}, {0, 0.25}},
      {"clipped",
       Root,
       [](Lang l, T s) {
         return Squared(l, l.Op("Maximum", {s, l.Real(1)}));
       },
       {0, 4},
       {0, 1}},
      {"unread row of a softmax",
       Log,
       [](Lang l, T s) {
         return Last(l, l.Op("Softmax", {Shaped(l, s, {2, 1})}));
       },
       {0, 4},
       {0, 0}},

      // Distances.
      {"norm", Same, Norm, {0, 0}, {0, 0}},
      {"cosine of norm", Norm, Cos, {0, 0}, {0, 0}, {NAN, NAN}},
      {"square of norm", Norm, Squared, {0, 0}, {0, 0}, {NAN, NAN}},
      {"norm by a product", [](Lang l, T x) { return l.Sum(l.Mul(x, x)); }, Root, {0, 0}, {0, 0}},
      {"norm by a power",
       [](Lang l, T x) {
         return l.Sum(l.Op("Pow", {x, l.Real(2)}));
       },
       Root,
       {0, 0},
       {0, 0}},
      {"all distances",
       [](Lang l, T x) {
         return l.Op("SquaredDifference", {Shaped(l, x, {2, 1}), x});
       },
       Root,
       {1, 3},
       {-2, 2}},
  };
  return cases;
}

using Placement = Tensors (*)(Lang, In, const Lang::Block&);

const std::vector<std::pair<const char*, Placement>>& Placements() {
  using Body = const Lang::Block&;
  static const std::vector<std::pair<const char*, Placement>> placements = {
      {"in line", [](Lang l, In in, Body body) { return body(l, in); }},
      {"in a loop", [](Lang l, In in, Body body) { return Repeat(l, 1, in, body); }},
      {"in a branch", InBranch},
      {"captured by a loop",
       [](Lang l, In in, Body body) {
         return Repeat(l, 2, {l.Real(0)}, [&](Lang b, In) { return body(b, in); });
       }},
      {"in a checkpointed loop",
       [](Lang l, In in, Body body) {
         UG_LoopOptions* options = UG_NewLoopOptions(l.s);
         UG_SetCheckpointInterval(options, 1, l.s);
         Tensors outputs = Repeat(l, 1, in, body, options);
         UG_DeleteLoopOptions(options);
         return outputs;
       }},
      {"in a call",
       [](Lang l, In in, Body body) {
         return harness::Call(l.c, l.Function(1, body).get(), in, l.s);
       }},
  };
  return placements;
}

class ExactZeros : public ModeTest {
 protected:
  // Traced whole, and with only its parts traced.
  void ExpectGives(const Lang::Block& block, In inputs, const Values& expected) {
    const Sizes shape = {std::ssize(expected)};
    EXPECT_TRUE(Holds(Run(inputs.size(), inputs, Lang::AsModel(block))[0], shape, expected));
    EXPECT_TRUE(Holds(block({ctx, status}, inputs)[0], shape, expected));
  }

  // The derivative of `stage` at x along v.
  T Tangent(Stage stage, const Values& x, const Values& v) {
    const Lang l{ctx, status};
    const auto f = l.Function(1, [=](Lang b, In in) { return Tensors{stage(b, in[0])}; });
    const int32_t first = 0;
    return Call(Own(UG_NewJvp(f.get(), &first, 1, status)), {Vector(l, x), Vector(l, v)})[1];
  }
};
UG_TEST_IN_EVERY_MODE(ExactZeros);

TEST_P(ExactZeros, OnlyASelectionStopsAnInfiniteSlope) {
  for (size_t i = 0; i < Cases().size(); i += kStride) {
    const Case& c = Cases()[i];
    for (const auto& [where, placement] : Placements()) {
      for (const bool places_above : {false, true}) {
        SCOPED_TRACE(testing::Message() << c.name << ", with the "
                                        << (places_above ? "upper" : "lower") << " half " << where);
        const Placement place = placement;
        const Lang::Block gradient = Derivative([&](Lang l, In in) {
          const auto below = [&](Lang b, In v) { return Tensors{c.below(b, v[0])}; };
          const auto above = [&](Lang b, In v) { return Tensors{c.above(b, v[0])}; };
          return places_above ? place(l, below(l, in), above) : above(l, place(l, in, below));
        });
        ExpectGives(gradient, {F64({2}, c.x)}, c.gradient);
        if (!c.second.empty()) ExpectGives(Derivative(gradient), {F64({2}, c.x)}, c.second);
      }
    }
  }
}

TEST_P(ExactZeros, ForwardModeStopsTheSameSlopes) {
  for (size_t i = 0; i < Cases().size(); i += kStride) {
    const Case& c = Cases()[i];
    // A product does not leave an infinity out.
    if (c.name == std::string("mask in a dot")) continue;
    for (const auto& [where, placement] : Placements()) {
      SCOPED_TRACE(testing::Message() << c.name << ", with the lower half " << where);
      const Placement place = placement;
      const auto whole = [&](Lang l, In in) {
        const auto below = [&](Lang b, In v) { return Tensors{c.below(b, v[0])}; };
        return Tensors{l.Sum(c.above(l, place(l, in, below)[0]))};
      };
      const Model jacobian =
          harness::Transformed(UG_NewJacobianForward, Lang::AsModel(whole), 1, {0});
      EXPECT_TRUE(Holds(Run(1, {F64({2}, c.x)}, jacobian)[0], {2}, c.gradient));
    }
  }
}

TEST_P(ExactZeros, SoDoesAFactorThatIsZeroAndHasAFiniteDerivative) {
  const auto times_root = [](Stage factor) {
    return Derivative([=](Lang l, In x) { return Tensors{l.Mul(factor(l, x[0]), Root(l, x[0]))}; });
  };
  ExpectGives(times_root([](Lang l, T x) { return Selected(l, Cos(l, x)); }), {F64({2}, {0, 0})},
              {0, INFINITY});
  ExpectGives(times_root(Same), {F64({2}, {0, 4})}, {0, 3});
  ExpectGives(Derivative(times_root(Same)), {F64({2}, {0, 4})}, {INFINITY, 0.375});
  EXPECT_TRUE(Holds(Tangent([](Lang l, T x) { return l.Mul(x, Root(l, x)); }, {0, 4}, {1, 1}), {2},
                    {0, 3}));
}

TEST_P(ExactZeros, ATangentFollowsTheSameRule) {
  const Stage square_of_root = [](Lang l, T x) { return Squared(l, Root(l, x)); };
  EXPECT_TRUE(Holds(Tangent(square_of_root, {0, 4}, {1, 1}), {2}, {NAN, 1}));
  EXPECT_TRUE(Holds(Tangent(square_of_root, {0, 4}, {0, 1}), {2}, {0, 1}));
  EXPECT_TRUE(Holds(Tangent([](Lang l, T x) { return Cos(l, Root(l, x)); }, {0, 0}, {1, 0}), {2},
                    {NAN, 0}));
  EXPECT_TRUE(Holds(Tangent([](Lang l, T x) { return Root(l, Masked(l, x)); }, {3, 4}, {1, 1}), {2},
                    {0, 0.25}));
  EXPECT_TRUE(Holds(Tangent(Norm, {0, 0}, {1, 1}), {}, {0}));
}

TEST_P(ExactZeros, AReachFollowsTheOpsOfACustomGradient) {
  using Rule = T (*)(Lang, T x, T upstream);
  const auto with_rule = [&](Stage forward, Rule rule) {
    const auto backward = [=](Lang l, In in) { return Tensors{rule(l, in[0], in[2])}; };
    const auto whole = [=](Lang l, In in) { return Tensors{forward(l, in[0])}; };
    return Own(UG_WithCustomGradient(Function(1, Lang::AsModel(whole)),
                                     Function(1, Lang::AsModel(backward)), status));
  };
  UG_Function* reversed = with_rule(Reversed, [](Lang l, T, T u) { return Reversed(l, u); });
  UG_Function* squared = with_rule(Squared, [](Lang l, T x, T u) { return l.Mul(u, l.Add(x, x)); });
  const auto of_root = [](UG_Function* f, Stage above) -> Lang::Block {
    return [=](Lang l, In x) {
      return Tensors{above(l, harness::Call(l.c, f, {Root(l, x[0])}, l.s)[0])};
    };
  };
  const Tensors zeros = {F64({2}, {0, 0})};
  const Stage square_of_last = [](Lang l, T y) { return Squared(l, Last(l, y)); };
  ExpectGives(Derivative(of_root(reversed, square_of_last)), zeros, {NAN, 0});
  ExpectGives(Derivative(of_root(squared, Last)), zeros, {0, NAN});
  const int32_t first = 0;
  UG_Function* jvp =
      Own(UG_NewJvp(Function(1, Lang::AsModel(of_root(squared, Same))), &first, 1, status));
  EXPECT_TRUE(Holds(Call(jvp, {zeros[0], F64({2}, {1, 0})})[1], {2}, {NAN, 0}));
}

TEST_P(ExactZeros, AJacobianHasZerosBesideAnInfinity) {
  UG_Function* root = Function(1, harness::OpModel("Sqrt", {}));
  const int32_t first = 0;
  EXPECT_TRUE(Holds(Call(Own(UG_NewJacobian(root, &first, 1, status)), {F64({2}, {0, 4})})[0],
                    {2, 2}, {INFINITY, 0, 0, 0.25}));
}

TEST_P(ExactZeros, AConstantZeroHasADerivativeForAnOuterTape) {
  const Lang::Block mixed = Derivative([](Lang l, In w) {
    return Derivative([&](Lang b, In x) { return Tensors{b.Mul(w[0], Root(b, x[0]))}; })(
        l, {Vector(l, {4, 0})});
  });
  ExpectGives(mixed, {F64({2}, {0, 0})}, {0.25, INFINITY});
}

// Op by op, the gradient of a value that nothing reads is absent, and no rule runs on it.
TEST_P(ExactZeros, AnAbsentGradientMeetsNoInfinity) {
  const auto poisoned = [](Lang l, T w) { return Dot(l, Vector(l, {-INFINITY, 1}), w); };
  const auto sound = [](Lang l, T w) { return Dot(l, Vector(l, {3, 4}), w); };
  const std::vector<std::pair<const char*, Lang::Block>> programs = {
      {"overwritten by the first trip",
       [&](Lang l, In w) {
         return Repeat(l, 1, {poisoned(l, w[0])},
                       [&](Lang b, In) { return Tensors{sound(b, w[0])}; });
       }},
      {"overwritten by a later trip",
       [&](Lang l, In w) {
         T rows = Constant(l, {2, 2}, {-INFINITY, 1, 3, 4});
         return l.For(l.Int(2), {sound(l, w[0])}, [&](Lang b, In v) {
           return Tensors{Dot(b, b.Op("GatherV2", {rows, v[1], b.Int(0)}), w[0])};
         });
       }},
      {"swapped away",
       [&](Lang l, In w) {
         const Tensors pair = Repeat(l, 3, {poisoned(l, w[0]), sound(l, w[0])}, [](Lang, In v) {
           return Tensors{v[1], v[0]};
         });
         return Tensors{pair[0]};
       }},
      {"read by the other branch",
       [&](Lang l, In w) {
         return l.If(
             l.Less(l.Int(0), l.Int(1)), 1, {poisoned(l, w[0]), sound(l, w[0])},
             [](Lang, In v) { return Tensors{v[1]}; }, [](Lang, In v) { return Tensors{v[0]}; });
       }},
      {"read by a loop of no trips",
       [&](Lang l, In w) {
         T unread = poisoned(l, w[0]);
         return Repeat(l, 0, {sound(l, w[0])},
                       [&](Lang b, In v) { return Tensors{b.Add(v[0], unread)}; });
       }},
  };
  for (const auto& [name, program] : programs) {
    for (const auto& [where, placement] : Placements()) {
      SCOPED_TRACE(testing::Message() << name << ", " << where);
      const Lang::Block& body = program;
      const Placement place = placement;
      ExpectGives(Derivative([&](Lang l, In in) { return place(l, in, body); }), {F64({2}, {1, 1})},
                  {3, 4});
    }
  }
}

TEST_P(ExactZeros, NoRuleRunsOnABoolOrAByte) {
  for (const UG_DataType dtype : {UG_BOOL, UG_UINT8, UG_INT32}) {
    const auto narrow = [=](Lang l, T x) {
      T cast = UG_Cast(l.c, x, dtype, l.s);
      return Last(l, dtype == UG_BOOL ? cast : l.Op("Sub", {UG_OnesLike(l.c, cast, l.s), cast}));
    };
    for (const Repetition& way : WaysToRunTwice()) {
      SCOPED_TRACE(way.name);
      const Lang::Block doubled = [&](Lang l, In in) {
        return way.run(l, {in[0], narrow(l, in[0])}, [&](Lang b, In v) {
          return Tensors{b.Add(v[0], v[0]), narrow(b, v[0])};
        });
      };
      ExpectGives(Derivative(doubled), {F64({2}, {1, 2})}, {4, 4});
    }
  }
}

}  // namespace
}  // namespace ug::test
