"""The ways in which a tensor's elements leave the library, while it is being differentiated."""

import collections
import copy
import io
import math
import pickle
from typing import Any

import numpy as np
import pytest
from cases import assert_same

import unigrad as ug

X = np.array([0.25, 0.5])

LOSSES: dict[str, Any] = {
    "float": lambda x: float(x[0]),
    "complex": lambda x: complex(x[0]),
    "math": lambda x: math.sin(x[0]),
    "numpy()": lambda x: x.numpy(),
    "tolist": lambda x: x.tolist(),
    "asarray": np.asarray,
    "array of a list": lambda x: np.array([x, x]),
    "array of objects": lambda x: np.array([x[0]], dtype=object),
    "scalar type": lambda x: np.float32(x[0]),
    "array's method": np.eye(2).dot,
    "dlpack": np.from_dlpack,
    "dlpack copy": lambda x: ug.from_dlpack(x, copy=True),
    "pickle": pickle.dumps,
    "deque": lambda x: ug.asarray(collections.deque(x)),
    "ufunc": np.arcsinh,
    "ufunc with options": lambda x: np.add(x, 1, dtype=np.float32),
    "ufunc's method": np.add.reduce,
    "function": np.median,
    "complex result": np.fft.ihfft,
    "several results": lambda x: np.unique(x, return_counts=True),
    "full": lambda x: np.full(2, x[0]),
    "full_like": lambda x: np.full_like(X, x[0]),
    "save": lambda x: np.save(io.BytesIO(), x),
    "attribute": lambda x: ug.nn.dropout(X, x[0], seed=0),
}


@pytest.mark.parametrize("name", LOSSES)
def test_what_would_lose_the_gradient_raises(name: str) -> None:
    f = ug.grad(lambda x: (LOSSES[name](2 * x), x.sum())[1])
    for run in (f, ug.function(f)):
        with pytest.raises(ug.TracedValueError, match="stop_gradient" if run is f else None):
            run(X)
    stopped = ug.grad(lambda x: (LOSSES[name](ug.stop_gradient(x)), x.sum())[1])
    assert_same(stopped(X), np.ones(2))


@pytest.mark.parametrize(
    "write",
    [
        lambda a, x: a.__iadd__(x),
        lambda a, x: a.__setitem__(..., x),
        lambda a, x: a.fill(x[0]),
        lambda a, x: np.add.at(a, [0, 1], x),
        lambda a, x: np.sin(x, out=a),
        lambda a, x: np.copyto(a, x),
        lambda a, x: np.put(a, [0, 1], x),
    ],
)
def test_an_array_is_not_written_to(write: Any) -> None:
    array = np.zeros(2)
    with pytest.raises((TypeError, ValueError)) as caught:
        ug.grad(lambda x: (write(array, x), x.sum())[1])(X)
    assert "stop_gradient" in f"{caught.value} {caught.value.__cause__}"
    assert not array.any()


@pytest.mark.parametrize(
    ("f", "slope"),
    [
        (copy.copy, 1),
        (copy.deepcopy, 1),
        (ug.from_dlpack, 1),
        (np.flip, 1),
        (lambda x: np.rollaxis(x[None], 1), 1),
        (lambda x: ug.asarray([[x[0], 1.0], [x[1], x[1] - x[1]]]), 1),
        (lambda x: np.full_like(x, x.mean()), 1),
        (lambda x: np.full_like(x, 3) * x + np.zeros_like(x), 3),
    ],
)
def test_what_can_carry_the_gradient_does(f: Any, slope: float) -> None:
    assert_same(ug.grad(lambda x: ug.sum(f(x)))(X), np.full(2, float(slope)))


def test_what_has_no_gradient_to_lose_works() -> None:
    x = ug.asarray(X)
    with ug.Tape() as tape:
        tape.watch(x)
        y: Any = 4 * x
        assert (f"{y[0]:.1f} {y}", y[1].item(), int(y[1])) == ("1.0 [1. 2.]", 2, 2)
        assert "Tensor([1., 2.]" in repr(y) and np.array2string(y) == "[1. 2.]"
        assert y[0] < y[1] and bool(y[0]) and (math.floor(x[0]), math.ceil(x[0])) == (0, 1)
        assert np.allclose(y, [1, 2]) and np.array_equal(y, y) and np.shape(y) == (2,)
        assert np.searchsorted(y, 1.5) == 1 and not np.signbit(y).any()
        assert np.greater(y, 1, out=np.zeros(2, bool)).tolist() == [False, True]
        assert y.astype(ug.int32).tolist() == [1, 2]
        assert tape.gradient(y, x).tolist() == [4, 4]
        assert y.tolist() == [1, 2]  # The tape is used up.
    with ug.Tape(persistent=True) as tape:
        tape.watch(x)
    assert x.tolist() == X.tolist()


def test_any_tape_around_the_reader_counts() -> None:
    def inside_a_tape(x: ug.Tensor) -> Any:
        return ug.grad(lambda y: y * float(x))(1.0)

    def inside_a_trace(x: ug.Tensor) -> Any:
        return ug.function(lambda y: y * float(x))(1.0)

    for f in (inside_a_tape, inside_a_trace):
        with ug.deadline(60), pytest.raises(ug.LostGradientError):
            ug.grad(f)(2.0)


def test_a_custom_gradient_reads_its_arguments_under_one_tape() -> None:
    halve = ug.custom_gradient(lambda x: (x.numpy() / 2, lambda upstream: upstream.numpy() / 2))
    x = ug.asarray(X)
    with ug.Tape(persistent=True) as tape:
        tape.watch(x)
        assert_same(tape.gradient(halve(x), x), np.full(2, 0.5))
    with pytest.raises(ug.LostGradientError):
        ug.jvp(halve, (X,), (X,))
