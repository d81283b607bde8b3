// What one program can hold, what the host runs between programs, and their errors.

#include <cmath>

#include "tests/backends/pjrt/fixture.h"

namespace ug::test {
namespace {

class Programs : public PjrtTest {
 protected:
  // The same as the CPU gives.
  void ExpectAsOnTheHost(const Lang::Block& block, In inputs, int num_outputs = 1) {
    const Tensors got = Call(Of(num_outputs, block), inputs);
    const UG_Code code = UG_GetCode(status);
    const std::string message = UG_GetMessage(status);
    UG_ResetStatus(status);
    UG_SetTracingImplementation("graphdef", status);
    const Tensors expected = Call(Of(num_outputs, block), inputs);
    EXPECT_EQ(message, UG_GetMessage(status));
    EXPECT_TRUE(Failed(code, ""));
    for (int i = 0; i < num_outputs && code == UG_OK; ++i)
      EXPECT_TRUE(Near(got[i], expected[i], 1e-9));
    UG_SetTracingImplementation("mlir", status);
  }
};

// Nudges in[0] for as long as a count is below in[1], which as a float bounds nothing in advance.
Tensors OpenEnded(Lang l, In in) {
  const auto body = [&](Lang b, In v) {
    return Tensors{b.Add(v[0], b.Mul(b.Real(1e-3), UG_Sin(b.c, v[0], b.s))),
                   b.Add(v[1], b.Real(1))};
  };
  return {l.While(
      {in[0], l.Real(0)}, [&](Lang b, In v) { return b.Less(v[1], in[1]); }, body)[0]};
}

TEST_F(Programs, TheListsOfALoopGrowAsItsGradientNeeds) {
  UG_Function* slope = Of(2, Derivative(OpenEnded));
  EXPECT_TRUE(AllOnDevice(slope, {F64({}, {1}), F64({}, {0})}));
  for (const double trips : {0, 32, 33, 700, 5}) {
    double x = 1, expected = 1;
    for (int i = 0; i < trips; ++i, x += 1e-3 * std::sin(x)) expected *= 1 + 1e-3 * std::cos(x);
    EXPECT_TRUE(Holds(Call(slope, {F64({}, {1}), F64({}, {trips})})[0], {}, {expected})) << trips;
  }
}

TEST_F(Programs, SoDoThoseOfNestedLoopsAndOfSecondDerivatives) {
  const Lang::Block nested = [](Lang l, In in) {
    const auto inner = [&](Lang b, In v) {
      return OpenEnded(b, {v[0], b.Mul(in[1], UG_Cast(b.c, v[1], UG_FLOAT64, b.s))});
    };
    return l.For(l.Int(3), {in[0]}, inner);
  };
  const Tensors inputs = {F64({}, {1}), F64({}, {20})};
  for (const Lang::Block& block : {Derivative(nested), Derivative(Derivative(OpenEnded))}) {
    EXPECT_TRUE(AllOnDevice(Of(2, block), inputs));
    ExpectAsOnTheHost(block, inputs, 2);
  }
}

// A trial of the outer loop has to guess at the inner one's trips, which then turn out to be known.
TEST_F(Programs, ACountThatOutgrowsAGuessIsStillRight) {
  const Lang::Block block = [](Lang l, In in) {
    const auto outer = [](Lang b, In v) {
      return b.For(b.Add(b.Int(40), v[2]), {v[0], v[1]}, [](Lang c, In w) {
        return Tensors{UG_Sin(c.c, w[0], c.s), c.Add(w[1], c.Int(1))};
      });
    };
    const Tensors out = l.For(l.Int(1), {in[0], l.Int(0)}, outer);
    return Tensors{l.Mul(out[0], UG_Cast(l.c, out[1], UG_FLOAT64, l.s))};
  };
  ExpectAsOnTheHost(Derivative(block), {F64({}, {1})});
}

TEST_F(Programs, ALoopWhoseWorstCaseIsHugeIsLeftToTheHost) {
  const Lang::Block block = [](Lang l, In in) {
    return l.For(l.Int(100'000), in, [](Lang b, In v) {
      const auto sine = [](Lang c, In x) {
        return Tensors{UG_Sin(c.c, UG_Sin(c.c, x[0], c.s), c.s)};
      };
      return b.If(b.Less(v[1], b.Int(2)), 1, {v[0]}, sine, [](Lang, In x) { return x; });
    });
  };
  const std::string plan =
      Plan(Of(1, Derivative(block)), {Make(harness::Filled(UG_FLOAT64, {100'000}, 1))});
  EXPECT_NE(plan.find("gigabytes in the worst case"), std::string::npos) << plan;
}

TEST_F(Programs, WhatALoopKeepsForATapeOutsideStaysOnTheDevice) {
  UG_Function* loop = Of(1, OpenEnded);
  const Tensors inputs = {F64({2}, {1, 2}), F64({}, {40})};
  const Traffic traffic;
  const Tensors slope = Derivative(
      [&](Lang l, In in) { return harness::Call(l.c, loop, in, l.s); })({ctx, status}, inputs);
  EXPECT_EQ(traffic.out(), 0);
  EXPECT_TRUE(Near(slope[0], Call(Of(2, Derivative(OpenEnded)), inputs)[0]));
}

TEST_F(Programs, TheSecondDerivativeOfAScanIsOneProgram) {
  const Lang::Block scan = [](Lang l, In in) {
    const auto body = l.Function(2, [](Lang b, In v) {
      return Tensors{UG_Sin(b.c, b.Mul(v[0], v[1]), b.s), b.Mul(v[0], v[0])};
    });
    Tensors out(2);
    UG_Scan(l.c, body.get(), in.data(), 1, &in[1], 1, out.data(), 2, nullptr, l.s);
    return out;
  };
  const Tensors inputs = {F64({}, {0.5}), F64({3}, {1, 2, 3})};
  EXPECT_TRUE(AllOnDevice(Of(2, Derivative(Derivative(scan))), inputs));
  ExpectAsOnTheHost(Derivative(Derivative(scan)), inputs, 2);
}

TEST_F(Programs, ADeadlineEndsAnEndlessLoop) {
  Call(Of(1, OpenEnded), {F64({}, {1}), F64({}, {INFINITY})},
       Own(UG_WithDeadline(ctx, 0.3, status)));
  EXPECT_TRUE(Failed(UG_DEADLINE_EXCEEDED, ""));
}

TEST_F(Programs, ADeadlineEndsShortLoopsThatNestToALongOne) {
  const Lang::Block block = [](Lang l, In in) {
    return Repeat(l, 1'000'000, in, [](Lang b, In v) {
      return Repeat(b, 100'000, v, [](Lang c, In x) { return Tensors{UG_Sin(c.c, x[0], c.s)}; });
    });
  };
  Call(Of(1, block), {F64({}, {1})}, Own(UG_WithDeadline(ctx, 0.3, status)));
  EXPECT_TRUE(Failed(UG_DEADLINE_EXCEEDED, ""));
}

TEST_F(Programs, AStatefulOpDoesNotRunAfterAFailure) {
  int visits = 0;
  const Visit count = [&](UG_Context*, UG_Status*) { ++visits; };
  const Lang::Block block = [&](Lang l, In in) {
    return Tensors{l.Op("GatherV2", {in[0], in[1], l.Int(0)}), Probe(l.c, in[0], count, l.s)};
  };
  Call(Of(2, block), {F64({1}, {1}), I32({}, {1})});
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "GatherV2"));
  EXPECT_EQ(visits, 0);
}

TEST_F(Programs, AStatefulOpRunsOnceOnTheHostThoughAProgramRunsAgain) {
  int visits = 0;
  const Visit count = [&](UG_Context*, UG_Status*) { ++visits; };
  UG_Function* function = Of(2, [&](Lang l, In in) {
    return Derivative(OpenEnded)(l, {Probe(l.c, l.Mul(in[0], in[0]), count, l.s), in[1]});
  });
  const Tensors inputs = {F64({}, {1}), F64({}, {100})};
  EXPECT_NE(Plan(function, inputs).find("Probe runs on the host: it is a custom op"),
            std::string::npos);
  EXPECT_TRUE(OnDevice(Call(function, inputs)[0]));
  EXPECT_EQ(visits, 1);
}

TEST_F(Programs, AShapeThatDependsOnValuesIsLeftToTheHost) {
  const Lang::Block block = [](Lang l, In in) {
    UG_Tensor* places = l.Op("Where", {l.Less(l.Real(1), l.Mul(in[0], in[0]))});
    return Tensors{UG_Sin(l.c, l.Sum(l.Op("GatherNd", {in[0], places})), l.s)};
  };
  for (const Values& x : {Values{0, 2, -3}, {0, 0, 0}}) {
    EXPECT_TRUE(OnDevice(Call(Of(1, block), {F64({3}, x)})[0]));
    ExpectAsOnTheHost(Derivative(block), {F64({3}, x)});
  }
}

TEST_F(Programs, AFailedCheckGivesTheErrorOfTheKernel) {
  const Lang::Block look_up = [](Lang l, In in) {
    return Tensors{l.Op("GatherV2", {in[0], in[1], l.Int(0)})};
  };
  const Lang::Block divide = [](Lang l, In in) {
    return Tensors{l.Op("FloorDiv", {in[1], in[1]})};
  };
  const Lang::Block by_constant = [](Lang l, In) {
    return Tensors{l.Op("FloorMod", {l.Int(1), l.Int(0)})};
  };
  // Nothing but the bad index ends this loop.
  const Lang::Block walk = [&](Lang l, In in) {
    const auto positive = [&](Lang b, In v) {
      return b.Less(b.Real(0), look_up(b, {in[0], v[0]})[0]);
    };
    return l.While({l.Int(0)}, positive,
                   [](Lang b, In v) { return Tensors{b.Add(v[0], b.Int(1))}; });
  };
  for (const Lang::Block& block : {look_up, divide, by_constant, walk}) {
    for (const Values& indices : {Values{0, 2}, {1, -1}}) {
      ExpectAsOnTheHost(block, {F64({2}, {1, 2}), I32({2}, indices)});
    }
  }
  Call(Of(1, look_up), {F64({2}, {1, 2}), I32({2}, {0, 2})});
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "indices[1] is 2, outside [0, 2)"));
}

TEST_F(Programs, XlaMayNotChangeWhatTheOpsGive) {
  const Lang::Block blocks[] = {
      [](Lang l, In in) {
        return Tensors{l.Op("Maximum", {in[0], l.Real(0)})};
      },
      [](Lang l, In in) {
        return Tensors{l.Op("Max", {in[0], l.Int(0)})};
      },
      [](Lang l, In in) {
        return Tensors{l.Op("FloorDiv", {in[0], l.Real(49)})};
      },
      [](Lang l, In in) { return Tensors{l.Op("Log", {l.Op("Exp", {l.Mul(in[0], in[0])})})}; },
      [](Lang l, In in) {
        return Tensors{l.Op("Log", {l.Op("Pow", {in[0], in[0]})})};
      },
      [](Lang l, In in) {
        return Tensors{UG_Cast(l.c,
                               UG_Cast(l.c, UG_Cast(l.c, in[0], UG_FLOAT32, l.s), UG_BFLOAT16, l.s),
                               UG_FLOAT32, l.s)};
      },
  };
  for (const Lang::Block& block : blocks)
    ExpectAsOnTheHost(block, {F64({4}, {49, NAN, -3, 1.001})});
}

TEST_F(Programs, NorMayItMergeConstantsOrLeaveAProductUnrounded) {
  const Lang::Block blocks[] = {
      [](Lang l, In in) { return Tensors{l.Op("Softmax", {l.Mul(in[0], l.Real(3.7e29))})}; },
      [](Lang l, In in) {
        UG_Tensor* logits = l.Mul(in[0], l.Real(3.7e29));
        return Tensors{l.Op("Sub", {logits, l.Op("Max", {logits, l.Int(0)})})};
      },
      [](Lang l, In in) {
        return Tensors{l.Op("Sub", {l.Add(in[0], l.Real(0x1.8p52)), l.Real(0x1.8p52)})};
      },
      [](Lang l, In in) { return Tensors{l.Mul(l.Mul(in[0], l.Real(1e300)), l.Real(1e300))}; },
  };
  for (const Lang::Block& block : blocks)
    ExpectAsOnTheHost(block, {F64({4}, {1.1, 3.3, 0, 1e-300})});
}

TEST_F(Programs, NorMayItOverwriteWhatAnUpdateReads) {
  const Model running = Lang::AsModel([](Lang l, In in) {
    return Tensors{l.Op("Cumprod", {in[0], l.Int(0)})};
  });
  const Model tangent = harness::Transformed(UG_NewJvp, running, 1, {0});
  const Tensors out =
      Run(2, {F64({3, 3}, {1, 2, 3, 4, 5, 6, 7, 8, 9}), F64({3, 3}, Values(9, 1))}, tangent);
  EXPECT_TRUE(Holds(out[1], {3, 3}, {1, 1, 1, 5, 7, 9, 39, 66, 99}));
}

TEST_F(Programs, ACastToANarrowFloatRoundsOnce) {
  const Values x = {1 + 0x1p-11 + 0x1p-40, 1 + 0x1p-11, 1 + 0x3p-11 - 0x1p-40, -1e300, NAN};
  const Tensors out = Run(1, {F64({5}, x)}, harness::OpModel("Cast", {{"DstT", UG_FLOAT16}}));
  EXPECT_TRUE(Holds(out[0], {5}, {1 + 0x1p-10, 1, 1 + 0x1p-10, -INFINITY, NAN}, 0));
}

TEST_F(Programs, NorMayItAssumeThatIntegersDoNotWrap) {
  for (const char* op : {"Square", "Abs"}) {
    const Lang::Block block = [op](Lang l, In in) {
      UG_Tensor* y = l.Op(op, in);
      return Tensors{l.Op("FloorDiv", {y, l.Int(4)}), l.Op("Abs", {y})};
    };
    ExpectAsOnTheHost(block, {I32({3}, {46341, INT32_MIN, -3})}, 2);
  }
}

}  // namespace
}  // namespace ug::test
