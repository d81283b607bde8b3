// The gradient checker and the numerics option.

#include <cmath>
#include <random>

#include "tests/support/plugins.h"
#include "tests/support/stride.h"

namespace ug::test {
namespace {

using harness::OpModel;
using Report = std::unique_ptr<UG_CheckReport, decltype(&UG_DeleteCheckReport)>;

// Applies the steps to the first input in turn: an op's name, or one with a constant second
// operand.
struct Step {
  const char* op;
  double operand = NAN;
};

Model Chain(const std::vector<Step>& steps) {
  return [steps](UG_Context* c, const Tensors& in, UG_Status* s) {
    Tensors x = {in[0]};
    for (const Step& step : steps) {
      if (!std::isnan(step.operand))
        x.push_back(UG_NewScalar(c, UG_TensorType(in[0]), step.operand, s));
      x = Execute(c, step.op, {}, x, s);
    }
    return x;
  };
}

// (x, w1, w2, labels) -> the losses and the logits of a small network.
Tensors Network(UG_Context* c, const Tensors& in, UG_Status* s) {
  UG_Tensor* hidden = UG_Relu(c, UG_MatMul(c, in[0], in[1], 0, 0, s), s);
  UG_Tensor* logits = UG_MatMul(c, UG_Tanh(c, hidden, s), in[2], 0, 0, s);
  return {UG_SparseSoftmaxCrossEntropyWithLogits(c, logits, in[3], s), logits};
}

class Checker : public ModeTest {
 protected:
  ~Checker() override { UG_DeleteCheckOptions(options); }

  Report Check(UG_Function* f, const Tensors& inputs) {
    return {UG_CheckGradients(ctx, f, inputs.data(), static_cast<int32_t>(inputs.size()), options,
                              status),
            UG_DeleteCheckReport};
  }

  testing::AssertionResult Finds(UG_CheckOutcome least, UG_CheckOutcome most, UG_Function* f,
                                 const Tensors& inputs) {
    const Report report = Check(f, inputs);
    if (!report) return Ok();
    const UG_CheckOutcome outcome = UG_CheckWorstOutcome(report.get());
    return testing::AssertionResult(least <= outcome && outcome <= most)
           << UG_CheckSummary(report.get());
  }
  testing::AssertionResult Finds(UG_CheckOutcome outcome, UG_Function* f, const Tensors& inputs) {
    return Finds(outcome, outcome, f, inputs);
  }

  // The model of one input and one output, with its gradient multiplied by `factor`.
  UG_Function* Skewed(const Model& model, UG_Tensor* factor) {
    const Model gradient = harness::GradientOf(model, 1);
    UG_Function* backward = Function(1, [=](UG_Context* c, const Tensors& in, UG_Status* s) {
      const Tensors right = gradient(c, {in[0], in[2]}, s);
      return Tensors{right.empty() ? nullptr : UG_Mul(c, right[0], factor, s)};
    });
    return Own(UG_WithCustomGradient(Function(1, model), backward, status));
  }

  UG_Tensor* Random(const Sizes& shape, double scale = 1, UG_DataType dtype = UG_FLOAT32) {
    return UG_InitNormal(ctx, dtype, shape.data(), static_cast<int32_t>(shape.size()), 0, scale,
                         ++seed_, status);
  }

  UG_CheckOptions* const options = UG_NewCheckOptions(status);

 private:
  int64_t seed_ = 0;
};
UG_TEST_IN_EVERY_MODE(Checker);

void Product(UG_Context* c, UG_Tensor* const* in, int32_t /*n*/, UG_Tensor** out, int32_t /*m*/,
             void* user, UG_Status* s) {
  *static_cast<int*>(user) = UG_IsTracing(c);
  out[0] =
      UG_TensorRank(in[0]) == 2 ? UG_MatMul(c, in[0], in[1], 0, 0, s) : UG_Mul(c, in[0], in[1], s);
}

TEST_P(Checker, NumericalGradientDifferentiatesTheSum) {
  int tracing = -1;
  const auto gradient = [&](const Tensors& in, int index) {
    return UG_NumericalGradient(ctx, Product, &tracing, in.data(), 2, index, traced(), status);
  };
  const Tensors matrices = {F32({2, 2}, {1, 2, 3, 4}), F32({2, 2}, {0.5, -1, 1, 1})};
  EXPECT_TRUE(Holds(gradient(matrices, 0), {2, 2}, {-0.5, 2, -0.5, 2}));
  EXPECT_TRUE(Holds(gradient(matrices, 1), {2, 2}, {4, 4, 6, 6}));
  EXPECT_TRUE(Holds(gradient({F32({}, {2}), F32({}, {7})}, 0), {}, {7}));
  EXPECT_EQ(tracing, traced());
  for (const int index : {-1, 2}) {
    EXPECT_EQ(gradient(matrices, index), nullptr);
    EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "input_index is " + std::to_string(index)));
  }
  gradient({I32({}, {2}), I32({}, {7})}, 0);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "input 0 is int32"));
}

TEST_P(Checker, NumericalGradientIsNotMisledByStepsAcrossAPole) {
  const auto reciprocal = [](UG_Context* c, UG_Tensor* const* in, int32_t, UG_Tensor** out, int32_t,
                             void*, UG_Status* s) { out[0] = UG_Reciprocal(c, in[0], s); };
  UG_Tensor* x = F32({2}, {1e-8, -1e-3});
  EXPECT_TRUE(Holds(UG_NumericalGradient(ctx, reciprocal, nullptr, &x, 1, 0, traced(), status), {2},
                    {-1e16, -1e6}, 1e-3));
}

struct Case {
  std::vector<Step> steps;
  Values points;
};

TEST_P(Checker, ConfirmsARightGradientAndCatchesAnErrorOfOnePercent) {
  const Case cases[] = {
      {{{"Identity"}}, {1e5, 0, -1e-20, 1e30}},
      {{{"Square"}}, {1000.1, 1e-10, -3}},
      {{{"Log"}}, {1e-4, 1e-20, 1, 1e6}},
      {{{"Exp"}}, {1e-4, 0, -30, 80}},
      {{{"Sin"}}, {1000.1, 0.3, 1e-6}},
      {{{"Sqrt"}}, {1e-8, 2}},
      {{{"Reciprocal"}}, {1e-5, 1e-12, -1e4}},
      {{{"Asin"}}, {0.99, 0}},
      {{{"Tan"}}, {1.55}},
      {{{"Relu"}}, {1e-3, 1e-12, 5}},
      {{{"Mul", 1000}, {"Tanh"}}, {0, 1e-3}},
      {{{"Mul", 100}, {"Square"}, {"Neg"}, {"Exp"}}, {0.01}},
      {{{"Mul", 6.283185307179586}, {"Sin"}}, {0, 0.1, 8}},
      {{{"Square"}, {"Mul", 1e-12}}, {1}},
      {{{"AddV2", 100}, {"Sub", 100}}, {1, 1e-3}},
      {{{"FloorMod", 1}}, {0.5, 7.99}},
  };
  for (const UG_DataType dtype : {UG_FLOAT32, UG_FLOAT64}) {
    for (const Case& c : cases) {
      UG_Function* right = Function(1, Chain(c.steps));
      UG_Function* wrong = Skewed(Chain(c.steps), Make({dtype, {}, {1.01}}));
      for (const double point : c.points) {
        SCOPED_TRACE(testing::Message()
                     << c.steps.back().op << " at " << point << " in " << UG_DataTypeName(dtype));
        EXPECT_TRUE(Finds(UG_CHECK_AGREES, right, {Make({dtype, {}, {point}})}));
        EXPECT_TRUE(Finds(UG_CHECK_MISMATCH, wrong, {Make({dtype, {}, {point}})}));
      }
    }
  }
}

TEST_P(Checker, RaisesNoFalseAlarmWherePrecisionRunsOut) {
  const Case cases[] = {
      {{{"Sin"}}, {1e4, 1e5}},
      {{{"Tan"}}, {1.57, 1.5707}},
      {{{"AddV2", 1e5}, {"Sub", 1e5}}, {1, 0, 1e-3}},
      {{{"Cos"}, {"Sub", 1}}, {1e-4, 1e-2, 0}},
      {{{"AddV2", 1}, {"Log"}}, {1e-9, 1e-6}},
      {{{"Tanh"}, {"Sub", 1}}, {5, 8, 10, 30}},
      {{{"Erf"}, {"AddV2", 1}, {"Square"}}, {-3.5, -3.7, -3.8}},
      {{{"Sigmoid"}}, {-100, 15, 20}},
      {{{"Sqrt"}}, {0, 1e-40}},
      {{{"Log"}}, {0}},
      {{{"Exp"}}, {88.72, 100, -100}},
      {{{"Asin"}}, {1, 0.9999999}},
      {{{"Relu"}}, {-1e-3, -1e-7, INFINITY}},
      {{{"Floor"}}, {0.5, 0.999, 1e-5, 1e4 + 0.5}},
  };
  for (const Case& c : cases) {
    UG_Function* f = Function(1, Chain(c.steps));
    for (const double point : c.points) {
      EXPECT_TRUE(Finds(UG_CHECK_AGREES, UG_CHECK_KINK, f, {F32({}, {point})}))
          << c.steps[0].op << " at " << point;
    }
  }
}

TEST_P(Checker, RaisesNoFalseAlarmOnRandomCompositions) {
  const Step steps[] = {{"Sin"},  {"Tanh"},     {"Sigmoid"},  {"Square"},     {"Relu"},     {"Abs"},
                        {"Atan"}, {"Softplus"}, {"Softmax"},  {"LogSoftmax"}, {"Erf"},      {"Elu"},
                        {"Cos"},  {"Mul", 7},   {"Sub", 0.5}, {"AddV2", 30},  {"Mul", 0.01}};
  UG_SetCheckOrder(options, 2, status);
  std::mt19937 random(1);
  for (int i = 0; i < 60; i += kStride) {
    std::vector<Step> chain;
    std::string text;
    while (chain.size() < 3)
      text += std::string(chain.emplace_back(steps[random() % std::size(steps)]).op) + " ";
    UG_SetCheckMethod(options, i % 3 == 0 ? UG_CHECK_PROJECTIONS : UG_CHECK_FULL_JACOBIAN, status);
    UG_Tensor* x = Random({3}, std::pow(10, static_cast<int>(random() % 5) - 3),
                          i % 4 == 0 ? UG_FLOAT64 : UG_FLOAT32);
    const Report report = Check(Function(1, Chain(chain)), {x});
    EXPECT_EQ(UG_CheckPassed(report.get()), 1)
        << UG_CheckSummary(report.get()) << ": " << text << testing::PrintToString(Read(x).values);
  }
}

TEST_P(Checker, ASaturatedSoftmaxRaisesNoFalseAlarm) {
  UG_SetCheckOrder(options, 2, status);
  UG_Function* f = Function(1, Chain({{"LogSoftmax"}, {"Mul", 7}, {"Softmax"}}));
  EXPECT_TRUE(Finds(UG_CHECK_AGREES, f, {F32({4}, {-3, 1, 9, 0.5})}));
}

TEST_P(Checker, ReportsKinksAndJumpsAsKinks) {
  const Case cases[] = {{{{"Relu"}}, {0}},
                        {{{"Abs"}, {"Exp"}}, {0}},
                        {{{"Maximum", 1000}}, {1000}},
                        {{{"Floor"}}, {3}},
                        {{{"Sign"}}, {0}}};
  for (const UG_CheckMethod method : {UG_CHECK_FULL_JACOBIAN, UG_CHECK_PROJECTIONS}) {
    UG_SetCheckMethod(options, method, status);
    for (const Case& c : cases) {
      EXPECT_TRUE(Finds(UG_CHECK_KINK, Function(1, Chain(c.steps)), {F32({2}, {c.points[0], 0.4})}))
          << c.steps[0].op;
    }
    // A kink in one element does not excuse another.
    EXPECT_TRUE(
        Finds(UG_CHECK_MISMATCH, Skewed(OpModel("Relu", {}), F32({}, {1.01})), {F32({2}, {0, 1})}));
  }
  UG_SetCheckOrder(options, 2, status);
  const Report report = Check(Function(1, OpModel("Relu", {})), {F32({3}, {-1, 0, 1})});
  EXPECT_EQ(UG_CheckPassed(report.get()), 1) << UG_CheckSummary(report.get());
}

TEST_P(Checker, CatchesAWrongSoftmaxGradientThatTheSumHides) {
  // Any multiple of the right gradient is zero for the sum of a softmax.
  UG_Function* wrong = Skewed(OpModel("Softmax", {}), F32({}, {2}));
  EXPECT_TRUE(Finds(UG_CHECK_MISMATCH, wrong, {Random({2, 3})}));
  EXPECT_TRUE(Finds(UG_CHECK_MISMATCH, wrong, {Random({50, 10})}));
  EXPECT_TRUE(Finds(UG_CHECK_AGREES, Function(1, OpModel("Softmax", {})), {Random({50, 10})}));
}

TEST_P(Checker, NamesTheWorstElementByEitherMethod) {
  for (const int64_t size : {9, 1000}) {
    Values factors(size, 1);
    factors[7] = 1.5;
    const Report report =
        Check(Skewed(OpModel("Square", {}), F32({size}, factors)), {F32({size}, Values(size, 3))});
    EXPECT_EQ(UG_CheckPassed(report.get()), 0);
    EXPECT_EQ(UG_CheckCount(report.get(), UG_CHECK_MISMATCH), 1);
    EXPECT_EQ(UG_CheckWorstOrder(report.get()), 1);
    EXPECT_EQ(UG_CheckWorstInput(report.get()), 0);
    EXPECT_EQ(UG_CheckWorstInputElement(report.get()), 7);
    EXPECT_EQ(UG_CheckWorstOutput(report.get()), 0);
    EXPECT_EQ(UG_CheckWorstOutputElement(report.get()), 7);
    EXPECT_EQ(UG_CheckWorstAnalytic(report.get()), 9);
    EXPECT_NEAR(UG_CheckWorstNumerical(report.get()), 6, UG_CheckWorstUncertainty(report.get()));
    EXPECT_NEAR(UG_CheckWorstError(report.get()), 3, 1e-4);
    EXPECT_NE(std::string(UG_CheckSummary(report.get()))
                  .find("d(output 0 element 7) / d(input 0 element 7) is 9 "),
              std::string::npos);
  }
}

TEST_P(Checker, TheSecondOrderCatchesARuleThatCannotBeDifferentiated) {
  UG_Function* backward = Function(1, [](UG_Context* c, const Tensors& in, UG_Status* s) {
    return Tensors{UG_Mul(c, UG_StopGradient(c, in[1], s), in[2], s)};
  });
  UG_Function* f = Own(UG_WithCustomGradient(Function(1, OpModel("Exp", {})), backward, status));
  EXPECT_TRUE(Finds(UG_CHECK_AGREES, f, {Random({3})}));
  UG_SetCheckOrder(options, 2, status);
  const Report report = Check(f, {Random({3})});
  EXPECT_EQ(UG_CheckWorstOutcome(report.get()), UG_CHECK_MISMATCH);
  EXPECT_EQ(UG_CheckWorstOrder(report.get()), 2);
}

TEST_P(Checker, PassesANetworkAndSkipsItsLabels) {
  UG_SetCheckOrder(options, 2, status);
  for (const int64_t width : {3, 40}) {
    const Tensors inputs = {Random({4, width}), Random({width, width}, 0.3), Random({width, 3}),
                            I32({4}, {0, 2, 1, 1})};
    EXPECT_TRUE(Finds(UG_CHECK_AGREES, Function(2, Network), inputs));
  }
}

TEST_P(Checker, WhatFloat32HidesIsCheckedInFloat64) {
  const Case cases[] = {{{{"AddV2", 1e9}}, {1, 32, 0}},
                        {{{"Mul", 1e-8}, {"AddV2", 1}}, {1}},
                        {{{"Tanh"}}, {9}},
                        {{{"Sigmoid"}}, {17}}};
  for (const UG_CheckMethod method : {UG_CHECK_FULL_JACOBIAN, UG_CHECK_PROJECTIONS}) {
    UG_SetCheckMethod(options, method, status);
    for (const Case& c : cases) {
      for (const double point : c.points) {
        SCOPED_TRACE(testing::Message() << c.steps[0].op << " at " << point);
        const Tensors x = {F32({}, {point})};
        EXPECT_TRUE(Finds(UG_CHECK_AGREES, Function(1, Chain(c.steps)), x));
        for (const double factor : {-5, 0}) {
          EXPECT_TRUE(Finds(UG_CHECK_MISMATCH, Skewed(Chain(c.steps), F32({}, {factor})), x));
        }
      }
    }
  }
}

TEST_P(Checker, WidensLoopsAndTheGraphsThatAModelCalls) {
  UG_Tensor* const large = F32({}, {1e9});
  UG_Function* const add = Function(2, [=](UG_Context* c, const Tensors& in, UG_Status* s) {
    return Tensors{UG_AddV2(c, in[0], in[1], s), UG_AddV2(c, UG_Sin(c, in[0], s), large, s)};
  });
  UG_Context* const graph = Own(UG_NewTracingContext("fixed", nullptr, status));
  UG_Context* const scope = Own(UG_NewScope(graph, status));
  const int64_t three = 3;
  UG_Tensor* const rows = UG_AddParameter(scope, "rows", UG_FLOAT32, &three, 1, status);
  UG_Tensor* const first = UG_NewScalar(scope, UG_FLOAT32, 0.5, status);
  Tensors scanned(2);
  UG_Scan(scope, add, &first, 1, &rows, 1, scanned.data(), 2, nullptr, status);
  UG_Function* const fixed = Own(UG_FinalizeFunction(graph, &scanned[1], 1, status));
  UG_Function* const caller = Function(1, [=](UG_Context* c, const Tensors& in, UG_Status* s) {
    return harness::Call(c, fixed, in, s);
  });
  UG_SetCheckOrder(options, 2, status);
  const Report report = Check(caller, {F32({3}, {0.1, 0.2, 0.3})});
  EXPECT_EQ(UG_CheckPassed(report.get()), 1) << UG_CheckSummary(report.get());
  EXPECT_NE(std::string(UG_CheckSummary(report.get())).find("in float64"), std::string::npos);
}

TEST_P(Checker, WhatCannotBeCheckedDoesNotPass) {
  const auto is_inconclusive = [&](UG_Function* f, UG_Tensor* x) {
    const Report report = Check(f, {x});
    return UG_CheckPassed(report.get()) == 0 &&
           UG_CheckWorstOutcome(report.get()) == UG_CHECK_INCONCLUSIVE;
  };
  for (const double factor : {1, -5, 0}) {
    EXPECT_TRUE(is_inconclusive(Skewed(Chain({{"AddV2", 1e20}}), F64({}, {factor})), F64({}, {1})));
  }
  // A kink does not hide the edge of the domain.
  EXPECT_TRUE(is_inconclusive(Function(1, Chain({{"Abs"}, {"Asin"}})), F64({2}, {0, 1})));
  const UG_Model on_the_host = [](UG_Context* c, UG_Tensor* const* in, int32_t, UG_Tensor** out,
                                  int32_t, void*, UG_Status* s) {
    out[0] = UG_NewScalar(c, UG_FLOAT32, UG_ReadScalar(in[0], s) + 1e9, s);
  };
  EXPECT_TRUE(is_inconclusive(Own(UG_NewFunctionWithImplementation("host", "eager", on_the_host, 1,
                                                                   nullptr, nullptr, status)),
                              F32({}, {1})));
}

TEST_P(Checker, ProjectionsFindASmallErrorInOneOfManyElements) {
  constexpr int64_t kSize = 5000;
  const Model total = [](UG_Context* c, const Tensors& in, UG_Status* s) {
    const int64_t axis = 0;
    return Tensors{UG_Sum(c, UG_Sin(c, in[0], s), &axis, 1, 0, s)};
  };
  Values factors(kSize, 1);
  factors[1234] = 1.01;
  const Report report = Check(Skewed(total, F32({kSize}, factors)), {Random({kSize}, 0.3)});
  EXPECT_EQ(UG_CheckWorstOutcome(report.get()), UG_CHECK_MISMATCH);
  EXPECT_EQ(UG_CheckWorstInputElement(report.get()), 1234);
}

TEST_P(Checker, AKinkInOneElementDoesNotExcuseAProjection) {
  const Model total = [](UG_Context* c, const Tensors& in, UG_Status* s) {
    const int64_t axis = 0;
    return Tensors{UG_Sum(c, UG_Abs(c, in[0], s), &axis, 1, 0, s)};
  };
  Values point(300, 0.5);
  point[7] = 0;
  EXPECT_TRUE(Finds(UG_CHECK_KINK, Function(1, total), {F64({300}, point)}));
  EXPECT_TRUE(Finds(UG_CHECK_MISMATCH, Skewed(total, F64({}, {2})), {F64({300}, point)}));
}

TEST_P(Checker, NanNeverPasses) {
  EXPECT_TRUE(Finds(UG_CHECK_NAN_OUTPUT, Function(1, OpModel("Log", {})), {F32({2}, {1, -1})}));
  for (const double factor : {NAN, INFINITY}) {
    EXPECT_TRUE(
        Finds(UG_CHECK_MISMATCH, Skewed(OpModel("Exp", {}), F32({}, {factor})), {F32({}, {1})}));
  }
  UG_SetCheckMethod(options, UG_CHECK_PROJECTIONS, status);
  EXPECT_TRUE(Finds(UG_CHECK_NAN_OUTPUT, Function(1, OpModel("Log", {})), {F32({2}, {1, -1})}));
}

TEST_P(Checker, HonoursItsOptionsAndRefusesBadOnes) {
  UG_Function* wrong = Skewed(OpModel("Exp", {}), F32({}, {1.01}));
  UG_SetCheckTolerance(options, 0.02, 0, status);
  EXPECT_TRUE(Finds(UG_CHECK_AGREES, wrong, {F32({}, {1})}));
  UG_SkipCheckOfInput(options, 0, status);
  EXPECT_EQ(Check(wrong, {F32({}, {1})}), nullptr);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "no float input"));
  UG_SetCheckOrder(options, 3, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "3 is outside [1, 2]"));
  UG_CheckGradients(Own(UG_NewTracingContext("f", nullptr, status)), wrong, nullptr, 0, nullptr,
                    status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "the context is tracing"));
  EXPECT_EQ(UG_CheckPassed(nullptr), 0);
}

TEST_P(Checker, TheNumericsOptionNamesTheFirstOpForwardOrBackward) {
  UG_ContextOptions* context_options = UG_NewContextOptions(status);
  UG_SetCheckNumerics(context_options, 1, status);
  UG_Context* strict = Own(UG_NewScope(Own(UG_NewEagerContext(context_options, status)), status));
  UG_DeleteContextOptions(context_options);

  const Model model = Chain({{"Neg"}, {"Sqrt"}, {"Exp"}, {"Exp"}, {"Tanh"}});
  EXPECT_TRUE(Holds(Call(Function(1, model), {F32({}, {-4})}, strict)[0], {}, {1}));
  Call(Function(1, model), {F32({2}, {-4, 1})}, strict);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "Sqrt: produced NaN at element 1"));
  Call(Function(1, model), {F32({}, {-36})}, strict);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "Exp: produced an infinity"));
  Call(Function(1, harness::GradientOf(model, 1)), {F32({}, {0}), F32({}, {1})}, strict);
  EXPECT_NE(std::string(UG_GetMessage(status)).find(traced() ? "Sqrt_grad" : "gradient of Sqrt"),
            std::string::npos)
      << UG_GetMessage(status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "produced an infinity"));

  // The checker stops short of the edge of the domain.
  UG_Tensor* x = F32({}, {0.01});
  const Report report(
      UG_CheckGradients(strict, Function(1, OpModel("Log", {})), &x, 1, nullptr, status),
      UG_DeleteCheckReport);
  EXPECT_EQ(UG_CheckWorstOutcome(report.get()), UG_CHECK_AGREES);
}

}  // namespace
}  // namespace ug::test
