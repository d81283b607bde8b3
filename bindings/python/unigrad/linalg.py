"""Linear algebra under NumPy's and SciPy's names. See docs/science.md.

Matrices are the last two axes of a tensor, and the axes before them broadcast. One that has no
result, because it is singular, indefinite or not finite, gives NaN and raises nothing.
"""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple, overload

from unigrad import _reductions, raw_ops
from unigrad._operands import cast, floating, unify
from unigrad._shapes import axes_of, expand_dims, moveaxis, swapaxes
from unigrad._tensor import ArrayLike, Axes, Tensor, describe

__all__ = [
    "EighResult", "QRResult", "SVDResult", "SlogdetResult", "cho_solve", "cholesky", "det", "eigh",
    "eigvalsh", "expm", "inv", "lstsq", "lu", "norm", "pinv", "qr", "slogdet", "solve",
    "solve_triangular", "svd", "svdvals",
]  # fmt: skip


class EighResult(NamedTuple):
    eigenvalues: Tensor
    eigenvectors: Tensor


class QRResult(NamedTuple):
    Q: Tensor
    R: Tensor


class SlogdetResult(NamedTuple):
    sign: Tensor
    logabsdet: Tensor


class SVDResult(NamedTuple):
    U: Tensor
    S: Tensor
    Vh: Tensor


def norm(
    x: ArrayLike, ord: float | str | None = None, axis: Axes = None, keepdims: bool = False
) -> Tensor:
    """The Euclidean norm over some axes, by default all, or NumPy's `ord`-norm over one or two.

    It overflows or vanishes only if the result does. Its slope is 0 where it is 0.
    """
    x = floating(x)
    axes = axes_of(x, axis)
    count = len(axes)
    if ord is None or (ord, count) in ((2, 1), ("fro", 2)):
        if x.dtype.kind != "c":
            return raw_ops.EuclideanNorm(x, axes, keepdims)
        # `abs` would add a kink at each element that is 0.
        parts = raw_ops.Pack([raw_ops.Real(x), raw_ops.Imag(x)], x.ndim)
        size = raw_ops.EuclideanNorm(parts, [*axes, x.ndim], keepdims)
        return raw_ops.Squeeze(size, [-1]) if keepdims else size
    if count == 2 and ord in ("nuc", 1, -1, 2, -2, math.inf, -math.inf):
        size = _matrix_norm(moveaxis(x, axes, (-2, -1)), ord)
        return expand_dims(size, axes) if keepdims else size
    if isinstance(ord, str) or count != 1:
        raise ValueError(f"norm: ord={ord!r} is not supported over {count} axes")
    if math.isinf(ord):
        return (_reductions.max if ord > 0 else _reductions.min)(abs(x), axis, keepdims=keepdims)
    if ord == 0:
        return cast(_reductions.count_nonzero(x, axis, keepdims=keepdims), x.dtype, x.weak_type)
    if ord == 1:
        return _reductions.sum(abs(x), axis, keepdims=keepdims)
    return raw_ops.PNorm(abs(x) if x.dtype.kind == "c" else x, float(ord), axes, keepdims)


def _matrix_norm(a: Tensor, ord: float | str) -> Tensor:
    if isinstance(ord, str):
        return _reductions.sum(svdvals(a), -1)
    sizes = svdvals(a) if abs(ord) == 2 else _reductions.sum(abs(a), -2 if abs(ord) == 1 else -1)
    return (_reductions.max if ord > 0 else _reductions.min)(sizes, -1)


def _transposed(a: Tensor) -> Tensor:
    return swapaxes(a, -1, -2)


def _in_lower_triangle(name: str, a: ArrayLike, upper: bool, symmetrize: bool) -> Tensor:
    """A matrix whose lower triangle is that of the symmetric one that is meant."""
    a = floating(a)
    if a.ndim < 2 or len(set(a.shape[-2:]) - {None}) > 1:
        raise ValueError(f"{name}: a must hold square matrices, but is {describe(a)}")
    if symmetrize:
        half = 0.5 * a
        return half + _transposed(half)
    return _transposed(a) if upper else a


def _system(a: ArrayLike, b: ArrayLike) -> tuple[Tensor, Tensor, Callable[[Tensor], Tensor]]:
    """Matrices of one float dtype, and what gives a solution the form of `b`."""
    a, b = map(floating, unify(a, b)[:2])
    if b.ndim != 1:
        return a, b, lambda x: x
    return a, raw_ops.ExpandDims(b, -1), lambda x: raw_ops.Squeeze(x, [-1])


def cholesky(a: ArrayLike, *, upper: bool = False, symmetrize_input: bool = True) -> Tensor:
    """The lower triangular L for which `L @ L.T` is `a`, or with `upper` its transpose.

    As in JAX, `a` stands for `(a + a.T) / 2`. Without `symmetrize_input` only one triangle is read.
    """
    factor = raw_ops.Cholesky(_in_lower_triangle("cholesky", a, upper, symmetrize_input))
    return _transposed(factor) if upper else factor


def solve_triangular(
    a: ArrayLike,
    b: ArrayLike,
    trans: int | str = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Tensor:
    """Solves `a @ x = b`, or for a `trans` of 1 or "T" `a.T @ x = b`, reading one triangle of `a`.

    `b` is a vector if it has one axis. `overwrite_b` and `check_finite` are ignored.
    """
    if trans not in (0, 1, 2, "N", "T", "C"):
        raise ValueError(f"solve_triangular: trans is {trans!r}, not 0, 1, 2, 'N', 'T' or 'C'")
    a, b, like_b = _system(a, b)
    if unit_diagonal:
        a = raw_ops.SelectV2(raw_ops.MatrixBandPart(raw_ops.OnesLike(a), 0, 0) != 0, 1, a)
    return like_b(raw_ops.MatrixTriangularSolve(a, b, lower, trans not in (0, "N")))


def cho_solve(c_and_lower: tuple[ArrayLike, bool], b: ArrayLike) -> Tensor:
    """Solves `a @ x = b`, given a Cholesky factor of `a` and whether that is the lower one."""
    factor, lower = c_and_lower
    factor, b, like_b = _system(factor, b)
    half = raw_ops.MatrixTriangularSolve(factor, b, lower, not lower)
    return like_b(raw_ops.MatrixTriangularSolve(factor, half, lower, lower))


def solve(a: ArrayLike, b: ArrayLike) -> Tensor:
    """Solves `a @ x = b`. `b` is a vector if it has one axis."""
    a, b, like_b = _system(a, b)
    return like_b(raw_ops.MatrixSolve(a, b))


def inv(a: ArrayLike) -> Tensor:
    """The inverse. `solve` is quicker and more accurate than a product with it."""
    return raw_ops.MatrixInverse(floating(a))


def det(a: ArrayLike) -> Tensor:
    """The determinant. Its derivatives hold at a singular matrix too."""
    return raw_ops.MatrixDeterminant(floating(a))


def slogdet(a: ArrayLike) -> SlogdetResult:
    """The sign of the determinant and the logarithm of its magnitude, which do not overflow."""
    return SlogdetResult(*raw_ops.LogMatrixDeterminant(floating(a)))


def lu(a: ArrayLike, permute_l: bool = False) -> tuple[Tensor, ...]:
    """`(P, L, U)` whose product is `a`, as in SciPy, or with `permute_l` `(P @ L, U)`."""
    p, lower, upper = raw_ops.LuFactors(floating(a))
    return (p @ lower, upper) if permute_l else (p, lower, upper)


@overload
def qr(a: ArrayLike, mode: Literal["reduced", "complete"] = ...) -> QRResult: ...
@overload
def qr(a: ArrayLike, mode: Literal["r"]) -> Tensor: ...
def qr(a: ArrayLike, mode: str = "reduced") -> QRResult | Tensor:
    """`(Q, R)` whose product is `a`. Q is square for the mode "complete", and left out for "r"."""
    if mode not in ("reduced", "complete", "r"):
        raise ValueError(f"qr: mode is {mode!r}, not 'reduced', 'complete' or 'r'")
    result = QRResult(*raw_ops.Qr(floating(a), mode == "complete"))
    return result.R if mode == "r" else result


def _eigen(
    name: str, a: ArrayLike, uplo: str | None, symmetrize: bool | None, vectors: bool
) -> list[Tensor]:
    if uplo not in (None, "L", "U"):
        raise ValueError(f"{name}: UPLO is {uplo!r}, not 'L' or 'U'")
    symmetrize = uplo is None if symmetrize is None else symmetrize
    return raw_ops.SelfAdjointEigV2(_in_lower_triangle(name, a, uplo == "U", symmetrize), vectors)


def eigh(a: ArrayLike, UPLO: str | None = None, symmetrize_input: bool | None = None) -> EighResult:
    """The ascending eigenvalues of a symmetric matrix, and its eigenvectors as columns.

    As in JAX, `a` stands for `(a + a.T) / 2`. If `UPLO` names a triangle, "L" or "U", only that is
    read, as in NumPy. `symmetrize_input` overrides either.
    """
    return EighResult(*_eigen("eigh", a, UPLO, symmetrize_input, vectors=True))


def eigvalsh(a: ArrayLike, UPLO: str | None = None, symmetrize_input: bool | None = None) -> Tensor:
    """The eigenvalues of `eigh` alone, which is quicker."""
    return _eigen("eigvalsh", a, UPLO, symmetrize_input, vectors=False)[0]


@overload
def svd(a: ArrayLike, full_matrices: bool = ..., compute_uv: Literal[True] = ...) -> SVDResult: ...
@overload
def svd(a: ArrayLike, full_matrices: bool = ..., *, compute_uv: Literal[False]) -> Tensor: ...
def svd(a: ArrayLike, full_matrices: bool = True, compute_uv: bool = True) -> SVDResult | Tensor:
    """`(U, S, Vh)` with S descending, or S alone. With `full_matrices`, U and Vh are square."""
    s, u, v = raw_ops.Svd(floating(a), compute_uv, full_matrices)
    return SVDResult(u, s, _transposed(v)) if compute_uv else s


def svdvals(x: ArrayLike) -> Tensor:
    """The singular values, descending."""
    return svd(x, compute_uv=False)


def lstsq(
    a: ArrayLike, b: ArrayLike, rcond: float | None = None
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The shortest x that minimises `|a @ x - b|`, that squared, a's rank and singular values.

    Those up to `rcond` times the largest count as 0. As in JAX, the residuals are never empty.
    """
    a, b, like_b = _system(a, b)
    x, residuals, rank, s = raw_ops.LeastSquares(a, b, -1 if rcond is None else rcond)
    return like_b(x), residuals, rank, s


def pinv(a: ArrayLike, rcond: float | None = None, *, rtol: float | None = None) -> Tensor:
    """The pseudo-inverse. Singular values up to `rcond` or `rtol` times the largest count as 0."""
    if rcond is not None and rtol is not None:
        raise ValueError("pinv: rcond and rtol are two names for one argument")
    cutoff = rtol if rcond is None else rcond
    return raw_ops.PseudoInverse(floating(a), -1 if cutoff is None else cutoff)


def expm(a: ArrayLike) -> Tensor:
    """The matrix exponential."""
    return raw_ops.MatrixExponential(floating(a))
