"""A compiled Jacobian keeps its identity matrix sparse, and gives what the dense one gives."""

import numpy as np
import pytest

import unigrad as ug


def padded(u):
    v = ug.pad(u, 1)
    return v[:-2] - 2 * u + v[2:] + 1e-3 * ug.exp(u)


def periodic(u):
    return u * (ug.roll(u, 1) - ug.roll(u, -1)) + ug.sqrt(u)[::-1]


def on_a_grid(u):
    u = u.reshape(15, 16)
    return u[2:, 1:-1] + u[:-2, 1:-1] * u[1:-1, 2:] - 4 * ug.sin(u.T[1:-1, 1:-1].T)


def updated(u):
    return u.at[1:-1].add(u[2:] * u[:-2]).at[0].set(u[5] ** 2)


def dense(u):
    return ug.tanh(u) * ug.sum(u * u)


@pytest.mark.parametrize("jacobian", [ug.jacfwd, ug.jacrev])
@pytest.mark.parametrize("f", [padded, periodic, on_a_grid, updated, dense])
def test_agrees_with_the_dense_jacobian(f, jacobian):
    u = np.random.default_rng(0).random(240) + 0.1
    u[7] = 0  # The slope of the root is infinite there.
    np.testing.assert_allclose(ug.function(jacobian(f))(u), jacobian(f)(u), rtol=1e-13, atol=1e-13)


def test_a_stencil_needs_no_memory_of_the_size_of_its_jacobian():
    plan = ug.function(ug.jacrev(padded)).describe_plan(np.ones(1000))
    assert int(plan.split("arena of ")[1].split()[0]) < 1000 * 1000
