"""Turns the C headers into cffi's description of them, which takes a few tenths of a second.

Building a wheel runs this as a script, with the folder of headers and the file to write.
"""

import io
import re
import sys
from pathlib import Path

import cffi

_NOT_DECLARATIONS = re.compile(
    r"/\*.*?\*/|^#ifdef __cplusplus$.*?^#endif$|^#[^\n]*", re.DOTALL | re.MULTILINE
)


def _declarations(header: Path, seen: set[Path]) -> str:
    """Those of a header and of the headers that it includes, without what cffi cannot parse."""
    if header in seen:
        return ""
    seen.add(header)
    text = header.read_text(encoding="utf-8")
    names = re.findall(r'^#include "unigrad/(.+)"', text, re.MULTILINE)
    included = [_declarations(header.with_name(name), seen) for name in names]
    return "".join(included) + _NOT_DECLARATIONS.sub("", text)


def python_module(include: Path) -> str:
    """The source of a module that defines `ffi`."""
    builder = cffi.FFI()
    builder.cdef(_declarations(include / "unigrad" / "unigrad.h", set()))
    builder.set_source("unigrad._ffi", None, compiler_verbose=False)
    source = io.StringIO()
    builder.emit_python_code(source)
    return source.getvalue()


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(python_module(Path(sys.argv[1])), encoding="utf-8")
