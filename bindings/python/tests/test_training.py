"""Layers, random numbers, optimizers, files, and the programs that the docs show."""

import gzip
import pickle
import re
import runpy
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from cases import assert_same, normal

import unigrad as ug

BINDING = Path(__file__).resolve().parents[1]


def test_layers_follow_their_formulas() -> None:
    x, labels = normal(2, 3, 4), np.array([[0, 3, 1], [2, 2, 0]], np.uint8)
    log_p = x - np.log(np.exp(x).sum(-1, keepdims=True))
    picked = -np.take_along_axis(log_p, labels[..., None], -1)[..., 0]
    standard = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 0.25)
    cases: list[tuple[Any, Any]] = [
        (lambda x: ug.softmax(x, 1), np.exp(x) / np.exp(x).sum(1, keepdims=True)),
        (ug.log_softmax, log_p),
        (lambda x: ug.logsumexp(x + 1000, -1), np.log(np.exp(x).sum(-1)) + 1000),
        (lambda x: ug.sparse_softmax_cross_entropy(x, labels), picked),
        (lambda x: ug.softmax_cross_entropy(x, ug.one_hot(labels, 4)), picked),
        (lambda x: ug.nn.sigmoid_cross_entropy(x, 0.25), np.logaddexp(0, x) - x / 4),
        (lambda x: ug.nn.layer_norm(x, 2, epsilon=0.25), 2 * standard),
        (ug.nn.leaky_relu, np.maximum(x, x / 100)),
        (ug.nn.silu, x / (1 + np.exp(-x))),
    ]
    for f, expected in cases:
        assert_same(ug.function(f)(x), expected)
    assert ug.nn.silu(-np.inf) == 0


def test_windows_follow_their_formulas() -> None:
    x, w = normal(2, 6, 4, 3), normal(3, 2, 3, 5)
    padded = np.pad(x, [(0, 0), (1, 1), (0, 0), (0, 0)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, (1, 3, 2, 1))[
        :, ::2, ..., 0, :, :, 0
    ]
    convolved = ug.function(lambda x, w: ug.conv2d(x, w, (2, 1), padding=(1, 0)))(x, w)
    assert_same(convolved, np.einsum("nhwcij,ijco->nhwo", windows, w))
    each = ug.nn.depthwise_conv2d(x, w[..., :1], (2, 1), padding=((1, 1), (0, 0)))
    assert_same(each, np.einsum("nhwcij,ijc->nhwc", windows, w[..., 0]))
    tiles = x.reshape(2, 3, 2, 2, 2, 3)
    assert_same([ug.max_pool(x, 2), ug.avg_pool(x, 2)], [tiles.max((2, 4)), tiles.mean((2, 4))])


@pytest.mark.parametrize("rank", [1, 2, 3])
def test_windows_of_any_rank_follow_their_formulas(rank: int) -> None:
    x, w = normal(2, *[6] * rank, 4), normal(*[2] * rank, 2, 6)
    taps = tuple(range(-rank, 0))
    tiles = np.moveaxis(x.reshape(2, *[3, 2] * rank, 4), range(2, 2 * rank + 1, 2), taps)
    assert_same([ug.max_pool(x, 2), ug.avg_pool(x, 2)], [tiles.max(taps), tiles.mean(taps)])
    groups = tiles.reshape(*tiles.shape[: rank + 1], 2, 2, -1)
    y = np.einsum("...gct,tcgo->...go", groups, w.reshape(-1, 2, 2, 3))
    assert_same(ug.function(lambda x, w: ug.nn.conv(x, w, 2))(x, w), y.reshape(*y.shape[:-2], 6))

    gradient = ug.grad(lambda x: (ug.nn.conv(x, w, 2, 1, 2) ** 2).sum() / 2)(x)
    y = ug.nn.conv(x, w, 2, 1, 2)
    assert_same(ug.nn.conv_transpose(y, w, 2, 1, 2, output_padding=1, groups=2), gradient.numpy())


@pytest.mark.parametrize(("channels", "outputs"), [(3, 2), (4, 3)])
def test_an_exported_convolution_refuses_broken_groups(channels: int, outputs: int) -> None:
    unknown = ug.TensorSpec([None] * 5, np.float64)
    graph = ug.import_graph(ug.export_graph(ug.nn.conv, unknown, unknown))
    with pytest.raises(ug.InvalidArgumentError):
        graph(normal(1, 2, 2, 2, channels), normal(1, 1, 1, 2, outputs))


@pytest.mark.parametrize("padding", [0, 1, (2, 0), ((0, 1), (2, 1))])
def test_padding_by_numbers_does_not_count_in_a_mean(padding: Any) -> None:
    x = normal(2, 5, 4, 3)
    sides = np.broadcast_to(np.reshape(padding, (-1, np.ndim(padding) or 1)), (2, 2))
    padded = np.pad(x, [(0, 0), *sides, (0, 0)], constant_values=np.nan)
    windows = np.lib.stride_tricks.sliding_window_view(padded, (1, 3, 3, 1))[:, ::2, ::2]
    pool = ug.function(lambda x: ug.avg_pool(x, 3, 2, padding))
    assert_same(pool(x), np.nanmean(windows, (4, 5, 6, 7)))
    assert ug.check_gradients(pool, x[:1, ..., :1])
    assert pool(ug.ones(x.shape)).weak_type


@pytest.mark.parametrize("pool", [ug.avg_pool, ug.max_pool])
@pytest.mark.parametrize("padding", [3, -1, 0.5, (1, 1, 1, 1), "full"])
def test_bad_padding_is_named(pool: Any, padding: Any) -> None:
    with pytest.raises(ValueError, match="padding"):
        pool(np.ones((1, 4, 4, 1)), 3, 1, padding)


def test_random_numbers_follow_their_seed_and_distribution() -> None:
    draw = ug.function(lambda seed: [ug.random.normal(k, 4000) for k in ug.random.split(seed)])
    first, second = draw(1)
    assert_same(draw(1), [first.numpy(), second.numpy()])
    assert abs(np.corrcoef([first, second, draw(2)[0]]) - np.eye(3)).max() < 0.06
    assert first.std().item() == pytest.approx(1, abs=0.05)
    assert set(ug.random.randint(0, 99, -1, 2).tolist()) == {-1, 0, 1}
    assert set(ug.random.randint(0, 99, 5, 2).tolist()) == {5}
    assert sorted(ug.random.permutation(0, ug.arange(9)).tolist()) == list(range(9))
    assert ug.random.bernoulli(0, 0.2, 4000).mean().item() == pytest.approx(0.2, abs=0.03)
    assert set(ug.nn.dropout(ug.ones(99), 0.5, seed=0).tolist()) == {0, 2}
    for name, variance in [("glorot", 2 / 150), ("he", 2 / 50)]:
        for kind in ("uniform", "normal"):
            weights = getattr(ug.init, f"{name}_{kind}")(0, (50, 100))
            assert weights.var().item() == pytest.approx(variance, rel=0.1)


@pytest.mark.parametrize(
    ("optimizer", "after_two_steps"),
    [
        (ug.SGD(0.1), 0.6),
        (ug.SGD(0.1, momentum=0.5), 0.5),
        (ug.SGD(0.1, weight_decay=1), 0.43),
        (ug.Adam(0.1, eps=0), 0.8),
        (ug.AdamW(0.1, eps=0, weight_decay=1), 0.62),
    ],
)
def test_optimizers_step_nests(optimizer: ug.Optimizer, after_two_steps: float) -> None:
    optimizer = pickle.loads(pickle.dumps(optimizer))
    params = {"b": [np.ones(2)], "a": np.float32(1)}
    state, step = optimizer.init(params), ug.function(optimizer.step)
    for rate in (None, 0.1):
        params, state = step(params, {"a": 2.0, "b": [np.full(2, 2.0)]}, state, rate)
    assert_same(params, {"a": np.float32(after_two_steps), "b": [np.full(2, after_two_steps)]})


def test_files_round_trip(tmp_path: Path) -> None:
    tensors = {"w": normal(2, 3), "größe": np.arange(3, dtype=np.uint8)}
    ug.save_safetensors(tmp_path / "a", tensors, {"epoch": "3"})
    assert_same(ug.load_safetensors(tmp_path / "a"), tensors)
    assert_same(ug.load_safetensors(tmp_path / "a", ["w"]), {"w": tensors["w"]})
    assert ug.load_safetensors_metadata(tmp_path / "a") == {"epoch": "3"}
    ug.save_npy(tmp_path / "b", tensors["w"])
    assert_same(ug.load_npy(tmp_path / "b"), np.load(tmp_path / "b"))
    with pytest.raises(FileNotFoundError):
        ug.load_npy(tmp_path / "absent")
    (tmp_path / "a").write_bytes((tmp_path / "a").read_bytes()[:-1])
    with pytest.raises(ug.DataLossError):
        ug.load_safetensors(tmp_path / "a")
    with pytest.raises(ug.Error, match="absent"):
        ug.load_plugin(tmp_path / "absent.so")


@pytest.mark.parametrize("text", [False, True])
def test_graphs_round_trip(tmp_path: Path, text: bool) -> None:
    w, x = ug.asarray(normal(3, 2)), normal(5, 3)

    @ug.function
    def f(x: ug.Tensor, trips: ug.Tensor) -> Any:
        return ug.fori_loop(0, trips, lambda _, y: ug.tanh(y), x @ w), x.var(0)

    data = ug.export_graph(
        f, ug.TensorSpec([None, 3], "float64"), 1, path=tmp_path / "g", text=text
    )
    graph = ug.import_graph(data if text else tmp_path / "g")
    assert (graph.inputs, graph.unsupported) == (["input_0", "input_1"], [])
    assert_same(graph.run(graph.weights), [w.numpy()])
    assert_same(ug.function(graph)(x, 2), (np.tanh(np.tanh(x @ w.numpy())), x.var(0)))
    assert_same(graph.run({"v": "output_1:0"}, {"input_0": x.tolist()}), {"v": x.var(0)})
    assert ug.check_gradients(graph, x, 2)
    with pytest.raises(ug.NotFoundError, match="output_0"):
        graph.run("output_9")


def test_a_gradient_round_trips_through_onnx(tmp_path: Path) -> None:
    w, x = ug.asarray(normal(3, 2)), normal(5, 3)

    def loss(x: ug.Tensor, trips: ug.Tensor) -> Any:
        return ug.fori_loop(0, trips, lambda _, y: ug.tanh(y), x @ w).sum()

    spec = ug.TensorSpec([None, 3], "float64", name="x")
    data = ug.export_onnx(ug.grad(loss), spec, 1, path=tmp_path / "slope.onnx")
    assert (tmp_path / "slope.onnx").read_bytes() == data
    model = ug.load_model(tmp_path / "slope.onnx")
    assert_same(dict(model.weights), {"weight_0": w.numpy()})
    assert_same(model(x=x, input_1=2), {"output_0": ug.grad(loss)(x, 2).numpy()})


def test_an_exported_custom_gradient_runs_and_is_not_differentiated() -> None:
    with pytest.warns(UserWarning, match="gradient"):
        data = ug.export_graph(ug.custom_gradient(lambda x: (x + 1, ug.negative)), 1.0)
    graph = ug.import_graph(data)
    assert graph(2.0) == 3
    with pytest.raises(ug.Error, match="was not exported"):
        ug.grad(graph)(2.0)


@pytest.mark.parametrize("model", ["mlp", "cnn"])
def test_the_example_learns(
    model: str, mode: str, tmp_path: Path, monkeypatch: Any, capsys: Any
) -> None:
    labels = np.arange(160, dtype=np.uint8) % 10
    images = np.random.default_rng(0).integers(0, 256, (10, 8, 8), np.uint8)[labels]
    for name, array in [("images-idx3", images), ("labels-idx1", labels)]:
        data = (
            bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes() + array.tobytes()
        )
        (tmp_path / f"train-{name}-ubyte").write_bytes(data)
        (tmp_path / f"t10k-{name}-ubyte.gz").write_bytes(gzip.compress(data))
    options = [f"--data={tmp_path}", f"--mode={mode}", f"--model={model}", "--epochs=20"]
    monkeypatch.setattr(sys, "argv", ["mnist.py", *options])
    runpy.run_path(str(BINDING / "examples" / "mnist.py"), run_name="__main__")
    assert "test accuracy: 100.0%" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["python.md", "convolution.md", "fft.md", "science.md"])
def test_the_documentation_runs(name: str, tmp_path: Path, monkeypatch: Any) -> None:
    page = (BINDING.parents[1] / "docs" / name).read_text()
    blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert blocks
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks), {})


@pytest.mark.parametrize("traced", [False, True])
@pytest.mark.parametrize(
    ("low", "high"),
    [(0, 2**62), (-(2**62), 2**62), (-(2**63), 2**63 - 1), (-(2**63), 2**62), (7, 2**52 + 8)],
)
def test_randint_is_even_over_a_wide_range(low: int, high: int, traced: bool) -> None:
    def draw(low: Any, high: Any) -> ug.Tensor:
        return ug.random.randint(1, 6000, low, high)

    drawn = (ug.function(draw) if traced else draw)(low, high).tolist()
    assert low <= min(drawn) and max(drawn) < high
    thirds = np.bincount([3 * (n - low) // (high - low) for n in drawn])
    assert thirds / 6000 == pytest.approx([1 / 3] * 3, abs=0.03)
    for bit in range(50):
        assert np.mean([n >> bit & 1 for n in drawn]) == pytest.approx(0.5, abs=0.03)


def test_randint_scales_a_uniform_number_wherever_that_is_exact() -> None:
    widths = np.array([10, 2**52, 2**60])
    drawn = ug.random.randint(3, (5, 3), 0, widths).numpy()
    scaled = (ug.random.uniform(3, (5, 3), ug.float64).numpy() * widths).astype(np.int64)
    assert drawn[:, :2].tolist() == scaled[:, :2].tolist()
    assert (drawn[:, 2] % 256).any()
