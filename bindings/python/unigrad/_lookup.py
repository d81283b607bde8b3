"""Search and interpolation under NumPy's names, and reductions by segment under JAX's.

Segment i holds the slices of `data` whose id is i. A negative id drops its slice, and one of
`num_segments` or more is an error. That number is by default one more than the largest id, which a
trace cannot tell.
"""

import math
from collections.abc import Callable

from unigrad import raw_ops
from unigrad._creation import ones_like
from unigrad._elementwise import where
from unigrad._errors import TracedValueError
from unigrad._operands import as_index, bounding_values, floating, operand
from unigrad._reductions import argsort
from unigrad._shapes import concatenate
from unigrad._special import floats
from unigrad._tensor import ArrayLike, Tensor, describe

__all__ = [
    "interp", "searchsorted", "segment_max", "segment_mean", "segment_min", "segment_prod",
    "segment_sum",
]  # fmt: skip


def searchsorted(
    a: ArrayLike, v: ArrayLike, side: str = "left", sorter: ArrayLike | None = None
) -> Tensor:
    """Where each `v` would go into the ascending vector `a`: "left" or "right" of its equals.

    With a `sorter`, it is `a[sorter]` that ascends.
    """
    return raw_ops.SearchSorted(a if sorter is None else operand(a)[as_index(sorter)], v, side)


def interp(
    x: ArrayLike,
    xp: ArrayLike,
    fp: ArrayLike,
    left: ArrayLike | None = None,
    right: ArrayLike | None = None,
    period: float | None = None,
) -> Tensor:
    """Interpolates linearly between the points (xp, fp), where `xp` ascends.

    Beyond them the result is `left` or `right`, by default the nearest of `fp`. With a `period`
    the points repeat instead, and may come in any order.
    """
    x, xp, fp = floats(x, xp, fp)
    if period is not None:
        if period == 0 or xp.ndim != 1 or xp.shape != fp.shape:
            raise ValueError(
                f"interp: needs a period other than 0 and two vectors of one length, but has "
                f"{period}, {describe(xp)} and {describe(fp)}"
            )
        period = abs(period)
        order = argsort(xp % period)
        xp, fp = xp[order] % period, fp[order]
        around = concatenate([xp[-1:] - period, xp, xp[:1] + period])
        return raw_ops.Interp(x % period, around, concatenate([fp[-1:], fp, fp[:1]]))
    y = raw_ops.Interp(x, xp, fp)
    y = y if left is None else where(x < xp[0], left, y)
    return y if right is None else where(x > xp[-1], right, y)


def _segments(segment_ids: ArrayLike, num_segments: int | None) -> tuple[Tensor, int]:
    ids = as_index(segment_ids)
    if num_segments is not None:
        return ids, num_segments
    if ids.is_traced:
        raise TracedValueError("the segment ids are traced, so num_segments must be given")
    return ids, int(bounding_values(ids).max(initial=-1)) + 1


def _extreme(
    op: Callable[..., Tensor], data: Tensor, ids: Tensor, count: int, empty: float
) -> Tensor:
    """The op gives an empty segment a finite number, as TensorFlow's does."""
    result = op(data, ids, count)
    if data.dtype.kind != "f":
        return result
    used = raw_ops.UnsortedSegmentSum(ones_like(ids), ids, count) != 0
    return where(used[(..., *[None] * (result.ndim - 1))], result, empty)


def segment_sum(data: ArrayLike, segment_ids: ArrayLike, num_segments: int | None = None) -> Tensor:
    """Row i is the sum of the slices of `data` whose id is i. A negative id drops its slice."""
    return raw_ops.UnsortedSegmentSum(data, *_segments(segment_ids, num_segments))


def segment_mean(
    data: ArrayLike, segment_ids: ArrayLike, num_segments: int | None = None
) -> Tensor:
    """As `segment_sum`, for the mean. An empty segment has zeros."""
    return raw_ops.UnsortedSegmentMean(floating(data), *_segments(segment_ids, num_segments))


def segment_prod(
    data: ArrayLike, segment_ids: ArrayLike, num_segments: int | None = None
) -> Tensor:
    """As `segment_sum`, for the product."""
    return raw_ops.UnsortedSegmentProd(data, *_segments(segment_ids, num_segments))


def segment_max(data: ArrayLike, segment_ids: ArrayLike, num_segments: int | None = None) -> Tensor:
    """As `segment_sum`, for the maximum. An empty segment has -inf, or the lowest integer."""
    ids, count = _segments(segment_ids, num_segments)
    return _extreme(raw_ops.UnsortedSegmentMax, operand(data), ids, count, -math.inf)


def segment_min(data: ArrayLike, segment_ids: ArrayLike, num_segments: int | None = None) -> Tensor:
    """As `segment_sum`, for the minimum. An empty segment has inf, or the largest integer."""
    ids, count = _segments(segment_ids, num_segments)
    return _extreme(raw_ops.UnsortedSegmentMin, operand(data), ids, count, math.inf)
