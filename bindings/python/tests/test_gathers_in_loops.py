"""What the exact zeros of a gradient cost in a loop that gathers from its state."""

from typing import Any

import numpy as np
import pytest
from cases import assert_same

import unigrad as ug

FROM = np.array([0, 2, 2, 1])
TO = np.array([1, 0, 1, 3])


def spread(x: Any) -> Any:
    step = lambda y, _: (y + ug.sqrt(y[FROM]) * y[TO] / 8, None)  # noqa: E731
    return ug.scan(step, x, None, length=3)[0]


def unrolled(x: Any) -> Any:
    for _ in range(3):
        x = x + ug.sqrt(x[FROM]) * x[TO] / 8
    return x


@pytest.mark.parametrize("start", [[1.0, 2, 3, 4], [1.0, 0, 3, 4], [1.0, 2, -3, 4]])
@pytest.mark.parametrize("read", [slice(None), slice(1)])
def test_the_gradient_is_that_of_the_unrolled_loop(start: list[float], read: slice) -> None:
    x = np.array(start)
    looped = ug.function(ug.grad(lambda x: spread(x)[read].sum()))(x)
    assert_same(looped, ug.grad(lambda x: unrolled(x)[read].sum())(x), 1e-12)


@pytest.mark.parametrize("mode", ["graphdef"], indirect=True)
def test_a_state_that_is_read_in_full_takes_one_scatter_for_each_gather() -> None:
    # Too large for registers, so that the plan shows each op.
    x, picks = np.ones(5000), np.arange(5000)[::-1].copy()

    def total(x: Any, picks: Any) -> Any:
        return ug.scan(lambda y, _: (y + ug.sqrt(y[picks]), None), x, None, length=9)[0].sum()

    assert ug.function(ug.grad(total)).describe_plan(x, picks).count("TensorScatterAdd") == 1
