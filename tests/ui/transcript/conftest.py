import pytest

from tests.ui.transcript.stage import Stage


@pytest.fixture
def stage(desk, qtbot):
    stage = Stage(desk, qtbot)
    yield stage
    stage.writer.close()
