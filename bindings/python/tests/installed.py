"""Checks an installed package, for check-packages. The arguments are modules to import first."""

import importlib.util
import os
import sys
from pathlib import Path
from typing import Any

import numpy as np

# Everything is loaded globally, where a clash of symbols cannot go unnoticed.
if "tensorflow" in sys.argv:
    sys.setdlopenflags(os.RTLD_NOW | os.RTLD_GLOBAL)
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
MODULES = {name: importlib.import_module(name) for name in [*sys.argv[1:], "unigrad"]}
ug = MODULES["unigrad"]
X = np.random.default_rng(0).normal(size=(64, 2)).astype(np.float32)


def predict(weights: Any, x: Any) -> Any:
    return ug.tanh(x @ weights[0] + 1) @ weights[1]


def train() -> Any:
    """Learns whether two numbers have the same sign."""
    labels, adam = (X[:, 0] * X[:, 1] > 0).astype(np.int32), ug.Adam(0.05)

    def loss(weights: Any) -> Any:
        return ug.sparse_softmax_cross_entropy(predict(weights, X), labels).mean()

    step = ug.function(lambda weights, state: adam.step(weights, ug.grad(loss)(weights), state))
    weights = [ug.init.glorot_normal(0, (2, 16)), ug.init.glorot_normal(1, (16, 2))]
    state = adam.init(weights)
    for _ in range(300):
        weights, state = step(weights, state)
    assert (predict(weights, X).argmax(1) == labels).mean() > 0.95
    return weights


def check_mlir() -> None:
    """The plug-in of the extra "xla" is found, though nothing names it."""
    ug.set_tracing_implementation("mlir")
    assert all(weight.device == "/xla:0" for weight in train())
    assert "jax" not in sys.modules
    print('It trains under "mlir" on', ", ".join(ug.devices()))


def check_tensorflow(tf: Any, graph: bytes, expected: Any) -> None:
    @tf.function
    def run(x: Any) -> Any:
        definition = tf.compat.v1.GraphDef.FromString(graph)
        return tf.graph_util.import_graph_def(definition, {"input_0": x}, ["output_0:0"])[0]

    np.testing.assert_allclose(run(X), expected, 1e-4, 1e-4)
    theirs = tf.function(tf.sin).get_concrete_function(X).graph.as_graph_def().SerializeToString()
    np.testing.assert_allclose(ug.import_graph(theirs)(X), np.sin(X), 1e-5)
    assert np.array_equal(ug.asarray(tf.constant(X)), X)


def check_torch(torch: Any) -> None:
    theirs = torch.tensor(X)
    ours = ug.from_dlpack(theirs)
    assert ours.numpy().ctypes.data == theirs.data_ptr() != torch.from_dlpack(ours).data_ptr()
    assert np.array_equal(ug.from_dlpack(theirs.T), X.T)
    product = torch.from_dlpack(ours.T @ ours)
    assert torch.allclose(product, theirs.T @ theirs, 1e-4, 1e-4)


def check_jax(jax: Any) -> None:
    ours = ug.from_dlpack(jax.numpy.asarray(X))
    assert np.array_equal(jax.numpy.from_dlpack(-ours), -X)


def main() -> None:
    package = Path(str(ug.__file__)).parent
    assert Path(ug.get_library()).is_relative_to(package)
    weights = train()
    expected = predict(weights, X)
    graph = ug.export_graph(lambda x: predict(weights, x), X)
    np.testing.assert_allclose(ug.import_graph(graph)(X), expected, 1e-4, 1e-4)
    if len(MODULES) == 1:
        maps = Path("/proc/self/maps").read_text()
        assert not any(f"/lib{name}" in maps for name in ("absl", "protobuf", "sleef", "zip"))
        if importlib.util.find_spec("xla_plugins"):
            check_mlir()
    if "tensorflow" in MODULES:
        check_tensorflow(MODULES["tensorflow"], graph, expected)
    if "torch" in MODULES:
        check_torch(MODULES["torch"])
    if "jax" in MODULES:
        check_jax(MODULES["jax"])
    print(f"unigrad {ug.__version__} works, after importing {', '.join(MODULES)}")


if __name__ == "__main__":
    main()
