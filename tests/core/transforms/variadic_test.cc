// Functions that count their own outputs, custom gradients with residuals, and pullbacks.

#include <chrono>
#include <cmath>
#include <thread>

#include "tests/core/graph/loop_language.h"
#include "tests/support/graph_fixture.h"
#include "tests/support/plugins.h"

namespace ug::test {
namespace {

using harness::GradientOf;
using Results = std::unique_ptr<UG_Results, void (*)(UG_Results*)>;
using Held = std::shared_ptr<UG_Tensor>;

Held Hold(UG_Tensor* tensor) { return {UG_RetainTensor(tensor), UG_ReleaseTensor}; }

template <typename T>
void Destroy(void* user) {
  delete static_cast<T*>(user);
}

// One run of a variadic model.
struct Invocation {
  void SetGradient(Model backward) const {
    const UG_Model run = [](UG_Context* c, UG_Tensor* const* given, int32_t n, UG_Tensor** out,
                            int32_t /*m*/, void* user, UG_Status* t) {
      std::ranges::copy((*static_cast<Model*>(user))(c, Tensors(given, given + n), t), out);
    };
    UG_SetResultsGradient(results, run, new Model(std::move(backward)), Destroy<Model>, s);
  }

  UG_Context* c;
  Tensors in;
  std::string key;
  UG_Results* results;
  UG_Status* s;
};
using Variadic = std::function<Tensors(const Invocation&)>;

void RunVariadic(UG_Context* c, UG_Tensor* const* in, int32_t n, const void* key, size_t key_bytes,
                 UG_Results* results, void* user, UG_Status* s) {
  const Tensors out = (*static_cast<Variadic*>(user))(
      {c, Tensors(in, in + n), {static_cast<const char*>(key), key_bytes}, results, s});
  UG_SetResults(results, out.data(), static_cast<int32_t>(out.size()), s);
}

class VariadicFunction : public ModeTest {
 protected:
  UG_Function* New(const Variadic& model,
                   decltype(UG_NewVariadicFunction)* make = UG_NewVariadicFunction,
                   const char* implementation = nullptr) {
    const auto counted = [this, model](const Invocation& run) { return ++runs, model(run); };
    return Own(
        make("f", implementation, RunVariadic, new Variadic(counted), Destroy<Variadic>, status));
  }

  Tensors Take(UG_Results* given) {
    const Results results(given, UG_DeleteResults);
    Tensors out(std::max(UG_NumResults(given), 0));
    UG_GetResults(ctx, given, out.data(), static_cast<int32_t>(out.size()), status);
    return out;
  }

  // The square of each element of the last input, a tensor each.
  UG_Function* Squares(const char* implementation = nullptr) {
    const auto model = [](const Invocation& run) {
      UG_Tensor* squares = UG_Square(run.c, run.in.back(), run.s);
      return Execute(run.c, "Unpack", {{"num", UG_TensorDim(squares, 0)}}, {squares}, run.s);
    };
    return New(model, UG_NewVariadicFunction, implementation);
  }

  static Model Calling(UG_Function* f) {
    return [f](UG_Context* c, const Tensors& in, UG_Status* s) {
      Tensors out(1);
      UG_Call(c, f, in.data(), static_cast<int32_t>(in.size()), out.data(), 1, s);
      return out;
    };
  }

  int runs = 0;
  UG_Tensor* const x = F64({2}, {1, 2});
  UG_Tensor* const one = F64({}, {1});
};
UG_TEST_IN_EVERY_MODE(VariadicFunction);

TEST_P(VariadicFunction, HasAsManyOutputsAsItsModelSets) {
  UG_Function* f = Squares();
  EXPECT_EQ(UG_FunctionNumOutputs(f), -1);
  for (UG_Tensor* input : {x, F64({3}, {0, 1, 2}), x}) {
    const Tensors out = Take(UG_CallVariadic(ctx, f, &input, 1, status));
    ASSERT_EQ(out.size(), UG_TensorDim(input, 0));
    EXPECT_TRUE(Holds(out.back(), {}, {4}));
  }
  EXPECT_EQ(runs, traced() ? 2 : 3);
}

TEST_P(VariadicFunction, ACallThatStatesACountChecksIt) {
  UG_Function* f = Squares();
  UG_Tensor* rows = F64({1, 2}, {1, 2});
  Tensors out(2);
  UG_Call(ctx, f, &x, 1, out.data(), 2, status);
  EXPECT_TRUE(Holds(out[1], {}, {4}));
  UG_Call(ctx, f, &x, 1, out.data(), 1, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "returns 2 values, but 1 are expected"));
  UG_If(ctx, Bools({}, {1}), f, f, &x, 1, out.data(), 1, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "returns 2 values, but 1 are expected"));
  UG_Scan(ctx, f, nullptr, 0, &rows, 1, out.data(), 1, nullptr, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "returns 2 values, but 1 are expected"));
}

TEST_P(VariadicFunction, AKeyIsPartOfTheSignatureAndANoteStaysWithItsTrace) {
  UG_Function* f = New([](const Invocation& run) {
    UG_SetResultsNote(run.results, new std::string(run.key), Destroy<std::string>, run.s);
    return Tensors(run.key.size(), run.in[0]);
  });
  for (const std::string key : {"a", "", "bc", "a"}) {
    UG_Function* keyed = Own(UG_WithKey(f, key.data(), key.size(), status));
    const Results results(UG_CallVariadic(ctx, keyed, &x, 1, status), UG_DeleteResults);
    ASSERT_EQ(UG_NumResults(results.get()), key.size());
    EXPECT_EQ(*static_cast<std::string*>(UG_ResultsNote(results.get())), key);
  }
  EXPECT_EQ(runs, traced() ? 3 : 4);
}

TEST_P(VariadicFunction, GoesThroughTransformsAndTheChecker) {
  const int32_t first = 0;
  const Tensors inputs = {x, x};
  UG_Function* jvp = Own(UG_NewJvp(Squares(), &first, 1, status));
  const Tensors out = Take(UG_CallVariadic(ctx, jvp, inputs.data(), 2, status));
  ASSERT_EQ(out.size(), 4);
  EXPECT_TRUE(Holds(out[3], {}, {8}));
  UG_Function* jacobian = Own(UG_NewJacobian(Squares(), &first, 1, status));
  EXPECT_TRUE(Holds(Take(UG_CallVariadic(ctx, jacobian, &x, 1, status)).at(1), {2}, {0, 4}));
  EXPECT_EQ(runs, 2);
  UG_CheckReport* report = UG_CheckGradients(ctx, Squares(), &x, 1, nullptr, status);
  EXPECT_EQ(UG_CheckCount(report, UG_CHECK_AGREES), 4);
  UG_DeleteCheckReport(report);
}

TEST_P(VariadicFunction, ABodyOrBranchIsTracedOnce) {
  UG_Function* body = Squares("eager");
  const Tensors out =
      Run(2, {F64({1, 2}, {3, 4})}, [&](UG_Context* c, const Tensors& in, UG_Status* s) {
        const Results rows(UG_ScanVariadic(c, body, nullptr, 0, in.data(), 1, nullptr, s),
                           UG_DeleteResults);
        Tensors columns(2);
        UG_GetResults(c, rows.get(), columns.data(), 2, s);
        return columns;
      });
  EXPECT_TRUE(Holds(out[1], {1}, {16}));
  EXPECT_EQ(runs, 1);
  EXPECT_TRUE(
      Holds(Take(UG_IfVariadic(ctx, Bools({}, {0}), body, body, &x, 1, status)).at(1), {}, {4}));
  EXPECT_EQ(runs, 2);
}

TEST_P(VariadicFunction, AModelMustSetWhatItsKindNeeds) {
  const UG_VariadicModel idle = [](auto...) {};
  UG_CallVariadic(ctx, Own(UG_NewVariadicFunction("f", nullptr, idle, nullptr, nullptr, status)),
                  &x, 1, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "has not called UG_SetResults"));
  const auto plain = [](const Invocation& run) { return run.in; };
  UG_CallVariadic(ctx, New(plain, UG_NewCustomGradientFunction), &x, 1, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "UG_SetResultsGradient"));
  const auto custom = [](const Invocation& run) { return run.SetGradient({}), run.in; };
  UG_CallVariadic(ctx, New(custom), &x, 1, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "UG_SetResultsGradient"));
}

TEST_P(VariadicFunction, AResidualHasItsOrdinaryDerivativeAndItsOpsWithEffectsRunOnce) {
  int visits = 0;
  const Visit count = [&](UG_Context*, UG_Status*) { ++visits; };
  // x, which claims the slope r y: r = x^3 is a residual, and y the output.
  const auto model = [&](const Invocation& run) {
    UG_Tensor* square = Probe(run.c, UG_Square(run.c, run.in[0], run.s), count, run.s);
    run.SetGradient([r = Hold(UG_Mul(run.c, square, run.in[0], run.s))](
                        UG_Context* c, const Tensors& in, UG_Status* s) {
      return Tensors{UG_Mul(c, UG_Mul(c, r.get(), in[1], s), in[2], s)};
    });
    return run.in;
  };
  const Model slope = GradientOf(Calling(New(model, UG_NewCustomGradientFunction)), 1);
  const Tensors point = {F64({}, {2}), one, one};
  EXPECT_TRUE(Holds(Run(1, {point[0], one}, slope)[0], {}, {16}));
  // r' y + r y' = 12 * 2 + 8 * 16, with the tapes inside the trace and around it.
  EXPECT_TRUE(Holds(Run(2, point, GradientOf(slope, 2))[0], {}, {152}));
  EXPECT_TRUE(Holds(GradientOf(slope, 2)(ctx, point, status)[0], {}, {152}));
  EXPECT_EQ(visits, 3);
  EXPECT_EQ(runs, traced() ? 1 : 3);
}

TEST_P(VariadicFunction, TheGradientOfACapturedTensorDependsOnTheInput) {
  const Model product = [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    UG_Function* forward = Function(1, [&](UG_Context* inner, const Tensors& own, UG_Status* t) {
      return Tensors{UG_Mul(inner, UG_Square(inner, own[0], t), in[1], t)};
    });
    UG_Function* backward =
        Function(1, [](UG_Context*, const Tensors& own, UG_Status*) { return Tensors{own[2]}; });
    return harness::Call(c, Own(UG_WithCustomGradient(forward, backward, s)), {in[0]}, s);
  };
  const Tensors point = {F64({}, {3}), F64({}, {5}), one, F64({}, {0}), one};
  EXPECT_TRUE(Holds(Run(3, point, GradientOf(GradientOf(product, 2), 3))[0], {}, {6}));
}

TEST_P(VariadicFunction, AGradientThatWasReadOffTheTapeIsNotDifferentiated) {
  const auto model = [](const Invocation& run) {
    run.SetGradient([](UG_Context* c, const Tensors& in, UG_Status* s) {
      return Tensors{UG_NewScalar(c, UG_FLOAT64, UG_ReadScalar(in[2], s), s)};
    });
    return run.in;
  };
  UG_Function* f = New(model, UG_NewCustomGradientFunction, "eager");
  EXPECT_TRUE(Holds(GradientOf(Calling(f), 1)(ctx, {one, F64({}, {3})}, status)[0], {}, {3}));
  const int32_t first = 0;
  const Tensors inputs = {one, one};
  UG_CallVariadic(ctx, Own(UG_NewJvp(f, &first, 1, status)), inputs.data(), 2, status);
  EXPECT_TRUE(Failed(UG_UNIMPLEMENTED, "f_gradient: this gradient was not computed by ops"));
}

TEST_P(VariadicFunction, ATapeIsSweptIntoATraceALoopOrAnotherTape) {
  UG_Context* scope = UG_NewScope(ctx, status);
  UG_Context* tape = Own(UG_NewTape(scope, UG_TAPE_PERSISTENT, status));
  UG_Watch(tape, x, status);
  const Held y = Hold(UG_Square(tape, x, status));
  const Model pull_back = [&](UG_Context* c, const Tensors& seeds, UG_Status* s) {
    UG_Tensor* target = y.get();
    Tensors out(1);
    UG_GradientInto(c, tape, &target, seeds.data(), 1, &x, 1, out.data(), s);
    return out;
  };
  pull_back(tape, {x}, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "on top of the tape"));
  UG_DeleteContext(scope);

  EXPECT_TRUE(Holds(Run(1, {x}, pull_back)[0], {2}, {2, 8}));
  EXPECT_TRUE(Holds(Run(1, {x, F64({2}, {1, 10})}, GradientOf(pull_back, 1))[0], {2}, {2, 40}));
  const Model twice = [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    const Lang l{c, s};
    return l.For(l.Int(2), in, [&](Lang b, const Tensors& v) { return pull_back(b.c, v, b.s); });
  };
  EXPECT_TRUE(Holds(Run(1, {x}, twice)[0], {2}, {4, 32}));
}

TEST_P(VariadicFunction, ATraceOutlastsADeadlineAndIsKept) {
  UG_Context* limited = Own(UG_WithDeadline(ctx, 0.25, status));
  const auto slow = [&](const Invocation& run) {
    while (UG_Neg(limited, x, nullptr) != nullptr) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return Tensors{UG_Neg(run.c, run.in[0], run.s)};
  };
  const Model f = Calling(New(slow));
  f(limited, {x}, status);
  EXPECT_TRUE(Failed(UG_DEADLINE_EXCEEDED, "deadline"));
  EXPECT_TRUE(Holds(f(ctx, {x}, status)[0], {2}, {-1, -2}));
  EXPECT_LE(runs, traced() ? 1 : 2);
}

}  // namespace
}  // namespace ug::test
