// What is particular to the export to ONNX.

#include "tests/formats/exports/round_trip.h"
#include "tests/support/program.h"

namespace ug::test {
namespace {

class OnnxRoundTrip : public RoundTripTest {
 protected:
  OnnxRoundTrip() : RoundTripTest(Format::kOnnx) {}

  std::string Export(int num_outputs, const Model& model, const Tensors& inputs) {
    return Contents(
        UG_ExportOnnx(Function(num_outputs, model), inputs.data(), inputs.size(), status));
  }

  // The inputs are a batch, its labels, the weights, and then the state of `adam`.
  void CheckTrainingStep(const std::string& name, const Model& logits, Arrays inputs) {
    UG_Optimizer* adam = UG_NewAdam(0.1, status);
    const int count = static_cast<int>(inputs.size()) - 2;
    Tensors weights, state(UG_OptimizerStateSize(adam, count));
    for (int i = 0; i < count; ++i) weights.push_back(Make(inputs[2 + i]));
    UG_InitOptimizerState(ctx, adam, weights.data(), count, state.data(), state.size(), status);
    for (UG_Tensor* tensor : state) inputs.push_back(Read(tensor));

    const auto loss = [&](UG_Context* c, const Tensors& in, UG_Status* s) {
      const int64_t axis = 0;
      UG_Tensor* each = UG_SparseSoftmaxCrossEntropyWithLogits(c, logits(c, in, s)[0], in[1], s);
      return Tensors{UG_Mean(c, each, &axis, 1, 0, s)};
    };
    const auto step = [&](UG_Context* c, const Tensors& in, UG_Status* s) {
      Tensors seeded(in.begin(), in.begin() + 2 + count);
      seeded.push_back(UG_NewScalar(c, UG_FLOAT32, 1, s));
      Tensors out = harness::GradientOf(loss, 2 + count)(c, seeded, s), next(in.size() - 2);
      UG_ApplyGradients(c, adam, nullptr, &in[2], &out[2], count, &in[2 + count], state.size(),
                        next.data(), &next[count], s);
      out.insert(out.end(), next.begin(), next.end());
      return out;
    };
    Check(name, step, inputs);
    UG_DeleteOptimizer(adam);
  }
};

Array Singles(const Sizes& shape, int position) {
  return Draw(Drawn(UG_FLOAT32, shape, -1, 1), position);
}

TEST_F(OnnxRoundTrip, KeepsTheTrainingStepOfAnMlpWithDropout) {
  const auto mlp = [](UG_Context* c, const Tensors& in, UG_Status* s) {
    UG_Tensor* hidden = UG_Tanh(c, UG_AddV2(c, UG_MatMul(c, in[0], in[2], 0, 0, s), in[3], s), s);
    hidden = UG_Dropout(c, hidden, NewTensor(c, test::I64({2}, {7, -1}), s), 0.25, s);
    return Tensors{UG_MatMul(c, hidden, in[4], 0, 0, s)};
  };
  CheckTrainingStep("mlp_step", mlp,
                    {Singles({5, 6}, 0), test::I32({5}, {0, 2, 1, 1, 2}), Singles({6, 9}, 1),
                     Singles({9}, 2), Singles({9, 3}, 3)});
}

TEST_F(OnnxRoundTrip, KeepsTheTrainingStepOfACnn) {
  const auto cnn = [](UG_Context* c, const Tensors& in, UG_Status* s) {
    const int64_t one[] = {1, 1, 1, 1}, two[] = {1, 2, 2, 1}, rows[] = {-1, 24};
    UG_Tensor* x = UG_Conv2D(c, in[0], in[2], one, 4, "SAME", nullptr, 0, nullptr, 0, s);
    x = UG_MaxPool(c, UG_Relu(c, x, s), two, 4, two, 4, "VALID", nullptr, 0, s);
    x = UG_Conv2D(c, x, in[3], two, 4, "SAME", nullptr, 0, nullptr, 0, s);
    x = UG_AvgPool(c, UG_Sigmoid(c, x, s), two, 4, two, 4, "SAME", s);
    return Tensors{UG_MatMul(c, UG_Reshape(c, x, rows, 2, s), in[4], 0, 0, s)};
  };
  CheckTrainingStep("cnn_step", cnn,
                    {Singles({3, 12, 11, 2}, 0), test::I32({3}, {0, 2, 1}),
                     Singles({3, 3, 2, 4}, 1), Singles({3, 2, 2, 6}, 2), Singles({24, 3}, 3)});
}

TEST_F(OnnxRoundTrip, KeepsWhatOnnxRuntimeComputesOtherwise) {
  const char* const programs[] = {
      "Maximum int64[4](2147483648,-1,4294967296,3) int64[](5)",
      "Min int64[2,5](2147483648,4294967296,7,8,9,-2147483649,-3,0,1,2) int32[](1)",
      "Max int64[2,0] int32[](1)",
      "Cumprod float32[4](1e-30,1e30,1e30,1e-30) int32[](0)",
      "Sum int32[3](2147483647,5,1) int32[](0)",
      "Sum int64[3](4611686018427387904,1,-4611686018427387904) int32[](0)",
      "Pow int64[2](3,-2) int64[2](39,5)\nFloorMod $0 int64[](1000)",
      "Div int32[3](-2147483648,7,-7) int32[3](-1,-2,2)",
      "FloorDiv int32[3](-2147483648,7,-7) int32[3](-1,-2,2)",
      "FloorMod int32[3](-2147483648,7,-7) int32[3](-1,-2,2)",
      "FloorMod int32[0] int32[](0)",
      "StatelessRandomUniformFullInt dtype=int32 int32[1](5) int32[2](1,2)",
      "StatelessRandomUniformFullInt dtype=int64 int32[1](3) int32[2](1,2)",
      "Div int64[0] int64[1](0)",
      "Max float32[3,3](1,nan,2,nan,1,2,-inf,-inf,-inf) int32[](1)",
      "LogSoftmax float64[2,3](nan,1,2,1,-inf,2)",
      "Sigmoid float32[3](-40,-17,0)\nLog $0",
      "Erfc float32[4](0.7,0.8,4.6,8)\nLog $0",
      "Erfc float64[5](0.7,0.8,6.2,6.3,25)\nLog $0",
      "MulNoNan float32[3](inf,nan,2) float32[3](0,0,3)",
      "UnsortedSegmentMax float32[4](1,nan,-inf,2) int32[4](0,0,1,-1) int32[](3)",
      "TensorScatterUpdate float32[2](1,2) int32[3,1](1) float32[3](3,4,5)",
      "StridedSlice float32[3] int32[1](-9) int32[1](-9) int32[1](-1)",
      ("MaxPoolND ksize=[2] strides=[2] padding=VALID float32[1,4,1](-inf,-inf,1,nan)"),
  };
  int number = 0;
  for (const char* text : programs) {
    const Program program = ParseProgram(text).value();
    Check("runtime." + std::to_string(number++), program.AsModel(), program.inputs);
  }
}

TEST_F(OnnxRoundTrip, KeepsFloat64ConstantsThatAreZeroOrOneInFloat32) {
  const auto model = [](UG_Context* c, const Tensors& in, UG_Status* s) {
    const auto number = [&](double value) { return UG_NewScalar(c, UG_FLOAT64, value, s); };
    UG_Tensor *x = UG_Abs(c, in[0], s), *zero = UG_Sub(c, x, in[0], s);
    return Tensors{UG_Less(c, UG_Mul(c, number(1 - 1e-12), x, s), x, s),
                   UG_Less(c, UG_RealDiv(c, x, number(1 + 1e-12), s), x, s),
                   UG_Less(c, zero, UG_AddV2(c, zero, number(1e-60), s), s),
                   UG_Less(c, UG_Sub(c, zero, number(1e-60), s), zero, s)};
  };
  Check("nearly_neutral", model, {test::F64({2}, {1, 2})});
}

TEST_F(OnnxRoundTrip, KeepsACastAndItsInverseThatABranchReads) {
  const auto model = [](UG_Context* c, const Tensors& in, UG_Status* s) {
    UG_Tensor* x = UG_Cast(c, UG_Cast(c, in[0], UG_FLOAT64, s), UG_FLOAT32, s);
    UG_Tensor* finite = UG_IsFinite(c, in[0], s);
    return If(c, finite, harness::OpModel("Neg", {}), harness::OpModel("Exp", {}), {x}, 1, s);
  };
  Check("cast_and_back", model, {test::F32({}, {2})});
}

TEST_F(OnnxRoundTrip, KeepsTheOrderOfLargeUnsignedIntegers) {
  const auto model = [](UG_Context* c, const Tensors& in, UG_Status* s) {
    const int64_t axis = 0;
    return Tensors{UG_Max(c, in[0], &axis, 1, 0, s), UG_Min(c, in[0], &axis, 1, 0, s),
                   UG_ArgMax(c, in[0], 0, UG_INT64, s)};
  };
  Check("unsigned_order", model, {{UG_UINT64, {3}, {0x1p32 - 1, 0x1p63, 0x1p32}}});
}

// The functions that are written as formulas have pieces, which meet at these points.
TEST_F(OnnxRoundTrip, KeepsTheSlopesOfAFormulaWhereItsPiecesMeet) {
  for (const std::string op : {"Sigmoid", "Softplus", "Elu", "Expm1", "Log1p", "Sinh", "Cosh",
                               "Erf", "Erfc", "Atan", "Asin", "Acos", "Atan2"}) {
    const Arrays inputs(op == "Atan2" ? 2 : 1, test::F64({4}, {0, 0.5, 0.75, -0.75}));
    const Model model = [&](UG_Context* c, const Tensors& in, UG_Status* s) {
      const Tensors both = {in[0], UG_Sub(c, in.back(), UG_NewScalar(c, UG_FLOAT64, 0.6, s), s)};
      return Execute(c, op, {}, in.size() == 2 ? both : in, s);
    };
    Tensors feeds;
    for (const Array& input : inputs) feeds.push_back(Make(input));
    const std::string bytes = Export(1, model, feeds);
    const Model imported = [&](UG_Context* c, const Tensors& in, UG_Status* /*s*/) {
      return RunOnnx(c, bytes, in, {true});
    };
    feeds.push_back(F64({4}, {1, 1, 1, 1}));
    EXPECT_TRUE(Near(harness::GradientOf(imported, inputs.size())(ctx, feeds, status)[0],
                     harness::GradientOf(model, inputs.size())(ctx, feeds, status)[0], 1e-6))
        << op;
  }
}

TEST_F(OnnxRoundTrip, NamesInputsAndKeepsOpenSizesAndOuterTensors) {
  UG_Tensor* weights = F32({2, 2}, {1, 2, 3, 4});
  UG_Context* trace = Own(UG_NewScope(Own(UG_NewTracingContext("net", nullptr, status)), status));
  const int64_t shape[] = {-1, 2};
  // The first name is like those of the values inside.
  UG_Tensor* x = UG_AddParameter(trace, "t3", UG_FLOAT32, shape, 2, status);
  UG_Tensor* y = UG_AddParameter(trace, nullptr, UG_FLOAT32, shape, 0, status);
  UG_Tensor* product = UG_MatMul(trace, x, weights, 0, 0, status);
  const Tensors outputs = {UG_Mul(trace, product, y, status), nullptr, y};
  UG_Function* function = Own(UG_FinalizeFunction(trace, outputs.data(), 3, status));
  const std::string bytes = Contents(UG_ExportOnnx(function, nullptr, 0, status));

  UG_LoadedModel* model = UG_LoadModel(folder.Write("net.onnx", bytes).c_str(), nullptr, 0, status);
  ASSERT_TRUE(Ok());
  EXPECT_EQ(UG_ModelNumInputs(model, 0), 2);
  EXPECT_EQ(UG_TensorDim(UG_ModelInputSpec(model, 0, 0), 0), -1);
  EXPECT_EQ(UG_ModelNumOutputs(model, 0), 2);
  EXPECT_EQ(UG_ModelNumWeights(model), 1);
  EXPECT_TRUE(Near(UG_GetModelWeight(ctx, model, "weight_0", status), weights));
  const char *const feed_names[] = {"t3", "input_1"}, *const fetch_names[] = {"output_0",
                                                                              "output_2"};
  const Tensors feeds = {F32({3, 2}, {1, 0, 0, 1, 1, 1}), F32({}, {2})};
  Tensors results(2);
  UG_RunModel(ctx, model, 0, feed_names, feeds.data(), 2, fetch_names, results.data(), 2, status);
  EXPECT_TRUE(Holds(results[0], {3, 2}, {2, 4, 6, 8, 8, 12}));
  EXPECT_TRUE(Holds(results[1], {}, {2}));
  UG_DeleteLoadedModel(model);
}

TEST_F(OnnxRoundTrip, NamesAllThatItCannotWriteInOneMessage) {
  const auto inner = [](UG_Context* c, const Tensors& in, UG_Status* s) {
    return Tensors{UG_Lgamma(c, UG_Cholesky(c, in[0], s), s)};
  };
  const auto model = [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    const Tensors chosen = If(c, in[1], inner, harness::OpModel("Digamma", {}), {in[0]}, 1, s);
    return Execute(c, "Transpose", {}, {chosen[0], in[2]}, s);
  };
  Export(1, model, {F32({1, 1}, {4}), Bools({}, {1}), I32({2}, {1, 0})});
  EXPECT_TRUE(Failed(UG_UNIMPLEMENTED,
                     "UG_ExportOnnx: these ops cannot be written: Cholesky (ONNX has no "
                     "factorisations or solvers); Digamma, Lgamma (ONNX has no such function); "
                     "Transpose (perm depends on the run)"));
}

TEST_F(OnnxRoundTrip, RefusesAnInputOrOutputThatOnnxRuntimeCannotPass) {
  Export(1, harness::OpModel("Complex", {}), {F32({}, {1}), F32({}, {2})});
  EXPECT_TRUE(Failed(UG_UNIMPLEMENTED, "'output_0' is complex64[]: pass its two parts"));
  Export(1, harness::OpModel("TensorListFromTensor", {}), {F32({1}, {1}), I32({}, {-1})});
  EXPECT_TRUE(Failed(UG_UNIMPLEMENTED, "stack the list"));
  UG_Context* trace = Own(UG_NewScope(Own(UG_NewTracingContext("any", nullptr, status)), status));
  Export(1, harness::OpModel("Neg", {}),
         {UG_AddParameter(trace, nullptr, UG_FLOAT32, nullptr, -1, status)});
  EXPECT_TRUE(Failed(UG_UNIMPLEMENTED, "'input_0' is float32[*]: its rank must be known"));
}

}  // namespace
}  // namespace ug::test
