"""The tensor: what it knows of itself, and the methods and operators that forward to functions."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, Union

import numpy as np
import numpy.typing as npt

import unigrad as ug
from unigrad._context import is_tracked
from unigrad._dtypes import DTYPES, DType, DTypeLike, variant
from unigrad._errors import LostGradientError, TracedValueError
from unigrad._library import Handle, ffi, lib, own
from unigrad._status import call

if TYPE_CHECKING:
    from unigrad._indexing import Updater

ArrayLike: TypeAlias = Union["Tensor", npt.NDArray[Any], np.generic, float, Sequence[Any]]
Axes: TypeAlias = int | Sequence[int] | None
# A size that is known only at run time, which can happen in a trace, is None.
Shape: TypeAlias = tuple[Any, ...]

_Operator: TypeAlias = Callable[["Tensor", ArrayLike], "Tensor"]
_release, _type_of = lib.UG_ReleaseTensor, lib.UG_TensorType


def _operators(name: str) -> tuple[_Operator, _Operator]:
    """The plain and the reflected operator for a function of the package."""

    def plain(self: Tensor, other: ArrayLike) -> Any:
        return getattr(ug, name)(self, other) if isinstance(other, _OPERANDS) else NotImplemented

    def reflected(self: Tensor, other: ArrayLike) -> Any:
        return getattr(ug, name)(other, self) if isinstance(other, _OPERANDS) else NotImplemented

    return plain, reflected


def _method(name: str) -> Callable[..., Tensor]:
    """A function of the package as a method. NumPy's own functions call these with `out=None`."""

    def method(self: Tensor, *args: Any, out: None = None, **kwargs: Any) -> Any:
        if out is not None:
            raise TypeError(f"{name}: tensors are immutable, so there is no `out`")
        return getattr(ug, name)(self, *args, **kwargs)

    method.__name__, method.__doc__ = name, f"See `unigrad.{name}`."
    return method


class Tensor:
    """An immutable array, or in a trace the stand-in for one. `Tensor(x)` is `asarray(x)`."""

    __slots__ = ("__weakref__", "_dtype", "_handle", "_shape", "_weak")
    _handle: Handle
    _dtype: DType
    _shape: Shape | None
    _weak: bool

    def __new__(cls, value: ArrayLike, dtype: DTypeLike | None = None) -> Tensor:
        return ug.asarray(value, dtype)

    @property
    def dtype(self) -> DType:
        """The type of the elements, as a NumPy dtype."""
        return self._dtype

    @property
    def weak_type(self) -> bool:
        """Whether nobody chose the dtype, so that it yields to that of another operand."""
        return self._weak

    @property
    def shape(self) -> Shape:
        """The size of each axis. In a trace, one that only the run can tell is None."""
        if self._shape is None:
            rank = lib.UG_TensorRank(self._handle)
            if rank < 0:
                raise TracedValueError("the rank of this tensor is known only at run time")
            sizes = ffi.unpack(lib.UG_TensorDims(self._handle), rank) if rank else ()
            self._shape = tuple([None if n < 0 else n for n in sizes] if -1 in sizes else sizes)
        return self._shape

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(known_shape(self))

    @property
    def nbytes(self) -> int:
        """The size of the elements in memory."""
        return self.size * self._dtype.itemsize

    @property
    def is_traced(self) -> bool:
        """Whether this stands for a value in a trace, and so has no elements."""
        return bool(lib.UG_TensorIsTraced(self._handle))

    @property
    def T(self) -> Tensor:
        """The tensor with its axes reversed."""
        return ug.transpose(self)

    @property
    def mT(self) -> Tensor:
        """The tensor with its last two axes swapped."""
        return ug.swapaxes(self, -1, -2)

    @property
    def at(self) -> Updater:
        """For changed copies: `x.at[key].set(value)`, `.add`, `.subtract` and `.get`."""
        return ug._indexing.Updater(self)

    def numpy(self) -> npt.NDArray[Any]:
        """The elements as a read-only array that shares the tensor's memory."""
        return elements(constant(self, "numpy()"))

    def item(self) -> Any:
        """The one element, as a Python scalar. Like printing, this works while differentiating."""
        if self._dtype.kind == "f":
            return call(lib.UG_ReadScalar, readable(self))
        return elements(self).item()

    def tolist(self) -> Any:
        """The elements as nested lists."""
        return elements(constant(self, "tolist()")).tolist()

    def reshape(self, *shape: Any, order: str = "C") -> Tensor:
        """See `unigrad.reshape`. The sizes may be separate arguments."""
        if order != "C":
            raise ValueError(f"reshape: order is {order!r}, but tensors are row-major")
        return ug.reshape(self, shape[0] if len(shape) == 1 else shape)

    def transpose(self, *axes: Any) -> Tensor:
        """See `unigrad.transpose`. The axes may be separate arguments."""
        whole = len(axes) == 1 and not isinstance(axes[0], int | np.integer)
        return ug.transpose(self, axes[0] if whole else axes or None)

    all, any = _method("all"), _method("any")
    argmax, argmin, argsort = _method("argmax"), _method("argmin"), _method("argsort")
    astype, clip, copy = _method("astype"), _method("clip"), _method("copy")
    cumprod, cumsum = _method("cumprod"), _method("cumsum")
    diagonal, dot, trace = _method("diagonal"), _method("dot"), _method("trace")
    flatten = ravel = _method("ravel")
    max, mean, min = _method("max"), _method("mean"), _method("min")
    prod, std, sum, var = _method("prod"), _method("std"), _method("sum"), _method("var")
    repeat, round, take = _method("repeat"), _method("round"), _method("take")
    squeeze, swapaxes = _method("squeeze"), _method("swapaxes")

    __add__, __radd__ = _operators("add")
    __sub__, __rsub__ = _operators("subtract")
    __mul__, __rmul__ = _operators("multiply")
    __truediv__, __rtruediv__ = _operators("divide")
    __floordiv__, __rfloordiv__ = _operators("floor_divide")
    __mod__, __rmod__ = _operators("remainder")
    __pow__, __rpow__ = _operators("power")
    __matmul__, __rmatmul__ = _operators("matmul")
    __and__, __rand__ = _operators("bitwise_and")
    __or__, __ror__ = _operators("bitwise_or")
    __xor__, __rxor__ = _operators("bitwise_xor")
    __lt__, __gt__ = _operators("less")
    __le__, __ge__ = _operators("less_equal")
    __eq__: _Operator = _operators("equal")[0]  # type: ignore[assignment]
    __ne__: _Operator = _operators("not_equal")[0]  # type: ignore[assignment]
    __hash__ = None  # type: ignore[assignment]
    __neg__, __pos__ = _method("negative"), _method("copy")
    __abs__, __invert__, __round__ = _method("abs"), _method("invert"), round

    def __divmod__(self, other: ArrayLike) -> tuple[Tensor, Tensor]:
        return self // other, self % other

    def __rdivmod__(self, other: ArrayLike) -> tuple[Tensor, Tensor]:
        return ug.floor_divide(other, self), ug.remainder(other, self)

    def __getitem__(self, key: Any) -> Tensor:
        return ug._indexing.get(self, key)

    def __setitem__(self, key: Any, value: ArrayLike) -> None:
        raise TypeError("tensors are immutable; `x.at[key].set(value)` gives a changed copy")

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a scalar tensor has no length")
        if self.shape[0] is None:
            raise TracedValueError(f"the length of {self!r} is known only at run time")
        return int(self.shape[0])

    def __iter__(self) -> Iterator[Tensor]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, value: ArrayLike) -> bool:
        return bool(ug.any(self == value))

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError(
                f"the truth of a tensor of shape {self.shape} is ambiguous; use .any() or .all()"
            )
        return bool(call(lib.UG_ReadScalar, readable(self)))

    def __float__(self) -> float:
        return float(constant(self, "a conversion to float").item())

    def __floor__(self) -> int:
        return int(math.floor(self.item()))

    def __ceil__(self) -> int:
        return int(math.ceil(self.item()))

    def __int__(self) -> int:
        return int(self.item())

    def __index__(self) -> int:
        if self._dtype.kind not in "iu" or self.shape:
            raise TypeError(f"only an integer scalar can be an index, not {describe(self)}")
        return operator.index(self.item())

    def __repr__(self) -> str:
        if self.is_traced or self._dtype is variant:
            return f"Tensor(<{'traced ' if self.is_traced else ''}{describe(self)}>)"
        text = np.array2string(elements(self), separator=", ", prefix="Tensor(")
        shape = f", shape={self.shape}" if self.size == 0 else ""
        return f"Tensor({text}{shape}, dtype={self._dtype})"

    def __str__(self) -> str:
        return repr(self) if self.is_traced or self._dtype is variant else str(elements(self))

    def __format__(self, specification: str) -> str:
        return (
            format(elements(self), specification)
            if specification and not self.is_traced
            else str(self)
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (elements(constant(self, "pickling")), self._weak)

    def __copy__(self) -> Tensor:
        return ug.copy(self)

    def __deepcopy__(self, memo: object) -> Tensor:
        return ug.copy(self)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Any:
        return np.array(elements(constant(self, "a conversion to NumPy")), dtype, copy=copy)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        return ug._numpy_dispatch.call_ufunc(ufunc, method, inputs, kwargs)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return ug._numpy_dispatch.call_function(function, args, kwargs)

    def __dlpack__(self, **options: Any) -> Any:
        return ug._dlpack.to_capsule(self, **options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return ug._dlpack.CPU


_OPERANDS = (Tensor, float, int, np.ndarray, np.generic, list, tuple)
_allocate = object.__new__


def wrap(
    handle: Handle, weak: bool = False, dtype: DType | None = None, shape: Shape | None = None
) -> Tensor:
    """The tensor that takes over a reference. What is known already saves a call to the library."""
    tensor = _allocate(Tensor)
    tensor._handle = own(handle, _release)
    tensor._dtype = DTYPES[_type_of(handle)] if dtype is None else dtype
    tensor._shape = shape
    tensor._weak = weak
    return tensor


def traits(x: Tensor) -> tuple[bool, DType, Shape | None]:
    """What `wrap` can be told of any value that a traced tensor stands for."""
    return x._weak, x._dtype, x.shape if lib.UG_TensorSize(x._handle) > 0 else None


def with_weakness(x: Tensor, weak: bool) -> Tensor:
    """The same tensor to the library and its tapes."""
    return x if x._weak == weak else wrap(lib.UG_RetainTensor(x._handle), weak, x._dtype, x._shape)


def readable(x: Tensor) -> Handle:
    """The handle of a tensor that has elements."""
    if lib.UG_TensorIsTraced(x._handle):
        raise TracedValueError(
            f"this {describe(x)} tensor is traced, so it has no value to give Python. Branch and "
            "loop with ug.cond, ug.where and ug.while_loop; list an argument that Python must read "
            'in `static_argnums`; or debug with ug.set_tracing_implementation("eager")'
        )
    return x._handle


def elements(x: Tensor) -> npt.NDArray[Any]:
    """A read-only view, for a use that no gradient could flow through."""
    data = call(lib.UG_TensorData, readable(x))
    # The finaliser's only job is to keep the tensor's handle alive.
    owner = ffi.gc(data, {data: x._handle}.get)
    memory = memoryview(ffi.buffer(owner, x.nbytes)).toreadonly()
    return np.frombuffer(memory, x._dtype).reshape(x.shape)


def is_differentiated(x: Tensor) -> bool:
    return is_tracked(x._handle)


def constant(x: Tensor, use: str) -> Tensor:
    """`x`, unless that `use` of its elements would cut it off from its gradient."""
    if is_tracked(x._handle):
        raise lost_gradient(x, use)
    return x


def lost_gradient(x: Tensor, use: str) -> LostGradientError:
    remedy = (
        "ug.stop_gradient(x) makes a constant, but in a trace that has no value either"
        if x.is_traced
        else "if a constant is meant, use ug.stop_gradient(x), or x.item() for one number"
    )
    return LostGradientError(
        f"this {describe(x)} tensor is being differentiated, and {use} would lose its gradient. "
        f"Compute with unigrad's functions, or give the step a ug.custom_gradient; {remedy}"
    )


def known_shape(x: Tensor) -> tuple[int, ...]:
    if None in x.shape:
        raise TracedValueError(f"the shape of {describe(x)} is known only at run time")
    return x.shape


def describe(x: Tensor) -> str:
    """The dtype and shape, as the library's messages spell them: "float32[2,?]"."""
    if x._dtype is variant:
        return "list"
    if lib.UG_TensorRank(x._handle) < 0:
        return f"{x._dtype}[...]"
    return f"{x._dtype}[{','.join('?' if size is None else str(size) for size in x.shape)}]"


def _restore(array: npt.NDArray[Any], weak: bool) -> Tensor:
    return with_weakness(ug.asarray(array), weak)
