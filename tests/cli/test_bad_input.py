import json
import subprocess
import sys

import pytest

from tests.support.runs import Script
from workbench.cli.main import main

RUN = ["run", "Go.", "--workspace", "my project", "--model", "openai-chat:m", "--base-url", "http://127.0.0.1:9/v1"]


@pytest.fixture
def here(desk, monkeypatch):
    for name in ("HOME", "WORKBENCH_HOME"):
        monkeypatch.setenv(name, desk.environ[name])
    monkeypatch.chdir(desk.root)
    return desk


def exit_code(words):
    try:
        return main(words)
    except SystemExit as stop:
        return stop.code


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["approve", "r", "--arguments", '{"a": ' + "[" * 300 + "]" * 300 + "}"], "nested"),
        ([*RUN, "--workspace", "no-folder"], "no-folder does not exist"),
        ([*RUN, "--workspace", "binary"], "binary is not a folder"),
        ([*RUN, "--workspace", "~"], "your home folder"),
        ([*RUN, "--workspace", "/"], "your home folder"),
        ([*RUN, "--model", "nonesuch:m"], "no provider 'nonesuch'"),
        ([*RUN, "--model", "gpt"], "PROVIDER:NAME"),
        ([*RUN, "--auditor-model", "anthropic:m"], "ANTHROPIC_API_KEY"),
        ([*RUN, "--base-url", "localhost:80"], "not a server's address"),
        ([*RUN, "--base-url", "http://me:pw@127.0.0.1:9"], "no password"),
        ([*RUN, "--max-usd", "5"], "--price"),
        ([*RUN, "--max-usd", "nan"], "--max-usd: 'nan'"),
        ([*RUN, "--max-rounds", "0"], "--max-rounds: '0'"),
        ([*RUN, "--max-tokens", "1.000"], "ambiguous"),
        ([*RUN, "--price", "3"], "IN,OUT,CACHED"),
        ([*RUN, "--context-window", "100"], "too small"),
        ([*RUN, "--check", " "], "check is empty"),
        ([*RUN, "--writable", "nowhere"], "nowhere does not exist"),
        ([*RUN, "--sandbox", "off", "--network", "off"], "without the sandbox"),
        (["run", " ", *RUN[2:]], "goal is empty"),
        (["run", "@no-task.md", *RUN[2:]], "no-task.md"),
        (["run", "@binary", *RUN[2:]], "not a text file"),
        (RUN[:4], "--model"),
        (["show", "../etc"], "no run '../etc'"),
        (["nosuchrun"], "no run 'nosuchrun'"),
        (["resum"], "did you mean 'resume'"),
    ],
)
def test_bad_input_names_its_cause_and_makes_no_run(here, capsys, words, cause):
    (here.root / "binary").write_bytes(bytes(range(256)))

    assert exit_code(words) == 2
    printed = capsys.readouterr()
    assert cause in printed.err and printed.out == ""
    assert here.workbench.runs() == []


def test_a_broken_settings_file_is_named(here, capsys):
    here.home.create()
    here.home.settings.write_text("modle = 'x'\n")

    assert exit_code(RUN) == 2
    assert "settings.toml, line 1: `modle` is not a setting. Did you mean `model`?" in capsys.readouterr().err


def test_saved_servers_and_prices_are_used_and_the_file_keeps_its_comments(here, capsys):
    here.home.create()
    here.home.settings.write_text("# mine\n")
    url = here.serve(Script()).base_url("openai-chat")

    assert exit_code(["provider", "set", "openai-chat", "--base-url", url]) == 0
    assert exit_code(["provider", "price", "openai-chat:q.1", "0.1,2"]) == 0
    capsys.readouterr()
    assert exit_code(["provider", "test", "openai-chat", "--json"]) == 0
    assert "test-model" in json.loads(capsys.readouterr().out)["models"]
    assert exit_code(["provider", "price", "openai-chat:q.1", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["price"]["cached"] == "0.1"
    assert here.home.settings.read_text().startswith("# mine\n")


def test_help_loads_no_heavy_library():
    code = "import sys, workbench.cli.main; print({'pydantic', 'PySide6', 'sqlmodel', 'rich'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "set()\n"


def test_reading_a_run_loads_nothing_that_only_working_on_one_needs():
    heavy = {"sqlalchemy", "psutil", "rich", "asyncio", "openai", "anthropic", "tree_sitter", "tomlkit"}
    code = f"import sys, workbench.cli.commands.reading; print({heavy} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "set()\n"
