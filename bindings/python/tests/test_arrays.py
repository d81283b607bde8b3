"""The array functions against NumPy's. An expression runs with `m` as either module."""

import copy
import pickle
from typing import Any

import numpy as np
import pytest
from cases import assert_same, normal, traced_only

import unigrad as ug

OPERANDS = {
    "s": normal(),
    "v": normal(4),
    "x": normal(3, 4),
    "y": normal(3, 4, seed=1),
    "p": np.abs(normal(3, 4)) / 4 + 0.1,
    "t": normal(2, 3, 4),
    "q": normal(2, 3, 4, 5),
    "f": normal(3, 4, dtype=np.float32),
    "e": np.zeros((0, 3)),
    "n": np.array([1.0, np.nan, np.inf, -np.inf, 1.0, -2.5]),
    "i": np.array([[3, -7, 0, 3], [1, 1, -2, 9], [5, 4, 4, -1]]),
    "j": np.array([2, -1, 0], np.int32),
    "k": np.array(-2),
    "u": np.array([0, 200, 100, 7], np.uint8),
    "b": normal(3, 4) > 0,
    "c": normal(4) > 0,
    "w": 256,
}

EXPRESSIONS = """
x + y; x - v; 2 * x; 1 - x; x / y; 2 / x; x // p; x % p; 5 % p; p ** x; x ** 2; x ** 3; 2 ** x; -x
+x; abs(x); divmod(i, 4); divmod(9, p); i / 2; i // -2; i % -3; i * 0.5; i ** 2; i / (i + 20); f * 2
f * 0.1; 1 / f; f + x; j + 1; u + 100; u / 300; -u; u ** 3; u * i; b + 1; b * x; b + c; b * c
i + 2 ** 60; x < y; x <= 0; 0 < x; x >= v; i == 3; i != 1; u < 300; u == -1; i < 0.5; b == c; b > c
f > 0.1; ~b; b & c; b | c; b ^ c; True & b; np.ones(4) + x; np.ones((2, 3)) @ x; np.zeros(4) < x
np.float32(2) * f; x + [1, 2, 3, 4]; np.sin(x); np.maximum(x, 0); np.sum(x, axis=0); np.mean(x)
m.exp(x); m.expm1(x); m.exp2(x); m.log(p); m.log1p(p); m.log2(p); m.log10(p); m.sqrt(p); m.exp(i)
m.sin(x); m.cos(x); m.tan(x); m.arcsin(p); m.arccos(p); m.arctan(x); m.arctan2(x, y); m.sinh(x)
m.cosh(x); m.tanh(f); m.square(i); m.reciprocal(x); m.sign(x); m.sign(u); m.abs(i); m.floor(x)
m.ceil(x); m.trunc(3 * x); m.round(x); m.round(x, 2); m.round(i * 7, -1); m.isnan(n); m.isinf(n)
m.isfinite(i); m.nan_to_num(n); m.logaddexp(x, y); m.logaddexp(n[2:], n[2:]); m.isclose(n, n + 1e-9)
m.maximum(x, y); m.minimum(i, 2); m.clip(x, -0.5, p); x.clip(None, 0); m.where(b, x, 0)
m.where(i, 1, 2.5); m.logical_and(i, b); m.logical_or(b, c); m.logical_xor(b, i); m.logical_not(i)
m.sum(t); t.sum(1); t.sum((0, -1), keepdims=True); t.sum(()); b.sum(); j.sum(); e.sum(0); s.sum()
m.prod(x, 0); t.mean(-1); i.mean(); b.mean(0); f.mean(); t.var(); t.var(1, ddof=1); t.std((0, 2))
t.max(); t.min(1, keepdims=True); b.max(0); b.all(1); i.any(); m.count_nonzero(i, 0); x.argmax()
t.argmin(1); t.argmax(-1, keepdims=True); t.argmax(keepdims=True); x.cumsum(); i.cumprod(1)
m.sort(x); m.sort(n); m.sort(t, 1); m.sort(i, None); m.sort(b); m.argsort(x, 0); m.allclose(x, x)
m.array_equal(x, v); m.linalg.norm(t); m.linalg.norm(x, 1, 0); m.linalg.norm(v, np.inf)
m.linalg.norm(x, 3, 1, True); x @ y.T; x @ v; v @ x.T; v @ v; t @ v; x[:, 0] @ t; t @ x.T; x @ q
i @ i.T; b @ b.T; u @ u; m.dot(t, q); m.dot(s, x); x.dot(v); m.vdot(x, y); m.inner(t, x)
m.outer(v, x); m.tensordot(t, x); m.tensordot(t, q, ([0, 2], [0, 2])); m.einsum("ij,kj", x, y)
m.einsum("...j,j->...", t, v); m.einsum("ij,kj,k,...j->i...", x, y, x[:, 0], t)
m.einsum("ii", x[:, 1:]); m.diag(v); m.diag(v, -2); m.diag(x, 1); q.diagonal(-1, 3, 1); x.trace()
m.tril(t); m.triu(x, 1); t.reshape(4, -1); t.reshape((24,)); m.reshape(s, 1); t.ravel(); t.flatten()
t.T; t.mT; s.T; t.transpose(1, 0, 2); t.transpose((-1, 0, 1)); t.swapaxes(0, -1)
m.moveaxis(q, (0, 1), (-1, 1)); m.expand_dims(x, (0, -1)); x[None, :1].squeeze()
x[None, :1].squeeze(1); m.atleast_2d(s); m.broadcast_to(v, (2, 4)); m.broadcast_arrays(v, t)
m.meshgrid(v, j); m.stack([x, f], -1); m.concatenate([x, y], 1); m.concatenate([x, v], None)
m.vstack([x, v]); m.hstack([v, s]); m.split(x, 2, 1); m.split(t, [1, 3], -1); m.unstack(t, axis=1)
m.tile(v, (2, 2)); m.tile(x, 2); m.repeat(x, 2); x.repeat([1, 0, 2], 0); m.flip(t); m.flip(x, 1)
m.roll(x, 5); m.roll(t, (1, -1), (1, 2)); m.pad(x, 1); m.pad(x, ((0, 1), (2, 0)), constant_values=3)
m.pad(x, 2, "reflect"); m.diff(t, 2, 1); m.take(x, j); m.take(x, j, 1)
m.take_along_axis(x, m.argsort(y, 0), 0); x.astype(np.int32); m.zeros((2, 3)); m.ones(2, np.int32)
m.full((2,), 7); m.full((2, 4), v); m.zeros_like(i); m.ones_like(f); m.full_like(i, 2.5)
m.arange(5); m.arange(1, 0, -0.25); m.arange(3, 1); m.arange(k, 3); m.linspace(0, 1, 5)
m.linspace(v, 2, 3, False); m.eye(2, 3, 1); m.asarray([[s, 1], [2, s]]); x[1]; x[-1, 2]; x[1:]
x[::-1]; x[2:0:-1, ::2]; x[5:]; x[-9:9]; t[..., 1]; t[None, 0, ..., None]; s[()]; s[None]; s[...]
t[:, -1:, None]; x[np.int64(1)]; x[k]; x[k, 1:]; t[:, k]; x[k, k]; x[j]; x[:, j]; x[[0, 2]]; x[[]]
x[j, j]; x[j[:, None], j]; t[0, :, j]; t[:, j, j]; t[[0, 1], :, [1, 2]]; q[:, j, ..., j, :]
q[:, j, None, j]; q[..., j, 1]; q[1:, k, j]; t[None, :, j]; x[:, u // 100]; x[[k, 0]]; list(x)
x[np.eye(3, 4, dtype=bool)]; t[:, [True, False, True]]; t[..., np.eye(3, 4, dtype=bool)]
u / w; m.isclose(u, w); u[1:] * (w - 255); (0 * s + 1) // 0.1; 2 // n; m.linspace(v, 2, 1)
m.linspace(0, 49, 50, dtype=int); m.linspace(-5, 5, 4, dtype=int); m.log2(n); m.log10(0 * f)
m.diff(b); v.transpose(np.int64(0))
m.floor(m.log10(10 ** m.arange(19))); m.ceil(m.log2(2 ** m.arange(63)))
"""


def evaluate(expression: str, module: Any, operands: dict[str, Any]) -> Any:
    return eval(expression, {"m": module, "np": np, **operands})


def split(text: str) -> list[str]:
    return [part.strip() for line in text.strip().splitlines() for part in line.split(";")]


@pytest.mark.parametrize("expression", split(EXPRESSIONS))
def test_agrees_with_numpy(expression: str) -> None:
    result = ug.function(lambda operands: evaluate(expression, ug, operands))(OPERANDS)
    with np.errstate(all="ignore"):
        assert_same(result, evaluate(expression, np, OPERANDS))


KEYS = (
    "1; ...; (); k; (k, slice(1, 3)); (slice(None, None, -2), None); j; (j, j); ([0, 0, 2], 1); []"
)


@pytest.mark.parametrize("key", split(KEYS))
def test_updates_agree_with_assignment(key: str) -> None:
    x, index = OPERANDS["x"], evaluate(key, np, OPERANDS)
    value = normal(*x[index].shape, seed=3)
    assigned, added = x.copy(), x.copy()
    assigned[index] = value
    np.add.at(added, index, value)

    def update(operands: Any, x: ug.Tensor, value: ug.Tensor) -> Any:
        at = x.at[evaluate(key, ug, operands)]
        return at.set(value), at.add(value)

    assert_same(ug.function(update)(OPERANDS, x, value), (assigned, added))
    # Both are linear, so an update of tangents is their derivative.
    derivative = ug.jvp(lambda x, value: update(OPERANDS, x, value), (2 * x, -value), (x, value))[1]
    assert_same(derivative, (assigned, added))


def test_a_traced_mask_can_be_set() -> None:
    x = OPERANDS["x"]
    assert_same(ug.function(lambda x: x.at[x < 0].set(0))(x), np.maximum(x, 0))


def test_dynamic_slices_are_moved_inside() -> None:
    def both(x: ug.Tensor, i: ug.Tensor) -> Any:
        block = ug.dynamic_slice(x, (i, 1), (2, 2))
        return block, ug.dynamic_update_slice(x, -block, (i, 1))

    x = OPERANDS["x"]
    changed = x.copy()
    changed[1:, 1:3] *= -1
    assert_same(ug.function(both)(x, 7), (x[1:, 1:3], changed))


@pytest.mark.parametrize(
    ("expression", "dtype"),
    [
        ("f * i", "float32"),
        ("f * (i / 2)", "float32"),
        ("f * m.where(b, 1.0, 0.5)", "float32"),
        ("f + m.zeros(4)", "float32"),
        ("f + m.exp(m.asarray([1.0, 2, 3, 4]))[::-1]", "float32"),
        ("f / np.sqrt(2)", "float32"),
        ("f + m.zeros(4, m.float64)", "float64"),
        ("f + m.asarray([np.zeros(4)])", "float64"),
        ("u + m.arange(4)", "int64"),
        ("m.asarray(np.ones(2, np.float16))", "float32"),
        ("m.asarray(np.ones(2, '>i2'))", "int32"),
    ],
)
def test_a_dtype_that_nobody_chose_yields(expression: str, dtype: str) -> None:
    assert ug.function(lambda operands: evaluate(expression, ug, operands))(OPERANDS).dtype == dtype


@pytest.mark.parametrize(
    ("expression", "error", "words"),
    [
        ("x + t.T", ValueError, "AddV2"),
        ("x @ x", ug.InvalidArgumentError, "MatMul"),
        ("v @ x", ValueError, r"float64\[4\] by float64\[3,4\]"),
        ("x[3]", IndexError, "out of bounds"),
        ("x[0, 0, 0]", IndexError, "too many"),
        ("x[0.5]", IndexError, "integer"),
        ("x[v]", IndexError, "integer"),
        ("x[np.ones(4, bool)]", IndexError, "mask"),
        ("x[j, [0, 1]]", IndexError, "broadcast"),
        ("x[[-4]]", (IndexError, ValueError), "indices"),
        ("x.sum(2)", np.exceptions.AxisError, "axis 2"),
        ("e.max(0)", ValueError, "no elements"),
        ("u + 300", OverflowError, "300"),
        ("u + w", (OverflowError, ValueError), "256"),
        ("u.at[0].set(-w)", (OverflowError, ValueError), "-256"),
        ("m.fori_loop(0, 2, lambda _, total: total + u[0], w)", (OverflowError, ValueError), "256"),
        ("x.at[0][1]", TypeError, "one key"),
        ("m.diff(x, -1)", ValueError, "n is -1"),
        ("m.tril(v)", ValueError, "two axes"),
        ("m.split(x, 2**40)", ValueError, "num_split"),
        ("m.softmax_cross_entropy(x, j[:, None])", ValueError, "sparse"),
        ("m.random.uniform(0, (), minval=v)", ValueError, "shape"),
        ("m.vmap(len, [{'a': 0}])({'b': x})", ValueError, "structure"),
        ("m.function(m.sum, static_argnames='axes')", ValueError, "axes"),
        ("x + 'a'", TypeError, "unsupported operand"),
        ("i & 0.5", TypeError, "booleans"),
        ("m.asarray(np.ones(2, 'U1'))", TypeError, "U1"),
        ("bool(x)", ValueError, "ambiguous"),
        ("len(s)", TypeError, "scalar"),
        ("x.__setitem__(0, 1)", TypeError, "immutable"),
        ("m.execute('Tanhh', x)", LookupError, "Tanhh"),
        ("m.execute('Tanh', x, slope=1)", TypeError, "slope"),
    ],
)
def test_mistakes_are_named(expression: str, error: Any, words: str) -> None:
    with pytest.raises(error, match=words):
        ug.function(lambda operands: evaluate(expression, ug, operands))(OPERANDS)


@traced_only
@pytest.mark.parametrize(
    "expression", split("bool(s); float(s); range(k); np.asarray(x); x[b]; x[k:]")
)
def test_a_traced_tensor_has_no_value(expression: str) -> None:
    with pytest.raises(ug.TracedValueError, match="traced"):
        ug.function(lambda operands: evaluate(expression, ug, operands))(OPERANDS)


def test_a_tensor_converts_to_python() -> None:
    x = ug.Tensor([[1, 2], [3, 2**62 + 1]])
    assert (x.shape, x.ndim, x.size, x.dtype, len(x)) == ((2, 2), 2, 4, np.dtype(ug.int64), 2)
    assert (int(x[1, 1]), float(x[0, 1]), bool(x[0, 0]), "abc"[x[0, 0]]) == (2**62 + 1, 2, 1, "b")
    assert x[x < 3].tolist() == [1, 2] and 3 in x and x != None  # noqa: E711
    assert repr(ug.asarray([1, 2.5], "float32")) == "Tensor([1. , 2.5], dtype=float32)"
    assert f"{ug.asarray(1 / 3):.2f} {x[0]}" == "0.33 [1 2]"


def test_conversion_from_numpy_copies_and_to_numpy_does_not() -> None:
    array = np.arange(6.0).reshape(2, 3).T
    x = ug.asarray(array)
    array[:] = 0
    view = np.asarray(x)
    assert np.shares_memory(view, x.numpy()) and np.array(x).flags.writeable
    with pytest.raises(ValueError, match="WRITEABLE"):
        view.flags.writeable = True
    del x
    assert view.tolist() == [[0, 3], [1, 4], [2, 5]]


def test_tensors_are_pickled_and_copied() -> None:
    nest = {name: ug.asarray(value) for name, value in OPERANDS.items()}
    assert_same(pickle.loads(pickle.dumps(nest)), OPERANDS)
    assert_same(copy.deepcopy(nest), OPERANDS)
    assert pickle.loads(pickle.dumps(ug.zeros(2))).weak_type


def test_raw_ops_and_execute_run_the_registry() -> None:
    x = OPERANDS["x"]
    assert_same(ug.raw_ops.MatMul(x, x, transpose_b=True), x @ x.T)
    assert_same(ug.raw_ops.IdentityN([x, 1]), [x, 1])
    assert_same(ug.execute("Unpack", x, num=4, axis=1), list(x.T))
    assert_same(ug.execute("Cast", x, DstT=ug.float32), x.astype(np.float32))
    assert {name for name in vars(ug.raw_ops) if name[0].isupper()} - set(ug.list_ops()) == {
        *("ArrayLike", "DTypeLike", "Sequence", "Tensor")
    }


def test_a_list_is_read_and_written_many_elements_at_once() -> None:
    ops, x = ug.raw_ops, OPERANDS["x"]

    def moved(x: ug.Tensor) -> list[ug.Tensor]:
        rows = ops.TensorListScatterV2(x, [3, 0, 1], -1, -1)
        rows = ops.TensorListScatterIntoExistingList(rows, 2 * x[:1], [1])
        gathered = ops.TensorListGather(rows, [1, 2, 3], -1, x.dtype)
        pieces = ops.TensorListSplit(gathered, -1, [2, 0, 1])
        return ops.TensorListConcatV2(pieces, -1, [0], x.dtype)

    assert_same(ug.function(moved)(x), [x[0] * [[2], [0], [1]], np.array([2, 0, 1])])
    slopes = ug.grad(lambda x: ug.function(moved)(x)[0].sum())(x)
    assert_same(slopes, np.repeat([[3.0], [0], [0]], 4, 1))


@pytest.mark.parametrize(
    ("subscripts", "shapes"),
    [
        ("ij,ij->ij", [(3, 2), (1, 2)]),
        ("ij,jk", [(2, 1), (3, 4)]),
        ("i...j,ij,j->...", [(1, 5, 2), (3, 1), (2,)]),
        ("ii,i->i", [(1, 1), (3,)]),
        ("i,i->", [(1,), (0,)]),
    ],
)
def test_einsum_broadcasts_a_label_of_size_one(subscripts: str, shapes: Any) -> None:
    arrays = [normal(*shape, seed=i) for i, shape in enumerate(shapes)]

    def cut(arrays: Any, lengths: Any) -> Any:
        """In a trace, only the run knows the first size of each operand."""
        pairs = zip(arrays, lengths, strict=True)
        return ug.einsum(subscripts, *[ug.take(x, ug.arange(n), 0) for x, n in pairs])

    lengths = [len(x) for x in arrays]
    expected = np.einsum(subscripts, *arrays)
    assert_same(ug.function(lambda xs: ug.einsum(subscripts, *xs))(arrays), expected)
    assert_same(ug.function(cut)(arrays, lengths), expected)
    slopes = ug.function(ug.grad(lambda *args: cut(*args).sum()))(arrays, lengths)
    for x, slope in zip(arrays, slopes, strict=True):  # It is linear in each operand.
        assert_same((slope * x).sum(), expected.sum())


def test_products_refuse_the_sizes_that_numpy_refuses() -> None:
    def slope(n: int, m: int) -> Any:
        product = ug.grad(lambda a, b: ug.einsum("i,i->", a, b), 1)
        return product(ug.arange(n) * 1.0, ug.arange(m) * 1.0)

    mistakes: list[Any] = [
        lambda: ug.function(slope)(3, 2),
        lambda: ug.einsum("ii,i", np.ones((1, 3)), np.ones(3)),
        lambda: ug.tensordot(np.ones((2, 1)), np.ones((3, 2)), 1),
    ]
    for mistake in mistakes:
        with pytest.raises(ug.InvalidArgumentError):
            mistake()
