// How a window slides over a batch of images, for convolution and pooling. These are plain numbers,
// which shape rules work out and routines follow.

#ifndef UNIGRAD_CORE_BASE_WINDOW_GEOMETRY_H_
#define UNIGRAD_CORE_BASE_WINDOW_GEOMETRY_H_

#include <cstdint>

namespace ug {

// Tap `t` of output `o` lies on input o * stride + t * dilation - pad. Whatever falls outside
// [0, input) is padding, so `output` implies how much of it follows the input. The default stands
// for an axis that the images lack.
struct WindowAxis {
  bool identity() const { return window == 1 && stride == 1 && pad == 0 && output == input; }

  int64_t input = 1;
  int64_t output = 1;
  int64_t window = 1;
  int64_t stride = 1;
  int64_t dilation = 1;  // Always 1 in pooling.
  int64_t pad = 0;
};

// The input is [batch, planes.input, rows.input, columns.input, in_channels], and the output is
// alike. Any of these sizes may be zero.
struct WindowGeometry {
  int64_t batch = 0;
  WindowAxis planes, rows, columns;
  int64_t in_channels = 0;
  int64_t out_channels = 0;  // Pooling ignores this and `groups`.
  // Divides both numbers of channels. An output channel reads only the input channels of its group.
  int64_t groups = 1;
};

// <Conv(input, filter), output> is linear in each of these three, so its derivative for one of them
// is computed from the other two: the transposed convolution, the filter's gradient, and the
// convolution itself.
enum ConvolutionPart { kInputPart, kFilterPart, kOutputPart };

}  // namespace ug

#endif  // UNIGRAD_CORE_BASE_WINDOW_GEOMETRY_H_
