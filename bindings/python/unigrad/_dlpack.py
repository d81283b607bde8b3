"""Sharing elements with other libraries through DLPack.

A capsule that nobody consumes needs a destructor that is not Python code, so NumPy makes those
that go to other consumers.
"""

import ctypes
from typing import Any

import numpy as np

from unigrad import raw_ops
from unigrad._library import ffi, keep_forever, lib, python_api
from unigrad._operands import apply
from unigrad._tensor import Tensor, constant, elements

_VERSION = (1, 0)


_FRESH, _USED = b"dltensor_versioned", b"used_dltensor_versioned"
keep_forever((_FRESH, _USED))  # A capsule points at its name, and may outlive this module.
_NAMED = (ctypes.py_object, ctypes.c_char_p)
_pointer_in = python_api("PyCapsule_GetPointer", ctypes.c_void_p, *_NAMED)
_rename = python_api("PyCapsule_SetName", ctypes.c_int, *_NAMED)


def to_capsule(x: Tensor, copy: bool | None = None, **options: Any) -> Any:
    """A consumer may ignore that elements are read-only, so only `copy=False` shares them."""
    array: Any = elements(constant(x, "DLPack"))
    return array.__dlpack__(copy=True if copy is None else copy, **options)


def from_dlpack(x: Any, /, *, copy: bool | None = None) -> Tensor:
    """A tensor over the memory of an array of NumPy, PyTorch or another library on the CPU.

    The caller must not change the elements while the tensor, or anything that is computed from it,
    is alive. They are copied with `copy=True`, and if they are not dense and row-major, which
    `copy=False` refuses.
    """
    if isinstance(x, Tensor) and not copy:
        return raw_ops.Identity(x)
    if not hasattr(x, "__dlpack__"):
        raise TypeError(f"from_dlpack: {type(x).__name__} has no __dlpack__ method")
    array: Any = np.from_dlpack(x)  # NumPy takes capsules of every version, and gives the newest.
    if copy is False and not (array.flags.c_contiguous and array.flags.aligned):
        raise BufferError("from_dlpack: elements that are not dense and row-major must be copied")
    capsule = array.__dlpack__(max_version=_VERSION, copy=bool(copy))
    managed = ffi.cast("struct DLManagedTensorVersioned*", _pointer_in(capsule, _FRESH))
    _rename(capsule, _USED)
    return apply(lib.UG_TensorFromDLPack, False, managed)
