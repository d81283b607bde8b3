// Fourier transforms, windows and the mel filter bank. A complex number is a last axis of two.
// All is computed in float64, since the rounding of a strong frequency would drown a weak one.

#include <numbers>

#include "formats/onnx/import/axes.h"

namespace ug::onnx::reader {
namespace {

// `x` without its last axis, which has one or two parts.
Expr AsNumbers(Translation& t, const Expr& x, int64_t parts) {
  if (parts != 1 && parts != 2) t.Reject("the input's last size is ", parts, ", not 1 or 2");
  return parts == 1 ? At(x, -1, 0) : Apply<"Complex">({At(x, -1, 0), At(x, -1, 1)});
}

Expr AsComplex(const Expr& x) {
  return IsComplex(x.dtype()) ? x : Apply<"Complex">({x, ScalarLike(x, 0)});
}

Expr AsParts(const Expr& x) {
  return IsComplex(x.dtype()) ? Stack({Apply<"Real">({x}), Apply<"Imag">({x})}, -1) : Trailed(x, 1);
}

// Along the last axis, which is first cut or padded with zeros to `length`.
Expr Transform(Translation& t, const Expr& x, int64_t length, bool inverse, bool onesided) {
  if (length < 1 || length > INT32_MAX) t.Reject("the length of the transform is ", length);
  const Expr size = t.Ints({length}, DType::kInt32);
  if (onesided && inverse) return Apply<"IRFFT">({AsComplex(x), size});
  if (onesided && !IsComplex(x.dtype())) return Apply<"RFFT">({x, size});
  Dims pairs(size_t{2} * t.Rank(x, 1), 0);
  pairs.back() = std::max<int64_t>(length - t.Size(x, -1), 0);
  const Expr signal = AsComplex(PadWith(Part(x, -1, 0, length), pairs, ScalarLike(x, 0)));
  if (inverse) return Apply<"IFFT">({signal});
  return Part(Apply<"FFT">({signal}), -1, 0, onesided ? length / 2 + 1 : length);
}

Expr DftRule(Translation& t) {
  t.ExpectLike(t.input());
  const Expr x = Cast(t.input(), DType::kFloat64);
  const int64_t given = t.has(2) ? t.Value(t.input(2)) : t.IntAttr("axis", t.opset() < 20 ? 1 : -2);
  const int axis = t.Axis(t.Axis(given, x), x.rank() - 1);
  const bool inverse = t.Flag("inverse"), onesided = t.Flag("onesided");
  const int64_t length = t.has(1)              ? t.Value(t.input(1))
                         : inverse && onesided ? 2 * (t.Size(x, axis) - 1)
                                               : t.Size(x, axis);
  const Expr signal = Moved(t, AsNumbers(t, x, t.Size(x, -1)), axis, -1);
  return Cast(AsParts(Moved(t, Transform(t, signal, length, inverse, onesided), -1, axis)),
              t.input().dtype());
}

Expr StftRule(Translation& t) {
  t.Expect(t.input().dtype(), 4);
  const Expr x = Cast(t.input(), DType::kFloat64), step = AsIndex(t.scalar(1));
  const int64_t length = t.has(3)   ? t.Value(t.input(3))
                         : t.has(2) ? t.Size(t.input(2), 0)
                                    : t.Size(x, 1);
  // PyTorch's exporter leaves out the last axis of a real signal.
  const Expr signal = t.Rank(x, 2, 3) == 2 ? x : AsNumbers(t, x, t.Size(x, 2));
  const Expr starts = Ramp((SizeAt(x, 1) - t.Int(length) + step) / step, 1) * step;
  Expr frames = GatherV2(signal, starts + Iota(t.Int(length)), t.Int(1));
  if (t.has(2)) frames = frames * Cast(t.input(2), frames.dtype());
  return Cast(AsParts(Transform(t, frames, length, false, t.Flag("onesided", true))),
              t.input().dtype());
}

// The sum of cosines that has these coefficients.
Expr CosineWindow(Translation& t, double a0, double a1, double a2) {
  const Expr size = AsIndex(t.scalar(0));
  const Expr period = Cast(t.Flag("periodic", true) ? size : size - 1, DType::kFloat64);
  const Expr angle = 2 * std::numbers::pi * Cast(Iota(size), DType::kFloat64) / period;
  return Cast(a0 - a1 * Apply<"Cos">({angle}) + a2 * Apply<"Cos">({2 * angle}),
              t.TypeAttr("output_datatype", DType::kFloat32));
}

// Column i is a triangle over the frequency bins from edge i to edge i + 2.
Expr MelWeightMatrixRule(Translation& t) {
  const auto number = [&](int i) { return Cast(t.scalar(i), DType::kFloat64); };
  const auto ramp = [](const Expr& count) { return Cast(Iota(AsIndex(count)), DType::kFloat64); };
  const Expr low = Apply<"Log1p">({number(3) / 700}), high = Apply<"Log1p">({number(4) / 700});
  const Expr count = number(0) + 2;
  const Expr hertz = 700 * Apply<"Expm1">({low + ramp(count) * ((high - low) / count)});
  const Expr edges = Floor((number(1) + 1) * hertz / number(2));
  const Expr left = Part(edges, 0, 0, -2), centre = Part(edges, 0, 1, -1),
             right = Part(edges, 0, 2);
  const Expr bin = Trailed(ramp(number(1) / 2 + 1), 1), zero = ScalarLike(bin, 0);
  const Expr slope = Select(Less(bin, centre), Apply<"DivNoNan">({bin - left, centre - left}),
                            Apply<"DivNoNan">({right - bin, right - centre}));
  return Cast(Select(Equal(bin, centre), zero + 1, Maximum(slope, zero)),
              t.TypeAttr("output_datatype", DType::kFloat32));
}

}  // namespace

void AddSignalRules(Rules& rules) {
  rules.Add("DFT", DftRule);
  rules.Add("STFT", StftRule).Fixed({2});
  rules.Add("HannWindow", [](Translation& t) { return CosineWindow(t, 0.5, 0.5, 0); });
  rules.Add("HammingWindow",
            [](Translation& t) { return CosineWindow(t, 25.0 / 46, 21.0 / 46, 0); });
  rules.Add("BlackmanWindow", [](Translation& t) { return CosineWindow(t, 0.42, 0.5, 0.08); });
  rules.Add("MelWeightMatrix", MelWeightMatrixRule);
}

}  // namespace ug::onnx::reader
