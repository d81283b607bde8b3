"""A spectral loss, iterative solvers and a dynamic program."""

from typing import Any

from library import Problem, case, fori_loop, logsumexp, rng, value_and_grad, vmap, while_loop, xp


@case("fft_loss", 4096, 60000)
def fft_loss(n: int) -> Problem:
    def loss(x: Any, target: Any) -> Any:
        return xp.mean((xp.log(xp.abs(xp.fft.rfft(x)) ** 2 + 1) - target) ** 2)

    return value_and_grad(loss), (rng().normal(size=n), rng().random(n // 2 + 1))


@case("sinkhorn", 200)
def sinkhorn(n: int) -> Problem:
    """The cost of an entropic transport plan."""

    def cost(x: Any, y: Any) -> Any:
        C = xp.sum((x[:, None] - y) ** 2, -1) / 0.5

        def step(_: Any, s: Any) -> Any:
            f = -logsumexp(s[1] - C, 1)
            return f, -logsumexp(f[:, None] - C, 0)

        f, g = fori_loop(0, 30, step, (xp.zeros(n), xp.zeros(n)))
        return xp.sum(xp.exp(f[:, None] + g - C) * C)

    return value_and_grad(cost), tuple(rng().normal(size=(2, n, 2)))


@case("kepler", 10000)
def kepler(n: int) -> Problem:
    """Kepler's equation, in a loop whose length differs by orbit."""

    def solve(M: Any, e: Any) -> Any:
        return while_loop(
            lambda E: xp.abs(E - e * xp.sin(E) - M) > 1e-12,
            lambda E: E - (E - e * xp.sin(E) - M) / (1 - e * xp.cos(E)),
            M,
        )

    return vmap(solve), (6 * rng().random(n), 0.7 * rng().random(n)[::-1].copy())


@case("time_warping", 60)
def time_warping(n: int) -> Problem:
    """A dynamic program that fills its table a cell at a time."""

    def run(x: Any, y: Any) -> Any:
        def row(i: Any, D: Any) -> Any:
            def cell(j: Any, D: Any) -> Any:
                return D.at[i, j].set(
                    (x[i] - y[j]) ** 2
                    + xp.minimum(D[i - 1, j - 1], xp.minimum(D[i - 1, j], D[i, j - 1]))
                )

            return fori_loop(1, n, cell, D)

        return fori_loop(1, n, row, xp.full((n, n), 1e9).at[0, 0].set(0))[-1, -1]

    return run, tuple(rng().normal(size=(2, n)))
