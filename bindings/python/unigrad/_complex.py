"""The parts of complex numbers, under NumPy's names. A real number has no imaginary part."""

import math

from unigrad import raw_ops
from unigrad._operands import floating, operand
from unigrad._tensor import ArrayLike, Tensor, with_weakness

__all__ = ["angle", "conj", "conjugate", "imag", "iscomplexobj", "real"]


def iscomplexobj(x: ArrayLike) -> bool:
    """Whether the dtype is complex."""
    return operand(x).dtype.kind == "c"


def real(x: ArrayLike) -> Tensor:
    """The real part."""
    x = operand(x)
    return raw_ops.Real(x) if iscomplexobj(x) else x


def imag(x: ArrayLike) -> Tensor:
    """The imaginary part."""
    x = operand(x)
    return raw_ops.Imag(x) if iscomplexobj(x) else with_weakness(raw_ops.ZerosLike(x), x.weak_type)


def conjugate(x: ArrayLike) -> Tensor:
    """The complex conjugate."""
    x = operand(x)
    return raw_ops.Conj(x) if iscomplexobj(x) else x


conj = conjugate


def angle(x: ArrayLike, deg: bool = False) -> Tensor:
    """The argument, in [-pi, pi] or in degrees."""
    x = floating(x)
    radians = raw_ops.Angle(x) if iscomplexobj(x) else raw_ops.Atan2(0, x)
    return radians * math.degrees(1) if deg else radians
