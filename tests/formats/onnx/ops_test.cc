// What ONNX's ops compute, however little a model says of its shapes.

#include <algorithm>

#include "tests/formats/onnx/fixture.h"
#include "tests/harness/graphs.h"
#include "tests/support/stride.h"

namespace ug::test {
namespace {

class OnnxOps : public OnnxTest {
 protected:
  std::string PlanOf(const std::string& text) {
    const OnnxText model(text);
    const Tensors inputs = MakeAll(model.feeds);
    return harness::Contents(UG_DescribePlan(ctx,
                                             Open(text).Function(model.inputs, model.outputs).get(),
                                             inputs.data(), inputs.size(), status));
  }
};
UG_TEST_IN_BOTH_MODES(OnnxOps);

// One mode has the shapes that the cases declare, and the other has no ranks.
TEST_P(OnnxOps, GiveTheOutputsOfOnnxRuntime) {
  const auto cases = OnnxOpCases();
  ASSERT_GT(cases.size(), 40);
  int count = 0;
  for (const auto& [name, text] : cases) {
    if (count++ % std::min(kStride, 3) != 0) continue;
    const OnnxText model(text, /*open_ranks=*/!traced());
    const Tensors results = LoadedModel(folder.Write("model.onnx", model.bytes), status)
                                .Run(ctx, model.inputs, MakeAll(model.feeds), model.outputs);
    for (size_t k = 0; k < results.size() && results[k] != nullptr; ++k) {
      EXPECT_EQ(Difference(Read(results[k]), model.expected[k], {2e-5, 2e-5}), "")
          << name << ", output " << model.outputs[k];
    }
    EXPECT_TRUE(Ok()) << name;
    UG_ResetStatus(status);
  }
}

// Each waits: for the sizes of its input, or until the run for the elements of another.
const char* const kDeferred[] = {
    "input x f64[1,1,?=3] ; s = Mul x,x\n"
    "p = AveragePool s kernel_shape=[2] strides=[2] ceil_mode=1 ; y = Mul p,p ; output y",
    "input x f64[1,1,3] ; input pads i64[6] 0,0,1,0,0,-1 ; s = Sin x\n"
    "p = Pad s,pads mode=\"wrap\" ; y = Mul p,s ; z = ReduceSum y ; output z"};

TEST_P(OnnxOps, ThatWaitHaveDerivativesOfTheSecondOrder) {
  const std::unique_ptr<UG_CheckOptions, void (*)(UG_CheckOptions*)> options(
      UG_NewCheckOptions(status), UG_DeleteCheckOptions);
  UG_SetCheckOrder(options.get(), 2, status);
  for (const char* text : kDeferred) {
    const OnnxText model(text);
    const Tensors inputs = MakeAll(model.feeds);
    UG_CheckReport* report =
        UG_CheckGradients(ctx, Open(text).Function(model.inputs, model.outputs).get(),
                          inputs.data(), inputs.size(), options.get(), status);
    ASSERT_TRUE(Ok());
    EXPECT_TRUE(UG_CheckPassed(report)) << UG_CheckSummary(report);
    UG_DeleteCheckReport(report);
  }
}

TEST_P(OnnxOps, ThatWaitWorkInForwardModeAndUnderVmap) {
  const int32_t first = 0;
  for (const char* text : kDeferred) {
    const OnnxText model(text);
    Tensors inputs = MakeAll(model.feeds);
    UG_Function* f = Own(Open(text).Function(model.inputs, model.outputs).release());
    EXPECT_TRUE(Near(Call(Own(UG_NewJacobianForward(f, &first, 1, status)), inputs)[0],
                     Call(Own(UG_NewJacobianReverse(f, &first, 1, status)), inputs)[0]));

    const Tensors examples = {inputs[0], F64({1, 1, 3}, {3, 1, 2})};
    Tensors each;
    for (UG_Tensor* example : examples) {
      inputs[0] = example;
      each.push_back(Call(f, inputs)[0]);
    }
    inputs[0] = Execute(ctx, "Pack", {}, examples, status)[0];
    EXPECT_TRUE(Near(Call(Own(UG_NewVmap(f, &first, 1, status)), inputs)[0],
                     Execute(ctx, "Pack", {}, each, status)[0]));
  }
}

TEST_P(OnnxOps, InterpolateWithTheSlopeToTheRightOfAWholePosition) {
  // Training starts a deformable convolution with offsets of zero.
  const Owned<UG_Function> f =
      Open(
          "input offsets f32[1,2,1,2] ; weight x f32[1,1,1,2] 1,4 ; weight w f32[1,1,1,1] 1\n"
          "y = DeformConv x,w,offsets ; output y")
          .Function({"offsets"}, {"y"});
  const int32_t first = 0;
  EXPECT_TRUE(Holds(Call(Own(UG_NewGradientFunction(f.get(), &first, 1, status)),
                         {F32({1, 2, 1, 2}, {0, 0, 0, 0})})[0],
                    {1, 2, 1, 2}, {-1, -4, 3, -4}));
}

TEST_P(OnnxOps, OfOldOpsetsBroadcastFromAnAxis) {
  EXPECT_TRUE(Holds(Evaluate("opset 6 ; input x f32[1,2,2] 1,2,-3,4 ; weight c f32[2] 10,-20\n"
                             "a = Add x,c broadcast=1 axis=1 ; y = PRelu a,c ; output y"),
                    {1, 2, 2}, {11, 12, 460, 320}));
}

TEST_P(OnnxOps, FlexAttentionAppliesItsSubgraphs) {
  EXPECT_TRUE(Holds(
      Evaluate(
          "opset 24 ; opset 1 ai.onnx.preview ; input x f32[1,1,2,1] 1,5 ; weight zero f32[] 0\n"
          "y = ai.onnx.preview.FlexAttention x,x,x score_mod={ input s f32[] ; t = Mul s,zero ; "
          "output t } prob_mod={ input p f32[] ; q = Neg p ; output q } ; output y"),
      {1, 1, 2, 1}, {-3, -3}));
}

TEST_P(OnnxOps, LoopOfNoTripsGivesEmptySequences) {
  EXPECT_TRUE(Holds(Evaluate("input n i64[] 0 ; input x f32[2]\n"
                             "y = Loop n,_ body={ input i i64[] ; input on bool[] ; z = Neg x ; "
                             "output on ; output z } ; output y"),
                    {0, 2}, {}));
}

TEST_P(OnnxOps, DrawAnewInEveryRun) {
  LoadedModel model = Open(
      "input x f32[1,2000] ; input on bool[] ; weight ratio f32[] 0.25 ; weight odds f32[1,2] "
      "0,-inf\n"
      "dropped = Dropout x,ratio,on seed=1 ; quarter = Mul x,ratio ; coins = Bernoulli quarter "
      "seed=2.0\n"
      "even = RandomUniformLike x low=2.0 high=4.0 seed=3.0\n"
      "bell = RandomNormal shape=[2000] mean=5.0 scale=0.5 seed=4.0\n"
      "choice = Multinomial odds sample_size=2000 ; output dropped");
  UG_Tensor* ones = Make(harness::Filled(UG_FLOAT32, {1, 2000}, 1));
  const auto run = [&](double training, const Names& fetches) {
    return model.Run(ctx, {"x", "on"}, {ones, Bools({}, {training})}, fetches);
  };
  const Tensors draws = run(1, {"dropped", "coins", "even", "bell", "choice"});
  const Values means = {1, 0.25, 3, 5, 0};
  for (size_t k = 0; k < means.size(); ++k) {
    double sum = 0;
    for (const double value : Read(draws[k]).values) sum += value;
    EXPECT_NEAR(sum / 2000, means[k], 0.05) << k;
  }
  EXPECT_NE(Read(run(1, {"dropped"})[0]).values, Read(draws[0]).values);
  EXPECT_TRUE(Near(run(0, {"dropped"})[0], ones));
}

TEST_P(OnnxOps, NameWhatIsWrongWithANode) {
  const std::pair<const char*, const char*> faults[] = {
      {"y = Conv x", "Conv (node 'y': it lacks input 1)"},
      {"y = Flatten x axis=3", "axis 3 is outside [-2, 2)"},
      {"y = Flatten x axis=1.0", "its attribute 'axis' is of the wrong type"},
      {"y = LRN x", "it lacks the attribute 'size'"},
      {"y = MaxPool x kernel_shape=[0]", "the window is [0]"},
      {"y = Gelu x approximate=\"erf\"", "approximate is 'erf', not one of none, tanh"},
      {"s = SequenceConstruct x ; y = Celu s", "input 0 is a sequence"},
      {"y = RandomNormalLike x dtype=7", "it draws floats, not int64"},
      {"y,z = Neg x", "it has 2 outputs, and the op has 1"},
      {"y = If x then_branch={ output x }", "it lacks the graph 'else_branch'"},
      {"input axes i64[2] 0,0 ; y = Unsqueeze x,axes",
       "Unsqueeze (node 'y'): the axes [0,0] repeat"}};
  for (const auto& [node, message] : faults) {
    Evaluate(std::string("input x f32[1,1] ; output y\n") + node);
    EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, message));
  }
}

TEST_P(OnnxOps, LeaveNoShapeArithmeticInAPlan) {
  if (!traced()) return;
  const std::string plan = PlanOf(
      "input x f32[?=8,?=8,64] ; weight w f32[64,64] ; weight rest i64[1] -1 ; weight zero i64[1] "
      "0\n"
      "shape = Shape x ; batch = Gather shape,zero ; sizes = Concat batch,rest axis=0\n"
      "product = MatMul x,w ; y = Reshape product,sizes ; output y");
  EXPECT_NE(plan.find("Product(BatchMatMulV2)"), std::string::npos) << plan;
  for (const char* op : {"Gather", "Concat", "Select", "Deferred"})
    EXPECT_EQ(plan.find(op), std::string::npos) << plan;
}

TEST_P(OnnxOps, KeepChannelsLastFromOneConvolutionToTheNext) {
  if (!traced()) return;
  const std::string plan = PlanOf(
      "input x f32[2,8,16,16] ; weight w f32[8,8,3,3] ; weight b f32[8] ; weight v f32[8,16,3,3]\n"
      "a = Conv x,w,b pads=[1,1,1,1] ; r = Relu a ; c = Conv r,w,b pads=[1,1,1,1] ; s = Add r,c\n"
      "both = Concat r,s axis=1 ; d = Conv both,v ; y = GlobalAveragePool d ; output y");
  EXPECT_NE(plan.find("Window(ConvGeneral, AddV2, Relu)"), std::string::npos) << plan;
  // That of the input.
  EXPECT_EQ(plan.find("Transpose"), plan.rfind("Transpose")) << plan;
}

}  // namespace
}  // namespace ug::test
