// On the two models that tests/interop/saved_models.py writes.

#include <filesystem>
#include <thread>

#include "tests/harness/loaded_model.h"
#include "tests/support/checkpoint_index.h"
#include "tests/support/fixture.h"
#include "tests/support/folder.h"

namespace ug::test {
namespace {

using harness::LoadedModel;
using Names = LoadedModel::Names;

constexpr char kGraphs[] = "m/saved_model.pb";
constexpr char kIndex[] = "m/variables/variables.index";
constexpr char kData[] = "m/variables/variables.data-00000-of-00001";

template <typename Base>
class WithCopy : public Base {
 protected:
  LoadedModel Open(int version, const Names& tags = {}) {
    std::filesystem::copy(FixturePath("saved_model_" + std::to_string(version)), folder.Path("m"),
                          std::filesystem::copy_options::recursive);
    return Reopen("m", tags);
  }
  LoadedModel Reopen(const std::string& name = "m", const Names& tags = {}) {
    return {folder.Path(name), this->status, tags};
  }
  UG_Tensor* Weight(const LoadedModel& model, const char* name) {
    return UG_GetModelWeight(this->ctx, model.get(), name, this->status);
  }
  void Save(const LoadedModel& model, const std::string& name) {
    UG_SaveModel(model.get(), folder.Path(name).c_str(), this->status);
  }

  const Folder folder;
};

using SavedModelRun = WithCopy<ModeTest>;
UG_TEST_IN_BOTH_MODES(SavedModelRun);
using SavedModelFiles = WithCopy<ApiTest>;

TEST_P(SavedModelRun, KeepsWritesInTheOrderOfControlInputs) {
  LoadedModel model = Open(2);
  for (const double before : {0, 5, 10}) {
    const Tensors out = model.Choose("count").Run(ctx, {"x"}, {I64({}, {5})}, {"before", "after"});
    EXPECT_TRUE(Holds(out[0], {}, {before}));
    EXPECT_TRUE(Holds(out[1], {}, {before + 5}));
  }
}

TEST_P(SavedModelRun, RunsASignatureWithNoOutputsAndKeepsNoMemoryOfTheCallers) {
  LoadedModel model = Open(2);
  float elements[] = {3, 4};
  const int64_t length = 2;
  UG_Tensor* const x = UG_AdoptTensor(ctx, UG_FLOAT32, &length, 1, elements, sizeof elements,
                                      nullptr, nullptr, status);
  model.Choose("reset").Run(ctx, {"x"}, {x}, {});
  elements[0] = 0;
  EXPECT_TRUE(Holds(Weight(model, "total"), {2}, {3, 4}));
}

TEST_P(SavedModelRun, KeepsNothingOfARunThatFails) {
  LoadedModel model = Open(2);
  model.Choose("count").Run(ctx, {"x"}, {I64({}, {-1})}, {"after"});
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "x is negative"));
  EXPECT_TRUE(Holds(Weight(model, "calls"), {}, {0}));
}

TEST_P(SavedModelRun, WritesInsideALoopAndABranch) {
  LoadedModel model = Open(2);
  EXPECT_TRUE(Holds(model.Choose("accumulate").Run(ctx, {"n"}, {I32({}, {5})}, {"total"})[0], {2},
                    {6, 12}));
  EXPECT_TRUE(Holds(Weight(model, "calls"), {}, {2}));
  const Tensors y = model.Choose("serving_default").Run(ctx, {"x"}, {F32({1, 2}, {1, 1})}, {"y"});
  EXPECT_TRUE(Holds(y[0], {1, 2}, {10, 18}));
}

TEST_P(SavedModelRun, GivesAWriteAsAPureFunctionWithAGradient) {
  LoadedModel model = Open(2);
  const Owned<UG_Function> f = model.Choose("accumulate").Function({"n", "w"}, {"total:after"});
  const Tensors out = Run(
      2, {I32({}, {5}), Weight(model, "w")}, [&](UG_Context* c, const Tensors& in, UG_Status* s) {
        const Owned<UG_Context> tape(UG_NewTape(c, 0, s));
        UG_Watch(tape.get(), in[1], s);
        Tensors results = {harness::Call(tape.get(), f.get(), in, s)[0], nullptr};
        UG_Gradient(tape.get(), results.data(), nullptr, 1, &in[1], 1, &results[1], s);
        return results;
      });
  EXPECT_TRUE(Holds(out[0], {2}, {6, 12}));
  EXPECT_TRUE(Holds(out[1], {2, 2}, {6, 6, 0, 0}));
  EXPECT_TRUE(Holds(Weight(model, "total"), {2}, {0, 0}));
}

TEST_P(SavedModelRun, LooksUpATableFromAnAsset) {
  const Tensors ids =
      Open(2).Choose("find").Run(ctx, {"x"}, {I64({5}, {20, 30, 5, 10, 99})}, {"id"});
  EXPECT_TRUE(Holds(ids[0], {5}, {2, 0, -1, 1, -1}));
}

TEST_P(SavedModelRun, TrainsReferenceVariablesAndReadsThemBeforeAndAfter) {
  LoadedModel model = Open(1);
  UG_Tensor* const x = F32({1, 4}, {1, 1, 1, 1});
  for (const double steps : {1, 2}) {
    const Tensors out = model.Choose("train").Run(ctx, {"x"}, {x}, {"steps", "loss"});
    EXPECT_TRUE(Holds(out[0], {}, {steps}));
    EXPECT_TRUE(Holds(out[1], {}, {6 - 2 * steps}));
  }
  EXPECT_EQ(model.Run(ctx, {"x"}, {x}, {"^train"})[0], nullptr);
  model.Run(ctx, {"x"}, {x}, {});
  EXPECT_TRUE(Holds(Weight(model, "step"), {}, {4}));
  EXPECT_TRUE(Holds(model.Run(ctx, {}, {}, {"step"})[0], {}, {4}));
}

TEST_P(SavedModelRun, TakesAFeedForTheReadOfAReferenceVariable) {
  const Tensors y = Open(1).Run(ctx, {"x", "w/part_1/read"},
                                {F32({1, 4}, {1, 1, 1, 1}), F32({4, 1}, {1, 2, 3, 4})}, {"y"});
  EXPECT_TRUE(Holds(y[0], {1, 2}, {2, 10}));
}

TEST_F(SavedModelFiles, ListsSignaturesAndWeights) {
  LoadedModel model = Open(2);
  EXPECT_STREQ(UG_ModelFormat(model.get()), "SavedModel");
  EXPECT_EQ(UG_ModelNumSignatures(model.get()), 8);
  const int32_t serving = UG_FindSignature(model.get(), nullptr, status);
  EXPECT_STREQ(UG_ModelInputName(model.get(), serving, 0), "x");
  EXPECT_STREQ(UG_ModelInputTensorName(model.get(), serving, 0), "serving_default_x:0");
  EXPECT_EQ(UG_TensorDim(UG_ModelInputSpec(model.get(), serving, 0), 0), -1);
  EXPECT_EQ(UG_ModelInputSpec(model.get(), UG_FindSignature(model.get(), "greet", status), 0),
            nullptr);
  EXPECT_EQ(model.Weights(), Names({"calls", "total", "w"}));
  EXPECT_EQ(model.Weights(/*only_trainable=*/true), Names({"w"}));
  model.Choose("serving");
  EXPECT_TRUE(Failed(UG_NOT_FOUND, "it has 'accumulate', 'count'"));
}

TEST_F(SavedModelFiles, ChoosesAGraphByItsSetOfTags) {
  EXPECT_EQ(Open(1).Weights(/*only_trainable=*/true), Names({"w/part_0", "w/part_1"}));
  EXPECT_STREQ(UG_ModelSignatureName(Reopen("m", {"gpu", "train"}).get(), 0), "only");
  Reopen("m", {"gpu"});
  EXPECT_TRUE(Failed(UG_NOT_FOUND, "no graph with the tags 'gpu'; it has 'serve', 'gpu,train'"));
}

TEST_F(SavedModelFiles, RefusesWhatItCannotRunAndLeavesOutNoWrite) {
  LoadedModel model = Open(2);
  model.Choose("greet").Run(ctx, {}, {}, {"text"});
  EXPECT_TRUE(Failed(UG_UNIMPLEMENTED, "DT_STRING"));
  model.Choose("unknown_write").Run(ctx, {"x"}, {F32({2}, {1, 1})}, {"x"});
  EXPECT_TRUE(Failed(UG_UNIMPLEMENTED, "ResourceApplyProximalGradientDescent"));
  model.Choose("count").Run(ctx, {}, {}, {"after"});
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "input 'x' (int64[]) is needed but not fed"));
  UG_Context* const trace =
      Own(UG_NewScope(Own(UG_NewTracingContext("f", nullptr, status)), status));
  model.Run(trace, {"x"}, {I64({}, {1})}, {"after"});
  EXPECT_TRUE(Failed(UG_FAILED_PRECONDITION, "writes 'calls', so it cannot be traced"));
}

TEST_F(SavedModelFiles, LosesNoWriteAmongThreads) {
  constexpr int kThreads = 4, kRuns = 25;
  const LoadedModel model = Open(2);
  const int32_t count = UG_FindSignature(model.get(), "count", status);
  UG_Tensor* const one = I64({}, {1});
  std::vector<std::jthread> threads(kThreads);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      const char* const feed = "x";
      for (int i = 0; i < kRuns; ++i)
        UG_RunModel(eager, model.get(), count, &feed, &one, 1, nullptr, nullptr, 0, nullptr);
    });
  }
  threads.clear();
  EXPECT_TRUE(Holds(Weight(model, "calls"), {}, {kThreads * kRuns}));
}

TEST_F(SavedModelFiles, SavesAPartitionOverItselfAgainAndAgain) {
  const LoadedModel model = Open(1);
  for (const double value : {7, 8, 9}) {
    UG_SetModelWeight(model.get(), "w/part_1", F32({4, 1}, {1, 2, 3, value}), status);
    Save(model, "m");
    const Owned<UG_TensorFile> file(UG_OpenTensorFile(folder.Path("m").c_str(), status));
    EXPECT_TRUE(Holds(UG_LoadTensor(ctx, file.get(), "w", status), {4, 2},
                      {0.5, 1, 0.5, 2, 0.5, 3, 0.5, value}));
  }
  EXPECT_EQ(folder.Run("ls m/variables | wc -l").out, "3\n");
}

TEST_F(SavedModelFiles, SavesStateAndAssetsButNeverOverOtherFiles) {
  LoadedModel model = Open(2);
  model.Choose("count").Run(ctx, {"x"}, {I64({}, {5})}, {});
  Save(model, "copy");
  EXPECT_TRUE(Holds(Weight(Reopen("copy"), "calls"), {}, {5}));
  EXPECT_EQ(folder.Read("copy/assets/ids.txt"), "30\n10\n20\n");
  Save({FixturePath("saved_model_1"), status}, "copy");
  EXPECT_TRUE(Failed(UG_ALREADY_EXISTS, "copy: holds another model"));
  std::filesystem::remove_all(folder.Path("m"));
  Save(model, "third");
  EXPECT_TRUE(Failed(UG_NOT_FOUND, "m/assets"));
  EXPECT_EQ(folder.Names(), Names({"copy"}));
}

TEST_F(SavedModelFiles, ReadsAnAssetAsEditorsSaveIt) {
  Open(2);
  folder.Write("m/assets/ids.txt",
               "\xef\xbb\xbf"
               "30\r\n10 \r\n20\r\n\r\n");
  EXPECT_TRUE(
      Holds(Reopen().Choose("find").Run(ctx, {"x"}, {I64({2}, {20, 30})}, {"id"})[0], {2}, {2, 0}));
  folder.Write("m/assets/ids.txt", "30\nten\n");
  Reopen();
  EXPECT_TRUE(Failed(UG_DATA_LOSS, "ids.txt: line 2: 'ten' is no int64"));
}

TEST_F(SavedModelFiles, ReadsAnIndexThatSnappyCompressed) {
  Open(2);
  folder.Write(kIndex, IndexOfBlock(SnappyBlock(BlockOfIndex(folder.Read(kIndex)))));
  EXPECT_TRUE(Holds(Weight(Reopen(), "w"), {2, 2}, {1, 2, 3, 4}));
}

TEST_F(SavedModelFiles, NamesThePlaceOfDamage) {
  using Damage = std::string (*)(std::string);
  const Damage halve = [](std::string bytes) { return bytes.erase(bytes.size() / 2); };
  const Damage flip = [](std::string bytes) {
    return bytes.replace(2, 1, 1, static_cast<char>(~bytes[2]));
  };
  // The first size of the first matrix.
  const Damage grow = [](std::string bytes) {
    bytes = BlockOfIndex(bytes);
    return IndexOfBlock(
        bytes.replace(bytes.find("\x12\x02\x08\x02\x12\x02\x08\x02") + 3, 1, "\x7f"));
  };
  const struct {
    const char* file;
    Damage damage;
    const char* message;
  } cases[] = {
      {kGraphs, halve, "saved_model.pb: is cut off or corrupt: what begins at byte 2 runs past"},
      {kIndex, halve, "variables.index: is cut off at byte"},
      {kIndex, flip, "variables.index: the block at byte 0 does not match its checksum"},
      {kIndex, grow, "is float32[127,2], but is said to take 16 bytes"},
      {kData, halve, "00001: is cut off at byte"},
      {kData, flip, "VARIABLE_VALUE', at byte 0, does not match its checksum"},
  };
  Open(2);
  for (const auto& c : cases) {
    const std::string whole = folder.Read(c.file);
    folder.Write(c.file, c.damage(whole));
    Reopen();
    EXPECT_TRUE(Failed(UG_DATA_LOSS, c.message));
    folder.Write(c.file, whole);
  }
  std::filesystem::remove(folder.Path(kData));
  Reopen();
  EXPECT_TRUE(Failed(UG_NOT_FOUND, "variables.data-00000-of-00001"));
  std::filesystem::remove(folder.Path(kIndex));
  Reopen();
  EXPECT_TRUE(Failed(UG_NOT_FOUND, "variables.index"));
}

TEST_F(SavedModelFiles, OfVersion1OpensWithNoCheckpointAndSaysWhatARunLacks) {
  Open(1);
  std::filesystem::remove(folder.Path(kIndex));
  Reopen().Run(ctx, {"x"}, {F32({1, 4}, {1, 1, 1, 1})}, {"y"});
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "variables.index does not exist"));
}

}  // namespace
}  // namespace ug::test
