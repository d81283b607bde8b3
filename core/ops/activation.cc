// Activations, biases and layer normalisation.

#include <numbers>

#include "core/context/op_builder.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/moments.h"
#include "core/ops/geometry/window.h"
#include "core/ops/selu.h"

namespace ug {
namespace {

constexpr Callable<"ReluGrad"> ReluGrad;

// The standard normal density at 0, and the cubic term of GELU's approximation.
constexpr double kNormalPeak = std::numbers::inv_sqrtpi / std::numbers::sqrt2;
constexpr double kGeluCubic = 0.044715;

// The approximation (1 + tanh(sqrt(2/pi) (x + c x^3))) / 2 is the sigmoid of this.
Expr GeluLogit(const Expr& x) {
  return x * (4 * kNormalPeak + 4 * kNormalPeak * kGeluCubic * Square(x));
}

// The standard normal distribution function or its approximation. The usual forms, 1 + erf and
// 1 + tanh, cancel for negative x.
Expr GeluGate(const Expr& x, bool approximate) {
  return approximate ? Sigmoid(GeluLogit(x))
                     : 0.5 * Apply<"Erfc">({x * (-std::numbers::sqrt2 / 2)});
}

Expr GeluGradient(Backward& b) {
  const Expr x = b.input();
  const bool approximate = b.op().Bool("approximate");
  const Expr gate = GeluGate(x, approximate);
  // x times the gate's slope. Far out, the factor that vanishes wins over the one that overflows.
  const Expr opening =
      approximate ? MulNoNan(x * (4 * kNormalPeak + 12 * kNormalPeak * kGeluCubic * Square(x)),
                             Apply<"_SigmoidSlope">({GeluLogit(x)}))
                  : MulNoNan(x, kNormalPeak * Exp(-0.5 * Square(x)));
  return Chain(b.upstream(), gate + opening);
}

Status InferBiasAdd(Inference& s) {
  UG_RETURN_IF_ERROR(s.RequireRank(0, 2, kMaxRank));
  UG_RETURN_IF_ERROR(s.RequireRank(1, 1));
  if (!s.shape(0).ranked()) return SameAsInput(s);
  Dims dims = s.shape(0).dims();
  int64_t& channels = ChannelsFirst(s.op()) ? dims[1] : dims.back();
  const std::optional<int64_t> both = Unify(channels, s.shape(1)[0]);
  if (!both) {
    return s.Error("bias must have one element for each of ", channels, " channels: value is ",
                   s.shape(0), ", bias is ", s.shape(1));
  }
  channels = *both;
  return s.Output(s.dtype(0), std::move(dims));
}

Expr LayerNorm(Expansion& e) {
  const Expr x = e.input(0);
  const double epsilon = e.op().Float("epsilon");
  if (!(epsilon >= 0)) return e.Error("epsilon must not be negative, but is ", epsilon);
  if (x.rank() == 0) return e.Error("x must have rank 1 or more, but is ", x.shape());
  for (const int i : {1, 2}) {
    if (!Unify(e.input(i).shape(), Shape{x.shape()[-1]})) {
      return e.Error(e.op().def().inputs[i].name,
                     " must be a vector as long as the last axis of x, ", x.shape(), ", but is ",
                     e.input(i).shape());
    }
  }
  const Moments moments(x, e.Int(-1), epsilon);
  return moments.deviations() * moments.Normaliser() * IfSpansAxis(e.input(1), x, -1) +
         IfSpansAxis(e.input(2), x, -1);
}

OpBuilder Activation(OpList& ops, const char* name, DTypeSet dtypes, const char* summary) {
  return ops.Unary(name, dtypes, summary, "features", "activations");
}

}  // namespace

void AddActivationOps(OpList& ops) {
  Activation(ops, "Relu", kNumbers, "max(x, 0). Its slope at 0 is 0.")
      .Wrapper("x=features")
      .Gradient(kOutputs, [](Backward& b) { return ReluGrad(b.upstream(), b.output()); })
      .Routes(Routing::kSelects)
      .Bounded([](const Bounds&) { return Interval{.low = 0}; });

  ops.Binary("ReluGrad", kNumbers, "The gradients where the features are positive, 0 elsewhere.",
             "gradients", "features", "backprops")
      .Wrapper("-")
      .Gradient(InputAt(1), [](Backward& b) { return ReluGrad(b.upstream(), b.input(1)); })
      .Routes(Routing::kSelects);

  Activation(ops, "Relu6", kNumbers, "min(max(x, 0), 6). Its slope at 0 and at 6 is 0.")
      .Wrapper("x=features")
      .Composite([](Expansion& e) {
        return Minimum(Apply<"Relu">({e.input(0)}), ScalarLike(e.input(0), 6));
      })
      .Gradient(
          kOutputs,
          [](Backward& b) { return ReluGrad(ReluGrad(b.upstream(), b.output()), 6 - b.output()); })
      .Routes(Routing::kSelects);

  Activation(ops, "LeakyRelu", kFloats, "x where it is positive, alpha * x elsewhere.")
      .Attribute("alpha", 0.2)
      .Wrapper("x=features, alpha")
      .Composite([](Expansion& e) {
        const Expr x = e.input(0);
        return Select(Above(x, 0), x, e.op().Float("alpha") * x);
      });

  Activation(ops, "Elu", kFloats, "exp(x) - 1 where x is negative, x elsewhere.")
      .Wrapper("x=features")
      .Gradient(kInputs,
                [](Backward& b) { return Chain(b.upstream(), Exp(-Apply<"Relu">({-b.input()}))); });

  Activation(ops, "Selu", kFloats, "Elu, with each side scaled so that it preserves unit variance.")
      .Wrapper("x=features")
      .Composite([](Expansion& e) {
        const Expr x = e.input(0);
        return kSeluScale * Select(Below(x, 0), kSeluAlpha * Apply<"Expm1">({x}), x);
      });

  Activation(ops, "Softplus", kFloats, "log(1 + exp(x)), without overflow.")
      .Wrapper("x=features")
      .Gradient(kInputs, [](Backward& b) { return Chain(b.upstream(), Sigmoid(b.input())); })
      .Bounded([](const Bounds&) { return Interval{.low = 0}; });

  ops.Add("Gelu",
          "x times the standard normal distribution function at x, or with `approximate` times "
          "its usual approximation by tanh.")
      .Input("x", kFloats)
      .Output("y")
      .Attribute("approximate", false)
      .Composite([](Expansion& e) {
        return MulNoNan(e.input(0), GeluGate(e.input(0), e.op().Bool("approximate")));
      })
      .Gradient(kInputs, GeluGradient)
      .Stacked({0});

  ops.Add("BiasAdd", "Adds a vector along the last axis (NHWC) or along the second (NCHW).")
      .Input("value", kNumbers)
      .Input("bias", kNumbers)
      .Output("output")
      .Attribute("data_format", "NHWC")
      .OneOf({"NHWC", "NCHW"})
      .Infer(InferBiasAdd)
      .Composite([](Expansion& e) {
        const Expr value = e.input(0);
        const Expr bias = IfSpansAxis(e.input(1), value, ChannelsFirst(e.op()) ? 1 : -1);
        return value + (ChannelsFirst(e.op()) ? AlignAt(bias, value, 1) : bias);
      })
      .Gradient(
          kNothing, [](Backward& b) { return b.upstream(); },
          [](Backward& b) {
            // The gradient may be all that runs, so it checks the size too.
            const Expr g = b.upstream();
            return IfSpansAxis(Sum(g, AllButChannels(b.op(), g)), b.input(1), 0);
          })
      .Routes(Routing::kMoves)
      .Linear();

  ops.Add("LayerNorm",
          "(x - mean) / sqrt(variance + epsilon) * scale + offset, with the mean and the biased "
          "variance taken along the last axis.")
      .Input("x", kFloats)
      .Input("scale", kFloats)
      .Input("offset", kFloats)
      .Output("y")
      .Attribute("epsilon", 1e-5)
      .Composite(LayerNorm);
}

}  // namespace ug
