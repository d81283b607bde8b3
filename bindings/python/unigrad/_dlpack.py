"""Sharing elements with other libraries through DLPack.

A capsule that nobody consumes needs a destructor that is not Python code, so NumPy stands between
the library and other consumers, and makes those capsules.
"""

import ctypes
from typing import Any

import numpy as np

from unigrad._library import ffi, keep_forever, lib, python_api
from unigrad._operands import apply
from unigrad._status import call
from unigrad._tensor import Tensor, readable

CPU = (1, 0)
_VERSION = (1, 0)


_FRESH, _USED = b"dltensor_versioned", b"used_dltensor_versioned"
keep_forever((_FRESH, _USED))  # A capsule points at its name, and may outlive this module.
_NAMED = (ctypes.py_object, ctypes.c_char_p)
_pointer_in = python_api("PyCapsule_GetPointer", ctypes.c_void_p, *_NAMED)
_rename = python_api("PyCapsule_SetName", ctypes.c_int, *_NAMED)
_new_capsule = python_api(
    "PyCapsule_New", ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p
)


class _Producer:
    """Hands NumPy a capsule that has been made already."""

    def __init__(self, capsule: object) -> None:
        self._capsule = capsule

    def __dlpack__(self, **_: Any) -> Any:
        return self._capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return CPU


def to_capsule(
    x: Tensor, max_version: tuple[int, int] | None = None, copy: bool | None = None, **options: Any
) -> Any:
    managed = call(lib.UG_TensorToDLPack, readable(x))
    array: Any = np.from_dlpack(
        _Producer(_new_capsule(int(ffi.cast("uintptr_t", managed)), _FRESH, None))
    )
    # Before version 1 a consumer cannot be told that the elements are read-only, so it gets a copy.
    if copy is None and (max_version is None or max_version < _VERSION):
        copy = True
    return array.__dlpack__(max_version=max_version, copy=copy, **options)


def from_dlpack(x: Any, /, *, copy: bool | None = None) -> Tensor:
    """A tensor over the memory of an array of NumPy, PyTorch or another library on the CPU.

    The caller must not change the elements while the tensor, or anything that is computed from it,
    is alive. They are copied with `copy=True`, and if they are not dense and row-major, which
    `copy=False` refuses.
    """
    if not hasattr(x, "__dlpack__"):
        raise TypeError(f"from_dlpack: {type(x).__name__} has no __dlpack__ method")
    array: Any = np.from_dlpack(x)  # NumPy takes capsules of every version, and gives the newest.
    if copy is False and not (array.flags.c_contiguous and array.flags.aligned):
        raise BufferError("from_dlpack: elements that are not dense and row-major must be copied")
    capsule = array.__dlpack__(max_version=_VERSION, copy=bool(copy))
    managed = ffi.cast("struct DLManagedTensorVersioned*", _pointer_in(capsule, _FRESH))
    _rename(capsule, _USED)
    return apply(lib.UG_TensorFromDLPack, False, managed)
