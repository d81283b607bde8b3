#include "core/ops/geometry/window.h"

#include <algorithm>

#include "core/ops/geometry/sizes.h"

namespace ug {
namespace {

struct Pair {
  int64_t height = 1;
  int64_t width = 1;
};

// The entries for height and width of a list that has one for each axis of an image.
StatusOr<Pair> Spatial(const Op& op, const char* name, const Dims& values) {
  const int first = ChannelsFirst(op) ? 2 : 1;
  if (values.size() != 4 || values[0] != 1 || values[first == 2 ? 1 : 3] != 1 ||
      std::ranges::min(values) < 1 || std::ranges::max(values) > INT32_MAX) {
    return op.Error(name, " is ", values, ", but must be four positive int32 values, with 1 for ",
                    "the batch and the channels of ", op.String("data_format"));
  }
  return Pair{values[first], values[first + 1]};
}

// A pair for each axis of an image, all zero unless the padding is EXPLICIT.
StatusOr<DimSpan> ExplicitPaddings(const Op& op) {
  static constexpr int64_t kNone[8] = {};
  const Attr& attr = op.attr("explicit_paddings");
  const std::string& padding = op.String("padding");
  if (padding != "EXPLICIT") {
    if (attr.kind() == AttrKind::kUnset || attr.Ints().empty()) return DimSpan(kNone);
    return op.Error("explicit_paddings is ", attr.Ints(), ", but padding is ", padding);
  }
  const Dims& pads = attr.Ints();
  const int channels = ChannelsFirst(op) ? 2 : 6;
  if (pads.size() != 8 || std::ranges::min(pads) < 0 || std::ranges::max(pads) > INT32_MAX ||
      pads[0] + pads[1] + pads[channels] + pads[channels + 1] != 0) {
    return op.Error("explicit_paddings is ", pads, ", but must be four pairs of int32 values, ",
                    "none negative, with 0 for the batch and the channels of ",
                    op.String("data_format"));
  }
  return DimSpan(pads);
}

// Fills in `output` and `pad_before`.
Status Slide(const Op& op, const char* name, DimSpan pads, WindowAxis& axis) {
  const bool same = op.String("padding") == "SAME";
  axis.pad_before = pads[0];
  if (axis.input == kUnknown) return OkStatus();
  if (same) axis.output = (axis.input + axis.stride - 1) / axis.stride;
  if (axis.taps == kUnknown) return OkStatus();
  const int64_t span = MultiplySizes(axis.taps - 1, axis.dilation) + 1;
  if (same) {
    const int64_t reach = (axis.output - 1) * axis.stride + span;
    axis.pad_before = std::max<int64_t>(reach - axis.input, 0) / 2;
  } else {
    // As in TensorFlow, a window that overhangs by little gives an empty result.
    axis.output = (axis.input + pads[0] + pads[1] - span + axis.stride) / axis.stride;
  }
  if (axis.output >= 0 && span <= kMaxElements) return OkStatus();
  return op.Error("the window's ", name, ", ", span, ", is more than the padded input's, ",
                  axis.input + pads[0] + pads[1]);
}

// All but the output channels and the groups.
StatusOr<Window> SlideWindow(const Op& op, const Shape& input, Pair taps, Pair dilations) {
  if (!input.MayHaveRank(4) || !input.WithinLimits()) {
    return op.Error("the input must have rank 4 and a size within limits, but is ", input);
  }
  UG_ASSIGN_OR_RETURN(const Pair strides, Spatial(op, "strides", op.Ints("strides")));
  UG_ASSIGN_OR_RETURN(const DimSpan pads, ExplicitPaddings(op));
  Window window;
  window.channels_first = ChannelsFirst(op);
  const int first = window.channels_first ? 2 : 1;
  window.batch = input[0];
  window.input_channels = input[window.channels_first ? 1 : 3];
  window.height = {input[first], kUnknown, taps.height, strides.height, dilations.height};
  window.width = {input[first + 1], kUnknown, taps.width, strides.width, dilations.width};
  UG_RETURN_IF_ERROR(Slide(op, "height", pads.subspan(2 * first), window.height));
  UG_RETURN_IF_ERROR(Slide(op, "width", pads.subspan(2 * first + 2), window.width));
  return window;
}

// Fills in the output channels and the groups, unless the filter does not fit the input's channels.
bool MatchChannels(const Op& op, const Shape& filter, Window& window) {
  if (IsDepthwise(op)) {
    const std::optional<int64_t> channels = Unify(window.input_channels, filter[2]);
    window.input_channels = window.groups = channels.value_or(kUnknown);
    window.output_channels = MultiplySizes(window.groups, filter[3]);
    return channels.has_value();
  }
  window.output_channels = filter[3];
  if (window.input_channels == kUnknown || filter[2] == kUnknown) return true;
  window.groups = window.input_channels / filter[2];
  return window.groups > 0 && window.input_channels % filter[2] == 0 &&
         (filter[3] == kUnknown || filter[3] % window.groups == 0);
}

}  // namespace

StatusOr<Window> ConvolutionWindow(const Op& op, const Shape& input, const Shape& filter) {
  if (!filter.MayHaveRank(4) || !filter.WithinLimits() || filter[0] == 0 || filter[1] == 0 ||
      filter[2] == 0) {
    return op.Error("the filter must have rank 4, a height, a width and input channels, but is ",
                    filter);
  }
  UG_ASSIGN_OR_RETURN(const Pair dilations, Spatial(op, "dilations", op.Ints("dilations")));
  UG_ASSIGN_OR_RETURN(Window window, SlideWindow(op, input, {filter[0], filter[1]}, dilations));
  if (MatchChannels(op, filter, window)) return window;
  return op.Error("channels do not match: the input is ", input, " in ", op.String("data_format"),
                  ", the filter is ", filter);
}

StatusOr<Window> PoolWindow(const Op& op, const Shape& input) {
  UG_ASSIGN_OR_RETURN(const Pair taps, Spatial(op, "ksize", op.Ints("ksize")));
  UG_ASSIGN_OR_RETURN(Window window, SlideWindow(op, input, taps, {}));
  if (op.String("padding") == "EXPLICIT") {
    // Otherwise a window could hold nothing but padding.
    const Dims& pads = op.Ints("explicit_paddings");
    for (int i = 0; i < pads.size(); ++i) {
      if (pads[i] < op.Ints("ksize")[i / 2]) continue;
      return op.Error("explicit_paddings, ", pads, ", must be less than ksize, ", op.Ints("ksize"));
    }
  }
  window.output_channels = window.groups = window.input_channels;
  return window;
}

}  // namespace ug
