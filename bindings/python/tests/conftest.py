from collections.abc import Iterator

import pytest

import unigrad as ug


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--mlir", action="store_true", help='run under "mlir" in place of "graphdef"')


@pytest.fixture(params=["eager", "graphdef"], autouse=True)
def mode(request: pytest.FixtureRequest) -> Iterator[str]:
    """Every test runs in both modes, unless it parametrizes `mode` itself."""
    name = "mlir" if request.param == "graphdef" and request.config.option.mlir else request.param
    if name == "mlir" and len(ug.devices()) == 1:
        pytest.skip("no PJRT plug-in")
    ug.set_tracing_implementation(name)
    yield name
    ug.set_tracing_implementation("graphdef")
