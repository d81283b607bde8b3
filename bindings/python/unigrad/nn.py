"""Layers and losses, as functions. Images are [batch, height, width, channels]."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from unigrad import random, raw_ops
from unigrad._creation import sizes
from unigrad._dtypes import DTypeLike
from unigrad._elementwise import sigmoid, softplus, tanh
from unigrad._operands import as_index, asarray, floating, operand, unify
from unigrad._reductions import logsumexp
from unigrad._shapes import moveaxis
from unigrad._tensor import ArrayLike, Tensor, describe, known_shape, with_weakness

__all__ = [
    "avg_pool", "conv2d", "depthwise_conv2d", "dropout", "elu", "gelu", "layer_norm", "leaky_relu",
    "log_sigmoid", "log_softmax", "logsumexp", "max_pool", "one_hot", "relu", "relu6", "selu",
    "sigmoid", "sigmoid_cross_entropy", "silu", "softmax", "softmax_cross_entropy", "softplus",
    "sparse_softmax_cross_entropy", "tanh",
]  # fmt: skip

# One number for both, or (height, width).
_Pair: TypeAlias = int | Sequence[int]
# "SAME", "VALID", or zeros: for all sides, as (height, width), or ((top, bottom), (left, right)).
_Padding: TypeAlias = str | _Pair | Sequence[Sequence[int]]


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
    labels = operand(labels)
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


def _per_axis(pair: _Pair) -> list[int]:
    values = sizes(pair)
    if len(values) not in (1, 2):
        raise ValueError(f"{pair} is neither one number nor (height, width)")
    return [1, values[0], values[-1], 1]


def _padding(padding: _Padding) -> tuple[str, Any]:
    if isinstance(padding, str):
        return padding.upper(), ()
    widths = np.asarray(padding)
    if widths.dtype.kind not in "iu" or widths.shape not in [
        (),
        (1,),
        (2,),
        (1, 2),
        (2, 1),
        (2, 2),
    ]:
        raise ValueError(
            f'padding is {padding!r}, not "SAME", "VALID", an integer, (height, width) or '
            "((top, bottom), (left, right))"
        )
    sides = np.broadcast_to(widths if widths.ndim == 2 else widths.reshape(-1, 1), (2, 2))
    return "EXPLICIT", [0, 0, *sides.ravel().tolist(), 0, 0]


def conv2d(
    x: ArrayLike,
    filters: ArrayLike,
    strides: _Pair = 1,
    padding: _Padding = "VALID",
    dilations: _Pair = 1,
) -> Tensor:
    """Correlates images with [height, width, in, out] filters, in groups if `in` divides theirs."""
    return raw_ops.Conv2D(x, filters, _per_axis(strides), *_padding(padding), _per_axis(dilations))


def depthwise_conv2d(
    x: ArrayLike,
    filters: ArrayLike,
    strides: _Pair = 1,
    padding: _Padding = "VALID",
    dilations: _Pair = 1,
) -> Tensor:
    """Correlates each channel with its own of [height, width, channels, multiplier] filters."""
    geometry = (_per_axis(strides), *_padding(padding), _per_axis(dilations))
    return raw_ops.DepthwiseConv2dNative(x, filters, *geometry)


def max_pool(
    x: ArrayLike, window: _Pair, strides: _Pair | None = None, padding: _Padding = "VALID"
) -> Tensor:
    """The largest element of each window. By default the windows do not overlap."""
    steps = _per_axis(window if strides is None else strides)
    return raw_ops.MaxPool(x, _per_axis(window), steps, *_padding(padding))


def avg_pool(
    x: ArrayLike, window: _Pair, strides: _Pair | None = None, padding: _Padding = "VALID"
) -> Tensor:
    """The mean of each window, in which padding does not count."""
    x, span, steps = (
        floating(x),
        _per_axis(window),
        _per_axis(window if strides is None else strides),
    )
    scheme, widths = _padding(padding)
    if not any(widths):
        return raw_ops.AvgPool(x, span, steps, "VALID" if widths else scheme)
    sides = np.reshape(widths, (4, 2))
    if sides.min() < 0 or (sides.max(1) >= span).any():
        raise ValueError(
            f"avg_pool: padding, {padding}, must be from 0 to less than the window, {window}"
        )

    # The op, like TensorFlow's, takes no widths. So: the mean with zeros, over the share of pixels.
    def mean(images: Tensor) -> Tensor:
        return raw_ops.AvgPool(raw_ops.Pad(images, sides.tolist()), span, steps, "VALID")

    return mean(x) / mean(with_weakness(raw_ops.OnesLike(x[:1, ..., :1]), x.weak_type))
