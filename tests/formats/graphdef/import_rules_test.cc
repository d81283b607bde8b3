// The ops of TensorFlow that the importer rewrites. The results are TensorFlow 2.19's, to six
// digits, unless a comment says otherwise. The slopes are derivatives, worked out by hand.

#include <algorithm>
#include <set>

#include "tests/harness/graphs.h"
#include "tests/support/fixture.h"
#include "tests/support/program.h"

namespace ug::test {
namespace {

struct Rule {
  const char* program;
  const char* results;  // The first outputs of its last call.
};

const Rule kRules[] = {
    // Other versions of our ops.
    {"Mod int32[4](7,-7,7,-7) int32[4](3,3,-3,-3)", "int32[4](1,-1,1,-1)"},
    {"InTopK k=1 float32[3,2](1,2,2,2,nan,0) int32[3](0,1,0)", "bool[3](0,1,0)"},
    {"Mod float32[3](-1,inf,1) float32[3](inf,1,0)", "float32[3](-1,nan,nan)"},
    {"BatchMatMulV3 Tout=int32 uint8[1,1](200) uint8[1,1](200)", "int32[1,1](40000)"},
    {"FusedBatchNormGrad epsilon=0.5 is_training=false float32[2,1,1,2](1,2,3,5) "
     "float32[2,1,1,2](0,1,2,4) float32[2](2,3) float32[2](1,2) float32[2](0.5,3.5)",
     "float32[2,1,1,2](2,3,6,7.5) float32[2](2,4) float32[2](4,7)"},
    {"Concat int32[](1) float32[2,1](1,2) float32[2,2](3,4,5,6)", "float32[2,3](1,3,4,2,5,6)"},
    {"Gather float32[3](1,2,3) int32[2](2,0)", "float32[2](3,1)"},
    {"Reverse float32[2,2](1,2,3,4) bool[2](0,1)", "float32[2,2](2,1,4,3)"},
    {"Empty dtype=int32 init=true int32[2](1,2)", "int32[1,2](0,0)"},
    {"TensorScatterUpdate float32[2,2](1,2,3,4) int32[1,1](1) float32[1,2](nan,9)",
     "float32[2,2](1,2,nan,9)"},
    {"TensorScatterUpdate bool[3](1,1,0) int64[2,1](0,2) bool[2](0,1)", "bool[3](0,1,1)"},
    {"ParallelDynamicStitch int32[](0) int32[1,2](1,1) uint8[2](9) uint8[1,2,2](255,254,253,252)",
     "uint8[2,2](9,9,253,252)"},
    {"TensorScatterUpdate uint8[2](0) int32[2,1](1) uint8[2](255)", "uint8[2](0,255)"},
    {"SpaceToBatch block_size=2 float32[1,2,3,1](1,2,3,4,5,6) int32[2,2](0,0,0,1)",
     "float32[4,1,2,1](1,3,2,0,4,6,5,0)"},
    {"BatchToSpace block_size=2 float32[4,1,1,1](1,2,3,4) int32[2,2](0,1,0,0)",
     "float32[1,1,2,1](1,2)"},
    {"MaxPoolV2 padding=SAME float32[1,1,3,1](1,3,2) int32[4](1,1,2,1) int32[4](1,1,2,1)",
     "float32[1,1,2,1](3,2)"},
    {"MaxPoolGradV2 padding=VALID float32[1,1,2,1](1,3) float32[1,1,1,1](3) float32[1,1,1,1](5) "
     "int32[4](1,1,2,1) int32[4](1)",
     "float32[1,1,2,1](0,5)"},
    {"FusedResizeAndPadConv2D resize_align_corners=true mode=REFLECT strides=[1,1,1,1] "
     "padding=VALID float32[1,1,2,1](1,3) int32[2](1,3) int32[4,2](0,0,0,0,1,0,0,0) "
     "float32[1,2,1,1](1,10)",
     "float32[1,1,3,1](12,21,32)"},
    {"NonMaxSuppression iou_threshold=0.25 float32[3,4](0,0,2,2,0,1,2,3,5,5,6,6) "
     "float32[3](-2,-1,-3) int32[](3)",
     "int32[2](1,2)"},
    {"NonMaxSuppressionV2 float32[2,4](0,0,2,2,0,1,2,3) float32[2](1,2) int32[](3) float32[](0.5)",
     "int32[2](1,0)"},
    {"ImageProjectiveTransformV2 interpolation=NEAREST float32[1,1,2,1](4,5) "
     "float32[1,8](1,0,1,0,1,0,0,0) int32[2](1,2)",
     "float32[1,1,2,1](5,0)"},
    {"Bincount int32[2,2](1,1,0,7) int32[](3) float32[0]", "float32[3](1,2,0)"},
    {"InplaceAdd float32[3](1,2,3) int32[1](2) float32[1](5)", "float32[3](1,2,8)"},
    {"ToBool float32[](0)", "bool[](0)"},
    {"ToBool float32[1](0)", "bool[](1)"},
    // Sparse tensors.
    {"SparseToDense int32[2](0,2) int32[1](3) float32[](5) float32[](-1)", "float32[3](5,-1,5)"},
    {"SparseSegmentMean float32[3](1,2,4) int32[3](2,0,1) int32[3](0,0,2)", "float32[3](2.5,0,2)"},
    {"SparseSegmentSqrtNWithNumSegments float32[1](3) int32[4](0) int32[4](0) int32[](2)",
     "float32[2](6,0)"},
    {"SparseTensorDenseMatMul adjoint_a=true int64[2,2](0,1,1,1) float32[2](2,3) int64[2](2,2) "
     "float32[2,1](10,100)",
     "float32[2,1](0,320)"},
    {"SparseReshape int64[2,2](0,2,1,1) int64[2](2,3) int64[2](-1,2)",
     "int64[2,2](1,0,2,0) int64[2](3,2)"},
    {"SparseFillEmptyRows int64[2,2](2,1,0,3) float32[2](5,6) int64[2](3,4) float32[](9)",
     "int64[3,2](0,3,1,0,2,1) float32[3](6,9,5) bool[3](0,1,0) int64[2](2,0)"},
    {"CTCGreedyDecoder merge_repeated=true float32[4,1,2](1,0,2,0,0,3,4,0) int32[1](4)",
     "int64[2,2](0,0,0,1) int64[2](0,0) int64[2](1,2) float32[1,1](-10)"},
    {"UnravelIndex int32[2](5,1) int32[2](2,3)", "int32[2,2](1,0,2,1)"},
    // Lists.
    {"TensorListScatter float32[3](1,2,3) int32[3](0,0,1) int32[0]\n"
     "TensorListStack element_dtype=float32 $0 int32[0]",
     "float32[2](2,3)"},
    {"TensorListReserve element_dtype=float32 int32[1](-1) int32[](2)\n"
     "TensorListConcatV2 element_dtype=float32 $0 int32[1](-1) int64[2](1,2)",
     "float32[3](0) int64[2](1,2)"},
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
    {"StatelessRandomGetKeyCounter int32[2](1,2)\n"
     "StatelessRandomUniformIntV2 int32[1](3) $0 $0:1 int32[](3) int32[](-3) int32[](1000)",
     "int32[3](97,284,647)"},
    {"StatelessRandomGetKeyCounterAlg int32[2](1,2)\n"
     "StatelessRandomUniformFullIntV2 dtype=int32 int32[1](3) $0 $0:1 $0:2",
     "int32[3](1105988140,1738052849,-335576002)"},
};

// The results are the gradients of the sum of the first output, for the float inputs.
const Rule kSlopes[] = {
    {"TensorListScatter float32[3] int32[3](0,0,1) int32[0]\n"
     "TensorListStack element_dtype=float32 $0 int32[0]",
     "float32[3](0,1,1)"},
    {"FusedBatchNorm is_training=false epsilon=1.0 float32[1,1,1,1](5) float32[1](2) float32[1](0) "
     "float32[1](1) float32[1](3)",
     "float32[1,1,1,1](1) float32[1](2) float32[1](1) float32[1](-1) float32[1](-0.5)"},
};

// Each fails, with the text in its message.
const Rule kRefusals[] = {
    {"SparseReshape int64[1,1](0) int64[1](6) int64[2](-1,4)", "new_shape does not fit"},
    {"UnravelIndex int32[1](6) int32[2](2,3)", "indices must be positions within dims"},
    {"CheckNumerics message=why float32[2](1,nan)", "node 'n0' has a NaN or an infinity: why"},
    {"CheckNumericsV2 float64[1](-inf)", "a NaN or an infinity"},
    {"RandomUniformInt int32[1](4) int32[](5) int32[](2)", "minval is 5"},
    {"StatelessRandomUniformV2 int32[1](2) int32[2] int32[2] int32[](2)", "but is 2"},
    {"TensorListScatterV2 float32[2] int32[2](0,3) int32[0] int32[](2)", "is 3, outside [0, 2)"},
    {"TensorListSplit float32[3] int32[1](-1) int64[2](1,1)", "lengths must add up"},
    {"TensorArrayV3 dtype=float32 int32[](1)\n"
     "TensorArrayWriteV3 $0 int32[](0) float32[] $0:1\n"
     "TensorArrayScatterV3 $0 int32[1](2) float32[1] $1",
     "index 2 is outside"},
};

Arrays ResultsOf(const Rule& rule) {
  return ParseProgram(std::string("Results ") + rule.results).value().inputs;
}

class ImportRule : public ModeTest {
 protected:
  // From the float inputs to the first outputs of the last call.
  Model Imported(const Program& program, size_t num_results) {
    std::vector<std::string> names;
    for (size_t i = 0; i < program.inputs.size(); ++i) {
      if (program.inputs[i].is_float()) names.push_back("x" + std::to_string(i));
    }
    std::vector<std::string> fetches(num_results, "n" + std::to_string(program.calls.size() - 1));
    for (size_t i = 0; i < num_results; ++i) fetches[i] += ":" + std::to_string(i);
    const std::string text = program.AsGraphDef();
    UG_Context* graph = Own(UG_ImportGraph(text.data(), text.size(), status));
    return [=](UG_Context* c, const Tensors& feeds, UG_Status* s) {
      return harness::RunGraph(c, graph, names, feeds, fetches, s);
    };
  }

  Tensors FloatInputs(const Program& program) {
    Tensors feeds;
    for (const Array& input : program.inputs) {
      if (input.is_float()) feeds.push_back(Make(input));
    }
    return feeds;
  }

  void Expect(const Rule& rule, const Tensors& results) {
    const Arrays expected = ResultsOf(rule);
    EXPECT_TRUE(Ok()) << rule.program;
    UG_ResetStatus(status);
    for (size_t i = 0; i < expected.size(); ++i) {
      EXPECT_EQ(Difference(Read(results[i]), expected[i], {.relative = 1e-5}), "") << rule.program;
    }
  }
};
UG_TEST_IN_BOTH_MODES(ImportRule);

TEST_P(ImportRule, EachGivesWhatTensorFlowGives) {
  for (const Rule& rule : kRules) {
    const Program program = ParseProgram(rule.program).value();
    const size_t count = ResultsOf(rule).size();
    Expect(rule, Run(count, FloatInputs(program), Imported(program, count)));
  }
}

TEST_P(ImportRule, HasItsSlopeAtSpecialPoints) {
  for (const Rule& rule : kSlopes) {
    const Program program = ParseProgram(rule.program).value();
    const Model model = Imported(program, 1);
    Tensors arguments = FloatInputs(program);
    const int count = static_cast<int>(arguments.size());
    arguments.push_back(UG_OnesLike(ctx, model(ctx, arguments, status)[0], status));
    Expect(rule, Run(count, arguments, harness::GradientOf(model, count)));
  }
}

TEST_P(ImportRule, RefusesWhatTensorFlowRefuses) {
  for (const Rule& rule : kRefusals) {
    const Program program = ParseProgram(rule.program).value();
    Run(1, FloatInputs(program), Imported(program, 1));
    EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, rule.results)) << rule.program;
  }
}

TEST_P(ImportRule, RandomIntegersFillTheWidestRange) {
  const Program program =
      ParseProgram("RandomUniformInt seed=1 int32[1](64) int32[](-2147483648) int32[](2147483647)")
          .value();
  const Values draws = Read(Run(1, {}, Imported(program, 1))[0]).values;
  EXPECT_EQ(std::set<double>(draws.begin(), draws.end()).size(), 64);
  EXPECT_LT(std::ranges::min(draws), -1e9);
  EXPECT_GT(std::ranges::max(draws), 1e9);
}

}  // namespace
}  // namespace ug::test
