"""Layers and losses, as functions. Images are [batch, *sizes, channels], with 1 to 3 sizes."""

import operator
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from unigrad import random, raw_ops
from unigrad._creation import sizes
from unigrad._dtypes import DTypeLike
from unigrad._elementwise import sigmoid, softplus, tanh
from unigrad._errors import TracedValueError
from unigrad._operands import as_index, asarray, floating, unify
from unigrad._reductions import logsumexp
from unigrad._shapes import moveaxis
from unigrad._tensor import ArrayLike, Tensor, describe, known_shape

__all__ = [
    "avg_pool", "conv", "conv2d", "conv_transpose", "depthwise_conv2d", "dropout", "elu", "gelu",
    "layer_norm", "leaky_relu", "log_sigmoid", "log_softmax", "logsumexp", "max_pool", "one_hot",
    "relu", "relu6", "selu", "sigmoid", "sigmoid_cross_entropy", "silu", "softmax",
    "softmax_cross_entropy", "softplus", "sparse_softmax_cross_entropy", "tanh",
]  # fmt: skip

# One number for all spatial axes, or one for each.
_PerAxis: TypeAlias = int | Sequence[int]
# "SAME", "VALID", or a width: for all sides, for each spatial axis, or (before, after) for each.
_Padding: TypeAlias = str | _PerAxis | Sequence[Sequence[int]]


def relu(x: ArrayLike) -> Tensor:
    """max(x, 0). Its slope at 0 is 0."""
    return raw_ops.Relu(x)


def relu6(x: ArrayLike) -> Tensor:
    """min(max(x, 0), 6)."""
    return raw_ops.Relu6(floating(x))


def leaky_relu(x: ArrayLike, negative_slope: float = 0.01) -> Tensor:
    """x where it is positive, and negative_slope * x elsewhere."""
    return raw_ops.PRelu(floating(x), negative_slope)  # LeakyRelu's slope is only a float32.


def elu(x: ArrayLike) -> Tensor:
    """exp(x) - 1 where x is negative, and x elsewhere."""
    return raw_ops.Elu(floating(x))


def selu(x: ArrayLike) -> Tensor:
    """`elu`, with each side scaled so that it preserves unit variance."""
    return raw_ops.Selu(floating(x))


def gelu(x: ArrayLike, approximate: bool = False) -> Tensor:
    """x times the normal distribution function at x, or times its approximation by tanh."""
    return raw_ops.Gelu(floating(x), approximate)


def silu(x: ArrayLike) -> Tensor:
    """x * sigmoid(x)."""
    return raw_ops.Silu(floating(x))


def log_sigmoid(x: ArrayLike) -> Tensor:
    """log(sigmoid(x)), without underflow."""
    return raw_ops.LogSigmoid(floating(x))


def _along(op: Callable[[Tensor], Tensor], x: ArrayLike, axis: int) -> Tensor:
    x = floating(x)
    axis = operator.index(axis)
    return op(x) if axis == -1 else moveaxis(op(moveaxis(x, axis, -1)), -1, axis)


def softmax(x: ArrayLike, axis: int = -1) -> Tensor:
    """exp(x), scaled to sum to 1 along an axis."""
    return _along(raw_ops.Softmax, x, axis)


def log_softmax(x: ArrayLike, axis: int = -1) -> Tensor:
    """The logarithm of `softmax`, without underflow."""
    return _along(raw_ops.LogSoftmax, x, axis)


def one_hot(
    x: ArrayLike, num_classes: int, dtype: DTypeLike | None = None, axis: int = -1
) -> Tensor:
    """A new axis with 1 at each index and 0 elsewhere. An index out of range gives only zeros."""
    ones = raw_ops.OneHot(as_index(x), num_classes, asarray(1.0, dtype), asarray(0.0, dtype))
    return moveaxis(ones, -1, axis)


def _per_row(op: Callable[..., Tensor], logits: Tensor, labels: Tensor) -> Tensor:
    """Applies a loss over [batch, classes] to logits with any number of leading axes."""
    if logits.ndim == 2:
        return op(logits, labels)
    batch = known_shape(logits)[:-1]
    if labels.shape[: len(batch)] != batch:
        raise ValueError(f"the labels are {describe(labels)}, but the logits {describe(logits)}")
    rows = [x.reshape(-1, *x.shape[len(batch) :]) for x in (logits, labels)]
    return op(*rows).reshape(batch)


def softmax_cross_entropy(logits: ArrayLike, labels: ArrayLike) -> Tensor:
    """-sum(labels * log_softmax(logits)) along the last axis."""
    logits, labels, _ = unify(floating(logits), labels)
    if labels.ndim != logits.ndim or len({*labels.shape[-1:], *logits.shape[-1:]} - {None}) > 1:
        raise ValueError(
            f"the labels are {describe(labels)}, but the logits {describe(logits)}; for the "
            "numbers of classes, use sparse_softmax_cross_entropy"
        )
    return _per_row(raw_ops.SoftmaxCrossEntropyWithLogits, logits, labels)


def sparse_softmax_cross_entropy(logits: ArrayLike, labels: ArrayLike) -> Tensor:
    """The same for labels that are the numbers of classes."""
    labels = as_index(labels)
    return _per_row(raw_ops.SparseSoftmaxCrossEntropyWithLogits, floating(logits), labels)


def sigmoid_cross_entropy(logits: ArrayLike, labels: ArrayLike) -> Tensor:
    """The loss of each logit for a label between 0 and 1."""
    return raw_ops.SigmoidCrossEntropyWithLogits(floating(logits), labels)


def layer_norm(
    x: ArrayLike, scale: ArrayLike = 1.0, offset: ArrayLike = 0.0, epsilon: float = 1e-5
) -> Tensor:
    """Normalises the last axis to mean 0 and variance 1, then scales and shifts it."""
    x = floating(x)
    scale, offset = (raw_ops.BroadcastTo(v, x.shape[-1:]) for v in (scale, offset))
    return raw_ops.LayerNorm(x, scale, offset, epsilon)


def dropout(x: ArrayLike, rate: float, seed: ArrayLike) -> Tensor:
    """Zeroes each element with probability `rate`, and scales the others by 1 / (1 - rate)."""
    return raw_ops.Dropout(floating(x), random.key(seed), rate)


def _per_axis(values: _PerAxis, rank: int) -> list[int]:
    each = sizes(values)
    if len(each) not in (1, rank):
        raise ValueError(f"{values} is neither one number nor one for each size of {rank}-d images")
    return each * (rank // len(each))


def _window(rank: int, strides: _PerAxis, padding: _Padding) -> tuple[list[int], str, list[int]]:
    """The attributes strides, padding and explicit_paddings."""
    if isinstance(padding, str):
        return _per_axis(strides, rank), padding.upper(), []
    widths = np.asarray(padding)
    sides = widths if widths.ndim > 1 else widths.reshape(-1, 1)
    if widths.dtype.kind not in "iu" or sides.shape not in [(1, 1), (1, 2), (rank, 1), (rank, 2)]:
        raise ValueError(
            f'padding is {padding!r}, not "SAME", "VALID", an integer, or an integer or a pair '
            f"(before, after) for each size of {rank}-d images"
        )
    return _per_axis(strides, rank), "EXPLICIT", np.broadcast_to(sides, (rank, 2)).ravel().tolist()


def _spatial_rank(x: ArrayLike) -> int:
    """Of images or filters. Those whose rank only the run can tell are taken to have two axes."""
    try:
        rank = np.ndim(x)
    except TracedValueError:
        return 2
    if not 3 <= rank <= 5:
        raise ValueError(f"images and filters have rank 3, 4 or 5, not {rank}")
    return rank - 2


def conv(
    x: ArrayLike,
    filters: ArrayLike,
    strides: _PerAxis = 1,
    padding: _Padding = "VALID",
    dilations: _PerAxis = 1,
) -> Tensor:
    """Correlates images with [*taps, in, out] filters, in groups if `in` divides their channels."""
    rank = _spatial_rank(filters)
    return raw_ops.ConvND(x, filters, *_window(rank, strides, padding), _per_axis(dilations, rank))


def conv_transpose(
    x: ArrayLike,
    filters: ArrayLike,
    strides: _PerAxis = 1,
    padding: _Padding = "VALID",
    dilations: _PerAxis = 1,
    *,
    output_padding: _PerAxis = 0,
    groups: int = 1,
) -> Tensor:
    """The transpose of `conv` with the same arguments, so filters are [*taps, out / groups, in].

    A size becomes size * stride if padding is "SAME", and otherwise the least that `conv` takes to
    it, plus `output_padding`.
    """
    rank = _spatial_rank(filters)
    others = _per_axis(dilations, rank), _per_axis(output_padding, rank), groups
    return raw_ops.ConvTransposeND(x, filters, *_window(rank, strides, padding), *others)


def _window_2d(
    strides: _PerAxis, padding: _Padding, dilations: _PerAxis
) -> tuple[list[int], str, list[int], list[int]]:
    """As TensorFlow's ops take it, with entries for the batch and the channels."""
    steps, scheme, widths = _window(2, strides, padding)
    widths = [0, 0, *widths, 0, 0] if widths else []
    return [1, *steps, 1], scheme, widths, [1, *_per_axis(dilations, 2), 1]


def conv2d(
    x: ArrayLike,
    filters: ArrayLike,
    strides: _PerAxis = 1,
    padding: _Padding = "VALID",
    dilations: _PerAxis = 1,
) -> Tensor:
    """`conv` of [batch, height, width, channels] images."""
    return raw_ops.Conv2D(x, filters, *_window_2d(strides, padding, dilations))


def depthwise_conv2d(
    x: ArrayLike,
    filters: ArrayLike,
    strides: _PerAxis = 1,
    padding: _Padding = "VALID",
    dilations: _PerAxis = 1,
) -> Tensor:
    """Correlates each channel with its own of [height, width, channels, multiplier] filters."""
    return raw_ops.DepthwiseConv2dNative(x, filters, *_window_2d(strides, padding, dilations))


def _pool(
    op: Callable[..., Tensor],
    x: ArrayLike,
    window: _PerAxis,
    strides: _PerAxis | None,
    padding: _Padding,
) -> Tensor:
    rank = _spatial_rank(x)
    steps = window if strides is None else strides
    return op(x, _per_axis(window, rank), *_window(rank, steps, padding))


def max_pool(
    x: ArrayLike, window: _PerAxis, strides: _PerAxis | None = None, padding: _Padding = "VALID"
) -> Tensor:
    """The largest element of each window. By default the windows do not overlap."""
    return _pool(raw_ops.MaxPoolND, x, window, strides, padding)


def avg_pool(
    x: ArrayLike, window: _PerAxis, strides: _PerAxis | None = None, padding: _Padding = "VALID"
) -> Tensor:
    """The mean of each window, in which padding does not count."""
    return _pool(raw_ops.AvgPoolND, floating(x), window, strides, padding)
