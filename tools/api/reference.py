"""The text of docs/api.md, from the public headers."""

import re
import textwrap

import header

# The rules and the basics come first; any other header follows in the order of its name.
FIRST = ["types.h", "status.h", "context.h", "tensor.h", "op.h", "ops.h", "tape.h", "function.h"]

INTRODUCTION = """# The C API

<!-- Generated from the public headers by `make generate`. Do not edit. -->

`<unigrad/unigrad.h>` includes every header below but `mpi.h`, which belongs to `libunigrad_mpi`.
[errors.md](errors.md) explains the rules that hold throughout, and
[compatibility.md](compatibility.md) what later releases keep.
"""


def inline(text: str) -> str:
    """Marks up the API's names, and escapes what Markdown would take for markup."""
    parts = re.split(r"(`[^`]*`)", text)
    for i in range(0, len(parts), 2):
        escaped = re.sub(r"([*<|])", r"\\\1", parts[i])
        named = re.sub(r"\b(UG_\w+|UNIGRAD_[\w=]+)", r"`\1`", escaped)
        parts[i] = re.sub(r"\bdocs/([\w-]+\.md)", r"[\1](\1)", named)
    return "".join(parts)


def prose(comment: str) -> list[str]:
    """Paragraphs. Indented lines are a list if they start with a dash, and else a display."""
    blocks = []
    for found in re.finditer(r"(?m)((?:^  .*\n?)+)|(?:^\S.*\n?)+", comment):
        text = textwrap.dedent(found[0]).rstrip()
        if not found[1]:
            words = inline(" ".join(text.split()))
            blocks.append(textwrap.fill(words, 100, break_long_words=False, break_on_hyphens=False))
        else:
            blocks.append(inline(text) if text.startswith("- ") else f"```text\n{text}\n```")
    return blocks


def title(passage: header.Passage) -> str:
    names = [f"`{item.name}`" for item in passage.declarations]
    return ", ".join(names) if len(names) <= 3 else f"{names[0]} and others"


def section(source: header.Header) -> list[str]:
    blocks = [f"## {source.name}"]
    if source.name == "ops.h":
        return [*blocks, *prose(source.passages[0].comment)[:-1], "[ops.md](ops.md) has each one."]
    for passage in source.passages:
        if passage.declarations:
            blocks.append(f"### {title(passage)}")
        if passage.code:
            blocks.append("\n".join(["```c", *passage.code, "```"]))
        blocks += prose(passage.comment)
    return blocks


def page() -> str:
    found = sorted(header.read(), key=lambda source: source.name) + header.read(header.MPI_INCLUDE)
    sources = [source for source in found if source.declarations]
    sources.sort(key=lambda source: [*FIRST, source.name].index(source.name))
    table = ["| Header | Topic |", "|---|---|"]
    for source in sources:
        topic = re.split(r"\.\s|\.$", " ".join(source.passages[0].comment.split()))[0]
        table.append(f"| [{source.name}](#{source.name.replace('.', '')}) | {inline(topic)} |")
    blocks = ["\n".join(table), *(block for source in sources for block in section(source))]
    return INTRODUCTION + "\n" + "\n\n".join(blocks) + "\n"
