"""New tensors. Without a `dtype`, floats are float64 that yields to float32 (see `weak_type`)."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from unigrad import raw_ops
from unigrad._dtypes import DTypeLike, canonical
from unigrad._operands import asarray, cast, floating, operand, unify_all
from unigrad._tensor import ArrayLike, Tensor, with_weakness

__all__ = [
    "arange", "astype", "copy", "eye", "full", "full_like", "identity", "linspace", "ones",
    "ones_like", "zeros", "zeros_like",
]  # fmt: skip


def sizes(shape: Any) -> list[int]:
    """A shape or a list of axes, given as one integer or as several."""
    if isinstance(shape, tuple | list | range) or getattr(shape, "ndim", 0) > 0:
        return [operator.index(size) for size in shape]
    return [operator.index(shape)]


def _weak_only_if_float(x: Tensor) -> Tensor:
    """An array of integers must not wrap around by yielding to a narrower dtype."""
    return x if x.dtype.kind in "fc" else with_weakness(x, False)


def astype(x: ArrayLike, dtype: DTypeLike) -> Tensor:
    """Converts the elements. Floats become integers by rounding towards zero and saturating."""
    return cast(operand(x), canonical(dtype), False)


def copy(x: ArrayLike) -> Tensor:
    """The same elements, in a tensor that a tape can tell apart from `x`."""
    return raw_ops.Identity(x)


def full(
    shape: int | Sequence[int], fill_value: ArrayLike, dtype: DTypeLike | None = None
) -> Tensor:
    """A tensor that holds `fill_value` throughout."""
    return _weak_only_if_float(raw_ops.BroadcastTo(asarray(fill_value, dtype), sizes(shape)))


def zeros(shape: int | Sequence[int], dtype: DTypeLike | None = None) -> Tensor:
    """A tensor of zeros."""
    return full(shape, 0.0, dtype)


def ones(shape: int | Sequence[int], dtype: DTypeLike | None = None) -> Tensor:
    """A tensor of ones."""
    return full(shape, 1.0, dtype)


def zeros_like(x: ArrayLike, dtype: DTypeLike | None = None) -> Tensor:
    """Zeros with the shape of `x`, and by default its dtype."""
    return asarray(raw_ops.ZerosLike(x), dtype)


def ones_like(x: ArrayLike, dtype: DTypeLike | None = None) -> Tensor:
    """Ones with the shape of `x`, and by default its dtype."""
    return asarray(raw_ops.OnesLike(x), dtype)


def full_like(x: ArrayLike, fill_value: ArrayLike, dtype: DTypeLike | None = None) -> Tensor:
    """`fill_value` with the shape of `x`, and by default its dtype."""
    blank = zeros_like(x, dtype)
    value = with_weakness(asarray(fill_value, blank.dtype), blank.weak_type)
    return raw_ops.SelectV2(True, value, blank)


def arange(
    start: ArrayLike,
    stop: ArrayLike | None = None,
    step: ArrayLike = 1,
    dtype: DTypeLike | None = None,
) -> Tensor:
    """start, start + step, ... up to but without `stop`. With one argument, 0 up to that."""
    if stop is None:
        start, stop = 0, start
    bounds: Any = (start, stop, step)
    if not any(isinstance(bound, Tensor) for bound in bounds):
        whole = dtype is not None and all(type(bound) is int for bound in bounds)
        # Beyond int64, NumPy would count in floats.
        values = np.arange(*bounds, dtype=object if whole and max(bounds) >= 2**63 else None)
        if whole and values.size:
            asarray([start, range(*bounds)[-1]], dtype)  # Raises unless both ends fit.
        return _constant(values, dtype)
    (first, last, stride), _ = unify_all(bounds)
    # Range refuses to start beyond its limit, where NumPy gives nothing.
    last = raw_ops.SelectV2(stride > 0, raw_ops.Maximum(first, last), raw_ops.Minimum(first, last))
    return _weak_only_if_float(asarray(raw_ops.Range(first, last, stride), dtype))


def _constant(array: Any, dtype: DTypeLike | None) -> Tensor:
    return _weak_only_if_float(with_weakness(asarray(array, dtype), dtype is None))


def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    dtype: DTypeLike | None = None,
) -> Tensor:
    """`num` evenly spaced values along a new first axis."""
    if num < 0:
        raise ValueError(f"linspace: num is {num}")
    count = max(num if endpoint else num + 1, 1)
    values = raw_ops.LinSpace(floating(start), floating(stop), count)
    values = values if count == num else values[:num]
    whole = dtype is not None and canonical(dtype).kind in "iu"
    return asarray(raw_ops.Floor(values) if whole else values, dtype)


def eye(
    rows: int, columns: int | None = None, k: int = 0, dtype: DTypeLike | None = None
) -> Tensor:
    """A matrix with ones on the k-th diagonal above the main one."""
    return _constant(np.eye(rows, columns, k), dtype)


def identity(size: int, dtype: DTypeLike | None = None) -> Tensor:
    """The identity matrix."""
    return eye(size, dtype=dtype)
