#include "formats/onnx/import/sampling.h"

#include <cmath>

namespace ug::onnx::reader {

Taps TapsAround(const Expr& positions, const Interpolation& kind) {
  Emitter& e = positions.emitter();
  const double radius = kind.cubic ? 2 : 1, a = kind.a;
  const double reach = std::ceil(std::min(radius / kind.zoom, double{kMaxElements}));
  const Expr x = Trailed(positions, 1), below = Floor(x);
  const Expr offsets = Cast(Iota(e.Int(2 * static_cast<int64_t>(reach))), x.dtype()) + (1 - reach);
  const Expr side = Select(Above(offsets, 0), ScalarLike(x, kind.zoom), ScalarLike(x, -kind.zoom));
  const Expr d = (offsets - (x - below)) * side;
  Expr weights = kind.cubic ? Select(Above(d, 1), a * (((d - 5) * d + 8) * d - 4),
                                     ((a + 2) * d - (a + 3)) * Square(d) + 1)
                            : 1 - d;
  if (kind.zoom < 1) weights = Select(Above(d, radius), ScalarLike(x, 0), weights);
  return {AsIndex(below + offsets), weights};
}

Taps TapAt(const Expr& whole_positions) {
  const Expr x = Trailed(whole_positions, 1);
  return {AsIndex(x), OnesLike(x)};
}

Taps Clamped(const Taps& taps, const Expr& size) {
  Emitter& e = taps.places.emitter();
  return {Clamp(taps.places, e.Int(0), e.Int(-1) + size), taps.weights};
}

Taps ZeroOutside(const Taps& taps, const Expr& size) {
  const Expr places = Clamped(taps, size).places;
  return {places, Select(Equal(places, taps.places), taps.weights, ScalarLike(taps.weights, 0))};
}

Expr WeightedPixels(const Expr& images, const Exprs& sizes, const std::vector<Taps>& taps) {
  Emitter& e = taps[0].places.emitter();
  Taps all = taps[0];
  for (int i = 1; i < taps.size(); ++i) {
    const Exprs shape = {SizeAt(all.places, 0), SizeAt(all.places, 1),
                         SizeAt(all.places, 2) * SizeAt(taps[i].places, 2)};
    all.places =
        Shaped(Trailed(all.places * sizes[i], 1) + ExpandDims(taps[i].places, e.Int(2)), shape);
    all.weights = Shaped(Trailed(all.weights, 1) * ExpandDims(taps[i].weights, e.Int(2)), shape);
  }
  return e.Apply(Op(Def<"GatherV2">(), {{"batch_dims", 1}}), {images, all.places, e.Int(1)}) *
         Trailed(all.weights, 1);
}

}  // namespace ug::onnx::reader
