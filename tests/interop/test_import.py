"""unigrad imports graphs that TensorFlow writes, with TensorFlow's results and gradients.

Each becomes a case for the conformance runner. UNIGRAD_IMPORTS names a folder to keep them in.
"""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import keras
import models
import numpy as np
import tensorflow as tf
from models import Model
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

RANDOM = np.random.default_rng(1)


def draw(shape: tuple[int, ...]) -> Any:
    return RANDOM.uniform(-1, 1, shape).astype(np.float32)


class Example:
    """Inputs for a model, with its result and gradients."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.function = tf.function(lambda *xs: model.function(*xs))
        self.inputs = [tf.constant(draw(shape)) for shape in model.shapes]
        with tf.GradientTape() as tape:
            tape.watch(self.inputs)
            self.result = model.function(*self.inputs)
        self.seed = draw(self.result.shape)
        self.gradients = []
        if model.differentiable:
            gradients = tape.gradient(self.result, self.inputs, tf.constant(self.seed))
            self.gradients = [tf.convert_to_tensor(gradient) for gradient in gradients]

    def specs(self) -> list[Any]:
        return [tf.TensorSpec((None, *shape[1:])) for shape in self.model.shapes]

    def gradient_ops(self, *inputs: tf.Tensor) -> Any:
        result = self.model.function(*inputs)
        return tf.convert_to_tensor(tf.gradients(result, inputs, tf.constant(self.seed))[0])

    def write(
        self, folder: Path, graph: Any, inputs: list[Any], output: Any, is_gradient: bool
    ) -> None:
        folder.mkdir(exist_ok=True)

        def save(stem: str, array: Any) -> str:
            np.save(folder / stem, array)
            return f"{stem}.npy"

        def by_input(stem: str, arrays: list[Any]) -> dict[str, str]:
            pairs = enumerate(zip(inputs, arrays, strict=True))
            return {x.name: save(f"{stem}{i}", array) for i, (x, array) in pairs}

        (folder / "graph.pb").write_bytes(graph.as_graph_def().SerializeToString())
        case = {
            "graph": "graph.pb",
            "feeds": by_input("feed", self.inputs),
            "fetches": {
                output.name: save("result", self.gradients[0] if is_gradient else self.result)
            },
            "rtol": 1e-3,
            "atol": 1e-4,
        }
        if self.gradients and not is_gradient:
            case["gradient"] = {
                "of": output.name,
                "seed": save("seed", self.seed),
                "wrt": by_input("gradient", self.gradients),
            }
        (folder / "case.json").write_text(json.dumps(case))

    def freeze(self, stem: Path) -> None:
        """Writes it with functional control flow, and with Switch and Merge where that differs."""
        functions = {"": self.function}
        if self.model.with_gradient_ops:
            functions["_gradient"] = tf.function(self.gradient_ops)
        for kind, function in functions.items():
            concrete = function.get_concrete_function(*self.specs())
            for lowered in (
                [False, True] if concrete.graph.as_graph_def().library.function else [False]
            ):
                frozen = convert_variables_to_constants_v2(concrete, lower_control_flow=lowered)
                folder = Path(f"{stem}{kind}{'_lowered' if lowered else ''}")
                self.write(folder, frozen.graph, frozen.inputs, frozen.outputs[0], bool(kind))

    def build_as_version_1(self, folder: Path) -> None:
        tf.compat.v1.disable_control_flow_v2()
        try:
            with tf.Graph().as_default() as graph:
                inputs = [tf.compat.v1.placeholder(s.dtype, s.shape) for s in self.specs()]
                self.write(folder, graph, inputs, self.model.function(*inputs), False)
        finally:
            tf.compat.v1.enable_control_flow_v2()


class ImportTest(unittest.TestCase):
    def setUp(self) -> None:
        keras.utils.set_random_seed(1)
        temporary = tempfile.TemporaryDirectory()
        self.addCleanup(temporary.cleanup)
        self.folder = Path(os.environ.get("UNIGRAD_IMPORTS", temporary.name), self._testMethodName)
        self.folder.mkdir(parents=True, exist_ok=True)

    def check(self, table: dict[str, Model], version_1: bool = False) -> None:
        for name, model in table.items():
            example = Example(model)
            example.freeze(self.folder / name)
            if version_1:
                example.build_as_version_1(self.folder / f"{name}_version_1")
        runner = Path(os.environ["UNIGRAD_BIN"], "unigrad_conformance")
        run = subprocess.run([runner, self.folder], capture_output=True, text=True, check=False)
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)

    def test_keras_models(self) -> None:
        self.check(models.keras_models())

    def test_loops_branches_and_arrays(self) -> None:
        self.check(models.control_flow_models(), version_1=True)

    def test_ops_that_the_importer_translates(self) -> None:
        self.check(models.op_models())
