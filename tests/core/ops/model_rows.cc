// The ops of trained models: recurrent cells, detection, sampling, colour, quantisation and audio.
// tests/interop compares them with TensorFlow on larger operands.

#include <cmath>
#include <numbers>

#include "tests/core/ops/positions.h"

namespace ug::test {
namespace {

double Logistic(double x) { return 1 / (1 + std::exp(-x)); }

// Row `row` of the last two axes of `array`, with the others flattened.
Values RowOf(const Array& array, int64_t row) {
  const auto first = array.values.begin() + row * array.shape.back();
  return {first, first + array.shape.back()};
}

// [x, h] w + b
Values Affine(Values x, const Values& h, const Array& w, const Array& b) {
  x.insert(x.end(), h.begin(), h.end());
  Values sums = b.values;
  for (int64_t i = 0; i < x.size(); ++i) {
    for (int64_t j = 0; j < sums.size(); ++j) sums[j] += x[i] * At(w, {i, j});
  }
  return sums;
}

// `cell` is which of the four gates is the cell's. The forget gate is the other of 1 and 2.
ReferenceFunction Lstm(int cell, double forget_bias, double clip, bool peephole) {
  return [=](Arrays in) {
    const int64_t steps = in.size() == 9 ? static_cast<int64_t>(in[0].values[0]) : 1;
    if (in.size() == 9) in.erase(in.begin());
    const int64_t batch = in[1].shape[0], n = in[1].shape[1];
    Sizes shape = in[0].shape;
    shape.back() = n;
    Arrays out(7, Filled(UG_FLOAT64, shape, 0));
    for (int64_t row = 0; row < steps * batch; ++row) {
      const Values g = Affine(RowOf(in[0], row), RowOf(in[2], row % batch), in[3], in[7]);
      for (int64_t j = 0; j < n; ++j) {
        double &cs = in[1].values[row % batch * n + j], &h = in[2].values[row % batch * n + j];
        const auto peep = [&](int weights) { return peephole ? cs * in[weights].values[j] : 0; };
        const double i = Logistic(g[j] + peep(4)), ci = std::tanh(g[cell * n + j]);
        const double f = Logistic(g[(3 - cell) * n + j] + forget_bias + peep(5));
        cs = std::fmin(std::fmax(ci * i + cs * f, -clip), clip);
        const double o = Logistic(g[3 * n + j] + peep(6));
        h = o * std::tanh(cs);
        const double results[] = {i, cs, f, o, ci, std::tanh(cs), h};
        for (int k = 0; k < 7; ++k) out[k].values[row * n + j] = results[k];
      }
    }
    return out;
  };
}

Arrays Gru(const Arrays& in) {
  const int64_t n = in[1].shape[1];
  Arrays out(4, in[1]);
  for (int64_t row = 0; row < in[1].shape[0]; ++row) {
    const Values h = RowOf(in[1], row), gates = Affine(RowOf(in[0], row), h, in[2], in[4]);
    Values reset = h;
    for (int64_t j = 0; j < n; ++j) reset[j] *= Logistic(gates[j]);
    const Values candidate = Affine(RowOf(in[0], row), reset, in[3], in[5]);
    for (int64_t j = 0; j < n; ++j) {
      const double u = Logistic(gates[n + j]), c = std::tanh(candidate[j]);
      const double results[] = {Logistic(gates[j]), u, c, u * h[j] + (1 - u) * c};
      for (int k = 0; k < 4; ++k) out[k].values[row * n + j] = results[k];
    }
  }
  return out;
}

void AddRecurrentRows(Rows& rows) {
  const auto lstm = [](std::vector<Operand> first, int64_t weight_rows = 5) {
    first.insert(first.end(), {Floats({2, 2}), Floats({2, 2}), Floats({weight_rows, 8}, -1, 1),
                               Floats({2}), Floats({2}), Floats({2}), Floats({8})});
    return first;
  };
  rows.Add("LSTMBlockCell", lstm({Floats({2, 3})}), {{"cell_clip", 0.75}, {"use_peephole", true}})
      .Reference(Lstm(1, 1, 0.75, true));
  rows.Add("LSTMBlockCell", lstm({Floats({2, 3})}, 4)).Fails("must be [5,8] for 3 inputs");
  rows.Add("BlockLSTM", lstm({I64(2), Floats({2, 2, 3})}), {{"forget_bias", 0.5}})
      .Reference(Lstm(1, 0.5, 3, false));
  rows.Add("BlockLSTMV2", lstm({I64(2), Floats({3, 2, 3})}), {{"use_peephole", true}})
      .Reference(Lstm(2, 0, INFINITY, true));
  rows.Add("BlockLSTMV2", lstm({I64(3), Floats({2, 2, 3})})).Fails("seq_len_max must be from 0");
  rows.Add("GRUBlockCell", {Floats({2, 3}), Floats({2, 2}), Floats({5, 4}, -1, 1),
                            Floats({5, 2}, -1, 1), Floats({4}), Floats({2})})
      .Reference(Gru);
}

void AddSuppressionRows(Rows& rows) {
  // Box 0 overlaps box 1 by 1/3, and box 2, whose corners are swapped, by 3/4. Box 4 has no area.
  const Array boxes = F64({5, 4}, {0, 0, 2, 2, 0, 1, 2, 3, 2, 2, 0, 0.5, 5, 5, 6, 6, 0, 0, 0, 2});
  const Array scores = F64({5}, {0.875, 0.75, 0.625, 1, 0.25});
  rows.Add("NonMaxSuppressionV3", {boxes, scores, I32(9), F64(0.5), F64(0.25)})
      .Gives(Ints({3, 0, 1}))
      .DynamicShape();
  rows.Add("NonMaxSuppressionV3",
           {boxes, F64({5}, {-1, -1, -1, NAN, -1}), I32(3), F64(0.75), F64(-INFINITY)})
      .Gives(Ints({0, 1, 2}))
      .DynamicShape();
  rows.Add("NonMaxSuppressionV3", {F64({0, 4}, {}), F64({0}, {}), I32(2), F64(0.5), F64(0)})
      .Gives(Ints({}))
      .DynamicShape();
  rows.Add("NonMaxSuppressionV3", {boxes, scores, I32(2), F64(1.5), F64(0)})
      .Fails("iou_threshold must be in [0, 1]");
  rows.Add("NonMaxSuppressionV3", {boxes, Floats({4}), I32(2), F64(0.5), F64(0)})
      .Fails("scores is [4], but its axis 0 must have size 5, since boxes is [5,4]");
  rows.Add("NonMaxSuppressionV4", {boxes, scores, I32(6), F64(0.25), F64(0)},
           {{"pad_to_max_output_size", true}})
      .Gives({Ints({3, 0, 4, 0, 0, 0}), I32(3)});
  rows.Add("NonMaxSuppressionV5", {boxes, scores, I32(2), F64(0.5), F64(0), F64(0)})
      .Gives({Ints({3, 0}), F64({2}, {1, 0.875}), I32(2)})
      .Fixed(5)
      .DynamicShape();
  // Box 1 overlaps box 0 by 3/13, and so falls behind box 2.
  rows.Add("NonMaxSuppressionV5",
           {F64({3, 4}, {0, 0, 2, 2, 1, 0.5, 3, 2.5, 5, 5, 6, 6}), F64({3}, {1, 0.75, 0.71875}),
            I32(4), F64(0.125), F64(0), F64(0.5)},
           {{"pad_to_max_output_size", true}})
      .Gives({Ints({0, 2, 1, 0}), F64({4}, {1, 0.71875, 0.75 * std::exp(-9.0 / 169), 0}), I32(3)});
  rows.Add("NonMaxSuppressionWithOverlaps", {F64({3, 3}, {1, 0, 1, 1, 1, 0, 0, 0, 1}),
                                             F64({3}, {3, 2, 1}), I32(3), F64(0.5), F64(0)})
      .Gives(Ints({0, 2}))
      .DynamicShape();

  // The first two boxes overlap by more than a half.
  const Array shared = F64({1, 3, 1, 4}, {0.125, 0.125, 0.5, 0.5, 0.125, 0.125, 0.5, 0.625,  //
                                          0.75, -0.5, 1.5, 0.25});
  const Array of_classes = F64({1, 3, 2}, {0.875, 0.5, 0.75, 0.625, 0.375, 0.125});
  rows.Add("CombinedNonMaxSuppression", {shared, of_classes, I32(2), I32(4), F64(0.5), F64(0.25)})
      .Gives({F64({1, 4, 4}, {0.125, 0.125, 0.5, 0.5, 0.125, 0.125, 0.5, 0.625,  //
                              0.75, 0, 1, 0.25, 0, 0, 0, 0}),
              F64({1, 4}, {0.875, 0.625, 0.375, 0}), F64({1, 4}, {0, 1, 0, 0}), Ints({3})});
  rows.Add(
          "CombinedNonMaxSuppression",
          {Counting({2, 1, 2, 4}), F64({2, 1, 2}, {1, 2, 3, -1}), I32(1), I32(5), F64(0.5), F64(0)},
          {{"pad_per_class", true}, {"clip_boxes", false}})
      .Gives({F64({2, 2, 4}, {4, 5, 6, 7, 0, 1, 2, 3, 8, 9, 10, 11, 0, 0, 0, 0}),
              F64({2, 2}, {2, 1, 3, 0}), F64({2, 2}, {1, 0, 0, 0}), Ints({2, 1})});
}

void AddSamplingRows(Rows& rows) {
  // The pixel (y, x) of image b is 6 b + 3 y + x, and so is what lies between the pixels.
  const Array images = Counting({2, 2, 3, 1}), line = F64({1, 1, 4, 1}, {1, 3, 2, 6});
  const Array boxes = F64({2, 4}, {0.25, 0.125, 0.75, 0.875, 0.625, 1.25, 0.125, 0.375});
  rows.Add("CropAndResize", {images, boxes, Ints({1, 0}), Ints({2, 2})},
           {{"extrapolation_value", -1}})
      .Gives(F64({2, 2, 2, 1}, {7, 8.5, 8.5, 10, -1, 2.625, -1, 1.125}));
  rows.Add("CropAndResize", {U8(images.shape, images.values), boxes, Ints({1, 0}), Ints({1, 2})},
           {{"method", "nearest"}})
      .Gives(F32({2, 1, 2, 1}, {9, 11, 0, 1}));
  rows.Add("CropAndResize", {images, boxes, Ints({0, 2}), Ints({2, 2})}).Fails("box_ind must be");

  const Array shift = F64({1, 8}, {1, 0, 1.25, 0, 1, 0.25, 0, 0});
  rows.Add("ImageProjectiveTransformV3", {line, shift, Ints({1, 3}), F64(10)},
           {{"interpolation", "BILINEAR"}})
      .Gives(F64({1, 1, 3, 1}, {4.5625, 4.75, 7.75}));
  const std::pair<const char*, Values> folds[] = {{"REFLECT", {3, 2, 6, 6, 2}},
                                                  {"WRAP", {3, 2, 1, 1, 3}}};
  for (const auto& [mode, values] : folds) {
    rows.Add("ImageProjectiveTransformV3", {line, shift, Ints({1, 5}), F64(10)},
             {{"interpolation", "NEAREST"}, {"fill_mode", mode}})
        .Gives(F64({1, 1, 5, 1}, values))
        .NoGradientCheck();
  }

  // Halfway between two pixels, the cubic's weights are (-3, 19, 19, -3) / 32.
  rows.Add("ResizeBicubic", {line, Ints({1, 7})}, {{"align_corners", true}})
      .Gives(F32({1, 1, 7, 1}, {1, 2.09375, 3, 2.3125, 2, 3.90625, 6}))
      .NoGradientCheck();
  // Without the pixel that is outside, they are (9, 9, -1) / 17.
  rows.Add("ResizeBicubic", {line, Ints({1, 2})}, {{"half_pixel_centers", true}})
      .Gives(F32({1, 1, 2, 1}, {2, 69.0 / 17}));
  rows.Add("ResizeArea", {line, Ints({1, 3})}).Gives(F32({1, 1, 3, 1}, {1.5, 2.5, 5}));
  // The triangles are around 1.25 and 3.25, and 4 pixels wide.
  rows.Add("ScaleAndTranslate", {line, Ints({1, 2}), F64({2}, {1.25, 0.5}), F64({2}, {0, -0.125})},
           {{"kernel_type", "triangle"}})
      .Gives(F64({1, 1, 2, 1}, {32.0 / 15, 55.0 / 13}));
}

void AddColourRows(Rows& rows) {
  const Array rgb = F64({3, 3}, {1, 0.5, 0.25, 0.25, 0.75, 0.5, 0.5, 0.125, 0.625});
  const Array hsv =
      F64({3, 3}, {1.0 / 18, 0.75, 1, 5.0 / 12, 2.0 / 3, 0.75, 19.0 / 24, 0.8, 0.625});
  rows.Add("RGBToHSV", {rgb}).Gives(hsv);
  rows.Add("RGBToHSV", {F64({2, 3}, {0, 0, 0, 0.5, 0.5, 0.5})})
      .Gives(F64({2, 3}, {0, 0, 0, 0, 0, 0.5}))
      .NoGradientCheck();
  rows.Add("HSVToRGB", {hsv}).Gives(rgb);
  rows.Add("HSVToRGB", {Floats({2, 4})}).Fails("3 channels");
  // Half a turn takes each channel to max + min - itself.
  rows.Add("AdjustHue", {rgb, F64(-0.5)})
      .Gives(F64({3, 3}, {0.25, 0.75, 1, 0.75, 0.25, 0.5, 0.25, 0.625, 0.125}));
  rows.Add("AdjustSaturation", {rgb, F64(0.5)})
      .Gives(F64({3, 3}, {1, 0.75, 0.625, 0.5, 0.75, 0.625, 0.5625, 0.375, 0.625}));
  rows.Add("AdjustContrastv2", {F64({2, 1, 2}, {1, 10, 3, 20}), F64(3)})
      .Gives(F64({2, 1, 2}, {-1, 0, 5, 30}));
}

void AddPatchRows(Rows& rows) {
  const Array image = F64({1, 2, 3, 1}, {1, 6, 2, 4, 3, 5});
  const Sizes ones = {1, 1, 1, 1}, square = {1, 2, 2, 1};
  rows.Add("ExtractImagePatches", {image},
           {{"ksizes", square}, {"strides", square}, {"rates", ones}, {"padding", "SAME"}})
      .Gives(F64({1, 1, 2, 4}, {1, 6, 4, 3, 2, 0, 5, 0}));
  rows.Add("ExtractImagePatches", {image},
           {{"ksizes", square}, {"strides", {2, 1, 1, 1}}, {"rates", ones}, {"padding", "SAME"}})
      .Fails("strides is [2,1,1,1]");
  rows.Add("Dilation2D", {image, F64({1, 2, 1}, {0.5, -1.25})},
           {{"strides", ones}, {"rates", {1, 1, 2, 1}}, {"padding", "SAME"}})
      .Gives(F64(image.shape, {4.75, 1.5, 6.5, 1.75, 4.5, 3.5}));
  rows.Add("MaxPoolWithArgmax", {image},
           {{"ksize", square}, {"strides", square}, {"padding", "SAME"}})
      .Gives({F64({1, 1, 2, 1}, {6, 5}), I64({1, 1, 2, 1}, {1, 5})});
  rows.Add("MaxPoolWithArgmax", {F64({2, 1, 2, 1}, {7, 7, 1, 2})},
           {{"ksize", {1, 1, 2, 1}},
            {"strides", ones},
            {"padding", "VALID"},
            {"include_batch_in_index", true}})
      .Gives({F64({2, 1, 1, 1}, {7, 2}), I64({2, 1, 1, 1}, {0, 3})})
      .Gradient({F64({2, 1, 2, 1}, {1, 0, 0, 1})});
}

// Within the range the gradient is not that of the rounding, so differences are taken outside it.
void AddQuantizationRows(Rows& rows) {
  const Array x = F64({2, 2}, {-2, 0.4, 1.6, 9}), outside = F64({2}, {-2, 9});
  const Array rounded = F64({2, 2}, {-1, 0, 2, 2}), passed = F64({2, 2}, {0, 1, 1, 0});
  const harness::Attributes range = {{"num_bits", 2}, {"min", -1.25}, {"max", 1.75}};
  rows.Add("FakeQuantWithMinMaxArgs", {x}, range).Gives(rounded).Gradient({passed});
  rows.Add("FakeQuantWithMinMaxArgs", {outside}, range).Gives(F64({2}, {-1, 2}));
  rows.Add("FakeQuantWithMinMaxArgs", {x}, {{"num_bits", 17}}).Fails("outside [2, 16]");
  rows.Add("FakeQuantWithMinMaxVars", {x, F64(-1.25), F64(1.75)}, {{"num_bits", 2}})
      .Gives(rounded)
      .Gradient({passed, F64(1), F64(1)});
  rows.Add("FakeQuantWithMinMaxVars", {outside, F64(-1), F64(2)}, {{"num_bits", 2}})
      .Gives(F64({2}, {-1, 2}))
      .Fixed(1)
      .Fixed(2);
  const Array min = F64({2}, {-1, 0}), max = F64({2}, {1, 0});
  const harness::Attributes three_levels = {{"num_bits", 2}, {"narrow_range", true}};
  rows.Add("FakeQuantWithMinMaxVarsPerChannel", {x, min, max}, three_levels)
      .Gives(F64({2, 2}, {-1, 0, 1, 0}))
      .Gradient({F64({2, 2}, {0, 1, 0, 1}), F64({2}, {1, 0}), F64({2}, {1, 0})});
  rows.Add("FakeQuantWithMinMaxVarsPerChannel", {outside, min, F64({2}, {1, 4})}, three_levels)
      .Gives(F64({2}, {-1, 4}))
      .Fixed(1)
      .Fixed(2);

  // The largest element of each row is a level, and so moves as the gradient says.
  rows.Add("QuantizeAndDequantizeV2", {F64({2, 1}, {3, 0.5}), F64(0), F64(0)}, {{"axis", 0}})
      .Gives(F64({2, 1}, {3, 0.5}));
  rows.Add("QuantizeAndDequantizeV2", {F64({4}, {-4, 0.5, 1.5, 2.25}), F64(0), F64(0)},
           {{"num_bits", 3}})
      .Gives(F64({4}, {-4, 0, 2, 2}))
      .Gradient({F64({4}, {1, 1, 1, 1})});
  const harness::Attributes given = {{"num_bits", 2}, {"range_given", true}};
  rows.Add("QuantizeAndDequantizeV4", {x, F64(-1.5), F64(2)}, given)
      .Gives(F64({2, 2}, {-2, 0, 2, 2}))
      .Gradient({passed});
  rows.Add("QuantizeAndDequantizeV4",
           {F64({2, 1}, {-5, 9}), F64({2}, {-1.5, -1}), F64({2}, {2, 3})},
           {{"num_bits", 2}, {"range_given", true}, {"axis", 0}})
      .Gives(F64({2, 1}, {-4, 3}))
      .Fixed(1)
      .Fixed(2);
}

void AddGroupingRows(Rows& rows) {
  rows.Add("Unique", {F64({5}, {2, NAN, 0, 2, NAN})})
      .Gives({F64({4}, {2, NAN, 0, NAN}), Ints({0, 1, 2, 0, 3})})
      .Gradient({F64({5}, {1, 1, 1, 0, 1})})
      .DynamicShape();
  rows.Add("Unique", {F64({2}, {3, 1})}).Gives({F64({2}, {3, 1}), Ints({0, 1})}).DynamicShape();
  rows.Add("UniqueWithCounts", {Ints({7, -1, 7, 7, 0})}, {{"out_idx", UG_INT64}})
      .Gives({Ints({7, -1, 0}), I64({5}, {0, 1, 0, 0, 2}), I64({3}, {3, 1, 1})})
      .DynamicShape();
  rows.Add("UniqueWithCounts", {F64({0}, {})})
      .Gives({F64({0}, {}), Ints({}), Ints({})})
      .DynamicShape();
  rows.Add("DynamicPartition", {Counting({2, 2, 2}), I32({2, 2}, {2, 0, 2, 2})},
           {{"num_partitions", 3}})
      .Gives({F64({1, 2}, {2, 3}), F64({0, 2}, {}), F64({3, 2}, {0, 1, 4, 5, 6, 7})})
      .DynamicShape();
  rows.Add("DynamicPartition", {Floats({2}), Ints({0, 2})}, {{"num_partitions", 2}})
      .Fails("partitions must be from 0 to 1");
  const Array ids = I32({2, 3}, {1, 1, 5, 2, 0, 2});
  rows.Add("DenseBincount", {ids, I32(3), Counting({2, 3})}).Gives(F64({2, 3}, {0, 1, 0, 4, 0, 8}));
  rows.Add("DenseBincount", {Ints({1, 1, 0}), I32(3), F64({0}, {})}).Gives(F64({3}, {1, 2, 0}));
  rows.Add("DenseBincount", {ids, I32(2), I64({0}, {})}, {{"binary_output", true}})
      .Gives(I64({2, 2}, {0, 1, 1, 0}));
  rows.Add("DenseBincount", {Ints({-1}), I32(3), F64({0}, {})}).Fails("must not be negative");
}

void AddAudioRows(Rows& rows) {
  // The window is (0, 3/4, 3/4), so each frame is padded to (0, a, b, 0).
  rows.Add("AudioSpectrogram", {F64({6, 1}, {9, 4, 8, -4, 12, 9})},
           {{"window_size", 3}, {"stride", 2}})
      .Gives(F64({1, 2, 3}, {9, std::sqrt(45), 3, 6, std::sqrt(90), 12}));
  rows.Add("AudioSpectrogram", {Floats({2, 2})}, {{"window_size", 4}, {"stride", 1}})
      .Gives(F64({2, 0, 3}, {}));
  // The limits are 1 and 8 times 700 Hz above -700 Hz, so the bands peak at 700 and 2100 Hz. The
  // bins are 350 Hz apart.
  Array power = Filled(UG_FLOAT64, {1, 1, 17}, 1);
  power.values[2] = 9;
  rows.Add("Mfcc", {power, I32(11200)},
           {{"lower_frequency_limit", 0},
            {"upper_frequency_limit", 4900},
            {"filterbank_channel_count", 2},
            {"dct_coefficient_count", 2}})
      .Reference([](const Arrays& in) {
        double bands[2] = {};
        for (int bin = 1; bin <= 14; ++bin) {
          for (const int k : {0, 1}) {
            bands[k] += std::sqrt(in[0].values[bin]) *
                        std::fmax(0, 1 - std::abs(std::log2(1 + bin / 2.0) - k - 1));
          }
        }
        return Arrays{F64({1, 1, 2}, {std::log(bands[0] * bands[1]),
                                      std::log(bands[0] / bands[1]) / std::numbers::sqrt2})};
      });
}

}  // namespace

UG_OP_ROWS(rows) {
  AddRecurrentRows(rows);
  AddSuppressionRows(rows);
  AddSamplingRows(rows);
  AddColourRows(rows);
  AddPatchRows(rows);
  AddQuantizationRows(rows);
  AddGroupingRows(rows);
  AddAudioRows(rows);
}

}  // namespace ug::test
