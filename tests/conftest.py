import gc
import os
import tempfile
from contextlib import ExitStack

import pytest

# No test may reach a real provider, keyring or screen.
for name in list(os.environ):
    if name.startswith(("ANTHROPIC_", "OPENAI_")) or name == "WORKBENCH_HOME":
        del os.environ[name]
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
os.environ["WORKBENCH_KEEP_AWAKE"] = "0"
os.environ["WORKBENCH_LOCAL_SERVERS"] = ""
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


def pytest_collection_finish():
    """Every full collection would walk Qt's and the SDKs' modules again."""
    gc.collect()
    gc.freeze()


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """A scratch home and workspace. Afterwards its processes are ended, and no server may have refused a history."""
    from tests.support.runs import Desk

    with ExitStack() as stack:
        desk = Desk(tmp_path.resolve(), stack)
        monkeypatch.setattr(tempfile, "tempdir", desk.environ["TMPDIR"])
        try:
            yield desk
        finally:
            desk.workbench.stop_service()
    assert [problem for server in desk.servers for problem in server.refused] == []


@pytest.fixture
def stand_in(desk, monkeypatch):
    from tests.support.stand_ins import only_stand_ins

    return only_stand_ins(desk, monkeypatch)
