// TensorFlow's convolutions and pools, each for one rank. The records are made from this table, and
// export looks up in it the op that it is to write.

#ifndef UNIGRAD_CORE_OPS_WINDOW_FAMILIES_H_
#define UNIGRAD_CORE_OPS_WINDOW_FAMILIES_H_

namespace ug {

enum class WindowKind { kConvolution, kDepthwise, kMaximum, kMean };

struct WindowFamily {
  WindowKind kind;
  int spatial_rank;
  // By ConvolutionPart: the gradient for the images, that for the filter, and the op itself. In
  // the filter's place a max pool has the gradient of its gradient.
  const char* ops[3];
  const char* summary;
};

inline constexpr WindowFamily kWindowFamilies[] = {
    {WindowKind::kConvolution,
     2,
     {"Conv2DBackpropInput", "Conv2DBackpropFilter", "Conv2D"},
     "Correlates [batch, height, width, channels] images with a [height, width, in, out] filter, "
     "in groups if channels is a multiple of in. Strides and dilations have an entry for each "
     "axis of the images, and explicit_paddings a pair."},
    {WindowKind::kConvolution,
     3,
     {"Conv3DBackpropInputV2", "Conv3DBackpropFilterV2", "Conv3D"},
     "Like Conv2D, for [batch, depth, height, width, channels] images."},
    {WindowKind::kDepthwise,
     2,
     {"DepthwiseConv2dNativeBackpropInput", "DepthwiseConv2dNativeBackpropFilter",
      "DepthwiseConv2dNative"},
     "Like Conv2D, but correlates each channel with filters of its own. A [height, width, "
     "channels, multiplier] filter gives channels * multiplier channels."},
    {WindowKind::kMaximum,
     2,
     {"MaxPoolGrad", "MaxPoolGradGrad", "MaxPool"},
     "The largest element of each window of [batch, height, width, channels] images. ksize and "
     "strides have an entry for each axis, and explicit_paddings a pair."},
    {WindowKind::kMaximum,
     3,
     {"MaxPool3DGrad", "MaxPool3DGradGrad", "MaxPool3D"},
     "Like MaxPool, for [batch, depth, height, width, channels] images."},
    {WindowKind::kMean,
     2,
     {"AvgPoolGrad", nullptr, "AvgPool"},
     "The mean of each window of [batch, height, width, channels] images, in which padding does "
     "not count. ksize and strides have an entry for each axis."},
    {WindowKind::kMean,
     3,
     {"AvgPool3DGrad", nullptr, "AvgPool3D"},
     "Like AvgPool, for [batch, depth, height, width, channels] images."},
};

}  // namespace ug

#endif  // UNIGRAD_CORE_OPS_WINDOW_FAMILIES_H_
