"""ONNX's checker accepts what unigrad exports, and ONNX Runtime runs it with unigrad's results."""

import unittest
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from exported import difference, faults, read_tensors
from onnx import TensorProto, helper

import unigrad as ug

onnxruntime.set_default_logger_severity(4)


def pass_bfloat16_as_float32(graph):
    """ONNX Runtime's Python binding has no arrays of bfloat16."""
    for value in [*graph.input, *graph.output]:
        if value.type.tensor_type.elem_type != TensorProto.BFLOAT16:
            continue
        inner, outer = value.name, value.name + "_float32"
        if value in graph.input:
            graph.node.insert(
                0, helper.make_node("Cast", [outer], [inner], to=TensorProto.BFLOAT16)
            )
        else:
            graph.node.append(helper.make_node("Cast", [inner], [outer], to=TensorProto.FLOAT))
        value.name, value.type.tensor_type.elem_type = outer, TensorProto.FLOAT


def fault(path: Path) -> str:
    """Runs one exported file. Returns what is wrong, or nothing."""
    tensors = read_tensors(path.with_suffix(".txt"))
    model = onnx.load(path)
    names = [[value.name for value in side] for side in (model.graph.input, model.graph.output)]
    if [*names[0], *names[1]] != list(tensors):
        return f"the inputs and outputs are {names}"
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    try:
        onnx.checker.check_model(model, full_check=True)
        pass_bfloat16_as_float32(model.graph)
        feeds = {
            value.name: tensors[name] if value.name == name else tensors[name].astype(np.float32)
            for name, value in zip(names[0], model.graph.input, strict=True)
        }
        results = onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feeds)
    except Exception as error:  # The two libraries' errors have no narrower base.
        return " ".join(str(error).split())[-300:]
    outputs = {
        name: result if value.name == name else result.astype(tensors[name].dtype)
        for name, value, result in zip(names[1], model.graph.output, results, strict=True)
    }
    return difference(outputs, tensors)


class RuntimeTest(unittest.TestCase):
    def test_onnx_runtime_runs_every_op_and_model_with_their_gradients(self):
        if found := faults("*Onnx*", "*.onnx", fault):
            self.fail(found)

    def test_an_index_that_is_out_of_range_fails_the_run(self):
        x = np.arange(6, dtype=np.float32).reshape(2, 3)
        rows = ug.export_onnx(lambda x, i: ug.raw_ops.GatherV2(x, i[0], 0), x, np.zeros(2, int))
        element = ug.export_onnx(ug.raw_ops.GatherNd, x, np.zeros(2, int))
        for exported, indices, message in [
            (rows, [-1, 0], "out of data bounds"),
            (rows, [2, 0], "out of data bounds"),
            (element, [0, 3], "GatherNd: an index is out of range"),
        ]:
            with self.assertRaisesRegex(Exception, message):
                feeds = {"input_0": x, "input_1": np.array(indices)}
                onnxruntime.InferenceSession(exported).run(None, feeds)
