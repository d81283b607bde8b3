"""The tensor, and what it knows of itself. The methods that run ops are in `_methods`."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, Union

import numpy as np
import numpy.typing as npt

from unigrad._context import is_tracked
from unigrad._dtypes import DTYPES, DType, DTypeLike, bfloat16, variant
from unigrad._errors import LostGradientError, TracedValueError
from unigrad._library import Handle, ffi, lib, own
from unigrad._status import call, decode

ArrayLike: TypeAlias = Union["Tensor", npt.NDArray[Any], np.generic, complex, Sequence[Any]]
Axes: TypeAlias = int | Sequence[int] | None
# A size that is known only at run time, which can happen in a trace, is None.
Shape: TypeAlias = tuple[Any, ...]

_release, _type_of = lib.UG_ReleaseTensor, lib.UG_TensorType


class Updates(Protocol):
    """The type of `x.at` and `x.at[key]`."""

    def __getitem__(self, key: Any) -> Updates: ...
    def get(self) -> Tensor: ...
    def set(self, value: ArrayLike) -> Tensor: ...
    def add(self, value: ArrayLike) -> Tensor: ...
    def subtract(self, value: ArrayLike) -> Tensor: ...
    def multiply(self, value: ArrayLike) -> Tensor: ...
    def min(self, value: ArrayLike) -> Tensor: ...
    def max(self, value: ArrayLike) -> Tensor: ...


class Tensor:
    """An immutable array, or in a trace the stand-in for one. `Tensor(x)` is `asarray(x)`."""

    __slots__ = ("__weakref__", "_dtype", "_handle", "_shape", "_weak")
    _handle: Handle
    _dtype: DType
    _shape: Shape | None
    _weak: bool
    __hash__ = None  # type: ignore[assignment]

    if TYPE_CHECKING:  # The types of what `_methods` adds.

        def __new__(cls, value: ArrayLike, dtype: DTypeLike | None = None) -> Tensor: ...
        @property
        def at(self) -> Updates: ...
        @property
        def real(self) -> Tensor: ...
        @property
        def imag(self) -> Tensor: ...
        def __getitem__(self, key: Any) -> Tensor: ...
        def reshape(self, *shape: Any, order: str = "C") -> Tensor: ...
        def transpose(self, *axes: Any) -> Tensor: ...
        def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **kwargs: Any) -> Any: ...
        def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any: ...
        def __dlpack__(self, **options: Any) -> Any: ...
        def sum(self, *args: Any, **kwargs: Any) -> Tensor: ...
        def __add__(self, other: ArrayLike) -> Tensor: ...

        all = any = argmax = argmin = argsort = astype = clip = copy = cumprod = cumsum = sum
        diagonal = dot = flatten = max = mean = min = prod = ravel = repeat = round = squeeze = sum
        std = swapaxes = take = trace = var = __neg__ = __pos__ = __abs__ = __invert__ = sum
        __round__ = conj = conjugate = sum
        __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = __add__
        __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = __pow__ = __rpow__ = __add__
        __matmul__ = __rmatmul__ = __and__ = __rand__ = __or__ = __ror__ = __xor__ = __add__
        __rxor__ = __lt__ = __gt__ = __le__ = __ge__ = __add__
        __lshift__ = __rlshift__ = __rshift__ = __rrshift__ = __add__
        __eq__ = __ne__ = __add__  # type: ignore[assignment]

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
    def device(self) -> str | None:
        """The name of the device that holds the elements: "/cpu:0" for the host. None if traced."""
        name = lib.UG_TensorDevice(self._handle)
        return decode(name) if name else None

    @property
    def T(self) -> Tensor:
        """The tensor with its axes reversed."""
        return self.transpose()

    @property
    def mT(self) -> Tensor:
        """The tensor with its last two axes swapped."""
        return self.swapaxes(-1, -2)

    def numpy(self) -> npt.NDArray[Any]:
        """The elements as a read-only array that shares the tensor's memory.

        NumPy has no bfloat16, so that gives a copy in float32.
        """
        return elements(constant(self, "numpy()"))

    def item(self) -> Any:
        """The one element, as a Python scalar. Like printing, this works while differentiating."""
        if self._dtype.kind == "f":
            return call(lib.UG_ReadScalar, readable(self))
        return elements(self).item()

    def tolist(self) -> Any:
        """The elements as nested lists."""
        return elements(constant(self, "tolist()")).tolist()

    def __divmod__(self, other: ArrayLike) -> tuple[Tensor, Tensor]:
        return self // other, self % other

    def __rdivmod__(self, other: ArrayLike) -> tuple[Tensor, Tensor]:
        return self.__rfloordiv__(other), self.__rmod__(other)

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
        return bool(Tensor(self == value).any())

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError(
                f"the truth of a tensor of shape {self.shape} is ambiguous; use .any() or .all()"
            )
        return bool(self.item())

    def __float__(self) -> float:
        return float(constant(self, "a conversion to float").item())

    def __complex__(self) -> complex:
        return complex(constant(self, "a conversion to complex").item())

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
        return _restore, (elements(constant(self, "pickling")), self._weak, self._dtype)

    def __copy__(self) -> Tensor:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Tensor:
        return self.copy()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Any:
        if copy is False and self._dtype is bfloat16:
            raise ValueError("NumPy has no bfloat16, so the elements must be copied")
        return np.array(elements(constant(self, "a conversion to NumPy")), dtype, copy=copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        return 1, 0  # The CPU.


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


def alias(x: Tensor, weak: bool) -> Tensor:
    """Another object, but the same tensor to the library and its tapes."""
    return wrap(lib.UG_RetainTensor(x._handle), weak, x._dtype, x._shape)


def with_weakness(x: Tensor, weak: bool) -> Tensor:
    return x if x._weak == weak else alias(x, weak)


def is_on_device(x: Tensor) -> bool:
    """Whether reading the elements would copy them from a PJRT plug-in's device."""
    return x.device not in ("/cpu:0", None)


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
    """A read-only array, for a use that no gradient could flow through."""
    array = in_memory(x)
    if x._dtype is bfloat16:  # The upper half of a float32.
        array = np.left_shift(
            array, 16, out=np.empty(array.shape, np.uint32), dtype=np.uint32
        ).view(np.float32)
        array.flags.writeable = False
    return array


def in_memory(x: Tensor) -> npt.NDArray[Any]:
    """A read-only view. Of bfloat16 it has the bits, as uint16."""
    data = call(lib.UG_TensorData, readable(x))
    # The finaliser's only job is to keep the tensor's handle alive.
    owner = ffi.gc(data, {data: x._handle}.get)
    memory = memoryview(ffi.buffer(owner, x.nbytes)).toreadonly()
    return np.frombuffer(memory, np.uint16 if x._dtype is bfloat16 else x._dtype).reshape(x.shape)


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


def _restore(array: npt.NDArray[Any], weak: bool, dtype: DType | None = None) -> Tensor:
    return with_weakness(Tensor(array, dtype), weak)
