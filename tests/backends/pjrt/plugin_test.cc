// Finding a plug-in, keeping its programs, and forks.

#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>

#include "tests/backends/pjrt/fixture.h"
#include "tests/support/folder.h"

namespace ug::test {
namespace {

Tensors Negate(UG_Context* c, In in, UG_Status* s) { return {UG_Neg(c, in[0], s)}; }

class NoPlugin : public PjrtTest {
 protected:
  void SetUp() override { UG_SetTracingImplementation("mlir", status); }

  void CallWith(const std::string& path) {
    Call(Function(1, Negate), {F32({}, {1})}, NewContext([&](UG_ContextOptions* options) {
           UG_SetPjrtPlugin(options, path.c_str(), status);
         }));
  }
};

TEST_F(NoPlugin, ACallSaysHowToGetOne) {
  CallWith("");
  EXPECT_TRUE(Failed(UG_FAILED_PRECONDITION, "pip install"));
}

TEST_F(NoPlugin, AFileThatIsNoneIsNamed) {
  for (const std::string& path :
       {std::string("no/such.so"), FixturePath("v1.npy"), PluginPath("sinc")}) {
    CallWith(path);
    EXPECT_NE(UG_GetCode(status), UG_OK);
    EXPECT_TRUE(Failed(UG_GetCode(status), "cannot load the PJRT plug-in '" + path + "'"));
  }
}

class ProgramCache : public PjrtTest {
 protected:
  // Compiles or loads a program, which is gone again afterwards.
  void RunOnce(const std::string& path, const Values& x = {1, 2}) {
    UG_Context* scope = NewContext(
        [&](UG_ContextOptions* options) { UG_SetProgramCache(options, path.c_str(), status); });
    const Sizes shape = {static_cast<int64_t>(x.size())};
    const Tensors y =
        Call(harness::NewFunction("negate", 1, Negate, status).get(), {F32(shape, x)}, scope);
    if (y[0] != nullptr) {
      EXPECT_EQ(Read(y[0]).values[0], -x[0]);
    }
  }

  const Folder folder;
};

TEST_F(ProgramCache, HasAnEntryForEachProgramThatIsWrittenOnce) {
  RunOnce(folder.path());
  const std::string entry = folder.Path(folder.Names().at(0));
  const auto long_ago = std::filesystem::last_write_time(entry) - std::chrono::hours(1);
  std::filesystem::last_write_time(entry, long_ago);
  RunOnce(folder.path(), {3, 4});
  EXPECT_EQ(std::filesystem::last_write_time(entry), long_ago);
  RunOnce(folder.path(), {1, 2, 3});
  EXPECT_EQ(folder.Names().size(), 2);
}

TEST_F(ProgramCache, CompilesADamagedEntryAgain) {
  RunOnce(folder.path());
  const std::string name = folder.Names().at(0), whole = folder.Read(name);
  std::string flipped = whole;
  flipped[whole.size() - 100] ^= 1;
  for (const std::string& damaged :
       {std::string(), whole.substr(0, whole.size() - 1), flipped, "x" + whole}) {
    folder.Write(name, damaged);
    RunOnce(folder.path());
    EXPECT_NE(folder.Read(name), damaged);
    EXPECT_EQ(folder.Names().size(), 1);
  }
}

TEST_F(ProgramCache, IsMadeForItsOwnerAloneOrNamedInAnError) {
  RunOnce(folder.Path("new/programs"));
  EXPECT_EQ(std::filesystem::status(folder.Path("new/programs")).permissions(),
            std::filesystem::perms::owner_all);
  RunOnce(folder.Write("file", "") + "/programs");
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "cannot keep programs in"));
}

// The cache holds the text that was compiled.
TEST_F(ProgramCache, ShowsThatOnlyTheSwitchLowersThePrecisionAndNeverInTheChecker) {
  UG_Tensor* x = F32({2, 2}, {1, 2, 3, 4});
  for (const auto& [on, checks] : {std::pair(0, false), {1, false}, {1, true}}) {
    const Folder programs;
    UG_Context* scope = NewContext([&, on = on](UG_ContextOptions* options) {
      UG_SetProgramCache(options, programs.path().c_str(), status);
      UG_SetTensorFloat32(options, on, status);
    });
    UG_Function* square =
        Of(1, [](Lang l, In in) { return Tensors{UG_MatMul(l.c, in[0], in[0], 0, 0, l.s)}; });
    if (checks) {
      UG_DeleteCheckReport(UG_CheckGradients(scope, square, &x, 1, nullptr, status));
    } else {
      Call(square, {x}, scope);
    }
    std::string texts;
    for (const std::string& name : programs.Names()) texts += programs.Read(name);
    const bool lowered = on == 1 && !checks;
    EXPECT_EQ(texts.find("<precision DEFAULT>") != std::string::npos, lowered);
    EXPECT_EQ(texts.find("<precision HIGHEST>") != std::string::npos, !lowered);
  }
}

TEST_F(ProgramCache, ShowsThatAResultGetsTheMemoryOfATakenInput) {
  UG_Context* scope = NewContext([&](UG_ContextOptions* options) {
    UG_SetProgramCache(options, folder.path().c_str(), status);
  });
  UG_Function* negate = Function(1, Negate);
  UG_Tensor *x = Call(negate, {F32({2}, {1, 2})}, eager)[0], *y = nullptr;
  const int32_t first = 0;
  UG_CallTaking(scope, negate, &x, 1, &first, 1, &y, 1, status);
  EXPECT_TRUE(Holds(y, {2}, {1, 2}));
  EXPECT_NE(folder.Read(folder.Names().at(0)).find("tf.aliasing_output = 0"), std::string::npos);
}

class AForkedChild : public PjrtTest {};

TEST_F(AForkedChild, GetsAStatusAndKeepsTheHost) {
  UG_Function* negate = Function(1, Negate);
  UG_Tensor *x = F32({2}, {1, 2}), *y = Call(negate, {x}, eager)[0];
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    Call(negate, {x});
    bool right = Failed(UG_FAILED_PRECONDITION, "forked");
    UG_TensorData(y, status);
    right = Failed(UG_FAILED_PRECONDITION, "forked") && right;
    UG_ReleaseTensor(y);
    _exit(right && Holds(UG_Neg(ctx, x, status), {2}, {-1, -2}) ? 0 : 1);
  }
  int outcome = -1;
  waitpid(child, &outcome, 0);
  EXPECT_EQ(outcome, 0);
  EXPECT_TRUE(Holds(y, {2}, {-1, -2}));
  UG_ReleaseTensor(y);
}

}  // namespace
}  // namespace ug::test
