"""Writes the files that follow from the public headers, or with --check fails if one is stale."""

import argparse
import io
import re
import sys

import cffi
import header
import reference
from header import Constant, Function, Struct, Typedef, Variable

NOTICE = "Generated from the public headers by `make generate`. Do not edit."
RUST_START = f"""//! The C API. Its headers document it.

// {NOTICE}

#![allow(missing_docs, non_camel_case_types, non_snake_case)]

use std::ffi::{{c_char, c_void}};
use std::marker::{{PhantomData, PhantomPinned}};

"""
RUST_OPAQUE = "_opaque: [u8; 0], _marker: PhantomData<(*mut u8, PhantomPinned)>"
RUST_TYPES = {"void": "c_void", "char": "c_char", "size_t": "usize", "double": "f64"}


def python() -> str:
    builder = cffi.FFI()
    builder.cdef(header.without_directives(header.read()))
    builder.set_source("unigrad._ffi", None, compiler_verbose=False)
    source = io.StringIO()
    builder.emit_python_code(source)
    return f"# {NOTICE}\n# fmt: off\n# ruff: noqa\n{source.getvalue()}"


def rust_type(item: Variable) -> str:
    if item.callback:
        return f'Option<unsafe extern "C" fn{rust_signature(item.callback)}>'
    base, *levels = item.type.split("*")
    name = re.sub(r"(u?)int(\d+)_t", lambda m: (m[1] or "i") + m[2], base.split()[-1])
    pointers = ["*const " if "const" in pointee else "*mut " for pointee in [base, *levels][:-1]]
    return "".join(reversed(pointers)) + RUST_TYPES.get(name, name)


def rust_variable(item: Variable) -> str:
    name = {"": "_", "self": "this"}.get(item.name, "r#" + item.name)
    return f"{name}: {rust_type(item)}"


def rust_signature(function: Function) -> str:
    result = "" if function.result == "void" else " -> " + rust_type(Variable(function.result, ""))
    return f"({', '.join(map(rust_variable, function.parameters))}){result}"


def rust() -> str:
    lines = []
    structs: dict[str, str] = {}
    for item in (item for source in header.read() for item in source.declarations):
        if isinstance(item, Function):
            lines.append(f'unsafe extern "C" {{ pub fn {item.name}{rust_signature(item)}; }}')
            # Another project's type, which no header defines.
            structs |= dict.fromkeys(re.findall(r"^struct (\w+)", item.result), RUST_OPAQUE)
        elif isinstance(item, Constant):
            lines.append(f"pub const {item.name}: i32 = {item.value};")
        elif isinstance(item, Struct):
            structs[item.name] = ", ".join("pub " + rust_variable(field) for field in item.fields)
        elif isinstance(item, Typedef) and item.type == f"struct {item.name}":
            structs.setdefault(item.name, RUST_OPAQUE)
        else:
            lines.append(f"pub type {item.name} = {rust_type(item)};")
    lines += (f"#[repr(C)] pub struct {name} {{ {fields} }}" for name, fields in structs.items())
    return RUST_START + "\n".join(lines) + "\n"


FILES = {
    "bindings/python/unigrad/_ffi.py": python,
    "bindings/rust/src/sys.rs": rust,
    "docs/api.md": reference.page,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    check = parser.parse_args().check
    for name, make in FILES.items():
        path, text = header.ROOT / name, make()
        if path.read_text() == text:
            continue
        if check:
            sys.exit(f"{name} is out of date: run `make generate`")
        path.write_text(text)
