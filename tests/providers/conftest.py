from collections.abc import AsyncIterator

import pytest

from tests.providers.line import Line
from tests.support.model_server import PROVIDERS, ModelServer, Say


@pytest.fixture(params=PROVIDERS)
def provider(request: pytest.FixtureRequest) -> str:
    return request.param


@pytest.fixture
async def line(provider: str) -> AsyncIterator[Line]:
    with ModelServer(lambda _: Say("Hello.")) as server:
        line = Line(provider, server)
        yield line
        await line.model.close()
    assert server.refused == []
