"""The dtypes, which but for bfloat16 are NumPy's, and the rule that combines them."""

from collections.abc import Iterable
from typing import Any, TypeAlias, cast

import numpy as np
import numpy.typing as npt

from unigrad._library import ffi, lib

DType: TypeAlias = np.dtype[Any]
DTypeLike: TypeAlias = npt.DTypeLike
# A dtype, and whether it is weak: nobody chose it, so it yields to another of its kind.
Type: TypeAlias = tuple[DType, bool]


def _names_bfloat16(dtype: object) -> bool:
    """It may be a string, or another library's type or dtype."""
    name = dtype if isinstance(dtype, str) else getattr(dtype, "name", None)
    return (name or getattr(dtype, "__name__", None)) == "bfloat16"


class _Bfloat16:
    """Stands for the dtype that NumPy lacks, with the attributes that tell one from another."""

    name, kind, itemsize = "bfloat16", "f", 2

    def __eq__(self, other: object) -> bool:
        return _names_bfloat16(other)

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> str:
        return self.name


bool_: DType = np.dtype(np.bool_)
uint8: DType = np.dtype(np.uint8)
uint64: DType = np.dtype(np.uint64)
int32: DType = np.dtype(np.int32)
int64: DType = np.dtype(np.int64)
float32: DType = np.dtype(np.float32)
float64: DType = np.dtype(np.float64)
complex64: DType = np.dtype(np.complex64)
complex128: DType = np.dtype(np.complex128)
bfloat16 = cast(DType, _Bfloat16())
variant: DType = np.dtype(object)  # Of a tensor list.

_NAMES = {code: ffi.string(lib.UG_DataTypeName(code)).decode() for code in range(64)}
DTYPES: dict[int, DType] = {
    code: bfloat16 if name == "bfloat16" else variant if name == "variant" else np.dtype(name)
    for code, name in _NAMES.items()
    if name != "invalid"
}
CODES = {dtype: code for code, dtype in DTYPES.items()}
# What NumPy's arrays become, unless they are to stay as stored. As with files, nothing is rounded.
WIDENED = {dtype: DTYPES[lib.UG_DataTypeWidened(code)] for dtype, code in CODES.items()}
_BY_LAYOUT = {(d.kind, d.itemsize): d for d in CODES if d is not variant and d is not bfloat16}
KIND_RANKS = {"b": 0, "u": 1, "i": 1, "f": 2, "c": 3, "O": 4}


def _refuse(dtype: DType) -> TypeError:
    known = ", ".join(sorted(str(known) for known in CODES if known is not variant))
    return TypeError(f"unigrad has no dtype for {dtype}; it has {known}")


def code_of(dtype: DTypeLike) -> int:
    unknown_to_numpy = isinstance(dtype, str | _Bfloat16) and _names_bfloat16(dtype)
    described = bfloat16 if unknown_to_numpy else np.dtype(dtype)
    return CODES[described] if described in CODES else CODES[stored(described)]


def canonical(dtype: DTypeLike) -> DType:
    """One of the objects in `CODES`, which can be compared by identity."""
    return DTYPES[code_of(dtype)]


def stored(dtype: DType) -> DType:
    """The dtype of a tensor that has the elements of an array of `dtype` as they are."""
    found = _BY_LAYOUT.get((dtype.kind, dtype.itemsize))
    if dtype.itemsize == bfloat16.itemsize and _names_bfloat16(dtype):
        return bfloat16
    if found is None:
        raise _refuse(dtype)
    return found


def load_flags(widen: bool) -> int:
    return 0 if widen else int(lib.UG_LOAD_AS_STORED)


def largest(dtype: DType) -> float:
    """The largest finite value of a float dtype."""
    return float.fromhex("0x1.fep127") if dtype is bfloat16 else float(np.finfo(dtype).max)


def _complex_for(dtype: DType) -> DType:
    return dtype if dtype.kind != "f" else complex128 if dtype is float64 else complex64


def promote(types: Iterable[Type]) -> Type:
    """The highest kind wins; within it a chosen dtype beats a weak one, and then the narrowest
    that holds all the others wins. For uint64 and a signed integer that is a weak float. Beside a
    complex number a float counts as the complex dtype that holds it."""
    types = list(types)
    if any(dtype.kind == "c" for dtype, _ in types):
        types = [(_complex_for(dtype), weak) for dtype, weak in types]
    ranked = [((KIND_RANKS[dtype.kind], not weak), dtype) for dtype, weak in types]
    rank = max(rank for rank, _ in ranked)
    peers = {dtype for own, dtype in ranked if own == rank}
    widest = max(peers, key=lambda dtype: (dtype.itemsize, dtype.kind == "u"))
    if widest.kind == "u" and any(dtype.kind == "i" for dtype in peers):
        return (
            (float64, True) if widest is uint64 else (_BY_LAYOUT["i", 2 * widest.itemsize], False)
        )
    if widest.itemsize == bfloat16.itemsize and bfloat16 in peers and len(peers) > 1:
        return float32, False
    return widest, not rank[1]
