"""Values and derivatives where the textbook formulas cancel, overflow or vanish."""

import math
from typing import Any

import numpy as np
import pytest

import unigrad as ug

inf = math.inf
both_floats = pytest.mark.parametrize("dtype", [np.float32, np.float64])


def assert_close(f: Any, x: Any, expected: Any, epsilons: float = 16) -> None:
    """Each element of f(x) is near its own size, however small that is."""
    actual = ug.function(f)(x).numpy()
    assert actual.dtype == x.dtype
    np.testing.assert_allclose(actual, expected, epsilons * float(np.finfo(x.dtype).eps), 0)


def hessian(f: Any) -> Any:
    return ug.jacobian(ug.grad(f))


@both_floats
@pytest.mark.parametrize("share", [-0.9, -0.6, -0.3, 0, 0.3, 0.6, 0.95])
def test_norms_and_deviations_hold_at_every_size(dtype: Any, share: float) -> None:
    size = 2.0 ** round(share * np.finfo(dtype).maxexp)
    x = np.array([3 * size, -4 * size], dtype)
    assert_close(ug.linalg.norm, x, 5 * size, 0)
    assert_close(ug.grad(ug.linalg.norm), x, [0.6, -0.8])
    assert_close(hessian(ug.linalg.norm), x, np.array([[16, 12], [12, 9]]) / 125 / size)
    assert_close(ug.std, x, 3.5 * size, 0)
    assert_close(ug.grad(ug.std), x, [0.5, -0.5])
    for order in (-2, 1.5, 3, 50):

        def norm(x: Any, order: float = order) -> Any:
            return ug.linalg.norm(x, order)

        length = (3.0**order + 4.0**order) ** (1 / order)
        assert_close(norm, x, length * size)
        slopes = [(3 / length) ** (order - 1), -((4 / length) ** (order - 1))]
        assert_close(ug.grad(norm), x, slopes, 16 + abs(order))


@both_floats
def test_each_row_has_a_scale_of_its_own(dtype: Any) -> None:
    sizes = np.array([np.finfo(dtype).smallest_subnormal, 0, 1, np.finfo(dtype).max / 8], dtype)
    rows = sizes[:, None] * np.array([3, 4], dtype)
    assert_close(lambda x: ug.linalg.norm(x, axis=1), rows, 5 * sizes)


@both_floats
def test_a_variance_that_fits_is_found(dtype: Any) -> None:
    size = 2.0 ** (np.finfo(dtype).maxexp // 2 - 1)
    assert_close(ug.var, np.array([size, -size] * 50, dtype), size * size, 0)
    tiny = np.array([1, -1], dtype) * np.finfo(dtype).tiny
    assert_close(ug.grad(ug.var), tiny, tiny)


@both_floats
def test_equal_elements_have_no_variance(dtype: Any) -> None:
    for value in (1234.567, -54321.1, np.finfo(dtype).max):
        x = np.full(100, value, dtype)
        for f in (ug.var, ug.std, ug.grad(ug.var), ug.grad(ug.std), ug.nn.layer_norm):
            assert_close(f, x, 0)
        assert_close(hessian(ug.var), x[:2], [[0.5, -0.5], [-0.5, 0.5]])


@pytest.mark.parametrize(
    ("length", "curvature"),
    [
        (ug.linalg.norm, [[2, 0], [0, 2]]),
        (ug.std, [[0.5, -0.5], [-0.5, 0.5]]),
        (lambda x: ug.linalg.norm(x, 3), [[2, 0], [0, 2]]),
    ],
)
def test_a_length_of_zero_has_slope_zero_and_no_wrong_curvature(
    length: Any, curvature: Any
) -> None:
    x = np.zeros(2)
    assert_close(ug.grad(length), x, 0)
    for f, factor in ((lambda x: length(x) ** 2, 1), (lambda x: ug.cos(length(x)), -0.5)):
        assert_close(ug.grad(f), x, 0)
        second = ug.function(hessian(f))(x).numpy()
        assert (np.isnan(second) | (second == factor * np.array(curvature))).all()


def pairwise(x: Any) -> Any:
    return ug.logaddexp(x[0], x[1])


@both_floats
@pytest.mark.parametrize("f", [ug.logsumexp, pairwise])
@pytest.mark.parametrize("gap", [0, 0.5, 20, 60])
def test_a_dominant_term_leaves_the_other_its_share(dtype: Any, f: Any, gap: float) -> None:
    x = np.array([0, -gap], dtype)
    small = 1 / (1 + math.exp(gap))
    assert_close(f, x, math.log1p(math.exp(-gap)))
    assert_close(ug.grad(f), x, [1 - small, small])
    assert_close(hessian(f), x, small * (1 - small) * np.array([[1, -1], [-1, 1]]))


@pytest.mark.parametrize("f", [ug.logsumexp, pairwise])
@pytest.mark.parametrize(
    ("terms", "value", "slopes"),
    [
        ([-inf, -inf], -inf, [0, 0]),
        ([-inf, 2], 2, [0, 1]),
        ([inf, 1000], inf, [1, 0]),
        ([-inf, inf], inf, [0, 1]),
    ],
)
def test_infinite_terms_in_log_space(f: Any, terms: Any, value: float, slopes: Any) -> None:
    x = np.array(terms)
    assert_close(f, x, value)
    assert_close(ug.grad(f), x, slopes)
    assert_close(hessian(f), x, np.zeros((2, 2)))


def test_a_state_that_cannot_be_reached_has_no_effect() -> None:
    def two_steps(x: Any) -> Any:
        states = ug.logsumexp(x + np.array([[0, 0], [-inf, -inf]]), 1)
        return ug.logsumexp(states)

    assert_close(ug.grad(two_steps), np.log([1.0, 3.0]), [0.25, 0.75])


def test_a_row_that_is_masked_out_spoils_no_gradient() -> None:
    mask = np.array([[True, True], [False, False]])

    def attention(x: Any) -> Any:
        return ug.where(mask, ug.softmax(ug.where(mask, x, -inf)), 0)[:, 0].sum()

    assert_close(ug.grad(attention), np.zeros((2, 2)), [[0.25, -0.25], [0, 0]])


@both_floats
def test_floor_division_of_special_values_is_numpys(dtype: Any) -> None:
    values = np.array([-inf, -1e30, -1, -1e-30, 0, 1e-30, 0.1, 1, inf, math.nan], dtype)
    with np.errstate(all="ignore"):
        expected = values[:, None] // values
    assert_close(lambda x: x[:, None] // x, values, expected, 2)


@both_floats
def test_rounding_leaves_a_huge_number_alone(dtype: Any) -> None:
    x = np.array([np.finfo(dtype).max, -inf], dtype)
    assert_close(lambda x: ug.round(x, 2), x, x, 0)


def test_an_imported_softsign_keeps_the_slope_of_its_tails() -> None:
    softsign = ug.import_graph(b"""
        node { name: "input_0" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
        node { name: "output_0" op: "Softsign" input: "input_0" }
    """)
    x = np.array([-1e15, -1, 0, 0.5, 1e8], np.float32)
    assert_close(ug.grad(lambda x: softsign(x).sum()), x, 1 / (1 + abs(x)) ** 2)


def test_an_exported_gradient_keeps_its_tails() -> None:
    x = np.array([-20.0, 0, 20])
    slopes = ug.grad(lambda x: ug.sum(ug.tanh(x) + ug.sigmoid(2 * x)))
    assert_close(ug.import_graph(ug.export_graph(slopes, x)), x, 1.5 / np.cosh(x) ** 2)
