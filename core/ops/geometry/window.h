// The one reading of strides, dilations, ksize, padding and explicit_paddings.
//
// An op of a fixed rank has a data_format, and its lists have an entry for each axis of the images.
// Any other takes its channels last, and its lists have an entry for each spatial axis.

#ifndef UNIGRAD_CORE_OPS_GEOMETRY_WINDOW_H_
#define UNIGRAD_CORE_OPS_GEOMETRY_WINDOW_H_

#include <array>

#include "core/base/window_geometry.h"
#include "core/context/expr.h"
#include "core/context/inference.h"

namespace ug {

// Sizes are kUnknown where the shapes that they come from leave them so.
struct Window : WindowGeometry {
  WindowAxis& axis(int i) { return this->*kAxes[3 - spatial_rank + i]; }
  const WindowAxis& axis(int i) const { return this->*kAxes[3 - spatial_rank + i]; }

  // In the op's data format.
  Shape InputShape() const { return Images(&WindowAxis::input, in_channels); }
  Shape OutputShape() const { return Images(&WindowAxis::output, out_channels); }

  int spatial_rank = 0;
  bool channels_first = false;

 private:
  static constexpr WindowAxis WindowGeometry::*kAxes[] = {
      &WindowGeometry::planes, &WindowGeometry::rows, &WindowGeometry::columns};

  Shape Images(int64_t WindowAxis::*size, int64_t channels) const;
};

bool ChannelsFirst(const Op& op);
// Every axis of the images `x` but that of the channels.
Expr AllButChannels(const Op& op, const Expr& x);

// Each checks the attributes and the shapes. A filter is [taps..., input channels / groups, output
// channels], or if depthwise [taps..., input channels, output channels for each of them].
StatusOr<Window> ConvolutionWindow(const Op& op, const Shape& input, const Shape& filter,
                                   bool depthwise = false);
StatusOr<Window> PoolWindow(const Op& op, const Shape& input);

// The op of `def` that slides as `op` does, whose attributes have been checked. At most one of the
// two has a data_format, which for the new op keeps its default.
Op WithWindowOf(const OpDef& def, const Op& op);

// The operands of a convolution, by ConvolutionPart. The input or the filter, if that is the one to
// be computed, is given as its shape.
using ConvolutionParts = std::array<Expr, 3>;
// Applies ConvGeneral with the window of `op`.
Expr Convolve(const Op& op, ConvolutionPart computed, const ConvolutionParts& parts);

// What a ConvGeneral computes, and its window for these shapes of its operands and result.
ConvolutionPart ComputedPart(const Op& op);
StatusOr<Window> GeneralWindow(const Op& op, const Shape& lhs, const Shape& rhs,
                               const Shape& result);

// For shape rules: fails unless input i may have the shape.
Status RequireShape(const Inference& s, int i, const Shape& shape);
// The same for the gradient of the window's output.
Status RequireOutputShape(const Inference& s, int i, const Window& window);

}  // namespace ug

#endif  // UNIGRAD_CORE_OPS_GEOMETRY_WINDOW_H_
