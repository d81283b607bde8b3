#include "backends/cpu/routines/pooling.h"

#include <algorithm>

#include "backends/cpu/simd/window_routines.h"
#include "core/platform/interruption.h"

namespace ug::cpu {
namespace {

int64_t CyclesPerOutputRow(const WindowGeometry& g) {
  const int64_t taps =
      std::min(g.rows.window, g.rows.input) * std::min(g.columns.window, g.columns.input);
  return g.columns.output * (taps + 4) * (g.in_channels / 4 + 2);
}

bool CoversOnce(const WindowAxis& axis) {
  return axis.stride == axis.window && axis.output * axis.stride - axis.pad >= axis.input;
}

template <typename T>
PoolRow<T> RowOf(const WindowGeometry& g, int64_t y) {
  const int64_t start = y * g.rows.stride - g.rows.pad;
  return {.geometry = &g,
          .top = std::clamp<int64_t>(start, 0, g.rows.input),
          .bottom = std::clamp<int64_t>(start + g.rows.window, 0, g.rows.input),
          .ahead = std::min(g.rows.stride, g.rows.input) * g.columns.input * g.in_channels,
          .overwrite = CoversOnce(g.rows) && CoversOnce(g.columns)};
}

// Threads share the output's rows.
template <typename T>
void Gather(ThreadPool& pool, const WindowGeometry& g, typename WindowRoutines<T>::Pool routine,
            const T* input, const T* values, T* output) {
  const int64_t image_size = g.rows.input * g.columns.input * g.in_channels;
  const int64_t row_size = g.columns.output * g.in_channels;
  if (row_size == 0) return;
  const int64_t row_cycles = CyclesPerOutputRow(g);
  pool.For(g.batch * g.rows.output, row_cycles, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end && !ShouldStop(row_cycles); ++i) {
      PoolRow<T> row = RowOf<T>(g, i % g.rows.output);
      row.input = input + i / g.rows.output * image_size;
      if (values != nullptr) row.values = values + i / g.rows.output * image_size;
      row.result = output + i * row_size;
      routine(row);
    }
  });
}

// Threads share the input's rows, so that no two add to the same element. A window that spans two
// shares is worked out by both.
template <typename T>
void Spread(ThreadPool& pool, const WindowGeometry& g, typename WindowRoutines<T>::Pool routine,
            const T* input, const T* output_gradient, T* input_gradient, bool relu) {
  const int64_t height = g.rows.input, row_size = g.columns.input * g.in_channels;
  if (height == 0 || row_size == 0) return;
  const int64_t row_cycles = 2 * CyclesPerOutputRow(g);
  const int64_t cycles = row_size / 4 + row_cycles * g.rows.output / height;
  pool.For(g.batch * height, cycles, [&](int64_t begin, int64_t end) {
    for (int64_t image = begin / height; image * height < end; ++image) {
      const int64_t top = std::max<int64_t>(begin - image * height, 0);
      const int64_t bottom = std::min(end - image * height, height);
      T* const result = input_gradient + image * height * row_size;
      int64_t cleared = top;  // Rows are zeroed just before use, to pass through the cache once.
      const auto clear_to = [&](int64_t y) {
        std::fill(result + cleared * row_size, result + y * row_size, T{0});
        cleared = y;
      };
      for (int64_t y = 0; y < g.rows.output; ++y) {
        PoolRow<T> row = RowOf<T>(g, y);
        row.own_top = std::max(row.top, top);
        row.own_bottom = std::min(row.bottom, bottom);
        if (row.own_top >= row.own_bottom) continue;
        if (ShouldStop(row_cycles)) return;
        if (row.overwrite) cleared = row.own_bottom;
        clear_to(row.own_bottom);
        if (input != nullptr) row.input = input + image * height * row_size;
        row.values =
            output_gradient + (image * g.rows.output + y) * g.columns.output * g.in_channels;
        row.result = result;
        row.relu = relu;
        routine(row);
      }
      clear_to(bottom);
    }
  });
}

}  // namespace

template <typename T>
void MaxPool(ThreadPool& pool, const WindowGeometry& geometry, const T* input, T* output) {
  Gather<T>(pool, geometry, ActiveWindowRoutines<T>().max, input, nullptr, output);
}

template <typename T>
void MaxPoolGrad(ThreadPool& pool, const WindowGeometry& geometry, const T* input,
                 const T* output_gradient, T* input_gradient, bool relu) {
  Spread(pool, geometry, ActiveWindowRoutines<T>().max_gradient, input, output_gradient,
         input_gradient, relu);
}

template <typename T>
void MaxPoolGradGrad(ThreadPool& pool, const WindowGeometry& geometry, const T* input,
                     const T* values, T* output) {
  Gather(pool, geometry, ActiveWindowRoutines<T>().max_pick, input, values, output);
}

template <typename T>
void AvgPool(ThreadPool& pool, const WindowGeometry& geometry, const T* input, T* output) {
  Gather<T>(pool, geometry, ActiveWindowRoutines<T>().average, input, nullptr, output);
}

template <typename T>
void AvgPoolGrad(ThreadPool& pool, const WindowGeometry& geometry, const T* output_gradient,
                 T* input_gradient) {
  Spread<T>(pool, geometry, ActiveWindowRoutines<T>().average_gradient, nullptr, output_gradient,
            input_gradient, false);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define UG_INSTANTIATE(T)                                                                      \
  template void MaxPool(ThreadPool&, const WindowGeometry&, const T*, T*);                     \
  template void MaxPoolGrad(ThreadPool&, const WindowGeometry&, const T*, const T*, T*, bool); \
  template void MaxPoolGradGrad(ThreadPool&, const WindowGeometry&, const T*, const T*, T*);   \
  template void AvgPool(ThreadPool&, const WindowGeometry&, const T*, T*);                     \
  template void AvgPoolGrad(ThreadPool&, const WindowGeometry&, const T*, T*);
// NOLINTEND(bugprone-macro-parentheses)
UG_INSTANTIATE(float)
UG_INSTANTIATE(double)

}  // namespace ug::cpu
