"""The methods and operators of a tensor that forward to the package's functions.

Those functions are written in terms of tensors, so the class gets these once they all exist.
"""

from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from unigrad import _dlpack, _indexing, _numpy_dispatch, _shapes
from unigrad._dtypes import DTypeLike
from unigrad._operands import asarray
from unigrad._tensor import ArrayLike, Tensor

_OPERANDS = (Tensor, float, int, complex, np.ndarray, np.generic, list, tuple)
_NAMESAKES = """all any argmax argmin argsort astype clip conj conjugate copy cumprod cumsum
    diagonal dot max mean min prod ravel repeat round squeeze std sum swapaxes take trace var"""
_METHODS = {name: name for name in _NAMESAKES.split()} | {
    "flatten": "ravel", "__neg__": "negative", "__pos__": "copy", "__abs__": "abs",
    "__invert__": "invert", "__round__": "round",
}  # fmt: skip
# For each function, its operator, and the one with the operands swapped.
_OPERATORS = {
    "add": "add radd", "subtract": "sub rsub", "multiply": "mul rmul", "power": "pow rpow",
    "divide": "truediv rtruediv", "floor_divide": "floordiv rfloordiv", "remainder": "mod rmod",
    "matmul": "matmul rmatmul", "bitwise_and": "and rand", "bitwise_or": "or ror",
    "bitwise_xor": "xor rxor", "less": "lt gt", "less_equal": "le ge", "equal": "eq",
    "not_equal": "ne", "left_shift": "lshift rlshift", "right_shift": "rshift rrshift",
}  # fmt: skip

_Function = Callable[..., Any]


def _operators(function: _Function) -> tuple[_Function, _Function]:
    def plain(self: Tensor, other: ArrayLike) -> Any:
        return function(self, other) if isinstance(other, _OPERANDS) else NotImplemented

    def reflected(self: Tensor, other: ArrayLike) -> Any:
        return function(other, self) if isinstance(other, _OPERANDS) else NotImplemented

    return plain, reflected


def _method(name: str, function: _Function) -> _Function:
    """NumPy's own functions call these with `out=None`."""

    def method(self: Tensor, *args: Any, out: None = None, **kwargs: Any) -> Any:
        if out is not None:
            raise TypeError(f"{name}: tensors are immutable, so there is no `out`")
        return function(self, *args, **kwargs)

    method.__name__, method.__doc__ = name, f"See `unigrad.{name}`."
    return method


def _new(cls: type, value: ArrayLike, dtype: DTypeLike | None = None) -> Tensor:
    return asarray(value, dtype)


def reshape(self: Tensor, *shape: Any, order: str = "C") -> Tensor:
    """See `unigrad.reshape`. The sizes may be separate arguments."""
    if order != "C":
        raise ValueError(f"reshape: order is {order!r}, but tensors are row-major")
    return _shapes.reshape(self, shape[0] if len(shape) == 1 else shape)


def transpose(self: Tensor, *axes: Any) -> Tensor:
    """See `unigrad.transpose`. The axes may be separate arguments."""
    whole = len(axes) == 1 and not isinstance(axes[0], int | np.integer)
    return _shapes.transpose(self, axes[0] if whole else axes or None)


def attach(package: ModuleType) -> None:
    members: dict[str, Any] = {
        "__new__": staticmethod(_new),
        "at": property(_indexing.Updater, doc="For changed copies: `x.at[key].set(value)`."),
        "real": property(package.real),
        "imag": property(package.imag),
        "__getitem__": _indexing.get,
        "reshape": reshape,
        "transpose": transpose,
        "__array_ufunc__": lambda _, ufunc, method, *inputs, **kwargs: _numpy_dispatch.call_ufunc(
            package, ufunc, method, inputs, kwargs
        ),
        "__array_function__": lambda _, function, types, args, kwargs: (
            _numpy_dispatch.call_function(package, function, args, kwargs)
        ),
        "__dlpack__": _dlpack.to_capsule,
    }
    members |= {ours: _method(name, getattr(package, name)) for ours, name in _METHODS.items()}
    for name, symbols in _OPERATORS.items():
        for symbol, member in zip(
            symbols.split(), _operators(getattr(package, name)), strict=False
        ):
            members[f"__{symbol}__"] = member
    for name, member in members.items():
        setattr(Tensor, name, member)
