"""Reductions, running totals and sorting, under NumPy's names."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from unigrad import raw_ops
from unigrad._dtypes import DTypeLike, bool_, int64, uint8, uint64
from unigrad._elementwise import (
    clip,
    isclose,
    maximum,
    minimum,
    sqrt,
    square,
    truth,
)
from unigrad._indexing import take_along_axis
from unigrad._operands import asarray, cast, floating, operand
from unigrad._shapes import axes_of, flip, moveaxis, ravel, reshape, size_of
from unigrad._tensor import ArrayLike, Axes, Tensor, known_shape

_Op = Callable[..., Tensor]


def _summand(x: ArrayLike, dtype: DTypeLike | None) -> Tensor:
    """As in NumPy, booleans and integers are totalled as int64, which only uint64 does not fit."""
    x = asarray(x, dtype)
    kept = dtype is not None or x.dtype.kind == "f" or x.dtype is uint64
    return x if kept else cast(x, int64, False)


def _reduce(op: _Op, x: Tensor, axis: Axes, keepdims: bool) -> Tensor:
    return op(x, axes_of(x, axis), keepdims)


def as_reduced(x: Tensor, axes: Sequence[int], keepdims: bool) -> Tensor:
    """Drops the reduced axes, which `x` has kept with size 1, unless `keepdims` is set."""
    return x if keepdims or not axes else raw_ops.Squeeze(x, axes)


def sum(
    x: ArrayLike, axis: Axes = None, dtype: DTypeLike | None = None, *, keepdims: bool = False
) -> Tensor:
    """The sum over some axes, by default all. That of integers or booleans is int64."""
    return _reduce(raw_ops.Sum, _summand(x, dtype), axis, keepdims)


def prod(
    x: ArrayLike, axis: Axes = None, dtype: DTypeLike | None = None, *, keepdims: bool = False
) -> Tensor:
    """The product over some axes, by default all. That of integers or booleans is int64."""
    return _reduce(raw_ops.Prod, _summand(x, dtype), axis, keepdims)


def mean(
    x: ArrayLike, axis: Axes = None, dtype: DTypeLike | None = None, *, keepdims: bool = False
) -> Tensor:
    """The mean over some axes, by default all, as a float."""
    return _reduce(
        raw_ops.Mean, floating(x) if dtype is None else asarray(x, dtype), axis, keepdims
    )


def scale_for(size: Tensor) -> Tensor:
    """A constant factor that keeps the squares of numbers of that size, and their sum, in range.

    It is a power of two, which rounds nothing, and for ordinary sizes it is 1.
    """
    limits = np.finfo(size.dtype)
    roundoff, tiny = float(limits.epsneg), float(limits.tiny)
    ordinary = 2.0 ** (limits.maxexp // 4)
    size = raw_ops.StopGradient(size)
    excess = clip(size / clip(size, 1 / ordinary, ordinary), tiny / roundoff, 1 / tiny)
    # The gap between a float and the one below it is a power of two.
    return roundoff / (excess - excess * (1 - roundoff))


def _scaled_variance(
    x: Tensor, axis: Axes, ddof: int, keepdims: bool, least: float
) -> tuple[Tensor, Tensor]:
    """The variance of x * scale, and the scale, which suits deviations of at least `least`."""
    axes = axes_of(x, axis)
    fixed = raw_ops.StopGradient(x)
    high, low = raw_ops.Max(fixed, axes, True), raw_ops.Min(fixed, axes, True)
    # Subtracting this makes no element larger, and makes equal ones exactly 0.
    origin = maximum(low, minimum(high, 0))
    scale = scale_for(maximum(maximum(high - origin, origin - low), least))
    scaled = (x - origin) * scale
    squares = sum(square(scaled - mean(scaled, axes, keepdims=True)), axes, keepdims=keepdims)
    count = math.prod(size_of(x, i) for i in axes)
    return squares / raw_ops.Maximum(count - ddof, 0), as_reduced(scale, axes, keepdims)


def var(
    x: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    *,
    ddof: int = 0,
    keepdims: bool = False,
) -> Tensor:
    """The variance: the sum of squared deviations over their number less `ddof`."""
    # Where the squares vanish the variance does too, and scaling up would only lose its gradient.
    variance, scale = _scaled_variance(floating(asarray(x, dtype)), axis, ddof, keepdims, least=1)
    return variance / scale / scale


def std(
    x: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    *,
    ddof: int = 0,
    keepdims: bool = False,
) -> Tensor:
    """The square root of `var`, also where that is out of range. Its slope is 0 where it is 0."""
    variance, scale = _scaled_variance(floating(asarray(x, dtype)), axis, ddof, keepdims, least=0)
    return sqrt(variance) / scale


def _extreme(op: _Op, on_booleans: _Op, x: ArrayLike, axis: Axes, keepdims: bool) -> Tensor:
    x = operand(x)
    axes = axes_of(x, axis)
    if 0 in [x.shape[i] for i in axes]:
        raise ValueError(f"{op.__name__.lower()}: shape {x.shape} has no elements along {axes}")
    return (on_booleans if x.dtype is bool_ else op)(x, axes, keepdims)


def max(x: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """The largest element along some axes, by default all. Ties share the gradient."""
    return _extreme(raw_ops.Max, raw_ops.Any, x, axis, keepdims)


def min(x: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """The smallest element along some axes, by default all. Ties share the gradient."""
    return _extreme(raw_ops.Min, raw_ops.All, x, axis, keepdims)


def all(x: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """Whether every element along some axes, by default all, is nonzero."""
    return _reduce(raw_ops.All, truth(x), axis, keepdims)


def any(x: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """Whether some element along some axes, by default all, is nonzero."""
    return _reduce(raw_ops.Any, truth(x), axis, keepdims)


def count_nonzero(x: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """How many elements along some axes, by default all, are nonzero."""
    return sum(truth(x), axis, keepdims=keepdims)


def allclose(x: ArrayLike, y: ArrayLike, rtol: float = 1e-5, atol: float = 1e-8) -> Tensor:
    """Whether `isclose` holds throughout."""
    return all(isclose(x, y, rtol, atol))


def array_equal(x: ArrayLike, y: ArrayLike) -> Tensor:
    """Whether the shapes and all elements are equal."""
    x, y = operand(x), operand(y)
    return all(x == y) if known_shape(x) == known_shape(y) else asarray(False)


def logsumexp(x: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """log(sum(exp(x))), without overflow. Where every term is -inf it is -inf, with slope 0."""
    return _reduce(raw_ops.LogSumExp, floating(x), axis, keepdims)


def _position(op: _Op, x: ArrayLike, axis: int | None, keepdims: bool) -> Tensor:
    x = operand(x)
    if axis is None:
        return reshape(op(ravel(x), 0), [1] * x.ndim if keepdims else [])
    return raw_ops.ExpandDims(op(x, axis), axis) if keepdims else op(x, axis)


def argmax(x: ArrayLike, axis: int | None = None, *, keepdims: bool = False) -> Tensor:
    """The position of the first maximum along an axis, or in the flattened tensor."""
    return _position(raw_ops.ArgMax, x, axis, keepdims)


def argmin(x: ArrayLike, axis: int | None = None, *, keepdims: bool = False) -> Tensor:
    """The position of the first minimum along an axis, or in the flattened tensor."""
    return _position(raw_ops.ArgMin, x, axis, keepdims)


def _running(op: _Op, x: Tensor, axis: int | None) -> Tensor:
    return op(ravel(x), 0) if axis is None else op(x, axis)


def cumsum(x: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None) -> Tensor:
    """Running sums along an axis, or of the flattened tensor."""
    return _running(raw_ops.Cumsum, _summand(x, dtype), axis)


def cumprod(x: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None) -> Tensor:
    """Running products along an axis, or of the flattened tensor."""
    return _running(raw_ops.Cumprod, _summand(x, dtype), axis)


def top_k(x: ArrayLike, k: int) -> tuple[Tensor, Tensor]:
    """The k largest elements along the last axis, largest first, and their positions."""
    values, positions = raw_ops.TopKV2(x, k)
    return values, cast(positions, int64, False)


def argsort(x: ArrayLike, axis: int | None = -1) -> Tensor:
    """The positions that sort an axis, or the flattened tensor. It is stable, with NaN last."""
    x, axis = (ravel(x), 0) if axis is None else (operand(x), axis)
    length = known_shape(x)[normalize_axis_index(axis, x.ndim)]
    keys = moveaxis(cast(x, uint8, False) if x.dtype is bool_ else x, axis, -1)
    # top_k is stable and descends, so it ascends stably between two reversals.
    _, positions = top_k(flip(keys, -1), length)
    return moveaxis(length - 1 - flip(positions, -1), -1, axis)


def sort(x: ArrayLike, axis: int | None = -1) -> Tensor:
    """The elements in ascending order along an axis, or flattened, with NaN last."""
    x = operand(x)
    return take_along_axis(x, argsort(x, axis), axis)
