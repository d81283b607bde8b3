// The composites that stand for a formula or a short algorithm. The results in the tables are
// TensorFlow 2.19's, or NumPy's for an op that TensorFlow lacks. The slopes are worked out by hand.

#include <cmath>

#include "tests/core/ops/rows.h"
#include "tests/support/program.h"

namespace ug::test {
namespace {

struct Case {
  const char* call;  // As tests/support/program.h has it.
  const char* expected;
  int line = __builtin_LINE();
};

// Their gradients are checked too.
const Case kSmooth[] = {
    {"TruncateDiv int32[3](7,-7,1) int32[](2)", "int32[3](3,-3,0)"},
    {"TruncateDiv float64[2](7.5,-7.5) float64[](2)", "float64[2](3,-3)"},
    {"ApproximateEqual tolerance=0.5 float64[2](1,1) float64[2](1.25,1.5)", "bool[2](1,1)"},
    {"ApproximateEqual int32[2](-2147483648,3) int32[2](0,3)", "bool[2](0,1)"},
    {"L2Loss float64[2,2](1,2,3,4)", "float64[](15)"},
    {"EuclideanNorm keep_dims=true float64[2,2](3,4,5,12) int32[](1)", "float64[2,1](5,13)"},
    {"LinSpace float64[](1) float64[](2) int32[](3)", "float64[3](1,1.5,2)"},
    {"LinSpace float64[](1) float64[](2) int32[](1)", "float64[1](1)"},
    {"SegmentSum float64[4](1,2,4,8) int32[4](0,0,1,3)", "float64[4](3,4,0,8)"},
    {"SegmentMean float64[4](1,2,4,8) int32[4](0,0,1,3)", "float64[4](1.5,4,0,8)"},
    {"InTopKV2 float64[2,3](1,2,3) int32[2](0,1) int32[](2)", "bool[2](0,1)"},
    {"TanhGrad float64[2](0.5,-1) float64[2](2)", "float64[2](1.5,0)"},
    {"SigmoidGrad float64[2](0.5,0.25) float64[2](2)", "float64[2](0.5,0.375)"},
    {"SqrtGrad float64[2](0.5,4) float64[2](2)", "float64[2](2,0.25)"},
    {"RsqrtGrad float64[2](0.5,2) float64[2](2)", "float64[2](-0.125,-8)"},
    {"ReciprocalGrad float64[2](0.5,-2) float64[2](2)", "float64[2](-0.5,-8)"},
    {"SoftplusGrad float64[2](2) float64[2](0,-1)", "float64[2](1,0.537883)"},
    {"BiasAddGrad float64[2,2,2](1,2,3,4,5,6,7,8)", "float64[2](16,20)"},
    {"BiasAddGrad data_format=NCHW float64[2,2,2](1,2,3,4,5,6,7,8)", "float64[2](14,22)"},
    {"ConcatOffset N=3 int32[](-1) int32[2](2,3) int32[2](2,4) int32[2](2,1)",
     "int32[2](0,0) int32[2](0,3) int32[2](0,7)"},
    {"FusedBatchNormGradV3 epsilon=0.5 float64[3,1,1,1](1,2,5) float64[3,1,1,1](-1.5,0,1.5) "
     "float64[1](2) float64[1](0) float64[1](1.5) float64[0]",
     "float64[3,1,1,1](-0.235703,-0.942809,1.17851) float64[1](4.24264) float64[1](8)"},
    {"TensorScatterSub float64[3](1,2,3) int32[2,1](2,2) float64[2](1,4)", "float64[3](1,2,-2)"},
    {"BroadcastArgs int32[3](2,1,0) int32[2](3,1)", "int32[3](2,3,0)"},
    {"DynamicStitch int32[2](0,2) int32[2](1,2) float64[2](1,2) float64[2](3,4)",
     "float64[3](1,3,4)"},
    {"DynamicStitch int32[3](0,0,1) float64[3](1,3,5)", "float64[2](3,5)"},
    {"TensorScatterSub uint8[2](3) int32[1,1](1) uint8[1](4)", "uint8[2](3,255)"},
    {"Roll float64[3](1,2,3) int32[1](-2147483648) int32[1](0)", "float64[3](3,1,2)"},
    {"MirrorPad mode=REFLECT float64[1,3](1,2,3) int32[2,2](0,0,2,1)", "float64[1,6](3,2,1,2,3,2)"},
    {"MirrorPad mode=SYMMETRIC float64[3](1,2,3) int64[1,2](1,3)", "float64[7](1,1,2,3,3,2,1)"},
    {"ReverseSequence seq_dim=0 batch_dim=1 float64[3,2](1,2,3,4,5,6) int32[2](2,3)",
     "float64[3,2](3,6,1,4,5,2)"},
    {"Roll float64[2,3](1,2,3,4,5,6) int32[2](-4,1) int32[2](-1,0)", "float64[2,3](5,6,4,2,3,1)"},
    {"Roll float64[0,2] int32[1](1) int32[1](0)", "float64[0,2]"},
    {"Where float64[2,2](0,2,-1,0)", "int64[2,2](0,1,1,0)"},
    {"Where bool[3](0)", "int64[0,1]"},
    {"SpaceToBatchND float64[1,3,1](1,2,3) int32[1](2) int32[1,2](1,0)", "float64[2,2,1](0,2,1,3)"},
    {"BatchToSpaceND float64[2,2,1](0,2,1,3) int32[1](2) int32[1,2](1,0)", "float64[1,3,1](1,2,3)"},
    {"SpaceToBatchND float64[1,2,2](1,2,3,4) int32[2](1,2) int32[2,2](0,0,0,2)",
     "float64[2,2,2](1,0,3,0,2,0,4,0)"},
    {"SpaceToDepth block_size=2 float64[1,2,4,1](1,2,3,4,5,6,7,8)",
     "float64[1,1,2,4](1,2,5,6,3,4,7,8)"},
    {"DepthToSpace block_size=2 float64[1,1,2,4](1,2,3,4,5,6,7,8)",
     "float64[1,2,4,1](1,2,5,6,3,4,7,8)"},
    {"ResizeNearestNeighbor int32[1,1,3,1](1,2,3) int32[2](1,5)", "int32[1,1,5,1](1,1,2,2,3)"},
    {"ResizeNearestNeighbor align_corners=true float64[1,1,3,1](1,2,3) int32[2](1,5)",
     "float64[1,1,5,1](1,2,2,3,3)"},
    {"ResizeNearestNeighbor half_pixel_centers=true float64[1,3,1,1](1,2,3) int32[2](2,1)",
     "float64[1,2,1,1](1,3)"},
    {"LRN depth_radius=1 bias=2.0 alpha=0.5 beta=1.0 float64[1,1,1,3](1,2,3)",
     "float64[1,1,1,3](0.222222,0.222222,0.352941)"},
    {"EluGrad float64[2](2) float64[2](-0.5,1)", "float64[2](1,2)"},
    {"SeluGrad float64[2](2) float64[2](-0.5,1)", "float64[2](2.5162,2.1014)"},
    {"Relu6Grad float64[3](2) float64[3](-1,1,7)", "float64[3](0,2,0)"},
    {"LeakyReluGrad float64[2](2) float64[2](-1,1)", "float64[2](0.4,2)"},
    {"SoftsignGrad float64[2](2) float64[2](3,-1)", "float64[2](0.125,0.5)"},
    {"FusedBatchNormGradV3 data_format=NCHW epsilon=0.5 is_training=false "
     "float64[1,2,2,1](1,3,2,5) "
     "float64[1,2,2,1](0,2,1,4) float64[2](2,3) float64[2](1,2) float64[2](0.5,3.5) float64[0]",
     "float64[1,2,2,1](2,6,3,7.5) float64[2](2,4) float64[2](4,7)"},
    {"LinSpace float64[2](0,4) float64[](2) int64[](3)", "float64[3,2](0,4,1,3,2,2)"},
    {"PNorm float64[2,2](1,-2,3,4) int32[1](-1) float64[](3)", "float64[2](2.08008,4.49794)"},
    {"PNorm keep_dims=true float64[2](2,-6) int32[1](0) float64[](-1)", "float64[1](1.5)"},
    {"Variance float64[2,3](1,2,6,0,0,3) int32[1](1)", "float64[2](4.66667,2)"},
    {"Variance keep_dims=true ddof=1 float64[2,2](1,2,3,6) int32[2](0,1)", "float64[1,1](4.66667)"},
    {"StandardDeviation ddof=1 float64[3,2](1,0,2,0,6,3) int32[](0)",
     "float64[2](2.64575,1.73205)"},
    {"NanToNum float64[2](1,-2) float64[](3) float64[](4) float64[](5)", "float64[2](1,-2)"},
    {"IsClose float64[3](1,1.2,100) float64[3](1,1,105) float64[](0.1) float64[](0.05)",
     "bool[3](1,0,1)"},
    {"RoundDecimals decimals=1 float64[3](0.25,-1.37,2)", "float64[3](0.2,-1.4,2)"},
    {"RoundDecimals decimals=-1 int32[3](15,25,-26)", "int32[3](20,20,-30)"},
    {"ExactFloorDiv int32[2](7,-7) int32[](2)", "int32[2](3,-4)"},
    {"Sort axis=0 float64[3,2](3,1,1,2,2,0)", "float64[3,2](1,0,2,1,3,2)"},
    {"Sort bool[3](1,0,1)", "bool[3](0,1,1)"},
    {"ArgSort axis=-2 int32[3,2](2,1,1,1,2,0)", "int64[3,2](1,2,0,0,2,1)"},
    {"ListDiff out_idx=int64 float64[3](1,2,3) float64[1](5)", "float64[3](1,2,3) int64[3](0,1,2)"},
    {"PadEdges mode=EDGE paddings=[1,0,0,2] float64[1,2](1,2)", "float64[2,4](1,2,2,2)"},
    {"PadEdges mode=WRAP paddings=[4,1] float64[3](1,2,3)", "float64[8](3,1,2,3,1,2,3,1)"},
    {"PadEdges mode=REFLECT paddings=[1,0,4,1] float64[1,3](1,2,3)",
     "float64[2,8](1,2,3,2,1,2,3,2)"},
    {"PadEdges mode=SYMMETRIC paddings=[3,3] float64[2](1,2)", "float64[8](2,2,1,1,2,2,1,1)"},
    {"Repeat axis=-1 float64[2,2](1,2,3,4) int32[1](2)", "float64[2,4](1,1,2,2,3,3,4,4)"},
    {"Repeat axis=0 float64[4](1,2,3,4) int64[4](0,2,0,1)", "float64[3](2,2,4)"},
    {"Diff n=2 axis=-2 float64[4,1](1,2,4,8)", "float64[2,1](1,2)"},
    {"Diff axis=1 bool[1,3](1,1,0)", "bool[1,2](0,1)"},
    {"Diff n=5 float64[2]", "float64[0]"},
    {"DynamicSlice float64[2,3](1,2,3,4,5,6) int32[2](-1,7) int32[2](1,2)", "float64[1,2](5,6)"},
    {"DynamicUpdateSlice float64[4](1,2,3,4) float64[2](8,9) int64[1](3)", "float64[4](1,2,8,9)"},
    {"Diagonal offset=1 float64[2,3](1,2,3,4,5,6)", "float64[2](2,6)"},
    {"Diagonal offset=-1 axis1=2 axis2=0 float64[2,2,3](1,2,3,4,5,6,7,8,9,10,11,12)",
     "float64[2,2](2,9,5,12)"},
    {"Diagonal offset=5 float64[2,3]", "float64[0]"},
    {"MatrixTrace float64[2,2,2](1,2,3,4,5,6,7,8)", "float64[2](5,13)"},
    {"DiagonalMatrix float64[2,2](1,2,3,4)", "float64[2,2,2](1,0,0,2,3,0,0,4)"},
    {"DiagonalMatrix offset=-1 float64[2](1,2)", "float64[3,3](0,0,0,1,0,0,0,2,0)"},
    {"Tril float64[2,3](1,2,3,4,5,6)", "float64[2,3](1,0,0,4,5,0)"},
    {"Triu offset=1 float64[1,2,3](1,2,3,4,5,6)", "float64[1,2,3](0,2,3,0,0,6)"},
    {"Tensordot axes_a=[0,-1] axes_b=[1,0] float64[2,2,1](1,2,3,4) float64[1,2,3](1,0,2,0,1,3)",
     "float64[2,3](1,3,11,2,4,16)"},
    {"Tensordot axes_a=[] axes_b=[] float64[2](1,2) float64[](3)", "float64[2](3,6)"},
    {"Contract equation=kj,ji,i float64[2,2](1,2,3,4) float64[2,2](0,1,2,0) float64[2](1,5)",
     "float64[2](9,23)"},
    {"Contract equation=...j,jj->... float64[2,3](1,2,3,4,5,6) float64[1,1](2)",
     "float64[2](12,30)"},
    {"Contract equation=ba float64[1,2](1,2)", "float64[2,1](1,2)"},
    {"SpaceToDepth block_size=2 data_format=NCHW float64[1,2,2,2](1,2,3,4,5,6,7,8)",
     "float64[1,8,1,1](1,5,2,6,3,7,4,8)"},
    {"ResizeBilinear float64[1,2,1,1](1,3) int32[2](4,1)", "float32[1,4,1,1](1,2,3,3)"},
};

// At kinks, infinities and the ends of a dtype's range.
const Case kSpecial[] = {
    {"Softsign float32[3](-3,0,1)", "float32[3](-0.75,0,0.5)"},
    {"Asinh float32[4](-1e30,-1e-8,0,2)", "float32[4](-69.7707,-1e-08,0,1.44364)"},
    {"Acosh float32[3](1,1.5,1e30)", "float32[3](0,0.962424,69.7707)"},
    {"Atanh float32[3](-0.5,1e-8,1)", "float32[3](-0.549306,1e-08,inf)"},
    {"TruncateMod float32[2](7.5,-7.5) float32[](2)", "float32[2](1.5,-1.5)"},
    {"Xdivy float32[2](0,3) float32[2](0,2)", "float32[2](0,1.5)"},
    {"Xlog1py float32[2](0,2) float32[2](-1,1)", "float32[2](0,1.38629)"},
    {"EuclideanNorm float32[2,2](3e30,4e30,5e-30,12e-30) int32[](1)", "float32[2](5e30,13e-30)"},
    {"Asinh float32[4](3e38,-inf,nan,2e9)", "float32[4](89.28999,-inf,nan,22.10956)"},
    {"Acosh float32[4](3e38,inf,0.5,-2e9)", "float32[4](89.28999,inf,nan,nan)"},
    {"TruncateMod int32[3](-2147483648,-2147483648,5) int32[3](7,-1,-2147483648)",
     "int32[3](-2,0,5)"},
    {"Xdivy float32[3](0,0,1) float32[3](nan,-2,0)", "float32[3](0,0,inf)"},
    {"Xlog1py float32[3](0) float32[3](nan,-2,inf)", "float32[3](0)"},
    {"InTopKV2 float32[4,3](1,nan,3,1,-inf,3,1,2,3,1,2,3) int32[4](2,2,3,-1) int32[](2)",
     "bool[4](0)"},
    {"LinSpace float32[](1) float32[](inf) int32[](3)", "float32[3](1,inf,inf)"},
    {"SqrtGrad float32[2](0,nan) float32[2](0)", "float32[2](0)"},
    {"ReciprocalGrad float32[1](inf) float32[1](0)", "float32[1](0)"},
    {"EluGrad float32[3](2) float32[3](-0.5,0,1)", "float32[3](1,2,2)"},
    {"SeluGrad float32[3](2) float32[3](-0.5,0,1)", "float32[3](2.5162,2.1014,2.1014)"},
    {"Relu6Grad float32[4](2) float32[4](0,1,6,7)", "float32[4](0,2,0,0)"},
    {"Relu6Grad uint8[3](2) uint8[3](0,5,7)", "uint8[3](0,2,0)"},
    {"LeakyReluGrad alpha=0.25 float32[3](2) float32[3](-1,0,1)", "float32[3](0.5,0.5,2)"},
    {"SoftsignGrad float32[2](2) float32[2](0,-1)", "float32[2](2,0.5)"},
    {"ListDiff int32[4](1,2,3,1) int32[2](2,4)", "int32[3](1,3,1) int32[3](0,2,3)"},
    {"ResizeBilinear uint8[1,1,2,1](0,8) int32[2](1,4)", "float32[1,1,4,1](0,4,8,8)"},
    {"ResizeBilinear align_corners=true float32[1,2,1,1](0,6) int32[2](4,1)",
     "float32[1,4,1,1](0,2,4,6)"},
    {"ResizeBilinear half_pixel_centers=true float32[1,1,2,1](0,8) int32[2](1,4)",
     "float32[1,1,4,1](0,2,6,8)"},
    {"Roll float32[3](1,2,3) int64[1](4294967297) int32[1](0)", "float32[3](2,3,1)"},
    {"Log2 float32[4](0,-1,inf,1.1754943508222875e-38)", "float32[4](-inf,nan,inf,-126)"},
    {"LogAddExp float32[3](-inf,inf,1e30) float32[3](-inf,inf,1)", "float32[3](-inf,inf,1e30)"},
    {"ExactFloorDiv float64[3](1,inf,-1) float64[3](0.1,2,inf)", "float64[3](9,nan,-1)"},
    {"NanToNum float32[3](nan,inf,-inf) float32[](3) float32[](4) float32[](5)",
     "float32[3](3,4,5)"},
    {"IsClose float32[3](inf,1,nan) float32[3](inf,inf,nan) float32[](1) float32[](0)",
     "bool[3](1,0,0)"},
    {"Silu float32[2](-inf,inf)", "float32[2](0,inf)"},
    {"SigmoidCrossEntropyWithLogits float32[3](inf,-inf,inf) float32[3](1,0,0)",
     "float32[3](0,0,inf)"},
    {"Sort float32[4](nan,inf,1,-inf)", "float32[4](-inf,1,inf,nan)"},
    {"PNorm float32[2,2](1e30,1e30,0,0) int32[](1) float32[](4)", "float32[2](1.18921e30,0)"},
    {"StandardDeviation float32[2,2](3e30,-3e30,1e-30,3e-30) int32[](1)", "float32[2](3e30,1e-30)"},
    {"StatelessRandomIntegers int32[1](2) int64[2](1,2) int64[2](3,7) int64[2](4,5)",
     "int64[2](3,7)"},
};

// TensorFlow overflows on these, gives NaN, or refuses an empty axis.
const Case kBeyondTensorFlow[] = {
    {"Softsign float32[2](inf,-inf)", "float32[2](1,-1)"},
    {"L2Loss float32[2](2e19,1e19)", "float32[](2.5e38)"},
    {"EuclideanNorm float32[3,2](3e30,4e30,3e-30,4e-30,inf,1) int32[](1)",
     "float32[3](5e30,5e-30,inf)"},
    {"EuclideanNorm float64[2,2](3e300,4e300,3e-300,4e-300) int32[](1)",
     "float64[2](5e300,5e-300)"},
    {"LinSpace float32[](-3e38) float32[](3e38) int32[](3)", "float32[3](-3e38,0,3e38)"},
    {"SegmentMean uint8[256](200) int32[256](0)", "uint8[1](200)"},
    {"MirrorPad mode=REFLECT float64[0,2] int32[2,2](0,0,1,1)", "float64[0,4]"},
    {"RsqrtGrad float32[1](1e20) float32[1](1e-30)", "float32[1](-5e29)"},
    {"LRN depth_radius=1 float32[1,1,1,4](inf,1,2,2)", "float32[1,1,1,4](nan,0,0.632456,0.666667)"},
    {"ResizeBilinear float32[1,1,3,1](1,inf,2) int32[2](1,3)", "float32[1,1,3,1](1,inf,2)"},
};

// What is expected are the gradients of the sum of the results, for the float inputs.
const Case kSlopes[] = {
    {"Softsign float32[4](0,-1,1e4,inf)", "float32[4](1,0.25,9.998e-9,0)"},
    {"Asinh float32[5](0,-2,1e8,-1e30,inf)", "float32[5](1,0.447214,1e-8,1e-30,0)"},
    {"Acosh float32[3](1,2,1e30)", "float32[3](inf,0.57735,1e-30)"},
    {"TruncateMod float32[3](0,7,-7) float32[3](2,-2,2)", "float32[3](1) float32[3](0,3,3)"},
    {"Xdivy float32[3](0,0,3) float32[3](2,0,2)", "float32[3](0.5,0,0.5) float32[3](0,0,-0.75)"},
    {"Xlog1py float32[2](0) float32[2](1,-1)", "float32[2](0.693147,0) float32[2](0)"},
    {"EuclideanNorm float32[2,2](3e30,4e30,3e-30,4e-30) int32[](1)", "float32[2,2](0.6,0.8)"},
    {"LinSpace float32[](1) float32[](2) int32[](4)", "float32[](2) float32[](2)"},
    {"SegmentMean float32[3,1] int32[3](0,0,2)", "float32[3,1](0.5,0.5,1)"},
    {"SqrtGrad float32[1](2) float32[1](0)", "float32[1](0) float32[1](0.25)"},
    {"DynamicStitch int32[3](0,0,1) int32[1](1) float32[3] float32[1]",
     "float32[3](0,1,0) float32[1](1)"},
    {"ResizeBilinear float32[1,2,1,1] int32[2](4,1)", "float32[1,2,1,1](1.5,2.5)"},
};

// What is expected is a part of the error.
const Case kRefusals[] = {
    {"LinSpace float32[] float32[] int32[](0)", "num must be positive, but is 0"},
    {"SegmentSum float32[2] int32[2](-1,0)", "not negative, but is [-1, 0]"},
    {"SegmentMean float32[2] int32[2](1,0)", "must be sorted"},
    {"InTopKV2 float32[2,3] int32[1](0) int32[](1)", "an element for each row"},
    {"DynamicStitch int32[2](-1,1) float32[2]", "is -1, outside [0, 2)"},
    {"BroadcastArgs int32[1](2) int32[1](3)", "do not broadcast: [2] and [3]"},
    {"MirrorPad mode=REFLECT float32[3] int32[1,2](-1,0)", "negative"},
    {"MirrorPad mode=SYMMETRIC float32[3] int32[1,2](4,0)", "are [[4, 0]] and [3]"},
    {"MirrorPad mode=WRAP float32[3] int32[1,2](1,0)", "WRAP"},
    {"ReverseSequence seq_dim=1 float32[1,3] int32[1](-1)", "seq_lengths must be from 0"},
    {"Roll float32[3] int32[1](1) int32[1](1)", "each shift needs an axis"},
    {"BatchToSpaceND float32[2,2,1] int32[1](2) int32[1,2](2,3)", "do not fit"},
    {"ConcatOffset N=2 int32[](5) int32[2](1,2) int32[2](1,2)", "axis"},
    {"TanhGrad float32[2] float32[1]", "shapes differ"},
    {"PNorm float32[2] int32[](0) float32[](0)", "p must be finite and not 0"},
    {"Sort axis=1 float32[2]", "[1] are not distinct axes"},
    {"Diagonal axis1=1 float32[2,2]", "[1,-1] are not distinct axes"},
    {"Tril float32[2]", "must have two axes or more"},
    {"Tensordot axes_a=[0] axes_b=[0] float32[2] float32[3]", "but have [2] and [3]"},
    {"Contract equation=i,i float32[2] float32[3]", "label 'i' has size 2, but 3"},
    {"Contract equation=i,i float32[2]", "has 2 operands, not 1"},
    {"PadEdges mode=EDGE paddings=[1,1] float32[2,2]", "a pair for each axis"},
    {"Repeat axis=0 float32[2] int32[2](3,-1)", "repeats must be sizes, but is [3, -1]"},
    {"DynamicSlice float32[2,2] int32[1](0) int32[2](1)", "an index for each axis"},
    {"DepthToSpace block_size=2 float32[1,1,1,6]", "a multiple of 4"},
    {"SpaceToBatchND float32[1,3] int32[1](0) int32[1,2](0)", "do not fit"},
    {"ResizeBilinear float32[1,1,1,1] int32[2](0,1)", "size must be positive"},
};

Arrays Parsed(const char* arrays) {
  return ParseProgram(std::string("Arrays ") + arrays).value().inputs;
}

Row& Add(Rows& rows, const Case& c) {
  const Program program = ParseProgram(c.call).value();
  const Program::Call& call = program.calls[0];
  harness::Attributes attributes;
  for (const auto& [name, value] : call.attributes) attributes.push_back(ToAttribute(name, value));
  Row& row = rows.Add(call.op, {program.inputs.begin(), program.inputs.end()}, attributes, __FILE__,
                      c.line);
  // The size of these results depends on more than a shape rule looks at.
  return call.op == "Where" || call.op == "ListDiff" ? row.DynamicShape().SixDigits()
                                                     : row.SixDigits();
}

void AddFormulas(Rows& rows) {
  const auto unary = [&](const char* op, double low, double high, double (*f)(double)) {
    rows.Add(op, {Floats({3, 7}, low, high)}).Each(f);
  };
  const auto binary = [&](const char* op, double (*f)(double, double)) {
    rows.Add(op, {Floats({3, 1}, -9, 9), Floats({4}, 0.2, 1)}).Each(f);
  };
  unary("Asinh", -9, 9, std::asinh);
  unary("Acosh", 1.1, 9, std::acosh);
  unary("Atanh", -0.9, 0.9, std::atanh);
  unary("Log2", 0.1, 9, std::log2);
  unary("Log10", 0.1, 9, std::log10);
  unary("Trunc", -9, 9, std::trunc);
  unary("Softsign", -9, 9, [](double x) { return x / (1 + std::abs(x)); });
  unary("Silu", -9, 9, [](double x) { return x / (1 + std::exp(-x)); });
  unary("LogSigmoid", -9, 9, [](double x) { return -std::log1p(std::exp(-x)); });
  binary("TruncateMod", std::fmod);
  binary("Xdivy", [](double x, double y) { return x / y; });
  binary("Xlog1py", [](double x, double y) { return x * std::log1p(y); });
  binary("LogAddExp", [](double x, double y) { return std::log(std::exp(x) + std::exp(y)); });
  binary("PRelu", [](double x, double y) { return x > 0 ? x : x * y; });
  binary("SigmoidCrossEntropyWithLogits",
         [](double x, double y) { return std::log1p(std::exp(x)) - x * y; });
}

}  // namespace

UG_OP_ROWS(rows) {
  AddFormulas(rows);
  for (const Case& c : kSmooth) Add(rows, c).Gives(Parsed(c.expected));
  for (const Case& c : kSpecial)
    Add(rows, c).Gives(Parsed(c.expected)).AsWritten().NoGradientCheck();
  for (const Case& c : kBeyondTensorFlow) {
    Add(rows, c).Gives(Parsed(c.expected)).AsWritten().NoGradientCheck().NotInTensorFlow();
  }
  for (const Case& c : kSlopes) {
    Row& row = Add(rows, c).Gives(Arrays()).NotInTensorFlow();
    Arrays slopes = Parsed(c.expected);
    for (size_t i = 0; i < slopes.size(); ++i) {
      if (!row.operands[i].array.is_float()) slopes.insert(slopes.begin() + i, Array());
    }
    row.Gradient(slopes);
  }
  for (const Case& c : kRefusals) Add(rows, c).Fails(c.expected);
}

}  // namespace ug::test
