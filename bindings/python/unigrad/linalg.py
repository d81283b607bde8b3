"""Norms. The library has no factorisations or solvers."""

import math

from unigrad import _reductions, raw_ops
from unigrad._operands import cast, floating
from unigrad._shapes import axes_of
from unigrad._tensor import ArrayLike, Axes, Tensor

__all__ = ["norm"]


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
        return raw_ops.EuclideanNorm(x, axes, keepdims)
    if isinstance(ord, str) or count != 1:
        raise ValueError(f"norm: ord={ord!r} is not supported over {count} axes")
    if math.isinf(ord):
        return (_reductions.max if ord > 0 else _reductions.min)(abs(x), axis, keepdims=keepdims)
    if ord == 0:
        return cast(_reductions.count_nonzero(x, axis, keepdims=keepdims), x.dtype, x.weak_type)
    if ord == 1:
        return _reductions.sum(abs(x), axis, keepdims=keepdims)
    return raw_ops.PNorm(x, float(ord), axes, keepdims)
