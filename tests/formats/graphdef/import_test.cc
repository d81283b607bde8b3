#include <cmath>

#include "tests/formats/graphdef/import_fixture.h"
#include "tests/support/folder.h"

namespace ug::test {
namespace {

using std::string;

TEST_F(Import, TakesTextAsItComes) {
  ExpectAt(
      Load("\xef\xbb\xbf# A comment.\r\n" +
           Node("y", "Add", {"square:0", "Const", "^nothing"},
                "device: '/job:ps/device:GPU:3' " + Attr("_class", "list { s: 'loc:@x' }")) +
           "\r\n" + Node("square", "Softsign", {"x"}, "experimental_type { type_id: TFT_ANY }") +
           Node("nothing", "NoOp") + Scalar("Const", 5) + Input("x") + "versions { producer: 9 }"),
      1, 5.5, 0.25);
}

TEST_F(Import, SkipsTheFieldsThatOnlyTensorFlowReads) {
  string function = Library("f", Node("n", "Neg", {"a"}), "n:y:0");
  function.insert(function.find("input_arg"),
                  "control_output: 'n' attr { name: 'T' type: 'type' } ");
  function.insert(function.find("ret {"),
                  "control_ret { key: 'n' value: 'n' } arg_attr { key: 0 value { " +
                      Attr("_output_shapes", "list { shape {} }") + "} } ");
  ExpectAt(Load(Input("x") + function +
                Node("y", "f", {"x"},
                     "experimental_debug_info { original_node_names: ['a', 'b'] } " +
                         Attr("_scales", "list { f: [-1.5, inf] b: true }")) +
                Const("z", "dtype: DT_COMPLEX64 version_number: 0 scomplex_val: [1, -2]") +
                "versions { min_consumer: 12 bad_consumers: 3 } debug_info { files: 'a.py' }"),
           2, -2, -1);
}

TEST_F(Import, GivesTensorFlowsComplexGradients) {
  UG_Context* graph = Load(Const("z", "dtype: DT_COMPLEX128" + Sized(2) + "dcomplex_val: [1, 2]") +
                           Node("y", "Square", {"z"}));
  UG_Context* scope = Own(UG_NewScope(graph, status));
  UG_Tensor* z = UG_FindTensor(scope, "z", status);
  UG_Tensor* y = UG_FindTensor(scope, "y", status);
  UG_Tensor* gradient = nullptr;
  UG_AddGradients(scope, &y, &z, 1, &z, 1, &gradient, status);
  UG_NameTensor(scope, gradient, "gradient", status);
  gradient = Fetch(graph, "gradient");
  // The seed times the conjugate of the slope: z * conj(2z).
  EXPECT_TRUE(Holds(UG_Real(ctx, gradient, status), {2}, {10, 10}));
  EXPECT_TRUE(Holds(UG_Imag(ctx, gradient, status), {2}, {0, 0}));
}

TEST_F(Import, RefusesAMistypedAttribute) {
  const std::pair<string, const char*> rows[] = {
      {Node("y", "Sum", {"x", "axis"}, Attr("keepdims", "b: true")), "the nearest is 'keep_dims'"},
      {Node("y", "LRN", {"x"}, Attr("alpha", "i: 2")), "'alpha' is a float, not an int"},
      {Node("y", "TopK", {"x"}, Attr("k", "f: 2")), "attribute 'k' must be an integer"},
      {Node("y", "LeakyRelu", {"x"}, Attr("alpah", "i: 2")), "the nearest is 'alpha'"},
      {Node("y", "LRN", {"x"}, Attr("bais", "f: 2")), "the nearest is 'bias'"},
      {Node("y", "LRN", {"x"}, Attr("radius", "i: 2")), "the nearest are 'depth_radius'"},
      {Node("y", "MatMul", {"x", "x"}, Attr("trans_a", "b: true")), "are 'transpose_a'"},
      {Node("y", "MatMul", {"x", "x"}, Attr("adj_x", "b: true")), "no attribute 'adj_x'"},
      {Node("y", "Shape", {"x"}, Attr("out_typ", "type: DT_INT64")), "the nearest is 'out_type'"},
  };
  for (const auto& [node, part] : rows) {
    Fetch(Load(Input("x") + Const("axis", "dtype: DT_INT32") + node), "y", {"x"}, {F32({1}, {1})});
    EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, part));
  }
  ExpectAt(Load(Input("x") + Node("y", "LeakyRelu", {"x"}, Attr("newer", "b: true"))), 2, 2, 1);
}

TEST_F(Import, IgnoresTheAttributesThatOnlyTensorFlowReads) {
  for (const auto& [name, producer] : {std::pair{"grad_a", "2129"}, {"newer", "2130"}}) {
    const string text = Input("x") + Node("y", "MatMul", {"x", "x"}, Attr(name, "b: true")) +
                        "versions { producer: " + producer + " }";
    EXPECT_TRUE(Holds(Fetch(Load(text), "y", {"x"}, {F32({1, 1}, {3})}), {1, 1}, {9})) << name;
  }
}

TEST_F(Import, ReadsEveryEncodingOfAConstant) {
  const std::pair<string, Values> rows[] = {
      {"dtype: DT_FLOAT", {0, 0, 0}},
      {"dtype: DT_DOUBLE double_val: 7", {7, 7, 7}},
      {"dtype: DT_INT64 int64_val: [1, 2]", {1, 2, 2}},
      {"dtype: DT_UINT8 int_val: [1, 2, 255]", {1, 2, 255}},
      {"dtype: DT_BOOL bool_val: [true, false]", {1, 0, 0}},
      {R"(dtype: DT_BOOL tensor_content: '\0\2\1')", {0, 1, 1}},
      {R"(dtype: DT_INT8 tensor_content: '\377\1\2')", {-1, 1, 2}},
      {"dtype: DT_HALF half_val: [0x3c00, 0xc100, 1]", {1, -2.5, 0x1p-24}},
      {"dtype: DT_BFLOAT16 half_val: 0x3fc0", {1.5, 1.5, 1.5}},
      {"dtype: DT_UINT32 uint32_val: [1, 4294967295]", {1, 4294967295, 4294967295}},
      {"dtype: DT_UINT64 uint64_val: 9223372036854775808", {0x1p63, 0x1p63, 0x1p63}},
  };
  for (const auto& [tensor, values] : rows) {
    EXPECT_TRUE(Holds(Fetch(Load(Const("c", tensor + Sized(3))), "c"), {3}, values, 0)) << tensor;
  }
}

TEST_F(Import, WidensOnlyTheConstantsThatNoOpNeedsAsTheyAre) {
  const string half = "dtype: DT_HALF half_val: 0x4200";
  const string text = Const("alone", half) + Const("read", half) +
                      Node("same", "Identity", {"read"}) + Node("y", "Square", {"same"});
  UG_Context* graph = Load(text);
  EXPECT_EQ(UG_TensorType(Fetch(graph, "alone")), UG_FLOAT32);
  EXPECT_TRUE(Near(Fetch(graph, "y"), Make({UG_FLOAT16, {}, {9}})));
  graph = Own(UG_ImportGraphWithFlags(text.data(), text.size(), UG_LOAD_AS_STORED, status));
  EXPECT_TRUE(Near(Fetch(graph, "alone"), Make({UG_FLOAT16, {}, {3}})));
}

TEST_F(Import, ReadsARowWhoseIndexIsFed) {
  const string pair = "dtype: DT_INT32" + Sized(2);
  UG_Context* graph =
      Load(Const("x",
                 "dtype: DT_FLOAT float_val: [1, 2, 3, 4, 5, 6] "
                 "tensor_shape { dim { size: 3 } dim { size: 2 } }") +
           Node("at", "Placeholder", {},
                Attr("dtype", "type: DT_INT32") + Attr("shape", "shape { dim { size: 2 } }")) +
           Const("ones", pair + "int_val: 1") +
           Node("row", "StridedSlice", {"x", "at", "at", "ones"},
                Attr("shrink_axis_mask", "i: 1") + Attr("begin_mask", "i: 2") +
                    Attr("end_mask", "i: 2")));
  EXPECT_TRUE(Holds(Fetch(graph, "row", {"at"}, {I32({2}, {1, 1})}), {2}, {3, 4}));
  EXPECT_TRUE(Holds(Fetch(graph, "row", {"at"}, {I32({2}, {-1, 0})}), {2}, {5, 6}));
  for (const double outside : {3, -4}) {
    Fetch(graph, "row", {"at"}, {I32({2}, {outside, 0})});
    EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "outside [0, 3)"));
  }
  Fetch(graph, "row", {"at", "ones"}, {I32({2}, {1, 1}), I32({2}, {1, -1})});
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "strides was read as the constant [1,1], but is fed"));
}

TEST_F(Import, KeepsNamesAndOutputNumbersOfRewrittenOps) {
  UG_Context* graph = Load(Input("x") + Node("top", "TopK", {"x"}, Attr("k", "i: 1")) +
                           Node("top/TopKV2", "Neg", {"top"}) + Scalar("top/Const", 4));
  UG_Tensor* x = F32({3}, {1, 9, 2});
  EXPECT_TRUE(Holds(Fetch(graph, "top:1", {"x"}, {x}), {1}, {1}));
  EXPECT_TRUE(Holds(Fetch(graph, "top/TopKV2", {"x"}, {x}), {1}, {-9}));
  EXPECT_TRUE(Holds(Fetch(graph, "top/Const"), {}, {4}));
}

TEST_F(Import, ListsAllUnsupportedOpsOnTheNeededPathAndLetsThemBeFed) {
  UG_Context* graph = Load(Input("text", "DT_STRING") + Node("parsed", "Parse", {"text"}) +
                           Node("ids", "Lookup", {"parsed:1"}) +
                           Node("y", "Neg", {"ids:2"}, Attr("T", "type: DT_INT64")) +
                           Node("aside", "Summary", {"y"}));
  EXPECT_TRUE(Holds(Fetch(graph, "y", {"ids:2"}, {I64({2}, {3, 4})}), {2}, {-3, -4}));
  Fetch(graph, "y");
  const string message = UG_GetMessage(status);
  for (const char* part : {"DT_STRING", "Parse (node 'parsed'", "Lookup"})
    EXPECT_NE(message.find(part), string::npos) << message;
  EXPECT_EQ(message.find("Summary"), string::npos);
  EXPECT_TRUE(Failed(UG_UNIMPLEMENTED, "unsupported"));
  EXPECT_TRUE(Contents(UG_ListUnsupported(graph, status))
                  .ends_with("Summary\taside\tunigrad has no such op\n"));
}

TEST_F(Import, ReportsBadOperandsWhereTheyAreNeeded) {
  UG_Context* graph =
      Load(Scalar("c", 1) + Node("y", "MatMul", {"c", "c"}) + Node("z", "SpaceToBatch"));
  EXPECT_TRUE(Holds(Fetch(graph, "c"), {}, {1}));
  Fetch(graph, "y");
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "node 'y': MatMul: a must have rank 2"));
  Fetch(graph, "z");
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "only 0 inputs"));
}

// while (v < limit) v *= x, from v = x.
string PowerLoop() {
  const string frame = Attr("frame_name", "s: 'loop'");
  return Input("x") + Scalar("limit", 20) + Node("start", "Enter", {"x"}, frame) +
         Node("bound", "Enter", {"limit"}, frame) + Node("factor", "Enter", {"x"}, frame) +
         Node("v", "Merge", {"start", "next"}) + Node("less", "Less", {"v", "bound"}) +
         Node("go", "LoopCond", {"less"}) + Node("fork", "Switch", {"v", "go"}) +
         Node("product", "Mul", {"fork:1", "factor"}) + Node("next", "NextIteration", {"product"}) +
         Node("y", "Exit", {"fork"});
}

TEST_F(Import, RaisesAndDifferentiatesALoop) {
  ExpectAt(Load(PowerLoop()), 3, 27, 27);
  ExpectAt(Load(PowerLoop()), 30, 30, 1);
}

TEST_F(Import, FeedingAConstReachesIntoLoops) {
  EXPECT_TRUE(
      Holds(Fetch(Load(PowerLoop()), "y", {"x", "limit"}, {F32({}, {3}), F32({}, {5})}), {}, {9}));
}

TEST_F(Import, RaisesNestedAndSuccessiveBranchesOnOnePredicate) {
  // m = x > 0 ? (x > 2 ? x * x : 2) : -x, and y = x > 0 ? m + m : m.
  UG_Context* graph =
      Load(Input("x") + Scalar("zero", 0) + Node("p", "Greater", {"x", "zero"}) +
           Node("s", "Switch", {"x", "p"}) + Node("t", "Identity", {"s:1"}) +
           Scalar("two", 2, {"^t"}) + Node("q", "Greater", {"t", "two"}) +
           Node("inner", "Switch", {"t", "q"}) + Node("square", "Square", {"inner:1"}) +
           Node("f", "Identity", {"inner"}) + Scalar("flat", 2, {"^f"}) +
           Node("n", "Merge", {"square", "flat"}) + Node("minus", "Neg", {"s"}) +
           Node("m", "Merge", {"minus", "n"}) + Node("again", "Switch", {"m", "p"}) +
           Node("twice", "Add", {"again:1", "again:1"}) + Node("y", "Merge", {"twice", "again"}));
  ExpectAt(graph, -3, 3, -1);
  ExpectAt(graph, 1, 4, 0);
  ExpectAt(graph, 3, 18, 12);
}

TEST_F(Import, CallsFunctionsAndChoosesCases) {
  UG_Context* graph = Load(
      Input("x") + Node("i", "Cast", {"x"}, Attr("DstT", "type: DT_INT32")) +
      Node("y", "Case", {"i", "x"},
           Attr("branches", "list { func { name: 'f' } func { name: 'g' } func { name: 'h' } }")) +
      Libraries({Library("f", "", "a"), Library("g", Node("n", "Square", {"a"}), "n:y:0"),
                 Library("h",
                         Node("m", "g", {"a"}) + Node("n", "Neg", {"m:r:0"}) +
                             Node("aside", "Unknown", {"a"}),
                         "n:y:0")}));
  ExpectAt(graph, 0.5, 0.5, 1);
  ExpectAt(graph, 1.5, 2.25, 3);
  ExpectAt(graph, 7, -49, -14);
  ExpectAt(graph, -2, -4, 4);
}

TEST_F(Import, RunsTheAssertsThatAFetchDependsOn) {
  const auto check = [](const string& input, const string& suffix) {
    return Node("fine", "IsFinite", {input}) +
           Const("why", "dtype: DT_STRING string_val: 'overflow'") +
           Node("check", "Assert", {"fine" + suffix, "why"});
  };
  UG_Context* graph = Load(Input("x") + check("x", "") + Node("all", "NoOp", {"^check"}) +
                           Node("y", "Neg", {"x", "^all"}) + Node("unchecked", "Neg", {"x"}) +
                           Node("call", "f", {"x"}) + Library("f", check("a", ":y:0"), "a"));
  ExpectAt(graph, 2, -2, -1);
  UG_Tensor* infinity = F32({}, {INFINITY});
  EXPECT_TRUE(Holds(Fetch(graph, "unchecked", {"x"}, {infinity}), {}, {-INFINITY}));
  for (const char* name : {"y", "call"}) {
    Fetch(graph, name, {"x"}, {infinity});
    EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "'check' failed: overflow"));
  }
  EXPECT_EQ(Contents(UG_ListUnsupported(graph, status)), "");
}

TEST_F(Import, RunsACheckThatOnlyAControlInputOrAFunctionHolds) {
  const string shape = Attr("shape", "shape { dim { size: 2 } }");
  const std::pair<string, const char*> rows[] = {
      {Node("c", "CheckNumerics", {"x"}) + Node("y", "Neg", {"x", "^c"}), "a NaN or an infinity"},
      {Node("y", "f", {"x"}) + Library("f", Node("c", "CheckNumericsV2", {"a"}), "a"), "a NaN"},
      {Node("c", "EnsureShape", {"x"}, shape) + Node("y", "Neg", {"x", "^c"}), "but is [1]"},
  };
  for (const auto& [nodes, part] : rows) {
    UG_Context* graph = Load(Input("x") + nodes);
    Fetch(graph, "y", {"x"}, {F32({2}, {1, 2})});
    EXPECT_TRUE(Ok());
    Fetch(graph, "y", {"x"}, {F32({1}, {NAN})});
    EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, part));
    Fetch(Load(Contents(UG_ExportGraph(graph, 0, nullptr, status))), "y", {"x"}, {F32({1}, {NAN})});
    EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "Assert"));
  }
}

TEST_F(Import, ListsTheWeightsWithoutTheStatisticsOfNormalisations) {
  string common = Input("x") + Scalar("epsilon", 1);
  for (const char* name : {"scale", "offset", "mean", "variance"})
    common += Const(name, "dtype: DT_FLOAT float_val: 1" + Sized(2));
  const string root =
      Node("read", "Identity", {"variance"}) + Node("padded", "AddV2", {"read", "epsilon"});
  const string inverse = root + Node("inverse", "Rsqrt", {"padded"});
  const auto folded = [](const string& gain) {
    return Node("scaled", "Mul", {"x", gain}) + Node("shift", "Mul", {"mean", gain}) +
           Node("bias", "Sub", {"offset", "shift"}) + Node("y", "AddV2", {"scaled", "bias"});
  };
  const string fused = Node("y", "FusedBatchNorm", {"x", "scale", "offset", "mean", "variance"});
  const string in_branch =
      Node("s", "Switch", {"x", "x"}) +
      Node("n", "FusedBatchNorm", {"s:1", "scale", "offset", "mean", "variance"}) +
      Node("y", "Merge", {"s", "n"});
  for (const string& nodes :
       {fused, in_branch, inverse + Node("gain", "Mul", {"inverse", "scale"}) + folded("gain"),
        inverse + folded("inverse"),
        root + Node("deviation", "Sqrt", {"padded"}) + Node("centred", "Sub", {"x", "mean"}) +
            Node("normal", "RealDiv", {"centred", "deviation"}) +
            Node("scaled", "Mul", {"normal", "scale"}) +
            Node("y", "AddV2", {"scaled", "offset"})}) {
    EXPECT_EQ(Contents(UG_ListWeights(Load(common + nodes), status)), "scale\noffset\n") << nodes;
  }
  // The root of a weight's own squares is no stored statistic.
  const string normalised = Node("squares", "Square", {"variance"}) +
                            Node("inverse", "Rsqrt", {"squares"}) + folded("inverse");
  EXPECT_EQ(Contents(UG_ListWeights(Load(common + normalised), status)),
            "scale\noffset\nmean\nvariance\n");
}

TEST_F(Import, APlaceholderWithADefaultTakesOtherShapes) {
  UG_Context* graph =
      Load(Const("c", "dtype: DT_FLOAT float_val: 3" + Sized(1)) +
           Node("x", "PlaceholderWithDefault", {"c"}, Attr("shape", "shape { dim { size: -1 } }")) +
           Node("y", "Neg", {"x"}));
  EXPECT_TRUE(Holds(Fetch(graph, "y"), {1}, {-3}));
  EXPECT_TRUE(Holds(Fetch(graph, "y", {"x"}, {F32({2}, {1, 2})}), {2}, {-1, -2}));
}

TEST_F(Import, AStatefulRandomOpDrawsAnewAndFollowsItsSeed) {
  const string text = Const("size", "dtype: DT_INT32 int_val: 4" + Sized(1)) +
                      Node("y", "RandomUniform", {"size"}, Attr("seed", "i: 7"));
  UG_Context* graph = Load(text);
  const Values first = Read(Fetch(graph, "y")).values;
  EXPECT_NE(Read(Fetch(graph, "y")).values, first);
  EXPECT_EQ(Read(Fetch(Load(text), "y")).values, first);
  UG_Context* again = Load(Contents(UG_ExportGraph(graph, 0, nullptr, status)));
  EXPECT_NE(Read(Fetch(again, "y")).values, Read(Fetch(again, "y")).values);
}

TEST_F(Import, DoesNotRecurseAlongAChain) {
  constexpr int kLength = 30'001;
  string text = Input("n0");
  for (int i = kLength; i > 0; --i)
    text += Node("n" + std::to_string(i), "Neg", {"n" + std::to_string(i - 1)});
  EXPECT_EQ(UG_NumNodes(Load(text), status), kLength + 1);
}

TEST_F(Import, NamesThePlaceOfAFault) {
  Names doubling = {Library("f0", "", "a")};
  for (int i = 1; i < 40; ++i) {
    const string inner = "f" + std::to_string(i - 1);
    doubling.push_back(Library("f" + std::to_string(i),
                               Node("m", inner, {"a"}) + Node("n", inner, {"m:r:0"}), "n:r:0"));
  }
  string deep = "debug_info {";
  for (int i = 0; i < 100'000; ++i) deep += "a{";
  const std::pair<string, const char*> rows[] = {
      {"", "no nodes"},
      {"node { name: 'x'\n op: ", "line 2"},
      {deep, "line 1"},
      {Const("c", "dtype: DT_FLOAT float_vals: 1.5"), "no field named \"float_vals\""},
      {Input("x") + "node { name: 'y' op: 'Neg' inputs: 'x' }", "line 2"},
      {Const("c", "dtype: DT_FLOAT tensor_shape { dims { size: 2 } }"), "\"dims\""},
      {Const("c", "dtype: DT_FLOAT double_val: 1.5"), "DT_FLOAT has its values in the field for"},
      {string("\x0a\x06\x0a\x01x\x12\x01X\x0a\x09\x0a", 11),
       "cut off: what begins at byte 8, after node 'x'"},
      {string("\x0a\x02\x0a\x05\x01", 5), "corrupt from byte 0"},
      {Node("a", "Neg", {"b"}) + Node("b", "Neg", {"^a"}), "node 'b' is in a cycle"},
      {Node("a", "Neg", {"b"}), "node 'a' has the input 'b', which does not exist"},
      {Input("x") + Node("a", "Neg", {"x:3"}), "node 'x' has no output 3"},
      {Input("x") + Input("x"), "node 'x' is defined twice"},
      {Input("x") + Node("s", "Switch", {"x"}), "node 's' has 1 inputs"},
      {Const("c", "dtype: DT_FLOAT tensor_content: 'abcd'" + Sized(2)),
       "node 'c', attribute 'value': a constant of shape [2] takes 8 bytes, but holds 4"},
      {Const("c", "dtype: DT_FLOAT float_val: [1, 2]" + Sized(1)), "lists 2 values"},
      {Const("c", "dtype: DT_FLOAT float_val: 1" + Sized(int64_t{1} << 40)), "2 GiB"},
      {Const("c", "dtype: DT_FLOAT" + Sized(-5)), "not a valid shape"},
      {Input("x") + Node("y", "f", {"x"}) + Library("f", Node("n", "f", {"a"}), "n:r:0"),
       "function 'f', node 'n' makes the function 'f' recursive"},
      {Input("x") + Node("y", "f", {"x"}) + Library("f", "", "b"), "function 'f', result 'r'"},
      {Input("x") + Node("y", "f39", {"x"}) + Libraries(doubling), "too many nodes"},
      {"\x08\x01\x12\x02", "a SavedModel"},
      {"\x08\x07\x12\x07pytorch", "an ONNX model"},
      {"model_checkpoint_path: 'a'", "a checkpoint"},
      {"\r\nsaved_model_schema_version: 1", "a SavedModel"},
      {string("\x1c\0\0\0TFL3", 8), "a TensorFlow Lite model"},
      {"\x93NUMPY\x01", "this is a .npy file, not a GraphDef"},
      {"\x1f\x8b\x08\x08", "gzip"},
      {"version https://git-lfs.github.com/spec/v1", "Git LFS pointer"},
      {string("\xff\xfen\0o\0", 6), "UTF-16"},
      {string("\x0a\x00\x12\x08\x0a\x06\x0a\x01x\x12\x01X", 12), "MetaGraph"},
  };
  for (const auto& [bytes, part] : rows) {
    EXPECT_EQ(Load(bytes), nullptr);
    EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, part));
  }
}

TEST_F(Import, SurvivesEveryCutAndChangedByte) {
  const string whole = Contents(UG_ExportGraph(Load(PowerLoop()), 0, nullptr, status));
  int refused = 0;
  for (size_t i = 0; i < whole.size(); ++i) {
    string changed = whole;
    changed[i] = static_cast<char>(changed[i] ^ (1 << i % 8));
    for (const string& bytes : {whole.substr(0, i), changed}) {
      refused += Owned<UG_Context>(UG_ImportGraph(bytes.data(), bytes.size(), nullptr)) ? 0 : 1;
    }
  }
  EXPECT_GT(refused, whole.size());
}

TEST_F(Import, ReadsAFileOfAnyNameAndSaysWhatReadsAFolder) {
  const Folder folder;
  ExpectAt(Own(UG_ImportGraphFile(folder.Write("graph.pb", PowerLoop()).c_str(), status)), 5, 25,
           10);
  folder.Write("graph.data-0.index", "");
  ExpectAt(Own(UG_ImportGraphFile(folder.Write("graph.data-0", PowerLoop()).c_str(), status)), 5,
           25, 10);
  UG_ImportGraphFile(folder.Path("absent").c_str(), status);
  EXPECT_TRUE(Failed(UG_NOT_FOUND, "absent"));
  UG_ImportGraphFile(folder.Path("").c_str(), status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "UG_LoadModel"));
}

}  // namespace
}  // namespace ug::test
