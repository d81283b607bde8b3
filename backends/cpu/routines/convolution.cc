// For each chunk of pixels and each group, with P the matrix of patches and F the filter:
//
//   output = P F        filter gradient += P' (output gradient)
//   the gradient of P = (output gradient) F', which is added to the pixels that P was drawn from.

#include "backends/cpu/routines/convolution.h"

#include <algorithm>
#include <vector>

#include "backends/cpu/routines/gemm.h"
#include "backends/cpu/routines/gemm_part.h"
#include "backends/cpu/routines/patches.h"
#include "backends/cpu/simd/window_routines.h"
#include "core/platform/interruption.h"

namespace ug::cpu {
namespace {

template <typename T>
using Scratch = std::vector<T, PoolAllocator<T>>;

// The sizes that follow from a geometry.
struct Sizes {
  Sizes(const WindowGeometry& g, const ThreadPool& pool)
      : in_pixels(g.batch * g.planes.input * g.rows.input * g.columns.input),
        out_pixels(g.batch * g.planes.output * g.rows.output * g.columns.output),
        group_inputs(g.in_channels / g.groups),
        group_outputs(g.out_channels / g.groups),
        terms(g.planes.window * g.rows.window * g.columns.window * group_inputs),
        depthwise(g.groups > 1 && group_inputs == 1),
        pointwise(!depthwise && g.planes.identity() && g.rows.identity() && g.columns.identity()),
        repeat(depthwise ? group_outputs : 1),
        pixel_cycles(std::min((terms + 8.0) * (g.out_channels + 8) / 16, 1e9)),
        threads(pool.ThreadsFor(
            std::min(out_pixels * (terms + 8.0) * (g.out_channels + 8) / 16, 1e15))) {}

  // Chunks of up to `most` pixels, but enough of them to keep the threads evenly busy.
  int64_t ChunkPixels(int64_t most) const {
    return threads == 1 ? most
                        : std::min(most, std::max<int64_t>(DivideUp(out_pixels, 2 * threads), 24));
  }

  // Counts the work on some pixels.
  bool ShouldStopAt(PixelRange range) const { return ShouldStop(range.size() * pixel_cycles); }

  const int64_t in_pixels, out_pixels, group_inputs, group_outputs;
  const int64_t terms;  // Of each output's sum: the columns of P.
  const bool depthwise;
  const bool pointwise;  // P is the input itself.
  const int64_t repeat;  // How many channels of the canvas each input channel fills.
  const int64_t pixel_cycles;
  const int threads;
};

// Where the columns of P lie on the canvas, for the first group.
Scratch<int64_t> TermOffsets(const Patches& patches, const Sizes& sizes) {
  Scratch<int64_t> offsets;
  offsets.reserve(sizes.terms);
  for (int64_t tap = 0; tap < patches.taps().size; ++tap) {
    for (int64_t c = 0; c < sizes.group_inputs; ++c)
      offsets.push_back(patches.taps().data[tap] + c);
  }
  return offsets;
}

// The [k,n] matrix of each group, packed, from `first` onwards. Depthwise filters need none.
template <typename T>
Scratch<Block> PackGroups(const WindowGeometry& g, const Sizes& sizes, MatrixView<T> first,
                          int64_t k, int64_t n) {
  Scratch<Block> packed;
  if (sizes.depthwise) return packed;
  packed.reserve(g.groups);
  for (int64_t group = 0; group < g.groups; ++group, first.data += sizes.group_outputs) {
    Pack(first, k, n, packed.emplace_back(PackedSize<T>(k, n) * sizeof(T)).template data<T>());
  }
  return packed;
}

// Calls body(part, begin, end) for `parts` even parts of [0, size).
template <typename Body>
void RunParts(ThreadPool& pool, int64_t size, int64_t parts, const Body& body) {
  pool.Run(parts,
           [&](int64_t part) { body(part, size * part / parts, size * (part + 1) / parts); });
}

template <typename T>
void ComputeOutput(ThreadPool& pool, const WindowGeometry& geometry, const T* input,
                   const T* filter, T* output, const T* bias, bool relu) {
  const Sizes sizes(geometry, pool);
  const int64_t channels = geometry.out_channels, n = sizes.group_outputs;
  if (sizes.out_pixels == 0 || channels == 0) return;
  const auto result = [&](int64_t pixel, int64_t group) {
    return GemmOutput<T>{.data = output + pixel * channels + group * n,
                         .stride = channels,
                         .bias = bias == nullptr ? nullptr : bias + group * n,
                         .relu = relu};
  };
  if (sizes.terms == 0)
    return RunGemm<T>(pool, {sizes.out_pixels, channels, 0, {}, {}, result(0, 0)});
  if (sizes.pointwise) {
    for (int64_t group = 0; group < geometry.groups; ++group) {
      RunGemm<T>(pool, {sizes.out_pixels,
                        n,
                        sizes.terms,
                        {input + group * sizes.terms, geometry.in_channels},
                        {filter + group * n, channels},
                        result(0, group)});
    }
    return;
  }

  const Patches patches(geometry, sizes.ChunkPixels(512), sizes.repeat,
                        geometry.in_channels * sizes.repeat);
  const Scratch<int64_t> terms = TermOffsets(patches, sizes);
  const Scratch<Block> packed = PackGroups<T>(geometry, sizes, {filter, channels}, sizes.terms, n);
  const int64_t parts =
      std::min<int64_t>(patches.chunks(), sizes.threads == 1 ? 1 : 8 * sizes.threads);
  RunParts(pool, patches.chunks(), parts, [&](int64_t /*part*/, int64_t begin, int64_t end) {
    const Block canvas(patches.canvas_size() * sizeof(T));
    for (int64_t chunk = begin; chunk < end; ++chunk) {
      const PixelRange range = patches.Outputs(chunk);
      if (sizes.ShouldStopAt(range)) return;
      patches.Draw(chunk, input, canvas.data<T>());
      const Offsets pixels = patches.pixels(range.size());
      if (sizes.depthwise) {
        const GemmOutput<T> c = result(range.begin, 0);
        ActiveWindowRoutines<T>().weighted_sums(canvas.data<T>(), pixels, patches.taps(), filter,
                                                channels, false, c.data);
        if (bias != nullptr || relu)
          ActiveGemmRoutines<T>().finish(c.data, 1, channels, pixels.size, channels, c);
        continue;
      }
      for (int64_t group = 0; group < geometry.groups; ++group) {
        RunGemm<T>({pixels.size,
                    n,
                    sizes.terms,
                    {canvas.data<T>() + group * sizes.group_inputs},
                    {filter + group * n, channels},
                    result(range.begin, group),
                    packed[group].data<T>(),
                    pixels.data,
                    terms.data()});
      }
    }
  });
}

template <typename T>
void ComputeInput(ThreadPool& pool, const WindowGeometry& geometry, const T* filter,
                  const T* output_gradient, T* input_gradient) {
  const Sizes sizes(geometry, pool);
  const int64_t channels = geometry.in_channels, k = sizes.group_outputs;
  const int64_t stride = geometry.out_channels;
  if (sizes.in_pixels == 0 || sizes.out_pixels == 0 || sizes.terms == 0 || k == 0) {
    std::fill_n(input_gradient, sizes.in_pixels * channels, T{0});
    return;
  }
  if (sizes.pointwise) {
    return RunGemm<T>(pool,
                      {sizes.in_pixels,
                       sizes.terms,
                       k,
                       {output_gradient, stride},
                       {filter, 1, stride},
                       {input_gradient, channels}},
                      {{geometry.groups, k, k, sizes.terms}});
  }

  const int64_t lanes = ActiveGemmRoutines<T>().lanes;
  const Patches patches(geometry, sizes.ChunkPixels(256), sizes.repeat,
                        AlignUp(channels * sizes.repeat, lanes));
  const Scratch<Block> packed = PackGroups<T>(geometry, sizes, {filter, 1, stride}, k, sizes.terms);
  // P's gradient is made a few rows at a time, and stays in the nearest cache if the filter is
  // small.
  const int64_t rows =
      sizes.terms * k * sizeof(T) > ActiveGemmRoutines<T>().cache_bytes
          ? patches.chunk_pixels()
          : std::clamp<int64_t>(8192 / (sizes.terms * sizeof(T)) / kTileRows, 2, 16) * kTileRows;
  const auto draw_gradient = [&](PixelRange range, T* canvas, T* patch_gradient) {
    const auto scatter = ActiveWindowRoutines<T>().scatter;
    const T* upstream = output_gradient + range.begin * stride;
    const Offsets pixels = patches.pixels(range.size());
    if (sizes.depthwise) return scatter(canvas, pixels, patches.taps(), upstream, filter, stride);
    for (int64_t group = 0; group < geometry.groups; ++group) {
      for (int64_t i = 0; i < pixels.size; i += rows) {
        const int64_t m = std::min(rows, pixels.size - i);
        RunGemm<T>({m,
                    sizes.terms,
                    k,
                    {upstream + i * stride + group * k, stride},
                    {filter + group * k, 1, stride},
                    {patch_gradient, sizes.terms},
                    packed[group].data<T>()});
        scatter(canvas + group * sizes.group_inputs, {pixels.data + i, m}, patches.taps(),
                patch_gradient, nullptr, sizes.group_inputs);
      }
    }
  };

  // Each task owns a range of the input, so that no two add to the same pixel. A chunk that lies
  // over two ranges is worked out by both, hence only large batches get extra tasks for balance.
  const int64_t images = geometry.batch,
                extra = std::clamp<int64_t>(
                    std::min(images, patches.chunks()) / (8 * sizes.threads), 1, 4);
  const int64_t parts = sizes.threads == 1 ? 1 : sizes.threads * extra;
  RunParts(pool, sizes.in_pixels, parts, [&](int64_t /*part*/, int64_t begin, int64_t end) {
    const Block canvas((patches.canvas_size() + lanes) * sizeof(T));
    const Block patch_gradient(rows * sizes.terms * sizeof(T));
    int64_t cleared = begin;  // Pixels are zeroed just before use, to pass through the cache once.
    const auto clear_to = [&](int64_t pixel) {
      if (pixel <= cleared) return;
      std::fill(input_gradient + cleared * channels, input_gradient + pixel * channels, T{0});
      cleared = pixel;
    };
    for (int64_t chunk = 0; chunk < patches.chunks(); ++chunk) {
      const PixelRange under = patches.Inputs(chunk);
      if (under.end <= begin || under.begin >= end) continue;
      if (sizes.ShouldStopAt(patches.Outputs(chunk))) return;
      std::fill_n(canvas.data<T>(), patches.canvas_size() + lanes, T{0});
      draw_gradient(patches.Outputs(chunk), canvas.data<T>(), patch_gradient.data<T>());
      clear_to(std::min(under.end, end));
      patches.AddBack(chunk, canvas.data<T>(), {begin, end}, input_gradient);
    }
    clear_to(end);
  });
}

template <typename T>
void ComputeFilter(ThreadPool& pool, const WindowGeometry& geometry, const T* input,
                   const T* output_gradient, T* filter_gradient) {
  const Sizes sizes(geometry, pool);
  const int64_t channels = geometry.out_channels, n = sizes.group_outputs;
  const int64_t size = sizes.terms * channels;
  if (size == 0 || sizes.out_pixels == 0) {
    std::fill_n(filter_gradient, size, T{0});
    return;
  }
  if (sizes.pointwise) {
    return RunGemm<T>(pool,
                      {sizes.terms,
                       n,
                       sizes.out_pixels,
                       {input, 1, geometry.in_channels},
                       {output_gradient, channels},
                       {filter_gradient, channels}},
                      {{geometry.groups, sizes.terms, n, n}});
  }

  // Sums run across pixels, which would compete for cache sets if a large power of two apart.
  int64_t pitch = geometry.in_channels * sizes.repeat;
  if (pitch * sizeof(T) % 256 == 0) pitch += kAlignment / sizeof(T);
  const Patches patches(geometry, sizes.ChunkPixels(256), sizes.repeat, pitch);
  const Scratch<int64_t> terms = TermOffsets(patches, sizes);

  // Each task sums its chunks into a filter of its own. Small filters afford more tasks. Many
  // chunks get more too, as far as 2^20 elements go, which keeps each sum short.
  const int64_t for_threads = sizes.threads * (sizes.threads > 1 && size <= 32768 ? 4 : 1);
  const int64_t for_rounding = std::min(patches.chunks() / 128, (int64_t{1} << 20) / size);
  const int64_t parts = std::min(patches.chunks(), std::max(for_threads, for_rounding));
  const Block others((parts - 1) * size * sizeof(T));
  RunParts(pool, patches.chunks(), parts, [&](int64_t part, int64_t begin, int64_t end) {
    T* const sums = part == 0 ? filter_gradient : others.data<T>() + (part - 1) * size;
    const Block canvas(patches.canvas_size() * sizeof(T));
    for (int64_t chunk = begin; chunk < end; ++chunk) {
      const PixelRange range = patches.Outputs(chunk);
      if (sizes.ShouldStopAt(range)) return;
      patches.Draw(chunk, input, canvas.data<T>());
      const Offsets pixels = patches.pixels(range.size());
      const T* upstream = output_gradient + range.begin * channels;
      if (sizes.depthwise) {
        ActiveWindowRoutines<T>().weighted_sums(canvas.data<T>(), patches.taps(), pixels, upstream,
                                                channels, chunk > begin, sums);
        continue;
      }
      for (int64_t group = 0; group < geometry.groups; ++group) {
        T* const c = sums + group * n;
        RunGemm<T>({sizes.terms,
                    n,
                    pixels.size,
                    {canvas.data<T>() + group * sizes.group_inputs},
                    {upstream + group * n, channels},
                    {c, channels, 1, chunk > begin ? c : nullptr, channels},
                    nullptr,
                    terms.data(),
                    pixels.data});
      }
    }
  });
  pool.For(size, parts / 2, [&](int64_t begin, int64_t end) {
    for (int64_t part = 1; part < parts; ++part) {
      ActiveWindowRoutines<T>().add(filter_gradient + begin,
                                    others.data<T>() + (part - 1) * size + begin, end - begin);
    }
  });
}

}  // namespace

void Convolve(ThreadPool& pool, const WindowGeometry& geometry, const Convolution& job) {
  VisitFloat(job.dtype, [&]<typename T>(T /*type*/) {
    const T *lhs = static_cast<const T*>(job.lhs), *rhs = static_cast<const T*>(job.rhs);
    T* const result = static_cast<T*>(job.result);
    if (job.computed == kInputPart) return ComputeInput(pool, geometry, lhs, rhs, result);
    if (job.computed == kFilterPart) return ComputeFilter(pool, geometry, lhs, rhs, result);
    ComputeOutput(pool, geometry, lhs, rhs, result, static_cast<const T*>(job.bias), job.relu);
  });
}

}  // namespace ug::cpu
