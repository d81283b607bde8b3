// Runs `unigrad tune` on a dense layer, in the forms that models and data come in.

#include <filesystem>
#include <random>

#include "tests/support/stride.h"
#include "tests/tools/command_fixture.h"

namespace ug::test {
namespace {

constexpr int kRows = 21;

// y = activation(x * dense/kernel + dense/bias), for x of two columns.
struct Layer {
  int64_t rows = -1;
  int64_t outputs = 3;
  std::string activation;
  UG_DataType stored = UG_FLOAT32;
  UG_DataType input = UG_FLOAT32;
};

class Tune : public CommandTest {
 protected:
  Tune() {
    std::mt19937 generator(1);
    Values numbers(2 * kRows);
    Values classes(kRows);
    for (double& number : numbers) number = static_cast<double>(generator() % 9) - 4;
    for (int i = 0; i < kRows; ++i) classes[i] = numbers[2 * i] > 0 ? 2 : numbers[2 * i + 1] > 0;
    x = F32({kRows, 2}, numbers);
    labels = I64({kRows}, classes);
    one_hot = UG_OneHot(ctx, labels, 3, F32({}, {1}), F32({}, {0}), -1, status);
    Save("x.npy", x);
    Save("labels.npy", labels);
    Save("one_hot.npy", one_hot);
    SaveModel("m.pb", {});
  }

  UG_Tensor* Kernel(int64_t outputs = 3) {
    Values values = {0.5, -0.25, 0.125, 0.25, 0.75, -0.5};
    values.resize(2 * outputs);
    return F32({2, outputs}, values);
  }

  void SaveModel(const std::string& name, const Layer& layer) {
    UG_Context* graph = Own(UG_NewTracingContext("layer", nullptr, status));
    UG_Context* g = Own(UG_NewScope(graph, status));
    const auto weight = [&](const char* called, UG_Tensor* value) {
      const Owned<UG_Op> op(UG_NewOp("Const", status));
      UG_SetAttrTensor(op.get(), "value", UG_Cast(ctx, value, layer.stored, status), status);
      UG_SetOpName(op.get(), called, status);
      UG_Execute(g, op.get(), nullptr, 0, &value, 1, status);
      return UG_Cast(g, value, UG_FLOAT32, status);
    };
    const int64_t dims[] = {layer.rows, 2};
    UG_Tensor* y =
        UG_Cast(g, UG_AddParameter(g, "x", layer.input, dims, 2, status), UG_FLOAT32, status);
    if (layer.rows > 0) y = UG_Reshape(g, y, dims, 2, status);
    UG_Tensor* const input = y;
    y = UG_MatMul(g, y, weight("dense/kernel", Kernel(layer.outputs)), 0, 0, status);
    y = UG_AddV2(g, y, weight("dense/bias", F32({layer.outputs}, Values(layer.outputs))), status);
    const int64_t last = -1;
    if (layer.activation == "Softmax") y = UG_Softmax(g, y, status);
    if (layer.activation == "Sigmoid") y = UG_Sigmoid(g, y, status);
    if (layer.activation == "written out") {
      y = UG_Exp(g, y, status);
      y = UG_RealDiv(g, y, UG_Sum(g, y, &last, 1, 1, status), status);
    }
    if (layer.activation == "twice") {
      UG_Tensor* const both[] = {y, y};
      y = UG_Pack(g, both, 2, 2, status);
    }
    if (layer.activation == "two outputs") {
      const int64_t first = 0;
      UG_Tensor* const other = UG_MatMul(g, input, weight("spare", Kernel()), 0, 0, status);
      UG_NameTensor(g, UG_Sum(g, other, &first, 1, 0, status), "other", status);
      UG_NameTensor(g, UG_ArgMax(g, y, 1, UG_INT64, status), "class", status);
    }
    UG_NameTensor(g, y, "y", status);
    UG_Buffer* bytes = UG_ExportGraph(graph, 0, nullptr, status);
    UG_SaveBuffer(folder.Path(name).c_str(), bytes, status);
    UG_DeleteBuffer(bytes);
  }

  UG_Tensor* Weight(const std::string& file, const char* name = "dense/kernel") {
    UG_LoadedModel* model = UG_LoadModel(folder.Path(file).c_str(), nullptr, 0, status);
    UG_Tensor* weight = UG_GetModelWeight(ctx, model, name, status);
    UG_DeleteLoadedModel(model);
    return weight;
  }

  // The kernel after two short epochs.
  UG_Tensor* Tuned(const std::string& arguments) {
    Output("tune " + arguments + " --out t.pb --epochs 2 --batch-size 8 --optimizer sgd --lr 0.1");
    return Weight("t.pb");
  }

  const std::string data = " --feed x=x.npy --target labels.npy --loss cross-entropy";
  UG_Tensor* x;
  UG_Tensor* labels;
  UG_Tensor* one_hot;
};

TEST_F(Tune, AStepFollowsTheGradientOfEachLoss) {
  UG_Tensor* y = UG_MatMul(ctx, x, Kernel(), 0, 0, status);
  const auto minus_target = [&](UG_Tensor* t) { return UG_Sub(ctx, t, one_hot, status); };
  UG_Tensor* error = minus_target(y);
  // The slope by y, and how many terms a row's mean has.
  const std::tuple<std::string, UG_Tensor*, double> rows[] = {
      {"cross-entropy", minus_target(UG_Softmax(ctx, y, status)), 1},
      {"binary-cross-entropy", minus_target(UG_Sigmoid(ctx, y, status)), 3},
      {"mse", UG_AddV2(ctx, error, error, status), 3},
      {"mae", UG_Sign(ctx, error, status), 3},
      {"huber", UG_ClipByValue(ctx, error, F32({}, {-1}), F32({}, {1}), status), 3}};
  for (const auto& [loss, slope, terms] : rows) {
    Output(
        "tune m.pb --feed x=x.npy --target one_hot.npy --out t.pb --epochs 1 --held-back 0 "
        "--optimizer sgd --lr 1 --loss " +
        loss);
    UG_Tensor* step =
        UG_RealDiv(ctx, UG_MatMul(ctx, x, slope, 1, 0, status), F32({}, {kRows * terms}), status);
    EXPECT_TRUE(Near(Weight("t.pb"), UG_Sub(ctx, Kernel(), step, status))) << loss;
  }
}

TEST_F(Tune, LearnsAndReportsEachEpoch) {
  const std::string text =
      Output("tune m.pb" + data +
             " --out t.pb --epochs 60 --lr 0.2 --held-back 0.2 --schedule cosine --warmup 3");
  EXPECT_TRUE(
      text.starts_with("training 9 values of 2 weights by cross-entropy on 17 rows, with 4 held "
                       "back\nbefore: held-back loss "))
      << text;
  EXPECT_TRUE(Has(text, "\nepoch 60/60: loss 0.0"));
  EXPECT_TRUE(text.ends_with(" s\nsaved t.pb\n")) << text;
}

TEST_F(Tune, DataInAnyFormTrainsAlike) {
  UG_Tensor* expected = Tuned("m.pb" + data);
  const int64_t column[] = {kRows, 1};
  const int64_t with_channel[] = {kRows, 2, 1};
  Save("f64.npy", UG_Cast(ctx, x, UG_FLOAT64, status));
  Save("i8.npy", UG_Reshape(ctx, UG_Cast(ctx, x, UG_INT8, status), with_channel, 3, status));
  Save("column.npy", UG_Reshape(ctx, UG_Cast(ctx, labels, UG_FLOAT64, status), column, 2, status));
  Save("bools.npy", UG_Cast(ctx, one_hot, UG_BOOL, status));
  SaveNpz("both.npz", {{"x", "x.npy"}, {"y", "labels.npy"}});
  SaveNpz("a=b.npz", {{"classes", "labels.npy"}, {"x", "x.npy"}});
  for (const std::string form :
       {"--feed x=f64.npy --target column.npy", "--feed x=i8.npy --target bools.npy",
        "--feed x.npy --target y=one_hot.npy", "--feed both.npz --target both.npz",
        "--feed x=both.npz --target both.npz", "--feed a=b.npz --target a=b.npz:classes"}) {
    EXPECT_TRUE(Near(Tuned("m.pb --loss cross-entropy " + form), expected)) << form;
  }
}

TEST_F(Tune, ModelsInAnyFormTrainAlike) {
  UG_Tensor* expected = Tuned("m.pb" + data);
  for (const Layer& layer : {Layer{.rows = 1}, Layer{.rows = 5}, Layer{.activation = "Softmax"},
                             Layer{.rows = 1, .activation = "written out"},
                             Layer{.activation = "two outputs"}, Layer{.input = UG_INT32}}) {
    SaveModel("form.pb", layer);
    EXPECT_TRUE(Near(Tuned("form.pb --fetch y" + data), expected))
        << layer.rows << layer.activation;
  }
  EXPECT_TRUE(Near(Tuned("m.pb --mode eager" + data), expected));
}

TEST_F(Tune, TheClassesMayBeOnAxisOne) {
  UG_Tensor* expected = Tuned("m.pb" + data);
  SaveModel("twice.pb", {.activation = "twice"});
  Save("labels2.npy", UG_Pack(ctx, Tensors{labels, labels}.data(), 2, 1, status));
  Save("one_hot2.npy", UG_Pack(ctx, Tensors{one_hot, one_hot}.data(), 2, 2, status));
  const std::string run = "twice.pb --feed x=x.npy --loss cross-entropy --target ";
  EXPECT_TRUE(Near(Tuned(run + "labels2.npy"), expected));
  EXPECT_TRUE(Near(Tuned(run + "one_hot2.npy --class-axis 1"), expected));
  const std::string tune = "tune --out t.pb " + run;
  EXPECT_TRUE(Has(Output(tune + "labels2.npy"), "over the 3 classes of [n,3,2] on 19 rows"));
  EXPECT_TRUE(Has(Unigrad(tune + "one_hot2.npy").err, "on another axis, --class-axis"));
}

TEST_F(Tune, OneScoreIsForTwoClassesWithOrWithoutItsSigmoid) {
  Save("two.npy", UG_Greater(ctx, labels, I64({}, {1}), status));
  SaveModel("score.pb", {.outputs = 1});
  SaveModel("sigmoid.pb", {.outputs = 1, .activation = "Sigmoid"});
  const std::string two = " --feed x=x.npy --target two.npy --loss ";
  UG_Tensor* expected = Tuned("score.pb" + two + "binary-cross-entropy");
  EXPECT_TRUE(Near(Tuned("score.pb" + two + "cross-entropy"), expected));
  EXPECT_TRUE(Near(Tuned("sigmoid.pb" + two + "binary-cross-entropy"), expected));
}

TEST_F(Tune, AVectorOfTargetsDoesNotBroadcastAgainstAColumn) {
  SaveModel("score.pb", {.outputs = 1});
  const int64_t vector = kRows;
  Save("y.npy",
       UG_Reshape(ctx, UG_MatMul(ctx, x, F32({2, 1}, {2, -3}), 0, 0, status), &vector, 1, status));
  Output(
      "tune score.pb --feed x=x.npy --target y.npy --loss mse --out t.pb --epochs 100 "
      "--optimizer sgd --lr 0.05 --momentum 0.5 --clip 5");
  EXPECT_TRUE(Holds(Weight("t.pb"), {2, 1}, {2, -3}, 1e-3));
}

// Each step is less than half the gap between two float16s, and would be rounded away.
TEST_F(Tune, Float16WeightsTrainInFloat32AndAreSavedAsFloat16) {
  SaveModel("half.pb", {.stored = UG_FLOAT16});
  const std::string options = data + " --lr 2e-5 --epochs 300 --held-back 0 --out ";
  Output("tune half.pb" + options + "t16.pb");
  Output("tune m.pb" + options + "t32.pb");
  EXPECT_EQ(UG_TensorType(Weight("t16.pb")), UG_FLOAT16);
  EXPECT_TRUE(Near(UG_Cast(ctx, Weight("t16.pb"), UG_FLOAT32, status), Weight("t32.pb"), 5e-4));
  EXPECT_FALSE(Near(Kernel(), Weight("t32.pb"), 2e-3));
}

TEST_F(Tune, OnlyTheChosenWeightsThatTheOutputDependsOnChange) {
  SaveModel("two.pb", {.activation = "two outputs"});
  for (const std::string choice : {"--weights '*/b?as'", "--weights dense --freeze '*kernel'"}) {
    EXPECT_TRUE(Near(Tuned("m.pb " + choice + data), Kernel(), 0));
    EXPECT_FALSE(Holds(Weight("t.pb", "dense/bias"), {3}, {0, 0, 0}));
  }
  Tuned("two.pb --fetch y --weight-decay 1" + data);
  EXPECT_TRUE(Near(Weight("t.pb", "spare"), Kernel(), 0));
}

TEST_F(Tune, ASavedModelIsSavedAsOne) {
  Save("y.npy", UG_MatMul(ctx, x, F32({2, 2}, {0, 1, 2, 3}), 0, 0, status));
  const std::string run =
      "tune '" + FixturePath("saved_model_2") +
      "' --feed x=x.npy --target y.npy --loss mse --optimizer sgd --lr 0.1 --epochs 40 --out ";
  Output(run + "tuned/");
  EXPECT_TRUE(Holds(Weight("tuned", "w"), {2, 2}, {0, 1, 2, 3}, 1e-3));
  EXPECT_TRUE(Holds(Weight("tuned", "total"), {2}, {0, 0}));
  folder.Run("mkdir shared && cp -r '" + FixturePath("saved_model_1") + "' other");
  Output(run + "shared --checkpoint shared/state.safetensors");
  const Folder::Outcome refused = Unigrad(run + "other");
  EXPECT_TRUE(Has(refused.err, "other cannot be written: it holds another model"));
  EXPECT_EQ(refused.out, "");
  EXPECT_TRUE(Has(Unigrad("tune tuned --feed x=x.npy --target y.npy --loss mse --out again "
                          "--checkpoint tuned/variables/variables.index")
                      .err,
                  "it is a part of MODEL"));
}

TEST_F(Tune, AnOnnxFileIsSavedAsOne) {
  const Tensors weights = {Kernel(), F32({3}, {0, 0, 0})};
  UG_Function* layer = Function(1, [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    return Tensors{UG_AddV2(c, UG_MatMul(c, in[0], weights[0], 0, 0, s), weights[1], s)};
  });
  UG_Buffer* bytes = UG_ExportOnnx(layer, &x, 1, status);
  UG_SaveBuffer(folder.Path("m.onnx").c_str(), bytes, status);
  UG_DeleteBuffer(bytes);
  const std::string options = " --feed x.npy --target labels.npy --loss cross-entropy --lr 0.1";
  Output("tune m.pb --out t.pb" + options);
  Output("tune m.onnx --out t.onnx" + options);
  Output("run t.pb --feed x.npy --fetch y=expected.npy");
  Output("run t.onnx --feed x.npy --fetch output_0=y.npy");
  EXPECT_TRUE(Near(Load("y.npy"), Load("expected.npy")));
  EXPECT_EQ(folder.Read("t.onnx").size(), folder.Read("m.onnx").size());
}

TEST_F(Tune, LoraIsMergedAsAnUpdateOfItsRank) {
  const Values d =
      Read(UG_Sub(ctx, Tuned("m.pb --lora 1 --lora-alpha 2" + data), Kernel(), status)).values;
  EXPECT_GT(std::abs(d[0] * d[4]), 1e-5);
  EXPECT_NEAR(d[0] * d[4], d[1] * d[3], 1e-7);
  EXPECT_NEAR(d[0] * d[5], d[2] * d[3], 1e-7);
  EXPECT_TRUE(Holds(Weight("t.pb", "dense/bias"), {3}, {0, 0, 0}));
}

TEST_F(Tune, AResumedRunEndsAsAnUnbrokenOne) {
  for (const std::string how : {" --optimizer adamw", " --lora 2"}) {
    const std::string run = "tune m.pb --batch-size 4 --out t.pb --curve t.svg" + data + how;
    Output(run + " --epochs 3");
    const std::string unbroken = folder.Read("t.pb") + folder.Read("t.svg");
    Output(run + " --epochs 3 --seed 1");
    EXPECT_FALSE(unbroken.starts_with(folder.Read("t.pb")));
    Output(run + " --epochs 1 --checkpoint state");
    EXPECT_TRUE(
        Has(Output(run + " --epochs 3 --resume state"), "resuming after step 5\nepoch 2/3"));
    EXPECT_TRUE(folder.Read("t.pb") + folder.Read("t.svg") == unbroken);
    EXPECT_TRUE(Has(Unigrad(run + " --resume state --seed 1").err, "with --seed 0, not 1"));
  }
  // The products would be added twice.
  EXPECT_TRUE(Has(Unigrad("tune t.pb --batch-size 4 --lora 2 --out u.pb --resume state" + data).err,
                  "is from a run with weights of digest"));
}

TEST_F(Tune, AnInterruptLeavesACheckpointToGoOnFrom) {
  folder.Write("interrupt", R"(
    (while ! grep -qs 'epoch 1/' log && kill -0 $$; do sleep 0.01; done; kill -INT $$) &
    exec "$@" > log)");
  const std::string run = "tune m.pb --batch-size 2" + data;
  const Folder::Outcome outcome = Unigrad(run + " --epochs 10000000 --out t.pb", "sh interrupt");
  ASSERT_EQ(outcome.code, 130) << outcome.err;
  EXPECT_TRUE(Has(outcome.err, "to go on, add --resume t.pb.checkpoint"));
  EXPECT_FALSE(std::filesystem::exists(folder.Path("t.pb")));
  const int steps = std::stoi(outcome.err.substr(outcome.err.find("after ") + 6));
  const std::string longer = run + " --epochs " + std::to_string(steps / 10 + 2);
  Output(longer + " --out t.pb --resume t.pb.checkpoint");
  Output(longer + " --out unbroken.pb");
  EXPECT_TRUE(folder.Read("t.pb") == folder.Read("unbroken.pb"));
}

TEST_F(Tune, DataThatIsLargerThanMemoryStreams) {
  // All but the header is a hole in the file.
  folder.Write("wide.pbtxt", R"(
    node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: DT_FLOAT } } }
    node { name: 'w' op: 'Const' attr { key: 'value' value { tensor {
      dtype: DT_FLOAT tensor_shape { dim { size: 4096 } dim { size: 1 } } } } } }
    node { name: 'y' op: 'MatMul' input: 'x' input: 'w' })");
  const std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (16384, 4096)}";
  folder.Write("wide.npy",
               "\x93NUMPY\1" + std::string{0, static_cast<char>(header.size()), 0} + header);
  std::filesystem::resize_file(folder.Path("wide.npy"), 10 + header.size() + (256 << 20));
  Save("y.npy", F32({16384}, Values(16384, 1)));
  // A sanitizer reserves more than any limit.
  const char* const limit = kStride == 1 ? "ulimit -d 100000;" : "";
  EXPECT_TRUE(Has(Output("tune wide.pbtxt --feed x=wide.npy --target y.npy --loss mse --epochs 1 "
                         "--batch-size 64 --threads 1 --out t.pbtxt",
                         limit),
                  "epoch 1/1: loss 1, held-back loss 1,"));
}

TEST_F(Tune, NamesStayTextInTheCurve) {
  SaveModel("<a>&\1\xff.pb", {});
  Output("tune '<a>&\1\xff.pb' --out t.pb --curve t.svg" + data);
  EXPECT_TRUE(Has(folder.Read("t.svg"), ">&lt;a&gt;&amp;??.pb: cross-entropy of y</text>"));
}

TEST_F(Tune, AFailureNamesItsCauseAndOverwritesNothing) {
  const auto save_changed = [&](const char* name, UG_Tensor* tensor, int index, double value) {
    Array array = Read(tensor);
    array.dtype = UG_FLOAT64;
    array.values[index] = value;
    Save(name, Make(array));
  };
  save_changed("nan.npy", x, 15, NAN);
  save_changed("half.npy", x, 15, 0.5);
  save_changed("three.npy", labels, 20, 3);
  save_changed("fraction.npy", labels, 4, 0.5);
  save_changed("two_hot.npy", one_hot, 0, 0.5);
  Save("short.npy", I64({3}, {0, 1, 2}));
  SaveModel("two.pb", {.activation = "two outputs"});
  SaveModel("ints.pb", {.input = UG_INT32});
  SaveModel("one.pb", {.rows = 1});
  const std::string mse = " --feed x=x.npy --target one_hot.npy --loss mse";
  const std::string classes = " --loss cross-entropy --feed x=x.npy --target ";
  const std::tuple<std::string, int, const char*> rows[] = {
      {"m.pb --optimizer sgd --lr 1e30 --held-back 0" + mse, 1,
       "the loss is infinite after 1 step"},
      {"m.pb --optimizer sgd --lr 1e30 --held-back 0 --epochs 1" + mse, 1, "the loss is infinite"},
      {"m.pb --feed x=nan.npy --target one_hot.npy --loss mse", 1, "nan.npy has nan in row 7"},
      {"ints.pb --feed x=half.npy --target one_hot.npy --loss mse", 1, "0.5 in row 7, but int32"},
      {"m.pb" + classes + "three.npy", 1, "has 3 in row 20, but the model's classes are 0 to 2"},
      {"m.pb" + classes + "fraction.npy", 1, "fraction.npy has 0.5 in row 4"},
      {"m.pb" + classes + "two_hot.npy", 1, "has classes that add up to"},
      {"m.pb" + classes + "short.npy", 1, "x.npy has 21 rows, but short.npy has 3"},
      {"one.pb" + classes + "short.npy", 1, "x.npy has 21 rows, but short.npy has 3"},
      {"m.pb" + classes + "x.npy", 1, "'y' is [n,3], and x.npy is [n,2]"},
      {"m.pb --feed x=x.npy --target labels.npy --loss mse", 1, "mse needs them to have one shape"},
      {"m.pb --feed x=one_hot.npy --target labels.npy --loss mse", 1, "'x' is float32[?,2], but"},
      {"two.pb" + data, 1, "the outputs 'other', 'class', 'y'; choose the one to train with"},
      {"two.pb --fetch class" + data, 1, "only floats can be trained"},
      {"two.pb --fetch other" + data, 1, "does not have a row for each example"},
      {"two.pb --fetch y --weights spare" + data, 1, "no gradient flows from 'y' to 'spare'"},
      {"m.pb --weights dens" + data, 1, "those are 'dense/kernel', 'dense/bias'"},
      {"m.pb --weights dense/bias --lora 2" + data, 1, "none of the chosen weights is a matrix"},
      {"m.pb --held-back 0.99" + data, 1, "leaves none of the 21 rows"},
      {"m.pb --resume x.npy" + data, 1, "x.npy is not a checkpoint"},
      {"m.pb --held-back 10" + data, 2, "--held-back takes a share"},
      {"m.pb --lr nan" + data, 2, "--learning-rate takes a number"},
      {"m.pb --momentum 0.9" + data, 2, "--momentum needs --optimizer sgd"},
      {"m.pb --feed x=x.npy --target labels.npy --loss hinge", 2, "binary-cross-entropy,mse"},
  };
  for (const char* name : {"out", "curve", "state", ".out", ".err"}) folder.Write(name, "old");
  const std::vector<std::string> names = folder.Names();
  for (const auto& [arguments, code, part] : rows) {
    const Folder::Outcome outcome =
        Unigrad("tune " + arguments + " --out out --curve curve --checkpoint state");
    EXPECT_EQ(outcome.code, code) << arguments;
    EXPECT_TRUE(Has(outcome.err, part)) << arguments;
    EXPECT_EQ(folder.Read("out") + folder.Read("curve") + folder.Read("state"), "oldoldold");
  }
  EXPECT_EQ(folder.Names(), names);
}

TEST_F(Tune, AFileThatCannotBeWrittenIsFoundBeforeTraining) {
  const std::pair<const char*, const char*> rows[] = {
      {" --out absent/t.pb", "--out: absent/t.pb cannot be written: No such file"},
      {" --out .", "it is a folder"},
      {" --out ./x.npy", "--out and --feed are both ./x.npy"},
      {" --out t.pb --checkpoint m.pb", "--checkpoint and MODEL are both m.pb"},
      {" --out t.pb --curve x.npy/t.svg", "--curve: x.npy/t.svg cannot be written"}};
  for (const auto& [arguments, part] : rows) {
    const Folder::Outcome outcome = Unigrad("tune m.pb" + data + arguments);
    EXPECT_EQ(outcome.code, 1) << arguments;
    EXPECT_EQ(outcome.out, "") << arguments;
    EXPECT_TRUE(Has(outcome.err, part));
  }
}

#ifdef UNIGRAD_MPIEXEC

// The last batch has one row, so two ranks get none of it; and 3 does not divide the others.
TEST_F(Tune, RanksLearnTheWeightsOfOneProcess) {
  const std::string run = "m.pb --held-back 0.2 --threads 1 --clip 1" + data;
  UG_Tensor* alone = Tuned(run);
  std::filesystem::remove(folder.Path("t.pb"));
  const std::string text =
      Output("tune " + run + " --out t.pb --epochs 2 --batch-size 8 --optimizer sgd --lr 0.1",
             "'" UNIGRAD_MPIEXEC "' -n 3");
  EXPECT_TRUE(Has(text, ", on 3 ranks\n"));
  EXPECT_EQ(text.find("epoch 2/2"), text.rfind("epoch 2/2"));
  EXPECT_TRUE(Near(Weight("t.pb"), alone));
}

#endif  // UNIGRAD_MPIEXEC

}  // namespace
}  // namespace ug::test
