"""Loads libunigrad through cffi, with declarations that come from its own headers.

A wheel has the library and the declarations inside the package. A checkout reads its headers, and
uses the release build's library unless UNIGRAD_LIBRARY names another.
"""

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

# A pointer to an object of the library. One that Python owns is wrapped by `ffi.gc`, whose
# finaliser runs no Python code: it cannot swallow a KeyboardInterrupt, or fail at exit.
Handle = Any
NULL: Handle = ffi.NULL
