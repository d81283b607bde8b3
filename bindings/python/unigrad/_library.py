"""Loads libunigrad through cffi, with declarations that come from its own headers.

A wheel has the library and the declarations inside the package. A checkout reads its headers, and
uses the release build's library unless UNIGRAD_LIBRARY names another.
"""

import ctypes
import importlib
import importlib.util
import os
import runpy
from pathlib import Path
from typing import Any


def _locate() -> tuple[Any, Path, Path]:
    """The declarations, the folder of headers, and the library."""
    if importlib.util.find_spec("unigrad._ffi"):
        module = importlib.import_module("unigrad._ffi")
        package = Path(str(module.__file__)).parent
        return module.ffi, package / "include", package / "lib" / "libunigrad.so"

    checkout = Path(__file__).resolve().parents[3]
    include, built = checkout / "c_api/include", checkout / "build/release/lib/libunigrad.so"
    reader = runpy.run_path(str(checkout / "bindings/python/declarations.py"))
    names: dict[str, Any] = {}
    exec(reader["python_module"](include), names)
    return names["ffi"], include, Path(os.environ.get("UNIGRAD_LIBRARY", built))


def get_include() -> str:
    """The folder that holds `unigrad/unigrad.h`, for compiling a plug-in."""
    return str(_INCLUDE)


def get_library() -> str:
    """The path of the shared library, for linking a plug-in."""
    return str(_LIBRARY)


ffi, _INCLUDE, _LIBRARY = _locate()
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
