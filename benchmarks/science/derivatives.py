"""Jacobians, Hessians, and derivatives for each point."""

import itertools
import math
from typing import Any

import numpy as np
from library import (
    Problem,
    case,
    grad,
    hessian,
    jacfwd,
    jacrev,
    rng,
    softplus,
    value_and_grad,
    vmap,
    xp,
)


def network(sizes: Any) -> Any:
    r = rng()
    return [
        (r.normal(size=(a, b)) / math.sqrt(a), 0.1 * r.normal(size=b))
        for a, b in itertools.pairwise(sizes)
    ]


def mlp(p: Any, x: Any) -> Any:
    for w, b in p[:-1]:
        x = xp.tanh(x @ w + b)
    return (x @ p[-1][0] + p[-1][1])[..., 0]


@case("pinn", 1024)
def pinn(n: int) -> Problem:
    """A network that is fitted to Poisson's equation."""

    def loss(p: Any, X: Any) -> Any:
        laplacian = vmap(lambda x: xp.trace(hessian(lambda x: mlp(p, x))(x)))(X)
        return xp.mean((laplacian + xp.sin(X[:, 0]) * xp.sin(X[:, 1])) ** 2)

    return value_and_grad(loss), (network([2, 32, 32, 32, 1]), rng().random((n, 2)))


@case("per_example", (16, 1024), (128, 256))
def per_example(width: int, n: int) -> Problem:
    def loss(p: Any, x: Any, y: Any) -> Any:
        return (mlp(p, x) - y) ** 2

    return vmap(grad(loss), (None, 0, 0)), (
        network([20, width, width, 1]),
        rng().normal(size=(n, 20)),
        rng().normal(size=n),
    )


@case("jacobian_banded", 1000)  # Bratu's problem.
def jacobian_banded(n: int) -> Problem:
    def f(u: Any) -> Any:
        v = xp.pad(u, 1)
        return v[:-2] - 2 * u + v[2:] + 1e-3 * xp.exp(u)

    return jacrev(f), (rng().random(n),)


@case("jacobian_dense", 1000)
def jacobian_dense(n: int) -> Problem:
    def f(x: Any, A: Any, B: Any) -> Any:
        return B @ xp.tanh(A @ x)

    return jacrev(f), (rng().random(n), *rng().normal(size=(2, n, n)) / math.sqrt(n))


@case("jacobian_tall", 1000, 10000)  # A curve fit: 6 parameters, n residuals.
def jacobian_tall(n: int) -> Problem:
    def f(p: Any, t: Any) -> Any:
        return jacfwd(
            lambda p: p[0] * xp.exp(-p[1] * t) * xp.cos(p[2] * t + p[3]) + p[4] * t + p[5]
        )(p)

    return f, (rng().random(6), np.linspace(0, 5, n))


@case("hessian_logistic", (1000, 100))  # For Newton's method or Laplace's approximation.
def hessian_logistic(n: int, d: int) -> Problem:
    return hessian(lambda b, X: xp.sum(softplus(X @ b))), (
        0.1 * rng().normal(size=d),
        rng().normal(size=(n, d)),
    )


@case("hand", 100)
def hand(n: int, bones: int = 8) -> Problem:
    """The Jacobian of skinned points by the angles of a chain of bones."""
    r = rng()
    base, W = r.normal(size=(n, 4)), r.dirichlet(np.ones(bones), n)
    rest = np.eye(4) + 0.1 * r.normal(size=(bones, 4, 4))

    def f(t: Any, pts: Any) -> Any:
        T, out = xp.eye(4), []
        for b in range(bones):
            c, s, C, S = xp.cos(t[b, 0]), xp.sin(t[b, 0]), xp.cos(t[b, 1]), xp.sin(t[b, 1])
            R = xp.array([[c, -s, 0], [s, c, 0], [0, 0, 1]]) @ xp.array(
                [[1, 0, 0], [0, C, -S], [0, S, C]]
            )
            T = T @ rest[b] @ xp.eye(4).at[:3, :3].set(R)
            out.append(T)
        return xp.einsum("nb,bij,nj->ni", W, xp.stack(out), base)[:, :3] - pts

    return jacfwd(f), (r.normal(size=(bones, 2)), r.normal(size=(n, 3)))
