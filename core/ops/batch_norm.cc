// Batch normalisation, as the reductions and elementwise ops that it stands for.

#include "core/context/op_builder.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/moments.h"
#include "core/ops/geometry/window.h"

namespace ug {
namespace {

enum Input { kX, kScale, kOffset, kMean, kVariance };

int ImageRank(const Op& op) { return static_cast<int>(op.String("data_format").size()); }
int ChannelAxis(const Op& op) { return ChannelsFirst(op) ? 1 : ImageRank(op) - 1; }

// Training with a factor of 1 replaces the running statistics, which may then be empty.
bool ReadsStatistics(const Op& op) {
  return !op.Bool("is_training") || op.Float("exponential_avg_factor") != 1;
}

Status InferBatchNorm(Inference& s) {
  UG_RETURN_IF_ERROR(s.RequireRank(kX, ImageRank(s.op())));
  if (s.dtype(kX) != s.dtype(kScale) && ComputesIn(s.dtype(kX)) != s.dtype(kScale)) {
    return s.Error("dtypes differ: x is ", s.dtype(kX), ", scale is ", s.dtype(kScale));
  }
  int64_t channels = s.shape(kX)[ChannelAxis(s.op())];
  for (int i = kScale; i <= kVariance; ++i) {
    UG_RETURN_IF_ERROR(s.RequireRank(i, 1));
    if (i >= kMean && !ReadsStatistics(s.op())) continue;
    const std::optional<int64_t> size = Unify(channels, s.shape(i)[0]);
    if (!size) return s.Error(s.name(i), " is ", s.shape(i), ", but x has ", channels, " channels");
    channels = *size;
  }
  UG_RETURN_IF_ERROR(s.Output(s.spec(kX)));
  for (int i = 0; i < 4; ++i) UG_RETURN_IF_ERROR(s.Output(s.dtype(kScale), {channels}));
  return s.Output(s.dtype(kScale), {});
}

void ExpandBatchNorm(Expansion& e) {
  const Op& op = e.op();
  const Expr x = e.input(kX);
  Dims others;
  for (int axis = 0; axis < ImageRank(op); ++axis) {
    if (axis != ChannelAxis(op)) others.push_back(axis);
  }
  const auto given = [&](Input i) { return IfSpansAxis(e.input(i), x, ChannelAxis(op)); };
  const auto per_channel = [&](const Expr& vector) {
    if (!ChannelsFirst(op)) return vector;
    Dims column(ImageRank(op) - 1, 1);
    column[0] = -1;
    return Reshape(vector, e.Ints(column));
  };

  const bool training = op.Bool("is_training");
  const double epsilon = op.Float("epsilon");
  Expr mean, variance, centred, normaliser;
  if (training) {
    const Moments moments(x, e.Ints(others), epsilon);
    const Expr flat = e.Ints({-1});
    mean = Reshape(moments.Mean(), flat);
    variance = Reshape(moments.Variance(), flat);
    centred = moments.deviations();
    normaliser = Reshape(moments.Normaliser(), flat);
  } else {
    mean = given(kMean);
    variance = given(kVariance);
    centred = x - per_channel(mean);
    normaliser = Rsqrt(variance + epsilon);
  }
  const Expr gain = given(kScale) * normaliser;
  e.Output(centred * per_channel(gain) + per_channel(given(kOffset)));

  if (training) {
    const double factor = op.Float("exponential_avg_factor");
    const auto running = [&](Input old, const Expr& now) {
      return ReadsStatistics(op) ? given(old) * (1 - factor) + now * factor : now;
    };
    // The running variance is the unbiased estimate.
    const Expr one = ScalarLike(x, 1);
    const Expr count = Cast(SizeOf(x), x.dtype()) / Maximum(Cast(SizeOf(mean), x.dtype()), one);
    e.Output(running(kMean, mean));
    e.Output(running(kVariance, variance * (count / Maximum(count - one, one))));
  } else {
    e.Output(mean);
    e.Output(variance);
  }
  e.Output(mean);
  e.Output(variance);
  e.Output(ScalarLike(x, 0));
}

}  // namespace

void AddBatchNormOps(OpList& ops) {
  ops.Add("FusedBatchNormV3",
          "Normalises each channel of x, by the batch's statistics in training and otherwise by "
          "mean and variance, then scales and shifts it. Also returns the updated running mean "
          "and variance, the two that were used, and a scalar 0.")
      .Input("x", kFloats)
      .Input("scale", kFloats, "U")
      .Input("offset", kFloats, "U")
      .Input("mean", kFloats, "U")
      .Input("variance", kFloats, "U")
      .Output("y")
      .Output("batch_mean")
      .Output("batch_variance")
      .Output("reserve_space_1")
      .Output("reserve_space_2")
      .Output("reserve_space_3")
      .Attribute("epsilon", 1e-4)
      .Attribute("exponential_avg_factor", 1.0)
      .Attribute("data_format", "NHWC")
      .OneOf({"NHWC", "NCHW", "NDHWC", "NCDHW"})
      .Attribute("is_training", true)
      .Wrapper("x, scale, offset, mean, variance, epsilon, exponential_avg_factor, is_training")
      .Infer(InferBatchNorm)
      .Composite(ExpandBatchNorm);
}

}  // namespace ug
