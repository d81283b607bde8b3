"""Chooses a few StableHLO modules that do all that many do, and joins modules into one."""

import re
from collections.abc import Mapping, Sequence

Feature = tuple[str, ...]

INSTRUCTION = re.compile(r'"((?:stablehlo|chlo)\.\w+)"')
ELEMENT = re.compile(r"tensor<(?:\d+x)*(complex<\w+>|\w+)>")
TYPE = re.compile(r"tensor<(?:\d+x)*(?:complex<\w+>|\w+)>")
LAYOUT = re.compile(r"#stablehlo\.conv<\S.*?\]>")
IRREGULAR = re.compile(r"(\w+_group_count|lhs_dilation) = (?:array<i64: )?(?:1, )*(?:[2-9]|1\d)")
MAIN = re.compile(r"module \S+ \{\n  func\.func public @main\((.*)\) -> \((.*)\) \{\n")


def instructions(text: str) -> set[Feature]:
    """Each instruction's name, with the element types that it takes and gives."""
    found: set[Feature] = set()
    open_names: list[str] = []  # One with regions has its types after them.
    for line in text.splitlines():
        open_names += INSTRUCTION.findall(line)
        if open_names and " : (" in line:
            types = ELEMENT.findall(line.rpartition(" : (")[2])
            found.add((open_names.pop(), *sorted(set(types))))
    return found


def float32_convolutions(text: str) -> set[Feature]:
    """What XLA rewrites each by: its layout, and whether it has groups or a dilated input."""
    found: set[Feature] = set()
    for line in text.splitlines():
        if (layout := LAYOUT.search(line)) and set(ELEMENT.findall(line)) <= {"f32", "i64"}:
            found.add((layout[0], *IRREGULAR.findall(line)))
    return found


def has_narrow_product(text: str) -> bool:
    return any(
        name in ("stablehlo.dot_general", "stablehlo.convolution") and {"f16", "bf16"} & set(types)
        for name, *types in instructions(text)
    )


def cover(features: Mapping[str, set[Feature]], cost: Mapping[str, int]) -> list[str]:
    """Names that have all the features between them, chosen greedily for a low cost."""
    chosen = []
    new = dict(features)
    while new:
        best = max(new, key=lambda name: len(new[name]) / cost[name])
        chosen.append(best)
        covered = new[best]
        new = {name: rest for name, has in new.items() if (rest := has - covered)}
    return sorted(chosen)


def join(texts: Sequence[str]) -> str:
    """A module whose @main calls that of each text, with inputs and outputs of its own."""
    functions, calls = [], []
    parameters: list[str] = []
    results: dict[str, str] = {}
    for i, text in enumerate(texts):
        head = MAIN.match(text)
        assert head is not None
        body = text[head.end() :].removesuffix("}\n")
        functions.append(f"  func.func private @f{i}({head[1]}) -> ({head[2]}) {{\n{body}")
        inputs = {f"%in{i}_{k}": kind for k, kind in enumerate(TYPE.findall(head[1]))}
        outputs = {f"%out{i}_{k}": kind for k, kind in enumerate(TYPE.findall(head[2]))}
        parameters += [f"{name}: {kind}" for name, kind in inputs.items()]
        results |= outputs
        assignment = f"{', '.join(outputs)} = " if outputs else ""
        calls.append(
            f"    {assignment}func.call @f{i}({', '.join(inputs)})"
            f" : ({', '.join(inputs.values())}) -> ({head[2]})\n"
        )
    types = ", ".join(results.values())
    return (
        f"module @joined {{\n{''.join(functions)}"
        f"  func.func public @main({', '.join(parameters)}) -> ({types}) {{\n{''.join(calls)}"
        f'    "func.return"({", ".join(results)}) : ({types}) -> ()\n  }}\n}}\n'
    )
