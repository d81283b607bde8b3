// Presents a convolution's input as a matrix of patches without building that matrix.
//
// The output is cut into chunks of a few hundred consecutive pixels. The input under one chunk is
// copied, with its padding, to a small canvas. There, tap `t` of pixel `p` lies at
// pixels[p] + taps[t], with no case for borders, and the same two tables serve every chunk.

#ifndef UNIGRAD_BACKENDS_CPU_ROUTINES_PATCHES_H_
#define UNIGRAD_BACKENDS_CPU_ROUTINES_PATCHES_H_

#include <array>
#include <cstdint>
#include <vector>

#include "backends/cpu/simd/window_routines.h"
#include "core/base/window_geometry.h"
#include "core/tensor/allocator.h"

namespace ug::cpu {

// Consecutive pixels, counted through the whole batch.
struct PixelRange {
  int64_t begin, end;

  int64_t size() const { return end - begin; }
};

class Patches {
 public:
  // A chunk has at most `max_pixels` pixels. The canvas holds each channel `repeat` times in a row,
  // and its pixels are `pitch` elements apart. The output must have pixels.
  Patches(const WindowGeometry& geometry, int64_t max_pixels, int64_t repeat, int64_t pitch);

  int64_t chunks() const { return chunks_; }
  int64_t chunk_pixels() const { return pixels_.size(); }
  int64_t canvas_size() const { return canvas_size_; }

  Offsets pixels(int64_t count) const { return {pixels_.data(), count}; }
  Offsets taps() const { return {taps_.data(), static_cast<int64_t>(taps_.size())}; }

  // The pixels of a chunk, and a range that holds all input pixels under it.
  PixelRange Outputs(int64_t chunk) const;
  PixelRange Inputs(int64_t chunk) const;

  // Draws the input under a chunk on the canvas.
  template <typename T>
  void Draw(int64_t chunk, const T* input, T* canvas) const;

  // The transpose of Draw: adds the canvas to those of the pixels under it that are in `owned`.
  template <typename T>
  void AddBack(int64_t chunk, const T* canvas, PixelRange owned, T* input) const;

 private:
  // One axis of the canvas; the batch is an axis with a window of one. Windows overlap there as
  // they do in the input, unless strides or dilations leave such gaps that side by side is smaller.
  struct CanvasAxis : WindowAxis {
    CanvasAxis() = default;
    CanvasAxis(const WindowAxis& axis, int64_t max_outputs);

    // The input coordinate that is drawn at `position`, in the chunk that starts at output `first`.
    int64_t Source(int64_t first, int64_t position) const;

    int64_t chunks, outputs;  // `outputs` is per chunk.
    bool overlapping;
    int64_t output_step, tap_step, extent;
  };

  static constexpr int kAxes = 4;

  // The first output of a chunk, along each axis.
  std::array<int64_t, kAxes> CornerOf(int64_t chunk) const;

  // Covers the canvas with calls visit(canvas pixel, input pixel or -1 for padding, count).
  template <typename Visit>
  void ForEachRun(int64_t chunk, const Visit& visit) const;

  const int64_t channels_, repeat_, pitch_;
  CanvasAxis axes_[kAxes];  // Images, planes, rows, columns.
  int64_t chunks_ = 1, canvas_size_;
  std::vector<int64_t, PoolAllocator<int64_t>> pixels_ = {0}, taps_ = {0};
};

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_ROUTINES_PATCHES_H_
