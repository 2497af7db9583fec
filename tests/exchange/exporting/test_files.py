"""What holds for every format, and the command."""

import json
import os

import pytest

from tests.exchange.exporting.kinds import FILED, LATE_KEY, TOKEN
from workbench.cli.main import main
from workbench.client.exchanging.exporting import export_run, format_of
from workbench.core.text import REDACTED

FORMATS = ("atif", "html", "otel")


@pytest.fixture
def command(played, tmp_path, monkeypatch, capsys):
    desk, runs = played
    monkeypatch.setenv("WORKBENCH_HOME", str(desk.home.root))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    return lambda *words: (main(["export", runs["linear"].id[:6], *words]), *capsys.readouterr())


@pytest.mark.parametrize("format", FORMATS)
def test_a_known_key_and_a_credential_in_the_log_and_the_files_are_hidden(runs, format, tmp_path):
    logged = "".join(record.event.model_dump_json() for record in runs["eventful"].log.records())
    text = export_run(runs["eventful"], format, tmp_path / "out", content=True).path.read_text("utf-8")

    assert TOKEN in logged and LATE_KEY in logged and FILED in logged
    assert not any(secret[:8] in text for secret in (TOKEN, LATE_KEY, FILED)) and REDACTED in text


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_that_is_called_off_at_its_end_leaves_the_old_file_and_nothing_else(runs, format, tmp_path):
    def call_off(done, total):
        if done == total:
            raise KeyboardInterrupt

    (old := tmp_path / "out").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        export_run(runs["eventful"], format, old, call_off)

    assert list(tmp_path.iterdir()) == [old] and old.read_text() == "old"


def test_a_link_stays_a_link_and_a_private_file_stays_private(runs, tmp_path):
    (real := tmp_path / "real").touch(0o600)
    (link := tmp_path / "link").symlink_to(real)

    export_run(runs["new"], "atif", link)

    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o600 and json.loads(real.read_text())["steps"]


def test_the_suffix_tells_the_format():
    names = ("a.HTML", "a.json", "a.otlp.json", "a.jsonl", "a.b.workbench")
    assert list(map(format_of, names)) == ["html", "atif", "otel", "otel", "bundle"]
    assert format_of('"my run.html"') == "html"


def test_the_command_takes_a_format_or_a_file_or_both(command, runs, tmp_path):
    code, printed, _ = command("--output", "~/née report.html", "--json")
    path = tmp_path.resolve() / "née report.html"
    told = {"id": runs["linear"].id, "format": "html", "path": str(path), "bytes": path.stat().st_size, "notes": []}
    assert (code, json.loads(printed)) == (0, told)

    assert command("--format", "otel")[0] == 0 and (tmp_path / f"{runs['linear'].id}.jsonl").exists()
    assert "ATIF" in command("--format", "atif", "--output", "x.html")[1]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "Give --output"),
        ("--format pdf", "no format 'pdf'"),
        ("--output a.txt", "does not tell the format"),
        ("--output nowhere/a.json", "no folder"),
        ("--format atif --output .", "it is a folder"),
        ("--format atif --output pipe", "not a regular file"),
        ("--format atif --output -", "standard output"),
        (f"--output {'a' * 300}.json", "too long"),
        ("--output a.html --content", "otel only"),
        ("--output a.jsonl --endpoint x", "not both"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(command, tmp_path, words, cause):
    os.mkfifo(tmp_path / "pipe")

    code, printed, complaint = command(*words.split())

    assert (code, printed) == (2, "") and cause in complaint
    assert os.listdir(tmp_path) == ["pipe"]


def test_an_export_never_replaces_what_the_home_keeps(command, runs):
    home = runs["new"].link.home
    for path in (runs["new"].log.path, home.mcp_servers, home.webhook_token):
        code, _, complaint = command("--format", "atif", "--output", str(path))
        assert code == 2 and "its own data" in complaint
