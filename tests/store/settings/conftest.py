import pytest

from workbench.store.home import Home


@pytest.fixture
def home(tmp_path):
    home = Home(tmp_path / "home")
    home.create()
    return home


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "mon été").mkdir()
    return folder
