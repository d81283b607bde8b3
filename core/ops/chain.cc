// The products that the chain rule needs where zeros meet infinities: see
// core/transforms/reverse/reach.h.

#include "core/context/batching.h"
#include "core/context/op_builder.h"
#include "core/ops/geometry/broadcasting.h"

namespace ug {
namespace {

enum ChainInput { kSlope, kUpstream, kStrict, kStops };

bool IsLiteral(const Expr& flag, bool value) {
  const Tensor* known = flag.tensor()->value();
  return known != nullptr && known->rank() == 0 && *known->data<bool>() == value;
}

Expr ExpandChain(Expansion& e) {
  const Expr slope = e.input(kSlope), upstream = e.input(kUpstream);
  const Expr strict = e.input(kStrict), stops = e.input(kStops);
  const auto absorbing = [&] { return Chain(upstream, slope); };
  const Expr product = IsLiteral(strict, true)    ? slope * upstream
                       : IsLiteral(strict, false) ? absorbing()
                                                  : Select(strict, slope * upstream, absorbing());
  return IsLiteral(stops, false) ? product : Select(stops, ScalarLike(product, 0), product);
}

// Where zero times infinity has made the product NaN, so is its derivative.
Expr SlopeGradient(Backward& b) {
  const Expr factor = b.input(kUpstream);
  if (!b.op().Bool("steep")) return AbsorbingProduct(b.upstream(), factor);
  const Expr nans = Select(IsNonzero(factor), ScalarLike(factor, 0), b.output());
  return AbsorbingProduct(b.upstream(), factor + StopGradient(nans));
}

// With a constant slope the op is a linear map, whose transpose is forward mode. The zeros that
// a square or a mask has made through `stops` are exact there.
Expr ChainReach(Backward& b, int i) {
  if (i == kSlope) return Masked(b.reach(), b.input(kUpstream));
  if (b.tracked(kSlope) || !b.op().Bool("exact_stops") || IsLiteral(b.input(kStops), false)) {
    return b.reach();
  }
  return Masked(b.reach(), Cast(LogicalNot(b.input(kStops)), b.output().dtype()));
}

Expr ExpandGuard(Expansion& e) {
  const Expr gradient = e.input(0);
  if (!e.op().Bool("armed")) return Identity(gradient);
  Expr keep = IsFinite(gradient);
  for (int i = 1; i < e.num_inputs(); ++i) keep = LogicalOr(keep, AnyNonzero(e.input(i)));
  return Select(keep, gradient, ScalarLike(gradient, 0));
}

}  // namespace

void AddChainOps(OpList& ops) {
  // The two masks change its values but not its derivatives, which are the product's.
  ops.Add("_Chain",
          "slope * upstream. It is 0 where `stops` holds, and where upstream is 0 unless `strict` "
          "holds.")
      .Input("slope", kFloats)
      .Input("upstream", kFloats)
      .Index("strict", "", DType::kBool)
      .Index("stops", "", DType::kBool)
      .Output("output")
      .Attribute("steep", false)
      .Attribute("exact_stops", false)
      .Infer([](Inference& s) { return s.Output(s.dtype(kSlope), BroadcastInputs(s)); })
      .Elementwise()
      .Composite(ExpandChain)
      .Gradient(kInputs | kOutputs, SlopeGradient,
                [](Backward& b) { return Chain(b.upstream(), b.input(kSlope)); })
      .Reach(ChainReach)
      .Steep([](const Bounds& b) { return b.op().Bool("steep"); });

  ops.Binary("_MulAbsorbing", kFloats,
             "x * y, but 0 wherever either is. The compiler makes it of what _Chain expands to.")
      .NotDifferentiable();

  OpBuilder guard =
      ops.Add("_Guard",
              "A gradient. If `armed`, and the upstream gradients that it came from are all zeros, "
              "its infinities and NaNs are 0.");
  guard.Input("gradient", kFloats)
      .InputList("upstreams", kSigned, "Tupstreams", "")
      .Output("output")
      .Attribute("armed", false)
      .Infer(SameAsInput)
      .Composite(ExpandGuard)
      .Gradients(kNothing, [](Backward& b) { b.Add(0, b.upstream()); })
      .Routes(Routing::kMoves)
      .BatchedBy([](Batching& b) { b.Rewrite().Output(ExpandGuard(b.Rewrite())); });
  guard.def().inputs.back().differentiable = false;
}

}  // namespace ug
