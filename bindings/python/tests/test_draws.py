"""The gamma, Poisson and categorical draws follow their distributions."""

import math
from typing import Any

import numpy as np
import pytest

import unigrad as ug

COUNT = 20000
# A sample's distribution strays further than this from the true one once in a thousand times.
GAP = 1.95 / math.sqrt(COUNT)


@pytest.mark.parametrize("a", [0.05, 0.7, 1, 2.5, 400])
def test_gamma_numbers_have_their_distribution_and_slope(a: float) -> None:
    def draw(a: Any) -> Any:
        return ug.random.gamma(3, a, COUNT, ug.float64)

    shares = np.sort(ug.gammainc(a, ug.function(draw)(float(a))).numpy())
    assert abs(shares - np.linspace(0, 1, COUNT)).max() < GAP
    # The mean is a, so the slopes have the mean 1.
    slopes = ug.function(ug.grad(lambda a: draw(a).sum()))(np.full(COUNT, float(a))).numpy()
    assert abs(slopes.mean() - 1) < 4 * slopes.std() / math.sqrt(COUNT)


@pytest.mark.parametrize("mean", [0.1, 9.5, 10, 300, 1e14])
def test_poisson_counts_have_their_distribution(mean: float) -> None:
    counts = ug.function(lambda mean: ug.random.poisson(5, mean, COUNT))(mean).numpy()
    assert counts.dtype == np.int64
    points = np.floor(mean + math.sqrt(mean) * np.linspace(-3, 3, 25)).clip(0)
    shares = (counts[:, None] <= points).mean(0)
    assert abs(shares - ug.gammaincc(points + 1, mean).numpy()).max() < GAP


def test_classes_are_drawn_by_their_weights() -> None:
    weights = np.array([[0, 0.5, 0.1, 0, 0.4, 0], [0.25, 0, 0, 0.05, 0, 0.7]])
    logits = ug.log(weights.T) + 1000
    draw = ug.function(lambda logits: ug.random.categorical(7, logits, 0, (COUNT, 2)))
    shares = (draw(logits).numpy()[..., None] == np.arange(6)).mean(0)
    assert abs(shares - weights).max() < GAP and (shares[weights == 0] == 0).all()


def test_parameters_broadcast_without_repeating_numbers() -> None:
    numbers = ug.random.gamma(1, [[1.5], [2]], (3, 2, 4))
    assert numbers.dtype == np.float32 and numbers.shape == (3, 2, 4)
    assert len(np.unique(numbers)) == 24
    assert ug.random.gamma(1, np.ones(2)).dtype == np.float64
    assert ug.random.poisson(1, [1, 2, 3]).shape == (3,)
    assert ug.random.categorical(1, [0, 0]).shape == ()
    assert len(np.unique(ug.random.categorical(1, np.zeros((1, 1000)), shape=(2, 3)))) == 6
    with pytest.raises(ValueError, match=r"poisson: parameters of shape \(3,\)"):
        ug.random.poisson(1, [1, 2, 3], (3, 2))
