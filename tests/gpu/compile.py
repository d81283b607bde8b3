"""Compiles every lowering for an H100, with no GPU. Nothing runs, so this proves no values.

It takes enough rows of the op table to have every op, every instruction with each of its
element types, and every kind of float32 convolution; and then whole programs. Their products and
convolutions must keep full precision.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from modules import cover, float32_convolutions, has_narrow_product, instructions, join

# Starting on a module takes longer than compiling a row.
ROWS_IN_A_MODULE = 25
# XLA hands a product or a convolution to a library, or writes a kernel with tensor-core
# instructions. A library may use TensorFloat-32 unless both operands are marked as the highest.
LIBRARY_CALL = re.compile(r'custom_call_target="__cu(?:blas\$(?:gemm|lt\$matmul)|dnn\$conv)')
HIGHEST = re.compile(r'operand_precision(?:":\["HIGHEST","HIGHEST"\]|=\{highest,highest\})')
TF32_INSTRUCTION = re.compile(r"\.tf32\b")
# Programs with products or convolutions, all in float32.
CONTROLS = ("mlp_small", "convolution")


class Compiler:
    def __init__(self, program: Path, plugin: str) -> None:
        self.command = [str(program), plugin]
        self.failures: list[str] = []

    def run(self, text: str) -> tuple[str, list[str]]:
        """What went wrong, and the lines of the output that use or allow TensorFloat-32."""
        with tempfile.TemporaryDirectory() as scratch:
            source = Path(scratch, "module.mlir")
            source.write_text(text)
            env = os.environ | {"XLA_FLAGS": f"--xla_dump_to={scratch} --xla_dump_emitter_re=ptx"}
            run = subprocess.run([*self.command, source], capture_output=True, text=True, env=env)
            if run.returncode != 0:
                return f"status {run.returncode}: {run.stdout[:1000]}{run.stderr[-1000:]}", []
            dumps = [*Path(scratch).glob("*after_optimizations.txt"), *Path(scratch).glob("*.ptx")]
            lines = [line.strip() for path in dumps for line in path.read_text().splitlines()]
        if not all(map(is_row_major, lines)):
            return "an input or output is not row-major, as the runtime takes it to be", []
        return "", [line for line in lines if rounds_operands(line)]

    def check(self, texts: dict[str, str]) -> None:
        """Compiles them together, and if that fails, each half in turn to find out which."""
        names = list(texts)
        fault, rounding = self.run(join(list(texts.values())))
        # TensorFloat-32 holds every float16 and bfloat16 exactly.
        if not fault and (not rounding or all(map(has_narrow_product, texts.values()))):
            return
        known = len(self.failures)
        if len(names) > 1:
            for half in (names[: len(names) // 2], names[len(names) // 2 :]):
                self.check({name: texts[name] for name in half})
        if len(self.failures) == known:
            self.fail(" with ".join(names), fault or f"TensorFloat-32 in {rounding[0][:1000]}")

    def fail(self, name: str, why: str) -> None:
        self.failures.append(name)
        print(f"FAIL {name}: {why}", flush=True)


def rounds_operands(line: str) -> bool:
    if LIBRARY_CALL.search(line):
        return re.search(r"= \(?(f32|c64)\[", line) is not None and not HIGHEST.search(line)
    return TF32_INSTRUCTION.search(line) is not None


def is_row_major(line: str) -> bool:
    layouts = re.findall(r"\]\{([\d,]+)", line) if line.startswith("HloModule") else []
    orders = [[int(axis) for axis in layout.split(",")] for layout in layouts]
    return all(order == sorted(order, reverse=True) for order in orders)


def read_all(folder: Path) -> dict[str, str]:
    return {path.stem: path.read_text() for path in sorted(folder.glob("*.mlir"))}


def choose_rows(rows: dict[str, str]) -> list[str]:
    ops = {name: name.split(".")[0] for name in rows}
    typed = {name: instructions(text) for name, text in rows.items()}
    features = {
        name: {(ops[name],), *typed[name], *float32_convolutions(rows[name])} for name in rows
    }
    chosen = cover(features, {name: 20 + text.count("\n") for name, text in rows.items()})
    print(
        f"{len(chosen)} of {len(rows)} rows have all {len(set(ops.values()))} ops, and all "
        f"{len(set().union(*typed.values()))} pairs of an instruction and its element types."
    )
    return chosen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler", type=Path, help="unigrad_gpu_compile")
    parser.add_argument("plugin", help="XLA's CUDA plug-in")
    parser.add_argument("exports", type=Path, help="what tests/interop/stablehlo/export has filled")
    arguments = parser.parse_args()
    compiler = Compiler(arguments.compiler, arguments.plugin)
    rows, programs = (read_all(arguments.exports / part) for part in ("rows", "programs"))

    # Without their marks these must be found out, or else the check could not see what it is for.
    for name in CONTROLS:
        fault, rounding = compiler.run(programs[name].replace("HIGHEST", "DEFAULT"))
        if not rounding:
            sys.exit(fault or f"No TensorFloat-32 shows in {name} even where it is allowed.")

    chosen = choose_rows(rows)
    narrow = [name for name in chosen if has_narrow_product(rows[name])]
    others = [name for name in chosen if name not in narrow]
    groups = [others[i : i + ROWS_IN_A_MODULE] for i in range(0, len(others), ROWS_IN_A_MODULE)]
    for names in [narrow, *groups]:
        print(f"{names[0]} to {names[-1]}", flush=True)
        compiler.check({name: rows[name] for name in names})
    for name, text in programs.items():
        print(name, flush=True)
        compiler.check({name: text})
    if compiler.failures:
        sys.exit(f"{len(compiler.failures)} failed: {', '.join(compiler.failures)}")
    print(
        f"{len(chosen)} rows and {len(programs)} programs compile for an H100, none with "
        "TensorFloat-32. Nothing has run on a GPU."
    )


if __name__ == "__main__":
    main()
