//! A function for each built-in op, which runs it in the current context. The semantics are those
//! of `tf.raw_ops`. [`Op`](crate::Op) can set the attributes that these leave at their defaults.

// Generated from the op registry by `make generate`. Do not edit.

#![allow(clippy::too_many_arguments)]

use crate::current::context;
use crate::ffi::{array, c_string, count, fixed_outputs, outputs};
use crate::op::output_count;
use crate::{DType, Operand, Result, Tensor, Tree};

/// |x|. Its slope at 0 is 0.
#[doc(alias = "Abs")]
pub fn abs(x: &Tensor) -> Result<Tensor> {
    make!(UG_Abs(context()?, x.as_raw())).map(Tensor)
}

/// The inverse cosine.
#[doc(alias = "Acos")]
pub fn acos(x: &Tensor) -> Result<Tensor> {
    make!(UG_Acos(context()?, x.as_raw())).map(Tensor)
}

/// The inverse hyperbolic cosine.
#[doc(alias = "Acosh")]
pub fn acosh(x: &Tensor) -> Result<Tensor> {
    make!(UG_Acosh(context()?, x.as_raw())).map(Tensor)
}

/// The sum of one or more tensors of the same shape, or of tensor lists.
#[doc(alias = "AddN")]
pub fn add_n(inputs: impl Tree) -> Result<Tensor> {
    let inputs = inputs.tensors();
    make!(UG_AddN(context()?, array(&inputs), count(inputs.len()))).map(Tensor)
}

/// x + y.
#[doc(alias = "AddV2")]
pub fn add_v2(x: impl Operand, y: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_AddV2(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// Whether every element along the given axes is true.
#[doc(alias = "All")]
pub fn all(x: &Tensor, axes: &[i64], keep_dims: bool) -> Result<Tensor> {
    make!(UG_All(context()?, x.as_raw(), axes.as_ptr(), count(axes.len()),
        keep_dims.into())).map(Tensor)
}

/// The argument, in \[-pi, pi\].
#[doc(alias = "Angle")]
pub fn angle(input: &Tensor) -> Result<Tensor> {
    make!(UG_Angle(context()?, input.as_raw())).map(Tensor)
}

/// Whether some element along the given axes is true.
#[doc(alias = "Any")]
pub fn any(x: &Tensor, axes: &[i64], keep_dims: bool) -> Result<Tensor> {
    make!(UG_Any(context()?, x.as_raw(), axes.as_ptr(), count(axes.len()),
        keep_dims.into())).map(Tensor)
}

/// |x - y| \<= tolerance, for tensors of one shape.
#[doc(alias = "ApproximateEqual")]
pub fn approximate_equal(x: impl Operand, y: impl Operand, tolerance: f64) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_ApproximateEqual(context()?, x.as_raw(), y.as_raw(), tolerance)).map(Tensor)
}

/// The position of the first maximum, or NaN, along an axis. `output_type` may be int32, int64.
#[doc(alias = "ArgMax")]
pub fn arg_max(x: &Tensor, axis: i64, output_type: DType) -> Result<Tensor> {
    make!(UG_ArgMax(context()?, x.as_raw(), axis, output_type as i32)).map(Tensor)
}

/// The position of the first minimum, or NaN, along an axis. `output_type` may be int32, int64.
#[doc(alias = "ArgMin")]
pub fn arg_min(x: &Tensor, axis: i64, output_type: DType) -> Result<Tensor> {
    make!(UG_ArgMin(context()?, x.as_raw(), axis, output_type as i32)).map(Tensor)
}

/// The int64 positions from which Sort takes its elements. Equal elements keep their order.
#[doc(alias = "ArgSort")]
pub fn arg_sort(x: &Tensor, axis: i64) -> Result<Tensor> {
    make!(UG_ArgSort(context()?, x.as_raw(), axis)).map(Tensor)
}

/// The inverse sine.
#[doc(alias = "Asin")]
pub fn asin(x: &Tensor) -> Result<Tensor> {
    make!(UG_Asin(context()?, x.as_raw())).map(Tensor)
}

/// The inverse hyperbolic sine.
#[doc(alias = "Asinh")]
pub fn asinh(x: &Tensor) -> Result<Tensor> {
    make!(UG_Asinh(context()?, x.as_raw())).map(Tensor)
}

/// The inverse tangent.
#[doc(alias = "Atan")]
pub fn atan(x: &Tensor) -> Result<Tensor> {
    make!(UG_Atan(context()?, x.as_raw())).map(Tensor)
}

/// The angle of the point (x, y), in \[-pi, pi\].
#[doc(alias = "Atan2")]
pub fn atan2(y: impl Operand, x: impl Operand) -> Result<Tensor> {
    let imposed = [y.imposed_dtype(), x.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let y = y.into_tensor(imposed)?;
    let x = x.into_tensor(imposed)?;
    make!(UG_Atan2(context()?, y.as_raw(), x.as_raw())).map(Tensor)
}

/// The inverse hyperbolic tangent.
#[doc(alias = "Atanh")]
pub fn atanh(x: &Tensor) -> Result<Tensor> {
    make!(UG_Atanh(context()?, x.as_raw())).map(Tensor)
}

/// The mean of each window of \[batch, height, width, channels\] images, in which padding does not
/// count. ksize and strides have an entry for each axis. `padding` may be "SAME", "VALID".
#[doc(alias = "AvgPool")]
pub fn avg_pool(value: &Tensor, ksize: &[i64], strides: &[i64], padding: &str) -> Result<Tensor> {
    make!(UG_AvgPool(context()?, value.as_raw(), ksize.as_ptr(), count(ksize.len()),
        strides.as_ptr(), count(strides.len()), c_string(padding)?.as_ptr())).map(Tensor)
}

/// Like AvgPool, for \[batch, depth, height, width, channels\] images. `padding` may be "SAME",
/// "VALID".
#[doc(alias = "AvgPool3D")]
pub fn avg_pool3d(input: &Tensor, ksize: &[i64], strides: &[i64], padding: &str) -> Result<Tensor> {
    make!(UG_AvgPool3D(context()?, input.as_raw(), ksize.as_ptr(), count(ksize.len()),
        strides.as_ptr(), count(strides.len()), c_string(padding)?.as_ptr())).map(Tensor)
}

/// The mean of each window, in which padding does not count. The attributes are those of MaxPoolND.
/// `padding` may be "SAME", "VALID", "EXPLICIT". `explicit_paddings` may be empty.
#[doc(alias = "AvgPoolND")]
pub fn avg_pool_nd(input: &Tensor, ksize: &[i64], strides: &[i64], padding: &str,
        explicit_paddings: &[i64]) -> Result<Tensor> {
    make!(UG_AvgPoolND(context()?, input.as_raw(), ksize.as_ptr(), count(ksize.len()),
        strides.as_ptr(), count(strides.len()), c_string(padding)?.as_ptr(),
        explicit_paddings.as_ptr(), count(explicit_paddings.len()))).map(Tensor)
}

/// Matrix products over the last two axes; the axes before them broadcast. `adj_x` and `adj_y`
/// transpose the matrices first, and conjugate complex ones.
#[doc(alias = "BatchMatMulV2")]
pub fn batch_mat_mul_v2(x: impl Operand, y: impl Operand, adj_x: bool,
        adj_y: bool) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_BatchMatMulV2(context()?, x.as_raw(), y.as_raw(), adj_x.into(),
        adj_y.into())).map(Tensor)
}

/// Undoes SpaceToBatchND, and takes crops off where that adds paddings.
#[doc(alias = "BatchToSpaceND")]
pub fn batch_to_space_nd(input: &Tensor, block_shape: &[i64],
        crops: &[[i64; 2]]) -> Result<Tensor> {
    make!(UG_BatchToSpaceND(context()?, input.as_raw(),
        block_shape.as_ptr(), count(block_shape.len()),
        crops.as_ptr().cast(), count(crops.len()))).map(Tensor)
}

/// The modified Bessel function of the first kind and order 0.
#[doc(alias = "BesselI0")]
pub fn bessel_i0(x: &Tensor) -> Result<Tensor> {
    make!(UG_BesselI0(context()?, x.as_raw())).map(Tensor)
}

/// exp(-|x|) \* BesselI0(x). Its slope at 0 is 0.
#[doc(alias = "BesselI0e")]
pub fn bessel_i0e(x: &Tensor) -> Result<Tensor> {
    make!(UG_BesselI0e(context()?, x.as_raw())).map(Tensor)
}

/// The modified Bessel function of the first kind and order 1.
#[doc(alias = "BesselI1")]
pub fn bessel_i1(x: &Tensor) -> Result<Tensor> {
    make!(UG_BesselI1(context()?, x.as_raw())).map(Tensor)
}

/// exp(-|x|) \* BesselI1(x).
#[doc(alias = "BesselI1e")]
pub fn bessel_i1e(x: &Tensor) -> Result<Tensor> {
    make!(UG_BesselI1e(context()?, x.as_raw())).map(Tensor)
}

/// The regularised incomplete beta function: the probability that a beta number of shapes a and b
/// is below x. NaN unless a \> 0, b \> 0 and x is in \[0, 1\]. Its derivatives by a and b are NaN.
#[doc(alias = "Betainc")]
pub fn betainc(a: impl Operand, b: impl Operand, x: impl Operand) -> Result<Tensor> {
    let imposed = [a.imposed_dtype(), b.imposed_dtype(), x.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let a = a.into_tensor(imposed)?;
    let b = b.into_tensor(imposed)?;
    let x = x.into_tensor(imposed)?;
    make!(UG_Betainc(context()?, a.as_raw(), b.as_raw(), x.as_raw())).map(Tensor)
}

/// Adds a vector along the last axis (NHWC) or along the second (NCHW). `data_format` may be
/// "NHWC", "NCHW".
#[doc(alias = "BiasAdd")]
pub fn bias_add(value: impl Operand, bias: impl Operand, data_format: &str) -> Result<Tensor> {
    let imposed = [value.imposed_dtype(), bias.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let value = value.into_tensor(imposed)?;
    let bias = bias.into_tensor(imposed)?;
    make!(UG_BiasAdd(context()?, value.as_raw(), bias.as_raw(),
        c_string(data_format)?.as_ptr())).map(Tensor)
}

/// The bits that are set in both x and y.
#[doc(alias = "BitwiseAnd")]
pub fn bitwise_and(x: impl Operand, y: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_BitwiseAnd(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// The bits that are set in x or y.
#[doc(alias = "BitwiseOr")]
pub fn bitwise_or(x: impl Operand, y: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_BitwiseOr(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// The bits in which x and y differ.
#[doc(alias = "BitwiseXor")]
pub fn bitwise_xor(x: impl Operand, y: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_BitwiseXor(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// BlockLSTM with no forget_bias, and the gates in the order input, forget, cell, output. Returns
/// i, cs, f, o, ci, co, h.
#[doc(alias = "BlockLSTMV2")]
pub fn block_l_s_t_m_v2(seq_len_max: i64, x: impl Operand, cs_prev: impl Operand,
        h_prev: impl Operand, w: impl Operand, wci: impl Operand, wcf: impl Operand,
        wco: impl Operand, b: impl Operand, cell_clip: f64,
        use_peephole: bool) -> Result<[Tensor; 7]> {
    let imposed = [x.imposed_dtype(), cs_prev.imposed_dtype(), h_prev.imposed_dtype(),
        w.imposed_dtype(), wci.imposed_dtype(), wcf.imposed_dtype(), wco.imposed_dtype(),
        b.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let cs_prev = cs_prev.into_tensor(imposed)?;
    let h_prev = h_prev.into_tensor(imposed)?;
    let w = w.into_tensor(imposed)?;
    let wci = wci.into_tensor(imposed)?;
    let wcf = wcf.into_tensor(imposed)?;
    let wco = wco.into_tensor(imposed)?;
    let b = b.into_tensor(imposed)?;
    fixed_outputs(|results| call!(UG_BlockLSTMV2(context()?, seq_len_max, x.as_raw(),
        cs_prev.as_raw(), h_prev.as_raw(), w.as_raw(), wci.as_raw(), wcf.as_raw(), wco.as_raw(),
        b.as_raw(), cell_clip, use_peephole.into(), results)))
}

/// The shape that two shapes broadcast to.
#[doc(alias = "BroadcastArgs")]
pub fn broadcast_args(s0: impl Operand, s1: impl Operand) -> Result<Tensor> {
    let imposed = [s0.imposed_dtype(), s1.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let s0 = s0.into_tensor(imposed)?;
    let s1 = s1.into_tensor(imposed)?;
    make!(UG_BroadcastArgs(context()?, s0.as_raw(), s1.as_raw())).map(Tensor)
}

/// Repeats a tensor along new leading axes and along axes of size 1.
#[doc(alias = "BroadcastTo")]
pub fn broadcast_to(input: &Tensor, shape: &[i64]) -> Result<Tensor> {
    make!(UG_BroadcastTo(context()?, input.as_raw(),
        shape.as_ptr(), count(shape.len()))).map(Tensor)
}

/// Converts to DstT. A float becomes an integer by rounding towards zero and saturating, and NaN
/// becomes 0. A complex number becomes a real one by dropping its imaginary part. Gradients flow
/// only between floats and complex numbers. `dtype` may be any but variant.
#[doc(alias = "Cast")]
pub fn cast(x: &Tensor, dtype: DType) -> Result<Tensor> {
    make!(UG_Cast(context()?, x.as_raw(), dtype as i32)).map(Tensor)
}

/// The smallest whole number that is at least x.
#[doc(alias = "Ceil")]
pub fn ceil(x: &Tensor) -> Result<Tensor> {
    make!(UG_Ceil(context()?, x.as_raw())).map(Tensor)
}

/// The lower triangular L for which L \* L' is the symmetric matrix that has input's lower
/// triangle. If that is not positive definite, all of L's triangle is NaN.
#[doc(alias = "Cholesky")]
pub fn cholesky(input: &Tensor) -> Result<Tensor> {
    make!(UG_Cholesky(context()?, input.as_raw())).map(Tensor)
}

/// Limits t to a range. Each bound is a scalar or has the shape of t.
#[doc(alias = "ClipByValue")]
pub fn clip_by_value(t: impl Operand, clip_value_min: impl Operand,
        clip_value_max: impl Operand) -> Result<Tensor> {
    let imposed = [t.imposed_dtype(), clip_value_min.imposed_dtype(),
        clip_value_max.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let t = t.into_tensor(imposed)?;
    let clip_value_min = clip_value_min.into_tensor(imposed)?;
    let clip_value_max = clip_value_max.into_tensor(imposed)?;
    make!(UG_ClipByValue(context()?, t.as_raw(), clip_value_min.as_raw(),
        clip_value_max.as_raw())).map(Tensor)
}

/// NonMaxSuppressionV3 for each image and class of \[images, n, classes\] scores and \[images, n, 1
/// or classes, 4\] boxes, and then the best max_total_size of each image, followed by zeros. With
/// pad_per_class there is room for no more than the classes can give, and with clip_boxes the
/// corners are clipped to \[0, 1\]. Returns nmsed_boxes, nmsed_scores, nmsed_classes,
/// valid_detections.
#[doc(alias = "CombinedNonMaxSuppression")]
pub fn combined_non_max_suppression(boxes: impl Operand, scores: impl Operand,
        max_output_size_per_class: i64, max_total_size: i64, iou_threshold: &Tensor,
        score_threshold: &Tensor, pad_per_class: bool, clip_boxes: bool) -> Result<[Tensor; 4]> {
    let imposed = [boxes.imposed_dtype(), scores.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let boxes = boxes.into_tensor(imposed)?;
    let scores = scores.into_tensor(imposed)?;
    fixed_outputs(|results| call!(UG_CombinedNonMaxSuppression(context()?, boxes.as_raw(),
        scores.as_raw(), max_output_size_per_class, max_total_size, iou_threshold.as_raw(),
        score_threshold.as_raw(), pad_per_class.into(), clip_boxes.into(), results)))
}

/// real + imag \* i. The two broadcast.
#[doc(alias = "Complex")]
pub fn complex(real: impl Operand, imag: impl Operand) -> Result<Tensor> {
    let imposed = [real.imposed_dtype(), imag.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let real = real.into_tensor(imposed)?;
    let imag = imag.into_tensor(imposed)?;
    make!(UG_Complex(context()?, real.as_raw(), imag.as_raw())).map(Tensor)
}

/// |x|, which overflows only if the result does. Its slope at 0 is 0.
#[doc(alias = "ComplexAbs")]
pub fn complex_abs(x: &Tensor) -> Result<Tensor> {
    make!(UG_ComplexAbs(context()?, x.as_raw())).map(Tensor)
}

/// Joins tensors end to end along an axis.
#[doc(alias = "ConcatV2")]
pub fn concat_v2(values: impl Tree, axis: i64) -> Result<Tensor> {
    let values = values.tensors();
    make!(UG_ConcatV2(context()?, array(&values), count(values.len()), axis)).map(Tensor)
}

/// The complex conjugate.
#[doc(alias = "Conj")]
pub fn conj(input: &Tensor) -> Result<Tensor> {
    make!(UG_Conj(context()?, input.as_raw())).map(Tensor)
}

/// Einsum as NumPy has it. Any number of tensors are multiplied from left to right, and an axis of
/// size 1 broadcasts against its label's size in the others. Without "-\>" the output has the
/// labels that occur once, in alphabetical order.
#[doc(alias = "Contract")]
pub fn contract(inputs: impl Tree, equation: &str) -> Result<Tensor> {
    let inputs = inputs.tensors();
    make!(UG_Contract(context()?, array(&inputs), count(inputs.len()),
        c_string(equation)?.as_ptr())).map(Tensor)
}

/// Correlates \[batch, height, width, channels\] images with a \[height, width, in, out\] filter,
/// in groups if channels is a multiple of in. Strides and dilations have an entry for each axis of
/// the images, and explicit_paddings a pair. `padding` may be "SAME", "VALID", "EXPLICIT".
/// `explicit_paddings` may be empty. `dilations` may be empty.
#[doc(alias = "Conv2D")]
pub fn conv2d(input: impl Operand, filter: impl Operand, strides: &[i64], padding: &str,
        explicit_paddings: &[i64], dilations: &[i64]) -> Result<Tensor> {
    let imposed = [input.imposed_dtype(), filter.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let input = input.into_tensor(imposed)?;
    let filter = filter.into_tensor(imposed)?;
    make!(UG_Conv2D(context()?, input.as_raw(), filter.as_raw(),
        strides.as_ptr(), count(strides.len()), c_string(padding)?.as_ptr(),
        explicit_paddings.as_ptr(), count(explicit_paddings.len()),
        dilations.as_ptr(), count(dilations.len()))).map(Tensor)
}

/// Conv2D's gradient for images of shape input_sizes: the transposed convolution. `padding` may be
/// "SAME", "VALID", "EXPLICIT". `explicit_paddings` may be empty. `dilations` may be empty.
#[doc(alias = "Conv2DBackpropInput")]
pub fn conv2d_backprop_input(input_sizes: &[i64], filter: impl Operand, out_backprop: impl Operand,
        strides: &[i64], padding: &str, explicit_paddings: &[i64],
        dilations: &[i64]) -> Result<Tensor> {
    let imposed = [filter.imposed_dtype(), out_backprop.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let filter = filter.into_tensor(imposed)?;
    let out_backprop = out_backprop.into_tensor(imposed)?;
    make!(UG_Conv2DBackpropInput(context()?, input_sizes.as_ptr(), count(input_sizes.len()),
        filter.as_raw(), out_backprop.as_raw(), strides.as_ptr(), count(strides.len()),
        c_string(padding)?.as_ptr(), explicit_paddings.as_ptr(), count(explicit_paddings.len()),
        dilations.as_ptr(), count(dilations.len()))).map(Tensor)
}

/// Like Conv2D, for \[batch, depth, height, width, channels\] images. `padding` may be "SAME",
/// "VALID". `dilations` may be empty.
#[doc(alias = "Conv3D")]
pub fn conv3d(input: impl Operand, filter: impl Operand, strides: &[i64], padding: &str,
        dilations: &[i64]) -> Result<Tensor> {
    let imposed = [input.imposed_dtype(), filter.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let input = input.into_tensor(imposed)?;
    let filter = filter.into_tensor(imposed)?;
    make!(UG_Conv3D(context()?, input.as_raw(), filter.as_raw(),
        strides.as_ptr(), count(strides.len()), c_string(padding)?.as_ptr(),
        dilations.as_ptr(), count(dilations.len()))).map(Tensor)
}

/// Conv3D's gradient for images of shape input_sizes: the transposed convolution. `padding` may be
/// "SAME", "VALID". `dilations` may be empty.
#[doc(alias = "Conv3DBackpropInputV2")]
pub fn conv3d_backprop_input_v2(input_sizes: &[i64], filter: impl Operand,
        out_backprop: impl Operand, strides: &[i64], padding: &str,
        dilations: &[i64]) -> Result<Tensor> {
    let imposed = [filter.imposed_dtype(), out_backprop.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let filter = filter.into_tensor(imposed)?;
    let out_backprop = out_backprop.into_tensor(imposed)?;
    make!(UG_Conv3DBackpropInputV2(context()?, input_sizes.as_ptr(), count(input_sizes.len()),
        filter.as_raw(), out_backprop.as_raw(), strides.as_ptr(), count(strides.len()),
        c_string(padding)?.as_ptr(), dilations.as_ptr(), count(dilations.len()))).map(Tensor)
}

/// Correlates \[batch, sizes..., channels\] images with a \[taps..., in, out\] filter, in groups if
/// channels is a multiple of in. Strides and dilations have an entry for each of the 1 to 3 spatial
/// axes, and explicit_paddings a pair. Without dilations the taps are adjacent. `padding` may be
/// "SAME", "VALID", "EXPLICIT". `explicit_paddings` may be empty. `dilations` may be empty.
#[doc(alias = "ConvND")]
pub fn conv_nd(input: impl Operand, filter: impl Operand, strides: &[i64], padding: &str,
        explicit_paddings: &[i64], dilations: &[i64]) -> Result<Tensor> {
    let imposed = [input.imposed_dtype(), filter.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let input = input.into_tensor(imposed)?;
    let filter = filter.into_tensor(imposed)?;
    make!(UG_ConvND(context()?, input.as_raw(), filter.as_raw(),
        strides.as_ptr(), count(strides.len()), c_string(padding)?.as_ptr(),
        explicit_paddings.as_ptr(), count(explicit_paddings.len()),
        dilations.as_ptr(), count(dilations.len()))).map(Tensor)
}

/// The transpose of ConvND with the same attributes and filter, which here is \[taps..., out /
/// groups, in\]. A size becomes size \* stride if padding is SAME, and otherwise the least that
/// ConvND takes to it, plus that axis's output_padding. `padding` may be "SAME", "VALID",
/// "EXPLICIT". `explicit_paddings` may be empty. `dilations` may be empty. `output_padding` may be
/// empty.
#[doc(alias = "ConvTransposeND")]
pub fn conv_transpose_nd(input: impl Operand, filter: impl Operand, strides: &[i64], padding: &str,
        explicit_paddings: &[i64], dilations: &[i64], output_padding: &[i64],
        groups: i64) -> Result<Tensor> {
    let imposed = [input.imposed_dtype(), filter.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let input = input.into_tensor(imposed)?;
    let filter = filter.into_tensor(imposed)?;
    make!(UG_ConvTransposeND(context()?, input.as_raw(), filter.as_raw(),
        strides.as_ptr(), count(strides.len()), c_string(padding)?.as_ptr(),
        explicit_paddings.as_ptr(), count(explicit_paddings.len()),
        dilations.as_ptr(), count(dilations.len()),
        output_padding.as_ptr(), count(output_padding.len()), groups)).map(Tensor)
}

/// The convolution of two vectors: element k is the sum of a\[i\] \* v\[k - i\]. Mode "same" keeps
/// as many from the middle as the longer vector has, and "valid" those where the shorter lies
/// wholly inside it. `mode` may be "full", "same", "valid".
#[doc(alias = "Convolve")]
pub fn convolve(a: impl Operand, v: impl Operand, mode: &str) -> Result<Tensor> {
    let imposed = [a.imposed_dtype(), v.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let a = a.into_tensor(imposed)?;
    let v = v.into_tensor(imposed)?;
    make!(UG_Convolve(context()?, a.as_raw(), v.as_raw(), c_string(mode)?.as_ptr())).map(Tensor)
}

/// The cosine.
#[doc(alias = "Cos")]
pub fn cos(x: &Tensor) -> Result<Tensor> {
    make!(UG_Cos(context()?, x.as_raw())).map(Tensor)
}

/// The hyperbolic cosine.
#[doc(alias = "Cosh")]
pub fn cosh(x: &Tensor) -> Result<Tensor> {
    make!(UG_Cosh(context()?, x.as_raw())).map(Tensor)
}

/// For each box (y1, x1, y2, x2), a grid of crop_size samples from corner to corner of the NHWC
/// image that box_ind names. 0 and 1 are the centres of the outermost pixels, and beyond them is
/// extrapolation_value. The result is float32, unless image and boxes are both float64. `method`
/// may be "bilinear", "nearest".
#[doc(alias = "CropAndResize")]
pub fn crop_and_resize(image: &Tensor, boxes: &Tensor, box_ind: &Tensor, crop_size: &[i64],
        method: &str, extrapolation_value: f64) -> Result<Tensor> {
    make!(UG_CropAndResize(context()?, image.as_raw(), boxes.as_raw(), box_ind.as_raw(),
        crop_size.as_ptr(), count(crop_size.len()), c_string(method)?.as_ptr(),
        extrapolation_value)).map(Tensor)
}

/// The cross products of vectors along the last axis. The other axes broadcast.
#[doc(alias = "Cross")]
pub fn cross(a: impl Operand, b: impl Operand) -> Result<Tensor> {
    let imposed = [a.imposed_dtype(), b.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let a = a.into_tensor(imposed)?;
    let b = b.into_tensor(imposed)?;
    make!(UG_Cross(context()?, a.as_raw(), b.as_raw())).map(Tensor)
}

/// Running products along an axis, with the options of Cumsum. Its derivatives of every order hold
/// at zeros.
#[doc(alias = "Cumprod")]
pub fn cumprod(x: &Tensor, axis: i64, exclusive: bool, reverse: bool) -> Result<Tensor> {
    make!(UG_Cumprod(context()?, x.as_raw(), axis, exclusive.into(), reverse.into())).map(Tensor)
}

/// Running sums along an axis. With `exclusive` each leaves out its own element, and with `reverse`
/// they start from the end.
#[doc(alias = "Cumsum")]
pub fn cumsum(x: &Tensor, axis: i64, exclusive: bool, reverse: bool) -> Result<Tensor> {
    make!(UG_Cumsum(context()?, x.as_raw(), axis, exclusive.into(), reverse.into())).map(Tensor)
}

/// Undoes SpaceToDepth. `data_format` may be "NHWC", "NCHW".
#[doc(alias = "DepthToSpace")]
pub fn depth_to_space(input: &Tensor, block_size: i64, data_format: &str) -> Result<Tensor> {
    make!(UG_DepthToSpace(context()?, input.as_raw(), block_size,
        c_string(data_format)?.as_ptr())).map(Tensor)
}

/// Like Conv2D, but correlates each channel with filters of its own. A \[height, width, channels,
/// multiplier\] filter gives channels \* multiplier channels. `padding` may be "SAME", "VALID",
/// "EXPLICIT". `explicit_paddings` may be empty. `dilations` may be empty.
#[doc(alias = "DepthwiseConv2dNative")]
pub fn depthwise_conv2d_native(input: impl Operand, filter: impl Operand, strides: &[i64],
        padding: &str, explicit_paddings: &[i64], dilations: &[i64]) -> Result<Tensor> {
    let imposed = [input.imposed_dtype(), filter.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let input = input.into_tensor(imposed)?;
    let filter = filter.into_tensor(imposed)?;
    make!(UG_DepthwiseConv2dNative(context()?, input.as_raw(), filter.as_raw(),
        strides.as_ptr(), count(strides.len()), c_string(padding)?.as_ptr(),
        explicit_paddings.as_ptr(), count(explicit_paddings.len()),
        dilations.as_ptr(), count(dilations.len()))).map(Tensor)
}

/// The diagonal `offset` above the main one of two axes. It becomes the last axis.
#[doc(alias = "Diagonal")]
pub fn diagonal(x: &Tensor, offset: i64, axis1: i64, axis2: i64) -> Result<Tensor> {
    make!(UG_Diagonal(context()?, x.as_raw(), offset, axis1, axis2)).map(Tensor)
}

/// Square matrices with the last axis of x on the diagonal `offset` above the main one, and zeros
/// elsewhere.
#[doc(alias = "DiagonalMatrix")]
pub fn diagonal_matrix(x: &Tensor, offset: i64) -> Result<Tensor> {
    make!(UG_DiagonalMatrix(context()?, x.as_raw(), offset)).map(Tensor)
}

/// The differences between neighbours along an axis, taken n times. For bools, whether they differ.
#[doc(alias = "Diff")]
pub fn diff(x: &Tensor, n: i64, axis: i64) -> Result<Tensor> {
    make!(UG_Diff(context()?, x.as_raw(), n, axis)).map(Tensor)
}

/// The derivative of Lgamma.
#[doc(alias = "Digamma")]
pub fn digamma(x: &Tensor) -> Result<Tensor> {
    make!(UG_Digamma(context()?, x.as_raw())).map(Tensor)
}

/// x / y. Integers round towards zero, and dividing one by zero is an error.
#[doc(alias = "Div")]
pub fn div(x: impl Operand, y: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_Div(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// x / y, but 0 wherever y is 0.
#[doc(alias = "DivNoNan")]
pub fn div_no_nan(x: impl Operand, y: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_DivNoNan(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// Zeroes each element with probability rate and scales the others by 1 / (1 - rate). A seed of two
/// integers fixes the choice.
#[doc(alias = "Dropout")]
pub fn dropout(x: &Tensor, seed: &Tensor, rate: f64) -> Result<Tensor> {
    make!(UG_Dropout(context()?, x.as_raw(), seed.as_raw(), rate)).map(Tensor)
}

/// Output i stacks the slices of data whose element of partitions is i, in their order.
#[doc(alias = "DynamicPartition")]
pub fn dynamic_partition(data: &Tensor, partitions: &Tensor,
        num_partitions: i64) -> Result<Vec<Tensor>> {
    let length = output_count(num_partitions);
    outputs(length, |results| call!(UG_DynamicPartition(context()?, data.as_raw(),
        partitions.as_raw(), num_partitions, results, count(length))))
}

/// The block of a given size at the indices in the vector start. A negative index counts from the
/// end, and the block is moved to fit inside x.
#[doc(alias = "DynamicSlice")]
pub fn dynamic_slice(x: &Tensor, start: &Tensor, size: &[i64]) -> Result<Tensor> {
    make!(UG_DynamicSlice(context()?, x.as_raw(), start.as_raw(),
        size.as_ptr(), count(size.len()))).map(Tensor)
}

/// Takes some tensors of indices and then as many of data, and puts each row of data at its index.
/// The last one for an index wins, and a row with none is zeros.
#[doc(alias = "DynamicStitch")]
pub fn dynamic_stitch(inputs: impl Tree) -> Result<Tensor> {
    let inputs = inputs.tensors();
    make!(UG_DynamicStitch(context()?, array(&inputs), count(inputs.len()))).map(Tensor)
}

/// x with update in place of the block that DynamicSlice would read.
#[doc(alias = "DynamicUpdateSlice")]
pub fn dynamic_update_slice(x: impl Operand, update: impl Operand,
        start: &Tensor) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), update.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let update = update.into_tensor(imposed)?;
    make!(UG_DynamicUpdateSlice(context()?, x.as_raw(), update.as_raw(),
        start.as_raw())).map(Tensor)
}

/// A contraction of one or two tensors in Einstein's notation, such as "...ij,jk-\>...ik". Labels
/// that the output lacks are summed, a repeated label is a diagonal, and the axes under "..."
/// broadcast.
#[doc(alias = "Einsum")]
pub fn einsum(inputs: impl Tree, equation: &str) -> Result<Tensor> {
    let inputs = inputs.tensors();
    make!(UG_Einsum(context()?, array(&inputs), count(inputs.len()),
        c_string(equation)?.as_ptr())).map(Tensor)
}

/// exp(x) - 1 where x is negative, x elsewhere.
#[doc(alias = "Elu")]
pub fn elu(x: &Tensor) -> Result<Tensor> {
    make!(UG_Elu(context()?, x.as_raw())).map(Tensor)
}

/// A list with no elements. An `element_shape` has -1 for an unknown size, or is the scalar -1 for
/// an unknown rank. `max_num_elements` is not enforced.
#[doc(alias = "EmptyTensorList")]
pub fn empty_tensor_list(element_shape: &Tensor, max_num_elements: &Tensor,
        element_dtype: DType) -> Result<Tensor> {
    make!(UG_EmptyTensorList(context()?, element_shape.as_raw(), max_num_elements.as_raw(),
        element_dtype as i32)).map(Tensor)
}

/// x == y. The shapes must broadcast.
#[doc(alias = "Equal")]
pub fn equal(x: impl Operand, y: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_Equal(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// The error function.
#[doc(alias = "Erf")]
pub fn erf(x: &Tensor) -> Result<Tensor> {
    make!(UG_Erf(context()?, x.as_raw())).map(Tensor)
}

/// 1 - erf(x), accurate for large x.
#[doc(alias = "Erfc")]
pub fn erfc(x: &Tensor) -> Result<Tensor> {
    make!(UG_Erfc(context()?, x.as_raw())).map(Tensor)
}

/// The inverse of Erf.
#[doc(alias = "Erfinv")]
pub fn erfinv(x: &Tensor) -> Result<Tensor> {
    make!(UG_Erfinv(context()?, x.as_raw())).map(Tensor)
}

/// sqrt(sum(x^2)) over the given axes. Its slope is 0 where it is 0.
#[doc(alias = "EuclideanNorm")]
pub fn euclidean_norm(x: &Tensor, axes: &[i64], keep_dims: bool) -> Result<Tensor> {
    make!(UG_EuclideanNorm(context()?, x.as_raw(), axes.as_ptr(), count(axes.len()),
        keep_dims.into())).map(Tensor)
}

/// The floor of the exact x / y, which goes with FloorMod. For 1 and 0.1 it is 9, where FloorDiv
/// rounds the quotient first and gives 10.
#[doc(alias = "ExactFloorDiv")]
pub fn exact_floor_div(x: impl Operand, y: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_ExactFloorDiv(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// e to the power x.
#[doc(alias = "Exp")]
pub fn exp(x: &Tensor) -> Result<Tensor> {
    make!(UG_Exp(context()?, x.as_raw())).map(Tensor)
}

/// Inserts an axis of size 1.
#[doc(alias = "ExpandDims")]
pub fn expand_dims(input: &Tensor, axis: i64) -> Result<Tensor> {
    make!(UG_ExpandDims(context()?, input.as_raw(), axis)).map(Tensor)
}

/// exp(x) - 1, accurate near 0.
#[doc(alias = "Expm1")]
pub fn expm1(x: &Tensor) -> Result<Tensor> {
    make!(UG_Expm1(context()?, x.as_raw())).map(Tensor)
}

/// The discrete Fourier transform over the last axis.
#[doc(alias = "FFT")]
pub fn fft(input: &Tensor) -> Result<Tensor> {
    make!(UG_FFT(context()?, input.as_raw())).map(Tensor)
}

/// The discrete Fourier transform over the last two axes.
#[doc(alias = "FFT2D")]
pub fn fft2d(input: &Tensor) -> Result<Tensor> {
    make!(UG_FFT2D(context()?, input.as_raw())).map(Tensor)
}

/// The discrete Fourier transform over the last three axes.
#[doc(alias = "FFT3D")]
pub fn fft3d(input: &Tensor) -> Result<Tensor> {
    make!(UG_FFT3D(context()?, input.as_raw())).map(Tensor)
}

/// A tensor of the given shape with every element set to a scalar.
#[doc(alias = "Fill")]
pub fn fill(shape: &[i64], value: &Tensor) -> Result<Tensor> {
    make!(UG_Fill(context()?, shape.as_ptr(), count(shape.len()), value.as_raw())).map(Tensor)
}

/// The largest whole number that is at most x.
#[doc(alias = "Floor")]
pub fn floor(x: &Tensor) -> Result<Tensor> {
    make!(UG_Floor(context()?, x.as_raw())).map(Tensor)
}

/// x / y, rounded down. Dividing an integer by zero is an error.
#[doc(alias = "FloorDiv")]
pub fn floor_div(x: impl Operand, y: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_FloorDiv(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// The remainder of FloorDiv, which has the sign of y.
#[doc(alias = "FloorMod")]
pub fn floor_mod(x: impl Operand, y: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_FloorMod(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// Normalises each channel of x, by the batch's statistics in training and otherwise by mean and
/// variance, then scales and shifts it. Also returns the updated running mean and variance, the two
/// that were used, and a scalar 0. Returns y, batch_mean, batch_variance, reserve_space_1,
/// reserve_space_2, reserve_space_3.
#[doc(alias = "FusedBatchNormV3")]
pub fn fused_batch_norm_v3(x: &Tensor, scale: impl Operand, offset: impl Operand,
        mean: impl Operand, variance: impl Operand, epsilon: f64, exponential_avg_factor: f64,
        is_training: bool) -> Result<[Tensor; 6]> {
    let imposed = [scale.imposed_dtype(), offset.imposed_dtype(), mean.imposed_dtype(),
        variance.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let scale = scale.into_tensor(imposed)?;
    let offset = offset.into_tensor(imposed)?;
    let mean = mean.into_tensor(imposed)?;
    let variance = variance.into_tensor(imposed)?;
    fixed_outputs(|results| call!(UG_FusedBatchNormV3(context()?, x.as_raw(), scale.as_raw(),
        offset.as_raw(), mean.as_raw(), variance.as_raw(), epsilon, exponential_avg_factor,
        is_training.into(), results)))
}

/// One step of a GRU on a batch of rows: \[r, u\] = sigmoid(\[x, h_prev\] w_ru + b_ru), c =
/// tanh(\[x, r h_prev\] w_c + b_c), and h = u h_prev + (1 - u) c. Returns r, u, c, h.
#[doc(alias = "GRUBlockCell")]
pub fn g_r_u_block_cell(x: impl Operand, h_prev: impl Operand, w_ru: impl Operand,
        w_c: impl Operand, b_ru: impl Operand, b_c: impl Operand) -> Result<[Tensor; 4]> {
    let imposed = [x.imposed_dtype(), h_prev.imposed_dtype(), w_ru.imposed_dtype(),
        w_c.imposed_dtype(), b_ru.imposed_dtype(), b_c.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let h_prev = h_prev.into_tensor(imposed)?;
    let w_ru = w_ru.into_tensor(imposed)?;
    let w_c = w_c.into_tensor(imposed)?;
    let b_ru = b_ru.into_tensor(imposed)?;
    let b_c = b_c.into_tensor(imposed)?;
    fixed_outputs(|results| call!(UG_GRUBlockCell(context()?, x.as_raw(), h_prev.as_raw(),
        w_ru.as_raw(), w_c.as_raw(), b_ru.as_raw(), b_c.as_raw(), results)))
}

/// The slices of params that the vectors along the last axis of indices point at.
#[doc(alias = "GatherNd")]
pub fn gather_nd(params: &Tensor, indices: &Tensor) -> Result<Tensor> {
    make!(UG_GatherNd(context()?, params.as_raw(), indices.as_raw())).map(Tensor)
}

/// The slices of params at the indices along an axis. The first batch_dims axes of params and
/// indices run together.
#[doc(alias = "GatherV2")]
pub fn gather_v2(params: &Tensor, indices: &Tensor, axis: i64, batch_dims: i64) -> Result<Tensor> {
    make!(UG_GatherV2(context()?, params.as_raw(), indices.as_raw(), axis, batch_dims)).map(Tensor)
}

/// x times the standard normal distribution function at x, or with `approximate` times its usual
/// approximation by tanh.
#[doc(alias = "Gelu")]
pub fn gelu(x: &Tensor, approximate: bool) -> Result<Tensor> {
    make!(UG_Gelu(context()?, x.as_raw(), approximate.into())).map(Tensor)
}

/// x \> y.
#[doc(alias = "Greater")]
pub fn greater(x: impl Operand, y: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_Greater(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// x \>= y.
#[doc(alias = "GreaterEqual")]
pub fn greater_equal(x: impl Operand, y: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_GreaterEqual(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// sqrt(x^2 + y^2), without overflow or underflow. Its slopes at (0, 0) are 0.
#[doc(alias = "Hypot")]
pub fn hypot(x: impl Operand, y: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_Hypot(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// The inverse of FFT.
#[doc(alias = "IFFT")]
pub fn ifft(input: &Tensor) -> Result<Tensor> {
    make!(UG_IFFT(context()?, input.as_raw())).map(Tensor)
}

/// The inverse of FFT2D.
#[doc(alias = "IFFT2D")]
pub fn ifft2d(input: &Tensor) -> Result<Tensor> {
    make!(UG_IFFT2D(context()?, input.as_raw())).map(Tensor)
}

/// The inverse of FFT3D.
#[doc(alias = "IFFT3D")]
pub fn ifft3d(input: &Tensor) -> Result<Tensor> {
    make!(UG_IFFT3D(context()?, input.as_raw())).map(Tensor)
}

/// The inverse of RFFT, for signals of fft_length. The input is first cut or padded with zeros to
/// the size of their spectrum.
#[doc(alias = "IRFFT")]
pub fn irfft(input: &Tensor, fft_length: &[i64]) -> Result<Tensor> {
    make!(UG_IRFFT(context()?, input.as_raw(),
        fft_length.as_ptr(), count(fft_length.len()))).map(Tensor)
}

/// The inverse of RFFT2D, for signals of fft_length. The input is first cut or padded with zeros to
/// the size of their spectrum.
#[doc(alias = "IRFFT2D")]
pub fn irfft2d(input: &Tensor, fft_length: &[i64]) -> Result<Tensor> {
    make!(UG_IRFFT2D(context()?, input.as_raw(),
        fft_length.as_ptr(), count(fft_length.len()))).map(Tensor)
}

/// The inverse of RFFT3D, for signals of fft_length. The input is first cut or padded with zeros to
/// the size of their spectrum.
#[doc(alias = "IRFFT3D")]
pub fn irfft3d(input: &Tensor, fft_length: &[i64]) -> Result<Tensor> {
    make!(UG_IRFFT3D(context()?, input.as_raw(),
        fft_length.as_ptr(), count(fft_length.len()))).map(Tensor)
}

/// The same elements under a fresh identity.
#[doc(alias = "Identity")]
pub fn identity(input: &Tensor) -> Result<Tensor> {
    make!(UG_Identity(context()?, input.as_raw())).map(Tensor)
}

/// Identity of each of any number of tensors.
#[doc(alias = "IdentityN")]
pub fn identity_n(input: impl Tree) -> Result<Vec<Tensor>> {
    let input = input.tensors();
    let length = input.len();
    outputs(length, |results| call!(UG_IdentityN(context()?, array(&input), count(input.len()),
        results, count(length))))
}

/// The regularised lower incomplete gamma function: the probability that a gamma number of shape a
/// is below x. NaN unless a \> 0 and x \>= 0.
#[doc(alias = "Igamma")]
pub fn igamma(a: impl Operand, x: impl Operand) -> Result<Tensor> {
    let imposed = [a.imposed_dtype(), x.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let a = a.into_tensor(imposed)?;
    let x = x.into_tensor(imposed)?;
    make!(UG_Igamma(context()?, a.as_raw(), x.as_raw())).map(Tensor)
}

/// 1 - Igamma(a, x), accurate where that is small.
#[doc(alias = "Igammac")]
pub fn igammac(a: impl Operand, x: impl Operand) -> Result<Tensor> {
    let imposed = [a.imposed_dtype(), x.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let a = a.into_tensor(imposed)?;
    let x = x.into_tensor(imposed)?;
    make!(UG_Igammac(context()?, a.as_raw(), x.as_raw())).map(Tensor)
}

/// The imaginary part.
#[doc(alias = "Imag")]
pub fn imag(input: &Tensor) -> Result<Tensor> {
    make!(UG_Imag(context()?, input.as_raw())).map(Tensor)
}

/// For each row, whether fewer than k predictions are above that of its target. It is false for a
/// target that is no column, and for a row that is not finite.
#[doc(alias = "InTopKV2")]
pub fn in_top_k_v2(predictions: &Tensor, targets: &Tensor, k: i64) -> Result<Tensor> {
    make!(UG_InTopKV2(context()?, predictions.as_raw(), targets.as_raw(), k)).map(Tensor)
}

/// At x, the function that is linear between the points (xp\[i\], fp\[i\]) and constant beyond
/// them. xp must ascend. At a point the slope is that to its right, if there is one.
#[doc(alias = "Interp")]
pub fn interp(x: impl Operand, xp: impl Operand, fp: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), xp.imposed_dtype(), fp.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let xp = xp.into_tensor(imposed)?;
    let fp = fp.into_tensor(imposed)?;
    make!(UG_Interp(context()?, x.as_raw(), xp.as_raw(), fp.as_raw())).map(Tensor)
}

/// x with every bit flipped.
#[doc(alias = "Invert")]
pub fn invert(x: &Tensor) -> Result<Tensor> {
    make!(UG_Invert(context()?, x.as_raw())).map(Tensor)
}

/// The permutation y with y\[x\[i\]\] = i.
#[doc(alias = "InvertPermutation")]
pub fn invert_permutation(x: &Tensor) -> Result<Tensor> {
    make!(UG_InvertPermutation(context()?, x.as_raw())).map(Tensor)
}

/// Whether x equals y, or |x - y| \<= atol + rtol \* |y| for a finite y.
#[doc(alias = "IsClose")]
pub fn is_close(x: impl Operand, y: impl Operand, rtol: impl Operand,
        atol: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype(), rtol.imposed_dtype(),
        atol.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    let rtol = rtol.into_tensor(imposed)?;
    let atol = atol.into_tensor(imposed)?;
    make!(UG_IsClose(context()?, x.as_raw(), y.as_raw(), rtol.as_raw(), atol.as_raw())).map(Tensor)
}

/// Whether x is neither infinite nor NaN.
#[doc(alias = "IsFinite")]
pub fn is_finite(x: &Tensor) -> Result<Tensor> {
    make!(UG_IsFinite(context()?, x.as_raw())).map(Tensor)
}

/// Whether x is infinite.
#[doc(alias = "IsInf")]
pub fn is_inf(x: &Tensor) -> Result<Tensor> {
    make!(UG_IsInf(context()?, x.as_raw())).map(Tensor)
}

/// Whether x is NaN.
#[doc(alias = "IsNan")]
pub fn is_nan(x: &Tensor) -> Result<Tensor> {
    make!(UG_IsNan(context()?, x.as_raw())).map(Tensor)
}

/// The Kronecker product: a block for each element of a, which holds b times that element. The
/// tensor of lower rank gets axes of size 1 in front.
#[doc(alias = "Kron")]
pub fn kron(a: impl Operand, b: impl Operand) -> Result<Tensor> {
    let imposed = [a.imposed_dtype(), b.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let a = a.into_tensor(imposed)?;
    let b = b.into_tensor(imposed)?;
    make!(UG_Kron(context()?, a.as_raw(), b.as_raw())).map(Tensor)
}

/// Half the sum of the squares of all elements.
#[doc(alias = "L2Loss")]
pub fn l2_loss(t: &Tensor) -> Result<Tensor> {
    make!(UG_L2Loss(context()?, t.as_raw())).map(Tensor)
}

/// Local response normalisation of NHWC images: x / (bias + alpha \* s)^beta, where s is the sum of
/// the squares of the channels within depth_radius.
#[doc(alias = "LRN")]
pub fn lrn(input: &Tensor, depth_radius: i64, bias: f64, alpha: f64, beta: f64) -> Result<Tensor> {
    make!(UG_LRN(context()?, input.as_raw(), depth_radius, bias, alpha, beta)).map(Tensor)
}

/// One step of an LSTM on a batch of rows. \[x, h_prev\] w + b has the input, cell, forget and
/// output gates side by side. The vectors wci, wcf and wco weigh the cell state for the gates if
/// use_peephole is set, and a positive cell_clip bounds it. cs and h are the new state. Returns i,
/// cs, f, o, ci, co, h.
#[doc(alias = "LSTMBlockCell")]
pub fn l_s_t_m_block_cell(x: impl Operand, cs_prev: impl Operand, h_prev: impl Operand,
        w: impl Operand, wci: impl Operand, wcf: impl Operand, wco: impl Operand, b: impl Operand,
        forget_bias: f64, cell_clip: f64, use_peephole: bool) -> Result<[Tensor; 7]> {
    let imposed = [x.imposed_dtype(), cs_prev.imposed_dtype(), h_prev.imposed_dtype(),
        w.imposed_dtype(), wci.imposed_dtype(), wcf.imposed_dtype(), wco.imposed_dtype(),
        b.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let cs_prev = cs_prev.into_tensor(imposed)?;
    let h_prev = h_prev.into_tensor(imposed)?;
    let w = w.into_tensor(imposed)?;
    let wci = wci.into_tensor(imposed)?;
    let wcf = wcf.into_tensor(imposed)?;
    let wco = wco.into_tensor(imposed)?;
    let b = b.into_tensor(imposed)?;
    fixed_outputs(|results| call!(UG_LSTMBlockCell(context()?, x.as_raw(), cs_prev.as_raw(),
        h_prev.as_raw(), w.as_raw(), wci.as_raw(), wcf.as_raw(), wco.as_raw(), b.as_raw(),
        forget_bias, cell_clip, use_peephole.into(), results)))
}

/// (x - mean) / sqrt(variance + epsilon) \* scale + offset, with the mean and the biased variance
/// taken along the last axis.
#[doc(alias = "LayerNorm")]
pub fn layer_norm(x: impl Operand, scale: impl Operand, offset: impl Operand,
        epsilon: f64) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), scale.imposed_dtype(), offset.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let scale = scale.into_tensor(imposed)?;
    let offset = offset.into_tensor(imposed)?;
    make!(UG_LayerNorm(context()?, x.as_raw(), scale.as_raw(), offset.as_raw(),
        epsilon)).map(Tensor)
}

/// x where it is positive, alpha \* x elsewhere.
#[doc(alias = "LeakyRelu")]
pub fn leaky_relu(x: &Tensor, alpha: f64) -> Result<Tensor> {
    make!(UG_LeakyRelu(context()?, x.as_raw(), alpha)).map(Tensor)
}

/// The shortest x that minimises |matrix \* x - rhs|, that minimum squared for each column, and the
/// int64 rank and the singular values of each \[m,n\] matrix. Those up to `rcond` times the largest
/// count as 0. A negative `rcond` stands for max(m, n) \* epsilon. The batch axes broadcast.
/// Returns x, residuals, rank, s.
#[doc(alias = "LeastSquares")]
pub fn least_squares(matrix: impl Operand, rhs: impl Operand, rcond: f64) -> Result<[Tensor; 4]> {
    let imposed = [matrix.imposed_dtype(), rhs.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let matrix = matrix.into_tensor(imposed)?;
    let rhs = rhs.into_tensor(imposed)?;
    fixed_outputs(|results| call!(UG_LeastSquares(context()?, matrix.as_raw(), rhs.as_raw(), rcond,
        results)))
}

/// x \<\< y. The count y is clamped to \[0, bits - 1\].
#[doc(alias = "LeftShift")]
pub fn left_shift(x: impl Operand, y: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_LeftShift(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// x \< y.
#[doc(alias = "Less")]
pub fn less(x: impl Operand, y: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_Less(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// x \<= y.
#[doc(alias = "LessEqual")]
pub fn less_equal(x: impl Operand, y: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_LessEqual(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// log |gamma(x)|.
#[doc(alias = "Lgamma")]
pub fn lgamma(x: &Tensor) -> Result<Tensor> {
    make!(UG_Lgamma(context()?, x.as_raw())).map(Tensor)
}

/// num evenly spaced values from start to stop, which broadcast, along a new first axis.
#[doc(alias = "LinSpace")]
pub fn lin_space(start: impl Operand, stop: impl Operand, num: i64) -> Result<Tensor> {
    let imposed = [start.imposed_dtype(), stop.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let start = start.into_tensor(imposed)?;
    let stop = stop.into_tensor(imposed)?;
    make!(UG_LinSpace(context()?, start.as_raw(), stop.as_raw(), num)).map(Tensor)
}

/// The elements of the vector x that are not in the vector y, and their positions. Returns out,
/// idx.
#[doc(alias = "ListDiff")]
pub fn list_diff(x: impl Operand, y: impl Operand) -> Result<[Tensor; 2]> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    fixed_outputs(|results| call!(UG_ListDiff(context()?, x.as_raw(), y.as_raw(), results)))
}

/// The natural logarithm.
#[doc(alias = "Log")]
pub fn log(x: &Tensor) -> Result<Tensor> {
    make!(UG_Log(context()?, x.as_raw())).map(Tensor)
}

/// The logarithm to base 10. It is exact at the powers of 10.
#[doc(alias = "Log10")]
pub fn log10(x: &Tensor) -> Result<Tensor> {
    make!(UG_Log10(context()?, x.as_raw())).map(Tensor)
}

/// log(1 + x), accurate near 0.
#[doc(alias = "Log1p")]
pub fn log1p(x: &Tensor) -> Result<Tensor> {
    make!(UG_Log1p(context()?, x.as_raw())).map(Tensor)
}

/// The logarithm to base 2. It is exact at the powers of 2.
#[doc(alias = "Log2")]
pub fn log2(x: &Tensor) -> Result<Tensor> {
    make!(UG_Log2(context()?, x.as_raw())).map(Tensor)
}

/// log(exp(x) + exp(y)), without overflow. Where both are -inf it is -inf, with slope 0.
#[doc(alias = "LogAddExp")]
pub fn log_add_exp(x: impl Operand, y: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_LogAddExp(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// The sign of each determinant and the logarithm of its magnitude, which do not overflow. They are
/// 0 and minus infinity for a singular matrix. Returns sign, log_abs_determinant.
#[doc(alias = "LogMatrixDeterminant")]
pub fn log_matrix_determinant(input: &Tensor) -> Result<[Tensor; 2]> {
    fixed_outputs(|results| call!(UG_LogMatrixDeterminant(context()?, input.as_raw(), results)))
}

/// The logarithm of Ndtr, accurate in both tails.
#[doc(alias = "LogNdtr")]
pub fn log_ndtr(x: &Tensor) -> Result<Tensor> {
    make!(UG_LogNdtr(context()?, x.as_raw())).map(Tensor)
}

/// log(sigmoid(x)), without underflow.
#[doc(alias = "LogSigmoid")]
pub fn log_sigmoid(x: &Tensor) -> Result<Tensor> {
    make!(UG_LogSigmoid(context()?, x.as_raw())).map(Tensor)
}

/// The logarithm of Softmax, without underflow.
#[doc(alias = "LogSoftmax")]
pub fn log_softmax(logits: &Tensor) -> Result<Tensor> {
    make!(UG_LogSoftmax(context()?, logits.as_raw())).map(Tensor)
}

/// log(sum(exp(input))) over the given axes, without overflow. Where every term is -inf it is -inf,
/// with slope 0.
#[doc(alias = "LogSumExp")]
pub fn log_sum_exp(x: &Tensor, axes: &[i64], keep_dims: bool) -> Result<Tensor> {
    make!(UG_LogSumExp(context()?, x.as_raw(), axes.as_ptr(), count(axes.len()),
        keep_dims.into())).map(Tensor)
}

/// x and y.
#[doc(alias = "LogicalAnd")]
pub fn logical_and(x: &Tensor, y: &Tensor) -> Result<Tensor> {
    make!(UG_LogicalAnd(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// Not x.
#[doc(alias = "LogicalNot")]
pub fn logical_not(x: &Tensor) -> Result<Tensor> {
    make!(UG_LogicalNot(context()?, x.as_raw())).map(Tensor)
}

/// x or y.
#[doc(alias = "LogicalOr")]
pub fn logical_or(x: &Tensor, y: &Tensor) -> Result<Tensor> {
    make!(UG_LogicalOr(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// For each value, how many elements of an ascending vector are less. Both lie along the last axis,
/// and the other axes run together. NaN is the largest. `out_type` may be int32, int64.
#[doc(alias = "LowerBound")]
pub fn lower_bound(sorted_inputs: impl Operand, values: impl Operand,
        out_type: DType) -> Result<Tensor> {
    let imposed = [sorted_inputs.imposed_dtype(), values.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let sorted_inputs = sorted_inputs.into_tensor(imposed)?;
    let values = values.into_tensor(imposed)?;
    make!(UG_LowerBound(context()?, sorted_inputs.as_raw(), values.as_raw(),
        out_type as i32)).map(Tensor)
}

/// Gaussian elimination with partial pivoting, of matrices of any shape and rank. `lu` holds U, and
/// below its diagonal L, whose own diagonal is ones. Row i of L \* U is row p\[i\] of the input.
/// `output_idx_type` may be int32, int64. Returns lu, p.
#[doc(alias = "Lu")]
pub fn lu(input: &Tensor, output_idx_type: DType) -> Result<[Tensor; 2]> {
    fixed_outputs(|results| call!(UG_Lu(context()?, input.as_raw(), output_idx_type as i32,
        results)))
}

/// Lu as three matrices whose product is the input: a permutation, a lower triangle with ones on
/// its diagonal, and an upper triangle. Returns p, l, u.
#[doc(alias = "LuFactors")]
pub fn lu_factors(input: &Tensor) -> Result<[Tensor; 3]> {
    fixed_outputs(|results| call!(UG_LuFactors(context()?, input.as_raw(), results)))
}

/// The product of two matrices, either of which may be transposed first.
#[doc(alias = "MatMul")]
pub fn mat_mul(a: impl Operand, b: impl Operand, transpose_a: bool,
        transpose_b: bool) -> Result<Tensor> {
    let imposed = [a.imposed_dtype(), b.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let a = a.into_tensor(imposed)?;
    let b = b.into_tensor(imposed)?;
    make!(UG_MatMul(context()?, a.as_raw(), b.as_raw(), transpose_a.into(),
        transpose_b.into())).map(Tensor)
}

/// Zeroes each matrix outside num_lower diagonals below the main one and num_upper above it. A
/// negative number keeps that whole triangle.
#[doc(alias = "MatrixBandPart")]
pub fn matrix_band_part(input: &Tensor, num_lower: i64, num_upper: i64) -> Result<Tensor> {
    make!(UG_MatrixBandPart(context()?, input.as_raw(), num_lower, num_upper)).map(Tensor)
}

/// The determinant of each matrix. Its derivatives of every order hold at a singular one.
#[doc(alias = "MatrixDeterminant")]
pub fn matrix_determinant(input: &Tensor) -> Result<Tensor> {
    make!(UG_MatrixDeterminant(context()?, input.as_raw())).map(Tensor)
}

/// I + A + A^2 / 2 + ... for each square matrix A.
#[doc(alias = "MatrixExponential")]
pub fn matrix_exponential(input: &Tensor) -> Result<Tensor> {
    make!(UG_MatrixExponential(context()?, input.as_raw())).map(Tensor)
}

/// The inverse of each matrix, or with `adjoint` of its transpose. It is NaN for one that has a
/// zero pivot.
#[doc(alias = "MatrixInverse")]
pub fn matrix_inverse(input: &Tensor, adjoint: bool) -> Result<Tensor> {
    make!(UG_MatrixInverse(context()?, input.as_raw(), adjoint.into())).map(Tensor)
}

/// Solves matrix \* x = rhs, or with `adjoint` matrix' \* x = rhs. The batch axes broadcast. A
/// matrix that has a zero pivot makes all of its x NaN.
#[doc(alias = "MatrixSolve")]
pub fn matrix_solve(matrix: impl Operand, rhs: impl Operand, adjoint: bool) -> Result<Tensor> {
    let imposed = [matrix.imposed_dtype(), rhs.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let matrix = matrix.into_tensor(imposed)?;
    let rhs = rhs.into_tensor(imposed)?;
    make!(UG_MatrixSolve(context()?, matrix.as_raw(), rhs.as_raw(), adjoint.into())).map(Tensor)
}

/// The shortest x that minimises |matrix \* x - rhs|^2 + l2_regularizer \* |x|^2. As in TensorFlow,
/// the scalar l2_regularizer counts only if `fast` is set.
#[doc(alias = "MatrixSolveLs")]
pub fn matrix_solve_ls(matrix: impl Operand, rhs: impl Operand, l2_regularizer: &Tensor,
        fast: bool) -> Result<Tensor> {
    let imposed = [matrix.imposed_dtype(), rhs.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let matrix = matrix.into_tensor(imposed)?;
    let rhs = rhs.into_tensor(imposed)?;
    make!(UG_MatrixSolveLs(context()?, matrix.as_raw(), rhs.as_raw(), l2_regularizer.as_raw(),
        fast.into())).map(Tensor)
}

/// The sum of Diagonal.
#[doc(alias = "MatrixTrace")]
pub fn matrix_trace(x: &Tensor, offset: i64, axis1: i64, axis2: i64) -> Result<Tensor> {
    make!(UG_MatrixTrace(context()?, x.as_raw(), offset, axis1, axis2)).map(Tensor)
}

/// Solves matrix \* x = rhs, or with `adjoint` matrix' \* x = rhs, and reads only the lower or
/// upper triangle. The batch axes broadcast. A zero on a matrix's diagonal makes all of its x NaN.
#[doc(alias = "MatrixTriangularSolve")]
pub fn matrix_triangular_solve(matrix: impl Operand, rhs: impl Operand, lower: bool,
        adjoint: bool) -> Result<Tensor> {
    let imposed = [matrix.imposed_dtype(), rhs.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let matrix = matrix.into_tensor(imposed)?;
    let rhs = rhs.into_tensor(imposed)?;
    make!(UG_MatrixTriangularSolve(context()?, matrix.as_raw(), rhs.as_raw(), lower.into(),
        adjoint.into())).map(Tensor)
}

/// The maximum over the given axes. Ties share the gradient.
#[doc(alias = "Max")]
pub fn max(x: &Tensor, axes: &[i64], keep_dims: bool) -> Result<Tensor> {
    make!(UG_Max(context()?, x.as_raw(), axes.as_ptr(), count(axes.len()),
        keep_dims.into())).map(Tensor)
}

/// The largest element of each window of \[batch, height, width, channels\] images. ksize and
/// strides have an entry for each axis, and explicit_paddings a pair. `padding` may be "SAME",
/// "VALID", "EXPLICIT". `explicit_paddings` may be empty.
#[doc(alias = "MaxPool")]
pub fn max_pool(input: &Tensor, ksize: &[i64], strides: &[i64], padding: &str,
        explicit_paddings: &[i64]) -> Result<Tensor> {
    make!(UG_MaxPool(context()?, input.as_raw(), ksize.as_ptr(), count(ksize.len()),
        strides.as_ptr(), count(strides.len()), c_string(padding)?.as_ptr(),
        explicit_paddings.as_ptr(), count(explicit_paddings.len()))).map(Tensor)
}

/// Like MaxPool, for \[batch, depth, height, width, channels\] images. `padding` may be "SAME",
/// "VALID".
#[doc(alias = "MaxPool3D")]
pub fn max_pool3d(input: &Tensor, ksize: &[i64], strides: &[i64], padding: &str) -> Result<Tensor> {
    make!(UG_MaxPool3D(context()?, input.as_raw(), ksize.as_ptr(), count(ksize.len()),
        strides.as_ptr(), count(strides.len()), c_string(padding)?.as_ptr())).map(Tensor)
}

/// The largest element of each window of \[batch, sizes..., channels\] images. ksize and strides
/// have an entry for each of the 1 to 3 spatial axes, and explicit_paddings a pair. `padding` may
/// be "SAME", "VALID", "EXPLICIT". `explicit_paddings` may be empty.
#[doc(alias = "MaxPoolND")]
pub fn max_pool_nd(input: &Tensor, ksize: &[i64], strides: &[i64], padding: &str,
        explicit_paddings: &[i64]) -> Result<Tensor> {
    make!(UG_MaxPoolND(context()?, input.as_raw(), ksize.as_ptr(), count(ksize.len()),
        strides.as_ptr(), count(strides.len()), c_string(padding)?.as_ptr(),
        explicit_paddings.as_ptr(), count(explicit_paddings.len()))).map(Tensor)
}

/// The larger of x and y, or NaN. At a tie x gets the gradient.
#[doc(alias = "Maximum")]
pub fn maximum(x: impl Operand, y: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_Maximum(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// The mean over the given axes. Integers round towards zero. Over no elements it is NaN, or 0 for
/// integers.
#[doc(alias = "Mean")]
pub fn mean(x: &Tensor, axes: &[i64], keep_dims: bool) -> Result<Tensor> {
    make!(UG_Mean(context()?, x.as_raw(), axes.as_ptr(), count(axes.len()),
        keep_dims.into())).map(Tensor)
}

/// The minimum over the given axes. Ties share the gradient.
#[doc(alias = "Min")]
pub fn min(x: &Tensor, axes: &[i64], keep_dims: bool) -> Result<Tensor> {
    make!(UG_Min(context()?, x.as_raw(), axes.as_ptr(), count(axes.len()),
        keep_dims.into())).map(Tensor)
}

/// The smaller of x and y, or NaN. At a tie x gets the gradient.
#[doc(alias = "Minimum")]
pub fn minimum(x: impl Operand, y: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_Minimum(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// Like Pad, with a mirror image of the input in place of zeros. With SYMMETRIC the image repeats
/// the outermost element, and with REFLECT it does not. `mode` may be "REFLECT", "SYMMETRIC".
#[doc(alias = "MirrorPad")]
pub fn mirror_pad(input: &Tensor, paddings: &[[i64; 2]], mode: &str) -> Result<Tensor> {
    make!(UG_MirrorPad(context()?, input.as_raw(), paddings.as_ptr().cast(), count(paddings.len()),
        c_string(mode)?.as_ptr())).map(Tensor)
}

/// x \* y.
#[doc(alias = "Mul")]
pub fn mul(x: impl Operand, y: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_Mul(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// x \* y, but 0 wherever y is 0, even if x is infinite or NaN.
#[doc(alias = "MulNoNan")]
pub fn mul_no_nan(x: impl Operand, y: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_MulNoNan(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// x, with other values in place of NaN, infinity and minus infinity.
#[doc(alias = "NanToNum")]
pub fn nan_to_num(x: impl Operand, for_nan: impl Operand, for_posinf: impl Operand,
        for_neginf: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), for_nan.imposed_dtype(), for_posinf.imposed_dtype(),
        for_neginf.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let for_nan = for_nan.into_tensor(imposed)?;
    let for_posinf = for_posinf.into_tensor(imposed)?;
    let for_neginf = for_neginf.into_tensor(imposed)?;
    make!(UG_NanToNum(context()?, x.as_raw(), for_nan.as_raw(), for_posinf.as_raw(),
        for_neginf.as_raw())).map(Tensor)
}

/// The probability that a standard normal number is below x.
#[doc(alias = "Ndtr")]
pub fn ndtr(x: &Tensor) -> Result<Tensor> {
    make!(UG_Ndtr(context()?, x.as_raw())).map(Tensor)
}

/// The inverse of Ndtr: the quantile of a standard normal number.
#[doc(alias = "Ndtri")]
pub fn ndtri(x: &Tensor) -> Result<Tensor> {
    make!(UG_Ndtri(context()?, x.as_raw())).map(Tensor)
}

/// -x.
#[doc(alias = "Neg")]
pub fn neg(x: &Tensor) -> Result<Tensor> {
    make!(UG_Neg(context()?, x.as_raw())).map(Tensor)
}

/// The int32 positions of up to max_output_size boxes whose scores are above score_threshold, best
/// first, and of equal ones the earlier. A box is left out if its intersection over union with a
/// selected one is above iou_threshold. A row of boxes is two opposite corners, (y1, x1, y2, x2).
#[doc(alias = "NonMaxSuppressionV3")]
pub fn non_max_suppression_v3(boxes: impl Operand, scores: impl Operand, max_output_size: i64,
        iou_threshold: impl Operand, score_threshold: impl Operand) -> Result<Tensor> {
    let imposed = [boxes.imposed_dtype(), scores.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let boxes = boxes.into_tensor(imposed)?;
    let scores = scores.into_tensor(imposed)?;
    let imposed = [iou_threshold.imposed_dtype(), score_threshold.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let iou_threshold = iou_threshold.into_tensor(imposed)?;
    let score_threshold = score_threshold.into_tensor(imposed)?;
    make!(UG_NonMaxSuppressionV3(context()?, boxes.as_raw(), scores.as_raw(), max_output_size,
        iou_threshold.as_raw(), score_threshold.as_raw())).map(Tensor)
}

/// NonMaxSuppressionV4 with the scores of the boxes selected. If soft_nms_sigma is positive,
/// iou_threshold is not used, and selecting a box multiplies the score of each other by exp(-iou^2
/// / (2 soft_nms_sigma)). Returns selected_indices, selected_scores, valid_outputs.
#[doc(alias = "NonMaxSuppressionV5")]
pub fn non_max_suppression_v5(boxes: impl Operand, scores: impl Operand, max_output_size: i64,
        iou_threshold: impl Operand, score_threshold: impl Operand, soft_nms_sigma: impl Operand,
        pad_to_max_output_size: bool) -> Result<[Tensor; 3]> {
    let imposed = [boxes.imposed_dtype(), scores.imposed_dtype(), iou_threshold.imposed_dtype(),
        score_threshold.imposed_dtype(), soft_nms_sigma.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let boxes = boxes.into_tensor(imposed)?;
    let scores = scores.into_tensor(imposed)?;
    let iou_threshold = iou_threshold.into_tensor(imposed)?;
    let score_threshold = score_threshold.into_tensor(imposed)?;
    let soft_nms_sigma = soft_nms_sigma.into_tensor(imposed)?;
    fixed_outputs(|results| call!(UG_NonMaxSuppressionV5(context()?, boxes.as_raw(),
        scores.as_raw(), max_output_size, iou_threshold.as_raw(), score_threshold.as_raw(),
        soft_nms_sigma.as_raw(), pad_to_max_output_size.into(), results)))
}

/// x != y. The shapes must broadcast.
#[doc(alias = "NotEqual")]
pub fn not_equal(x: impl Operand, y: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_NotEqual(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// Adds an axis of size depth that holds on_value at each index and off_value elsewhere. An index
/// outside \[0, depth) gives off_value throughout.
#[doc(alias = "OneHot")]
pub fn one_hot(indices: &Tensor, depth: i64, on_value: impl Operand, off_value: impl Operand,
        axis: i64) -> Result<Tensor> {
    let imposed = [on_value.imposed_dtype(), off_value.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let on_value = on_value.into_tensor(imposed)?;
    let off_value = off_value.into_tensor(imposed)?;
    make!(UG_OneHot(context()?, indices.as_raw(), depth, on_value.as_raw(), off_value.as_raw(),
        axis)).map(Tensor)
}

/// Ones with the dtype and shape of x.
#[doc(alias = "OnesLike")]
pub fn ones_like(x: &Tensor) -> Result<Tensor> {
    make!(UG_OnesLike(context()?, x.as_raw())).map(Tensor)
}

/// sum(|x|^p)^(1/p) over the given axes, for a scalar p that is finite and not 0. Its slope is 0
/// where it is 0.
#[doc(alias = "PNorm")]
pub fn p_norm(x: impl Operand, p: impl Operand, axes: &[i64], keep_dims: bool) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), p.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let p = p.into_tensor(imposed)?;
    make!(UG_PNorm(context()?, x.as_raw(), p.as_raw(), axes.as_ptr(), count(axes.len()),
        keep_dims.into())).map(Tensor)
}

/// x where it is positive, slope \* x elsewhere.
#[doc(alias = "PRelu")]
pub fn p_relu(x: impl Operand, slope: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), slope.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let slope = slope.into_tensor(imposed)?;
    make!(UG_PRelu(context()?, x.as_raw(), slope.as_raw())).map(Tensor)
}

/// Stacks tensors of one shape along a new axis.
#[doc(alias = "Pack")]
pub fn pack(values: impl Tree, axis: i64) -> Result<Tensor> {
    let values = values.tensors();
    make!(UG_Pack(context()?, array(&values), count(values.len()), axis)).map(Tensor)
}

/// Adds paddings\[i\]\[0\] zeros before each axis i and paddings\[i\]\[1\] after it.
#[doc(alias = "Pad")]
pub fn pad(input: &Tensor, paddings: &[[i64; 2]]) -> Result<Tensor> {
    make!(UG_Pad(context()?, input.as_raw(),
        paddings.as_ptr().cast(), count(paddings.len()))).map(Tensor)
}

/// Adds paddings\[2i\] slices before each axis i and paddings\[2i + 1\] after it: copies of the
/// outermost one (EDGE), of the whole axis (WRAP), or mirror images as in MirrorPad, however many
/// are needed. `mode` may be "EDGE", "WRAP", "REFLECT", "SYMMETRIC".
#[doc(alias = "PadEdges")]
pub fn pad_edges(x: &Tensor, paddings: &[i64], mode: &str) -> Result<Tensor> {
    make!(UG_PadEdges(context()?, x.as_raw(), paddings.as_ptr(), count(paddings.len()),
        c_string(mode)?.as_ptr())).map(Tensor)
}

/// Like Pad, with a scalar in place of zero.
#[doc(alias = "PadV2")]
pub fn pad_v2(input: impl Operand, paddings: &[[i64; 2]], value: impl Operand) -> Result<Tensor> {
    let imposed = [input.imposed_dtype(), value.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let input = input.into_tensor(imposed)?;
    let value = value.into_tensor(imposed)?;
    make!(UG_PadV2(context()?, input.as_raw(), paddings.as_ptr().cast(), count(paddings.len()),
        value.as_raw())).map(Tensor)
}

/// The a-th derivative of Digamma at x, for a whole number a.
#[doc(alias = "Polygamma")]
pub fn polygamma(a: impl Operand, x: impl Operand) -> Result<Tensor> {
    let imposed = [a.imposed_dtype(), x.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let a = a.into_tensor(imposed)?;
    let x = x.into_tensor(imposed)?;
    make!(UG_Polygamma(context()?, a.as_raw(), x.as_raw())).map(Tensor)
}

/// x to the power y. A negative power of an integer is an error, and y has a zero gradient wherever
/// x is not positive.
#[doc(alias = "Pow")]
pub fn pow(x: impl Operand, y: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_Pow(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// The product over the given axes. Its derivatives of every order hold at zeros.
#[doc(alias = "Prod")]
pub fn prod(x: &Tensor, axes: &[i64], keep_dims: bool) -> Result<Tensor> {
    make!(UG_Prod(context()?, x.as_raw(), axes.as_ptr(), count(axes.len()),
        keep_dims.into())).map(Tensor)
}

/// The Moore-Penrose inverse of each \[m,n\] matrix. Singular values up to `rcond` times the
/// largest count as 0. A negative `rcond` stands for 10 \* max(m, n) \* epsilon.
#[doc(alias = "PseudoInverse")]
pub fn pseudo_inverse(input: &Tensor, rcond: f64) -> Result<Tensor> {
    make!(UG_PseudoInverse(context()?, input.as_raw(), rcond)).map(Tensor)
}

/// Each \[m,n\] matrix as q \* r, where q has orthonormal columns and r is upper triangular. q has
/// min(m, n) columns, or with `full_matrices` m. Returns q, r.
#[doc(alias = "Qr")]
pub fn qr(input: &Tensor, full_matrices: bool) -> Result<[Tensor; 2]> {
    fixed_outputs(|results| call!(UG_Qr(context()?, input.as_raw(), full_matrices.into(), results)))
}

/// FFT of real numbers, which are first cut or padded with zeros to fft_length. Of a last axis of
/// length n it keeps the first n / 2 + 1 frequencies.
#[doc(alias = "RFFT")]
pub fn rfft(input: &Tensor, fft_length: &[i64]) -> Result<Tensor> {
    make!(UG_RFFT(context()?, input.as_raw(),
        fft_length.as_ptr(), count(fft_length.len()))).map(Tensor)
}

/// FFT2D of real numbers, which are first cut or padded with zeros to fft_length. Of a last axis of
/// length n it keeps the first n / 2 + 1 frequencies.
#[doc(alias = "RFFT2D")]
pub fn rfft2d(input: &Tensor, fft_length: &[i64]) -> Result<Tensor> {
    make!(UG_RFFT2D(context()?, input.as_raw(),
        fft_length.as_ptr(), count(fft_length.len()))).map(Tensor)
}

/// FFT3D of real numbers, which are first cut or padded with zeros to fft_length. Of a last axis of
/// length n it keeps the first n / 2 + 1 frequencies.
#[doc(alias = "RFFT3D")]
pub fn rfft3d(input: &Tensor, fft_length: &[i64]) -> Result<Tensor> {
    make!(UG_RFFT3D(context()?, input.as_raw(),
        fft_length.as_ptr(), count(fft_length.len()))).map(Tensor)
}

/// The vector start, start + delta, ... that stops short of limit.
#[doc(alias = "Range")]
pub fn range(start: impl Operand, limit: impl Operand, delta: impl Operand) -> Result<Tensor> {
    let imposed = [start.imposed_dtype(), limit.imposed_dtype(), delta.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let start = start.into_tensor(imposed)?;
    let limit = limit.into_tensor(imposed)?;
    let delta = delta.into_tensor(imposed)?;
    make!(UG_Range(context()?, start.as_raw(), limit.as_raw(), delta.as_raw())).map(Tensor)
}

/// The number of axes of a tensor, as an int32.
#[doc(alias = "Rank")]
pub fn rank(input: &Tensor) -> Result<Tensor> {
    make!(UG_Rank(context()?, input.as_raw())).map(Tensor)
}

/// The real part.
#[doc(alias = "Real")]
pub fn real(input: &Tensor) -> Result<Tensor> {
    make!(UG_Real(context()?, input.as_raw())).map(Tensor)
}

/// x / y.
#[doc(alias = "RealDiv")]
pub fn real_div(x: impl Operand, y: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_RealDiv(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// 1 / x.
#[doc(alias = "Reciprocal")]
pub fn reciprocal(x: &Tensor) -> Result<Tensor> {
    make!(UG_Reciprocal(context()?, x.as_raw())).map(Tensor)
}

/// max(x, 0). Its slope at 0 is 0.
#[doc(alias = "Relu")]
pub fn relu(x: &Tensor) -> Result<Tensor> {
    make!(UG_Relu(context()?, x.as_raw())).map(Tensor)
}

/// min(max(x, 0), 6). Its slope at 0 and at 6 is 0.
#[doc(alias = "Relu6")]
pub fn relu6(x: &Tensor) -> Result<Tensor> {
    make!(UG_Relu6(context()?, x.as_raw())).map(Tensor)
}

/// Repeats slice i along an axis repeats\[i\] times. One number serves for all slices.
#[doc(alias = "Repeat")]
pub fn repeat(x: &Tensor, repeats: &[i64], axis: i64) -> Result<Tensor> {
    make!(UG_Repeat(context()?, x.as_raw(), repeats.as_ptr(), count(repeats.len()),
        axis)).map(Tensor)
}

/// The same elements in another shape. One size may be -1, to take the rest.
#[doc(alias = "Reshape")]
pub fn reshape(tensor: &Tensor, shape: &[i64]) -> Result<Tensor> {
    make!(UG_Reshape(context()?, tensor.as_raw(), shape.as_ptr(), count(shape.len()))).map(Tensor)
}

/// Resizes NHWC images to a height and a width by linear interpolation, in float32. Positions are
/// matched at the top left corners of the pixels, at their centres (half_pixel_centers), or so that
/// the outermost pixels coincide (align_corners).
#[doc(alias = "ResizeBilinear")]
pub fn resize_bilinear(images: &Tensor, size: &[i64], align_corners: bool,
        half_pixel_centers: bool) -> Result<Tensor> {
    make!(UG_ResizeBilinear(context()?, images.as_raw(), size.as_ptr(), count(size.len()),
        align_corners.into(), half_pixel_centers.into())).map(Tensor)
}

/// Like ResizeBilinear, but each pixel is a copy of one, and the dtype stays.
#[doc(alias = "ResizeNearestNeighbor")]
pub fn resize_nearest_neighbor(images: &Tensor, size: &[i64], align_corners: bool,
        half_pixel_centers: bool) -> Result<Tensor> {
    make!(UG_ResizeNearestNeighbor(context()?, images.as_raw(), size.as_ptr(), count(size.len()),
        align_corners.into(), half_pixel_centers.into())).map(Tensor)
}

/// For each i along batch_dim, reverses the first seq_lengths\[i\] elements along seq_dim.
#[doc(alias = "ReverseSequence")]
pub fn reverse_sequence(input: &Tensor, seq_lengths: &Tensor, seq_dim: i64,
        batch_dim: i64) -> Result<Tensor> {
    make!(UG_ReverseSequence(context()?, input.as_raw(), seq_lengths.as_raw(), seq_dim,
        batch_dim)).map(Tensor)
}

/// Reverses the order of the elements along some axes.
#[doc(alias = "ReverseV2")]
pub fn reverse_v2(tensor: &Tensor, axes: &[i64]) -> Result<Tensor> {
    make!(UG_ReverseV2(context()?, tensor.as_raw(), axes.as_ptr(), count(axes.len()))).map(Tensor)
}

/// x \>\> y, which keeps the sign of x. The count y is clamped to \[0, bits - 1\].
#[doc(alias = "RightShift")]
pub fn right_shift(x: impl Operand, y: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_RightShift(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// Shifts the elements by shift\[i\] along axis\[i\]. What falls off one end comes round at the
/// other.
#[doc(alias = "Roll")]
pub fn roll(input: &Tensor, shift: &[i64], axis: &[i64]) -> Result<Tensor> {
    make!(UG_Roll(context()?, input.as_raw(), shift.as_ptr(), count(shift.len()),
        axis.as_ptr(), count(axis.len()))).map(Tensor)
}

/// The nearest whole number; halves go to the even one.
#[doc(alias = "Round")]
pub fn round(x: &Tensor) -> Result<Tensor> {
    make!(UG_Round(context()?, x.as_raw())).map(Tensor)
}

/// Rounds to a number of decimals, which may be negative. Halves go to the even neighbour.
#[doc(alias = "RoundDecimals")]
pub fn round_decimals(x: &Tensor, decimals: i64) -> Result<Tensor> {
    make!(UG_RoundDecimals(context()?, x.as_raw(), decimals)).map(Tensor)
}

/// 1 / sqrt(x).
#[doc(alias = "Rsqrt")]
pub fn rsqrt(x: &Tensor) -> Result<Tensor> {
    make!(UG_Rsqrt(context()?, x.as_raw())).map(Tensor)
}

/// Zeros of the given shape, plus updates in the slices that GatherNd would read.
#[doc(alias = "ScatterNd")]
pub fn scatter_nd(indices: &Tensor, updates: &Tensor, shape: &[i64]) -> Result<Tensor> {
    make!(UG_ScatterNd(context()?, indices.as_raw(), updates.as_raw(),
        shape.as_ptr(), count(shape.len()))).map(Tensor)
}

/// The int64 positions at which the values would go into an ascending vector: to the left or the
/// right of those that are equal. NaN is the largest. `side` may be "left", "right".
#[doc(alias = "SearchSorted")]
pub fn search_sorted(sorted: impl Operand, values: impl Operand, side: &str) -> Result<Tensor> {
    let imposed = [sorted.imposed_dtype(), values.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let sorted = sorted.into_tensor(imposed)?;
    let values = values.into_tensor(imposed)?;
    make!(UG_SearchSorted(context()?, sorted.as_raw(), values.as_raw(),
        c_string(side)?.as_ptr())).map(Tensor)
}

/// As SegmentMean, for the maximum. Ties share the gradient.
#[doc(alias = "SegmentMax")]
pub fn segment_max(data: &Tensor, segment_ids: &Tensor) -> Result<Tensor> {
    make!(UG_SegmentMax(context()?, data.as_raw(), segment_ids.as_raw())).map(Tensor)
}

/// Row i is the mean of the rows of data whose id is i, or zeros if there are none. The ids must be
/// sorted.
#[doc(alias = "SegmentMean")]
pub fn segment_mean(data: &Tensor, segment_ids: &Tensor) -> Result<Tensor> {
    make!(UG_SegmentMean(context()?, data.as_raw(), segment_ids.as_raw())).map(Tensor)
}

/// As SegmentMean, for the minimum. Ties share the gradient.
#[doc(alias = "SegmentMin")]
pub fn segment_min(data: &Tensor, segment_ids: &Tensor) -> Result<Tensor> {
    make!(UG_SegmentMin(context()?, data.as_raw(), segment_ids.as_raw())).map(Tensor)
}

/// As SegmentSum, for the product.
#[doc(alias = "SegmentProd")]
pub fn segment_prod(data: &Tensor, segment_ids: &Tensor) -> Result<Tensor> {
    make!(UG_SegmentProd(context()?, data.as_raw(), segment_ids.as_raw())).map(Tensor)
}

/// Row i is the sum of the rows of data whose id is i. The ids must be sorted.
#[doc(alias = "SegmentSum")]
pub fn segment_sum(data: &Tensor, segment_ids: &Tensor) -> Result<Tensor> {
    make!(UG_SegmentSum(context()?, data.as_raw(), segment_ids.as_raw())).map(Tensor)
}

/// t where the condition holds and e elsewhere; all broadcast.
#[doc(alias = "SelectV2")]
pub fn select_v2(condition: &Tensor, t: impl Operand, e: impl Operand) -> Result<Tensor> {
    let imposed = [t.imposed_dtype(), e.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let t = t.into_tensor(imposed)?;
    let e = e.into_tensor(imposed)?;
    make!(UG_SelectV2(context()?, condition.as_raw(), t.as_raw(), e.as_raw())).map(Tensor)
}

/// The ascending eigenvalues e of the symmetric matrix that has input's lower triangle, and its
/// eigenvectors as the columns of v, each with its largest element positive. Without `compute_v`, v
/// has no columns. Returns e, v.
#[doc(alias = "SelfAdjointEigV2")]
pub fn self_adjoint_eig_v2(input: &Tensor, compute_v: bool) -> Result<[Tensor; 2]> {
    fixed_outputs(|results| call!(UG_SelfAdjointEigV2(context()?, input.as_raw(), compute_v.into(),
        results)))
}

/// Elu, with each side scaled so that it preserves unit variance.
#[doc(alias = "Selu")]
pub fn selu(x: &Tensor) -> Result<Tensor> {
    make!(UG_Selu(context()?, x.as_raw())).map(Tensor)
}

/// The sizes of a tensor, as a vector. `out_type` may be int32, int64.
#[doc(alias = "Shape")]
pub fn shape(input: &Tensor, out_type: DType) -> Result<Tensor> {
    make!(UG_Shape(context()?, input.as_raw(), out_type as i32)).map(Tensor)
}

/// The sizes of several tensors, a vector for each. `out_type` may be int32, int64.
#[doc(alias = "ShapeN")]
pub fn shape_n(input: impl Tree, out_type: DType) -> Result<Vec<Tensor>> {
    let input = input.tensors();
    let length = input.len();
    outputs(length, |results| call!(UG_ShapeN(context()?, array(&input), count(input.len()),
        out_type as i32, results, count(length))))
}

/// 1 / (1 + exp(-x)).
#[doc(alias = "Sigmoid")]
pub fn sigmoid(x: &Tensor) -> Result<Tensor> {
    make!(UG_Sigmoid(context()?, x.as_raw())).map(Tensor)
}

/// The loss of each logit for a label from 0 to 1. An infinite logit on its label's side costs
/// nothing.
#[doc(alias = "SigmoidCrossEntropyWithLogits")]
pub fn sigmoid_cross_entropy_with_logits(logits: impl Operand,
        labels: impl Operand) -> Result<Tensor> {
    let imposed = [logits.imposed_dtype(), labels.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let logits = logits.into_tensor(imposed)?;
    let labels = labels.into_tensor(imposed)?;
    make!(UG_SigmoidCrossEntropyWithLogits(context()?, logits.as_raw(),
        labels.as_raw())).map(Tensor)
}

/// -1, 0 or 1 as x is negative, zero or positive.
#[doc(alias = "Sign")]
pub fn sign(x: &Tensor) -> Result<Tensor> {
    make!(UG_Sign(context()?, x.as_raw())).map(Tensor)
}

/// x \* sigmoid(x).
#[doc(alias = "Silu")]
pub fn silu(x: &Tensor) -> Result<Tensor> {
    make!(UG_Silu(context()?, x.as_raw())).map(Tensor)
}

/// The sine.
#[doc(alias = "Sin")]
pub fn sin(x: &Tensor) -> Result<Tensor> {
    make!(UG_Sin(context()?, x.as_raw())).map(Tensor)
}

/// The hyperbolic sine.
#[doc(alias = "Sinh")]
pub fn sinh(x: &Tensor) -> Result<Tensor> {
    make!(UG_Sinh(context()?, x.as_raw())).map(Tensor)
}

/// The number of elements of a tensor. `out_type` may be int32, int64.
#[doc(alias = "Size")]
pub fn size(input: &Tensor, out_type: DType) -> Result<Tensor> {
    make!(UG_Size(context()?, input.as_raw(), out_type as i32)).map(Tensor)
}

/// The block of the given size that starts at begin. A size of -1 takes the rest.
#[doc(alias = "Slice")]
pub fn slice(input: &Tensor, begin: &[i64], size: &[i64]) -> Result<Tensor> {
    make!(UG_Slice(context()?, input.as_raw(), begin.as_ptr(), count(begin.len()),
        size.as_ptr(), count(size.len()))).map(Tensor)
}

/// exp(logits), scaled to sum to 1 along the last axis.
#[doc(alias = "Softmax")]
pub fn softmax(logits: &Tensor) -> Result<Tensor> {
    make!(UG_Softmax(context()?, logits.as_raw())).map(Tensor)
}

/// For each row of \[batch, classes\] logits, the loss -sum(labels \* LogSoftmax(logits)), to which
/// a label of 0 adds nothing. The second output is Softmax(logits) - labels.
#[doc(alias = "SoftmaxCrossEntropyWithLogits")]
pub fn softmax_cross_entropy_with_logits(logits: impl Operand,
        labels: impl Operand) -> Result<Tensor> {
    let imposed = [logits.imposed_dtype(), labels.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let logits = logits.into_tensor(imposed)?;
    let labels = labels.into_tensor(imposed)?;
    make!(UG_SoftmaxCrossEntropyWithLogits(context()?, logits.as_raw(),
        labels.as_raw())).map(Tensor)
}

/// log(1 + exp(x)), without overflow.
#[doc(alias = "Softplus")]
pub fn softplus(x: &Tensor) -> Result<Tensor> {
    make!(UG_Softplus(context()?, x.as_raw())).map(Tensor)
}

/// x / (1 + |x|).
#[doc(alias = "Softsign")]
pub fn softsign(x: &Tensor) -> Result<Tensor> {
    make!(UG_Softsign(context()?, x.as_raw())).map(Tensor)
}

/// The elements in ascending order along an axis, with NaN last.
#[doc(alias = "Sort")]
pub fn sort(x: &Tensor, axis: i64) -> Result<Tensor> {
    make!(UG_Sort(context()?, x.as_raw(), axis)).map(Tensor)
}

/// Pads the axes after the batch with zeros and cuts them into blocks. Each position within a block
/// then becomes a batch of its own.
#[doc(alias = "SpaceToBatchND")]
pub fn space_to_batch_nd(input: &Tensor, block_shape: &[i64],
        paddings: &[[i64; 2]]) -> Result<Tensor> {
    make!(UG_SpaceToBatchND(context()?, input.as_raw(),
        block_shape.as_ptr(), count(block_shape.len()),
        paddings.as_ptr().cast(), count(paddings.len()))).map(Tensor)
}

/// Turns each square of block_size by block_size pixels into one pixel with all their channels.
/// `data_format` may be "NHWC", "NCHW".
#[doc(alias = "SpaceToDepth")]
pub fn space_to_depth(input: &Tensor, block_size: i64, data_format: &str) -> Result<Tensor> {
    make!(UG_SpaceToDepth(context()?, input.as_raw(), block_size,
        c_string(data_format)?.as_ptr())).map(Tensor)
}

/// For each row of \[batch, classes\] logits, the loss -LogSoftmax(logits)\[label\]; a label out of
/// range is an error. The second output is the loss's gradient.
#[doc(alias = "SparseSoftmaxCrossEntropyWithLogits")]
pub fn sparse_softmax_cross_entropy_with_logits(logits: &Tensor,
        labels: &Tensor) -> Result<Tensor> {
    make!(UG_SparseSoftmaxCrossEntropyWithLogits(context()?, logits.as_raw(),
        labels.as_raw())).map(Tensor)
}

/// Cuts a tensor into num_split equal parts along an axis.
#[doc(alias = "Split")]
pub fn split(value: &Tensor, axis: i64, num_split: i64) -> Result<Vec<Tensor>> {
    let length = output_count(num_split);
    outputs(length, |results| call!(UG_Split(context()?, value.as_raw(), axis, num_split, results,
        count(length))))
}

/// Cuts a tensor into num_split parts of the given sizes along an axis. One size may be -1, to take
/// the rest.
#[doc(alias = "SplitV")]
pub fn split_v(value: &Tensor, sizes: &[i64], axis: i64, num_split: i64) -> Result<Vec<Tensor>> {
    let length = output_count(num_split);
    outputs(length, |results| call!(UG_SplitV(context()?, value.as_raw(),
        sizes.as_ptr(), count(sizes.len()), axis, num_split, results, count(length))))
}

/// The square root.
#[doc(alias = "Sqrt")]
pub fn sqrt(x: &Tensor) -> Result<Tensor> {
    make!(UG_Sqrt(context()?, x.as_raw())).map(Tensor)
}

/// x \* x.
#[doc(alias = "Square")]
pub fn square(x: &Tensor) -> Result<Tensor> {
    make!(UG_Square(context()?, x.as_raw())).map(Tensor)
}

/// (x - y)^2.
#[doc(alias = "SquaredDifference")]
pub fn squared_difference(x: impl Operand, y: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_SquaredDifference(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// Removes the given axes of size 1, or all such axes if none is given. `axes` may be empty.
#[doc(alias = "Squeeze")]
pub fn squeeze(input: &Tensor, axes: &[i64]) -> Result<Tensor> {
    make!(UG_Squeeze(context()?, input.as_raw(), axes.as_ptr(), count(axes.len()))).map(Tensor)
}

/// The square root of Variance, also where that is out of range. Its slope is 0 where it is 0.
#[doc(alias = "StandardDeviation")]
pub fn standard_deviation(x: &Tensor, axes: &[i64], keep_dims: bool, ddof: f64) -> Result<Tensor> {
    make!(UG_StandardDeviation(context()?, x.as_raw(), axes.as_ptr(), count(axes.len()),
        keep_dims.into(), ddof)).map(Tensor)
}

/// For each vector along the last axis of logits, num_samples int64 positions in it, drawn with the
/// probabilities softmax(logits) and fixed by a seed of two integers. A vector that holds NaN, or
/// nothing above -inf, is an error.
#[doc(alias = "StatelessRandomCategorical")]
pub fn stateless_random_categorical(logits: &Tensor, seed: &Tensor,
        num_samples: i64) -> Result<Tensor> {
    make!(UG_StatelessRandomCategorical(context()?, logits.as_raw(), seed.as_raw(),
        num_samples)).map(Tensor)
}

/// Gamma numbers of scale 1, fixed by a seed of two integers. The shape must end with that of
/// alpha, and where alpha is not positive the number is NaN. Its gradient is that of the quantile
/// at which it lies.
#[doc(alias = "StatelessRandomGammaV2")]
pub fn stateless_random_gamma_v2(shape: &[i64], seed: &Tensor, alpha: &Tensor) -> Result<Tensor> {
    make!(UG_StatelessRandomGammaV2(context()?, shape.as_ptr(), count(shape.len()), seed.as_raw(),
        alpha.as_raw())).map(Tensor)
}

/// int64 drawn evenly from \[minval, maxval), fixed by a seed of two integers. The bounds broadcast
/// to the shape. Where maxval is not above minval the result is minval.
#[doc(alias = "StatelessRandomIntegers")]
pub fn stateless_random_integers(shape: &[i64], seed: &Tensor, minval: impl Operand,
        maxval: impl Operand) -> Result<Tensor> {
    let imposed = [minval.imposed_dtype(), maxval.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let minval = minval.into_tensor(imposed)?;
    let maxval = maxval.into_tensor(imposed)?;
    make!(UG_StatelessRandomIntegers(context()?, shape.as_ptr(), count(shape.len()), seed.as_raw(),
        minval.as_raw(), maxval.as_raw())).map(Tensor)
}

/// Standard normal numbers, fixed by a seed of two integers. `dtype` may be float32, float64,
/// float16, bfloat16.
#[doc(alias = "StatelessRandomNormal")]
pub fn stateless_random_normal(shape: &[i64], seed: &Tensor, dtype: DType) -> Result<Tensor> {
    make!(UG_StatelessRandomNormal(context()?, shape.as_ptr(), count(shape.len()), seed.as_raw(),
        dtype as i32)).map(Tensor)
}

/// Poisson counts with the means lam, fixed by a seed of two integers. The shape must end with that
/// of lam. A mean that is negative or not finite is an error. `dtype` may be float32, float64,
/// int32, int64.
#[doc(alias = "StatelessRandomPoisson")]
pub fn stateless_random_poisson(shape: &[i64], seed: &Tensor, lam: &Tensor,
        dtype: DType) -> Result<Tensor> {
    make!(UG_StatelessRandomPoisson(context()?, shape.as_ptr(), count(shape.len()), seed.as_raw(),
        lam.as_raw(), dtype as i32)).map(Tensor)
}

/// Numbers drawn evenly from \[0, 1), fixed by a seed of two integers. `dtype` may be float32,
/// float64, float16, bfloat16.
#[doc(alias = "StatelessRandomUniform")]
pub fn stateless_random_uniform(shape: &[i64], seed: &Tensor, dtype: DType) -> Result<Tensor> {
    make!(UG_StatelessRandomUniform(context()?, shape.as_ptr(), count(shape.len()), seed.as_raw(),
        dtype as i32)).map(Tensor)
}

/// Standard normal numbers within (-2, 2), fixed by a seed of two integers. `dtype` may be float32,
/// float64, float16, bfloat16.
#[doc(alias = "StatelessTruncatedNormal")]
pub fn stateless_truncated_normal(shape: &[i64], seed: &Tensor, dtype: DType) -> Result<Tensor> {
    make!(UG_StatelessTruncatedNormal(context()?, shape.as_ptr(), count(shape.len()), seed.as_raw(),
        dtype as i32)).map(Tensor)
}

/// Identity that no gradient flows back through.
#[doc(alias = "StopGradient")]
pub fn stop_gradient(input: &Tensor) -> Result<Tensor> {
    make!(UG_StopGradient(context()?, input.as_raw())).map(Tensor)
}

/// NumPy's input\[begin:end:stride, ...\]. Bit i of a mask makes entry i open at its begin, open at
/// its end, an ellipsis, a new axis or a single index.
#[doc(alias = "StridedSlice")]
pub fn strided_slice(input: &Tensor, begin: &[i64], end: &[i64], strides: &[i64], begin_mask: i64,
        end_mask: i64, ellipsis_mask: i64, new_axis_mask: i64,
        shrink_axis_mask: i64) -> Result<Tensor> {
    make!(UG_StridedSlice(context()?, input.as_raw(), begin.as_ptr(), count(begin.len()),
        end.as_ptr(), count(end.len()), strides.as_ptr(), count(strides.len()), begin_mask,
        end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask)).map(Tensor)
}

/// x - y.
#[doc(alias = "Sub")]
pub fn sub(x: impl Operand, y: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_Sub(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// The sum over the given axes; with no axes, the input itself.
#[doc(alias = "Sum")]
pub fn sum(x: &Tensor, axes: &[i64], keep_dims: bool) -> Result<Tensor> {
    make!(UG_Sum(context()?, x.as_raw(), axes.as_ptr(), count(axes.len()),
        keep_dims.into())).map(Tensor)
}

/// Each \[m,n\] matrix as u \* diag(s) \* v', with s descending and the largest element of each of
/// its columns of v positive. u and v have min(m, n) orthonormal columns, with `full_matrices` m
/// and n, and without `compute_uv` none. Returns s, u, v.
#[doc(alias = "Svd")]
pub fn svd(input: &Tensor, compute_uv: bool, full_matrices: bool) -> Result<[Tensor; 3]> {
    fixed_outputs(|results| call!(UG_Svd(context()?, input.as_raw(), compute_uv.into(),
        full_matrices.into(), results)))
}

/// The tangent.
#[doc(alias = "Tan")]
pub fn tan(x: &Tensor) -> Result<Tensor> {
    make!(UG_Tan(context()?, x.as_raw())).map(Tensor)
}

/// The hyperbolic tangent.
#[doc(alias = "Tanh")]
pub fn tanh(x: &Tensor) -> Result<Tensor> {
    make!(UG_Tanh(context()?, x.as_raw())).map(Tensor)
}

/// The one or more elements of a list joined along their first axis, and the length of each. An
/// unset element i is zeros of `element_shape`, with leading_dims\[i\] rows. Returns tensor,
/// lengths.
#[doc(alias = "TensorListConcatV2")]
pub fn tensor_list_concat_v2(input_handle: &Tensor, element_shape: &Tensor, leading_dims: &Tensor,
        element_dtype: DType) -> Result<[Tensor; 2]> {
    fixed_outputs(|results| call!(UG_TensorListConcatV2(context()?, input_handle.as_raw(),
        element_shape.as_raw(), leading_dims.as_raw(), element_dtype as i32, results)))
}

/// The slices of a tensor along its first axis, as a list.
#[doc(alias = "TensorListFromTensor")]
pub fn tensor_list_from_tensor(tensor: &Tensor, element_shape: &Tensor) -> Result<Tensor> {
    make!(UG_TensorListFromTensor(context()?, tensor.as_raw(), element_shape.as_raw())).map(Tensor)
}

/// The elements at `indices` along a new first axis.
#[doc(alias = "TensorListGather")]
pub fn tensor_list_gather(input_handle: &Tensor, indices: &Tensor, element_shape: &Tensor,
        element_dtype: DType) -> Result<Tensor> {
    make!(UG_TensorListGather(context()?, input_handle.as_raw(), indices.as_raw(),
        element_shape.as_raw(), element_dtype as i32)).map(Tensor)
}

/// Element `index` of the list.
#[doc(alias = "TensorListGetItem")]
pub fn tensor_list_get_item(input_handle: &Tensor, index: &Tensor, element_shape: &Tensor,
        element_dtype: DType) -> Result<Tensor> {
    make!(UG_TensorListGetItem(context()?, input_handle.as_raw(), index.as_raw(),
        element_shape.as_raw(), element_dtype as i32)).map(Tensor)
}

/// The number of elements in the list, as int32.
#[doc(alias = "TensorListLength")]
pub fn tensor_list_length(input_handle: &Tensor) -> Result<Tensor> {
    make!(UG_TensorListLength(context()?, input_handle.as_raw())).map(Tensor)
}

/// The list without its last element, and that element. Returns output_handle, tensor.
#[doc(alias = "TensorListPopBack")]
pub fn tensor_list_pop_back(input_handle: &Tensor, element_shape: &Tensor,
        element_dtype: DType) -> Result<[Tensor; 2]> {
    fixed_outputs(|results| call!(UG_TensorListPopBack(context()?, input_handle.as_raw(),
        element_shape.as_raw(), element_dtype as i32, results)))
}

/// The list with `tensor` added at the end.
#[doc(alias = "TensorListPushBack")]
pub fn tensor_list_push_back(input_handle: &Tensor, tensor: &Tensor) -> Result<Tensor> {
    make!(UG_TensorListPushBack(context()?, input_handle.as_raw(), tensor.as_raw())).map(Tensor)
}

/// A list of `num_elements` unset elements, which read as zeros.
#[doc(alias = "TensorListReserve")]
pub fn tensor_list_reserve(element_shape: &Tensor, num_elements: &Tensor,
        element_dtype: DType) -> Result<Tensor> {
    make!(UG_TensorListReserve(context()?, element_shape.as_raw(), num_elements.as_raw(),
        element_dtype as i32)).map(Tensor)
}

/// The list cut to `size` elements, or filled up with unset ones.
#[doc(alias = "TensorListResize")]
pub fn tensor_list_resize(input_handle: &Tensor, size: &Tensor) -> Result<Tensor> {
    make!(UG_TensorListResize(context()?, input_handle.as_raw(), size.as_raw())).map(Tensor)
}

/// The list with row i of `tensor` at indices\[i\].
#[doc(alias = "TensorListScatterIntoExistingList")]
pub fn tensor_list_scatter_into_existing_list(input_handle: &Tensor, tensor: &Tensor,
        indices: &Tensor) -> Result<Tensor> {
    make!(UG_TensorListScatterIntoExistingList(context()?, input_handle.as_raw(), tensor.as_raw(),
        indices.as_raw())).map(Tensor)
}

/// A list with row i of `tensor` at indices\[i\], and zeros elsewhere. If `num_elements` is -1, it
/// ends at the largest index. `element_shape` is not enforced.
#[doc(alias = "TensorListScatterV2")]
pub fn tensor_list_scatter_v2(tensor: &Tensor, indices: &Tensor, element_shape: &Tensor,
        num_elements: &Tensor) -> Result<Tensor> {
    make!(UG_TensorListScatterV2(context()?, tensor.as_raw(), indices.as_raw(),
        element_shape.as_raw(), num_elements.as_raw())).map(Tensor)
}

/// The list with element `index` replaced.
#[doc(alias = "TensorListSetItem")]
pub fn tensor_list_set_item(input_handle: &Tensor, index: &Tensor,
        item: &Tensor) -> Result<Tensor> {
    make!(UG_TensorListSetItem(context()?, input_handle.as_raw(), index.as_raw(),
        item.as_raw())).map(Tensor)
}

/// A list of the pieces that `tensor` is cut into along its first axis, with the given lengths.
/// `element_shape` is not enforced.
#[doc(alias = "TensorListSplit")]
pub fn tensor_list_split(tensor: &Tensor, element_shape: &Tensor,
        lengths: &Tensor) -> Result<Tensor> {
    make!(UG_TensorListSplit(context()?, tensor.as_raw(), element_shape.as_raw(),
        lengths.as_raw())).map(Tensor)
}

/// The elements of the list along a new first axis. Unless it is -1, `num_elements` must be the
/// length. `element_dtype` may be any but variant.
#[doc(alias = "TensorListStack")]
pub fn tensor_list_stack(input_handle: &Tensor, element_shape: &Tensor, element_dtype: DType,
        num_elements: i64) -> Result<Tensor> {
    make!(UG_TensorListStack(context()?, input_handle.as_raw(), element_shape.as_raw(),
        element_dtype as i32, num_elements)).map(Tensor)
}

/// A tensor plus updates in the slices that GatherNd would read. Repeats add up.
#[doc(alias = "TensorScatterAdd")]
pub fn tensor_scatter_add(tensor: impl Operand, indices: &Tensor,
        updates: impl Operand) -> Result<Tensor> {
    let imposed = [tensor.imposed_dtype(), updates.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let tensor = tensor.into_tensor(imposed)?;
    let updates = updates.into_tensor(imposed)?;
    make!(UG_TensorScatterAdd(context()?, tensor.as_raw(), indices.as_raw(),
        updates.as_raw())).map(Tensor)
}

/// The maximum of a tensor and the updates, in the slices that GatherNd would read. Indices may
/// repeat, and ties share the gradient.
#[doc(alias = "TensorScatterMax")]
pub fn tensor_scatter_max(tensor: impl Operand, indices: &Tensor,
        updates: impl Operand) -> Result<Tensor> {
    let imposed = [tensor.imposed_dtype(), updates.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let tensor = tensor.into_tensor(imposed)?;
    let updates = updates.into_tensor(imposed)?;
    make!(UG_TensorScatterMax(context()?, tensor.as_raw(), indices.as_raw(),
        updates.as_raw())).map(Tensor)
}

/// As TensorScatterMax, for the minimum.
#[doc(alias = "TensorScatterMin")]
pub fn tensor_scatter_min(tensor: impl Operand, indices: &Tensor,
        updates: impl Operand) -> Result<Tensor> {
    let imposed = [tensor.imposed_dtype(), updates.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let tensor = tensor.into_tensor(imposed)?;
    let updates = updates.into_tensor(imposed)?;
    make!(UG_TensorScatterMin(context()?, tensor.as_raw(), indices.as_raw(),
        updates.as_raw())).map(Tensor)
}

/// A tensor times updates in the slices that GatherNd would read. Indices may repeat, and the
/// derivatives of every order hold at zeros.
#[doc(alias = "TensorScatterMul")]
pub fn tensor_scatter_mul(tensor: impl Operand, indices: &Tensor,
        updates: impl Operand) -> Result<Tensor> {
    let imposed = [tensor.imposed_dtype(), updates.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let tensor = tensor.into_tensor(imposed)?;
    let updates = updates.into_tensor(imposed)?;
    make!(UG_TensorScatterMul(context()?, tensor.as_raw(), indices.as_raw(),
        updates.as_raw())).map(Tensor)
}

/// A tensor less updates in the slices that GatherNd would read. Repeats add up.
#[doc(alias = "TensorScatterSub")]
pub fn tensor_scatter_sub(tensor: impl Operand, indices: &Tensor,
        updates: impl Operand) -> Result<Tensor> {
    let imposed = [tensor.imposed_dtype(), updates.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let tensor = tensor.into_tensor(imposed)?;
    let updates = updates.into_tensor(imposed)?;
    make!(UG_TensorScatterSub(context()?, tensor.as_raw(), indices.as_raw(),
        updates.as_raw())).map(Tensor)
}

/// A tensor with updates in place of the slices that GatherNd would read. Where an index repeats,
/// the last update wins.
#[doc(alias = "TensorScatterUpdate")]
pub fn tensor_scatter_update(tensor: impl Operand, indices: &Tensor,
        updates: impl Operand) -> Result<Tensor> {
    let imposed = [tensor.imposed_dtype(), updates.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let tensor = tensor.into_tensor(imposed)?;
    let updates = updates.into_tensor(imposed)?;
    make!(UG_TensorScatterUpdate(context()?, tensor.as_raw(), indices.as_raw(),
        updates.as_raw())).map(Tensor)
}

/// The input with the part that StridedSlice selects replaced by value, which is broadcast.
#[doc(alias = "TensorStridedSliceUpdate")]
pub fn tensor_strided_slice_update(input: impl Operand, begin: &[i64], end: &[i64], strides: &[i64],
        value: impl Operand, begin_mask: i64, end_mask: i64, ellipsis_mask: i64, new_axis_mask: i64,
        shrink_axis_mask: i64) -> Result<Tensor> {
    let imposed = [input.imposed_dtype(), value.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let input = input.into_tensor(imposed)?;
    let value = value.into_tensor(imposed)?;
    make!(UG_TensorStridedSliceUpdate(context()?, input.as_raw(),
        begin.as_ptr(), count(begin.len()), end.as_ptr(), count(end.len()),
        strides.as_ptr(), count(strides.len()), value.as_raw(), begin_mask, end_mask, ellipsis_mask,
        new_axis_mask, shrink_axis_mask)).map(Tensor)
}

/// Sums products over axis axes_a\[i\] of a and axis axes_b\[i\] of b, for every i. The result has
/// the other axes of a, and then those of b.
#[doc(alias = "Tensordot")]
pub fn tensordot(a: impl Operand, b: impl Operand, axes_a: &[i64],
        axes_b: &[i64]) -> Result<Tensor> {
    let imposed = [a.imposed_dtype(), b.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let a = a.into_tensor(imposed)?;
    let b = b.into_tensor(imposed)?;
    make!(UG_Tensordot(context()?, a.as_raw(), b.as_raw(), axes_a.as_ptr(), count(axes_a.len()),
        axes_b.as_ptr(), count(axes_b.len()))).map(Tensor)
}

/// Repeats a whole tensor multiples\[i\] times along each axis i.
#[doc(alias = "Tile")]
pub fn tile(input: &Tensor, multiples: &[i64]) -> Result<Tensor> {
    make!(UG_Tile(context()?, input.as_raw(),
        multiples.as_ptr(), count(multiples.len()))).map(Tensor)
}

/// The k largest elements along the last axis, largest first, and their indices. Of equal elements
/// the earlier comes first, and NaN counts as the largest. Returns values, indices.
#[doc(alias = "TopKV2")]
pub fn top_k_v2(input: &Tensor, k: i64) -> Result<[Tensor; 2]> {
    fixed_outputs(|results| call!(UG_TopKV2(context()?, input.as_raw(), k, results)))
}

/// Permutes the axes: axis i of the result is axis perm\[i\] of x.
#[doc(alias = "Transpose")]
pub fn transpose(x: &Tensor, perm: &[i64]) -> Result<Tensor> {
    make!(UG_Transpose(context()?, x.as_raw(), perm.as_ptr(), count(perm.len()))).map(Tensor)
}

/// Zeroes each matrix above the diagonal `offset` above the main one.
#[doc(alias = "Tril")]
pub fn tril(x: &Tensor, offset: i64) -> Result<Tensor> {
    make!(UG_Tril(context()?, x.as_raw(), offset)).map(Tensor)
}

/// Zeroes each matrix below the diagonal `offset` above the main one.
#[doc(alias = "Triu")]
pub fn triu(x: &Tensor, offset: i64) -> Result<Tensor> {
    make!(UG_Triu(context()?, x.as_raw(), offset)).map(Tensor)
}

/// The nearest whole number towards zero.
#[doc(alias = "Trunc")]
pub fn trunc(x: &Tensor) -> Result<Tensor> {
    make!(UG_Trunc(context()?, x.as_raw())).map(Tensor)
}

/// x / y, rounded towards zero. Dividing an integer by zero is an error.
#[doc(alias = "TruncateDiv")]
pub fn truncate_div(x: impl Operand, y: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_TruncateDiv(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// The remainder of TruncateDiv, which has the sign of x.
#[doc(alias = "TruncateMod")]
pub fn truncate_mod(x: impl Operand, y: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_TruncateMod(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// Unique, with how often each element appears. `out_idx` may be int32, int64. Returns y, idx,
/// count.
#[doc(alias = "UniqueWithCounts")]
pub fn unique_with_counts(x: &Tensor, out_idx: DType) -> Result<[Tensor; 3]> {
    fixed_outputs(|results| call!(UG_UniqueWithCounts(context()?, x.as_raw(), out_idx as i32,
        results)))
}

/// The num slices of a tensor along an axis, each without that axis.
#[doc(alias = "Unpack")]
pub fn unpack(value: &Tensor, num: i64, axis: i64) -> Result<Vec<Tensor>> {
    let length = output_count(num);
    outputs(length, |results| call!(UG_Unpack(context()?, value.as_raw(), num, axis, results,
        count(length))))
}

/// As UnsortedSegmentSum, for the maximum. Ties share the gradient. An empty segment has the lowest
/// finite number of the dtype that the op computes in.
#[doc(alias = "UnsortedSegmentMax")]
pub fn unsorted_segment_max(data: &Tensor, segment_ids: &Tensor,
        num_segments: i64) -> Result<Tensor> {
    make!(UG_UnsortedSegmentMax(context()?, data.as_raw(), segment_ids.as_raw(),
        num_segments)).map(Tensor)
}

/// As UnsortedSegmentSum, for the mean. An empty segment has zeros.
#[doc(alias = "UnsortedSegmentMean")]
pub fn unsorted_segment_mean(data: &Tensor, segment_ids: &Tensor,
        num_segments: i64) -> Result<Tensor> {
    make!(UG_UnsortedSegmentMean(context()?, data.as_raw(), segment_ids.as_raw(),
        num_segments)).map(Tensor)
}

/// As UnsortedSegmentSum, for the minimum. Ties share the gradient. An empty segment has the
/// largest finite number of the dtype that the op computes in.
#[doc(alias = "UnsortedSegmentMin")]
pub fn unsorted_segment_min(data: &Tensor, segment_ids: &Tensor,
        num_segments: i64) -> Result<Tensor> {
    make!(UG_UnsortedSegmentMin(context()?, data.as_raw(), segment_ids.as_raw(),
        num_segments)).map(Tensor)
}

/// As UnsortedSegmentSum, for the product. Its derivatives of every order hold at zeros.
#[doc(alias = "UnsortedSegmentProd")]
pub fn unsorted_segment_prod(data: &Tensor, segment_ids: &Tensor,
        num_segments: i64) -> Result<Tensor> {
    make!(UG_UnsortedSegmentProd(context()?, data.as_raw(), segment_ids.as_raw(),
        num_segments)).map(Tensor)
}

/// Sums the slices of data that have the same segment id. A negative id drops its slice.
#[doc(alias = "UnsortedSegmentSum")]
pub fn unsorted_segment_sum(data: &Tensor, segment_ids: &Tensor,
        num_segments: i64) -> Result<Tensor> {
    make!(UG_UnsortedSegmentSum(context()?, data.as_raw(), segment_ids.as_raw(),
        num_segments)).map(Tensor)
}

/// As LowerBound, but equal elements count too. `out_type` may be int32, int64.
#[doc(alias = "UpperBound")]
pub fn upper_bound(sorted_inputs: impl Operand, values: impl Operand,
        out_type: DType) -> Result<Tensor> {
    let imposed = [sorted_inputs.imposed_dtype(), values.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let sorted_inputs = sorted_inputs.into_tensor(imposed)?;
    let values = values.into_tensor(imposed)?;
    make!(UG_UpperBound(context()?, sorted_inputs.as_raw(), values.as_raw(),
        out_type as i32)).map(Tensor)
}

/// The sum of the squared deviations from the mean over the given axes, divided by their number
/// less ddof.
#[doc(alias = "Variance")]
pub fn variance(x: &Tensor, axes: &[i64], keep_dims: bool, ddof: f64) -> Result<Tensor> {
    make!(UG_Variance(context()?, x.as_raw(), axes.as_ptr(), count(axes.len()), keep_dims.into(),
        ddof)).map(Tensor)
}

/// The positions of the elements that are not zero, in order, as the rows of an int64 matrix.
#[doc(alias = "Where")]
pub fn r#where(input: &Tensor) -> Result<Tensor> {
    make!(UG_Where(context()?, input.as_raw())).map(Tensor)
}

/// x / y, but 0 wherever x is 0.
#[doc(alias = "Xdivy")]
pub fn xdivy(x: impl Operand, y: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_Xdivy(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// x \* log(1 + y), but 0 wherever x is 0.
#[doc(alias = "Xlog1py")]
pub fn xlog1py(x: impl Operand, y: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_Xlog1py(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// x \* log(y), but 0 wherever x is 0.
#[doc(alias = "Xlogy")]
pub fn xlogy(x: impl Operand, y: impl Operand) -> Result<Tensor> {
    let imposed = [x.imposed_dtype(), y.imposed_dtype()];
    let imposed = imposed.into_iter().flatten().next();
    let x = x.into_tensor(imposed)?;
    let y = y.into_tensor(imposed)?;
    make!(UG_Xlogy(context()?, x.as_raw(), y.as_raw())).map(Tensor)
}

/// Zeros with the dtype and shape of x.
#[doc(alias = "ZerosLike")]
pub fn zeros_like(x: &Tensor) -> Result<Tensor> {
    make!(UG_ZerosLike(context()?, x.as_raw())).map(Tensor)
}

/// The elementwise ops, with the tensor as their first operand.
impl Tensor {
    /// |x|. Its slope at 0 is 0.
    pub fn abs(&self) -> Result<Tensor> {
        abs(self)
    }

    /// The inverse cosine.
    pub fn acos(&self) -> Result<Tensor> {
        acos(self)
    }

    /// The inverse hyperbolic cosine.
    pub fn acosh(&self) -> Result<Tensor> {
        acosh(self)
    }

    /// The argument, in \[-pi, pi\].
    pub fn angle(&self) -> Result<Tensor> {
        angle(self)
    }

    /// |x - y| \<= tolerance, for tensors of one shape.
    pub fn approximate_equal(&self, y: impl Operand, tolerance: f64) -> Result<Tensor> {
        approximate_equal(self, y, tolerance)
    }

    /// The inverse sine.
    pub fn asin(&self) -> Result<Tensor> {
        asin(self)
    }

    /// The inverse hyperbolic sine.
    pub fn asinh(&self) -> Result<Tensor> {
        asinh(self)
    }

    /// The inverse tangent.
    pub fn atan(&self) -> Result<Tensor> {
        atan(self)
    }

    /// The angle of the point (x, y), in \[-pi, pi\].
    pub fn atan2(&self, x: impl Operand) -> Result<Tensor> {
        atan2(self, x)
    }

    /// The inverse hyperbolic tangent.
    pub fn atanh(&self) -> Result<Tensor> {
        atanh(self)
    }

    /// The modified Bessel function of the first kind and order 0.
    pub fn bessel_i0(&self) -> Result<Tensor> {
        bessel_i0(self)
    }

    /// exp(-|x|) \* BesselI0(x). Its slope at 0 is 0.
    pub fn bessel_i0e(&self) -> Result<Tensor> {
        bessel_i0e(self)
    }

    /// The modified Bessel function of the first kind and order 1.
    pub fn bessel_i1(&self) -> Result<Tensor> {
        bessel_i1(self)
    }

    /// exp(-|x|) \* BesselI1(x).
    pub fn bessel_i1e(&self) -> Result<Tensor> {
        bessel_i1e(self)
    }

    /// The regularised incomplete beta function: the probability that a beta number of shapes a and
    /// b is below x. NaN unless a \> 0, b \> 0 and x is in \[0, 1\]. Its derivatives by a and b are
    /// NaN.
    pub fn betainc(&self, b: impl Operand, x: impl Operand) -> Result<Tensor> {
        betainc(self, b, x)
    }

    /// The bits that are set in both x and y.
    pub fn bitwise_and(&self, y: impl Operand) -> Result<Tensor> {
        bitwise_and(self, y)
    }

    /// The bits that are set in x or y.
    pub fn bitwise_or(&self, y: impl Operand) -> Result<Tensor> {
        bitwise_or(self, y)
    }

    /// The bits in which x and y differ.
    pub fn bitwise_xor(&self, y: impl Operand) -> Result<Tensor> {
        bitwise_xor(self, y)
    }

    /// The smallest whole number that is at least x.
    pub fn ceil(&self) -> Result<Tensor> {
        ceil(self)
    }

    /// real + imag \* i. The two broadcast.
    pub fn complex(&self, imag: impl Operand) -> Result<Tensor> {
        complex(self, imag)
    }

    /// |x|, which overflows only if the result does. Its slope at 0 is 0.
    pub fn complex_abs(&self) -> Result<Tensor> {
        complex_abs(self)
    }

    /// The complex conjugate.
    pub fn conj(&self) -> Result<Tensor> {
        conj(self)
    }

    /// The cosine.
    pub fn cos(&self) -> Result<Tensor> {
        cos(self)
    }

    /// The hyperbolic cosine.
    pub fn cosh(&self) -> Result<Tensor> {
        cosh(self)
    }

    /// The derivative of Lgamma.
    pub fn digamma(&self) -> Result<Tensor> {
        digamma(self)
    }

    /// x / y, but 0 wherever y is 0.
    pub fn div_no_nan(&self, y: impl Operand) -> Result<Tensor> {
        div_no_nan(self, y)
    }

    /// exp(x) - 1 where x is negative, x elsewhere.
    pub fn elu(&self) -> Result<Tensor> {
        elu(self)
    }

    /// x == y. The shapes must broadcast.
    pub fn equal(&self, y: impl Operand) -> Result<Tensor> {
        equal(self, y)
    }

    /// The error function.
    pub fn erf(&self) -> Result<Tensor> {
        erf(self)
    }

    /// 1 - erf(x), accurate for large x.
    pub fn erfc(&self) -> Result<Tensor> {
        erfc(self)
    }

    /// The inverse of Erf.
    pub fn erfinv(&self) -> Result<Tensor> {
        erfinv(self)
    }

    /// e to the power x.
    pub fn exp(&self) -> Result<Tensor> {
        exp(self)
    }

    /// exp(x) - 1, accurate near 0.
    pub fn expm1(&self) -> Result<Tensor> {
        expm1(self)
    }

    /// The largest whole number that is at most x.
    pub fn floor(&self) -> Result<Tensor> {
        floor(self)
    }

    /// x / y, rounded down. Dividing an integer by zero is an error.
    pub fn floor_div(&self, y: impl Operand) -> Result<Tensor> {
        floor_div(self, y)
    }

    /// The remainder of FloorDiv, which has the sign of y.
    pub fn floor_mod(&self, y: impl Operand) -> Result<Tensor> {
        floor_mod(self, y)
    }

    /// x \> y.
    pub fn greater(&self, y: impl Operand) -> Result<Tensor> {
        greater(self, y)
    }

    /// x \>= y.
    pub fn greater_equal(&self, y: impl Operand) -> Result<Tensor> {
        greater_equal(self, y)
    }

    /// The regularised lower incomplete gamma function: the probability that a gamma number of
    /// shape a is below x. NaN unless a \> 0 and x \>= 0.
    pub fn igamma(&self, x: impl Operand) -> Result<Tensor> {
        igamma(self, x)
    }

    /// 1 - Igamma(a, x), accurate where that is small.
    pub fn igammac(&self, x: impl Operand) -> Result<Tensor> {
        igammac(self, x)
    }

    /// The imaginary part.
    pub fn imag(&self) -> Result<Tensor> {
        imag(self)
    }

    /// x with every bit flipped.
    pub fn invert(&self) -> Result<Tensor> {
        invert(self)
    }

    /// Whether x is neither infinite nor NaN.
    pub fn is_finite(&self) -> Result<Tensor> {
        is_finite(self)
    }

    /// Whether x is infinite.
    pub fn is_inf(&self) -> Result<Tensor> {
        is_inf(self)
    }

    /// Whether x is NaN.
    pub fn is_nan(&self) -> Result<Tensor> {
        is_nan(self)
    }

    /// x where it is positive, alpha \* x elsewhere.
    pub fn leaky_relu(&self, alpha: f64) -> Result<Tensor> {
        leaky_relu(self, alpha)
    }

    /// x \<\< y. The count y is clamped to \[0, bits - 1\].
    pub fn left_shift(&self, y: impl Operand) -> Result<Tensor> {
        left_shift(self, y)
    }

    /// x \< y.
    pub fn less(&self, y: impl Operand) -> Result<Tensor> {
        less(self, y)
    }

    /// x \<= y.
    pub fn less_equal(&self, y: impl Operand) -> Result<Tensor> {
        less_equal(self, y)
    }

    /// log |gamma(x)|.
    pub fn lgamma(&self) -> Result<Tensor> {
        lgamma(self)
    }

    /// The natural logarithm.
    pub fn log(&self) -> Result<Tensor> {
        log(self)
    }

    /// log(1 + x), accurate near 0.
    pub fn log1p(&self) -> Result<Tensor> {
        log1p(self)
    }

    /// The larger of x and y, or NaN. At a tie x gets the gradient.
    pub fn maximum(&self, y: impl Operand) -> Result<Tensor> {
        maximum(self, y)
    }

    /// The smaller of x and y, or NaN. At a tie x gets the gradient.
    pub fn minimum(&self, y: impl Operand) -> Result<Tensor> {
        minimum(self, y)
    }

    /// x \* y, but 0 wherever y is 0, even if x is infinite or NaN.
    pub fn mul_no_nan(&self, y: impl Operand) -> Result<Tensor> {
        mul_no_nan(self, y)
    }

    /// The inverse of Ndtr: the quantile of a standard normal number.
    pub fn ndtri(&self) -> Result<Tensor> {
        ndtri(self)
    }

    /// x != y. The shapes must broadcast.
    pub fn not_equal(&self, y: impl Operand) -> Result<Tensor> {
        not_equal(self, y)
    }

    /// The a-th derivative of Digamma at x, for a whole number a.
    pub fn polygamma(&self, x: impl Operand) -> Result<Tensor> {
        polygamma(self, x)
    }

    /// x to the power y. A negative power of an integer is an error, and y has a zero gradient
    /// wherever x is not positive.
    pub fn pow(&self, y: impl Operand) -> Result<Tensor> {
        pow(self, y)
    }

    /// The real part.
    pub fn real(&self) -> Result<Tensor> {
        real(self)
    }

    /// 1 / x.
    pub fn reciprocal(&self) -> Result<Tensor> {
        reciprocal(self)
    }

    /// max(x, 0). Its slope at 0 is 0.
    pub fn relu(&self) -> Result<Tensor> {
        relu(self)
    }

    /// min(max(x, 0), 6). Its slope at 0 and at 6 is 0.
    pub fn relu6(&self) -> Result<Tensor> {
        relu6(self)
    }

    /// x \>\> y, which keeps the sign of x. The count y is clamped to \[0, bits - 1\].
    pub fn right_shift(&self, y: impl Operand) -> Result<Tensor> {
        right_shift(self, y)
    }

    /// The nearest whole number; halves go to the even one.
    pub fn round(&self) -> Result<Tensor> {
        round(self)
    }

    /// 1 / sqrt(x).
    pub fn rsqrt(&self) -> Result<Tensor> {
        rsqrt(self)
    }

    /// Elu, with each side scaled so that it preserves unit variance.
    pub fn selu(&self) -> Result<Tensor> {
        selu(self)
    }

    /// 1 / (1 + exp(-x)).
    pub fn sigmoid(&self) -> Result<Tensor> {
        sigmoid(self)
    }

    /// -1, 0 or 1 as x is negative, zero or positive.
    pub fn sign(&self) -> Result<Tensor> {
        sign(self)
    }

    /// The sine.
    pub fn sin(&self) -> Result<Tensor> {
        sin(self)
    }

    /// The hyperbolic sine.
    pub fn sinh(&self) -> Result<Tensor> {
        sinh(self)
    }

    /// log(1 + exp(x)), without overflow.
    pub fn softplus(&self) -> Result<Tensor> {
        softplus(self)
    }

    /// x / (1 + |x|).
    pub fn softsign(&self) -> Result<Tensor> {
        softsign(self)
    }

    /// The square root.
    pub fn sqrt(&self) -> Result<Tensor> {
        sqrt(self)
    }

    /// x \* x.
    pub fn square(&self) -> Result<Tensor> {
        square(self)
    }

    /// (x - y)^2.
    pub fn squared_difference(&self, y: impl Operand) -> Result<Tensor> {
        squared_difference(self, y)
    }

    /// The tangent.
    pub fn tan(&self) -> Result<Tensor> {
        tan(self)
    }

    /// The hyperbolic tangent.
    pub fn tanh(&self) -> Result<Tensor> {
        tanh(self)
    }

    /// x / y, rounded towards zero. Dividing an integer by zero is an error.
    pub fn truncate_div(&self, y: impl Operand) -> Result<Tensor> {
        truncate_div(self, y)
    }

    /// The remainder of TruncateDiv, which has the sign of x.
    pub fn truncate_mod(&self, y: impl Operand) -> Result<Tensor> {
        truncate_mod(self, y)
    }

    /// x / y, but 0 wherever x is 0.
    pub fn xdivy(&self, y: impl Operand) -> Result<Tensor> {
        xdivy(self, y)
    }

    /// x \* log(1 + y), but 0 wherever x is 0.
    pub fn xlog1py(&self, y: impl Operand) -> Result<Tensor> {
        xlog1py(self, y)
    }

    /// x \* log(y), but 0 wherever x is 0.
    pub fn xlogy(&self, y: impl Operand) -> Result<Tensor> {
        xlogy(self, y)
    }
}
