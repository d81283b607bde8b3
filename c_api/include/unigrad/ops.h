/* A typed wrapper for each built-in op, in the order of their names. Semantics are those of
 * tf.raw_ops; docs/ops.md lists dtypes and attributes, and UG_Execute can set those that a wrapper
 * leaves at their defaults.
 *
 * Arguments are borrowed. The context's scope owns the results, or else the caller. A wrapper may
 * be called from any thread that may use its context. An array comes with its count, and may be
 * NULL if that is 0. For an attribute with a default, a NULL string or an empty array means that
 * default.
 *
 * Generated from the op registry by `make generate`. Do not edit. */

/* clang-format off */

#ifndef UNIGRAD_OPS_H_
#define UNIGRAD_OPS_H_

#include "unigrad/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* |x|. Its slope at 0 is 0. */
UG_Tensor* UG_Abs(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* The inverse cosine. */
UG_Tensor* UG_Acos(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* The inverse hyperbolic cosine. */
UG_Tensor* UG_Acosh(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* The sum of one or more tensors of the same shape, or of tensor lists. */
UG_Tensor* UG_AddN(UG_Context* ctx, UG_Tensor* const* inputs, int32_t num_inputs,
                   UG_Status* status);

/* x + y. */
UG_Tensor* UG_AddV2(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* Whether every element along the given axes is true. `x` is the op's `input`. `axes` is the op's
 * `reduction_indices`. */
UG_Tensor* UG_All(UG_Context* ctx, UG_Tensor* x, const int64_t* axes, int32_t num_axes,
                  int32_t keep_dims, UG_Status* status);

/* The argument, in [-pi, pi]. */
UG_Tensor* UG_Angle(UG_Context* ctx, UG_Tensor* input, UG_Status* status);

/* Whether some element along the given axes is true. `x` is the op's `input`. `axes` is the op's
 * `reduction_indices`. */
UG_Tensor* UG_Any(UG_Context* ctx, UG_Tensor* x, const int64_t* axes, int32_t num_axes,
                  int32_t keep_dims, UG_Status* status);

/* |x - y| <= tolerance, for tensors of one shape. `tolerance` has the default 1e-05. */
UG_Tensor* UG_ApproximateEqual(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, double tolerance,
                               UG_Status* status);

/* The position of the first maximum, or NaN, along an axis. `x` is the op's `input`. `axis` is the
 * op's `dimension`. `output_type` may be int32, int64 and has the default int64. */
UG_Tensor* UG_ArgMax(UG_Context* ctx, UG_Tensor* x, int64_t axis, UG_DataType output_type,
                     UG_Status* status);

/* The position of the first minimum, or NaN, along an axis. `x` is the op's `input`. `axis` is the
 * op's `dimension`. `output_type` may be int32, int64 and has the default int64. */
UG_Tensor* UG_ArgMin(UG_Context* ctx, UG_Tensor* x, int64_t axis, UG_DataType output_type,
                     UG_Status* status);

/* The int64 positions from which Sort takes its elements. Equal elements keep their order. `axis`
 * has the default -1. */
UG_Tensor* UG_ArgSort(UG_Context* ctx, UG_Tensor* x, int64_t axis, UG_Status* status);

/* The inverse sine. */
UG_Tensor* UG_Asin(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* The inverse hyperbolic sine. */
UG_Tensor* UG_Asinh(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* The inverse tangent. */
UG_Tensor* UG_Atan(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* The angle of the point (x, y), in [-pi, pi]. */
UG_Tensor* UG_Atan2(UG_Context* ctx, UG_Tensor* y, UG_Tensor* x, UG_Status* status);

/* The inverse hyperbolic tangent. */
UG_Tensor* UG_Atanh(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* The mean of each window of [batch, height, width, channels] images, in which padding does not
 * count. ksize and strides have an entry for each axis. `padding` may be "SAME", "VALID". */
UG_Tensor* UG_AvgPool(UG_Context* ctx, UG_Tensor* value, const int64_t* ksize, int32_t num_ksize,
                      const int64_t* strides, int32_t num_strides, const char* padding,
                      UG_Status* status);

/* Like AvgPool, for [batch, depth, height, width, channels] images. `padding` may be "SAME",
 * "VALID". */
UG_Tensor* UG_AvgPool3D(UG_Context* ctx, UG_Tensor* input, const int64_t* ksize, int32_t num_ksize,
                        const int64_t* strides, int32_t num_strides, const char* padding,
                        UG_Status* status);

/* The mean of each window, in which padding does not count. The attributes are those of MaxPoolND.
 * `padding` may be "SAME", "VALID", "EXPLICIT". `explicit_paddings` has the default []. */
UG_Tensor* UG_AvgPoolND(UG_Context* ctx, UG_Tensor* input, const int64_t* ksize, int32_t num_ksize,
                        const int64_t* strides, int32_t num_strides, const char* padding,
                        const int64_t* explicit_paddings, int32_t num_explicit_paddings,
                        UG_Status* status);

/* Matrix products over the last two axes; the axes before them broadcast. `adj_x` and `adj_y`
 * transpose the matrices first, and conjugate complex ones. */
UG_Tensor* UG_BatchMatMulV2(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, int32_t adj_x,
                            int32_t adj_y, UG_Status* status);

/* Undoes SpaceToBatchND, and takes crops off where that adds paddings. `crops` holds `num_crops`
 * pairs. */
UG_Tensor* UG_BatchToSpaceND(UG_Context* ctx, UG_Tensor* input, const int64_t* block_shape,
                             int32_t num_block_shape, const int64_t* crops, int32_t num_crops,
                             UG_Status* status);

/* The modified Bessel function of the first kind and order 0. */
UG_Tensor* UG_BesselI0(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* exp(-|x|) * BesselI0(x). Its slope at 0 is 0. */
UG_Tensor* UG_BesselI0e(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* The modified Bessel function of the first kind and order 1. */
UG_Tensor* UG_BesselI1(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* exp(-|x|) * BesselI1(x). */
UG_Tensor* UG_BesselI1e(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* The regularised incomplete beta function: the probability that a beta number of shapes a and b is
 * below x. NaN unless a > 0, b > 0 and x is in [0, 1]. Its derivatives by a and b are NaN. */
UG_Tensor* UG_Betainc(UG_Context* ctx, UG_Tensor* a, UG_Tensor* b, UG_Tensor* x, UG_Status* status);

/* Adds a vector along the last axis (NHWC) or along the second (NCHW). `data_format` may be "NHWC",
 * "NCHW" and has the default "NHWC". */
UG_Tensor* UG_BiasAdd(UG_Context* ctx, UG_Tensor* value, UG_Tensor* bias, const char* data_format,
                      UG_Status* status);

/* The bits that are set in both x and y. */
UG_Tensor* UG_BitwiseAnd(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* The bits that are set in x or y. */
UG_Tensor* UG_BitwiseOr(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* The bits in which x and y differ. */
UG_Tensor* UG_BitwiseXor(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* BlockLSTM with no forget_bias, and the gates in the order input, forget, cell, output.
 * `cell_clip` has the default 0. `outputs` gets 7 tensors: i, cs, f, o, ci, co, h. */
UG_Code UG_BlockLSTMV2(UG_Context* ctx, int64_t seq_len_max, UG_Tensor* x, UG_Tensor* cs_prev,
                       UG_Tensor* h_prev, UG_Tensor* w, UG_Tensor* wci, UG_Tensor* wcf,
                       UG_Tensor* wco, UG_Tensor* b, double cell_clip, int32_t use_peephole,
                       UG_Tensor** outputs, UG_Status* status);

/* The shape that two shapes broadcast to. */
UG_Tensor* UG_BroadcastArgs(UG_Context* ctx, UG_Tensor* s0, UG_Tensor* s1, UG_Status* status);

/* Repeats a tensor along new leading axes and along axes of size 1. */
UG_Tensor* UG_BroadcastTo(UG_Context* ctx, UG_Tensor* input, const int64_t* shape,
                          int32_t num_shape, UG_Status* status);

/* Converts to DstT. A float becomes an integer by rounding towards zero and saturating, and NaN
 * becomes 0. A complex number becomes a real one by dropping its imaginary part. Gradients flow
 * only between floats and complex numbers. `dtype` is the op's `DstT` and may be any but variant.
 * */
UG_Tensor* UG_Cast(UG_Context* ctx, UG_Tensor* x, UG_DataType dtype, UG_Status* status);

/* The smallest whole number that is at least x. */
UG_Tensor* UG_Ceil(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* The lower triangular L for which L * L' is the symmetric matrix that has input's lower triangle.
 * If that is not positive definite, all of L's triangle is NaN. */
UG_Tensor* UG_Cholesky(UG_Context* ctx, UG_Tensor* input, UG_Status* status);

/* Limits t to a range. Each bound is a scalar or has the shape of t. */
UG_Tensor* UG_ClipByValue(UG_Context* ctx, UG_Tensor* t, UG_Tensor* clip_value_min,
                          UG_Tensor* clip_value_max, UG_Status* status);

/* NonMaxSuppressionV3 for each image and class of [images, n, classes] scores and [images, n, 1 or
 * classes, 4] boxes, and then the best max_total_size of each image, followed by zeros. With
 * pad_per_class there is room for no more than the classes can give, and with clip_boxes the
 * corners are clipped to [0, 1]. `outputs` gets 4 tensors: nmsed_boxes, nmsed_scores,
 * nmsed_classes, valid_detections. */
UG_Code UG_CombinedNonMaxSuppression(UG_Context* ctx, UG_Tensor* boxes, UG_Tensor* scores,
                                     int64_t max_output_size_per_class, int64_t max_total_size,
                                     UG_Tensor* iou_threshold, UG_Tensor* score_threshold,
                                     int32_t pad_per_class, int32_t clip_boxes, UG_Tensor** outputs,
                                     UG_Status* status);

/* real + imag * i. The two broadcast. */
UG_Tensor* UG_Complex(UG_Context* ctx, UG_Tensor* real, UG_Tensor* imag, UG_Status* status);

/* |x|, which overflows only if the result does. Its slope at 0 is 0. */
UG_Tensor* UG_ComplexAbs(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* Joins tensors end to end along an axis. */
UG_Tensor* UG_ConcatV2(UG_Context* ctx, UG_Tensor* const* values, int32_t num_values, int64_t axis,
                       UG_Status* status);

/* The complex conjugate. */
UG_Tensor* UG_Conj(UG_Context* ctx, UG_Tensor* input, UG_Status* status);

/* Einsum as NumPy has it. Any number of tensors are multiplied from left to right, and an axis of
 * size 1 broadcasts against its label's size in the others. Without "->" the output has the labels
 * that occur once, in alphabetical order. */
UG_Tensor* UG_Contract(UG_Context* ctx, UG_Tensor* const* inputs, int32_t num_inputs,
                       const char* equation, UG_Status* status);

/* Correlates [batch, height, width, channels] images with a [height, width, in, out] filter, in
 * groups if channels is a multiple of in. Strides and dilations have an entry for each axis of the
 * images, and explicit_paddings a pair. `padding` may be "SAME", "VALID", "EXPLICIT".
 * `explicit_paddings` has the default []. `dilations` has the default [1,1,1,1]. */
UG_Tensor* UG_Conv2D(UG_Context* ctx, UG_Tensor* input, UG_Tensor* filter, const int64_t* strides,
                     int32_t num_strides, const char* padding, const int64_t* explicit_paddings,
                     int32_t num_explicit_paddings, const int64_t* dilations, int32_t num_dilations,
                     UG_Status* status);

/* Conv2D's gradient for images of shape input_sizes: the transposed convolution. `padding` may be
 * "SAME", "VALID", "EXPLICIT". `explicit_paddings` has the default []. `dilations` has the default
 * [1,1,1,1]. */
UG_Tensor* UG_Conv2DBackpropInput(UG_Context* ctx, const int64_t* input_sizes,
                                  int32_t num_input_sizes, UG_Tensor* filter,
                                  UG_Tensor* out_backprop, const int64_t* strides,
                                  int32_t num_strides, const char* padding,
                                  const int64_t* explicit_paddings, int32_t num_explicit_paddings,
                                  const int64_t* dilations, int32_t num_dilations,
                                  UG_Status* status);

/* Like Conv2D, for [batch, depth, height, width, channels] images. `padding` may be "SAME",
 * "VALID". `dilations` has the default [1,1,1,1,1]. */
UG_Tensor* UG_Conv3D(UG_Context* ctx, UG_Tensor* input, UG_Tensor* filter, const int64_t* strides,
                     int32_t num_strides, const char* padding, const int64_t* dilations,
                     int32_t num_dilations, UG_Status* status);

/* Conv3D's gradient for images of shape input_sizes: the transposed convolution. `padding` may be
 * "SAME", "VALID". `dilations` has the default [1,1,1,1,1]. */
UG_Tensor* UG_Conv3DBackpropInputV2(UG_Context* ctx, const int64_t* input_sizes,
                                    int32_t num_input_sizes, UG_Tensor* filter,
                                    UG_Tensor* out_backprop, const int64_t* strides,
                                    int32_t num_strides, const char* padding,
                                    const int64_t* dilations, int32_t num_dilations,
                                    UG_Status* status);

/* Correlates [batch, sizes..., channels] images with a [taps..., in, out] filter, in groups if
 * channels is a multiple of in. Strides and dilations have an entry for each of the 1 to 3 spatial
 * axes, and explicit_paddings a pair. Without dilations the taps are adjacent. `padding` may be
 * "SAME", "VALID", "EXPLICIT". `explicit_paddings` has the default []. `dilations` has the default
 * []. */
UG_Tensor* UG_ConvND(UG_Context* ctx, UG_Tensor* input, UG_Tensor* filter, const int64_t* strides,
                     int32_t num_strides, const char* padding, const int64_t* explicit_paddings,
                     int32_t num_explicit_paddings, const int64_t* dilations, int32_t num_dilations,
                     UG_Status* status);

/* The transpose of ConvND with the same attributes and filter, which here is [taps..., out /
 * groups, in]. A size becomes size * stride if padding is SAME, and otherwise the least that ConvND
 * takes to it, plus that axis's output_padding. `padding` may be "SAME", "VALID", "EXPLICIT".
 * `explicit_paddings` has the default []. `dilations` has the default []. `output_padding` has the
 * default []. `groups` has the default 1. */
UG_Tensor* UG_ConvTransposeND(UG_Context* ctx, UG_Tensor* input, UG_Tensor* filter,
                              const int64_t* strides, int32_t num_strides, const char* padding,
                              const int64_t* explicit_paddings, int32_t num_explicit_paddings,
                              const int64_t* dilations, int32_t num_dilations,
                              const int64_t* output_padding, int32_t num_output_padding,
                              int64_t groups, UG_Status* status);

/* The convolution of two vectors: element k is the sum of a[i] * v[k - i]. Mode "same" keeps as
 * many from the middle as the longer vector has, and "valid" those where the shorter lies wholly
 * inside it. `mode` may be "full", "same", "valid" and has the default "full". */
UG_Tensor* UG_Convolve(UG_Context* ctx, UG_Tensor* a, UG_Tensor* v, const char* mode,
                       UG_Status* status);

/* The cosine. */
UG_Tensor* UG_Cos(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* The hyperbolic cosine. */
UG_Tensor* UG_Cosh(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* For each box (y1, x1, y2, x2), a grid of crop_size samples from corner to corner of the NHWC
 * image that box_ind names. 0 and 1 are the centres of the outermost pixels, and beyond them is
 * extrapolation_value. The result is float32, unless image and boxes are both float64. `method` may
 * be "bilinear", "nearest" and has the default "bilinear". `extrapolation_value` has the default 0.
 * */
UG_Tensor* UG_CropAndResize(UG_Context* ctx, UG_Tensor* image, UG_Tensor* boxes, UG_Tensor* box_ind,
                            const int64_t* crop_size, int32_t num_crop_size, const char* method,
                            double extrapolation_value, UG_Status* status);

/* The cross products of vectors along the last axis. The other axes broadcast. */
UG_Tensor* UG_Cross(UG_Context* ctx, UG_Tensor* a, UG_Tensor* b, UG_Status* status);

/* Running products along an axis, with the options of Cumsum. Its derivatives of every order hold
 * at zeros. */
UG_Tensor* UG_Cumprod(UG_Context* ctx, UG_Tensor* x, int64_t axis, int32_t exclusive,
                      int32_t reverse, UG_Status* status);

/* Running sums along an axis. With `exclusive` each leaves out its own element, and with `reverse`
 * they start from the end. */
UG_Tensor* UG_Cumsum(UG_Context* ctx, UG_Tensor* x, int64_t axis, int32_t exclusive,
                     int32_t reverse, UG_Status* status);

/* Undoes SpaceToDepth. `data_format` may be "NHWC", "NCHW" and has the default "NHWC". */
UG_Tensor* UG_DepthToSpace(UG_Context* ctx, UG_Tensor* input, int64_t block_size,
                           const char* data_format, UG_Status* status);

/* Like Conv2D, but correlates each channel with filters of its own. A [height, width, channels,
 * multiplier] filter gives channels * multiplier channels. `padding` may be "SAME", "VALID",
 * "EXPLICIT". `explicit_paddings` has the default []. `dilations` has the default [1,1,1,1]. */
UG_Tensor* UG_DepthwiseConv2dNative(UG_Context* ctx, UG_Tensor* input, UG_Tensor* filter,
                                    const int64_t* strides, int32_t num_strides,
                                    const char* padding, const int64_t* explicit_paddings,
                                    int32_t num_explicit_paddings, const int64_t* dilations,
                                    int32_t num_dilations, UG_Status* status);

/* The diagonal `offset` above the main one of two axes. It becomes the last axis. `offset` has the
 * default 0. `axis1` has the default -2. `axis2` has the default -1. */
UG_Tensor* UG_Diagonal(UG_Context* ctx, UG_Tensor* x, int64_t offset, int64_t axis1, int64_t axis2,
                       UG_Status* status);

/* Square matrices with the last axis of x on the diagonal `offset` above the main one, and zeros
 * elsewhere. `offset` has the default 0. */
UG_Tensor* UG_DiagonalMatrix(UG_Context* ctx, UG_Tensor* x, int64_t offset, UG_Status* status);

/* The differences between neighbours along an axis, taken n times. For bools, whether they differ.
 * `n` has the default 1. `axis` has the default -1. */
UG_Tensor* UG_Diff(UG_Context* ctx, UG_Tensor* x, int64_t n, int64_t axis, UG_Status* status);

/* The derivative of Lgamma. */
UG_Tensor* UG_Digamma(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* x / y. Integers round towards zero, and dividing one by zero is an error. */
UG_Tensor* UG_Div(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* x / y, but 0 wherever y is 0. */
UG_Tensor* UG_DivNoNan(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* Zeroes each element with probability rate and scales the others by 1 / (1 - rate). A seed of two
 * integers fixes the choice. */
UG_Tensor* UG_Dropout(UG_Context* ctx, UG_Tensor* x, UG_Tensor* seed, double rate,
                      UG_Status* status);

/* Output i stacks the slices of data whose element of partitions is i, in their order.
 * `num_outputs` must be the number of results. */
UG_Code UG_DynamicPartition(UG_Context* ctx, UG_Tensor* data, UG_Tensor* partitions,
                            int64_t num_partitions, UG_Tensor** outputs, int32_t num_outputs,
                            UG_Status* status);

/* The block of a given size at the indices in the vector start. A negative index counts from the
 * end, and the block is moved to fit inside x. */
UG_Tensor* UG_DynamicSlice(UG_Context* ctx, UG_Tensor* x, UG_Tensor* start, const int64_t* size,
                           int32_t num_size, UG_Status* status);

/* Takes some tensors of indices and then as many of data, and puts each row of data at its index.
 * The last one for an index wins, and a row with none is zeros. */
UG_Tensor* UG_DynamicStitch(UG_Context* ctx, UG_Tensor* const* inputs, int32_t num_inputs,
                            UG_Status* status);

/* x with update in place of the block that DynamicSlice would read. */
UG_Tensor* UG_DynamicUpdateSlice(UG_Context* ctx, UG_Tensor* x, UG_Tensor* update, UG_Tensor* start,
                                 UG_Status* status);

/* A contraction of one or two tensors in Einstein's notation, such as "...ij,jk->...ik". Labels
 * that the output lacks are summed, a repeated label is a diagonal, and the axes under "..."
 * broadcast. */
UG_Tensor* UG_Einsum(UG_Context* ctx, UG_Tensor* const* inputs, int32_t num_inputs,
                     const char* equation, UG_Status* status);

/* exp(x) - 1 where x is negative, x elsewhere. `x` is the op's `features`. */
UG_Tensor* UG_Elu(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* A list with no elements. An `element_shape` has -1 for an unknown size, or is the scalar -1 for
 * an unknown rank. `max_num_elements` is not enforced. */
UG_Tensor* UG_EmptyTensorList(UG_Context* ctx, UG_Tensor* element_shape,
                              UG_Tensor* max_num_elements, UG_DataType element_dtype,
                              UG_Status* status);

/* x == y. The shapes must broadcast. */
UG_Tensor* UG_Equal(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* The error function. */
UG_Tensor* UG_Erf(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* 1 - erf(x), accurate for large x. */
UG_Tensor* UG_Erfc(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* The inverse of Erf. */
UG_Tensor* UG_Erfinv(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* sqrt(sum(x^2)) over the given axes. Its slope is 0 where it is 0. `x` is the op's `input`. `axes`
 * is the op's `reduction_indices`. */
UG_Tensor* UG_EuclideanNorm(UG_Context* ctx, UG_Tensor* x, const int64_t* axes, int32_t num_axes,
                            int32_t keep_dims, UG_Status* status);

/* The floor of the exact x / y, which goes with FloorMod. For 1 and 0.1 it is 9, where FloorDiv
 * rounds the quotient first and gives 10. */
UG_Tensor* UG_ExactFloorDiv(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* e to the power x. */
UG_Tensor* UG_Exp(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* Inserts an axis of size 1. `axis` is the op's `dim`. */
UG_Tensor* UG_ExpandDims(UG_Context* ctx, UG_Tensor* input, int64_t axis, UG_Status* status);

/* exp(x) - 1, accurate near 0. */
UG_Tensor* UG_Expm1(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* The discrete Fourier transform over the last axis. */
UG_Tensor* UG_FFT(UG_Context* ctx, UG_Tensor* input, UG_Status* status);

/* The discrete Fourier transform over the last two axes. */
UG_Tensor* UG_FFT2D(UG_Context* ctx, UG_Tensor* input, UG_Status* status);

/* The discrete Fourier transform over the last three axes. */
UG_Tensor* UG_FFT3D(UG_Context* ctx, UG_Tensor* input, UG_Status* status);

/* A tensor of the given shape with every element set to a scalar. `shape` is the op's `dims`. */
UG_Tensor* UG_Fill(UG_Context* ctx, const int64_t* shape, int32_t num_shape, UG_Tensor* value,
                   UG_Status* status);

/* The largest whole number that is at most x. */
UG_Tensor* UG_Floor(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* x / y, rounded down. Dividing an integer by zero is an error. */
UG_Tensor* UG_FloorDiv(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* The remainder of FloorDiv, which has the sign of y. */
UG_Tensor* UG_FloorMod(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* Normalises each channel of x, by the batch's statistics in training and otherwise by mean and
 * variance, then scales and shifts it. Also returns the updated running mean and variance, the two
 * that were used, and a scalar 0. `epsilon` has the default 0.0001. `exponential_avg_factor` has
 * the default 1. `outputs` gets 6 tensors: y, batch_mean, batch_variance, reserve_space_1,
 * reserve_space_2, reserve_space_3. */
UG_Code UG_FusedBatchNormV3(UG_Context* ctx, UG_Tensor* x, UG_Tensor* scale, UG_Tensor* offset,
                            UG_Tensor* mean, UG_Tensor* variance, double epsilon,
                            double exponential_avg_factor, int32_t is_training, UG_Tensor** outputs,
                            UG_Status* status);

/* One step of a GRU on a batch of rows: [r, u] = sigmoid([x, h_prev] w_ru + b_ru), c = tanh([x, r
 * h_prev] w_c + b_c), and h = u h_prev + (1 - u) c. `outputs` gets 4 tensors: r, u, c, h. */
UG_Code UG_GRUBlockCell(UG_Context* ctx, UG_Tensor* x, UG_Tensor* h_prev, UG_Tensor* w_ru,
                        UG_Tensor* w_c, UG_Tensor* b_ru, UG_Tensor* b_c, UG_Tensor** outputs,
                        UG_Status* status);

/* The slices of params that the vectors along the last axis of indices point at. */
UG_Tensor* UG_GatherNd(UG_Context* ctx, UG_Tensor* params, UG_Tensor* indices, UG_Status* status);

/* The slices of params at the indices along an axis. The first batch_dims axes of params and
 * indices run together. `batch_dims` has the default 0. */
UG_Tensor* UG_GatherV2(UG_Context* ctx, UG_Tensor* params, UG_Tensor* indices, int64_t axis,
                       int64_t batch_dims, UG_Status* status);

/* x times the standard normal distribution function at x, or with `approximate` times its usual
 * approximation by tanh. */
UG_Tensor* UG_Gelu(UG_Context* ctx, UG_Tensor* x, int32_t approximate, UG_Status* status);

/* x > y. */
UG_Tensor* UG_Greater(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* x >= y. */
UG_Tensor* UG_GreaterEqual(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* sqrt(x^2 + y^2), without overflow or underflow. Its slopes at (0, 0) are 0. */
UG_Tensor* UG_Hypot(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* The inverse of FFT. */
UG_Tensor* UG_IFFT(UG_Context* ctx, UG_Tensor* input, UG_Status* status);

/* The inverse of FFT2D. */
UG_Tensor* UG_IFFT2D(UG_Context* ctx, UG_Tensor* input, UG_Status* status);

/* The inverse of FFT3D. */
UG_Tensor* UG_IFFT3D(UG_Context* ctx, UG_Tensor* input, UG_Status* status);

/* The inverse of RFFT, for signals of fft_length. The input is first cut or padded with zeros to
 * the size of their spectrum. */
UG_Tensor* UG_IRFFT(UG_Context* ctx, UG_Tensor* input, const int64_t* fft_length,
                    int32_t num_fft_length, UG_Status* status);

/* The inverse of RFFT2D, for signals of fft_length. The input is first cut or padded with zeros to
 * the size of their spectrum. */
UG_Tensor* UG_IRFFT2D(UG_Context* ctx, UG_Tensor* input, const int64_t* fft_length,
                      int32_t num_fft_length, UG_Status* status);

/* The inverse of RFFT3D, for signals of fft_length. The input is first cut or padded with zeros to
 * the size of their spectrum. */
UG_Tensor* UG_IRFFT3D(UG_Context* ctx, UG_Tensor* input, const int64_t* fft_length,
                      int32_t num_fft_length, UG_Status* status);

/* The same elements under a fresh identity. */
UG_Tensor* UG_Identity(UG_Context* ctx, UG_Tensor* input, UG_Status* status);

/* Identity of each of any number of tensors. `num_outputs` must be the number of results. */
UG_Code UG_IdentityN(UG_Context* ctx, UG_Tensor* const* input, int32_t num_input,
                     UG_Tensor** outputs, int32_t num_outputs, UG_Status* status);

/* The regularised lower incomplete gamma function: the probability that a gamma number of shape a
 * is below x. NaN unless a > 0 and x >= 0. */
UG_Tensor* UG_Igamma(UG_Context* ctx, UG_Tensor* a, UG_Tensor* x, UG_Status* status);

/* 1 - Igamma(a, x), accurate where that is small. */
UG_Tensor* UG_Igammac(UG_Context* ctx, UG_Tensor* a, UG_Tensor* x, UG_Status* status);

/* The imaginary part. */
UG_Tensor* UG_Imag(UG_Context* ctx, UG_Tensor* input, UG_Status* status);

/* For each row, whether fewer than k predictions are above that of its target. It is false for a
 * target that is no column, and for a row that is not finite. */
UG_Tensor* UG_InTopKV2(UG_Context* ctx, UG_Tensor* predictions, UG_Tensor* targets, int64_t k,
                       UG_Status* status);

/* At x, the function that is linear between the points (xp[i], fp[i]) and constant beyond them. xp
 * must ascend. At a point the slope is that to its right, if there is one. */
UG_Tensor* UG_Interp(UG_Context* ctx, UG_Tensor* x, UG_Tensor* xp, UG_Tensor* fp,
                     UG_Status* status);

/* x with every bit flipped. */
UG_Tensor* UG_Invert(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* The permutation y with y[x[i]] = i. */
UG_Tensor* UG_InvertPermutation(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* Whether x equals y, or |x - y| <= atol + rtol * |y| for a finite y. */
UG_Tensor* UG_IsClose(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Tensor* rtol, UG_Tensor* atol,
                      UG_Status* status);

/* Whether x is neither infinite nor NaN. */
UG_Tensor* UG_IsFinite(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* Whether x is infinite. */
UG_Tensor* UG_IsInf(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* Whether x is NaN. */
UG_Tensor* UG_IsNan(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* The Kronecker product: a block for each element of a, which holds b times that element. The
 * tensor of lower rank gets axes of size 1 in front. */
UG_Tensor* UG_Kron(UG_Context* ctx, UG_Tensor* a, UG_Tensor* b, UG_Status* status);

/* Half the sum of the squares of all elements. */
UG_Tensor* UG_L2Loss(UG_Context* ctx, UG_Tensor* t, UG_Status* status);

/* Local response normalisation of NHWC images: x / (bias + alpha * s)^beta, where s is the sum of
 * the squares of the channels within depth_radius. `depth_radius` has the default 5. `bias` has the
 * default 1. `alpha` has the default 1. `beta` has the default 0.5. */
UG_Tensor* UG_LRN(UG_Context* ctx, UG_Tensor* input, int64_t depth_radius, double bias,
                  double alpha, double beta, UG_Status* status);

/* One step of an LSTM on a batch of rows. [x, h_prev] w + b has the input, cell, forget and output
 * gates side by side. The vectors wci, wcf and wco weigh the cell state for the gates if
 * use_peephole is set, and a positive cell_clip bounds it. cs and h are the new state.
 * `forget_bias` has the default 1. `cell_clip` has the default 3. `outputs` gets 7 tensors: i, cs,
 * f, o, ci, co, h. */
UG_Code UG_LSTMBlockCell(UG_Context* ctx, UG_Tensor* x, UG_Tensor* cs_prev, UG_Tensor* h_prev,
                         UG_Tensor* w, UG_Tensor* wci, UG_Tensor* wcf, UG_Tensor* wco, UG_Tensor* b,
                         double forget_bias, double cell_clip, int32_t use_peephole,
                         UG_Tensor** outputs, UG_Status* status);

/* (x - mean) / sqrt(variance + epsilon) * scale + offset, with the mean and the biased variance
 * taken along the last axis. `epsilon` has the default 1e-05. */
UG_Tensor* UG_LayerNorm(UG_Context* ctx, UG_Tensor* x, UG_Tensor* scale, UG_Tensor* offset,
                        double epsilon, UG_Status* status);

/* x where it is positive, alpha * x elsewhere. `x` is the op's `features`. `alpha` has the default
 * 0.2. */
UG_Tensor* UG_LeakyRelu(UG_Context* ctx, UG_Tensor* x, double alpha, UG_Status* status);

/* The shortest x that minimises |matrix * x - rhs|, that minimum squared for each column, and the
 * int64 rank and the singular values of each [m,n] matrix. Those up to `rcond` times the largest
 * count as 0. A negative `rcond` stands for max(m, n) * epsilon. The batch axes broadcast. `rcond`
 * has the default -1. `outputs` gets 4 tensors: x, residuals, rank, s. */
UG_Code UG_LeastSquares(UG_Context* ctx, UG_Tensor* matrix, UG_Tensor* rhs, double rcond,
                        UG_Tensor** outputs, UG_Status* status);

/* x << y. The count y is clamped to [0, bits - 1]. */
UG_Tensor* UG_LeftShift(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* x < y. */
UG_Tensor* UG_Less(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* x <= y. */
UG_Tensor* UG_LessEqual(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* log |gamma(x)|. */
UG_Tensor* UG_Lgamma(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* num evenly spaced values from start to stop, which broadcast, along a new first axis. */
UG_Tensor* UG_LinSpace(UG_Context* ctx, UG_Tensor* start, UG_Tensor* stop, int64_t num,
                       UG_Status* status);

/* The elements of the vector x that are not in the vector y, and their positions. `outputs` gets 2
 * tensors: out, idx. */
UG_Code UG_ListDiff(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Tensor** outputs,
                    UG_Status* status);

/* The natural logarithm. */
UG_Tensor* UG_Log(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* The logarithm to base 10. It is exact at the powers of 10. */
UG_Tensor* UG_Log10(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* log(1 + x), accurate near 0. */
UG_Tensor* UG_Log1p(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* The logarithm to base 2. It is exact at the powers of 2. */
UG_Tensor* UG_Log2(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* log(exp(x) + exp(y)), without overflow. Where both are -inf it is -inf, with slope 0. */
UG_Tensor* UG_LogAddExp(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* The sign of each determinant and the logarithm of its magnitude, which do not overflow. They are
 * 0 and minus infinity for a singular matrix. `outputs` gets 2 tensors: sign, log_abs_determinant.
 * */
UG_Code UG_LogMatrixDeterminant(UG_Context* ctx, UG_Tensor* input, UG_Tensor** outputs,
                                UG_Status* status);

/* The logarithm of Ndtr, accurate in both tails. */
UG_Tensor* UG_LogNdtr(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* log(sigmoid(x)), without underflow. */
UG_Tensor* UG_LogSigmoid(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* The logarithm of Softmax, without underflow. */
UG_Tensor* UG_LogSoftmax(UG_Context* ctx, UG_Tensor* logits, UG_Status* status);

/* log(sum(exp(input))) over the given axes, without overflow. Where every term is -inf it is -inf,
 * with slope 0. `x` is the op's `input`. `axes` is the op's `reduction_indices`. */
UG_Tensor* UG_LogSumExp(UG_Context* ctx, UG_Tensor* x, const int64_t* axes, int32_t num_axes,
                        int32_t keep_dims, UG_Status* status);

/* x and y. */
UG_Tensor* UG_LogicalAnd(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* Not x. */
UG_Tensor* UG_LogicalNot(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* x or y. */
UG_Tensor* UG_LogicalOr(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* For each value, how many elements of an ascending vector are less. Both lie along the last axis,
 * and the other axes run together. NaN is the largest. `out_type` may be int32, int64 and has the
 * default int32. */
UG_Tensor* UG_LowerBound(UG_Context* ctx, UG_Tensor* sorted_inputs, UG_Tensor* values,
                         UG_DataType out_type, UG_Status* status);

/* Gaussian elimination with partial pivoting, of matrices of any shape and rank. `lu` holds U, and
 * below its diagonal L, whose own diagonal is ones. Row i of L * U is row p[i] of the input.
 * `output_idx_type` may be int32, int64 and has the default int32. `outputs` gets 2 tensors: lu, p.
 * */
UG_Code UG_Lu(UG_Context* ctx, UG_Tensor* input, UG_DataType output_idx_type, UG_Tensor** outputs,
              UG_Status* status);

/* Lu as three matrices whose product is the input: a permutation, a lower triangle with ones on its
 * diagonal, and an upper triangle. `outputs` gets 3 tensors: p, l, u. */
UG_Code UG_LuFactors(UG_Context* ctx, UG_Tensor* input, UG_Tensor** outputs, UG_Status* status);

/* The product of two matrices, either of which may be transposed first. */
UG_Tensor* UG_MatMul(UG_Context* ctx, UG_Tensor* a, UG_Tensor* b, int32_t transpose_a,
                     int32_t transpose_b, UG_Status* status);

/* Zeroes each matrix outside num_lower diagonals below the main one and num_upper above it. A
 * negative number keeps that whole triangle. */
UG_Tensor* UG_MatrixBandPart(UG_Context* ctx, UG_Tensor* input, int64_t num_lower,
                             int64_t num_upper, UG_Status* status);

/* The determinant of each matrix. Its derivatives of every order hold at a singular one. */
UG_Tensor* UG_MatrixDeterminant(UG_Context* ctx, UG_Tensor* input, UG_Status* status);

/* I + A + A^2 / 2 + ... for each square matrix A. */
UG_Tensor* UG_MatrixExponential(UG_Context* ctx, UG_Tensor* input, UG_Status* status);

/* The inverse of each matrix, or with `adjoint` of its transpose. It is NaN for one that has a zero
 * pivot. */
UG_Tensor* UG_MatrixInverse(UG_Context* ctx, UG_Tensor* input, int32_t adjoint, UG_Status* status);

/* Solves matrix * x = rhs, or with `adjoint` matrix' * x = rhs. The batch axes broadcast. A matrix
 * that has a zero pivot makes all of its x NaN. */
UG_Tensor* UG_MatrixSolve(UG_Context* ctx, UG_Tensor* matrix, UG_Tensor* rhs, int32_t adjoint,
                          UG_Status* status);

/* The shortest x that minimises |matrix * x - rhs|^2 + l2_regularizer * |x|^2. As in TensorFlow,
 * the scalar l2_regularizer counts only if `fast` is set. */
UG_Tensor* UG_MatrixSolveLs(UG_Context* ctx, UG_Tensor* matrix, UG_Tensor* rhs,
                            UG_Tensor* l2_regularizer, int32_t fast, UG_Status* status);

/* The sum of Diagonal. `offset` has the default 0. `axis1` has the default -2. `axis2` has the
 * default -1. */
UG_Tensor* UG_MatrixTrace(UG_Context* ctx, UG_Tensor* x, int64_t offset, int64_t axis1,
                          int64_t axis2, UG_Status* status);

/* Solves matrix * x = rhs, or with `adjoint` matrix' * x = rhs, and reads only the lower or upper
 * triangle. The batch axes broadcast. A zero on a matrix's diagonal makes all of its x NaN. */
UG_Tensor* UG_MatrixTriangularSolve(UG_Context* ctx, UG_Tensor* matrix, UG_Tensor* rhs,
                                    int32_t lower, int32_t adjoint, UG_Status* status);

/* The maximum over the given axes. Ties share the gradient. `x` is the op's `input`. `axes` is the
 * op's `reduction_indices`. */
UG_Tensor* UG_Max(UG_Context* ctx, UG_Tensor* x, const int64_t* axes, int32_t num_axes,
                  int32_t keep_dims, UG_Status* status);

/* The largest element of each window of [batch, height, width, channels] images. ksize and strides
 * have an entry for each axis, and explicit_paddings a pair. `padding` may be "SAME", "VALID",
 * "EXPLICIT". `explicit_paddings` has the default []. */
UG_Tensor* UG_MaxPool(UG_Context* ctx, UG_Tensor* input, const int64_t* ksize, int32_t num_ksize,
                      const int64_t* strides, int32_t num_strides, const char* padding,
                      const int64_t* explicit_paddings, int32_t num_explicit_paddings,
                      UG_Status* status);

/* Like MaxPool, for [batch, depth, height, width, channels] images. `padding` may be "SAME",
 * "VALID". */
UG_Tensor* UG_MaxPool3D(UG_Context* ctx, UG_Tensor* input, const int64_t* ksize, int32_t num_ksize,
                        const int64_t* strides, int32_t num_strides, const char* padding,
                        UG_Status* status);

/* The largest element of each window of [batch, sizes..., channels] images. ksize and strides have
 * an entry for each of the 1 to 3 spatial axes, and explicit_paddings a pair. `padding` may be
 * "SAME", "VALID", "EXPLICIT". `explicit_paddings` has the default []. */
UG_Tensor* UG_MaxPoolND(UG_Context* ctx, UG_Tensor* input, const int64_t* ksize, int32_t num_ksize,
                        const int64_t* strides, int32_t num_strides, const char* padding,
                        const int64_t* explicit_paddings, int32_t num_explicit_paddings,
                        UG_Status* status);

/* The larger of x and y, or NaN. At a tie x gets the gradient. */
UG_Tensor* UG_Maximum(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* The mean over the given axes. Integers round towards zero. Over no elements it is NaN, or 0 for
 * integers. `x` is the op's `input`. `axes` is the op's `reduction_indices`. */
UG_Tensor* UG_Mean(UG_Context* ctx, UG_Tensor* x, const int64_t* axes, int32_t num_axes,
                   int32_t keep_dims, UG_Status* status);

/* The minimum over the given axes. Ties share the gradient. `x` is the op's `input`. `axes` is the
 * op's `reduction_indices`. */
UG_Tensor* UG_Min(UG_Context* ctx, UG_Tensor* x, const int64_t* axes, int32_t num_axes,
                  int32_t keep_dims, UG_Status* status);

/* The smaller of x and y, or NaN. At a tie x gets the gradient. */
UG_Tensor* UG_Minimum(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* Like Pad, with a mirror image of the input in place of zeros. With SYMMETRIC the image repeats
 * the outermost element, and with REFLECT it does not. `paddings` holds `num_paddings` pairs.
 * `mode` may be "REFLECT", "SYMMETRIC". */
UG_Tensor* UG_MirrorPad(UG_Context* ctx, UG_Tensor* input, const int64_t* paddings,
                        int32_t num_paddings, const char* mode, UG_Status* status);

/* x * y. */
UG_Tensor* UG_Mul(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* x * y, but 0 wherever y is 0, even if x is infinite or NaN. */
UG_Tensor* UG_MulNoNan(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* x, with other values in place of NaN, infinity and minus infinity. */
UG_Tensor* UG_NanToNum(UG_Context* ctx, UG_Tensor* x, UG_Tensor* for_nan, UG_Tensor* for_posinf,
                       UG_Tensor* for_neginf, UG_Status* status);

/* The probability that a standard normal number is below x. */
UG_Tensor* UG_Ndtr(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* The inverse of Ndtr: the quantile of a standard normal number. */
UG_Tensor* UG_Ndtri(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* -x. */
UG_Tensor* UG_Neg(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* The int32 positions of up to max_output_size boxes whose scores are above score_threshold, best
 * first, and of equal ones the earlier. A box is left out if its intersection over union with a
 * selected one is above iou_threshold. A row of boxes is two opposite corners, (y1, x1, y2, x2). */
UG_Tensor* UG_NonMaxSuppressionV3(UG_Context* ctx, UG_Tensor* boxes, UG_Tensor* scores,
                                  int64_t max_output_size, UG_Tensor* iou_threshold,
                                  UG_Tensor* score_threshold, UG_Status* status);

/* NonMaxSuppressionV4 with the scores of the boxes selected. If soft_nms_sigma is positive,
 * iou_threshold is not used, and selecting a box multiplies the score of each other by exp(-iou^2 /
 * (2 soft_nms_sigma)). `outputs` gets 3 tensors: selected_indices, selected_scores, valid_outputs.
 * */
UG_Code UG_NonMaxSuppressionV5(UG_Context* ctx, UG_Tensor* boxes, UG_Tensor* scores,
                               int64_t max_output_size, UG_Tensor* iou_threshold,
                               UG_Tensor* score_threshold, UG_Tensor* soft_nms_sigma,
                               int32_t pad_to_max_output_size, UG_Tensor** outputs,
                               UG_Status* status);

/* x != y. The shapes must broadcast. */
UG_Tensor* UG_NotEqual(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* Adds an axis of size depth that holds on_value at each index and off_value elsewhere. An index
 * outside [0, depth) gives off_value throughout. `axis` has the default -1. */
UG_Tensor* UG_OneHot(UG_Context* ctx, UG_Tensor* indices, int64_t depth, UG_Tensor* on_value,
                     UG_Tensor* off_value, int64_t axis, UG_Status* status);

/* Ones with the dtype and shape of x. */
UG_Tensor* UG_OnesLike(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* sum(|x|^p)^(1/p) over the given axes, for a scalar p that is finite and not 0. Its slope is 0
 * where it is 0. `x` is the op's `input`. `axes` is the op's `reduction_indices`. */
UG_Tensor* UG_PNorm(UG_Context* ctx, UG_Tensor* x, UG_Tensor* p, const int64_t* axes,
                    int32_t num_axes, int32_t keep_dims, UG_Status* status);

/* x where it is positive, slope * x elsewhere. */
UG_Tensor* UG_PRelu(UG_Context* ctx, UG_Tensor* x, UG_Tensor* slope, UG_Status* status);

/* Stacks tensors of one shape along a new axis. `axis` has the default 0. */
UG_Tensor* UG_Pack(UG_Context* ctx, UG_Tensor* const* values, int32_t num_values, int64_t axis,
                   UG_Status* status);

/* Adds paddings[i][0] zeros before each axis i and paddings[i][1] after it. `paddings` holds
 * `num_paddings` pairs. */
UG_Tensor* UG_Pad(UG_Context* ctx, UG_Tensor* input, const int64_t* paddings, int32_t num_paddings,
                  UG_Status* status);

/* Adds paddings[2i] slices before each axis i and paddings[2i + 1] after it: copies of the
 * outermost one (EDGE), of the whole axis (WRAP), or mirror images as in MirrorPad, however many
 * are needed. `mode` may be "EDGE", "WRAP", "REFLECT", "SYMMETRIC". */
UG_Tensor* UG_PadEdges(UG_Context* ctx, UG_Tensor* x, const int64_t* paddings, int32_t num_paddings,
                       const char* mode, UG_Status* status);

/* Like Pad, with a scalar in place of zero. `paddings` holds `num_paddings` pairs. `value` is the
 * op's `constant_values`. */
UG_Tensor* UG_PadV2(UG_Context* ctx, UG_Tensor* input, const int64_t* paddings,
                    int32_t num_paddings, UG_Tensor* value, UG_Status* status);

/* The a-th derivative of Digamma at x, for a whole number a. */
UG_Tensor* UG_Polygamma(UG_Context* ctx, UG_Tensor* a, UG_Tensor* x, UG_Status* status);

/* x to the power y. A negative power of an integer is an error, and y has a zero gradient wherever
 * x is not positive. */
UG_Tensor* UG_Pow(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* The product over the given axes. Its derivatives of every order hold at zeros. `x` is the op's
 * `input`. `axes` is the op's `reduction_indices`. */
UG_Tensor* UG_Prod(UG_Context* ctx, UG_Tensor* x, const int64_t* axes, int32_t num_axes,
                   int32_t keep_dims, UG_Status* status);

/* The Moore-Penrose inverse of each [m,n] matrix. Singular values up to `rcond` times the largest
 * count as 0. A negative `rcond` stands for 10 * max(m, n) * epsilon. `rcond` has the default -1.
 * */
UG_Tensor* UG_PseudoInverse(UG_Context* ctx, UG_Tensor* input, double rcond, UG_Status* status);

/* Each [m,n] matrix as q * r, where q has orthonormal columns and r is upper triangular. q has
 * min(m, n) columns, or with `full_matrices` m. `outputs` gets 2 tensors: q, r. */
UG_Code UG_Qr(UG_Context* ctx, UG_Tensor* input, int32_t full_matrices, UG_Tensor** outputs,
              UG_Status* status);

/* FFT of real numbers, which are first cut or padded with zeros to fft_length. Of a last axis of
 * length n it keeps the first n / 2 + 1 frequencies. */
UG_Tensor* UG_RFFT(UG_Context* ctx, UG_Tensor* input, const int64_t* fft_length,
                   int32_t num_fft_length, UG_Status* status);

/* FFT2D of real numbers, which are first cut or padded with zeros to fft_length. Of a last axis of
 * length n it keeps the first n / 2 + 1 frequencies. */
UG_Tensor* UG_RFFT2D(UG_Context* ctx, UG_Tensor* input, const int64_t* fft_length,
                     int32_t num_fft_length, UG_Status* status);

/* FFT3D of real numbers, which are first cut or padded with zeros to fft_length. Of a last axis of
 * length n it keeps the first n / 2 + 1 frequencies. */
UG_Tensor* UG_RFFT3D(UG_Context* ctx, UG_Tensor* input, const int64_t* fft_length,
                     int32_t num_fft_length, UG_Status* status);

/* The vector start, start + delta, ... that stops short of limit. */
UG_Tensor* UG_Range(UG_Context* ctx, UG_Tensor* start, UG_Tensor* limit, UG_Tensor* delta,
                    UG_Status* status);

/* The number of axes of a tensor, as an int32. */
UG_Tensor* UG_Rank(UG_Context* ctx, UG_Tensor* input, UG_Status* status);

/* The real part. */
UG_Tensor* UG_Real(UG_Context* ctx, UG_Tensor* input, UG_Status* status);

/* x / y. */
UG_Tensor* UG_RealDiv(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* 1 / x. */
UG_Tensor* UG_Reciprocal(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* max(x, 0). Its slope at 0 is 0. `x` is the op's `features`. */
UG_Tensor* UG_Relu(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* min(max(x, 0), 6). Its slope at 0 and at 6 is 0. `x` is the op's `features`. */
UG_Tensor* UG_Relu6(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* Repeats slice i along an axis repeats[i] times. One number serves for all slices. */
UG_Tensor* UG_Repeat(UG_Context* ctx, UG_Tensor* x, const int64_t* repeats, int32_t num_repeats,
                     int64_t axis, UG_Status* status);

/* The same elements in another shape. One size may be -1, to take the rest. */
UG_Tensor* UG_Reshape(UG_Context* ctx, UG_Tensor* tensor, const int64_t* shape, int32_t num_shape,
                      UG_Status* status);

/* Resizes NHWC images to a height and a width by linear interpolation, in float32. Positions are
 * matched at the top left corners of the pixels, at their centres (half_pixel_centers), or so that
 * the outermost pixels coincide (align_corners). */
UG_Tensor* UG_ResizeBilinear(UG_Context* ctx, UG_Tensor* images, const int64_t* size,
                             int32_t num_size, int32_t align_corners, int32_t half_pixel_centers,
                             UG_Status* status);

/* Like ResizeBilinear, but each pixel is a copy of one, and the dtype stays. */
UG_Tensor* UG_ResizeNearestNeighbor(UG_Context* ctx, UG_Tensor* images, const int64_t* size,
                                    int32_t num_size, int32_t align_corners,
                                    int32_t half_pixel_centers, UG_Status* status);

/* For each i along batch_dim, reverses the first seq_lengths[i] elements along seq_dim. `batch_dim`
 * has the default 0. */
UG_Tensor* UG_ReverseSequence(UG_Context* ctx, UG_Tensor* input, UG_Tensor* seq_lengths,
                              int64_t seq_dim, int64_t batch_dim, UG_Status* status);

/* Reverses the order of the elements along some axes. `axes` is the op's `axis`. */
UG_Tensor* UG_ReverseV2(UG_Context* ctx, UG_Tensor* tensor, const int64_t* axes, int32_t num_axes,
                        UG_Status* status);

/* x >> y, which keeps the sign of x. The count y is clamped to [0, bits - 1]. */
UG_Tensor* UG_RightShift(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* Shifts the elements by shift[i] along axis[i]. What falls off one end comes round at the other.
 * */
UG_Tensor* UG_Roll(UG_Context* ctx, UG_Tensor* input, const int64_t* shift, int32_t num_shift,
                   const int64_t* axis, int32_t num_axis, UG_Status* status);

/* The nearest whole number; halves go to the even one. */
UG_Tensor* UG_Round(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* Rounds to a number of decimals, which may be negative. Halves go to the even neighbour. */
UG_Tensor* UG_RoundDecimals(UG_Context* ctx, UG_Tensor* x, int64_t decimals, UG_Status* status);

/* 1 / sqrt(x). */
UG_Tensor* UG_Rsqrt(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* Zeros of the given shape, plus updates in the slices that GatherNd would read. */
UG_Tensor* UG_ScatterNd(UG_Context* ctx, UG_Tensor* indices, UG_Tensor* updates,
                        const int64_t* shape, int32_t num_shape, UG_Status* status);

/* The int64 positions at which the values would go into an ascending vector: to the left or the
 * right of those that are equal. NaN is the largest. `side` may be "left", "right" and has the
 * default "left". */
UG_Tensor* UG_SearchSorted(UG_Context* ctx, UG_Tensor* sorted, UG_Tensor* values, const char* side,
                           UG_Status* status);

/* As SegmentMean, for the maximum. Ties share the gradient. */
UG_Tensor* UG_SegmentMax(UG_Context* ctx, UG_Tensor* data, UG_Tensor* segment_ids,
                         UG_Status* status);

/* Row i is the mean of the rows of data whose id is i, or zeros if there are none. The ids must be
 * sorted. */
UG_Tensor* UG_SegmentMean(UG_Context* ctx, UG_Tensor* data, UG_Tensor* segment_ids,
                          UG_Status* status);

/* As SegmentMean, for the minimum. Ties share the gradient. */
UG_Tensor* UG_SegmentMin(UG_Context* ctx, UG_Tensor* data, UG_Tensor* segment_ids,
                         UG_Status* status);

/* As SegmentSum, for the product. */
UG_Tensor* UG_SegmentProd(UG_Context* ctx, UG_Tensor* data, UG_Tensor* segment_ids,
                          UG_Status* status);

/* Row i is the sum of the rows of data whose id is i. The ids must be sorted. */
UG_Tensor* UG_SegmentSum(UG_Context* ctx, UG_Tensor* data, UG_Tensor* segment_ids,
                         UG_Status* status);

/* t where the condition holds and e elsewhere; all broadcast. */
UG_Tensor* UG_SelectV2(UG_Context* ctx, UG_Tensor* condition, UG_Tensor* t, UG_Tensor* e,
                       UG_Status* status);

/* The ascending eigenvalues e of the symmetric matrix that has input's lower triangle, and its
 * eigenvectors as the columns of v, each with its largest element positive. Without `compute_v`, v
 * has no columns. `outputs` gets 2 tensors: e, v. */
UG_Code UG_SelfAdjointEigV2(UG_Context* ctx, UG_Tensor* input, int32_t compute_v,
                            UG_Tensor** outputs, UG_Status* status);

/* Elu, with each side scaled so that it preserves unit variance. `x` is the op's `features`. */
UG_Tensor* UG_Selu(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* The sizes of a tensor, as a vector. `out_type` may be int32, int64 and has the default int32. */
UG_Tensor* UG_Shape(UG_Context* ctx, UG_Tensor* input, UG_DataType out_type, UG_Status* status);

/* The sizes of several tensors, a vector for each. `out_type` may be int32, int64 and has the
 * default int32. `num_outputs` must be the number of results. */
UG_Code UG_ShapeN(UG_Context* ctx, UG_Tensor* const* input, int32_t num_input, UG_DataType out_type,
                  UG_Tensor** outputs, int32_t num_outputs, UG_Status* status);

/* 1 / (1 + exp(-x)). */
UG_Tensor* UG_Sigmoid(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* The loss of each logit for a label from 0 to 1. An infinite logit on its label's side costs
 * nothing. */
UG_Tensor* UG_SigmoidCrossEntropyWithLogits(UG_Context* ctx, UG_Tensor* logits, UG_Tensor* labels,
                                            UG_Status* status);

/* -1, 0 or 1 as x is negative, zero or positive. */
UG_Tensor* UG_Sign(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* x * sigmoid(x). */
UG_Tensor* UG_Silu(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* The sine. */
UG_Tensor* UG_Sin(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* The hyperbolic sine. */
UG_Tensor* UG_Sinh(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* The number of elements of a tensor. `out_type` may be int32, int64 and has the default int32. */
UG_Tensor* UG_Size(UG_Context* ctx, UG_Tensor* input, UG_DataType out_type, UG_Status* status);

/* The block of the given size that starts at begin. A size of -1 takes the rest. */
UG_Tensor* UG_Slice(UG_Context* ctx, UG_Tensor* input, const int64_t* begin, int32_t num_begin,
                    const int64_t* size, int32_t num_size, UG_Status* status);

/* exp(logits), scaled to sum to 1 along the last axis. */
UG_Tensor* UG_Softmax(UG_Context* ctx, UG_Tensor* logits, UG_Status* status);

/* For each row of [batch, classes] logits, the loss -sum(labels * LogSoftmax(logits)), to which a
 * label of 0 adds nothing. The second output is Softmax(logits) - labels. `logits` is the op's
 * `features`. Returns `loss`. */
UG_Tensor* UG_SoftmaxCrossEntropyWithLogits(UG_Context* ctx, UG_Tensor* logits, UG_Tensor* labels,
                                            UG_Status* status);

/* log(1 + exp(x)), without overflow. `x` is the op's `features`. */
UG_Tensor* UG_Softplus(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* x / (1 + |x|). `x` is the op's `features`. */
UG_Tensor* UG_Softsign(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* The elements in ascending order along an axis, with NaN last. `axis` has the default -1. */
UG_Tensor* UG_Sort(UG_Context* ctx, UG_Tensor* x, int64_t axis, UG_Status* status);

/* Pads the axes after the batch with zeros and cuts them into blocks. Each position within a block
 * then becomes a batch of its own. `paddings` holds `num_paddings` pairs. */
UG_Tensor* UG_SpaceToBatchND(UG_Context* ctx, UG_Tensor* input, const int64_t* block_shape,
                             int32_t num_block_shape, const int64_t* paddings, int32_t num_paddings,
                             UG_Status* status);

/* Turns each square of block_size by block_size pixels into one pixel with all their channels.
 * `data_format` may be "NHWC", "NCHW" and has the default "NHWC". */
UG_Tensor* UG_SpaceToDepth(UG_Context* ctx, UG_Tensor* input, int64_t block_size,
                           const char* data_format, UG_Status* status);

/* For each row of [batch, classes] logits, the loss -LogSoftmax(logits)[label]; a label out of
 * range is an error. The second output is the loss's gradient. `logits` is the op's `features`.
 * Returns `loss`. */
UG_Tensor* UG_SparseSoftmaxCrossEntropyWithLogits(UG_Context* ctx, UG_Tensor* logits,
                                                  UG_Tensor* labels, UG_Status* status);

/* Cuts a tensor into num_split equal parts along an axis. `axis` is the op's `split_dim`.
 * `num_outputs` must be the number of results. */
UG_Code UG_Split(UG_Context* ctx, UG_Tensor* value, int64_t axis, int64_t num_split,
                 UG_Tensor** outputs, int32_t num_outputs, UG_Status* status);

/* Cuts a tensor into num_split parts of the given sizes along an axis. One size may be -1, to take
 * the rest. `sizes` is the op's `size_splits`. `axis` is the op's `split_dim`. `num_outputs` must
 * be the number of results. */
UG_Code UG_SplitV(UG_Context* ctx, UG_Tensor* value, const int64_t* sizes, int32_t num_sizes,
                  int64_t axis, int64_t num_split, UG_Tensor** outputs, int32_t num_outputs,
                  UG_Status* status);

/* The square root. */
UG_Tensor* UG_Sqrt(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* x * x. */
UG_Tensor* UG_Square(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* (x - y)^2. */
UG_Tensor* UG_SquaredDifference(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* Removes the given axes of size 1, or all such axes if none is given. `axes` is the op's
 * `squeeze_dims` and has the default []. */
UG_Tensor* UG_Squeeze(UG_Context* ctx, UG_Tensor* input, const int64_t* axes, int32_t num_axes,
                      UG_Status* status);

/* The square root of Variance, also where that is out of range. Its slope is 0 where it is 0. `x`
 * is the op's `input`. `axes` is the op's `reduction_indices`. `ddof` has the default 0. */
UG_Tensor* UG_StandardDeviation(UG_Context* ctx, UG_Tensor* x, const int64_t* axes,
                                int32_t num_axes, int32_t keep_dims, double ddof,
                                UG_Status* status);

/* For each vector along the last axis of logits, num_samples int64 positions in it, drawn with the
 * probabilities softmax(logits) and fixed by a seed of two integers. A vector that holds NaN, or
 * nothing above -inf, is an error. `num_samples` has the default 1. */
UG_Tensor* UG_StatelessRandomCategorical(UG_Context* ctx, UG_Tensor* logits, UG_Tensor* seed,
                                         int64_t num_samples, UG_Status* status);

/* Gamma numbers of scale 1, fixed by a seed of two integers. The shape must end with that of alpha,
 * and where alpha is not positive the number is NaN. Its gradient is that of the quantile at which
 * it lies. */
UG_Tensor* UG_StatelessRandomGammaV2(UG_Context* ctx, const int64_t* shape, int32_t num_shape,
                                     UG_Tensor* seed, UG_Tensor* alpha, UG_Status* status);

/* int64 drawn evenly from [minval, maxval), fixed by a seed of two integers. The bounds broadcast
 * to the shape. Where maxval is not above minval the result is minval. */
UG_Tensor* UG_StatelessRandomIntegers(UG_Context* ctx, const int64_t* shape, int32_t num_shape,
                                      UG_Tensor* seed, UG_Tensor* minval, UG_Tensor* maxval,
                                      UG_Status* status);

/* Standard normal numbers, fixed by a seed of two integers. `dtype` may be float32, float64,
 * float16, bfloat16 and has the default float32. */
UG_Tensor* UG_StatelessRandomNormal(UG_Context* ctx, const int64_t* shape, int32_t num_shape,
                                    UG_Tensor* seed, UG_DataType dtype, UG_Status* status);

/* Poisson counts with the means lam, fixed by a seed of two integers. The shape must end with that
 * of lam. A mean that is negative or not finite is an error. `dtype` may be float32, float64,
 * int32, int64 and has the default int64. */
UG_Tensor* UG_StatelessRandomPoisson(UG_Context* ctx, const int64_t* shape, int32_t num_shape,
                                     UG_Tensor* seed, UG_Tensor* lam, UG_DataType dtype,
                                     UG_Status* status);

/* Numbers drawn evenly from [0, 1), fixed by a seed of two integers. `dtype` may be float32,
 * float64, float16, bfloat16 and has the default float32. */
UG_Tensor* UG_StatelessRandomUniform(UG_Context* ctx, const int64_t* shape, int32_t num_shape,
                                     UG_Tensor* seed, UG_DataType dtype, UG_Status* status);

/* Standard normal numbers within (-2, 2), fixed by a seed of two integers. `dtype` may be float32,
 * float64, float16, bfloat16 and has the default float32. */
UG_Tensor* UG_StatelessTruncatedNormal(UG_Context* ctx, const int64_t* shape, int32_t num_shape,
                                       UG_Tensor* seed, UG_DataType dtype, UG_Status* status);

/* Identity that no gradient flows back through. */
UG_Tensor* UG_StopGradient(UG_Context* ctx, UG_Tensor* input, UG_Status* status);

/* NumPy's input[begin:end:stride, ...]. Bit i of a mask makes entry i open at its begin, open at
 * its end, an ellipsis, a new axis or a single index. `begin_mask` has the default 0. `end_mask`
 * has the default 0. `ellipsis_mask` has the default 0. `new_axis_mask` has the default 0.
 * `shrink_axis_mask` has the default 0. */
UG_Tensor* UG_StridedSlice(UG_Context* ctx, UG_Tensor* input, const int64_t* begin,
                           int32_t num_begin, const int64_t* end, int32_t num_end,
                           const int64_t* strides, int32_t num_strides, int64_t begin_mask,
                           int64_t end_mask, int64_t ellipsis_mask, int64_t new_axis_mask,
                           int64_t shrink_axis_mask, UG_Status* status);

/* x - y. */
UG_Tensor* UG_Sub(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* The sum over the given axes; with no axes, the input itself. `x` is the op's `input`. `axes` is
 * the op's `reduction_indices`. */
UG_Tensor* UG_Sum(UG_Context* ctx, UG_Tensor* x, const int64_t* axes, int32_t num_axes,
                  int32_t keep_dims, UG_Status* status);

/* Each [m,n] matrix as u * diag(s) * v', with s descending and the largest element of each of its
 * columns of v positive. u and v have min(m, n) orthonormal columns, with `full_matrices` m and n,
 * and without `compute_uv` none. `outputs` gets 3 tensors: s, u, v. */
UG_Code UG_Svd(UG_Context* ctx, UG_Tensor* input, int32_t compute_uv, int32_t full_matrices,
               UG_Tensor** outputs, UG_Status* status);

/* The tangent. */
UG_Tensor* UG_Tan(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* The hyperbolic tangent. */
UG_Tensor* UG_Tanh(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* The one or more elements of a list joined along their first axis, and the length of each. An
 * unset element i is zeros of `element_shape`, with leading_dims[i] rows. `outputs` gets 2 tensors:
 * tensor, lengths. */
UG_Code UG_TensorListConcatV2(UG_Context* ctx, UG_Tensor* input_handle, UG_Tensor* element_shape,
                              UG_Tensor* leading_dims, UG_DataType element_dtype,
                              UG_Tensor** outputs, UG_Status* status);

/* The slices of a tensor along its first axis, as a list. */
UG_Tensor* UG_TensorListFromTensor(UG_Context* ctx, UG_Tensor* tensor, UG_Tensor* element_shape,
                                   UG_Status* status);

/* The elements at `indices` along a new first axis. */
UG_Tensor* UG_TensorListGather(UG_Context* ctx, UG_Tensor* input_handle, UG_Tensor* indices,
                               UG_Tensor* element_shape, UG_DataType element_dtype,
                               UG_Status* status);

/* Element `index` of the list. */
UG_Tensor* UG_TensorListGetItem(UG_Context* ctx, UG_Tensor* input_handle, UG_Tensor* index,
                                UG_Tensor* element_shape, UG_DataType element_dtype,
                                UG_Status* status);

/* The number of elements in the list, as int32. */
UG_Tensor* UG_TensorListLength(UG_Context* ctx, UG_Tensor* input_handle, UG_Status* status);

/* The list without its last element, and that element. `outputs` gets 2 tensors: output_handle,
 * tensor. */
UG_Code UG_TensorListPopBack(UG_Context* ctx, UG_Tensor* input_handle, UG_Tensor* element_shape,
                             UG_DataType element_dtype, UG_Tensor** outputs, UG_Status* status);

/* The list with `tensor` added at the end. */
UG_Tensor* UG_TensorListPushBack(UG_Context* ctx, UG_Tensor* input_handle, UG_Tensor* tensor,
                                 UG_Status* status);

/* A list of `num_elements` unset elements, which read as zeros. */
UG_Tensor* UG_TensorListReserve(UG_Context* ctx, UG_Tensor* element_shape, UG_Tensor* num_elements,
                                UG_DataType element_dtype, UG_Status* status);

/* The list cut to `size` elements, or filled up with unset ones. */
UG_Tensor* UG_TensorListResize(UG_Context* ctx, UG_Tensor* input_handle, UG_Tensor* size,
                               UG_Status* status);

/* The list with row i of `tensor` at indices[i]. */
UG_Tensor* UG_TensorListScatterIntoExistingList(UG_Context* ctx, UG_Tensor* input_handle,
                                                UG_Tensor* tensor, UG_Tensor* indices,
                                                UG_Status* status);

/* A list with row i of `tensor` at indices[i], and zeros elsewhere. If `num_elements` is -1, it
 * ends at the largest index. `element_shape` is not enforced. */
UG_Tensor* UG_TensorListScatterV2(UG_Context* ctx, UG_Tensor* tensor, UG_Tensor* indices,
                                  UG_Tensor* element_shape, UG_Tensor* num_elements,
                                  UG_Status* status);

/* The list with element `index` replaced. */
UG_Tensor* UG_TensorListSetItem(UG_Context* ctx, UG_Tensor* input_handle, UG_Tensor* index,
                                UG_Tensor* item, UG_Status* status);

/* A list of the pieces that `tensor` is cut into along its first axis, with the given lengths.
 * `element_shape` is not enforced. */
UG_Tensor* UG_TensorListSplit(UG_Context* ctx, UG_Tensor* tensor, UG_Tensor* element_shape,
                              UG_Tensor* lengths, UG_Status* status);

/* The elements of the list along a new first axis. Unless it is -1, `num_elements` must be the
 * length. `element_dtype` may be any but variant. `num_elements` has the default -1. */
UG_Tensor* UG_TensorListStack(UG_Context* ctx, UG_Tensor* input_handle, UG_Tensor* element_shape,
                              UG_DataType element_dtype, int64_t num_elements, UG_Status* status);

/* A tensor plus updates in the slices that GatherNd would read. Repeats add up. */
UG_Tensor* UG_TensorScatterAdd(UG_Context* ctx, UG_Tensor* tensor, UG_Tensor* indices,
                               UG_Tensor* updates, UG_Status* status);

/* The maximum of a tensor and the updates, in the slices that GatherNd would read. Indices may
 * repeat, and ties share the gradient. */
UG_Tensor* UG_TensorScatterMax(UG_Context* ctx, UG_Tensor* tensor, UG_Tensor* indices,
                               UG_Tensor* updates, UG_Status* status);

/* As TensorScatterMax, for the minimum. */
UG_Tensor* UG_TensorScatterMin(UG_Context* ctx, UG_Tensor* tensor, UG_Tensor* indices,
                               UG_Tensor* updates, UG_Status* status);

/* A tensor times updates in the slices that GatherNd would read. Indices may repeat, and the
 * derivatives of every order hold at zeros. */
UG_Tensor* UG_TensorScatterMul(UG_Context* ctx, UG_Tensor* tensor, UG_Tensor* indices,
                               UG_Tensor* updates, UG_Status* status);

/* A tensor less updates in the slices that GatherNd would read. Repeats add up. */
UG_Tensor* UG_TensorScatterSub(UG_Context* ctx, UG_Tensor* tensor, UG_Tensor* indices,
                               UG_Tensor* updates, UG_Status* status);

/* A tensor with updates in place of the slices that GatherNd would read. Where an index repeats,
 * the last update wins. */
UG_Tensor* UG_TensorScatterUpdate(UG_Context* ctx, UG_Tensor* tensor, UG_Tensor* indices,
                                  UG_Tensor* updates, UG_Status* status);

/* The input with the part that StridedSlice selects replaced by value, which is broadcast.
 * `begin_mask` has the default 0. `end_mask` has the default 0. `ellipsis_mask` has the default 0.
 * `new_axis_mask` has the default 0. `shrink_axis_mask` has the default 0. */
UG_Tensor* UG_TensorStridedSliceUpdate(UG_Context* ctx, UG_Tensor* input, const int64_t* begin,
                                       int32_t num_begin, const int64_t* end, int32_t num_end,
                                       const int64_t* strides, int32_t num_strides,
                                       UG_Tensor* value, int64_t begin_mask, int64_t end_mask,
                                       int64_t ellipsis_mask, int64_t new_axis_mask,
                                       int64_t shrink_axis_mask, UG_Status* status);

/* Sums products over axis axes_a[i] of a and axis axes_b[i] of b, for every i. The result has the
 * other axes of a, and then those of b. */
UG_Tensor* UG_Tensordot(UG_Context* ctx, UG_Tensor* a, UG_Tensor* b, const int64_t* axes_a,
                        int32_t num_axes_a, const int64_t* axes_b, int32_t num_axes_b,
                        UG_Status* status);

/* Repeats a whole tensor multiples[i] times along each axis i. */
UG_Tensor* UG_Tile(UG_Context* ctx, UG_Tensor* input, const int64_t* multiples,
                   int32_t num_multiples, UG_Status* status);

/* The k largest elements along the last axis, largest first, and their indices. Of equal elements
 * the earlier comes first, and NaN counts as the largest. `outputs` gets 2 tensors: values,
 * indices. */
UG_Code UG_TopKV2(UG_Context* ctx, UG_Tensor* input, int64_t k, UG_Tensor** outputs,
                  UG_Status* status);

/* Permutes the axes: axis i of the result is axis perm[i] of x. */
UG_Tensor* UG_Transpose(UG_Context* ctx, UG_Tensor* x, const int64_t* perm, int32_t num_perm,
                        UG_Status* status);

/* Zeroes each matrix above the diagonal `offset` above the main one. `offset` has the default 0. */
UG_Tensor* UG_Tril(UG_Context* ctx, UG_Tensor* x, int64_t offset, UG_Status* status);

/* Zeroes each matrix below the diagonal `offset` above the main one. `offset` has the default 0. */
UG_Tensor* UG_Triu(UG_Context* ctx, UG_Tensor* x, int64_t offset, UG_Status* status);

/* The nearest whole number towards zero. */
UG_Tensor* UG_Trunc(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

/* x / y, rounded towards zero. Dividing an integer by zero is an error. */
UG_Tensor* UG_TruncateDiv(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* The remainder of TruncateDiv, which has the sign of x. */
UG_Tensor* UG_TruncateMod(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* Unique, with how often each element appears. `out_idx` may be int32, int64 and has the default
 * int32. `outputs` gets 3 tensors: y, idx, count. */
UG_Code UG_UniqueWithCounts(UG_Context* ctx, UG_Tensor* x, UG_DataType out_idx, UG_Tensor** outputs,
                            UG_Status* status);

/* The num slices of a tensor along an axis, each without that axis. `axis` has the default 0.
 * `num_outputs` must be the number of results. */
UG_Code UG_Unpack(UG_Context* ctx, UG_Tensor* value, int64_t num, int64_t axis, UG_Tensor** outputs,
                  int32_t num_outputs, UG_Status* status);

/* As UnsortedSegmentSum, for the maximum. Ties share the gradient. An empty segment has the lowest
 * finite number of the dtype that the op computes in. */
UG_Tensor* UG_UnsortedSegmentMax(UG_Context* ctx, UG_Tensor* data, UG_Tensor* segment_ids,
                                 int64_t num_segments, UG_Status* status);

/* As UnsortedSegmentSum, for the mean. An empty segment has zeros. */
UG_Tensor* UG_UnsortedSegmentMean(UG_Context* ctx, UG_Tensor* data, UG_Tensor* segment_ids,
                                  int64_t num_segments, UG_Status* status);

/* As UnsortedSegmentSum, for the minimum. Ties share the gradient. An empty segment has the largest
 * finite number of the dtype that the op computes in. */
UG_Tensor* UG_UnsortedSegmentMin(UG_Context* ctx, UG_Tensor* data, UG_Tensor* segment_ids,
                                 int64_t num_segments, UG_Status* status);

/* As UnsortedSegmentSum, for the product. Its derivatives of every order hold at zeros. */
UG_Tensor* UG_UnsortedSegmentProd(UG_Context* ctx, UG_Tensor* data, UG_Tensor* segment_ids,
                                  int64_t num_segments, UG_Status* status);

/* Sums the slices of data that have the same segment id. A negative id drops its slice. */
UG_Tensor* UG_UnsortedSegmentSum(UG_Context* ctx, UG_Tensor* data, UG_Tensor* segment_ids,
                                 int64_t num_segments, UG_Status* status);

/* As LowerBound, but equal elements count too. `out_type` may be int32, int64 and has the default
 * int32. */
UG_Tensor* UG_UpperBound(UG_Context* ctx, UG_Tensor* sorted_inputs, UG_Tensor* values,
                         UG_DataType out_type, UG_Status* status);

/* The sum of the squared deviations from the mean over the given axes, divided by their number less
 * ddof. `x` is the op's `input`. `axes` is the op's `reduction_indices`. `ddof` has the default 0.
 * */
UG_Tensor* UG_Variance(UG_Context* ctx, UG_Tensor* x, const int64_t* axes, int32_t num_axes,
                       int32_t keep_dims, double ddof, UG_Status* status);

/* The positions of the elements that are not zero, in order, as the rows of an int64 matrix. */
UG_Tensor* UG_Where(UG_Context* ctx, UG_Tensor* input, UG_Status* status);

/* x / y, but 0 wherever x is 0. */
UG_Tensor* UG_Xdivy(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* x * log(1 + y), but 0 wherever x is 0. */
UG_Tensor* UG_Xlog1py(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* x * log(y), but 0 wherever x is 0. */
UG_Tensor* UG_Xlogy(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status);

/* Zeros with the dtype and shape of x. */
UG_Tensor* UG_ZerosLike(UG_Context* ctx, UG_Tensor* x, UG_Status* status);

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_OPS_H_ */
