// The windows of ONNX's convolutions and pools, over images of the shape [batch, channels,
// sizes...].

#ifndef UNIGRAD_FORMATS_ONNX_IMPORT_WINDOWS_H_
#define UNIGRAD_FORMATS_ONNX_IMPORT_WINDOWS_H_

#include <string_view>

#include "formats/onnx/import/axes.h"

namespace ug::onnx::reader {

// Each list has an entry for each spatial axis, and is within int32.
struct Windows {
  // Reads the attributes other than kernel_shape.
  Windows(Translation& t, Dims window);
  // The same for the window of a filter, [out, in, taps...].
  static Windows OfFilter(Translation& t, const Expr& filter);

  int rank() const { return static_cast<int>(taps.size()); }
  int64_t span(int i) const { return (taps[i] - 1) * dilations[i] + 1; }
  bool same() const { return auto_pad.starts_with("SAME"); }
  // The amounts before and after each spatial axis in turn.
  Dims Pairs() const;

  // Works out the padding that auto_pad asks for on the images `x`.
  void PadFor(Translation& t, const Expr& x);
  // How many windows fit along axis i of that size, once it is padded.
  Expr Count(int i, const Expr& size) const;
  // [windows..., taps]: where each tap of each window is in padded images that are made flat.
  Expr Places(Translation& t, const Exprs& sizes) const;
  // The size of axis i once it is padded.
  Expr Padded(int i, const Expr& size) const {
    return size + size.emitter().Int(before[i] + after[i]);
  }

  Dims taps, strides, dilations, before, after;
  std::string_view auto_pad;
};

// An attribute that has `count` entries from `least` up, or else is that throughout.
Dims WindowList(Translation& t, const char* name, int count, int64_t least);

// Conv of floats. The bias may be absent.
Expr Convolution(Translation& t, const Expr& x, const Expr& filter, const Expr& bias);

}  // namespace ug::onnx::reader

#endif  // UNIGRAD_FORMATS_ONNX_IMPORT_WINDOWS_H_
