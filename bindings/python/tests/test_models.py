import gc
from pathlib import Path

import numpy as np
import pytest
from cases import assert_same, normal

import unigrad as ug

# y = tanh(x w) + shift, and z is y with its columns in the order of `order`.
TEXT = """
node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } }
       attr { key: "shape" value { shape { dim { size: -1 } dim { size: 2 } } } } }
node { name: "in/shift" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
node { name: "w" op: "Const" attr { key: "value" value { tensor { dtype: DT_FLOAT
       tensor_shape { dim { size: 2 } dim { size: 2 } } float_val: [0.5, -1, 2, 0.25] } } } }
node { name: "order" op: "Const" attr { key: "value" value { tensor { dtype: DT_INT32
       tensor_shape { dim { size: 2 } } int_val: [1, 0] } } } }
node { name: "one" op: "Const" attr { key: "value" value { tensor { dtype: DT_INT32
       tensor_shape {} int_val: 1 } } } }
node { name: "product" op: "MatMul" input: ["x", "w"] }
node { name: "hidden" op: "Tanh" input: "product" }
node { name: "y" op: "AddV2" input: ["hidden", "in/shift"] }
node { name: "z" op: "GatherV2" input: ["hidden", "order", "one"] }
"""
FIXTURES = Path(__file__).resolve().parents[3] / "tests/fixtures"
W = np.array([[0.5, -1], [2, 0.25]], np.float32)
X = normal(3, 2, dtype=np.float32)


def expected(w, x, shift):
    hidden = np.tanh(x @ w)
    return {"y": hidden + shift, "z": hidden[:, ::-1]}


@pytest.fixture
def model(tmp_path: Path):
    (tmp_path / "model.pbtxt").write_text(TEXT)
    return ug.load_model(tmp_path / "model.pbtxt")


def test_a_model_lists_its_parts(model) -> None:
    assert model.format == "GraphDef"
    assert model.signatures == {"serving_default": model.signature()}
    assert model.inputs == {
        "x": ug.Endpoint("x:0", np.float32, (None, 2)),
        "in/shift": ug.Endpoint("in/shift:0", np.float32, None),
    }
    assert list(model.outputs) == ["y", "z"]
    assert_same(dict(model.weights), {"w": W, "order": np.array([1, 0], np.int32)})
    assert_same(model.trainable_weights, {"w": W})
    assert "x" not in model.weights and model.weights.get("x") is None
    assert model.graph().nodes["product"] == "MatMul"


def test_inputs_go_by_position_or_name_and_take_the_models_dtypes(model) -> None:
    for outputs in [
        model(X, 1),
        model(X.astype(np.float64), **{"in/shift": 1.0}),
        model({"in/shift": ug.ones(()), "x": X.tolist()}),
        model.signature("serving_default")(x=ug.asarray(X), **{"in/shift:0": 1}),
    ]:
        assert_same(outputs, expected(W, X, 1))


def test_any_tensor_is_fed_or_fetched(model) -> None:
    y, [again] = model.run(("y", ["y:0"]), {"hidden": [[1, 2]], "in/shift": 1})
    assert_same((y, again), (np.float32([[2, 3]]),) * 2)
    assert_same(model.run("product", {"x": X, "w": np.eye(2)}), X)


def test_weights_are_set_and_saved(model, tmp_path: Path) -> None:
    model.weights.update({"w": 2 * W.astype(np.float64)})
    model.weights["order"] = [0, 0]
    model.save(tmp_path / "tuned.pbtxt")
    for each in model, ug.load_model(str(tmp_path / "tuned.pbtxt")):
        assert_same(each(X, 0)["z"], np.tanh(X @ (2 * W))[:, [0, 0]])


@pytest.mark.parametrize(
    "transform",
    [
        lambda f: f,
        ug.function,
        lambda f: ug.grad(lambda w, x: ug.sum(f(w, x)["y"] * f(w, x)["z"]), argnums=(0, 1)),
        lambda f: ug.function(ug.hessian(lambda w, x: ug.sum(f(w, x)["y"] ** 2))),
        lambda f: lambda w, x: ug.jvp(f, (w, x), (w, x)),
        lambda f: lambda w, x: ug.vmap(f, (None, 0))(w, x[:, None]),
        lambda f: lambda w, x: ug.vmap(f, (0, None))({"w": ug.stack([w["w"], -w["w"]])}, x),
    ],
)
def test_the_pure_function_serves_every_transform(model, transform) -> None:
    pure, point = model.function(), ({"w": ug.asarray(W / 2)}, ug.asarray(X))
    right = transform(lambda w, x: expected(w["w"], x, 1))(*point)
    got = transform(lambda w, x: pure(w, x, 1))(*point)
    assert_same(got, ug.tree.map(np.asarray, right), 1e-4)


def test_the_pure_function_takes_any_weights_and_changes_none(model) -> None:
    pure = model.function({"out": "z", "state": ["w:after"]})
    z = expected(W, X, 0)["z"]
    assert_same(pure({}, x=X), {"out": z, "state": [W]})
    assert_same(pure(model.weights, X), {"out": z, "state": [W]})
    assert_same(pure({"w": -W}, {"x": X}), {"out": -z, "state": [-W]})
    assert_same(model.weights["w"], W)
    model.weights["w"] = 0 * W
    assert_same(pure({}, X)["out"], z)


def test_a_call_keeps_what_it_writes_and_the_pure_function_returns_it() -> None:
    model = ug.load_model(FIXTURES / "saved_model_2")
    count = model.signatures["count"]
    assert [count(5)["after"], count(x=2)["after"], model.weights["calls"]] == [5, 7, 7]
    assert model.signature("greet").inputs["x"].dtype is None

    step = ug.function(count.function(("before", {"calls": "calls:after"})))
    assert step({"calls": 10}, 3) == (10, {"calls": 13})
    assert model.weights["calls"] == 7

    # The steps 0, 2 and 4 each add so many times the first row of w.
    total = model.signature("accumulate").function("total:after")
    slopes = ug.grad(lambda w: ug.sum(total({**model.weights, **w}, 5)))(model.trainable_weights)
    assert_same(slopes, {"w": np.float32([[6, 6], [0, 0]])})


def test_tags_choose_a_graph_and_a_checkpoint_opens_by_itself() -> None:
    folder = FIXTURES / "saved_model_1"
    assert list(ug.load_model(folder, tags="serve").signatures) == ["serving_default", "train"]
    assert ug.load_model(folder, tags={"train", "gpu"}).signature().name == "only"
    assert ug.load_safetensors(folder / "variables/variables")["w"].tolist() == [[0.5, 0.5]] * 4


def test_parts_outlive_the_model(tmp_path: Path) -> None:
    (tmp_path / "m").write_text(TEXT)
    signature, weights = (m := ug.load_model(tmp_path / "m")).signature(), m.weights
    del m
    gc.collect()
    weights["w"] = -W
    assert_same(signature(X, 0), expected(-W, X, 0))


def test_a_mistake_is_named(model, tmp_path: Path) -> None:
    for error, text, mistake in [
        (TypeError, "got 3 values", lambda: model(X, 1, 2)),
        (TypeError, "two values for 'x'", lambda: model(X, x=X)),
        (TypeError, "dict of weights", lambda: model.function()(X, 1)),
        (ValueError, "input 'in/shift'", lambda: model(X)),
        (ValueError, r"'x' is float32\[\?,2\]", lambda: model(ug.asarray(X, np.float64), 1)),
        (ValueError, r"float32\[2,2\]", lambda: model.function()({"w": W[0]}, X, 1)),
        (ValueError, r"'w' is float32\[2,2\]", lambda: model.weights.update({"w": W[0]})),
        (KeyError, "no weight 'ordre'", lambda: model.weights["ordre"]),
        (ug.NotFoundError, "are 'x', 'in/shift'", lambda: model(X, shift=1)),
        (ug.NotFoundError, "'serving_default'", lambda: model.signature("train")),
        (FileNotFoundError, "absent", lambda: ug.load_model(tmp_path / "absent")),
    ]:
        with pytest.raises(error, match=text):
            mistake()
