"""The ops of trained models give TensorFlow's values and gradients, ties and edges included.

Each call is imported with its sizes known and with them open, run by name, and exported again.
"""

import itertools
import os
import sys
import unittest
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

os.environ["UNIGRAD_LIBRARY"] = str(Path(os.environ["UNIGRAD_BIN"]).parent / "lib/libunigrad.so")
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bindings/python"))

import unigrad as ug

RANDOM = np.random.default_rng(1)
f32, i32, i64 = np.float32, np.int32, np.int64


def draw(*shape: int, low: float = -1, high: float = 1) -> Any:
    return RANDOM.uniform(low, high, shape).astype(f32)


def whole(*shape: int, high: int, dtype: Any = f32) -> Any:
    """Few values, and so many ties."""
    return RANDOM.integers(0, high, shape).astype(dtype)


def boxes(*shape: int) -> Any:
    """Some have their corners swapped."""
    corner = draw(*shape, 2, low=-0.1, high=0.9)
    return np.concatenate([corner, corner + draw(*shape, 2, low=-0.1, high=0.4)], -1)


def outputs_of(result: Any) -> list[Any]:
    return list(result) if isinstance(result, list | tuple) else [result]


def run_in_tensorflow(graph: bytes, fetches: list[str], feeds: dict[str, Any]) -> Any:
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        tf.import_graph_def(tf.compat.v1.GraphDef.FromString(graph), name="")
        return session.run(fetches, feeds)


class Call:
    """One op. Its arrays and NumPy scalars are the inputs, in order, and the rest attributes."""

    def __init__(self, op: str, arguments: dict[str, Any]) -> None:
        self.op = op
        self.inputs = {k: x for k, x in arguments.items() if isinstance(x, np.ndarray | np.generic)}
        self.attributes = {k: x for k, x in arguments.items() if k not in self.inputs}

    def in_tensorflow(self, inputs: dict[str, Any]) -> list[Any]:
        return outputs_of(getattr(tf.raw_ops, self.op)(**inputs, **self.attributes))

    def imported(self, sized: bool) -> Any:
        with tf.Graph().as_default() as graph:
            inputs = {}
            for name, x in self.inputs.items():
                # TensorFlow needs the length of `paddings`.
                shape = x.shape if sized or name == "paddings" else [None] * x.ndim
                inputs[name] = tf.compat.v1.placeholder(x.dtype, shape, name)
            fetches = [y.name for y in self.in_tensorflow(inputs)]
        ours = ug.import_graph(graph.as_graph_def().SerializeToString())
        return lambda feeds: ours.run(fetches, feeds)

    def by_name(self, inputs: dict[str, Any]) -> list[Any]:
        return outputs_of(ug.execute(self.op, *(inputs[k] for k in self.inputs), **self.attributes))

    def exported(self, inputs: dict[str, Any], count: int) -> Any:
        specs = {name: ug.TensorSpec(x.shape, x.dtype, name) for name, x in inputs.items()}
        feeds = {f"{name}:0": x for name, x in inputs.items()}
        graph = ug.export_graph(self.by_name, specs)
        return run_in_tensorflow(graph, [f"output_{i}:0" for i in range(count)], feeds)


class OpTest(unittest.TestCase):
    def assert_close(self, actual: Sequence[Any], expected: Sequence[Any]) -> None:
        for x, y in zip(map(np.asarray, actual), map(np.asarray, expected), strict=True):
            scale = np.abs(y[np.isfinite(y)].astype(float)).max(initial=1)
            tolerance = 2e-5 if y.dtype.kind == "f" else 0
            np.testing.assert_allclose(x, y, tolerance, tolerance * scale, strict=True)

    def check(self, op: str, wrt: str = "", of: Sequence[int] = (0,), **arguments: Any) -> None:
        """`wrt` names the inputs for which TensorFlow has the gradient of the outputs `of`."""
        call, names = Call(op, arguments), wrt.split()
        theirs = {name: tf.constant(x) for name, x in call.inputs.items()}
        with tf.GradientTape() as tape:
            tape.watch([theirs[name] for name in names])
            expected = call.in_tensorflow(theirs)
        seeds = [draw(*expected[i].shape) for i in of]
        targets, sources = [expected[i] for i in of], [theirs[name] for name in names]
        slopes = names and tape.gradient(targets, sources, [tf.constant(s) for s in seeds])
        ours = {name: ug.asarray(x, widen=False) for name, x in call.inputs.items()}
        ways = {"sized": call.imported(True), "open": call.imported(False)}
        is_ours = op in ug.list_ops()
        for way, run in (ways | ({"eager": call.by_name} if is_ours else {})).items():
            with self.subTest(op=op, way=way, **call.attributes):
                self.assert_close(run(ours), expected)
                if names:
                    with ug.Tape() as recording:
                        recording.watch([ours[name] for name in names])
                        results = run(ours)
                        total = sum(ug.sum(results[i] * s) for i, s in zip(of, seeds, strict=True))
                    gradients = recording.gradient(total, [ours[name] for name in names])
                    self.assert_close(gradients, [tf.convert_to_tensor(g) for g in slopes])
        if is_ours:
            with self.subTest(op=op, way="exported", **call.attributes):
                self.assert_close(call.exported(call.inputs, len(expected)), expected)

    def test_recurrent_cells(self) -> None:
        state = {"cs_prev": draw(3, 5), "h_prev": draw(3, 5), "w": draw(9, 20)}
        state |= {"wci": draw(5), "wcf": draw(5), "wco": draw(5), "b": draw(20)}
        for peephole in False, True:
            self.check("LSTMBlockCell", x=draw(3, 4), **state, use_peephole=peephole, cell_clip=0.5)
            # TensorFlow's gradient is only that of cs and h, and ignores the clipping. For V2 it
            # takes the gates in the other op's order, and so is wrong.
            wrt = "x cs_prev h_prev w b" + " wci wcf wco" * peephole
            block = {"seq_len_max": i64(6), "x": draw(6, 3, 4), **state, "use_peephole": peephole}
            self.check("BlockLSTM", wrt, (1, 6), **block, cell_clip=-1.0)
            self.check("BlockLSTMV2", **block, cell_clip=0.75)
        gru = {"w_ru": draw(9, 10), "w_c": draw(9, 5), "b_ru": draw(10), "b_c": draw(5)}
        self.check("GRUBlockCell", x=draw(3, 4), h_prev=draw(3, 5), **gru)

    def test_suppression(self) -> None:
        # On a grid, scores tie and overlaps equal the threshold.
        tied = {"boxes": whole(200, 4, high=5), "scores": whole(200, high=6) - 2}
        drawn = {"boxes": boxes(2000), "scores": draw(2000)}
        none = {"boxes": boxes(0), "scores": draw(0)}
        for given, most in (tied, 300), (drawn, 150), (drawn, 0), (none, 3):
            given = given | {"max_output_size": i32(most)}
            self.check("NonMaxSuppression", **given, iou_threshold=0.25)
            given["iou_threshold"] = f32(0.5)
            self.check("NonMaxSuppressionV2", **given)
            given["score_threshold"] = f32(-1)
            self.check("NonMaxSuppressionV3", **given)
            self.check("NonMaxSuppressionV4", **given, pad_to_max_output_size=True)
            self.check("NonMaxSuppressionV5", **given, soft_nms_sigma=f32(0))
        for least in 0.2, -0.9:
            soft = {"boxes": boxes(120), "scores": draw(120), "max_output_size": i32(130)}
            soft |= {"iou_threshold": f32(0.3), "score_threshold": f32(least)}
            soft["soft_nms_sigma"] = f32(0.25)
            self.check("NonMaxSuppressionV5", **soft, pad_to_max_output_size=True)
            # Only in float64 is the loop exported, in place of TensorFlow's own op.
            wide = {name: x.astype(float) if x.dtype == f32 else x for name, x in soft.items()}
            call = Call("NonMaxSuppressionV5", wide)
            self.assert_close(call.exported(wide, 3), call.by_name(wide))
        self.check(
            "NonMaxSuppressionWithOverlaps", overlaps=draw(60, 60), scores=whole(60, high=9),
            max_output_size=i32(20), overlap_threshold=f32(0.7), score_threshold=f32(1),
        )  # fmt: skip
        for sets, size, flag in (1, 300, False), (4, 300, True), (1, 3, True):
            self.check(
                "CombinedNonMaxSuppression", boxes=boxes(2, size, sets), scores=draw(2, size, 4),
                max_output_size_per_class=i32(10), max_total_size=i32(50 if flag else 25),
                iou_threshold=f32(0.3), score_threshold=f32(0.1), pad_per_class=flag,
                clip_boxes=not flag,
            )  # fmt: skip

    def test_crops(self) -> None:
        # Whether a box that ends at the edge has its last sample inside depends on the rounding,
        # which in TensorFlow's gradient for the boxes differs from that of its result.
        ends = np.concatenate([draw(300, 2, low=0), np.ones((300, 2), f32)], 1)
        grid = whole(40, 4, high=5) / 4
        for corners, size in (boxes(40), [5, 3]), (ends, [7, 4]), (grid, [3, 5]), (grid, [1, 1]):
            where = {"boxes": corners, "box_ind": whole(len(corners), high=2, dtype=i32)}
            where["crop_size"] = i32(size)
            image = draw(2, 13, 9, 3)
            self.check(
                "CropAndResize", "image" + " boxes" * (corners is not ends), image=image, **where
            )
            options = {"method": "nearest", "extrapolation_value": 2.0}
            self.check("CropAndResize", "image", image=image, **where, **options)
        self.check("CropAndResize", image=whole(2, 4, 4, 1, high=255, dtype=np.uint8), **where)
        where |= {"boxes": boxes(0), "box_ind": i32([])}
        self.check("CropAndResize", image=image, **where)

    def test_warps(self) -> None:
        turned = f32([[0.9, 0.4, -7, -0.3, 1.2, -6, 0.01, 0.02], [1, 0, -9.5, 0, 1, 3, -0.25, 0]])
        warp = {"images": draw(2, 5, 6, 2), "transforms": turned, "output_shape": i32([17, 19])}
        for mode, how in itertools.product(
            ["CONSTANT", "REFLECT", "WRAP", "NEAREST"], ["NEAREST", "BILINEAR"]
        ):
            options = {"interpolation": how, "fill_mode": mode}
            self.check("ImageProjectiveTransformV3", **warp, fill_value=f32(3), **options)
        warp |= {"images": whole(2, 5, 6, 1, high=255, dtype=np.uint8), "transforms": turned[:1]}
        self.check("ImageProjectiveTransformV2", **warp, interpolation="NEAREST")

    def test_resizing(self) -> None:
        for size in [3, 20], [1, 7]:
            given = {"images": draw(2, 11, 7, 2), "size": i32(size)}
            for options in {}, {"align_corners": True}, {"half_pixel_centers": True}:
                self.check("ResizeBicubic", "images", **given, **options)
            for aligned in False, True:
                self.check("ResizeArea", **given, align_corners=aligned)
        given |= {"size": i32([5, 12]), "scale": f32([0.4, 1.5]), "translation": f32([-0.3, 2])}
        kernels = "lanczos1 lanczos3 lanczos5 gaussian box triangle keyscubic mitchellcubic"
        for kernel, smooth in itertools.product(kernels.split(), [False, True]):
            self.check("ScaleAndTranslate", "images", **given, kernel_type=kernel, antialias=smooth)

    def test_colours(self) -> None:
        drawn = draw(2, 4, 5, 3, low=0)
        self.check("RGBToHSV", "images", images=drawn)
        for images in drawn, whole(2, 6, 6, 3, high=3) / 2:
            self.check("RGBToHSV", images=images)
            self.check("HSVToRGB", images=images)
            self.check("AdjustHue", images=images - 0.25, delta=f32(-0.3))
            self.check("AdjustSaturation", images=images * 255, scale=f32(1.7))
            self.check("AdjustContrastv2", images=images, contrast_factor=f32(0.4))

    def test_windows(self) -> None:
        for padding, x in itertools.product(
            ["SAME", "VALID"], [draw(2, 8, 7, 3), whole(2, 6, 9, 2, high=3)]
        ):
            slide = {"strides": [1, 2, 3, 1], "padding": padding}
            rates, window = [1, 2, 1, 1], [1, 3, 4, 1]
            self.check(
                "ExtractImagePatches", "images", images=x, ksizes=window, rates=rates, **slide
            )
            taps = whole(3, 2, x.shape[3], high=2)
            self.check("Dilation2D", "input filter", input=x, filter=taps, rates=rates, **slide)
            for flag in False, True:
                options = {"ksize": window, "include_batch_in_index": flag}
                self.check("MaxPoolWithArgmax", "input", input=x, **options, **slide)

    def test_three_spatial_axes(self) -> None:
        x, taps = draw(2, 5, 4, 6, 2), draw(2, 3, 2, 2, 3)
        for padding in "SAME", "VALID":
            slide = {"strides": [1, 2, 1, 2, 1], "padding": padding}
            y = draw(*tf.raw_ops.Conv3D(input=x, filter=taps, **slide).shape)
            self.check("Conv3D", "input filter", input=x, filter=taps, **slide)
            given = {"input_sizes": i32(x.shape), "filter": taps, "out_backprop": y}
            self.check("Conv3DBackpropInputV2", "filter out_backprop", **given, **slide)
            given = {"input": x, "filter_sizes": i32(taps.shape), "out_backprop": y}
            self.check("Conv3DBackpropFilterV2", "input out_backprop", **given, **slide)
            slide["ksize"] = [1, 2, 3, 3, 1]
            for op in "MaxPool3D", "AvgPool3D":
                self.check(op, "input", input=x, **slide)
            top = tf.raw_ops.MaxPool3D(input=x, **slide).numpy()
            y = draw(*top.shape)
            self.check("MaxPool3DGrad", "grad", orig_input=x, orig_output=top, grad=y, **slide)
            self.check("AvgPool3DGrad", "grad", orig_input_shape=i32(x.shape), grad=y, **slide)

    def test_quantization(self) -> None:
        x = np.concatenate([draw(500, 3, low=-3, high=3), whole(100, 3, high=48) / 8 - 3])
        for bits, narrow in (8, False), (3, True):
            options = {"num_bits": bits, "narrow_range": narrow}
            self.check("FakeQuantWithMinMaxArgs", "inputs", inputs=x, min=-1.3, max=2.0, **options)
            low, high = f32([-1.5, 0, 0.5]), f32([1.5, 0, 2])
            for i in 0, 1, 2, slice(None):
                op = "FakeQuantWithMinMaxVars" + "PerChannel" * isinstance(i, slice)
                self.check(op, "inputs min max", inputs=x, min=low[i], max=high[i], **options)
            # TensorFlow refuses a range for each slice of an axis.
            for given, axis in (False, -1), (False, 1), (True, -1):
                ends = {"input_min": f32(-1.5), "input_max": f32(2.5)}
                ends = ends if axis < 0 else {"input_min": low, "input_max": high}
                options |= {"range_given": given, "axis": axis, "signed_input": axis < 0 or narrow}
                options["round_mode"] = "HALF_UP" if given else "HALF_TO_EVEN"
                self.check("QuantizeAndDequantizeV2", "input", input=x, **ends, **options)
                self.check("QuantizeAndDequantizeV4", "input" * given, input=x, **ends, **options)

    def test_grouping(self) -> None:
        for x in whole(50, high=9, dtype=i64), f32([0, np.nan, -0.0, 1, np.nan, 1]), f32([]):
            self.check("Unique", x=x)
            self.check("UniqueWithCounts", x=x, out_idx=i64)
        ids = whole(4, 5, high=4, dtype=i32)
        parts = {"partitions": ids, "num_partitions": 5}
        self.check("DynamicPartition", "data", (0, 2), data=draw(4, 5, 2), **parts)
        self.check("DynamicPartition", data=draw(2), partitions=i32(1), num_partitions=2)
        for weights in draw(4, 5), f32([]):
            self.check("Bincount", arr=ids, size=i32(3), weights=weights)
            self.check("DenseBincount", input=ids, size=i32(3), weights=weights)
        self.check("DenseBincount", input=ids[0], size=i32(6), weights=f32([]), binary_output=True)
        for indices in i32([0, 7, 23]), i32(5):
            self.check("UnravelIndex", indices=indices, dims=i32([2, 3, 4]))

    def test_sparse_tensors(self) -> None:
        indices, values, shape = i64([[0, 1], [0, 3], [3, 0], [3, 2]]), draw(4), i64([5, 4])
        dense = {"sparse_indices": indices, "output_shape": shape, "sparse_values": values}
        self.check("SparseToDense", "sparse_values", **dense, default_value=f32(2))
        for at in i64([1, 3]), i64(2):
            dense = {"sparse_indices": at, "output_shape": i64([4]), "sparse_values": i32(7)}
            self.check("SparseToDense", **dense, default_value=i32(-1))
        for rows in indices, indices[[2, 0, 3, 1]], indices[:0]:
            sparse = {"indices": rows, "values": values[: len(rows)], "dense_shape": shape}
            self.check("SparseFillEmptyRows", "values", (1,), **sparse, default_value=f32(9))
        new = i64([2, -1, 2])
        self.check("SparseReshape", input_indices=indices, input_shape=shape, new_shape=new)
        for flag in False, True:
            a = {"a_indices": indices, "a_values": values, "a_shape": shape, "adjoint_a": flag}
            b = {"b": draw(3, 5) if flag else draw(4, 3), "adjoint_b": flag}
            self.check("SparseTensorDenseMatMul", "a_values b", **a, **b)
        rows = {"data": draw(6, 3), "indices": i32([5, 0, 0, 2]), "segment_ids": i32([0, 0, 0, 2])}
        for kind in "Sum", "Mean", "SqrtN":
            self.check(f"SparseSegment{kind}", "data", **rows)
            self.check(f"SparseSegment{kind}WithNumSegments", "data", **rows, num_segments=i32(5))

    def test_speech(self) -> None:
        audio = draw(3000, 2) * np.sin(np.arange(3000, dtype=f32) / 9)[:, None]
        for samples, window, squared in (3000, 480, True), (600, 64, False), (100, 480, True):
            options = {"window_size": window, "stride": 160, "magnitude_squared": squared}
            self.check("AudioSpectrogram", input=audio[:samples], **options)
        power = draw(2, 5, 257, low=0) ** 8
        power[0, 0] = 0
        self.check("Mfcc", spectrogram=power, sample_rate=i32(16000))
        options = {"upper_frequency_limit": 7600.0, "dct_coefficient_count": 26}
        self.check("Mfcc", spectrogram=power, sample_rate=i32(44100), **options)
        for merge, blank in (False, -1), (True, 0):
            steps = {"inputs": whole(12, 3, 3, high=3), "sequence_length": i32([12, 0, 7])}
            self.check("CTCGreedyDecoder", **steps, merge_repeated=merge, blank_index=blank)

    def test_other_versions(self) -> None:
        # TensorFlow's fused kernel is wrong for the second image of a batch.
        x, slide = draw(1, 5, 6, 2), {"strides": [1, 2, 1, 1], "padding": "SAME"}
        fused = {"paddings": i32([[0, 0], [2, 1], [0, 3], [0, 0]]), "filter": draw(3, 3, 2, 4)}
        self.check("FusedPadConv2D", input=x, **fused, mode="REFLECT", **slide)
        options = {"mode": "SYMMETRIC", "resize_align_corners": True, **slide}
        self.check("FusedResizeAndPadConv2D", input=x, size=i32([9, 7]), **fused, **options)
        for op in "InplaceUpdate", "InplaceAdd", "InplaceSub":
            self.check(op, x=draw(4, 2), i=i32([3, 1]), v=draw(2, 2))
        for value in f32(0), i32(2), f32([0]), f32([]):
            self.check("ToBool", input=value)
