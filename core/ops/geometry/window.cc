#include "core/ops/geometry/window.h"

#include <algorithm>

#include "core/context/algebra.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/sizes.h"

namespace ug {
namespace {

constexpr const char* kAxisNames[] = {"depth", "height", "width"};

// Which entries of an op's lists are those of the spatial axes.
struct ListLayout {
  explicit ListLayout(const Op& op) {
    const Attr& attr = op.attr("data_format");
    if (attr.kind() == AttrKind::kUnset) {
      length = spatial_rank = op.Ints("strides").size();
      return;
    }
    format = &attr.String();
    length = format->size();
    spatial_rank = length - 2;
    first = ChannelsFirst(op) ? 2 : 1;
  }

  // Of a list with `each` values for an axis.
  DimSpan Spatial(DimSpan values, size_t each) const {
    return values.subspan(first * each, spatial_rank * each);
  }

  // Whether the values are from `neutral` up, and are just that for the batch and the channels.
  bool Fits(DimSpan values, size_t each, int64_t neutral) const {
    if (values.size() != length * each) return false;
    for (size_t i = 0; i < values.size(); ++i) {
      const bool spatial = i >= first * each && i < (first + spatial_rank) * each;
      if (values[i] < neutral || values[i] > (spatial ? INT32_MAX : neutral)) return false;
    }
    return true;
  }

  std::string Explain(int neutral) const {
    if (format == nullptr) return Message("each spatial axis, ", length, " in all");
    return Message("each axis of ", *format, ", with ", neutral, " for the batch and the channels");
  }

  const std::string* format = nullptr;
  size_t length, spatial_rank, first = 0;
};

// Reads one list of positive values into that field of each axis.
Status ReadList(const Op& op, const ListLayout& layout, const char* name, const Dims& values,
                int64_t WindowAxis::*field, Window& window) {
  if (!layout.Fits(values, 1, 1)) {
    return op.Error(name, " is ", values, ", but must have a positive int32 value for ",
                    layout.Explain(1));
  }
  for (int i = 0; i < window.spatial_rank; ++i) window.axis(i).*field = values[layout.first + i];
  return OkStatus();
}

// A pair for each spatial axis, all zero unless the padding is EXPLICIT.
StatusOr<DimSpan> ExplicitPaddings(const Op& op, const ListLayout& layout) {
  static constexpr int64_t kNone[6] = {};
  const Attr& attr = op.attr("explicit_paddings");
  const std::string& padding = op.String("padding");
  if (padding != "EXPLICIT") {
    if (attr.kind() == AttrKind::kUnset || attr.Ints().empty()) return DimSpan(kNone);
    return op.Error("explicit_paddings is ", attr.Ints(), ", but padding is ", padding);
  }
  if (layout.Fits(attr.Ints(), 2, 0)) return layout.Spatial(attr.Ints(), 2);
  return op.Error("explicit_paddings is ", attr.Ints(),
                  ", but must have a pair of int32 values, neither negative, for ",
                  layout.Explain(0));
}

// Fills in `output` and `pad`.
Status Slide(const Op& op, const char* name, DimSpan pads, WindowAxis& axis) {
  const bool same = op.String("padding") == "SAME";
  axis.pad = pads[0];
  axis.output = kUnknown;
  if (axis.input == kUnknown) return OkStatus();
  if (same) axis.output = (axis.input + axis.stride - 1) / axis.stride;
  if (axis.window == kUnknown) return OkStatus();
  const int64_t span = MultiplySizes(axis.window - 1, axis.dilation) + 1;
  if (same) {
    const int64_t reach = (axis.output - 1) * axis.stride + span;
    axis.pad = std::max<int64_t>(reach - axis.input, 0) / 2;
  } else {
    // As in TensorFlow, a window that overhangs by little gives an empty result.
    axis.output = (axis.input + pads[0] + pads[1] - span + axis.stride) / axis.stride;
  }
  if (axis.output >= 0 && span <= kMaxElements) return OkStatus();
  return op.Error("the window's ", name, ", ", span, ", is more than the padded input's, ",
                  axis.input + pads[0] + pads[1]);
}

// All but the output channels and the groups. A pool has no filter.
StatusOr<Window> SlideWindow(const Op& op, const Shape& input, const Shape* filter) {
  const ListLayout layout(op);
  if (layout.spatial_rank < 1 || layout.spatial_rank > 3) {
    return op.Error("strides is ", op.Ints("strides"), ", but there must be 1 to 3 spatial axes");
  }
  Window window;
  const int n = window.spatial_rank = layout.spatial_rank;
  if (filter == nullptr) {
    UG_RETURN_IF_ERROR(
        ReadList(op, layout, "ksize", op.Ints("ksize"), &WindowAxis::window, window));
  } else {
    if (!filter->MayHaveRank(n + 2) || !filter->WithinLimits() ||
        std::ranges::count(DimSpan(filter->dims()).subspan(0, n + 1), 0) > 0) {
      return op.Error("the filter must have rank ", n + 2, n > 2 ? ", a depth" : "",
                      n > 1 ? ", a height" : "", ", a width and input channels, but is ", *filter);
    }
    for (int i = 0; i < n; ++i) window.axis(i).window = (*filter)[i];
    if (const Dims& values = op.Ints("dilations"); layout.format != nullptr || !values.empty()) {
      UG_RETURN_IF_ERROR(ReadList(op, layout, "dilations", values, &WindowAxis::dilation, window));
    }
  }
  if (!input.MayHaveRank(n + 2) || !input.WithinLimits()) {
    return op.Error("the input must have rank ", n + 2, " and a size within limits, but is ",
                    input);
  }
  UG_RETURN_IF_ERROR(
      ReadList(op, layout, "strides", op.Ints("strides"), &WindowAxis::stride, window));
  UG_ASSIGN_OR_RETURN(const DimSpan pads, ExplicitPaddings(op, layout));
  window.channels_first = layout.first == 2;
  window.batch = input[0];
  window.in_channels = input[window.channels_first ? 1 : -1];
  for (int i = 0; i < n; ++i) {
    WindowAxis& axis = window.axis(i);
    axis.input = input[1 + window.channels_first + i];
    UG_RETURN_IF_ERROR(Slide(op, kAxisNames[3 - n + i], pads.subspan(2 * i), axis));
    // Otherwise a pool's window could hold nothing but padding.
    if (filter == nullptr && std::max(pads[2 * i], pads[2 * i + 1]) >= axis.window) {
      return op.Error("explicit_paddings, ", op.Ints("explicit_paddings"),
                      ", must be less than ksize, ", op.Ints("ksize"));
    }
  }
  return window;
}

// Fills in the output channels and the groups, unless the filter does not fit the input's channels.
bool MatchChannels(const Shape& filter, bool depthwise, Window& window) {
  const int64_t in = filter[-2], out = filter[-1];
  if (depthwise) {
    const std::optional<int64_t> channels = Unify(window.in_channels, in);
    window.in_channels = window.groups = channels.value_or(kUnknown);
    window.out_channels = MultiplySizes(window.groups, out);
    return channels.has_value();
  }
  window.out_channels = out;
  window.groups = kUnknown;
  if (window.in_channels == kUnknown || in == kUnknown) return true;
  window.groups = window.in_channels / in;
  return window.groups > 0 && window.in_channels % in == 0 &&
         (out == kUnknown || out % window.groups == 0);
}

}  // namespace

Shape Window::Images(int64_t WindowAxis::*size, int64_t channels) const {
  Dims dims = {batch};
  for (int i = 0; i < spatial_rank; ++i) dims.push_back(axis(i).*size);
  dims.insert(channels_first ? dims.begin() + 1 : dims.end(), channels);
  return dims;
}

bool ChannelsFirst(const Op& op) { return op.String("data_format")[1] == 'C'; }

Expr AllButChannels(const Op& op, const Expr& x) {
  const bool first = ChannelsFirst(op);
  if (x.shape().ranked()) {
    Dims axes;
    for (int i = 0; i + 1 < x.rank(); ++i) axes.push_back(first && i > 0 ? i + 1 : i);
    return x.emitter().Ints(axes);
  }
  const Expr axes = Iota(RankOf(x) - 1);
  return first ? axes + Minimum(axes, x.emitter().Int(1)) : axes;
}

StatusOr<Window> ConvolutionWindow(const Op& op, const Shape& input, const Shape& filter,
                                   bool depthwise) {
  UG_ASSIGN_OR_RETURN(Window window, SlideWindow(op, input, &filter));
  if (MatchChannels(filter, depthwise, window)) return window;
  const std::string* format = ListLayout(op).format;
  return op.Error("channels do not match: the input is ", input,
                  format != nullptr ? " in " + *format : "", ", the filter is ", filter);
}

StatusOr<Window> PoolWindow(const Op& op, const Shape& input) {
  UG_ASSIGN_OR_RETURN(Window window, SlideWindow(op, input, nullptr));
  window.out_channels = window.groups = window.in_channels;
  return window;
}

Op WithWindowOf(const OpDef& def, const Op& op) {
  Op result(def);
  result.CopyAttrs(op);
  const ListLayout from(op), to(result);
  for (int a = 0; a < def.attrs.size() && from.format != to.format; ++a) {
    const Attr& attr = result.attr_at(a);
    if (attr.kind() != AttrKind::kInts) continue;
    if (attr.Ints().empty()) {
      result.SetAt(a, def.attrs[a].default_value);
      continue;
    }
    const size_t each = attr.Ints().size() / from.length;
    const Dims neutral(to.format != nullptr ? each : 0, each == 1 ? 1 : 0);
    result.SetAt(a, Join(neutral, from.Spatial(attr.Ints(), each), neutral));
  }
  return result;
}

Expr Convolve(const Op& op, ConvolutionPart computed, const ConvolutionParts& parts) {
  static constexpr const char* kNames[] = {"input", "filter", "output"};
  const Expr& lhs = parts[computed == kInputPart ? kFilterPart : kInputPart];
  const Expr& rhs = parts[computed == kOutputPart ? kFilterPart : kOutputPart];
  Emitter& e = lhs.emitter();
  return e.Apply(WithWindowOf(Def<"ConvGeneral">(), op).Set("computes", kNames[computed]),
                 {lhs, rhs, computed == kOutputPart ? e.Int(0) : parts[computed]});
}

ConvolutionPart ComputedPart(const Op& op) {
  const std::string& name = op.String("computes");
  return name == "output" ? kOutputPart : name == "input" ? kInputPart : kFilterPart;
}

StatusOr<Window> GeneralWindow(const Op& op, const Shape& lhs, const Shape& rhs,
                               const Shape& result) {
  const ConvolutionPart computed = ComputedPart(op);
  if (computed == kInputPart) return ConvolutionWindow(op, result, lhs);
  return ConvolutionWindow(op, lhs, computed == kFilterPart ? result : rhs);
}

Status RequireShape(const Inference& s, int i, const Shape& shape) {
  if (Unify(s.shape(i), shape)) return OkStatus();
  return s.Error(s.name(i), " is ", s.shape(i), ", but must be ", shape);
}

Status RequireOutputShape(const Inference& s, int i, const Window& window) {
  if (Unify(window.OutputShape(), s.shape(i))) return OkStatus();
  return s.Error(s.name(i), " is ", s.shape(i), ", but the convolution of ", window.InputShape(),
                 " gives ", window.OutputShape());
}

}  // namespace ug
