// An op's window as the CPU routines take it, for kernels and for fused steps of a plan.

#ifndef UNIGRAD_BACKENDS_CPU_KERNELS_WINDOW_GEOMETRY_H_
#define UNIGRAD_BACKENDS_CPU_KERNELS_WINDOW_GEOMETRY_H_

#include "backends/cpu/simd/window_geometry.h"
#include "core/ops/geometry/window.h"

namespace ug {

// Every size must be known. The routines want NHWC images, whatever `channels_first` says.
inline cpu::WindowGeometry GeometryOf(const Window& window) {
  const auto axis = [](const WindowAxis& a) {
    return cpu::WindowAxis{a.input, a.output, a.taps, a.stride, a.dilation, a.pad_before};
  };
  return {window.batch,          axis(window.height),    axis(window.width),
          window.input_channels, window.output_channels, window.groups};
}

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_CPU_KERNELS_WINDOW_GEOMETRY_H_
