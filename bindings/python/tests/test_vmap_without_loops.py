"""What vmap batches without a loop over the examples: draws, blocks, and gradients of loops."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
from cases import assert_same, normal

import unigrad as ug

KEYS = np.array([[1, 2], [3, -4], [1, 2], [5, 0]])
SCALES = np.array([[0.5, 3.0], [1.0, 20.0], [2.5, 0.1], [7.0, 7.0]])


def assert_as_alone(f: Callable[..., Any], *stacks: Any) -> None:
    expected = np.stack([np.asarray(f(*map(ug.asarray, row))) for row in zip(*stacks, strict=True)])
    assert_same(ug.vmap(f)(*stacks), expected, 1e-11)
    assert_same(ug.function(ug.vmap(f))(*stacks), expected, 1e-11)
    graph = ug.Graph(ug.export_graph(ug.vmap(f), *stacks))
    assert not graph.unsupported
    feeds = dict(zip(graph.inputs, stacks, strict=True))
    assert_same(graph.run("output_0", feeds), expected, 1e-11)


def count_loops(f: Callable[..., Any], *stacks: Any) -> int:
    """In an export, where each op that draws for many seeds is a loop too."""
    text = ug.export_graph(ug.vmap(f), *stacks, text=True).decode()
    assert 'op: "_' not in text
    return text.count('op: "While"') + text.count('op: "StatelessWhile"')


DRAWS: dict[str, Callable[[Any, Any], Any]] = {
    "uniform": lambda key, a: ug.random.uniform(key, (3, 2), ug.float64, maxval=a),
    "narrow": lambda key, a: ug.random.uniform(key, 5, ug.float16),
    "normal": lambda key, a: ug.random.normal(key, 301),
    "empty": lambda key, a: ug.random.normal(key, (0, 2)),
    "truncated": lambda key, a: ug.raw_ops.StatelessTruncatedNormal([7], key, ug.float64),
    "split": lambda key, a: ug.random.split(key, 3),
    "wide": lambda key, a: ug.random.randint(key, 3, -(2**62), 2**62),
    "bernoulli": lambda key, a: ug.random.bernoulli(key, a / 8),
    "categorical": lambda key, a: ug.random.categorical(key, a, shape=(5,)),
    "permutation": lambda key, a: ug.random.permutation(key, 6),
    "gamma": lambda key, a: ug.random.gamma(key, a, (3, 2)),
    "one seed": lambda key, a: ug.random.gamma(7, a, (3, 2)),
    "gamma slope": lambda key, a: ug.grad(lambda b: ug.random.gamma(key, b, (3, 2)).sum())(a),
    "poisson": lambda key, a: ug.random.poisson(key, a, (3, 2)),
}


@pytest.mark.parametrize("name", DRAWS)
def test_each_key_draws_what_it_does_alone(name: str) -> None:
    assert_as_alone(DRAWS[name], KEYS, SCALES)


@pytest.mark.parametrize("mode", ["graphdef"], indirect=True)
@pytest.mark.parametrize("name", DRAWS)
def test_draws_need_no_loop(name: str) -> None:
    plan = ug.function(ug.vmap(DRAWS[name])).describe_plan(KEYS, SCALES)
    assert "While" not in plan
    assert "Loop" not in plan


@pytest.mark.parametrize("name", ["normal", "gamma"])
def test_nested_batches_of_keys_are_one_op(name: str) -> None:
    stacks = KEYS.reshape(2, 2, 2), SCALES.reshape(2, 2, 2)
    assert_as_alone(ug.vmap(DRAWS[name]), *stacks)
    assert count_loops(ug.vmap(DRAWS[name]), *stacks) == 1


def test_a_batch_of_gamma_draws_has_a_gradient() -> None:
    gradient = ug.grad(lambda a: ug.vmap(DRAWS["gamma"])(KEYS, a).sum())(SCALES)
    assert_same(gradient, ug.vmap(DRAWS["gamma slope"])(KEYS, SCALES), 1e-11)


def test_a_bad_mean_in_one_example_is_an_error() -> None:
    with pytest.raises(ValueError, match="lam holds -1"):
        ug.vmap(DRAWS["poisson"])(KEYS[:2], np.array([[1.0, 2], [3, -1]]))


@pytest.mark.parametrize("size", [(2, 2), (1, 4), (5, 1), (5, 4)])
def test_blocks_are_gathered_and_scattered(size: tuple[int, int]) -> None:
    def moved(x: Any, at: Any) -> Any:
        block = ug.sin(ug.dynamic_slice(x, (at[0], at[1]), size))
        return ug.dynamic_update_slice(x, block, (at[1], at[0]))

    stacks = normal(4, 5, 4), KEYS
    for f in moved, ug.grad(lambda x, at: (moved(x, at) ** 2).sum()):
        assert_as_alone(f, *stacks)
        assert count_loops(f, *stacks) == 0


def test_a_block_that_does_not_fit_is_an_error() -> None:
    with pytest.raises(ValueError, match="does not broadcast"):
        ug.vmap(lambda i: ug.dynamic_update_slice(ug.zeros(2), ug.ones(3), (i,)))(np.arange(2))


def shrinking(x: Any) -> Any:
    """Another trip after the last would make NaN."""
    step = lambda s: (ug.sqrt(s[0] - 1) / 2, s[1] + ug.sin(s[0] * x))  # noqa: E731
    return ug.while_loop(lambda s: s[0][0] > 1, step, (x, ug.zeros_like(x)))[1].sum()


@pytest.mark.parametrize("starts", [[0.5, 400, 3, 30], [0.5, 0.25]])
def test_the_gradient_of_a_loop_is_two_loops(starts: list[float]) -> None:
    xs = np.outer(starts, [1, 1.01])
    assert_as_alone(ug.grad(shrinking), xs)
    assert count_loops(ug.grad(shrinking), xs) == 2
    assert_as_alone(ug.grad(ug.function(shrinking)), xs)
    assert_as_alone(ug.vmap(ug.grad(shrinking)), xs.reshape(2, -1, 2))
    assert_as_alone(ug.hessian(shrinking), xs)


def test_the_gradient_of_an_inner_loop_agrees() -> None:
    def repeated(x: Any) -> Any:
        return ug.scan(lambda y, c: (y + c * shrinking(y), None), x, np.array([0.5, 0.25]))[0].sum()

    assert_as_alone(ug.grad(repeated), np.outer([0.5, 400, 3], [1, 1.01]))


def test_the_number_of_examples_may_be_unknown_or_zero() -> None:
    def f(key: Any, x: Any) -> Any:
        return ug.grad(shrinking)(x + ug.random.uniform(key, 2, ug.float64))

    specs = ug.TensorSpec((None, 2), ug.int64), ug.TensorSpec((None, 2), ug.float64)
    graph = ug.Graph(ug.export_graph(ug.vmap(f), *specs))
    expected = np.stack([f(key, ug.asarray(x)) for key, x in zip(KEYS, SCALES, strict=True)])
    for count in 4, 0:
        stacks = KEYS[:count], SCALES[:count]
        feeds = dict(zip(graph.inputs, stacks, strict=True))
        assert_same(graph.run("output_0", feeds), expected[:count], 1e-11)
        assert_same(ug.vmap(f)(*stacks), expected[:count], 1e-11)


def test_the_gradient_of_a_branch_has_no_loop() -> None:
    def f(x: Any) -> Any:
        return ug.cond(x[0] > 0, lambda: ug.sin(ug.sqrt(x)).sum(), lambda: ug.log(-x).prod())

    xs = np.outer([1, -1, 2], np.linspace(2, 3, 70))
    assert_as_alone(ug.grad(f), xs)
    assert_as_alone(ug.grad(f), xs[:1])
    assert count_loops(ug.grad(f), xs) == 0
