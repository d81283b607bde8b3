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

// A chunk spans several rows only if it spans whole rows, and likewise images.
Patches::Patches(const WindowGeometry& geometry, int64_t max_pixels, int64_t repeat, int64_t pitch)
    : channels_(geometry.in_channels),
      repeat_(repeat),
      pitch_(pitch),
      columns_(geometry.columns, max_pixels),
      rows_(geometry.rows, max_pixels / columns_.output),
      images_({geometry.batch, geometry.batch}, max_pixels / (rows_.output * columns_.output)) {
  pixels_.reserve(images_.outputs * rows_.outputs * columns_.outputs);
  for (int64_t image = 0; image < images_.outputs; ++image) {
    for (int64_t y = 0; y < rows_.outputs; ++y) {
      const int64_t line = (image * rows_.extent + y * rows_.output_step) * columns_.extent;
      for (int64_t x = 0; x < columns_.outputs; ++x) {
        pixels_.push_back((line + x * columns_.output_step) * pitch);
      }
    }
  }
  taps_.reserve(rows_.window * columns_.window);
  for (int64_t y = 0; y < rows_.window; ++y) {
    for (int64_t x = 0; x < columns_.window; ++x) {
      taps_.push_back((y * rows_.tap_step * columns_.extent + x * columns_.tap_step) * pitch);
    }
  }
}

Patches::Corner Patches::CornerOf(int64_t chunk) const {
  const int64_t band = chunk / columns_.chunks;
  return {band / rows_.chunks * images_.outputs, band % rows_.chunks * rows_.outputs,
          chunk % columns_.chunks * columns_.outputs};
}

PixelRange Patches::Outputs(int64_t chunk) const {
  const auto start = [&](const Corner& corner) {
    const int64_t row = std::min(corner.image, images_.output) * rows_.output + corner.row;
    return row * columns_.output + corner.column;
  };
  return {start(CornerOf(chunk)), start(CornerOf(chunk + 1))};
}

PixelRange Patches::Inputs(int64_t chunk) const {
  const Corner corner = CornerOf(chunk);
  const auto pixel = [&](bool last) {
    const auto nearest = [&](const CanvasAxis& axis, int64_t first) {
      return std::clamp<int64_t>(axis.Source(first, last ? axis.extent - 1 : 0), 0, axis.input - 1);
    };
    const int64_t row = nearest(images_, corner.image) * rows_.input + nearest(rows_, corner.row);
    return row * columns_.input + nearest(columns_, corner.column);
  };
  return {pixel(false), pixel(true) + 1};
}

template <typename Visit>
void Patches::ForEachRun(int64_t chunk, const Visit& visit) const {
  const Corner corner = CornerOf(chunk);
  const int64_t images = std::min(images_.extent, images_.input - corner.image);
  const int64_t width = columns_.extent;
  for (int64_t image = 0, line = 0; image < images; ++image) {
    for (int64_t y = 0; y < rows_.extent; ++y, line += width) {
      const int64_t row = rows_.Source(corner.row, y);
      if (row < 0 || row >= rows_.input) {
        visit(line, -1, width);
        continue;
      }
      const int64_t start = ((corner.image + image) * rows_.input + row) * columns_.input;
      for (int64_t x = 0, count = 0; x < width; x += count) {
        const int64_t column = columns_.Source(corner.column, x);
        const int64_t border = column < 0 ? 0 : columns_.input;
        count = columns_.overlapping ? width - x : 1;
        if (column < border) count = std::min(count, border - column);
        visit(line + x, column >= 0 && column < columns_.input ? start + column : -1, count);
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
