"""Times the workloads as "mlir" functions beside JAX's own StableHLO for them, and prints a table.

Both run in one process on the plug-in that UNIGRAD_PJRT_PLUGIN names, and take turns. The run
fails if their results differ.
"""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

from compare import FUNCTIONS, LARGEST_ERROR, Peer, figure, output_of, peer_environment


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", type=Path, help="the folder with unigrad_bench")
    parser.add_argument("--only", nargs="+", choices=FUNCTIONS, default=FUNCTIONS)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--seconds", type=float, default=0.1, help="for each side in a round")
    arguments = parser.parse_args()

    jax = Peer("jax")
    print(f"jax {jax.about['version']}\n")
    print("| Workload | unigrad, µs | JAX's text | Ratio | Error |\n|---" + "|--:" * 4 + "|")
    disagreements = []
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.only:
            bench, text = arguments.bin / "unigrad_bench", Path(scratch, f"{name}.mlir")
            about = json.loads(output_of(bench, "--seconds", "0", "--save", scratch, name))
            text.write_text(jax.ask(do="lower", **about)["text"])
            command = [f"{bench}_text", name, text, str(arguments.rounds), str(arguments.seconds)]
            run = json.loads(output_of(*command, env=peer_environment()))
            times = [figure(statistics.median(side)) for side in zip(*run["rounds"], strict=True)]
            ratio = statistics.median(ours / theirs for ours, theirs in run["rounds"])
            print(
                f"| {name} | {' | '.join(times)} | {ratio:.2f} | {run['error']:.0e} |", flush=True
            )
            if run["error"] > LARGEST_ERROR:
                disagreements.append(f"{name}: JAX differs by {run['error']:.2g}")
    if disagreements:
        sys.exit("\n".join(disagreements))


if __name__ == "__main__":
    main()
