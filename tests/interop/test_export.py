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
# A 16-bit float may be rounded the other way.
TOLERANCES = {"float64": 1e-7, "float32": 1e-4, "float16": 2**-10, "bfloat16": 2**-7}


def as_written(array: Any, dtype: str) -> Any:
    """The files hold doubles, in which the largest uint64 would round to beyond its range."""
    doubles = array.astype(float)
    return (
        np.asarray(np.minimum(doubles, np.nextafter(2.0**64, 0))) if dtype == "uint64" else doubles
    )


def read_tensors(path: Path) -> dict[str, Any]:
    tensors = {}
    for line in path.read_text().splitlines():
        name, dtype, shape, *values = line.split()
        array = as_written(np.array(values, float), dtype).reshape(json.loads(shape))
        with np.errstate(over="ignore"):  # An input beyond float16's range is an infinity.
            tensors[f"{name}:0"] = array.astype(tf.as_dtype(dtype).as_numpy_dtype)
    return tensors


def agree(actual: Any, expected: Any) -> bool:
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return False
    tolerance = TOLERANCES.get(expected.dtype.name)
    actual, expected = (as_written(x, x.dtype.name) for x in (actual, expected))
    if tolerance is None:
        return bool(np.array_equal(actual, expected))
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
