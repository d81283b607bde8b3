"""TensorFlow runs what unigrad exports, with unigrad's results."""

import os
import subprocess
import tempfile
import unittest
from collections import defaultdict
from pathlib import Path

import numpy as np
import tensorflow as tf

# A session costs far more than a small graph does.
GRAPHS_PER_SESSION = 200


def fault(session: tf.compat.v1.Session, name: str, arrays: list[Path]) -> str:
    """Runs the graph that was imported under `name`. Returns what is wrong, or nothing."""
    tensors = {f"{name}/{path.suffixes[-2][1:]}:0": np.load(path) for path in arrays}
    feeds = {key: value for key, value in tensors.items() if "/input_" in key}
    try:
        results = session.run({key: key for key in tensors if key not in feeds}, feeds)
    except tf.errors.OpError as error:
        return str(error.message)[-400:]
    for key, result in results.items():
        actual, expected = np.asarray(result), tensors[key]
        same = (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
        if same and expected.dtype.kind == "f":
            tolerance = 1e-4 if expected.dtype == np.float32 else 1e-7
            scale = np.abs(expected[np.isfinite(expected)]).max(initial=1)
            same = np.allclose(actual, expected, tolerance, tolerance * scale, equal_nan=True)
        elif same:
            same = np.array_equal(actual, expected)
        if not same:
            return f"{key} is {actual.ravel()[:8]}, not {expected.ravel()[:8]}"
    return ""


class ExportTest(unittest.TestCase):
    def test_tensorflow_runs_every_op_and_model_with_their_gradients(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(
                [Path(os.environ["UNIGRAD_BIN"], "graphdef_test"), "--gtest_filter=RoundTrip.*"],
                env={**os.environ, "UNIGRAD_EXPORTS": folder, "GTEST_BRIEF": "1"},
                check=True,
            )
            arrays = defaultdict(list)
            for path in Path(folder).glob("*.npy"):
                arrays[path.name.rsplit(".", 2)[0]].append(path)
            graphs = sorted(Path(folder).glob("*.pb"))
            self.assertTrue(graphs)
            faults = []
            for first in range(0, len(graphs), GRAPHS_PER_SESSION):
                with tf.Graph().as_default(), tf.compat.v1.Session() as session:
                    batch = graphs[first : first + GRAPHS_PER_SESSION]
                    for path in batch:
                        graph = tf.compat.v1.GraphDef.FromString(path.read_bytes())
                        tf.import_graph_def(graph, name=path.stem)
                    for path in batch:
                        if why := fault(session, path.stem, arrays[path.stem]):
                            faults.append(f"{path.stem}: {why}")
            self.assertFalse(faults, "\n".join(faults))
