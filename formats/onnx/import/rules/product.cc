// Matrix products, and quantisation with the products and convolutions of quantised numbers.

#include <algorithm>

#include "formats/onnx/import/windows.h"

namespace ug::onnx::reader {
namespace {

// As NumPy's: a vector is a row on the left and a column on the right.
Expr MatrixProduct(Translation& t, const Expr& a, const Expr& b) {
  const bool row = t.Rank(a, 1) == 1, column = t.Rank(b, 1) == 1;
  Expr y = Times(row ? ExpandDims(a, t.Int(0)) : a, column ? Trailed(b, 1) : b);
  if (row) y = At(y, -2, 0);
  return column ? At(y, -1, 0) : y;
}

Expr GemmRule(Translation& t) {
  const Expr product =
      Apply<"MatMul">({t.input(0), t.input(1)},
                      {{"transpose_a", t.Flag("transA")}, {"transpose_b", t.Flag("transB")}});
  const double alpha = t.FloatAttr("alpha", 1), beta = t.has(2) ? t.FloatAttr("beta", 1) : 0;
  const bool whole = alpha == 1 && (beta == 0 || beta == 1);
  const DType dtype = IsFloat(product.dtype()) || whole ? product.dtype() : DType::kFloat64;
  const auto scaled = [&](const Expr& x, double factor) {
    return factor == 1 ? Cast(x, dtype) : Cast(x, dtype) * factor;
  };
  const Expr y = scaled(product, alpha);
  return Cast(beta == 0 ? y : y + scaled(t.input(2), beta), product.dtype());
}

Expr EinsumRule(Translation& t) {
  const std::vector<std::string> given = t.StringsAttr("equation");
  if (given.size() != 1) t.Reject("it lacks the attribute 'equation'");
  std::string equation = given[0];
  std::erase(equation, ' ');
  return Apply<"Contract">(t.inputs(), {{"equation", equation}});
}

// Scale or zero point `i`, which is for the whole of input 0, for each slice along an axis or for
// each block along it, in a shape that broadcasts against that.
Expr Granular(Translation& t, int i, DType dtype) {
  const Expr x = t.input(0);
  Expr given = Cast(t.input(i), dtype);
  if (given.shape().size() == 1) return Shaped(given, {});
  const int64_t block = t.CountAttr("block_size", 0, 0);
  if (t.Rank(given) == 0) return given;
  const int axis = t.Axis(t.IntAttr("axis", 1), x);
  if (block == 0) return Trailed(given, x.rank() - 1 - axis);
  return GatherV2(given, Iota(SizeAt(x, axis)) / t.Int(block), t.Int(axis));
}

// A cast to integers saturates.
Expr Quantised(const Expr& steps, const Expr& zero, DType dtype) {
  const Expr whole = Cast(Round(steps), ComputesIn(steps.dtype()));
  return Cast(zero ? whole + Cast(zero, whole.dtype()) : whole, dtype);
}

Expr QuantizeLinearRule(Translation& t) {
  const DType dtype = t.has(2) ? t.input(2).dtype() : t.TypeAttr("output_dtype", DType::kUint8);
  t.Expect({dtype, t.input().shape()});
  const DType of_scale = t.input(1).dtype();
  const DType precision = t.TypeAttr("precision", IsFloat(of_scale) ? of_scale : DType::kFloat64);
  return Quantised(Cast(t.input(0), precision) / Granular(t, 1, precision),
                   t.has(2) ? Granular(t, 2, dtype) : Expr(), dtype);
}

Expr DequantizeLinearRule(Translation& t) {
  const DType dtype = t.TypeAttr("output_dtype", t.input(1).dtype()), wide = ComputesIn(dtype);
  t.Expect({dtype, t.input().shape()});
  const Expr x = Cast(t.input(0), wide);
  return Cast((t.has(2) ? x - Granular(t, 2, wide) : x) * Granular(t, 1, wide), dtype);
}

void DynamicQuantizeLinearRule(Translation& t) {
  const Expr x = t.input(), zero = ScalarLike(x, 0);
  const Expr low = Minimum(Over<"Min">(Flat(x), {0}), zero);
  const Expr range = Maximum(Over<"Max">(Flat(x), {0}), zero) - low;
  const Expr scale = Select(IsZero(range), ScalarLike(x, 1), range / 255);
  const Expr zero_point = Quantised(-low / scale, {}, DType::kUint8);
  t.OutputAll({Quantised(x / scale, zero_point, DType::kUint8), scale, zero_point});
}

// Input i as float64, in which sums of products of bytes are exact. A vector is given `trailing`
// further axes, so that it runs along the rows or the output channels.
Expr Exact(Translation& t, int i, int trailing = 0) {
  if (!t.has(i)) return t.Scalar(0, DType::kFloat64);
  const Expr x = Cast(t.input(i), DType::kFloat64);
  if (x.shape().size() == 1) return Shaped(x, {});
  return t.Rank(x) == 1 ? Trailed(x, trailing) : x;
}

Expr Centred(Translation& t, int i, int zero_point, int trailing) {
  return Cast(t.input(i), DType::kFloat64) - Exact(t, zero_point, trailing);
}

// The inputs are those of the two operands and their zero points.
Expr IntegerProduct(Translation& t, int a, int a_zero, int b, int b_zero) {
  return MatrixProduct(t, Centred(t, a, a_zero, 1), Centred(t, b, b_zero, 0));
}

Expr IntegerConvolution(Translation& t, int x_zero, int filter, int filter_zero, const Expr& bias) {
  return Convolution(t, Centred(t, 0, x_zero, 0),
                     Centred(t, filter, filter_zero, t.Rank(t.input(filter)) - 1), bias);
}

Expr QLinearMatMulRule(Translation& t) {
  t.Expect(t.input(7).dtype());
  const Expr scale = Exact(t, 1, 1) * Exact(t, 4) / Exact(t, 6, 1);
  return Quantised(IntegerProduct(t, 0, 2, 3, 5) * scale, Exact(t, 7, 1), t.input(7).dtype());
}

Expr QLinearConvRule(Translation& t) {
  t.Expect(t.input(7).dtype(), t.input(3).rank());
  const Expr scale = Exact(t, 1) * Exact(t, 4, t.Rank(t.input(3)) - 2) / Exact(t, 6);
  return Quantised(IntegerConvolution(t, 2, 3, 5, Exact(t, 8)) * scale, Exact(t, 7),
                   t.input(7).dtype());
}

}  // namespace

void AddProductRules(Rules& rules) {
  rules.Add("MatMul", [](Translation& t) { return MatrixProduct(t, t.input(0), t.input(1)); });
  rules.Add("Gemm", GemmRule).Widens();
  rules.Add("Einsum", EinsumRule);

  rules.Add("QuantizeLinear", QuantizeLinearRule).Fixed({1});
  rules.Add("DequantizeLinear", DequantizeLinearRule).Fixed({1});
  rules.Add("DynamicQuantizeLinear", DynamicQuantizeLinearRule);
  rules.Add("MatMulInteger", [](Translation& t) {
    t.Expect(DType::kInt32);
    return Cast(IntegerProduct(t, 0, 2, 1, 3), DType::kInt32);
  });
  rules.Add("ConvInteger", [](Translation& t) {
    t.Expect(DType::kInt32, t.input(1).rank());
    return Cast(IntegerConvolution(t, 2, 1, 3, {}), DType::kInt32);
  });
  rules.Add("QLinearMatMul", QLinearMatMulRule).Fixed({1, 4, 6});
  rules.Add("QLinearConv", QLinearConvRule).Fixed({1, 4, 6});
}

}  // namespace ug::onnx::reader
