"""Vector products, searches, segments and scatters, against NumPy."""

from typing import Any

import numpy as np
import pytest
from cases import assert_same, normal, traced_only

import unigrad as ug

KNOTS = np.sort(normal(9))
IDS = np.array([2, 0, 2, 3, 0, 2])


@pytest.mark.parametrize(
    ("name", "operands", "options"),
    [
        ("cross", (normal(4, 1, 3), normal(2, 3)), {}),
        ("cross", (normal(3, 4), normal(3, 4, seed=1)), {"axis": 0}),
        ("cross", (normal(3, 4), normal(4, 3)), {"axisa": 0, "axisc": 0}),
        ("kron", (normal(2, 3), normal(2, 4, 2)), {}),
        ("cross", (normal(3) * 1j, normal(2, 3) + 2j), {}),
        ("kron", (normal(2, 2) + 1j, normal(2) * 1j), {}),
        ("kron", (IDS, IDS > 1), {}),
        ("convolve", (normal(40), normal(7)), {}),
        ("convolve", (normal(4), normal(9)), {"mode": "same"}),
        ("convolve", (normal(5), normal(5, seed=1)), {"mode": "valid"}),
        ("searchsorted", (KNOTS, normal(5, 7)), {}),
        ("searchsorted", (np.sort(IDS), np.arange(-1, 5, 0.5)), {"side": "right"}),
        ("searchsorted", (IDS, np.arange(5)), {"sorter": np.argsort(IDS)}),
        ("interp", (9 * normal(20), normal(9), KNOTS), {"period": -1.5}),
        (
            "interp",
            (np.arange(-1, 6, 0.5), np.arange(5), np.array([-np.inf, -np.inf, 1, np.inf, 2])),
            {},
        ),
        ("interp", (2 * normal(5, 7), KNOTS, normal(9, seed=1)), {}),
        ("interp", (np.arange(-3, 4), KNOTS, np.arange(9)), {"left": -7.0, "right": np.nan}),
    ],
)
def test_a_function_gives_what_numpys_does(name: str, operands: Any, options: Any) -> None:
    f = ug.function(lambda *operands: getattr(ug, name)(*operands, **options))
    assert_same(f(*operands), getattr(np, name)(*operands, **options))


@pytest.mark.parametrize(
    ("f", "reduce", "empty"),
    [
        (ug.segment_sum, np.sum, 0),
        (ug.segment_mean, np.mean, 0),
        (ug.segment_prod, np.prod, 1),
        (ug.segment_max, np.max, -np.inf),
        (ug.segment_min, np.min, np.inf),
    ],
)
def test_each_segment_is_reduced(f: Any, reduce: Any, empty: float) -> None:
    data = normal(6, 2)
    rows = [reduce(data[i == IDS], 0) if i in IDS else np.full(2, empty) for i in range(5)]
    assert_same(ug.function(lambda data, ids: f(data, ids, 5))(data, IDS), np.array(rows))
    assert_same(f(data, IDS), np.array(rows[:4]))


@traced_only
def test_traced_ids_need_the_number_of_segments() -> None:
    with pytest.raises(ug.TracedValueError, match="num_segments"):
        ug.function(ug.segment_sum)(normal(6), IDS)


@pytest.mark.parametrize(
    ("method", "ufunc"), [("min", np.minimum), ("max", np.maximum), ("multiply", np.multiply)]
)
@pytest.mark.parametrize(
    "key", [IDS, (IDS, -IDS), (slice(1, 3), IDS), (2, slice(None, None, 7)), 1]
)
def test_at_combines_every_value(method: str, ufunc: np.ufunc, key: Any) -> None:
    x = normal(4, 40)
    values, expected = normal(*x[key].shape, seed=1), x.copy()
    ufunc.at(expected, key, values)

    def f(x: Any, values: Any) -> Any:
        return getattr(ug.asarray(x).at[key], method)(values)

    assert_same(ug.function(f)(x, values), expected)


@pytest.mark.parametrize("key", [0, np.array([0])])
def test_a_tie_shares_the_gradient_whatever_the_key(key: Any) -> None:
    slopes = ug.function(ug.grad(lambda x, y: x.at[key].max(y).sum(), (0, 1)))(np.ones(2), 1.0)
    assert_same(slopes, (np.array([0.5, 1]), np.array(0.5)))


def test_a_scattered_product_has_its_curvature_at_zeros() -> None:
    def f(factors: Any) -> Any:
        return ug.full(2, 5.0).at[np.array([1, 1, 1])].multiply(factors).sum()

    expected = np.array([[0, 15, 0], [15, 0, 0], [0, 0, 0.0]])
    assert_same(ug.function(ug.hessian(f))(np.array([0, 0, 3.0])), expected)


@traced_only
def test_examples_share_a_table_without_copies_of_it() -> None:
    xp, fp, x = np.arange(1000.0), normal(1000), 500 + 100 * normal(77)
    f = ug.function(ug.vmap(ug.interp, (0, None, None)))
    assert_same(f(x, xp, fp), np.interp(x, xp, fp))
    assert "[77,1000]" not in f.describe_plan(x, xp, fp)


@traced_only
@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.uint32, np.uint64, np.float16])
def test_a_small_compiled_selection_takes_any_dtype(dtype: Any, mode: str) -> None:
    x = np.arange(15, dtype=dtype).reshape(5, 3)
    f = ug.jit(lambda x: ug.tril(ug.roll(x, 1, -1)))
    assert_same(f(ug.asarray(x, dtype)), np.tril(np.roll(x, 1, -1)))


@pytest.mark.parametrize("side", ["left", "right"])
def test_searches_rank_nan_last_at_every_length(side: Any) -> None:
    ascending = np.array([-np.inf, -1, -0.0, 0, 0, 2, 3, 3, np.inf, np.nan, np.nan])
    values = np.concatenate([ascending, ascending + 0.5])
    for length in range(len(ascending) + 1):
        part = ascending[len(ascending) - length :]
        assert_same(ug.searchsorted(part, values, side), np.searchsorted(part, values, side))


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int32, np.uint8])
@pytest.mark.parametrize("shape", [(5, 3), (40, 131), (3, 33, 9)])
def test_the_first_extreme_or_nan_is_found(dtype: Any, shape: tuple[int, ...]) -> None:
    x = np.abs(3 * normal(*shape)).round().astype(dtype)
    if x.dtype.kind == "f":
        x.flat[4::53] = np.nan
    for axis in range(x.ndim):
        assert_same(ug.argmax(x, axis), np.argmax(x, axis))
        assert_same(ug.argmin(x, axis), np.argmin(x, axis))


def test_many_queries_interpolate_as_one_does() -> None:
    x, xp, fp = np.linspace(-1, 2.9, 40), np.arange(5.0), np.array([1, 4, 2, 3, np.inf])
    gradient = ug.grad(lambda *operands: ug.interp(*operands).sum(), (1, 2))
    singly = np.sum([[part.numpy() for part in gradient(one, xp, fp)] for one in x], axis=0)
    assert np.isfinite(singly).all()
    assert_same(ug.stack(gradient(x, xp, fp)), singly)
