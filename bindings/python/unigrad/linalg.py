"""Norms. The library has no factorisations or solvers."""

import math
from collections.abc import Sequence

from unigrad import _reductions, raw_ops
from unigrad._elementwise import isfinite, sqrt, where
from unigrad._operands import cast, floating
from unigrad._reductions import as_reduced, scale_for
from unigrad._shapes import axes_of
from unigrad._tensor import ArrayLike, Axes, Tensor

__all__ = ["norm"]


def _length(x: Tensor, axes: Sequence[int]) -> Tensor:
    return sqrt(raw_ops.Sum(x**2, axes, True))


def _euclidean(x: Tensor, axes: Sequence[int]) -> Tensor:
    scale = scale_for(raw_ops.Max(abs(raw_ops.StopGradient(x)), axes, True))
    return _length(x * scale, axes) / scale


def _of_order(x: Tensor, order: float, axes: Sequence[int]) -> Tensor:
    """In units of the element that counts most, no power overflows and not all of them vanish."""
    peak = (raw_ops.Max if order > 0 else raw_ops.Min)(abs(raw_ops.StopGradient(x)), axes, True)
    unit, zero = where(isfinite(peak), peak, 1), peak == 0
    powers = where(zero, 1, abs(x) / where(zero, 1, unit)) ** order
    # Where the norm is 0 it has the kink of the Euclidean one: slope 0, and no second derivative.
    kink = _length(where(zero & (x == 0), x, 0), axes)
    return unit * raw_ops.Sum(powers, axes, True) ** (1 / order) + kink


def norm(
    x: ArrayLike, ord: float | str | None = None, axis: Axes = None, keepdims: bool = False
) -> Tensor:
    """The Euclidean norm over some axes, by default all, or the `ord`-norm along one.

    It overflows or vanishes only if the result does. Its slope is 0 where it is 0.
    """
    x = floating(x)
    axes = axes_of(x, axis)
    count = len(axes)
    if ord is None or (ord, count) in ((2, 1), ("fro", 2)):
        return as_reduced(_euclidean(x, axes), axes, keepdims)
    if isinstance(ord, str) or count != 1:
        raise ValueError(f"norm: ord={ord!r} is not supported over {count} axes")
    if math.isinf(ord):
        return (_reductions.max if ord > 0 else _reductions.min)(abs(x), axis, keepdims=keepdims)
    if ord == 0:
        return cast(_reductions.count_nonzero(x, axis, keepdims=keepdims), x.dtype, x.weak_type)
    if ord == 1:
        return _reductions.sum(abs(x), axis, keepdims=keepdims)
    return as_reduced(_of_order(x, ord, axes), axes, keepdims)
