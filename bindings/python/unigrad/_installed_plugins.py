"""Finds the PJRT plug-in of the extra "cuda" or "xla". Nothing is imported or loaded."""

import os
import sys
from pathlib import Path

_CUDA = "jax_plugins/xla_cuda13/xla_cuda_plugin.so"
_CPU = "xla_plugins/xla_cpu_pjrt/xla_cpu_pjrt.so"
_DRIVER_FILES = ("/dev/nvidiactl", "/dev/dxg")  # On Linux itself, and under Windows.


def _sees_gpu() -> bool:
    """Asking the driver would start it, which is slow and bars a forked child from the GPU."""
    hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    return not hidden and any(map(os.path.exists, _DRIVER_FILES))


def find_plugin() -> Path | None:
    """Without a GPU the CUDA plug-in is the last resort, so that its error says what is missing."""
    for file in (_CUDA, _CPU) if _sees_gpu() else (_CPU, _CUDA):
        for folder in sys.path:
            if isinstance(folder, str) and os.path.isfile(path := Path(folder, file)):
                return path.absolute()
    return None
