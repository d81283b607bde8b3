// Random draws. They differ in every run, and are not those of any other runtime.

#include "formats/onnx/import/axes.h"

namespace ug::onnx::reader {
namespace {

Expr NextSeed(Translation& t) {
  return t.Apply(Op(Def<"_NextSeed">(), {{"stream", t.stream()}}), {});
}

template <OpName name>
Expr DrawFloats(Translation& t, const Expr& shape, DType dtype) {
  if (!IsFloat(dtype)) t.Reject("it draws floats, not ", dtype);
  return Apply<name>({shape, NextSeed(t)}, {{"dtype", dtype}});
}

Expr UniformLike(Translation& t, const Expr& x) {
  return DrawFloats<"StatelessRandomUniform">(t, ShapeOf(x), x.dtype());
}

// In the shape of the input if the op has one, and otherwise in that of its attribute.
template <OpName name>
Expr Draw(Translation& t) {
  const Expr shape = t.has(0) ? ShapeOf(t.input()) : t.Ints(t.IntsAttr("shape"));
  const DType dtype = t.TypeAttr("dtype", t.has(0) ? t.input().dtype() : DType::kFloat32);
  return DrawFloats<name>(t, shape, dtype);
}

Expr NormalRule(Translation& t) {
  return Draw<"StatelessRandomNormal">(t) * t.FloatAttr("scale", 1) + t.FloatAttr("mean", 0);
}

Expr UniformRule(Translation& t) {
  const double low = t.FloatAttr("low", 0);
  return Draw<"StatelessRandomUniform">(t) * (t.FloatAttr("high", 1) - low) + low;
}

Expr MultinomialRule(Translation& t) {
  return Cast(Apply<"StatelessRandomCategorical">({t.input(), NextSeed(t)},
                                                  {{"num_samples", t.CountAttr("sample_size", 1)}}),
              t.TypeAttr("dtype", DType::kInt32));
}

void DropoutRule(Translation& t) {
  const Expr x = t.input(), training = t.has(2) ? t.scalar(2) : t.Scalar(0, DType::kBool);
  if (training.dtype() != DType::kBool) t.Reject("training_mode is ", training.spec());
  if (training.Ints() == Dims{0}) {
    t.Output(x);
    // Before opset 10 the mask had the input's dtype.
    const Expr kept = t.opset() < 10 ? ScalarLike(x, 1) : t.Scalar(1, DType::kBool);
    if (t.num_outputs() > 1) t.Output(Fill(ShapeOf(x), kept));
    return;
  }
  const Expr wide = Cast(x, ComputesIn(x.dtype())), zero = ScalarLike(wide, 0);
  const Expr ratio =
      Select(training, t.has(1) ? Cast(t.scalar(1), wide.dtype()) : zero + 0.5, zero);
  const Expr kept = GreaterEqual(UniformLike(t, wide), ratio);
  t.OutputAll({Cast(Select(kept, wide / (1 - ratio), zero), x.dtype()), kept});
}

}  // namespace

void AddRandomRules(Rules& rules) {
  rules.Add("RandomNormal", NormalRule).Draws();
  rules.Add("RandomNormalLike", NormalRule).Draws();
  rules.Add("RandomUniform", UniformRule).Draws();
  rules.Add("RandomUniformLike", UniformRule).Draws();
  rules
      .Add("Bernoulli",
           [](Translation& t) {
             return Cast(Less(UniformLike(t, t.input()), t.input()),
                         t.TypeAttr("dtype", t.input().dtype()));
           })
      .Draws();
  rules.Add("Multinomial", MultinomialRule).Draws();
  rules.Add("Dropout", DropoutRule).Draws().Fixed({1});
}

}  // namespace ug::onnx::reader
