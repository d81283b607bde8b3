"""Initial weights. The same arguments give the same numbers, so give each weight its own seed.

The shape is [..., inputs, outputs], as of a matrix or a filter. fan_in and fan_out are `inputs` and
`outputs` times the product of the leading sizes.
"""

from collections.abc import Sequence
from typing import Any

from unigrad._creation import sizes
from unigrad._dtypes import DTypeLike, code_of, float32
from unigrad._library import lib
from unigrad._operands import apply, counted
from unigrad._tensor import Tensor

__all__ = ["glorot_normal", "glorot_uniform", "he_normal", "he_uniform"]


def _draw(function: Any, seed: int, shape: int | Sequence[int], dtype: DTypeLike) -> Tensor:
    return apply(function, False, code_of(dtype), *counted(sizes(shape)), seed)


def glorot_uniform(seed: int, shape: int | Sequence[int], dtype: DTypeLike = float32) -> Tensor:
    """Evenly spread, with variance 2 / (fan_in + fan_out), which suits tanh and linear layers."""
    return _draw(lib.UG_InitGlorotUniform, seed, shape, dtype)


def glorot_normal(seed: int, shape: int | Sequence[int], dtype: DTypeLike = float32) -> Tensor:
    """Normal, with variance 2 / (fan_in + fan_out)."""
    return _draw(lib.UG_InitGlorotNormal, seed, shape, dtype)


def he_uniform(seed: int, shape: int | Sequence[int], dtype: DTypeLike = float32) -> Tensor:
    """Evenly spread, with variance 2 / fan_in, which suits relu."""
    return _draw(lib.UG_InitHeUniform, seed, shape, dtype)


def he_normal(seed: int, shape: int | Sequence[int], dtype: DTypeLike = float32) -> Tensor:
    """Normal, with variance 2 / fan_in."""
    return _draw(lib.UG_InitHeNormal, seed, shape, dtype)
