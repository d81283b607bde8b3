from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from cases import assert_same, normal, on_plugin, traced_only

import unigrad as ug

X = normal(4, 3)


@pytest.fixture
def first() -> str:
    return list(ug.devices())[1]


@pytest.fixture
def cache(tmp_path: Path) -> Iterator[Path]:
    """It gets a file for each program that is compiled."""
    ug.set_program_cache(tmp_path)
    yield tmp_path
    ug.set_program_cache(None)


@traced_only
def test_the_host_is_a_device() -> None:
    assert next(iter(ug.devices().items())) == ("/cpu:0", "host")
    assert ug.asarray(X).device == ug.to_device(X, "/cpu:0").device == "/cpu:0"
    assert ug.function(lambda x: x.device)(X) is None
    with pytest.raises(ValueError, match="abacus"), ug.device("abacus"):
        pass


@traced_only
def test_stablehlo_is_exported(tmp_path: Path) -> None:
    slope = ug.grad(lambda x, w: ug.tanh(x @ w["w"]).sum())
    path = tmp_path / "slope.mlir"
    text = ug.export_stablehlo(slope, ug.TensorSpec((4, 3), np.float64), {"w": X.T}, path=path)
    assert "@main" in text and "stablehlo.dot_general" in text and path.read_text() == text
    with pytest.raises(ug.Error, match=r"\?"):
        ug.export_stablehlo(ug.sin, ug.TensorSpec([None]))
    with pytest.raises(ug.UnimplementedError):
        ug.export_stablehlo(lambda x: ug.pure_callback(np.sin, x, x), X)


@on_plugin
def test_tensors_move_and_ops_follow_them(first: str) -> None:
    last = list(ug.devices())[-1]
    moved = ug.to_device({"x": X, "rate": 0.5, "name": "text"}, last)
    assert moved["name"] == "text" and moved["rate"].weak_type
    assert moved["x"].device == (-moved["x"]).device == last
    assert ug.function(ug.negative)(moved["x"]).device == last
    assert ug.function(ug.negative)(X).device == first
    back = ug.to_device(moved["x"], "/cpu:0")
    assert back.device == "/cpu:0"
    assert_same(back, X)
    with pytest.raises(ValueError, match="no device /xla:63"):
        ug.to_device(X, "/xla:63")


@on_plugin
def test_a_block_places_ops_and_keeps_the_tape(first: str) -> None:
    @ug.custom_gradient
    def negate(x: Any) -> Any:
        return -x, lambda upstream: 3 * upstream

    x = ug.asarray(X)
    with ug.Tape() as tape, ug.device(first):
        tape.watch(x)
        y = negate(x)
    assert (y.device, (-x).device) == (first, "/cpu:0")
    assert_same(tape.gradient(y, x), np.full_like(X, 3))
    assert_same(ug.grad(lambda x: ug.to_device(x, first).sum())(X), np.ones_like(X))


def halve(x: Any) -> Any:
    return ug.while_loop(lambda y: ug.abs(y).max() > 0.1, lambda y: y / 2, x).sum()


MODELS: dict[str, Callable[[Any], Any]] = {
    "grad": ug.grad(lambda x: ug.log_softmax(x @ x.T)[0, 1]),
    "hessian": ug.hessian(lambda x: ug.sin(x[0]).prod()),
    "vmap": ug.vmap(ug.value_and_grad(lambda x: ug.tanh(x @ x))),
    "while": ug.value_and_grad(halve),
    "scan": ug.grad(lambda x: ug.scan(lambda c, row: (c * row, c), x[0], x)[1].sum()),
    "cond": ug.grad(lambda x: ug.cond(x[0, 0] > 0, ug.sin, ug.cos, x).sum()),
    "callback": lambda x: ug.pure_callback(np.flipud, x, -x) * 2,
}


@on_plugin
@pytest.mark.parametrize("name", MODELS)
def test_functions_agree_with_the_host(name: str, first: str) -> None:
    result = ug.function(MODELS[name])(X)
    assert {leaf.device for leaf in ug.tree.leaves(result)} == {first}
    assert_same(result, ug.tree.map(np.asarray, MODELS[name](X)))


@on_plugin
def test_a_plan_is_the_modes_own(first: str) -> None:
    assert f"run on {first}" in ug.function(ug.sin).describe_plan(X)


@on_plugin
def test_tensor_float_32_reaches_the_program(cache: Path) -> None:
    square, x = ug.function(lambda x: x @ x.T), X.astype(np.float32)
    square(x)
    ug.set_tensor_float_32(True)
    try:
        square(x)
    finally:
        ug.set_tensor_float_32(False)
    assert len(list(cache.iterdir())) == 2


@on_plugin
def test_a_training_step_copies_in_its_batch_and_nothing_else(first: str) -> None:
    adam = ug.Adam(0.1)

    def loss(params: Any, x: Any) -> Any:
        return ug.mean((x @ params["w"] - 1) ** 2)

    @ug.function(donate=("params", "state"))
    def step(params: Any, state: Any, x: Any) -> Any:
        return adam.step(params, ug.grad(loss)(params, x), state)

    params = {"w": ug.zeros(3, np.float64)}
    params, state = step(params, adam.init(params), X)
    sent, fetched = ug.bytes_to_devices(), ug.bytes_from_devices()
    for _ in range(20):
        params, state = step(params, state, X)
    assert (ug.bytes_to_devices() - sent, ug.bytes_from_devices()) == (20 * X.nbytes, fetched)
    assert params["w"].device == first and loss(params, X) < 0.9


@on_plugin
def test_only_reading_fetches_a_tensor(first: str) -> None:
    x, rows = ug.to_device((normal(64, 4), np.arange(64)), first)
    weak = ug.to_device(1, first) + ug.to_device(np.arange(64) < 3, first) * 2
    fetched = ug.bytes_from_devices()
    assert (x.shape, x.ndim, x.nbytes, len(x), x.device) == ((64, 4), 2, 2048, 64, first)
    results = [
        x[3:5], x[::2], x[rows], x.at[rows].add(1), x.T, x.reshape(-1), x.astype(np.float32),
        ug.asarray(x), ug.grad(ug.mean)(x), ug.vmap(ug.sum)(x), ug.SGD(0.1).step(x, x, [])[0],
    ]  # fmt: skip
    assert ug.bytes_from_devices() == fetched and results[0].device == first
    assert ug.segment_sum(x, rows).shape == x.shape
    assert (weak + np.zeros(64, np.int32)).device == first
    assert ug.bytes_from_devices() - fetched <= 32  # The least and the largest of each.
    fetched = ug.bytes_from_devices()
    x.numpy()
    assert ug.bytes_from_devices() - fetched == x.nbytes


@on_plugin
def test_blocks_of_one_size_share_a_program(first: str, cache: Path) -> None:
    array = normal(23, 7)
    x = ug.to_device(array, first)
    counts = []
    for i in range(20):
        assert_same([x[i : i + 3], x[i]], [array[i : i + 3], array[i]])
        counts.append(len(list(cache.iterdir())))
    assert 0 < counts[0] == counts[-1]


@on_plugin
def test_blocks_are_those_of_numpy(first: str) -> None:
    x, s = ug.to_device(X, first), np.s_
    keys: list[Any] = [
        (), s[...], s[-1], s[-9:9], s[3:1], s[9:], s[..., -2], s[None, 1:-1, None, 0], s[1, ..., 2],
    ]  # fmt: skip
    assert_same([x[key] for key in keys], [X[key] for key in keys])
    assert_same(ug.grad(lambda x: x[1, 1:].sum())(x), np.outer([0.0, 1, 0, 0], [0, 1, 1]))
