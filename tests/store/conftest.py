import pytest

from tests.golden.story import restored
from workbench.cli.main import main


@pytest.fixture
def ids(desk):
    """Of the runs in a home that was really used."""
    return restored(desk).ids


@pytest.fixture
def command(desk, monkeypatch, capsys):
    """In this process. Returns the exit code, and all that was printed."""
    for name, value in desk.environ.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(desk.root)
    return lambda *words: (main(list(map(str, words))), "".join(capsys.readouterr()))
