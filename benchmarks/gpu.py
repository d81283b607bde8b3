"""Times the large workloads on a GPU beside JAX and PyTorch, and prints a table.

In each library the inputs are on the device already, a call waits for its results, and
TensorFloat-32 is off. The run fails if a peer's loss or gradients differ from unigrad's.
"""

import argparse
import json
import os
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from compare import LARGEST_ERROR, Comparison, Peer, figure, interleave, output_of, peer_environment

LARGE = ("gelu_1m", "rnn_100", "cnn", "transformer_block", "mlp_large", "matmul_1024")


class Contest:
    def __init__(self, arguments: argparse.Namespace, scratch: str) -> None:
        self.arguments = arguments
        self.scratch = scratch
        self.peers = {who: Peer(who, arguments.device) for who in ("jax", "torch")}
        self.disagreements: list[str] = []

    def ours(self, name: str, *flags: str) -> Any:
        bench, seconds = self.arguments.bin / "unigrad_bench", str(self.arguments.seconds)
        # Each round is a new process.
        env = peer_environment() | {"UNIGRAD_PROGRAM_CACHE": f"{self.scratch}/programs"}
        run = json.loads(output_of(bench, "--mlir", "--seconds", seconds, *flags, name, env=env))
        if self.arguments.device == "gpu" and not run["device"].startswith("/gpu:"):
            sys.exit(f"{name} ran on {run['device']}: UNIGRAD_PJRT_PLUGIN names no GPU's plug-in")
        return run

    def time(self, name: str) -> float:
        return float(self.ours(name)["us"])

    def row(self, name: str) -> list[str]:
        first = self.ours(name, "--save", self.scratch)
        timers: dict[str, Callable[[], float]] = {"unigrad": partial(self.time, name)}
        errors = []
        for who, peer in self.peers.items():
            errors.append(peer.ask(do="prepare", prefix=f"{self.scratch}/{name}", **first)["error"])
            if not errors[-1] <= LARGEST_ERROR:
                self.disagreements.append(f"{name}: {who} differs by {errors[-1]:.2g}")
            timers[who] = Comparison.timer(peer, do="time", seconds=self.arguments.seconds)
        us = interleave(timers, self.arguments.rounds)
        speedups = [f"{us[who] / us['unigrad']:.2f}x" for who in self.peers]
        return [name, first["device"], *map(figure, us.values()), *speedups, f"{max(errors):.0e}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", type=Path, help="the folder with unigrad_bench")
    parser.add_argument("--only", nargs="+", choices=LARGE, default=LARGE)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=0.4, help="for each library in a round")
    parser.add_argument(
        "--cpu", dest="device", action="store_const", const="cpu", default="gpu", help="use no GPU"
    )
    arguments = parser.parse_args()
    # JAX would reserve most of the card, which the three share.
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

    with tempfile.TemporaryDirectory() as scratch:
        contest = Contest(arguments, scratch)
        print(", ".join(f"{who} {peer.about['version']}" for who, peer in contest.peers.items()))
        print(
            "\n| Workload | Device | unigrad, µs | JAX | PyTorch | Speed-up over JAX "
            "| Over PyTorch | Error |\n|---|---" + "|--:" * 6 + "|"
        )
        for name in arguments.only:
            print(f"| {' | '.join(contest.row(name))} |", flush=True)
    if contest.disagreements:
        sys.exit("\n".join(contest.disagreements))


if __name__ == "__main__":
    main()
