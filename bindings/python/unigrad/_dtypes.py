"""The dtypes, which are NumPy's, and the rule that combines them."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

from unigrad._library import lib

DType: TypeAlias = np.dtype[Any]
DTypeLike: TypeAlias = npt.DTypeLike
# A dtype, and whether it is weak: nobody chose it, so it yields to another of its kind.
Type: TypeAlias = tuple[DType, bool]

bool_: DType = np.dtype(np.bool_)
uint8: DType = np.dtype(np.uint8)
int32: DType = np.dtype(np.int32)
int64: DType = np.dtype(np.int64)
float32: DType = np.dtype(np.float32)
float64: DType = np.dtype(np.float64)
variant: DType = np.dtype(object)  # Of a tensor list.

CODES: dict[DType, int] = {
    bool_: lib.UG_BOOL,
    uint8: lib.UG_UINT8,
    int32: lib.UG_INT32,
    int64: lib.UG_INT64,
    float32: lib.UG_FLOAT32,
    float64: lib.UG_FLOAT64,
    variant: lib.UG_VARIANT,
}
DTYPES = {code: dtype for dtype, code in CODES.items()}

# What NumPy's arrays are converted to, by kind and size. As with files, nothing is rounded.
_WIDENED: dict[Any, DType] = {
    **{(dtype.kind, dtype.itemsize): dtype for dtype in CODES if dtype is not variant},
    **dict.fromkeys([("i", 1), ("i", 2), ("u", 2)], int32),
    **dict.fromkeys([("u", 4), ("u", 8)], int64),
    ("f", 2): float32,
}
KIND_RANKS = {"b": 0, "u": 1, "i": 1, "f": 2, "O": 3}


def _refuse(dtype: DType) -> TypeError:
    return TypeError(
        f"unigrad has no dtype for {dtype}; it has bool, uint8, int32, int64, float32 and float64"
    )


def code_of(dtype: DTypeLike) -> int:
    described = np.dtype(dtype)
    if described not in CODES:
        raise _refuse(described)
    return CODES[described]


def canonical(dtype: DTypeLike) -> DType:
    """One of the objects above, which can be compared by identity."""
    return DTYPES[code_of(dtype)]


def widened(dtype: DType) -> DType:
    """The dtype of the tensor that holds an array of `dtype`."""
    found = _WIDENED.get((dtype.kind, dtype.itemsize))
    if found is None:
        raise _refuse(dtype)
    return found


def promote(types: Iterable[Type]) -> Type:
    """The highest kind wins; within it a chosen dtype beats a weak one, and then the wider wins."""
    return max(types, key=lambda t: (KIND_RANKS[t[0].kind], not t[1], t[0].itemsize))
