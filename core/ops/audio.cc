// The features that speech models start from. They are computed in float64, as TensorFlow's are,
// since the logarithm of a quiet band would show float32's rounding.

#include <bit>
#include <numbers>

#include "core/context/op_builder.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/shape_patterns.h"
#include "core/ops/geometry/vectors.h"

namespace ug::audio {
namespace {

constexpr int64_t kLargestSize = 1 << 30;

Expr Counting(const Expr& count) { return Cast(Iota(count), DType::kFloat64); }
Expr Column(const Expr& x) { return ExpandDims(x, x.emitter().Int(1)); }

int64_t FourierLength(const Op& op) {
  return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(op.Int("window_size"))));
}

Status InferSpectrogram(Inference& s) {
  UG_RETURN_IF_ERROR(RequireAttribute(s.op(), "window_size", 2, kLargestSize));
  UG_RETURN_IF_ERROR(RequireAttribute(s.op(), "stride", 1, kLargestSize));
  UG_ASSIGN_OR_RETURN(const NamedSizes size, MatchShapes(s, {"nc"}));
  const int64_t window = s.op().Int("window_size"), stride = s.op().Int("stride");
  const int64_t frames =
      size['n'] == kUnknown ? kUnknown : std::max<int64_t>(size['n'] - window + stride, 0) / stride;
  return s.Output(s.dtype(0), {size['c'], frames, FourierLength(s.op()) / 2 + 1});
}

Expr Spectrogram(Expansion& e) {
  const Expr x = Transpose(Cast(e.input(0), DType::kFloat64), e.Ints({1, 0}));
  const Expr window = e.Int(e.op().Int("window_size")), stride = e.Int(e.op().Int("stride"));
  const Expr count = Maximum(SizeAt(x, 1) - window + stride, e.Int(0)) / stride;
  const Expr frames = GatherV2(x, Column(Iota(count) * stride) + Iota(window), e.Int(1));
  const Expr angles = 2 * std::numbers::pi * Counting(window) / Cast(window, DType::kFloat64);
  const Expr spectra = Apply<"RFFT">({frames * (0.5 - 0.5 * Apply<"Cos">({angles})),
                                      e.Ints({FourierLength(e.op())}, DType::kInt32)});
  const Expr result = e.op().Bool("magnitude_squared")
                          ? Square(Apply<"Real">({spectra})) + Square(Apply<"Imag">({spectra}))
                          : Apply<"ComplexAbs">({spectra});
  return Cast(result, e.input(0).dtype());
}

Status InferCepstrum(Inference& s) {
  const Op& op = s.op();
  UG_RETURN_IF_ERROR(RequireAttribute(op, "filterbank_channel_count", 1, kLargestSize));
  UG_RETURN_IF_ERROR(
      RequireAttribute(op, "dct_coefficient_count", 1, op.Int("filterbank_channel_count")));
  const double lower = op.Float("lower_frequency_limit"), upper = op.Float("upper_frequency_limit");
  if (!(0 <= lower && lower < upper))
    return s.Error("the frequency limits must rise from 0 or more, but are ", lower, " and ",
                   upper);
  UG_ASSIGN_OR_RETURN(const NamedSizes size, MatchShapes(s, {"cnf", ""}));
  if (size['f'] == 0 || size['f'] == 1)
    return s.Error("spectrogram must have 2 or more frequencies, but is ", s.shape(0));
  return s.Output(s.dtype(0), {size['c'], size['n'], op.Int("dct_coefficient_count")});
}

// The mel scale, but for a factor that cancels.
Expr Mel(const Expr& hertz) { return Apply<"Log1p">({hertz / 700}); }

Expr Cepstrum(Expansion& e) {
  const Op& op = e.op();
  const Expr power = Cast(e.input(0), DType::kFloat64), zero = ScalarLike(power, 0);
  const Expr given = AsScalar(e.input(1), DType::kFloat64), size = SizeAt(power, 2);
  const Expr rate =
      Require(e, given, Above(given, 0), "sample_rate must be positive, but is", {e.input(1)});
  const Expr lower = ScalarLike(power, op.Float("lower_frequency_limit"));
  const Expr upper = ScalarLike(power, op.Float("upper_frequency_limit"));
  const Expr count = e.Int(op.Int("filterbank_channel_count")), bands = Cast(count, power.dtype());
  const Expr bins = Counting(size), spacing = 0.5 * rate / Cast(size - 1, power.dtype());
  const Expr used = LogicalAnd(GreaterEqual(bins, Apply<"Floor">({1.5 + lower / spacing})),
                               LessEqual(bins, upper / spacing));

  // Each band is a triangle from the centre of the one before to that of the next.
  const Expr places = (Mel(bins * spacing) - Mel(lower)) / (Mel(upper) - Mel(lower)) * (bands + 1);
  const Expr triangles = Maximum(1 - Abs(Column(places) - Counting(count) - 1), zero);
  const Expr energies = Apply<"BatchMatMulV2">({Sqrt(Select(used, power, zero)), triangles});
  const Expr angles = Column(Counting(count) + 0.5) * (std::numbers::pi / bands) *
                      Counting(e.Int(op.Int("dct_coefficient_count")));
  const Expr logarithms = Log(Maximum(energies, ScalarLike(power, 1e-12)));
  return Cast(Apply<"BatchMatMulV2">({logarithms, Sqrt(2 / bands) * Apply<"Cos">({angles})}),
              e.input(0).dtype());
}

}  // namespace
}  // namespace ug::audio

namespace ug {

void AddAudioOps(OpList& ops) {
  ops.Add("AudioSpectrogram",
          "The [channels, frames, frequencies] magnitudes of [samples, channels] audio, or their "
          "squares. A frame is under a periodic Hann window, and padded to a power of two.")
      .Input("input", kFloats)
      .Output("spectrogram")
      .Attribute("window_size", AttrKind::kInt)
      .Attribute("stride", AttrKind::kInt)
      .Attribute("magnitude_squared", false)
      .Wrapper("-")
      .Infer(audio::InferSpectrogram)
      .Composite(audio::Spectrogram);

  ops.Add("Mfcc",
          "Mel-frequency cepstral coefficients, from AudioSpectrogram's squared magnitudes: the "
          "cosine transform of the logarithms of triangular bands between two limits in hertz.")
      .Input("spectrogram", kFloats)
      .Index("sample_rate", "", DType::kInt32)
      .Output("output")
      .Attribute("upper_frequency_limit", 4000.0)
      .Attribute("lower_frequency_limit", 20.0)
      .Attribute("filterbank_channel_count", 40)
      .Attribute("dct_coefficient_count", 13)
      .Wrapper("-")
      .Infer(audio::InferCepstrum)
      .Composite(audio::Cepstrum);
}

}  // namespace ug
