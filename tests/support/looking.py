"""The command line in this process, which is quick enough to call many times."""

import json

from workbench.cli.main import main


class Cli:
    def __init__(self, desk, monkeypatch, capsys):
        monkeypatch.setenv("WORKBENCH_HOME", str(desk.home.root))
        self._capsys = capsys

    def says(self, *words, code=0):
        self._capsys.readouterr()
        got = main(list(map(str, words)))
        out, err = self._capsys.readouterr()
        assert got == code, out + err
        return err if code else out

    def json(self, *words):
        return json.loads(self.says(*words, "--json"))

    def refuses(self, *words):
        return self.says(*words, code=2)


def seqs(run, kind, **fields):
    records = run.log.records(kinds=[kind])
    return [r.seq for r in records if all(getattr(r.event, name) == value for name, value in fields.items())]
