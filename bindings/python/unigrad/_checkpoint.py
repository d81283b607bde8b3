"""A nest as what safetensors holds: tensors by name, and a record in the metadata of the rest.

The record is a JSON object. "tree" has the containers, with names for leaves; "texts" has the
leaves that are strings; and "weak" lists the tensors whose dtype is weak. A dict of tensors with
chosen dtypes needs no record.
"""

import contextlib
import itertools
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from unigrad import tree
from unigrad._dtypes import WIDENED, float64, int64
from unigrad._errors import DataLossError, InvalidArgumentError
from unigrad._operands import asarray, operand
from unigrad._tensor import Tensor, describe, with_weakness

RECORD_KEY = "unigrad.tree"

_Path: TypeAlias = tuple[Any, ...]


def _is_number_list(value: Any) -> bool:
    if (
        type(value) is list
        and value
        and all(isinstance(x, float | int) for x in tree.leaves(value))
    ):
        with contextlib.suppress(ValueError):  # It is ragged.
            array = np.asarray(value)
            return array.size > 0 and array.dtype != object
    return False


def _is_entry(node: Any, path: _Path) -> bool:
    """Whether a node is stored whole. As in `{"w": [1.0, 2.0]}`, numbers may spell an array."""
    named = len(path) == 1 and isinstance(path[0], str)
    return tree.structure(node) is None or (named and _is_number_list(node))


def _entries(node: Any, path: _Path = ()) -> Iterator[tuple[_Path, Any]]:
    if _is_entry(node, path):
        yield path, node
    else:
        for key, child in tree.items(node):
            yield from _entries(child, (*path, key))


def _sequences(node: Any, path: _Path = ()) -> Iterator[tuple[_Path, int]]:
    """The path and the length of each list and tuple."""
    if type(node) in (list, tuple):
        yield path, len(node)
    if tree.structure(node) is not None:
        for key, child in tree.items(node):
            yield from _sequences(child, (*path, key))


def _plain_name(path: _Path) -> str:
    return ".".join(map(str, path))


def _escaped_name(path: _Path) -> str:
    """Unlike plain names, these differ for {"a.b": x, "a": {"b": y}}, and for {1: x, "1": y}."""

    def escape(key: Any) -> str:
        text = str(key).replace("\\", "\\\\").replace(".", "\\.")
        return (
            f"\\'{text}" if isinstance(key, str) and text.isdecimal() and text.isascii() else text
        )

    return ".".join(map(escape, path))


def _layout(node: Any, path: _Path, name_of: Callable[[_Path], str]) -> Any:
    if _is_entry(node, path):
        return name_of(path)
    if node is None:
        return None
    items = node.items() if isinstance(node, dict) else tree.items(node)
    parts = [(key, _layout(child, (*path, key), name_of)) for key, child in items]
    if type(node) in (list, tuple):
        return {type(node).__name__: [part for _, part in parts]}
    return {"dict": parts}


def _key(stored: Any) -> Any:
    return tuple(map(_key, stored)) if isinstance(stored, list) else stored


def _rebuild(layout: Any, leaf: Callable[[str], Any]) -> Any:
    if layout is None or isinstance(layout, str):
        return None if layout is None else leaf(layout)
    ((kind, parts),) = layout.items()
    if kind == "dict":
        return {_key(key): _rebuild(part, leaf) for key, part in parts}
    return {"list": list, "tuple": tuple}[kind](_rebuild(part, leaf) for part in parts)


def _as_nest(value: Any) -> Any:
    return dict(value) if isinstance(value, Mapping) and tree.structure(value) is None else value


def take_apart(nest: Any) -> tuple[dict[str, Tensor], dict[str, str]]:
    """The tensors by name, and the metadata that puts them together again."""
    nest = _as_nest(nest)
    entries = list(_entries(nest))
    if isinstance(nest, dict):  # A file lists its tensors in the caller's order.
        position = {key: i for i, key in enumerate(nest)}
        entries.sort(key=lambda entry: position[entry[0][0]])
    distinct = len({_plain_name(path) for path, _ in entries}) == len(entries)
    name_of = _plain_name if distinct else _escaped_name
    tensors: dict[str, Tensor] = {}
    texts: dict[str, str] = {}
    for path, leaf in entries:
        name = name_of(path)
        if name in tensors or name in texts:
            raise ValueError(f"save_safetensors: two keys are both spelt {name!r}")
        if isinstance(leaf, str):
            texts[name] = leaf
            continue
        try:
            tensors[name] = operand(leaf)
        except TypeError as error:
            kind = type(leaf).__name__
            raise TypeError(f"save_safetensors: cannot save {name!r}, a {kind}: {error}") from None
    flat = isinstance(nest, dict) and list(nest) == list(tensors)
    record = {
        "tree": None if flat else [_layout(nest, (), name_of)],
        "texts": texts,
        "weak": [name for name, x in tensors.items() if x.weak_type],
    }
    record = {field: value for field, value in record.items() if value}
    return tensors, {RECORD_KEY: json.dumps(record, default=str)} if record else {}


class Checkpoint:
    """The other way: a file's `names`, how to `read` one, and its record if it has one."""

    def __init__(
        self,
        path: str,
        names: Sequence[str],
        read: Callable[[str, bool], Tensor],
        record: str | None,
        widen: bool,
    ) -> None:
        self._widen = widen
        self._path, self._read, self._has_record = path, read, record is not None
        try:
            fields = json.loads(record or "{}")
            self._weak, self._texts = set(fields.get("weak", ())), dict(fields.get("texts", {}))
            self._names = [*names, *self._texts]
            self._layout, recorded = fields.get("tree"), list[str]()
            if self._layout is not None:
                _rebuild(self._layout[0], recorded.append)
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
            message = f"{path}: the metadata {RECORD_KEY!r} is corrupt: {error!r}"
            raise DataLossError(message) from None
        # Another program has added, dropped or renamed tensors, and kept the metadata.
        if sorted(recorded) != sorted(self._names):
            self._layout = None

    def leaf(self, name: str, as_stored: bool = False) -> Any:
        if name in self._texts:
            return self._texts[name]
        x = self._read(name, self._widen and not as_stored)
        return with_weakness(x, name in self._weak and x.dtype in (float64, int64))

    def whole(self) -> Any:
        if self._layout is None:
            return {name: self.leaf(name) for name in self._names}
        return _rebuild(self._layout[0], self.leaf)

    def like(self, nest: Any) -> Any:
        nest = _as_nest(nest)
        entries: list[tuple[_Path, Any]] = []
        for path, example in _entries(nest):
            # Numbers in a list may have become tensors by the time that they were saved.
            apart = type(example) is list and _plain_name(path) not in self._names
            parts = [_entries(x, (*path, i)) for i, x in enumerate(example)] if apart else []
            entries += itertools.chain(*parts) if apart else [(path, example)]
        escaped = {_escaped_name(path) for path, _ in entries}.issubset(self._names)
        name_of = _escaped_name if escaped else _plain_name
        self._refuse_longer_sequences(nest, name_of, {name_of(path) for path, _ in entries})
        leaves = []
        for path, example in entries:
            leaf = self._leaf_like(name_of(path), example)
            leaves += list(leaf.reshape(-1)) if type(example) is list else [leaf]
        return tree.unflatten(tree.structure(nest), leaves)

    def _refuse_longer_sequences(
        self, nest: Any, name_of: Callable[[_Path], str], wanted: set[str]
    ) -> None:
        """An example may leave out what has a name, but not the end of a list or a tuple."""
        left_out = [name for name in self._names if name not in wanted]
        for path, length in _sequences(nest) if left_out else ():
            prefix = name_of((*path, ""))
            for name in left_out:
                index = name.removeprefix(prefix).partition(".")[0]
                if name.startswith(prefix) and index.isdecimal() and int(index) >= length:
                    raise InvalidArgumentError(
                        f"{self._path}: {name!r} is past the end of the example's sequence, "
                        f"whose length is {length}"
                    )

    def _leaf_like(self, name: str, example: Any) -> Any:
        wanted = example if isinstance(example, str) else asarray(example, widen=self._widen)
        narrow = isinstance(wanted, Tensor) and WIDENED[wanted.dtype] is not wanted.dtype
        found = self.leaf(name, narrow)
        if isinstance(found, str) or isinstance(wanted, str):
            if isinstance(found, str) == isinstance(wanted, str):
                return found
        elif found.shape == wanted.shape:
            if found.dtype == wanted.dtype:
                return found if self._has_record else with_weakness(found, wanted.weak_type)
            # Training may have chosen the dtype that the example leaves open.
            if wanted.weak_type and (found.dtype.kind in "fc") == (wanted.dtype.kind in "fc"):
                return found
        have, want = ("a string" if isinstance(x, str) else describe(x) for x in (found, wanted))
        raise InvalidArgumentError(f"{self._path}: {name!r} is {have}, not {want}")
