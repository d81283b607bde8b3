"""Writes samples/, the files that the docs take for granted. It needs TensorFlow.

frozen.pb is a classifier with random weights, x.npy and labels.npy are a batch for it, and dy.npy
is shaped like its logits.
"""

from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

FOLDER = Path(__file__).resolve().parent / "samples"
ROWS, FEATURES, HIDDEN, CLASSES = 16, 4, 8, 3
generator = np.random.default_rng(0)


def draw(*shape: int) -> Any:
    return generator.standard_normal(shape, np.float32)


def dense(x: Any, size: int, name: str) -> Any:
    with tf.name_scope(name):
        kernel = tf.constant(draw(x.shape[1], size), name="kernel")
        return tf.nn.bias_add(x @ kernel, tf.constant(draw(size), name="bias"))


def model(x: Any) -> Any:
    return tf.identity(dense(tf.tanh(dense(x, HIDDEN, "layer1")), CLASSES, "layer2"), "logits")


def main() -> None:
    function = tf.function(model).get_concrete_function(tf.TensorSpec([None, FEATURES]))
    tf.io.write_graph(function.graph.as_graph_def(), str(FOLDER), "frozen.pb", as_text=False)
    x = draw(ROWS, FEATURES)
    np.save(FOLDER / "x.npy", x)
    np.save(FOLDER / "labels.npy", x[:, :CLASSES].argmax(axis=1))
    np.save(FOLDER / "dy.npy", draw(ROWS, CLASSES))


if __name__ == "__main__":
    main()
