"""Reads the public C headers, for the tools that are made from them.

It knows only the plain C99 that the headers are written in, and refuses anything else, so that no
declaration can escape the reference, the baseline or the test of misuse.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INCLUDE = ROOT / "c_api" / "include" / "unigrad"
MPI_INCLUDE = ROOT / "extensions" / "mpi" / "include" / "unigrad"


@dataclass(frozen=True)
class Variable:
    """A parameter or a field. The type of a function pointer reads `void (*)(void*)`."""

    type: str
    name: str


@dataclass(frozen=True)
class Function:
    name: str
    result: str
    parameters: tuple[Variable, ...]


@dataclass(frozen=True)
class Typedef:
    """The type of an opaque handle is `struct NAME`."""

    name: str
    type: str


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
    rf"|(?P<code>#define[^\n]*|\w[^;{{]*(?:\{{(?:{_COMMENT}|[^}}])*\}}[^;]*)?;)",
    re.DOTALL,
)


def _split(text: str) -> list[str]:
    """Splits at the commas that are outside parentheses."""
    return [part.strip() for part in re.findall(r"(?:[^,(]|\([^()]*\))+", text)]


def _variable(text: str) -> Variable:
    if pointer := re.fullmatch(r"(.+?) ?\(\*(\w+)\)\((.*)\)", text):
        types = ", ".join(parameter.type for parameter in _parameters(pointer[3]))
        return Variable(f"{pointer[1]} (*)({types})", pointer[2])
    if named := re.fullmatch(r"([\w *]+?) (\w+)", text):
        return Variable(named[1], named[2])
    if re.fullmatch(r"[\w *]+\*|\w+", text):
        return Variable(text, "")
    raise ValueError(f"cannot read the parameter or field '{text}'")


def _parameters(text: str) -> tuple[Variable, ...]:
    return () if text == "void" else tuple(_variable(part) for part in _split(text))


def _constant(text: str) -> Constant:
    if found := re.fullmatch(r"(\w+)(?: =)? (-?\w+)", text):
        return Constant(found[1], int(found[2], 0))
    raise ValueError(f"the constant '{text}' needs an explicit number")


def _declarations(code: str) -> list[Declaration]:
    text = " ".join(re.sub(_COMMENT, "", code, flags=re.DOTALL).split()).removesuffix(";")
    text = text.replace("( ", "(")
    if text.startswith("#define "):
        return [_constant(text.removeprefix("#define "))]
    if re.fullmatch(r"struct \w+", text):  # Another project's type.
        return []
    if found := re.fullmatch(r"enum \{ (.*) \}", text):
        return [_constant(part) for part in _split(found[1])]
    if found := re.fullmatch(r"(?:typedef )?struct (\w+) \{ (.*); \} ?\w*", text):
        return [Struct(found[1], tuple(_variable(part) for part in found[2].split("; ")))]
    if text.startswith("typedef "):
        variable = _variable(text.removeprefix("typedef "))
        return [Typedef(variable.name, variable.type)]
    if found := re.fullmatch(r"([\w *]+?) (\w+)\((.*)\)", text):
        return [Function(found[2], found[1], _parameters(found[3]))]
    raise ValueError(f"cannot read the declaration '{text}'")


def parse(name: str, source: str) -> Header:
    header = Header(name, [])
    passage = None
    position = 0
    while position < len(source):
        piece = _PIECE.match(source, position)
        if piece is None:
            raise ValueError(f"{name}: cannot read '{source[position : position + 60]}'")
        position = piece.end()
        if piece["blank"]:
            passage = None
        elif piece["comment"]:
            passage = Passage(re.sub(r"(?m)^ ?\* ?", "", piece["comment"][2:-2]).strip())
            header.passages.append(passage)
        elif piece["code"]:
            if passage is None:
                passage = Passage()
                header.passages.append(passage)
            passage.code.append(piece["code"])
            passage.declarations += _declarations(piece["code"])
    return header


def read(folder: Path = INCLUDE) -> list[Header]:
    """The headers of a folder, in the order of their names."""
    return [parse(path.name, path.read_text()) for path in sorted(folder.glob("*.h"))]
