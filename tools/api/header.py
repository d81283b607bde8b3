"""Reads the public C headers, for the tools that are made from them.

pycparser reads the code. Whatever the ABI does not allow itself is refused, so that no declaration
can escape the bindings, the reference, the baseline or the test of misuse.
"""

import functools
import graphlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pycparser import CParser, c_ast, c_generator

ROOT = Path(__file__).resolve().parents[2]
INCLUDE = ROOT / "c_api" / "include" / "unigrad"
MPI_INCLUDE = ROOT / "extensions" / "mpi" / "include" / "unigrad"


@dataclass(frozen=True)
class Variable:
    """A parameter or a field. The type of a function pointer reads `void (*)(void*)`."""

    type: str
    name: str
    callback: "Function | None" = None


@dataclass(frozen=True)
class Function:
    name: str
    result: str
    parameters: tuple[Variable, ...]


@dataclass(frozen=True)
class Typedef(Variable):
    """The type of an opaque handle is `struct NAME`."""


@dataclass(frozen=True)
class Struct:
    name: str
    fields: tuple[Variable, ...]


@dataclass(frozen=True)
class Constant:
    name: str
    value: int


Declaration = Function | Typedef | Struct | Constant


@dataclass
class Passage:
    """A comment, and the code that follows it up to the next comment or blank line."""

    comment: str = ""
    code: list[str] = field(default_factory=list)
    declarations: list[Declaration] = field(default_factory=list)


@dataclass
class Header:
    name: str
    passages: list[Passage]

    @property
    def declarations(self) -> list[Declaration]:
        return [item for passage in self.passages for item in passage.declarations]


_COMMENT = r"/\*.*?\*/"
_IGNORED = r"#ifdef __cplusplus\n.*?#endif|#(?:if|endif|include)[^\n]*|#define \w+\n"
_PIECE = re.compile(
    rf"(?P<blank>\n\s*\n)|\s|{_IGNORED}|/\* clang-format \w+ \*/|(?P<comment>{_COMMENT})"
    rf"|(?P<code>#define[^\n]*|\w[^;{{]*(?:\{{(?:{_COMMENT}|[^}}])*\}}[^;]*)?;)|(?P<other>.+?$)",
    re.DOTALL | re.MULTILINE,
)
_STANDARD_TYPES = ["size_t", *(f"{u}int{n}_t" for u in ("", "u") for n in (8, 16, 32, 64))]
_spell = c_generator.CGenerator().visit


def _type(node: Any) -> str:
    if isinstance(node, c_ast.PtrDecl):
        return " ".join([_type(node.type) + "*", *node.quals])
    if isinstance(node, c_ast.TypeDecl) and not isinstance(node.type, c_ast.Union | c_ast.Enum):
        return " ".join([*node.quals, _spell(node.type)])
    raise ValueError(f"{node.coord}: the ABI has no such type")


def _function(name: str, node: Any) -> Function:
    parameters = map(_variable, node.args.params)
    return Function(name, _type(node.type), tuple(p for p in parameters if p.type != "void"))


def _variable(node: Any) -> Variable:
    if isinstance(node, c_ast.EllipsisParam):
        raise ValueError(f"{node.coord}: the ABI has no varargs")
    if not isinstance(node.type.type, c_ast.FuncDecl):
        return Variable(_type(node.type), node.name or "")
    callback = _function("", node.type.type)
    types = ", ".join(parameter.type for parameter in callback.parameters)
    return Variable(f"{callback.result} (*)({types})", node.name, callback)


def _declarations(node: Any) -> list[Declaration]:
    inner = node.type.type if isinstance(node.type, c_ast.TypeDecl) else node.type
    if isinstance(inner, c_ast.Enum) and node.name is None:
        return [Constant(e.name, int(_spell(e.value), 0)) for e in inner.values.enumerators]
    if isinstance(inner, c_ast.Struct) and inner.decls:
        return [Struct(inner.name, tuple(map(_variable, inner.decls)))]
    if isinstance(node, c_ast.Typedef):
        return [Typedef(**vars(_variable(node)))]
    if isinstance(inner, c_ast.FuncDecl):
        return [_function(node.name, inner)]
    if isinstance(inner, c_ast.Struct) and node.name is None:  # Another project's type.
        return []
    raise ValueError(f"{node.coord}: the ABI has no such declaration")


def _passages(name: str, source: str) -> list[Passage]:
    """Pairs comments with their code, since a C parser drops them."""
    passages = [Passage()]
    for piece in _PIECE.finditer(source):
        if piece["other"]:
            raise ValueError(f"{name}: cannot read '{piece['other']}'")
        if piece["code"]:
            passages[-1].code.append(piece["code"])
        elif piece["comment"]:
            passages.append(Passage(re.sub(r"(?m)^ ?\* ?", "", piece["comment"][2:-2]).strip()))
        elif piece["blank"]:
            passages.append(Passage())
    return [passage for passage in passages if passage.comment or passage.code]


def without_directives(headers: Iterable[Header]) -> str:
    """Their declarations, for a parser that has no preprocessor."""
    pieces = (code for source in headers for passage in source.passages for code in passage.code)
    text = "\n".join(code for code in pieces if not code.startswith("#"))
    return re.sub(_COMMENT, "", text, flags=re.DOTALL)


def parse(sources: dict[str, str]) -> list[Header]:
    """The headers, each after those that it includes."""
    needs = {name: re.findall(r'#include "unigrad/(.+)"', text) for name, text in sources.items()}
    order = graphlib.TopologicalSorter(needs).static_order()
    headers = [Header(name, _passages(name, sources[name])) for name in order]
    standard = f"typedef int {', '.join(_STANDARD_TYPES)};\n"
    nodes = CParser().parse(standard + without_directives(headers)).ext[len(_STANDARD_TYPES) :]
    for passage in (passage for source in headers for passage in source.passages):
        for code in passage.code:
            if code.startswith("#"):
                _, name, value = code.split()
                passage.declarations.append(Constant(name, int(value, 0)))
            else:
                passage.declarations += _declarations(nodes.pop(0))
    if nodes:
        raise ValueError("a declaration may declare only one name")
    return headers


@functools.cache
def read(folder: Path = INCLUDE) -> list[Header]:
    """The headers of a folder, which may include those of the library."""
    paths = sorted({*INCLUDE.glob("*.h"), *folder.glob("*.h")})
    headers = parse({path.name: path.read_text() for path in paths})
    return [source for source in headers if (folder / source.name).exists()]
