// Two-dimensional convolution and its gradients over raw pointers, for float and double.
//
// The filter is [rows.window, columns.window, in_channels / groups, out_channels]. A depthwise
// convolution is the case groups == in_channels: its filter [rows, columns, in_channels,
// multiplier] has the same layout, and it takes a path of its own that is vectorised over channels.
//
// Each function overwrites the whole of its result, which must not overlap an input, and needs
// scratch for a few hundred pixels a thread. A result depends only on the arguments and the pool's
// size.

#ifndef UNIGRAD_BACKENDS_CPU_ROUTINES_CONVOLUTION_H_
#define UNIGRAD_BACKENDS_CPU_ROUTINES_CONVOLUTION_H_

#include "backends/cpu/simd/window_geometry.h"
#include "core/platform/thread_pool.h"

namespace ug::cpu {

// Adds bias[out_channels], unless it is null, and then applies Relu if asked to.
template <typename T>
void Convolve(ThreadPool& pool, const WindowGeometry& geometry, const T* input, const T* filter,
              T* output, const T* bias = nullptr, bool relu = false);

template <typename T>
void ConvolveInputGradient(ThreadPool& pool, const WindowGeometry& geometry, const T* filter,
                           const T* output_gradient, T* input_gradient);

template <typename T>
void ConvolveFilterGradient(ThreadPool& pool, const WindowGeometry& geometry, const T* input,
                            const T* output_gradient, T* filter_gradient);

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_ROUTINES_CONVOLUTION_H_
