// Interpolation between the pixels of images, which is differentiable by the positions too. At a
// whole position the slope is that to its right.

#ifndef UNIGRAD_FORMATS_ONNX_IMPORT_SAMPLING_H_
#define UNIGRAD_FORMATS_ONNX_IMPORT_SAMPLING_H_

#include "formats/onnx/import/axes.h"

namespace ug::onnx::reader {

struct Interpolation {
  bool cubic = false;
  double a = -0.75;  // The cubic's parameter.
  double zoom = 1;   // Below 1 it widens the kernel.
};

// The pixels along one axis that positions read, on a further axis after those of the positions.
struct Taps {
  Expr places;
  Expr weights;
};

Taps TapsAround(const Expr& positions, const Interpolation& kind = {});
Taps TapAt(const Expr& whole_positions);

// A tap outside an axis of that size reads the nearest pixel, or has no weight.
Taps Clamped(const Taps& taps, const Expr& size);
Taps ZeroOutside(const Taps& taps, const Expr& size);

// `images` are [batch, pixels, channels], with the axes of `sizes` made flat, and each of the
// `taps` is [batch, points, taps]. Returns the terms [batch, points, all taps, channels], to be
// summed.
Expr WeightedPixels(const Expr& images, const Exprs& sizes, const std::vector<Taps>& taps);

}  // namespace ug::onnx::reader

#endif  // UNIGRAD_FORMATS_ONNX_IMPORT_SAMPLING_H_
