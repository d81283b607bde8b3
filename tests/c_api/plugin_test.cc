#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <thread>

#include "tests/support/folder.h"
#include "tests/support/plugins.h"

namespace ug::test {
namespace {

Tensors SumOfSines(UG_Context* c, const Tensors& in, UG_Status* s) {
  const int64_t axis = 0;
  return {UG_Sum(c, UG_Sin(c, in[0], s), &axis, 1, 0, s)};
}

// The types of a trace's ops, each followed by a space.
std::string Types(const UG_Trace* trace) {
  std::string types;
  for (int32_t i = 0; i < UG_TraceNumOps(trace); ++i) {
    types += std::string(UG_OpType(UG_TraceOp(trace, i))) + " ";
  }
  return types;
}

// A base class, so that it outlives the functions that ApiTest deletes.
struct TracerState {
  struct State {
    std::atomic<int> compiled = 0;
    std::atomic<int> deleted = 0;
    std::atomic<const UG_Trace*> last = nullptr;
    bool keeps = false;
    std::string failing;  // The callback that fails, or "shape".

    void MayFail(const char* callback, UG_Status* s) const {
      if (failing == callback) UG_SetStatus(s, UG_DATA_LOSS, callback);
    }
  };

  State state;
};

// A tracer that computes nothing: it fills each result with the number of its program, 1 and up.
// No built-in path gives those, so they show who ran a function.
class Numbering : protected TracerState, public ApiTest {
 protected:
  struct Program {
    const UG_Trace* trace;
    int number;
  };

  // The tracer outlives the test, but only the test's own functions reach it.
  Numbering() {
    static int count = 0;
    name = "numbering" + std::to_string(++count);
    UG_RegisterTracer(name.c_str(), &kTable, &state, nullptr, status);
    UG_SetTracingImplementation(name.c_str(), status);
  }
  ~Numbering() override { UG_SetTracingImplementation("graphdef", nullptr); }

  static int32_t Keeps(const UG_Op*, UG_Tensor* const*, int32_t, void* user, UG_Status* s) {
    static_cast<State*>(user)->MayFail("keeps", s);
    return static_cast<State*>(user)->keeps ? 1 : 0;
  }

  static void* Compile(const UG_Trace* trace, void* user, UG_Status* s) {
    auto& state = *static_cast<State*>(user);
    state.MayFail("compile", s);
    if (UG_GetCode(s) != UG_OK) return nullptr;
    state.last = trace;
    return new Program{trace, ++state.compiled};
  }

  static void RunProgram(UG_Context* c, void* program, UG_Tensor* const*, int32_t, UG_Tensor** out,
                         int32_t count, void* user, UG_Status* s) {
    const auto [trace, number] = *static_cast<Program*>(program);
    const auto& state = *static_cast<State*>(user);
    state.MayFail("run", s);
    const int32_t* results = nullptr;
    UG_TraceResults(trace, &results);
    for (int32_t i = 0; i < count; ++i) {
      const UG_Tensor* like = UG_TraceValue(trace, results[i]);
      if (like == nullptr) continue;
      out[i] = UG_Fill(c, UG_TensorDims(like), state.failing == "shape" ? 0 : UG_TensorRank(like),
                       UG_NewScalar(c, UG_TensorType(like), number, s), s);
    }
  }

  static void DeleteProgram(void* program, void* user) {
    delete static_cast<Program*>(program);
    ++static_cast<State*>(user)->deleted;
  }

  static constexpr UG_Tracer kTable = {sizeof(UG_Tracer), Keeps, Compile, RunProgram,
                                       DeleteProgram};

  std::string name;
};

TEST_F(Numbering, RunsOneProgramForEachSignatureAndDeletesEachOnce) {
  Owned<UG_Function> f = harness::NewFunction("f", 2, SumOfSines, status);
  EXPECT_TRUE(Holds(Call(f.get(), {F32({2}, {0, 0})})[0], {}, {1}));
  EXPECT_TRUE(Holds(Call(f.get(), {F32({3}, {0, 0, 0})})[0], {}, {2}));
  const Tensors again = Call(f.get(), {F32({2}, {5, 6})});
  EXPECT_TRUE(Holds(again[0], {}, {1}));
  EXPECT_EQ(again[1], nullptr);
  EXPECT_EQ(state.deleted, 0);
  f.reset();
  EXPECT_EQ(state.deleted, 2);
}

TEST_F(Numbering, ThreadsShareAProgram) {
  Owned<UG_Function> f = harness::NewFunction("f", 1, SumOfSines, status);
  UG_Tensor* x = F32({2}, {0, 0});
  std::atomic<int> ran = 0;
  const auto work = [&] {
    for (int i = 0; i < 50; ++i) {
      UG_Tensor* y = harness::Call(eager, f.get(), {x}, nullptr)[0];
      ran += UG_ReadScalar(y, nullptr) >= 1 ? 1 : 0;
      UG_ReleaseTensor(y);
    }
  };
  std::thread other(work);
  work();
  other.join();
  f.reset();
  EXPECT_EQ(ran, 100);
  EXPECT_LE(state.compiled, 2);
  EXPECT_EQ(state.deleted, state.compiled);
}

TEST_F(Numbering, ThreadsThatTraceAtOnceShareTheFirstTrace) {
  Owned<UG_Function> f;
  UG_Tensor* x = F32({2}, {0, 0});
  const auto program = [&] {
    UG_Tensor* y = harness::Call(eager, f.get(), {x}, nullptr)[0];
    const double number = UG_ReadScalar(y, nullptr);
    UG_ReleaseTensor(y);
    return number;
  };
  // Another thread makes its whole first call while this one traces.
  int traces = 0;
  const auto model = [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    if (++traces == 1) std::thread([&] { EXPECT_EQ(program(), 1); }).join();
    return SumOfSines(c, in, s);
  };
  f = harness::NewFunction("f", 1, model, status);
  EXPECT_EQ(program(), 1);
  EXPECT_EQ(traces, 2);
  EXPECT_EQ(state.compiled, 1);
}

TEST_F(Numbering, RunsBothPassesUnderATape) {
  UG_Function* f = Function(1, SumOfSines);
  for (int round = 0; round < 2; ++round) {
    UG_Context* tape = Own(UG_NewTape(ctx, 0, status));
    UG_Tensor* x = F32({2}, {0, 0});
    UG_Watch(tape, x, status);
    UG_Tensor* y = Call(f, {x}, tape)[0];
    UG_Tensor* dx = nullptr;
    UG_Gradient(tape, &y, nullptr, 1, &x, 1, &dx, status);
    EXPECT_TRUE(Holds(y, {}, {1}));
    EXPECT_TRUE(Holds(dx, {2}, {2, 2}));
  }
  EXPECT_NE(Types(state.last).find("Cos "), std::string::npos);
  EXPECT_EQ(Types(state.last).find("Sin "), std::string::npos);
}

TEST_F(Numbering, RunsTransformsSessionsAndFunctionsTracedByHand) {
  UG_Tensor* x = F32({2}, {0, 0});
  const int32_t first = 0;
  UG_Function* gradient = Own(UG_NewGradientFunction(Function(1, SumOfSines), &first, 1, status));
  EXPECT_TRUE(Holds(Call(gradient, {x})[0], {2}, {1, 1}));

  UG_SetTracingImplementation("graphdef", status);
  UG_Context* graph =
      Own(UG_NewScope(Own(UG_NewTracingContext("g", name.c_str(), status)), status));
  UG_Tensor* feed = UG_AddParameter(graph, "x", UG_FLOAT32, nullptr, -1, status);
  UG_Tensor* y = UG_NameTensor(graph, UG_Neg(graph, feed, status), "y", status);
  EXPECT_TRUE(
      Holds(Call(Own(UG_ExtractFunction(graph, &feed, 1, &y, 1, status)), {x})[0], {2}, {2, 2}));
  UG_Session* session = UG_NewSession(graph, status);
  const char* names[] = {"x", "y"};
  UG_Tensor* fetched = nullptr;
  UG_RunSession(ctx, session, names, &x, 1, names + 1, &fetched, 1, status);
  UG_DeleteSession(session);
  EXPECT_TRUE(Holds(fetched, {2}, {3, 3}));
  EXPECT_TRUE(Holds(Call(Own(UG_FinalizeFunction(graph, &y, 1, status)), {x})[0], {2}, {4, 4}));
}

TEST_F(Numbering, GetsACompositeOrItsExpansion) {
  const Model leaky = harness::OpModel("LeakyRelu", {});
  Run(1, {F32({2}, {0, 0})}, leaky);
  EXPECT_NE(Types(state.last).find("Greater "), std::string::npos);
  state.keeps = true;
  Run(1, {F32({2}, {0, 0})}, leaky);
  EXPECT_EQ(Types(state.last), "LeakyRelu ");
}

TEST_F(Numbering, SeesCapturedTensorsAsArguments) {
  UG_Tensor* captured = F32({2}, {7, 8});
  Run(2, {F32({2}, {0, 0})}, [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    UG_Exp(c, in[0], s);
    return Tensors{UG_Mul(c, UG_Identity(c, in[0], s), captured, s)};
  });
  const UG_Trace* trace = state.last;
  ASSERT_EQ(Types(trace), "Mul ");
  const int32_t *parameters = nullptr, *inputs = nullptr, *outputs = nullptr, *results = nullptr;
  ASSERT_EQ(UG_TraceParameters(trace, &parameters), 2);
  ASSERT_EQ(UG_TraceOpInputs(trace, 0, &inputs), 2);
  ASSERT_EQ(UG_TraceOpOutputs(trace, 0, &outputs), 1);
  ASSERT_EQ(UG_TraceResults(trace, &results), 2);
  EXPECT_EQ(inputs[0], parameters[0]);
  EXPECT_EQ(inputs[1], parameters[1]);
  EXPECT_EQ(results[0], outputs[0]);
  EXPECT_EQ(results[1], -1);
  EXPECT_EQ(UG_TraceOp(trace, 1), nullptr);
  EXPECT_EQ(UG_TraceOpInputs(nullptr, 0, &inputs), -1);
}

TEST_F(Numbering, SeesCapturedAxesAsConstants) {
  UG_Tensor* axes = I32({1}, {1});
  Run(1, {F32({2, 2}, {1, 2, 3, 4})}, [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    return Execute(c, "Sum", {}, {in[0], axes}, s);
  });
  ASSERT_EQ(Types(state.last), "Const Sum ");
  EXPECT_TRUE(Near(UG_GetAttrTensor(UG_TraceOp(state.last, 0), "value", status), axes));
}

TEST_F(Numbering, SeesBodiesListsAndState) {
  UG_OpDefinition* tick = UG_NewOpDefinition("Tick", 0, 0, nullptr, nullptr, status);
  UG_SetOpStateful(tick, 1, status);
  UG_SetShapeRule(
      tick, [](UG_Inference*, const UG_Op*, int32_t, void*, UG_Status*) {}, status);
  UG_SetKernel(
      tick, [](auto...) {}, status);
  if (UG_FindOpInfo("Tick") == nullptr) UG_RegisterOp(tick, status);
  UG_DeleteOpDefinition(tick);
  UG_Function* body = Function(1, [](UG_Context* c, const Tensors& in, UG_Status* s) {
    Execute(c, "Tick", {}, {}, s);
    return Tensors{UG_Tanh(c, in[0], s)};
  });
  Run(1, {F32({3, 2}, Values(6))}, [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    Tensors out(1);
    UG_Scan(c, body, nullptr, 0, in.data(), 1, out.data(), 1, nullptr, s);
    return out;
  });
  ASSERT_TRUE(Ok());
  const UG_Trace* trace = state.last;
  int32_t loop = 0;
  while (UG_TraceOpBody(trace, loop, "cond") == nullptr) ASSERT_LT(++loop, UG_TraceNumOps(trace));
  EXPECT_EQ(UG_OpIsStateful(UG_TraceOp(trace, loop)), 1);
  EXPECT_EQ(UG_OpIsStateful(UG_TraceOp(trace, 0)), 0);
  EXPECT_NE(Types(UG_TraceOpBody(trace, loop, "body")).find("Tick Tanh "), std::string::npos);
  EXPECT_EQ(UG_TraceOpBody(trace, loop, "f"), nullptr);
  const int32_t* stacked = nullptr;
  UG_TraceOpInputs(trace, UG_TraceNumOps(trace) - 1, &stacked);
  EXPECT_EQ(UG_TensorDim(UG_TraceValue(trace, UG_TraceListElement(trace, stacked[0])), 0), 2);
  EXPECT_EQ(UG_TraceListLength(trace, stacked[0]), -1);

  Run(1, {F32({3, 2}, Values(6))}, [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    UG_Tensor* any = UG_NewScalar(c, UG_INT32, -1, s);
    UG_Tensor* list = Execute(c, "TensorListFromTensor", {}, {in[0], any}, s).at(0);
    return Execute(c, "TensorListStack", {{"element_dtype", UG_FLOAT32}}, {list, any}, s);
  });
  trace = state.last;
  UG_TraceOpInputs(trace, UG_TraceNumOps(trace) - 1, &stacked);
  EXPECT_EQ(UG_TraceListLength(trace, stacked[0]), 3);
}

TEST_F(Numbering, ErrorsReachTheCallerUnchangedAndAreNotCached) {
  UG_Function* f = Function(1, harness::OpModel("LeakyRelu", {}));
  UG_Tensor* x = F32({2}, {0, 0});
  for (const char* callback : {"keeps", "compile", "run"}) {
    state.failing = callback;
    EXPECT_EQ(Call(f, {x})[0], nullptr);
    EXPECT_STREQ(UG_GetMessage(status), callback);
    EXPECT_TRUE(Failed(UG_DATA_LOSS, callback));
  }
  state.failing = "shape";
  Call(f, {x});
  EXPECT_TRUE(
      Failed(UG_INTERNAL, "returns float32[] for output 0, but the trace gives float32[2]"));
  state.failing.clear();
  EXPECT_TRUE(Holds(Call(f, {x})[0], {2}, {1, 1}));
  EXPECT_EQ(state.deleted, 0);
}

TEST_F(Numbering, AContextThatChecksNumericsRunsOpByOp) {
  UG_ContextOptions* options = UG_NewContextOptions(status);
  UG_SetCheckNumerics(options, 1, status);
  UG_Context* checking = Own(UG_NewScope(Own(UG_NewEagerContext(options, status)), status));
  UG_DeleteContextOptions(options);
  Call(Function(1, harness::OpModel("Log", {})), {F32({}, {-1})}, checking);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "Log: produced NaN"));
}

TEST_F(Numbering, RegistrationChecksTheTableAndTakesALongerOne) {
  int destroyed = 0;
  const auto count = [](void* counter) { ++*static_cast<int*>(counter); };
  UG_RegisterTracer("graphdef", &kTable, &destroyed, count, status);
  EXPECT_TRUE(Failed(UG_ALREADY_EXISTS, "'graphdef'"));
  struct {
    UG_Tracer table = kTable;
    void* later = nullptr;
  } longer;
  longer.table.struct_size = 8;
  UG_RegisterTracer("short", &longer.table, &destroyed, count, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "struct_size is 8"));
  longer.table.struct_size = sizeof longer;
  UG_RegisterTracer((name + "long").c_str(), &longer.table, &state, nullptr, status);
  EXPECT_TRUE(Ok());
  longer.table.run = nullptr;
  UG_RegisterTracer("idle", &longer.table, &destroyed, count, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "run is NULL"));
  EXPECT_EQ(destroyed, 3);
}

TEST_F(Numbering, TheTableOfTheFirstReleaseIsTakenAndReadNoFurther) {
  // A size and four functions, in a block of their own so that a sanitizer sees a read past it.
  std::vector<uintptr_t> words(5);
  std::memcpy(words.data(), &kTable, words.size() * sizeof words[0]);
  words[0] = words.size() * sizeof words[0];
  UG_RegisterTracer((name + "first").c_str(), reinterpret_cast<const UG_Tracer*>(words.data()),
                    &state, nullptr, status);
  EXPECT_TRUE(Ok());
}

class Loading : public ApiTest {
 protected:
  // The path of a new plug-in, whose initialiser is `hook`.
  std::string NewPlugin(UG_PluginInitializer hook) {
    const std::string path = folder.Path(std::to_string(folder.Names().size()) + ".so");
    std::filesystem::copy_file(PluginPath("hooked"), path);
    *static_cast<UG_PluginInitializer*>(dlsym(dlopen(path.c_str(), RTLD_NOW), "hook")) = hook;
    return path;
  }

  const Folder folder;
};

TEST_F(Loading, SaysWhyAFileIsNoPlugin) {
  UG_LoadPlugin(folder.Path("absent.so").c_str(), status);
  EXPECT_TRUE(Failed(UG_NOT_FOUND, "absent.so"));
  UG_LoadPlugin("libunigrad_absent.so", status);
  EXPECT_TRUE(Failed(UG_NOT_FOUND, "libunigrad_absent.so"));
  UG_LoadPlugin(folder.Write("text.so", "text").c_str(), status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "cannot load"));
  UG_LoadPlugin("libm.so.6", status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "exports no unigrad_plugin_init"));
  UG_LoadPlugin(PluginPath("dependent").c_str(), status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "exports no unigrad_plugin_init"));
  UG_LoadPlugin("", status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "empty"));
}

TEST_F(Loading, ThreadsShareOneRunOfTheInitialiserAndItsOutcome) {
  static std::atomic<int> runs, callers;
  runs = callers = 0;
  const std::string path = NewPlugin([](UG_Status* s) {
    ++runs;
    while (callers < 2) std::this_thread::yield();
    UG_SetStatus(s, UG_ABORTED, "mine");
  });
  const auto load = [&] {
    ++callers;
    EXPECT_EQ(UG_LoadPlugin(path.c_str(), nullptr), UG_ABORTED);
  };
  std::thread other(load);
  load();
  other.join();
  UG_LoadPlugin(path.c_str(), status);
  EXPECT_TRUE(Failed(UG_ABORTED, "mine"));
  EXPECT_EQ(runs, 1);
}

TEST_F(Loading, InitialisersOnTwoThreadsMayLoadThemselvesAndEachOther) {
  static std::string paths[2];
  static std::atomic<int> started;
  started = 0;
  for (std::string& path : paths) {
    path = NewPlugin([](UG_Status* s) {
      for (++started; started < 2;) std::this_thread::yield();
      for (const std::string& either : paths) UG_LoadPlugin(either.c_str(), s);
    });
  }
  std::thread other([] { EXPECT_EQ(UG_LoadPlugin(paths[0].c_str(), nullptr), UG_OK); });
  UG_LoadPlugin(paths[1].c_str(), status);
  other.join();
  EXPECT_EQ(started, 2);
}

TEST_F(Loading, AChildForkedDuringAnInitialiserLoadsOtherPlugins) {
  static std::atomic<bool> running;
  running = false;
  const std::string quick = NewPlugin(nullptr);
  const std::string slow = NewPlugin([](UG_Status*) {
    for (running = true; running;) std::this_thread::yield();
  });
  std::thread other([&] { EXPECT_EQ(UG_LoadPlugin(slow.c_str(), nullptr), UG_OK); });
  while (!running) std::this_thread::yield();
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(UG_LoadPlugin(quick.c_str(), nullptr) != UG_OK ||
          UG_LoadPlugin(slow.c_str(), nullptr) != UG_FAILED_PRECONDITION);
  }
  running = false;
  other.join();
  int outcome = -1;
  waitpid(child, &outcome, 0);
  EXPECT_EQ(outcome, 0);
}

class Replay : public ModeTest {};
INSTANTIATE_TEST_SUITE_P(, Replay, testing::Values("replay"), ModeName);

TEST_P(Replay, LogsEachOpOfBothPasses) {
  const Folder folder;
  setenv("REPLAY_LOG", folder.Path("log").c_str(), 1);
  UG_Context* tape = Own(UG_NewTape(ctx, 0, status));
  UG_Tensor* x = F64({2}, {0, 1});
  UG_Watch(tape, x, status);
  UG_Tensor* y = Call(Function(1, SumOfSines), {x}, tape)[0];
  UG_Tensor* dx = nullptr;
  UG_Gradient(tape, &y, nullptr, 1, &x, 1, &dx, status);
  unsetenv("REPLAY_LOG");
  EXPECT_TRUE(Holds(dx, {2}, {1, std::cos(1.0)}));
  const std::string log = folder.Read("log");
  EXPECT_TRUE(log.starts_with(R"(model(%0: float64[2])
  Sin(%0: float64[2]) -> (%1: float64[2])
  Const() value=0 -> (%2: int64[1])
  Sum(%1: float64[2], %2: int64[1]) keep_dims=false -> (%3: float64)
  return (%3: float64)
model_grad()"))
      << log;
}

class Sinc : public ModeTest {};
UG_TEST_IN_EVERY_MODE(Sinc);

TEST_P(Sinc, LoadsTwiceAndHasTwoDerivatives) {
  UG_LoadPlugin(PluginPath("sinc").c_str(), status);
  UG_LoadPlugin(PluginPath("sinc").c_str(), status);
  const Model sinc = harness::OpModel("Sinc", {});
  const Model slope = harness::GradientOf(sinc, 1);
  UG_Tensor* x = F64({3}, {0, 2, -5});
  UG_Tensor* ones = F64({3}, {1, 1, 1});
  const auto f = [](double t) { return std::sin(t) / t; };
  const auto df = [&](double t) { return (std::cos(t) - f(t)) / t; };
  const auto d2f = [&](double t) { return -f(t) - 2 * df(t) / t; };
  EXPECT_TRUE(Holds(Run(1, {x}, sinc)[0], {3}, {1, f(2), f(-5)}));
  EXPECT_TRUE(Holds(Run(1, {x, ones}, slope)[0], {3}, {0, df(2), df(-5)}));
  EXPECT_TRUE(Holds(Run(2, {x, ones, ones}, harness::GradientOf(slope, 2))[0], {3},
                    {-1.0 / 3, d2f(2), d2f(-5)}));
}

}  // namespace
}  // namespace ug::test
