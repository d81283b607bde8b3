"""Linear algebra agrees with SciPy, here and exported, and imported graphs with TensorFlow."""

import unittest
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.linalg
import tensorflow as tf

import unigrad as ug

Function = Callable[..., Any]
RANDOM = np.random.default_rng(1)


def least_squares(m: Any, a: Any) -> Any:
    x, _, _, s = m.lstsq(a, np.ones((a.shape[0], 2)))
    return x, s


def singular_triples(m: Any, a: Any) -> Any:
    """The signs of a pair of vectors cancel."""
    u, s, vh = m.svd(a, full_matrices=False)
    return s, u[:, :, None] * vh


def eigenpairs(m: Any, a: Any) -> Any:
    values, v = m.eigh(a + a.T)
    return values, v[:, :, None] * v.T


def cholesky(m: Any, a: Any) -> Any:
    options = {"lower": True} if m is scipy.linalg else {}
    factor = m.cholesky(a @ a.T, **options)
    return factor, m.cho_solve((factor, True), a)


def triangular(m: Any, a: Any) -> Any:
    return m.solve_triangular(a + 9 * np.eye(a.shape[0]), a, "T", False)


# Each takes the module and a matrix.
OF_ANY_SHAPE: dict[str, Function] = {
    "lstsq": least_squares,
    "lu": lambda m, a: m.lu(a),
    "pinv": lambda m, a: m.pinv(a),
    "qr": lambda m, a: tuple(m.qr(a, mode="economic" if m is scipy.linalg else "reduced")),
    "svd": singular_triples,
    "svdvals": lambda m, a: m.svdvals(a),
}
OF_SQUARES: dict[str, Function] = {
    "cholesky": cholesky,
    "det": lambda m, a: m.det(a),
    "eigh": eigenpairs,
    "eigvalsh": lambda m, a: m.eigvalsh(a + a.T),
    "expm": lambda m, a: m.expm(a),
    "inv": lambda m, a: m.inv(a),
    "solve": lambda m, a: m.solve(a, a[0]),
    "solve_triangular": triangular,
}


def run_in_tensorflow(graph: bytes, a: Any, count: int) -> Any:
    with tf.Graph().as_default():
        tf.import_graph_def(tf.compat.v1.GraphDef.FromString(graph), name="")
        with tf.compat.v1.Session() as session:
            return session.run([f"output_{i}:0" for i in range(count)], {"input_0:0": a})


def in_tensorflow(a: Any) -> Any:
    positive = a @ tf.transpose(a) + tf.eye(4, dtype=a.dtype)
    factor = tf.linalg.cholesky(a + 9 * tf.linalg.diag(tf.ones(4, a.dtype)))
    s, u, v = tf.linalg.svd(a[:3])
    values, vectors = tf.linalg.eigh(a)
    parts = [
        tf.linalg.diag_part(factor),
        tf.linalg.cholesky_solve(factor, a),
        tf.linalg.solve(tf.linalg.set_diag(a, 5 + a[0]), a, adjoint=True),
        tf.linalg.inv(positive),
        tf.linalg.det(a),
        tf.linalg.slogdet(a)[1],
        tf.linalg.logdet(positive),
        tf.linalg.trace(a),
        *tf.linalg.qr(a[:, :3]),
        tf.raw_ops.MatrixSolveLs(
            matrix=a[:, :2], rhs=a[:, 2:], l2_regularizer=tf.constant(0.5, tf.float64)
        ),
        s,
        tf.matmul(u, v, transpose_b=True),
        values,
        vectors**2,
    ]
    return tf.add_n([tf.reduce_sum(tf.sin(x)) for x in parts])


class LinalgTest(unittest.TestCase):
    def assert_near(self, actual: Any, expected: Any) -> None:
        for x, y in zip(ug.tree.leaves(actual), ug.tree.leaves(expected), strict=True):
            np.testing.assert_allclose(x, y, 0, 1e-9 * np.abs(y).max(), strict=True)

    def check(self, f: Function, a: Any) -> None:
        def with_gradient(x: ug.Tensor) -> Any:
            results, pull_back = ug.vjp(lambda x: ug.tree.leaves(f(ug.linalg, x)), x)
            return [*results, *pull_back([ug.cos(result) for result in results])]

        ours = ug.jit(with_gradient)(a)
        self.assert_near(ours[:-1], f(scipy.linalg, a))
        exported = ug.export_graph(with_gradient, a)
        self.assert_near(run_in_tensorflow(exported, a, len(ours) - 1), f(scipy.linalg, a))
        if max(a.shape) < 10:  # The cosine of a large result has lost its digits.
            self.assert_near(run_in_tensorflow(exported, a, len(ours)), ours)

    def test_results_and_exports_agree_with_scipy(self) -> None:
        for m, n in [(5, 5), (80, 80), (7, 3), (3, 7), (90, 40), (40, 90)]:
            for name, f in (OF_ANY_SHAPE | (OF_SQUARES if m == n else {})).items():
                with self.subTest(name, shape=(m, n)):
                    self.check(f, RANDOM.normal(size=(m, n)))

    def test_an_imported_graph_has_tensorflows_value_and_gradient(self) -> None:
        a = RANDOM.normal(size=(4, 4))
        with tf.Graph().as_default() as graph:
            x = tf.compat.v1.placeholder(a.dtype, a.shape, "x")
            y = tf.identity(in_tensorflow(x), "y")
            slope = tf.identity(tf.gradients(y, x)[0], "slope")
            with tf.compat.v1.Session() as session:
                expected = session.run([y, slope], {x: a})
        imported = ug.import_graph(graph.as_graph_def().SerializeToString())
        self.assert_near(imported.run(["y", "slope"], {"x": a}), expected)
        self.assert_near(ug.value_and_grad(lambda x: imported.run("y", {"x": x}))(a), expected)
