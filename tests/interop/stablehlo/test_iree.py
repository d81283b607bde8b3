"""IREE, which shares no compiler with XLA, runs exported gradients and agrees with our kernels."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

PROGRAMS = Path(os.environ["UNIGRAD_EXPORTS"], "programs")
TOOLS = Path(sys.executable).parent
FLAGS = [
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
]
NAMES = ["mlp_small", "convolution", "scan", "loop", "branch", "scan_second", "adam_step"]


def files(name: str, kind: str) -> list[Path]:
    count = len(list(PROGRAMS.glob(f"{name}.{kind}*.npy")))
    return [PROGRAMS / f"{name}.{kind}{i}.npy" for i in range(count)]


class IreeTest(unittest.TestCase):
    def run_tool(self, tool: str, *arguments: str | Path) -> None:
        run = subprocess.run([TOOLS / tool, *arguments], capture_output=True, text=True)
        self.assertEqual(run.returncode, 0, run.stderr[:2000])

    def check(self, name: str, scratch: Path) -> None:
        module, expected = scratch / "module.vmfb", files(name, "output")
        self.run_tool("iree-compile", *FLAGS, PROGRAMS / f"{name}.mlir", "-o", module)
        self.run_tool(
            "iree-run-module",
            f"--module={module}",
            "--function=main",
            *(f"--input=@{path}" for path in files(name, "input")),
            *(f"--output=@{scratch / path.name}" for path in expected),
        )
        self.assertTrue(expected)
        for path in expected:
            ours, theirs = np.load(path), np.load(scratch / path.name)
            self.assertEqual(ours.shape, theirs.shape, path.name)
            distance = float(np.linalg.norm(ours - theirs))
            self.assertLess(distance, 1e-5 * float(np.linalg.norm(ours)), path.name)

    def test_agrees_with_the_kernels(self) -> None:
        for name in NAMES:
            with self.subTest(name), tempfile.TemporaryDirectory() as scratch:
                self.check(name, Path(scratch))
