import sys
from pathlib import Path

import pytest
from cases import traced_only

import unigrad as ug
from unigrad import _installed_plugins

pytestmark = traced_only
CPU = "xla_plugins/xla_cpu_pjrt/xla_cpu_pjrt.so"
CUDA = "jax_plugins/xla_cuda13/xla_cuda_plugin.so"


@pytest.mark.parametrize(
    ("installed", "has_driver", "variables", "named", "expected"),
    [
        ([], True, {}, None, "there is no PJRT plug-in"),
        ([CPU], True, {}, None, CPU),
        ([CPU, CUDA], True, {}, None, CUDA),
        ([CPU, CUDA], False, {}, None, CPU),
        ([CPU, CUDA], True, {"CUDA_VISIBLE_DEVICES": ""}, None, CPU),
        ([CUDA], False, {}, None, CUDA),
        ([CPU], False, {"UNIGRAD_PJRT_PLUGIN": "./variable.so"}, None, "variable.so"),
        ([CPU], False, {"UNIGRAD_PJRT_PLUGIN": "./variable.so"}, "./named.so", "named.so"),
    ],
)
def test_which_plugin_is_loaded(
    tmp_path: Path,
    installed: list[str],
    has_driver: bool,
    variables: dict[str, str],
    named: str | None,
    expected: str,
) -> None:
    """The files are empty, so the error tells which it was."""
    for file in installed + ["driver"] * has_driver:
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).touch()
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(sys, "path", [str(tmp_path)])
            patch.setattr(_installed_plugins, "_DRIVER_FILES", [tmp_path / "driver"])
            patch.delenv("UNIGRAD_PJRT_PLUGIN", raising=False)
            patch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
            for name, value in variables.items():
                patch.setenv(name, value)
            ug.set_pjrt_plugin(named)
            ug.set_thread_count(0)  # Another setting leaves it as it is.
            with pytest.raises(ug.Error, match=expected):
                ug.to_device(1.0, "/xla:0")
    finally:
        ug.set_pjrt_plugin(None)
