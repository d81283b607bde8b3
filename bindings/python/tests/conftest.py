from collections.abc import Iterator

import pytest

import unigrad as ug


@pytest.fixture(params=["eager", "graphdef"], autouse=True)
def mode(request: pytest.FixtureRequest) -> Iterator[str]:
    """Every test runs in both modes, unless it parametrizes `mode` itself."""
    ug.set_tracing_implementation(request.param)
    yield request.param
    ug.set_tracing_implementation("graphdef")
