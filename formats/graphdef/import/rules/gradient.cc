// The ops that TensorFlow's own gradients are made of.

#include "core/ops/selu.h"
#include "formats/graphdef/import/translation.h"

namespace ug::graphdef {
namespace {

Expr IsNegative(const Expr& x) { return Less(x, ScalarLike(x, 0)); }

// factor * dy * y^power, but 0 wherever dy is 0. One y at a time, since the power may overflow.
Expr TimesPowerOfOutput(Translation& t, double factor, int power) {
  const Expr dy = t.input(1), zero = ScalarLike(dy, 0);
  const Expr unbounded = Apply<"LogicalNot">({Apply<"IsFinite">({t.input(0)})});
  const Expr y = Select(LogicalAnd(Equal(dy, zero), unbounded), zero, t.input(0));
  Expr product = factor * dy;
  for (int i = 0; i < power; ++i) product = product * y;
  return product;
}

// Every axis of `x` but that of the channels.
Expr OtherAxes(Translation& t, const Expr& x) {
  const Expr axes = Count(Apply<"Rank">({x}) - 1);
  return t.channels_first() ? axes + Minimum(axes, t.I32(1)) : axes;
}

// Inputs 3 and 4 are the mean and variance that the forward op used.
void BatchNormGrad(Translation& t) {
  const Expr dy = t.input(0);
  const Expr x = t.input(1);
  const Expr axes = OtherAxes(t, x);
  Dims column(t.channels_first() ? t.StringAttr("data_format", "").size() - 1 : 1, 1);
  column[0] = -1;
  const auto per_channel = [&](const Expr& vector) { return Reshape(vector, t.Ints(column)); };
  const auto average = [&](const Expr& images) {
    return per_channel(Apply<"Mean">({images, axes}));
  };
  const Expr inverse = per_channel(Rsqrt(t.input(4) + t.FloatAttr("epsilon", 1e-4)));
  const Expr normal = (x - per_channel(t.input(3))) * inverse;
  const bool training = t.IntAttr("is_training", 1) != 0;
  const Expr centred = training ? dy - average(dy) - normal * average(dy * normal) : dy;
  t.Output(centred * (per_channel(t.input(2)) * inverse));
  t.Output(Sum(dy * normal, axes));
  t.Output(Sum(dy, axes));
  for (int i = 0; i < 2; ++i) t.Output(Cast(t.Ints({}), x.dtype()));
}

void ConcatOffset(Translation& t) {
  const Expr rank = Apply<"Size">({t.input(1)});
  const Expr on_axis =
      Cast(Equal(Count(rank), Apply<"FloorMod">({t.input(0), rank})), t.input(1).dtype());
  Expr offset = on_axis * 0;
  for (const Expr& shape : t.inputs(1)) {
    t.Output(offset);
    offset = offset + shape * on_axis;
  }
}

}  // namespace

void AddGradientRules(Rules& rules) {
  // These take the forward op's output, then the gradient.
  rules.Add("TanhGrad",
            [](Translation& t) { return t.input(1) * (1 - t.input(0)) * (1 + t.input(0)); });
  rules.Add("SigmoidGrad",
            [](Translation& t) { return t.input(1) * t.input(0) * (1 - t.input(0)); });
  rules.Add("SqrtGrad", [](Translation& t) { return Xdivy(0.5 * t.input(1), t.input(0)); });
  rules.Add("RsqrtGrad", [](Translation& t) { return TimesPowerOfOutput(t, -0.5, 3); });
  rules.Add("ReciprocalGrad InvGrad", [](Translation& t) { return TimesPowerOfOutput(t, -1, 2); });

  // These take the gradient first.
  rules.Add("EluGrad", [](Translation& t) {
    return Select(IsNegative(t.input(1)), t.input(0) * (t.input(1) + 1), t.input(0));
  });
  rules.Add("SeluGrad", [](Translation& t) {
    const Expr y = t.input(1);
    return t.input(0) *
           Select(IsNegative(y), y + kSeluScale * kSeluAlpha, ScalarLike(y, kSeluScale));
  });
  rules.Add("Relu6Grad", [](Translation& t) {
    return Apply<"ReluGrad">({Apply<"ReluGrad">({t.input(0), t.input(1)}), 6 - t.input(1)});
  });
  rules.Add("LeakyReluGrad", [](Translation& t) {
    return Select(IsNegative(-t.input(1)), t.input(0), t.input(0) * t.FloatAttr("alpha", 0.2F));
  });
  rules.Add("SoftplusGrad",
            [](Translation& t) { return t.input(0) * Apply<"Sigmoid">({t.input(1)}); });
  rules.Add("SoftsignGrad", [](Translation& t) {
    const Expr divisor = 1 + Apply<"Abs">({t.input(1)});
    return t.input(0) / divisor / divisor;
  });
  rules.Add("BiasAddGrad", [](Translation& t) { return Sum(t.input(), OtherAxes(t, t.input())); });

  rules.Add("FusedBatchNormGrad FusedBatchNormGradV2",
            "x_backprop scale_backprop offset_backprop reserve_space_3 reserve_space_4",
            BatchNormGrad);
  rules.Add("FusedBatchNormGradV3",
            "x_backprop scale_backprop offset_backprop reserve_space_4 reserve_space_5",
            BatchNormGrad);
  rules.Add("ConcatOffset", "offset", ConcatOffset);
}

}  // namespace ug::graphdef
