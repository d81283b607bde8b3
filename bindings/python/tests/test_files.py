"""Nests in safetensors files, and the errors of files."""

import dataclasses
import errno
import json
import pickle
import types
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pytest
from cases import assert_same, normal

import unigrad as ug


class Pair(NamedTuple):
    second: Any
    first: Any


@dataclasses.dataclass(frozen=True)
class Layer:
    weight: Any
    activation: str
    bias: Any = None


def header(path: Path) -> Any:
    data = path.read_bytes()
    return json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])


A, B = normal(2), normal(3, dtype=np.float32)


@pytest.mark.parametrize(
    "nest",
    [
        A,
        [],
        {"z": (A, A), "a": [B, None, {}], "state": []},
        [np.float64(i) for i in range(12)],
        {"a.b": A, "a": {"b": B}, "a\\.b": B[:1]},
        {1: A, "1": B, (2, "x"): A[:1], "": {"": B[:2]}},
    ],
)
def test_a_nest_comes_back_as_it_was(nest: Any, tmp_path: Path) -> None:
    ug.save_safetensors(tmp_path / "f", nest, {"note": "mine"})
    for like in (None, nest):
        loaded = ug.load_safetensors(tmp_path / "f", like=like)
        assert ug.tree.structure(loaded) == ug.tree.structure(nest)
        assert_same(loaded, nest)
    assert ug.load_safetensors_metadata(tmp_path / "f") == {"note": "mine"}


def test_classes_come_back_like_an_example(tmp_path: Path) -> None:
    ug.save_safetensors(tmp_path / "f", {"layers": [Layer(Pair(A, B), "relu")]})
    assert list(header(tmp_path / "f"))[1:] == ["layers.0.weight.second", "layers.0.weight.first"]
    example = {"layers": [Layer(Pair(0 * A, 0 * B), "tanh")]}
    (layer,) = ug.load_safetensors(tmp_path / "f", like=example)["layers"]
    assert (type(layer), layer.activation, layer.bias) == (Layer, "relu", None)
    assert_same(layer.weight, Pair(A, B))
    (fields,) = ug.load_safetensors(tmp_path / "f")["layers"]
    assert_same(fields["weight"], {"second": A, "first": B})
    for other, words in [(Pair(B, B), r"float64\[2\], not float32\[3\]"), ((A, B), "weight.0")]:
        with pytest.raises(ug.Error, match=words):
            ug.load_safetensors(tmp_path / "f", like={"layers": [Layer(other, "")]})


def test_an_example_may_leave_out_keys_but_not_elements(tmp_path: Path) -> None:
    path = tmp_path / "f"
    cases: list[tuple[Any, Any]] = [
        ([A, A, A], [A, A]),
        ({"layers": ({"w": A}, {"w": A})}, {"layers": ({"w": A},)}),
        ({"state": [A]}, {"state": []}),
    ]
    for saved, example in cases:
        ug.save_safetensors(path, saved)
        with pytest.raises(ug.InvalidArgumentError, match="past the end"):
            ug.load_safetensors(path, like=example)
    ug.save_safetensors(path, {"a": [A, {"w": A, "b": B}], "b": [B, B, B]})
    part = {"a": [A, {"w": A}]}
    assert_same(ug.load_safetensors(path, like=part), part)


def test_training_resumes_in_the_same_dtypes(tmp_path: Path) -> None:
    optimizer, x = ug.Adam(0.1), normal(4, 3, dtype=np.float32)

    @ug.function
    def step(params: Any, state: Any) -> Any:
        loss, grads = ug.value_and_grad(lambda p: ug.sum((x @ p["w"] + p["b"]) ** 2))(params)
        return loss, *optimizer.step(params, grads, state)

    params = {"w": ug.init.he_normal(0, (3, 2)), "b": ug.zeros(2)}
    _, *saved = step(params, optimizer.init(params))
    ug.save_safetensors(tmp_path / "f", saved)
    resumed = step(*ug.load_safetensors(tmp_path / "f"))
    assert resumed[0].dtype == np.float32
    assert_same(resumed, ug.tree.map(np.asarray, step(*saved)), 0)
    assert ug.load_safetensors(tmp_path / "f", ["0.b"])["0.b"].weak_type


def test_a_flat_dict_is_a_plain_file(tmp_path: Path) -> None:
    ug.save_safetensors(tmp_path / "f", types.MappingProxyType({"z.w": B, "b": A, "n": [1, 2]}))
    assert list(header(tmp_path / "f")) == ["z.w", "b", "n"]
    loaded = ug.load_safetensors(tmp_path / "f")
    assert_same(loaded, {"z.w": B, "b": A, "n": np.array([1, 2])})
    assert not loaded["b"].weak_type
    loaded = ug.load_safetensors(
        tmp_path / "f", like={"z": {"w": B}, "b": ug.zeros(2), "n": [0, 0]}
    )
    assert loaded["b"].weak_type
    assert_same(loaded, {"z": {"w": B}, "b": A, "n": [1, 2]})


def test_a_record_that_another_program_has_outdated_hides_no_tensor(tmp_path: Path) -> None:
    ug.save_safetensors(tmp_path / "f", {"pair": (A, B)})
    data = (tmp_path / "f").read_bytes()
    (tmp_path / "f").write_bytes(data.replace(b'"pair.1":', b'"second":'))
    assert_same(ug.load_safetensors(tmp_path / "f"), {"pair.0": A, "second": B})
    (tmp_path / "f").write_bytes(data.replace(b"tuple", b"tople"))
    with pytest.raises(ug.DataLossError, match="metadata"):
        ug.load_safetensors(tmp_path / "f")


def test_what_cannot_be_saved_is_named(tmp_path: Path) -> None:
    with pytest.raises(TypeError, match=r"'model\.1', a function"):
        ug.save_safetensors(tmp_path / "f", {"model": (A, ug.tanh)})
    assert not (tmp_path / "f").exists()


def test_a_failure_of_the_system_is_the_error_that_open_gives(tmp_path: Path) -> None:
    (tmp_path / "file").touch()
    savers: list[Any] = [
        lambda path: ug.save_npy(path, A),
        lambda path: ug.save_safetensors(path, {"a": A}),
        lambda path: ug.export_graph(ug.sin, A, path=path),
    ]
    loaders: list[Any] = [ug.load_npy, ug.load_safetensors, ug.import_graph]
    for path, number, users in [
        (Path("/dev/full"), errno.ENOSPC, savers),
        (tmp_path, errno.EISDIR, savers + loaders),
        (tmp_path / "file" / "x", errno.ENOTDIR, savers + loaders),
        (tmp_path / "absent" / "x", errno.ENOENT, savers + loaders),
        (tmp_path / ("x" * 300), errno.ENAMETOOLONG, savers + loaders),
    ]:
        for use in users:
            with pytest.raises(type(OSError(number, ""))) as caught:
                use(path)
            error = pickle.loads(pickle.dumps(caught.value))
            assert isinstance(error, ug.Error) and not isinstance(error, MemoryError)
            assert caught.value.errno == number and str(path) in str(error)
