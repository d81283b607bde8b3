#include "backends/cpu/routines/patches.h"

#include <algorithm>

#include "backends/cpu/routines/gemm_part.h"

namespace ug::cpu {

Patches::CanvasAxis::CanvasAxis(const WindowAxis& axis, int64_t max_outputs)
    : WindowAxis(axis),
      outputs(DivideUp(output, DivideUp(output, std::max<int64_t>(max_outputs, 1)))) {
  chunks = DivideUp(output, outputs);
  overlapping = (outputs - 1.0) * stride + (window - 1.0) * dilation < 1.0 * outputs * window;
  output_step = overlapping ? stride : window;
  tap_step = overlapping ? dilation : 1;
  extent = (outputs - 1) * output_step + (window - 1) * tap_step + 1;
}

int64_t Patches::CanvasAxis::Source(int64_t first, int64_t position) const {
  if (overlapping) return first * stride + position - pad;
  return (first + position / window) * stride + position % window * dilation - pad;
}

// A chunk spans several rows only if it spans whole rows, and likewise planes and images.
Patches::Patches(const WindowGeometry& geometry, int64_t max_pixels, int64_t repeat, int64_t pitch)
    : channels_(geometry.in_channels), repeat_(repeat), pitch_(pitch), canvas_size_(pitch) {
  // Follows the offsets with copies of them, each `step` further on.
  const auto repeat_along = [](auto& offsets, int64_t count, int64_t step) {
    const size_t size = offsets.size();
    offsets.resize(size * count);
    for (size_t start = size; start < offsets.size(); start += size) {
      const int64_t shift = offsets[start - size] + step;
      for (size_t i = 0; i < size; ++i) offsets[start + i] = offsets[i] + shift;
    }
  };
  const WindowAxis axes[] = {
      {geometry.batch, geometry.batch}, geometry.planes, geometry.rows, geometry.columns};
  for (int a = kAxes - 1; a >= 0; --a) {
    const CanvasAxis& axis = axes_[a] = {axes[a], max_pixels};
    repeat_along(pixels_, axis.outputs, axis.output_step * canvas_size_);
    repeat_along(taps_, axis.window, axis.tap_step * canvas_size_);
    max_pixels /= axis.output;
    chunks_ *= axis.chunks;
    canvas_size_ *= axis.extent;
  }
}

std::array<int64_t, Patches::kAxes> Patches::CornerOf(int64_t chunk) const {
  std::array<int64_t, kAxes> corner;
  for (int a = kAxes - 1; a > 0; chunk /= axes_[a--].chunks) {
    corner[a] = chunk % axes_[a].chunks * axes_[a].outputs;
  }
  corner[0] = std::min(chunk * axes_[0].outputs, axes_[0].output);
  return corner;
}

PixelRange Patches::Outputs(int64_t chunk) const {
  const auto first = CornerOf(chunk), next = CornerOf(chunk + 1);
  PixelRange range = {0, 0};
  for (int a = 0; a < kAxes; ++a) {
    range = {range.begin * axes_[a].output + first[a], range.end * axes_[a].output + next[a]};
  }
  return range;
}

PixelRange Patches::Inputs(int64_t chunk) const {
  const auto corner = CornerOf(chunk);
  int64_t first = 0, last = 0;
  for (int a = 0; a < kAxes; ++a) {
    const CanvasAxis& axis = axes_[a];
    const auto nearest = [&](int64_t position) {
      return std::clamp<int64_t>(axis.Source(corner[a], position), 0, axis.input - 1);
    };
    first = first * axis.input + nearest(0);
    last = last * axis.input + nearest(axis.extent - 1);
  }
  return {first, last + 1};
}

template <typename Visit>
void Patches::ForEachRun(int64_t chunk, const Visit& visit) const {
  const auto& [images, planes, rows, columns] = axes_;
  const auto [first_image, first_plane, first_row, first_column] = CornerOf(chunk);
  const int64_t end = std::min(first_image + images.extent, images.input), width = columns.extent;
  for (int64_t image = first_image, line = 0; image < end; ++image) {
    for (int64_t z = 0; z < planes.extent; ++z) {
      const int64_t plane = planes.Source(first_plane, z);
      for (int64_t y = 0; y < rows.extent; ++y, line += width) {
        const int64_t row = rows.Source(first_row, y);
        if (plane < 0 || plane >= planes.input || row < 0 || row >= rows.input) {
          visit(line, -1, width);
          continue;
        }
        const int64_t start = ((image * planes.input + plane) * rows.input + row) * columns.input;
        for (int64_t x = 0, count = 0; x < width; x += count) {
          const int64_t column = columns.Source(first_column, x);
          const int64_t border = column < 0 ? 0 : columns.input;
          count = columns.overlapping ? width - x : 1;
          if (column < border) count = std::min(count, border - column);
          visit(line + x, column >= 0 && column < columns.input ? start + column : -1, count);
        }
      }
    }
  }
}

template <typename T>
void Patches::Draw(int64_t chunk, const T* input, T* canvas) const {
  ForEachRun(chunk, [&](int64_t position, int64_t pixel, int64_t count) {
    T* to = canvas + position * pitch_;
    if (pixel < 0) {
      std::fill_n(to, count * pitch_, T{0});
      return;
    }
    const T* from = input + pixel * channels_;
    if (pitch_ == channels_) {
      std::copy_n(from, count * channels_, to);
      return;
    }
    for (; count > 0; --count, from += channels_, to += pitch_) {
      if (repeat_ == 1) {
        std::copy_n(from, channels_, to);
      } else {
        for (int64_t c = 0; c < channels_; ++c) std::fill_n(to + c * repeat_, repeat_, from[c]);
      }
    }
  });
}

template <typename T>
void Patches::AddBack(int64_t chunk, const T* canvas, PixelRange owned, T* input) const {
  const auto add = ActiveWindowRoutines<T>().add;
  ForEachRun(chunk, [&](int64_t position, int64_t pixel, int64_t count) {
    const int64_t first = std::max(pixel, owned.begin);
    count = std::min(pixel + count, owned.end) - first;
    if (pixel < 0 || count <= 0) return;
    const T* from = canvas + (position + first - pixel) * pitch_;
    T* to = input + first * channels_;
    if (pitch_ == channels_) return add(to, from, count * channels_);
    for (; count > 0; --count, from += pitch_, to += channels_) {
      if (repeat_ == 1 && channels_ > 8) {
        add(to, from, channels_);
        continue;
      }
      for (int64_t copy = 0; copy < repeat_; ++copy) {
        for (int64_t c = 0; c < channels_; ++c) to[c] += from[c * repeat_ + copy];
      }
    }
  });
}

template void Patches::Draw(int64_t, const float*, float*) const;
template void Patches::Draw(int64_t, const double*, double*) const;
template void Patches::AddBack(int64_t, const float*, PixelRange, float*) const;
template void Patches::AddBack(int64_t, const double*, PixelRange, double*) const;

}  // namespace ug::cpu
