"""Reductions, running totals and sorting, under NumPy's names."""

from collections.abc import Callable

from numpy.lib.array_utils import normalize_axis_index

from unigrad import raw_ops
from unigrad._dtypes import DTypeLike, bool_, int64, uint64
from unigrad._elementwise import isclose, truth
from unigrad._operands import asarray, cast, floating, operand, together
from unigrad._shapes import axes_of, ravel, reshape
from unigrad._tensor import ArrayLike, Axes, Tensor, known_shape

__all__ = [
    "all", "allclose", "any", "argmax", "argmin", "argsort", "array_equal", "count_nonzero",
    "cumprod", "cumsum", "logsumexp", "max", "mean", "min", "prod", "sort", "std", "sum", "top_k",
    "var",
]  # fmt: skip

_Op = Callable[..., Tensor]


def summand(x: ArrayLike, dtype: DTypeLike | None) -> Tensor:
    """As in NumPy, booleans and integers are totalled as int64, which only uint64 does not fit."""
    x = asarray(x, dtype)
    kept = dtype is not None or x.dtype.kind in "fc" or x.dtype is uint64
    return x if kept else cast(x, int64, False)


def _reduce(op: _Op, x: Tensor, axis: Axes, keepdims: bool) -> Tensor:
    return op(x, axes_of(x, axis), keepdims)


def sum(
    x: ArrayLike, axis: Axes = None, dtype: DTypeLike | None = None, *, keepdims: bool = False
) -> Tensor:
    """The sum over some axes, by default all. That of integers or booleans is int64."""
    return _reduce(raw_ops.Sum, summand(x, dtype), axis, keepdims)


def prod(
    x: ArrayLike, axis: Axes = None, dtype: DTypeLike | None = None, *, keepdims: bool = False
) -> Tensor:
    """The product over some axes, by default all. That of integers or booleans is int64."""
    return _reduce(raw_ops.Prod, summand(x, dtype), axis, keepdims)


def mean(
    x: ArrayLike, axis: Axes = None, dtype: DTypeLike | None = None, *, keepdims: bool = False
) -> Tensor:
    """The mean over some axes, by default all, as a float."""
    return _reduce(
        raw_ops.Mean, floating(x) if dtype is None else asarray(x, dtype), axis, keepdims
    )


def var(
    x: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    *,
    ddof: int = 0,
    keepdims: bool = False,
) -> Tensor:
    """The variance: the sum of squared deviations over their number less `ddof`."""
    x = floating(asarray(x, dtype))
    return raw_ops.Variance(x, axes_of(x, axis), keepdims, ddof)


def std(
    x: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    *,
    ddof: int = 0,
    keepdims: bool = False,
) -> Tensor:
    """The square root of `var`, also where that is out of range. Its slope is 0 where it is 0."""
    x = floating(asarray(x, dtype))
    return raw_ops.StandardDeviation(x, axes_of(x, axis), keepdims, ddof)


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
    a, b = map(operand, together((x, y)))
    return all(a == b) if known_shape(a) == known_shape(b) else asarray(False)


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
    return _running(raw_ops.Cumsum, summand(x, dtype), axis)


def cumprod(x: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None) -> Tensor:
    """Running products along an axis, or of the flattened tensor."""
    return _running(raw_ops.Cumprod, summand(x, dtype), axis)


def top_k(x: ArrayLike, k: int) -> tuple[Tensor, Tensor]:
    """The k largest elements along the last axis, largest first, and their positions."""
    values, positions = raw_ops.TopKV2(x, k)
    return values, cast(positions, int64, False)


def _sorted(op: _Op, x: ArrayLike, axis: int | None) -> Tensor:
    x, axis = (ravel(x), 0) if axis is None else (operand(x), axis)
    return op(x, normalize_axis_index(axis, x.ndim))


def argsort(
    x: ArrayLike, axis: int | None = -1, kind: str | None = None, *, stable: bool | None = None
) -> Tensor:
    """The positions that sort an axis, or the flattened tensor, with NaN last.

    It is always stable, so `kind` and `stable` are ignored.
    """
    return _sorted(raw_ops.ArgSort, x, axis)


def sort(x: ArrayLike, axis: int | None = -1) -> Tensor:
    """The elements in ascending order along an axis, or flattened, with NaN last."""
    return _sorted(raw_ops.Sort, x, axis)
