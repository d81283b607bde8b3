// How a window slides over a batch of NHWC images, for convolution and pooling.

#ifndef UNIGRAD_BACKENDS_CPU_SIMD_WINDOW_GEOMETRY_H_
#define UNIGRAD_BACKENDS_CPU_SIMD_WINDOW_GEOMETRY_H_

#include <cstdint>

namespace ug::cpu {

// Tap `t` of output `o` lies on input o * stride + t * dilation - pad. Whatever falls outside
// [0, input) is padding, so `output` implies how much of it follows the input.
struct WindowAxis {
  int64_t input = 0;
  int64_t output = 0;
  int64_t window = 1;
  int64_t stride = 1;
  int64_t dilation = 1;  // Always 1 in pooling.
  int64_t pad = 0;
};

// The input is [batch, rows.input, columns.input, in_channels] and the output is
// [batch, rows.output, columns.output, out_channels], both dense. Any of these sizes may be zero.
struct WindowGeometry {
  int64_t batch = 0;
  WindowAxis rows, columns;
  int64_t in_channels = 0;
  int64_t out_channels = 0;  // Pooling ignores this and `groups`.
  int64_t groups = 1;        // Divides both numbers of channels.
};

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_SIMD_WINDOW_GEOMETRY_H_
