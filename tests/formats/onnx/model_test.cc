// An ONNX file as a model: its names and weights, what it refuses, external data and saving.

#include <filesystem>

#include "tests/formats/onnx/fixture.h"
#include "tests/harness/graphs.h"

namespace ug::test {
namespace {

namespace fs = std::filesystem;

const std::string kScaling = "input x f32[2] 1,10 ; y = Mul x,w ; output y\n";

class OnnxModel : public OnnxTest {
 protected:
  UG_Tensor* Y(LoadedModel&& model) { return Y(model); }
  UG_Tensor* Y(LoadedModel& model) { return model.Run(ctx, {"x"}, {F32({2}, {1, 10})}, {"y"})[0]; }

  // Writes the floats 1, 2, 3 and 4.
  std::string WriteData(const std::string& name) {
    const float values[] = {1, 2, 3, 4};
    return folder.Write(name, std::string(reinterpret_cast<const char*>(values), sizeof values));
  }
};
UG_TEST_IN_BOTH_MODES(OnnxModel);

TEST_P(OnnxModel, HasEveryValueByItsName) {
  LoadedModel model = Open(
      "input in:0 f32[?=1,2] ; input /a/w f32[2] ; weight /a/w f32[2] 2,3 ; weight in f32[] 1\n"
      "onnx::Mul_1 = Mul in:0,/a/w ; left,right:1 = Split onnx::Mul_1 axis=1 num_outputs=2\n"
      "y = Add right:1,in ; output y ; output in:0");
  EXPECT_STREQ(UG_ModelFormat(model.get()), "ONNX");
  ASSERT_EQ(UG_ModelNumInputs(model.get(), 0), 1);
  EXPECT_EQ(UG_TensorDim(UG_ModelInputSpec(model.get(), 0, 0), 0), -1);
  EXPECT_EQ(UG_TensorDim(UG_ModelOutputSpec(model.get(), 0, 0), 1), 1);
  const Tensors out = model.Run(ctx, {"in:0"}, {F32({2, 2}, {1, 2, 3, 4})}, {"left", "y", "in:0"});
  EXPECT_TRUE(Holds(out[0], {2, 1}, {2, 6}));
  EXPECT_TRUE(Holds(out[1], {2, 1}, {7, 13}));
  EXPECT_TRUE(Holds(out[2], {2, 2}, {1, 2, 3, 4}));
  EXPECT_TRUE(Holds(model.Run(ctx, {"right:1"}, {F32({1, 1}, {5})}, {"y"})[0], {1, 1}, {6}));
}

const char kShapedByWeights[] =
    "input x f32[2] ; weight axes i64[1] 0 ; weight two i64[] 2 ; copy = Identity axes\n"
    "y = Unsqueeze x,copy ; shape = Shape y ; output y";

TEST_P(OnnxModel, FollowsAnAxisThatIsFedOrSet) {
  LoadedModel model = Open(kShapedByWeights);
  for (const char* name : {"axes", "copy"}) {
    EXPECT_TRUE(Holds(model.Run(ctx, {"x", name}, {F32({2}, {1, 2}), I64({1}, {1})}, {"shape"})[0],
                      {2}, {2, 1}));
  }
  EXPECT_TRUE(Holds(Y(model), {1, 2}, {1, 10}));
  UG_SetModelWeight(model.get(), "axes", I64({1}, {1}), status);
  EXPECT_TRUE(Holds(Y(model), {2, 1}, {1, 10}));
}

TEST_P(OnnxModel, AsAGraphRefusesAFeedThatARuleHasRead) {
  UG_Context* graph = Own(UG_ModelGraph(Open(kShapedByWeights).get(), 0, nullptr, 0, status));
  harness::RunGraph(ctx, graph, {"x", "axes"}, {F32({2}, {1, 2}), I64({1}, {1})}, {"y"}, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "'axes:0' cannot be fed"));
}

TEST_P(OnnxModel, TrainsNoStatisticsMasksOrSettings) {
  const LoadedModel model = Open(
      "input x f32[1,2,2] ; weight scale f32[2] ; weight zeros f32[2] 0,0 ; weight variance f32[2] "
      "1,2\n"
      "weight offset f32[2] 0,0 ; mean = Identity zeros\n"
      "a = BatchNormalization x,scale,offset,mean,variance\n"
      "weight causal f32[2,2] 1,0,1,1 ; weight additive f32[2,2] 0,-inf,0,0 ; weight flags "
      "f32[2,2]\n"
      "weight open f32[1,1,2] 0,0 ; weight fill f32[1] -5 ; weight bias f32[2] 0,1\n"
      "b = Mul a,causal ; keep = Cast flags to=9 ; c = Where keep,b,fill ; d = Sum "
      "c,additive,open,bias\n"
      "e = Softmax d ; weight zoom f32[3] 1,1,2 ; f = Resize e,_,zoom mode=\"linear\"\n"
      "weight exponent f32[1] 3 ; weight half f32[] 0.5 ; weight gain f32[1] 2 ; weight unused "
      "f32[2]\n"
      "g = Pow f,exponent ; h = Mul g,half ; i = Mul h,gain\n"
      "weight q i8[2,2] ; weight step f32[2] ; w = DequantizeLinear q,step ; j = MatMul w,i\n"
      "weight narrow f16[4] 1,2,3,4 ; wide = Cast narrow to=1 ; k = Add j,wide ; y = ArgMax k ; "
      "output y");
  EXPECT_EQ(model.Weights(/*only_trainable=*/true),
            Names({"scale", "offset", "bias", "gain", "narrow"}));
  EXPECT_EQ(model.Weights().size(), 18);
}

TEST_P(OnnxModel, TrainsNoConstantsThatAnExporterFolded) {
  const LoadedModel model = Open(
      "input x f32[1,2,2] ; input places i64[2,1] 0,1 ; weight frequencies f32[2] 1,0.1\n"
      "p = Cast places to=1 ; angles = Mul p,frequencies ; c = Cos angles ; a = Mul x,c\n"
      "weight features f32[2,2] ; b = MatMul a,features ; d = Sin b\n"
      "weight scale f32[1] 0.7 ; q = Mul d,scale ; scores = MatMul q,d ; e = Softmax scores\n"
      "weight groups i64[3] 1,1,4 ; weight ones f32[1] 1 ; weight zeros f32[1] 0\n"
      "f = Reshape e,groups ; g = InstanceNormalization f,ones,zeros\n"
      "weight gain f32[1] 1 ; weight shift f32[1] 0 ; y = InstanceNormalization g,gain,shift\n"
      "output y");
  EXPECT_EQ(model.Weights(/*only_trainable=*/true), Names({"features", "gain", "shift"}));
}

TEST_P(OnnxModel, AlignsCornersAsTheWriterOfTheFileMeans) {
  const std::string text =
      "input x f32[5] 0,1,2,3,4 ; weight half f32[1] 0.5\n"
      "y = Resize x,_,half mode=\"linear\" coordinate_transformation_mode=\"align_corners\"\n"
      "output y";
  EXPECT_TRUE(Holds(Evaluate(text), {2}, {0, 4 / 1.5}));
  const std::string producer_name = "\x12\x07pytorch";
  LoadedModel model(folder.Write("torch.onnx", OnnxText(text).bytes + producer_name), status);
  EXPECT_TRUE(Holds(model.Run(ctx, {"x"}, {F32({5}, {0, 1, 2, 3, 4})}, {"y"})[0], {2}, {0, 4}));
}

TEST_P(OnnxModel, NamesAllThatIsUnsupportedInOneMessage) {
  LoadedModel model = Open(
      "opset 22 ; opset 1 com.example ; input x f32[2] ; weight packed t22[2] 1\n"
      "a = com.example.Magic x ; b = com.example.Magic a ; c = Cast b to=17 ; d = Identity packed\n"
      "e = StringSplit d ; y = Sum a,c,e ; z = Neg a ; output y");
  Y(model);
  const std::string message = UG_GetMessage(status);
  for (const char* part : {"com.example.Magic (node 'a' and 1 more", "float8e4m3fn", "int4"})
    EXPECT_NE(message.find(part), std::string::npos) << message;
  EXPECT_TRUE(Failed(UG_UNIMPLEMENTED, "StringSplit"));
  EXPECT_TRUE(Holds(model.Run(ctx, {"a"}, {F32({1}, {2})}, {"z"})[0], {1}, {-2}));
  Evaluate("opset 28 ; input x f32[] ; y = Neg x ; output y");
  EXPECT_TRUE(Failed(UG_UNIMPLEMENTED, "opset for it is 28"));
}

TEST_P(OnnxModel, SaysWhereAFileIsCutOff) {
  const std::string bytes = OnnxText("weight w f32[200] ; y = Neg w ; output y").bytes;
  const LoadedModel refused(folder.Write("cut.onnx", bytes.substr(0, 400)), status);
  EXPECT_TRUE(Failed(UG_DATA_LOSS, "cut.onnx: is cut off at byte 400, in the initializer 'w'"));
  for (size_t size = bytes.size() - 40; size < bytes.size(); ++size) {
    const LoadedModel refused(folder.Write("cut.onnx", bytes.substr(0, size)), status);
    EXPECT_TRUE(Failed(UG_DATA_LOSS, "cut off at byte " + std::to_string(size)));
  }
}

TEST_P(OnnxModel, RefusesAMalformedFile) {
  WriteData("data");
  fs::create_directory(folder.Path("inner"));
  fs::create_symlink("../data", folder.Path("inner/link"));
  WriteData("inner/data");
  std::string doubling = "function f.F0 a b body={ b = Neg a t=f32[4000]: }\nw = f.F40 x\n";
  for (int i = 0; i < 40; ++i) {
    const std::string call = " = f.F" + std::to_string(i);
    doubling.append("function f.F").append(std::to_string(i + 1)).append(" a b body={ c");
    doubling.append(call)
        .append(" a ; b")
        .append(call)
        .append(" c s=\"")
        .append(60000, 's')
        .append("\" }\n");
  }
  const struct {
    std::string text;
    UG_Code code;
    const char* message;
  } faults[] = {
      {"", UG_INVALID_ARGUMENT, "node 'y': its input 'w' is no input, initializer or output"},
      {"w = Neg y", UG_INVALID_ARGUMENT, "is in a cycle"},
      {"w = Neg x ; w = Abs x", UG_INVALID_ARGUMENT, "'w' is defined twice"},
      {"function f.F a b body={ b = f.F a } ; w = f.F x", UG_INVALID_ARGUMENT, "calls itself"},
      {doubling, UG_INVALID_ARGUMENT, "functions expand to over 500000 nodes"},
      {"weight w f32[1000000000000] 1", UG_DATA_LOSS, "tensor 'w': it is float32[1000000000000]"},
      {"weight w i64[3] 1,2", UG_DATA_LOSS, "takes 3 numbers, but it has 2"},
      {"weight w f32[-2] 1,2", UG_INVALID_ARGUMENT, "negative size"},
      {"sparse w f32[2] 2 1", UG_INVALID_ARGUMENT, "index 2 is outside"},
      {"sparse w f32[100000000000] 2 1", UG_INVALID_ARGUMENT, "2 GiB in all"},
      {"external w f32[2] lost", UG_NOT_FOUND, "tensor 'w': its external data, 'lost'"},
      {"external w f32[2] ../data", UG_INVALID_ARGUMENT, "must be a path within"},
      {"external w f32[2] " + folder.Path("inner/data"), UG_INVALID_ARGUMENT,
       "must be a path within"},
      {"external w f32[2] link", UG_INVALID_ARGUMENT, "leads out of the model's folder"},
      {"external w f32[2] .", UG_INVALID_ARGUMENT, "is not a regular file"},
      {"external w f32[2] data 12", UG_DATA_LOSS, "is cut off at byte 16"},
      {"external w f32[1000000000000] data", UG_DATA_LOSS, "is cut off at byte 16"},
      {"external w f32[2] data 0 4", UG_DATA_LOSS, "has the length 4"},
      {"external w f32[2] data -1", UG_INVALID_ARGUMENT, "is not a count of bytes"},
      {"external w f32[2] data ; external v f32[3] data 4", UG_DATA_LOSS, "overlap"}};
  for (const auto& fault : faults) {
    const LoadedModel refused(Write(kScaling + fault.text, "inner/model.onnx"), status);
    EXPECT_TRUE(Failed(fault.code, fault.message));
  }
}

TEST_P(OnnxModel, ReadsDataThatIsLinkedToBesideTheModelItself) {
  fs::create_directory(folder.Path("blobs"));
  fs::create_directory(folder.Path("snapshot"));
  fs::create_symlink(WriteData("blobs/1"), folder.Path("snapshot/data"));
  fs::create_symlink(Write(kScaling + "external w f32[2] data 8", "blobs/2"),
                     folder.Path("snapshot/m"));
  EXPECT_TRUE(Holds(Y({folder.Path("snapshot/m"), status}), {2}, {3, 40}));
}

TEST_P(OnnxModel, SavesThroughALinkWithTheDataBesideTheFileItself) {
  WriteData("data");
  const std::string real = Write(kScaling + "external w f32[2] data 8", "model.onnx");
  const std::string link = folder.Path("links/latest.onnx");
  fs::create_directory(folder.Path("links"));
  fs::create_symlink(real, link);
  const LoadedModel model(real, status);
  UG_SetModelWeight(model.get(), "w", F32({2}, {5, 6}), status);
  UG_SaveModel(model.get(), link.c_str(), status);
  for (const std::string& path : {real, link}) EXPECT_TRUE(Holds(Y({path, status}), {2}, {5, 60}));
}

TEST_P(OnnxModel, SavesAllThatItDoesNotKnow) {
  const std::string metadata = "\x72\x06\x0a\x01k\x12\x01v";
  const std::string path = folder.Write(
      "model.onnx",
      OnnxText(kScaling + "weight w f32[2] 2,3 ; weight n i64[1] 7 ; weight packed t22[2] 99\n"
                          "sparse s f64[3] 1 5 ; sparse t f64[3] 2 6")
              .bytes +
          metadata);
  const LoadedModel model(path, status);
  UG_SaveModel(model.get(), folder.Path("copy").c_str(), status);
  EXPECT_EQ(folder.Read("copy").size(), folder.Read("model.onnx").size());

  UG_SetModelWeight(model.get(), "w", F32({2}, {4, 5}), status);
  UG_SetModelWeight(model.get(), "n", I64({1}, {8}), status);
  UG_SetModelWeight(model.get(), "s", F64({3}, {1, 2, 3}), status);
  UG_SaveModel(model.get(), path.c_str(), status);
  EXPECT_TRUE(folder.Read("model.onnx").ends_with(metadata));
  LoadedModel saved(path, status);
  EXPECT_TRUE(Holds(Y(saved), {2}, {4, 50}));
  const Tensors others = saved.Run(ctx, {}, {}, {"n", "s", "t"});
  EXPECT_TRUE(Holds(others[0], {1}, {8}));
  EXPECT_TRUE(Holds(others[1], {3}, {1, 2, 3}));
  EXPECT_TRUE(Holds(others[2], {3}, {0, 0, 6}));
}

TEST_P(OnnxModel, SavesExternalDataWithoutHarmToAnotherModel) {
  const std::string text =
      kScaling + "external w f32[2] model.onnx.data ; external packed t22[16] model.onnx.data 8 8";
  WriteData("model.onnx.data");
  const std::string backup = Write(text, "backup.onnx"), path = Write(text);
  const LoadedModel model(path, status);
  const auto save = [&](double w, const std::string& to) {
    UG_SetModelWeight(model.get(), "w", F32({2}, {w, w}), status);
    UG_SaveModel(model.get(), to.c_str(), status);
    EXPECT_TRUE(Holds(Y({to, status}), {2}, {w, 10 * w}));
  };
  save(5, folder.Path("other.onnx"));
  EXPECT_EQ(folder.Read("other.onnx.data").substr(64), folder.Read("model.onnx.data").substr(8));
  save(6, path);
  EXPECT_TRUE(Holds(Y({backup, status}), {2}, {1, 20}));
  // Data that no model needs any more goes.
  save(7, path);
  const Names kept = {"backup.onnx",     "model.onnx", "model.onnx.2.data",
                      "model.onnx.data", "other.onnx", "other.onnx.data"};
  EXPECT_EQ(folder.Names(), kept);

  fs::create_directory(folder.Path("taken"));
  UG_SaveModel(model.get(), folder.Path("taken").c_str(), status);
  EXPECT_NE(UG_GetCode(status), UG_OK);
  UG_ResetStatus(status);
  EXPECT_EQ(folder.Names().size(), kept.size() + 1);
}

}  // namespace
}  // namespace ug::test
