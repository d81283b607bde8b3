"""Products and the parts of matrices, under NumPy's names."""

from collections.abc import Callable, Sequence

from unigrad import raw_ops
from unigrad._complex import conjugate
from unigrad._creation import sizes
from unigrad._dtypes import int64
from unigrad._elementwise import multiply
from unigrad._operands import cast, floating, operand, together, unify, unify_all
from unigrad._reductions import summand
from unigrad._shapes import axes_of, moveaxis, ravel
from unigrad._tensor import ArrayLike, Tensor, describe

__all__ = [
    "convolve", "cross", "diag", "diagonal", "dot", "einsum", "inner", "kron", "matmul", "outer",
    "tensordot", "trace", "tril", "triu", "vdot",
]  # fmt: skip


def matmul(a: ArrayLike, b: ArrayLike) -> Tensor:
    """Matrix products over the last two axes; the others broadcast.

    A vector is a row on the left and a column on the right, and that axis is not in the result.
    """
    a, b, _ = unify(a, b)
    if a._dtype.kind == "b":
        return _as_numbers(lambda both: matmul(*both), (a, b))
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
    """The dot product of the flattened tensors, the first of them conjugated."""
    x, y = map(ravel, together((a, b)))
    return matmul(conjugate(x), y)


def inner(a: ArrayLike, b: ArrayLike) -> Tensor:
    """Sums products over the last axes."""
    a, b, _ = unify(a, b)
    return a * b if a.ndim == 0 or b.ndim == 0 else tensordot(a, b, (-1, -1))


def outer(a: ArrayLike, b: ArrayLike) -> Tensor:
    """The product of each element of `a` with each of `b`, as a matrix."""
    x, y = together((a, b))
    return multiply(ravel(x)[:, None], ravel(y))


def _as_numbers(product: Callable[[list[Tensor]], Tensor], operands: Sequence[ArrayLike]) -> Tensor:
    """Promotes the operands. Booleans are multiplied as int64."""
    tensors, weak = unify_all(operands)
    if not tensors or tensors[0].dtype.kind != "b":
        return product(tensors)
    return cast(product([cast(x, int64, False) for x in tensors]), tensors[0].dtype, weak)


def cross(
    a: ArrayLike,
    b: ArrayLike,
    axisa: int = -1,
    axisb: int = -1,
    axisc: int = -1,
    axis: int | None = None,
) -> Tensor:
    """The cross products of vectors of three elements. The other axes broadcast.

    The vectors lie along `axisa` of `a`, `axisb` of `b` and `axisc` of the result, or along `axis`
    of all three.
    """
    a, b, _ = unify(a, b)
    if axis is not None:
        axisa = axisb = axisc = axis
    if axisa == axisb == axisc == -1:
        return raw_ops.Cross(a, b)
    return moveaxis(raw_ops.Cross(moveaxis(a, axisa, -1), moveaxis(b, axisb, -1)), -1, axisc)


def kron(a: ArrayLike, b: ArrayLike) -> Tensor:
    """The Kronecker product: a block for each element of `a`, which holds `b` times it."""
    return _as_numbers(lambda both: raw_ops.Kron(*both), (a, b))


def convolve(a: ArrayLike, v: ArrayLike, mode: str = "full") -> Tensor:
    """The convolution of two vectors, as floats. `mode` is "full", "same" or "valid"."""
    a, v, _ = unify(a, v)
    return raw_ops.Convolve(floating(a), floating(v), mode)


def tensordot(a: ArrayLike, b: ArrayLike, axes: int | Sequence[int | Sequence[int]] = 2) -> Tensor:
    """Sums products over pairs of axes: those listed, or the last n of `a` and first n of `b`."""
    a, b, _ = unify(a, b)
    of_a, of_b = (range(-axes, 0), range(axes)) if isinstance(axes, int) else axes
    pairs = axes_of(a, sizes(of_a)), axes_of(b, sizes(of_b))
    return _as_numbers(lambda both: raw_ops.Tensordot(both[0], both[1], *pairs), (a, b))


def einsum(subscripts: str, *operands: ArrayLike) -> Tensor:
    """A contraction in Einstein's notation. More than two operands are taken from left to right.

    As in NumPy, an axis of size 1 broadcasts against its label's size in the other operands.
    """
    return _as_numbers(lambda tensors: raw_ops.Contract(tensors, subscripts), operands)


def diagonal(x: ArrayLike, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Tensor:
    """The diagonal `offset` above the main one of two axes, as the last axis."""
    x = operand(x)
    return raw_ops.Diagonal(x, offset, *axes_of(x, (axis1, axis2)))


def trace(x: ArrayLike, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Tensor:
    """The sum of `diagonal`."""
    x = summand(x, None)
    return raw_ops.MatrixTrace(x, offset, *axes_of(x, (axis1, axis2)))


def diag(x: ArrayLike, k: int = 0) -> Tensor:
    """The k-th diagonal of a matrix, or the matrix that has a vector there."""
    x = operand(x)
    if x.ndim == 2:
        return diagonal(x, k)
    if x.ndim != 1:
        raise ValueError(f"diag: {describe(x)} is neither a vector nor a matrix")
    return raw_ops.DiagonalMatrix(x, k)


def tril(x: ArrayLike, k: int = 0) -> Tensor:
    """Zeroes what is above the k-th diagonal of the last two axes."""
    return raw_ops.Tril(x, k)


def triu(x: ArrayLike, k: int = 0) -> Tensor:
    """Zeroes what is below the k-th diagonal of the last two axes."""
    return raw_ops.Triu(x, k)
