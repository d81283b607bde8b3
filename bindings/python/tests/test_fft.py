"""Fourier transforms, against NumPy."""

from typing import Any

import numpy as np
import pytest
from cases import assert_same, normal, traced_only

import unigrad as ug

X = normal(2, 3, 4, 5)
Z = X + 1j * normal(2, 3, 4, 5, seed=1)
CALLS: list[tuple[str, dict[str, Any]]] = [
    ("", {}),
    ("", {"n": 8, "norm": "ortho"}),
    ("", {"n": 3, "axis": 2, "norm": "forward"}),
    ("", {"n": 67, "axis": 0}),
    ("2", {}),
    ("2", {"s": (3, 6), "axes": (3, 1), "norm": "ortho"}),
    ("n", {}),
    ("n", {"axes": (0, 2, 3)}),
    ("n", {"s": (1, 4, 2, 7), "axes": (0, 1, 2, 3), "norm": "forward"}),
]


@pytest.mark.parametrize("family", ["fft", "ifft", "rfft", "irfft"])
@pytest.mark.parametrize(("suffix", "options"), CALLS)
def test_transforms_and_their_derivatives(family: str, suffix: str, options: Any) -> None:
    x = X if family == "rfft" else Z
    f = ug.function(lambda x: getattr(ug.fft, family + suffix)(x, **options))
    assert_same(f(x), getattr(np.fft, family + suffix)(x, **options))
    assert ug.check_gradients(f, x, method="projections", projections=1)
    assert_same(ug.vmap(f, 1)(np.stack([x, -x], 1)), np.stack([f(x), -f(x)]))
    assert_same(ug.jvp(f, (2 * x,), (x,))[1], f(x).numpy())


@traced_only
@pytest.mark.parametrize("shape", [(0, 4, 4), (1, 1), (67, 6), (20, 33), (40, 1), (2, 9, 67, 3)])
def test_awkward_shapes(shape: tuple[int, ...]) -> None:
    x = normal(*shape)
    axes = tuple(range(-min(len(shape) - (0 in shape), 3), 0))
    spectrum = np.fft.rfftn(x, axes=axes)
    assert_same(ug.fft.fftn(x, axes=axes), np.fft.fftn(x, axes=axes))
    assert_same(ug.fft.rfftn(x, axes=axes), spectrum)
    assert_same(ug.fft.irfftn(spectrum, shape[-len(axes) :]), x)


def test_dtypes() -> None:
    for dtype, single in [("float32", True), ("float16", True), ("int32", False), ("bool", False)]:
        x = ug.ones(4, dtype)
        assert ug.fft.fft(x).dtype == ug.fft.rfft(x).dtype == ("c8" if single else "c16")
        assert ug.fft.irfft(x, norm="ortho").dtype == ("f4" if single else "f8")


def test_frequencies_and_shifts() -> None:
    for n in (1, 6, 7):
        assert_same(ug.fft.fftfreq(n, 0.1), np.fft.fftfreq(n, 0.1))
        assert_same(ug.fft.rfftfreq(n, 2), np.fft.rfftfreq(n, 2))
    for axes in (None, 1, (0, -1)):
        assert_same(ug.fft.fftshift(Z, axes), np.fft.fftshift(Z, axes))
        assert_same(ug.fft.ifftshift(X, axes), np.fft.ifftshift(X, axes))


def test_a_length_that_only_the_run_can_tell() -> None:
    def filtered(m: Any, x: Any) -> Any:
        head = x.ravel()[m.arange((x > 0).sum())]
        spectrum = m.fft.rfft(head, norm="ortho")
        return m.fft.irfft(spectrum**2).sum() + abs(m.fft.fft(head, 4)).sum()

    f = ug.function(lambda x: filtered(ug, x))
    assert_same(f(X[0, 0]), filtered(np, X[0, 0]))
    assert ug.check_gradients(f, X[0, 0], method="projections", projections=1)


def test_a_power_spectrum_has_a_gradient_where_it_is_zero() -> None:
    power = ug.function(ug.grad(lambda x: ug.sum(abs(ug.fft.fft(x)) ** 2)))
    for x in (np.zeros(8), np.ones(8)):
        assert_same(power(x), 16 * x)


def test_a_signal_that_is_not_selected_spoils_no_gradient() -> None:
    x = np.array([[1.0, 4.0], [0.0, 0.0]])
    first = ug.function(ug.grad(lambda x: ug.fft.rfft(ug.sqrt(x))[0, 0].real))
    assert_same(first(x), np.array([[0.5, 0.25], [0, 0]]))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        ("fft(X, 0)", ValueError, "must be positive"),
        ("irfft(X[..., :1])", ValueError, "must be positive"),
        ("fft(X, norm='none')", ValueError, "norm is 'none'"),
        ("fft2(X, s=(2,))", ValueError, "s is"),
        ("fft(1.0)", ValueError, "axis -1"),
        ("rfft(Z)", TypeError, "is not real"),
        ("fftfreq(0)", ValueError, "must be positive"),
    ],
)
def test_refusals(call: str, error: type[Exception], message: str) -> None:
    with pytest.raises(error, match=message):
        eval(f"fft.{call}", {"fft": ug.fft, "X": X, "Z": Z})


def test_a_length_of_minus_one_is_that_of_the_axis() -> None:
    x = normal(3, 5)
    assert_same(ug.fft.rfftn(x, (-1, 4), (0, 1)), np.fft.rfftn(x, (3, 4), (0, 1)))
