#include "backends/cpu/routines/pooling.h"

#include <algorithm>

#include "backends/cpu/simd/window_routines.h"
#include "core/platform/interruption.h"
#include "core/tensor/allocator.h"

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

// Takes no account of planes.
void PoolRowsAndColumns(ThreadPool& pool, const WindowGeometry& g, const Pooling& job) {
  VisitFloat(job.dtype, [&]<typename T>(T /*type*/) {
    const WindowRoutines<T>& routines = ActiveWindowRoutines<T>();
    const T *images = static_cast<const T*>(job.images),
            *values = static_cast<const T*>(job.values);
    T* const result = static_cast<T*>(job.result);
    switch (job.mode) {
      case PoolMode::kMax:
        return Gather<T>(pool, g, routines.max, images, nullptr, result);
      case PoolMode::kMaxPick:
        return Gather(pool, g, routines.max_pick, images, values, result);
      case PoolMode::kMaxGradient:
        return Spread(pool, g, routines.max_gradient, images, values, result, job.relu);
      case PoolMode::kMean:
        return Gather<T>(pool, g, routines.average, values, nullptr, result);
      case PoolMode::kMeanGradient:
        return Spread<T>(pool, g, routines.average_gradient, nullptr, values, result, false);
    }
  });
}

}  // namespace

// Pools each plane, and then across the planes. The first maximum of a window is still the winner.
void Pool(ThreadPool& pool, const WindowGeometry& g, const Pooling& job) {
  const WindowGeometry within = {g.batch * g.planes.input, {}, g.rows, g.columns, g.in_channels};
  if (g.planes.identity()) return PoolRowsAndColumns(pool, within, job);
  const int64_t plane = g.rows.output * g.columns.output * g.in_channels;
  const WindowGeometry across = {g.batch, {}, g.planes, {}, plane};
  const auto run = [&](const WindowGeometry& stage, PoolMode mode, const void* images,
                       const void* values, void* result) {
    PoolRowsAndColumns(pool, stage, {job.dtype, mode, images, values, result, job.relu});
  };
  // A size that would overflow becomes one that cannot be allocated.
  const size_t bytes = std::min(1.0 * within.batch * plane * SizeOf(job.dtype), 0x1p62);
  const bool has_winners = job.mode != PoolMode::kMean && job.mode != PoolMode::kMeanGradient;
  const Block maxima(has_winners ? bytes : 0), values(job.mode != PoolMode::kMax ? bytes : 0);
  if (has_winners) run(within, PoolMode::kMax, job.images, nullptr, maxima.data<void>());
  if (job.mode == PoolMode::kMaxGradient || job.mode == PoolMode::kMeanGradient) {
    run(across, job.mode, maxima.data<void>(), job.values, values.data<void>());
    return run(within, job.mode, job.images, values.data<void>(), job.result);
  }
  if (job.mode != PoolMode::kMax)
    run(within, job.mode, job.images, job.values, values.data<void>());
  run(across, job.mode, maxima.data<void>(), values.data<void>(), job.result);
}

}  // namespace ug::cpu
