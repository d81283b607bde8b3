"""Tensors in files. A save is atomic: the path holds all of the old file or all of the new one."""

import os
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from unigrad._library import Handle, ffi, lib
from unigrad._operands import apply, handles, operand
from unigrad._status import call, create, decode, encode
from unigrad._tensor import ArrayLike, Tensor, readable

Path: TypeAlias = str | os.PathLike[str]


def strings(texts: Iterable[str]) -> list[Handle]:
    return [ffi.new("char[]", encode(text)) for text in texts]


def save_npy(path: Path, x: ArrayLike) -> None:
    """Writes a tensor as NumPy's .npy."""
    call(lib.UG_SaveNpy, encode(path), readable(operand(x)))


def load_npy(path: Path) -> Tensor:
    """Reads a .npy file. An element type that the library lacks is widened."""
    return apply(lib.UG_LoadNpy, False, encode(path))


def save_safetensors(
    path: Path, tensors: Mapping[str, ArrayLike], metadata: Mapping[str, str] | None = None
) -> None:
    """Writes tensors by name, and any metadata, as safetensors."""
    values, notes = [operand(x) for x in tensors.values()], metadata or {}
    named = (strings(tensors), *handles(values))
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


def load_safetensors(path: Path, names: Iterable[str] | None = None) -> dict[str, Tensor]:
    """Reads the tensors of a safetensors file, or only those with the given names."""
    with _open(path) as file:
        if names is None:
            count = lib.UG_TensorFileNumTensors(file)
            names = [decode(lib.UG_TensorFileTensorName(file, i)) for i in range(count)]
        return {name: apply(lib.UG_LoadTensor, False, file, encode(name)) for name in names}


def load_safetensors_metadata(path: Path) -> dict[str, str]:
    """Reads the metadata of a safetensors file."""
    with _open(path) as file:
        keys = [lib.UG_TensorFileKey(file, i) for i in range(lib.UG_TensorFileNumKeys(file))]
        return {decode(key): decode(lib.UG_TensorFileValue(file, key)) for key in keys}
