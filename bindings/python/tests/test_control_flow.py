"""Functions, loops and branches."""

import copy
import pickle
from typing import Any

import numpy as np
import pytest
from cases import assert_same, normal, traced_only

import unigrad as ug


def test_a_function_is_traced_once_for_each_signature(mode: str) -> None:
    runs = []

    @ug.function(static_argnames="count")
    def f(x: Any, count: int, flip: bool = False) -> Any:
        runs.append(x.shape)
        return [-x if flip else x] * count

    calls = [(1.0, 2), (5.0, 2), (np.ones(2), 2), (np.ones(2, np.float32), 2), (1.0, 3), (2.0, 2)]
    for x, count in calls:
        assert_same(f(x, count), [x] * count)
    assert_same(f(1.0, count=1, flip=True), [-1.0])
    assert len(runs) == (7 if mode == "eager" else 5)
    assert_same(f(1.0, 500), [1.0] * 500)


def test_static_values_that_are_equal_may_differ() -> None:
    f = ug.function(ug.divide, static_argnums=1)
    assert_same([f(1, 0.0), f(1, -0.0)], [np.inf, -np.inf])


def test_results_may_depend_on_shapes_and_hold_anything() -> None:
    f = ug.function(lambda x: (list(x), None, "text"))
    for length in (2, 3, 2):
        assert f(np.arange(length)) == (list(range(length)), None, "text")
    assert ug.function(lambda: None)() is None


def test_a_number_argument_takes_the_dtype_that_it_meets() -> None:
    x = normal(2, dtype=np.float32)
    assert_same(ug.function(lambda x, rate: x - (1 - rate) * x)(x, 0.25), x / 4)


class Model:
    def __init__(self) -> None:
        self.scale = ug.asarray(3.0)

    @ug.function
    def apply(self, x: Any) -> Any:
        return self.scale * x


@ug.function
def double(x: Any) -> Any:
    """Twice x."""
    return 2 * x


def test_a_function_behaves_as_one_of_python() -> None:
    assert_same(Model().apply(2.0), 6.0)
    assert double.__doc__ == "Twice x." and pickle.loads(pickle.dumps(double)) is double
    assert_same(copy.deepcopy(ug.function(ug.negative))(1), -1)
    assert "MatMul" in ug.function(ug.matmul).describe_plan(normal(9, 9), normal(9, 9))


@traced_only
def test_a_traced_tensor_that_escapes_is_an_error() -> None:
    kept: list[ug.Tensor] = []
    ug.function(kept.append)(1.0)
    assert repr(kept[0]) == "Tensor(<traced float64[]>)"
    with pytest.raises(ug.Error, match="trace"):
        kept[0] + 1
    with pytest.raises(TypeError, match="hashable"):
        ug.function(len, static_argnums=0)([1])


@pytest.mark.parametrize("options", [{}, {"checkpoint_every": 2}, {"max_trips": 9}])
def test_a_loop_has_gradients_of_two_orders(options: dict[str, int]) -> None:
    def power(x: ug.Tensor, n: int) -> Any:
        def body(state: Any) -> Any:
            return {"value": state["value"] * x, "i": state["i"] + 1}

        return ug.while_loop(lambda s: s["i"] < n, body, {"i": 0, "value": 1.0}, **options)["value"]

    x = np.float32(2)
    f = ug.function(lambda x, n: (power(x, n), ug.grad(ug.grad(power))(x, n)))
    assert_same(f(x, 5), (x**5, 20 * x**3))


def test_a_loop_ends_after_max_trips_and_its_shapes_may_change() -> None:
    def grow(x: ug.Tensor) -> Any:
        def body(y: ug.Tensor) -> ug.Tensor:
            return ug.concatenate([y, y[[-1]] * 2 + y.mean() * 0])

        return ug.while_loop(lambda _: True, body, x, max_trips=3)

    assert_same(ug.function(grow)(np.ones(1)), np.array([1.0, 2, 4, 8]))


def test_a_loop_fills_and_reads_by_its_counter() -> None:
    def f(x: ug.Tensor) -> Any:
        return ug.fori_loop(1, len(x), lambda i, y: y.at[i].set(y[i - 1] * x[i]), x)

    x = normal(5)
    assert_same(ug.function(f)(x), np.cumprod(x))
    assert ug.check_gradients(ug.function(f), x[:3])


@pytest.mark.parametrize("length", [0, 1, 5])
@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("checkpoint_every", [None, 2])
def test_scan_carries_and_stacks(length: int, reverse: bool, checkpoint_every: int | None) -> None:
    def f(xs: ug.Tensor) -> Any:
        def step(total: ug.Tensor, x: Any) -> Any:
            return total + x["a"], (total + x["a"], None, x["b"].sum())

        options: Any = {"reverse": reverse, "checkpoint_every": checkpoint_every}
        return ug.scan(step, ug.zeros(2), {"a": xs, "b": 2 * xs}, **options)

    xs, order = normal(length, 2, dtype=np.float32), slice(None, None, -1 if reverse else 1)
    expected = (xs.sum(0), (xs[order].cumsum(0)[order], None, 2 * xs.sum(1)))
    assert_same(ug.function(f)(xs), expected)
    assert_same(ug.function(ug.grad(lambda xs: f(xs)[0].sum()))(xs), np.ones_like(xs))


def test_scan_needs_only_a_length() -> None:
    counted = ug.function(lambda: ug.scan(lambda n, _: (n + 1, n), 0, length=3))()
    assert_same(counted, (3, np.arange(3)))


def test_only_the_branch_that_is_taken_counts() -> None:
    def f(x: ug.Tensor) -> Any:
        return ug.cond(x > 0, lambda y: [ug.sqrt(y), y], lambda y: [-3 * x, 0.0], x)[0]

    both = ug.function(ug.value_and_grad(f))
    assert_same(both(np.float32(4)), (np.float32(2), np.float32(0.25)))
    assert_same(both(np.float32(-1)), (np.float32(3), np.float32(-3)))


def test_switch_limits_its_index() -> None:
    f = ug.function(lambda i, x: ug.switch(i, [ug.negative, ug.square, ug.copy], x))
    assert [f(i, 3).item() for i in range(-1, 4)] == [-3, -3, 9, 3, 3]


@pytest.mark.parametrize(
    ("f", "error", "words"),
    [
        (lambda x: ug.while_loop(lambda _: True, lambda y: (y, y), x), TypeError, "structure"),
        (lambda x: ug.while_loop(lambda _: True, lambda y: y / 2, x), TypeError, "float64.*int64"),
        (lambda x: ug.while_loop(lambda y: y > 0, ug.negative, x), TypeError, "scalar"),
        (lambda x: ug.scan(lambda c, y: c, 0, x), TypeError, "pair"),
        (lambda x: ug.scan(lambda c, y: (c, y), 0, [x, x[1:]]), ValueError, "length"),
        (lambda x: ug.scan(lambda c, y: (c, y), 0, length=-1), ValueError, "length"),
    ],
)
def test_mistakes_are_named(f: Any, error: Any, words: str) -> None:
    with pytest.raises(error, match=words):
        ug.function(f)(np.arange(3))
