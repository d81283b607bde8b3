"""Small constant powers compile to products, which must keep what `pow` gives at the edges."""

from typing import Any

import numpy as np
import pytest
from cases import traced_only

import unigrad as ug


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("y", [0, 4, 7, 16, 17, -1, -2, -3, -6, -16, 0.5, -0.5, 1.5, -1.5, -7.5])
def test_a_constant_power_holds_over_the_whole_range(dtype: Any, y: float) -> None:
    info = np.finfo(dtype)
    sizes = np.exp2(np.linspace(info.minexp - info.nmant, info.maxexp - 0.01, 20001))
    x = np.outer([1, -1], [*sizes, 0, 1, np.inf, np.nan]).astype(dtype)
    with np.errstate(all="ignore"):
        expected = np.float_power(x.astype(np.longdouble), np.full(x.shape, y)).astype(dtype)
    actual = ug.function(lambda x: x**y)(x).numpy()
    factors = abs(y if y == round(y) else 2 * y)
    rtol, atol = 1.5 * factors * float(info.eps), float(info.smallest_subnormal)
    np.testing.assert_allclose(actual, expected, rtol, atol)
    numbers = ~np.isnan(expected)
    assert (np.signbit(actual) == np.signbit(expected))[numbers].all()


@traced_only
def test_powers_and_their_derivatives_compile_to_products() -> None:
    def f(x: Any) -> Any:
        return x**-6 - x**-3 + x**4 + x**0.5

    third = ug.function(ug.grad(ug.grad(ug.grad(f))))
    assert "Pow" not in third.describe_plan(2.0)
    assert np.isclose(float(third(2.0)), -336 / 2**9 + 60 / 2**6 + 48 + 0.375 / 2**2.5, 1e-14)
