"""Discrete Fourier transforms, with the names and arguments of `numpy.fft`.

Single precision stays single. `norm` says which direction divides by the number of samples:
"backward" (the default), "forward", or "ortho" for its square root in both.
"""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeAlias

from unigrad import raw_ops
from unigrad._creation import arange, sizes
from unigrad._dtypes import complex128, float32, float64, promote
from unigrad._execute import execute
from unigrad._operands import cast, floating, operand
from unigrad._shapes import axes_of, moveaxis, pad, roll, size_of
from unigrad._tensor import ArrayLike, Axes, Tensor, describe, known_shape, with_weakness

__all__ = [
    "fft", "fft2", "fftfreq", "fftn", "fftshift", "ifft", "ifft2", "ifftn", "ifftshift", "irfft",
    "irfft2", "irfftn", "rfft", "rfft2", "rfftfreq", "rfftn",
]  # fmt: skip

Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None
Sizes: TypeAlias = Sequence[int] | None

# The power of the number of samples that a forward transform is divided by.
_POWERS = {None: 0.0, "backward": 0.0, "ortho": 0.5, "forward": 1.0}
_SUFFIXES = {1: "", 2: "2D", 3: "3D"}


def _resized(x: Tensor, axis: int, size: int) -> Tensor:
    have = x.shape[axis]
    if have is None or have < size:
        widths = [(0, 0)] * x.ndim
        widths[axis] = (0, size - (have or 0))
        x = pad(x, widths)
    return x if x.shape[axis] == size else x[(slice(None),) * axis + (slice(size),)]


def _over(x: Tensor, axes: Sequence[int], name: str, lengths: Sequence[Any] = ()) -> Tensor:
    """One op of the family `name`, over at most three axes."""
    last, name = range(-len(axes), 0), name + _SUFFIXES[len(axes)]
    x = moveaxis(x, axes, last)
    if any(isinstance(length, Tensor) for length in lengths):
        y = with_weakness(execute(name, x, raw_ops.Cast(list(lengths), "int32")), x.weak_type)
    else:
        op: Callable[..., Tensor] = getattr(raw_ops, name)
        y = op(x, lengths) if lengths else op(x)
    return moveaxis(y, last, axes)


def _transform(name: str, x: ArrayLike, s: Sizes, axes: Axes, norm: Norm) -> Tensor:
    what, inverse = name.lower(), name.startswith("I")
    if norm not in _POWERS:
        raise ValueError(f'{what}: norm is {norm!r}, not "backward", "ortho" or "forward"')
    x = floating(x)
    if name != "RFFT":
        x = cast(x, *promote([(x.dtype, x.weak_type), (complex128, True)]))
    elif x.dtype.kind == "c":
        raise TypeError(f"{what}: {describe(x)} is not real")
    elif x.dtype is not float64:
        x = cast(x, float32, x.weak_type)
    along = axes_of(x, range(-len(s), 0) if axes is None and s is not None else axes)
    lengths: list[Any] = [size_of(x, axis) for axis in along] if s is None else list(sizes(s))
    if len(lengths) != len(along):
        raise ValueError(f"{what}: s is {s}, but the axes are {along}")
    if s is not None:  # As in NumPy, -1 stands for the size of the axis.
        lengths = [
            size_of(x, axis) if n == -1 else n for axis, n in zip(along, lengths, strict=True)
        ]
    is_real = "R" in name
    if is_real and not along:
        raise ValueError(f"{what}: {describe(x)} has no axis to transform")
    if name == "IRFFT" and s is None:
        lengths[-1] = 2 * (lengths[-1] - 1)
    if any(isinstance(length, int) and length < 1 for length in lengths):
        raise ValueError(f"{what}: the lengths must be positive, but are {lengths}")

    # The op for real numbers takes the last axes, and resizes them itself.
    rest = max(len(along) - 3, 0) if is_real else len(along)
    if name == "RFFT":
        x = _over(x, along[rest:], name, lengths[rest:])
    for i in range(0 if s is None else rest):
        x = _resized(x, along[i], lengths[i])
    for first in range(0, rest, 3):
        x = _over(x, along[first : min(first + 3, rest)], "IFFT" if inverse else "FFT")
    if name == "IRFFT":
        x = _over(x, along[rest:], name, lengths[rest:])
    if power := _POWERS[norm]:
        x = x * math.prod(lengths) ** (power if inverse else -power)
    return x


def _one(n: int | None) -> Sizes:
    return None if n is None else [n]


def fft(a: ArrayLike, n: int | None = None, axis: int = -1, norm: Norm = None) -> Tensor:
    """The transform along an axis, which is first cut or padded with zeros to `n`."""
    return _transform("FFT", a, _one(n), axis, norm)


def ifft(a: ArrayLike, n: int | None = None, axis: int = -1, norm: Norm = None) -> Tensor:
    """The inverse of `fft`."""
    return _transform("IFFT", a, _one(n), axis, norm)


def rfft(a: ArrayLike, n: int | None = None, axis: int = -1, norm: Norm = None) -> Tensor:
    """The first n // 2 + 1 frequencies of real numbers. The others are their conjugates."""
    return _transform("RFFT", a, _one(n), axis, norm)


def irfft(a: ArrayLike, n: int | None = None, axis: int = -1, norm: Norm = None) -> Tensor:
    """The inverse of `rfft`. `n` is the length of the result, which by default is even."""
    return _transform("IRFFT", a, _one(n), axis, norm)


def fft2(a: ArrayLike, s: Sizes = None, axes: Axes = (-2, -1), norm: Norm = None) -> Tensor:
    """`fft` along two axes."""
    return _transform("FFT", a, s, axes, norm)


def ifft2(a: ArrayLike, s: Sizes = None, axes: Axes = (-2, -1), norm: Norm = None) -> Tensor:
    """The inverse of `fft2`."""
    return _transform("IFFT", a, s, axes, norm)


def rfft2(a: ArrayLike, s: Sizes = None, axes: Axes = (-2, -1), norm: Norm = None) -> Tensor:
    """`rfft` along the last of the axes, and `fft` along the other."""
    return _transform("RFFT", a, s, axes, norm)


def irfft2(a: ArrayLike, s: Sizes = None, axes: Axes = (-2, -1), norm: Norm = None) -> Tensor:
    """The inverse of `rfft2`. `s` has the lengths of the result."""
    return _transform("IRFFT", a, s, axes, norm)


def fftn(a: ArrayLike, s: Sizes = None, axes: Axes = None, norm: Norm = None) -> Tensor:
    """`fft` along some axes, by default all or the last len(s)."""
    return _transform("FFT", a, s, axes, norm)


def ifftn(a: ArrayLike, s: Sizes = None, axes: Axes = None, norm: Norm = None) -> Tensor:
    """The inverse of `fftn`."""
    return _transform("IFFT", a, s, axes, norm)


def rfftn(a: ArrayLike, s: Sizes = None, axes: Axes = None, norm: Norm = None) -> Tensor:
    """`rfft` along the last of the axes, and `fft` along the others."""
    return _transform("RFFT", a, s, axes, norm)


def irfftn(a: ArrayLike, s: Sizes = None, axes: Axes = None, norm: Norm = None) -> Tensor:
    """The inverse of `rfftn`. `s` has the lengths of the result."""
    return _transform("IRFFT", a, s, axes, norm)


def _window(name: str, n: int) -> int:
    if operator.index(n) < 1:
        raise ValueError(f"{name}: n must be positive, but is {n}")
    return operator.index(n)


def fftfreq(n: int, d: ArrayLike = 1.0) -> Tensor:
    """The frequency of each element of the `fft` of `n` samples that are `d` apart."""
    n = _window("fftfreq", n)
    return ifftshift(arange(-(n // 2), (n + 1) // 2)) / (floating(d) * n)


def rfftfreq(n: int, d: ArrayLike = 1.0) -> Tensor:
    """The same for `rfft`."""
    n = _window("rfftfreq", n)
    return arange(n // 2 + 1) / (floating(d) * n)


def _shift(x: ArrayLike, axes: Axes, sign: int) -> Tensor:
    x = operand(x)
    along = axes_of(x, axes)
    shifts = [sign * (known_shape(x)[axis] // 2) for axis in along]
    return roll(x, shifts, along) if along else x


def fftshift(x: ArrayLike, axes: Axes = None) -> Tensor:
    """Moves the zero frequency to the middle of some axes, by default all."""
    return _shift(x, axes, 1)


def ifftshift(x: ArrayLike, axes: Axes = None) -> Tensor:
    """The inverse of `fftshift`."""
    return _shift(x, axes, -1)
