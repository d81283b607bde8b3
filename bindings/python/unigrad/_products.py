"""Products and the parts of matrices, under NumPy's names."""

import functools
import itertools
import string
from collections.abc import Sequence
from typing import Any

import numpy as np

from unigrad import raw_ops
from unigrad._creation import sizes, zeros_like
from unigrad._dtypes import int64
from unigrad._elementwise import multiply, where
from unigrad._execute import execute
from unigrad._library import lib
from unigrad._operands import asarray, cast, operand, unify, unify_all
from unigrad._reductions import sum
from unigrad._shapes import axes_of, moveaxis, pad, ravel
from unigrad._tensor import ArrayLike, Tensor, describe, known_shape


def matmul(a: ArrayLike, b: ArrayLike) -> Tensor:
    """Matrix products over the last two axes; the others broadcast.

    A vector is a row on the left and a column on the right, and that axis is not in the result.
    """
    a, b, weak = unify(a, b)
    if a._dtype.kind == "b":
        return cast(matmul(cast(a, int64, False), b), a._dtype, weak)
    left, right = a.shape, b.shape
    if len(left) == len(right) == 2:
        return raw_ops.MatMul(a, b)
    inner = {left[-1], right[-min(len(right), 2)]} - {None} if left and right else None
    if inner is None or len(inner) > 1:
        raise ValueError(f"matmul: cannot multiply {describe(a)} by {describe(b)}")
    if len(left) == 1:
        product = matmul(raw_ops.ExpandDims(a, 0), b)
        return raw_ops.Squeeze(product, [-min(len(right), 2)])
    if len(right) == 1:
        return raw_ops.Squeeze(matmul(a, raw_ops.ExpandDims(b, 1)), [-1])
    return raw_ops.BatchMatMulV2(a, b)


def dot(a: ArrayLike, b: ArrayLike) -> Tensor:
    """Sums products over the last axis of `a` and the last but one of `b`, or its only one."""
    a, b, _ = unify(a, b)
    if a.ndim == 0 or b.ndim == 0:
        return a * b
    return matmul(a, b) if b.ndim <= 2 else tensordot(a, b, (-1, -2))


def vdot(a: ArrayLike, b: ArrayLike) -> Tensor:
    """The dot product of the flattened tensors."""
    return matmul(ravel(a), ravel(b))


def inner(a: ArrayLike, b: ArrayLike) -> Tensor:
    """Sums products over the last axes."""
    a, b, _ = unify(a, b)
    return a * b if a.ndim == 0 or b.ndim == 0 else tensordot(a, b, (-1, -1))


def outer(a: ArrayLike, b: ArrayLike) -> Tensor:
    """The product of each element of `a` with each of `b`, as a matrix."""
    return multiply(ravel(a)[:, None], ravel(b))


def tensordot(a: ArrayLike, b: ArrayLike, axes: int | Sequence[int | Sequence[int]] = 2) -> Tensor:
    """Sums products over pairs of axes: those listed, or the last n of `a` and first n of `b`."""
    a, b, weak = unify(a, b)
    of_a, of_b = (range(-axes, 0), range(axes)) if isinstance(axes, int) else axes
    left = list(string.ascii_letters[: a.ndim])
    right = list(string.ascii_letters[a.ndim : a.ndim + b.ndim])
    for i, j in zip(axes_of(a, sizes(of_a)), axes_of(b, sizes(of_b)), strict=True):
        right[j] = left[i]
    kept = [label for label in left + right if (label in left) != (label in right)]
    return _contract(["".join(left), "".join(right)], "".join(kept), [a, b], weak)


def einsum(subscripts: str, *operands: ArrayLike) -> Tensor:
    """A contraction in Einstein's notation. More than two operands are taken from left to right.

    As in NumPy, an axis of size 1 broadcasts against its label's size in the other operands.
    """
    tensors, weak = unify_all(operands)
    inputs, arrow, output = subscripts.replace(" ", "").partition("->")
    terms = inputs.split(",")
    if len(terms) != len(tensors):
        raise ValueError(f"einsum: {subscripts!r} has {len(terms)} operands, not {len(tensors)}")
    if not arrow:
        single = sorted(label for label in inputs if label.isalpha() and inputs.count(label) == 1)
        output = "..." * ("..." in inputs) + "".join(single)
    return _contract(terms, output, _broadcast_labels(terms, tensors), weak)


def _labelled_axes(term: str, x: Tensor) -> list[tuple[str, int]]:
    """Each label with its axis; none if they do not fit `x`, which the op then reports."""
    front, ellipsis, back = term.partition("...")
    rank = lib.UG_TensorRank(x._handle)
    spare = rank - len(front) - len(back)
    if spare < 0 or (spare > 0 and not ellipsis):
        return []
    return [*zip(front, itertools.count()), *zip(back, itertools.count(rank - len(back)))]


def _size(x: Tensor, axis: int) -> Any:
    """An int, or a tensor if only the run can tell."""
    return raw_ops.Shape(x, int64)[axis] if x.shape[axis] is None else x.shape[axis]


def _unless_one(size: Any, otherwise: Any) -> Any:
    if isinstance(size, int):
        return otherwise if size == 1 else size
    return where(size == 1, otherwise, size)


def _broadcast_labels(terms: list[str], tensors: list[Tensor]) -> list[Tensor]:
    """Stretches labelled axes of size 1, which the op, like TensorFlow's, would refuse."""
    places: dict[str, dict[int, list[int]]] = {}
    for i, (term, x) in enumerate(zip(terms, tensors, strict=True)):
        for label, axis in _labelled_axes(term, x):
            places.setdefault(label, {}).setdefault(i, []).append(axis)
    stretched: dict[int, dict[int, Any]] = {}
    for holders in places.values():
        known = {tensors[i].shape[axes[0]] for i, axes in holders.items()}
        if len(holders) == 1 or known == {1} or not known & {1, None}:
            continue
        own = {i: _size(tensors[i], axes[0]) for i, axes in holders.items()}
        common = max(known - {1, None}, default=None)
        if common is None:
            common = functools.reduce(_unless_one, own.values())
        for i, axes in holders.items():
            if tensors[i].shape[axes[0]] in (1, None):
                # By one factor, so that a diagonal whose sizes differ is still refused.
                factor = common if isinstance(own[i], int) else where(own[i] == 1, common, 1)
                changed = stretched.setdefault(i, {})
                changed.update({axis: _size(tensors[i], axis) * factor for axis in axes})
    results = list(tensors)
    for i, changed in stretched.items():
        x = tensors[i]
        shape = [changed[axis] if axis in changed else _size(x, axis) for axis in range(x.ndim)]
        results[i] = execute("BroadcastTo", x, asarray(shape, int64))
    return results


def _contract(terms: list[str], output: str, tensors: list[Tensor], weak: bool) -> Tensor:
    dtype = tensors[0].dtype
    if dtype.kind == "b":
        tensors = [cast(x, int64, False) for x in tensors]
    while len(tensors) > 2:
        pair, later = ",".join(terms[:2]), "".join(terms[2:]) + output
        needed = dict.fromkeys(label for label in pair if label.isalpha() and label in later)
        kept = "..." * ("..." in pair) + "".join(needed)
        tensors[:2], terms[:2] = [raw_ops.Einsum(tensors[:2], f"{pair}->{kept}")], [kept]
    return cast(raw_ops.Einsum(tensors, f"{','.join(terms)}->{output}"), dtype, weak)


def diagonal(x: ArrayLike, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Tensor:
    """The diagonal `offset` above the main one of two axes, as the last axis."""
    x = moveaxis(x, (axis1, axis2), (-2, -1))
    rows, columns = known_shape(x)[-2:]
    on_rows = np.arange(max(-offset, 0), min(rows, columns - offset))
    return x[..., on_rows, on_rows + offset]


def trace(x: ArrayLike, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Tensor:
    """The sum of `diagonal`."""
    return sum(diagonal(x, offset, axis1, axis2), -1)


def diag(x: ArrayLike, k: int = 0) -> Tensor:
    """The k-th diagonal of a matrix, or the matrix that has a vector there."""
    x = operand(x)
    if x.ndim == 2:
        return diagonal(x, k)
    if x.ndim != 1:
        raise ValueError(f"diag: {describe(x)} is neither a vector nor a matrix")
    square = where(np.eye(len(x), dtype=bool), x, zeros_like(x))
    return pad(square, [(max(-k, 0), max(k, 0)), (max(k, 0), max(-k, 0))])


def _matrices(x: ArrayLike) -> Tensor:
    x = operand(x)
    if x.ndim < 2:
        raise ValueError(f"a triangle needs two axes or more, not {describe(x)}")
    return x


def tril(x: ArrayLike, k: int = 0) -> Tensor:
    """Zeroes what is above the k-th diagonal of the last two axes."""
    x = _matrices(x)
    rows, columns = known_shape(x)[-2:]
    return where(np.tri(rows, columns, k, bool), x, zeros_like(x))


def triu(x: ArrayLike, k: int = 0) -> Tensor:
    """Zeroes what is below the k-th diagonal of the last two axes."""
    return tril(_matrices(x).mT, -k).mT
