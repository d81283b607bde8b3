// Convolutions and pools. ONNX Runtime convolves only float32, and its pools lose NaNs and have no
// transposes. So all else gathers the windows, and its transpose scatters them.

#include "core/ops/geometry/window.h"

#include <cmath>

#include "core/ops/geometry/sizes.h"
#include "formats/onnx/export/lowering.h"

namespace ug::onnx::writing {
namespace {

Dims AxesFrom(int first, int end) {
  Dims axes;
  for (int a = first; a < end; ++a) axes.push_back(a);
  return axes;
}

// The sizes of a tensor as scalars, from `shape` where that tells them.
Values EachSize(const Value& sizes, const Shape& shape, int rank) {
  Values each;
  for (int a = 0; a < rank; ++a) {
    each.push_back(shape[a] != kUnknown ? sizes.builder->Int(shape[a]) : Entry(sizes, a));
  }
  return each;
}

// What WindowGeometry says, for sizes that only the run may tell. The vectors have an entry for
// each spatial axis.
struct Sliding {
  Sliding(const Op& op, const Values& images, const Values& taps)
      : rank(static_cast<int>(taps.size())),
        strides(op.Ints("strides")),
        dilations(rank, 1),
        batch(images[0]),
        channels(images.back()),
        input(Joined({images.begin() + 1, images.end() - 1})),
        window(Joined(taps)) {
    Builder& builder = *batch.builder;
    if (op.Is("ConvGeneral") && !op.Ints("dilations").empty()) dilations = op.Ints("dilations");
    const Value step = builder.Ints(strides);
    span = (window - 1) * builder.Ints(dilations) + 1;
    if (op.String("padding") == "SAME") {
      output = (input + step - 1) / step;
      before = Maximum((output - 1) * step + span - input, 0.0) / 2;
    } else {
      Dims sides[2] = {Dims(rank, 0), Dims(rank, 0)};
      const Dims& pads = op.Ints("explicit_paddings");
      for (size_t i = 0; i < pads.size(); ++i) sides[i % 2][i / 2] = pads[i];
      before = builder.Ints(sides[0]);
      output = (input + before + builder.Ints(sides[1]) - span + step) / step;
    }
    after = Maximum((output - 1) * step + span - input - before, 0.0);
  }

  Value Volume(const Value& sizes) const {
    Value volume = Entry(sizes, 0);
    for (int i = 1; i < rank; ++i) volume = volume * Entry(sizes, i);
    return volume;
  }

  // [outputs, taps]: the pixel under each tap, or the number of pixels for padding. With `trimmed`
  // a window begins at its first pixel, and has no more taps than the images could fill.
  Value Places(bool trimmed) const {
    const Value taps = trimmed ? Minimum(window, Maximum(input, 1)) : window;
    Value places = ScalarLike(batch, 0), inside = batch.builder->Scalar(1, DType::kBool);
    for (int i = 0; i < rank; ++i) {
      const Value size = Entry(input, i), steps = Iota(Entry(output, i)) * Step(strides, i);
      const Value first = Along(steps - Entry(before, i), i, 2 * rank);
      const Value offsets = Along(Iota(Entry(taps, i)) * Step(dilations, i), rank + i, 2 * rank);
      const Value at = (trimmed ? Maximum(first, 0.0) : first) + offsets;
      inside = inside & (at >= 0.0);
      inside = inside & (at < Minimum(first + Entry(span, i), size));
      places = places * size + at;
    }
    places = Select(inside, places, Volume(input));
    return Reshape(places, Joined({Volume(output), Volume(taps)}));
  }

  // Images or outputs as [batch, pixels, channels], and the way back.
  Value Pixels(const Value& x, const Value& sizes) const {
    return Reshape(x, Joined({batch, Volume(sizes), SizeAt(x, -1)}));
  }
  Value Images(const Value& x, const Value& sizes) const {
    return Reshape(x, Joined({batch, sizes, SizeAt(x, -1)}));
  }

  // The pixels of images, and one more that stands for the padding.
  Value PaddedPixels(const Value& images, double fill) const {
    Builder& builder = *batch.builder;
    return Pad(Pixels(images, input), builder.Ints({0, 0, 0}), builder.Ints({0, 1, 0}), fill);
  }

  // Images in which each of [batch, count, channels] `terms` is added at its place.
  Value Scattered(const Value& places, const Value& terms) const {
    const Value pixels = Volume(input);
    const Value zeros = Broadcasted(ScalarLike(terms, 0), Joined({batch, pixels + 1, channels}));
    const Value sums = Scatter(Reduction::kSum, zeros, places, terms, 1);
    return Images(SliceAlong(sums, 1, ScalarLike(pixels, 0), pixels), input);
  }

  // The same for terms that broadcast to [batch, outputs, taps, channels].
  Value ScatteredWindows(const Value& places, const Value& terms) const {
    const Value all = Broadcasted(terms, Joined({batch, SizesOf(places), channels}));
    return Scattered(Along(Flat(places), 1, 3),
                     Reshape(all, Joined({batch, CountOf(places), channels})));
  }

  static double Step(const Dims& steps, int i) { return static_cast<double>(steps[i]); }

  const int rank;
  Dims strides, dilations;
  const Value batch, channels, input, window;
  Value span, output, before, after;
};

struct Convolution {
  Convolution(Lowering& l, int rank)
      : part(ComputedPart(l.op())),
        images(SizesOfPart(l, kInputPart, rank)),
        filter(SizesOfPart(l, kFilterPart, rank)),
        sliding(l.op(), images, {filter.begin(), filter.end() - 2}),
        groups(sliding.channels / filter[rank - 2]) {}

  const Value& Operand(Lowering& l, ConvolutionPart which) const {
    return l.input(which - (which > part));
  }
  Values SizesOfPart(Lowering& l, ConvolutionPart which, int rank) const {
    if (which == part) return EachSize(l.indices(2), l.spec().shape, rank);
    return EachSize(SizesOf(Operand(l, which)), Operand(l, which).shape, rank);
  }

  const ConvolutionPart part;
  const Values images, filter;
  const Sliding sliding;
  const Value groups;
};

// For each group: [positions, taps * in] windows times a [taps * in, out] filter is the output.
Value ConvolveByProducts(Lowering& l, const Convolution& c) {
  const Sliding& s = c.sliding;
  const Value places = s.Places(false), positions = s.batch * s.Volume(s.output);
  const Value taps = s.Volume(s.window), in = c.filter[s.rank], out = c.filter.back() / c.groups;
  const auto by_groups = [&](const Value& x, const Values& sizes) {
    return Transpose(Reshape(x, Joined(sizes)), {1, 0, 2});
  };
  const auto windows = [&] {
    const Value x = Gather(s.PaddedPixels(c.Operand(l, kInputPart), 0), places, 1);
    return Reshape(by_groups(x, {positions * taps, c.groups, in}),
                   Joined({c.groups, positions, taps * in}));
  };
  const auto filter = [&] {
    return by_groups(c.Operand(l, kFilterPart), {taps * in, c.groups, out});
  };
  const auto output = [&] {
    return by_groups(c.Operand(l, kOutputPart), {positions, c.groups, out});
  };
  if (c.part == kOutputPart) {
    const Value y = Transpose(Emit("MatMul", {windows(), filter()}), {1, 0, 2});
    return Reshape(y, Joined({s.batch, s.output, c.filter.back()}));
  }
  if (c.part == kFilterPart) {
    const Value w = Emit("MatMul", {Transpose(windows(), {0, 2, 1}), output()});
    return Reshape(Transpose(w, {1, 0, 2}), Joined(c.filter));
  }
  const Value terms = Emit("MatMul", {output(), Transpose(filter(), {0, 2, 1})});
  const Value x = by_groups(terms, {c.groups, positions * taps, in});
  return s.ScatteredWindows(places, Reshape(x, Joined({s.batch, SizesOf(places), s.channels})));
}

// ONNX takes images as [batch, channels, sizes...] and a filter as [out, in, taps...].
Value ConvolveNatively(Lowering& l, const Convolution& c) {
  const Sliding& s = c.sliding;
  const int n = s.rank;
  const Value none = l.builder().Ints({0, 0});
  const Dims channels_first = Join({0, n + 1}, AxesFrom(1, n + 1));
  const Dims channels_last = Join({0}, AxesFrom(2, n + 2), {1});
  const auto filter = [&] {
    return Transpose(c.Operand(l, kFilterPart), Join({n + 1, n}, AxesFrom(0, n)));
  };
  const auto steps = [&](const Dims& strides, const Dims& dilations) {
    return Attributes{
        {"strides", strides}, {"dilations", dilations}, {"group", c.groups.known->IntAt(0)}};
  };
  const auto convolve = [&](Value x, const Value& w, Attributes attributes) {
    if (const Value pads = Joined({s.before, s.after}); pads.known) {
      attributes.push_back({"pads", pads.known->Ints()});
    } else {
      x = Pad(x, Joined({none, s.before}), Joined({none, s.after}));
    }
    return Emit("Conv", {x, w}, std::move(attributes));
  };
  const auto block = [&](const Value& x, const Value& first, const Value& end) {
    return Emit("Slice", {x, first, end, l.builder().Ints(AxesFrom(2, n + 2))});
  };

  if (c.part == kOutputPart) {
    const Value x = Transpose(c.Operand(l, kInputPart), channels_first);
    return Transpose(convolve(x, filter(), steps(s.strides, s.dilations)), channels_last);
  }
  if (c.part == kInputPart) {
    // That covers the padding, but not an end of the images that no window reaches.
    const Value y = Transpose(c.Operand(l, kOutputPart), channels_first), end = s.before + s.input;
    const Value x = Emit("ConvTranspose", {y, filter()}, steps(s.strides, s.dilations));
    const Value reached = (s.output - 1) * l.builder().Ints(s.strides) + s.span;
    const Value whole =
        Pad(x, l.builder().Ints(Dims(n + 2, 0)), Joined({none, Maximum(end - reached, 0.0)}));
    return Transpose(block(whole, s.before, end), channels_last);
  }
  // The filter is the convolution of the images with the output, which sums over the batch.
  const Value& in = c.filter[n];
  Value x = Reshape(c.Operand(l, kInputPart), Joined({s.batch, s.input, c.groups, in}));
  x = Reshape(Transpose(x, Join({n + 2, n + 1}, AxesFrom(0, n + 1))),
              Joined({in, c.groups * s.batch, s.input}));
  const Value y = Transpose(c.Operand(l, kOutputPart), Join({n + 1}, AxesFrom(0, n + 1)));
  const Value w = block(convolve(x, y, steps(s.dilations, s.strides)), s.window * 0.0, s.window);
  return Transpose(w, Join(AxesFrom(2, n + 2), {0, 1}));
}

Value Convolve(Lowering& l) {
  const Convolution c(l, static_cast<int>(l.op().Ints("strides").size()) + 2);
  if (l.spec().dtype != DType::kFloat32 || !c.groups.known) return ConvolveByProducts(l, c);
  // ONNX Runtime takes an empty batch only on the way to the output.
  const auto is_empty = [](const Shape& shape) { return std::ranges::count(shape.dims(), 0) > 0; };
  const bool empty =
      is_empty(l.input(0).shape) || is_empty(l.input(1).shape) || is_empty(l.spec().shape);
  const Value some = Minimum(CountOf(l.input(0)), CountOf(l.input(1))) > 0.0;
  const Value sizes = c.part == kOutputPart
                          ? Joined({c.sliding.batch, c.sliding.output, c.filter.back()})
                          : l.indices(2);
  const auto branch = [&](bool convolves) {
    return Values{convolves ? ConvolveNatively(l, c)
                            : Broadcasted(ScalarLike(l.input(0), 0), sizes)};
  };
  if (empty || some.known || c.part == kOutputPart) return branch(!empty)[0];
  return l.builder().If(some, branch)[0];
}

Sliding SlidingOfPool(Lowering& l, const Value& sizes, const Shape& images) {
  Values taps;
  for (const int64_t size : l.op().Ints("ksize")) taps.push_back(l.Int(size));
  return {l.op(), EachSize(sizes, images, static_cast<int>(taps.size()) + 2), taps};
}

Value MaxPool(Lowering& l) {
  const Value &images = l.input(0), &values = l.input(1);
  const Sliding s = SlidingOfPool(l, SizesOf(images), images.shape);
  const Value places = s.Places(true);
  const Value windows = Gather(s.PaddedPixels(images, -INFINITY), places, 1);
  const bool transpose = l.op().Bool("transpose");
  if (!transpose && images.id == values.id && images.known == values.known) {
    return s.Images(Reduce(Reduction::kMax, windows, 2), s.output);
  }
  const Value first_taps = Along(Iota(SizeAt(places, 0)) * SizeAt(places, 1), 1, 3);
  const Value taps = first_taps + FindExtreme(Reduction::kMax, windows, 2);
  const Value winners = Gather(Flat(places), taps);
  if (transpose) return s.Scattered(winners, s.Pixels(values, s.output));
  return s.Images(Emit("GatherElements", {s.PaddedPixels(values, 0), winners}, {{"axis", 1}}),
                  s.output);
}

Value MeanPool(Lowering& l) {
  const Value& values = l.input(1);
  const bool transpose = l.op().Bool("transpose");
  const Sliding s = SlidingOfPool(l, l.indices(0), transpose ? l.spec().shape : values.shape);
  const Value places = s.Places(true), inside = Convert(places < s.Volume(s.input), values.dtype);
  const Value counts = Maximum(Reduce(Reduction::kSum, inside, 1, true), 1);
  if (transpose) {
    return s.ScatteredWindows(places, Unsqueeze(s.Pixels(values, s.output) / counts, {2}));
  }
  const Value windows = Gather(s.PaddedPixels(values, 0), places, 1);
  return s.Images(Reduce(Reduction::kSum, windows, 2) / counts, s.output);
}

}  // namespace

void AddWindowRules(RuleTable& rules) {
  rules.Add("ConvGeneral", Convolve);
  rules.Add("MaxPoolGeneral", MaxPool);
  rules.Add("AvgPoolGeneral", MeanPool);
}

}  // namespace ug::onnx::writing
