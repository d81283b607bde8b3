// Runs the `unigrad` command on small text graphs.

#include "tests/support/plugins.h"
#include "tests/tools/command_fixture.h"

namespace ug::test {
namespace {

std::string Node(const std::string& name, const std::string& op,
                 const std::vector<std::string>& inputs, const std::string& attributes = "") {
  std::string text = "node { name: '" + name + "' op: '" + op + "'";
  for (const std::string& input : inputs) text += " input: '" + input + "'";
  return text + " attr { key: '" + (inputs.empty() ? "dtype" : "T") +
         "' value { type: DT_FLOAT } } " + attributes + " }\n";
}

// hidden = x * w, square = hidden^2, y = square + hidden. `stopped` is x^2 with a wrong gradient.
const std::string kGraph =
    Node("x", "Placeholder", {}, "attr { key: 'shape' value { shape { dim { size: -1 } } } }") +
    Node(
        "w", "Const", {},
        "attr { key: 'value' value { tensor { dtype: DT_FLOAT tensor_shape {} float_val: 3 } } }") +
    Node("hidden", "Mul", {"x", "w"}) + Node("square", "Square", {"hidden"}) +
    Node("y", "AddV2", {"square", "hidden"}) + Node("held", "StopGradient", {"x"}) +
    Node("stopped", "Mul", {"x", "held"}) + Node("odd", "Unheard", {"y"}) +
    Node("after", "Neg", {"odd"});

class Command : public CommandTest {
 protected:
  Command() {
    folder.Write("g.pbtxt", kGraph);
    Save("x.npy", F32({2}, {1, 2}));
    Save("seed.npy", F32({2}, {10, 0}));
  }
};

TEST_F(Command, TellsItsUsageAndVersion) {
  EXPECT_TRUE(Has(Output("--help"), "  grad "));
  EXPECT_TRUE(Has(Output("run --help"), "--fetch NAME[=OUT.npy]"));
  EXPECT_TRUE(Has(Output("help"), "--profile TRACE.json"));
  EXPECT_EQ(Output("--version"), "unigrad " + std::string(UG_Version()) + "\n");
}

TEST_F(Command, InspectListsInputsOutputsOpsAndWhatIsUnsupported) {
  const std::string text = Output("inspect g.pbtxt");
  EXPECT_TRUE(Has(text, "inputs:\n  x  float32[?]\noutputs:\n  stopped  float32[?]\n  after  "));
  EXPECT_TRUE(Has(text, "  Mul           2\n"));
  EXPECT_TRUE(Has(text, "unsupported:\n  odd  Unheard: "));
}

TEST_F(Command, InspectNamesTheConstantsThatCanBeTrained) {
  EXPECT_TRUE(Has(Output("inspect '" + FixturePath("v1.pb") + "'"),
                  "weights:\n  Const_1  float32[2,2]\nops"));
}

TEST_F(Command, InspectCountsTheOpsInsideLoops) {
  const std::string text = Output("inspect '" + FixturePath("v1.pb") + "'");
  const size_t inner = text.find("ops inside loops and branches (");
  ASSERT_NE(inner, std::string::npos) << text;
  EXPECT_TRUE(Has(text.substr(inner), "  Less "));
  EXPECT_FALSE(Has(text.substr(inner), "MatMul"));
}

TEST_F(Command, InspectMarksAnInputThatNothingReads) {
  folder.Write("idle.pbtxt", Node("x", "Placeholder", {}));
  EXPECT_TRUE(Has(Output("inspect idle.pbtxt"), "  x  float32[*], unused\n"));
}

// In both, y is x times [[1, 2], [3, 4]], doubled three times by a loop.
TEST_F(Command, TheGraphsThatTheFirstReleaseExportedRun) {
  Save("row.npy", F32({1, 2}, {1, 10}));
  for (const char* name : {"v1.pb", "v1.pbtxt"}) {
    const std::string graph = " '" + FixturePath(name) + "' --feed x=row.npy ";
    EXPECT_EQ(Output("run" + graph + "--fetch y"), "y = float32[1,2]\n[[248, 336]]\n");
    EXPECT_EQ(Output("grad" + graph + "--of y --wrt x"), "x = float32[1,2]\n[[24, 56]]\n");
  }
}

TEST_F(Command, ExportsStableHloWithoutAPlugin) {
  const std::string start = "UNIGRAD_PJRT_PLUGIN= '" UNIGRAD_COMMAND "' ";
  const std::string graph = " g.pbtxt --feed x=x.npy ";
  const Folder::Outcome value = folder.Run(start + "export" + graph + "--fetch y");
  EXPECT_EQ(value.code, 0) << value.err;
  EXPECT_TRUE(Has(value.out, "stablehlo.multiply"));
  // The weight is a parameter, and its gradient comes before the value.
  EXPECT_TRUE(Has(folder.Run(start + "export" + graph + "--of y --wrt w").out,
                  "tensor<f32>) -> (tensor<f32>, tensor<2xf32>)"));
  EXPECT_EQ(folder.Run(start + "devices").out, "/cpu:0\thost\n");
  const Folder::Outcome run = folder.Run(start + "run" + graph + "--fetch y --mode mlir");
  EXPECT_EQ(run.code, 1);
  EXPECT_TRUE(Has(run.err, "UNIGRAD_PJRT_PLUGIN"));
}

TEST_F(Command, ExportsOnnxThatItRuns) {
  EXPECT_EQ(Unigrad("export g.pbtxt --feed x=x.npy --fetch y --onnx y.onnx").code, 0);
  EXPECT_EQ(Unigrad("run g.pbtxt --feed x=x.npy --fetch y=before.npy").code, 0);
  EXPECT_EQ(Unigrad("run y.onnx --feed input_0=x.npy --fetch output_0=after.npy").code, 0);
  EXPECT_EQ(folder.Read("after.npy"), folder.Read("before.npy"));
}

TEST_F(Command, RefusesWrongModesDevicesAndExports) {
  const std::tuple<const char*, int, const char*> rows[] = {
      {"run g.pbtxt --feed x=x.npy --fetch y --mode lazy", 1, "lazy"},
      {"run g.pbtxt --feed x=x.npy --fetch y --device abacus", 1, "abacus"},
      {"export g.pbtxt --feed x=x.npy --fetch after", 1, "Unheard"},
      {"export g.pbtxt --fetch y --of y --wrt x", 2, "export takes either"},
      {"devices g.pbtxt", 2, "takes no arguments"},
  };
  for (const auto& [arguments, code, part] : rows) {
    const Folder::Outcome outcome = Unigrad(arguments);
    EXPECT_EQ(outcome.code, code) << arguments;
    EXPECT_EQ(outcome.out, "") << arguments;
    EXPECT_TRUE(Has(outcome.err, part));
  }
}

TEST_F(Command, RunsOnAPlugin) {
  if (!FindPjrtPlugin()) GTEST_SKIP() << "no PJRT plug-in";
  EXPECT_TRUE(Has(Unigrad("devices").out, "/cpu:0\thost\n/"));
  for (const std::string where : {"--mode mlir", "--device /xla:0"}) {
    const std::string graph = " g.pbtxt --feed x=x.npy " + where;
    EXPECT_EQ(Unigrad("run" + graph + " --fetch y").out, "y = float32[2] [12, 42]\n");
    EXPECT_EQ(Unigrad("grad" + graph + " --of y --wrt x").out, "x = float32[2] [21, 39]\n");
    const Folder::Outcome check = Unigrad("check" + graph + " --of y --wrt w");
    EXPECT_EQ(check.code, 0) << check.err;
    const Folder::Outcome bench =
        Unigrad("bench" + graph + " --fetch y --seconds 0 --plan --profile trace.json");
    EXPECT_EQ(bench.code, 0) << bench.err;
    EXPECT_TRUE(Has(bench.err, "calls run on /"));
  }
}

TEST_F(Command, NamesStayTextInADrawing) {
  folder.Write("odd.pbtxt", Node("x", "Placeholder", {}) + Node("y", R"(a"];\\N&lt;)", {"x"}));
  EXPECT_EQ(Output("inspect odd.pbtxt --dot"), R"(digraph {
  node [shape=box];
  n0 [label="x\nPlaceholder", shape=ellipse];
  n1 [label="y\na\"];\\N&amp;lt;", color=red];
  n0 -> n1 [label="float32[*]"];
}
)");
}

TEST_F(Command, ControlCharactersInANameReachNoTerminal) {
  folder.Write("odd.pbtxt", Node(R"(a\033\t\nb)", "Unheard", {}));
  const std::string text = Output("inspect odd.pbtxt");
  EXPECT_TRUE(Has(text, "  Unheard  1\nunsupported:\n  a???b  Unheard: "));
  EXPECT_TRUE(Has(Unigrad("run odd.pbtxt --fetch ab").err, "the nearest are 'a???b'\n"));
}

TEST_F(Command, RunSavesOrPrintsEachFetch) {
  EXPECT_EQ(Output("run g.pbtxt --feed x:0=x.npy --fetch y=y.npy --fetch hidden --threads 1"),
            "hidden = float32[2] [3, 6]\n");
  EXPECT_TRUE(Holds(Load("y.npy"), {2}, {12, 42}));
}

TEST_F(Command, RunFetchesTheOutputsByDefaultInTheirOwnDtypes) {
  folder.Write("half.pbtxt", Node("x", "Placeholder", {}) + Node("minus", "Neg", {"x"}) + R"(
      node { name: 'w' op: 'Const' attr { key: 'value' value { tensor {
        dtype: DT_HALF tensor_shape { dim { size: 1 } } half_val: 15360 } } } }
      node { name: 'same' op: 'Identity' input: 'w' })");
  EXPECT_EQ(Output("run half.pbtxt --feed x.npy"),
            "minus = float32[2] [-1, -2]\nsame = float16[1] [1]\n");
}

TEST_F(Command, ASavedModelGoesByTheKeysOfASignatureAndByItsVariables) {
  const std::string model = " '" + FixturePath("saved_model_2") + "' ";
  Save("row.npy", F32({1, 2}, {1, 10}));
  Save("five.npy", I64({}, {5}));
  EXPECT_EQ(Output("run" + model + "--feed x=row.npy --tags serve"),
            "y = float32[1,2]\n[[31, 42]]\n");
  EXPECT_EQ(Output("run" + model + "--signature count --feed x=five.npy"),
            "after = int64[] 5\nbefore = int64[] 0\n");
  EXPECT_EQ(Output("grad" + model + "--feed x=row.npy --of y --wrt x w"),
            "x = float32[1,2]\n[[3, 7]]\nw = float32[2,2]\n[[1, 1],\n [10, 10]]\n");
  Save("pair.npy", F32({2}, {1, 10}));
  EXPECT_EQ(Output("grad" + model + "--signature shadow --feed x=pair.npy --of y --wrt w"),
            "w = float32[2,2]\n[[1, 10],\n [0, 0]]\n");
  EXPECT_TRUE(Has(Output("check" + model + "--feed x=row.npy --of y --wrt w"), "w: passed"));
  EXPECT_TRUE(Has(Unigrad("run" + model + "--fetch z").err, "inputs 'x' and the outputs 'y'"));
  EXPECT_TRUE(Has(Unigrad("run" + model + "--tags serve,gpu").err, "gpu"));
}

TEST_F(Command, InspectListsTheSignaturesAndTheCheckpointOfASavedModel) {
  const std::string inspect = "inspect '" + FixturePath("saved_model_2");
  const std::string text = Output(inspect + "'");
  EXPECT_TRUE(Has(text, "signature count\ninputs:\n  x  int64[], the tensor count_x:0\n"));
  EXPECT_TRUE(Has(text, "Placeholder: unigrad has no dtype DT_STRING"));
  EXPECT_TRUE(Has(text, "  total  float32[2], not trainable\n  w      float32[2,2]\n"));
  EXPECT_FALSE(Has(Output(inspect + "' --signature find"), "signature count"));
  for (const char* place : {"/variables'", "/variables/variables'"}) {
    EXPECT_TRUE(Has(Output(inspect + place), "  w/.ATTRIBUTES/VARIABLE_VALUE "));
  }
}

TEST_F(Command, FeedsComeFromNpzFiles) {
  SaveNpz("one.npz", {{"any", "x.npy"}});
  SaveNpz("named.npz", {{"other:0", "seed.npy"}, {"x", "x.npy"}});
  SaveNpz("all.npz", {{"x", "x.npy"}, {"square", "seed.npy"}});
  const std::pair<std::string, std::string> rows[] = {{"x=one.npz", "[12, 42]"},
                                                      {"x=named.npz", "[12, 42]"},
                                                      {"x=named.npz:other:0", "[930, 0]"},
                                                      {"all.npz", "[13, 6]"}};
  for (const auto& [feed, y] : rows) {
    EXPECT_EQ(Output("run g.pbtxt --fetch y --feed " + feed), "y = float32[2] " + y + "\n");
  }
  EXPECT_EQ(Output("grad g.pbtxt --feed x=named.npz --of y --seed all.npz:square --wrt x"),
            "x = float32[2] [210, 0]\n");
}

TEST_F(Command, AnArrayNamedLikeTheResultIsNotFedInItsPlace) {
  SaveNpz("data.npz", {{"x", "x.npy"}, {"y", "seed.npy"}});
  const Folder::Outcome outcome = Unigrad("run g.pbtxt --feed data.npz --fetch y");
  EXPECT_EQ(outcome.out, "y = float32[2] [12, 42]\n");
  EXPECT_TRUE(Has(outcome.err, "warning: data.npz also has 'y'"));
}

TEST_F(Command, InspectListsTheTensorsOfAFile) {
  EXPECT_TRUE(Has(Output("inspect '" + FixturePath("savez.npz") + "'"),
                  "  empty       float32[0,2]\n  arr_0       float64[]\nunsupported:\n  words "));
  const char* const word = "word";
  UG_Tensor* const tensor = I64({1}, {7});
  UG_SaveTensors(folder.Path("saved").c_str(), &word, &tensor, 1, &word, &word, 1, status);
  EXPECT_EQ(Output("inspect saved"), "tensors:\n  word  int64[1]\nmetadata:\n  word  word\n");
}

TEST_F(Command, OptionsComeInAnyOrderAndSpelling) {
  for (const char* arguments :
       {"run g.pbtxt --feed x=x.npy square=seed.npy --fetch y w",
        "run --fetch y --feed=x=x.npy g.pbtxt --fetch=w --feed square=seed.npy",
        "--threads 2 run g.pbtxt --fetch y w --feed square=seed.npy x=x.npy"}) {
    EXPECT_EQ(Output(arguments), "y = float32[2] [13, 6]\nw = float32[] 3\n");
  }
}

TEST_F(Command, FeedingTheOutputOfAnUnsupportedOpAvoidsIt) {
  EXPECT_EQ(Output("run g.pbtxt --feed odd=x.npy --fetch after"), "after = float32[2] [-1, -2]\n");
}

TEST_F(Command, GradIsByFeedsConstantsAndInnerTensorsAtOnce) {
  Output("grad g.pbtxt --feed x=x.npy --of y --wrt square=s x=dx w=dw hidden=dh y=dy hidden:0=dh2");
  EXPECT_TRUE(Holds(Load("s"), {2}, {1, 1}));
  EXPECT_TRUE(Holds(Load("dy"), {2}, {1, 1}));
  EXPECT_TRUE(Holds(Load("dh"), {2}, {7, 13}));
  EXPECT_TRUE(Holds(Load("dh2"), {2}, {7, 13}));
  EXPECT_TRUE(Holds(Load("dx"), {2}, {21, 39}));
  EXPECT_TRUE(Holds(Load("dw"), {}, {33}));
}

TEST_F(Command, GradDrawsARandomOpOnceWhateverItIsBy) {
  folder.Write("noisy.pbtxt", Node("x", "Placeholder", {}) + Node("size", "Shape", {"x"}) +
                                  Node("r", "RandomStandardNormal", {"size"}) +
                                  Node("noisy", "Mul", {"x", "r"}) +
                                  Node("y", "RealDiv", {"noisy", "r"}));
  Output("grad noisy.pbtxt --feed x=x.npy --of y --wrt x=dx noisy=dn r=dr");
  EXPECT_TRUE(Holds(Load("dx"), {2}, {1, 1}));
}

TEST_F(Command, GradTakesASeedAndStopsAtAFedTensor) {
  EXPECT_EQ(Output("grad g.pbtxt --feed x=x.npy --of y --seed seed.npy --wrt x"),
            "x = float32[2] [210, 0]\n");
  EXPECT_EQ(Output("grad g.pbtxt --feed x=x.npy square=x.npy --of y --wrt x"),
            "x = float32[2] [3, 3]\n");
}

TEST_F(Command, AnUnconnectedGradientIsZerosWithAWarning) {
  const Folder::Outcome outcome = Unigrad("grad g.pbtxt --feed x=x.npy --of hidden --wrt square");
  EXPECT_EQ(outcome.code, 0);
  EXPECT_EQ(outcome.out, "square = float32[2] [0, 0]\n");
  EXPECT_TRUE(Has(outcome.err, "warning: no gradient flows from 'hidden' to 'square'"));
}

TEST_F(Command, CheckPassesRightGradientsAndFailsWrongOnes) {
  const std::string text = Output("check g.pbtxt --feed x=x.npy --of y --wrt x w hidden");
  for (const char* line : {"x: passed", "w: passed", "hidden: passed"})
    EXPECT_TRUE(Has(text, line));
  const Folder::Outcome outcome = Unigrad("check g.pbtxt --feed x=x.npy --of stopped --wrt x");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_TRUE(Has(outcome.out, "x: FAILED"));
}

TEST_F(Command, BenchPrintsOneLineAndSavesAProfile) {
  const std::string bench = "bench g.pbtxt --seconds 0 --feed x=x.npy ";
  EXPECT_TRUE(Has(Output(bench + "--fetch y"), " us a call, the median of 5 "));
  const std::string line = Output(bench + "--of y --wrt x w --json --profile trace.json");
  ASSERT_TRUE(line.starts_with("{\"us\": ")) << line;
  EXPECT_GT(std::stod(line.substr(7)), 0);
  EXPECT_EQ(line.find('\n'), line.size() - 1);
  EXPECT_TRUE(Has(folder.Read("trace.json"), "\"square\""));
  EXPECT_TRUE(Has(Unigrad(bench + "--fetch y --plan").err, "plan run: 1 instructions"));
}

TEST_F(Command, ErrorsGoToStderrWithANonZeroExit) {
  Save("doubles.npy", F64({2}, {1, 2}));
  Save("matrix.npy", F32({1, 2}, {1, 2}));
  Save("three.npy", F32({3}, {1, 2, 3}));
  SaveNpz("ab.npz", {{"a", "x.npy"}, {"b", "x.npy"}});
  folder.Write("cut.npz", folder.Read("ab.npz").substr(0, 100));
  const struct {
    const char* arguments;
    int code;
    const char* message;
  } rows[] = {
      {"", 2, "a command is needed"},
      {"rnu g.pbtxt", 2, "there is no command 'rnu'"},
      {"inspect", 2, "MODEL is required"},
      {"inspect g.pbtxt x.npy", 2, "'x.npy' follows the MODEL"},
      {"run g.pbtxt --feed x=x.npy", 1, "Unheard (node 'odd'"},
      {"run g.pbtxt --signature other", 1, "it has 'serving_default'; choose one with --signature"},
      {"run g.pbtxt --tags serve,gpu", 1, "only a SavedModel has tags"},
      {"run g.pbtxt --fetch y --feed x=ab.npz", 1,
       "ab.npz has no array called 'x'; it has 'a', 'b'"},
      {"run g.pbtxt --fetch y --feed x=ab.npz:c", 1, "ab.npz: has no tensor 'c'"},
      {"run g.pbtxt --fetch y --feed ab.npz", 1, "no array of ab.npz is named like an input"},
      {"inspect cut.npz", 1, "cut.npz: is cut off"},
      {"run g.pbtxt --fetch", 2, "--fetch: 1 required"},
      {"run g.pbtxt --fetch y --wrt x", 2, "run has no option --wrt"},
      {"run g.pbtxt --fetch y --feed x", 2, "--feed takes NAME=FILE.npy, not 'x'"},
      {"run g.pbtxt --fetch y=a w=a", 2, "two tensors would be saved as a"},
      {"run g.pbtxt --fetch y --threads -1", 2, "--threads takes a number"},
      {"grad g.pbtxt --of y", 2, "grad needs --of and --wrt"},
      {"grad g.pbtxt --of y --of x --wrt x", 2, "--of: At Most 1"},
      {"grad g.pbtxt --of y --wrt x --seed ''", 2, "--seed: needs a value"},
      {"run g.pbtxt --fetch --feed x=x.npy", 2, "--fetch: needs a value"},
      {"check g.pbtxt --of y --wrt x=dx", 2, "--wrt takes a NAME alone, not 'x=dx'"},
      {"bench g.pbtxt --fetch y --seconds nan", 2, "--seconds takes a number"},
      {"run g.pbtxt --fetch y grad", 1, "has no node 'grad'"},
      {"bench g.pbtxt --fetch y --of y --wrt x", 2, "either --fetch, or --of"},
      {"inspect absent.pb", 1, "absent.pb"},
      {"run g.pbtxt --fetch y", 1, "placeholder 'x' (float32[?]) is needed but not fed"},
      {"run g.pbtxt --fetch hiden", 1, "'g.pbtxt' has no node 'hiden'; the nearest are 'hidden'"},
      {"grad g.pbtxt --feed x=x.npy --of y --wrt sqare", 1, "the nearest are 'square'"},
      {"check g.pbtxt --feed x=x.npy --of y --wrt sqare", 1, "the nearest are 'square'"},
      {"run g.pbtxt --feed x=x.npy --fetch after", 1, "Unheard (node 'odd'"},
      {"grad g.pbtxt --feed x=x.npy --of after --wrt y", 1, "Unheard (node 'odd'"},
      {"bench g.pbtxt --feed x=absent.npy --fetch y", 1, "absent.npy: No such file"},
      {"run g.pbtxt --feed x=x.npy x:0=x.npy --fetch y", 1, "'x:0' is fed twice"},
      {"run g.pbtxt --feed x=doubles.npy --fetch y", 1,
       "--feed: 'x' is float32[?], but doubles.npy holds float64[2]; convert it"},
      {"run g.pbtxt --feed x=matrix.npy --fetch y", 1, "but matrix.npy holds float32[1,2]\n"},
      {"grad g.pbtxt --feed x=x.npy --of y --wrt x --seed doubles.npy", 1,
       "--seed: 'y' is float32"},
      {"grad g.pbtxt --feed x=x.npy --of y --wrt x --seed three.npy", 1, "float32[3]"},
      {"run g.pbtxt --fetch w=absent/w.npy", 1, "absent/w.npy: cannot be written"},
      {"run g.pbtxt --fetch w >&-", 1, "the output cannot be written"},
  };
  for (const auto& row : rows) {
    const Folder::Outcome outcome = Unigrad(row.arguments);
    EXPECT_EQ(outcome.code, row.code) << row.arguments;
    EXPECT_EQ(outcome.out, "") << row.arguments;
    EXPECT_TRUE(Has(outcome.err, row.message)) << row.arguments;
  }
}

}  // namespace
}  // namespace ug::test
