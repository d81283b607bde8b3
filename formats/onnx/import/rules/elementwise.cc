// Arithmetic, logic, casts and activations.

#include <algorithm>
#include <cfloat>

#include "formats/onnx/import/activations.h"
#include "formats/onnx/import/axes.h"

namespace ug::onnx::reader {
namespace {

struct Synonym {
  const char* theirs;
  const char* ours = theirs;
};

constexpr Synonym kUnaryOps[] = {{"Acos"},
                                 {"Acosh"},
                                 {"Asin"},
                                 {"Asinh"},
                                 {"Atan"},
                                 {"Atanh"},
                                 {"BitwiseNot", "Invert"},
                                 {"Ceil"},
                                 {"Cos"},
                                 {"Cosh"},
                                 {"Det", "MatrixDeterminant"},
                                 {"Erf"},
                                 {"Exp"},
                                 {"Floor"},
                                 {"IsNaN", "IsNan"},
                                 {"Log"},
                                 {"Neg"},
                                 {"Not", "LogicalNot"},
                                 {"Reciprocal"},
                                 {"Round"},
                                 {"Sin"},
                                 {"Sinh"},
                                 {"Sqrt"},
                                 {"Tan"}};

constexpr Synonym kBinaryOps[] = {{"Add", "AddV2"}, {"And", "LogicalAnd"},
                                  {"BitwiseAnd"},   {"BitwiseOr"},
                                  {"BitwiseXor"},   {"Equal"},
                                  {"Greater"},      {"GreaterOrEqual", "GreaterEqual"},
                                  {"Less"},         {"LessOrEqual", "LessEqual"},
                                  {"Mul"},          {"Or", "LogicalOr"},
                                  {"Sub"},          {"Xor", "NotEqual"}};

template <OpName name>
Expr Plain(const Expr& x, double /*alpha*/, double /*beta*/) {
  return Apply<name>({x});
}

Expr ScaledElu(const Expr& x, double alpha, double /*beta*/ = 0) {
  const Expr elu = Apply<"Elu">({x});
  return alpha == 1 ? elu : Select(Above(x, 0), x, alpha * elu);
}

Expr HardSigmoid(const Expr& x, double alpha, double beta) { return Clamp(alpha * x + beta, 0, 1); }

constexpr Activation kActivations[] = {
    {"Affine", [](const Expr& x, double alpha, double beta) { return alpha * x + beta; }, 1, 0},
    {"Elu", ScaledElu, 1},
    {"HardSigmoid", HardSigmoid, 0.2F, 0.5},
    {"LeakyRelu",
     [](const Expr& x, double alpha, double) {
       return Apply<"LeakyRelu">({x}, {{"alpha", alpha}});
     },
     0.01F},
    {"Relu", Plain<"Relu">},
    {"ScaledTanh", [](const Expr& x, double alpha, double beta) { return alpha * Tanh(beta * x); },
     1, 1},
    {"Sigmoid", Plain<"Sigmoid">},
    {"Softplus", Plain<"Softplus">},
    {"Softsign", Plain<"Softsign">},
    {"Tanh", Plain<"Tanh">},
    {"ThresholdedRelu",
     [](const Expr& x, double alpha, double) {
       return Select(Above(x, alpha), x, ScalarLike(x, 0));
     },
     1},
};

// Before opset 7 the second operand could be broadcast from a given axis on.
Expr SecondOperand(Translation& t) {
  if (t.opset() >= 7 || !t.HasAttr("axis") || !t.Flag("broadcast")) return t.input(1);
  const Expr x = t.input(0), y = t.input(1);
  return Trailed(y, t.Rank(x) - t.Axis(t.IntAttr("axis"), x) - t.Rank(y));
}

Expr PowRule(Translation& t) {
  const Expr x = t.input(0), y = SecondOperand(t);
  const DType dtype = !IsFloat(x.dtype()) && IsFloat(y.dtype()) ? DType::kFloat64 : x.dtype();
  return Cast(Pow(Cast(x, dtype), Cast(y, dtype)), x.dtype());
}

Expr BitShiftRule(Translation& t) {
  const Expr x = t.input(0), count = t.input(1);
  const Expr shifted = t.Choice("direction", {"LEFT", "RIGHT"}) == "LEFT"
                           ? Apply<"LeftShift">({x, count})
                           : Apply<"RightShift">({x, count});
  return Select(Below(count, 8.0 * static_cast<double>(SizeOf(x.dtype()))), shifted,
                ScalarLike(x, 0));
}

// Between integers a cast keeps the bits. No op of ours sees those of a float.
Expr BitCastRule(Translation& t) {
  const Expr x = t.input();
  const DType to = t.TypeAttr("to");
  if (SizeOf(to) != SizeOf(x.dtype())) t.Reject(x.dtype(), " and ", to, " differ in width");
  if (to == x.dtype() || (!IsInexact(to) && !IsInexact(x.dtype()))) return Cast(x, to);
  t.Expect({to, x.shape()});
  const Tensor& elements = t.Elements(x);
  const TensorRef bits = Tensor::New(to, elements.shape());
  std::copy_n(elements.data(), elements.bytes(), bits->mutable_data());
  return {t, Tensor::AsLiteral(*bits)};
}

Expr ClipRule(Translation& t) {
  Expr x = t.input();
  // A cast saturates, so that a bound which an integer cannot hold bounds nothing.
  const auto bound = [&](const char* name, double otherwise) {
    return Cast(t.Scalar(t.FloatAttr(name, otherwise), DType::kFloat32), x.dtype());
  };
  if (t.opset() < 11) return Clamp(x, bound("min", -FLT_MAX), bound("max", FLT_MAX));
  if (t.has(1)) x = Maximum(x, t.scalar(1));
  return t.has(2) ? Minimum(x, t.scalar(2)) : x;
}

Expr IsInfRule(Translation& t) {
  const Expr x = t.input();
  const Expr wanted = Select(Above(x, 0), t.Scalar(t.Flag("detect_positive", true), DType::kBool),
                             t.Scalar(t.Flag("detect_negative", true), DType::kBool));
  return LogicalAnd(Apply<"IsInf">({x}), wanted);
}

Expr PReluRule(Translation& t) {
  const Expr x = t.input(0);
  Expr slope = t.input(1);
  // Before opset 7 a vector had a slope for each channel.
  if (t.opset() < 7 && t.Rank(slope) == 1) slope = Trailed(slope, t.Rank(x) - 2);
  return IsFloat(x.dtype()) ? Apply<"PRelu">({x, slope}) : Select(Below(x, 0), x * slope, x);
}

Expr CeluRule(Translation& t) {
  const Expr x = t.input();
  const double alpha = t.FloatAttr("alpha", 1);
  return Select(Above(x, 0), x, alpha * Apply<"Expm1">({Minimum(x, ScalarLike(x, 0)) / alpha}));
}

Expr ShrinkRule(Translation& t) {
  const DType dtype = t.input().dtype();
  const Expr x = IsFloat(dtype) ? t.input() : Cast(t.input(), DType::kFloat64);
  const double bias = t.FloatAttr("bias", 0), bound = t.FloatAttr("lambd", 0.5);
  return Cast(
      Select(Below(x, -bound), x + bias, Select(Above(x, bound), x - bias, ScalarLike(x, 0))),
      dtype);
}

template <OpName name>
Expr Folded(Translation& t) {
  Expr result = t.input(0);
  for (const Expr& x : t.inputs(1, 0)) result = Apply<name>({result, x});
  return result;
}

void AddActivationRules(Rules& rules) {
  for (const Activation& activation : kActivations) {
    Rule& rule = rules.AddBound(activation.name, [&activation](Translation& t) {
      return activation.apply(t.input(), t.FloatAttr("alpha", activation.alpha.value_or(0)),
                              t.FloatAttr("beta", activation.beta.value_or(0)));
    });
    rule.widens = activation.alpha.has_value();
  }
  rules.Add("Celu", CeluRule).Widens();
  rules.Add("Gelu", [](Translation& t) {
    return Apply<"Gelu">({t.input()},
                         {{"approximate", t.Choice("approximate", {"none", "tanh"}) == "tanh"}});
  });
  rules
      .Add("HardSwish",
           [](Translation& t) { return t.input() * HardSigmoid(t.input(), 1.0 / 6, 0.5); })
      .Widens();
  rules.Add("Mish", [](Translation& t) { return t.input() * Tanh(Apply<"Softplus">({t.input()})); })
      .Widens();
  rules.Add("PRelu", PReluRule);
  rules
      .Add("Selu",
           [](Translation& t) {
             return t.FloatAttr("gamma", 1.050700987F) *
                    ScaledElu(t.input(), t.FloatAttr("alpha", 1.673263242F));
           })
      .Widens();
  rules.Add("Shrink", ShrinkRule).Widens();
  rules
      .Add("Swish",
           [](Translation& t) { return t.input() * Sigmoid(t.FloatAttr("alpha", 1) * t.input()); })
      .Widens();
}

}  // namespace

absl::Span<const Activation> Activations() { return kActivations; }

void AddElementwiseRules(Rules& rules) {
  for (const Synonym& op : kUnaryOps) {
    rules.AddBound(op.theirs, [def = &BuiltinOp(op.ours)](Translation& t) {
      return t.Apply(Op(*def), {t.input()});
    });
  }
  for (const Synonym& op : kBinaryOps) {
    rules.AddBound(op.theirs, [def = &BuiltinOp(op.ours)](Translation& t) {
      return t.Apply(Op(*def), {t.input(0), SecondOperand(t)});
    });
  }
  rules.Add("Identity", [](Translation& t) { return Identity(t.input()); }).OnSequences();
  rules.Add("Abs", [](Translation& t) {
    return kUnsigned.contains(t.input().dtype()) ? t.input() : Abs(t.input());
  });
  rules.Add("Sign", [](Translation& t) {
    return kUnsigned.contains(t.input().dtype()) ? Indicator(t.input())
                                                 : Apply<"Sign">({t.input()});
  });
  rules.Add("Div", [](Translation& t) { return t.input(0) / SecondOperand(t); });
  rules.Add("Mod", [](Translation& t) {
    return t.Flag("fmod") ? Apply<"TruncateMod">({t.input(0), t.input(1)})
                          : FloorMod(t.input(0), t.input(1));
  });
  rules.Add("Pow", PowRule).Widens();
  rules.Add("BitShift", BitShiftRule);
  rules.Add("Clip", ClipRule).Fixed({1, 2});
  rules.Add("IsInf", IsInfRule);
  rules.Add("Where", [](Translation& t) { return Select(t.input(0), t.input(1), t.input(2)); });

  rules.Add("Max", Folded<"Maximum">);
  rules.Add("Min", Folded<"Minimum">);
  rules.Add("Sum", Folded<"AddV2">).Widens();
  rules.Add("Mean", [](Translation& t) { return Folded<"AddV2">(t) / t.num_inputs(); }).Widens();

  rules.Add("Cast", [](Translation& t) { return Cast(t.input(), t.TypeAttr("to")); });
  rules.Add("CastLike", [](Translation& t) {
    // The second input is not read, but if it cannot be computed its dtype is only a guess.
    return Apply<"_After">({Cast(t.input(0), t.input(1).dtype()), RankOf(t.input(1))});
  });
  rules.Add("BitCast", BitCastRule);
  AddActivationRules(rules);
}

}  // namespace ug::onnx::reader
