import pytest

from workbench.cli.main import main


@pytest.fixture
def cli(desk, monkeypatch, capsys):
    """The command line, in this process. It returns what was printed."""
    for name, value in desk.environ.items():
        monkeypatch.setenv(name, value)

    def command(*words):
        assert main(list(map(str, words))) == 0, capsys.readouterr().err
        return capsys.readouterr().out

    return command
