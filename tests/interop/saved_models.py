"""SavedModels that use TensorFlow's state in as many ways as we read.

Run as a program with a folder, it writes the two that are in tests/fixtures.
"""

import contextlib
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

tf1 = tf.compat.v1


def spec(shape: Any, dtype: Any = tf.float32) -> Any:
    return tf.TensorSpec(shape, dtype)


def write_version_2(folder: Path, scratch: Path) -> None:
    """Resource variables, writes in a loop and a branch, tables, and strings beside them."""
    (scratch / "ids.txt").write_text("30\n10\n20\n")
    m = tf.Module()
    m.w = tf.Variable([[1.0, 2.0], [3.0, 4.0]], name="w")
    m.total = tf.Variable([0.0, 0.0], trainable=False, name="total")
    m.calls = tf.Variable(0, dtype=tf.int64, trainable=False, name="calls")
    m.label = tf.Variable("kept", name="label")
    lines = tf.lookup.TextFileInitializer(str(scratch / "ids.txt"), tf.int64, -2, tf.int64, -1)
    m.ids = tf.lookup.StaticHashTable(lines, -1)

    def count(x: Any) -> Any:
        tf.debugging.assert_non_negative(x, message="x is negative")
        before = m.calls.read_value()
        m.calls.assign_add(x)
        return {"before": before, "after": m.calls.read_value()}

    def accumulate(n: Any) -> Any:
        for i in tf.range(n):
            if i % 2 == 0:
                m.total.assign_add(m.w[0] * tf.cast(i, tf.float32))
            else:
                m.calls.assign_add(1)
        return {"total": m.total.read_value()}

    def reset(x: Any) -> Any:
        m.total.assign(x)
        return {}

    def unknown_write(x: Any) -> Any:
        tf.raw_ops.ResourceApplyProximalGradientDescent(
            var=m.total.handle, alpha=1.0, l1=0.0, l2=0.0, delta=x
        )
        return {"x": x}

    signatures = {
        "serving_default": (lambda x: {"y": x @ m.w + m.total}, spec([None, 2])),
        "count": (count, spec([], tf.int64)),
        "accumulate": (accumulate, spec([], tf.int32)),
        "find": (lambda x: {"id": m.ids.lookup(x)}, spec([None], tf.int64)),
        "greet": (lambda x: {"text": x + m.label}, spec([], tf.string)),
        "reset": (reset, spec([2])),
        "shadow": (lambda x: {"y": x * m.w[0], "w": 2 * m.w}, spec([2])),
        "unknown_write": (unknown_write, spec([2])),
    }
    traced = {k: tf.function(f).get_concrete_function(x) for k, (f, x) in signatures.items()}
    tf.saved_model.save(m, str(folder), traced)


def write_version_1(folder: Path) -> None:
    """Reference variables, one of them partitioned, a train op with no output, and two graphs."""
    with tf.Graph().as_default(), tf1.Session() as session:
        x = tf1.placeholder(tf.float32, [None, 4], name="x")
        w = tf1.get_variable(
            "w",
            [4, 2],
            initializer=tf1.constant_initializer(0.5),
            partitioner=tf1.fixed_size_partitioner(2, axis=1),
            use_resource=False,
        )
        step = tf1.Variable(0, trainable=False, name="step", use_resource=False)
        y = tf.matmul(x, tf.convert_to_tensor(w), name="y")
        loss = tf.reduce_sum(y, name="loss")
        train = tf1.train.GradientDescentOptimizer(0.25).minimize(loss, step, name="update")
        train = tf.group(train, name="train")
        with tf.control_dependencies([train]):
            steps = tf.identity(step, name="steps")
        session.run(tf1.global_variables_initializer())

        info = tf1.saved_model.build_tensor_info
        define = tf1.saved_model.build_signature_def
        signatures = {
            "serving_default": define({"x": info(x)}, {"y": info(y)}),
            "train": define({"x": info(x)}, {"loss": info(loss), "steps": info(steps)}),
        }
        builder = tf1.saved_model.Builder(str(folder))
        saver = tf1.train.Saver()
        builder.add_meta_graph_and_variables(session, ["serve"], signatures, saver=saver)
        builder.add_meta_graph(["train", "gpu"], {"only": signatures["train"]}, saver=saver)
        builder.save()


def updates() -> Any:
    """A module with a signature for each op that writes. All return the variables afterwards."""
    random = np.random.default_rng(0)
    m = tf.Module()
    m.v = [tf.Variable(random.uniform(1, 2, [4, 3]).astype(np.float32)) for _ in range(4)]
    m.v[2].assign_add(tf.fill([4, 3], 4.0))
    ops = tf.raw_ops
    rows, points = [3, 0], [[1, 2], [0, 0], [3, 1]]

    def apply(op: Any, variables: int, *scalars: Any, **attributes: Any) -> Any:
        """None among the scalars stands for the gradient."""

        def write(g: Any) -> None:
            values = [v.handle for v in m.v[:variables]]
            values += [g if scalar is None else scalar for scalar in scalars]
            op.__wrapped__(*values, **attributes)

        return write

    adam = (0.8, 0.7, 0.1, 0.9, 0.99, 1e-3, None)
    rms = (0.1, 0.9, 0.5, 1e-3, None)
    writes = {
        "sgd": apply(ops.ResourceApplyGradientDescent, 1, 0.1, None),
        "adamax": apply(ops.ResourceApplyAdaMax, 3, *adam[1:]),
        "amsgrad": apply(ops.ResourceApplyAdamWithAmsgrad, 4, *adam),
        "adagrad": apply(ops.ResourceApplyAdagrad, 2, 0.1, None),
        "adagrad_2": apply(ops.ResourceApplyAdagradV2, 2, 0.1, 0.01, None),
        "adagrad_fixed": apply(ops.ResourceApplyAdagrad, 2, 0.1, None, update_slots=False),
        "adadelta": apply(ops.ResourceApplyAdadelta, 3, 0.1, 0.9, 1e-3, None),
        "rms": apply(ops.ResourceApplyRMSProp, 3, *rms),
        "rms_centered": apply(ops.ResourceApplyCenteredRMSProp, 4, *rms),
        "slice": lambda g: m.v[0][1:, ::2].assign(g[:3, :2]),
        "swap": lambda g: [v.assign(x) for v, x in [(m.v[0], m.v[1] + g), (m.v[1], m.v[0] + 0)]],
        "gather": lambda g: m.v[0].assign(g * tf.gather(m.v[1], [[2]] * 4, batch_dims=1)),
        "gather_nd": lambda g: m.v[0].assign(g * m.v[1].gather_nd(points)),
        "scalar_rows": lambda g: ops.ResourceScatterAdd(
            resource=m.v[0].handle, indices=[1, 1, 2], updates=g[0, 0]
        ),
    }
    for ahead in (False, True):
        flag = {"use_nesterov": ahead}
        writes[f"momentum_{ahead}"] = apply(ops.ResourceApplyMomentum, 2, 0.1, None, 0.9, **flag)
        writes[f"keras_{ahead}"] = apply(ops.ResourceApplyKerasMomentum, 2, 0.1, None, 0.9, **flag)
        writes[f"adam_{ahead}"] = apply(ops.ResourceApplyAdam, 3, *adam, **flag)
    for kind in ("update", "add", "sub", "mul", "min", "max"):
        write = getattr(m.v[0], f"scatter_{kind}")
        writes[f"rows_{kind}"] = lambda g, f=write: f(tf.IndexedSlices(g[:2], rows))
        if write := getattr(m.v[0], f"scatter_nd_{kind}", None):
            writes[f"points_{kind}"] = lambda g, f=write: f(points, g[0])

    def signature(write: Any) -> Any:
        def run(g: Any) -> Any:
            write(g)
            return {"all": tf.stack(m.v)}

        return tf.function(run, autograph=False).get_concrete_function(spec([4, 3]))

    m.all = {name: signature(write) for name, write in writes.items()}
    return m


if __name__ == "__main__":
    target = Path(sys.argv[1]).resolve()
    write_version_1(target / "saved_model_1")
    # The model keeps the path that its table's file had.
    with tempfile.TemporaryDirectory() as temporary, contextlib.chdir(temporary):
        write_version_2(target / "saved_model_2", Path())
