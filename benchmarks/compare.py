"""Times unigrad beside JAX, PyTorch and TensorFlow, interleaved in one run, and prints a table.

Each workload runs in turn in every library, for several rounds; a figure is the median over the
rounds of each round's median. The run fails if a peer's loss or gradients differ from unigrad's.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from chart import draw_chart

HERE = Path(__file__).parent
PEERS = ("jax", "torch", "tensorflow")
DATA = "/usr/share/datasets/fashion-mnist"
EPOCH = "mnist_epoch"
FUNCTIONS = (
    "rosenbrock_100",
    "mlp_small",
    "gelu_1m",
    "rnn_100",
    "pendulum_10k",
    "cnn",
    "transformer_block",
    "mlp_large",
    "matmul_1024",
)
WORKLOADS = ("add", "taped_mul", *FUNCTIONS, EPOCH)
# Relative to the norm. Sums in float32 differ in order, which can also flip a Relu near zero.
LARGEST_ERROR = 2e-3
# Long enough for the threads of the library that ran last to stop spinning.
SETTLE_SECONDS = 0.25
# A peer this many times slower than the fastest is timed in the first round only.
HOPELESS = 10
# With glibc's defaults, a peer loses up to 4.7 times to page faults.
TUNED_ALLOCATOR = {
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": "4000000000",
    "MALLOC_ARENA_MAX": "1",
}


def peer_environment() -> dict[str, str]:
    # A forced OpenBLAS kernel would slow the peer down.
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
    return inherited | TUNED_ALLOCATOR | {"TF_CPP_MIN_LOG_LEVEL": "3"}


def output_of(*command: str | Path, env: dict[str, str] | None = None) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, env=env).stdout


class Peer:
    """A running peers.py. UNIGRAD_PYTHON_JAX and the like name the Python that has the peer."""

    def __init__(self, name: str, *arguments: str) -> None:
        python = os.environ.get(f"UNIGRAD_PYTHON_{name.upper()}", sys.executable)
        self.process = subprocess.Popen(
            [python, HERE / "peers.py", name, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=peer_environment(),
            text=True,
        )
        self.about = self.answer()

    def answer(self) -> Any:
        assert self.process.stdout is not None
        return json.loads(self.process.stdout.readline() or sys.exit("a peer has stopped"))

    def ask(self, **request: Any) -> Any:
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return self.answer()


@dataclass
class Row:
    name: str
    us: dict[str, float] = field(default_factory=dict)
    flops: float = 0
    notes: list[str] = field(default_factory=lambda: ["", "", ""])

    @property
    def speedup(self) -> float:
        return min(us for who, us in self.us.items() if who != "unigrad") / self.us["unigrad"]


def interleave(timers: dict[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    times: dict[str, list[float]] = {who: [] for who in timers}
    for _ in range(rounds):
        best_peer = min((t[0] for who, t in times.items() if t and who != "unigrad"), default=0)
        for who, timer in timers.items():
            if who == "unigrad" or not times[who] or times[who][0] < HOPELESS * best_peer:
                time.sleep(SETTLE_SECONDS)
                times[who].append(timer())
    return {who: statistics.median(values) for who, values in times.items()}


class Comparison:
    def __init__(self, arguments: argparse.Namespace, scratch: str) -> None:
        self.bin: Path = arguments.bin
        self.rounds: int = arguments.rounds
        self.seconds: float = arguments.seconds
        self.scratch = scratch
        self.peers = {name: Peer(name) for name in arguments.peers}
        self.disagreements: list[str] = []

    def ours(self, name: str, *flags: str) -> Any:
        bench = self.bin / "unigrad_bench"
        return json.loads(output_of(bench, "--seconds", str(self.seconds), *flags, name))

    def workload(self, name: str) -> Row:
        first = self.ours(name, "--save", self.scratch)
        timers: dict[str, Callable[[], float]] = {"unigrad": lambda: self.ours(name)["us"]}
        facts = {}
        for who, peer in self.peers.items():
            facts[who] = peer.ask(do="prepare", prefix=f"{self.scratch}/{name}", **first)
            if not facts[who]["error"] <= LARGEST_ERROR:
                self.disagreements.append(f"{name}: {who} differs by {facts[who]['error']:.2g}")
            timers[who] = self.timer(peer, do="time", seconds=self.seconds)
        torch_mb = f"{facts['torch']['mb']:.1f}" if "torch" in facts else "-"
        notes = [
            f"{first['compile_ms']:.1f}",
            f"{first['mb']:.1f} / {torch_mb}",
            f"{max(fact['error'] for fact in facts.values()):.0e}",
        ]
        return Row(name, interleave(timers, self.rounds), first["flops"], notes)

    @staticmethod
    def timer(peer: Peer, **request: Any) -> Callable[[], float]:
        return lambda: peer.ask(**request)["us"]

    def libtorch_peer(self) -> Path:
        about = self.peers["torch"].about
        program, torch = self.bin / f"libtorch_peer-{about['version']}", Path(about["folder"])
        if not program.exists():
            flags = [f"-I{torch}/include", f"-L{torch}/lib", f"-Wl,-rpath,{torch}/lib"]
            # conda keeps the headers and libraries in the environment's own folders.
            flags += [f"-I{torch.parents[3]}/include", f"-Wl,-rpath,{torch.parents[3]}/lib"]
            flags.append("-Wl,--allow-shlib-undefined")
            source = HERE / "libtorch_peer.cpp"
            output_of(
                "c++", "-O2", "-std=c++20", source, *flags, "-ltorch_cpu", "-lc10", "-o", program
            )
        return program

    def single_op(self, name: str) -> Row:
        peer = self.libtorch_peer()
        timers = {
            "unigrad": lambda: self.ours(name)["us"],
            "torch": lambda: json.loads(output_of(peer, env=peer_environment()))[name] / 1000,
        }
        return Row(name, interleave(timers, self.rounds))

    def epoch(self) -> Row:
        def ours() -> float:
            text = output_of(self.bin / "mnist", "--epochs", "1", "--data", DATA)
            return float(re.findall(r"([\d.]+) ?s\b", text)[0]) * 1e6

        timers = {
            "unigrad": ours,
            "torch": self.timer(self.peers["torch"], do="epoch", folder=DATA),
        }
        return Row(EPOCH, interleave(timers, self.rounds), 60_000 * 128 * (4 * 784 + 6 * 10))

    def row(self, name: str) -> Row:
        if name == EPOCH:
            return self.epoch()
        return self.single_op(name) if name in ("add", "taped_mul") else self.workload(name)

    def start_up(self) -> str:
        times = []
        for _ in range(21):
            start = time.perf_counter()
            kilobytes = int(output_of(self.bin / "first_gradient").split()[1])
            times.append(time.perf_counter() - start)
        return f"{statistics.median(times) * 1e3:.1f} ms and {kilobytes / 1024:.1f} MB"


def figure(us: float | None) -> str:
    return "" if us is None else f"{us:,.0f}" if us >= 100 else f"{us:.3g}"


def table_line(row: Row, peak: float) -> str:
    share = f"{row.flops / row.us['unigrad'] / 1e3 / peak:.0%}" if row.flops else ""
    times = [figure(row.us.get(who)) for who in ("unigrad", *PEERS)]
    cells = [row.name, *times, f"{row.speedup:.2f}x", share, *row.notes]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", type=Path, help="the folder with unigrad_bench and mnist")
    parser.add_argument("--only", nargs="+", choices=WORKLOADS, default=WORKLOADS)
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=PEERS)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=0.4, help="for each library in a round")
    parser.add_argument("--chart", type=Path, help="an SVG file to draw the speed-ups in")
    arguments = parser.parse_args()
    torch_only = () if "torch" in arguments.peers else ("add", "taped_mul", EPOCH)
    names = [name for name in arguments.only if name not in torch_only]
    if not names:
        parser.error("these workloads are timed only beside torch")

    with tempfile.TemporaryDirectory() as scratch:
        comparison = Comparison(arguments, scratch)
        print(", ".join(f"{who} {peer.about['version']}" for who, peer in comparison.peers.items()))
        print(
            "\n| Workload | unigrad, µs | JAX | PyTorch | TensorFlow | Speed-up | Of peak "
            "| Compile, ms | MB, ours / PyTorch | Error |\n|---" + "|--:" * 9 + "|"
        )
        rows, peaks = [], []
        for name in names:
            rows.append(comparison.row(name))
            time.sleep(SETTLE_SECONDS)
            peaks.append(comparison.ours("peak")["gflops"])
            print(table_line(rows[-1], max(peaks)), flush=True)
        print(f"\nPeak: {min(peaks):.0f} to {max(peaks):.0f} GFLOP/s during the run.")
        print(f"From start to the first gradient: {comparison.start_up()}.")
    if arguments.chart:
        draw_chart(arguments.chart, [(row.name, row.speedup) for row in rows])
    if comparison.disagreements:
        sys.exit("\n".join(comparison.disagreements))


if __name__ == "__main__":
    main()
