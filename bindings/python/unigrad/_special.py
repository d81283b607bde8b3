"""Special functions, under SciPy's names. Operands broadcast, and integers become floats."""

from unigrad import raw_ops
from unigrad._operands import floating, unify_all
from unigrad._tensor import ArrayLike, Tensor

__all__ = [
    "betainc", "erfinv", "gammainc", "gammaincc", "gammaln", "hypot", "i0", "i0e", "i1", "i1e",
    "log_ndtr", "ndtr", "ndtri",
]  # fmt: skip


def floats(*values: ArrayLike) -> list[Tensor]:
    """The values as tensors of one float dtype."""
    numbers = [float(value) if type(value) is int else value for value in values]
    return [floating(x) for x in unify_all(numbers)[0]]


def ndtr(x: ArrayLike) -> Tensor:
    """The probability that a standard normal number is below x."""
    return raw_ops.Ndtr(floating(x))


def log_ndtr(x: ArrayLike) -> Tensor:
    """log(ndtr(x)), accurate in both tails."""
    return raw_ops.LogNdtr(floating(x))


def ndtri(p: ArrayLike) -> Tensor:
    """The inverse of `ndtr`."""
    return raw_ops.Ndtri(floating(p))


def erfinv(x: ArrayLike) -> Tensor:
    """The inverse of `erf`."""
    return raw_ops.Erfinv(floating(x))


def gammaln(x: ArrayLike) -> Tensor:
    """log |gamma(x)|, as `lgamma`."""
    return raw_ops.Lgamma(floating(x))


def gammainc(a: ArrayLike, x: ArrayLike) -> Tensor:
    """The probability that a gamma number of shape a is below x."""
    return raw_ops.Igamma(*floats(a, x))


def gammaincc(a: ArrayLike, x: ArrayLike) -> Tensor:
    """1 - gammainc(a, x), accurate where that is small."""
    return raw_ops.Igammac(*floats(a, x))


def betainc(a: ArrayLike, b: ArrayLike, x: ArrayLike) -> Tensor:
    """The probability that a beta number is below x. Its derivatives by a and b are NaN."""
    return raw_ops.Betainc(*floats(a, b, x))


def i0(x: ArrayLike) -> Tensor:
    """The modified Bessel function of the first kind and order 0."""
    return raw_ops.BesselI0(floating(x))


def i1(x: ArrayLike) -> Tensor:
    """The modified Bessel function of the first kind and order 1."""
    return raw_ops.BesselI1(floating(x))


def i0e(x: ArrayLike) -> Tensor:
    """exp(-|x|) * i0(x)."""
    return raw_ops.BesselI0e(floating(x))


def i1e(x: ArrayLike) -> Tensor:
    """exp(-|x|) * i1(x)."""
    return raw_ops.BesselI1e(floating(x))


def hypot(x: ArrayLike, y: ArrayLike) -> Tensor:
    """sqrt(x**2 + y**2), without overflow or underflow. Its slopes at (0, 0) are 0."""
    return raw_ops.Hypot(*floats(x, y))
