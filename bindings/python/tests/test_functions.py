"""A user's function runs once: transforms, pullbacks, custom gradients and nested control flow."""

import gc
import itertools
import time
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pytest
from cases import assert_same, normal, run_python, traced_only

import unigrad as ug


class Counted:
    """A function that counts its runs."""

    def __init__(self, f: Callable[..., Any]) -> None:
        self.f, self.runs = f, 0

    def __call__(self, *args: Any) -> Any:
        self.runs += 1
        return self.f(*args)


def looped(f: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x: ug.fori_loop(0, 1, lambda _, y: f(y), x)


def branched(f: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x: ug.cond(x.sum() < 1e9, f, ug.copy, x)


def checkpointed(f: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x: ug.scan(lambda c, _: (f(c), None), x, length=1, checkpoint_every=1)[0]


def as_it_is(f: Callable[..., Any]) -> Callable[..., Any]:
    return f


PLACES: list[Any] = [as_it_is, ug.function, looped, branched, checkpointed]


@pytest.mark.parametrize(
    "transform",
    [
        ug.grad,
        ug.jacobian,
        ug.hessian,
        lambda f: lambda x: ug.jvp(f, [x], [x]),
        lambda f: lambda x: looped(lambda y: ug.vjp(f, y)[1](1.0)[0])(x),
        lambda f: ug.grad(lambda x: ug.grad(f)(x).sum()),
    ],
)
@pytest.mark.parametrize("custom", [False, True])
def test_a_transform_runs_its_function_once(transform: Any, custom: bool) -> None:
    f = Counted(lambda x: ((x * x).sum(), lambda g: 2 * g * x) if custom else (x * x).sum())
    ug.function(transform(ug.custom_gradient(f) if custom else f))(normal(3))
    assert f.runs == 1


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("inside", PLACES)
def test_a_pullback_sweeps_its_one_recording_anywhere(place: Any, inside: Any) -> None:
    factors = iter([3.0, 7.0])
    x, u = normal(2), normal(2, seed=1)
    w = next(factors)
    f = Counted(lambda x: ug.sin(x * w)[::-1])
    pull_back = ug.vjp(inside(f), x)[1]
    slope, runs, w = 3 * np.cos(3 * x), f.runs, next(factors)

    pulled = place(lambda u: pull_back(u)[0])
    assert_same(ug.function(pulled)(u), slope * u[::-1])
    assert_same(ug.grad(lambda u: pulled(u).sum())(u), slope[::-1])
    assert f.runs == runs


def test_a_pullback_is_differentiated_by_its_point_and_shared_by_threads() -> None:
    def slope(x: ug.Tensor) -> Any:
        pull_back = ug.vjp(ug.sin, x)[1]
        return ug.fori_loop(0, 2, lambda _, u: pull_back(u)[0], 1.0)

    assert_same(ug.function(ug.grad(slope))(0.5), -np.sin(1.0))
    pull_back = ug.vjp(ug.square, np.ones(1000))[1]
    with ThreadPoolExecutor(4) as pool:
        sums = list(pool.map(lambda k: pull_back(np.full(1000, k))[0].sum(), range(40)))
    assert_same(sums, [2000.0 * k for k in range(40)])


def test_a_tape_that_is_asked_under_another_is_seen_by_it() -> None:
    x = ug.asarray(3.0)
    with ug.Tape(persistent=True) as tape:
        tape.watch(x)
        y = x * x
    assert_same(ug.function(ug.grad(lambda seed: tape.gradient(y, x, seed)))(1.0), 6.0)


def test_transforms_take_empty_nests() -> None:
    assert ug.grad(lambda _: 1.0)({}) == {}
    assert_same(ug.jvp(lambda: 2.0, (), ()), (2.0, 0.0))
    assert ug.jacobian(lambda x: None)(1.0) is None


@ug.custom_gradient
def doubled_exp(x: ug.Tensor) -> Any:
    """exp(x), which claims twice its slope. The residuals have their true slopes."""
    half = ug.exp(x / 2)
    return half * half, lambda g: 2 * g * half * half


@ug.custom_gradient
def through_a_pullback(x: ug.Tensor) -> Any:
    y, pull_back = ug.vjp(looped(ug.exp), x)
    return y, lambda g: 2 * pull_back(g)[0]


@ug.custom_gradient
def through_a_tape(x: ug.Tensor) -> Any:
    with ug.Tape(persistent=True) as tape:
        tape.watch(x)
        y = ug.exp(x)
    return y, lambda g: 2 * tape.gradient(y, x, g)


@ug.custom_gradient
def with_a_backward_loop(x: ug.Tensor) -> Any:
    root = ug.exp(x / 3)
    return root**3, lambda g: ug.fori_loop(0, 3, lambda _, u: u * root, 2 * g)


@pytest.mark.parametrize(
    "f", [doubled_exp, through_a_pullback, through_a_tape, with_a_backward_loop]
)
@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("compiled", range(4))
def test_higher_derivatives_flow_through_residuals(f: Any, place: Any, compiled: int) -> None:
    f = place(f)
    for order in range(1, 4):
        f = ug.grad(ug.function(f) if compiled == order - 1 else f)
        assert_same((ug.function(f) if compiled == 3 else f)(0.5), 2 * np.exp(0.5))


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("outside", [False, True])
def test_a_captured_tensor_has_its_ordinary_derivatives(place: Any, outside: bool) -> None:
    def f(point: ug.Tensor) -> Any:
        def step(x: ug.Tensor) -> Any:
            w = point[1]
            return ug.custom_gradient(lambda x: (x * x * w * w, lambda g: 10 * g * x * w * w))(x)

        return place(step)(point[0])

    def apply(transform: Any) -> Any:
        run = ug.function(transform(f)) if outside else transform(ug.function(f))
        return run(np.array([2.0, 3.0]))

    assert_same(apply(ug.grad), np.array([180.0, 24]))
    assert_same(apply(ug.hessian), np.array([[90.0, 120], [24, 8]]))


def test_a_custom_gradient_may_call_its_own_function() -> None:
    @ug.custom_gradient
    def exp(x: ug.Tensor) -> Any:
        return ug.exp(ug.stop_gradient(x)), lambda g: g * exp(x)

    assert_same(ug.function(ug.grad(ug.grad(ug.grad(exp))))(1.0), np.e)
    assert_same(ug.grad(ug.grad(ug.grad(ug.function(exp))))(1.0), np.e)


def test_a_custom_gradient_sees_the_draw_of_its_forward_pass() -> None:
    draws = itertools.count(2)

    @ug.custom_gradient
    def noisy(x: ug.Tensor) -> Any:
        factor = next(draws)
        return x * factor, lambda g: g * factor

    for place in PLACES:
        value, slope = ug.value_and_grad(place(noisy))(1.0)
        assert value == slope


def test_a_gradient_that_is_computed_off_the_tape_has_no_derivative() -> None:
    f = ug.custom_gradient(lambda x: (x * x, lambda g: ug.asarray(2 * g.item() * x.item())))
    assert_same(ug.grad(f)(3.0), 6.0)
    for ask in (lambda: ug.jvp(f, [3.0], [1.0]), lambda: ug.grad(ug.grad(f))(3.0)):
        with pytest.raises(ug.UnimplementedError, match="not computed by ops"):
            ask()


@pytest.mark.parametrize("rule", [ug.zeros_like, ug.stop_gradient, lambda g: ug.zeros(())])
def test_a_gradient_that_is_constant_by_ops_has_the_derivative_zero(rule: Any) -> None:
    f = ug.custom_gradient(lambda x: (x, rule))
    assert_same(ug.grad(ug.grad(f))(3.0), 0.0)


@pytest.mark.parametrize("holder", ["function", "tape", "pullback", "tape over a function"])
def test_an_owner_of_its_own_custom_gradient_is_collected(holder: str) -> None:
    class Owner:
        def __init__(self) -> None:
            self.factor, self.x = 2.0, ug.asarray(1.0)
            f = ug.custom_gradient(lambda x: (x, lambda g: g * self.factor))
            self.f = ug.function(f) if "function" in holder else f
            if holder == "pullback":
                self.pull_back = ug.vjp(self.f, self.x)[1]
            elif holder == "function":
                self.f(self.x)
            else:
                with ug.Tape() as self.tape:
                    self.tape.watch(self.x)
                    self.f(self.x)

    alive = weakref.ref(Owner())
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize("place", PLACES)
def test_a_tape_keeps_a_custom_gradient_whose_function_has_gone(place: Any) -> None:
    x = ug.asarray(1.0)
    with ug.Tape() as tape:
        tape.watch(x)
        y = place(ug.custom_gradient(lambda x: (x, lambda g: 5 * g)))(x)
    gc.collect()
    assert_same(tape.gradient(y, x), 5.0)


NESTINGS = {
    "scan": lambda inner, x: ug.scan(lambda c, _: (inner(c), (c, c)), x, length=1)[0],
    "checkpointed": lambda inner, x: checkpointed(inner)(x),
    "vmap": lambda inner, x: ug.vmap(inner)(x[None])[0],
    "while": lambda inner, x: looped(inner)(x),
    "cond": lambda inner, x: ug.cond(x > 0, lambda: (inner(x), x), lambda: (x, x))[0],
    "custom": lambda inner, x: ug.custom_gradient(lambda y: (inner(y), ug.copy))(x),
}
# In each, a weak value has to take the dtype of x.
PROMOTIONS = {
    "scan": lambda inner, x: ug.scan(lambda c, _: (c + inner(x), c), 0.0, length=1)[0],
    "while": lambda inner, x: ug.fori_loop(0, 1, lambda _, c: c + inner(x), 0),
    "cond": lambda inner, x: ug.cond(x < 0, lambda: 0.0, lambda: inner(x)),
    "both": lambda inner, x: ug.fori_loop(0, 1, lambda _, c: (c[0], c[1] + inner(x)), (x, 0.0))[1],
}


def innermost_runs(level: Any, depth: int) -> int:
    f = innermost = Counted(lambda x: x * 2)
    for _ in range(depth):
        f = Counted(lambda x, inner=f: level(inner, x))
    assert_same(ug.function(f)(np.float32(1)), np.float32(2))
    return innermost.runs


@pytest.mark.parametrize("kind", NESTINGS)
def test_nested_bodies_are_traced_once(kind: str) -> None:
    assert innermost_runs(NESTINGS[kind], 4) == 1


@traced_only
@pytest.mark.parametrize("kind", PROMOTIONS)
def test_each_level_that_promotes_a_dtype_adds_one_trace(kind: str) -> None:
    assert innermost_runs(PROMOTIONS[kind], 8) == 9


def test_an_inner_loop_follows_the_dtype_that_the_outer_one_settles_on() -> None:
    def f(x: ug.Tensor) -> Any:
        def body(_: Any, outer: ug.Tensor) -> Any:
            return ug.fori_loop(0, 2, lambda _, c: c + outer + 1, 0) + x

        return ug.fori_loop(0, 2, body, 0.0)

    assert_same(ug.function(f)(np.float32(1)), np.float32(9))


@traced_only
@pytest.mark.parametrize("dtype", [np.uint8, np.int32])
def test_a_loop_that_checks_its_integers_stays_in_registers(dtype: Any) -> None:
    f = ug.function(lambda x, n: ug.fori_loop(0, n, lambda i, total: total + i, x))
    assert_same(f(dtype(0), 10), dtype(45))
    assert "ScalarLoop" in f.describe_plan(dtype(0), 10)


@traced_only
def test_a_trace_outlasts_a_deadline_and_is_kept() -> None:
    def slow(x: ug.Tensor) -> Any:
        time.sleep(0.6)
        return ug.sin(x)

    model, x = Counted(slow), ug.asarray(0.0)
    f = ug.function(model)
    with pytest.raises(ug.DeadlineExceededError), ug.deadline(0.5):
        f(x)
    assert model.runs == 1
    assert_same(f(x), 0.0)
    assert model.runs == 1


@traced_only
def test_a_trace_is_kept_when_its_run_fails() -> None:
    model = Counted(lambda x, i: x[i])
    f = ug.function(model)
    with pytest.raises(ug.InvalidArgumentError):
        f(np.ones(2), np.array([5]))
    assert_same(f(np.ones(2), np.array([1])), np.ones(1))
    assert model.runs == 1


@traced_only
def test_a_forked_child_waits_for_no_thread_of_its_parent() -> None:
    script = """
    import os, signal, threading, warnings
    import unigrad as ug
    warnings.simplefilter("ignore")
    inside, forked = threading.Event(), threading.Event()

    class Slow:
        def __hash__(self):
            inside.set()
            forked.wait()
            return 0

    f, outer = ug.function(lambda x, key=None: 2 * x), ug.Tape()
    def work():
        with outer:
            with ug.Tape() as work.inner:
                pass
            f(1.0, Slow())
    thread = threading.Thread(target=work)
    thread.start()
    inside.wait()
    if (child := os.fork()) == 0:
        signal.alarm(20)
        try:
            work.inner.watch(f(1.0))
        except ug.FailedPreconditionError:
            os._exit(int(ug.grad(f)(1.0) != 2))
        os._exit(2)
    forked.set()
    thread.join()
    print(os.waitpid(child, 0)[1])
    """
    assert run_python(script) == "0\n"


@traced_only
def test_callbacks_work_where_cffi_cannot_make_them() -> None:
    script = """
    import ctypes, os, signal, struct, sys, threading

    # A seccomp filter that refuses mmap with both PROT_WRITE and PROT_EXEC.
    mmap = {"x86_64": 9, "aarch64": 222}[os.uname().machine]
    load, mask, jump, give = 0x20, 0x54, 0x15, 0x06
    steps = [(load, 0, 0, 0), (jump, 0, 4, mmap), (load, 0, 0, 32), (mask, 0, 0, 6),
             (jump, 0, 1, 6), (give, 0, 0, 0x50001), (give, 0, 0, 0x7FFF0000)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    prctl = ctypes.CDLL(None).prctl
    header = struct.pack("HP", len(steps), ctypes.addressof(code))
    if prctl(38, 1, 0, 0, 0) or prctl(22, 2, header, 0, 0):
        sys.exit(print("no seccomp"))

    import unigrad as ug
    print(ug.function(ug.grad(ug.custom_gradient(lambda x: (x, lambda g: 3 * g))))(1.0))
    try:
        ug.function(lambda x: {}["key"])(1.0)
    except KeyError as error:
        print(error)
    spin = ug.function(lambda x, end: ug.while_loop(lambda y: y < end, ug.sin, x))
    spin(1.0, 0.0)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for _ in range(2):
        try:
            threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
            spin(1.0, 9.0)
        except KeyboardInterrupt:
            print("stopped")
    """
    output = run_python(script)
    if output == "no seccomp\n":
        pytest.skip("executable memory cannot be denied here")
    assert output == "3.0\n'key'\nstopped\nstopped\n"


@pytest.mark.parametrize(
    "f",
    [
        lambda x, n: x + n,
        lambda x, n: n // (x + 1),
        lambda x, n: ug.maximum(x + n, n),
        lambda x, n: ug.where(x > 0, x, n),
        lambda x, n: ug.stack([x[0], n]),
        lambda x, n: ug.asarray([n, 0], x.dtype),
        lambda x, n: ug.full(2, n, x.dtype),
        lambda x, n: ug.full_like(x, n),
        lambda x, n: ug.arange(n, n + 1, dtype=x.dtype),
        lambda x, n: ug.pad(x, 1, constant_values=n),
        lambda x, n: x.at[0].set(n),
        lambda x, n: x.at[[0, 1]].add(n),
        lambda x, n: ug.dynamic_update_slice(x, ug.reshape(n, 1), [0]),
        lambda x, n: ug.fori_loop(0, 1, lambda _, c: c + x[0], n),
        lambda x, n: ug.fori_loop(0, 1, lambda i, c: c + (i + n), x[0]),
        lambda x, n: ug.scan(lambda c, y: (n, y), x[0], x)[0],
    ],
)
@pytest.mark.parametrize("dtype", [np.uint8, np.int32])
def test_a_python_int_must_fit_the_dtype_that_it_meets(f: Any, dtype: Any) -> None:
    x, limits, run = np.zeros(2, dtype), np.iinfo(dtype), ug.function(f)
    for n in (limits.min, limits.max):
        assert run(x, n).dtype == dtype and n in run(x, n)
    for n, way in itertools.product((limits.min - 1, limits.max + 1, 2**32, 2**63), (run, f)):
        with pytest.raises(
            (OverflowError, ug.InvalidArgumentError), match=str(n) if n < 2**63 else None
        ):
            way(ug.asarray(x), n)
