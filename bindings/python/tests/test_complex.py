"""Complex numbers, against NumPy. Their gradients follow JAX's convention."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from cases import assert_same, normal, traced_only

import unigrad as ug


def draw(*shape: int, seed: int = 0) -> Any:
    return normal(*shape, seed=seed) + 1j * normal(*shape, seed=seed + 100)


Z, W, X = draw(3, 3), draw(3, 3, seed=1), normal(3, 3, seed=2)
FUNCTIONS = "exp expm1 log log1p log2 log10 sqrt sin cos tan sinh cosh tanh reciprocal square"
EXPRESSIONS = [
    *(f"m.{name}(z)" for name in FUNCTIONS.split()),
    "z.real * w.imag + x.imag + m.angle(z) + m.angle(x, deg=True)",
    "abs(z) + z.conj() + m.conjugate(x)",
    "z * w - x / z + 2j * x - (1 - 3j) / w",
    "z**w + z**3 + z**-2 + z**0 + z**0.5 + 2**z + (1j) ** x",
    "m.where(x > 0, z, 1j)",
    "z.sum(0) + z.mean(1) + z.prod(0) + z.prod() + m.trace(z)",
    "m.cumsum(z, 1) + m.cumprod(z, 0)",
    "m.var(z, 0) + m.std(z, 1, ddof=1) + m.linalg.norm(z)",
    "m.kron(z[0], w) + m.cross(z, w).ravel()",
    "z @ w + z @ x + m.stack([z, w]) @ z + z[0] @ w",
    "m.vdot(z, w) + m.dot(z[0], w[1]) + m.outer(z[0], w[0]) + m.inner(z, w)",
    "m.einsum('ji,kj->ik', z, w) + m.tensordot(z, w, (0, 0))",
    "m.concatenate([z.T, w[::-1, ::-1], x])[[0, 4, 4, 8]]",
    "m.pad(z, 1) + m.pad(w, 1, 'reflect') + m.pad(z, 1, constant_values=2j)",
    "m.roll(z, 1, 0) + m.tril(w) + m.diag(z[0]) + m.tile(z[0], (3, 1)) + m.diff(z, axis=1)[:, :1]",
    "m.ones_like(z) + m.zeros_like(z) + m.full(3, 1j) * m.eye(3, dtype=complex) * z",
]


def evaluate(expression: str, m: Any) -> Any:
    return lambda z, w, x: eval(expression, {"m": m, "z": z, "w": w, "x": x})


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_values_are_numpys_and_derivatives_match_differences(expression: str) -> None:
    f = ug.function(evaluate(expression, ug))
    assert_same(f(Z, W, X), evaluate(expression, np)(Z, W, X))
    assert ug.check_gradients(f, Z, W, X, order=2, method="projections", projections=1)


@pytest.mark.parametrize("name", FUNCTIONS.split())
def test_single_precision_stays_single(name: str) -> None:
    z = Z.astype(np.complex64)
    assert_same(ug.function(getattr(ug, name))(z), getattr(np, name)(z))


@pytest.mark.parametrize(
    ("expression", "dtype"),
    [
        ("single * 1j", "complex64"),
        ("ug.ones(2, ug.bfloat16) * 1j", "complex64"),
        ("ug.arange(2) * 1j", "complex128"),
        ("ug.ones(2) * 1j * single", "complex64"),
        ("ug.asarray([1j, 2]) + single", "complex64"),
        ("pair * 2.0 + ug.ones(2) + ug.arange(2)", "complex64"),
        ("pair * np.ones(2)", "complex128"),
        ("np.ones(2, complex) / single", "complex128"),
        ("abs(pair) + pair.real + ug.angle(pair)", "float32"),
        ("pair.astype('int8')", "int8"),
        ("ug.function(lambda c: c * single)(1j)", "complex64"),
        ("pickle.loads(pickle.dumps(pair))", "complex64"),
    ],
)
def test_promotion(expression: str, dtype: str) -> None:
    names = {"single": ug.ones(2, ug.float32), "pair": ug.ones(2, ug.complex64)}
    assert eval(expression, {"ug": ug, "np": np, "pickle": pickle, **names}).dtype == dtype


def test_comparisons_and_conversions() -> None:
    z = np.array([0, 2j, complex(1, np.nan), complex(np.inf, 1)])
    for f in ("isnan(z)", "isinf(z)", "isfinite(z)", "not_equal(z, 2j)", "isclose(z, 2.000001j)"):
        assert_same(*(eval(f"m.{f}", {"m": m, "z": z}) for m in (ug, np)))
    x = ug.asarray(1 - 2j)
    assert (complex(x), x.item(), bool(x - 1), bool(x * 0)) == (1 - 2j, 1 - 2j, True, False)
    with pytest.raises(TypeError):
        float(x)


@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
def test_nothing_overflows_or_vanishes_needlessly(dtype: Any) -> None:
    limits: Any = np.finfo(dtype)
    for size in (0.2 * limits.max, 8 * limits.tiny):
        z = np.array([3 + 4j, -4 + 3j], dtype) * size
        results = ug.function(lambda z: (abs(z), z / z[::-1], ug.sqrt(z), ug.log(z)))(z)
        expected: Any = (np.full(2, 5 * size), [-1j, 1j], np.sqrt(z), np.log(z))
        for result, value in zip(results, expected, strict=True):
            np.testing.assert_allclose(result, value, 8 * limits.eps)
    tiny = np.array(1e-20 + 2e-20j, dtype)
    np.testing.assert_allclose([ug.expm1(tiny), ug.log1p(tiny)], [tiny, tiny], 4 * limits.eps)
    assert_same(ug.tanh(np.array([1e3 + 1j, -1e3], dtype)), np.array([1, -1], dtype))


def test_special_values_and_branch_cuts() -> None:
    z = np.array([complex(-4, 0.0), complex(-4, -0.0), 0, np.inf, -np.inf, complex(1, np.inf)])
    with np.errstate(all="ignore"):
        for name in ("sqrt", "log", "abs"):
            assert_same(getattr(ug, name)(z), getattr(np, name)(z))
    assert_same(ug.exp(z[2:5]), np.exp(z[2:5]))
    assert_same(ug.power(0j, np.array([0, 2, 1 + 1j])), np.array([1, 0, 0j]))
    assert ug.asarray(1 + 2j) ** 3 == -11 - 2j


@pytest.mark.parametrize("call", ["erf(z)", "floor(z)", "maximum(z, z)", "sort(z)", "argmax(z)"])
def test_an_op_without_a_complex_form_says_so(call: str) -> None:
    with pytest.raises(ug.InvalidArgumentError, match="is complex128, not one of"):
        eval(f"ug.{call}", {"ug": ug, "z": Z})


def test_gradients_are_not_conjugated() -> None:
    def grad(f: Any, x: Any) -> Any:
        return ug.function(ug.grad(lambda x: f(x).sum()))(x)

    assert_same(grad(lambda z: abs(z) ** 2, Z), 2 * Z.conj())
    assert_same(grad(ug.imag, Z), np.full((3, 3), -1j))
    assert_same(grad(lambda z: ug.sin(z).real, Z), np.cos(Z))
    assert_same(grad(lambda x: ug.exp(1j * x).imag, X), np.cos(X))
    assert_same(ug.vjp(ug.sin, Z)[1](W), (W * np.cos(Z),))
    assert_same(ug.numerical_gradient(lambda z: z**2, Z), 2 * Z, 1e-6)
    assert_same(grad(lambda z: abs(z) ** 2, 0j), np.array(0j))
    masked = grad(lambda z: ug.where(z != 0, ug.log(z), 0).real, np.array([0, 2j]))
    assert_same(masked, np.array([0, -0.5j]))
    assert not np.isfinite(grad(lambda z: (ug.sqrt(z) ** 2).real, 0j))


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_forward_mode_is_the_transpose_of_reverse_and_a_batch_is_a_loop(expression: str) -> None:
    def f(z: Any) -> Any:
        return evaluate(expression, ug)(z, z.conj() + W, X)

    y, tangent = ug.function(lambda z, v: ug.jvp(f, (z,), (v,)))(Z, W)
    seed = draw(*y.shape) if ug.iscomplexobj(y) else normal(*y.shape)
    pull = ug.function(lambda z: ug.vjp(f, z)[1](seed)[0])
    assert_same((tangent * seed).sum().real, (pull(Z) * W).sum().real.numpy())
    for g in (f, pull):
        assert_same(ug.function(ug.vmap(g))(np.stack([Z, W])), np.stack([g(Z), g(W)]))


@pytest.mark.parametrize("axes", [(0, 0), (0, None), (None, 0)])
@pytest.mark.parametrize("flags", [(True, False), (False, True), (True, True)])
def test_a_batch_tells_transposes_from_adjoints(axes: Any, flags: tuple[bool, bool]) -> None:
    operands = [Z if axis is None else np.stack([W, Z * W]) for axis in axes]
    products: Any = [(ug.raw_ops.MatMul, np.asarray), (ug.raw_ops.BatchMatMulV2, np.conj)]
    for op, turn in products:
        a, b = (turn(x.mT) if flag else x for x, flag in zip(operands, flags, strict=True))
        assert_same(ug.vmap(lambda a, b, op=op: op(a, b, *flags), axes)(*operands), a @ b)


def test_holomorphic_derivatives_and_jacobians() -> None:
    z = Z[0]
    value, slope = ug.value_and_grad(lambda z: ug.sin(z).sum(), holomorphic=True)(z)
    assert_same((value, slope), (np.sin(z).sum(), np.cos(z)))
    for jacobian in (ug.jacobian, ug.jacfwd, ug.jacrev):
        assert_same(jacobian(lambda z: W @ z, holomorphic=True)(z), W)
    assert_same(ug.hessian(lambda z: z @ W @ z, holomorphic=True)(z), W + W.T)
    assert_same(ug.jacfwd(lambda x: W @ x)(X[0]), W)
    assert_same(ug.jacrev(lambda z: (W @ z).imag)(z), -1j * W)
    with pytest.raises(TypeError, match="not complex128"):
        ug.grad(ug.sin)(1j)
    with pytest.raises(TypeError, match="not float64"):
        ug.grad(abs, holomorphic=True)(1j)
    with pytest.raises(ug.InvalidArgumentError, match="one is complex"):
        ug.jacobian(ug.sin)(z)


def test_loops_branches_and_updates() -> None:
    def f(z: Any, w: Any) -> Any:
        def step(carry: Any, row: Any) -> Any:
            carry = ug.cond(row[0].real > 0, lambda: carry * row[1], lambda: carry + w[0, 0])
            return carry, carry * row

        last, rows = ug.scan(step, 1j, z)
        rows = ug.fori_loop(0, 3, lambda i, a: a.at[i].add(w[i] * last), rows)
        return rows.at[1:, 0].set(w[0, 1:])

    carry, expected = 1j, []
    for row in Z:
        carry = carry * row[1] if row[0].real > 0 else carry + W[0, 0]
        expected.append(carry * row)
    result = np.array(expected) + W * carry
    result[1:, 0] = W[0, 1:]
    assert_same(ug.function(f)(Z, W), result)
    assert ug.check_gradients(ug.function(f), Z, W, order=2, method="projections", projections=1)


@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
def test_the_checker_finds_a_conjugated_gradient(dtype: Any) -> None:
    def square(conjugates: bool) -> Any:
        @ug.custom_gradient
        def f(z: Any) -> Any:
            return z * z, lambda g: 2 * g * (z.conj() if conjugates else z)

        return f

    assert ug.check_gradients(square(False), Z[0].astype(dtype))
    assert not ug.check_gradients(square(True), Z[0].astype(dtype))


@traced_only
def test_files_graphs_and_other_libraries(tmp_path: Path) -> None:
    for stored in (Z, Z.astype(">c8"), np.asfortranarray(Z)):
        np.save(tmp_path / "z.npy", stored)
        loaded = ug.load_npy(tmp_path / "z.npy")
        assert_same(loaded, stored.astype(stored.dtype.name))
        ug.save_npy(tmp_path / "z.npy", loaded)
        assert_same(loaded, np.load(tmp_path / "z.npy"))
        assert_same(ug.from_dlpack(np.from_dlpack(loaded).T), loaded.numpy().T)
    single = {"z": Z.astype(np.complex64)}
    ug.save_safetensors(tmp_path / "z.safetensors", single)
    assert_same(ug.load_safetensors(tmp_path / "z.safetensors"), single)
    with pytest.raises(ug.Error, match="complex128, which safetensors lacks"):
        ug.save_safetensors(tmp_path / "z.safetensors", {"z": Z})
