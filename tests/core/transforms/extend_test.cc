// Custom ops and custom gradients.

#include <cmath>

#include "tests/core/graph/loop_language.h"
#include "tests/support/plugins.h"

namespace ug::test {
namespace {

using harness::GradientOf;

void LikeFirstInput(UG_Inference* inference, const UG_Op* /*op*/, int32_t /*num_inputs*/,
                    void* /*user*/, UG_Status* s) {
  if (UG_InferenceInputRank(inference, 0) > 1) UG_SetStatus(s, UG_OUT_OF_RANGE, "too many axes");
  UG_InferOutputLike(inference, 0, 0, s);
}

// The callbacks of a test's op, written as models. The gradient gets inputs, outputs and upstreams.
struct Callbacks {
  Model kernel;
  Model gradient;
  const UG_Op* op = nullptr;
  std::vector<int32_t> wanted;
};

void RunKernel(UG_Context* c, const UG_Op* op, UG_Tensor* const* in, int32_t n, UG_Tensor** out,
               int32_t /*m*/, void* user, UG_Status* s) {
  auto& callbacks = *static_cast<Callbacks*>(user);
  callbacks.op = op;
  std::ranges::copy(callbacks.kernel(c, Tensors(in, in + n), s), out);
}

void RunGradient(UG_Context* c, const UG_Op* op, UG_Tensor* const* in, const int32_t* wanted,
                 int32_t n, UG_Tensor* const* out, UG_Tensor* const* upstreams, int32_t m,
                 UG_Tensor** gradients, void* user, UG_Status* s) {
  auto& callbacks = *static_cast<Callbacks*>(user);
  callbacks.op = op;
  callbacks.wanted.assign(wanted, wanted + n);
  Tensors all(in, in + n);
  all.insert(all.end(), out, out + m);
  all.insert(all.end(), upstreams, upstreams + m);
  std::ranges::copy(callbacks.gradient(c, all, s), gradients);
}

UG_Tensor* Times(UG_Context* c, UG_Tensor* x, double factor, UG_Status* s) {
  return UG_Mul(c, x, UG_NewScalar(c, UG_TensorType(x), factor, s), s);
}

class Extension : public ModeTest {
 protected:
  ~Extension() override { UG_DeleteOpDefinition(definition); }

  // Ops are never unregistered, so each gets a name of its own.
  void Define(int num_inputs = 1, int num_outputs = 1, UG_ShapeRule rule = LikeFirstInput) {
    static int count = 0;
    name = "Custom" + std::to_string(count++);
    UG_DeleteOpDefinition(definition);
    definition =
        UG_NewOpDefinition(name.c_str(), num_inputs, num_outputs, &callbacks, nullptr, status);
    UG_SetShapeRule(definition, rule, status);
    UG_SetKernel(definition, RunKernel, status);
    if (callbacks.gradient) UG_SetGradientRule(definition, RunGradient, status);
  }

  Model Register(const harness::Attributes& attributes = {}) {
    UG_RegisterOp(definition, status);
    return harness::OpModel(name, attributes);
  }

  // x^2, which claims the slope 10 x y where y is its output: 10 x^3.
  UG_Function* FalseSquare() {
    UG_Function* backward = Function(1, [](UG_Context* c, const Tensors& in, UG_Status* s) {
      return Tensors{Times(c, UG_Mul(c, UG_Mul(c, in[0], in[1], s), in[2], s), 10, s)};
    });
    return Own(
        UG_WithCustomGradient(Function(1, harness::OpModel("Square", {})), backward, status));
  }

  static Model Calling(UG_Function* f) {
    return
        [f](UG_Context* c, const Tensors& in, UG_Status* s) { return harness::Call(c, f, in, s); };
  }

  Callbacks callbacks = {.kernel = [](UG_Context*, const Tensors& in, UG_Status*) { return in; }};
  UG_OpDefinition* definition = nullptr;
  std::string name;
  UG_Tensor* const x = F64({2}, {1, 2});
  UG_Tensor* const ones = F64({2}, {1, 1});
};
UG_TEST_IN_EVERY_MODE(Extension);

TEST_P(Extension, AnOpHasAttributesAndGradientsOfAnyOrder) {
  callbacks.kernel = [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    Array array = harness::ReadArray(in[0], s);
    for (double& value : array.values) value *= value * UG_GetAttrFloat(callbacks.op, "scale", s);
    return Tensors{harness::NewTensor(c, array, s)};
  };
  callbacks.gradient = [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    const double scale = UG_GetAttrFloat(callbacks.op, "scale", s);
    return Tensors{Times(c, UG_Mul(c, in[0], in[2], s), 2 * scale, s)};
  };
  Define();
  UG_DeclareAttrFloat(definition, "scale", 0.5, status);
  EXPECT_TRUE(Holds(Run(1, {x}, Register())[0], {2}, {0.5, 2}));
  const Model tripled = harness::OpModel(name, {{"scale", 3}});
  EXPECT_TRUE(Holds(Run(1, {x, ones}, GradientOf(tripled, 1))[0], {2}, {6, 12}));
  EXPECT_TRUE(
      Holds(Run(2, {x, ones, ones}, GradientOf(GradientOf(tripled, 1), 2))[0], {2}, {6, 6}));
  EXPECT_EQ(UG_OpInfoFlags(UG_FindOpInfo(name.c_str())), UG_OP_CUSTOM | UG_OP_DIFFERENTIABLE);
}

TEST_P(Extension, AFloatAttributeStaysADouble) {
  Define();
  UG_DeclareAttrFloat(definition, "scale", 0.1, status);
  Register();
  const Owned<UG_Op> op(UG_NewOp(name.c_str(), status)), stock(UG_NewOp("LeakyRelu", status));
  EXPECT_EQ(UG_GetAttrFloat(op.get(), "scale", status), 0.1);
  EXPECT_EQ(UG_GetAttrFloat(stock.get(), "alpha", status), 0.2F);
  for (UG_Op* each : {op.get(), stock.get()}) {
    const char* attribute = each == op.get() ? "scale" : "alpha";
    UG_SetAttrFloat(each, attribute, 0.3, status);
    EXPECT_EQ(UG_GetAttrFloat(each, attribute, status), each == op.get() ? 0.3 : 0.3F);
  }
}

TEST_P(Extension, AttributesOfEveryKindHaveDefaults) {
  Define();
  const int64_t list[] = {4, 5};
  UG_DeclareAttrBool(definition, "b", 1, status);
  UG_DeclareAttrInt(definition, "i", -7, status);
  UG_DeclareAttrString(definition, "s", "text", status);
  UG_DeclareAttrType(definition, "t", UG_INT64, status);
  UG_DeclareAttrIntList(definition, "l", list, 2, status);
  UG_DeclareRequiredAttr(definition, "r", UG_ATTR_INT, status);
  Run(1, {x}, Register());
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "attribute 'r' is required"));
  const Owned<UG_Op> op(UG_NewOp(name.c_str(), status));
  EXPECT_EQ(UG_GetAttrBool(op.get(), "b", status), 1);
  EXPECT_EQ(UG_GetAttrInt(op.get(), "i", status), -7);
  EXPECT_STREQ(UG_GetAttrString(op.get(), "s", status), "text");
  EXPECT_EQ(UG_GetAttrType(op.get(), "t", status), UG_INT64);
  const int64_t* values = nullptr;
  ASSERT_EQ(UG_GetAttrIntList(op.get(), "l", &values, status), 2);
  EXPECT_EQ(values[1], 5);
  UG_GetAttrFloat(op.get(), "i", status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "attribute 'i' is"));
  UG_GetAttrInt(op.get(), "r", status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "is not set"));
}

TEST_P(Extension, ARuleSeesWhatIsWantedAndZerosForAnUnusedOutput) {
  callbacks.gradient = [](UG_Context* c, const Tensors& in, UG_Status* s) {
    return Tensors{nullptr, UG_Sub(c, in[4], in[5], s)};
  };
  Define(-1, 2, [](UG_Inference* inference, const UG_Op*, int32_t n, void*, UG_Status* s) {
    for (int i = 0; i < n; ++i) UG_InferOutputLike(inference, i, i, s);
  });
  const Model op = Register();
  const Model second = [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    return op(c, {ones, in[0]}, s);
  };
  EXPECT_TRUE(Holds(Run(1, {x, x}, GradientOf(second, 1))[0], {2}, {1, 2}));
  EXPECT_EQ(callbacks.wanted, (std::vector<int32_t>{0, 1}));
}

TEST_P(Extension, AKernelMayKeepItsInputAndReturnASizeThatDependsOnIt) {
  Tensors kept;
  callbacks.kernel = [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    UG_AddToScope(ctx, kept.emplace_back(in[0]), s);
    const auto size = static_cast<int64_t>(harness::ReadArray(in[0], s).values[0]);
    return Tensors{harness::NewTensor(c, harness::Filled(UG_FLOAT64, {size}, 2), s)};
  };
  Define(1, 1, [](UG_Inference* inference, const UG_Op*, int32_t, void*, UG_Status* s) {
    const int64_t unknown = -1;
    UG_InferOutput(inference, 0, UG_InferenceInputType(inference, 0), &unknown, 1, s);
  });
  const Model op = Register();
  UG_Function* f = Function(1, [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    const Tensors out = op(c, {UG_Square(c, in[0], s)}, s);
    return Tensors{out.empty() ? nullptr : UG_Neg(c, out[0], s)};
  });
  EXPECT_TRUE(Holds(Call(f, {x})[0], {1}, {-2}));
  EXPECT_TRUE(Holds(Call(f, {F64({2}, {2, 3})})[0], {4}, {-2, -2, -2, -2}));
  EXPECT_TRUE(Holds(kept.at(0), {2}, {1, 4}));
}

TEST_P(Extension, AStatefulOpRunsEveryTimeEvenIfUnused) {
  int runs = 0;
  callbacks.kernel = [&](UG_Context*, const Tensors& in, UG_Status*) {
    ++runs;
    return in;
  };
  Define();
  UG_SetOpStateful(definition, 1, status);
  const Model op = Register();
  UG_Function* f = Function(1, [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    for (int i = 0; i < 2; ++i) op(c, {UG_NewScalar(c, UG_FLOAT32, 1, s)}, s);
    return in;
  });
  for (int i = 0; i < 3; ++i) Call(f, {x});
  EXPECT_EQ(runs, 6);
}

TEST_P(Extension, ACallbacksStatusReachesTheCallerUnchanged) {
  const Model fail = [](UG_Context*, const Tensors&, UG_Status* s) {
    UG_SetStatus(s, UG_DATA_LOSS, "mine");
    return Tensors{};
  };
  const auto expect = [&](UG_Code code, const char* message) {
    EXPECT_STREQ(UG_GetMessage(status), message);
    EXPECT_TRUE(Failed(code, message));
  };
  callbacks.gradient = fail;
  Define();
  const Model op = Register();
  Run(1, {F64({1, 1}, {1})}, op);
  expect(UG_OUT_OF_RANGE, "too many axes");
  Run(1, {x, x}, GradientOf(op, 1));
  expect(UG_DATA_LOSS, "mine");
  UG_Function* f = Own(UG_WithCustomGradient(Function(1, op), Function(1, fail), status));
  Run(1, {x, x}, GradientOf(Calling(f), 1));
  expect(UG_DATA_LOSS, "mine");
  callbacks.kernel = fail;
  Run(1, {x}, op);
  expect(UG_DATA_LOSS, "mine");
}

TEST_P(Extension, WhatCallbacksReturnIsChecked) {
  callbacks.gradient = [&](UG_Context*, const Tensors&, UG_Status*) {
    return Tensors{F64({}, {1})};
  };
  Define();
  const Model op = Register();
  Run(1, {x, x}, GradientOf(op, 1));
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, name + ": the gradient of input 0 is float64[]"));
  callbacks.kernel = callbacks.gradient;
  Run(1, {x}, op);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT,
                     "returns float64[] for output 0, but the shape rule gives float64[2]"));
  callbacks.kernel = [](UG_Context*, const Tensors&, UG_Status*) { return Tensors{}; };
  Run(1, {x}, op);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "the kernel returns NULL"));
  Define(1, 2);
  Run(2, {x}, Register());
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "does not describe output 1"));
}

TEST_P(Extension, AMissingGradientIsAnErrorUnlessItIsStated) {
  Define();
  Run(1, {x, x}, GradientOf(Register(), 1));
  EXPECT_TRUE(Failed(UG_UNIMPLEMENTED, "no gradient is defined for " + name));
  Define();
  UG_SetGradientRule(definition, nullptr, status);
  EXPECT_TRUE(Holds(Run(1, {x, x}, GradientOf(Register(), 1))[0], {2}, {0, 0}));
}

TEST_P(Extension, ABadDefinitionIsRefusedAndItsUserDestroyedOnce) {
  int destroyed = 0;
  const auto destroy = [](void* count) { ++*static_cast<int*>(count); };
  EXPECT_EQ(UG_NewOpDefinition("_Hidden", 1, 1, &destroyed, destroy, status), nullptr);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "'_Hidden'"));
  definition = UG_NewOpDefinition("Relu", 1, 1, &destroyed, destroy, status);
  UG_RegisterOp(definition, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "Relu has no kernel"));
  UG_SetKernel(definition, RunKernel, status);
  UG_SetShapeRule(definition, LikeFirstInput, status);
  UG_RegisterOp(definition, status);
  EXPECT_TRUE(Failed(UG_ALREADY_EXISTS, "Relu"));
  for (int i = 0; i < 2; ++i) UG_DeclareAttrInt(definition, "n", i, status);
  EXPECT_TRUE(Failed(UG_ALREADY_EXISTS, "'n'"));
  EXPECT_EQ(destroyed, 1);
  UG_DeleteOpDefinition(std::exchange(definition, nullptr));
  EXPECT_EQ(destroyed, 2);
}

TEST_P(Extension, ACustomGradientServesNestedTapes) {
  const Model f = Calling(FalseSquare());
  EXPECT_TRUE(Holds(Run(1, {x}, f)[0], {2}, {1, 4}));
  EXPECT_TRUE(Holds(Run(1, {x, ones}, GradientOf(f, 1))[0], {2}, {10, 80}));
  // (10 x y)' = 10 y + 10 x y', and y' is the custom slope again.
  EXPECT_TRUE(Holds(Run(2, {x, ones, ones}, GradientOf(GradientOf(f, 1), 2))[0], {2}, {110, 1640}));
}

TEST_P(Extension, ACustomGradientSurvivesATraceThatNoTapeSaw) {
  UG_Function* outer = Function(1, Calling(FalseSquare()));
  Call(outer, {x});
  EXPECT_TRUE(Holds(GradientOf(Calling(outer), 1)(ctx, {x, ones}, status).at(0), {2}, {10, 80}));
}

TEST_P(Extension, ACapturedTensorKeepsItsOrdinaryGradient) {
  const Model model = [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    UG_Function* forward = Function(1, [&](UG_Context* inner, const Tensors& own, UG_Status* t) {
      return Tensors{UG_Mul(inner, own[0], in[1], t)};
    });
    UG_Function* backward = Function(1, [](UG_Context* inner, const Tensors& own, UG_Status* t) {
      return Tensors{UG_Neg(inner, own[2], t)};
    });
    return harness::Call(c, Own(UG_WithCustomGradient(forward, backward, s)), {in[0]}, s);
  };
  const Tensors gradients = Run(2, {x, F64({}, {5}), ones}, GradientOf(model, 2));
  EXPECT_TRUE(Holds(gradients[0], {2}, {-1, -1}));
  EXPECT_TRUE(Holds(gradients[1], {}, {3}));
}

TEST_P(Extension, BothKindsWorkInALoopBody) {
  callbacks.kernel = harness::OpModel("Square", {});
  callbacks.gradient = [](UG_Context* c, const Tensors& in, UG_Status* s) {
    return Tensors{Times(c, UG_Mul(c, UG_Mul(c, in[0], in[1], s), in[2], s), 10, s)};
  };
  Define();
  UG_Function* below = Function(1, [](UG_Context* c, const Tensors& in, UG_Status* s) {
    return Tensors{UG_Less(c, in[0], UG_NewScalar(c, UG_FLOAT64, 10, s), s)};
  });
  UG_Tensor* one = F64({}, {1});
  for (UG_Function* body : {FalseSquare(), Function(1, Register())}) {
    const Model loop = [&](UG_Context* c, const Tensors& in, UG_Status* s) {
      Tensors out(1);
      UG_While(c, below, body, in.data(), 1, out.data(), nullptr, s);
      return out;
    };
    // 2 -> 4 -> 16, with the slopes 80 and 640, whose own slopes are 1640 and 25760 * 80.
    EXPECT_TRUE(Holds(Run(1, {F64({}, {2}), one}, GradientOf(loop, 1))[0], {}, {80 * 640}));
    EXPECT_TRUE(Holds(Run(2, {F64({}, {2}), one, one}, GradientOf(GradientOf(loop, 1), 2))[0], {},
                      {1640 * 640 + 80 * 25760 * 80}));
  }
}

TEST_P(Extension, AnOpWithNoGradientFailsALoopOrBranchOnlyOnAWantedPath) {
  Define();
  const Model opaque = Register();
  // (a, b, c) -> (3 a, c, opaque(b)), so that b reaches itself through the op after two trips.
  const Lang::Block body = [&](Lang l, const Tensors& v) {
    return Tensors{Times(l.c, v[0], 3, l.s), v[2], opaque(l.c, {v[1]}, l.s).at(0)};
  };
  for (const Repetition& twice : WaysToRunTwice()) {
    SCOPED_TRACE(twice.name);
    const auto gradient = [&](const std::vector<int>& targets, int source) {
      return Run(1, {x, ones, F64({2}, {5, 6})},
                 [&](UG_Context* c, const Tensors& in, UG_Status* s) {
                   const Owned<UG_Context> tape(UG_NewTape(c, 0, s));
                   for (UG_Tensor* input : in) UG_Watch(tape.get(), input, s);
                   const Tensors out = twice.run({tape.get(), s}, in, body);
                   Tensors ys, result(1);
                   for (const int target : targets) ys.push_back(out[target]);
                   UG_Gradient(tape.get(), ys.data(), nullptr, static_cast<int32_t>(ys.size()),
                               &in[source], 1, result.data(), s);
                   return result;
                 })[0];
    };
    EXPECT_TRUE(Holds(gradient({0}, 0), {2}, {9, 9}));
    EXPECT_TRUE(Holds(gradient({0, 1, 2}, 0), {2}, {9, 9}));
    gradient({1}, 1);
    EXPECT_TRUE(Failed(UG_UNIMPLEMENTED, "no gradient is defined for " + name));
  }
}

TEST_P(Extension, ABackwardFunctionThatCallsItsOwnFunctionIsDestroyed) {
  enum class Way { kDirectly, kThroughATransform, kThroughItsOwnGradient };
  for (const Way way : {Way::kDirectly, Way::kThroughATransform, Way::kThroughItsOwnGradient}) {
    SCOPED_TRACE(static_cast<int>(way));
    const auto alive = std::make_shared<bool>();
    {
      Owned<UG_Function> exp;
      // (x, y, upstream) -> exp(x) upstream. Its slope by an upstream of 1 is the same.
      const Model rule = [&exp, alive](UG_Context* c, const Tensors& in, UG_Status* s) {
        return Tensors{UG_Mul(c, harness::Call(c, exp.get(), {in[0]}, s)[0], in[2], s)};
      };
      const Model second = [rule](UG_Context* c, const Tensors& in, UG_Status* s) {
        return rule(c, {in[0], in[1], UG_Mul(c, in[2], in[4], s)}, s);
      };
      Owned<UG_Function> backward = harness::NewFunction("backward", 1, rule, status);
      if (way == Way::kThroughATransform) {
        const int32_t upstream = 2;
        backward.reset(UG_NewGradientFunction(backward.get(), &upstream, 1, status));
      } else if (way == Way::kThroughItsOwnGradient) {
        backward.reset(UG_WithCustomGradient(
            backward.get(), harness::NewFunction("second", 3, second, status).get(), status));
      }
      exp.reset(
          UG_WithCustomGradient(Function(1, harness::OpModel("Exp", {})), backward.get(), status));
      const Model slope = GradientOf(Calling(exp.get()), 1);
      const Tensors out = GradientOf(slope, 2)(ctx, {x, ones, ones}, status);
      EXPECT_TRUE(Holds(out[0], {2}, {std::exp(1), std::exp(2)}));
    }
    EXPECT_EQ(alive.use_count(), 1);
  }
}

TEST_P(Extension, ACustomGradientMustReturnOneValueForEachInput) {
  Call(FalseSquare(), {x, x});
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "has 2 inputs, but its gradient 'model' returns 1"));
}

}  // namespace
}  // namespace ug::test
