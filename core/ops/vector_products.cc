// Products that combine elements by their positions: cross, Kronecker, and of polynomials.

#include <utility>

#include "core/context/op_builder.h"
#include "core/ops/geometry/vectors.h"

namespace ug {
namespace {

Status InferCross(Inference& s) {
  for (const int i : {0, 1}) {
    if (s.shape(i).rank() == 0 || !Unify(s.shape(i)[-1], 3)) {
      return s.Error("the last size of ", s.name(i), " must be 3, but it is ", s.shape(i));
    }
  }
  return s.Output(s.dtype(0), BroadcastInputs(s));
}

Expr CrossProduct(Expansion& e) {
  const auto components = [&](int i) {
    return ApplyN<"Unpack">(3, {e.input(i)}, {{"num", 3}, {"axis", -1}});
  };
  const std::vector<Expr> a = components(0), b = components(1);
  const auto minor = [&](int i, int j) { return a[i] * b[j] - a[j] * b[i]; };
  return Apply<"Pack">({minor(1, 2), minor(2, 0), minor(0, 1)}, {{"axis", -1}});
}

// The axes of a and b take turns in one broadcast product, and each pair is then merged.
Expr KroneckerProduct(Expansion& e) {
  const Expr a = e.input(0), b = e.input(1), rank = Maximum(RankOf(a), RankOf(b));
  const auto ones = [&](const Expr& count) { return Fill(Vector({count}), e.Int(1)); };
  const auto sizes = [&](const Expr& x) { return Joined({ones(rank - RankOf(x)), ShapeOf(x)}); };
  const auto in_turns = [](const Expr& first, const Expr& second) {
    return Flat(Apply<"Pack">({first, second}, {{"axis", 1}}));
  };
  const Expr of_a = sizes(a), of_b = sizes(b), units = ones(rank);
  const Expr blocks = Reshape(a, in_turns(of_a, units));
  return Reshape(blocks * Reshape(b, in_turns(units, of_b)), of_a * of_b);
}

Expr ConvolveVectors(Expansion& e) {
  Expr a = e.input(0), v = e.input(1);
  for (const Expr& x : {a, v}) {
    if (!x.shape().MayHaveRank(1) || x.shape().size() == 0) {
      return e.Error("a and v must be vectors with elements, but are ", a.shape(), " and ",
                     v.shape());
    }
  }
  a = RequireEqual(e, a, Vector({RankOf(a), RankOf(v)}), e.Ints({1, 1}),
                   "a and v must be vectors, but their ranks and the right ones are");
  // Each result costs as many products as the filter is long.
  if (a.shape().known() && a.shape().size() < v.shape().size()) std::swap(a, v);
  const Expr zero = e.Int(0), one = e.Int(1), n = SizeAt(a, 0), m = SizeAt(v, 0);
  // How many results of the full convolution are left out at its two ends.
  const std::string& mode = e.op().String("mode");
  const Expr partial = Minimum(n, m) - 1;
  const Expr front = mode == "full" ? zero : mode == "same" ? partial / 2 : partial;
  const Expr back = mode == "same" ? partial - front : front;
  const Expr padded = Pad(a, Reshape(m - 1 - Vector({front, back}), e.Ints({1, 2})));
  const Expr taps = Reshape(Apply<"ReverseV2">({v, e.Ints({0})}), Vector({SizeOf(v), one, one}));
  return Flat(Apply<"ConvND">({Reshape(padded, e.Ints({1, -1, 1})), taps},
                              {{"strides", Dims{1}}, {"padding", "VALID"}}));
}

}  // namespace

void AddVectorProductsOps(OpList& ops) {
  ops.Add("Cross", "The cross products of vectors along the last axis. The other axes broadcast.")
      .Input("a", kNumbers | kComplexes)
      .Input("b", kNumbers | kComplexes)
      .Output("product")
      .Infer(InferCross)
      .Composite(CrossProduct);

  ops.Add("Kron",
          "The Kronecker product: a block for each element of a, which holds b times that element. "
          "The tensor of lower rank gets axes of size 1 in front.")
      .Input("a", kNumbers | kComplexes)
      .Input("b", kNumbers | kComplexes)
      .Output("output")
      .Composite(KroneckerProduct);

  ops.Add("Convolve",
          "The convolution of two vectors: element k is the sum of a[i] * v[k - i]. Mode \"same\" "
          "keeps as many from the middle as the longer vector has, and \"valid\" those where the "
          "shorter lies wholly inside it.")
      .Input("a", kFloats)
      .Input("v", kFloats)
      .Output("output")
      .Attribute("mode", "full")
      .OneOf({"full", "same", "valid"})
      .Composite(ConvolveVectors);
}

}  // namespace ug
