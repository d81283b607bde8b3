"""Factorisations by their invariants, and the derivatives that the usual formulas miss."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pytest
from cases import assert_same, normal, traced_only

import unigrad as ug
from unigrad import linalg

Function = Callable[..., Any]
FLOATS = pytest.mark.parametrize("dtype", [np.float32, np.float64])


def arrays(tensors: Any) -> Any:
    return [x.numpy().astype(float) for x in tensors]


def orthogonal(n: int, seed: int = 0) -> Any:
    return np.linalg.qr(normal(n, n, seed=seed))[0]


def with_values(values: Any, m: int, n: int) -> Any:
    k = len(values)
    return orthogonal(m, 1)[:, :k] * values @ orthogonal(n, 2)[:k]


def symmetric(values: Any) -> Any:
    q = orthogonal(len(values))
    return q * values @ q.T


def hard_matrices(m: int, n: int, dtype: Any) -> Iterator[Any]:
    rows, columns = np.indices((m, n))
    huge = float(np.finfo(dtype).max) ** 0.9
    for a in (
        normal(m, n),
        normal(m, n) * huge,
        normal(m, n) / huge,
        normal(m, n) * np.logspace(0, -30, n),
        normal(m, n) > 1.6,
        with_values(np.logspace(0, -17, min(m, n)), m, n),
        with_values(np.arange(min(m, n)) % 3, m, n),
        1 / (1 + rows + columns),
        columns == rows + 1,
        np.ones((m, n)),
        np.zeros((m, n)),
    ):
        yield a.astype(dtype)


def assert_near(actual: Any, expected: Any, dtype: Any) -> None:
    """To a few roundings for each row, of the largest element."""
    bound = 8 * max(expected.shape) * float(np.finfo(dtype).eps)
    assert actual.shape == expected.shape
    assert np.abs(actual - expected).max(initial=0) <= bound * np.abs(expected).max(initial=0)


def assert_orthonormal(q: Any, dtype: Any) -> None:
    assert_near(q.T @ q, np.eye(q.shape[1]), dtype)


def slope(f: Function, x: Any, direction: Any, step: float = 1e-5) -> Any:
    return (np.asarray(f(x + step * direction)) - np.asarray(f(x - step * direction))) / (2 * step)


SHAPES = [(1, 1), (2, 2), (7, 7), (37, 37), (70, 70), (90, 33), (20, 75), (9, 1), (0, 3), (3, 0)]


@traced_only
@FLOATS
@pytest.mark.parametrize(("m", "n"), SHAPES)
def test_the_factors_of_any_matrix_multiply_to_it(m: int, n: int, dtype: Any) -> None:
    k = min(m, n)
    for a, full in zip(hard_matrices(m, n, dtype), itertools.cycle([False, True])):
        p, lower, upper = arrays(linalg.lu(a))
        assert_near(p @ lower @ upper, a, dtype)
        assert np.array_equal(p.T @ p, np.eye(m)) and np.all(np.abs(lower) <= np.tri(m, k))
        assert np.array_equal(upper, np.triu(upper))

        q, r = arrays(linalg.qr(a, "complete" if full else "reduced"))
        assert_near(q @ r, a, dtype)
        assert_orthonormal(q, dtype)
        assert q.shape == (m, m if full else k) and np.array_equal(r, np.triu(r))

        u, s, vh = arrays(linalg.svd(a, full))
        assert_near(u[:, :k] * s @ vh[:k], a, dtype)
        assert_orthonormal(u, dtype)
        assert_orthonormal(vh.T, dtype)
        assert (u.shape[1], len(vh)) == ((m, n) if full else (k, k))
        assert np.all(np.diff(s, append=0) <= 0) and np.array_equal(linalg.svdvals(a), s)


@traced_only
@FLOATS
@pytest.mark.parametrize("n", [0, 1, 2, 7, 37, 70])
def test_eigenvectors_diagonalise(n: int, dtype: Any) -> None:
    repeated = symmetric(np.arange(n) % 3 - 1).astype(dtype)
    for b in (*hard_matrices(n, n, dtype), repeated):
        a = b + b.T
        e, v = arrays(linalg.eigh(a))
        assert_near(v * e @ v.T, a, dtype)
        assert_orthonormal(v, dtype)
        assert np.all(np.diff(e) >= 0) and np.array_equal(linalg.eigvalsh(a), e)


@traced_only
@FLOATS
@pytest.mark.parametrize("n", [1, 12, 13, 33, 100, 150])
def test_solutions_of_ill_conditioned_systems_leave_small_residuals(n: int, dtype: Any) -> None:
    a = symmetric(np.geomspace(1, 1000 * np.finfo(dtype).eps, n)).astype(dtype)
    factor = linalg.cholesky(a).numpy()
    assert_near(factor @ factor.T, a, dtype)
    assert np.array_equal(factor, np.tril(factor))
    for x in (normal(n, dtype=dtype), normal(n, 3, dtype=dtype), normal(n, 77, dtype=dtype)):
        b = a @ x
        for solution in (linalg.solve(a, b), linalg.cho_solve((factor, True), b)):
            assert_near(a @ solution.numpy(), b, dtype)
        for lower, trans in itertools.product([True, False], [0, 1]):
            stored = factor if lower else factor.T
            used = stored.T if trans else stored
            solution = linalg.solve_triangular(stored, used @ x, trans, lower)
            assert_near(used @ solution.numpy(), used @ x, dtype)
    assert_near(a @ linalg.lstsq(a, b)[0].numpy(), b, dtype)


def test_results_are_those_of_numpy() -> None:
    a, tall, b = normal(2, 3, 4, 4), normal(6, 4), normal(3, 4, 2)
    positive = a @ a.mT + np.eye(4)
    cases: list[tuple[str, tuple[Any, ...], dict[str, Any]]] = [
        ("cholesky", (positive,), {"upper": True}),
        ("solve", (a, b), {}),
        ("solve", (a, normal(4)), {}),
        ("solve", ([[1, 2], [3, 4]], [1, 2]), {}),
        ("inv", (a.astype(np.float32) + 9 * np.eye(4, dtype=np.float32),), {}),
        ("det", (a,), {}),
        ("eigvalsh", (positive,), {}),
        ("qr", (a, "r"), {}),
        ("pinv", (tall.T,), {}),
        ("pinv", (tall,), {"rtol": 0.5}),
    ]
    for name, arguments, options in cases:
        expected = np.asarray(getattr(np.linalg, name)(*arguments, **options))
        assert_same(getattr(linalg, name)(*arguments, **options), expected)
    assert_same(tuple(ug.jit(linalg.slogdet)(1e100 * a)), tuple(np.linalg.slogdet(1e100 * a)))
    assert_same(linalg.eigvalsh(a, "U", symmetrize_input=False), np.linalg.eigvalsh(a, "U"))
    assert_same(linalg.eigvalsh(a), np.linalg.eigvalsh(a + a.mT) / 2)
    x, residuals, rank, s = np.linalg.lstsq(tall, normal(6))
    assert_same(ug.jit(linalg.lstsq)(tall, normal(6)), (x, residuals, np.int64(rank), s))
    unit = np.triu(a, 1) + np.eye(4)
    assert_same(linalg.solve_triangular(a, b, "T", unit_diagonal=True), np.linalg.solve(unit.mT, b))


def test_the_exponential_is_that_of_the_eigenvalues() -> None:
    spectra = np.outer([0, 1e-3, 1, 40], [-3, -1, 0.5, 2])
    result = ug.jit(linalg.expm)(np.stack([symmetric(values) for values in spectra])).numpy()
    for actual, values in zip(result, spectra, strict=True):
        assert np.abs(actual - symmetric(np.exp(values))).max() < 1e-13 * np.exp(values).max()


@pytest.mark.parametrize("n", [2, 40])
@pytest.mark.parametrize("bad", [np.nan, np.inf, 0])
def test_a_matrix_without_a_result_spoils_only_its_own(bad: float, n: int) -> None:
    good = symmetric(np.linspace(1, 2, n))
    stack = np.stack([good, np.full((n, n), bad), good])
    functions: list[Function] = [
        linalg.cholesky,
        linalg.inv,
        lambda a: linalg.solve(a, np.ones(n)),
        lambda a: linalg.solve_triangular(a, np.ones(n)),
    ]
    if bad != 0:
        functions += [linalg.det, linalg.eigh, linalg.expm, linalg.pinv, linalg.qr, linalg.svd]
    for f in functions:
        for x, alone in zip(*(ug.tree.leaves(f(a)) for a in (stack, good)), strict=True):
            assert np.isnan(x.numpy()[1]).any()
            assert_same(x[::2], np.stack([alone, alone]))
    gradient = ug.jit(ug.grad(lambda a: linalg.cholesky(a).sum()))(stack).numpy()
    assert np.isnan(gradient[1]).all() and np.isfinite(gradient[::2]).all()


def gaussian_energy(a: Any) -> Any:
    factor = linalg.cholesky(a)
    z = linalg.solve_triangular(factor, np.ones(a.shape[-1]), lower=True)
    return ug.sum(z * z) + ug.sum(ug.log(ug.diag(factor)))


@pytest.mark.parametrize("n", [2, 20])
@pytest.mark.parametrize(
    "f",
    [
        gaussian_energy,
        lambda a: linalg.solve(a, a[0] + 1).sum(),
        lambda a: linalg.inv(a).sum(),
        lambda a: linalg.slogdet(a).logabsdet,
    ],
)
def test_a_rejected_matrix_adds_nothing_to_the_gradient(f: Function, n: int) -> None:
    good = symmetric(np.linspace(1, 2, n))

    def accepted(shared: Any) -> Any:
        values = ug.vmap(f)(np.array([1.0, 0.0])[:, None, None] * shared)
        return ug.where(ug.isfinite(values), values, 0).sum()

    for gradient in (ug.grad(accepted), ug.jit(ug.grad(accepted))):
        assert_same(gradient(good), ug.grad(f)(good).numpy())
    assert np.isnan(ug.grad(f)(0 * good).numpy()).any()


def test_a_vanishing_slope_hides_no_singular_matrix() -> None:
    def volume(t: Any) -> Any:
        return ug.exp(linalg.slogdet(np.diag([1.0, 0.0]) + t * np.eye(2)).logabsdet)

    def squares(t: Any) -> Any:
        return ug.sum(linalg.svdvals(np.eye(3, 2) * [1, 0] + t * np.eye(3, 2, -1) * [0, 1]) ** 2)

    for slope, right in [
        (ug.grad(volume), 1),
        (ug.hessian(squares), 2),
        (ug.grad(ug.grad(squares)), 2),
    ]:
        for value in (float(slope(0.0)), float(ug.jit(slope)(0.0))):
            assert np.isnan(value) or value == pytest.approx(right)


def test_a_solve_keeps_its_curvature_where_the_loss_is_flat() -> None:
    def loss(t: Any) -> Any:
        a = t * np.eye(2)
        parts = linalg.solve(a, np.ones(2)), ug.diag(linalg.inv(a)), ug.diag(linalg.cholesky(a))
        return sum(ug.sum((x - 1) ** 2) for x in parts)

    for curvature in (ug.hessian(loss), ug.grad(ug.grad(loss)), ug.jacfwd(ug.jacfwd(loss))):
        assert float(ug.jit(curvature)(1.0)) == pytest.approx(9)


@pytest.mark.parametrize("order", ["nuc", 1, -1, 2, -2, np.inf, -np.inf])
def test_matrix_norms_are_numpys(order: Any) -> None:
    a = normal(3, 2, 4)
    assert_same(linalg.norm(a[0], order), np.linalg.norm(a[0], order))
    assert_same(linalg.norm(a, order, (2, 0), True), np.linalg.norm(a, order, (2, 0), True))


def test_a_complex_norm_is_smooth_at_an_element_that_is_zero() -> None:
    curvature = ug.grad(ug.grad(lambda t: linalg.norm(t * np.array([1j, 0]) + np.array([0, 1]))))
    assert float(curvature(0.0)) == pytest.approx(1)


@pytest.mark.parametrize("triangle", ["L", "U"])
def test_eigenvalues_are_those_of_the_triangle_that_is_named(triangle: Any) -> None:
    a = normal(4, 4)
    assert_same(linalg.eigvalsh(a, triangle), np.linalg.eigvalsh(a, triangle))
    assert_same(linalg.eigh(a).eigenvalues, np.linalg.eigvalsh((a + a.T) / 2))


@pytest.mark.parametrize("n", [5, 13, 45, 140])
def test_the_gradient_of_cholesky_is_symmetric(n: int) -> None:
    a, y = symmetric(np.linspace(1, 9, n)), normal(n)

    def deviance(a: ug.Tensor) -> ug.Tensor:
        factor = linalg.cholesky(a)
        z = linalg.solve_triangular(factor, y, lower=True)
        return 2 * ug.sum(ug.log(ug.diag(factor))) + z @ z

    x = np.linalg.solve(a, y)
    assert_same(ug.jit(ug.grad(deviance))(a), np.linalg.inv(a) - np.outer(x, x))


@traced_only
@pytest.mark.parametrize("n", [2, 3, 4])
def test_a_singular_matrix_has_the_derivatives_of_the_polynomial(n: int) -> None:
    def polynomial(a: ug.Tensor) -> Any:
        orders = map(list, itertools.permutations(range(n)))
        return sum(np.linalg.det(np.eye(n)[p]) * ug.prod(a[np.arange(n), p]) for p in orders)

    def along(f: Function, direction: Any) -> Function:
        return lambda a: ug.sum(ug.grad(f)(a) * direction)

    counting = np.arange(n * n, dtype=float).reshape(n, n)
    for a in (np.zeros((n, n)), np.eye(n, k=1), counting, with_values(np.arange(n), n, n)):
        f, g = linalg.det, polynomial
        for order in range(4):
            np.testing.assert_allclose(ug.grad(f)(a), ug.grad(g)(a), atol=1e-11)
            f, g = (along(h, normal(n, n, seed=order)) for h in (f, g))


def test_a_symmetric_function_of_repeated_values_has_a_gradient() -> None:
    a = symmetric([1.0, 1, 1, 2, 2])
    for values in (linalg.eigvalsh, linalg.svdvals, lambda a: linalg.eigh(a)[0]):
        assert_same(ug.jit(ug.grad(lambda a, f=values: ug.sum(f(a) ** 3)))(a), 3 * a @ a)
    for b in (np.eye(5, 2), with_values([3.0, 3, 0], 3, 6)):
        assert_same(ug.jit(ug.grad(lambda b: ug.sum(linalg.svd(b).S ** 2)))(b), 2 * b)


@pytest.mark.parametrize(
    ("vectors", "a", "determined", "undetermined"),
    [
        (lambda a: linalg.eigh(a)[1], symmetric([1.0, 1, 2, 3]), 2, 0),
        (lambda a: linalg.eigh(a)[1], np.diag([0.0, 0, 2]), 2, 1),
        (lambda a: linalg.svd(a, False).U, with_values([2.0, 1, 1], 5, 3), 0, 1),
        (lambda a: linalg.svd(a, False).U, with_values([2.0, 1, 0], 5, 3), 1, 2),
        (lambda a: linalg.svd(a).Vh.T, normal(2, 4), 1, 3),
        (lambda a: linalg.svd(a).Vh.T, normal(3, 4), 3, None),
        (lambda a: linalg.qr(a, "complete").Q, normal(4, 2), 1, 2),
    ],
)
def test_only_a_vector_that_is_not_determined_has_the_slope_nan(
    vectors: Function, a: Any, determined: int, undetermined: int | None
) -> None:
    def of_column(j: int) -> Function:
        return lambda a: ug.sum(vectors(a)[:, j] * normal(len(vectors(a)))) ** 2

    direction = normal(*a.shape, seed=1)
    expected = slope(of_column(determined), a, direction)
    gradient = ug.jit(ug.grad(of_column(determined)))(a).numpy()
    assert np.sum(gradient * direction) == pytest.approx(expected, 1e-6)
    assert ug.jvp(of_column(determined), (a,), (direction,))[1].item() == pytest.approx(
        expected, 1e-6
    )
    if undetermined is not None:
        assert np.isnan(ug.jit(ug.grad(of_column(undetermined)))(a).numpy()).any()
        assert np.isnan(ug.jvp(of_column(undetermined), (a,), (direction,))[1].item())


def test_a_second_derivative_at_a_tie_is_not_a_wrong_number() -> None:
    for a in (np.zeros((3, 3)), symmetric([1.0, 1, 2])):
        direction = symmetric([1.0, 2, 3])[::-1, ::-1]
        gradient = ug.grad(lambda a: ug.sum(linalg.eigvalsh(a) ** 2))
        change = ug.grad(lambda a, g=gradient, d=direction: ug.sum(g(a) * d))(a).numpy()
        assert np.all(np.isnan(change) | np.isclose(change, 2 * direction))


@pytest.mark.parametrize(("m", "n"), [(5, 3), (3, 5), (4, 4)])
@pytest.mark.parametrize("rcond", [None, 1e-6])
def test_least_squares_have_derivatives_at_a_constant_rank(m: int, n: int, rcond: Any) -> None:
    def loss(left: ug.Tensor) -> ug.Tensor:
        a = left @ orthogonal(n)[:2]
        x = linalg.lstsq(a, normal(m), rcond or 1e-14)[0]
        return ug.sum(linalg.pinv(a, rcond) * normal(n, m)) + ug.sum(x**2)

    left, direction = orthogonal(m)[:, :2], normal(m, 2)
    gradient = ug.grad(ug.jit(loss))
    assert np.sum(gradient(left).numpy() * direction) == pytest.approx(slope(loss, left, direction))
    curvature = ug.grad(lambda left: ug.sum(gradient(left) * direction))(left)
    np.testing.assert_allclose(curvature, slope(gradient, left, direction), 1e-6, 1e-7)


def test_bad_arguments_are_named() -> None:
    with pytest.raises(ValueError, match=r"cholesky: a must hold square matrices.*2, ?3"):
        linalg.cholesky(normal(2, 3))
    with pytest.raises(ValueError, match="trans is 3"):
        linalg.solve_triangular(normal(2, 2), normal(2), 3)
    with pytest.raises(ug.InvalidArgumentError, match=r"MatrixSolve: .*\[2,2\], rhs is \[3,1\]"):
        linalg.solve(normal(2, 2), normal(3))


def test_a_mapped_axis_stays_apart_from_those_that_broadcast() -> None:
    a, b = normal(2, 3, 3) + 4 * np.eye(3), normal(2, 2, 3, 1)
    for solve in (linalg.solve, linalg.solve_triangular):
        expected = np.stack([solve(a[i], b[i]) for i in range(2)])
        assert_same(ug.jit(ug.vmap(solve))(a, b), expected)
    # The second derivatives of a singular matrix, by forward mode under a batch.
    singular = np.eye(4, k=1)
    assert_same(ug.hessian(linalg.det)(singular), ug.jacrev(ug.grad(linalg.det))(singular).numpy())


@FLOATS
@pytest.mark.parametrize("n", [2, 3, 4])
def test_many_small_determinants_are_those_of_each(dtype: Any, n: int) -> None:
    a = normal(70, n, n).astype(dtype)
    a[:30] = a[:30].round()  # With ties and zeros among the pivots.
    a[30], a[31, :, 0], a[32, -1, 0] = 0, 0, np.nan
    a[33] = np.diag(1e-4 ** np.arange(n))[::-1]
    each = np.array([linalg.det(matrix).item() for matrix in a])
    rounding = 32 * float(np.finfo(dtype).eps)
    np.testing.assert_allclose(linalg.det(a).numpy(), each, atol=rounding)
    sign, log = arrays(linalg.slogdet(a[30:]))
    np.testing.assert_allclose(sign * np.exp(log), each[30:], rtol=1e-5)


@traced_only
@pytest.mark.parametrize(("values", "op"), [(linalg.eigvalsh, "EigV2"), (linalg.svdvals, "Svd")])
def test_values_and_their_gradient_share_a_factorisation(values: Function, op: str) -> None:
    f, a = ug.value_and_grad(lambda a: ug.sum(values(a) ** 3)), normal(2, 9, 9)
    assert_same(ug.jit(f)(a), tuple(arrays(f(a))))
    assert ug.jit(f).describe_plan(a).count(op) == 1
