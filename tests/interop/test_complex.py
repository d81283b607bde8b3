"""Imported graphs of complex numbers give TensorFlow's values and its convention for gradients."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

WEIGHTS = np.array([[1 + 2j, -1j, 0.5], [2, 1 - 1j, 3j]])
MODELS: dict[str, Any] = {
    "holomorphic": lambda z: tf.tanh(z) * tf.exp(z / WEIGHTS) + tf.sqrt(z) ** (1.5 - 1j),
    "parts": lambda z: tf.complex(tf.abs(z) + tf.math.imag(z), tf.math.angle(z)) * tf.math.conj(z),
    "real loss": lambda z: tf.math.real(tf.reduce_sum(z * z * tf.fill([2, 3], WEIGHTS[0, 0]))),
    "adjoints": lambda z: tf.matmul(z[None], WEIGHTS[None], adjoint_a=True) @ tf.linalg.adjoint(z),
    "fft": lambda z: tf.signal.ifft(tf.signal.fft2d(z) * WEIGHTS),
    "rfft": lambda z: tf.signal.rfft(tf.signal.irfft(z) ** 2, [6]),
}


def draw(like: Any, seed: int) -> Any:
    re, im = np.random.default_rng(seed).uniform(-1, 1, (2, *like.shape))
    return np.asarray(re + 1j * im if np.iscomplexobj(like) else re)


class ComplexTest(unittest.TestCase):
    def test_values_and_gradients_are_tensorflows(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

        def run(command: str, *options: str) -> Any:
            program = Path(os.environ["UNIGRAD_BIN"], "unigrad")
            arguments = [command, "graph.pb", "--feed", "z=z.npy", *options]
            subprocess.run([program, *arguments], cwd=folder, check=True)
            return np.load(folder / "out.npy")

        for name, model in MODELS.items():
            with self.subTest(name):
                z = tf.constant(draw(WEIGHTS, 0))
                with tf.GradientTape() as tape:
                    tape.watch(z)
                    y = model(z)
                seed = draw(y.numpy(), 1)
                gradient = tape.gradient(y, z, tf.constant(seed))
                with tf.Graph().as_default() as graph:
                    tf.identity(model(tf.compat.v1.placeholder(z.dtype, z.shape, "z")), "y")
                (folder / "graph.pb").write_bytes(graph.as_graph_def().SerializeToString())
                np.save(folder / "z.npy", z)
                np.save(folder / "seed.npy", seed)
                np.testing.assert_allclose(run("run", "--fetch", "y=out.npy"), y, 1e-12, 1e-12)
                ours = run("grad", "--of", "y", "--seed", "seed.npy", "--wrt", "z=out.npy")
                # TensorFlow's gradients of the real transforms have constants in float32.
                np.testing.assert_allclose(ours, gradient, 1e-6 if name == "rfft" else 1e-12, 1e-12)
