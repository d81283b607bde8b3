// Convolution, pooling and batch normalisation.

#include <algorithm>
#include <cmath>

#include "tests/core/ops/positions.h"

namespace ug::test {
namespace {

using harness::Attributes;

// A 3 x 2 window on 5 x 6 images, with its arithmetic worked out.
struct Slide {
  const char* padding;
  int64_t stride;
  int64_t dilation;
  int64_t top, left;      // The padding in front.
  int64_t rows, columns;  // Of the result.
  bool nchw = false;

  Sizes Image(int64_t n, int64_t h, int64_t w, int64_t c) const {
    return nchw ? Sizes{n, c, h, w} : Sizes{n, h, w, c};
  }
  Sizes Input(int64_t channels) const { return Image(2, 5, 6, channels); }
  Sizes Output(int64_t channels) const { return Image(2, rows, columns, channels); }
  bool is_explicit() const { return padding[0] == 'E'; }

  Attributes With(const char* name, Sizes values) const {
    Attributes attributes = {{name, std::move(values)},
                             {"strides", Image(1, stride, stride, 1)},
                             {"padding", std::string(padding)},
                             {"data_format", std::string(nchw ? "NCHW" : "NHWC")}};
    if (is_explicit()) attributes.push_back({"explicit_paddings", {0, 0, top, 1, left, 0, 0, 0}});
    return attributes;
  }

  // The flat positions in the input under the taps of an output pixel; -1 for padding.
  // `positions` counts the input's elements.
  Sizes Taps(int64_t pixel, int64_t channel, const Array& positions) const {
    Sizes taps(6);
    for (int64_t tap = 0; tap < 6; ++tap) {
      const int64_t h = pixel / columns % rows * stride + tap / 2 * dilation - top;
      const int64_t w = pixel % columns * stride + tap % 2 * dilation - left;
      taps[tap] = std::lround(At(positions, Image(pixel / columns / rows, h, w, channel), -1));
    }
    return taps;
  }

  // Calls visit(flat position in the output, pixel, channel).
  void ForOutputs(int64_t channels,
                  const std::function<void(int64_t, int64_t, int64_t)>& visit) const {
    const int64_t area = rows * columns;
    for (int64_t at = 0; at < 2 * area * channels; ++at) {
      if (nchw) {
        visit(at, at / area / channels * area + at % area, at / area % channels);
      } else {
        visit(at, at / channels, at % channels);
      }
    }
  }
};

const Slide kSlides[] = {
    {"VALID", 1, 1, 0, 0, 3, 5},      {"SAME", 2, 1, 1, 0, 3, 3}, {"EXPLICIT", 2, 1, 2, 1, 3, 3},
    {"SAME", 1, 1, 1, 0, 5, 6, true}, {"SAME", 1, 2, 2, 1, 5, 6},
};

Array SizesOf(const Sizes& shape) { return Ints({shape.begin(), shape.end()}); }

// The three ops are the derivatives of the sum of x[i] * w[j] * y[k] over the same (i, j, k).
void AddConvolutionRows(Rows& rows, const Slide& slide, const std::string& name, int64_t groups,
                        const Sizes& filter) {
  constexpr int64_t kIn = 4, kOut = 12;
  const Sizes shapes[] = {slide.Input(kIn), filter, slide.Output(kOut)};
  const auto derivative = [=](int wanted, int first, int second) {
    return [=](const Arrays& in) {
      Array result = Filled(UG_FLOAT64, shapes[wanted], 0);
      const Array positions = Counting(shapes[0]);
      const int64_t depth = kIn / groups;
      slide.ForOutputs(kOut, [&](int64_t k, int64_t pixel, int64_t out) {
        for (int64_t c = 0; c < depth; ++c) {
          const Sizes taps = slide.Taps(pixel, out / (kOut / groups) * depth + c, positions);
          for (int64_t tap = 0; tap < 6; ++tap) {
            const int64_t at[] = {taps[tap], (tap * depth + c) * kOut + out, k};
            if (at[0] < 0) continue;
            result.values[at[wanted]] +=
                in[first].values[at[first]] * in[second].values[at[second]];
          }
        }
      });
      return Arrays{result};
    };
  };
  const Attributes attributes =
      slide.With("dilations", slide.Image(1, slide.dilation, slide.dilation, 1));
  const Operand x = Floats(shapes[0], -1, 1), w = Floats(filter, -1, 1),
                y = Floats(shapes[2], -1, 1);
  rows.Add(name, {x, w}, attributes).Reference(derivative(2, 0, 1));
  rows.Add(name + "BackpropInput", {SizesOf(shapes[0]), w, y}, attributes)
      .Reference(derivative(0, 1, 2));
  rows.Add(name + "BackpropFilter", {x, SizesOf(filter), y}, attributes)
      .Reference(derivative(1, 0, 2));
}

enum class Direction { kToOutput, kToInput };

// A pool is a linear map of the last input, or its transpose, once the winners are chosen.
ReferenceFunction Pooling(const Slide& slide, int64_t channels, bool maximum, Direction direction) {
  return [=](const Arrays& in) {
    const bool forward = direction == Direction::kToOutput;
    Array result = Filled(UG_FLOAT64, forward ? slide.Output(channels) : slide.Input(channels), 0);
    const Array positions = Counting(slide.Input(channels));
    slide.ForOutputs(channels, [&](int64_t at, int64_t pixel, int64_t channel) {
      Sizes taps = slide.Taps(pixel, channel, positions);
      std::erase(taps, -1);
      if (maximum) taps = {std::ranges::max(taps, {}, [&](int64_t i) { return in[0].values[i]; })};
      for (const int64_t tap : taps) {
        result.values[forward ? at : tap] += in.back().values[forward ? tap : at] / taps.size();
      }
    });
    return Arrays{result};
  };
}

void AddPoolingRows(Rows& rows, const Slide& slide) {
  constexpr int64_t kChannels = 19;
  const Attributes attributes = slide.With("ksize", slide.Image(1, 3, 2, 1));
  const Operand x = Floats(slide.Input(kChannels)), y = Floats(slide.Output(kChannels));
  const auto add = [&](const char* op, std::vector<Operand> operands, Direction direction) {
    rows.Add(op, std::move(operands), attributes)
        .Reference(Pooling(slide, kChannels, op[0] == 'M', direction));
  };
  add("MaxPool", {x}, Direction::kToOutput);
  add("MaxPoolGrad", {x, y, y}, Direction::kToInput);
  if (slide.is_explicit()) return;
  add("MaxPoolGradGrad", {x, y, x}, Direction::kToOutput);
  add("AvgPool", {x}, Direction::kToOutput);
  add("AvgPoolGrad", {SizesOf(slide.Input(kChannels)), y}, Direction::kToInput);
}

void AddWindowEdgeRows(Rows& rows) {
  const Array x = Counting({1, 2, 2, 1});
  const Sizes ones = {1, 1, 1, 1};
  const Attributes valid = {{"strides", ones}, {"padding", "VALID"}};
  rows.Add("Conv2D", {Counting({0, 2, 2, 2}), x}, valid).Gives(Counting({0, 2, 1, 1}));
  rows.Add("Conv2D", {x, x}, valid).Fails("channels do not match");
  rows.Add("Conv2D", {x, Counting({3, 1, 1, 1})}, valid)
      .Gives(Counting({1, 0, 2, 1}))
      .NotInTensorFlow();
  rows.Add("Conv2D", {x, Counting({4, 1, 1, 1})}, valid).Fails("height, 4");
  rows.Add("Conv2D", {x, x}, {{"strides", {1, 0, 1, 1}}, {"padding", "SAME"}})
      .Fails("strides is [1,0,1,1]");
  rows.Add("Conv2D", {x, x}, {{"strides", ones}, {"padding", "EXPLICIT"}})
      .Fails("explicit_paddings");
  rows.Add("DepthwiseConv2dNative", {x, x}, valid).Fails("channels do not match");
  rows.Add("Conv2DBackpropInput", {Ints({2, 2}), F64({1, 1, 1, 1}, {1}), x}, valid).Gives(x);
  rows.Add("Conv2DBackpropInput", {Ints({1, 3, 2, 1}), F64({1, 1, 1, 1}, {1}), x}, valid)
      .Fails("out_backprop is [1,2,2,1]");

  const Attributes whole = {{"ksize", {1, 2, 2, 1}}, {"strides", ones}, {"padding", "VALID"}};
  rows.Add("MaxPool", {F64({1, 2, 2, 1}, {0, 3, 3, 3})}, whole)
      .Gives(F64(ones, {3}))
      .Gradient({F64({1, 2, 2, 1}, {0, 1, 0, 0})});
  rows.Add("MaxPool", {Counting({2, 2})}, whole).Fails("rank 4");
  rows.Add("MaxPoolGrad", {x, Counting(ones), x}, whole).Fails("grad is [1,2,2,1]");
  rows.Add("AvgPool", {x},
           {{"ksize", {1, INT32_MAX, INT32_MAX, 1}}, {"strides", ones}, {"padding", "SAME"}})
      .Gives(Filled(UG_FLOAT64, x.shape, 1.5));
  rows.Add("AvgPool", {x}, {{"ksize", {2, 1, 1, 1}}, {"strides", ones}, {"padding", "SAME"}})
      .Fails("ksize is [2,1,1,1]");
}

void AddBatchNormRows(Rows& rows) {
  const auto pair = [](double a, double b) { return F64({2}, {a, b}); };
  // The channels hold (1, 3) and (0, 4), or in NCHW (1, 0) and (3, 4).
  const Array x = F64({1, 2, 1, 2}, {1, 0, 3, 4});
  const Array scale = pair(2, 3), offset = pair(10, 20), none = F64({0}, {});
  rows.Add("FusedBatchNormV3", {x, scale, offset, none, none}, {{"epsilon", 0}})
      .Gives(
          {F64(x.shape, {8, 17, 12, 23}), pair(2, 2), pair(2, 8), pair(2, 2), pair(1, 4), F64(0)});
  rows.Add("FusedBatchNormV3", {x, scale, offset, pair(4, 8), pair(1, 2)},
           {{"epsilon", 0.75}, {"exponential_avg_factor", 0.25}, {"data_format", "NCHW"}})
      .Gives({F64(x.shape, {11, 9, 18.5, 21.5}), pair(3.125, 6.875), pair(0.875, 1.625)});
  rows.Add("FusedBatchNormV3", {x, scale, offset, pair(1, 2), pair(3, 0)},
           {{"epsilon", 1}, {"is_training", false}})
      .Gives({F64(x.shape, {10, 14, 12, 26}), pair(1, 2), pair(3, 0)});
  rows.Add("FusedBatchNormV3", {x, scale, offset, none, none}, {{"is_training", false}})
      .Fails("mean is [0], but x has 2 channels");
}

}  // namespace

UG_OP_ROWS(rows) {
  for (const Slide& slide : kSlides) {
    AddConvolutionRows(rows, slide, "Conv2D", 1, {3, 2, 4, 12});
    AddConvolutionRows(rows, slide, "DepthwiseConv2dNative", 4, {3, 2, 4, 3});
    if (slide.dilation == 1) AddPoolingRows(rows, slide);
  }
  AddConvolutionRows(rows, kSlides[1], "Conv2D", 2, {3, 2, 2, 12});
  AddWindowEdgeRows(rows);
  AddBatchNormRows(rows);
}

}  // namespace ug::test
