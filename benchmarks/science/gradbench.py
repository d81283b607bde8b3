"""Problems that follow the definitions of GradBench, on random data."""

from typing import Any

import numpy as np
from library import (
    Problem,
    case,
    cond,
    grad,
    jacfwd,
    jacrev,
    jvp,
    logsumexp,
    rng,
    scan,
    sigmoid,
    vmap,
    while_loop,
    xp,
)


@case("gmm", (2, 5), (10, 25), (32, 50), (64, 100))
def gmm(d: int, k: int, n: int = 1000) -> Problem:
    r = rng()
    x, alpha, mu = r.normal(size=(n, d)), r.normal(size=k), r.uniform(size=(k, d))
    q, lower = r.normal(size=(k, d)), r.normal(size=(k, d * (d - 1) // 2))
    cols, rows = np.triu_indices(d, 1)

    def objective(p: Any, x: Any) -> Any:
        """Less the constants; gamma = 1 and m = 0."""
        alpha, mu, q, lower = p
        L = xp.zeros((k, d, d)).at[:, rows, cols].set(lower)
        c = x[:, None, :] - mu
        z = xp.exp(q) * c + xp.einsum("ijk,mik->mij", L, c)
        beta = alpha + q.sum(1) - 0.5 * xp.sum(z**2, 2)
        return (
            xp.sum(logsumexp(beta, 1))
            - n * logsumexp(alpha)
            - 0.5 * (xp.sum(xp.exp(q) ** 2) + xp.sum(lower**2))
        )

    return grad(objective), ((alpha, mu, q, lower), x)


@case("kmeans", (10, 1000, 8), (100, 10000, 16), (1000, 10000, 16))
def kmeans(k: int, n: int, d: int) -> Problem:
    points = rng().random((n, d))

    def cost(p: Any, c: Any) -> Any:
        return xp.min(
            xp.sum(p**2, 1)[None, :] + xp.sum(c**2, 1)[:, None] - 2 * (p @ c.T).T, axis=0
        ).sum()

    def direction(p: Any, c: Any) -> Any:
        g, h = jvp(grad(lambda c: cost(p, c)), (c,), (xp.ones_like(c),))
        return g / h

    return direction, (points, points[-k:].copy())


@case("llsq", 16, 1024, 16392)
def llsq(n: int) -> Problem:
    def objective(x: Any) -> Any:
        """Horner's rule, so that there is no constant matrix to fold."""
        t = -1.0 + xp.arange(n) * 2.0 / (n - 1.0)
        y = scan(lambda y, c: (y * t + c, None), xp.zeros(n), x, reverse=True)[0]
        return xp.sum((xp.sign(t) - y) ** 2) / 2

    return grad(objective), (rng().random(128),)


@case("lse", 2500, 1280000)
def lse(n: int) -> Problem:
    x = rng().random(n)

    def objective(x: Any) -> Any:
        top = xp.max(x)
        return xp.log(xp.sum(xp.exp(x - top))) + top

    return grad(objective), (x,)


@case("ode", (20, 10), (1000, 100))
def ode(n: int, steps: int) -> Problem:
    def one(i: Any, x: Any, y: Any) -> Any:
        return xp.where(i == 0, x, x * y)

    def slope(x: Any, y: Any) -> Any:
        return vmap(one)(xp.arange(n), x, xp.roll(y, 1))

    def objective(x: Any) -> Any:
        h = 2.0 / steps

        def step(y: Any, _: Any) -> Any:
            k1 = slope(x, y)
            k2 = slope(x, y + h / 2 * k1)
            k3 = slope(x, y + h / 2 * k2)
            k4 = slope(x, y + h * k3)
            return y + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4), None

        return scan(step, xp.zeros_like(x), None, length=steps)[0].sum()

    return grad(objective), (rng().random(n),)


@case("lstm", (2, 1024), (6, 4096))
def lstm(layers: int, chars: int, b: int = 14) -> Problem:
    """Random bits stand in for the text."""
    r = rng()
    main, extra, state = r.random((2 * layers, 4 * b)), r.random((3, b)), r.random((2 * layers, b))
    text = r.integers(0, 2, (chars, b)).astype(float)

    def objective(p: Any, state: Any, text: Any) -> Any:
        main, extra = p

        def step(state: Any, pair: Any) -> Any:
            x, new = pair[0] * extra[0], []
            for i, (h, c) in enumerate(state):
                w, bias = main[2 * i].reshape(4, b), main[2 * i + 1].reshape(4, b)
                c = c * sigmoid(x * w[0] + bias[0]) + sigmoid(h * w[1] + bias[1]) * xp.tanh(
                    h * w[3] + bias[3]
                )
                x = sigmoid(x * w[2] + bias[2]) * xp.tanh(c)
                new.append((x, c))
            y = x * extra[1] + extra[2]
            return new, xp.sum(pair[1] * (y - xp.log(xp.sum(xp.exp(y)) + 2)))

        start = [(state[2 * i], state[2 * i + 1]) for i in range(layers)]
        return -xp.sum(scan(step, start, (text[:-1], text[1:]))[1]) / ((chars - 1) * b)

    return grad(objective), ((main, extra), state, text)


def reproject(cam: Any, X: Any, w: Any, feature: Any) -> Any:
    rot, p = cam[..., :3], X - cam[..., 3:6]
    sq = xp.sum(rot * rot, -1, keepdims=True)
    theta = xp.sqrt(xp.where(sq == 0, 1.0, sq))
    axis, cos = rot / theta, xp.cos(theta)
    turned = (
        p * cos
        + xp.cross(axis, p) * xp.sin(theta)
        + axis * (xp.sum(axis * p, -1, keepdims=True) * (1 - cos))
    )
    p = xp.where(sq == 0, p + xp.cross(rot, p), turned)
    uv = p[..., :2] / p[..., 2:]
    r2 = xp.sum(uv * uv, -1, keepdims=True)
    return w * (
        uv * (1 + cam[..., 9:10] * r2 + cam[..., 10:11] * r2 * r2) * cam[..., 6:7]
        + cam[..., 7:9]
        - feature
    )


@case("ba", 31843)
def ba(n: int) -> Problem:
    """Bundle adjustment: a 2 x 15 block of the Jacobian for each observation."""
    r = rng()
    cameras = r.normal(size=(n, 11)) * 0.1 + [0, 0, 0, 0, 0, -9, 400, 0, 0, 0, 0]
    return vmap(jacrev(reproject, (0, 1, 2))), (
        cameras,
        r.normal(size=(n, 3)),
        r.random((n, 1)),
        r.normal(size=(n, 2)),
    )


def argmin(f: Any, gradient: Any, x: Any) -> Any:
    """Gradient descent with an adaptive step."""

    def trip(s: Any) -> Any:
        x, fx, gx, eta, i, _ = s

        def attempt() -> Any:
            new = x - eta * gx

            def judge() -> Any:
                f_new = f(new)
                return cond(
                    f_new < fx,
                    lambda: (new, f_new, gradient(f)(new), eta, i + 1, False),
                    lambda: (x, fx, gx, eta / 2, i * 0, False),
                )

            return cond(
                xp.sqrt(xp.sum((x - new) ** 2)) <= 1e-5, lambda: (x, fx, gx, eta, i, True), judge
            )

        return cond(
            xp.sqrt(xp.sum(gx**2)) <= 1e-5,
            lambda: (x, fx, gx, eta, i, True),
            lambda: cond(i == 10, lambda: (x, fx, gx, eta * 2, i * 0, False), attempt),
        )

    return while_loop(
        lambda s: ~s[-1], trip, (x, f(x), gradient(f)(x), 1e-5, 0, xp.asarray(False))
    )[0]


MODES = {"r": grad, "f": jacfwd}


@case("particle", "ff", "fr")  # JAX has no reverse mode through a while_loop.
def particle(mode: str) -> Problem:
    def miss(w: Any) -> Any:
        charges = xp.stack([xp.stack([10.0, 10.0 - w[0]]), xp.asarray([10.0, 0.0])])

        def potential(x: Any) -> Any:
            return sum(1 / xp.sqrt(xp.sum((x - charges[i]) ** 2)) for i in range(2))

        def step(s: Any) -> Any:
            return (s[0] + 0.1 * s[1], s[1] - 0.1 * MODES[mode[1]](potential)(s[0]))

        x, v = while_loop(
            lambda s: s[0][1] + 0.1 * s[1][1] > 0,
            step,
            (xp.asarray([0.0, 8.0]), xp.asarray([0.75, 0.0])),
        )
        return (x[0] - x[1] / v[1] * v[0]) ** 2

    return lambda w: argmin(miss, MODES[mode[0]], w), (np.zeros(1),)


@case("saddle", "rr", "ff")
def saddle(mode: str) -> Problem:
    outer, inner = MODES[mode[0]], MODES[mode[1]]

    def solve(start: Any) -> Any:
        def f(p: Any, q: Any) -> Any:
            return xp.sum(p * p) - xp.sum(q * q)

        def best(p: Any, how: Any) -> Any:
            return argmin(lambda q: -f(p, q), how, start)

        p = argmin(lambda p: f(p, best(p, inner)), outer, start)
        return xp.concatenate([p, best(p, outer)])

    return solve, (np.ones(2),)
