"""TensorFlow runs what unigrad exports, with unigrad's results."""

import unittest
from pathlib import Path

import tensorflow as tf
from exported import difference, faults, read_tensors

# TensorFlow's optimiser takes minutes over the few graphs with more nodes than this.
MOST_OPTIMIZED = 1500


def fault(path: Path) -> str:
    """Runs one exported graph. Returns what is wrong, or nothing."""
    tensors = read_tensors(path.with_suffix(".txt"))
    feeds = {f"{name}:0": value for name, value in tensors.items() if name.startswith("input_")}
    graph = tf.compat.v1.GraphDef.FromString(path.read_bytes())
    config = tf.compat.v1.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = len(graph.node) > MOST_OPTIMIZED
    try:
        with tf.Graph().as_default():
            tf.import_graph_def(graph, name="")
            with tf.compat.v1.Session(config=config) as session:
                fetches = {name: f"{name}:0" for name in tensors if name.startswith("output_")}
                results = session.run(fetches, feeds)
    except (tf.errors.OpError, ValueError) as error:
        return " ".join(str(getattr(error, "message", error)).split())[-300:]
    return difference(results, tensors)


class ExportTest(unittest.TestCase):
    def test_tensorflow_runs_every_op_and_model_with_their_gradients(self) -> None:
        if found := faults("*GraphDef*", "*.pb", fault):
            self.fail(found)
