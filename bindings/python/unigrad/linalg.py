"""Norms. The library has no factorisations or solvers."""

import math

from unigrad import _elementwise, _reductions
from unigrad._operands import cast, floating
from unigrad._reductions import flat_at_zero
from unigrad._shapes import axes_of
from unigrad._tensor import ArrayLike, Axes, Tensor

__all__ = ["norm"]


def norm(
    x: ArrayLike, ord: float | str | None = None, axis: Axes = None, keepdims: bool = False
) -> Tensor:
    """The Euclidean norm over some axes, by default all, or the `ord`-norm along one.

    Its slope is 0 where it is 0.
    """
    x = floating(x)
    count = len(axes_of(x, axis))
    if ord is None or (ord, count) in ((2, 1), ("fro", 2)):
        return flat_at_zero(_elementwise.sqrt(_reductions.sum(x**2, axis, keepdims=keepdims)))
    if isinstance(ord, str) or count != 1:
        raise ValueError(f"norm: ord={ord!r} is not supported over {count} axes")
    if math.isinf(ord):
        return (_reductions.max if ord > 0 else _reductions.min)(abs(x), axis, keepdims=keepdims)
    if ord == 0:
        return cast(_reductions.count_nonzero(x, axis, keepdims=keepdims), x.dtype, x.weak_type)
    return flat_at_zero(_reductions.sum(abs(x) ** ord, axis, keepdims=keepdims) ** (1 / ord))
