"""Exports the reference workloads from TensorFlow, and times each in `unigrad bench` beside the
same workload built through the C API. Run it with a Python that has TensorFlow: imported.py BIN
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from peers import LOSSES, TensorFlow

ROUNDS, SECONDS = 25, "0.1"


def json_of(*command: str | Path) -> Any:
    return json.loads(subprocess.check_output(command, text=True))


def export(peer: TensorFlow, about: Any, prefix: str) -> list[str]:
    """Writes the graph and its feeds, and returns the arguments that time its gradient."""
    tf, count = peer.lib, about["parameters"]
    arguments, specs = [f"{prefix}.pb"], []
    for i, (dtype, shape) in enumerate(about["inputs"]):
        np.save(f"{prefix}{i}.npy", np.fromfile(f"{prefix}.input{i}", dtype).reshape(shape))
        specs.append(tf.TensorSpec(shape, dtype, f"x{i}"))
        arguments += ["--feed", f"x{i}={prefix}{i}.npy", *(["--wrt", f"x{i}"] * (i < count))]
    loss = LOSSES[about["workload"]]
    function = tf.function(lambda *xs: loss(peer, xs[:count], xs[count:]), autograph=False)
    graph = function.get_concrete_function(*specs).graph.as_graph_def()
    Path(arguments[0]).write_bytes(graph.SerializeToString())
    return [*arguments, "--of" if count else "--fetch", "Identity"]


def main() -> None:
    folder, peer = Path(sys.argv[1]), TensorFlow()
    built: list[str | Path] = [folder / "unigrad_bench", "--seconds", SECONDS]
    imported: list[str | Path] = [folder / "unigrad", "bench", "--json", "--seconds", SECONDS]
    print("| Workload | C API, µs | Imported, µs | Ratio |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in LOSSES:
            arguments = export(peer, json_of(*built, "--save", scratch, name), f"{scratch}/{name}")
            times = [
                (json_of(*built, name)["us"], json_of(*imported, *arguments)["us"])
                for _ in range(ROUNDS)
            ]
            ours, theirs = (statistics.median(column) for column in zip(*times, strict=True))
            print(f"| {name} | {ours:,.1f} | {theirs:,.1f} | {theirs / ours:.2f} |", flush=True)


if __name__ == "__main__":
    main()
