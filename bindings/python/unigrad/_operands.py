"""From Python values to the arguments of a C function, and from its results to tensors."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from unigrad._context import current
from unigrad._dtypes import (
    CODES,
    WIDENED,
    DType,
    DTypeLike,
    Type,
    bfloat16,
    bool_,
    canonical,
    complex128,
    float64,
    int32,
    int64,
    promote,
    stored,
    uint8,
    uint64,
)
from unigrad._library import NULL, Handle, ffi, lib
from unigrad._status import call, exception_of, idle_statuses, new_status
from unigrad._tensor import ArrayLike, Tensor, is_on_device, with_weakness, wrap

_REALS = (float, int)
_NUMBERS = (*_REALS, complex)
_HANDLES = ffi.typeof("UG_Tensor*[]")
_MOST_OUTPUTS: int = lib.UG_GetLimit(lib.UG_LIMIT_OUTPUTS)


def apply(
    function: Callable[..., Handle], weak: bool, *arguments: Any, dtype: DType | None = None
) -> Tensor:
    """Calls, in the current context, a function that returns a tensor. Every op comes this way.

    Stating the result's `dtype` saves asking the library.
    """
    try:
        status = idle_statuses.pop()
    except IndexError:
        status = new_status()
    handle = function(current(), *arguments, status)
    if not handle:
        raise exception_of(status)
    idle_statuses.append(status)
    return wrap(handle, weak, dtype)


def apply_many(
    function: Callable[..., int], weak: bool, *arguments: Any, fixed: int = 0, count: int = 0
) -> list[Tensor]:
    """The same for an op with a `fixed` number of results, or one that is told their `count`."""
    # The library refuses an absurd number of outputs, which must not be allocated first.
    outputs = new_handles(fixed or max(0, min(count, _MOST_OUTPUTS)))
    call(function, current(), *arguments, outputs, *([] if fixed else [len(outputs)]))
    return [wrap(handle, weak) for handle in outputs]


def new_handles(count: int) -> Handle:
    """An array for a function to put tensors in."""
    return ffi.new(_HANDLES, count)


def handles(tensors: Iterable[Tensor | None]) -> tuple[list[Handle], int]:
    """An array of tensors, and its length."""
    array = [NULL if tensor is None else tensor._handle for tensor in tensors]
    return array, len(array)


def counted(values: Iterable[int]) -> tuple[list[int], int]:
    array = list(values)
    return array, len(array)


def pairs(values: Sequence[Sequence[int]]) -> tuple[list[int], int]:
    return [value for first, second in values for value in (first, second)], len(values)


def _scalar(value: float, dtype: DType, weak: bool) -> Tensor:
    return apply(lib.UG_NewScalar, weak, CODES[dtype], value, dtype=dtype)


def _from_number(value: complex, dtype: DType, weak: bool) -> Tensor:
    if isinstance(value, complex):
        return _from_array(np.array(value, dtype), weak)
    if dtype.kind == "f" or (
        type(value) is int and dtype.kind == "i" and dtype.itemsize >= 4 and abs(value) < 2**31
    ):
        return _scalar(value, dtype, weak)
    return _from_array(np.array(value, dtype), weak)  # NumPy refuses a value that does not fit.


def _from_array(array: npt.NDArray[Any], weak: bool, widen: bool = False) -> Tensor:
    own = stored(array.dtype)
    dtype = WIDENED[own] if widen else own
    if widen and own is uint64 and array.size and array.max() > np.iinfo(int64).max:
        raise OverflowError(f"{array.max()} does not fit in int64")
    if dtype is bfloat16:
        array = np.asarray(array, order="C").view(np.uint16)
    else:
        array = np.asarray(array, dtype, order="C")
    data = ffi.from_buffer(array)
    return apply(lib.UG_NewTensor, weak, CODES[dtype], array.shape, array.ndim, data, array.nbytes)


def _holds_tensor(values: Sequence[Any]) -> bool:
    kinds = set(map(type, values))
    if Tensor in kinds:
        return True
    nested = list in kinds or tuple in kinds
    return nested and any(isinstance(v, list | tuple) and _holds_tensor(v) for v in values)


def _holds_typed(value: Any) -> bool:
    """Whether a NumPy value is in a nest of lists, judging by its first element."""
    while isinstance(value, list | tuple) and value:
        value = value[0]
    return hasattr(value, "dtype") and not isinstance(value, float | complex)


def asarray(value: ArrayLike, dtype: DTypeLike | None = None, *, widen: bool = True) -> Tensor:
    """A tensor with the value of a number, an array, or nested lists of these or of tensors.

    The elements are copied; see `from_dlpack` for sharing them. Python's floats become float64,
    its complex numbers complex128 and its integers int64. Without a `dtype`, an array of 16-bit
    floats becomes float32, and one of integers other than uint8 becomes int32 or int64, unless
    `widen` is false.
    """
    wanted = None if dtype is None else canonical(dtype)
    if isinstance(value, _NUMBERS):
        natural, weak = type_of(value)
        return _from_number(value, natural if wanted is None else wanted, weak and wanted is None)
    if isinstance(value, list | tuple) and _holds_tensor(value):
        parts, weak = unify_all(value if widen else [_as_stored(part) for part in value])
        value = apply(lib.UG_Pack, weak, *handles(parts), 0)
    if isinstance(value, Tensor):
        return value if wanted is None else convert(value, wanted, False)
    if value is None:
        raise TypeError("None is not a tensor")
    if wanted is bfloat16:
        return cast(asarray(value, widen=False), wanted, False)
    array = np.asarray(value, wanted)
    weak = wanted is None and array.dtype in (float64, complex128) and not _holds_typed(value)
    return _from_array(array, weak, widen and wanted is None)


def _as_stored(value: ArrayLike) -> ArrayLike:
    return value if isinstance(value, _NUMBERS) else asarray(value, widen=False)


def operand(value: ArrayLike, dtype: DType | None = None) -> Tensor:
    """A tensor as it is, and anything else converted, to `dtype` if there is one."""
    return value if type(value) is Tensor else asarray(value, dtype)


def floating(value: ArrayLike) -> Tensor:
    """The value as a float or complex tensor. Integers and booleans become weak float64."""
    x = value if type(value) is Tensor else asarray(value)
    return x if x._dtype.kind in "fc" else cast(x, float64, True)


def as_index(value: ArrayLike) -> Tensor:
    """Integers and booleans as int32 or int64, which are what ops take for indices."""
    x = operand(value)
    return x if x._dtype.kind in "fc" or x._dtype is int32 else cast(x, int64, x._weak)


def cast(x: Tensor, dtype: DType, weak: bool) -> Tensor:
    if x._dtype is dtype:
        return with_weakness(x, weak)
    return apply(lib.UG_Cast, weak, x._handle, CODES[dtype])


def bounding_values(x: Tensor) -> npt.NDArray[Any]:
    """Elements that include the least and the largest. A device sends no more than those."""
    if x.size <= 2 or not is_on_device(x):
        return x.numpy()
    axes = counted(range(x.ndim))
    ends = (apply(end, False, x._handle, *axes, False) for end in (lib.UG_Min, lib.UG_Max))
    return np.array([end.numpy() for end in ends])


def convert(x: Tensor, dtype: DType, weak: bool) -> Tensor:
    """A cast in which a weak integer, like the number that it stands for, must fit the dtype."""
    if not (x._weak and x._dtype is int64 and dtype is not int64 and dtype.kind in "iu"):
        return cast(x, dtype, weak)
    if x.is_traced:
        return _narrow_in_trace(x, dtype, weak)
    values, limits = bounding_values(x), np.iinfo(dtype)
    outside = values[(values < limits.min) | (values > limits.max)]
    if outside.size:
        raise OverflowError(f"{outside[0]} does not fit in {dtype}")
    return cast(x, dtype, weak)


def _narrow_in_trace(x: Tensor, dtype: DType, weak: bool) -> Tensor:
    """A value that does not fit becomes an index that is out of range, and so fails the run.

    These are stock ops, which plug-ins and exports keep. A loop over scalars stays in registers
    only if the table is too large for them.
    """
    if dtype is uint8:
        table = _from_array(np.arange(256, dtype=uint8), weak)
        return apply(lib.UG_GatherV2, weak, table._handle, x._handle, 0, 0)
    first = _scalar(0, int64, False)
    # A negative value would survive the way to uint64 and back.
    held = apply(lib.UG_Maximum, weak, x._handle, first._handle) if dtype is uint64 else x
    narrow, size = cast(held, dtype, weak), min(256, np.iinfo(dtype).max + 1)
    restored, table = cast(narrow, int64, False), _from_array(np.zeros(size, dtype), weak)
    fits = apply(lib.UG_Equal, False, restored._handle, x._handle)
    index = apply(lib.UG_SelectV2, False, fits._handle, first._handle, x._handle)
    zero = apply(lib.UG_GatherV2, weak, table._handle, index._handle, 0, 0)
    return apply(lib.UG_AddV2, weak, narrow._handle, zero._handle)


def type_of(value: Tensor | complex) -> Type:
    if isinstance(value, Tensor):
        return value._dtype, value._weak
    if isinstance(value, bool):
        return bool_, False
    if isinstance(value, complex):
        return complex128, True
    return (int64 if isinstance(value, int) else float64), True


def together(values: Iterable[ArrayLike]) -> list[Any]:
    """Numbers as they are, and the rest as tensors: not widened beside a tensor of their dtype."""
    given = list(values)
    chosen = {v._dtype for v in given if type(v) is Tensor}

    def converted(value: ArrayLike) -> ArrayLike:
        if isinstance(value, _NUMBERS):
            return value
        if isinstance(value, np.ndarray | np.generic):
            return asarray(value, widen=stored(value.dtype) not in chosen)
        return operand(value)

    return list(map(converted, given))


def unify_all(values: Iterable[ArrayLike]) -> tuple[list[Tensor], bool]:
    """The values as tensors of one dtype, and whether that is weak."""
    items = together(values)
    if not items:
        return [], False
    dtype, weak = promote(map(type_of, items))
    return [
        convert(item, dtype, weak) if isinstance(item, Tensor) else _from_number(item, dtype, weak)
        for item in items
    ], weak


def unify(x: ArrayLike, y: ArrayLike) -> tuple[Tensor, Tensor, bool]:
    """The same for two values, with short cuts for the common pairs."""
    if type(x) is Tensor:
        if type(y) is Tensor:
            if x._dtype is y._dtype:
                return x, y, x._weak and y._weak
        elif isinstance(y, _REALS) and x._dtype.kind == "f":
            return x, _scalar(y, x._dtype, x._weak), x._weak
        elif type(y) is int and x._dtype.kind == "i":
            return x, _from_number(y, x._dtype, x._weak), x._weak
    elif type(y) is Tensor and isinstance(x, _REALS) and y._dtype.kind == "f":
        return _scalar(x, y._dtype, y._weak), y, y._weak
    (x, y), weak = unify_all((x, y))
    return x, y, weak
