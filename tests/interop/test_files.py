"""unigrad reads what NumPy and the safetensors package write, and they read what it writes."""

import ctypes
import io
import itertools
import os
import tempfile
import unittest
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

NATIVE = ["f4", "f8", "i4", "i8", "u1", "?", "c8"]
WIDENED = {"f2": "f4", "i1": "i4", "i2": "i4", "u2": "i4", "u4": "i8", "u8": "i8"}
SHAPES = [(), (0,), (5,), (3, 0, 2), (2, 3, 4), (40, 1, 33)]


def sample(dtype: str, shape: tuple[int, ...]) -> NDArray[Any]:
    values = np.random.default_rng(0).uniform(0 if dtype[0] == "u" else -100, 100, shape)
    return np.asarray(values > 0 if dtype == "?" else values).astype(dtype)


def pointers(items: list[Any]) -> Any:
    """A C array of strings or handles."""
    return (ctypes.c_void_p * len(items))(*(ctypes.cast(item, ctypes.c_void_p) for item in items))


class FilesTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.library = ctypes.CDLL(f"{os.environ['UNIGRAD_BIN']}/../lib/libunigrad.so")
        self.status = self.call("UG_NewStatus")
        self.addCleanup(self.call, "UG_DeleteStatus", self.status)
        eager = self.call("UG_NewEagerContext", None, self.status)
        self.addCleanup(self.call, "UG_DeleteContext", eager)
        self.scope = self.call("UG_NewScope", eager, self.status)
        self.addCleanup(self.call, "UG_DeleteContext", self.scope)

    def call(self, name: str, *arguments: Any) -> ctypes.c_void_p:
        function = self.library[name]
        function.restype = ctypes.c_void_p
        return ctypes.c_void_p(function(*arguments))

    def assert_ok(self) -> None:
        self.assertEqual(ctypes.string_at(self.call("UG_GetMessage", self.status)), b"")

    def test_npy_files_come_back_as_numpy_would_write_them(self) -> None:
        theirs, ours = self.folder / "theirs.npy", self.folder / "ours.npy"
        for dtype, shape, endian, fortran, version in itertools.product(
            [*NATIVE, *WIDENED], SHAPES, "<>", [False, True], [1, 2, 3]
        ):
            array = sample(dtype, shape)
            stored = array.astype(endian + dtype, order="F" if fortran else "C")
            with theirs.open("wb") as file:
                np.lib.format.write_array(file, stored, (version, 0))  # type: ignore[no-untyped-call]
            tensor = self.call("UG_LoadNpy", self.scope, bytes(theirs), self.status)
            self.call("UG_SaveNpy", bytes(ours), tensor, self.status)
            self.assert_ok()
            expected = io.BytesIO()
            np.save(expected, array.astype(WIDENED.get(dtype, dtype)))
            self.assertEqual(ours.read_bytes(), expected.getvalue(), (stored.dtype, shape, fortran))

    def test_safetensors_files_come_back_with_their_metadata(self) -> None:
        arrays, expected = {}, {}
        for dtype, shape in itertools.product([*NATIVE, *WIDENED], SHAPES):
            name = f'"{dtype}"/é\\{shape}'
            arrays[name] = sample(dtype, shape)
            expected[name] = arrays[name].astype(WIDENED.get(dtype, dtype))
        for half in np.float16, ml_dtypes.bfloat16:
            name = f"every {half.__name__}"
            arrays[name] = np.arange(1 << 16, dtype="u2").view(half)
            expected[name] = arrays[name].astype("f4")
        metadata = {"format": "pt", "note\n": "€ \x01"}
        theirs, ours = self.folder / "theirs", self.folder / "ours"
        safetensors.numpy.save_file(arrays, theirs, metadata)

        file = self.call("UG_OpenTensorFile", bytes(theirs), self.status)
        self.addCleanup(self.call, "UG_DeleteTensorFile", file)
        names = [self.call("UG_TensorFileTensorName", file, i) for i in range(len(arrays))]
        tensors = [self.call("UG_LoadTensor", self.scope, file, n, self.status) for n in names]
        keys = [self.call("UG_TensorFileKey", file, i) for i in range(len(metadata))]
        values = [self.call("UG_TensorFileValue", file, key) for key in keys]
        contents = (pointers(names), pointers(tensors), len(names))
        notes = (pointers(keys), pointers(values), len(keys))
        self.call("UG_SaveTensors", bytes(ours), *contents, *notes, self.status)
        self.assert_ok()

        with safetensors.safe_open(ours, "numpy") as saved:
            self.assertEqual(saved.metadata(), metadata)
            self.assertCountEqual(saved.keys(), expected)
            for name, array in expected.items():
                np.testing.assert_array_equal(saved.get_tensor(name), array, name, strict=True)
