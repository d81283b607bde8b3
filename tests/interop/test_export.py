"""TensorFlow runs what unigrad exports, with unigrad's results.

UNIGRAD_EXPORTS names a folder to keep the graphs in.
"""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

# TensorFlow's optimiser takes minutes over the few graphs with more nodes than this.
MOST_OPTIMIZED = 1500


def read_tensors(path: Path) -> dict[str, Any]:
    tensors = {}
    for line in path.read_text().splitlines():
        name, dtype, shape, *values = line.split()
        tensors[f"{name}:0"] = np.array(values, float).astype(dtype).reshape(json.loads(shape))
    return tensors


def agree(actual: Any, expected: Any) -> bool:
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return False
    if expected.dtype.kind != "f":
        return bool(np.array_equal(actual, expected))
    tolerance = 1e-4 if expected.dtype == np.float32 else 1e-7
    scale = np.abs(expected[np.isfinite(expected)]).max(initial=1)
    return bool(np.allclose(actual, expected, tolerance, tolerance * scale, equal_nan=True))


def fault(path: Path) -> str:
    """Runs one exported graph. Returns what is wrong, or nothing."""
    tensors = read_tensors(path.with_suffix(".txt"))
    feeds = {name: value for name, value in tensors.items() if name.startswith("input_")}
    graph = tf.compat.v1.GraphDef.FromString(path.read_bytes())
    config = tf.compat.v1.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = len(graph.node) > MOST_OPTIMIZED
    try:
        with tf.Graph().as_default():
            tf.import_graph_def(graph, name="")
            with tf.compat.v1.Session(config=config) as session:
                results = session.run({name: name for name in tensors if name not in feeds}, feeds)
    except (tf.errors.OpError, ValueError) as error:
        return " ".join(str(getattr(error, "message", error)).split())[-300:]
    for name, result in results.items():
        if not agree(np.asarray(result), tensors[name]):
            actual, expected = (np.ravel(x)[:8].tolist() for x in (result, tensors[name]))
            return f"{name} is {actual}, not {expected}"
    return ""


class ExportTest(unittest.TestCase):
    def test_tensorflow_runs_every_op_and_model_with_their_gradients(self) -> None:
        with tempfile.TemporaryDirectory() as temporary:
            folder = os.environ.get("UNIGRAD_EXPORTS", temporary)
            subprocess.run(
                [Path(os.environ["UNIGRAD_BIN"], "graphdef_test"), "--gtest_filter=RoundTrip.*"],
                env={**os.environ, "UNIGRAD_EXPORTS": folder, "GTEST_BRIEF": "1"},
                check=True,
            )
            graphs = sorted(Path(folder).glob("*.pb"))
            self.assertTrue(graphs)
            faults = [f"{path.stem}: {why}" for path in graphs if (why := fault(path))]
            if faults:
                self.fail("\n".join(faults))
