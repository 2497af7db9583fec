import asyncio
import tempfile
from contextlib import ExitStack

import pytest


@pytest.fixture(scope="session")
def played(tmp_path_factory):
    """A desk and its runs by kind. Exports only read them, so all tests share them."""
    from tests.exchange.exporting.kinds import every_kind
    from tests.support.runs import Desk

    with ExitStack() as stack, pytest.MonkeyPatch.context() as monkeypatch:
        desk = Desk(tmp_path_factory.mktemp("kinds").resolve(), stack)
        monkeypatch.setattr(tempfile, "tempdir", desk.environ["TMPDIR"])
        try:
            return desk, asyncio.run(every_kind(desk, monkeypatch))
        finally:
            desk.workbench.stop_service()


@pytest.fixture
def runs(played):
    return played[1]
