"""A function for each built-in op, with the name and semantics of `tf.raw_ops`.

Operands that must share a dtype are promoted to one. `unigrad.execute` runs any op by name, and
can set the attributes that these leave at their defaults.

Generated from the op registry by `make generate`. Do not edit.
"""

from collections.abc import Sequence

from unigrad._dtypes import DTypeLike, code_of, float32, int32, int64
from unigrad._library import lib
from unigrad._operands import apply, apply_many, counted, handles, operand, pairs, unify, unify_all
from unigrad._tensor import ArrayLike, Tensor


def Abs(x: ArrayLike) -> Tensor:
    """|x|. Its slope at 0 is 0."""
    x = operand(x)
    return apply(lib.UG_Abs, x._weak, x._handle)


def Acos(x: ArrayLike) -> Tensor:
    """The inverse cosine."""
    x = operand(x)
    return apply(lib.UG_Acos, x._weak, x._handle)


def Acosh(x: ArrayLike) -> Tensor:
    """The inverse hyperbolic cosine."""
    x = operand(x)
    return apply(lib.UG_Acosh, x._weak, x._handle)


def AddN(inputs: Sequence[ArrayLike]) -> Tensor:
    """The sum of one or more tensors of the same shape, or of tensor lists."""
    inputs, weak = unify_all(inputs)
    return apply(lib.UG_AddN, weak, *handles(inputs))


def AddV2(x: ArrayLike, y: ArrayLike) -> Tensor:
    """x + y."""
    x, y, weak = unify(x, y)
    return apply(lib.UG_AddV2, weak, x._handle, y._handle)


def All(x: ArrayLike, axes: Sequence[int], keep_dims: bool = False) -> Tensor:
    """Whether every element along the given axes is true."""
    x = operand(x)
    return apply(lib.UG_All, x._weak, x._handle, *counted(axes), bool(keep_dims))


def Angle(input: ArrayLike) -> Tensor:
    """The argument, in [-pi, pi]."""
    input = operand(input)
    return apply(lib.UG_Angle, input._weak, input._handle)


def Any(x: ArrayLike, axes: Sequence[int], keep_dims: bool = False) -> Tensor:
    """Whether some element along the given axes is true."""
    x = operand(x)
    return apply(lib.UG_Any, x._weak, x._handle, *counted(axes), bool(keep_dims))


def ApproximateEqual(x: ArrayLike, y: ArrayLike, tolerance: float = 1e-05) -> Tensor:
    """|x - y| <= tolerance, for tensors of one shape."""
    x, y, weak = unify(x, y)
    return apply(lib.UG_ApproximateEqual, weak, x._handle, y._handle, tolerance)


def ArgMax(x: ArrayLike, axis: int, output_type: DTypeLike = int64) -> Tensor:
    """The position of the first maximum, or NaN, along an axis."""
    x = operand(x)
    return apply(lib.UG_ArgMax, False, x._handle, axis, code_of(output_type))


def ArgMin(x: ArrayLike, axis: int, output_type: DTypeLike = int64) -> Tensor:
    """The position of the first minimum, or NaN, along an axis."""
    x = operand(x)
    return apply(lib.UG_ArgMin, False, x._handle, axis, code_of(output_type))


def ArgSort(x: ArrayLike, axis: int = -1) -> Tensor:
    """The int64 positions from which Sort takes its elements. Equal elements keep their order."""
    x = operand(x)
    return apply(lib.UG_ArgSort, False, x._handle, axis)


def Asin(x: ArrayLike) -> Tensor:
    """The inverse sine."""
    x = operand(x)
    return apply(lib.UG_Asin, x._weak, x._handle)


def Asinh(x: ArrayLike) -> Tensor:
    """The inverse hyperbolic sine."""
    x = operand(x)
    return apply(lib.UG_Asinh, x._weak, x._handle)


def Atan(x: ArrayLike) -> Tensor:
    """The inverse tangent."""
    x = operand(x)
    return apply(lib.UG_Atan, x._weak, x._handle)


def Atan2(y: ArrayLike, x: ArrayLike) -> Tensor:
    """The angle of the point (x, y), in [-pi, pi]."""
    y, x, weak = unify(y, x)
    return apply(lib.UG_Atan2, weak, y._handle, x._handle)


def Atanh(x: ArrayLike) -> Tensor:
    """The inverse hyperbolic tangent."""
    x = operand(x)
    return apply(lib.UG_Atanh, x._weak, x._handle)


def AvgPool(value: ArrayLike, ksize: Sequence[int], strides: Sequence[int], padding: str) -> Tensor:
    """The mean of each window of [batch, height, width, channels] images, in which padding does not
    count. ksize and strides have an entry for each axis.
    """
    value = operand(value)
    return apply(
        lib.UG_AvgPool,
        value._weak,
        value._handle,
        *counted(ksize),
        *counted(strides),
        padding.encode(),
    )


def AvgPool3D(
    input: ArrayLike, ksize: Sequence[int], strides: Sequence[int], padding: str
) -> Tensor:
    """Like AvgPool, for [batch, depth, height, width, channels] images."""
    input = operand(input)
    return apply(
        lib.UG_AvgPool3D,
        input._weak,
        input._handle,
        *counted(ksize),
        *counted(strides),
        padding.encode(),
    )


def AvgPoolND(
    input: ArrayLike,
    ksize: Sequence[int],
    strides: Sequence[int],
    padding: str,
    explicit_paddings: Sequence[int] = (),
) -> Tensor:
    """The mean of each window, in which padding does not count. The attributes are those of
    MaxPoolND.
    """
    input = operand(input)
    return apply(
        lib.UG_AvgPoolND,
        input._weak,
        input._handle,
        *counted(ksize),
        *counted(strides),
        padding.encode(),
        *counted(explicit_paddings),
    )


def BatchMatMulV2(x: ArrayLike, y: ArrayLike, adj_x: bool = False, adj_y: bool = False) -> Tensor:
    """Matrix products over the last two axes; the axes before them broadcast. `adj_x` and `adj_y`
    transpose the matrices first, and conjugate complex ones.
    """
    x, y, weak = unify(x, y)
    return apply(lib.UG_BatchMatMulV2, weak, x._handle, y._handle, bool(adj_x), bool(adj_y))


def BatchToSpaceND(
    input: ArrayLike, block_shape: Sequence[int], crops: Sequence[Sequence[int]]
) -> Tensor:
    """Undoes SpaceToBatchND, and takes crops off where that adds paddings."""
    input = operand(input)
    return apply(
        lib.UG_BatchToSpaceND, input._weak, input._handle, *counted(block_shape), *pairs(crops)
    )


def BesselI0(x: ArrayLike) -> Tensor:
    """The modified Bessel function of the first kind and order 0."""
    x = operand(x)
    return apply(lib.UG_BesselI0, x._weak, x._handle)


def BesselI0e(x: ArrayLike) -> Tensor:
    """exp(-|x|) * BesselI0(x). Its slope at 0 is 0."""
    x = operand(x)
    return apply(lib.UG_BesselI0e, x._weak, x._handle)


def BesselI1(x: ArrayLike) -> Tensor:
    """The modified Bessel function of the first kind and order 1."""
    x = operand(x)
    return apply(lib.UG_BesselI1, x._weak, x._handle)


def BesselI1e(x: ArrayLike) -> Tensor:
    """exp(-|x|) * BesselI1(x)."""
    x = operand(x)
    return apply(lib.UG_BesselI1e, x._weak, x._handle)


def Betainc(a: ArrayLike, b: ArrayLike, x: ArrayLike) -> Tensor:
    """The regularised incomplete beta function: the probability that a beta number of shapes a and
    b is below x. NaN unless a > 0, b > 0 and x is in [0, 1]. Its derivatives by a and b are NaN.
    """
    (a, b, x), weak = unify_all((a, b, x))
    return apply(lib.UG_Betainc, weak, a._handle, b._handle, x._handle)


def BiasAdd(value: ArrayLike, bias: ArrayLike, data_format: str = "NHWC") -> Tensor:
    """Adds a vector along the last axis (NHWC) or along the second (NCHW)."""
    value, bias, weak = unify(value, bias)
    return apply(lib.UG_BiasAdd, weak, value._handle, bias._handle, data_format.encode())


def BitwiseAnd(x: ArrayLike, y: ArrayLike) -> Tensor:
    """The bits that are set in both x and y."""
    x, y, weak = unify(x, y)
    return apply(lib.UG_BitwiseAnd, weak, x._handle, y._handle)


def BitwiseOr(x: ArrayLike, y: ArrayLike) -> Tensor:
    """The bits that are set in x or y."""
    x, y, weak = unify(x, y)
    return apply(lib.UG_BitwiseOr, weak, x._handle, y._handle)


def BitwiseXor(x: ArrayLike, y: ArrayLike) -> Tensor:
    """The bits in which x and y differ."""
    x, y, weak = unify(x, y)
    return apply(lib.UG_BitwiseXor, weak, x._handle, y._handle)


def BlockLSTMV2(
    seq_len_max: int,
    x: ArrayLike,
    cs_prev: ArrayLike,
    h_prev: ArrayLike,
    w: ArrayLike,
    wci: ArrayLike,
    wcf: ArrayLike,
    wco: ArrayLike,
    b: ArrayLike,
    cell_clip: float = 0,
    use_peephole: bool = False,
) -> list[Tensor]:
    """BlockLSTM with no forget_bias, and the gates in the order input, forget, cell, output."""
    (x, cs_prev, h_prev, w, wci, wcf, wco, b), weak = unify_all(
        (x, cs_prev, h_prev, w, wci, wcf, wco, b)
    )
    return apply_many(
        lib.UG_BlockLSTMV2,
        weak,
        seq_len_max,
        x._handle,
        cs_prev._handle,
        h_prev._handle,
        w._handle,
        wci._handle,
        wcf._handle,
        wco._handle,
        b._handle,
        cell_clip,
        bool(use_peephole),
        fixed=7,
    )


def BroadcastArgs(s0: ArrayLike, s1: ArrayLike) -> Tensor:
    """The shape that two shapes broadcast to."""
    s0, s1, _ = unify(s0, s1)
    return apply(lib.UG_BroadcastArgs, False, s0._handle, s1._handle)


def BroadcastTo(input: ArrayLike, shape: Sequence[int]) -> Tensor:
    """Repeats a tensor along new leading axes and along axes of size 1."""
    input = operand(input)
    return apply(lib.UG_BroadcastTo, input._weak, input._handle, *counted(shape))


def Cast(x: ArrayLike, dtype: DTypeLike) -> Tensor:
    """Converts to DstT. A float becomes an integer by rounding towards zero and saturating, and NaN
    becomes 0. A complex number becomes a real one by dropping its imaginary part. Gradients flow
    only between floats and complex numbers.
    """
    x = operand(x)
    return apply(lib.UG_Cast, False, x._handle, code_of(dtype))


def Ceil(x: ArrayLike) -> Tensor:
    """The smallest whole number that is at least x."""
    x = operand(x)
    return apply(lib.UG_Ceil, x._weak, x._handle)


def Cholesky(input: ArrayLike) -> Tensor:
    """The lower triangular L for which L * L' is the symmetric matrix that has input's lower
    triangle. If that is not positive definite, all of L's triangle is NaN.
    """
    input = operand(input)
    return apply(lib.UG_Cholesky, input._weak, input._handle)


def ClipByValue(t: ArrayLike, clip_value_min: ArrayLike, clip_value_max: ArrayLike) -> Tensor:
    """Limits t to a range. Each bound is a scalar or has the shape of t."""
    (t, clip_value_min, clip_value_max), weak = unify_all((t, clip_value_min, clip_value_max))
    return apply(
        lib.UG_ClipByValue, weak, t._handle, clip_value_min._handle, clip_value_max._handle
    )


def CombinedNonMaxSuppression(
    boxes: ArrayLike,
    scores: ArrayLike,
    max_output_size_per_class: int,
    max_total_size: int,
    iou_threshold: ArrayLike,
    score_threshold: ArrayLike,
    pad_per_class: bool = False,
    clip_boxes: bool = True,
) -> list[Tensor]:
    """NonMaxSuppressionV3 for each image and class of [images, n, classes] scores and [images, n, 1
    or classes, 4] boxes, and then the best max_total_size of each image, followed by zeros. With
    pad_per_class there is room for no more than the classes can give, and with clip_boxes the
    corners are clipped to [0, 1].
    """
    boxes, scores, weak = unify(boxes, scores)
    iou_threshold = operand(iou_threshold)
    score_threshold = operand(score_threshold)
    return apply_many(
        lib.UG_CombinedNonMaxSuppression,
        weak,
        boxes._handle,
        scores._handle,
        max_output_size_per_class,
        max_total_size,
        iou_threshold._handle,
        score_threshold._handle,
        bool(pad_per_class),
        bool(clip_boxes),
        fixed=4,
    )


def Complex(real: ArrayLike, imag: ArrayLike) -> Tensor:
    """real + imag * i. The two broadcast."""
    real, imag, weak = unify(real, imag)
    return apply(lib.UG_Complex, weak, real._handle, imag._handle)


def ComplexAbs(x: ArrayLike) -> Tensor:
    """|x|, which overflows only if the result does. Its slope at 0 is 0."""
    x = operand(x)
    return apply(lib.UG_ComplexAbs, x._weak, x._handle)


def ConcatV2(values: Sequence[ArrayLike], axis: int) -> Tensor:
    """Joins tensors end to end along an axis."""
    values, weak = unify_all(values)
    return apply(lib.UG_ConcatV2, weak, *handles(values), axis)


def Conj(input: ArrayLike) -> Tensor:
    """The complex conjugate."""
    input = operand(input)
    return apply(lib.UG_Conj, input._weak, input._handle)


def Contract(inputs: Sequence[ArrayLike], equation: str) -> Tensor:
    """Einsum as NumPy has it. Any number of tensors are multiplied from left to right, and an axis
    of size 1 broadcasts against its label's size in the others. Without "->" the output has the
    labels that occur once, in alphabetical order.
    """
    inputs, weak = unify_all(inputs)
    return apply(lib.UG_Contract, weak, *handles(inputs), equation.encode())


def Conv2D(
    input: ArrayLike,
    filter: ArrayLike,
    strides: Sequence[int],
    padding: str,
    explicit_paddings: Sequence[int] = (),
    dilations: Sequence[int] = (1, 1, 1, 1),
) -> Tensor:
    """Correlates [batch, height, width, channels] images with a [height, width, in, out] filter, in
    groups if channels is a multiple of in. Strides and dilations have an entry for each axis of the
    images, and explicit_paddings a pair.
    """
    input, filter, weak = unify(input, filter)
    return apply(
        lib.UG_Conv2D,
        weak,
        input._handle,
        filter._handle,
        *counted(strides),
        padding.encode(),
        *counted(explicit_paddings),
        *counted(dilations),
    )


def Conv2DBackpropInput(
    input_sizes: Sequence[int],
    filter: ArrayLike,
    out_backprop: ArrayLike,
    strides: Sequence[int],
    padding: str,
    explicit_paddings: Sequence[int] = (),
    dilations: Sequence[int] = (1, 1, 1, 1),
) -> Tensor:
    """Conv2D's gradient for images of shape input_sizes: the transposed convolution."""
    filter, out_backprop, weak = unify(filter, out_backprop)
    return apply(
        lib.UG_Conv2DBackpropInput,
        weak,
        *counted(input_sizes),
        filter._handle,
        out_backprop._handle,
        *counted(strides),
        padding.encode(),
        *counted(explicit_paddings),
        *counted(dilations),
    )


def Conv3D(
    input: ArrayLike,
    filter: ArrayLike,
    strides: Sequence[int],
    padding: str,
    dilations: Sequence[int] = (1, 1, 1, 1, 1),
) -> Tensor:
    """Like Conv2D, for [batch, depth, height, width, channels] images."""
    input, filter, weak = unify(input, filter)
    return apply(
        lib.UG_Conv3D,
        weak,
        input._handle,
        filter._handle,
        *counted(strides),
        padding.encode(),
        *counted(dilations),
    )


def Conv3DBackpropInputV2(
    input_sizes: Sequence[int],
    filter: ArrayLike,
    out_backprop: ArrayLike,
    strides: Sequence[int],
    padding: str,
    dilations: Sequence[int] = (1, 1, 1, 1, 1),
) -> Tensor:
    """Conv3D's gradient for images of shape input_sizes: the transposed convolution."""
    filter, out_backprop, weak = unify(filter, out_backprop)
    return apply(
        lib.UG_Conv3DBackpropInputV2,
        weak,
        *counted(input_sizes),
        filter._handle,
        out_backprop._handle,
        *counted(strides),
        padding.encode(),
        *counted(dilations),
    )


def ConvND(
    input: ArrayLike,
    filter: ArrayLike,
    strides: Sequence[int],
    padding: str,
    explicit_paddings: Sequence[int] = (),
    dilations: Sequence[int] = (),
) -> Tensor:
    """Correlates [batch, sizes..., channels] images with a [taps..., in, out] filter, in groups if
    channels is a multiple of in. Strides and dilations have an entry for each of the 1 to 3 spatial
    axes, and explicit_paddings a pair. Without dilations the taps are adjacent.
    """
    input, filter, weak = unify(input, filter)
    return apply(
        lib.UG_ConvND,
        weak,
        input._handle,
        filter._handle,
        *counted(strides),
        padding.encode(),
        *counted(explicit_paddings),
        *counted(dilations),
    )


def ConvTransposeND(
    input: ArrayLike,
    filter: ArrayLike,
    strides: Sequence[int],
    padding: str,
    explicit_paddings: Sequence[int] = (),
    dilations: Sequence[int] = (),
    output_padding: Sequence[int] = (),
    groups: int = 1,
) -> Tensor:
    """The transpose of ConvND with the same attributes and filter, which here is [taps..., out /
    groups, in]. A size becomes size * stride if padding is SAME, and otherwise the least that
    ConvND takes to it, plus that axis's output_padding.
    """
    input, filter, weak = unify(input, filter)
    return apply(
        lib.UG_ConvTransposeND,
        weak,
        input._handle,
        filter._handle,
        *counted(strides),
        padding.encode(),
        *counted(explicit_paddings),
        *counted(dilations),
        *counted(output_padding),
        groups,
    )


def Convolve(a: ArrayLike, v: ArrayLike, mode: str = "full") -> Tensor:
    """The convolution of two vectors: element k is the sum of a[i] * v[k - i]. Mode "same" keeps as
    many from the middle as the longer vector has, and "valid" those where the shorter lies wholly
    inside it.
    """
    a, v, weak = unify(a, v)
    return apply(lib.UG_Convolve, weak, a._handle, v._handle, mode.encode())


def Cos(x: ArrayLike) -> Tensor:
    """The cosine."""
    x = operand(x)
    return apply(lib.UG_Cos, x._weak, x._handle)


def Cosh(x: ArrayLike) -> Tensor:
    """The hyperbolic cosine."""
    x = operand(x)
    return apply(lib.UG_Cosh, x._weak, x._handle)


def CropAndResize(
    image: ArrayLike,
    boxes: ArrayLike,
    box_ind: ArrayLike,
    crop_size: Sequence[int],
    method: str = "bilinear",
    extrapolation_value: float = 0,
) -> Tensor:
    """For each box (y1, x1, y2, x2), a grid of crop_size samples from corner to corner of the NHWC
    image that box_ind names. 0 and 1 are the centres of the outermost pixels, and beyond them is
    extrapolation_value. The result is float32, unless image and boxes are both float64.
    """
    image = operand(image)
    boxes = operand(boxes)
    box_ind = operand(box_ind, int32)
    return apply(
        lib.UG_CropAndResize,
        image._weak,
        image._handle,
        boxes._handle,
        box_ind._handle,
        *counted(crop_size),
        method.encode(),
        extrapolation_value,
    )


def Cross(a: ArrayLike, b: ArrayLike) -> Tensor:
    """The cross products of vectors along the last axis. The other axes broadcast."""
    a, b, weak = unify(a, b)
    return apply(lib.UG_Cross, weak, a._handle, b._handle)


def Cumprod(x: ArrayLike, axis: int, exclusive: bool = False, reverse: bool = False) -> Tensor:
    """Running products along an axis, with the options of Cumsum. Its derivatives of every order
    hold at zeros.
    """
    x = operand(x)
    return apply(lib.UG_Cumprod, x._weak, x._handle, axis, bool(exclusive), bool(reverse))


def Cumsum(x: ArrayLike, axis: int, exclusive: bool = False, reverse: bool = False) -> Tensor:
    """Running sums along an axis. With `exclusive` each leaves out its own element, and with
    `reverse` they start from the end.
    """
    x = operand(x)
    return apply(lib.UG_Cumsum, x._weak, x._handle, axis, bool(exclusive), bool(reverse))


def DepthToSpace(input: ArrayLike, block_size: int, data_format: str = "NHWC") -> Tensor:
    """Undoes SpaceToDepth."""
    input = operand(input)
    return apply(lib.UG_DepthToSpace, input._weak, input._handle, block_size, data_format.encode())


def DepthwiseConv2dNative(
    input: ArrayLike,
    filter: ArrayLike,
    strides: Sequence[int],
    padding: str,
    explicit_paddings: Sequence[int] = (),
    dilations: Sequence[int] = (1, 1, 1, 1),
) -> Tensor:
    """Like Conv2D, but correlates each channel with filters of its own. A [height, width, channels,
    multiplier] filter gives channels * multiplier channels.
    """
    input, filter, weak = unify(input, filter)
    return apply(
        lib.UG_DepthwiseConv2dNative,
        weak,
        input._handle,
        filter._handle,
        *counted(strides),
        padding.encode(),
        *counted(explicit_paddings),
        *counted(dilations),
    )


def Diagonal(x: ArrayLike, offset: int = 0, axis1: int = -2, axis2: int = -1) -> Tensor:
    """The diagonal `offset` above the main one of two axes. It becomes the last axis."""
    x = operand(x)
    return apply(lib.UG_Diagonal, x._weak, x._handle, offset, axis1, axis2)


def DiagonalMatrix(x: ArrayLike, offset: int = 0) -> Tensor:
    """Square matrices with the last axis of x on the diagonal `offset` above the main one, and
    zeros elsewhere.
    """
    x = operand(x)
    return apply(lib.UG_DiagonalMatrix, x._weak, x._handle, offset)


def Diff(x: ArrayLike, n: int = 1, axis: int = -1) -> Tensor:
    """The differences between neighbours along an axis, taken n times. For bools, whether they
    differ.
    """
    x = operand(x)
    return apply(lib.UG_Diff, x._weak, x._handle, n, axis)


def Digamma(x: ArrayLike) -> Tensor:
    """The derivative of Lgamma."""
    x = operand(x)
    return apply(lib.UG_Digamma, x._weak, x._handle)


def Div(x: ArrayLike, y: ArrayLike) -> Tensor:
    """x / y. Integers round towards zero, and dividing one by zero is an error."""
    x, y, weak = unify(x, y)
    return apply(lib.UG_Div, weak, x._handle, y._handle)


def DivNoNan(x: ArrayLike, y: ArrayLike) -> Tensor:
    """x / y, but 0 wherever y is 0."""
    x, y, weak = unify(x, y)
    return apply(lib.UG_DivNoNan, weak, x._handle, y._handle)


def Dropout(x: ArrayLike, seed: ArrayLike, rate: float) -> Tensor:
    """Zeroes each element with probability rate and scales the others by 1 / (1 - rate). A seed of
    two integers fixes the choice.
    """
    x = operand(x)
    seed = operand(seed)
    return apply(lib.UG_Dropout, x._weak, x._handle, seed._handle, rate)


def DynamicPartition(data: ArrayLike, partitions: ArrayLike, num_partitions: int) -> list[Tensor]:
    """Output i stacks the slices of data whose element of partitions is i, in their order."""
    data = operand(data)
    partitions = operand(partitions, int32)
    return apply_many(
        lib.UG_DynamicPartition,
        data._weak,
        data._handle,
        partitions._handle,
        num_partitions,
        count=num_partitions,
    )


def DynamicSlice(x: ArrayLike, start: ArrayLike, size: Sequence[int]) -> Tensor:
    """The block of a given size at the indices in the vector start. A negative index counts from
    the end, and the block is moved to fit inside x.
    """
    x = operand(x)
    start = operand(start)
    return apply(lib.UG_DynamicSlice, x._weak, x._handle, start._handle, *counted(size))


def DynamicStitch(inputs: Sequence[ArrayLike]) -> Tensor:
    """Takes some tensors of indices and then as many of data, and puts each row of data at its
    index. The last one for an index wins, and a row with none is zeros.
    """
    inputs = [operand(value) for value in inputs]
    return apply(lib.UG_DynamicStitch, False, *handles(inputs))


def DynamicUpdateSlice(x: ArrayLike, update: ArrayLike, start: ArrayLike) -> Tensor:
    """x with update in place of the block that DynamicSlice would read."""
    x, update, weak = unify(x, update)
    start = operand(start)
    return apply(lib.UG_DynamicUpdateSlice, weak, x._handle, update._handle, start._handle)


def Einsum(inputs: Sequence[ArrayLike], equation: str) -> Tensor:
    """A contraction of one or two tensors in Einstein's notation, such as "...ij,jk->...ik". Labels
    that the output lacks are summed, a repeated label is a diagonal, and the axes under "..."
    broadcast.
    """
    inputs, weak = unify_all(inputs)
    return apply(lib.UG_Einsum, weak, *handles(inputs), equation.encode())


def Elu(x: ArrayLike) -> Tensor:
    """exp(x) - 1 where x is negative, x elsewhere."""
    x = operand(x)
    return apply(lib.UG_Elu, x._weak, x._handle)


def EmptyTensorList(
    element_shape: ArrayLike, max_num_elements: ArrayLike, element_dtype: DTypeLike
) -> Tensor:
    """A list with no elements. An `element_shape` has -1 for an unknown size, or is the scalar -1
    for an unknown rank. `max_num_elements` is not enforced.
    """
    element_shape = operand(element_shape)
    max_num_elements = operand(max_num_elements, int32)
    return apply(
        lib.UG_EmptyTensorList,
        False,
        element_shape._handle,
        max_num_elements._handle,
        code_of(element_dtype),
    )


def Equal(x: ArrayLike, y: ArrayLike) -> Tensor:
    """x == y. The shapes must broadcast."""
    x, y, weak = unify(x, y)
    return apply(lib.UG_Equal, weak, x._handle, y._handle)


def Erf(x: ArrayLike) -> Tensor:
    """The error function."""
    x = operand(x)
    return apply(lib.UG_Erf, x._weak, x._handle)


def Erfc(x: ArrayLike) -> Tensor:
    """1 - erf(x), accurate for large x."""
    x = operand(x)
    return apply(lib.UG_Erfc, x._weak, x._handle)


def Erfinv(x: ArrayLike) -> Tensor:
    """The inverse of Erf."""
    x = operand(x)
    return apply(lib.UG_Erfinv, x._weak, x._handle)


def EuclideanNorm(x: ArrayLike, axes: Sequence[int], keep_dims: bool = False) -> Tensor:
    """sqrt(sum(x^2)) over the given axes. Its slope is 0 where it is 0."""
    x = operand(x)
    return apply(lib.UG_EuclideanNorm, x._weak, x._handle, *counted(axes), bool(keep_dims))


def ExactFloorDiv(x: ArrayLike, y: ArrayLike) -> Tensor:
    """The floor of the exact x / y, which goes with FloorMod. For 1 and 0.1 it is 9, where FloorDiv
    rounds the quotient first and gives 10.
    """
    x, y, weak = unify(x, y)
    return apply(lib.UG_ExactFloorDiv, weak, x._handle, y._handle)


def Exp(x: ArrayLike) -> Tensor:
    """e to the power x."""
    x = operand(x)
    return apply(lib.UG_Exp, x._weak, x._handle)


def ExpandDims(input: ArrayLike, axis: int) -> Tensor:
    """Inserts an axis of size 1."""
    input = operand(input)
    return apply(lib.UG_ExpandDims, input._weak, input._handle, axis)


def Expm1(x: ArrayLike) -> Tensor:
    """exp(x) - 1, accurate near 0."""
    x = operand(x)
    return apply(lib.UG_Expm1, x._weak, x._handle)


def FFT(input: ArrayLike) -> Tensor:
    """The discrete Fourier transform over the last axis."""
    input = operand(input)
    return apply(lib.UG_FFT, input._weak, input._handle)


def FFT2D(input: ArrayLike) -> Tensor:
    """The discrete Fourier transform over the last two axes."""
    input = operand(input)
    return apply(lib.UG_FFT2D, input._weak, input._handle)


def FFT3D(input: ArrayLike) -> Tensor:
    """The discrete Fourier transform over the last three axes."""
    input = operand(input)
    return apply(lib.UG_FFT3D, input._weak, input._handle)


def Fill(shape: Sequence[int], value: ArrayLike) -> Tensor:
    """A tensor of the given shape with every element set to a scalar."""
    value = operand(value)
    return apply(lib.UG_Fill, value._weak, *counted(shape), value._handle)


def Floor(x: ArrayLike) -> Tensor:
    """The largest whole number that is at most x."""
    x = operand(x)
    return apply(lib.UG_Floor, x._weak, x._handle)


def FloorDiv(x: ArrayLike, y: ArrayLike) -> Tensor:
    """x / y, rounded down. Dividing an integer by zero is an error."""
    x, y, weak = unify(x, y)
    return apply(lib.UG_FloorDiv, weak, x._handle, y._handle)


def FloorMod(x: ArrayLike, y: ArrayLike) -> Tensor:
    """The remainder of FloorDiv, which has the sign of y."""
    x, y, weak = unify(x, y)
    return apply(lib.UG_FloorMod, weak, x._handle, y._handle)


def FusedBatchNormV3(
    x: ArrayLike,
    scale: ArrayLike,
    offset: ArrayLike,
    mean: ArrayLike,
    variance: ArrayLike,
    epsilon: float = 0.0001,
    exponential_avg_factor: float = 1,
    is_training: bool = True,
) -> list[Tensor]:
    """Normalises each channel of x, by the batch's statistics in training and otherwise by mean and
    variance, then scales and shifts it. Also returns the updated running mean and variance, the two
    that were used, and a scalar 0.
    """
    x = operand(x)
    (scale, offset, mean, variance), _ = unify_all((scale, offset, mean, variance))
    return apply_many(
        lib.UG_FusedBatchNormV3,
        x._weak,
        x._handle,
        scale._handle,
        offset._handle,
        mean._handle,
        variance._handle,
        epsilon,
        exponential_avg_factor,
        bool(is_training),
        fixed=6,
    )


def GRUBlockCell(
    x: ArrayLike,
    h_prev: ArrayLike,
    w_ru: ArrayLike,
    w_c: ArrayLike,
    b_ru: ArrayLike,
    b_c: ArrayLike,
) -> list[Tensor]:
    """One step of a GRU on a batch of rows: [r, u] = sigmoid([x, h_prev] w_ru + b_ru), c = tanh([x,
    r h_prev] w_c + b_c), and h = u h_prev + (1 - u) c.
    """
    (x, h_prev, w_ru, w_c, b_ru, b_c), weak = unify_all((x, h_prev, w_ru, w_c, b_ru, b_c))
    return apply_many(
        lib.UG_GRUBlockCell,
        weak,
        x._handle,
        h_prev._handle,
        w_ru._handle,
        w_c._handle,
        b_ru._handle,
        b_c._handle,
        fixed=4,
    )


def GatherNd(params: ArrayLike, indices: ArrayLike) -> Tensor:
    """The slices of params that the vectors along the last axis of indices point at."""
    params = operand(params)
    indices = operand(indices)
    return apply(lib.UG_GatherNd, params._weak, params._handle, indices._handle)


def GatherV2(params: ArrayLike, indices: ArrayLike, axis: int, batch_dims: int = 0) -> Tensor:
    """The slices of params at the indices along an axis. The first batch_dims axes of params and
    indices run together.
    """
    params = operand(params)
    indices = operand(indices)
    return apply(lib.UG_GatherV2, params._weak, params._handle, indices._handle, axis, batch_dims)


def Gelu(x: ArrayLike, approximate: bool = False) -> Tensor:
    """x times the standard normal distribution function at x, or with `approximate` times its usual
    approximation by tanh.
    """
    x = operand(x)
    return apply(lib.UG_Gelu, x._weak, x._handle, bool(approximate))


def Greater(x: ArrayLike, y: ArrayLike) -> Tensor:
    """x > y."""
    x, y, weak = unify(x, y)
    return apply(lib.UG_Greater, weak, x._handle, y._handle)


def GreaterEqual(x: ArrayLike, y: ArrayLike) -> Tensor:
    """x >= y."""
    x, y, weak = unify(x, y)
    return apply(lib.UG_GreaterEqual, weak, x._handle, y._handle)


def Hypot(x: ArrayLike, y: ArrayLike) -> Tensor:
    """sqrt(x^2 + y^2), without overflow or underflow. Its slopes at (0, 0) are 0."""
    x, y, weak = unify(x, y)
    return apply(lib.UG_Hypot, weak, x._handle, y._handle)


def IFFT(input: ArrayLike) -> Tensor:
    """The inverse of FFT."""
    input = operand(input)
    return apply(lib.UG_IFFT, input._weak, input._handle)


def IFFT2D(input: ArrayLike) -> Tensor:
    """The inverse of FFT2D."""
    input = operand(input)
    return apply(lib.UG_IFFT2D, input._weak, input._handle)


def IFFT3D(input: ArrayLike) -> Tensor:
    """The inverse of FFT3D."""
    input = operand(input)
    return apply(lib.UG_IFFT3D, input._weak, input._handle)


def IRFFT(input: ArrayLike, fft_length: Sequence[int]) -> Tensor:
    """The inverse of RFFT, for signals of fft_length. The input is first cut or padded with zeros
    to the size of their spectrum.
    """
    input = operand(input)
    return apply(lib.UG_IRFFT, input._weak, input._handle, *counted(fft_length))


def IRFFT2D(input: ArrayLike, fft_length: Sequence[int]) -> Tensor:
    """The inverse of RFFT2D, for signals of fft_length. The input is first cut or padded with zeros
    to the size of their spectrum.
    """
    input = operand(input)
    return apply(lib.UG_IRFFT2D, input._weak, input._handle, *counted(fft_length))


def IRFFT3D(input: ArrayLike, fft_length: Sequence[int]) -> Tensor:
    """The inverse of RFFT3D, for signals of fft_length. The input is first cut or padded with zeros
    to the size of their spectrum.
    """
    input = operand(input)
    return apply(lib.UG_IRFFT3D, input._weak, input._handle, *counted(fft_length))


def Identity(input: ArrayLike) -> Tensor:
    """The same elements under a fresh identity."""
    input = operand(input)
    return apply(lib.UG_Identity, input._weak, input._handle)


def IdentityN(input: Sequence[ArrayLike]) -> list[Tensor]:
    """Identity of each of any number of tensors."""
    input = [operand(value) for value in input]
    return apply_many(lib.UG_IdentityN, False, *handles(input), count=len(input))


def Igamma(a: ArrayLike, x: ArrayLike) -> Tensor:
    """The regularised lower incomplete gamma function: the probability that a gamma number of shape
    a is below x. NaN unless a > 0 and x >= 0.
    """
    a, x, weak = unify(a, x)
    return apply(lib.UG_Igamma, weak, a._handle, x._handle)


def Igammac(a: ArrayLike, x: ArrayLike) -> Tensor:
    """1 - Igamma(a, x), accurate where that is small."""
    a, x, weak = unify(a, x)
    return apply(lib.UG_Igammac, weak, a._handle, x._handle)


def Imag(input: ArrayLike) -> Tensor:
    """The imaginary part."""
    input = operand(input)
    return apply(lib.UG_Imag, input._weak, input._handle)


def InTopKV2(predictions: ArrayLike, targets: ArrayLike, k: int) -> Tensor:
    """For each row, whether fewer than k predictions are above that of its target. It is false for
    a target that is no column, and for a row that is not finite.
    """
    predictions = operand(predictions)
    targets = operand(targets)
    return apply(lib.UG_InTopKV2, False, predictions._handle, targets._handle, k)


def Interp(x: ArrayLike, xp: ArrayLike, fp: ArrayLike) -> Tensor:
    """At x, the function that is linear between the points (xp[i], fp[i]) and constant beyond them.
    xp must ascend. At a point the slope is that to its right, if there is one.
    """
    (x, xp, fp), weak = unify_all((x, xp, fp))
    return apply(lib.UG_Interp, weak, x._handle, xp._handle, fp._handle)


def Invert(x: ArrayLike) -> Tensor:
    """x with every bit flipped."""
    x = operand(x)
    return apply(lib.UG_Invert, x._weak, x._handle)


def InvertPermutation(x: ArrayLike) -> Tensor:
    """The permutation y with y[x[i]] = i."""
    x = operand(x)
    return apply(lib.UG_InvertPermutation, False, x._handle)


def IsClose(x: ArrayLike, y: ArrayLike, rtol: ArrayLike, atol: ArrayLike) -> Tensor:
    """Whether x equals y, or |x - y| <= atol + rtol * |y| for a finite y."""
    (x, y, rtol, atol), weak = unify_all((x, y, rtol, atol))
    return apply(lib.UG_IsClose, weak, x._handle, y._handle, rtol._handle, atol._handle)


def IsFinite(x: ArrayLike) -> Tensor:
    """Whether x is neither infinite nor NaN."""
    x = operand(x)
    return apply(lib.UG_IsFinite, x._weak, x._handle)


def IsInf(x: ArrayLike) -> Tensor:
    """Whether x is infinite."""
    x = operand(x)
    return apply(lib.UG_IsInf, x._weak, x._handle)


def IsNan(x: ArrayLike) -> Tensor:
    """Whether x is NaN."""
    x = operand(x)
    return apply(lib.UG_IsNan, x._weak, x._handle)


def Kron(a: ArrayLike, b: ArrayLike) -> Tensor:
    """The Kronecker product: a block for each element of a, which holds b times that element. The
    tensor of lower rank gets axes of size 1 in front.
    """
    a, b, weak = unify(a, b)
    return apply(lib.UG_Kron, weak, a._handle, b._handle)


def L2Loss(t: ArrayLike) -> Tensor:
    """Half the sum of the squares of all elements."""
    t = operand(t)
    return apply(lib.UG_L2Loss, t._weak, t._handle)


def LRN(
    input: ArrayLike, depth_radius: int = 5, bias: float = 1, alpha: float = 1, beta: float = 0.5
) -> Tensor:
    """Local response normalisation of NHWC images: x / (bias + alpha * s)^beta, where s is the sum
    of the squares of the channels within depth_radius.
    """
    input = operand(input)
    return apply(lib.UG_LRN, input._weak, input._handle, depth_radius, bias, alpha, beta)


def LSTMBlockCell(
    x: ArrayLike,
    cs_prev: ArrayLike,
    h_prev: ArrayLike,
    w: ArrayLike,
    wci: ArrayLike,
    wcf: ArrayLike,
    wco: ArrayLike,
    b: ArrayLike,
    forget_bias: float = 1,
    cell_clip: float = 3,
    use_peephole: bool = False,
) -> list[Tensor]:
    """One step of an LSTM on a batch of rows. [x, h_prev] w + b has the input, cell, forget and
    output gates side by side. The vectors wci, wcf and wco weigh the cell state for the gates if
    use_peephole is set, and a positive cell_clip bounds it. cs and h are the new state.
    """
    (x, cs_prev, h_prev, w, wci, wcf, wco, b), weak = unify_all(
        (x, cs_prev, h_prev, w, wci, wcf, wco, b)
    )
    return apply_many(
        lib.UG_LSTMBlockCell,
        weak,
        x._handle,
        cs_prev._handle,
        h_prev._handle,
        w._handle,
        wci._handle,
        wcf._handle,
        wco._handle,
        b._handle,
        forget_bias,
        cell_clip,
        bool(use_peephole),
        fixed=7,
    )


def LayerNorm(x: ArrayLike, scale: ArrayLike, offset: ArrayLike, epsilon: float = 1e-05) -> Tensor:
    """(x - mean) / sqrt(variance + epsilon) * scale + offset, with the mean and the biased variance
    taken along the last axis.
    """
    (x, scale, offset), weak = unify_all((x, scale, offset))
    return apply(lib.UG_LayerNorm, weak, x._handle, scale._handle, offset._handle, epsilon)


def LeakyRelu(x: ArrayLike, alpha: float = 0.2) -> Tensor:
    """x where it is positive, alpha * x elsewhere."""
    x = operand(x)
    return apply(lib.UG_LeakyRelu, x._weak, x._handle, alpha)


def LeastSquares(matrix: ArrayLike, rhs: ArrayLike, rcond: float = -1) -> list[Tensor]:
    """The shortest x that minimises |matrix * x - rhs|, that minimum squared for each column, and
    the int64 rank and the singular values of each [m,n] matrix. Those up to `rcond` times the
    largest count as 0. A negative `rcond` stands for max(m, n) * epsilon. The batch axes broadcast.
    """
    matrix, rhs, weak = unify(matrix, rhs)
    return apply_many(lib.UG_LeastSquares, weak, matrix._handle, rhs._handle, rcond, fixed=4)


def LeftShift(x: ArrayLike, y: ArrayLike) -> Tensor:
    """x << y. The count y is clamped to [0, bits - 1]."""
    x, y, weak = unify(x, y)
    return apply(lib.UG_LeftShift, weak, x._handle, y._handle)


def Less(x: ArrayLike, y: ArrayLike) -> Tensor:
    """x < y."""
    x, y, weak = unify(x, y)
    return apply(lib.UG_Less, weak, x._handle, y._handle)


def LessEqual(x: ArrayLike, y: ArrayLike) -> Tensor:
    """x <= y."""
    x, y, weak = unify(x, y)
    return apply(lib.UG_LessEqual, weak, x._handle, y._handle)


def Lgamma(x: ArrayLike) -> Tensor:
    """log |gamma(x)|."""
    x = operand(x)
    return apply(lib.UG_Lgamma, x._weak, x._handle)


def LinSpace(start: ArrayLike, stop: ArrayLike, num: int) -> Tensor:
    """num evenly spaced values from start to stop, which broadcast, along a new first axis."""
    start, stop, weak = unify(start, stop)
    return apply(lib.UG_LinSpace, weak, start._handle, stop._handle, num)


def ListDiff(x: ArrayLike, y: ArrayLike) -> list[Tensor]:
    """The elements of the vector x that are not in the vector y, and their positions."""
    x, y, weak = unify(x, y)
    return apply_many(lib.UG_ListDiff, weak, x._handle, y._handle, fixed=2)


def Log(x: ArrayLike) -> Tensor:
    """The natural logarithm."""
    x = operand(x)
    return apply(lib.UG_Log, x._weak, x._handle)


def Log10(x: ArrayLike) -> Tensor:
    """The logarithm to base 10. It is exact at the powers of 10."""
    x = operand(x)
    return apply(lib.UG_Log10, x._weak, x._handle)


def Log1p(x: ArrayLike) -> Tensor:
    """log(1 + x), accurate near 0."""
    x = operand(x)
    return apply(lib.UG_Log1p, x._weak, x._handle)


def Log2(x: ArrayLike) -> Tensor:
    """The logarithm to base 2. It is exact at the powers of 2."""
    x = operand(x)
    return apply(lib.UG_Log2, x._weak, x._handle)


def LogAddExp(x: ArrayLike, y: ArrayLike) -> Tensor:
    """log(exp(x) + exp(y)), without overflow. Where both are -inf it is -inf, with slope 0."""
    x, y, weak = unify(x, y)
    return apply(lib.UG_LogAddExp, weak, x._handle, y._handle)


def LogMatrixDeterminant(input: ArrayLike) -> list[Tensor]:
    """The sign of each determinant and the logarithm of its magnitude, which do not overflow. They
    are 0 and minus infinity for a singular matrix.
    """
    input = operand(input)
    return apply_many(lib.UG_LogMatrixDeterminant, input._weak, input._handle, fixed=2)


def LogNdtr(x: ArrayLike) -> Tensor:
    """The logarithm of Ndtr, accurate in both tails."""
    x = operand(x)
    return apply(lib.UG_LogNdtr, x._weak, x._handle)


def LogSigmoid(x: ArrayLike) -> Tensor:
    """log(sigmoid(x)), without underflow."""
    x = operand(x)
    return apply(lib.UG_LogSigmoid, x._weak, x._handle)


def LogSoftmax(logits: ArrayLike) -> Tensor:
    """The logarithm of Softmax, without underflow."""
    logits = operand(logits)
    return apply(lib.UG_LogSoftmax, logits._weak, logits._handle)


def LogSumExp(x: ArrayLike, axes: Sequence[int], keep_dims: bool = False) -> Tensor:
    """log(sum(exp(input))) over the given axes, without overflow. Where every term is -inf it is
    -inf, with slope 0.
    """
    x = operand(x)
    return apply(lib.UG_LogSumExp, x._weak, x._handle, *counted(axes), bool(keep_dims))


def LogicalAnd(x: ArrayLike, y: ArrayLike) -> Tensor:
    """x and y."""
    x = operand(x)
    y = operand(y)
    return apply(lib.UG_LogicalAnd, False, x._handle, y._handle)


def LogicalNot(x: ArrayLike) -> Tensor:
    """Not x."""
    x = operand(x)
    return apply(lib.UG_LogicalNot, False, x._handle)


def LogicalOr(x: ArrayLike, y: ArrayLike) -> Tensor:
    """x or y."""
    x = operand(x)
    y = operand(y)
    return apply(lib.UG_LogicalOr, False, x._handle, y._handle)


def LowerBound(sorted_inputs: ArrayLike, values: ArrayLike, out_type: DTypeLike = int32) -> Tensor:
    """For each value, how many elements of an ascending vector are less. Both lie along the last
    axis, and the other axes run together. NaN is the largest.
    """
    sorted_inputs, values, _ = unify(sorted_inputs, values)
    return apply(lib.UG_LowerBound, False, sorted_inputs._handle, values._handle, code_of(out_type))


def Lu(input: ArrayLike, output_idx_type: DTypeLike = int32) -> list[Tensor]:
    """Gaussian elimination with partial pivoting, of matrices of any shape and rank. `lu` holds U,
    and below its diagonal L, whose own diagonal is ones. Row i of L * U is row p[i] of the input.
    """
    input = operand(input)
    return apply_many(lib.UG_Lu, False, input._handle, code_of(output_idx_type), fixed=2)


def LuFactors(input: ArrayLike) -> list[Tensor]:
    """Lu as three matrices whose product is the input: a permutation, a lower triangle with ones on
    its diagonal, and an upper triangle.
    """
    input = operand(input)
    return apply_many(lib.UG_LuFactors, input._weak, input._handle, fixed=3)


def MatMul(
    a: ArrayLike, b: ArrayLike, transpose_a: bool = False, transpose_b: bool = False
) -> Tensor:
    """The product of two matrices, either of which may be transposed first."""
    a, b, weak = unify(a, b)
    return apply(lib.UG_MatMul, weak, a._handle, b._handle, bool(transpose_a), bool(transpose_b))


def MatrixBandPart(input: ArrayLike, num_lower: int, num_upper: int) -> Tensor:
    """Zeroes each matrix outside num_lower diagonals below the main one and num_upper above it. A
    negative number keeps that whole triangle.
    """
    input = operand(input)
    return apply(lib.UG_MatrixBandPart, input._weak, input._handle, num_lower, num_upper)


def MatrixDeterminant(input: ArrayLike) -> Tensor:
    """The determinant of each matrix. Its derivatives of every order hold at a singular one."""
    input = operand(input)
    return apply(lib.UG_MatrixDeterminant, input._weak, input._handle)


def MatrixExponential(input: ArrayLike) -> Tensor:
    """I + A + A^2 / 2 + ... for each square matrix A."""
    input = operand(input)
    return apply(lib.UG_MatrixExponential, input._weak, input._handle)


def MatrixInverse(input: ArrayLike, adjoint: bool = False) -> Tensor:
    """The inverse of each matrix, or with `adjoint` of its transpose. It is NaN for one that has a
    zero pivot.
    """
    input = operand(input)
    return apply(lib.UG_MatrixInverse, input._weak, input._handle, bool(adjoint))


def MatrixSolve(matrix: ArrayLike, rhs: ArrayLike, adjoint: bool = False) -> Tensor:
    """Solves matrix * x = rhs, or with `adjoint` matrix' * x = rhs. The batch axes broadcast. A
    matrix that has a zero pivot makes all of its x NaN.
    """
    matrix, rhs, weak = unify(matrix, rhs)
    return apply(lib.UG_MatrixSolve, weak, matrix._handle, rhs._handle, bool(adjoint))


def MatrixSolveLs(
    matrix: ArrayLike, rhs: ArrayLike, l2_regularizer: ArrayLike, fast: bool = True
) -> Tensor:
    """The shortest x that minimises |matrix * x - rhs|^2 + l2_regularizer * |x|^2. As in
    TensorFlow, the scalar l2_regularizer counts only if `fast` is set.
    """
    matrix, rhs, weak = unify(matrix, rhs)
    l2_regularizer = operand(l2_regularizer)
    return apply(
        lib.UG_MatrixSolveLs, weak, matrix._handle, rhs._handle, l2_regularizer._handle, bool(fast)
    )


def MatrixTrace(x: ArrayLike, offset: int = 0, axis1: int = -2, axis2: int = -1) -> Tensor:
    """The sum of Diagonal."""
    x = operand(x)
    return apply(lib.UG_MatrixTrace, x._weak, x._handle, offset, axis1, axis2)


def MatrixTriangularSolve(
    matrix: ArrayLike, rhs: ArrayLike, lower: bool = True, adjoint: bool = False
) -> Tensor:
    """Solves matrix * x = rhs, or with `adjoint` matrix' * x = rhs, and reads only the lower or
    upper triangle. The batch axes broadcast. A zero on a matrix's diagonal makes all of its x NaN.
    """
    matrix, rhs, weak = unify(matrix, rhs)
    return apply(
        lib.UG_MatrixTriangularSolve, weak, matrix._handle, rhs._handle, bool(lower), bool(adjoint)
    )


def Max(x: ArrayLike, axes: Sequence[int], keep_dims: bool = False) -> Tensor:
    """The maximum over the given axes. Ties share the gradient."""
    x = operand(x)
    return apply(lib.UG_Max, x._weak, x._handle, *counted(axes), bool(keep_dims))


def MaxPool(
    input: ArrayLike,
    ksize: Sequence[int],
    strides: Sequence[int],
    padding: str,
    explicit_paddings: Sequence[int] = (),
) -> Tensor:
    """The largest element of each window of [batch, height, width, channels] images. ksize and
    strides have an entry for each axis, and explicit_paddings a pair.
    """
    input = operand(input)
    return apply(
        lib.UG_MaxPool,
        input._weak,
        input._handle,
        *counted(ksize),
        *counted(strides),
        padding.encode(),
        *counted(explicit_paddings),
    )


def MaxPool3D(
    input: ArrayLike, ksize: Sequence[int], strides: Sequence[int], padding: str
) -> Tensor:
    """Like MaxPool, for [batch, depth, height, width, channels] images."""
    input = operand(input)
    return apply(
        lib.UG_MaxPool3D,
        input._weak,
        input._handle,
        *counted(ksize),
        *counted(strides),
        padding.encode(),
    )


def MaxPoolND(
    input: ArrayLike,
    ksize: Sequence[int],
    strides: Sequence[int],
    padding: str,
    explicit_paddings: Sequence[int] = (),
) -> Tensor:
    """The largest element of each window of [batch, sizes..., channels] images. ksize and strides
    have an entry for each of the 1 to 3 spatial axes, and explicit_paddings a pair.
    """
    input = operand(input)
    return apply(
        lib.UG_MaxPoolND,
        input._weak,
        input._handle,
        *counted(ksize),
        *counted(strides),
        padding.encode(),
        *counted(explicit_paddings),
    )


def Maximum(x: ArrayLike, y: ArrayLike) -> Tensor:
    """The larger of x and y, or NaN. At a tie x gets the gradient."""
    x, y, weak = unify(x, y)
    return apply(lib.UG_Maximum, weak, x._handle, y._handle)


def Mean(x: ArrayLike, axes: Sequence[int], keep_dims: bool = False) -> Tensor:
    """The mean over the given axes. Integers round towards zero. Over no elements it is NaN, or 0
    for integers.
    """
    x = operand(x)
    return apply(lib.UG_Mean, x._weak, x._handle, *counted(axes), bool(keep_dims))


def Min(x: ArrayLike, axes: Sequence[int], keep_dims: bool = False) -> Tensor:
    """The minimum over the given axes. Ties share the gradient."""
    x = operand(x)
    return apply(lib.UG_Min, x._weak, x._handle, *counted(axes), bool(keep_dims))


def Minimum(x: ArrayLike, y: ArrayLike) -> Tensor:
    """The smaller of x and y, or NaN. At a tie x gets the gradient."""
    x, y, weak = unify(x, y)
    return apply(lib.UG_Minimum, weak, x._handle, y._handle)


def MirrorPad(input: ArrayLike, paddings: Sequence[Sequence[int]], mode: str) -> Tensor:
    """Like Pad, with a mirror image of the input in place of zeros. With SYMMETRIC the image
    repeats the outermost element, and with REFLECT it does not.
    """
    input = operand(input)
    return apply(lib.UG_MirrorPad, input._weak, input._handle, *pairs(paddings), mode.encode())


def Mul(x: ArrayLike, y: ArrayLike) -> Tensor:
    """x * y."""
    x, y, weak = unify(x, y)
    return apply(lib.UG_Mul, weak, x._handle, y._handle)


def MulNoNan(x: ArrayLike, y: ArrayLike) -> Tensor:
    """x * y, but 0 wherever y is 0, even if x is infinite or NaN."""
    x, y, weak = unify(x, y)
    return apply(lib.UG_MulNoNan, weak, x._handle, y._handle)


def NanToNum(
    x: ArrayLike, for_nan: ArrayLike, for_posinf: ArrayLike, for_neginf: ArrayLike
) -> Tensor:
    """x, with other values in place of NaN, infinity and minus infinity."""
    (x, for_nan, for_posinf, for_neginf), weak = unify_all((x, for_nan, for_posinf, for_neginf))
    return apply(
        lib.UG_NanToNum, weak, x._handle, for_nan._handle, for_posinf._handle, for_neginf._handle
    )


def Ndtr(x: ArrayLike) -> Tensor:
    """The probability that a standard normal number is below x."""
    x = operand(x)
    return apply(lib.UG_Ndtr, x._weak, x._handle)


def Ndtri(x: ArrayLike) -> Tensor:
    """The inverse of Ndtr: the quantile of a standard normal number."""
    x = operand(x)
    return apply(lib.UG_Ndtri, x._weak, x._handle)


def Neg(x: ArrayLike) -> Tensor:
    """-x."""
    x = operand(x)
    return apply(lib.UG_Neg, x._weak, x._handle)


def NonMaxSuppressionV3(
    boxes: ArrayLike,
    scores: ArrayLike,
    max_output_size: int,
    iou_threshold: ArrayLike,
    score_threshold: ArrayLike,
) -> Tensor:
    """The int32 positions of up to max_output_size boxes whose scores are above score_threshold,
    best first, and of equal ones the earlier. A box is left out if its intersection over union with
    a selected one is above iou_threshold. A row of boxes is two opposite corners, (y1, x1, y2, x2).
    """
    boxes, scores, weak = unify(boxes, scores)
    iou_threshold, score_threshold, _ = unify(iou_threshold, score_threshold)
    return apply(
        lib.UG_NonMaxSuppressionV3,
        weak,
        boxes._handle,
        scores._handle,
        max_output_size,
        iou_threshold._handle,
        score_threshold._handle,
    )


def NonMaxSuppressionV5(
    boxes: ArrayLike,
    scores: ArrayLike,
    max_output_size: int,
    iou_threshold: ArrayLike,
    score_threshold: ArrayLike,
    soft_nms_sigma: ArrayLike,
    pad_to_max_output_size: bool = False,
) -> list[Tensor]:
    """NonMaxSuppressionV4 with the scores of the boxes selected. If soft_nms_sigma is positive,
    iou_threshold is not used, and selecting a box multiplies the score of each other by exp(-iou^2
    / (2 soft_nms_sigma)).
    """
    (boxes, scores, iou_threshold, score_threshold, soft_nms_sigma), weak = unify_all(
        (boxes, scores, iou_threshold, score_threshold, soft_nms_sigma)
    )
    return apply_many(
        lib.UG_NonMaxSuppressionV5,
        weak,
        boxes._handle,
        scores._handle,
        max_output_size,
        iou_threshold._handle,
        score_threshold._handle,
        soft_nms_sigma._handle,
        bool(pad_to_max_output_size),
        fixed=3,
    )


def NotEqual(x: ArrayLike, y: ArrayLike) -> Tensor:
    """x != y. The shapes must broadcast."""
    x, y, weak = unify(x, y)
    return apply(lib.UG_NotEqual, weak, x._handle, y._handle)


def OneHot(
    indices: ArrayLike, depth: int, on_value: ArrayLike, off_value: ArrayLike, axis: int = -1
) -> Tensor:
    """Adds an axis of size depth that holds on_value at each index and off_value elsewhere. An
    index outside [0, depth) gives off_value throughout.
    """
    indices = operand(indices)
    on_value, off_value, weak = unify(on_value, off_value)
    return apply(
        lib.UG_OneHot, weak, indices._handle, depth, on_value._handle, off_value._handle, axis
    )


def OnesLike(x: ArrayLike) -> Tensor:
    """Ones with the dtype and shape of x."""
    x = operand(x)
    return apply(lib.UG_OnesLike, False, x._handle)


def PNorm(x: ArrayLike, p: ArrayLike, axes: Sequence[int], keep_dims: bool = False) -> Tensor:
    """sum(|x|^p)^(1/p) over the given axes, for a scalar p that is finite and not 0. Its slope is 0
    where it is 0.
    """
    x, p, weak = unify(x, p)
    return apply(lib.UG_PNorm, weak, x._handle, p._handle, *counted(axes), bool(keep_dims))


def PRelu(x: ArrayLike, slope: ArrayLike) -> Tensor:
    """x where it is positive, slope * x elsewhere."""
    x, slope, weak = unify(x, slope)
    return apply(lib.UG_PRelu, weak, x._handle, slope._handle)


def Pack(values: Sequence[ArrayLike], axis: int = 0) -> Tensor:
    """Stacks tensors of one shape along a new axis."""
    values, weak = unify_all(values)
    return apply(lib.UG_Pack, weak, *handles(values), axis)


def Pad(input: ArrayLike, paddings: Sequence[Sequence[int]]) -> Tensor:
    """Adds paddings[i][0] zeros before each axis i and paddings[i][1] after it."""
    input = operand(input)
    return apply(lib.UG_Pad, input._weak, input._handle, *pairs(paddings))


def PadEdges(x: ArrayLike, paddings: Sequence[int], mode: str) -> Tensor:
    """Adds paddings[2i] slices before each axis i and paddings[2i + 1] after it: copies of the
    outermost one (EDGE), of the whole axis (WRAP), or mirror images as in MirrorPad, however many
    are needed.
    """
    x = operand(x)
    return apply(lib.UG_PadEdges, x._weak, x._handle, *counted(paddings), mode.encode())


def PadV2(input: ArrayLike, paddings: Sequence[Sequence[int]], value: ArrayLike) -> Tensor:
    """Like Pad, with a scalar in place of zero."""
    input, value, weak = unify(input, value)
    return apply(lib.UG_PadV2, weak, input._handle, *pairs(paddings), value._handle)


def Polygamma(a: ArrayLike, x: ArrayLike) -> Tensor:
    """The a-th derivative of Digamma at x, for a whole number a."""
    a, x, _ = unify(a, x)
    return apply(lib.UG_Polygamma, False, a._handle, x._handle)


def Pow(x: ArrayLike, y: ArrayLike) -> Tensor:
    """x to the power y. A negative power of an integer is an error, and y has a zero gradient
    wherever x is not positive.
    """
    x, y, weak = unify(x, y)
    return apply(lib.UG_Pow, weak, x._handle, y._handle)


def Prod(x: ArrayLike, axes: Sequence[int], keep_dims: bool = False) -> Tensor:
    """The product over the given axes. Its derivatives of every order hold at zeros."""
    x = operand(x)
    return apply(lib.UG_Prod, x._weak, x._handle, *counted(axes), bool(keep_dims))


def PseudoInverse(input: ArrayLike, rcond: float = -1) -> Tensor:
    """The Moore-Penrose inverse of each [m,n] matrix. Singular values up to `rcond` times the
    largest count as 0. A negative `rcond` stands for 10 * max(m, n) * epsilon.
    """
    input = operand(input)
    return apply(lib.UG_PseudoInverse, input._weak, input._handle, rcond)


def Qr(input: ArrayLike, full_matrices: bool = False) -> list[Tensor]:
    """Each [m,n] matrix as q * r, where q has orthonormal columns and r is upper triangular. q has
    min(m, n) columns, or with `full_matrices` m.
    """
    input = operand(input)
    return apply_many(lib.UG_Qr, input._weak, input._handle, bool(full_matrices), fixed=2)


def RFFT(input: ArrayLike, fft_length: Sequence[int]) -> Tensor:
    """FFT of real numbers, which are first cut or padded with zeros to fft_length. Of a last axis
    of length n it keeps the first n / 2 + 1 frequencies.
    """
    input = operand(input)
    return apply(lib.UG_RFFT, input._weak, input._handle, *counted(fft_length))


def RFFT2D(input: ArrayLike, fft_length: Sequence[int]) -> Tensor:
    """FFT2D of real numbers, which are first cut or padded with zeros to fft_length. Of a last axis
    of length n it keeps the first n / 2 + 1 frequencies.
    """
    input = operand(input)
    return apply(lib.UG_RFFT2D, input._weak, input._handle, *counted(fft_length))


def RFFT3D(input: ArrayLike, fft_length: Sequence[int]) -> Tensor:
    """FFT3D of real numbers, which are first cut or padded with zeros to fft_length. Of a last axis
    of length n it keeps the first n / 2 + 1 frequencies.
    """
    input = operand(input)
    return apply(lib.UG_RFFT3D, input._weak, input._handle, *counted(fft_length))


def Range(start: ArrayLike, limit: ArrayLike, delta: ArrayLike) -> Tensor:
    """The vector start, start + delta, ... that stops short of limit."""
    (start, limit, delta), weak = unify_all((start, limit, delta))
    return apply(lib.UG_Range, weak, start._handle, limit._handle, delta._handle)


def Rank(input: ArrayLike) -> Tensor:
    """The number of axes of a tensor, as an int32."""
    input = operand(input)
    return apply(lib.UG_Rank, False, input._handle)


def Real(input: ArrayLike) -> Tensor:
    """The real part."""
    input = operand(input)
    return apply(lib.UG_Real, input._weak, input._handle)


def RealDiv(x: ArrayLike, y: ArrayLike) -> Tensor:
    """x / y."""
    x, y, weak = unify(x, y)
    return apply(lib.UG_RealDiv, weak, x._handle, y._handle)


def Reciprocal(x: ArrayLike) -> Tensor:
    """1 / x."""
    x = operand(x)
    return apply(lib.UG_Reciprocal, x._weak, x._handle)


def Relu(x: ArrayLike) -> Tensor:
    """max(x, 0). Its slope at 0 is 0."""
    x = operand(x)
    return apply(lib.UG_Relu, x._weak, x._handle)


def Relu6(x: ArrayLike) -> Tensor:
    """min(max(x, 0), 6). Its slope at 0 and at 6 is 0."""
    x = operand(x)
    return apply(lib.UG_Relu6, x._weak, x._handle)


def Repeat(x: ArrayLike, repeats: Sequence[int], axis: int) -> Tensor:
    """Repeats slice i along an axis repeats[i] times. One number serves for all slices."""
    x = operand(x)
    return apply(lib.UG_Repeat, x._weak, x._handle, *counted(repeats), axis)


def Reshape(tensor: ArrayLike, shape: Sequence[int]) -> Tensor:
    """The same elements in another shape. One size may be -1, to take the rest."""
    tensor = operand(tensor)
    return apply(lib.UG_Reshape, tensor._weak, tensor._handle, *counted(shape))


def ResizeBilinear(
    images: ArrayLike,
    size: Sequence[int],
    align_corners: bool = False,
    half_pixel_centers: bool = False,
) -> Tensor:
    """Resizes NHWC images to a height and a width by linear interpolation, in float32. Positions
    are matched at the top left corners of the pixels, at their centres (half_pixel_centers), or so
    that the outermost pixels coincide (align_corners).
    """
    images = operand(images)
    return apply(
        lib.UG_ResizeBilinear,
        images._weak,
        images._handle,
        *counted(size),
        bool(align_corners),
        bool(half_pixel_centers),
    )


def ResizeNearestNeighbor(
    images: ArrayLike,
    size: Sequence[int],
    align_corners: bool = False,
    half_pixel_centers: bool = False,
) -> Tensor:
    """Like ResizeBilinear, but each pixel is a copy of one, and the dtype stays."""
    images = operand(images)
    return apply(
        lib.UG_ResizeNearestNeighbor,
        images._weak,
        images._handle,
        *counted(size),
        bool(align_corners),
        bool(half_pixel_centers),
    )


def ReverseSequence(
    input: ArrayLike, seq_lengths: ArrayLike, seq_dim: int, batch_dim: int = 0
) -> Tensor:
    """For each i along batch_dim, reverses the first seq_lengths[i] elements along seq_dim."""
    input = operand(input)
    seq_lengths = operand(seq_lengths)
    return apply(
        lib.UG_ReverseSequence, input._weak, input._handle, seq_lengths._handle, seq_dim, batch_dim
    )


def ReverseV2(tensor: ArrayLike, axes: Sequence[int]) -> Tensor:
    """Reverses the order of the elements along some axes."""
    tensor = operand(tensor)
    return apply(lib.UG_ReverseV2, tensor._weak, tensor._handle, *counted(axes))


def RightShift(x: ArrayLike, y: ArrayLike) -> Tensor:
    """x >> y, which keeps the sign of x. The count y is clamped to [0, bits - 1]."""
    x, y, weak = unify(x, y)
    return apply(lib.UG_RightShift, weak, x._handle, y._handle)


def Roll(input: ArrayLike, shift: Sequence[int], axis: Sequence[int]) -> Tensor:
    """Shifts the elements by shift[i] along axis[i]. What falls off one end comes round at the
    other.
    """
    input = operand(input)
    return apply(lib.UG_Roll, input._weak, input._handle, *counted(shift), *counted(axis))


def Round(x: ArrayLike) -> Tensor:
    """The nearest whole number; halves go to the even one."""
    x = operand(x)
    return apply(lib.UG_Round, x._weak, x._handle)


def RoundDecimals(x: ArrayLike, decimals: int) -> Tensor:
    """Rounds to a number of decimals, which may be negative. Halves go to the even neighbour."""
    x = operand(x)
    return apply(lib.UG_RoundDecimals, x._weak, x._handle, decimals)


def Rsqrt(x: ArrayLike) -> Tensor:
    """1 / sqrt(x)."""
    x = operand(x)
    return apply(lib.UG_Rsqrt, x._weak, x._handle)


def ScatterNd(indices: ArrayLike, updates: ArrayLike, shape: Sequence[int]) -> Tensor:
    """Zeros of the given shape, plus updates in the slices that GatherNd would read."""
    indices = operand(indices)
    updates = operand(updates)
    return apply(lib.UG_ScatterNd, updates._weak, indices._handle, updates._handle, *counted(shape))


def SearchSorted(sorted: ArrayLike, values: ArrayLike, side: str = "left") -> Tensor:
    """The int64 positions at which the values would go into an ascending vector: to the left or the
    right of those that are equal. NaN is the largest.
    """
    sorted, values, _ = unify(sorted, values)
    return apply(lib.UG_SearchSorted, False, sorted._handle, values._handle, side.encode())


def SegmentMax(data: ArrayLike, segment_ids: ArrayLike) -> Tensor:
    """As SegmentMean, for the maximum. Ties share the gradient."""
    data = operand(data)
    segment_ids = operand(segment_ids)
    return apply(lib.UG_SegmentMax, data._weak, data._handle, segment_ids._handle)


def SegmentMean(data: ArrayLike, segment_ids: ArrayLike) -> Tensor:
    """Row i is the mean of the rows of data whose id is i, or zeros if there are none. The ids must
    be sorted.
    """
    data = operand(data)
    segment_ids = operand(segment_ids)
    return apply(lib.UG_SegmentMean, data._weak, data._handle, segment_ids._handle)


def SegmentMin(data: ArrayLike, segment_ids: ArrayLike) -> Tensor:
    """As SegmentMean, for the minimum. Ties share the gradient."""
    data = operand(data)
    segment_ids = operand(segment_ids)
    return apply(lib.UG_SegmentMin, data._weak, data._handle, segment_ids._handle)


def SegmentProd(data: ArrayLike, segment_ids: ArrayLike) -> Tensor:
    """As SegmentSum, for the product."""
    data = operand(data)
    segment_ids = operand(segment_ids)
    return apply(lib.UG_SegmentProd, data._weak, data._handle, segment_ids._handle)


def SegmentSum(data: ArrayLike, segment_ids: ArrayLike) -> Tensor:
    """Row i is the sum of the rows of data whose id is i. The ids must be sorted."""
    data = operand(data)
    segment_ids = operand(segment_ids)
    return apply(lib.UG_SegmentSum, data._weak, data._handle, segment_ids._handle)


def SelectV2(condition: ArrayLike, t: ArrayLike, e: ArrayLike) -> Tensor:
    """t where the condition holds and e elsewhere; all broadcast."""
    condition = operand(condition)
    t, e, weak = unify(t, e)
    return apply(lib.UG_SelectV2, weak, condition._handle, t._handle, e._handle)


def SelfAdjointEigV2(input: ArrayLike, compute_v: bool = True) -> list[Tensor]:
    """The ascending eigenvalues e of the symmetric matrix that has input's lower triangle, and its
    eigenvectors as the columns of v, each with its largest element positive. Without `compute_v`, v
    has no columns.
    """
    input = operand(input)
    return apply_many(lib.UG_SelfAdjointEigV2, input._weak, input._handle, bool(compute_v), fixed=2)


def Selu(x: ArrayLike) -> Tensor:
    """Elu, with each side scaled so that it preserves unit variance."""
    x = operand(x)
    return apply(lib.UG_Selu, x._weak, x._handle)


def Shape(input: ArrayLike, out_type: DTypeLike = int32) -> Tensor:
    """The sizes of a tensor, as a vector."""
    input = operand(input)
    return apply(lib.UG_Shape, False, input._handle, code_of(out_type))


def ShapeN(input: Sequence[ArrayLike], out_type: DTypeLike = int32) -> list[Tensor]:
    """The sizes of several tensors, a vector for each."""
    input, _ = unify_all(input)
    return apply_many(lib.UG_ShapeN, False, *handles(input), code_of(out_type), count=len(input))


def Sigmoid(x: ArrayLike) -> Tensor:
    """1 / (1 + exp(-x))."""
    x = operand(x)
    return apply(lib.UG_Sigmoid, x._weak, x._handle)


def SigmoidCrossEntropyWithLogits(logits: ArrayLike, labels: ArrayLike) -> Tensor:
    """The loss of each logit for a label from 0 to 1. An infinite logit on its label's side costs
    nothing.
    """
    logits, labels, weak = unify(logits, labels)
    return apply(lib.UG_SigmoidCrossEntropyWithLogits, weak, logits._handle, labels._handle)


def Sign(x: ArrayLike) -> Tensor:
    """-1, 0 or 1 as x is negative, zero or positive."""
    x = operand(x)
    return apply(lib.UG_Sign, x._weak, x._handle)


def Silu(x: ArrayLike) -> Tensor:
    """x * sigmoid(x)."""
    x = operand(x)
    return apply(lib.UG_Silu, x._weak, x._handle)


def Sin(x: ArrayLike) -> Tensor:
    """The sine."""
    x = operand(x)
    return apply(lib.UG_Sin, x._weak, x._handle)


def Sinh(x: ArrayLike) -> Tensor:
    """The hyperbolic sine."""
    x = operand(x)
    return apply(lib.UG_Sinh, x._weak, x._handle)


def Size(input: ArrayLike, out_type: DTypeLike = int32) -> Tensor:
    """The number of elements of a tensor."""
    input = operand(input)
    return apply(lib.UG_Size, False, input._handle, code_of(out_type))


def Slice(input: ArrayLike, begin: Sequence[int], size: Sequence[int]) -> Tensor:
    """The block of the given size that starts at begin. A size of -1 takes the rest."""
    input = operand(input)
    return apply(lib.UG_Slice, input._weak, input._handle, *counted(begin), *counted(size))


def Softmax(logits: ArrayLike) -> Tensor:
    """exp(logits), scaled to sum to 1 along the last axis."""
    logits = operand(logits)
    return apply(lib.UG_Softmax, logits._weak, logits._handle)


def SoftmaxCrossEntropyWithLogits(logits: ArrayLike, labels: ArrayLike) -> Tensor:
    """For each row of [batch, classes] logits, the loss -sum(labels * LogSoftmax(logits)), to which
    a label of 0 adds nothing. The second output is Softmax(logits) - labels.
    """
    logits, labels, weak = unify(logits, labels)
    return apply(lib.UG_SoftmaxCrossEntropyWithLogits, weak, logits._handle, labels._handle)


def Softplus(x: ArrayLike) -> Tensor:
    """log(1 + exp(x)), without overflow."""
    x = operand(x)
    return apply(lib.UG_Softplus, x._weak, x._handle)


def Softsign(x: ArrayLike) -> Tensor:
    """x / (1 + |x|)."""
    x = operand(x)
    return apply(lib.UG_Softsign, x._weak, x._handle)


def Sort(x: ArrayLike, axis: int = -1) -> Tensor:
    """The elements in ascending order along an axis, with NaN last."""
    x = operand(x)
    return apply(lib.UG_Sort, x._weak, x._handle, axis)


def SpaceToBatchND(
    input: ArrayLike, block_shape: Sequence[int], paddings: Sequence[Sequence[int]]
) -> Tensor:
    """Pads the axes after the batch with zeros and cuts them into blocks. Each position within a
    block then becomes a batch of its own.
    """
    input = operand(input)
    return apply(
        lib.UG_SpaceToBatchND, input._weak, input._handle, *counted(block_shape), *pairs(paddings)
    )


def SpaceToDepth(input: ArrayLike, block_size: int, data_format: str = "NHWC") -> Tensor:
    """Turns each square of block_size by block_size pixels into one pixel with all their
    channels.
    """
    input = operand(input)
    return apply(lib.UG_SpaceToDepth, input._weak, input._handle, block_size, data_format.encode())


def SparseSoftmaxCrossEntropyWithLogits(logits: ArrayLike, labels: ArrayLike) -> Tensor:
    """For each row of [batch, classes] logits, the loss -LogSoftmax(logits)[label]; a label out of
    range is an error. The second output is the loss's gradient.
    """
    logits = operand(logits)
    labels = operand(labels)
    return apply(
        lib.UG_SparseSoftmaxCrossEntropyWithLogits, logits._weak, logits._handle, labels._handle
    )


def Split(value: ArrayLike, axis: int, num_split: int) -> list[Tensor]:
    """Cuts a tensor into num_split equal parts along an axis."""
    value = operand(value)
    return apply_many(lib.UG_Split, value._weak, value._handle, axis, num_split, count=num_split)


def SplitV(value: ArrayLike, sizes: Sequence[int], axis: int, num_split: int) -> list[Tensor]:
    """Cuts a tensor into num_split parts of the given sizes along an axis. One size may be -1, to
    take the rest.
    """
    value = operand(value)
    return apply_many(
        lib.UG_SplitV, value._weak, value._handle, *counted(sizes), axis, num_split, count=num_split
    )


def Sqrt(x: ArrayLike) -> Tensor:
    """The square root."""
    x = operand(x)
    return apply(lib.UG_Sqrt, x._weak, x._handle)


def Square(x: ArrayLike) -> Tensor:
    """x * x."""
    x = operand(x)
    return apply(lib.UG_Square, x._weak, x._handle)


def SquaredDifference(x: ArrayLike, y: ArrayLike) -> Tensor:
    """(x - y)^2."""
    x, y, weak = unify(x, y)
    return apply(lib.UG_SquaredDifference, weak, x._handle, y._handle)


def Squeeze(input: ArrayLike, axes: Sequence[int] = ()) -> Tensor:
    """Removes the given axes of size 1, or all such axes if none is given."""
    input = operand(input)
    return apply(lib.UG_Squeeze, input._weak, input._handle, *counted(axes))


def StandardDeviation(
    x: ArrayLike, axes: Sequence[int], keep_dims: bool = False, ddof: float = 0
) -> Tensor:
    """The square root of Variance, also where that is out of range. Its slope is 0 where it is
    0.
    """
    x = operand(x)
    return apply(
        lib.UG_StandardDeviation, x._weak, x._handle, *counted(axes), bool(keep_dims), ddof
    )


def StatelessRandomCategorical(logits: ArrayLike, seed: ArrayLike, num_samples: int = 1) -> Tensor:
    """For each vector along the last axis of logits, num_samples int64 positions in it, drawn with
    the probabilities softmax(logits) and fixed by a seed of two integers. A vector that holds NaN,
    or nothing above -inf, is an error.
    """
    logits = operand(logits)
    seed = operand(seed)
    return apply(
        lib.UG_StatelessRandomCategorical, False, logits._handle, seed._handle, num_samples
    )


def StatelessRandomGammaV2(shape: Sequence[int], seed: ArrayLike, alpha: ArrayLike) -> Tensor:
    """Gamma numbers of scale 1, fixed by a seed of two integers. The shape must end with that of
    alpha, and where alpha is not positive the number is NaN. Its gradient is that of the quantile
    at which it lies.
    """
    seed = operand(seed)
    alpha = operand(alpha)
    return apply(
        lib.UG_StatelessRandomGammaV2, alpha._weak, *counted(shape), seed._handle, alpha._handle
    )


def StatelessRandomIntegers(
    shape: Sequence[int], seed: ArrayLike, minval: ArrayLike, maxval: ArrayLike
) -> Tensor:
    """int64 drawn evenly from [minval, maxval), fixed by a seed of two integers. The bounds
    broadcast to the shape. Where maxval is not above minval the result is minval.
    """
    seed = operand(seed)
    minval, maxval, _ = unify(minval, maxval)
    return apply(
        lib.UG_StatelessRandomIntegers,
        False,
        *counted(shape),
        seed._handle,
        minval._handle,
        maxval._handle,
    )


def StatelessRandomNormal(
    shape: Sequence[int], seed: ArrayLike, dtype: DTypeLike = float32
) -> Tensor:
    """Standard normal numbers, fixed by a seed of two integers."""
    seed = operand(seed)
    return apply(lib.UG_StatelessRandomNormal, False, *counted(shape), seed._handle, code_of(dtype))


def StatelessRandomPoisson(
    shape: Sequence[int], seed: ArrayLike, lam: ArrayLike, dtype: DTypeLike = int64
) -> Tensor:
    """Poisson counts with the means lam, fixed by a seed of two integers. The shape must end with
    that of lam. A mean that is negative or not finite is an error.
    """
    seed = operand(seed)
    lam = operand(lam)
    return apply(
        lib.UG_StatelessRandomPoisson,
        False,
        *counted(shape),
        seed._handle,
        lam._handle,
        code_of(dtype),
    )


def StatelessRandomUniform(
    shape: Sequence[int], seed: ArrayLike, dtype: DTypeLike = float32
) -> Tensor:
    """Numbers drawn evenly from [0, 1), fixed by a seed of two integers."""
    seed = operand(seed)
    return apply(
        lib.UG_StatelessRandomUniform, False, *counted(shape), seed._handle, code_of(dtype)
    )


def StatelessTruncatedNormal(
    shape: Sequence[int], seed: ArrayLike, dtype: DTypeLike = float32
) -> Tensor:
    """Standard normal numbers within (-2, 2), fixed by a seed of two integers."""
    seed = operand(seed)
    return apply(
        lib.UG_StatelessTruncatedNormal, False, *counted(shape), seed._handle, code_of(dtype)
    )


def StopGradient(input: ArrayLike) -> Tensor:
    """Identity that no gradient flows back through."""
    input = operand(input)
    return apply(lib.UG_StopGradient, input._weak, input._handle)


def StridedSlice(
    input: ArrayLike,
    begin: Sequence[int],
    end: Sequence[int],
    strides: Sequence[int],
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
) -> Tensor:
    """NumPy's input[begin:end:stride, ...]. Bit i of a mask makes entry i open at its begin, open
    at its end, an ellipsis, a new axis or a single index.
    """
    input = operand(input)
    return apply(
        lib.UG_StridedSlice,
        input._weak,
        input._handle,
        *counted(begin),
        *counted(end),
        *counted(strides),
        begin_mask,
        end_mask,
        ellipsis_mask,
        new_axis_mask,
        shrink_axis_mask,
    )


def Sub(x: ArrayLike, y: ArrayLike) -> Tensor:
    """x - y."""
    x, y, weak = unify(x, y)
    return apply(lib.UG_Sub, weak, x._handle, y._handle)


def Sum(x: ArrayLike, axes: Sequence[int], keep_dims: bool = False) -> Tensor:
    """The sum over the given axes; with no axes, the input itself."""
    x = operand(x)
    return apply(lib.UG_Sum, x._weak, x._handle, *counted(axes), bool(keep_dims))


def Svd(input: ArrayLike, compute_uv: bool = True, full_matrices: bool = False) -> list[Tensor]:
    """Each [m,n] matrix as u * diag(s) * v', with s descending and the largest element of each of
    its columns of v positive. u and v have min(m, n) orthonormal columns, with `full_matrices` m
    and n, and without `compute_uv` none.
    """
    input = operand(input)
    return apply_many(
        lib.UG_Svd, input._weak, input._handle, bool(compute_uv), bool(full_matrices), fixed=3
    )


def Tan(x: ArrayLike) -> Tensor:
    """The tangent."""
    x = operand(x)
    return apply(lib.UG_Tan, x._weak, x._handle)


def Tanh(x: ArrayLike) -> Tensor:
    """The hyperbolic tangent."""
    x = operand(x)
    return apply(lib.UG_Tanh, x._weak, x._handle)


def TensorListConcatV2(
    input_handle: ArrayLike,
    element_shape: ArrayLike,
    leading_dims: ArrayLike,
    element_dtype: DTypeLike,
) -> list[Tensor]:
    """The one or more elements of a list joined along their first axis, and the length of each. An
    unset element i is zeros of `element_shape`, with leading_dims[i] rows.
    """
    input_handle = operand(input_handle)
    element_shape = operand(element_shape)
    leading_dims = operand(leading_dims)
    return apply_many(
        lib.UG_TensorListConcatV2,
        False,
        input_handle._handle,
        element_shape._handle,
        leading_dims._handle,
        code_of(element_dtype),
        fixed=2,
    )


def TensorListFromTensor(tensor: ArrayLike, element_shape: ArrayLike) -> Tensor:
    """The slices of a tensor along its first axis, as a list."""
    tensor = operand(tensor)
    element_shape = operand(element_shape)
    return apply(lib.UG_TensorListFromTensor, tensor._weak, tensor._handle, element_shape._handle)


def TensorListGather(
    input_handle: ArrayLike, indices: ArrayLike, element_shape: ArrayLike, element_dtype: DTypeLike
) -> Tensor:
    """The elements at `indices` along a new first axis."""
    input_handle = operand(input_handle)
    indices = operand(indices, int32)
    element_shape = operand(element_shape, int32)
    return apply(
        lib.UG_TensorListGather,
        False,
        input_handle._handle,
        indices._handle,
        element_shape._handle,
        code_of(element_dtype),
    )


def TensorListGetItem(
    input_handle: ArrayLike, index: ArrayLike, element_shape: ArrayLike, element_dtype: DTypeLike
) -> Tensor:
    """Element `index` of the list."""
    input_handle = operand(input_handle)
    index = operand(index, int32)
    element_shape = operand(element_shape, int32)
    return apply(
        lib.UG_TensorListGetItem,
        False,
        input_handle._handle,
        index._handle,
        element_shape._handle,
        code_of(element_dtype),
    )


def TensorListLength(input_handle: ArrayLike) -> Tensor:
    """The number of elements in the list, as int32."""
    input_handle = operand(input_handle)
    return apply(lib.UG_TensorListLength, input_handle._weak, input_handle._handle)


def TensorListPopBack(
    input_handle: ArrayLike, element_shape: ArrayLike, element_dtype: DTypeLike
) -> list[Tensor]:
    """The list without its last element, and that element."""
    input_handle = operand(input_handle)
    element_shape = operand(element_shape, int32)
    return apply_many(
        lib.UG_TensorListPopBack,
        False,
        input_handle._handle,
        element_shape._handle,
        code_of(element_dtype),
        fixed=2,
    )


def TensorListPushBack(input_handle: ArrayLike, tensor: ArrayLike) -> Tensor:
    """The list with `tensor` added at the end."""
    input_handle = operand(input_handle)
    tensor = operand(tensor)
    return apply(
        lib.UG_TensorListPushBack, input_handle._weak, input_handle._handle, tensor._handle
    )


def TensorListReserve(
    element_shape: ArrayLike, num_elements: ArrayLike, element_dtype: DTypeLike
) -> Tensor:
    """A list of `num_elements` unset elements, which read as zeros."""
    element_shape = operand(element_shape)
    num_elements = operand(num_elements, int32)
    return apply(
        lib.UG_TensorListReserve,
        False,
        element_shape._handle,
        num_elements._handle,
        code_of(element_dtype),
    )


def TensorListResize(input_handle: ArrayLike, size: ArrayLike) -> Tensor:
    """The list cut to `size` elements, or filled up with unset ones."""
    input_handle = operand(input_handle)
    size = operand(size, int32)
    return apply(lib.UG_TensorListResize, input_handle._weak, input_handle._handle, size._handle)


def TensorListScatterIntoExistingList(
    input_handle: ArrayLike, tensor: ArrayLike, indices: ArrayLike
) -> Tensor:
    """The list with row i of `tensor` at indices[i]."""
    input_handle = operand(input_handle)
    tensor = operand(tensor)
    indices = operand(indices, int32)
    return apply(
        lib.UG_TensorListScatterIntoExistingList,
        input_handle._weak,
        input_handle._handle,
        tensor._handle,
        indices._handle,
    )


def TensorListScatterV2(
    tensor: ArrayLike, indices: ArrayLike, element_shape: ArrayLike, num_elements: ArrayLike
) -> Tensor:
    """A list with row i of `tensor` at indices[i], and zeros elsewhere. If `num_elements` is -1, it
    ends at the largest index. `element_shape` is not enforced.
    """
    tensor = operand(tensor)
    indices = operand(indices, int32)
    element_shape = operand(element_shape)
    num_elements = operand(num_elements, int32)
    return apply(
        lib.UG_TensorListScatterV2,
        tensor._weak,
        tensor._handle,
        indices._handle,
        element_shape._handle,
        num_elements._handle,
    )


def TensorListSetItem(input_handle: ArrayLike, index: ArrayLike, item: ArrayLike) -> Tensor:
    """The list with element `index` replaced."""
    input_handle = operand(input_handle)
    index = operand(index, int32)
    item = operand(item)
    return apply(
        lib.UG_TensorListSetItem,
        input_handle._weak,
        input_handle._handle,
        index._handle,
        item._handle,
    )


def TensorListSplit(tensor: ArrayLike, element_shape: ArrayLike, lengths: ArrayLike) -> Tensor:
    """A list of the pieces that `tensor` is cut into along its first axis, with the given lengths.
    `element_shape` is not enforced.
    """
    tensor = operand(tensor)
    element_shape = operand(element_shape)
    lengths = operand(lengths)
    return apply(
        lib.UG_TensorListSplit, tensor._weak, tensor._handle, element_shape._handle, lengths._handle
    )


def TensorListStack(
    input_handle: ArrayLike,
    element_shape: ArrayLike,
    element_dtype: DTypeLike,
    num_elements: int = -1,
) -> Tensor:
    """The elements of the list along a new first axis. Unless it is -1, `num_elements` must be the
    length.
    """
    input_handle = operand(input_handle)
    element_shape = operand(element_shape, int32)
    return apply(
        lib.UG_TensorListStack,
        False,
        input_handle._handle,
        element_shape._handle,
        code_of(element_dtype),
        num_elements,
    )


def TensorScatterAdd(tensor: ArrayLike, indices: ArrayLike, updates: ArrayLike) -> Tensor:
    """A tensor plus updates in the slices that GatherNd would read. Repeats add up."""
    tensor, updates, weak = unify(tensor, updates)
    indices = operand(indices)
    return apply(lib.UG_TensorScatterAdd, weak, tensor._handle, indices._handle, updates._handle)


def TensorScatterMax(tensor: ArrayLike, indices: ArrayLike, updates: ArrayLike) -> Tensor:
    """The maximum of a tensor and the updates, in the slices that GatherNd would read. Indices may
    repeat, and ties share the gradient.
    """
    tensor, updates, weak = unify(tensor, updates)
    indices = operand(indices)
    return apply(lib.UG_TensorScatterMax, weak, tensor._handle, indices._handle, updates._handle)


def TensorScatterMin(tensor: ArrayLike, indices: ArrayLike, updates: ArrayLike) -> Tensor:
    """As TensorScatterMax, for the minimum."""
    tensor, updates, weak = unify(tensor, updates)
    indices = operand(indices)
    return apply(lib.UG_TensorScatterMin, weak, tensor._handle, indices._handle, updates._handle)


def TensorScatterMul(tensor: ArrayLike, indices: ArrayLike, updates: ArrayLike) -> Tensor:
    """A tensor times updates in the slices that GatherNd would read. Indices may repeat, and the
    derivatives of every order hold at zeros.
    """
    tensor, updates, weak = unify(tensor, updates)
    indices = operand(indices)
    return apply(lib.UG_TensorScatterMul, weak, tensor._handle, indices._handle, updates._handle)


def TensorScatterSub(tensor: ArrayLike, indices: ArrayLike, updates: ArrayLike) -> Tensor:
    """A tensor less updates in the slices that GatherNd would read. Repeats add up."""
    tensor, updates, weak = unify(tensor, updates)
    indices = operand(indices)
    return apply(lib.UG_TensorScatterSub, weak, tensor._handle, indices._handle, updates._handle)


def TensorScatterUpdate(tensor: ArrayLike, indices: ArrayLike, updates: ArrayLike) -> Tensor:
    """A tensor with updates in place of the slices that GatherNd would read. Where an index
    repeats, the last update wins.
    """
    tensor, updates, weak = unify(tensor, updates)
    indices = operand(indices)
    return apply(lib.UG_TensorScatterUpdate, weak, tensor._handle, indices._handle, updates._handle)


def TensorStridedSliceUpdate(
    input: ArrayLike,
    begin: Sequence[int],
    end: Sequence[int],
    strides: Sequence[int],
    value: ArrayLike,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
) -> Tensor:
    """The input with the part that StridedSlice selects replaced by value, which is broadcast."""
    input, value, weak = unify(input, value)
    return apply(
        lib.UG_TensorStridedSliceUpdate,
        weak,
        input._handle,
        *counted(begin),
        *counted(end),
        *counted(strides),
        value._handle,
        begin_mask,
        end_mask,
        ellipsis_mask,
        new_axis_mask,
        shrink_axis_mask,
    )


def Tensordot(a: ArrayLike, b: ArrayLike, axes_a: Sequence[int], axes_b: Sequence[int]) -> Tensor:
    """Sums products over axis axes_a[i] of a and axis axes_b[i] of b, for every i. The result has
    the other axes of a, and then those of b.
    """
    a, b, weak = unify(a, b)
    return apply(lib.UG_Tensordot, weak, a._handle, b._handle, *counted(axes_a), *counted(axes_b))


def Tile(input: ArrayLike, multiples: Sequence[int]) -> Tensor:
    """Repeats a whole tensor multiples[i] times along each axis i."""
    input = operand(input)
    return apply(lib.UG_Tile, input._weak, input._handle, *counted(multiples))


def TopKV2(input: ArrayLike, k: int) -> list[Tensor]:
    """The k largest elements along the last axis, largest first, and their indices. Of equal
    elements the earlier comes first, and NaN counts as the largest.
    """
    input = operand(input)
    return apply_many(lib.UG_TopKV2, input._weak, input._handle, k, fixed=2)


def Transpose(x: ArrayLike, perm: Sequence[int]) -> Tensor:
    """Permutes the axes: axis i of the result is axis perm[i] of x."""
    x = operand(x)
    return apply(lib.UG_Transpose, x._weak, x._handle, *counted(perm))


def Tril(x: ArrayLike, offset: int = 0) -> Tensor:
    """Zeroes each matrix above the diagonal `offset` above the main one."""
    x = operand(x)
    return apply(lib.UG_Tril, x._weak, x._handle, offset)


def Triu(x: ArrayLike, offset: int = 0) -> Tensor:
    """Zeroes each matrix below the diagonal `offset` above the main one."""
    x = operand(x)
    return apply(lib.UG_Triu, x._weak, x._handle, offset)


def Trunc(x: ArrayLike) -> Tensor:
    """The nearest whole number towards zero."""
    x = operand(x)
    return apply(lib.UG_Trunc, x._weak, x._handle)


def TruncateDiv(x: ArrayLike, y: ArrayLike) -> Tensor:
    """x / y, rounded towards zero. Dividing an integer by zero is an error."""
    x, y, weak = unify(x, y)
    return apply(lib.UG_TruncateDiv, weak, x._handle, y._handle)


def TruncateMod(x: ArrayLike, y: ArrayLike) -> Tensor:
    """The remainder of TruncateDiv, which has the sign of x."""
    x, y, weak = unify(x, y)
    return apply(lib.UG_TruncateMod, weak, x._handle, y._handle)


def UniqueWithCounts(x: ArrayLike, out_idx: DTypeLike = int32) -> list[Tensor]:
    """Unique, with how often each element appears."""
    x = operand(x)
    return apply_many(lib.UG_UniqueWithCounts, False, x._handle, code_of(out_idx), fixed=3)


def Unpack(value: ArrayLike, num: int, axis: int = 0) -> list[Tensor]:
    """The num slices of a tensor along an axis, each without that axis."""
    value = operand(value)
    return apply_many(lib.UG_Unpack, value._weak, value._handle, num, axis, count=num)


def UnsortedSegmentMax(data: ArrayLike, segment_ids: ArrayLike, num_segments: int) -> Tensor:
    """As UnsortedSegmentSum, for the maximum. Ties share the gradient. An empty segment has the
    lowest finite number of the dtype that the op computes in.
    """
    data = operand(data)
    segment_ids = operand(segment_ids)
    return apply(
        lib.UG_UnsortedSegmentMax, data._weak, data._handle, segment_ids._handle, num_segments
    )


def UnsortedSegmentMean(data: ArrayLike, segment_ids: ArrayLike, num_segments: int) -> Tensor:
    """As UnsortedSegmentSum, for the mean. An empty segment has zeros."""
    data = operand(data)
    segment_ids = operand(segment_ids)
    return apply(
        lib.UG_UnsortedSegmentMean, data._weak, data._handle, segment_ids._handle, num_segments
    )


def UnsortedSegmentMin(data: ArrayLike, segment_ids: ArrayLike, num_segments: int) -> Tensor:
    """As UnsortedSegmentSum, for the minimum. Ties share the gradient. An empty segment has the
    largest finite number of the dtype that the op computes in.
    """
    data = operand(data)
    segment_ids = operand(segment_ids)
    return apply(
        lib.UG_UnsortedSegmentMin, data._weak, data._handle, segment_ids._handle, num_segments
    )


def UnsortedSegmentProd(data: ArrayLike, segment_ids: ArrayLike, num_segments: int) -> Tensor:
    """As UnsortedSegmentSum, for the product. Its derivatives of every order hold at zeros."""
    data = operand(data)
    segment_ids = operand(segment_ids)
    return apply(
        lib.UG_UnsortedSegmentProd, data._weak, data._handle, segment_ids._handle, num_segments
    )


def UnsortedSegmentSum(data: ArrayLike, segment_ids: ArrayLike, num_segments: int) -> Tensor:
    """Sums the slices of data that have the same segment id. A negative id drops its slice."""
    data = operand(data)
    segment_ids = operand(segment_ids)
    return apply(
        lib.UG_UnsortedSegmentSum, data._weak, data._handle, segment_ids._handle, num_segments
    )


def UpperBound(sorted_inputs: ArrayLike, values: ArrayLike, out_type: DTypeLike = int32) -> Tensor:
    """As LowerBound, but equal elements count too."""
    sorted_inputs, values, _ = unify(sorted_inputs, values)
    return apply(lib.UG_UpperBound, False, sorted_inputs._handle, values._handle, code_of(out_type))


def Variance(x: ArrayLike, axes: Sequence[int], keep_dims: bool = False, ddof: float = 0) -> Tensor:
    """The sum of the squared deviations from the mean over the given axes, divided by their number
    less ddof.
    """
    x = operand(x)
    return apply(lib.UG_Variance, x._weak, x._handle, *counted(axes), bool(keep_dims), ddof)


def Where(input: ArrayLike) -> Tensor:
    """The positions of the elements that are not zero, in order, as the rows of an int64 matrix."""
    input = operand(input)
    return apply(lib.UG_Where, False, input._handle)


def Xdivy(x: ArrayLike, y: ArrayLike) -> Tensor:
    """x / y, but 0 wherever x is 0."""
    x, y, weak = unify(x, y)
    return apply(lib.UG_Xdivy, weak, x._handle, y._handle)


def Xlog1py(x: ArrayLike, y: ArrayLike) -> Tensor:
    """x * log(1 + y), but 0 wherever x is 0."""
    x, y, weak = unify(x, y)
    return apply(lib.UG_Xlog1py, weak, x._handle, y._handle)


def Xlogy(x: ArrayLike, y: ArrayLike) -> Tensor:
    """x * log(y), but 0 wherever x is 0."""
    x, y, weak = unify(x, y)
    return apply(lib.UG_Xlogy, weak, x._handle, y._handle)


def ZerosLike(x: ArrayLike) -> Tensor:
    """Zeros with the dtype and shape of x."""
    x = operand(x)
    return apply(lib.UG_ZerosLike, False, x._handle)
