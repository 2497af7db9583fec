import shutil

import pytest

from tests.support.rig import CONFINED, Rig


@pytest.fixture
def machine():
    """Parametrize this name to run a test on other kinds of machine."""
    return "overlays"


@pytest.fixture
async def rig(tmp_path, machine, monkeypatch):
    if machine in CONFINED and not shutil.which("bwrap"):
        pytest.skip("needs bubblewrap")
    rig = Rig(tmp_path.resolve(), machine)
    monkeypatch.setenv("PATH", rig.search_path())
    monkeypatch.setenv("HOME", str(rig.user))
    yield rig
    await rig.close()
