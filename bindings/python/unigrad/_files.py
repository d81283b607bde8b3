"""Tensors in files. A save is atomic: the path holds all of the old file or all of the new one."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from unigrad._checkpoint import RECORD_KEY, Checkpoint, take_apart
from unigrad._dtypes import load_flags
from unigrad._library import Handle, ffi, lib
from unigrad._operands import apply, handles, operand
from unigrad._status import call, create, decode, encode
from unigrad._tensor import ArrayLike, Tensor, readable

__all__ = [
    "load_npy", "load_safetensors", "load_safetensors_metadata", "save_npy", "save_safetensors",
]  # fmt: skip

Path: TypeAlias = str | os.PathLike[str]


def strings(texts: Iterable[str]) -> list[Handle]:
    return [ffi.new("char[]", encode(text)) for text in texts]


def save_npy(path: Path, x: ArrayLike) -> None:
    """Writes a tensor as NumPy's .npy."""
    call(lib.UG_SaveNpy, encode(path), readable(operand(x)))


def load_npy(path: Path, *, widen: bool = True) -> Tensor:
    """Reads a .npy file. Its dtype is widened as by `asarray`, unless `widen` is false."""
    return apply(lib.UG_LoadNpyWithFlags, False, encode(path), load_flags(widen))


def save_safetensors(path: Path, tensors: Any, metadata: Mapping[str, str] | None = None) -> None:
    """Writes any nest of arrays, numbers and strings, and any metadata, as safetensors.

    A tensor is named by its path, such as "layers.0.weight".
    """
    if RECORD_KEY in (metadata or {}):
        raise ValueError(f"save_safetensors: the metadata key {RECORD_KEY!r} is reserved")
    by_name, record = take_apart(tensors)
    notes = {**(metadata or {}), **record}
    named = (strings(by_name), *handles(by_name.values()))
    call(
        lib.UG_SaveTensors,
        encode(path),
        *named,
        strings(notes),
        strings(notes.values()),
        len(notes),
    )


def _open(path: Path) -> Handle:
    return create(lib.UG_OpenTensorFile, lib.UG_DeleteTensorFile, encode(path))


def _metadata(file: Handle) -> dict[str, str]:
    keys = [lib.UG_TensorFileKey(file, i) for i in range(lib.UG_TensorFileNumKeys(file))]
    return {decode(key): decode(lib.UG_TensorFileValue(file, key)) for key in keys}


def load_safetensors(
    path: Path, names: Iterable[str] | None = None, *, like: Any = None, widen: bool = True
) -> Any:
    """Reads the nest that was saved, or from another program's file a dict of its tensors.

    That may also be an .npz file, or the prefix of a TensorFlow checkpoint.

    Dataclasses and named tuples come back as dicts, unless the result is to be `like` an example,
    whose shapes and dtypes must then match. It may leave out keys, but not the end of a list or a
    tuple. With `names`, the result is a dict of only those tensors.

    Dtypes are widened as by `asarray`, unless `widen` is false or the example has such a tensor.
    """
    if names is not None and like is not None:
        raise TypeError("load_safetensors: pass `names` or `like`, not both")
    with _open(path) as file:
        count = lib.UG_TensorFileNumTensors(file)
        checkpoint = Checkpoint(
            os.fsdecode(path),
            [decode(lib.UG_TensorFileTensorName(file, i)) for i in range(count)],
            lambda name, wide: apply(
                lib.UG_LoadTensorWithFlags, False, file, encode(name), load_flags(wide)
            ),
            _metadata(file).get(RECORD_KEY),
            widen,
        )
        if names is not None:
            return {name: checkpoint.leaf(name) for name in names}
        return checkpoint.whole() if like is None else checkpoint.like(like)


def load_safetensors_metadata(path: Path) -> dict[str, str]:
    """Reads the metadata that a safetensors file was saved with."""
    with _open(path) as file:
        return {key: value for key, value in _metadata(file).items() if key != RECORD_KEY}
