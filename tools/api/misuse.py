"""Writes the table of all public functions that tests/c_api/misuse calls in every wrong way.

Usage: misuse.py OUTPUT.cc [--mpi]

A parameter or result of a type that is not known here or in samples.py is an error, so a new
function is either covered or fails the build.
"""

import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

import header
import samples

T = TypeVar("T")

ROLE_BY_TYPE = {
    "UG_Context*": "kContext",
    "UG_Tensor*": "kTensor",
    "UG_Tensor* const*": "kTensors",
    "UG_Tensor**": "kOutputs",
    "UG_Buffer**": "kOutput",
    "int64_t**": "kOutput",
    "int32_t**": "kOutput",
    "char*": "kString",
    "char* const*": "kStrings",
    "int64_t*": "kIntegers",
    "uint32_t": "kFlags",
    "int64_t": "kNumber",
    "size_t": "kNumber",
    "double": "kReal",
}
# For an int32_t. One that none of these fits is a truth value.
ROLE_BY_NAME = {
    r"num_\w+|count|capacity|state_size": "kCount",
    r"rank|\w*index|axis|input|output|choice|order|root": "kIndex",
}


def lookup(table: Mapping[str, T], key: str) -> T | None:
    return next((value for pattern, value in table.items() if re.fullmatch(pattern, key)), None)


def bare(c_type: str) -> str:
    return c_type.removeprefix("const ")


def field(c_type: str, enums: set[str]) -> str:
    """The field of a Value that holds the type."""
    if c_type == "double":
        return "real"
    return "integer" if c_type in enums or re.fullmatch(r"\w+_t", c_type) else "pointer"


class Table:
    def __init__(self, headers: list[header.Header]) -> None:
        items = [item for source in headers for item in source.declarations]
        self.header_names = [source.name for source in headers]
        self.functions = [item for item in items if isinstance(item, header.Function)]
        self.enums = {
            i.name for i in items if isinstance(i, header.Typedef) and i.type == "int32_t"
        }
        self.comments = {
            item.name: " ".join(passage.comment.split())
            for source in headers
            for passage in source.passages
            for item in passage.declarations
        }
        named = {f"UG_{name}" for pattern in samples.BY_FUNCTION for name in pattern.split("|")}
        wrappers = {i.name for h in headers if h.name == "ops.h" for i in h.declarations}
        self.may_refuse = wrappers - named
        self.definitions: dict[str, str] = {}

    def define(self, parameters: str, result: str, body: str) -> str:
        """The name of a C++ function. Equal ones are shared, so the file builds quickly."""
        text = f"{result} @({parameters}) {{ {body} }}"
        return self.definitions.setdefault(text, f"F{len(self.definitions)}")

    def role(self, name: str, parameter: header.Variable) -> str:
        c_type = bare(parameter.type)
        if c_type == "UG_Status*" and not re.fullmatch(samples.ABOUT_STATUS, name):
            return "kStatus"
        if re.fullmatch(samples.ANY_NUMBER, f"{name}.{parameter.name}"):
            return "kNumber"
        if c_type in self.enums:
            return "kEnum"
        if re.fullmatch(samples.INDICES, f"{name}.{parameter.name}"):
            return "kIndex"
        if c_type == "int32_t":
            return lookup(ROLE_BY_NAME, parameter.name) or "kNumber"
        return ROLE_BY_TYPE.get(c_type, "kPointer")

    def sample(
        self, name: str, parameter: header.Variable, role: str, length: int
    ) -> samples.Sample:
        for pattern, own in samples.BY_FUNCTION.items():
            if re.fullmatch(pattern, name) and parameter.name in own:
                return own[parameter.name]
        if role in ("kOutputs", "kOutput"):
            return "w.Outputs()"
        if (declared := f"{bare(parameter.type)} {parameter.name}") in samples.BY_NAME:
            return samples.BY_NAME[declared]
        if role == "kCount" or parameter.name == "rank":
            return length
        if bare(parameter.type) not in samples.BY_TYPE:
            raise ValueError(f"UG_{name}: add a sample for {parameter} to tools/api/samples.py")
        return samples.BY_TYPE[bare(parameter.type)]

    def maker(self, parameter: header.Variable, sample: samples.Sample) -> str:
        if isinstance(sample, list):
            element = re.sub(r"( const)?\*$", "", parameter.type)
            sample = f"w.Array<{element}>({{{', '.join(map(str, sample))}}})"
        return self.define("[[maybe_unused]] World& w", "Value", f"return Value::Of({sample});")

    def length_of(self, function: header.Function, roles: list[str], position: int) -> str:
        """Where the length of an output array comes from."""
        if fixed := re.search(r"`outputs` gets (\d+) tensors", self.comments[function.name]):
            return f".length = {fixed[1]}"
        names = [parameter.name for parameter in function.parameters]
        if stated := lookup(samples.COUNTED_BY, f"{function.name[3:]}.{names[position]}"):
            return f".counted_by = {names.index(stated)}"
        nearest = next(i for i in range(position + 1, -1, -1) if roles[i] == "kCount")
        return f".counted_by = {nearest}"

    def parameters(self, function: header.Function) -> list[str]:
        name = function.name.removeprefix("UG_")
        roles = [self.role(name, parameter) for parameter in function.parameters]
        rows = []
        length = 1
        for position, (parameter, role) in enumerate(zip(function.parameters, roles, strict=True)):
            key = f"{name}.{parameter.name}"
            sample = self.sample(name, parameter, role, length)
            after_array = isinstance(sample, list)
            length = len(sample) if isinstance(sample, list) else 1
            fields = [f'.name = "{parameter.name}"', f".role = Role::{role}"]
            fields.append(f".sample = {self.maker(parameter, sample)}")
            for flag, pattern in [
                ("nullable", samples.NULLABLE),
                ("nullable_elements", samples.NULLABLE_ELEMENTS),
                ("may_be_unknown", samples.MAY_BE_UNKNOWN),
                ("unbounded", samples.UNBOUNDED),
            ]:
                fields += [f".{flag} = true"] if re.fullmatch(pattern, key) else []
            fields += [".is_array = true"] if after_array or role == "kOutputs" else []
            if f"UG_Delete{bare(parameter.type)[3:-1]}" in self.comments:
                fields.append(".is_deletable = true")
            if role == "kContext" and (need := lookup(samples.CONTEXT_NEEDS, key)):
                fields.append(f".need = Need::{need}")
            if role == "kOutputs":
                fields.append(self.length_of(function, roles, position))
            if role in ("kOutputs", "kOutput"):
                fields.append(f".dispose = {self.disposer(parameter.type[:-1])}")
            rows.append("{" + ", ".join(fields) + "}")
        return rows

    def neutral(self, function: header.Function) -> str:
        if stated := lookup(samples.NEUTRAL, function.name[3:]):
            return stated
        if function.result in ("size_t", "uint32_t", "UG_DataType", "UG_AttrKind"):
            return "0"
        return {"real": "NAN", "integer": "-1", "pointer": "nullptr"}[
            field(function.result, self.enums)
        ]

    def disposer(self, result: str) -> str:
        """What ends the caller's ownership of a result of that type."""
        if not result.endswith("*") or result.startswith("const "):
            return "nullptr"
        if result == "struct DLManagedTensorVersioned*":
            return "World::DeleteDLPack"
        deleter = "UG_ReleaseTensor" if result == "UG_Tensor*" else f"UG_Delete{result[3:-1]}"
        return self.define("void* p", "void", f"{deleter}(static_cast<{result}>(p));")

    def row(self, function: header.Function) -> str:
        arguments = ", ".join(
            f"As<{parameter.type}>(a[{i}])" for i, parameter in enumerate(function.parameters)
        )
        call = f"{function.name}({arguments})"
        void = function.result == "void"
        body = f"{call}; return {{}};" if void else f"return Value::Of({call});"
        returns = {"void": "kNothing", "UG_Code": "kCode", "const char*": "kText"}
        kind = "kValue" if function.name == "UG_GetCode" else returns.get(function.result, "kValue")
        borrowed = re.fullmatch(samples.BORROWED, function.name[3:])
        fields = [
            f'"{function.name}"',
            self.define("[[maybe_unused]] const Value* a", "Value", body),
            f"Returns::{kind}",
            f"Value::Of({self.neutral(function)})",
            "nullptr" if borrowed else self.disposer(function.result),
            *(
                "true" if re.fullmatch(pattern, function.name[3:]) else "false"
                for pattern in (samples.NEED_HANDLE_CHECKS, samples.KEEP_USER)
            ),
            "true" if function.name in self.may_refuse else "false",
            "{" + ",\n      ".join(self.parameters(function)) + "}",
        ]
        return "    {" + ", ".join(fields) + "},"

    def source(self) -> str:
        rows = [self.row(function) for function in self.functions]
        return "\n".join(
            [
                "// Generated from the public headers by tools/api/misuse.py.",
                '#include "tests/c_api/misuse/entry.h"',
                *(f'#include "unigrad/{name}"' for name in self.header_names),
                "namespace ug::test {",
                "namespace {",
                *(text.replace("@", name, 1) for text, name in self.definitions.items()),
                "const Entry kEntries[] = {",
                *rows,
                "};",
                "}  // namespace",
                "std::span<const Entry> Entries() { return kEntries; }",
                "}  // namespace ug::test\n",
            ]
        )


if __name__ == "__main__":
    folders = [header.INCLUDE, *([header.MPI_INCLUDE] if "--mpi" in sys.argv else [])]
    Path(sys.argv[1]).write_text(Table([h for f in folders for h in header.read(f)]).source())
