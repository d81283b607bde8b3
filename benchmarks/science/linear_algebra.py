"""Factorisations and solves: large ones, small ones in loops, and stacks of them."""

from typing import Any

import numpy as np
from library import (
    Problem,
    case,
    jacfwd,
    rng,
    scan,
    solve_triangular,
    value_and_grad,
    while_loop,
    xp,
)


@case("gp", 100, 500, 2000)
def gp(n: int) -> Problem:
    """A Gaussian process's marginal likelihood."""
    r = rng()
    X = r.normal(size=(n, 3))

    def nll(p: Any, X: Any, y: Any) -> Any:
        Z = X / xp.exp(p[2:])
        K = xp.exp(p[0] - 0.5 * xp.sum((Z[:, None] - Z[None]) ** 2, -1)) + xp.exp(p[1]) * xp.eye(n)
        L = xp.linalg.cholesky(K)
        return xp.sum(xp.log(xp.diag(L))) + 0.5 * xp.sum(solve_triangular(L, y, lower=True) ** 2)

    return value_and_grad(nll), (
        np.array([0, -3.0, 0, 0, 0]),
        X,
        np.sin(X[:, 0]) + 0.1 * r.normal(size=n),
    )


@case("kalman", (3, 1), (4, 2), (8, 4))
def kalman(n: int, m: int, steps: int = 1000) -> Problem:
    r = rng()
    A, H = 0.9 * np.linalg.qr(r.normal(size=(n, n)))[0], r.normal(size=(m, n))

    def nll(p: Any, ys: Any) -> Any:
        A, H, q, r = p
        Q, R = xp.diag(xp.exp(q)), xp.diag(xp.exp(r))

        def step(s: Any, y: Any) -> Any:
            x, P = A @ s[0], A @ s[1] @ A.T + Q
            S, e = H @ P @ H.T + R, y - H @ x
            L = xp.linalg.cholesky(S)
            half = xp.sum(xp.log(xp.diag(L)))
            z, G = (solve_triangular(L, b, lower=True) for b in (e, H @ P))
            P = P - G.T @ G
            return (x + G.T @ z, 0.5 * (P + P.T)), half + 0.5 * xp.sum(z * z)

        return xp.sum(scan(step, (xp.zeros(n), xp.eye(n)), ys)[1])

    return value_and_grad(nll), (
        (A, H, np.full(n, -1.0), np.full(m, -1.0)),
        r.normal(size=(steps, m)),
    )


@case("ekf", 500)
def ekf(steps: int) -> Problem:
    """The likelihood of an extended Kalman filter."""
    marks = rng().normal(size=(3, 2)) * 5

    def move(x: Any) -> Any:
        return x + 0.01 * xp.stack(
            [x[3] * xp.cos(x[2]), x[3] * xp.sin(x[2]), x[4], -0.1 * x[3], -0.1 * x[4]]
        )

    def see(x: Any) -> Any:
        return xp.linalg.norm(marks - x[:2], axis=1)

    def nll(p: Any, ys: Any) -> Any:
        def step(s: Any, y: Any) -> Any:
            F, x = jacfwd(move)(s[0]), move(s[0])
            P = F @ s[1] @ F.T + xp.diag(xp.exp(p[:5]))
            H, e = jacfwd(see)(x), y - see(x)
            S = H @ P @ H.T + xp.diag(xp.exp(p[5:]))
            K = xp.linalg.solve(S, H @ P).T
            return (x + K @ e, P - K @ S @ K.T), e @ xp.linalg.solve(S, e) + xp.linalg.slogdet(S)[1]

        return scan(step, (0.1 * xp.ones(5), xp.eye(5)), ys)[1].sum()

    return value_and_grad(nll), (
        np.full(8, -3.0),
        np.linalg.norm(marks, axis=1) + 0.1 * rng().normal(size=(steps, 3)),
    )


@case("newton", 60)
def newton(n: int) -> Problem:
    """Newton's method for n equations."""

    def run(x: Any, A: Any) -> Any:
        def f(x: Any) -> Any:
            return A @ x + xp.tanh(x) ** 3 - 1

        return while_loop(
            lambda x: xp.linalg.norm(f(x)) > 1e-10,
            lambda x: x - xp.linalg.solve(jacfwd(f)(x), f(x)),
            x,
        )

    return run, (np.zeros(n), 2 * np.eye(n) + rng().normal(size=(n, n)) / n)


@case("eigh", 300)
def eigh(n: int) -> Problem:
    def loss(A: Any) -> Any:
        return xp.sum(xp.linalg.eigh(A + A.T)[1][:, :3] ** 4)

    return value_and_grad(loss), (rng().normal(size=(n, n)),)


@case("nuclear_norm", (100, 50))
def nuclear_norm(m: int, n: int) -> Problem:
    return value_and_grad(lambda A: xp.linalg.svd(A, compute_uv=False).sum()), (
        rng().normal(size=(m, n)),
    )


@case("neo_hookean", 5000)
def neo_hookean(n: int) -> Problem:
    """The elastic energy of n finite elements."""

    def energy(F: Any) -> Any:
        J = xp.log(xp.linalg.det(F))
        return xp.sum(0.5 * xp.sum(F * F, (1, 2)) - J + J**2)

    return value_and_grad(energy), (np.eye(3) + 0.1 * rng().normal(size=(n, 3, 3)),)
