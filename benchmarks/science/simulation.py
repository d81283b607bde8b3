"""Differential equations and particles."""

from typing import Any

import numpy as np
from library import Problem, case, grad, rng, scan, segment_sum, value_and_grad, xp


def rk4(f: Any, x: Any, h: float) -> Any:
    k1 = f(x)
    k2 = f(x + h / 2 * k1)
    k3 = f(x + h / 2 * k2)
    k4 = f(x + h * k3)
    return x + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4)


@case("lorenz96", 12, 13, 40)
def lorenz96(n: int, steps: int = 1000) -> Problem:
    def loss(x: Any, force: Any) -> Any:
        def f(x: Any) -> Any:
            return (xp.roll(x, -1) - xp.roll(x, 2)) * xp.roll(x, 1) - x + force

        return xp.sum(scan(lambda x, _: (rk4(f, x, 0.002), None), x, None, length=steps)[0] ** 2)

    return value_and_grad(loss, (0, 1)), (rng().normal(size=n), np.array(8.0))


@case("sir", 100)
def sir(g: int) -> Problem:
    """An epidemic in g groups."""

    def loss(p: Any, C: Any, y: Any) -> Any:
        def f(s: Any) -> Any:
            new = p[0] * s[0] * (C @ s[1])
            return xp.stack([-new, new - p[1] * s[1], p[1] * s[1]])

        infected = scan(
            lambda s, _: (rk4(f, s, 0.5), s[1]),
            xp.asarray(np.outer([0.99, 0.01, 0], np.ones(g))),
            None,
            length=200,
        )[1]
        return xp.sum(y * xp.log(1000 * infected) - 1000 * infected)

    return value_and_grad(loss), (
        np.array([0.4, 0.1]),
        rng().random((g, g)) / g,
        rng().poisson(20, (200, g)).astype(float),
    )


@case("quadrotor", 1000)  # A rigid body of 13 states; the gradient of a cost by its controls.
def quadrotor(steps: int) -> Problem:
    J, up = np.array([0.01, 0.012, 0.02]), np.array([0, 0, 1.0])

    def cost(us: Any) -> Any:
        def step(s: Any, u: Any, h: float = 0.002) -> Any:
            p, v, q, w = s

            def turn(a: Any) -> Any:
                return a + 2 * xp.cross(q[1:], xp.cross(q[1:], a) + q[0] * a)

            dq = 0.5 * xp.concatenate([-xp.sum(q[1:] * w)[None], q[0] * w + xp.cross(q[1:], w)])
            q2 = q + h * dq
            new = (
                p + h * v,
                v + h * (turn(up * (9.81 + u[0])) - 9.81 * up),
                q2 / xp.sqrt(xp.sum(q2 * q2)),
                w + h * (0.01 * u[1:] - xp.cross(w, J * w)) / J,
            )
            return new, xp.sum((p - 1) ** 2)

        return xp.sum(
            scan(step, (xp.zeros(3), xp.zeros(3), xp.asarray([1.0, 0, 0, 0]), xp.zeros(3)), us)[1]
        )

    return value_and_grad(cost), (rng().normal(size=(steps, 4)),)


@case("lennard_jones", 512)
def lennard_jones(n: int) -> Problem:
    def energy(x: Any) -> Any:
        r2 = xp.sum((x[:, None] - x[None]) ** 2, -1) + xp.eye(n)
        return 2 * xp.sum(r2**-6 - r2**-3)

    side = round(n ** (1 / 3))
    return grad(energy), (
        1.1 * np.indices((side,) * 3).reshape(3, -1).T + 0.05 * rng().normal(size=(n, 3)),
    )


@case("springs", 1000)
def springs(n: int) -> Problem:
    """A network of springs, by gathers and segment sums."""
    r = rng()
    i = r.integers(0, n, 4 * n)
    j = (i + r.integers(1, 20, 4 * n)) % n

    def loss(k: Any, x: Any) -> Any:
        def step(s: Any, _: Any) -> Any:
            d = s[0][i] - s[0][j]
            length = xp.linalg.norm(d, axis=1, keepdims=True)
            f = k[:, None] * (length - 1) * d / length
            v = s[1] + 0.01 * (segment_sum(f, j, n) - segment_sum(f, i, n))
            return (s[0] + 0.01 * v, v), None

        return xp.sum(scan(step, (x, 0 * x), None, length=20)[0][0] ** 2)

    return value_and_grad(loss), (r.random(4 * n), r.normal(size=(n, 3)))


@case("wave2d", (128, 100))
def wave2d(n: int, steps: int) -> Problem:
    def loss(c: Any, u: Any) -> Any:
        def step(s: Any, _: Any) -> Any:
            u, old = s
            lap = u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - 4 * u[1:-1, 1:-1]
            return (2 * u - old + c * xp.pad(lap, 1), u), None

        return xp.sum(scan(step, (u, u), None, length=steps)[0][0] ** 2)

    return value_and_grad(loss), (0.1 + 0.1 * rng().random((n, n)), rng().normal(size=(n, n)))


@case("kuramoto_sivashinsky", 128)
def kuramoto_sivashinsky(n: int) -> Problem:
    """A spectral method: two Fourier transforms a step."""
    k = np.fft.rfftfreq(n, 22 / n) * 2 * np.pi
    E = np.exp(0.05 * (k**2 - k**4))

    def loss(u: Any) -> Any:
        def step(v: Any, _: Any) -> Any:
            return (E * (v - 0.025j * k * xp.fft.rfft(xp.fft.irfft(v) ** 2)), None)

        return xp.sum(xp.fft.irfft(scan(step, xp.fft.rfft(u), None, length=200)[0]) ** 2)

    return value_and_grad(loss), (0.1 * rng().normal(size=n),)
