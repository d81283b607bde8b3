// Two-dimensional pooling and its gradients over raw pointers, for float and double.
//
// Padding takes no part: it never wins a maximum and is not counted in an average. A window that
// holds only padding gives -inf and 0. A window's winner is its first NaN, or else its first
// maximum. Each function overwrites the whole of its result, which must not overlap an input.

#ifndef UNIGRAD_BACKENDS_CPU_ROUTINES_POOLING_H_
#define UNIGRAD_BACKENDS_CPU_ROUTINES_POOLING_H_

#include "backends/cpu/simd/window_geometry.h"
#include "core/platform/thread_pool.h"

namespace ug::cpu {

template <typename T>
void MaxPool(ThreadPool& pool, const WindowGeometry& geometry, const T* input, T* output);

// With `relu`, only positive winners get a gradient, which is ReluGrad(MaxPoolGrad(...), input).
template <typename T>
void MaxPoolGrad(ThreadPool& pool, const WindowGeometry& geometry, const T* input,
                 const T* output_gradient, T* input_gradient, bool relu = false);

// Picks from `values`, which has the shape of `input`, the element under each window's winner.
template <typename T>
void MaxPoolGradGrad(ThreadPool& pool, const WindowGeometry& geometry, const T* input,
                     const T* values, T* output);

template <typename T>
void AvgPool(ThreadPool& pool, const WindowGeometry& geometry, const T* input, T* output);

template <typename T>
void AvgPoolGrad(ThreadPool& pool, const WindowGeometry& geometry, const T* output_gradient,
                 T* input_gradient);

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_ROUTINES_POOLING_H_
