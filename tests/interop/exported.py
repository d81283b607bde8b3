"""Has tests/formats/exports write its files, and compares what a peer makes of them.

UNIGRAD_EXPORTS names a folder to keep the files in.
"""

import json
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np

# A 16-bit float may be rounded the other way.
TOLERANCES = {"float64": 1e-7, "float32": 1e-4, "float16": 2**-10, "bfloat16": 2**-7}


def as_written(array: Any, dtype: str) -> Any:
    """The files hold doubles, in which the largest uint64 would round to beyond its range."""
    doubles = array.astype(float)
    return (
        np.asarray(np.minimum(doubles, np.nextafter(2.0**64, 0))) if dtype == "uint64" else doubles
    )


def read_tensors(path: Path) -> dict[str, Any]:
    tensors = {}
    for line in path.read_text().splitlines():
        name, dtype, shape, *values = line.split()
        array = as_written(np.array(values, float), dtype).reshape(json.loads(shape))
        with np.errstate(over="ignore"):  # An input beyond float16's range is an infinity.
            tensors[name] = array.astype(ml_dtypes.bfloat16 if dtype == "bfloat16" else dtype)
    return tensors


def agree(actual: Any, expected: Any) -> bool:
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return False
    tolerance = TOLERANCES.get(expected.dtype.name)
    actual, expected = (as_written(x, x.dtype.name) for x in (actual, expected))
    if tolerance is None:
        return bool(np.array_equal(actual, expected))
    scale = np.abs(expected[np.isfinite(expected)]).max(initial=1)
    return bool(np.allclose(actual, expected, tolerance, tolerance * scale, equal_nan=True))


def difference(results: dict[str, Any], expected: dict[str, Any]) -> str:
    for name, result in results.items():
        if not agree(np.asarray(result), expected[name]):
            actual, wanted = (
                f"{np.shape(x)} {np.ravel(x)[:8].tolist()}" for x in (result, expected[name])
            )
            return f"{name} is {actual}, not {wanted}"
    return ""


def faults(tests: str, pattern: str, fault: Callable[[Path], str]) -> str:
    """What `fault` finds wrong with the files that the `tests` write, a line for each."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = os.environ.get("UNIGRAD_EXPORTS", temporary)
        subprocess.run(
            [Path(os.environ["UNIGRAD_BIN"], "exports_test"), f"--gtest_filter={tests}"],
            env={**os.environ, "UNIGRAD_EXPORTS": folder, "GTEST_BRIEF": "1"},
            check=True,
        )
        files = sorted(Path(folder).glob(pattern))
        assert files
        return "\n".join(f"{path.stem}: {why}" for path in files if (why := fault(path)))
