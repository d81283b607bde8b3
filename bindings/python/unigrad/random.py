"""Random numbers without hidden state: the same seed always gives the same numbers.

A seed is an integer or a pair of them, and may be a traced tensor.
"""

import math
from collections.abc import Sequence

import numpy as np

from unigrad import raw_ops
from unigrad._creation import sizes
from unigrad._dtypes import DTypeLike, float32, float64, int64
from unigrad._operands import asarray, floating, operand
from unigrad._reductions import argsort
from unigrad._shapes import moveaxis
from unigrad._tensor import ArrayLike, Tensor, describe, known_shape

__all__ = [
    "bernoulli", "categorical", "gamma", "key", "normal", "permutation", "poisson", "randint",
    "split", "uniform",
]  # fmt: skip

_Shape = int | Sequence[int]

_SHARES = 2**52  # How many different numbers a uniform float64 can be.


def key(seed: ArrayLike) -> Tensor:
    """The seed as the pair of integers that the ops take."""
    seed = operand(seed)
    if seed.dtype.kind not in "iu" or seed.shape not in ((), (2,)):
        raise TypeError(f"a seed is an integer or a pair of them, not {describe(seed)}")
    return asarray(seed if seed.shape else [seed, 0], int64)


def split(seed: ArrayLike, num: int = 2) -> Tensor:
    """`num` new seeds, a row each."""
    return randint(seed, (num, 2), 0, _SHARES)


def _of_shape(what: str, shape: _Shape, drawn: Tensor) -> Tensor:
    """Parameters that broadcast beyond the shape would repeat its numbers."""
    if drawn.ndim != len(sizes(shape)) or any(
        size not in (wanted, None) for size, wanted in zip(drawn.shape, sizes(shape), strict=True)
    ):
        raise ValueError(f"{what}: the parameters make {describe(drawn)}, but shape is {shape}")
    return drawn


def uniform(
    seed: ArrayLike,
    shape: _Shape = (),
    dtype: DTypeLike = float32,
    minval: ArrayLike = 0.0,
    maxval: ArrayLike = 1.0,
) -> Tensor:
    """Numbers drawn evenly from `minval` up to `maxval`."""
    low, high = asarray(minval, dtype), asarray(maxval, dtype)
    shares = raw_ops.StatelessRandomUniform(sizes(shape), key(seed), dtype)
    return _of_shape("uniform", shape, low + (high - low) * shares)


def normal(seed: ArrayLike, shape: _Shape = (), dtype: DTypeLike = float32) -> Tensor:
    """Standard normal numbers."""
    return raw_ops.StatelessRandomNormal(sizes(shape), key(seed), dtype)


def bernoulli(seed: ArrayLike, p: ArrayLike = 0.5, shape: _Shape | None = None) -> Tensor:
    """Booleans that are true with probability `p`, by default in its shape."""
    shape = operand(p).shape if shape is None else shape
    return _of_shape("bernoulli", shape, uniform(seed, shape, float64) < p)


def randint(seed: ArrayLike, shape: _Shape, minval: ArrayLike, maxval: ArrayLike) -> Tensor:
    """int64 drawn evenly from `minval` up to but without `maxval`.

    Where `maxval` is not above `minval` the result is `minval`, as in JAX.
    """
    low, high = asarray(minval, int64), asarray(maxval, int64)
    return raw_ops.StatelessRandomIntegers(sizes(shape), key(seed), low, high)


def _last_sizes(
    what: str, own: tuple[int, ...], shape: _Shape | None
) -> tuple[list[int], list[int]]:
    """The sizes of the result, and the last of them, to which the parameter's own broadcast."""
    whole = list(own if shape is None else sizes(shape))
    last = whole[max(len(whole) - len(own), 0) :]
    if len(last) < len(own) or any(a not in (1, b) for a, b in zip(own, last, strict=True)):
        raise ValueError(f"{what}: parameters of shape {own} do not broadcast to shape {shape}")
    return whole, last


def gamma(
    seed: ArrayLike, a: ArrayLike, shape: _Shape | None = None, dtype: DTypeLike | None = None
) -> Tensor:
    """Gamma numbers of scale 1, by default in the shape of `a`, by which they are differentiable.

    They are float32 unless `a` has a float dtype that was chosen, and NaN unless it is positive.
    """
    a = floating(a)
    a = asarray(a, (float32 if a.weak_type else a.dtype) if dtype is None else dtype)
    whole, last = _last_sizes("gamma", known_shape(a), shape)
    return raw_ops.StatelessRandomGammaV2(whole, key(seed), raw_ops.BroadcastTo(a, last))


def poisson(
    seed: ArrayLike, lam: ArrayLike, shape: _Shape | None = None, dtype: DTypeLike = int64
) -> Tensor:
    """Counts with the mean `lam`, by default in its shape."""
    lam = floating(lam)
    whole, last = _last_sizes("poisson", known_shape(lam), shape)
    return raw_ops.StatelessRandomPoisson(whole, key(seed), raw_ops.BroadcastTo(lam, last), dtype)


def categorical(
    seed: ArrayLike, logits: ArrayLike, axis: int = -1, shape: _Shape | None = None
) -> Tensor:
    """int64 positions along an axis, drawn with the probabilities softmax(logits).

    The other axes broadcast to `shape`, and are the default for it.
    """
    logits = moveaxis(floating(logits), axis, -1)
    *batch, classes = known_shape(logits)
    whole, last = _last_sizes("categorical", tuple(batch), shape)
    count = math.prod(whole[: len(whole) - len(last)])
    rows = raw_ops.BroadcastTo(logits, [*last, classes])
    drawn = raw_ops.StatelessRandomCategorical(rows, key(seed), count)
    return moveaxis(drawn, -1, 0).reshape(whole)


def permutation(seed: ArrayLike, x: ArrayLike) -> Tensor:
    """`x` shuffled along its first axis, or for an integer, the integers below it shuffled."""
    if isinstance(x, int | np.integer):
        return argsort(uniform(seed, int(x), float64))
    x = operand(x)
    return x[permutation(seed, len(x))]
