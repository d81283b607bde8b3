"""Loads libunigrad through cffi.

A wheel has the library and its headers inside the package. A checkout uses the release build's
library, unless UNIGRAD_LIBRARY names another.
"""

import ctypes
import os
import sys
from pathlib import Path
from typing import Any

from unigrad import _ffi


def _locate() -> tuple[Path, Path]:
    """The folder of headers, and the library."""
    for package in map(Path, sys.modules["unigrad"].__path__):  # An editable install has two.
        if (package / "lib").is_dir():
            return package / "include", package / "lib" / "libunigrad.so"
    checkout = Path(__file__).resolve().parents[3]
    built = checkout / "build/release/lib/libunigrad.so"
    return checkout / "c_api/include", Path(os.environ.get("UNIGRAD_LIBRARY", built))


def get_include() -> str:
    """The folder that holds `unigrad/unigrad.h`, for compiling a plug-in."""
    return str(_INCLUDE)


def get_library() -> str:
    """The path of the shared library, for linking a plug-in."""
    return str(_LIBRARY)


ffi: Any = _ffi.ffi
_INCLUDE, _LIBRARY = _locate()
try:
    lib: Any = ffi.dlopen(str(_LIBRARY))
except OSError as error:
    raise ImportError(f"unigrad cannot load {_LIBRARY}") from error

Handle = Any  # A pointer to an object of the library.
NULL: Handle = ffi.NULL


def python_api(name: str, result: Any, *parameters: Any) -> Any:
    """With a prototype of its own, since every module shares those of `ctypes.pythonapi`."""
    return ctypes.PYFUNCTYPE(result, *parameters)((name, ctypes.pythonapi))


keep_forever = python_api("Py_IncRef", None, ctypes.py_object)
_untrack = python_api("PyObject_GC_UnTrack", None, ctypes.c_void_p)
_with_finaliser = ffi.gc


def own(handle: Handle, delete: Any) -> Handle:
    """The handle, to be deleted when the last reference to the result goes.

    The finaliser runs no Python code, so it cannot swallow a KeyboardInterrupt, or fail at exit. It
    is hidden from the cycle collector, which could run it before a `__del__` that uses the handle.
    """
    owner = _with_finaliser(handle, delete)
    try:
        _untrack(id(owner))
    except ctypes.ArgumentError as error:  # The only way that converting an address can fail.
        raise RecursionError(*error.args) from None
    return owner
