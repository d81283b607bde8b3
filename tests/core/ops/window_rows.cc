// Convolution and pooling against their definitions, on tables and on seeded random windows.

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <utility>

#include "tests/core/ops/positions.h"

namespace ug::test {
namespace {

using harness::Attributes;

struct SlideAxis {
  int64_t size, taps, stride = 1, dilation = 1;
  int64_t before = 0, after = 0;  // The padding, if it is EXPLICIT.
};

// An element of the images, and the tap through which an element of the output reads it.
struct Tap {
  int64_t element, index;
};

struct Slide {
  std::string padding;
  std::vector<SlideAxis> axes;
  std::string format;  // Of an op that has a data_format.
  int64_t batch = 2;

  bool channels_first() const { return format.starts_with("NC"); }
  int64_t Span(const SlideAxis& a) const { return (a.taps - 1) * a.dilation + 1; }
  int64_t Outputs(const SlideAxis& a) const {
    return (padding == "SAME" ? a.size + a.stride - 1
                              : a.size + a.before + a.after - Span(a) + a.stride) /
           a.stride;
  }
  int64_t Before(const SlideAxis& a) const {
    if (padding != "SAME") return a.before;
    return std::max<int64_t>((Outputs(a) - 1) * a.stride + Span(a) - a.size, 0) / 2;
  }

  Sizes Each(const std::function<int64_t(const SlideAxis&)>& entry) const {
    Sizes entries(axes.size());
    std::ranges::transform(axes, entries.begin(), entry);
    return entries;
  }
  Sizes Around(Sizes spatial, const Sizes& for_batch, const Sizes& for_channels) const {
    spatial.insert(channels_first() ? spatial.begin() : spatial.end(), for_channels.begin(),
                   for_channels.end());
    spatial.insert(spatial.begin(), for_batch.begin(), for_batch.end());
    return spatial;
  }
  Sizes Input(int64_t channels) const {
    return Around(Each(&SlideAxis::size), {batch}, {channels});
  }
  Sizes Output(int64_t channels) const {
    return Around(Each([&](const SlideAxis& a) { return Outputs(a); }), {batch}, {channels});
  }
  Sizes Filter(int64_t in, int64_t out) const {
    Sizes sizes = Each(&SlideAxis::taps);
    sizes.insert(sizes.end(), {in, out});
    return sizes;
  }

  Attributes With(const char* name, int64_t SlideAxis::*field) const {
    const size_t others = format.empty() ? 0 : 1;
    const Sizes one(others, 1), zeros(2 * others, 0);
    Sizes pads;
    for (const SlideAxis& a : axes) pads.insert(pads.end(), {a.before, a.after});
    Attributes attributes = {{name, Around(Each(field), one, one)},
                             {"strides", Around(Each(&SlideAxis::stride), one, one)},
                             {"padding", padding}};
    if (padding == "EXPLICIT")
      attributes.push_back({"explicit_paddings", Around(pads, zeros, zeros)});
    if (!format.empty()) attributes.push_back({"data_format", format});
    return attributes;
  }

  // Calls visit(element of the output, its channel, its taps that are not padding). They are those
  // in channel 0 of the images, and Step() is the way to the next.
  void ForOutputs(
      int64_t in, int64_t out,
      const std::function<void(int64_t, int64_t, const std::vector<Tap>&)>& visit) const {
    const Sizes shape = Output(out);
    const size_t first = channels_first() ? 2 : 1;
    Sizes position(shape.size());
    for (int64_t element = 0; element < CountOf(shape); ++element) {
      std::vector<Tap> taps = {{position[0] * (channels_first() ? in : 1), 0}};
      for (size_t i = 0; i < axes.size(); ++i) {
        const SlideAxis& a = axes[i];
        for (const Tap& tap : std::exchange(taps, {})) {
          for (int64_t t = 0; t < a.taps; ++t) {
            const int64_t at = position[first + i] * a.stride + t * a.dilation - Before(a);
            if (at >= 0 && at < a.size)
              taps.push_back({tap.element * a.size + at, tap.index * a.taps + t});
          }
        }
      }
      for (Tap& tap : taps) tap.element *= channels_first() ? 1 : in;
      visit(element, channels_first() ? position[1] : position.back(), taps);
      for (size_t i = shape.size(); i-- > 0 && ++position[i] == shape[i];) position[i] = 0;
    }
  }
  int64_t Step() const { return channels_first() ? CountOf(Each(&SlideAxis::size)) : 1; }
};

Array SizesOf(const Sizes& shape) { return Ints({shape.begin(), shape.end()}); }

Attributes Also(Attributes attributes, const Attributes& more) {
  attributes.insert(attributes.end(), more.begin(), more.end());
  return attributes;
}

// The parts of a convolution, which are the derivatives of the sum of x[i] * w[j] * y[k] over the
// same (i, j, k).
struct Convolution {
  Slide slide;
  int64_t in, out, groups;
  bool depthwise = false;

  Sizes Shape(int part) const {
    if (part != 1) return part == 0 ? slide.Input(in) : slide.Output(out);
    return depthwise ? slide.Filter(in, out / in) : slide.Filter(in / groups, out);
  }
  Operand Part(int part) const { return Floats(Shape(part), -1, 1); }
  Attributes attributes() const { return slide.With("dilations", &SlideAxis::dilation); }

  // `inputs` says which operand holds each part, or -1 for the one that is wanted.
  ReferenceFunction Derivative(std::array<int, 3> inputs) const {
    return [*this, inputs](const Arrays& operands) {
      const int wanted = std::ranges::find(inputs, -1) - inputs.begin();
      Array result = Filled(UG_FLOAT64, Shape(wanted), 0);
      const int64_t depth = in / groups, step = slide.Step();
      slide.ForOutputs(in, out, [&](int64_t k, int64_t channel, const std::vector<Tap>& taps) {
        for (const Tap& tap : taps) {
          for (int64_t c = 0; c < depth; ++c) {
            const int64_t at[] = {tap.element + (channel / (out / groups) * depth + c) * step,
                                  (tap.index * depth + c) * out + channel, k};
            const auto factor = [&](int part) { return operands[inputs[part]].values[at[part]]; };
            result.values[at[wanted]] += factor((wanted + 1) % 3) * factor((wanted + 2) % 3);
          }
        }
      });
      return Arrays{result};
    };
  }
};

void AddFamilyRows(Rows& rows, const Convolution& c, const std::string& name,
                   const char* suffix = "") {
  const Operand x = c.Part(0), w = c.Part(1), y = c.Part(2);
  rows.Add(name, {x, w}, c.attributes()).Reference(c.Derivative({0, 1, -1}));
  rows.Add(name + "BackpropInput" + suffix, {SizesOf(c.Shape(0)), w, y}, c.attributes())
      .Reference(c.Derivative({-1, 1, 2}));
  rows.Add(name + "BackpropFilter" + suffix, {x, SizesOf(c.Shape(1)), y}, c.attributes())
      .Reference(c.Derivative({0, -1, 2}));
}

void AddConvolutionRows(Rows& rows, Convolution c) {
  // TensorFlow refuses a result that only the run finds to be empty.
  const bool in_tensorflow = CountOf(c.Shape(0)) > 0 && CountOf(c.Shape(2)) > 0;
  rows.Add("ConvND", {c.Part(0), c.Part(1)}, c.attributes())
      .Reference(c.Derivative({0, 1, -1}))
      .in_tensorflow = in_tensorflow;
  rows.Add("ConvGeneral", {c.Part(0), c.Part(2), SizesOf(c.Shape(1))},
           Also(c.attributes(), {{"computes", "filter"}}))
      .Reference(c.Derivative({0, -1, 1}))
      .in_tensorflow = in_tensorflow;
  Sizes extra;
  for (SlideAxis& a : c.slide.axes) {
    const int64_t whole = c.slide.Outputs(a) * a.stride;
    if (c.slide.padding == "SAME") a.size = whole;
    extra.push_back(c.slide.padding == "SAME"
                        ? 0
                        : a.size + a.before + a.after - (whole - a.stride + c.slide.Span(a)));
  }
  rows.Add("ConvTransposeND", {c.Part(2), c.Part(1)},
           Also(c.attributes(), {{"output_padding", extra}, {"groups", c.groups}}))
      .Reference(c.Derivative({-1, 1, 0}))
      .in_tensorflow = in_tensorflow;
}

// A pool is a linear map of its last input, or the transpose, once the first has chosen winners.
ReferenceFunction Pooling(const Slide& slide, int64_t channels, bool maximum, bool transpose) {
  return [=](const Arrays& in) {
    Array result =
        Filled(UG_FLOAT64, transpose ? slide.Input(channels) : slide.Output(channels), 0);
    slide.ForOutputs(channels, channels, [&](int64_t at, int64_t channel, std::vector<Tap> taps) {
      for (Tap& tap : taps) tap.element += channel * slide.Step();
      if (maximum)
        taps = {std::ranges::max(taps, {}, [&](Tap t) { return in[0].values[t.element]; })};
      for (const Tap& tap : taps) {
        result.values[transpose ? tap.element : at] +=
            in.back().values[transpose ? at : tap.element] / taps.size();
      }
    });
    return Arrays{result};
  };
}

// `rank` is the end of the ops' names, before any "Grad".
void AddPoolingRows(Rows& rows, const Slide& slide, const std::string& rank, int64_t channels) {
  const Operand x = Floats(slide.Input(channels)), y = Floats(slide.Output(channels));
  const Array sizes = SizesOf(slide.Input(channels));
  const auto add = [&](const std::string& op, std::vector<Operand> operands, bool transpose) {
    Attributes attributes = slide.With("ksize", &SlideAxis::taps);
    if (op.ends_with("General")) attributes.push_back({"transpose", transpose});
    rows.Add(op, std::move(operands), attributes)
        .Reference(Pooling(slide, channels, op[0] == 'M', transpose))
        .in_tensorflow = CountOf(slide.Output(channels)) > 0;
  };
  add("MaxPool" + rank, {x}, false);
  if (rank == "ND") {
    add("AvgPoolND", {x}, false);
    add("MaxPoolGeneral", {x, y}, true);
    return add("AvgPoolGeneral", {sizes, y}, true);
  }
  add("MaxPool" + rank + "Grad", {x, y, y}, true);
  if (slide.padding == "EXPLICIT") return;
  add("MaxPool" + rank + "GradGrad", {x, y, x}, false);
  add("AvgPool" + rank, {x}, false);
  add("AvgPool" + rank + "Grad", {sizes, y}, true);
}

void AddFixedRankRows(Rows& rows) {
  const Slide images[] = {
      {"VALID", {{5, 3}, {6, 2}}, "NHWC"},
      {"SAME", {{5, 3, 2}, {6, 2, 2}}, "NHWC"},
      {"EXPLICIT", {{5, 3, 2, 1, 2, 1}, {6, 2, 2, 1, 1, 0}}, "NHWC"},
      {"SAME", {{5, 3}, {6, 2}}, "NCHW"},
      {"SAME", {{5, 3, 1, 2}, {6, 2, 1, 2}}, "NHWC"},
  };
  for (const Slide& slide : images) {
    AddFamilyRows(rows, {slide, 4, 12, 1}, "Conv2D");
    AddFamilyRows(rows, {slide, 4, 12, 4, /*depthwise=*/true}, "DepthwiseConv2dNative");
    if (slide.axes[0].dilation == 1) AddPoolingRows(rows, slide, "", 19);
  }
  AddFamilyRows(rows, {images[1], 4, 12, 2}, "Conv2D");
  const Slide volumes[] = {
      {"VALID", {{4, 2, 2}, {3, 2}, {4, 3}}, "NDHWC"},
      {"SAME", {{3, 3}, {4, 2, 2}, {3, 2}}, "NCDHW"},
  };
  for (const Slide& slide : volumes) {
    AddFamilyRows(rows, {slide, 2, 3, 1}, "Conv3D", "V2");
    AddPoolingRows(rows, slide, "3D", 3);
  }
  // Its export pads a float32 volume just before a Conv3D.
  const Array voxel = Filled(UG_FLOAT32, {1, 1, 1, 1, 1}, 1);
  rows.Add("ConvND", {voxel, Filled(UG_FLOAT32, {2, 2, 2, 1, 1}, 3)},
           {{"strides", {1, 1, 1}}, {"padding", "EXPLICIT"}, {"explicit_paddings", Sizes(6, 1)}})
      .Gives(Filled(UG_FLOAT32, {1, 2, 2, 2, 1}, 3));
}

// Each rank with each padding, in one group, in two, and with a group for each channel.
void AddRandomRows(Rows& rows) {
  std::mt19937 random(3);
  const auto upto = [&](int64_t most) -> int64_t { return 1 + random() % most; };
  const char* const paddings[] = {"SAME", "VALID", "EXPLICIT"};
  for (int i = 0; i < 12; ++i) {
    Slide slide = {paddings[i / 3 % 3], std::vector<SlideAxis>(1 + i % 3), "",
                   i == 9 ? 0 : upto(2)};
    for (SlideAxis& a : slide.axes) {
      a = {0, upto(3), upto(3), upto(2)};
      if (slide.padding == "EXPLICIT") a.before = upto(a.taps) - 1, a.after = upto(a.taps) - 1;
      a.size = upto(4) + (slide.padding == "SAME" ? 0 : slide.Span(a) - 1);
    }
    if (i == 10) slide.axes[1].size = 0;
    const int64_t groups = 1 + (i + i / 3) % 3;
    AddConvolutionRows(rows, {slide, groups == 3 ? 3 : 4, groups * upto(2), groups});
    for (SlideAxis& a : slide.axes) a.dilation = 1;
    AddPoolingRows(rows, slide, "ND", upto(3));
  }
}

void AddFixedRankEdgeRows(Rows& rows) {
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

void AddEdgeRows(Rows& rows) {
  const Array line = F64({1, 3, 1}, {1, 2, 3}), taps = F64({2, 1, 1}, {1, 10});
  const Attributes by_two = {{"strides", Sizes{2}}, {"padding", "VALID"}};
  rows.Add("ConvND", {line, taps}, by_two).Gives(F64({1, 1, 1}, {21}));
  rows.Add("ConvND", {line, taps}, {{"strides", Sizes{}}, {"padding", "SAME"}})
      .Fails("ConvND: strides is []");
  rows.Add("ConvND", {line, taps}, Also(by_two, {{"dilations", {1, 1}}}))
      .Fails("dilations is [1,1]");
  rows.Add("ConvND", {Counting({1, 3, 3, 1}), taps}, by_two).Fails("must have rank 3");
  rows.Add("ConvND", {Counting({1, 3, 4}), Counting({1, 2, 3})}, by_two)
      .Fails("channels do not match");
  rows.Add("ConvTransposeND", {line, taps}, by_two).Gives(F64({1, 6, 1}, {1, 10, 2, 20, 3, 30}));
  rows.Add("ConvTransposeND", {line, taps}, Also(by_two, {{"output_padding", Sizes{2}}}))
      .Fails("output_padding is [2]");
  rows.Add("ConvTransposeND", {line, taps}, Also(by_two, {{"groups", 2}})).Fails("groups is 2");
  rows.Add("ConvTransposeND", {line, Counting({2, 1, 2})}, by_two).Fails("the filter is [2,1,2]");
  rows.Add("ConvTransposeND", {line, taps},
           {{"strides", Sizes{1}}, {"padding", "EXPLICIT"}, {"explicit_paddings", {3, 2}}})
      .Fails("would have the size -1");
  rows.Add("AvgPoolND", {line},
           {{"ksize", Sizes{2}},
            {"strides", Sizes{1}},
            {"padding", "EXPLICIT"},
            {"explicit_paddings", {2, 0}}})
      .Fails("must be less than ksize");

  const Sizes cube = {1, 2, 2, 2, 1}, point = {1, 1, 1, 1, 1};
  const Attributes whole = {{"ksize", {2, 2, 2}}, {"strides", {1, 1, 1}}, {"padding", "VALID"}};
  rows.Add("MaxPoolND", {F64(cube, {0, 0, 0, 3, 3, 3, 0, 0})}, whole)
      .Gives(F64(point, {3}))
      .Gradient({F64(cube, {0, 0, 0, 1, 0, 0, 0, 0})});
  rows.Add("MaxPoolND", {F64(cube, {9, 0, 0, 0, 0, NAN, NAN, 0})}, whole)
      .Gives(F64(point, {NAN}))
      .Gradient({F64(cube, {0, 0, 0, 0, 0, 1, 0, 0})})
      .NotInTensorFlow();
}

}  // namespace

UG_OP_ROWS(rows) {
  AddFixedRankRows(rows);
  AddRandomRows(rows);
  AddFixedRankEdgeRows(rows);
  AddEdgeRows(rows);
}

}  // namespace ug::test
