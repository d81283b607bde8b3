"""Runs the problems in one library, for compare.py: a pickled answer to each pickled request."""

import importlib
import pickle
import statistics
import sys
import time
from typing import Any

import numpy as np
from library import CASES, ready, root, xp

TOPICS = ("gradbench", "linear_algebra", "densities", "derivatives", "simulation", "algorithms")


class Worker:
    def about(self) -> tuple[str, list[str]]:
        return root.__version__, list(CASES)

    def prepare(self, name: str) -> list[Any]:
        """Compiles a problem, and returns its results."""
        function, arguments = CASES[name]()
        self.function, self.arguments = root.jit(function), root.tree.map(xp.asarray, arguments)
        return [np.array(x) for x in root.tree.leaves(self.function(*self.arguments))]

    def time(self, seconds: float) -> float:
        """The median time of a call of that problem."""
        times: list[float] = []
        end = time.perf_counter() + seconds
        while not times or time.perf_counter() < end:
            start = time.perf_counter()
            ready(self.function(*self.arguments))
            times.append(time.perf_counter() - start)
        return statistics.median(times)


def main() -> None:
    for topic in TOPICS:
        importlib.import_module(topic)
    worker = Worker()
    while sys.stdin.buffer.peek(1):  # type: ignore[attr-defined,union-attr]
        method, arguments = pickle.load(sys.stdin.buffer)
        pickle.dump(getattr(worker, method)(*arguments), sys.stdout.buffer)
        sys.stdout.flush()


if __name__ == "__main__":
    main()
