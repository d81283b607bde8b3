"""Tapes, transforms, custom gradients and the checker."""

import dataclasses
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pytest
from cases import assert_same, normal

import unigrad as ug


class Pair(NamedTuple):
    first: Any
    second: Any


@dataclasses.dataclass(frozen=True)
class Layer:
    weight: Any


def test_the_gradient_of_a_sum_of_squares() -> None:
    slope = ug.function(ug.grad(lambda x: ug.sum(x * x)))(np.array([1.0, 2.0]))
    assert np.asarray(slope).tolist() == [2, 4]


@pytest.mark.parametrize("outside", [True, False])
def test_gradients_have_the_structure_of_their_arguments(outside: bool) -> None:
    def f(nest: Any, scale: Any, *, shift: float) -> Any:
        total = ug.sum(nest["z"][0] * nest["a"].first) * nest["a"].second.weight
        return total * scale + shift, {"total": total, "note": "text"}

    def transform(f: Any) -> Any:
        return ug.value_and_grad(f, argnums=(0, -1), has_aux=True)

    u, v = normal(3), normal(3, seed=1, dtype=np.float32)
    nest = {"z": [u, None, np.ones(2)], "a": Pair(v, Layer(2.0))}
    run = ug.function(transform(f)) if outside else transform(ug.function(f))
    (value, aux), gradients = run(nest, 3.0, shift=1.0)
    assert_same([value, aux["total"]], [6 * u @ v + 1, 2 * u @ v], 1e-6)
    by_nest = {
        "z": [6 * v.astype(float), None, np.zeros(2)],
        "a": Pair(6 * u.astype(np.float32), Layer(3 * u @ v)),
    }
    assert_same(gradients, (by_nest, 2 * u @ v), 1e-6)
    assert list(gradients[0]) == ["z", "a"] and aux["note"] == "text"


def test_gradients_of_any_order() -> None:
    f: Callable[..., Any] = ug.sin
    for expected in (math.cos(1), -math.sin(1), -math.cos(1), math.sin(1)):
        f = ug.function(ug.grad(f))
        assert_same(f(1.0), expected)


def test_an_argument_is_distinct_from_other_uses_of_its_tensor() -> None:
    x = ug.asarray(3.0)
    assert_same(ug.function(ug.grad(lambda a, b: a * b**2, (0, 1)))(x, x), (9.0, 18.0))
    assert_same(ug.function(ug.grad(lambda a: a * ug.grad(lambda b: a + b)(a)))(x), 1.0)
    assert_same(ug.grad(lambda a: ug.function(lambda b: a * a * b)(2.0))(x), 12.0)


def test_an_unselected_branch_and_a_stopped_value_have_no_gradient() -> None:
    def f(x: ug.Tensor) -> ug.Tensor:
        return ug.sum(ug.where(x > 0, ug.sqrt(x), 0) + x * ug.stop_gradient({"x": x})["x"])

    assert_same(ug.function(ug.grad(f))(np.array([-1.0, 4.0])), np.array([-1, 4.25]))


@pytest.mark.parametrize(
    ("f", "x", "words"),
    [
        (ug.sin, np.ones(2), r"scalar, not float64\[2\]"),
        (ug.sin, 1, "only floats"),
        (lambda x: (x, x), 1.0, "not tuple"),
    ],
)
def test_grad_refuses_what_has_none(f: Any, x: Any, words: str) -> None:
    with pytest.raises(TypeError, match=words):
        ug.function(ug.grad(f))(x)


@pytest.mark.filterwarnings("error")
def test_the_functions_of_numpy_keep_the_gradient() -> None:
    def f(x: Any) -> Any:
        return np.linalg.norm(np.concatenate([np.sin(x), np.dot(np.eye(2), np.cos(x)), x])) ** 2

    x = ug.asarray(normal(2))
    assert_same(ug.function(ug.grad(f))(x), 2 * x.numpy())
    assert type(np.stack([x, x])) is np.ndarray


@pytest.mark.parametrize(
    ("f", "slope"),
    [
        (ug.linalg.norm, 0),
        (lambda x: ug.linalg.norm(x, 3), 0),
        (ug.std, 0),
        (lambda x: ug.log10(x + 1000).sum(), 1e-3 / math.log(10)),
        (lambda x: ug.linspace(x, 1, 3).sum(), 1.5),
        (lambda x: ug.nn.sigmoid_cross_entropy(2.0, x).sum(), -2),
        (lambda x: ug.nn.sigmoid_cross_entropy(x - np.inf, 0).sum(), 0),
    ],
)
def test_slopes_at_special_points(f: Any, slope: float) -> None:
    value, gradient = ug.function(ug.value_and_grad(f))(np.zeros(2))
    assert ug.isfinite(value)
    assert_same(gradient, np.full(2, float(slope)))


def test_tapes_nest() -> None:
    @ug.function
    def derivatives(x: ug.Tensor, unused: ug.Tensor) -> Any:
        with ug.Tape() as outer:
            outer.watch(x)
            with ug.Tape() as inner:
                inner.watch([x, unused])
                y = x**3
            first = inner.gradient(y, {"x": x, "unused": unused})
        return first, outer.gradient(first["x"], x)

    assert_same(derivatives(2.0, 1.0), ({"x": 12.0, "unused": None}, 12.0))


def test_only_a_persistent_tape_answers_twice() -> None:
    x = ug.asarray([1.0, 2.0])
    with ug.Tape() as once, ug.Tape(persistent=True, zero_gradients=True) as always:
        once.watch(x)
        always.watch(x)
        y = ug.function(lambda: x * x)()
    assert_same(always.gradient(y, x, [1, 10]), np.array([2.0, 40]))
    assert_same(always.gradient(x * x, x), np.zeros(2))
    assert_same(once.gradient(y, x), np.array([2.0, 4]))
    with pytest.raises(ug.FailedPreconditionError):
        once.gradient(y, x)
    with pytest.raises(TypeError, match="asarray"):
        always.watch(np.ones(2))


def test_products_with_the_jacobian() -> None:
    a, x, v, u = normal(2, 3), normal(3), normal(3, seed=1), normal(2)
    matrix = np.cos(a @ x)[:, None] * a

    def f(x: ug.Tensor) -> ug.Tensor:
        return ug.sin(a @ x)

    assert_same(ug.function(ug.jacobian(f))(x), matrix)
    assert_same(ug.function(lambda x, v: ug.jvp(f, [x], [v]))(x, v), (np.sin(a @ x), matrix @ v))
    pull_back = ug.vjp(f, x)[1]
    assert_same(ug.function(pull_back)(u), (u @ matrix,))
    assert_same(ug.grad(lambda u: pull_back(u)[0] @ v)(u), matrix @ v)
    hessian = -(a.T * np.sin(a @ x)) @ a
    assert_same(ug.function(ug.hessian(lambda x: f(x).sum()))(x), hessian)
    assert_same(ug.jvp(ug.grad(lambda x: f(x).sum()), (x,), (v,))[1], hessian @ v)


def test_a_jacobian_is_a_nest_of_nests() -> None:
    def f(x: ug.Tensor, s: ug.Tensor) -> Any:
        return {"scaled": x * s, "count": (x > 0).sum(), "none": x[:0]}

    x = normal(2)
    expected = {
        "scaled": (3 * np.eye(2), x),
        "count": (np.zeros(2), 0.0),
        "none": (np.zeros((0, 2)), np.zeros(0)),
    }
    assert_same(ug.function(ug.jacobian(f, (0, 1)))(x, 3.0), expected)


def test_vmap_gives_a_gradient_for_each_example() -> None:
    w, xs = normal(3), normal(3, 5)
    each = ug.vmap(ug.grad(lambda p, x: (p["w"] @ x) ** 2), in_axes=(None, 1), out_axes=1)
    assert_same(ug.function(each)({"w": w}, xs), {"w": 2 * (w @ xs) * xs})


@ug.custom_gradient
def log1pexp(x: ug.Tensor) -> Any:
    e = ug.exp(x)
    return ug.log(1 + e), lambda upstream: upstream * (1 - 1 / (1 + e))


def test_a_custom_gradient_serves_every_order_and_loops() -> None:
    assert_same(ug.function(ug.grad(log1pexp))(1000.0), 1.0)
    assert_same(ug.function(ug.grad(ug.grad(log1pexp)))(0.0), 0.25)
    looped = ug.function(lambda x: ug.fori_loop(0, 3, lambda _, y: log1pexp(y), x))
    assert ug.check_gradients(looped, normal(2), order=2)


def test_a_custom_gradient_takes_nests_and_leaves_closures_alone() -> None:
    def f(nest: Any, y: ug.Tensor, outer: ug.Tensor) -> Any:
        @ug.custom_gradient
        def op(nest: Any, y: ug.Tensor, *, sign: int) -> Any:
            return (nest["x"] * outer, y), lambda ups: ({"x": sign * (ups[0] + ups[1])}, None)

        return sum(op(nest, y, sign=-1))

    gradients = ug.function(ug.grad(f, (0, 1, 2)))({"x": 2.0}, 3.0, 5.0)
    assert_same(gradients, ({"x": -2.0}, 0.0, 2.0))


@pytest.mark.filterwarnings("error")
def test_outside_a_trace_a_custom_gradient_may_use_numpy() -> None:
    @ug.custom_gradient
    def solve(b: ug.Tensor) -> Any:
        return np.linalg.solve(a, b), lambda upstream: np.linalg.solve(a.T, upstream)

    a = normal(3, 3)
    assert ug.check_gradients(solve, normal(3))


def test_the_checker_finds_a_wrong_gradient() -> None:
    wrong = ug.custom_gradient(lambda x: (x * x, lambda upstream: upstream * x))
    report = ug.check_gradients(ug.function(lambda n, x: wrong(x) * n), 1, np.array([0.0, 3.0]))
    assert not report and report.counts["mismatch"] == 1
    assert (report.input, report.input_element, report.analytic) == (1, 1, 3)
    assert report.numerical == pytest.approx(6)
    numerical = ug.numerical_gradient(lambda n, p: wrong(p["x"]) * n, 2, {"x": 3.0}, argnum=1)
    assert_same(numerical, {"x": 12.0}, 1e-6)


@pytest.mark.parametrize("slope", [1, -5, 0])
def test_the_checker_tries_again_in_float64(slope: float) -> None:
    x = np.ones(2, np.float32)
    graph = ug.import_graph(ug.export_graph(lambda x: x + 1e9, x))
    forwards: list[Any] = [
        lambda x: x + 1e9,
        lambda x: x.numpy() + 1e9,
        ug.function(lambda x: x.astype(ug.float32) + 1e9),
    ]

    def skewed(forward: Any) -> Any:
        return ug.custom_gradient(lambda x: (forward(x), lambda upstream: slope * upstream))

    for f in [*map(skewed, forwards), lambda x: graph(skewed(ug.copy)(x))]:
        report = ug.check_gradients(f, x)
        assert report.passed == (slope == 1) and "in float64" in report.summary, report
        assert report.counts["mismatch"] == 2 * (slope != 1)


@pytest.mark.parametrize(
    ("large", "at"),
    [(ug.exp, 40.0), (lambda x: 1e15 * x, 40.0), (lambda x: 1e17 * x, 0.0)],
)
def test_a_large_derivative_does_not_excuse_a_wrong_one(large: Any, at: float) -> None:
    wrong = ug.custom_gradient(lambda y: (y, lambda upstream: -5 * upstream))
    report = ug.check_gradients(lambda x: large(x[0]) + wrong(x[1]), np.array([at, 1]))
    assert not report and report.counts["inconclusive"] == 1, report
    assert ug.check_gradients(large, np.array([at, 1]))


@pytest.mark.parametrize("trend", [0, 1])
@pytest.mark.parametrize(
    ("f", "at", "outcome"),
    [
        (lambda t: 1e-4 * ug.tanh(1e4 * t), 0.0, "mismatch"),
        (lambda t: ug.exp(-((t - 1e4) ** 2)), 1e4 + 0.5, "mismatch"),
        (ug.sin, 1e5, "mismatch"),
        (ug.sin, 1e9, "mismatch"),
        (lambda t: t % 1, 1e5 + 0.3, "inconclusive"),
    ],
)
def test_long_steps_do_not_excuse_a_lost_gradient(
    f: Any, at: float, outcome: str, trend: int
) -> None:
    report = ug.check_gradients(lambda t: trend * t + f(ug.stop_gradient(t)), at)
    assert not report and report.counts[outcome] == 1, report
    assert ug.check_gradients(lambda t: trend * t + f(t), at)


def test_long_steps_confirm_a_term_that_short_ones_round_away() -> None:
    for f in (lambda t: t + 1e12 - 1e12, lambda t: ug.sin(t) + (t + 1e10 - 1e10)):
        assert ug.check_gradients(f, 1.0)


def test_what_the_checker_cannot_check_does_not_pass() -> None:
    def add(x: ug.Tensor, amount: float) -> Any:
        assert x.dtype == np.float32
        return x.numpy() + amount

    for f in (
        ug.custom_gradient(lambda x: (add(x, 1e9), ug.copy)),
        ug.custom_gradient(lambda x: (x + 1e9, lambda upstream: add(upstream, 0))),
    ):
        report = ug.check_gradients(f, np.float32(1))
        assert not report and report.counts["inconclusive"] == 1
        assert "cannot be run in float64" in report.summary
        assert ug.check_gradients(f, np.float32(1), atol=1e4)
