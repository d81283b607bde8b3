// How the window of a convolution or a pool slides over a batch of images: the one reading of
// strides, dilations, ksize, padding, explicit_paddings and data_format.

#ifndef UNIGRAD_CORE_OPS_GEOMETRY_WINDOW_H_
#define UNIGRAD_CORE_OPS_GEOMETRY_WINDOW_H_

#include "core/context/op.h"

namespace ug {

// Tap t of output position p reads input position p * stride + t * dilation - pad_before.
struct WindowAxis {
  int64_t input = kUnknown;
  int64_t output = kUnknown;
  int64_t taps = kUnknown;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad_before = 0;
};

// Sizes are kUnknown where the shapes that they come from leave them so.
struct Window {
  bool channels_first = false;  // NCHW, not NHWC.
  int64_t batch = kUnknown;
  int64_t input_channels = kUnknown;
  int64_t output_channels = kUnknown;
  // An output channel reads only the input channels of its group. In a depthwise convolution and
  // in a pool, every input channel is a group.
  int64_t groups = kUnknown;
  WindowAxis height;
  WindowAxis width;

  // In the op's data format.
  Shape InputShape() const { return Image(height.input, width.input, input_channels); }
  Shape OutputShape() const { return Image(height.output, width.output, output_channels); }

 private:
  Shape Image(int64_t rows, int64_t columns, int64_t channels) const {
    return channels_first ? Shape{batch, channels, rows, columns}
                          : Shape{batch, rows, columns, channels};
  }
};

inline bool ChannelsFirst(const Op& op) { return op.String("data_format")[1] == 'C'; }

inline bool IsDepthwise(const Op& op) { return op.type().starts_with("Depthwise"); }

// Each checks the attributes and the shapes of the forward op's operands, and serves the ops of
// its gradients too. A filter is [height, width, input channels / groups, output channels], or if
// depthwise [height, width, input channels, output channels for each of them].
StatusOr<Window> ConvolutionWindow(const Op& op, const Shape& input, const Shape& filter);
StatusOr<Window> PoolWindow(const Op& op, const Shape& input);

}  // namespace ug

#endif  // UNIGRAD_CORE_OPS_GEOMETRY_WINDOW_H_
