#!/usr/bin/env python3
"""Compiles and runs the C code and the `unigrad` command lines of README.md and docs/*.md.

How a page is read:

- Its ```c blocks, in order, make one program. Includes, typedefs, statics and functions go to file
  scope. The rest goes into the `main` of FRAME, which has a status `s`, an eager context `eager`
  and a scope `ctx`. A block sees the names of those before it, and may declare them again.
- A block that defines `main` is a program by itself.
- Code that a reader need not see goes in a comment, `<!-- c ... -->`, which counts as a block.
- The lines of ```sh blocks that start with `unigrad ` run after the programs.
- An ```output block, or a comment at the end of a line that starts with `printf`, `puts` or
  `fputs`, shows whole lines that must be printed, in that order. `...` stands for any text.

A page runs once in each mode, in a folder that starts as a copy of samples/. The status must be
OK after each block, and a program must exit with 0, misuse no handle and leave none behind.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
LEFT_OUT = {"api.md", "ops.md"}  # They are generated, and hold only declarations.
# Pages that would need an MPI job to run, and the names that their code takes for granted.
COMPILED_ONLY = {
    "distributed.md": """\
#include <unigrad/mpi.h>
#include <unigrad/unigrad.h>
UG_Context* tape;
UG_Optimizer* adam;
UG_Tensor *loss, **weights, **own, **gradients, **state, **new_weights, **new_state;
int32_t n, state_size;
"""
}
ON_A_PLUGIN = {"gpu.md"}  # These run only if UNIGRAD_PJRT_PLUGIN names one.
INCLUDES = [ROOT / "c_api" / "include", ROOT / "extensions" / "mpi" / "include"]
MODES = ("graphdef", "eager")
# A callback's signature is fixed, whatever it uses of it.
FLAGS = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-Wno-unused-parameter"]

FRAME = """\
#include <stdio.h>
#include <unigrad/unigrad.h>
void ExpectOk(const UG_Status* status, const char* place);
{definitions}
int main(void) {{
  UG_Status* s = UG_NewStatus();
  UG_Context* eager = UG_NewEagerContext(NULL, s);
  UG_Context* ctx = UG_NewScope(eager, s);
{statements}
  UG_DeleteContext(ctx);
  UG_DeleteContext(eager);
  UG_DeleteStatus(s);
  return 0;
}}
"""

BLOCK = re.compile(
    r"^ *```(?P<language>[^\n]*)\n(?P<shown>.*?)^ *```$|<!-- c(?=\s)(?P<hidden>.*?)-->", re.M | re.S
)
COMMENT_OR_LITERAL = re.compile(r"""/\*.*?\*/|//[^\n]*|"(\\.|[^"\\])*"|'(\\.|[^'\\])*'""", re.S)
DEFINITION = re.compile(r"\s*(#|static\b|typedef\b|\w[\w\s*]*[\s*]\w+\([^;{]*\)\s*\{)")
PRINTED = re.compile(r"^ *(?:printf|puts|fputs)\(.*; +/\* (.*) \*/$", re.M)
CALL_STATEMENT = re.compile(r"\bUG_\w+\(.*\);")


class PageError(Exception):
    """What is wrong with a page."""


@dataclass(frozen=True)
class Block:
    page: Path
    line: int
    language: str
    text: str

    @property
    def place(self) -> str:
        return f"{self.page}:{self.line}"

    @property
    def source(self) -> str:
        """The text, marked so that the compiler's messages point into the page."""
        return f'#line {self.line} "{self.page}"\n{self.text}\n'


def read_blocks(page: Path) -> Iterator[Block]:
    text = page.read_text()
    for match in BLOCK.finditer(text):
        part = "hidden" if match["shown"] is None else "shown"
        language = "c" if part == "hidden" else match["language"].strip()
        line = text.count("\n", 0, match.start(part)) + 1
        block = Block(page, line, language, textwrap.dedent(match[part]))
        if language not in ("c", "cpp", "rust") and CALL_STATEMENT.search(block.text):
            raise PageError(f"{block.place}: this looks like C, so mark it ```c")
        yield block


def split_at_top_level(block: Block) -> Iterator[tuple[Block, bool]]:
    """Each outermost statement or definition, and whether it is a definition."""
    lines = block.text.split("\n")
    bare = COMMENT_OR_LITERAL.sub(lambda match: "\n" * match[0].count("\n"), block.text).split("\n")
    start = 0
    for end in range(1, len(lines) + 1):
        code = "\n".join(bare[start:end]).strip()
        closed = code.count("{") == code.count("}") and code.endswith((";", "}"))
        if closed or code.startswith("#") or end == len(lines):
            piece = Block(block.page, block.line + start, "c", "\n".join(lines[start:end]))
            yield piece, bool(DEFINITION.match(code))
            start = end


def programs(blocks: Sequence[Block]) -> Iterator[str]:
    definitions, statements, depth = "", "", 0
    for block in (block for block in blocks if block.language == "c"):
        if re.search(r"^int main\(", block.text, re.M):
            yield block.source
            continue
        statements += "{\n"
        depth += 1
        for piece, is_definition in split_at_top_level(block):
            if is_definition:
                definitions += piece.source
            else:
                statements += piece.source
        statements += f'ExpectOk(s, "{block.place}");\n'
    if depth > 0:
        yield FRAME.format(definitions=definitions, statements=statements + "}" * depth)


def command_lines(blocks: Sequence[Block]) -> Iterator[str]:
    for block in (block for block in blocks if block.language == "sh"):
        yield from re.findall(r"^unigrad .*", block.text.replace("\\\n", ""), re.M)


def check_output(blocks: Sequence[Block], output: str) -> None:
    position = 0
    for block in blocks:
        shown = {"output": [block.text.rstrip("\n")], "c": PRINTED.findall(block.text)}
        for lines in shown.get(block.language, []):
            pattern = ".*?".join(re.escape(part) for part in lines.split("..."))
            match = re.compile(f"^{pattern}$", re.M | re.S).search(output, position)
            if match is None:
                rest = output[position:].lstrip("\n")
                raise PageError(f"{block.place}: the page shows\n{lines}\nbut there came\n{rest}")
            position = match.end()


def run(command: Sequence[str | Path], folder: Path, **variables: str) -> str:
    """Returns what the command wrote to stdout and stderr."""
    result = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    if result.returncode != 0:
        words = " ".join(map(str, command))
        raise PageError(f"{result.stdout}exit code {result.returncode}: {words} (in {folder.name})")
    return result.stdout


class Runner:
    """Builds and runs pages in a scratch folder."""

    def __init__(self, compiler: str, library: Path, command: Path, scratch: Path) -> None:
        self.compiler = [compiler, *FLAGS, *(f"-I{folder}" for folder in INCLUDES)]
        self.libraries = [str(library), f"-Wl,-rpath,{library.parent}", "-lm", "-pthread"]
        self.path = f"{command.parent}{os.pathsep}{os.environ['PATH']}"
        self.scratch = scratch
        run([*self.compiler, "-c", HERE / "supervisor.c"], scratch)

    def build(self, name: str, source: str) -> Path:
        (self.scratch / f"{name}.c").write_text(source)
        files = [f"{name}.c", "supervisor.o", *self.libraries]
        run([*self.compiler, *files, "-o", name], self.scratch)
        return self.scratch / name

    def check(self, page: Path) -> str:
        """Returns a summary of what ran."""
        blocks = list(read_blocks(page))
        summary = f"{sum(block.language == 'c' for block in blocks)} C blocks"
        if page.name in COMPILED_ONLY:
            for text in programs(blocks):
                (self.scratch / "page.c").write_text(COMPILED_ONLY[page.name] + text)
                run([*self.compiler, "-fsyntax-only", "page.c"], self.scratch)
            return f"{summary}, compiled only"
        built = [self.build(f"{page.stem}{i}", text) for i, text in enumerate(programs(blocks))]
        if page.name in ON_A_PLUGIN and not os.environ.get("UNIGRAD_PJRT_PLUGIN"):
            return f"{summary}, compiled only"
        lines = list(command_lines(blocks))
        commands: list[Sequence[str | Path]] = [[program] for program in built]
        commands += [["bash", "-o", "pipefail", "-c", line] for line in lines]
        for mode in MODES:
            folder = shutil.copytree(HERE / "samples", self.scratch / f"{page.stem}.{mode}")
            variables = {"DOCS_MODE": mode, "UNIGRAD_CHECK_HANDLES": "1", "PATH": self.path}
            check_output(blocks, "".join(run(words, folder, **variables) for words in commands))
        return f"{summary}, {len(lines)} commands"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    build = ROOT / "build" / "release"
    parser.add_argument("--compiler", default="cc")
    parser.add_argument("--library", type=Path, default=build / "lib" / "libunigrad.so")
    parser.add_argument("--command", type=Path, default=build / "bin" / "unigrad")
    parser.add_argument("pages", nargs="*", type=Path, help="by default, all")
    arguments = parser.parse_args()
    every_page = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    pages = arguments.pages or [page for page in every_page if page.name not in LEFT_OUT]

    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        library, command = arguments.library.resolve(), arguments.command.resolve()
        runner = Runner(arguments.compiler, library, command, Path(scratch))
        for page in pages:
            try:
                print(f"{page.name}: {runner.check(page)}")
            except PageError as error:
                print(f"{page.name}: FAILED\n{error}\n")
                failed = True
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
