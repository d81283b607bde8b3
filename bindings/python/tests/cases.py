"""What the tests share: seeded operands, a comparison of nests, and running a script."""

import subprocess
import sys
import textwrap
from typing import Any

import numpy as np
import pytest

import unigrad as ug

traced_only = pytest.mark.parametrize("mode", ["graphdef"], indirect=True)
on_plugin = pytest.mark.parametrize("mode", ["mlir"], indirect=True)
in_every_mode = pytest.mark.parametrize("mode", ["eager", "graphdef", "mlir"], indirect=True)


def normal(*shape: int, seed: int = 0, dtype: Any = np.float64) -> Any:
    return np.random.default_rng([seed, *shape]).normal(size=shape).astype(dtype)


def assert_same(actual: Any, expected: Any, rtol: float = 1e-10) -> None:
    """`actual` holds tensors with the structure, shapes, dtypes and values of `expected`."""
    leaves, structure = ug.tree.flatten(actual)
    for x, y in zip(leaves, ug.tree.leaves_like(structure, expected), strict=True):
        assert isinstance(x, ug.Tensor)
        if x.dtype.kind in "fc":
            tolerance = max(rtol, 1e-5) if x.dtype in (np.float32, np.complex64) else rtol
            np.testing.assert_allclose(x.numpy(), y, tolerance, tolerance / 100, strict=True)
        else:
            np.testing.assert_array_equal(x.numpy(), y, strict=True)


def run_python(script: str, *arguments: str) -> str:
    """The output of a new interpreter, which must succeed and write no errors."""
    command = [sys.executable, "-c", textwrap.dedent(script), *arguments]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout
