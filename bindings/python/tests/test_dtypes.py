"""The 16-bit floats and the narrow and unsigned integers, against NumPy."""

import itertools
import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from cases import assert_same, normal

import unigrad as ug

INTEGERS = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
HALVES = ["float16", "bfloat16"]
WIDENED = {
    "float16": "float32", "int8": "int32", "int16": "int32", "uint16": "int32", "uint32": "int64",
    "uint64": "int64",
}  # fmt: skip


def edges(dtype: str) -> Any:
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    return np.array([low, low + 1, low // 3, 0, 1, 7, high // 2 + 1, high - 1, high], dtype)


def stored(array: Any) -> ug.Tensor:
    return ug.asarray(array, widen=False)


@pytest.mark.parametrize("dtype", INTEGERS)
@pytest.mark.filterwarnings("ignore:overflow")
def test_integers_give_numpys_values_at_the_ends_of_their_range(dtype: str) -> None:
    def model(x: Any, y: Any, m: Any) -> list[Any]:
        divisor = m.where(y == 0, 3, y)
        arithmetic = [x + y, x - y, x * y, -x, abs(x), x**3, x // divisor, x % divisor, (x + y) @ y]
        bits = [x & y, x | y, x ^ y, ~x, x << (y & 7), x >> (y & 7), 1 << (y & 3)]
        order = [x < y, x >= y, m.maximum(x, y), m.sign(x), m.sort(x + y), m.argmax(y), m.min(y)]
        return [*arithmetic, *bits, *order, m.sum(y, dtype=dtype), m.concatenate([y, y])[::-2]]

    x, y = edges(dtype)[:, None], edges(dtype)
    assert_same(ug.function(lambda x, y: model(x, y, ug))(stored(x), stored(y)), model(x, y, np))


def test_integers_of_two_dtypes_convert_promote_and_compare_as_in_numpy() -> None:
    for a, b in itertools.product(INTEGERS, INTEGERS):
        x, y = edges(a)[:, None], edges(b)
        ours = ug.function(lambda x, y: [x.astype(y.dtype), x + y, x < y, x == y])
        assert_same(ours(stored(x), stored(y)), [x.astype(b), x + y, x < y, x == y])


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_float16_gives_numpys_bits() -> None:
    x = np.arange(0, 1 << 16, 7, dtype=np.uint16).view(np.float16)
    y = np.random.default_rng(0).permutation(x)
    near_ties = (x[:-1].astype(float) + np.nextafter(x[:-1], np.float16(0))) / 2 * (1 + 2.0**-40)

    def model(x: Any, y: Any, wide: Any) -> list[Any]:
        return [x + y, x * y - x, x / y, x < y, x.astype(np.float64), wide.astype(np.float16)]

    results = ug.function(model)(stored(x), stored(y), near_ties)
    for ours, theirs in zip(results, model(x, y, near_ties), strict=True):
        np.testing.assert_array_equal(ours.numpy(), theirs, strict=True)


@pytest.mark.parametrize(
    ("expression", "dtype"),
    [
        ("half + 1.5", "float16"),
        ("half * np.ones(2, np.float16)", "float16"),
        ("half + brain", "float32"),
        ("half + ug.ones(2, ug.float32)", "float32"),
        ("brain * ug.arange(2)", "bfloat16"),
        ("ug.zeros(2, 'bfloat16')", "bfloat16"),
        ("ug.random.normal(0, 2, ug.bfloat16)", "bfloat16"),
        ("ug.var(brain) + ug.linalg.norm(brain)", "bfloat16"),
        ("small + 1", "int8"),
        ("small.sum()", "int64"),
        ("brain[small]", "bfloat16"),
        ("ug.nn.one_hot(small, 3, ug.float16)", "float16"),
        ("pickle.loads(pickle.dumps(brain))", "bfloat16"),
        ("pickle.loads(pickle.dumps(small))", "int8"),
    ],
)
def test_the_dtype_of_a_result(expression: str, dtype: str) -> None:
    names = {"ug": ug, "np": np, "pickle": pickle, "small": ug.asarray([0, 1], ug.int8)}
    names |= {"half": ug.ones(2, ug.float16), "brain": ug.ones(2, ug.bfloat16)}
    assert eval(expression, names).dtype == dtype


def test_arange_counts_past_int64() -> None:
    assert ug.arange(2**63 - 1, 2**63 + 2, dtype=ug.uint64).tolist() == [
        2**63 + i for i in (-1, 0, 1)
    ]


@pytest.mark.parametrize("array", [np.ones(2, np.float16), np.array([2**64 - 1], np.uint64)])
def test_an_array_keeps_its_dtype_beside_a_tensor_of_it(array: Any) -> None:
    x = ug.asarray(array, widen=False)
    joined = [join([x, array]) for join in (ug.hstack, ug.vstack)]
    assert {y.dtype for y in [ug.outer(x, array), ug.vdot(array, x), *joined]} == {x.dtype}
    assert ug.array_equal(x, array) and ug.allclose(array, x)


def test_a_number_must_fit_and_floats_have_no_bits() -> None:
    assert (ug.asarray(1, ug.uint64) + (2**64 - 2)).item() == 2**64 - 1
    for dtype, number in (ug.int8, 128), (ug.uint16, -1), (ug.uint64, -1):
        with pytest.raises(OverflowError):
            ug.asarray(1, dtype) + number
        with pytest.raises((OverflowError, ug.InvalidArgumentError)):
            ug.function(ug.add)(ug.asarray(1, dtype), number)
    with pytest.raises(TypeError, match="float16"):
        ug.ones(2, ug.float16) & 1


@pytest.mark.parametrize(("dtype", "wide"), WIDENED.items())
def test_arrays_and_files_widen_unless_told_not_to(dtype: str, wide: str, tmp_path: Path) -> None:
    array = np.array([0, 3, 100], dtype)
    np.save(tmp_path / "x.npy", array)
    ug.save_safetensors(tmp_path / "x", {"x": stored(array)})
    for options, expected in ({}, array.astype(wide)), ({"widen": False}, array):
        assert_same(ug.asarray(array, None, **options), expected)
        assert_same(ug.from_dlpack(array, **options), expected)
        assert_same(ug.load_npy(tmp_path / "x.npy", **options), expected)
        assert_same(ug.load_safetensors(tmp_path / "x", None, **options), {"x": expected})
    assert_same(ug.load_safetensors(tmp_path / "x", like={"x": stored(array)}), {"x": array})
    assert_same(stored(np.from_dlpack(stored(array))), array)


def test_bfloat16_reaches_numpy_as_float32_and_other_libraries_as_it_is(tmp_path: Path) -> None:
    x = ug.asarray([1 + 2**-8, 1 + 3 * 2**-8, -(2.0**-133)], ug.bfloat16)
    expected = np.array([1, 1 + 2**-6, -(2.0**-133)], np.float32)

    class Foreign:
        __dlpack__ = x.__dlpack__

    ug.save_safetensors(tmp_path / "x", {"x": x})
    loaded = ug.load_safetensors(tmp_path / "x", widen=False)["x"]
    for same in x, loaded, ug.from_dlpack(Foreign(), widen=False):
        assert same.dtype == ug.bfloat16
        np.testing.assert_array_equal(same.numpy(), expected, strict=True)
    assert_same(ug.from_dlpack(Foreign()), expected)


@pytest.mark.parametrize("dtype", HALVES)
def test_a_model_of_16_bit_floats_is_differentiated_trained_and_exported(dtype: str) -> None:
    x, w = ug.asarray(normal(8, 4), dtype), ug.asarray(normal(4, 3), dtype)

    def loss(w: ug.Tensor) -> ug.Tensor:
        return ug.mean(ug.sparse_softmax_cross_entropy(ug.tanh(x) @ w, np.arange(8) % 3))

    gradient = ug.grad(ug.function(loss))(w)
    assert gradient.dtype == dtype
    np.testing.assert_allclose(gradient, ug.grad(loss)(w.astype(ug.float64)), atol=2**-8)
    assert ug.check_gradients(loss, w).passed
    graph = ug.import_graph(ug.export_graph(loss, ug.TensorSpec([4, 3], dtype)))
    assert graph(w).item() == loss(w).item()

    def trained(w: ug.Tensor) -> ug.Tensor:
        optimizer = ug.Adam(0.1)
        state = optimizer.init(w)
        for _ in range(3):
            w, state = optimizer.step(w, gradient.astype(w.dtype), state)
        return w

    assert trained(w).dtype == dtype
    # Each of the three steps rounds.
    np.testing.assert_allclose(trained(w), trained(w.astype(ug.float32)), atol=3 * 2**-7)
