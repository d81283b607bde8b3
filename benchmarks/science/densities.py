"""Log densities with their gradients, as Hamiltonian Monte Carlo calls them."""

from typing import Any

import numpy as np
from library import (
    Problem,
    case,
    grad,
    lgamma,
    logsumexp,
    rng,
    scan,
    sigmoid,
    softplus,
    value_and_grad,
    vmap,
    xp,
)

Y, SIGMA = np.array([28.0, 8, -3, 7, -1, 1, 18, 12]), np.array([15.0, 10, 16, 11, 9, 11, 10, 18])


def schools(q: Any) -> Any:
    mu, tau, z = q[0], xp.exp(q[1]), q[2:]
    return (
        -0.5 * (mu / 5) ** 2
        - xp.log1p((tau / 5) ** 2)
        + q[1]
        - 0.5 * xp.sum(z * z)
        - 0.5 * xp.sum(((mu + tau * z - Y) / SIGMA) ** 2)
    )


@case("schools")
def schools_once() -> Problem:
    return value_and_grad(schools), (0.1 * rng().normal(size=10),)


@case("schools_leapfrog", 1000)
def schools_leapfrog(steps: int) -> Problem:
    def run(q: Any, p: Any) -> Any:
        def step(s: Any, _: Any) -> Any:
            p = s[1] + 0.005 * grad(schools)(s[0])
            return (s[0] + 0.005 * p, p), None

        return scan(step, (q, p), None, length=steps)[0]

    return run, tuple(rng().normal(size=(2, 10)))


@case("schools_chains", 1024)
def schools_chains(chains: int) -> Problem:
    return vmap(value_and_grad(schools)), (0.1 * rng().normal(size=(chains, 10)),)


@case("logistic", (1000, 25, 50), (100000, 25, 1000))  # With an intercept for each group.
def logistic(n: int, d: int, groups: int) -> Problem:
    r = rng()

    def density(q: Any, X: Any, g: Any, y: Any) -> Any:
        beta, z, scale = q[:d], q[d:-1], xp.exp(q[-1])
        eta = X @ beta + (scale * z)[g]
        return (
            xp.sum(y * eta - softplus(eta))
            - 0.5 * (xp.sum(beta**2) + xp.sum(z**2) + scale**2)
            + q[-1]
        )

    return value_and_grad(density), (
        0.1 * r.normal(size=d + groups + 1),
        r.normal(size=(n, d)),
        r.integers(0, groups, n),
        r.integers(0, 2, n).astype(float),
    )


@case("negative_binomial", 10000)
def negative_binomial(n: int) -> Problem:
    r = rng()

    def density(q: Any, X: Any, y: Any) -> Any:
        eta, phi = X @ q[1:], xp.exp(q[0])
        return xp.sum(
            lgamma(y + phi)
            - lgamma(phi)
            + y * eta
            + phi * q[0]
            - (y + phi) * xp.logaddexp(eta, q[0])
        )

    return value_and_grad(density), (
        0.1 * r.normal(size=6),
        r.normal(size=(n, 5)),
        r.poisson(3, n).astype(float),
    )


@case("ordinal", 5000)
def ordinal(n: int) -> Problem:
    """Ordinal regression with five classes."""

    def density(q: Any, X: Any, y: Any) -> Any:
        c = sigmoid(xp.cumsum(xp.exp(q[:4])) - 2 - (X @ q[4:])[:, None])
        p = xp.diff(xp.concatenate([xp.zeros((n, 1)), c, xp.ones((n, 1))], 1), axis=1)
        return xp.log(p[xp.arange(n), y]).sum()

    r = rng()
    return value_and_grad(density), (
        0.1 * r.normal(size=14),
        r.normal(size=(n, 10)),
        r.integers(0, 5, n),
    )


@case("hmm", 4, 16)
def hmm(k: int, steps: int = 1000) -> Problem:
    r = rng()

    def density(p: Any, ys: Any) -> Any:
        T = p[0] - logsumexp(p[0], 1, keepdims=True)

        def step(a: Any, y: Any) -> Any:
            return (logsumexp(a[:, None] + T, 0) - 0.5 * (y - p[1]) ** 2, None)

        return logsumexp(scan(step, xp.zeros(k), ys)[0])

    return value_and_grad(density), (
        (r.normal(size=(k, k)), r.normal(size=k)),
        r.normal(size=steps),
    )
