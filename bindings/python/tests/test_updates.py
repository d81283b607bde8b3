"""`x.at[key]` with index arrays: values, gradients, bad indices, and cost."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
from cases import assert_same

import unigrad as ug

modes = pytest.mark.parametrize("mode", [lambda f: f, ug.function], ids=["eager", "compiled"])


def random_key(random: np.random.Generator, shape: tuple[int, ...]) -> tuple[Any, ...]:
    """A key with at least one index array, which may repeat an index."""
    grids = [(2,), (3, 1), (1, 2), (3, 2)]
    count = random.integers(1, len(shape) + 1)
    array_axis = random.integers(count)
    key: list[Any] = []
    for axis, size in enumerate(shape[:count]):
        start, stop = random.integers(-size - 1, size + 2, 2).tolist()
        choices = [
            random.integers(-size, size, grids[random.integers(len(grids))]),
            int(random.integers(-size, size)),
            slice(None),
            slice(start, stop, int(random.choice([1, 2, -1, -3]))),
            slice(None, stop, -1),
        ]
        key += [None] * (random.random() < 0.15)
        key.append(choices[0 if axis == array_axis else random.integers(len(choices))])
    if count == len(shape) and random.random() < 0.3:
        key.insert(random.integers(len(key) + 1), ...)
    return tuple(key)


@modes
def test_random_keys_read_set_and_add_as_in_numpy(mode: Callable[..., Any]) -> None:
    random = np.random.default_rng(0)
    for _ in range(150):
        x = random.normal(size=random.integers(1, 9, random.integers(1, 5)))
        key = random_key(random, x.shape)
        value = random.normal(size=x[key].shape)
        replaced, added = x.copy(), x.copy()
        replaced[key] = value
        np.add.at(added, key, value)

        def all_three(x: ug.Tensor, value: ug.Tensor, key: Any = key) -> list[ug.Tensor]:
            return [x[key], x.at[key].set(value), x.at[key].add(value)]

        assert_same(mode(all_three)(ug.asarray(x), ug.asarray(value)), [x[key], replaced, added])


@modes
def test_an_overwritten_value_gets_an_exact_zero(mode: Callable[..., Any]) -> None:
    def loss(x: ug.Tensor, value: ug.Tensor) -> ug.Tensor:
        return ug.sum(x.at[np.array([1, 0, 1])].set(value) * np.array([2, np.inf, 3]))

    gradients = mode(ug.grad(loss, argnums=(0, 1)))(np.ones(3), np.ones(3))
    assert [g.tolist() for g in gradients] == [[0, 0, 3], [0, 2, np.inf]]


@modes
@pytest.mark.parametrize(
    ("shape", "use"),
    [
        ((3, 0), lambda x, i: x[i]),
        ((3, 0), lambda x, i: x.at[i].set(1.0)),
        ((3, 0), lambda x, i: x.at[i].add(1.0)),
        ((3, 0), lambda x, i: x.at[i[0]].set(1.0)),
        ((0, 3), lambda x, i: x.at[:, i].set(1.0)),
        ((2, 3), lambda x, i: x[:0, i]),
        ((2, 3), lambda x, i: x.at[:0, i].add(1.0)),
        ((0, 3), lambda x, i: ug.take_along_axis(x, i[None], 1)),
    ],
)
def test_an_index_is_checked_when_nothing_is_selected(
    mode: Callable[..., Any], shape: tuple[int, ...], use: Callable[..., Any]
) -> None:
    x = ug.zeros(shape)
    assert mode(use)(x, ug.asarray([2])).size in (0, x.size)
    with pytest.raises((IndexError, ug.InvalidArgumentError), match="3"):
        mode(use)(x, ug.asarray([3]))


def test_only_the_update_itself_touches_the_whole_array() -> None:
    def update(x: ug.Tensor, i: ug.Tensor) -> ug.Tensor:
        return x.at[i, 1:].set(x[i - 1, :-1]).at[:, i].add(1.0)

    plan = ug.function(update).describe_plan(ug.zeros((1000, 999)), ug.asarray([3, 4]))
    whole = [line for line in plan.splitlines() if "[1000,99" in line or "[999000" in line]
    assert len(whole) == 2
    assert all("= TensorScatter" in line for line in whole)


def test_a_loop_over_the_cells_of_a_table_stays_in_registers() -> None:
    def sums(x: Any) -> Any:
        def row(i: Any, table: Any) -> Any:
            table = ug.fori_loop(1, 50, lambda j, t: t.at[i, j].add(t[i, j - 1]), table)
            return table.at[i, 0].set(table[i, -1])

        return ug.fori_loop(-40, 0, row, x)

    x = np.arange(2000.0).reshape(40, 50)
    expected = x.cumsum(1)
    expected[:, 0] = expected[:, -1]
    assert_same(ug.function(sums)(x), expected)
    assert "While" not in ug.function(sums).describe_plan(x)


@pytest.mark.parametrize("dtype", [bool, np.int8, np.float16, np.complex64])
def test_a_traced_number_updates_any_dtype(dtype: Any) -> None:
    f = ug.function(lambda x, i: x.at[i].add(1).at[0, i].set(1))
    assert_same(f(ug.zeros((2, 2), dtype), ug.asarray(-1)), np.array([[0, 1], [1, 1]], dtype))
