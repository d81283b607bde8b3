"""Sharing elements with other libraries through DLPack.

A capsule that nobody consumes needs a destructor that is not Python code, so NumPy makes those
that go to other consumers. It lacks bfloat16, which passes through it labelled as uint16.
"""

import ctypes
from typing import Any

import numpy as np

from unigrad import raw_ops
from unigrad._dtypes import WIDENED, bfloat16
from unigrad._library import ffi, keep_forever, lib, python_api
from unigrad._operands import apply, asarray, cast
from unigrad._tensor import Tensor, constant, in_memory

_VERSION = (1, 0)


_FRESH, _USED = b"dltensor_versioned", b"used_dltensor_versioned"
keep_forever((_FRESH, _USED))  # A capsule points at its name, and may outlive this module.
_NAMED = (ctypes.py_object, ctypes.c_char_p)
_pointer_in = python_api("PyCapsule_GetPointer", ctypes.c_void_p, *_NAMED)
_rename = python_api("PyCapsule_SetName", ctypes.c_int, *_NAMED)
_is_named = python_api("PyCapsule_IsValid", ctypes.c_int, *_NAMED)
# The type code and the width in bits, and where they are behind a capsule of each name.
_UINT16, _BFLOAT16 = bytes([1, 16]), bytes([4, 16])
_TYPE_OFFSETS = {b"dltensor": 20, _FRESH: 52}


def _relabel(capsule: Any, old: bytes, new: bytes) -> bool:
    """Whether the capsule had the type `old`, and so now has `new`."""
    for name, offset in _TYPE_OFFSETS.items():
        if _is_named(capsule, name):
            address = _pointer_in(capsule, name) + offset
            if ctypes.string_at(address, len(old)) == old:
                ctypes.memmove(address, new, len(new))
                return True
    return False


class _ForNumpy:
    """Another library's array, in a dtype that NumPy takes."""

    def __init__(self, producer: Any) -> None:
        self._producer, self.was_bfloat16 = producer, False

    def __dlpack__(self, **options: Any) -> Any:
        capsule = self._producer.__dlpack__(**options)
        self.was_bfloat16 = _relabel(capsule, _BFLOAT16, _UINT16)
        return capsule


def to_capsule(x: Tensor, copy: bool | None = None, **options: Any) -> Any:
    """A consumer may ignore that elements are read-only, so only `copy=False` shares them."""
    array: Any = in_memory(constant(x, "DLPack"))
    capsule = array.__dlpack__(copy=True if copy is None else copy, **options)
    if x.dtype is bfloat16:
        _relabel(capsule, _UINT16, _BFLOAT16)
    return capsule


def from_dlpack(x: Any, /, *, copy: bool | None = None, widen: bool = True) -> Tensor:
    """A tensor over the memory of an array of NumPy, PyTorch or another library on the CPU.

    The caller must not change the elements while the tensor, or anything that is computed from it,
    is alive. They are copied with `copy=True`, and if they are not dense and row-major, which
    `copy=False` refuses. So is a dtype that `asarray` would widen, unless `widen` is false.
    """
    if isinstance(x, Tensor) and not copy:
        return raw_ops.Identity(x)
    if not hasattr(x, "__dlpack__"):
        raise TypeError(f"from_dlpack: {type(x).__name__} has no __dlpack__ method")
    source = _ForNumpy(x)
    array: Any = np.from_dlpack(source)  # It takes capsules of every version, and gives the newest.
    if copy is False and not (array.flags.c_contiguous and array.flags.aligned):
        raise BufferError("from_dlpack: elements that are not dense and row-major must be copied")
    capsule = array.__dlpack__(max_version=_VERSION, copy=bool(copy))
    if source.was_bfloat16:
        _relabel(capsule, _UINT16, _BFLOAT16)
    managed = ffi.cast("struct DLManagedTensorVersioned*", _pointer_in(capsule, _FRESH))
    _rename(capsule, _USED)
    shared = apply(lib.UG_TensorFromDLPack, False, managed)
    wide = WIDENED[shared.dtype] if widen and not isinstance(x, Tensor) else shared.dtype
    if wide is shared.dtype:
        return shared
    if copy is False:
        raise BufferError(
            f"from_dlpack: {shared.dtype} must be copied to be widened; pass widen=False"
        )
    return cast(shared, wide, False) if source.was_bfloat16 else asarray(array)
