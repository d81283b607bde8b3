import copy
import pickle
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
from cases import assert_same, in_every_mode, normal

import unigrad as ug

pytestmark = in_every_mode
X = normal(3)


def product(x: Any, y: Any) -> Any:
    return x * y


multiply = ug.function(product, donate="x")


def is_donated(x: ug.Tensor) -> bool:
    return repr(x) == str(x) == f"Tensor(<donated {x.dtype}>)"


@pytest.mark.parametrize("donate", [0, "x", [0], ("x",)])
def test_an_argument_is_donated_by_position_or_name(donate: Any) -> None:
    f = pickle.loads(pickle.dumps(ug.function(product, donate=donate)))
    first, second, y = ug.asarray(X), ug.asarray(X), ug.asarray(X)
    assert_same([f(first, y), f(y=y, x=second), f(X, y)], [X * X] * 3)
    assert is_donated(first) and is_donated(second) and not is_donated(y)


def test_each_tensor_of_a_nest_is_donated() -> None:
    nest: Any = {"a": [ug.asarray(X)], "b": ug.asarray(2.0), "name": "text"}
    assert_same(ug.function(lambda n: n["a"][0] * n["b"], donate=-1)(nest), 2 * X)
    assert is_donated(nest["a"][0]) and is_donated(nest["b"])


USES: list[Callable[[Any], Any]] = [
    lambda x: x + 1, lambda x: X * x, lambda x: x[0], lambda x: x.numpy(), lambda x: x.device,
    lambda x: multiply(x, X), lambda x: multiply(X, x), lambda x: ug.stack([x, x]),
    lambda x: ug.Tape().watch(x), ug.function(ug.sin), ug.grad(ug.sum), ug.vmap(ug.sin), np.asarray,
    np.sum, np.cbrt, np.add.reduce, np.from_dlpack, pickle.dumps, copy.copy, list,
]  # fmt: skip


def test_any_use_of_a_donated_tensor_is_an_error() -> None:
    x = ug.asarray(X)
    multiply(x, X)
    for use in USES:
        with pytest.raises(ug.FailedPreconditionError, match="was donated"):
            use(x)


def test_a_tensor_may_come_twice() -> None:
    for f in (multiply, ug.function(product, donate=(0, 1))):
        x = ug.asarray(X) + 0
        assert_same(f(x, x), X * X)
        assert is_donated(x)


def test_what_shares_the_elements_keeps_them() -> None:
    x = multiply(X, np.ones(3))
    view, other = x.numpy(), x.reshape(3, 1)
    assert_same(multiply(x, X), X * X)
    assert np.array_equal(view, X) and np.array_equal(other[:, 0], X)


def test_a_captured_tensor_lasts_only_in_a_trace_that_has_it(mode: str) -> None:
    x = ug.asarray(X)
    shift = ug.function(lambda y: x + y, donate=0)
    shift(X)
    if mode != "eager":
        assert_same([shift(x), shift(X)], [2 * X] * 2)
    x = ug.asarray(X)
    with pytest.raises(ug.FailedPreconditionError, match="was donated"):
        ug.function(lambda y: x + y, donate=0)(x)


def test_a_tape_keeps_what_it_needs() -> None:
    x, y = ug.asarray(X), ug.asarray(2 * X)
    with ug.Tape(persistent=True) as tape:
        tape.watch(x, y)
        z = multiply(x, y)
    assert_same(tape.gradient(z, y), X)
    with pytest.raises(ug.FailedPreconditionError, match="was donated"):
        tape.gradient(z, x)


def test_transforms_and_traces_leave_their_arguments() -> None:
    x, ones = ug.asarray(X), np.ones(3)
    assert_same(ug.grad(lambda x: multiply(x, X).sum())(x), X)
    assert_same(ug.vjp(multiply, x, X)[1](ones), (X, X))
    assert_same(ug.jvp(multiply, (x, X), (ones, ones))[1], 2 * X)
    assert_same(ug.vmap(multiply)(x, X), X * X)
    assert_same(ug.function(multiply)(x, X), X * X)
    assert_same(x, X)


def test_a_call_that_fails_has_taken_its_arguments() -> None:
    x = ug.asarray(X)
    with pytest.raises(ValueError, match="Mul"):
        multiply(x, np.ones(2))
    assert is_donated(x)


def test_wrong_choices_are_refused() -> None:
    with pytest.raises(ValueError, match=r"donate: product has no \['z'\]"):
        ug.function(product, donate="z")
    with pytest.raises(ValueError, match="both static and donated"):
        ug.function(product, donate="x", static_argnums=0)
    with pytest.raises(TypeError, match="positions and names, not True"):
        ug.function(product, donate=True)
