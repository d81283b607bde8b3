// The normalisations.

#include "core/ops/geometry/moments.h"
#include "formats/onnx/import/axes.h"

namespace ug::onnx::reader {
namespace {

double Epsilon(Translation& t) { return t.FloatAttr("epsilon", 1e-5F); }

Expr Standardised(const Moments& moments) { return moments.deviations() * moments.Normaliser(); }

// It works with the channels last, as the convolution in front of it does. A parameter has the
// shape of the channels, or before opset 9 perhaps that of one example.
void BatchNormalizationRule(Translation& t) {
  const DType dtype = t.input().dtype(), wide = ComputesIn(dtype);
  for (const int i : {0, 3, 4, 3, 4}) t.Expect(t.input(i).dtype());
  const bool spatial = t.Flag("spatial", true) && t.Rank(t.input(), 1) > 1;
  const Expr x = Cast(spatial ? Moved(t, t.input(), 1, -1) : t.input(), wide);
  const auto parameter = [&](int i) { return Cast(t.input(i), wide); };
  const auto output = [&](const Expr& centred, const Expr& normaliser) {
    const Expr y = Cast(centred * (parameter(1) * normaliser) + parameter(2), dtype);
    t.Output(spatial ? Moved(t, y, -1, 1) : y);
  };
  if (t.opset() >= 14 ? !t.Flag("training_mode") : t.num_outputs() == 1)
    return output(x - parameter(3), Rsqrt(parameter(4) + Epsilon(t)));

  const Moments moments(x, t.Ints(AxesIn(0, spatial ? x.rank() - 1 : 1)), Epsilon(t));
  output(moments.deviations(), moments.Normaliser());
  const double momentum = t.FloatAttr("momentum", 0.9F);
  for (const double kept : {momentum, 0.0}) {
    for (const int i : {3, 4}) {
      const Expr now = ReshapeLike(i == 3 ? moments.Mean() : moments.Variance(), t.input(i));
      t.Output(Cast(parameter(i) * kept + now * (1 - kept), t.input(i).dtype()));
    }
  }
}

Expr InstanceNormalizationRule(Translation& t) {
  const Expr x = t.input();
  const int rank = t.Rank(x, 2);
  return Standardised(Moments(x, t.Ints(AxesIn(2, rank)), Epsilon(t))) *
             Trailed(t.input(1), rank - 2) +
         Trailed(t.input(2), rank - 2);
}

Expr GroupNormalizationRule(Translation& t) {
  const Expr x = t.input(), groups = t.Int(t.CountAttr("num_groups"));
  const int rank = t.Rank(x, 2);
  const Expr grouped =
      Shaped(x, {SizeAt(x, 0), groups, SizeAt(x, 1) / groups, Extent(x, t.Int(2), t.Int(rank))});
  // Before opset 21 there is a scale and a bias for each group, and since then for each channel.
  const auto parameter = [&](int i) { return Shaped(t.input(i), {groups, t.Int(-1), t.Int(1)}); };
  return ReshapeLike(
      Standardised(Moments(grouped, t.Ints({2, 3}), Epsilon(t))) * parameter(1) + parameter(2), x);
}

// The axes from the attribute's on.
Expr LastAxes(Translation& t) {
  const int64_t axis = t.IntAttr("axis", -1);
  if (axis == -1) return t.Ints({-1});
  return t.Ints(AxesIn(t.Axis(axis, t.input()), t.Rank(t.input())));
}

void LayerNormalizationRule(Translation& t) {
  const DType dtype = t.input().dtype(), wide = ComputesIn(dtype);
  const DType stash = t.TypeAttr("stash_type", DType::kFloat32);
  for (const DType each : {dtype, stash, stash}) t.Expect(each);
  const Moments moments(Cast(t.input(), wide), LastAxes(t), Epsilon(t));
  const Expr scaled = Standardised(moments) * Cast(t.input(1), wide);
  t.Output(Cast(t.has(2) ? scaled + Cast(t.input(2), wide) : scaled, dtype));
  if (t.num_outputs() == 1) return;
  t.OutputAll({Cast(moments.Mean(), stash), Cast(moments.Normaliser() * moments.scale(), stash)});
}

Expr RmsNormalizationRule(Translation& t) {
  const Expr x = Cast(t.input(), ComputesIn(t.input().dtype())), scale = t.input(1);
  t.Expect(scale.dtype());
  const Expr mean = Apply<"Mean">({Square(x), LastAxes(t)}, {{"keep_dims", true}});
  return Cast(x * Rsqrt(mean + Epsilon(t)) * Cast(scale, x.dtype()), scale.dtype());
}

Expr MeanVarianceNormalizationRule(Translation& t) {
  const Expr x = t.input();
  const Dims axes = t.HasAttr("axes") ? t.IntsAttr("axes") : Dims{0, 2, 3};
  return (x - Over<"Mean">(x, axes, true)) / (Over<"StandardDeviation">(x, axes, true) + 1e-9);
}

Expr LpNormalizationRule(Translation& t) {
  const Expr x = t.input();
  const int64_t p = t.IntAttr("p", 2), axis = t.IntAttr("axis", -1);
  if (p != 1 && p != 2) t.Reject("p is ", p, ", not 1 or 2");
  return Apply<"DivNoNan">(
      {x, p == 1 ? Over<"Sum">(Abs(x), {axis}, true) : Over<"EuclideanNorm">(x, {axis}, true)});
}

// The mean over neighbouring channels is a pool along that axis.
Expr LrnRule(Translation& t) {
  const Expr x = t.input();
  const int64_t size = t.CountAttr("size");
  const Expr rows =
      Shaped(Square(x), {SizeAt(x, 0), SizeAt(x, 1), Extent(x, t.Int(2), t.Int(t.Rank(x, 2)))});
  const Expr means =
      Apply<"AvgPoolND">({PadWith(rows, {0, 0, (size - 1) / 2, size / 2, 0, 0}, ScalarLike(x, 0))},
                         {{"ksize", Dims{size}}, {"strides", Dims{1}}, {"padding", "VALID"}});
  const Expr base = t.FloatAttr("bias", 1) + t.FloatAttr("alpha", 1e-4F) * ReshapeLike(means, x);
  return x * Pow(base, ScalarLike(x, -t.FloatAttr("beta", 0.75)));
}

}  // namespace

void AddNormalisationRules(Rules& rules) {
  rules.Add("BatchNormalization", BatchNormalizationRule).Fixed({3, 4});
  rules.Add("InstanceNormalization", InstanceNormalizationRule).Widens();
  rules.Add("GroupNormalization", GroupNormalizationRule).Widens();
  rules.Add("LayerNormalization", LayerNormalizationRule);
  rules.Add("RMSNormalization", RmsNormalizationRule);
  rules.Add("MeanVarianceNormalization", MeanVarianceNormalizationRule).Widens();
  rules.Add("LpNormalization", LpNormalizationRule).Widens();
  rules.Add("LRN", LrnRule).Widens();
}

}  // namespace ug::onnx::reader
