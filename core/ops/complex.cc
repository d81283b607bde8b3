// The ops that make complex numbers and take them apart.

#include "core/context/complex.h"

#include "core/context/op_builder.h"

namespace ug {
namespace {

OpBuilder OfComplex(OpList& ops, const char* name, const char* summary) {
  return ops.Add(name, summary)
      .Input("input", kComplexes)
      .Output("output", "Tout")
      .Infer([](Inference& s) { return s.Output(PartOf(s.dtype(0)), s.shape(0)); })
      .Elementwise();
}

}  // namespace

void AddComplexOps(OpList& ops) {
  ops.Add("Complex", "real + imag * i. The two broadcast.")
      .Input("real", kFloats - kNarrow)
      .Input("imag", kFloats - kNarrow)
      .Output("out", "Tout")
      .Infer([](Inference& s) { return s.Output(ComplexOf(s.dtype(0)), BroadcastInputs(s)); })
      .Elementwise()
      .Linear()
      .Gradient(
          kNothing, [](Backward& b) { return RealPart(b.upstream()); },
          [](Backward& b) { return -ImagPart(b.upstream()); })
      .Reach([](Backward& b, int /*i*/) { return RealPart(b.reach()); });

  OfComplex(ops, "Real", "The real part.").Linear().Gradient(kNothing, [](Backward& b) {
    return FromParts(b.upstream(), ScalarLike(b.upstream(), 0));
  });

  OfComplex(ops, "Imag", "The imaginary part.").Linear().Gradient(kNothing, [](Backward& b) {
    return FromParts(ScalarLike(b.upstream(), 0), -b.upstream());
  });

  ops.Unary("Conj", kComplexes, "The complex conjugate.", "input", "output")
      .Linear()
      .Composite(
          [](Expansion& e) { return FromParts(RealPart(e.input(0)), -ImagPart(e.input(0))); })
      .Gradient(kNothing, [](Backward& b) { return Conjugate(b.upstream()); });

  ops.Add("ComplexAbs", "|x|, which overflows only if the result does. Its slope at 0 is 0.")
      .Input("x", kComplexes)
      .Output("y", "Tout")
      .Infer([](Inference& s) { return Def<"Real">().infer(s); })
      .Elementwise()
      .Composite([](Expansion& e) {
        return Apply<"Hypot">({RealPart(e.input(0)), ImagPart(e.input(0))});
      });

  OfComplex(ops, "Angle", "The argument, in [-pi, pi].").Composite([](Expansion& e) {
    return Apply<"Atan2">({ImagPart(e.input(0)), RealPart(e.input(0))});
  });

  ops.Add("ConjugateTranspose", "Transpose, of the conjugates if x is complex.")
      .Input("x", kDense)
      .Index("perm", "Tperm")
      .Output("y")
      .Wrapper("-")
      .Composite([](Expansion& e) { return Transpose(Conjugate(e.input(0)), e.input(1)); });
}

}  // namespace ug
