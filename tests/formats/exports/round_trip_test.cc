// Exports every row of the op table, and some whole models, with their gradients of two orders, and
// imports them again.

#include "tests/formats/exports/round_trip.h"

#include <algorithm>
#include <set>

#include "tests/support/program.h"
#include "tests/support/stride.h"

namespace ug::test {
namespace {

using harness::NewFunction;

// Larger inputs are there for our kernels.
constexpr size_t kLargeInput = 2000;

struct RoundTrip : testing::WithParamInterface<Format>, RoundTripTest {
  RoundTrip() : RoundTripTest(GetParam()) {}
};
INSTANTIATE_TEST_SUITE_P(, RoundTrip, testing::Values(Format::kGraphDef, Format::kOnnx),
                         [](const auto& test) { return test.index == 0 ? "GraphDef" : "Onnx"; });

struct GraphDefRoundTrip : RoundTripTest {
  GraphDefRoundTrip() : RoundTripTest(Format::kGraphDef) {}
};

TEST_P(RoundTrip, KeepsEveryOpAndItsGradients) {
  const bool onnx = format == Format::kOnnx;
  const int stride = kStride * (samples() ? 17 : 1);
  if (onnx) modes = Modes::kInTurn;
  int number = 0;
  for (const Row& row : Rows::All()) {
    const std::string name = row.op + "." + std::to_string(number++);
    if (number % stride != 0) continue;
    const Arrays inputs = InputsOf(row);
    const auto large = [](const Array& input) { return input.values.size() > kLargeInput; };
    if (row.error_code != UG_OK || std::ranges::any_of(inputs, large)) continue;
    const testing::ScopedTrace trace(row.file, row.line, "the row");
    for_peer = onnx || row.in_tensorflow;
    const auto check = [&](const std::string& full_name, const Arrays& operands) {
      // A row with no finite differences sits on a kink or an infinity, where rounding decides.
      if (row.differences && row.stated_gradients.empty()) {
        CheckWithGradients(full_name, ModelOf(row), operands);
      } else {
        Check(full_name, ModelOf(row), operands);
      }
    };
    check(name, inputs);
    // Many ops are written otherwise for float32.
    if (!onnx || row.as_written) continue;
    Arrays singles = inputs;
    for (Array& input : singles) input.dtype = input.dtype == UG_FLOAT64 ? UG_FLOAT32 : input.dtype;
    if (std::ranges::count(inputs, UG_FLOAT64, &Array::dtype) > 0)
      check(name + ".float32", singles);
  }
}

// A peer has kernels for only some of these pairs.
TEST_P(RoundTrip, KeepsEveryOpInEveryDType) {
  modes = Modes::kKnownShapes;
  for (const UG_DataType dtype : kOtherDTypes) {
    std::set<std::string> done;
    for (const Row& row : Rows::All()) {
      if (!row.in_tensorflow || done.contains(row.op)) continue;
      const Arrays inputs = InputsIn(dtype, row);
      const Model model = ModelOf(row);
      if (inputs.empty() || Evaluate(eager, harness::kEager, model, inputs).code != UG_OK) continue;
      done.insert(row.op);
      if ((done.size() + dtype) % (kStride * (samples() ? 5 : 1)) != 0) continue;
      Check(row.op + "." + UG_DataTypeName(dtype), model, inputs);
    }
  }
}

// Each is past a limit of TensorFlow's kernel, so the export must not hold the op as it is.
TEST_F(GraphDefRoundTrip, RewritesWhatHasTooManyAxesForTensorFlow) {
  const std::string x = " float64[2,1,2,1,2,1,2,1,2] ", across = " float64[2,1,2,1,2,1] ";
  const std::string bounds = "int32[4](1,0,0,1) int32[4](0) int32[4](-1,1,1,1) ";
  const std::string masks = " end_mask=1 ellipsis_mask=2 new_axis_mask=4 shrink_axis_mask=8";
  const std::string points = "int32[3,8](1,0,1,0,0,0,1,0,0,0,1,0,0,0,1,0) ";
  const std::string programs[] = {
      "Mul float64[2,1,2,1,2,1] float64[2,1,2,1,2]",
      "SelectV2 bool[2](1,0)" + x + across,
      "BroadcastTo" + across + "int32[6](2)",
      "Pad float64[1,1,1,1,1,1,2] int32[7,2](1,0)",
      "PadV2" + x + "int64[9,2](0,0,0,1,0,0) float64[]",
      "ReverseV2" + x + "int32[3](0,4,-1)",
      "Slice" + x + "int32[9](1,0,0,0) int32[9](-1,1)",
      "StridedSlice" + masks + x + bounds,
      "TensorStridedSliceUpdate" + masks + x + bounds + "float64[2,1,1]",
      ("StridedSliceGrad int32[9](2,1) int32[1](1) int32[1](2) int32[1](1) "
       "float64[1,1,2,1,2,1,2,1,2]"),
      "ArgMax" + x + "int32[](-3)",
      "GatherNd" + x + points,
      "TensorScatterUpdate" + x + points + "float64[3,2]",
      "ScatterNd " + points + "float64[3,2] int32[9](2,1)",
      "TensorScatterAdd float64[2,3] int32[1](1) float64[3]",
  };
  modes = Modes::kKnownShapes;
  for (const std::string& text : programs) {
    const Program program = ParseProgram(text).value();
    const std::string& op = program.calls[0].op;
    CheckWithGradients("axes." + op, program.AsModel(), program.inputs);

    const std::string original = program.AsGraphDef();
    UG_Context* graph = Own(UG_ImportGraph(original.data(), original.size(), status));
    const std::string bytes = Contents(UG_ExportGraph(graph, 0, nullptr, status));
    UG_Node* node =
        UG_FindNode(Own(UG_ImportGraph(bytes.data(), bytes.size(), status)), "n0", status);
    EXPECT_STRNE(UG_NodeOpType(node), op.c_str());
    UG_DeleteNode(node);
  }
}

TEST_P(RoundTrip, KeepsWhatAPeersKernelsComputeOtherwise) {
  const char* const programs[] = {
      "ArgMax float32[2,3](1,nan,nan,1,3,2) int32[](1)",
      "ArgMin float64[3](-inf,nan,1) int32[](0)",
      "TopKV2 float32[2,4](inf,1,nan,2,1,inf,3,2) int32[](3)",
      "MaxPool ksize=[1,1,2,1] strides=[1,1,2,1] padding=VALID float32[1,1,6,1](nan,1,2,nan,-0,-1)",
      "MaxPoolND ksize=[2,1,1] strides=[2,1,1] padding=SAME float32[1,5,1,1,1](nan,1,2,nan,-1)",
      ("MaxPoolGeneral ksize=[2,1,2] strides=[1,1,1] padding=SAME transpose=true "
       "float32[1,2,1,2,1](1) float32[1,2,1,2,1](1,2,3,4)"),
      "AvgPoolND ksize=[2,3,1] strides=[1,2,1] padding=SAME float32[1,3,4,2,2]",
      ("AvgPoolGeneral ksize=[2,3,1] strides=[1,2,1] padding=SAME transpose=true "
       "int32[5](1,3,4,2,2) float32[1,3,2,2,2]"),
      "AvgPoolND ksize=[1,2,1] strides=[4,4,4] padding=SAME float32[1,4,4,3,1]",
      "ConvND strides=[4,3,2] padding=SAME float64[1,4,4,3,2] float64[1,3,2,2,2]",
      ("ConvGeneral strides=[1] padding=SAME computes=filter float64[1,0,2] float64[1,0,4] "
       "int32[3](2,1,4)"),
      "Cast DstT=int32 float32[5](nan,inf,-inf,2147483648,-2.5)",
      "Cast DstT=uint8 float64[4](nan,256,-1,255.5)",
      "Round int32[2](3,-4)",
      "Mean uint8[2](200,210) int32[](0)",
      "ReluGrad float32[2,1](inf,2) float32[2](-1,1)",
      "Reshape float32[2,2] int32[](-1)",
  };
  int number = 0;
  for (const char* text : programs) {
    const Program program = ParseProgram(text).value();
    modes = program.calls[0].op == "Reshape" ? Modes::kKnownShapes : Modes::kAllForPeer;
    Check("otherwise." + std::to_string(number++), program.AsModel(), program.inputs);
  }
}

TEST_P(RoundTrip, KeepsConstantsOfEveryDType) {
  for (const UG_DataType dtype : harness::kDenseDTypes) {
    if (dtype == UG_BOOL) continue;
    const auto model = [=](UG_Context* c, const Tensors& in, UG_Status* s) {
      const int64_t axis = 0;
      UG_Tensor* x = UG_Cast(c, in[0], dtype, s);
      UG_Tensor* y = UG_Mul(c, x, harness::NewTensor(c, {dtype, {2}, {3, 100}}, s), s);
      Tensors results = {UG_Sum(c, y, &axis, 1, 0, s), UG_MatMul(c, x, y, 0, 0, s),
                         UG_Transpose(c, y, Sizes{1, 0}.data(), 2, s), UG_Less(c, x, y, s)};
      if (UG_DataTypeIsFloat(dtype) == 0)
        results.push_back(UG_RightShift(c, UG_Invert(c, y, s), x, s));
      if (dtype == UG_UINT64) results.push_back(UG_Pow(c, x, UG_Invert(c, y, s), s));
      return results;
    };
    Check(std::string("dtype.") + UG_DataTypeName(dtype), model, {test::F32({2, 2}, {1, 2, 5, 9})});
  }
}

TEST_P(RoundTrip, KeepsTheTwoLayerNet) {
  const auto net = [](UG_Context* c, const Tensors& in, UG_Status* s) {
    UG_Tensor* hidden = UG_Relu(c, UG_MatMul(c, in[0], in[2], 0, 0, s), s);
    return Tensors{
        UG_SparseSoftmaxCrossEntropyWithLogits(c, UG_MatMul(c, hidden, in[3], 0, 0, s), in[1], s)};
  };
  CheckWithGradients("model.net", net,
                     {test::F32({2, 2}, {1, 2, 3, 4}), test::I32({2}, {1, 1}),
                      test::F32({2, 2}, {-1, 10, .5, 1}), test::F32({2, 2}, {.1, .2, .3, -.5})});
}

// A loop over all of `variables`, of which the first is an int32 that counts down to 0.
Tensors Loop(UG_Context* c, const Tensors& variables, const Model& step, UG_Status* s,
             int64_t checkpoint = 0) {
  const auto more = [](UG_Context* inner, const Tensors& in, UG_Status* t) {
    return Tensors{UG_Greater(inner, in[0], UG_ZerosLike(inner, in[0], t), t)};
  };
  const auto counted = [step](UG_Context* inner, const Tensors& in, UG_Status* t) {
    Tensors next = step(inner, in, t);
    next.insert(next.begin(), UG_Sub(inner, in[0], UG_OnesLike(inner, in[0], t), t));
    return next;
  };
  UG_LoopOptions* options = UG_NewLoopOptions(s);
  UG_SetCheckpointInterval(options, checkpoint, s);
  const Tensors outputs = While(c, more, counted, variables, s, options);
  UG_DeleteLoopOptions(options);
  return {outputs.begin() + 1, outputs.end()};
}

// sin(x) * w, with x and w the last two inputs.
Tensors Swing(UG_Context* c, const Tensors& in, UG_Status* s) {
  return {UG_Mul(c, UG_Sin(c, in[in.size() - 2], s), in.back(), s), in.back()};
}

Tensors Branch(UG_Context* c, const Tensors& in, UG_Status* s) {
  const auto other = [](UG_Context* inner, const Tensors& xw, UG_Status* t) {
    return Tensors{
        UG_Sub(inner, UG_Exp(inner, UG_Neg(inner, UG_Square(inner, xw[0], t), t), t), xw[1], t),
        xw[1]};
  };
  const int64_t axis = 0;
  UG_Tensor* sum = UG_Sum(c, in[1], &axis, 1, 0, s);
  return If(c, UG_Greater(c, sum, UG_ZerosLike(c, sum, s), s), Swing, other, {in[1], in[2]}, 2, s);
}

TEST_P(RoundTrip, KeepsLoopsAndBranches) {
  const auto loop_of = [](const Model& step, int64_t checkpoint = 0) -> Model {
    return [=](UG_Context* c, const Tensors& in, UG_Status* s) {
      return Loop(c, in, step, s, checkpoint);
    };
  };
  const auto grow = [](UG_Context* c, const Tensors& in, UG_Status* s) {
    const Tensors parts = {UG_Tanh(c, in[1], s), in[2]};
    return Tensors{UG_ConcatV2(c, parts.data(), 2, 0, s), in[2]};
  };
  const std::pair<std::string, Model> models[] = {
      {"branch", Branch},
      {"loop", loop_of(Swing)},
      {"growing_loop", loop_of(grow)},
      {"nested_loops", loop_of(loop_of(Swing))},
      {"branch_in_loop", loop_of(Branch)},
      {"checkpointed_loop", loop_of(Swing, 2)},
  };
  for (const auto& [name, model] : models) {
    second_order = !samples() || name == "branch" || name == "loop";
    for (const int trips : {0, 3}) {
      CheckWithGradients(
          "model." + name + std::to_string(trips), model,
          {test::I32(trips), Draw(Floats({70}, trips - 2, 1.5), 0), Draw(Floats({70}), 1)});
    }
  }
}

TEST_P(RoundTrip, KeepsScans) {
  const auto scan = [](UG_Context* c, const Tensors& in, UG_Status* s) {
    const auto step = [](UG_Context* inner, const Tensors& xw, UG_Status* t) {
      return Tensors(2, Swing(inner, xw, t)[0]);
    };
    Tensors outputs(2);
    UG_Scan(c, NewFunction("step", 2, step, s).get(), in.data(), 1, &in[1], 1, outputs.data(), 2,
            nullptr, s);
    return outputs;
  };
  CheckWithGradients("model.scan", scan, {Draw(Floats({3}), 0), Draw(Floats({4, 3}), 1)});
}

TEST_P(RoundTrip, KeepsTheListOps) {
  const auto lists = [](UG_Context* c, const Tensors& in, UG_Status* s) {
    const auto run = [&](const char* op, const Tensors& inputs, bool typed = false) {
      Tensors outputs = Execute(
          c, op, typed ? harness::Attributes{{"element_dtype", UG_FLOAT64}} : harness::Attributes(),
          inputs, s);
      outputs.resize(2);
      return outputs;
    };
    const auto integer = [&](double value) { return NewTensor(c, test::I32(value), s); };
    UG_Tensor* any = integer(-1);
    const Tensors popped =
        run("TensorListPopBack", {run("TensorListFromTensor", {in[0], any})[0], any}, true);
    UG_Tensor* list = run("TensorListPushBack", {popped[0], UG_Square(c, popped[1], s)})[0];
    UG_Tensor* first = run("TensorListGetItem", {list, integer(0), any}, true)[0];
    list = run("TensorListSetItem", {list, integer(1), UG_Sin(c, first, s)})[0];
    list = run("TensorListResize", {list, integer(3)})[0];
    return Tensors{run("TensorListStack", {list, any}, true)[0],
                   run("TensorListLength", {list})[0]};
  };
  CheckWithGradients("model.lists", lists, {Draw(Floats({3, 2}), 0)});
}

}  // namespace
}  // namespace ug::test
