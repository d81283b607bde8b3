#include "tests/harness/loaded_model.h"
#include "tests/support/fixture.h"
#include "tests/support/folder.h"

namespace ug::test {
namespace {

using harness::LoadedModel;
using Names = LoadedModel::Names;

constexpr char kHead[] =
    "\xef\xbb\xbf# A comment.\r\n"
    "node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: DT_FLOAT } }\r\n"
    "\tattr { key: '_note' value { list { f: 1.5 } } } }\r\n"
    "node { name: 'w' op: 'Const'\tattr { key: 'value' value {\t";
constexpr char kValue[] =
    "tensor {\r\n dtype: DT_FLOAT tensor_shape { dim { size: 2 } } float_val: 2 }";
constexpr char kTail[] =
    " } } }\r\n"
    "node { name: 'axes' op: 'Const' attr { key: 'value' value { tensor {\r\n"
    "  dtype: DT_INT32 tensor_shape { dim { size: 1 } } } } } }\r\n"
    "node { name: 'product' op: 'Mul' input: ['x', 'w'] }\r\n"
    "node { name: 'y' op: 'Sum' input: ['product', 'axes'] }";

class GraphDefModel : public ModeTest {
 protected:
  UG_Tensor* Y(LoadedModel& of) { return of.Run(ctx, {"x"}, {F32({2}, {1, 10})}, {"y"})[0]; }

  const Folder folder;
  const std::string path = folder.Write("model.pbtxt", std::string(kHead) + kValue + kTail);
  LoadedModel model{path, status};
};
UG_TEST_IN_BOTH_MODES(GraphDefModel);

TEST_P(GraphDefModel, ListsWhatNothingReadsAsOutputs) {
  EXPECT_EQ(UG_ModelNumOutputs(model.get(), 0), 1);
  EXPECT_STREQ(UG_ModelOutputName(model.get(), 0, 0), "y");
  EXPECT_EQ(model.Weights(), Names({"w", "axes"}));
  EXPECT_EQ(model.Weights(/*only_trainable=*/true), Names({"w"}));
}

TEST_P(GraphDefModel, RunsWithTheLatestWeightsAndAFunctionWithThoseOfItsTime) {
  const Owned<UG_Function> before = model.Function({"x"}, {"y"});
  EXPECT_TRUE(Holds(Y(model), {}, {22}));
  for (const double w : {3, 4}) {
    UG_SetModelWeight(model.get(), "w", F32({2}, {w, 1}), status);
    EXPECT_TRUE(Holds(Y(model), {}, {w + 10}));
  }
  EXPECT_TRUE(Holds(Call(before.get(), {F32({2}, {1, 10})})[0], {}, {22}));
}

TEST_P(GraphDefModel, NamesWhatIsWrongWithANameOrAValue) {
  UG_SetModelWeight(model.get(), "w", F64({2}, {1, 2}), status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "'w' is float32[2], but the value is float64[2]"));
  UG_GetModelWeight(ctx, model.get(), "axis", status);
  EXPECT_TRUE(Failed(UG_NOT_FOUND, "no weight 'axis'; the nearest are 'axes'"));
  model.Function({"input"}, {"y"});
  EXPECT_TRUE(Failed(UG_NOT_FOUND, "The inputs of 'serving_default' are 'x'"));
}

TEST_P(GraphDefModel, SavesTextWithAllElseAsItWas) {
  UG_SetModelWeight(model.get(), "w", F32({2}, {0.1, 3}), status);
  UG_SaveModel(model.get(), path.c_str(), status);
  const std::string text = folder.Read("model.pbtxt");
  EXPECT_TRUE(text.starts_with(kHead) && text.ends_with(kTail)) << text;
  LoadedModel saved(path, status);
  EXPECT_TRUE(Holds(Y(saved), {}, {30.1}));
}

TEST_P(GraphDefModel, SavesABinaryFileWithFieldsThatItDoesNotKnow) {
  const std::string unknown = "\x2a\x05later";
  UG_Buffer* bytes =
      UG_ExportGraph(Own(UG_ModelGraph(model.get(), 0, nullptr, 0, status)), 0, nullptr, status);
  const std::string binary =
      folder.Write("model.pb", std::string(UG_BufferData(bytes), UG_BufferSize(bytes)) + unknown);
  UG_DeleteBuffer(bytes);
  const LoadedModel opened(binary, status);
  UG_SetModelWeight(opened.get(), "w", F32({2}, {5, 3}), status);
  UG_SaveModel(opened.get(), binary.c_str(), status);
  EXPECT_TRUE(folder.Read("model.pb").ends_with(unknown));
  LoadedModel saved(binary, status);
  EXPECT_TRUE(Holds(Y(saved), {}, {35}));
}

}  // namespace
}  // namespace ug::test
