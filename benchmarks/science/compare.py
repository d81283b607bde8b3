"""Times scientific problems in unigrad and JAX, in turn on one core, and prints a table.

A figure is the median over the rounds of each round's median. The run fails if the results differ.
UNIGRAD_PYTHON and UNIGRAD_PYTHON_JAX name the Pythons that have each library.
"""

import argparse
import os
import pickle
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

# With glibc's defaults, JAX loses up to 4.7 times to page faults.
TUNED_ALLOCATOR = {
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": "4000000000",
    "MALLOC_ARENA_MAX": "1",
}


class Library:
    """A running worker.py."""

    def __init__(self, name: str, python_variable: str, settings: dict[str, str]) -> None:
        # A forced OpenBLAS kernel would slow JAX down.
        environment = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
        environment |= settings | {"UNIGRAD_BENCH_LIBRARY": name, "OPENBLAS_NUM_THREADS": "1"}
        self.name = name
        self.process = subprocess.Popen(
            [os.environ.get(python_variable, sys.executable), Path(__file__).parent / "worker.py"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
        )

    def ask(self, method: str, *arguments: Any) -> Any:
        assert self.process.stdin is not None and self.process.stdout is not None
        try:
            pickle.dump((method, arguments), self.process.stdin)
            self.process.stdin.flush()
            return pickle.load(self.process.stdout)
        except (BrokenPipeError, EOFError):
            sys.exit(f"{self.name} has stopped in {method}{arguments}")


def agree(ours: list[Any], theirs: list[Any]) -> bool:
    return len(ours) == len(theirs) and all(
        a.shape == b.shape and np.linalg.norm(a - b) <= 1e-7 * np.linalg.norm(b) + 1e-10
        for a, b in zip(ours, theirs, strict=True)
    )


def figure(seconds: float) -> str:
    return f"{seconds * 1e6:,.0f}" if seconds >= 1e-4 else f"{seconds * 1e6:.3g}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", default=[], help="such as kalman, or gp:500")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=0.1, help="for each library in a round")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")

    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # The workers inherit it.
    ours = Library("unigrad", "UNIGRAD_PYTHON", {})
    jax = Library("jax", "UNIGRAD_PYTHON_JAX", TUNED_ALLOCATOR)
    version, names = jax.ask("about")
    aliases = {name: {name, name.split(":")[0]} for name in names}
    if unknown := set(arguments.only).difference(*aliases.values()):
        parser.error(f"no problem {', '.join(sorted(unknown))}; there are {' '.join(names)}")
    names = [name for name in names if not arguments.only or aliases[name] & set(arguments.only)]

    print(f"jax {version}\n\n| Problem | unigrad, µs | JAX | Speed-up |\n|---|--:|--:|--:|")
    speedups, disagreements = [], []
    for name in names:
        if not agree(ours.ask("prepare", name), jax.ask("prepare", name)):
            disagreements.append(f"{name} differs from JAX")
            continue
        rounds = [
            [library.ask("time", arguments.seconds) for library in (ours, jax)]
            for _ in range(arguments.rounds)
        ]
        own, peer = map(statistics.median, zip(*rounds, strict=True))
        speedups.append(peer / own)
        print(f"| {name} | {figure(own)} | {figure(peer)} | {peer / own:.2f}x |", flush=True)
    if speedups:
        mean = statistics.geometric_mean(speedups)
        print(f"\nGeometric mean of {len(speedups)}: {mean:.2f}x. Least: {min(speedups):.2f}x.")
    if disagreements:
        sys.exit("\n".join(disagreements))


if __name__ == "__main__":
    main()
