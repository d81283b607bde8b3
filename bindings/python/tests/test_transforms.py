"""vmap, forward mode, custom and implicit derivatives, and ops that Python computes."""

import gc
import random
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
from cases import assert_same, normal

import unigrad as ug


def looped(f: Callable[..., Any], *stacks: Any) -> Any:
    rows = [f(*map(ug.asarray, slices)) for slices in zip(*stacks, strict=True)]
    return ug.tree.map(lambda *xs: np.stack([np.asarray(x) for x in xs]), *rows)


def assert_batches(f: Callable[..., Any], *stacks: Any) -> None:
    """vmap runs `f` once, and agrees with a loop."""
    runs: list[None] = []

    def counted(*args: Any) -> Any:
        runs.append(None)
        return f(*args)

    assert_same(ug.function(ug.vmap(counted))(*stacks), looped(f, *stacks), 1e-11)
    assert len(runs) == 1


W = normal(3, 3, seed=7)
TABLE = normal(4, seed=8)


def halvings(x: Any) -> Any:
    step = lambda s: (ug.sqrt(s[0] - 1) / 2, s[1] + s[0] * ug.sin(s[0]))  # noqa: E731
    return ug.while_loop(lambda s: s[0] > 1, step, (x, 0.0))[1]


def recurrence(x: Any) -> Any:
    last, ys = ug.scan(lambda h, c: (ug.tanh(W @ h + c * x), h * h), ug.ones(3), TABLE)
    return last + ys.sum(0)


def branching(x: Any) -> Any:
    return ug.cond(x[0] > 0, lambda: W @ (ug.sqrt(x[0]) * x), lambda: W.T @ (ug.log(-x[0]) * x))


def growing(x: Any) -> Any:
    step = lambda s: (s[0] + 1, ug.sin(W @ s[1]) + x)  # noqa: E731
    return ug.while_loop(lambda s: s[0] < 2 * abs(x[1]), step, (0.0, x))[1]


def checkpointed(x: Any) -> Any:
    return ug.scan(lambda h, c: (ug.sin(h * x + c), None), x, TABLE, checkpoint_every=2)[0]


@ug.custom_gradient
def softened(x: Any) -> Any:
    e = ug.exp(x)
    return ug.log1p(e), lambda upstream: upstream * e / (1 + e)


@ug.custom_jvp
def sine(x: Any) -> Any:
    return ug.sin(ug.stop_gradient(x))


sine.defjvp(lambda xs, vs: (sine(xs[0]), ug.cos(xs[0]) * vs[0]))

# Each maps a vector of three to another.
STAGES: dict[str, Callable[[Any], Any]] = {
    "products": lambda x: W @ ug.outer(x, ug.sin(x)) @ x / 4,
    "indexing": lambda x: x.at[ug.argmin(x)].set(x[ug.argmax(x)] ** 2) * x[::-1],
    "softmax": lambda x: ug.softmax(x) * ug.logsumexp(x) + ug.cumprod(x) / 4,
    "scan": recurrence,
    "branch": branching,
    "loop": growing,
    "checkpoint": checkpointed,
    "custom gradient": lambda x: softened(x) * x,
    "custom jvp": lambda x: sine(x * x),
    "call": ug.function(lambda x: ug.roll(x, 1) * ug.cos(x)),
    "vmap": lambda x: ug.vmap(lambda a, row: ug.tanh(a * row @ x))(x, W),
    "fixed point": lambda x: ug.fixed_point(lambda y: ug.cos(W @ y / 8) * ug.tanh(x), x),
    "root": lambda x: ug.custom_root(
        lambda y: ug.sinh(y) - W @ x, x, lambda *_: ug.log(W @ x + ug.sqrt((W @ x) ** 2 + 1))
    ),
}


def differences(f: Callable[[Any], Any], x: Any) -> Any:
    steps = 1e-6 * np.eye(len(x))

    def at(x: Any) -> Any:
        return np.asarray(f(ug.asarray(x)))

    return np.stack([(at(x + h) - at(x - h)) / 2e-6 for h in steps], -1)


@pytest.mark.parametrize("name", STAGES)
def test_the_modes_agree_with_differences_and_a_loop(name: str) -> None:
    f, xs = STAGES[name], normal(4, 3, seed=3)
    expected = np.stack([differences(f, x) for x in xs])
    assert_batches(f, xs)
    for transform in (ug.jacfwd, ug.jacrev):
        assert_same(ug.function(transform(f))(xs[0]), expected[0], 1e-6)
        assert_same(ug.function(ug.vmap(transform(f)))(xs), expected, 1e-6)
    total = ug.function(ug.grad(lambda xs: ug.vmap(f)(xs).sum()))
    assert_same(total(xs), expected.sum(1), 1e-6)
    along = ug.function(lambda xs: ug.jvp(ug.vmap(f), [xs], [xs])[1])
    assert_same(along(xs), np.einsum("bij,bj->bi", expected, xs), 1e-6)
    linear = ug.function(lambda x, v: ug.linearize(f, x)[1](v))
    assert_same(linear(xs[0], xs[1]), expected[0] @ xs[1], 1e-6)


@pytest.mark.parametrize("name", STAGES)
def test_second_derivatives_agree_in_every_order(name: str) -> None:
    f, x = STAGES[name], normal(3, seed=4)
    expected = differences(ug.function(ug.jacrev(f)), x)
    for outer in (ug.jacfwd, ug.jacrev):
        for inner in (ug.jacfwd, ug.jacrev):
            assert_same(ug.function(outer(inner(f)))(x), expected, 1e-6)


@pytest.mark.parametrize("seed", range(6))
def test_random_compositions(seed: int) -> None:
    draw = random.Random(seed)
    first, second = draw.sample(sorted(STAGES), 2)
    v = normal(3, seed=seed)
    # Each wraps a function in two ways that must agree.
    pairs: list[tuple[Any, Any]] = [
        (lambda f: lambda x: ug.jvp(f, [x], [v])[1], lambda f: lambda x: ug.jacrev(f)(x) @ v),
        (lambda f: ug.grad(lambda x: f(x) @ v), lambda f: lambda x: v @ ug.jacfwd(f)(x)),
        (
            lambda f: lambda x: ug.vmap(f)(ug.stack([x, x * v])).sum(0),
            lambda f: lambda x: f(x) + f(x * v),
        ),
        (ug.function, lambda f: f),
    ]

    def model(x: Any) -> Any:
        return STAGES[second](STAGES[first](x))

    one = other = model
    for wrap, equivalent in draw.sample(pairs, 3):
        one, other = wrap(one), equivalent(other)
    x = normal(3, seed=seed + 10)
    assert_same(ug.function(one)(x), other(ug.asarray(x)).numpy(), 1e-9)


def test_a_loop_runs_as_long_as_each_example_needs() -> None:
    xs = np.array([0.5, 30.0, 3.0, 4e6])
    assert_batches(halvings, xs)
    assert_batches(ug.grad(halvings), xs)
    slopes = ug.function(ug.grad(lambda xs: ug.vmap(halvings)(xs).sum()))(xs)
    assert_same(slopes, looped(ug.grad(halvings), xs))
    assert ug.function(ug.vmap(halvings))(xs[:0]).shape == (0,)


@pytest.mark.parametrize("indices", [[1, 9, 3, -20], [9, 8, 7, 6], [0, 1, 2, 3]])
def test_a_branch_that_is_not_taken_neither_fails_nor_hangs(indices: list[int]) -> None:
    def count_down(i: Any) -> Any:
        return ug.while_loop(lambda s: s[0] != 0, lambda s: (s[0] - 1, s[1] + 12 // s[0]), (i, i))

    def f(i: Any) -> Any:
        taken = lambda: ug.asarray(TABLE)[i] + count_down(i)[1]  # noqa: E731
        return ug.cond((i >= 0) & (i < 4), taken, lambda: np.float64(-1))

    with ug.deadline(60):
        assert_batches(f, np.array(indices))


def test_a_branch_that_is_not_taken_leaves_shared_gradients_finite() -> None:
    def f(w: Any, x: Any) -> Any:
        return ug.cond(x[0] > 0, lambda: (w @ ug.log(x)).sum(), lambda: x.sum())

    xs = np.array([[1.0, 2, 3], [-1, 0, -2]])
    gradient = ug.function(ug.grad(lambda w: ug.vmap(f, (None, 0))(w, xs).sum()))(W)
    assert_same(gradient, np.tile(np.log(xs[0]), (3, 1)))


def test_random_draws_follow_each_key() -> None:
    seeds = np.array([[1, 2], [3, 4], [1, 2]])
    assert_batches(lambda seed: ug.raw_ops.StatelessRandomNormal([5], seed, ug.float64), seeds)


def test_examples_may_differ_in_shape_along_the_way() -> None:
    assert_batches(lambda x: ug.raw_ops.Where(x > 0).sum(), normal(4, 5))


def test_what_is_shared_is_computed_once() -> None:
    seen = []

    def f(x: Any) -> Any:
        step = lambda s: (s[0] + 1, s[1] * x)  # noqa: E731
        count, power = ug.while_loop(lambda s: s[0] < 3, step, (0, 1.0))
        seen.append(int(count))
        return power

    assert_same(ug.vmap(f)(TABLE), TABLE**3)
    assert seen == [3]


def test_a_batch_of_products_with_one_matrix_is_one_product() -> None:
    plan = ug.function(ug.vmap(ug.vmap(lambda x: W @ x))).describe_plan(normal(40, 50, 3))
    assert "BatchMatMul" not in plan and "While" not in plan and "Transpose" not in plan


def test_outside_a_trace_vmap_lets_python_read_a_slice() -> None:
    assert_same(ug.vmap(lambda x: x if x > 0 else -2 * x)(np.array([1.0, -1])), np.array([1.0, 2]))


def test_forward_mode_runs_python_control_flow_and_loses_no_tangent() -> None:
    def f(x: Any) -> Any:
        return ug.while_loop(lambda y: y.sum() < 20, lambda y: y * x if y[0] > 1 else y + x, x)

    x = np.array([1.0, 2.0])
    assert_same(ug.jacfwd(f)(x), ug.jacrev(f)(x).numpy())
    with pytest.raises(ug.LostGradientError):
        ug.jvp(lambda x: float(x) * x, [1.0], [1.0])


def test_forward_mode_keeps_no_history() -> None:
    def final(x: Any) -> Any:
        return ug.scan(lambda y, _: (y + 1e-3 * ug.sin(y), None), x, length=400)[0]

    x = ug.ones(10_000, ug.float64)
    gc.collect()
    ug.set_memory_limit(ug._library.lib.UG_MemoryInUse() + 10_000_000)  # 400 states take 32 MB.
    try:
        tangent = ug.function(lambda x: ug.jvp(final, [x], [x])[1])(x)
    finally:
        ug.set_memory_limit(0)
    assert_same(tangent[0], ug.grad(final)(np.float64(1)).numpy())


@pytest.mark.parametrize(
    ("f", "at", "slopes"),
    [
        (lambda x: (x * x * x) ** (1 / 3), [0, 8], [np.nan, 1]),
        (lambda x: ug.sqrt(x) ** 2, [0, 4], [np.nan, 1]),
        (lambda x: ug.sqrt(1 - ug.cos(x)), [0, np.pi], [np.nan, 0]),
        (lambda x: ug.sqrt(x * x), [0, -2], [0, -1]),
        (lambda x: ug.sqrt(ug.relu(x)), [-1, 4], [0, 0.25]),
        (lambda x: ug.where(x > 0, ug.sqrt(x), 0), [-1, 4], [0, 0.25]),
        (lambda x: np.array([0.0, 1]) / (1 + ug.sqrt(x)), [0, 1], [0, -0.125]),
        (lambda x: ug.sqrt(sine(x) * 0 + x), [0, 4], [np.inf, 0.25]),
    ],
)
def test_only_an_exact_zero_stops_an_infinite_tangent(f: Any, at: Any, slopes: Any) -> None:
    def in_loop(x: Any) -> Any:
        return ug.fori_loop(0, 1, lambda _, y: f(y), x)

    for g in (f, in_loop):
        found = ug.function(ug.jacfwd(g))(np.array(at, float))
        assert_same(found, np.diag(np.array(slopes, float)))


def test_a_tall_jacobian_has_the_dtype_of_its_argument() -> None:
    t = np.linspace(0, 1, 50)
    p = np.array([2, 0.5], np.float32)
    found = ug.function(ug.jacobian(lambda p: p[0] * ug.exp(p[1] * t)))(p)
    assert_same(found, np.stack([np.exp(t / 2), 2 * t * np.exp(t / 2)], 1).astype(np.float32), 1e-6)


def test_a_forward_jacobian_is_a_nest_of_nests() -> None:
    x = normal(2)
    found = ug.function(ug.jacfwd(lambda x, s: (x * s, (x > 0).sum(), x[:0]), (0, 1)))(x, 3.0)
    assert_same(found, ((3 * np.eye(2), x), (np.zeros(2), 0.0), (np.zeros((0, 2)), np.zeros(0))))


def test_linearize_runs_the_function_once() -> None:
    runs: list[None] = []

    def f(x: Any, scale: Any) -> Any:
        runs.append(None)
        return {"y": softened(x) * scale}

    x = normal(3)
    value, linear = ug.linearize(f, x, 2.0)
    assert_same(linear(x, 0.0), {"y": 2 * x / (1 + np.exp(-x))})
    assert_same(ug.grad(lambda s: linear(x, s)["y"].sum())(1.0), value["y"].numpy().sum() / 2)
    assert len(runs) == 1


def test_a_custom_jvp_takes_nests_and_fixed_arguments() -> None:
    @ug.custom_jvp
    def wrong(x: Any) -> Any:
        return x

    def apply(how: Any, pair: Any, scale: float = 2.0) -> Any:
        return how(pair["a"]) * pair["b"] * scale

    f = ug.custom_jvp(apply, nondiff_argnums=(0,))
    f.defjvp(lambda how, xs, vs: (None, 5 * vs[0]["a"] + 7 * vs[1]))
    gradients = ug.function(ug.grad(lambda pair, s: f(ug.sin, pair, scale=s), (0, 1)))
    assert_same(gradients({"a": 1.0, "b": 3.0}, 2.0), ({"a": 5.0, "b": 0.0}, 7.0))
    with pytest.raises(TypeError, match="defjvp"):
        wrong(1.0)
    wrong.defjvp(lambda xs, vs: (xs[0], ug.stack(vs * 2)))
    for ask in (lambda: ug.jvp(wrong, [1.0], [1.0]), lambda: ug.grad(wrong)(1.0)):
        with pytest.raises(ug.InvalidArgumentError, match=r"tangent of output 0 is \w+\[2\]"):
            ask()


def test_a_root_has_derivatives_of_any_order_whatever_solved_it() -> None:
    def root(a: Any, tangent_solve: Any = None) -> Any:
        found = ug.pure_callback(np.cbrt, a, a)
        return ug.custom_root(lambda x: x**3 - a, a, lambda *_: found, tangent_solve)

    a = np.array([8.0, 27.0])
    for f in (root, lambda a: root(a, lambda g, y: y / g(ug.ones_like(y)))):
        factor = 1.0
        for order, transform in enumerate([ug.grad, ug.jacfwd, ug.grad]):
            f, factor = transform(f), factor * (1 / 3 - order)
            assert_same(ug.function(ug.vmap(f))(a), factor * a ** (1 / 3 - order - 1))


def test_a_fixed_point_that_does_not_converge_is_nan() -> None:
    def f(a: Any) -> Any:
        return ug.fixed_point(lambda x: a * x + 1, np.float64(0))

    a = np.array([0.5, 1.5, -1.0])
    assert_same(ug.function(ug.vmap(f))(a), np.array([2, np.nan, np.nan]))
    assert_same(ug.function(ug.grad(ug.grad(f)))(a[0]), 16.0)
    at_rest = ug.grad(lambda b: ug.fixed_point(lambda x: 2 * x - b, np.float64(1)))
    assert ug.isnan(ug.function(at_rest)(np.float64(1)))
    with pytest.raises(ug.InvalidArgumentError, match="for unknown 0"):
        ug.fixed_point(lambda x: ug.stack([x, x]), 1.0)


power: Callable[..., Any] = ug.register_op(
    "PythonPower",
    lambda x, exponent: x**exponent,
    lambda x, exponent: x,
    lambda xs, ys, ups, exponent: ups[0] * exponent * power(xs[0], exponent=exponent - 1),
    attributes={"exponent": 2},
)


def test_an_op_in_python_works_under_every_transform() -> None:
    def f(x: Any) -> Any:
        return ug.fori_loop(0, 2, lambda _, y: power(y, exponent=3), x)

    x = normal(3)
    assert_same(ug.function(ug.vmap(ug.jacfwd(ug.grad(f))))(x), 72 * x**7)
    assert "PythonPower" in ug.list_ops()


@pytest.mark.parametrize(("method", "calls"), [("sequential", 4), ("broadcast_all", 1)])
def test_a_callback_runs_with_each_call(method: str, calls: int) -> None:
    seen = []

    def host(x: Any, *, how: str) -> Any:
        seen.append(how)
        return {"sorted": np.sort(x), "sum": x.sum(-1)}

    def f(x: Any) -> Any:
        like = {"sorted": x, "sum": ug.TensorSpec((), x.dtype)}
        return ug.pure_callback(host, like, x, how="up", vmap_method=method)

    run, xs = ug.function(ug.vmap(f)), normal(4, 3)
    for _ in range(2):
        gc.collect()
        assert_same(run(xs), {"sorted": np.sort(xs), "sum": xs.sum(1)})
    assert seen == ["up"] * 2 * calls
    with pytest.raises(ug.UnimplementedError, match="no gradient"):
        ug.function(lambda x: ug.jvp(f, [x], [x]))(xs[0])


def test_a_callback_with_effects_runs_only_where_a_loop_would_run_it() -> None:
    seen: list[int] = []

    def f(n: Any) -> Any:
        def step(i: Any) -> Any:
            ug.io_callback(lambda i: seen.append(int(i)), None, i)
            return i - 1

        return ug.while_loop(lambda i: i > 0, step, n)

    ug.function(ug.vmap(f))(np.array([2, 0, 3]))
    assert seen == [2, 1, 3, 2, 1]


def test_what_a_callback_raises_comes_out_and_it_is_freed_with_its_function() -> None:
    class Host:
        def __call__(self, x: Any) -> Any:
            raise KeyError("from the host")

    def compiled(host: Host) -> Any:
        return ug.function(lambda x: ug.pure_callback(host, x, x))

    host = Host()
    alive, f = weakref.ref(host), compiled(host)
    with pytest.raises(KeyError, match="from the host"):
        f(1.0)
    del host, f
    gc.collect()
    assert alive() is None


def test_a_gradient_in_numpy_serves_inside_and_outside_an_eager_vmap() -> None:
    @ug.custom_gradient
    def wave(x: Any, scale: Any, unused: Any) -> Any:
        def backward(upstream: Any) -> Any:
            g, at, by = (np.asarray(ug.stop_gradient(t)) for t in (upstream, x, scale))
            return g * by * np.cos(at), g * np.sin(at), None

        return scale * ug.sin(x), backward

    x, scale = normal(2, 3), np.float64(2)
    rows = ug.vmap(ug.vmap(wave, (0, None, None)), (0, None, None))
    by_x, by_scale = ug.grad(lambda x, s: ug.sum(rows(x, s, 1)), (0, 1))(x, scale)
    assert_same(by_x, 2 * np.cos(x), 1e-12)
    assert_same(by_scale, np.sin(x).sum(), 1e-12)
    assert_same(ug.vmap(ug.grad(wave), (0, None, None))(x[0], scale, 1), 2 * np.cos(x[0]), 1e-12)
