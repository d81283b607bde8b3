// The ops of TensorFlow that the importer rewrites. The results are TensorFlow 2.19's, to six
// digits.

#include "tests/support/fixture.h"
#include "tests/support/program.h"
#include "tools/harness/graphs.h"

namespace ug::test {
namespace {

struct Rule {
  const char* program;
  const char* results;  // The first outputs of its last call.
};

const Rule kRules[] = {
    // Mathematics.
    {"Softsign float32[3](-3,0,1)", "float32[3](-0.75,0,0.5)"},
    {"Asinh float32[4](-1e30,-1e-8,0,2)", "float32[4](-69.7707,-1e-08,0,1.44364)"},
    {"Acosh float32[3](1,1.5,1e30)", "float32[3](0,0.962424,69.7707)"},
    {"Atanh float32[3](-0.5,1e-8,1)", "float32[3](-0.549306,1e-08,inf)"},
    {"TruncateDiv int32[3](7,-7,1) int32[](2)", "int32[3](3,-3,0)"},
    {"TruncateDiv float32[2](7.5,-7.5) float32[](2)", "float32[2](3,-3)"},
    {"Mod int32[4](7,-7,7,-7) int32[4](3,3,-3,-3)", "int32[4](1,-1,1,-1)"},
    {"TruncateMod float32[2](7.5,-7.5) float32[](2)", "float32[2](1.5,-1.5)"},
    {"Xdivy float32[2](0,3) float32[2](0,2)", "float32[2](0,1.5)"},
    {"Xlog1py float32[2](0,2) float32[2](-1,1)", "float32[2](0,1.38629)"},
    {"ApproximateEqual tolerance=0.5 float32[2](1,1) float32[2](1.25,1.5)", "bool[2](1,1)"},
    {"L2Loss float32[2,2](1,2,3,4)", "float32[](15)"},
    {"EuclideanNorm keep_dims=true float32[2,2](3,4,5,12) int32[](1)", "float32[2,1](5,13)"},
    {"EuclideanNorm float32[2,2](3e30,4e30,5e-30,12e-30) int32[](1)", "float32[2](5e30,13e-30)"},
    {"LinSpace float32[](1) float32[](2) int32[](3)", "float32[3](1,1.5,2)"},
    {"LinSpace float32[](1) float32[](2) int32[](1)", "float32[1](1)"},
    {"SegmentSum float32[4](1,2,4,8) int32[4](0,0,1,3)", "float32[4](3,4,0,8)"},
    {"SegmentMean float32[4](1,2,4,8) int32[4](0,0,1,3)", "float32[4](1.5,4,0,8)"},
    {"InTopK k=1 float32[3,2](1,2,2,2,nan,0) int32[3](0,1,0)", "bool[3](0,1,0)"},
    {"InTopKV2 float32[2,3](1,2,3) int32[2](0,1) int32[](2)", "bool[2](0,1)"},
    // Gradients.
    {"TanhGrad float32[2](0.5,-1) float32[2](2)", "float32[2](1.5,0)"},
    {"SigmoidGrad float32[2](0.5,0.25) float32[2](2)", "float32[2](0.5,0.375)"},
    {"SqrtGrad float32[2](0.5,4) float32[2](2)", "float32[2](2,0.25)"},
    {"RsqrtGrad float32[2](0.5,2) float32[2](2)", "float32[2](-0.125,-8)"},
    {"ReciprocalGrad float32[2](0.5,-2) float32[2](2)", "float32[2](-0.5,-8)"},
    {"EluGrad float32[3](2) float32[3](-0.5,0,1)", "float32[3](1,2,2)"},
    {"SeluGrad float32[3](2) float32[3](-0.5,0,1)", "float32[3](2.5162,2.1014,2.1014)"},
    {"Relu6Grad float32[4](2) float32[4](0,1,6,7)", "float32[4](0,2,0,0)"},
    {"LeakyReluGrad alpha=0.25 float32[3](2) float32[3](-1,0,1)", "float32[3](0.5,0.5,2)"},
    {"SoftplusGrad float32[2](2) float32[2](0,-1)", "float32[2](1,0.537883)"},
    {"SoftsignGrad float32[2](2) float32[2](0,-1)", "float32[2](2,0.5)"},
    {"BiasAddGrad float32[2,2,2](1,2,3,4,5,6,7,8)", "float32[2](16,20)"},
    {"BiasAddGrad data_format=NCHW float32[2,2,2](1,2,3,4,5,6,7,8)", "float32[2](14,22)"},
    {"ConcatOffset int32[](-1) int32[2](2,3) int32[2](2,4) int32[2](2,1)",
     "int32[2](0,0) int32[2](0,3) int32[2](0,7)"},
    {"FusedBatchNormGrad epsilon=0.5 is_training=false float32[2,1,1,2](1,2,3,5) "
     "float32[2,1,1,2](0,1,2,4) float32[2](2,3) float32[2](1,2) float32[2](0.5,3.5)",
     "float32[2,1,1,2](2,3,6,7.5) float32[2](2,4) float32[2](4,7)"},
    {"FusedBatchNormGradV3 epsilon=0.5 float32[3,1,1,1](1,2,5) float32[3,1,1,1](-1.5,0,1.5) "
     "float32[1](2) float32[1](0) float32[1](1.5) float32[0]",
     "float32[3,1,1,1](-0.235703,-0.942809,1.17851) float32[1](4.24264) float32[1](8)"},
    // Arrays.
    {"Concat int32[](1) float32[2,1](1,2) float32[2,2](3,4,5,6)", "float32[2,3](1,3,4,2,5,6)"},
    {"Gather float32[3](1,2,3) int32[2](2,0)", "float32[2](3,1)"},
    {"Reverse float32[2,2](1,2,3,4) bool[2](0,1)", "float32[2,2](2,1,4,3)"},
    {"Empty dtype=int32 init=true int32[2](1,2)", "int32[1,2](0,0)"},
    {"TensorScatterSub float32[3](1,2,3) int32[2,1](2,2) float32[2](1,4)", "float32[3](1,2,-2)"},
    {"TensorScatterUpdate float32[2,2](1,2,3,4) int32[1,1](1) float32[1,2](nan,9)",
     "float32[2,2](1,2,nan,9)"},
    {"TensorScatterUpdate bool[3](1,1,0) int64[2,1](0,2) bool[2](0,1)", "bool[3](0,1,1)"},
    {"BroadcastArgs int32[3](2,1,0) int32[2](3,1)", "int32[3](2,3,0)"},
    {"DynamicStitch int32[2](0,2) int32[2](1,2) float32[2](1,2) float32[2](3,4)",
     "float32[3](1,3,4)"},
    {"ListDiff int32[4](1,2,3,1) int32[2](2,4)", "int32[3](1,3,1) int32[3](0,2,3)"},
    {"MirrorPad mode=REFLECT float32[1,3](1,2,3) int32[2,2](0,0,2,1)", "float32[1,6](3,2,1,2,3,2)"},
    {"MirrorPad mode=SYMMETRIC float32[3](1,2,3) int64[1,2](1,3)", "float32[7](1,1,2,3,3,2,1)"},
    {"ReverseSequence seq_dim=0 batch_dim=1 float32[3,2](1,2,3,4,5,6) int32[2](2,3)",
     "float32[3,2](3,6,1,4,5,2)"},
    {"Roll float32[2,3](1,2,3,4,5,6) int32[2](-4,1) int32[2](-1,0)", "float32[2,3](5,6,4,2,3,1)"},
    {"Roll float32[0,2] int32[1](1) int32[1](0)", "float32[0,2]"},
    {"Where float32[2,2](0,2,-1,0)", "int64[2,2](0,1,1,0)"},
    {"Where bool[3](0)", "int64[0,1]"},
    // Images.
    {"SpaceToBatchND float32[1,3,1](1,2,3) int32[1](2) int32[1,2](1,0)", "float32[2,2,1](0,2,1,3)"},
    {"BatchToSpaceND float32[2,2,1](0,2,1,3) int32[1](2) int32[1,2](1,0)", "float32[1,3,1](1,2,3)"},
    {"SpaceToBatch block_size=2 float32[1,2,3,1](1,2,3,4,5,6) int32[2,2](0,0,0,1)",
     "float32[4,1,2,1](1,3,2,0,4,6,5,0)"},
    {"BatchToSpace block_size=2 float32[4,1,1,1](1,2,3,4) int32[2,2](0,1,0,0)",
     "float32[1,1,2,1](1,2)"},
    {"SpaceToDepth block_size=2 float32[1,2,4,1](1,2,3,4,5,6,7,8)",
     "float32[1,1,2,4](1,2,5,6,3,4,7,8)"},
    {"DepthToSpace block_size=2 float32[1,1,2,4](1,2,3,4,5,6,7,8)",
     "float32[1,2,4,1](1,2,5,6,3,4,7,8)"},
    {"ResizeBilinear uint8[1,1,2,1](0,8) int32[2](1,4)", "float32[1,1,4,1](0,4,8,8)"},
    {"ResizeBilinear align_corners=true float32[1,2,1,1](0,6) int32[2](4,1)",
     "float32[1,4,1,1](0,2,4,6)"},
    {"ResizeBilinear half_pixel_centers=true float32[1,1,2,1](0,8) int32[2](1,4)",
     "float32[1,1,4,1](0,2,6,8)"},
    {"ResizeNearestNeighbor int32[1,1,3,1](1,2,3) int32[2](1,5)", "int32[1,1,5,1](1,1,2,2,3)"},
    {"ResizeNearestNeighbor align_corners=true float32[1,1,3,1](1,2,3) int32[2](1,5)",
     "float32[1,1,5,1](1,2,2,3,3)"},
    {"ResizeNearestNeighbor half_pixel_centers=true float32[1,3,1,1](1,2,3) int32[2](2,1)",
     "float32[1,2,1,1](1,3)"},
    {"LRN depth_radius=1 bias=2.0 alpha=0.5 beta=1.0 float32[1,1,1,3](1,2,3)",
     "float32[1,1,1,3](0.222222,0.222222,0.352941)"},
    {"MaxPoolV2 padding=SAME float32[1,1,3,1](1,3,2) int32[4](1,1,2,1) int32[4](1,1,2,1)",
     "float32[1,1,2,1](3,2)"},
    // Lists.
    {"TensorListScatterV2 float32[2](1,2) int32[2](2,0) int32[0] int32[](4)\n"
     "TensorListStack element_dtype=float32 $0 int32[0]",
     "float32[4](2,0,1,0)"},
    {"TensorListScatter float32[2,1](1,2) int32[2](1,0) int32[1](1)\n"
     "TensorListGather element_dtype=float32 $0 int32[3](1,1,0) int32[1](1)",
     "float32[3,1](1,1,2)"},
    {"TensorListFromTensor float32[2](1,2) int32[0]\n"
     "TensorListScatterIntoExistingList $0 float32[2](7,8) int32[2](2,0)\n"
     "TensorListStack element_dtype=float32 $1 int32[0]",
     "float32[3](8,2,7)"},
    {"TensorListSplit float32[3](1,2,3) int32[1](-1) int64[3](2,0,1)\n"
     "TensorListConcat element_dtype=float32 $0",
     "float32[3](1,2,3) int64[3](2,0,1)"},
    {"TensorArrayV3 dtype=float32 dynamic_size=true int32[](1)\n"
     "TensorArrayScatterV3 $0 int32[2](1,0) float32[2](1,2) $0:1\n"
     "TensorArrayWriteV3 $0 int32[](2) float32[](5) $1\n"
     "TensorArrayGatherV3 dtype=float32 $0 int32[3](2,0,1) $2",
     "float32[3](5,2,1)"},
    {"TensorArrayV3 dtype=float32 int32[](3)\n"
     "TensorArrayWriteV3 $0 int32[](0) float32[](5) $0:1\n"
     "TensorArrayScatterV3 $0 int32[1](2) float32[1](7) $1\n"
     "TensorArrayReadV3 dtype=float32 $0 int32[](2) $2",
     "float32[](7)"},
    {"TensorArrayV3 dtype=float32 int32[](2)\n"
     "TensorArraySplitV3 $0 float32[3](1,2,3) int64[2](1,2) $0:1\n"
     "TensorArrayConcatV3 dtype=float32 $0 $1",
     "float32[3](1,2,3) int64[2](1,2)"},
    {"TensorArrayV3 dtype=float32 int32[](2)\n"
     "TensorArraySizeV3 $0 $0:1",
     "int32[](2)"},
    {"OptionalFromValue float32[2]\n"
     "OptionalHasValue $0",
     "bool[](1)"},
    {"OptionalNone\n"
     "OptionalHasValue $0",
     "bool[](0)"},
    // Random.
    {"StatelessRandomGetKeyCounter int32[2](1,2)\n"
     "StatelessRandomUniformV2 int32[1](2) $0 $0:1 int32[](1)",
     "float32[2](0.84406,0.192045)"},
    {"StatelessRandomGetKeyCounter int32[2](1,2)\n"
     "StatelessRandomNormalV2 int32[1](2) $0 $0:1 int32[](1)",
     "float32[2](0.54411,0.20738)"},
    {"StatelessRandomGetKeyCounter int32[2](1,2)\n"
     "StatelessTruncatedNormalV2 int32[1](2) $0 $0:1 int32[](1)",
     "float32[2](0.54411,0.20738)"},
    {"RandomUniformInt int32[1](2) int32[](4) int32[](5)", "int32[2](4,4)"},
};

class ImportRule : public ApiTest {
 protected:
  Tensors RunImported(const Program& program, size_t num_results) {
    std::vector<std::string> names;
    Tensors feeds;
    for (size_t i = 0; i < program.inputs.size(); ++i) {
      if (!program.inputs[i].is_float()) continue;
      names.push_back("x" + std::to_string(i));
      feeds.push_back(Make(program.inputs[i]));
    }
    std::vector<std::string> fetches(num_results, "n" + std::to_string(program.calls.size() - 1));
    for (size_t i = 0; i < num_results; ++i) fetches[i] += ":" + std::to_string(i);
    const std::string text = program.AsGraphDef();
    UG_Context* graph = Own(UG_ImportGraph(text.data(), text.size(), status));
    return harness::RunGraph(ctx, graph, names, feeds, fetches, status);
  }
};

TEST_F(ImportRule, EachGivesWhatTensorFlowGives) {
  for (const Rule& rule : kRules) {
    const Arrays expected = ParseProgram(std::string("Results ") + rule.results).value().inputs;
    const Tensors results = RunImported(ParseProgram(rule.program).value(), expected.size());
    EXPECT_TRUE(Ok()) << rule.program;
    UG_ResetStatus(status);
    for (size_t i = 0; i < expected.size(); ++i) {
      EXPECT_EQ(Difference(Read(results[i]), expected[i], {.relative = 1e-5}), "") << rule.program;
    }
  }
}

}  // namespace
}  // namespace ug::test
