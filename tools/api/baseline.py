"""Compares the ABI with the committed baseline, to which a release may only add.

The ABI is a set of facts, one a line: symbols from the libraries, declarations from the headers,
and ops from the registry. Every line of the baseline must still be true.
"""

import argparse
import ctypes
import re
import struct
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import header

BASELINE = header.ROOT / "c_api" / "abi_baseline.txt"
TITLE = "# Every line stays true for as long as the major version does. See docs/compatibility.md."
C_TYPES: dict[str, Any] = {
    "void": None,
    "const char*": ctypes.c_char_p,
    "int64_t": ctypes.c_int64,
    "double": ctypes.c_double,
}


def declared(source: header.Header) -> Iterator[str]:
    for item in source.declarations:
        if isinstance(item, header.Function):
            # The bindings name their keyword arguments after the parameters of the wrappers.
            named = source.name == "ops.h"
            parameters = (f"{p.type} {p.name}" if named else p.type for p in item.parameters)
            yield f"function {item.name}({', '.join(parameters)}) -> {item.result}"
        elif isinstance(item, header.Typedef):
            yield f"type {item.name} = {item.type}"
        elif isinstance(item, header.Struct):
            # Types and order fix the offsets. A table starts with its size, so it may grow.
            for position, field in enumerate(item.fields):
                yield f"field {item.name} {position:02} {field.name}: {field.type}"
        elif item.name != "UG_VERSION_NUMBER":
            yield f"constant {item.name} = {item.value}"


def exported(library: Path) -> Iterator[str]:
    name = library.name.partition(".")[0]
    dynamic = subprocess.check_output(["readelf", "--dynamic", library], text=True)
    yield from (f"soname {name} {soname}" for soname in re.findall(r"soname: \[(.*)\]", dynamic))
    symbols = subprocess.check_output(["nm", "--dynamic", "--defined-only", library], text=True)
    for _, kind, symbol in map(str.split, symbols.splitlines()):
        if kind != "A":  # Which is the name of a version.
            yield f"symbol {name} {symbol.replace('@@', '@')}"


class Registry:
    """The ops of a library, as its public API tells them."""

    def __init__(self, library: Path, headers: list[header.Header]) -> None:
        self.library = ctypes.CDLL(str(library))
        items = [item for source in headers for item in source.declarations]
        self.constants = {i.name: i.value for i in items if isinstance(i, header.Constant)}
        self.functions = {i.name: i for i in items if isinstance(i, header.Function)}
        self.dtypes = {d: n for d in range(256) if (n := self.call("DataTypeName", d)) != "invalid"}

    def call(self, name: str, *arguments: Any) -> Any:
        def c_type(text: str) -> Any:
            return C_TYPES.get(text, ctypes.c_void_p if "*" in text else ctypes.c_int32)

        declaration = self.functions["UG_" + name]
        function = self.library[declaration.name]
        function.restype = c_type(declaration.result)
        function.argtypes = [c_type(parameter.type) for parameter in declaration.parameters]
        result = function(*(a.encode() if isinstance(a, str) else a for a in arguments))
        return result.decode() if isinstance(result, bytes) else result

    def default(self, op: int, name: str, kind: str) -> str:
        if kind == "int_list":
            values = ctypes.POINTER(ctypes.c_int64)()
            return str(values[: self.call("GetAttrIntList", op, name, ctypes.byref(values), None)])
        if kind in ("tensor", "function"):
            return "none"
        value = self.call("GetAttr" + kind.title(), op, name, None)
        if kind == "float":  # The shortest text that gives this float32.
            texts = (f"{value:.{digits}g}" for digits in range(1, 10))
            return next(t for t in texts if struct.pack("f", float(t)) == struct.pack("f", value))
        return self.dtypes.get(value, "none") if kind == "type" else repr(value)

    def names(self, info: int, side: str) -> list[str]:
        return [
            self.call(f"OpInfo{side}Name", info, i)
            + ("[]" if self.call(f"OpInfo{side}IsList", info, i) else "")
            for i in range(self.call(f"OpInfoNum{side}s", info))
        ]

    def facts_of(self, info: int) -> Iterator[str]:
        name = self.call("OpInfoName", info)
        flags = self.call("OpInfoFlags", info)
        inputs = self.names(info, "Input")
        op = self.call("NewOp", name, None)
        kinds = {v: k[8:].lower() for k, v in self.constants.items() if k.startswith("UG_ATTR_")}
        for i in range(self.call("OpInfoNumAttrs", info)):
            attr = self.call("OpInfoAttrName", info, i)
            kind = kinds[self.call("OpInfoAttrKind", info, i)]
            required = self.call("OpInfoAttrIsRequired", info, i)
            default = "required" if required else "= " + self.default(op, attr, kind)
            yield f"op {name} attribute {attr}: {kind} {default}"
            for choice in range(self.call("OpInfoAttrNumChoices", info, i)):
                yield f"op {name} allows {attr}: {self.call('OpInfoAttrChoice', info, i, choice)}"
        self.call("DeleteOp", op)
        for i, input_name in enumerate(inputs):
            names = (
                n for d, n in self.dtypes.items() if self.call("OpInfoInputAccepts", info, i, d)
            )
            yield f"op {name} accepts {input_name}: {' '.join(names)}"
        if flags & self.constants["UG_OP_DIFFERENTIABLE"]:
            yield f"op {name} is differentiable"
        effect = "stateful" if flags & self.constants["UG_OP_STATEFUL"] else "pure"
        outputs = self.names(info, "Output")
        yield f"op {name} ({', '.join(inputs)}) -> ({', '.join(outputs)}) {effect}"

    def facts(self, first: int = 0) -> Iterator[str]:
        for index in range(first, self.call("NumOps")):
            yield from self.facts_of(self.call("GetOpInfo", index))

    def facts_of_plugin(self, library: Path) -> Iterator[str]:
        """Its ops go by the name of the library, then a dot, then their own."""
        first = self.call("NumOps")
        if code := self.call("LoadPlugin", str(library.resolve()), None):
            raise OSError(f"{library}: {self.call('CodeName', code)}")
        prefix = f"op {library.name.partition('.')[0]}."
        return (prefix + fact.removeprefix("op ") for fact in self.facts(first))


def _atoms(facts: Iterable[str]) -> set[str]:
    """Splits a line that lists dtypes, since an op may come to accept more."""
    atoms = set()
    for fact in facts:
        if listed := re.fullmatch(r"(op \S+ accepts \S+) (.*)", fact):
            atoms |= {f"{listed[1]} {dtype}" for dtype in listed[2].split()}
        else:
            atoms.add(fact)
    return atoms


def _names(facts: Iterable[str], pattern: str) -> set[str]:
    return {found[1] for fact in facts if (found := re.match(pattern, fact))}


def unbuilt(baseline: set[str], current: set[str]) -> set[str]:
    """The facts about optional libraries that `current` lacks altogether."""
    absent = _names(baseline, r"soname (\w+)") - _names(current, r"soname (\w+)")
    return {fact for fact in baseline if _names([fact], r"\w+ (\w+)") & absent}


def breaches(baseline: set[str], current: set[str]) -> list[str]:
    lost = _atoms(baseline - unbuilt(baseline, current)) - _atoms(current)
    faults = [f"removed or changed: {fact}" for fact in lost]
    old_ops = _names(baseline, r"op (\S+)")
    for fact in current - baseline:
        if _names([fact], r"op (\S+) attribute .* required$") & old_ops:
            faults.append(f"a new attribute needs a default: {fact}")
        for op, attr in re.findall(r"^op (\S+) allows (\w+):", fact):
            had = (f"op {op} attribute {attr}:", f"op {op} allows {attr}:")
            if [any(old.startswith(start) for old in baseline) for start in had] == [True, False]:
                faults.append(f"an attribute allowed any value: {fact}")
    return sorted(faults)


def mismatches(facts: set[str]) -> list[str]:
    """Where the headers and the libraries disagree."""
    functions, symbols = _names(facts, r"function (\w+)"), _names(facts, r"symbol \w+ (\w+)")
    symbols.discard("unigrad_plugin_init")  # What any plug-in exports.
    return sorted(
        [f"declared, but not exported: {name}" for name in functions - symbols]
        + [f"exported, but not declared: {name}" for name in symbols - functions]
        + [f"has no version: {name}" for name in _names(facts, r"symbol \w+ (\w+)$")]
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="libunigrad.so")
    parser.add_argument("mpi", type=Path, nargs="?", help="libunigrad_mpi.so, where it is built")
    parser.add_argument("--baseline", type=Path, default=BASELINE)
    parser.add_argument("--update", action="store_true", help="record the additions")
    arguments = parser.parse_args()

    headers = header.read()
    current = {fact for source in headers for fact in declared(source)}
    registry = Registry(arguments.library, headers)
    current |= {*exported(arguments.library), *registry.facts()}
    mpi = {fact for source in header.read(header.MPI_INCLUDE) for fact in declared(source)}
    if arguments.mpi:
        current |= {*mpi, *exported(arguments.mpi), *registry.facts_of_plugin(arguments.mpi)}
    faults = mismatches(current)
    current |= mpi

    path: Path = arguments.baseline
    is_new = arguments.update and not path.exists()
    baseline = set() if is_new else set(path.read_text().splitlines()) - {TITLE}
    faults += breaches(baseline, current)
    if faults:
        print("\n".join([*faults, "The ABI may only grow; see docs/compatibility.md."]))
        return 1
    if arguments.update:
        path.write_text("\n".join([TITLE, *sorted(current | unbuilt(baseline, current))]) + "\n")
    print(f"{len(baseline)} facts hold, and {len(current - baseline)} are new")
    return 0


if __name__ == "__main__":
    sys.exit(main())
