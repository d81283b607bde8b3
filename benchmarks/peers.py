"""Times the reference workloads in one peer: jax, torch or tensorflow.

After the peer's name, "gpu" runs JAX or PyTorch on a GPU, with TensorFloat-32 off.

compare.py keeps one of these running for each peer. It reads a JSON request a line, and answers
each with a JSON line. A call computes the loss and its gradient for every parameter, on the inputs
that unigrad_bench has saved; workloads.cc has the same losses.
"""

import ctypes
import gzip
import importlib
import json
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

Array = Any
Arrays = Sequence[Array]
Loss = Callable[[Any, Arrays, Arrays], Array]
Step = Callable[[Array, Arrays], Arrays]


def rosenbrock(o: Any, parameters: Arrays, _: Arrays) -> Array:
    (x,) = parameters
    a, b = x[1:] - x[:-1] * x[:-1], 1.0 - x[:-1]
    return o.mean(100.0 * a * a + b * b)


def mlp(o: Any, weights: Arrays, data: Arrays) -> Array:
    h, labels = data
    for w in weights[:-1]:
        h = o.relu(h @ w)
    return o.cross_entropy(h @ weights[-1], labels)


def matmul(o: Any, _: Arrays, data: Arrays) -> Array:
    return o.mean(data[0] @ data[1])


def gelu(o: Any, parameters: Arrays, _: Arrays) -> Array:
    (x,) = parameters
    return o.mean(0.5 * x * (1.0 + o.tanh(0.7978845608 * (x + 0.044715 * x * x * x))))


def pendulum(o: Any, parameters: Arrays, _: Arrays) -> Array:
    angle, damping = parameters

    def step(_: Array, state: Arrays) -> Arrays:
        q, p = state
        p = p - 0.001 * (9.81 * o.sin(q) + damping * p)
        return q + 0.001 * p, p

    q, _ = o.loop(10_000, step, (angle, angle * 0.0))
    return q * q


def rnn(o: Any, parameters: Arrays, data: Arrays) -> Array:
    (wx, wh), (xs, h0) = parameters, data
    (h,) = o.loop(100, lambda t, s: (o.tanh(xs[t] @ wx + s[0] @ wh),), (h0,))
    return o.mean(h * h)


def cnn(o: Any, parameters: Arrays, data: Arrays) -> Array:
    (k1, k2, w), (h, labels) = parameters, data
    for k in (k1, k2):
        h = o.max_pool(o.relu(o.conv(h, k)))
    return o.cross_entropy(o.reshape(h, (64, -1)) @ w, labels)


def transformer(o: Any, parameters: Arrays, data: Arrays) -> Array:
    (wq, wk, wv, wo, w1, w2), (x,) = parameters, data

    def norm(v: Array) -> Array:
        v = v - o.row_mean(v)
        return v * o.rsqrt(o.row_mean(v * v) + 1e-5)

    def split(v: Array, order: tuple[int, ...]) -> Array:
        return o.transpose(o.reshape(v, (8, 128, 4, -1)), order)

    h = norm(x)
    scores = split(h @ wq, (0, 2, 1, 3)) @ split(h @ wk, (0, 2, 3, 1))
    mixed = o.softmax(scores * 0.125) @ split(h @ wv, (0, 2, 1, 3))
    x = x + o.reshape(o.transpose(mixed, (0, 2, 1, 3)), (1024, 256)) @ wo
    x = x + o.relu(norm(x) @ w1) @ w2
    return o.mean(x * x)


LOSSES: dict[str, Loss] = {
    "rosenbrock_100": rosenbrock,
    "mlp_small": mlp,
    "mlp_large": mlp,
    "matmul_1024": matmul,
    "gelu_1m": gelu,
    "pendulum_10k": pendulum,
    "rnn_100": rnn,
    "cnn": cnn,
    "transformer_block": transformer,
}


class Jax:
    def __init__(self, device: str = "cpu") -> None:
        self.lib = jax = importlib.import_module("jax")
        jax.config.update("jax_platforms", "cuda" if device == "gpu" else device)
        if device == "gpu":
            jax.config.update("jax_default_matmul_precision", "highest")
        jnp = jax.numpy
        self.tensor, self.relu, self.softmax = jnp.asarray, jax.nn.relu, jax.nn.softmax
        self.rsqrt, self.tanh, self.sin, self.mean = jax.lax.rsqrt, jnp.tanh, jnp.sin, jnp.mean
        self.reshape, self.transpose = jnp.reshape, jnp.transpose

    def row_mean(self, x: Array) -> Array:
        return x.mean(-1, keepdims=True)

    def cross_entropy(self, logits: Array, labels: Array) -> Array:
        chosen = self.lib.nn.one_hot(labels, logits.shape[1]) * self.lib.nn.log_softmax(logits)
        return -chosen.sum(1).mean()

    def conv(self, x: Array, k: Array) -> Array:
        layout = ("NHWC", "HWIO", "NHWC")
        return self.lib.lax.conv_general_dilated(x, k, (1, 1), "SAME", dimension_numbers=layout)

    def max_pool(self, x: Array) -> Array:
        window = (1, 2, 2, 1)
        return self.lib.lax.reduce_window(x, -np.inf, self.lib.lax.max, window, window, "VALID")

    def loop(self, count: int, step: Step, state: Arrays) -> Array:
        return self.lib.lax.fori_loop(0, count, step, state)

    def jit(self, loss: Loss) -> Any:
        return self.lib.jit(self.lib.value_and_grad(lambda p, d: loss(self, p, d)))

    def prepare(self, loss: Loss, parameters: Arrays, data: Arrays) -> Callable[[], Arrays]:
        run = self.jit(loss)
        return lambda: self.lib.block_until_ready(run(parameters, data))


class Torch:
    def __init__(self, device: str = "cpu") -> None:
        self.lib = torch = importlib.import_module("torch")
        self.device = torch.device("cuda" if device == "gpu" else device)
        torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
        torch.backends.cudnn.benchmark = True  # XLA tunes its convolutions too.
        self.f = torch.nn.functional
        self.cross_entropy, self.relu = self.f.cross_entropy, torch.relu
        self.rsqrt, self.tanh, self.sin, self.mean = torch.rsqrt, torch.tanh, torch.sin, torch.mean
        self.reshape, self.transpose = torch.reshape, torch.permute

    def tensor(self, array: Array) -> Array:
        return self.lib.tensor(array, device=self.device)

    def row_mean(self, x: Array) -> Array:
        return x.mean(-1, keepdim=True)

    def softmax(self, x: Array) -> Array:
        return x.softmax(-1)

    def conv(self, x: Array, k: Array) -> Array:
        y = self.f.conv2d(x.permute(0, 3, 1, 2), k.permute(3, 2, 0, 1), padding=1)
        return y.permute(0, 2, 3, 1)

    def max_pool(self, x: Array) -> Array:
        return self.f.max_pool2d(x.permute(0, 3, 1, 2), 2).permute(0, 2, 3, 1)

    def loop(self, count: int, step: Step, state: Arrays) -> Arrays:
        for i in range(count):
            state = step(i, state)
        return state

    def prepare(self, loss: Loss, parameters: Arrays, data: Arrays) -> Callable[[], Arrays]:
        for parameter in parameters:
            parameter.requires_grad_()
        wait = getattr(self.lib, self.device.type).synchronize

        def run() -> Arrays:
            value = loss(self, parameters, data)
            gradients = self.lib.autograd.grad(value, parameters) if parameters else []
            wait()
            return value.detach(), gradients

        return run

    def epoch(self, folder: Path) -> float:
        """Microseconds for one epoch of the example's 784-128-10 network."""
        torch = self.lib
        pixels = gzip.decompress((folder / "train-images-idx3-ubyte.gz").read_bytes())
        classes = gzip.decompress((folder / "train-labels-idx1-ubyte.gz").read_bytes())
        images = torch.tensor(np.frombuffer(pixels, np.uint8, offset=16)).reshape(-1, 784) / 255
        labels = torch.tensor(np.frombuffer(classes, np.uint8, offset=8)).long()
        layers = [torch.nn.Linear(784, 128), torch.nn.ReLU(), torch.nn.Linear(128, 10)]
        network = torch.nn.Sequential(*layers)
        adam = torch.optim.Adam(network.parameters(), 1e-3)
        start = time.perf_counter()
        for batch in torch.randperm(len(labels)).split(64):
            adam.zero_grad()
            self.cross_entropy(network(images[batch]), labels[batch]).backward()
            adam.step()
        return (time.perf_counter() - start) * 1e6


class TensorFlow:
    def __init__(self) -> None:
        self.lib = tf = importlib.import_module("tensorflow")
        self.tensor, self.relu, self.softmax = tf.constant, tf.nn.relu, tf.nn.softmax
        self.rsqrt, self.tanh, self.sin, self.mean = tf.math.rsqrt, tf.tanh, tf.sin, tf.reduce_mean
        self.reshape, self.transpose = tf.reshape, tf.transpose

    def row_mean(self, x: Array) -> Array:
        return self.mean(x, -1, keepdims=True)

    def cross_entropy(self, logits: Array, labels: Array) -> Array:
        return self.mean(self.lib.nn.sparse_softmax_cross_entropy_with_logits(labels, logits))

    def conv(self, x: Array, k: Array) -> Array:
        return self.lib.nn.conv2d(x, k, 1, "SAME")

    def max_pool(self, x: Array) -> Array:
        return self.lib.nn.max_pool2d(x, 2, 2, "VALID")

    def loop(self, count: int, step: Step, state: Arrays) -> Array:
        return self.lib.while_loop(
            lambda i, _: i < count,
            lambda i, s: (i + 1, tuple(step(i, s))),
            (0, state),
            maximum_iterations=count,
        )[1]

    def prepare(self, loss: Loss, parameters: Arrays, data: Arrays) -> Callable[[], Arrays]:
        def run(parameters: Arrays, data: Arrays) -> Arrays:
            value = loss(self, parameters, data)
            return value, self.lib.gradients(value, parameters) if parameters else []

        concrete = self.lib.function(run, autograph=False).get_concrete_function(parameters, data)
        return lambda: concrete(parameters, data)


PEERS: dict[str, Callable[..., Any]] = {"jax": Jax, "torch": Torch, "tensorflow": TensorFlow}


def resident_megabytes(field: str) -> float:
    words = Path("/proc/self/status").read_text().split()
    return int(words[words.index(field) + 1]) / 1024


def largest_error(outputs: Arrays, prefix: str) -> float:
    """How far unigrad's outputs are from the peer's, relative to the norm of each."""
    errors = []
    for i, output in enumerate(outputs):
        theirs = np.asarray(output.cpu() if hasattr(output, "cpu") else output).ravel()
        ours = np.fromfile(f"{prefix}.output{i}", theirs.dtype)
        errors.append(float(np.linalg.norm(ours - theirs) / np.linalg.norm(theirs)))
    return float(np.max(errors))


class Runner:
    def __init__(self, peer: Any) -> None:
        self.peer = peer
        self.run: Callable[[], Arrays] = list

    def prepare(self, request: dict[str, Any]) -> dict[str, float]:
        prefix, count = request["prefix"], request["parameters"]
        inputs = [
            self.peer.tensor(np.fromfile(f"{prefix}.input{i}", dtype).reshape(shape))
            for i, (dtype, shape) in enumerate(request["inputs"])
        ]
        # Memory that earlier workloads have freed would hide this one's peak.
        self.run = list
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")
        before = resident_megabytes("VmRSS:")
        self.run = self.peer.prepare(LOSSES[request["workload"]], inputs[:count], inputs[count:])
        value, gradients = self.run()
        return {
            "mb": resident_megabytes("VmHWM:") - before,
            "error": largest_error([value, *gradients], prefix),
        }

    def time(self, request: dict[str, Any]) -> dict[str, float]:
        times: list[float] = []
        total = 0.0
        while total < request["seconds"]:
            start = time.perf_counter()
            self.run()
            times.append(time.perf_counter() - start)
            total += times[-1]
        return {"us": statistics.median(times) * 1e6}

    def lower(self, request: dict[str, Any]) -> dict[str, str]:
        """JAX's StableHLO, which takes labels as int32."""
        inputs = [np.zeros(shape, dtype) for dtype, shape in request["inputs"]]
        count = request["parameters"]
        lowered = self.peer.jit(LOSSES[request["workload"]]).lower(inputs[:count], inputs[count:])
        return {"text": lowered.as_text()}

    def epoch(self, request: dict[str, Any]) -> dict[str, float]:
        return {"us": self.peer.epoch(Path(request["folder"]))}


def main() -> None:
    runner = Runner(PEERS[sys.argv[1]](*sys.argv[2:]))
    library = runner.peer.lib
    print(json.dumps({"version": library.__version__, "folder": library.__path__[0]}), flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        print(json.dumps(getattr(runner, request["do"])(request)), flush=True)


if __name__ == "__main__":
    main()
