// Discrete Fourier transforms over the last one, two or three axes.

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "core/context/complex.h"
#include "core/context/op_builder.h"
#include "core/ops/geometry/spectrum.h"
#include "core/ops/geometry/vectors.h"

namespace ug {
namespace {

int FourierRank(const Op& op) { return op.def().core_ranks[0]; }

Status InferFourier(Inference& s) {
  UG_RETURN_IF_ERROR(s.RequireRank(0, FourierRank(s.op()), kMaxRank));
  return SameAsInput(s);
}

Status InferRealFourier(Inference& s) {
  const int rank = FourierRank(s.op());
  UG_RETURN_IF_ERROR(s.RequireRank(0, rank, kMaxRank));
  if (!Unify(s.shape(1), Shape({rank}))) {
    return s.Error("fft_length must have the shape [", rank, "], but is ", s.shape(1));
  }
  const std::optional<Dims> given = s.Ints(1);
  if (given && std::ranges::min(*given) < 1) {
    return s.Error("fft_length must be positive, but is ", *given);
  }
  const bool inverse = IsComplex(s.dtype(0));
  const DType dtype = inverse ? PartOf(s.dtype(0)) : ComplexOf(s.dtype(0));
  if (!s.shape(0).ranked()) return s.Output(dtype, s.shape(0));
  Dims dims = s.shape(0).dims();
  std::ranges::copy(given.value_or(Dims(rank, kUnknown)), dims.end() - rank);
  if (given && !inverse) dims.back() = dims.back() / 2 + 1;
  return s.Output(dtype, std::move(dims));
}

// The matrix of a transform is symmetric.
Expr FourierGradient(Backward& b) { return b.Apply(Op(b.op().def()), {b.upstream()}); }

// conj(spectrum), times `ends` at the frequencies that are their own mirror images in a signal of
// `length`, and times `inner` at those that stand for a pair.
Expr WeighedConjugate(const Expr& spectrum, const Expr& length, const Expr& ends,
                      const Expr& inner) {
  Emitter& e = spectrum.emitter();
  const Expr pairs = (length - 1) / 2;
  const Expr margins = Reshape(Vector({e.Int(1), length / 2 - pairs}), e.Ints({1, 2}));
  const Expr weights = Apply<"PadV2">({Fill(Vector({pairs}), inner), margins, ends});
  return FromParts(RealPart(spectrum) * weights, -ImagPart(spectrum) * weights);
}

// Each real transform is the other's transpose, but for the count of samples and of mirror images.
template <OpName kOther>
Expr RealFourierGradient(Backward& b) {
  const int rank = FourierRank(b.op());
  const Expr x = b.input(0), g = b.upstream();
  const std::vector<Expr> lengths = Entries(b.input(1), rank);
  Expr samples = lengths[0];
  for (int i = 1; i < rank; ++i) samples = samples * lengths[i];
  const Expr count = Cast(samples, PartOf(x.dtype()));
  const Expr gradient =
      IsComplex(x.dtype())
          ? WeighedConjugate(Apply<kOther>({g, b.input(1)}), lengths.back(), 1 / count, 2 / count)
          : Apply<kOther>({WeighedConjugate(g, lengths.back(), count, count / 2), b.input(1)});
  std::vector<Expr> sizes;
  for (int axis = -rank; axis < 0; ++axis) sizes.push_back(SizeAt(x, axis));
  return WithLastSizes(gradient, sizes);
}

// An element of the result reaches all of its own signal.
Expr FourierReach(Backward& b, int /*i*/) {
  if (!b.reach()) return {};
  Dims axes;
  for (int axis = -FourierRank(b.op()); axis < 0; ++axis) axes.push_back(axis);
  const Expr reached = Sum(RealPart(b.reach()), b.Ints(axes), /*keep_dims=*/true);
  return Cast(IsNonzero(reached), b.input(0).dtype());
}

void ComplexFourier(OpBuilder op, int rank) {
  op.Input("input", kComplexes, "Tcomplex")
      .Output("output")
      .Infer(InferFourier)
      .Linear()
      .Stacked({rank})
      .Gradient(kNothing, FourierGradient)
      .Reach(FourierReach);
}

void RealFourier(OpBuilder op, int rank, InputRule gradient) {
  op.Index("fft_length", "", DType::kInt32)
      .Wrapper("input, fft_length[]")
      .Infer(InferRealFourier)
      .Linear()
      .Stacked({rank, kUnstacked})
      .Gradient(InputAt(1), gradient)
      .Reach(FourierReach);
}

template <OpName kForward, OpName kInverse>
void AddFourierOpsOfRank(OpList& ops, int rank, const std::string& suffix, const char* axes) {
  const std::string complex = "FFT" + suffix;
  const auto add = [&](const std::string& name, const auto&... summary) {
    return ops.Add(name.c_str(), Message(summary...).c_str());
  };
  ComplexFourier(add(complex, "The discrete Fourier transform over the last ", axes, "."), rank);
  ComplexFourier(add("I" + complex, "The inverse of ", complex, "."), rank);
  RealFourier(add(kForward.text, complex,
                  " of real numbers, which are first cut or padded with zeros to fft_length. Of a "
                  "last axis of length n it keeps the first n / 2 + 1 frequencies.")
                  .Input("input", kFloats - kNarrow, "Treal")
                  .Output("output", "Tcomplex"),
              rank, RealFourierGradient<kInverse>);
  RealFourier(add(kInverse.text, "The inverse of R", complex,
                  ", for signals of fft_length. The input is first cut or padded with zeros to the "
                  "size of their spectrum.")
                  .Input("input", kComplexes, "Tcomplex")
                  .Output("output", "Treal"),
              rank, RealFourierGradient<kForward>);
}

}  // namespace

void AddFourierOps(OpList& ops) {
  AddFourierOpsOfRank<"RFFT", "IRFFT">(ops, 1, "", "axis");
  AddFourierOpsOfRank<"RFFT2D", "IRFFT2D">(ops, 2, "2D", "two axes");
  AddFourierOpsOfRank<"RFFT3D", "IRFFT3D">(ops, 3, "3D", "three axes");
}

}  // namespace ug
