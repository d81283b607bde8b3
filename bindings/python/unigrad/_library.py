"""Loads libunigrad, and declares its functions to cffi by reading its own headers.

A wheel has both inside the package. In a checkout they are the source tree's headers and the
release build's library, unless UNIGRAD_LIBRARY names another.
"""

import os
import re
from pathlib import Path
from typing import Any

import cffi

_PACKAGE = Path(__file__).resolve().parent
_NOT_DECLARATIONS = re.compile(
    r"/\*.*?\*/|^#ifdef __cplusplus$.*?^#endif$|^#[^\n]*", re.DOTALL | re.MULTILINE
)


def _locate() -> tuple[Path, Path]:
    """The folder of headers, and the library."""
    if (_PACKAGE / "include").is_dir():
        return _PACKAGE / "include", _PACKAGE / "lib" / "libunigrad.so"
    checkout = _PACKAGE.parents[2]
    built = checkout / "build" / "release" / "lib" / "libunigrad.so"
    return checkout / "c_api" / "include", Path(os.environ.get("UNIGRAD_LIBRARY", built))


def _declarations(header: str, seen: set[str]) -> str:
    """Those of a header and of the headers that it includes, without what cffi cannot parse."""
    if header in seen:
        return ""
    seen.add(header)
    text = (_INCLUDE / header).read_text(encoding="utf-8")
    included = re.findall(r'^#include "(.+)"', text, re.MULTILINE)
    return "".join(_declarations(name, seen) for name in included) + _NOT_DECLARATIONS.sub("", text)


def get_include() -> str:
    """The folder that holds `unigrad/unigrad.h`, for compiling a plug-in."""
    return str(_INCLUDE)


def get_library() -> str:
    """The path of the shared library, for linking a plug-in."""
    return str(_LIBRARY)


_INCLUDE, _LIBRARY = _locate()
ffi: Any = cffi.FFI()
ffi.cdef(_declarations("unigrad/unigrad.h", set()))
try:
    lib: Any = ffi.dlopen(str(_LIBRARY))
except OSError as error:
    raise ImportError(f"unigrad cannot load {_LIBRARY}") from error

# A pointer to an object of the library. One that Python owns is wrapped by `ffi.gc`, whose
# finaliser runs no Python code: it cannot swallow a KeyboardInterrupt, or fail at exit.
Handle = Any
NULL: Handle = ffi.NULL
