// A function for each built-in op, which runs it in the current context. The semantics are those of
// tf.raw_ops. unigrad::Op can set the attributes that these leave at their defaults.
//
// Generated from the op registry by `make generate`. Do not edit.

// clang-format off

#ifndef UNIGRAD_CPP_OPS_H_
#define UNIGRAD_CPP_OPS_H_

#include "unigrad/cpp/operand.h"
#include "unigrad/ops.h"

namespace unigrad {

// |x|. Its slope at 0 is 0.
inline Tensor Abs(const Tensor& x) {
  return detail::Run(UG_Abs, x.get());
}

// The inverse cosine.
inline Tensor Acos(const Tensor& x) {
  return detail::Run(UG_Acos, x.get());
}

// The inverse hyperbolic cosine.
inline Tensor Acosh(const Tensor& x) {
  return detail::Run(UG_Acosh, x.get());
}

// The sum of one or more tensors of the same shape, or of tensor lists.
inline Tensor AddN(Span<Tensor> inputs) {
  return detail::Run(UG_AddN, detail::Handles(inputs).data(), detail::Count(inputs));
}

// x + y.
inline Tensor AddV2(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_AddV2, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// Whether every element along the given axes is true.
inline Tensor All(const Tensor& x, Ints axes, bool keep_dims = false) {
  return detail::Run(UG_All, x.get(), axes.data(), detail::Count(axes), keep_dims);
}

// The argument, in [-pi, pi].
inline Tensor Angle(const Tensor& input) {
  return detail::Run(UG_Angle, input.get());
}

// Whether some element along the given axes is true.
inline Tensor Any(const Tensor& x, Ints axes, bool keep_dims = false) {
  return detail::Run(UG_Any, x.get(), axes.data(), detail::Count(axes), keep_dims);
}

// |x - y| <= tolerance, for tensors of one shape.
inline Tensor ApproximateEqual(const Operand& x, const Operand& y, double tolerance = 1e-05) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_ApproximateEqual, x.As(imposed_by_x).get(), y.As(imposed_by_x).get(),
      tolerance);
}

// The position of the first maximum, or NaN, along an axis. `output_type` may be int32, int64.
inline Tensor ArgMax(const Tensor& x, int64_t axis, DType output_type = DType::kInt64) {
  return detail::Run(UG_ArgMax, x.get(), axis, static_cast<UG_DataType>(output_type));
}

// The position of the first minimum, or NaN, along an axis. `output_type` may be int32, int64.
inline Tensor ArgMin(const Tensor& x, int64_t axis, DType output_type = DType::kInt64) {
  return detail::Run(UG_ArgMin, x.get(), axis, static_cast<UG_DataType>(output_type));
}

// The int64 positions from which Sort takes its elements. Equal elements keep their order.
inline Tensor ArgSort(const Tensor& x, int64_t axis = -1) {
  return detail::Run(UG_ArgSort, x.get(), axis);
}

// The inverse sine.
inline Tensor Asin(const Tensor& x) {
  return detail::Run(UG_Asin, x.get());
}

// The inverse hyperbolic sine.
inline Tensor Asinh(const Tensor& x) {
  return detail::Run(UG_Asinh, x.get());
}

// The inverse tangent.
inline Tensor Atan(const Tensor& x) {
  return detail::Run(UG_Atan, x.get());
}

// The angle of the point (x, y), in [-pi, pi].
inline Tensor Atan2(const Operand& y, const Operand& x) {
  const DType imposed_by_y = detail::CommonDType({y, x});
  return detail::Run(UG_Atan2, y.As(imposed_by_y).get(), x.As(imposed_by_y).get());
}

// The inverse hyperbolic tangent.
inline Tensor Atanh(const Tensor& x) {
  return detail::Run(UG_Atanh, x.get());
}

// The mean of each window of [batch, height, width, channels] images, in which padding does not
// count. ksize and strides have an entry for each axis. `padding` may be "SAME", "VALID".
inline Tensor AvgPool(const Tensor& value, Ints ksize, Ints strides, const std::string& padding) {
  return detail::Run(UG_AvgPool, value.get(), ksize.data(), detail::Count(ksize),
      strides.data(), detail::Count(strides), padding.c_str());
}

// Like AvgPool, for [batch, depth, height, width, channels] images. `padding` may be "SAME",
// "VALID".
inline Tensor AvgPool3D(const Tensor& input, Ints ksize, Ints strides, const std::string& padding) {
  return detail::Run(UG_AvgPool3D, input.get(), ksize.data(), detail::Count(ksize),
      strides.data(), detail::Count(strides), padding.c_str());
}

// The mean of each window, in which padding does not count. The attributes are those of MaxPoolND.
// `padding` may be "SAME", "VALID", "EXPLICIT". `explicit_paddings` may be empty.
inline Tensor AvgPoolND(const Tensor& input, Ints ksize, Ints strides, const std::string& padding,
    Ints explicit_paddings = {}) {
  return detail::Run(UG_AvgPoolND, input.get(), ksize.data(), detail::Count(ksize),
      strides.data(), detail::Count(strides), padding.c_str(),
      explicit_paddings.data(), detail::Count(explicit_paddings));
}

// Matrix products over the last two axes; the axes before them broadcast. `adj_x` and `adj_y`
// transpose the matrices first, and conjugate complex ones.
inline Tensor BatchMatMulV2(const Operand& x, const Operand& y, bool adj_x = false,
    bool adj_y = false) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_BatchMatMulV2, x.As(imposed_by_x).get(), y.As(imposed_by_x).get(), adj_x,
      adj_y);
}

// Undoes SpaceToBatchND, and takes crops off where that adds paddings.
inline Tensor BatchToSpaceND(const Tensor& input, Ints block_shape,
    Span<std::pair<int64_t, int64_t>> crops) {
  return detail::Run(UG_BatchToSpaceND, input.get(), block_shape.data(), detail::Count(block_shape),
      detail::Unpair(crops).data(), detail::Count(crops));
}

// The modified Bessel function of the first kind and order 0.
inline Tensor BesselI0(const Tensor& x) {
  return detail::Run(UG_BesselI0, x.get());
}

// exp(-|x|) * BesselI0(x). Its slope at 0 is 0.
inline Tensor BesselI0e(const Tensor& x) {
  return detail::Run(UG_BesselI0e, x.get());
}

// The modified Bessel function of the first kind and order 1.
inline Tensor BesselI1(const Tensor& x) {
  return detail::Run(UG_BesselI1, x.get());
}

// exp(-|x|) * BesselI1(x).
inline Tensor BesselI1e(const Tensor& x) {
  return detail::Run(UG_BesselI1e, x.get());
}

// The regularised incomplete beta function: the probability that a beta number of shapes a and b is
// below x. NaN unless a > 0, b > 0 and x is in [0, 1]. Its derivatives by a and b are NaN.
inline Tensor Betainc(const Operand& a, const Operand& b, const Operand& x) {
  const DType imposed_by_a = detail::CommonDType({a, b, x});
  return detail::Run(UG_Betainc, a.As(imposed_by_a).get(), b.As(imposed_by_a).get(),
      x.As(imposed_by_a).get());
}

// Adds a vector along the last axis (NHWC) or along the second (NCHW). `data_format` may be "NHWC",
// "NCHW".
inline Tensor BiasAdd(const Operand& value, const Operand& bias,
    const std::string& data_format = "NHWC") {
  const DType imposed_by_value = detail::CommonDType({value, bias});
  return detail::Run(UG_BiasAdd, value.As(imposed_by_value).get(), bias.As(imposed_by_value).get(),
      data_format.c_str());
}

// The bits that are set in both x and y.
inline Tensor BitwiseAnd(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_BitwiseAnd, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// The bits that are set in x or y.
inline Tensor BitwiseOr(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_BitwiseOr, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// The bits in which x and y differ.
inline Tensor BitwiseXor(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_BitwiseXor, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// BlockLSTM with no forget_bias, and the gates in the order input, forget, cell, output. Returns i,
// cs, f, o, ci, co, h.
inline std::array<Tensor, 7> BlockLSTMV2(int64_t seq_len_max, const Operand& x,
    const Operand& cs_prev, const Operand& h_prev, const Operand& w, const Operand& wci,
    const Operand& wcf, const Operand& wco, const Operand& b, double cell_clip = 0,
    bool use_peephole = false) {
  const DType imposed_by_x = detail::CommonDType({x, cs_prev, h_prev, w, wci, wcf, wco, b});
  return detail::RunForArray<7>(UG_BlockLSTMV2, seq_len_max, x.As(imposed_by_x).get(),
      cs_prev.As(imposed_by_x).get(), h_prev.As(imposed_by_x).get(), w.As(imposed_by_x).get(),
      wci.As(imposed_by_x).get(), wcf.As(imposed_by_x).get(), wco.As(imposed_by_x).get(),
      b.As(imposed_by_x).get(), cell_clip, use_peephole);
}

// The shape that two shapes broadcast to.
inline Tensor BroadcastArgs(const Operand& s0, const Operand& s1) {
  const DType imposed_by_s0 = detail::CommonDType({s0, s1});
  return detail::Run(UG_BroadcastArgs, s0.As(imposed_by_s0).get(), s1.As(imposed_by_s0).get());
}

// Repeats a tensor along new leading axes and along axes of size 1.
inline Tensor BroadcastTo(const Tensor& input, Ints shape) {
  return detail::Run(UG_BroadcastTo, input.get(), shape.data(), detail::Count(shape));
}

// Converts to DstT. A float becomes an integer by rounding towards zero and saturating, and NaN
// becomes 0. A complex number becomes a real one by dropping its imaginary part. Gradients flow
// only between floats and complex numbers. `dtype` may be any but variant.
inline Tensor Cast(const Tensor& x, DType dtype) {
  return detail::Run(UG_Cast, x.get(), static_cast<UG_DataType>(dtype));
}

// The smallest whole number that is at least x.
inline Tensor Ceil(const Tensor& x) {
  return detail::Run(UG_Ceil, x.get());
}

// The lower triangular L for which L * L' is the symmetric matrix that has input's lower triangle.
// If that is not positive definite, all of L's triangle is NaN.
inline Tensor Cholesky(const Tensor& input) {
  return detail::Run(UG_Cholesky, input.get());
}

// Limits t to a range. Each bound is a scalar or has the shape of t.
inline Tensor ClipByValue(const Operand& t, const Operand& clip_value_min,
    const Operand& clip_value_max) {
  const DType imposed_by_t = detail::CommonDType({t, clip_value_min, clip_value_max});
  return detail::Run(UG_ClipByValue, t.As(imposed_by_t).get(),
      clip_value_min.As(imposed_by_t).get(), clip_value_max.As(imposed_by_t).get());
}

// NonMaxSuppressionV3 for each image and class of [images, n, classes] scores and [images, n, 1 or
// classes, 4] boxes, and then the best max_total_size of each image, followed by zeros. With
// pad_per_class there is room for no more than the classes can give, and with clip_boxes the
// corners are clipped to [0, 1]. Returns nmsed_boxes, nmsed_scores, nmsed_classes,
// valid_detections.
inline std::array<Tensor, 4> CombinedNonMaxSuppression(const Operand& boxes, const Operand& scores,
    int64_t max_output_size_per_class, int64_t max_total_size, const Tensor& iou_threshold,
    const Tensor& score_threshold, bool pad_per_class = false, bool clip_boxes = true) {
  const DType imposed_by_boxes = detail::CommonDType({boxes, scores});
  return detail::RunForArray<4>(UG_CombinedNonMaxSuppression, boxes.As(imposed_by_boxes).get(),
      scores.As(imposed_by_boxes).get(), max_output_size_per_class, max_total_size,
      iou_threshold.get(), score_threshold.get(), pad_per_class, clip_boxes);
}

// real + imag * i. The two broadcast.
inline Tensor Complex(const Operand& real, const Operand& imag) {
  const DType imposed_by_real = detail::CommonDType({real, imag});
  return detail::Run(UG_Complex, real.As(imposed_by_real).get(), imag.As(imposed_by_real).get());
}

// |x|, which overflows only if the result does. Its slope at 0 is 0.
inline Tensor ComplexAbs(const Tensor& x) {
  return detail::Run(UG_ComplexAbs, x.get());
}

// Joins tensors end to end along an axis.
inline Tensor ConcatV2(Span<Tensor> values, int64_t axis) {
  return detail::Run(UG_ConcatV2, detail::Handles(values).data(), detail::Count(values), axis);
}

// The complex conjugate.
inline Tensor Conj(const Tensor& input) {
  return detail::Run(UG_Conj, input.get());
}

// Einsum as NumPy has it. Any number of tensors are multiplied from left to right, and an axis of
// size 1 broadcasts against its label's size in the others. Without "->" the output has the labels
// that occur once, in alphabetical order.
inline Tensor Contract(Span<Tensor> inputs, const std::string& equation) {
  return detail::Run(UG_Contract, detail::Handles(inputs).data(), detail::Count(inputs),
      equation.c_str());
}

// Correlates [batch, height, width, channels] images with a [height, width, in, out] filter, in
// groups if channels is a multiple of in. Strides and dilations have an entry for each axis of the
// images, and explicit_paddings a pair. `padding` may be "SAME", "VALID", "EXPLICIT".
// `explicit_paddings` may be empty. `dilations` may be empty.
inline Tensor Conv2D(const Operand& input, const Operand& filter, Ints strides,
    const std::string& padding, Ints explicit_paddings = {}, Ints dilations = {1, 1, 1, 1}) {
  const DType imposed_by_input = detail::CommonDType({input, filter});
  return detail::Run(UG_Conv2D, input.As(imposed_by_input).get(), filter.As(imposed_by_input).get(),
      strides.data(), detail::Count(strides), padding.c_str(),
      explicit_paddings.data(), detail::Count(explicit_paddings),
      dilations.data(), detail::Count(dilations));
}

// Conv2D's gradient for images of shape input_sizes: the transposed convolution. `padding` may be
// "SAME", "VALID", "EXPLICIT". `explicit_paddings` may be empty. `dilations` may be empty.
inline Tensor Conv2DBackpropInput(Ints input_sizes, const Operand& filter,
    const Operand& out_backprop, Ints strides, const std::string& padding,
    Ints explicit_paddings = {}, Ints dilations = {1, 1, 1, 1}) {
  const DType imposed_by_filter = detail::CommonDType({filter, out_backprop});
  return detail::Run(UG_Conv2DBackpropInput, input_sizes.data(), detail::Count(input_sizes),
      filter.As(imposed_by_filter).get(), out_backprop.As(imposed_by_filter).get(),
      strides.data(), detail::Count(strides), padding.c_str(),
      explicit_paddings.data(), detail::Count(explicit_paddings),
      dilations.data(), detail::Count(dilations));
}

// Like Conv2D, for [batch, depth, height, width, channels] images. `padding` may be "SAME",
// "VALID". `dilations` may be empty.
inline Tensor Conv3D(const Operand& input, const Operand& filter, Ints strides,
    const std::string& padding, Ints dilations = {1, 1, 1, 1, 1}) {
  const DType imposed_by_input = detail::CommonDType({input, filter});
  return detail::Run(UG_Conv3D, input.As(imposed_by_input).get(), filter.As(imposed_by_input).get(),
      strides.data(), detail::Count(strides), padding.c_str(),
      dilations.data(), detail::Count(dilations));
}

// Conv3D's gradient for images of shape input_sizes: the transposed convolution. `padding` may be
// "SAME", "VALID". `dilations` may be empty.
inline Tensor Conv3DBackpropInputV2(Ints input_sizes, const Operand& filter,
    const Operand& out_backprop, Ints strides, const std::string& padding,
    Ints dilations = {1, 1, 1, 1, 1}) {
  const DType imposed_by_filter = detail::CommonDType({filter, out_backprop});
  return detail::Run(UG_Conv3DBackpropInputV2, input_sizes.data(), detail::Count(input_sizes),
      filter.As(imposed_by_filter).get(), out_backprop.As(imposed_by_filter).get(),
      strides.data(), detail::Count(strides), padding.c_str(),
      dilations.data(), detail::Count(dilations));
}

// Correlates [batch, sizes..., channels] images with a [taps..., in, out] filter, in groups if
// channels is a multiple of in. Strides and dilations have an entry for each of the 1 to 3 spatial
// axes, and explicit_paddings a pair. Without dilations the taps are adjacent. `padding` may be
// "SAME", "VALID", "EXPLICIT". `explicit_paddings` may be empty. `dilations` may be empty.
inline Tensor ConvND(const Operand& input, const Operand& filter, Ints strides,
    const std::string& padding, Ints explicit_paddings = {}, Ints dilations = {}) {
  const DType imposed_by_input = detail::CommonDType({input, filter});
  return detail::Run(UG_ConvND, input.As(imposed_by_input).get(), filter.As(imposed_by_input).get(),
      strides.data(), detail::Count(strides), padding.c_str(),
      explicit_paddings.data(), detail::Count(explicit_paddings),
      dilations.data(), detail::Count(dilations));
}

// The transpose of ConvND with the same attributes and filter, which here is [taps..., out /
// groups, in]. A size becomes size * stride if padding is SAME, and otherwise the least that ConvND
// takes to it, plus that axis's output_padding. `padding` may be "SAME", "VALID", "EXPLICIT".
// `explicit_paddings` may be empty. `dilations` may be empty. `output_padding` may be empty.
inline Tensor ConvTransposeND(const Operand& input, const Operand& filter, Ints strides,
    const std::string& padding, Ints explicit_paddings = {}, Ints dilations = {},
    Ints output_padding = {}, int64_t groups = 1) {
  const DType imposed_by_input = detail::CommonDType({input, filter});
  return detail::Run(UG_ConvTransposeND, input.As(imposed_by_input).get(),
      filter.As(imposed_by_input).get(), strides.data(), detail::Count(strides), padding.c_str(),
      explicit_paddings.data(), detail::Count(explicit_paddings),
      dilations.data(), detail::Count(dilations),
      output_padding.data(), detail::Count(output_padding), groups);
}

// The convolution of two vectors: element k is the sum of a[i] * v[k - i]. Mode "same" keeps as
// many from the middle as the longer vector has, and "valid" those where the shorter lies wholly
// inside it. `mode` may be "full", "same", "valid".
inline Tensor Convolve(const Operand& a, const Operand& v, const std::string& mode = "full") {
  const DType imposed_by_a = detail::CommonDType({a, v});
  return detail::Run(UG_Convolve, a.As(imposed_by_a).get(), v.As(imposed_by_a).get(), mode.c_str());
}

// The cosine.
inline Tensor Cos(const Tensor& x) {
  return detail::Run(UG_Cos, x.get());
}

// The hyperbolic cosine.
inline Tensor Cosh(const Tensor& x) {
  return detail::Run(UG_Cosh, x.get());
}

// For each box (y1, x1, y2, x2), a grid of crop_size samples from corner to corner of the NHWC
// image that box_ind names. 0 and 1 are the centres of the outermost pixels, and beyond them is
// extrapolation_value. The result is float32, unless image and boxes are both float64. `method` may
// be "bilinear", "nearest".
inline Tensor CropAndResize(const Tensor& image, const Tensor& boxes, const Tensor& box_ind,
    Ints crop_size, const std::string& method = "bilinear", double extrapolation_value = 0) {
  return detail::Run(UG_CropAndResize, image.get(), boxes.get(), box_ind.get(),
      crop_size.data(), detail::Count(crop_size), method.c_str(), extrapolation_value);
}

// The cross products of vectors along the last axis. The other axes broadcast.
inline Tensor Cross(const Operand& a, const Operand& b) {
  const DType imposed_by_a = detail::CommonDType({a, b});
  return detail::Run(UG_Cross, a.As(imposed_by_a).get(), b.As(imposed_by_a).get());
}

// Running products along an axis, with the options of Cumsum. Its derivatives of every order hold
// at zeros.
inline Tensor Cumprod(const Tensor& x, int64_t axis, bool exclusive = false, bool reverse = false) {
  return detail::Run(UG_Cumprod, x.get(), axis, exclusive, reverse);
}

// Running sums along an axis. With `exclusive` each leaves out its own element, and with `reverse`
// they start from the end.
inline Tensor Cumsum(const Tensor& x, int64_t axis, bool exclusive = false, bool reverse = false) {
  return detail::Run(UG_Cumsum, x.get(), axis, exclusive, reverse);
}

// Undoes SpaceToDepth. `data_format` may be "NHWC", "NCHW".
inline Tensor DepthToSpace(const Tensor& input, int64_t block_size,
    const std::string& data_format = "NHWC") {
  return detail::Run(UG_DepthToSpace, input.get(), block_size, data_format.c_str());
}

// Like Conv2D, but correlates each channel with filters of its own. A [height, width, channels,
// multiplier] filter gives channels * multiplier channels. `padding` may be "SAME", "VALID",
// "EXPLICIT". `explicit_paddings` may be empty. `dilations` may be empty.
inline Tensor DepthwiseConv2dNative(const Operand& input, const Operand& filter, Ints strides,
    const std::string& padding, Ints explicit_paddings = {}, Ints dilations = {1, 1, 1, 1}) {
  const DType imposed_by_input = detail::CommonDType({input, filter});
  return detail::Run(UG_DepthwiseConv2dNative, input.As(imposed_by_input).get(),
      filter.As(imposed_by_input).get(), strides.data(), detail::Count(strides), padding.c_str(),
      explicit_paddings.data(), detail::Count(explicit_paddings),
      dilations.data(), detail::Count(dilations));
}

// The diagonal `offset` above the main one of two axes. It becomes the last axis.
inline Tensor Diagonal(const Tensor& x, int64_t offset = 0, int64_t axis1 = -2,
    int64_t axis2 = -1) {
  return detail::Run(UG_Diagonal, x.get(), offset, axis1, axis2);
}

// Square matrices with the last axis of x on the diagonal `offset` above the main one, and zeros
// elsewhere.
inline Tensor DiagonalMatrix(const Tensor& x, int64_t offset = 0) {
  return detail::Run(UG_DiagonalMatrix, x.get(), offset);
}

// The differences between neighbours along an axis, taken n times. For bools, whether they differ.
inline Tensor Diff(const Tensor& x, int64_t n = 1, int64_t axis = -1) {
  return detail::Run(UG_Diff, x.get(), n, axis);
}

// The derivative of Lgamma.
inline Tensor Digamma(const Tensor& x) {
  return detail::Run(UG_Digamma, x.get());
}

// x / y. Integers round towards zero, and dividing one by zero is an error.
inline Tensor Div(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_Div, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// x / y, but 0 wherever y is 0.
inline Tensor DivNoNan(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_DivNoNan, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// Zeroes each element with probability rate and scales the others by 1 / (1 - rate). A seed of two
// integers fixes the choice.
inline Tensor Dropout(const Tensor& x, const Tensor& seed, double rate) {
  return detail::Run(UG_Dropout, x.get(), seed.get(), rate);
}

// Output i stacks the slices of data whose element of partitions is i, in their order.
inline std::vector<Tensor> DynamicPartition(const Tensor& data, const Tensor& partitions,
    int64_t num_partitions) {
  return detail::RunForList(num_partitions, UG_DynamicPartition, data.get(), partitions.get(),
      num_partitions);
}

// The block of a given size at the indices in the vector start. A negative index counts from the
// end, and the block is moved to fit inside x.
inline Tensor DynamicSlice(const Tensor& x, const Tensor& start, Ints size) {
  return detail::Run(UG_DynamicSlice, x.get(), start.get(), size.data(), detail::Count(size));
}

// Takes some tensors of indices and then as many of data, and puts each row of data at its index.
// The last one for an index wins, and a row with none is zeros.
inline Tensor DynamicStitch(Span<Tensor> inputs) {
  return detail::Run(UG_DynamicStitch, detail::Handles(inputs).data(), detail::Count(inputs));
}

// x with update in place of the block that DynamicSlice would read.
inline Tensor DynamicUpdateSlice(const Operand& x, const Operand& update, const Tensor& start) {
  const DType imposed_by_x = detail::CommonDType({x, update});
  return detail::Run(UG_DynamicUpdateSlice, x.As(imposed_by_x).get(), update.As(imposed_by_x).get(),
      start.get());
}

// A contraction of one or two tensors in Einstein's notation, such as "...ij,jk->...ik". Labels
// that the output lacks are summed, a repeated label is a diagonal, and the axes under "..."
// broadcast.
inline Tensor Einsum(Span<Tensor> inputs, const std::string& equation) {
  return detail::Run(UG_Einsum, detail::Handles(inputs).data(), detail::Count(inputs),
      equation.c_str());
}

// exp(x) - 1 where x is negative, x elsewhere.
inline Tensor Elu(const Tensor& x) {
  return detail::Run(UG_Elu, x.get());
}

// A list with no elements. An `element_shape` has -1 for an unknown size, or is the scalar -1 for
// an unknown rank. `max_num_elements` is not enforced.
inline Tensor EmptyTensorList(const Tensor& element_shape, const Tensor& max_num_elements,
    DType element_dtype) {
  return detail::Run(UG_EmptyTensorList, element_shape.get(), max_num_elements.get(),
      static_cast<UG_DataType>(element_dtype));
}

// x == y. The shapes must broadcast.
inline Tensor Equal(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_Equal, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// The error function.
inline Tensor Erf(const Tensor& x) {
  return detail::Run(UG_Erf, x.get());
}

// 1 - erf(x), accurate for large x.
inline Tensor Erfc(const Tensor& x) {
  return detail::Run(UG_Erfc, x.get());
}

// The inverse of Erf.
inline Tensor Erfinv(const Tensor& x) {
  return detail::Run(UG_Erfinv, x.get());
}

// sqrt(sum(x^2)) over the given axes. Its slope is 0 where it is 0.
inline Tensor EuclideanNorm(const Tensor& x, Ints axes, bool keep_dims = false) {
  return detail::Run(UG_EuclideanNorm, x.get(), axes.data(), detail::Count(axes), keep_dims);
}

// The floor of the exact x / y, which goes with FloorMod. For 1 and 0.1 it is 9, where FloorDiv
// rounds the quotient first and gives 10.
inline Tensor ExactFloorDiv(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_ExactFloorDiv, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// e to the power x.
inline Tensor Exp(const Tensor& x) {
  return detail::Run(UG_Exp, x.get());
}

// Inserts an axis of size 1.
inline Tensor ExpandDims(const Tensor& input, int64_t axis) {
  return detail::Run(UG_ExpandDims, input.get(), axis);
}

// exp(x) - 1, accurate near 0.
inline Tensor Expm1(const Tensor& x) {
  return detail::Run(UG_Expm1, x.get());
}

// The discrete Fourier transform over the last axis.
inline Tensor FFT(const Tensor& input) {
  return detail::Run(UG_FFT, input.get());
}

// The discrete Fourier transform over the last two axes.
inline Tensor FFT2D(const Tensor& input) {
  return detail::Run(UG_FFT2D, input.get());
}

// The discrete Fourier transform over the last three axes.
inline Tensor FFT3D(const Tensor& input) {
  return detail::Run(UG_FFT3D, input.get());
}

// A tensor of the given shape with every element set to a scalar.
inline Tensor Fill(Ints shape, const Tensor& value) {
  return detail::Run(UG_Fill, shape.data(), detail::Count(shape), value.get());
}

// The largest whole number that is at most x.
inline Tensor Floor(const Tensor& x) {
  return detail::Run(UG_Floor, x.get());
}

// x / y, rounded down. Dividing an integer by zero is an error.
inline Tensor FloorDiv(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_FloorDiv, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// The remainder of FloorDiv, which has the sign of y.
inline Tensor FloorMod(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_FloorMod, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// Normalises each channel of x, by the batch's statistics in training and otherwise by mean and
// variance, then scales and shifts it. Also returns the updated running mean and variance, the two
// that were used, and a scalar 0. Returns y, batch_mean, batch_variance, reserve_space_1,
// reserve_space_2, reserve_space_3.
inline std::array<Tensor, 6> FusedBatchNormV3(const Tensor& x, const Operand& scale,
    const Operand& offset, const Operand& mean, const Operand& variance, double epsilon = 0.0001,
    double exponential_avg_factor = 1, bool is_training = true) {
  const DType imposed_by_scale = detail::CommonDType({scale, offset, mean, variance});
  return detail::RunForArray<6>(UG_FusedBatchNormV3, x.get(), scale.As(imposed_by_scale).get(),
      offset.As(imposed_by_scale).get(), mean.As(imposed_by_scale).get(),
      variance.As(imposed_by_scale).get(), epsilon, exponential_avg_factor, is_training);
}

// One step of a GRU on a batch of rows: [r, u] = sigmoid([x, h_prev] w_ru + b_ru), c = tanh([x, r
// h_prev] w_c + b_c), and h = u h_prev + (1 - u) c. Returns r, u, c, h.
inline std::array<Tensor, 4> GRUBlockCell(const Operand& x, const Operand& h_prev,
    const Operand& w_ru, const Operand& w_c, const Operand& b_ru, const Operand& b_c) {
  const DType imposed_by_x = detail::CommonDType({x, h_prev, w_ru, w_c, b_ru, b_c});
  return detail::RunForArray<4>(UG_GRUBlockCell, x.As(imposed_by_x).get(),
      h_prev.As(imposed_by_x).get(), w_ru.As(imposed_by_x).get(), w_c.As(imposed_by_x).get(),
      b_ru.As(imposed_by_x).get(), b_c.As(imposed_by_x).get());
}

// The slices of params that the vectors along the last axis of indices point at.
inline Tensor GatherNd(const Tensor& params, const Tensor& indices) {
  return detail::Run(UG_GatherNd, params.get(), indices.get());
}

// The slices of params at the indices along an axis. The first batch_dims axes of params and
// indices run together.
inline Tensor GatherV2(const Tensor& params, const Tensor& indices, int64_t axis,
    int64_t batch_dims = 0) {
  return detail::Run(UG_GatherV2, params.get(), indices.get(), axis, batch_dims);
}

// x times the standard normal distribution function at x, or with `approximate` times its usual
// approximation by tanh.
inline Tensor Gelu(const Tensor& x, bool approximate = false) {
  return detail::Run(UG_Gelu, x.get(), approximate);
}

// x > y.
inline Tensor Greater(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_Greater, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// x >= y.
inline Tensor GreaterEqual(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_GreaterEqual, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// sqrt(x^2 + y^2), without overflow or underflow. Its slopes at (0, 0) are 0.
inline Tensor Hypot(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_Hypot, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// The inverse of FFT.
inline Tensor IFFT(const Tensor& input) {
  return detail::Run(UG_IFFT, input.get());
}

// The inverse of FFT2D.
inline Tensor IFFT2D(const Tensor& input) {
  return detail::Run(UG_IFFT2D, input.get());
}

// The inverse of FFT3D.
inline Tensor IFFT3D(const Tensor& input) {
  return detail::Run(UG_IFFT3D, input.get());
}

// The inverse of RFFT, for signals of fft_length. The input is first cut or padded with zeros to
// the size of their spectrum.
inline Tensor IRFFT(const Tensor& input, Ints fft_length) {
  return detail::Run(UG_IRFFT, input.get(), fft_length.data(), detail::Count(fft_length));
}

// The inverse of RFFT2D, for signals of fft_length. The input is first cut or padded with zeros to
// the size of their spectrum.
inline Tensor IRFFT2D(const Tensor& input, Ints fft_length) {
  return detail::Run(UG_IRFFT2D, input.get(), fft_length.data(), detail::Count(fft_length));
}

// The inverse of RFFT3D, for signals of fft_length. The input is first cut or padded with zeros to
// the size of their spectrum.
inline Tensor IRFFT3D(const Tensor& input, Ints fft_length) {
  return detail::Run(UG_IRFFT3D, input.get(), fft_length.data(), detail::Count(fft_length));
}

// The same elements under a fresh identity.
inline Tensor Identity(const Tensor& input) {
  return detail::Run(UG_Identity, input.get());
}

// Identity of each of any number of tensors.
inline std::vector<Tensor> IdentityN(Span<Tensor> input) {
  return detail::RunForList(detail::Count(input), UG_IdentityN,
      detail::Handles(input).data(), detail::Count(input));
}

// The regularised lower incomplete gamma function: the probability that a gamma number of shape a
// is below x. NaN unless a > 0 and x >= 0.
inline Tensor Igamma(const Operand& a, const Operand& x) {
  const DType imposed_by_a = detail::CommonDType({a, x});
  return detail::Run(UG_Igamma, a.As(imposed_by_a).get(), x.As(imposed_by_a).get());
}

// 1 - Igamma(a, x), accurate where that is small.
inline Tensor Igammac(const Operand& a, const Operand& x) {
  const DType imposed_by_a = detail::CommonDType({a, x});
  return detail::Run(UG_Igammac, a.As(imposed_by_a).get(), x.As(imposed_by_a).get());
}

// The imaginary part.
inline Tensor Imag(const Tensor& input) {
  return detail::Run(UG_Imag, input.get());
}

// For each row, whether fewer than k predictions are above that of its target. It is false for a
// target that is no column, and for a row that is not finite.
inline Tensor InTopKV2(const Tensor& predictions, const Tensor& targets, int64_t k) {
  return detail::Run(UG_InTopKV2, predictions.get(), targets.get(), k);
}

// At x, the function that is linear between the points (xp[i], fp[i]) and constant beyond them. xp
// must ascend. At a point the slope is that to its right, if there is one.
inline Tensor Interp(const Operand& x, const Operand& xp, const Operand& fp) {
  const DType imposed_by_x = detail::CommonDType({x, xp, fp});
  return detail::Run(UG_Interp, x.As(imposed_by_x).get(), xp.As(imposed_by_x).get(),
      fp.As(imposed_by_x).get());
}

// x with every bit flipped.
inline Tensor Invert(const Tensor& x) {
  return detail::Run(UG_Invert, x.get());
}

// The permutation y with y[x[i]] = i.
inline Tensor InvertPermutation(const Tensor& x) {
  return detail::Run(UG_InvertPermutation, x.get());
}

// Whether x equals y, or |x - y| <= atol + rtol * |y| for a finite y.
inline Tensor IsClose(const Operand& x, const Operand& y, const Operand& rtol,
    const Operand& atol) {
  const DType imposed_by_x = detail::CommonDType({x, y, rtol, atol});
  return detail::Run(UG_IsClose, x.As(imposed_by_x).get(), y.As(imposed_by_x).get(),
      rtol.As(imposed_by_x).get(), atol.As(imposed_by_x).get());
}

// Whether x is neither infinite nor NaN.
inline Tensor IsFinite(const Tensor& x) {
  return detail::Run(UG_IsFinite, x.get());
}

// Whether x is infinite.
inline Tensor IsInf(const Tensor& x) {
  return detail::Run(UG_IsInf, x.get());
}

// Whether x is NaN.
inline Tensor IsNan(const Tensor& x) {
  return detail::Run(UG_IsNan, x.get());
}

// The Kronecker product: a block for each element of a, which holds b times that element. The
// tensor of lower rank gets axes of size 1 in front.
inline Tensor Kron(const Operand& a, const Operand& b) {
  const DType imposed_by_a = detail::CommonDType({a, b});
  return detail::Run(UG_Kron, a.As(imposed_by_a).get(), b.As(imposed_by_a).get());
}

// Half the sum of the squares of all elements.
inline Tensor L2Loss(const Tensor& t) {
  return detail::Run(UG_L2Loss, t.get());
}

// Local response normalisation of NHWC images: x / (bias + alpha * s)^beta, where s is the sum of
// the squares of the channels within depth_radius.
inline Tensor LRN(const Tensor& input, int64_t depth_radius = 5, double bias = 1, double alpha = 1,
    double beta = 0.5) {
  return detail::Run(UG_LRN, input.get(), depth_radius, bias, alpha, beta);
}

// One step of an LSTM on a batch of rows. [x, h_prev] w + b has the input, cell, forget and output
// gates side by side. The vectors wci, wcf and wco weigh the cell state for the gates if
// use_peephole is set, and a positive cell_clip bounds it. cs and h are the new state. Returns i,
// cs, f, o, ci, co, h.
inline std::array<Tensor, 7> LSTMBlockCell(const Operand& x, const Operand& cs_prev,
    const Operand& h_prev, const Operand& w, const Operand& wci, const Operand& wcf,
    const Operand& wco, const Operand& b, double forget_bias = 1, double cell_clip = 3,
    bool use_peephole = false) {
  const DType imposed_by_x = detail::CommonDType({x, cs_prev, h_prev, w, wci, wcf, wco, b});
  return detail::RunForArray<7>(UG_LSTMBlockCell, x.As(imposed_by_x).get(),
      cs_prev.As(imposed_by_x).get(), h_prev.As(imposed_by_x).get(), w.As(imposed_by_x).get(),
      wci.As(imposed_by_x).get(), wcf.As(imposed_by_x).get(), wco.As(imposed_by_x).get(),
      b.As(imposed_by_x).get(), forget_bias, cell_clip, use_peephole);
}

// (x - mean) / sqrt(variance + epsilon) * scale + offset, with the mean and the biased variance
// taken along the last axis.
inline Tensor LayerNorm(const Operand& x, const Operand& scale, const Operand& offset,
    double epsilon = 1e-05) {
  const DType imposed_by_x = detail::CommonDType({x, scale, offset});
  return detail::Run(UG_LayerNorm, x.As(imposed_by_x).get(), scale.As(imposed_by_x).get(),
      offset.As(imposed_by_x).get(), epsilon);
}

// x where it is positive, alpha * x elsewhere.
inline Tensor LeakyRelu(const Tensor& x, double alpha = 0.2) {
  return detail::Run(UG_LeakyRelu, x.get(), alpha);
}

// The shortest x that minimises |matrix * x - rhs|, that minimum squared for each column, and the
// int64 rank and the singular values of each [m,n] matrix. Those up to `rcond` times the largest
// count as 0. A negative `rcond` stands for max(m, n) * epsilon. The batch axes broadcast. Returns
// x, residuals, rank, s.
inline std::array<Tensor, 4> LeastSquares(const Operand& matrix, const Operand& rhs,
    double rcond = -1) {
  const DType imposed_by_matrix = detail::CommonDType({matrix, rhs});
  return detail::RunForArray<4>(UG_LeastSquares, matrix.As(imposed_by_matrix).get(),
      rhs.As(imposed_by_matrix).get(), rcond);
}

// x << y. The count y is clamped to [0, bits - 1].
inline Tensor LeftShift(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_LeftShift, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// x < y.
inline Tensor Less(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_Less, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// x <= y.
inline Tensor LessEqual(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_LessEqual, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// log |gamma(x)|.
inline Tensor Lgamma(const Tensor& x) {
  return detail::Run(UG_Lgamma, x.get());
}

// num evenly spaced values from start to stop, which broadcast, along a new first axis.
inline Tensor LinSpace(const Operand& start, const Operand& stop, int64_t num) {
  const DType imposed_by_start = detail::CommonDType({start, stop});
  return detail::Run(UG_LinSpace, start.As(imposed_by_start).get(), stop.As(imposed_by_start).get(),
      num);
}

// The elements of the vector x that are not in the vector y, and their positions. Returns out, idx.
inline std::array<Tensor, 2> ListDiff(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::RunForArray<2>(UG_ListDiff, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// The natural logarithm.
inline Tensor Log(const Tensor& x) {
  return detail::Run(UG_Log, x.get());
}

// The logarithm to base 10. It is exact at the powers of 10.
inline Tensor Log10(const Tensor& x) {
  return detail::Run(UG_Log10, x.get());
}

// log(1 + x), accurate near 0.
inline Tensor Log1p(const Tensor& x) {
  return detail::Run(UG_Log1p, x.get());
}

// The logarithm to base 2. It is exact at the powers of 2.
inline Tensor Log2(const Tensor& x) {
  return detail::Run(UG_Log2, x.get());
}

// log(exp(x) + exp(y)), without overflow. Where both are -inf it is -inf, with slope 0.
inline Tensor LogAddExp(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_LogAddExp, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// The sign of each determinant and the logarithm of its magnitude, which do not overflow. They are
// 0 and minus infinity for a singular matrix. Returns sign, log_abs_determinant.
inline std::array<Tensor, 2> LogMatrixDeterminant(const Tensor& input) {
  return detail::RunForArray<2>(UG_LogMatrixDeterminant, input.get());
}

// The logarithm of Ndtr, accurate in both tails.
inline Tensor LogNdtr(const Tensor& x) {
  return detail::Run(UG_LogNdtr, x.get());
}

// log(sigmoid(x)), without underflow.
inline Tensor LogSigmoid(const Tensor& x) {
  return detail::Run(UG_LogSigmoid, x.get());
}

// The logarithm of Softmax, without underflow.
inline Tensor LogSoftmax(const Tensor& logits) {
  return detail::Run(UG_LogSoftmax, logits.get());
}

// log(sum(exp(input))) over the given axes, without overflow. Where every term is -inf it is -inf,
// with slope 0.
inline Tensor LogSumExp(const Tensor& x, Ints axes, bool keep_dims = false) {
  return detail::Run(UG_LogSumExp, x.get(), axes.data(), detail::Count(axes), keep_dims);
}

// x and y.
inline Tensor LogicalAnd(const Tensor& x, const Tensor& y) {
  return detail::Run(UG_LogicalAnd, x.get(), y.get());
}

// Not x.
inline Tensor LogicalNot(const Tensor& x) {
  return detail::Run(UG_LogicalNot, x.get());
}

// x or y.
inline Tensor LogicalOr(const Tensor& x, const Tensor& y) {
  return detail::Run(UG_LogicalOr, x.get(), y.get());
}

// For each value, how many elements of an ascending vector are less. Both lie along the last axis,
// and the other axes run together. NaN is the largest. `out_type` may be int32, int64.
inline Tensor LowerBound(const Operand& sorted_inputs, const Operand& values,
    DType out_type = DType::kInt32) {
  const DType imposed_by_sorted_inputs = detail::CommonDType({sorted_inputs, values});
  return detail::Run(UG_LowerBound, sorted_inputs.As(imposed_by_sorted_inputs).get(),
      values.As(imposed_by_sorted_inputs).get(), static_cast<UG_DataType>(out_type));
}

// Gaussian elimination with partial pivoting, of matrices of any shape and rank. `lu` holds U, and
// below its diagonal L, whose own diagonal is ones. Row i of L * U is row p[i] of the input.
// `output_idx_type` may be int32, int64. Returns lu, p.
inline std::array<Tensor, 2> Lu(const Tensor& input, DType output_idx_type = DType::kInt32) {
  return detail::RunForArray<2>(UG_Lu, input.get(), static_cast<UG_DataType>(output_idx_type));
}

// Lu as three matrices whose product is the input: a permutation, a lower triangle with ones on its
// diagonal, and an upper triangle. Returns p, l, u.
inline std::array<Tensor, 3> LuFactors(const Tensor& input) {
  return detail::RunForArray<3>(UG_LuFactors, input.get());
}

// The product of two matrices, either of which may be transposed first.
inline Tensor MatMul(const Operand& a, const Operand& b, bool transpose_a = false,
    bool transpose_b = false) {
  const DType imposed_by_a = detail::CommonDType({a, b});
  return detail::Run(UG_MatMul, a.As(imposed_by_a).get(), b.As(imposed_by_a).get(), transpose_a,
      transpose_b);
}

// Zeroes each matrix outside num_lower diagonals below the main one and num_upper above it. A
// negative number keeps that whole triangle.
inline Tensor MatrixBandPart(const Tensor& input, int64_t num_lower, int64_t num_upper) {
  return detail::Run(UG_MatrixBandPart, input.get(), num_lower, num_upper);
}

// The determinant of each matrix. Its derivatives of every order hold at a singular one.
inline Tensor MatrixDeterminant(const Tensor& input) {
  return detail::Run(UG_MatrixDeterminant, input.get());
}

// I + A + A^2 / 2 + ... for each square matrix A.
inline Tensor MatrixExponential(const Tensor& input) {
  return detail::Run(UG_MatrixExponential, input.get());
}

// The inverse of each matrix, or with `adjoint` of its transpose. It is NaN for one that has a zero
// pivot.
inline Tensor MatrixInverse(const Tensor& input, bool adjoint = false) {
  return detail::Run(UG_MatrixInverse, input.get(), adjoint);
}

// Solves matrix * x = rhs, or with `adjoint` matrix' * x = rhs. The batch axes broadcast. A matrix
// that has a zero pivot makes all of its x NaN.
inline Tensor MatrixSolve(const Operand& matrix, const Operand& rhs, bool adjoint = false) {
  const DType imposed_by_matrix = detail::CommonDType({matrix, rhs});
  return detail::Run(UG_MatrixSolve, matrix.As(imposed_by_matrix).get(),
      rhs.As(imposed_by_matrix).get(), adjoint);
}

// The shortest x that minimises |matrix * x - rhs|^2 + l2_regularizer * |x|^2. As in TensorFlow,
// the scalar l2_regularizer counts only if `fast` is set.
inline Tensor MatrixSolveLs(const Operand& matrix, const Operand& rhs, const Tensor& l2_regularizer,
    bool fast = true) {
  const DType imposed_by_matrix = detail::CommonDType({matrix, rhs});
  return detail::Run(UG_MatrixSolveLs, matrix.As(imposed_by_matrix).get(),
      rhs.As(imposed_by_matrix).get(), l2_regularizer.get(), fast);
}

// The sum of Diagonal.
inline Tensor MatrixTrace(const Tensor& x, int64_t offset = 0, int64_t axis1 = -2,
    int64_t axis2 = -1) {
  return detail::Run(UG_MatrixTrace, x.get(), offset, axis1, axis2);
}

// Solves matrix * x = rhs, or with `adjoint` matrix' * x = rhs, and reads only the lower or upper
// triangle. The batch axes broadcast. A zero on a matrix's diagonal makes all of its x NaN.
inline Tensor MatrixTriangularSolve(const Operand& matrix, const Operand& rhs, bool lower = true,
    bool adjoint = false) {
  const DType imposed_by_matrix = detail::CommonDType({matrix, rhs});
  return detail::Run(UG_MatrixTriangularSolve, matrix.As(imposed_by_matrix).get(),
      rhs.As(imposed_by_matrix).get(), lower, adjoint);
}

// The maximum over the given axes. Ties share the gradient.
inline Tensor Max(const Tensor& x, Ints axes, bool keep_dims = false) {
  return detail::Run(UG_Max, x.get(), axes.data(), detail::Count(axes), keep_dims);
}

// The largest element of each window of [batch, height, width, channels] images. ksize and strides
// have an entry for each axis, and explicit_paddings a pair. `padding` may be "SAME", "VALID",
// "EXPLICIT". `explicit_paddings` may be empty.
inline Tensor MaxPool(const Tensor& input, Ints ksize, Ints strides, const std::string& padding,
    Ints explicit_paddings = {}) {
  return detail::Run(UG_MaxPool, input.get(), ksize.data(), detail::Count(ksize),
      strides.data(), detail::Count(strides), padding.c_str(),
      explicit_paddings.data(), detail::Count(explicit_paddings));
}

// Like MaxPool, for [batch, depth, height, width, channels] images. `padding` may be "SAME",
// "VALID".
inline Tensor MaxPool3D(const Tensor& input, Ints ksize, Ints strides, const std::string& padding) {
  return detail::Run(UG_MaxPool3D, input.get(), ksize.data(), detail::Count(ksize),
      strides.data(), detail::Count(strides), padding.c_str());
}

// The largest element of each window of [batch, sizes..., channels] images. ksize and strides have
// an entry for each of the 1 to 3 spatial axes, and explicit_paddings a pair. `padding` may be
// "SAME", "VALID", "EXPLICIT". `explicit_paddings` may be empty.
inline Tensor MaxPoolND(const Tensor& input, Ints ksize, Ints strides, const std::string& padding,
    Ints explicit_paddings = {}) {
  return detail::Run(UG_MaxPoolND, input.get(), ksize.data(), detail::Count(ksize),
      strides.data(), detail::Count(strides), padding.c_str(),
      explicit_paddings.data(), detail::Count(explicit_paddings));
}

// The larger of x and y, or NaN. At a tie x gets the gradient.
inline Tensor Maximum(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_Maximum, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// The mean over the given axes. Integers round towards zero. Over no elements it is NaN, or 0 for
// integers.
inline Tensor Mean(const Tensor& x, Ints axes, bool keep_dims = false) {
  return detail::Run(UG_Mean, x.get(), axes.data(), detail::Count(axes), keep_dims);
}

// The minimum over the given axes. Ties share the gradient.
inline Tensor Min(const Tensor& x, Ints axes, bool keep_dims = false) {
  return detail::Run(UG_Min, x.get(), axes.data(), detail::Count(axes), keep_dims);
}

// The smaller of x and y, or NaN. At a tie x gets the gradient.
inline Tensor Minimum(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_Minimum, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// Like Pad, with a mirror image of the input in place of zeros. With SYMMETRIC the image repeats
// the outermost element, and with REFLECT it does not. `mode` may be "REFLECT", "SYMMETRIC".
inline Tensor MirrorPad(const Tensor& input, Span<std::pair<int64_t, int64_t>> paddings,
    const std::string& mode) {
  return detail::Run(UG_MirrorPad, input.get(),
      detail::Unpair(paddings).data(), detail::Count(paddings), mode.c_str());
}

// x * y.
inline Tensor Mul(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_Mul, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// x * y, but 0 wherever y is 0, even if x is infinite or NaN.
inline Tensor MulNoNan(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_MulNoNan, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// x, with other values in place of NaN, infinity and minus infinity.
inline Tensor NanToNum(const Operand& x, const Operand& for_nan, const Operand& for_posinf,
    const Operand& for_neginf) {
  const DType imposed_by_x = detail::CommonDType({x, for_nan, for_posinf, for_neginf});
  return detail::Run(UG_NanToNum, x.As(imposed_by_x).get(), for_nan.As(imposed_by_x).get(),
      for_posinf.As(imposed_by_x).get(), for_neginf.As(imposed_by_x).get());
}

// The probability that a standard normal number is below x.
inline Tensor Ndtr(const Tensor& x) {
  return detail::Run(UG_Ndtr, x.get());
}

// The inverse of Ndtr: the quantile of a standard normal number.
inline Tensor Ndtri(const Tensor& x) {
  return detail::Run(UG_Ndtri, x.get());
}

// -x.
inline Tensor Neg(const Tensor& x) {
  return detail::Run(UG_Neg, x.get());
}

// The int32 positions of up to max_output_size boxes whose scores are above score_threshold, best
// first, and of equal ones the earlier. A box is left out if its intersection over union with a
// selected one is above iou_threshold. A row of boxes is two opposite corners, (y1, x1, y2, x2).
inline Tensor NonMaxSuppressionV3(const Operand& boxes, const Operand& scores,
    int64_t max_output_size, const Operand& iou_threshold, const Operand& score_threshold) {
  const DType imposed_by_boxes = detail::CommonDType({boxes, scores});
  const DType imposed_by_iou_threshold = detail::CommonDType({iou_threshold, score_threshold});
  return detail::Run(UG_NonMaxSuppressionV3, boxes.As(imposed_by_boxes).get(),
      scores.As(imposed_by_boxes).get(), max_output_size,
      iou_threshold.As(imposed_by_iou_threshold).get(),
      score_threshold.As(imposed_by_iou_threshold).get());
}

// NonMaxSuppressionV4 with the scores of the boxes selected. If soft_nms_sigma is positive,
// iou_threshold is not used, and selecting a box multiplies the score of each other by exp(-iou^2 /
// (2 soft_nms_sigma)). Returns selected_indices, selected_scores, valid_outputs.
inline std::array<Tensor, 3> NonMaxSuppressionV5(const Operand& boxes, const Operand& scores,
    int64_t max_output_size, const Operand& iou_threshold, const Operand& score_threshold,
    const Operand& soft_nms_sigma, bool pad_to_max_output_size = false) {
  const DType imposed_by_boxes = detail::CommonDType({boxes, scores, iou_threshold, score_threshold,
      soft_nms_sigma});
  return detail::RunForArray<3>(UG_NonMaxSuppressionV5, boxes.As(imposed_by_boxes).get(),
      scores.As(imposed_by_boxes).get(), max_output_size, iou_threshold.As(imposed_by_boxes).get(),
      score_threshold.As(imposed_by_boxes).get(), soft_nms_sigma.As(imposed_by_boxes).get(),
      pad_to_max_output_size);
}

// x != y. The shapes must broadcast.
inline Tensor NotEqual(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_NotEqual, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// Adds an axis of size depth that holds on_value at each index and off_value elsewhere. An index
// outside [0, depth) gives off_value throughout.
inline Tensor OneHot(const Tensor& indices, int64_t depth, const Operand& on_value,
    const Operand& off_value, int64_t axis = -1) {
  const DType imposed_by_on_value = detail::CommonDType({on_value, off_value});
  return detail::Run(UG_OneHot, indices.get(), depth, on_value.As(imposed_by_on_value).get(),
      off_value.As(imposed_by_on_value).get(), axis);
}

// Ones with the dtype and shape of x.
inline Tensor OnesLike(const Tensor& x) {
  return detail::Run(UG_OnesLike, x.get());
}

// sum(|x|^p)^(1/p) over the given axes, for a scalar p that is finite and not 0. Its slope is 0
// where it is 0.
inline Tensor PNorm(const Operand& x, const Operand& p, Ints axes, bool keep_dims = false) {
  const DType imposed_by_x = detail::CommonDType({x, p});
  return detail::Run(UG_PNorm, x.As(imposed_by_x).get(), p.As(imposed_by_x).get(),
      axes.data(), detail::Count(axes), keep_dims);
}

// x where it is positive, slope * x elsewhere.
inline Tensor PRelu(const Operand& x, const Operand& slope) {
  const DType imposed_by_x = detail::CommonDType({x, slope});
  return detail::Run(UG_PRelu, x.As(imposed_by_x).get(), slope.As(imposed_by_x).get());
}

// Stacks tensors of one shape along a new axis.
inline Tensor Pack(Span<Tensor> values, int64_t axis = 0) {
  return detail::Run(UG_Pack, detail::Handles(values).data(), detail::Count(values), axis);
}

// Adds paddings[i][0] zeros before each axis i and paddings[i][1] after it.
inline Tensor Pad(const Tensor& input, Span<std::pair<int64_t, int64_t>> paddings) {
  return detail::Run(UG_Pad, input.get(), detail::Unpair(paddings).data(), detail::Count(paddings));
}

// Adds paddings[2i] slices before each axis i and paddings[2i + 1] after it: copies of the
// outermost one (EDGE), of the whole axis (WRAP), or mirror images as in MirrorPad, however many
// are needed. `mode` may be "EDGE", "WRAP", "REFLECT", "SYMMETRIC".
inline Tensor PadEdges(const Tensor& x, Ints paddings, const std::string& mode) {
  return detail::Run(UG_PadEdges, x.get(), paddings.data(), detail::Count(paddings), mode.c_str());
}

// Like Pad, with a scalar in place of zero.
inline Tensor PadV2(const Operand& input, Span<std::pair<int64_t, int64_t>> paddings,
    const Operand& value) {
  const DType imposed_by_input = detail::CommonDType({input, value});
  return detail::Run(UG_PadV2, input.As(imposed_by_input).get(),
      detail::Unpair(paddings).data(), detail::Count(paddings), value.As(imposed_by_input).get());
}

// The a-th derivative of Digamma at x, for a whole number a.
inline Tensor Polygamma(const Operand& a, const Operand& x) {
  const DType imposed_by_a = detail::CommonDType({a, x});
  return detail::Run(UG_Polygamma, a.As(imposed_by_a).get(), x.As(imposed_by_a).get());
}

// x to the power y. A negative power of an integer is an error, and y has a zero gradient wherever
// x is not positive.
inline Tensor Pow(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_Pow, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// The product over the given axes. Its derivatives of every order hold at zeros.
inline Tensor Prod(const Tensor& x, Ints axes, bool keep_dims = false) {
  return detail::Run(UG_Prod, x.get(), axes.data(), detail::Count(axes), keep_dims);
}

// The Moore-Penrose inverse of each [m,n] matrix. Singular values up to `rcond` times the largest
// count as 0. A negative `rcond` stands for 10 * max(m, n) * epsilon.
inline Tensor PseudoInverse(const Tensor& input, double rcond = -1) {
  return detail::Run(UG_PseudoInverse, input.get(), rcond);
}

// Each [m,n] matrix as q * r, where q has orthonormal columns and r is upper triangular. q has
// min(m, n) columns, or with `full_matrices` m. Returns q, r.
inline std::array<Tensor, 2> Qr(const Tensor& input, bool full_matrices = false) {
  return detail::RunForArray<2>(UG_Qr, input.get(), full_matrices);
}

// FFT of real numbers, which are first cut or padded with zeros to fft_length. Of a last axis of
// length n it keeps the first n / 2 + 1 frequencies.
inline Tensor RFFT(const Tensor& input, Ints fft_length) {
  return detail::Run(UG_RFFT, input.get(), fft_length.data(), detail::Count(fft_length));
}

// FFT2D of real numbers, which are first cut or padded with zeros to fft_length. Of a last axis of
// length n it keeps the first n / 2 + 1 frequencies.
inline Tensor RFFT2D(const Tensor& input, Ints fft_length) {
  return detail::Run(UG_RFFT2D, input.get(), fft_length.data(), detail::Count(fft_length));
}

// FFT3D of real numbers, which are first cut or padded with zeros to fft_length. Of a last axis of
// length n it keeps the first n / 2 + 1 frequencies.
inline Tensor RFFT3D(const Tensor& input, Ints fft_length) {
  return detail::Run(UG_RFFT3D, input.get(), fft_length.data(), detail::Count(fft_length));
}

// The vector start, start + delta, ... that stops short of limit.
inline Tensor Range(const Operand& start, const Operand& limit, const Operand& delta) {
  const DType imposed_by_start = detail::CommonDType({start, limit, delta});
  return detail::Run(UG_Range, start.As(imposed_by_start).get(), limit.As(imposed_by_start).get(),
      delta.As(imposed_by_start).get());
}

// The number of axes of a tensor, as an int32.
inline Tensor Rank(const Tensor& input) {
  return detail::Run(UG_Rank, input.get());
}

// The real part.
inline Tensor Real(const Tensor& input) {
  return detail::Run(UG_Real, input.get());
}

// x / y.
inline Tensor RealDiv(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_RealDiv, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// 1 / x.
inline Tensor Reciprocal(const Tensor& x) {
  return detail::Run(UG_Reciprocal, x.get());
}

// max(x, 0). Its slope at 0 is 0.
inline Tensor Relu(const Tensor& x) {
  return detail::Run(UG_Relu, x.get());
}

// min(max(x, 0), 6). Its slope at 0 and at 6 is 0.
inline Tensor Relu6(const Tensor& x) {
  return detail::Run(UG_Relu6, x.get());
}

// Repeats slice i along an axis repeats[i] times. One number serves for all slices.
inline Tensor Repeat(const Tensor& x, Ints repeats, int64_t axis) {
  return detail::Run(UG_Repeat, x.get(), repeats.data(), detail::Count(repeats), axis);
}

// The same elements in another shape. One size may be -1, to take the rest.
inline Tensor Reshape(const Tensor& tensor, Ints shape) {
  return detail::Run(UG_Reshape, tensor.get(), shape.data(), detail::Count(shape));
}

// Resizes NHWC images to a height and a width by linear interpolation, in float32. Positions are
// matched at the top left corners of the pixels, at their centres (half_pixel_centers), or so that
// the outermost pixels coincide (align_corners).
inline Tensor ResizeBilinear(const Tensor& images, Ints size, bool align_corners = false,
    bool half_pixel_centers = false) {
  return detail::Run(UG_ResizeBilinear, images.get(), size.data(), detail::Count(size),
      align_corners, half_pixel_centers);
}

// Like ResizeBilinear, but each pixel is a copy of one, and the dtype stays.
inline Tensor ResizeNearestNeighbor(const Tensor& images, Ints size, bool align_corners = false,
    bool half_pixel_centers = false) {
  return detail::Run(UG_ResizeNearestNeighbor, images.get(), size.data(), detail::Count(size),
      align_corners, half_pixel_centers);
}

// For each i along batch_dim, reverses the first seq_lengths[i] elements along seq_dim.
inline Tensor ReverseSequence(const Tensor& input, const Tensor& seq_lengths, int64_t seq_dim,
    int64_t batch_dim = 0) {
  return detail::Run(UG_ReverseSequence, input.get(), seq_lengths.get(), seq_dim, batch_dim);
}

// Reverses the order of the elements along some axes.
inline Tensor ReverseV2(const Tensor& tensor, Ints axes) {
  return detail::Run(UG_ReverseV2, tensor.get(), axes.data(), detail::Count(axes));
}

// x >> y, which keeps the sign of x. The count y is clamped to [0, bits - 1].
inline Tensor RightShift(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_RightShift, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// Shifts the elements by shift[i] along axis[i]. What falls off one end comes round at the other.
inline Tensor Roll(const Tensor& input, Ints shift, Ints axis) {
  return detail::Run(UG_Roll, input.get(), shift.data(), detail::Count(shift),
      axis.data(), detail::Count(axis));
}

// The nearest whole number; halves go to the even one.
inline Tensor Round(const Tensor& x) {
  return detail::Run(UG_Round, x.get());
}

// Rounds to a number of decimals, which may be negative. Halves go to the even neighbour.
inline Tensor RoundDecimals(const Tensor& x, int64_t decimals) {
  return detail::Run(UG_RoundDecimals, x.get(), decimals);
}

// 1 / sqrt(x).
inline Tensor Rsqrt(const Tensor& x) {
  return detail::Run(UG_Rsqrt, x.get());
}

// Zeros of the given shape, plus updates in the slices that GatherNd would read.
inline Tensor ScatterNd(const Tensor& indices, const Tensor& updates, Ints shape) {
  return detail::Run(UG_ScatterNd, indices.get(), updates.get(),
      shape.data(), detail::Count(shape));
}

// The int64 positions at which the values would go into an ascending vector: to the left or the
// right of those that are equal. NaN is the largest. `side` may be "left", "right".
inline Tensor SearchSorted(const Operand& sorted, const Operand& values,
    const std::string& side = "left") {
  const DType imposed_by_sorted = detail::CommonDType({sorted, values});
  return detail::Run(UG_SearchSorted, sorted.As(imposed_by_sorted).get(),
      values.As(imposed_by_sorted).get(), side.c_str());
}

// As SegmentMean, for the maximum. Ties share the gradient.
inline Tensor SegmentMax(const Tensor& data, const Tensor& segment_ids) {
  return detail::Run(UG_SegmentMax, data.get(), segment_ids.get());
}

// Row i is the mean of the rows of data whose id is i, or zeros if there are none. The ids must be
// sorted.
inline Tensor SegmentMean(const Tensor& data, const Tensor& segment_ids) {
  return detail::Run(UG_SegmentMean, data.get(), segment_ids.get());
}

// As SegmentMean, for the minimum. Ties share the gradient.
inline Tensor SegmentMin(const Tensor& data, const Tensor& segment_ids) {
  return detail::Run(UG_SegmentMin, data.get(), segment_ids.get());
}

// As SegmentSum, for the product.
inline Tensor SegmentProd(const Tensor& data, const Tensor& segment_ids) {
  return detail::Run(UG_SegmentProd, data.get(), segment_ids.get());
}

// Row i is the sum of the rows of data whose id is i. The ids must be sorted.
inline Tensor SegmentSum(const Tensor& data, const Tensor& segment_ids) {
  return detail::Run(UG_SegmentSum, data.get(), segment_ids.get());
}

// t where the condition holds and e elsewhere; all broadcast.
inline Tensor SelectV2(const Tensor& condition, const Operand& t, const Operand& e) {
  const DType imposed_by_t = detail::CommonDType({t, e});
  return detail::Run(UG_SelectV2, condition.get(), t.As(imposed_by_t).get(),
      e.As(imposed_by_t).get());
}

// The ascending eigenvalues e of the symmetric matrix that has input's lower triangle, and its
// eigenvectors as the columns of v, each with its largest element positive. Without `compute_v`, v
// has no columns. Returns e, v.
inline std::array<Tensor, 2> SelfAdjointEigV2(const Tensor& input, bool compute_v = true) {
  return detail::RunForArray<2>(UG_SelfAdjointEigV2, input.get(), compute_v);
}

// Elu, with each side scaled so that it preserves unit variance.
inline Tensor Selu(const Tensor& x) {
  return detail::Run(UG_Selu, x.get());
}

// The sizes of a tensor, as a vector. `out_type` may be int32, int64.
inline Tensor Shape(const Tensor& input, DType out_type = DType::kInt32) {
  return detail::Run(UG_Shape, input.get(), static_cast<UG_DataType>(out_type));
}

// The sizes of several tensors, a vector for each. `out_type` may be int32, int64.
inline std::vector<Tensor> ShapeN(Span<Tensor> input, DType out_type = DType::kInt32) {
  return detail::RunForList(detail::Count(input), UG_ShapeN,
      detail::Handles(input).data(), detail::Count(input), static_cast<UG_DataType>(out_type));
}

// 1 / (1 + exp(-x)).
inline Tensor Sigmoid(const Tensor& x) {
  return detail::Run(UG_Sigmoid, x.get());
}

// The loss of each logit for a label from 0 to 1. An infinite logit on its label's side costs
// nothing.
inline Tensor SigmoidCrossEntropyWithLogits(const Operand& logits, const Operand& labels) {
  const DType imposed_by_logits = detail::CommonDType({logits, labels});
  return detail::Run(UG_SigmoidCrossEntropyWithLogits, logits.As(imposed_by_logits).get(),
      labels.As(imposed_by_logits).get());
}

// -1, 0 or 1 as x is negative, zero or positive.
inline Tensor Sign(const Tensor& x) {
  return detail::Run(UG_Sign, x.get());
}

// x * sigmoid(x).
inline Tensor Silu(const Tensor& x) {
  return detail::Run(UG_Silu, x.get());
}

// The sine.
inline Tensor Sin(const Tensor& x) {
  return detail::Run(UG_Sin, x.get());
}

// The hyperbolic sine.
inline Tensor Sinh(const Tensor& x) {
  return detail::Run(UG_Sinh, x.get());
}

// The number of elements of a tensor. `out_type` may be int32, int64.
inline Tensor Size(const Tensor& input, DType out_type = DType::kInt32) {
  return detail::Run(UG_Size, input.get(), static_cast<UG_DataType>(out_type));
}

// The block of the given size that starts at begin. A size of -1 takes the rest.
inline Tensor Slice(const Tensor& input, Ints begin, Ints size) {
  return detail::Run(UG_Slice, input.get(), begin.data(), detail::Count(begin),
      size.data(), detail::Count(size));
}

// exp(logits), scaled to sum to 1 along the last axis.
inline Tensor Softmax(const Tensor& logits) {
  return detail::Run(UG_Softmax, logits.get());
}

// For each row of [batch, classes] logits, the loss -sum(labels * LogSoftmax(logits)), to which a
// label of 0 adds nothing. The second output is Softmax(logits) - labels.
inline Tensor SoftmaxCrossEntropyWithLogits(const Operand& logits, const Operand& labels) {
  const DType imposed_by_logits = detail::CommonDType({logits, labels});
  return detail::Run(UG_SoftmaxCrossEntropyWithLogits, logits.As(imposed_by_logits).get(),
      labels.As(imposed_by_logits).get());
}

// log(1 + exp(x)), without overflow.
inline Tensor Softplus(const Tensor& x) {
  return detail::Run(UG_Softplus, x.get());
}

// x / (1 + |x|).
inline Tensor Softsign(const Tensor& x) {
  return detail::Run(UG_Softsign, x.get());
}

// The elements in ascending order along an axis, with NaN last.
inline Tensor Sort(const Tensor& x, int64_t axis = -1) {
  return detail::Run(UG_Sort, x.get(), axis);
}

// Pads the axes after the batch with zeros and cuts them into blocks. Each position within a block
// then becomes a batch of its own.
inline Tensor SpaceToBatchND(const Tensor& input, Ints block_shape,
    Span<std::pair<int64_t, int64_t>> paddings) {
  return detail::Run(UG_SpaceToBatchND, input.get(), block_shape.data(), detail::Count(block_shape),
      detail::Unpair(paddings).data(), detail::Count(paddings));
}

// Turns each square of block_size by block_size pixels into one pixel with all their channels.
// `data_format` may be "NHWC", "NCHW".
inline Tensor SpaceToDepth(const Tensor& input, int64_t block_size,
    const std::string& data_format = "NHWC") {
  return detail::Run(UG_SpaceToDepth, input.get(), block_size, data_format.c_str());
}

// For each row of [batch, classes] logits, the loss -LogSoftmax(logits)[label]; a label out of
// range is an error. The second output is the loss's gradient.
inline Tensor SparseSoftmaxCrossEntropyWithLogits(const Tensor& logits, const Tensor& labels) {
  return detail::Run(UG_SparseSoftmaxCrossEntropyWithLogits, logits.get(), labels.get());
}

// Cuts a tensor into num_split equal parts along an axis.
inline std::vector<Tensor> Split(const Tensor& value, int64_t axis, int64_t num_split) {
  return detail::RunForList(num_split, UG_Split, value.get(), axis, num_split);
}

// Cuts a tensor into num_split parts of the given sizes along an axis. One size may be -1, to take
// the rest.
inline std::vector<Tensor> SplitV(const Tensor& value, Ints sizes, int64_t axis,
    int64_t num_split) {
  return detail::RunForList(num_split, UG_SplitV, value.get(), sizes.data(), detail::Count(sizes),
      axis, num_split);
}

// The square root.
inline Tensor Sqrt(const Tensor& x) {
  return detail::Run(UG_Sqrt, x.get());
}

// x * x.
inline Tensor Square(const Tensor& x) {
  return detail::Run(UG_Square, x.get());
}

// (x - y)^2.
inline Tensor SquaredDifference(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_SquaredDifference, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// Removes the given axes of size 1, or all such axes if none is given. `axes` may be empty.
inline Tensor Squeeze(const Tensor& input, Ints axes = {}) {
  return detail::Run(UG_Squeeze, input.get(), axes.data(), detail::Count(axes));
}

// The square root of Variance, also where that is out of range. Its slope is 0 where it is 0.
inline Tensor StandardDeviation(const Tensor& x, Ints axes, bool keep_dims = false,
    double ddof = 0) {
  return detail::Run(UG_StandardDeviation, x.get(), axes.data(), detail::Count(axes), keep_dims,
      ddof);
}

// For each vector along the last axis of logits, num_samples int64 positions in it, drawn with the
// probabilities softmax(logits) and fixed by a seed of two integers. A vector that holds NaN, or
// nothing above -inf, is an error.
inline Tensor StatelessRandomCategorical(const Tensor& logits, const Tensor& seed,
    int64_t num_samples = 1) {
  return detail::Run(UG_StatelessRandomCategorical, logits.get(), seed.get(), num_samples);
}

// Gamma numbers of scale 1, fixed by a seed of two integers. The shape must end with that of alpha,
// and where alpha is not positive the number is NaN. Its gradient is that of the quantile at which
// it lies.
inline Tensor StatelessRandomGammaV2(Ints shape, const Tensor& seed, const Tensor& alpha) {
  return detail::Run(UG_StatelessRandomGammaV2, shape.data(), detail::Count(shape), seed.get(),
      alpha.get());
}

// int64 drawn evenly from [minval, maxval), fixed by a seed of two integers. The bounds broadcast
// to the shape. Where maxval is not above minval the result is minval.
inline Tensor StatelessRandomIntegers(Ints shape, const Tensor& seed, const Operand& minval,
    const Operand& maxval) {
  const DType imposed_by_minval = detail::CommonDType({minval, maxval});
  return detail::Run(UG_StatelessRandomIntegers, shape.data(), detail::Count(shape), seed.get(),
      minval.As(imposed_by_minval).get(), maxval.As(imposed_by_minval).get());
}

// Standard normal numbers, fixed by a seed of two integers. `dtype` may be float32, float64,
// float16, bfloat16.
inline Tensor StatelessRandomNormal(Ints shape, const Tensor& seed, DType dtype = DType::kFloat32) {
  return detail::Run(UG_StatelessRandomNormal, shape.data(), detail::Count(shape), seed.get(),
      static_cast<UG_DataType>(dtype));
}

// Poisson counts with the means lam, fixed by a seed of two integers. The shape must end with that
// of lam. A mean that is negative or not finite is an error. `dtype` may be float32, float64,
// int32, int64.
inline Tensor StatelessRandomPoisson(Ints shape, const Tensor& seed, const Tensor& lam,
    DType dtype = DType::kInt64) {
  return detail::Run(UG_StatelessRandomPoisson, shape.data(), detail::Count(shape), seed.get(),
      lam.get(), static_cast<UG_DataType>(dtype));
}

// Numbers drawn evenly from [0, 1), fixed by a seed of two integers. `dtype` may be float32,
// float64, float16, bfloat16.
inline Tensor StatelessRandomUniform(Ints shape, const Tensor& seed,
    DType dtype = DType::kFloat32) {
  return detail::Run(UG_StatelessRandomUniform, shape.data(), detail::Count(shape), seed.get(),
      static_cast<UG_DataType>(dtype));
}

// Standard normal numbers within (-2, 2), fixed by a seed of two integers. `dtype` may be float32,
// float64, float16, bfloat16.
inline Tensor StatelessTruncatedNormal(Ints shape, const Tensor& seed,
    DType dtype = DType::kFloat32) {
  return detail::Run(UG_StatelessTruncatedNormal, shape.data(), detail::Count(shape), seed.get(),
      static_cast<UG_DataType>(dtype));
}

// Identity that no gradient flows back through.
inline Tensor StopGradient(const Tensor& input) {
  return detail::Run(UG_StopGradient, input.get());
}

// NumPy's input[begin:end:stride, ...]. Bit i of a mask makes entry i open at its begin, open at
// its end, an ellipsis, a new axis or a single index.
inline Tensor StridedSlice(const Tensor& input, Ints begin, Ints end, Ints strides,
    int64_t begin_mask = 0, int64_t end_mask = 0, int64_t ellipsis_mask = 0,
    int64_t new_axis_mask = 0, int64_t shrink_axis_mask = 0) {
  return detail::Run(UG_StridedSlice, input.get(), begin.data(), detail::Count(begin),
      end.data(), detail::Count(end), strides.data(), detail::Count(strides), begin_mask, end_mask,
      ellipsis_mask, new_axis_mask, shrink_axis_mask);
}

// x - y.
inline Tensor Sub(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_Sub, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// The sum over the given axes; with no axes, the input itself.
inline Tensor Sum(const Tensor& x, Ints axes, bool keep_dims = false) {
  return detail::Run(UG_Sum, x.get(), axes.data(), detail::Count(axes), keep_dims);
}

// Each [m,n] matrix as u * diag(s) * v', with s descending and the largest element of each of its
// columns of v positive. u and v have min(m, n) orthonormal columns, with `full_matrices` m and n,
// and without `compute_uv` none. Returns s, u, v.
inline std::array<Tensor, 3> Svd(const Tensor& input, bool compute_uv = true,
    bool full_matrices = false) {
  return detail::RunForArray<3>(UG_Svd, input.get(), compute_uv, full_matrices);
}

// The tangent.
inline Tensor Tan(const Tensor& x) {
  return detail::Run(UG_Tan, x.get());
}

// The hyperbolic tangent.
inline Tensor Tanh(const Tensor& x) {
  return detail::Run(UG_Tanh, x.get());
}

// The one or more elements of a list joined along their first axis, and the length of each. An
// unset element i is zeros of `element_shape`, with leading_dims[i] rows. Returns tensor, lengths.
inline std::array<Tensor, 2> TensorListConcatV2(const Tensor& input_handle,
    const Tensor& element_shape, const Tensor& leading_dims, DType element_dtype) {
  return detail::RunForArray<2>(UG_TensorListConcatV2, input_handle.get(), element_shape.get(),
      leading_dims.get(), static_cast<UG_DataType>(element_dtype));
}

// The slices of a tensor along its first axis, as a list.
inline Tensor TensorListFromTensor(const Tensor& tensor, const Tensor& element_shape) {
  return detail::Run(UG_TensorListFromTensor, tensor.get(), element_shape.get());
}

// The elements at `indices` along a new first axis.
inline Tensor TensorListGather(const Tensor& input_handle, const Tensor& indices,
    const Tensor& element_shape, DType element_dtype) {
  return detail::Run(UG_TensorListGather, input_handle.get(), indices.get(), element_shape.get(),
      static_cast<UG_DataType>(element_dtype));
}

// Element `index` of the list.
inline Tensor TensorListGetItem(const Tensor& input_handle, const Tensor& index,
    const Tensor& element_shape, DType element_dtype) {
  return detail::Run(UG_TensorListGetItem, input_handle.get(), index.get(), element_shape.get(),
      static_cast<UG_DataType>(element_dtype));
}

// The number of elements in the list, as int32.
inline Tensor TensorListLength(const Tensor& input_handle) {
  return detail::Run(UG_TensorListLength, input_handle.get());
}

// The list without its last element, and that element. Returns output_handle, tensor.
inline std::array<Tensor, 2> TensorListPopBack(const Tensor& input_handle,
    const Tensor& element_shape, DType element_dtype) {
  return detail::RunForArray<2>(UG_TensorListPopBack, input_handle.get(), element_shape.get(),
      static_cast<UG_DataType>(element_dtype));
}

// The list with `tensor` added at the end.
inline Tensor TensorListPushBack(const Tensor& input_handle, const Tensor& tensor) {
  return detail::Run(UG_TensorListPushBack, input_handle.get(), tensor.get());
}

// A list of `num_elements` unset elements, which read as zeros.
inline Tensor TensorListReserve(const Tensor& element_shape, const Tensor& num_elements,
    DType element_dtype) {
  return detail::Run(UG_TensorListReserve, element_shape.get(), num_elements.get(),
      static_cast<UG_DataType>(element_dtype));
}

// The list cut to `size` elements, or filled up with unset ones.
inline Tensor TensorListResize(const Tensor& input_handle, const Tensor& size) {
  return detail::Run(UG_TensorListResize, input_handle.get(), size.get());
}

// The list with row i of `tensor` at indices[i].
inline Tensor TensorListScatterIntoExistingList(const Tensor& input_handle, const Tensor& tensor,
    const Tensor& indices) {
  return detail::Run(UG_TensorListScatterIntoExistingList, input_handle.get(), tensor.get(),
      indices.get());
}

// A list with row i of `tensor` at indices[i], and zeros elsewhere. If `num_elements` is -1, it
// ends at the largest index. `element_shape` is not enforced.
inline Tensor TensorListScatterV2(const Tensor& tensor, const Tensor& indices,
    const Tensor& element_shape, const Tensor& num_elements) {
  return detail::Run(UG_TensorListScatterV2, tensor.get(), indices.get(), element_shape.get(),
      num_elements.get());
}

// The list with element `index` replaced.
inline Tensor TensorListSetItem(const Tensor& input_handle, const Tensor& index,
    const Tensor& item) {
  return detail::Run(UG_TensorListSetItem, input_handle.get(), index.get(), item.get());
}

// A list of the pieces that `tensor` is cut into along its first axis, with the given lengths.
// `element_shape` is not enforced.
inline Tensor TensorListSplit(const Tensor& tensor, const Tensor& element_shape,
    const Tensor& lengths) {
  return detail::Run(UG_TensorListSplit, tensor.get(), element_shape.get(), lengths.get());
}

// The elements of the list along a new first axis. Unless it is -1, `num_elements` must be the
// length. `element_dtype` may be any but variant.
inline Tensor TensorListStack(const Tensor& input_handle, const Tensor& element_shape,
    DType element_dtype, int64_t num_elements = -1) {
  return detail::Run(UG_TensorListStack, input_handle.get(), element_shape.get(),
      static_cast<UG_DataType>(element_dtype), num_elements);
}

// A tensor plus updates in the slices that GatherNd would read. Repeats add up.
inline Tensor TensorScatterAdd(const Operand& tensor, const Tensor& indices,
    const Operand& updates) {
  const DType imposed_by_tensor = detail::CommonDType({tensor, updates});
  return detail::Run(UG_TensorScatterAdd, tensor.As(imposed_by_tensor).get(), indices.get(),
      updates.As(imposed_by_tensor).get());
}

// The maximum of a tensor and the updates, in the slices that GatherNd would read. Indices may
// repeat, and ties share the gradient.
inline Tensor TensorScatterMax(const Operand& tensor, const Tensor& indices,
    const Operand& updates) {
  const DType imposed_by_tensor = detail::CommonDType({tensor, updates});
  return detail::Run(UG_TensorScatterMax, tensor.As(imposed_by_tensor).get(), indices.get(),
      updates.As(imposed_by_tensor).get());
}

// As TensorScatterMax, for the minimum.
inline Tensor TensorScatterMin(const Operand& tensor, const Tensor& indices,
    const Operand& updates) {
  const DType imposed_by_tensor = detail::CommonDType({tensor, updates});
  return detail::Run(UG_TensorScatterMin, tensor.As(imposed_by_tensor).get(), indices.get(),
      updates.As(imposed_by_tensor).get());
}

// A tensor times updates in the slices that GatherNd would read. Indices may repeat, and the
// derivatives of every order hold at zeros.
inline Tensor TensorScatterMul(const Operand& tensor, const Tensor& indices,
    const Operand& updates) {
  const DType imposed_by_tensor = detail::CommonDType({tensor, updates});
  return detail::Run(UG_TensorScatterMul, tensor.As(imposed_by_tensor).get(), indices.get(),
      updates.As(imposed_by_tensor).get());
}

// A tensor less updates in the slices that GatherNd would read. Repeats add up.
inline Tensor TensorScatterSub(const Operand& tensor, const Tensor& indices,
    const Operand& updates) {
  const DType imposed_by_tensor = detail::CommonDType({tensor, updates});
  return detail::Run(UG_TensorScatterSub, tensor.As(imposed_by_tensor).get(), indices.get(),
      updates.As(imposed_by_tensor).get());
}

// A tensor with updates in place of the slices that GatherNd would read. Where an index repeats,
// the last update wins.
inline Tensor TensorScatterUpdate(const Operand& tensor, const Tensor& indices,
    const Operand& updates) {
  const DType imposed_by_tensor = detail::CommonDType({tensor, updates});
  return detail::Run(UG_TensorScatterUpdate, tensor.As(imposed_by_tensor).get(), indices.get(),
      updates.As(imposed_by_tensor).get());
}

// The input with the part that StridedSlice selects replaced by value, which is broadcast.
inline Tensor TensorStridedSliceUpdate(const Operand& input, Ints begin, Ints end, Ints strides,
    const Operand& value, int64_t begin_mask = 0, int64_t end_mask = 0, int64_t ellipsis_mask = 0,
    int64_t new_axis_mask = 0, int64_t shrink_axis_mask = 0) {
  const DType imposed_by_input = detail::CommonDType({input, value});
  return detail::Run(UG_TensorStridedSliceUpdate, input.As(imposed_by_input).get(),
      begin.data(), detail::Count(begin), end.data(), detail::Count(end),
      strides.data(), detail::Count(strides), value.As(imposed_by_input).get(), begin_mask,
      end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask);
}

// Sums products over axis axes_a[i] of a and axis axes_b[i] of b, for every i. The result has the
// other axes of a, and then those of b.
inline Tensor Tensordot(const Operand& a, const Operand& b, Ints axes_a, Ints axes_b) {
  const DType imposed_by_a = detail::CommonDType({a, b});
  return detail::Run(UG_Tensordot, a.As(imposed_by_a).get(), b.As(imposed_by_a).get(),
      axes_a.data(), detail::Count(axes_a), axes_b.data(), detail::Count(axes_b));
}

// Repeats a whole tensor multiples[i] times along each axis i.
inline Tensor Tile(const Tensor& input, Ints multiples) {
  return detail::Run(UG_Tile, input.get(), multiples.data(), detail::Count(multiples));
}

// The k largest elements along the last axis, largest first, and their indices. Of equal elements
// the earlier comes first, and NaN counts as the largest. Returns values, indices.
inline std::array<Tensor, 2> TopKV2(const Tensor& input, int64_t k) {
  return detail::RunForArray<2>(UG_TopKV2, input.get(), k);
}

// Permutes the axes: axis i of the result is axis perm[i] of x.
inline Tensor Transpose(const Tensor& x, Ints perm) {
  return detail::Run(UG_Transpose, x.get(), perm.data(), detail::Count(perm));
}

// Zeroes each matrix above the diagonal `offset` above the main one.
inline Tensor Tril(const Tensor& x, int64_t offset = 0) {
  return detail::Run(UG_Tril, x.get(), offset);
}

// Zeroes each matrix below the diagonal `offset` above the main one.
inline Tensor Triu(const Tensor& x, int64_t offset = 0) {
  return detail::Run(UG_Triu, x.get(), offset);
}

// The nearest whole number towards zero.
inline Tensor Trunc(const Tensor& x) {
  return detail::Run(UG_Trunc, x.get());
}

// x / y, rounded towards zero. Dividing an integer by zero is an error.
inline Tensor TruncateDiv(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_TruncateDiv, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// The remainder of TruncateDiv, which has the sign of x.
inline Tensor TruncateMod(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_TruncateMod, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// Unique, with how often each element appears. `out_idx` may be int32, int64. Returns y, idx,
// count.
inline std::array<Tensor, 3> UniqueWithCounts(const Tensor& x, DType out_idx = DType::kInt32) {
  return detail::RunForArray<3>(UG_UniqueWithCounts, x.get(), static_cast<UG_DataType>(out_idx));
}

// The num slices of a tensor along an axis, each without that axis.
inline std::vector<Tensor> Unpack(const Tensor& value, int64_t num, int64_t axis = 0) {
  return detail::RunForList(num, UG_Unpack, value.get(), num, axis);
}

// As UnsortedSegmentSum, for the maximum. Ties share the gradient. An empty segment has the lowest
// finite number of the dtype that the op computes in.
inline Tensor UnsortedSegmentMax(const Tensor& data, const Tensor& segment_ids,
    int64_t num_segments) {
  return detail::Run(UG_UnsortedSegmentMax, data.get(), segment_ids.get(), num_segments);
}

// As UnsortedSegmentSum, for the mean. An empty segment has zeros.
inline Tensor UnsortedSegmentMean(const Tensor& data, const Tensor& segment_ids,
    int64_t num_segments) {
  return detail::Run(UG_UnsortedSegmentMean, data.get(), segment_ids.get(), num_segments);
}

// As UnsortedSegmentSum, for the minimum. Ties share the gradient. An empty segment has the largest
// finite number of the dtype that the op computes in.
inline Tensor UnsortedSegmentMin(const Tensor& data, const Tensor& segment_ids,
    int64_t num_segments) {
  return detail::Run(UG_UnsortedSegmentMin, data.get(), segment_ids.get(), num_segments);
}

// As UnsortedSegmentSum, for the product. Its derivatives of every order hold at zeros.
inline Tensor UnsortedSegmentProd(const Tensor& data, const Tensor& segment_ids,
    int64_t num_segments) {
  return detail::Run(UG_UnsortedSegmentProd, data.get(), segment_ids.get(), num_segments);
}

// Sums the slices of data that have the same segment id. A negative id drops its slice.
inline Tensor UnsortedSegmentSum(const Tensor& data, const Tensor& segment_ids,
    int64_t num_segments) {
  return detail::Run(UG_UnsortedSegmentSum, data.get(), segment_ids.get(), num_segments);
}

// As LowerBound, but equal elements count too. `out_type` may be int32, int64.
inline Tensor UpperBound(const Operand& sorted_inputs, const Operand& values,
    DType out_type = DType::kInt32) {
  const DType imposed_by_sorted_inputs = detail::CommonDType({sorted_inputs, values});
  return detail::Run(UG_UpperBound, sorted_inputs.As(imposed_by_sorted_inputs).get(),
      values.As(imposed_by_sorted_inputs).get(), static_cast<UG_DataType>(out_type));
}

// The sum of the squared deviations from the mean over the given axes, divided by their number less
// ddof.
inline Tensor Variance(const Tensor& x, Ints axes, bool keep_dims = false, double ddof = 0) {
  return detail::Run(UG_Variance, x.get(), axes.data(), detail::Count(axes), keep_dims, ddof);
}

// The positions of the elements that are not zero, in order, as the rows of an int64 matrix.
inline Tensor Where(const Tensor& input) {
  return detail::Run(UG_Where, input.get());
}

// x / y, but 0 wherever x is 0.
inline Tensor Xdivy(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_Xdivy, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// x * log(1 + y), but 0 wherever x is 0.
inline Tensor Xlog1py(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_Xlog1py, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// x * log(y), but 0 wherever x is 0.
inline Tensor Xlogy(const Operand& x, const Operand& y) {
  const DType imposed_by_x = detail::CommonDType({x, y});
  return detail::Run(UG_Xlogy, x.As(imposed_by_x).get(), y.As(imposed_by_x).get());
}

// Zeros with the dtype and shape of x.
inline Tensor ZerosLike(const Tensor& x) {
  return detail::Run(UG_ZerosLike, x.get());
}

}  // namespace unigrad

#endif  // UNIGRAD_CPP_OPS_H_
