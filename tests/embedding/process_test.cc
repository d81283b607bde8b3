// Living in another program's process: its threads, forks, floating-point mode, signals and locale.

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <ucontext.h>
#include <unistd.h>

#include <atomic>
#include <cfenv>
#include <clocale>
#include <cmath>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <latch>
#include <locale>
#include <thread>

#include "tests/embedding/workloads.h"
#include "tests/support/fixture.h"
#include "tests/support/folder.h"

#ifdef UNIGRAD_SANITIZED
// glibc's newlocale leaks its copy of LOCPATH.
extern "C" const char* __lsan_default_suppressions() { return "leak:argz_add_sep\n"; }
#endif

namespace ug::test {
namespace {

class Embedded : public testing::TestWithParam<Workload> {
 protected:
  const Folder folder;
  const std::string path = folder.Path("saved");
  const double expected = ResultOf(GetParam(), path.c_str());
  Program program{GetParam(), path.c_str()};
};
UG_TEST_EACH_WORKLOAD(Embedded);

// They race to trace, to compile and to start the context's threads.
TEST_P(Embedded, SixteenThreadsShareTheHandles) {
  constexpr int kThreads = 16;
  program.Prepare(nullptr);
  std::latch start(kThreads);
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int i = 0; i < kThreads; ++i) {
    threads.emplace_back([&] {
      const Owned<UG_Status> status(UG_NewStatus());
      start.arrive_and_wait();
      for (int run = 0; run < 3; ++run) {
        EXPECT_EQ(program.Run(status.get()), expected) << UG_GetMessage(status.get());
        EXPECT_GT(UG_MemoryInUse(), 0);
      }
    });
  }
}

// ThreadSanitizer refuses new threads in the child of a threaded process, and AddressSanitizer's
// malloc may be locked in one.
#ifndef UNIGRAD_SANITIZED
TEST_P(Embedded, AChildComputesThoughOtherThreadsWereAtWork) {
  ASSERT_EQ(program.Run(nullptr), expected);
  std::atomic<bool> stop = false;
  const auto work = [&] {
    while (!stop) EXPECT_EQ(program.Run(nullptr), expected);
  };
  const std::jthread first(work), second(work);
  for (int i = 0; i < 6; ++i) {
    // Under a limit every allocation takes a lock.
    UG_SetMemoryLimit(i % 2 == 0 ? size_t{1} << 30 : 0, nullptr);
    EXPECT_TRUE(SucceedsInChild([&] {
      const bool right = program.Run(nullptr) == expected;
      program.~Program();
      return right;
    }));
  }
  stop = true;
}

// Each round has a process in which the library has not built its tables yet.
[[noreturn]] void ForkDuringFirstUse() {
  const auto round = [] {
    const auto use = [] { return ResultOf(WorkloadNamed("TextGraph"), nullptr) > 0; };
    std::atomic<bool> started = false;
    const std::jthread first([&] {
      started = true;
      use();
    });
    while (!started) std::this_thread::yield();
    return SucceedsInChild(use);
  };
  for (int i = 0; i < 10; ++i) {
    if (!SucceedsInChild(round)) _exit(1);
  }
  _exit(0);
}

TEST(Fork, MayComeDuringTheFirstUse) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(ForkDuringFirstUse(), testing::ExitedWithCode(0), "");
}
#endif

// Rounds upward, traps on every exception but inexact, and flushes subnormals.
class StrangeFloatMode {
 public:
  StrangeFloatMode() {
    std::feclearexcept(FE_ALL_EXCEPT);
    std::fesetround(FE_UPWARD);
    feenableexcept(FE_ALL_EXCEPT & ~FE_INEXACT);
#ifdef __x86_64__
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#endif
  }
  ~StrangeFloatMode() { std::fesetenv(FE_DFL_ENV); }

  static int64_t Current() {
    int64_t mode = std::fegetround() | fegetexcept();
#ifdef __x86_64__
    mode = mode << 16 | (__builtin_ia32_stmxcsr() & ~0x3f);
#endif
    return mode;
  }
};

TEST_P(Embedded, TheCallersFloatModeChangesNothingAndStays) {
  const StrangeFloatMode strange;
  const int64_t mode = StrangeFloatMode::Current();
  EXPECT_EQ(program.Run(nullptr), expected);
  EXPECT_EQ(StrangeFloatMode::Current(), mode);
}

class FloatMode : public ModeTest {};
UG_TEST_IN_BOTH_MODES(FloatMode);

TEST_P(FloatMode, SpecialValuesNeitherTrapNorFlush) {
  const Tensors in = {F64({3}, {1, 0, 1e-300}), F64({3}, {0, 0, 1e10})};
  Tensors out;
  {
    const StrangeFloatMode strange;
    const int64_t mode = StrangeFloatMode::Current();
    out = Run(1, in, [&](UG_Context* c, const Tensors& x, UG_Status* s) {
      EXPECT_EQ(StrangeFloatMode::Current(), mode);
      return Tensors{UG_RealDiv(c, x[0], x[1], s)};
    });
  }
  EXPECT_TRUE(Holds(out[0], {3}, {INFINITY, NAN, 1e-300 / 1e10}, 0));
}

TEST_P(FloatMode, WhatACallbackChangesEndsWithIt) {
  const Tensors out = Run(1, {F32({}, {1})}, [](UG_Context* c, const Tensors& x, UG_Status* s) {
    std::fesetround(FE_UPWARD);
    return Tensors{UG_AddV2(c, x[0], UG_NewScalar(c, UG_FLOAT32, 1e-30, s), s)};
  });
  EXPECT_EQ(std::fegetround(), FE_TONEAREST);
  EXPECT_TRUE(Holds(out[0], {}, {1}, 0));
}

TEST_P(FloatMode, GettersThatComputeDoNotTrapWhenInexact) {
  UG_Function* sine = Function(1, harness::OpModel("Sin", {}));
  UG_Tensor* x = F64({}, {0.1});
  UG_RunMetadata* metadata = UG_NewRunMetadata(status);
  Call(sine, {x}, Own(UG_WithRunMetadata(ctx, metadata, status)));
  UG_CheckReport* report = UG_CheckGradients(ctx, sine, &x, 1, nullptr, status);
  std::feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_ALL_EXCEPT);
  const double seconds = UG_MetadataNodeSeconds(metadata, 0), error = UG_CheckWorstError(report);
  std::fesetenv(FE_DFL_ENV);
  EXPECT_GE(seconds, 0);
  EXPECT_LT(error, 1e-6);
  UG_DeleteCheckReport(report);
  UG_DeleteRunMetadata(metadata);
}

#ifndef UNIGRAD_SANITIZED  // Sanitizers must be told of every switch of stacks.
// Two calls that yield inside their callbacks, and end in the order in which they began.
TEST_F(ApiTest, FibersMayInterleaveTheirCalls) {
  static ucontext_t scheduler, fibers[2];
  static std::function<void()> task;
  int running = 0, finished = 0;
  const Model yield = [&](UG_Context*, const Tensors& in, UG_Status*) {
    swapcontext(&fibers[running], &scheduler);
    return in;
  };
  task = [&] {
    UG_SetTracingImplementation("eager", status);
    UG_Function* function = Function(1, yield);
    UG_SetTracingImplementation("graphdef", status);
    finished += Call(function, {F32({}, {1})})[0] != nullptr ? 1 : 0;
  };
  std::vector<char> stacks(2 << 20);
  const int rounds = 2 * static_cast<int>(UG_GetLimit(UG_LIMIT_CALL_DEPTH));
  for (int round = 0; round < rounds && Ok(); ++round) {
    for (running = 0; running < 2; ++running) {
      getcontext(&fibers[running]);
      fibers[running].uc_stack = {.ss_sp = &stacks[running << 20], .ss_size = 1 << 20};
      fibers[running].uc_link = &scheduler;
      makecontext(
          &fibers[running], [] { task(); }, 0);
      swapcontext(&scheduler, &fibers[running]);
    }
    for (running = 0; running < 2 && Ok(); ++running) swapcontext(&scheduler, &fibers[running]);
  }
  EXPECT_EQ(finished, 2 * rounds);
}
#endif

// A mask of signals from a thread's status, such as "SigBlk".
uint64_t MaskOf(const std::filesystem::path& thread, const std::string& field) {
  std::ifstream status(thread / "status");
  std::string word;
  while (status >> word && word != field + ":") continue;
  uint64_t mask = 0;
  status >> std::hex >> mask;
  return mask;
}

TEST(Signals, GoToTheProgramsOwnThreadsAndHandlers) {
  const std::filesystem::path self = "/proc/thread-self";
  const auto state = [&] {
    return std::tuple(MaskOf(self, "SigBlk"), MaskOf(self, "SigIgn"), MaskOf(self, "SigCgt"));
  };
  std::thread([] {}).join();  // The C library sets a handler of its own for the first thread.
  const auto before = state();
  Program workers(WorkloadNamed("WorkerThreads"), nullptr),
      devices(WorkloadNamed("Devices"), nullptr);
  EXPECT_GT(workers.Run(nullptr), 0);
  EXPECT_GT(devices.Run(nullptr), 0);
  EXPECT_EQ(state(), before);

  int others = 0;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    if (thread.path().filename() == std::to_string(gettid())) continue;
    const uint64_t blocked = MaskOf(thread, "SigBlk");
    if (blocked == 0) continue;  // It has just ended, and the count below would miss one of ours.
    ++others;
    for (const int number : {SIGINT, SIGTERM, SIGALRM, SIGCHLD, SIGPROF, SIGUSR1, SIGRTMIN}) {
      EXPECT_EQ(blocked >> (number - 1) & 1, 1) << number;
    }
  }
  EXPECT_GE(others, 4);
}

class Writing : public ApiTest {
 protected:
  const Folder folder;
  UG_Tensor* const tensor = Wave(ctx, {1 << 20}, status);
};

TEST_F(Writing, ToAPipeThatIsClosedRaisesNoSignal) {
  const std::string path = folder.Path("pipe");
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  const std::jthread reader([&] { close(open(path.c_str(), O_RDONLY)); });
  EXPECT_NE(UG_SaveNpy(path.c_str(), tensor, status), UG_OK);
  EXPECT_TRUE(Failed(UG_GetCode(status), "Broken pipe"));
}

TEST_F(Writing, PastTheLimitOnFileSizeRaisesNoSignal) {
  rlimit original{};
  getrlimit(RLIMIT_FSIZE, &original);
  const rlimit small{1000, original.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  UG_SaveNpy(folder.Path("large").c_str(), tensor, status);
  setrlimit(RLIMIT_FSIZE, &original);
  EXPECT_TRUE(Failed(UG_OUT_OF_RANGE, "File too large"));
  EXPECT_TRUE(folder.Names().empty());
}

std::string TextOf(UG_Buffer* buffer) {
  std::string text(UG_BufferData(buffer), UG_BufferSize(buffer));
  UG_DeleteBuffer(buffer);
  return text;
}

class Locale : public ApiTest {
 protected:
  void SetUp() override {
    folder.Write(
        "source",
        "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
    // The categories that it lacks are the C locale's, with a warning.
    folder.Run("localedef -c -i source ./comma");
    if (!std::filesystem::exists(folder.Path("comma/LC_NUMERIC")))
      GTEST_SKIP() << "needs localedef";
    setenv("LOCPATH", folder.path().c_str(), 1);
  }
  ~Locale() override {
    std::locale::global(std::locale::classic());
    unsetenv("LOCPATH");
  }

  // Every kind of text that the library writes or reads numbers in.
  std::string AllText() {
    UG_Tensor* x = F32({2}, {-1234.5, 0.125});
    UG_Function* f = Function(1, [](UG_Context* c, const Tensors& in, UG_Status* s) {
      return Tensors{
          UG_Mul(c, UG_LeakyRelu(c, in[0], 0.375, s), UG_NewScalar(c, UG_FLOAT32, 1.5, s), s)};
    });
    const std::string graph = TextOf(UG_ExportFunction(f, &x, 1, UG_EXPORT_TEXT, nullptr, status));
    UG_Context* imported = Own(UG_ImportGraph(graph.data(), graph.size(), status));
    UG_CheckReport* report = UG_CheckGradients(ctx, f, &x, 1, nullptr, status);
    std::string text = graph + TextOf(UG_DescribeGraph(imported, status)) +
                       TextOf(UG_TensorToString(x, status)) +
                       TextOf(UG_DescribePlan(ctx, f, &x, 1, status));
    EXPECT_TRUE(Ok());
    text += UG_CheckSummary(report);
    UG_DeleteCheckReport(report);
    UG_NewScalar(ctx, UG_INT32, 1234.5, status);
    text += UG_GetMessage(status);
    EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "1234.5"));
    return text;
  }

  const Folder folder;
};

TEST_F(Locale, ADecimalCommaChangesNothingAndStays) {
  const std::string expected = AllText();
  const double result = ResultOf(WorkloadNamed("Safetensors"), folder.Path("saved").c_str());
  std::locale::global(std::locale(std::locale::classic(), "comma", std::locale::numeric));
  ASSERT_STREQ(std::localeconv()->decimal_point, ",");
  EXPECT_EQ(AllText(), expected);
  EXPECT_EQ(ResultOf(WorkloadNamed("Safetensors"), folder.Path("saved").c_str()), result);

  UG_RunMetadata* metadata = UG_NewRunMetadata(status);
  Wave(Own(UG_WithRunMetadata(ctx, metadata, status)), {2}, status);
  const std::string trace = TextOf(UG_MetadataChromeTrace(metadata, status));
  UG_DeleteRunMetadata(metadata);
  const size_t after_digits = trace.find_first_not_of("0123456789", trace.find("\"ts\":") + 5);
  EXPECT_EQ(trace[after_digits], '.') << trace;
  EXPECT_STREQ(std::localeconv()->decimal_point, ",");
}

TEST_F(Locale, TheCommandIgnoresIt) {
  folder.Write("graph.pbtxt", R"(node { name: "x" op: "Const" attr { key: "value" value { tensor {
      dtype: DT_FLOAT tensor_shape {} float_val: 1234.5 } } } })");
  const Folder::Outcome outcome =
      folder.Run("LC_NUMERIC=comma " UNIGRAD_COMMAND " run graph.pbtxt --fetch x");
  EXPECT_NE(outcome.out.find("1234.5"), std::string::npos) << outcome.out << outcome.err;
}

// A name as protobuf's text format has it, and as Graphviz and JSON must.
struct Spelling {
  const char *stored, *graphviz, *json;
};
constexpr Spelling kNames[] = {
    {R"(a\"]; b [label=\"c)", R"("a\"]; b [label=\"c\n)", R"("a\"]; b [label=\"c")"},
    {R"(back\\N\\)", R"("back\\N\\\n)", R"("back\\N\\")"},
    {R"(two\nlines\r\033)", R"("two?lines??\n)", R"("two\nlines\r\u001b")"},
    {"<html>&amp;</script>", R"("<html>&amp;amp;</script>\n)", R"("<html>&amp;</script>")"},
    {R"(bad\377\303)", R"("bad??\n)", "\"bad\xef\xbf\xbd\xef\xbf\xbd\""},
    {R"(caf\303\251)", "\"caf\xc3\xa9\\n", "\"caf\xc3\xa9\""},
};

class NodeNames : public ApiTest {};

TEST_F(NodeNames, StayTextInGraphvizAndInTraces) {
  const Folder folder;
  for (const Spelling& name : kNames) {
    const std::string text =
        R"(node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
        node { op: "Neg" input: "x" name: ")" +
        std::string(name.stored) + "\" }";
    folder.Write("graph.pbtxt", text);
    const Folder::Outcome drawn = folder.Run(UNIGRAD_COMMAND " inspect --dot graph.pbtxt");
    EXPECT_NE(drawn.out.find("[label=" + std::string(name.graphviz) + "Neg\"];\n"),
              std::string::npos)
        << drawn.out << drawn.err;

    UG_Context* graph = Own(UG_ImportGraph(text.data(), text.size(), status));
    UG_Node* node = UG_GetNode(graph, 1, status);
    UG_Tensor *feed = UG_NodeInput(node, 0), *fetch = UG_NodeOutput(node, 0);
    UG_Function* f = Own(UG_ExtractFunction(graph, &feed, 1, &fetch, 1, status));
    UG_DeleteNode(node);
    UG_RunMetadata* metadata = UG_NewRunMetadata(status);
    Call(f, {F32({}, {1})}, Own(UG_WithRunMetadata(ctx, metadata, status)));
    const std::string trace = TextOf(UG_MetadataChromeTrace(metadata, status));
    UG_DeleteRunMetadata(metadata);
    EXPECT_NE(trace.find("\"name\":" + std::string(name.json) + ","), std::string::npos) << trace;
  }
}

}  // namespace
}  // namespace ug::test
