"""What PyTorch exports has PyTorch's values and gradients, also at other sizes."""

import logging
import tempfile
import unittest
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from onnxruntime import quantization
from torch_export import EXPORTED, create, export
from torch_models import MODELS

import unigrad as ug

onnxruntime.set_default_logger_severity(4)
torch.set_num_threads(1)
logging.disable(logging.WARNING)  # The quantiser gives advice.

# A batch and a length.
SIZES = [(3, 8), (1, 4)]


def in_onnx_runtime(path, feeds):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # Its fused kernels for quantised models round otherwise than the file says.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(path, options).run(None, feeds)


def feeds_of(inputs):
    return {f"x{i}": x.detach().numpy() for i, x in enumerate(inputs)}


def elements(tensors):
    return np.concatenate([np.asarray(x, np.float64).ravel() for x in tensors])


class Calibration(quantization.CalibrationDataReader):
    def __init__(self, source):
        self.batches = (feeds_of(source.inputs(4, 6)) for _ in range(4))

    def get_next(self):
        return next(self.batches, None)


class PyTorchTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.tolerance = 1e-4

    def assert_near(self, actual, expected, what):
        actual, expected = np.asarray(actual), np.asarray(expected)
        self.assertEqual((actual.dtype, actual.shape), (expected.dtype, expected.shape), what)
        scale = np.abs(expected).max(initial=1)
        np.testing.assert_allclose(actual, expected, 0, self.tolerance * scale, err_msg=what)

    def check(self, kind, exporter):
        source = create(kind)
        if next(source.parameters()).dtype == torch.float16:
            self.tolerance = 2**-7  # A few roundings of each of several layers.
        path = export(source, exporter)
        model = ug.load_model(path)
        torch.manual_seed(1)
        sizes = [(b, EXPORTED[1] if exporter in source.fixed_length else n) for b, n in SIZES]
        for b, n in sizes:
            self.check_values_and_gradients(source, model, source.inputs(b, n))
        self.check_trainable(source, model)
        feeds = feeds_of(source.inputs(*sizes[0]))
        self.check_export(source, model, feeds)
        self.check_save(model, feeds)
        if source.quantised:
            self.check_quantised(source, path, feeds)

    def check_values_and_gradients(self, source, model, inputs):
        source.zero_grad()
        floats = {
            f"x{i}": x.requires_grad_() for i, x in enumerate(inputs) if x.is_floating_point()
        }
        expected = source(*inputs)
        expected = dict(
            zip(model.outputs, expected if type(expected) is tuple else [expected], strict=True)
        )
        seeds = {name: torch.randn_like(y) for name, y in expected.items() if y.is_floating_point()}
        sum((expected[name] * seed).sum() for name, seed in seeds.items()).backward()

        feeds, function = feeds_of(inputs), model.function()
        for name, y in model(feeds).items():
            self.assert_near(y, expected[name].detach(), name)

        def loss(weights, given):
            outputs = function(weights, {**feeds, **given})
            return sum(ug.sum(outputs[name] * seed.numpy()) for name, seed in seeds.items())

        weights = {name: w for name, w in model.weights.items() if self.is_parameter(source, w)}
        given = {name: ug.asarray(feeds[name], feeds[name].dtype) for name in floats}
        by_weight, by_input = ug.grad(loss, (0, 1))(weights, given)
        for name, x in floats.items():
            self.assert_near(by_input[name], x.grad, f"the gradient for {name}")

        # An exporter may rename, transpose, reorder and repeat a parameter's elements.
        parameters = elements(p.detach() for p in source.parameters())
        order = np.argsort(parameters)
        places = order[np.searchsorted(parameters[order], elements(weights.values()))]
        found = np.bincount(places, minlength=len(parameters)) > 0
        self.assertTrue(found.all() or source.fuses)
        ours = np.bincount(places, elements(by_weight[name] for name in weights), len(parameters))
        theirs = elements(p.grad for p in source.parameters())
        self.assert_near(ours[found], theirs[found], "the gradient for the weights")

    @staticmethod
    def is_parameter(source, weight):
        parameters = elements(p.detach() for p in source.parameters())
        values = np.asarray(weight)
        return values.ndim > 0 and values.size > 0 and np.isin(values, parameters).all()

    def check_trainable(self, source, model):
        def is_learned(weight):
            fused = source.fuses and np.asarray(weight).dtype.kind == "f" and weight.ndim > 0
            return fused or self.is_parameter(source, weight)

        learned = {name for name, weight in model.weights.items() if is_learned(weight)}
        self.assertEqual(set(model.trainable_weights), learned)

    def check_export(self, source, model, feeds):
        """ONNX Runtime computes the model's gradient from a file of ours."""
        function, weights = model.function(), model.trainable_weights

        def loss(changed, given):
            outputs = function(changed, given).values()
            return sum(ug.sum(ug.sin(y)) for y in outputs if np.dtype(y.dtype).kind == "f")

        def gradients(given):
            return list(ug.grad(loss)(weights, given).values())

        specs = {
            name: ug.TensorSpec(feeds[name].shape if source.needs_sizes else x.shape, x.dtype, name)
            for name, x in model.inputs.items()
        }
        exported = ug.export_onnx(gradients, specs)
        onnx.checker.check_model(exported, full_check=True)
        for theirs, ours in zip(in_onnx_runtime(exported, feeds), gradients(feeds), strict=True):
            self.assert_near(theirs, ours, "an exported gradient")

    def check_save(self, model, feeds):
        before = next(iter(model(feeds).values()))
        model.weights.update({name: w * 0.75 for name, w in model.trainable_weights.items()})
        model.save(self.folder / "tuned.onnx")
        self.check_against_onnx_runtime(model, self.folder / "tuned.onnx", feeds)
        self.assertFalse(np.allclose(next(iter(model(feeds).values())), before, 1e-2))

    def check_against_onnx_runtime(self, model, path, feeds):
        for (name, ours), theirs in zip(
            model(feeds).items(), in_onnx_runtime(path, feeds), strict=True
        ):
            self.assert_near(ours, theirs, f"{name} of {path.name}")

    def check_quantised(self, source, path, feeds):
        plain = onnx.load(path)
        del plain.graph.value_info[:]  # The quantiser transposes weights, and leaves their shapes.
        onnx.save(plain, path := self.folder / "plain.onnx")
        quantization.quantize_dynamic(path, self.folder / "dynamic.onnx")
        for form in quantization.QuantFormat:
            quantization.quantize_static(
                *(path, self.folder / f"{form}.onnx", Calibration(source), form),
                op_types_to_quantize=["Conv", "MatMul"],
                per_channel=True,
                activation_type=quantization.QuantType.QUInt8,
                reduce_range=True,
            )
        for name in ["dynamic", *quantization.QuantFormat]:
            file = self.folder / f"{name}.onnx"
            self.check_against_onnx_runtime(ug.load_model(file), file, feeds)


for _name, _kind in MODELS.items():
    for _exporter in _kind.exporters:
        setattr(
            PyTorchTest,
            f"test_{_name}_from_{_exporter}",
            lambda self, kind=_kind, exporter=_exporter: self.check(kind, exporter),
        )
